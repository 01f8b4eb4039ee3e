//! Sprites and metasprites: the names of frames and animations, and the giving out of OAM slots.

use super::Checker;
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::diag::Span;
use crate::syntax::ast::{self, Name};
use crate::target::calls::Parameter;
use crate::target::{Instance, SlotOwner};

/// A `metasprite` is a byte.
const MAX_INSTANCES: usize = 256;

/// Where each `create` stands.
#[derive(Default)]
pub struct Requests {
    sprites: Vec<Span>,
    metasprites: Vec<Span>,
}

/// A frame or an animation, numbered through all assets.
#[derive(Clone, Copy)]
pub struct Picture {
    asset: usize,
    number: usize,
    is_frame: bool,
}

impl Checker<'_> {
    pub(super) fn asset_named(&self, name: &Name) -> Option<usize> {
        self.assets.metasprites.iter().position(|asset| asset.name.to_lowercase() == name.key)
    }

    fn unknown_asset(&mut self, name: &Name) {
        let known = self.assets.metasprites.iter().map(|asset| &asset.name);
        let hint = self.suggest(name, known, "add its file with `--metasprite`; the name is the one inside the file");
        self.error(3051, name.span, format!("no asset is called {}", self.quote(name.span)), hint);
    }

    pub(super) fn import(&mut self, syntax: &ast::Expr) {
        match &syntax.kind {
            ast::ExprKind::Name(name) if self.asset_named(name).is_some() => {}
            ast::ExprKind::Name(name) => self.unknown_asset(name),
            _ => _ = self.error(3051, syntax.span, "expected the name of an asset", "write it without quotes"),
        }
    }

    /// The symbols of an asset. Its frames come first, since they win a clash of names.
    fn pictures(&self, asset: usize) -> Vec<(String, Picture)> {
        let earlier = self.assets.metasprites[..asset].iter().flat_map(|asset| &asset.animations);
        let (first_animation, first_frame) =
            (earlier.clone().count(), earlier.map(|earlier| earlier.frames.len()).sum());
        let animations = self.assets.metasprites[asset].animations.iter();
        let frames =
            animations.clone().flat_map(|own| (0..own.frames.len()).map(|frame| format!("{}_{frame}", own.name)));
        let numbered =
            |is_frame| move |(name, number): (String, _)| (name.to_lowercase(), Picture { asset, number, is_frame });
        let animations = animations.map(|own| own.name.clone()).zip(first_animation..).map(numbered(false));
        frames.zip(first_frame..).map(numbered(true)).chain(animations).collect()
    }

    /// `hero.walk_0` or `hero.walk`
    fn picture(&mut self, syntax: &ast::Expr, is_frame: bool) -> Option<Picture> {
        let (code, what, example) =
            if is_frame { (3053, "a frame", "hero.walk_0") } else { (3056, "an animation", "hero.walk") };
        let mut hint = format!("name it directly, as in `{example}`");
        if let ast::ExprKind::Field(base, symbol) = &syntax.kind
            && let ast::ExprKind::Name(name) = &base.kind
        {
            let Some(asset) = self.asset_named(name) else {
                self.unknown_asset(name);
                return None;
            };
            let pictures = self.pictures(asset);
            match pictures.iter().find(|known| known.0 == symbol.key) {
                Some(&(_, picture)) if picture.is_frame == is_frame => return Some(picture),
                _ => {
                    hint =
                        self.suggest(symbol, pictures.iter().filter(|p| p.1.is_frame == is_frame).map(|p| &p.0), &hint)
                }
            }
        }
        self.error(code, syntax.span, format!("{} is not {what}", self.quote(syntax.span)), hint);
        None
    }

    pub(super) fn frame(&mut self, syntax: &ast::Expr) -> Option<Picture> {
        self.picture(syntax, true)
    }

    pub(super) fn picture_argument(&mut self, parameter: Parameter, syntax: &ast::Expr, handle: Option<&Expr>) -> Expr {
        let Some(picture) = self.picture(syntax, parameter == Parameter::Frame) else {
            return Expr::error(syntax.span);
        };
        let is_created_here = handle.is_some_and(|handle| self.nes.requests.metasprites.last() == Some(&handle.span));
        if is_created_here && self.nes.usage.instances.last().is_some_and(|instance| instance.asset != picture.asset) {
            let message = format!("{} belongs to another asset than the metasprite", self.quote(syntax.span));
            return self.error(
                if picture.is_frame { 3055 } else { 3056 },
                syntax.span,
                message,
                "use one of its own asset",
            );
        }
        Expr::constant(picture.number as Int, TypeId::WORD, syntax.span)
    }

    /// A number that is used as a sprite keeps its slot from the `create` calls.
    pub(super) fn reserve_slot(&mut self, handle: &Expr) {
        if let Some(slot) =
            handle.value().filter(|&slot| handle.ty == TypeId::SPRITE && slot < self.options.target.oam_slots.into())
        {
            self.nes.usage.slots.entry(slot as u8).or_insert((SlotOwner::Explicit, handle.span));
        }
    }

    pub(super) fn create_sprite(&mut self, span: Span) -> Expr {
        self.nes.requests.sprites.push(span);
        self.tree.sprites.push(0);
        Expr::new(
            ExprKind::Sprite(self.tree.sprites.len() - 1),
            TypeId::SPRITE,
            span,
            (0, Int::from(self.options.target.oam_slots) - 1),
        )
    }

    pub(super) fn create_metasprite(&mut self, frame: Picture, span: Span) -> Expr {
        let number = self.nes.usage.instances.len();
        if number == MAX_INSTANCES {
            return self.error(3050, span, format!("there are over {MAX_INSTANCES} metasprites"), "reuse some");
        }
        self.nes.requests.metasprites.push(span);
        self.nes.usage.instances.push(Instance { asset: frame.asset, first_frame: frame.number, slots: Vec::new() });
        Expr::constant(number as Int, TypeId::METASPRITE, span)
    }

    /// `sprites_create(Array)`, or `metasprites_create(Array, Frame)`
    pub(super) fn create_many(&mut self, syntax: &[ast::Expr], span: Span, out: &mut Vec<Statement>) {
        let (array, frame) = (self.target(&syntax[0]), syntax.get(1).map(|frame| self.frame(frame)));
        let (Some(array), None | Some(Some(_))) = (array, frame) else { return };
        let handle = if frame.is_some() { TypeId::METASPRITE } else { TypeId::SPRITE };
        let mut element = array.ty;
        while let Kind::Array(_, inner) = *self.kind(element) {
            element = inner;
        }
        if element != handle || array.ty == handle {
            let expected = format!("an array of {}", self.type_name(handle));
            self.wrong_type(&self.load(array), &expected, 4004, "name an array with fixed bounds");
            return;
        }
        self.nes.usage.calls.insert(if frame.is_some() { "metasprite_create" } else { "sprite_create" });
        let array = self.bind(array, out);
        for offset in (0..self.types()[array.ty].size as i32).take(MAX_INSTANCES + 1) {
            let value = frame
                .flatten()
                .map(|frame| self.create_metasprite(frame, span))
                .unwrap_or_else(|| self.create_sprite(span));
            out.push(StatementKind::Assign(array.clone().part(offset, handle), value).at(span));
        }
    }

    pub(super) fn allocate_slots(&mut self) {
        let Requests { sprites, metasprites } = std::mem::take(&mut self.nes.requests);
        let sizes = self.nes.usage.instances.iter().map(|instance| {
            let frames = self.assets.metasprites[instance.asset].animations.iter().flat_map(|own| &own.frames);
            frames.map(|frame| frame.components.len()).max().unwrap_or(0)
        });
        let mut requests: Vec<_> = sprites.iter().map(|&span| (SlotOwner::Created, span, 1)).collect();
        requests.extend(metasprites.into_iter().zip(sizes).map(|(span, size)| (SlotOwner::Metasprite, span, size)));
        let (all, reserved) = (self.options.target.oam_slots, self.nes.usage.slots.len());
        let total = reserved + requests.iter().map(|request| request.2).sum::<usize>();
        for (number, (owner, span, size)) in requests.into_iter().enumerate() {
            let slots: Vec<_> = (0..all).filter(|slot| !self.nes.usage.slots.contains_key(slot)).take(size).collect();
            if slots.len() < size {
                let message = format!("no OAM slot is left: the program needs {total} of the {all}");
                let hint = format!(
                    "create fewer: each `create` in the text keeps its slots, and {reserved} are taken by number"
                );
                self.error(3050, span, message, hint);
                return;
            }
            self.nes.usage.slots.extend(slots.iter().map(|&slot| (slot, (owner, span))));
            match number.checked_sub(sprites.len()) {
                Some(instance) => self.nes.usage.instances[instance].slots = slots,
                None => self.tree.sprites[number] = slots[0],
            }
        }
        self.nes.usage.slots.sort_keys();
    }
}
