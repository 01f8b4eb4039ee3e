//! The `nes.*` and `snes.*` calls, and the rules about where they may stand.

use super::Checker;
use super::calls::Output;
use super::designators::Named;
use super::slots::Requests;
use super::tree::*;
use super::types::TypeId;
use crate::diag::{Diagnostic, Span};
use crate::syntax::ast::{self, Name};
use crate::target::Usage;
use crate::target::calls::{self, Parameter};
use crate::target::{Target, snes};

#[derive(Default)]
pub struct Rules {
    pub usage: Usage,
    pub requests: Requests,
    run: Option<Span>,
    /// The first registration of a callback or wait for a frame.
    needs_run: Option<Span>,
    /// The waits in the main block ahead of `nes.run`.
    early_waits: Vec<Span>,
}

/// The type of a parameter that takes a plain value.
fn value_type(parameter: Parameter) -> TypeId {
    match parameter {
        Parameter::Boolean => TypeId::BOOLEAN,
        Parameter::Word => TypeId::WORD,
        Parameter::Integer => TypeId::SMALLINT,
        Parameter::Color => TypeId::COLOR,
        Parameter::Sprite => TypeId::SPRITE,
        Parameter::Metasprite => TypeId::METASPRITE,
        _ => TypeId::BYTE,
    }
}

impl Checker<'_> {
    pub(super) fn nes_call(
        &mut self,
        console: Target,
        name: &Name,
        syntax: &[ast::Expr],
        span: Span,
        out: Output,
    ) -> Expr {
        let target = self.options.target;
        // The standard units are written once, and mean the console at hand.
        if console != target && !self.is_embedded(span) {
            return self.foreign_call(console, name, span);
        }
        let Some(row) = target.call(&name.key) else { return self.nes_name(name, syntax, span) };
        let nothing = Expr::constant(0, TypeId::VOID, span);
        self.nes.usage.calls.insert(row.name);
        if row.result.is_none() && out.is_none() {
            return self.error(
                3057,
                span,
                format!("`{}.{}` gives no value", target.name, row.name),
                "call it as a statement",
            );
        } else if syntax.len() != row.parameters.len() {
            return self.wrong_count(row.count_code, span, row.parameters.len(), syntax.len(), &row.signature(target));
        }
        match (row.name, out) {
            ("on_update" | "on_vblank", _) => self.register(row.name, &syntax[0], span),
            ("import_metasprite", _) => self.import(&syntax[0]),
            ("sprite_create", _) => return self.create_sprite(span),
            ("metasprite_create", _) => {
                return self.frame(&syntax[0]).map_or(Expr::error(span), |frame| self.create_metasprite(frame, span));
            }
            ("sprites_create" | "metasprites_create", Some(out)) => self.create_many(syntax, span, out),
            _ => {
                self.check_position(row.name, span);
                let mut arguments = Vec::new();
                for (&parameter, syntax) in row.parameters.iter().zip(syntax) {
                    if parameter == Parameter::Other("procedure") {
                        self.register(row.name, syntax, span);
                        continue;
                    }
                    arguments.push(self.nes_argument(row, parameter, syntax, arguments.first()));
                }
                let ty = row.result.map_or(TypeId::VOID, value_type);
                let mut value = self.call_of(Callee::Library(Library::Runtime, row.name), arguments, ty, span);
                if let ExprKind::Call(call) = &mut value.kind {
                    call.handle_last = row.takes_handle_last();
                }
                return value;
            }
        }
        nothing
    }

    fn foreign_call(&mut self, console: Target, name: &Name, span: Span) -> Expr {
        let (target, key) = (self.options.target, &*name.key);
        let hint = match target.call(key) {
            Some(row) => format!("use `{}`", row.signature(target)),
            None if target.buttons.iter().any(|button| button.0 == key) => format!("use `{}.{key}`", target.name),
            None if target == Target::Snes && console.call(key).is_some() => snes::calls::substitute(key).into(),
            None => format!("build with `--target {}`", console.name),
        };
        let (theirs, ours) = (console.name, target.name.to_uppercase());
        self.error(2101, span, format!("the {ours} has no `{theirs}.{}`", self.spelling(name.span)), hint)
    }

    /// A name after `nes.` that is not in the table.
    fn nes_name(&mut self, name: &Name, arguments: &[ast::Expr], span: Span) -> Expr {
        let target = self.options.target;
        let buttons: Vec<_> = target.buttons.iter().map(|button| button.0).collect();
        let callback = match &*name.key {
            "call_update" if self.is_embedded(span) => self.tree.on_update,
            "call_vblank" if self.is_embedded(span) => self.tree.on_vblank,
            "use_streams" if self.is_embedded(span) => {
                self.nes.usage.calls.insert("use_streams");
                None
            }
            "call_scanline" if self.is_embedded(span) => self.tree.on_scanline,
            key if let Some(name) = ["free_run_first", "free_run_last"].into_iter().find(|name| *name == key)
                && let [run] = arguments
                && self.is_embedded(span) =>
            {
                self.nes.usage.calls.insert(name);
                let run = self.expression(run, None);
                let run = self.convert_or(run, TypeId::BYTE, 4004);
                return self.call_of(Callee::Library(Library::Runtime, name), vec![run], TypeId::BYTE, span);
            }
            key if let Some(bit) =
                buttons.iter().position(|&button| button == key).filter(|_| arguments.is_empty()) =>
            {
                let ty = if buttons.len() > 8 { TypeId::WORD } else { TypeId::BYTE };
                return Expr { lone: true, ..Expr::constant(target.buttons[bit].1.into(), ty, span) };
            }
            key if key.starts_with("button") => {
                let hint = self.suggest(name, buttons.iter(), &format!("the buttons are {}", buttons.join(", ")));
                return self.error(3028, span, format!("unknown button {}", self.quote(span)), hint);
            }
            _ => {
                let known = target.calls().map(|call| call.name).chain(buttons);
                let hint = self.suggest(name, known, &format!("the manual lists the `{}.*` calls", target.name));
                return self.error(
                    2101,
                    name.span,
                    format!("unknown command `{}.{}`", target.name, self.spelling(name.span)),
                    hint,
                );
            }
        };
        let call = callback.map(|routine| self.call_of(Callee::Routine(routine), Vec::new(), TypeId::VOID, span));
        call.unwrap_or(Expr::constant(0, TypeId::VOID, span))
    }

    fn nes_argument(
        &mut self,
        row: &calls::Call,
        parameter: Parameter,
        syntax: &ast::Expr,
        handle: Option<&Expr>,
    ) -> Expr {
        let span = syntax.span;
        let value = match parameter {
            Parameter::Frame | Parameter::Animation => return self.picture_argument(parameter, syntax, handle),
            Parameter::OutRect => return self.variable_argument(syntax, TypeId::RECT),
            _ => self.expression(syntax, None),
        };
        match (parameter, value.value().filter(|_| value.lone && self.types().is_integer(value.ty))) {
            (Parameter::Rect, _) => {
                self.structured(value, TypeId::RECT).map_or(Expr::error(span), |rect| Expr::address(rect, Access::Read))
            }
            (Parameter::Limited { what, max, code }, Some(number)) if !(0..=max.into()).contains(&number) => {
                self.error(code, span, format!("there is no {what} {number}"), format!("they run from 0 to {max}"))
            }
            (Parameter::Pad, Some(number @ (..=0 | 3..))) => {
                self.error(3026, span, format!("there is no pad {number}"), "the pads are 1 and 2")
            }
            _ => {
                let value = self.convert_or(value, value_type(parameter), row.type_code());
                for (used, pad) in self.nes.usage.pads.iter_mut().zip(1..) {
                    *used |= parameter == Parameter::Pad && value.value().is_none_or(|number| number == pad);
                }
                value
            }
        }
    }

    fn is_top_level(&self) -> bool {
        self.context.in_main_block && self.context.loops == 0 && self.context.branches == 0
    }

    fn check_position(&mut self, name: &str, span: Span) {
        let is_early = self.context.in_main_block && self.nes.run.is_none();
        match name {
            "run" => self.check_run(span),
            "wait_frame" => {
                // The unit Console turns the picture on by itself.
                if !self.is_embedded(span) {
                    self.nes.needs_run.get_or_insert(span);
                }
                self.nes.early_waits.extend(is_early.then_some(span));
                self.nes.usage.waits_in_routine |= !self.context.in_main_block;
            }
            "set_sprite_palette" | "set_sprite_palette_color" => self.nes.usage.sprite_palette_before_run |= is_early,
            "set_sprite_zero" => self.reserve_slot(&Expr::constant(0, TypeId::SPRITE, span)),
            "load_background" if self.assets.nametable.is_none() => {
                self.error(6009, span, "there is no background to load", "name one with `--nametable`");
            }
            "background_collision" if self.assets.collision_map.is_none() => {
                self.error(6022, span, "there is no collision map", "name one with `--collision-map`");
            }
            _ => {}
        }
    }

    fn check_run(&mut self, span: Span) {
        let nes = self.options.target.name;
        let (code, place) = match self.nes.run {
            _ if !self.context.in_main_block => (3015, "outside the main block"),
            _ if self.context.loops > 0 => (3011, "in a loop"),
            _ if self.context.branches > 0 => (3009, "in a branch"),
            Some(_) => (3002, "twice"),
            None => return self.nes.run = Some(span),
        };
        self.error(
            code,
            span,
            format!("`{nes}.run` stands {place}"),
            "write it once, at the top level of the main block",
        );
    }

    fn register(&mut self, name: &str, syntax: &ast::Expr, span: Span) {
        let nes = self.options.target.name;
        // A scanline routine runs under any frame loop, `Console`'s too.
        if name != "on_scanline" {
            self.nes.needs_run.get_or_insert(span);
        }
        if !self.is_top_level() || self.nes.run.is_some() {
            let hint = format!("register it at the top level of the main block, ahead of `{nes}.run`");
            self.error(3022, span, "a callback cannot be registered here", hint);
        }
        let syntax = if let ast::ExprKind::Unary(ast::Prefix::Address, inner) = &syntax.kind { inner } else { syntax };
        let id = match self.named(syntax) {
            Named::Routine(id) if self.tree.routines[id].signature.result.is_none() => id,
            Named::Unknown(name) => return drop(self.unknown(name, 3018, "procedure")),
            Named::Value(value) if value.is_error() => return,
            _ => {
                return drop(self.error(
                    3018,
                    syntax.span,
                    "a callback must be a procedure",
                    "give a procedure's name",
                ));
            }
        };
        let (code, slot) = match name {
            "on_update" => (3020, &mut self.tree.on_update),
            "on_vblank" => (3021, &mut self.tree.on_vblank),
            _ => (3021, &mut self.tree.on_scanline),
        };
        if slot.replace(id).is_some() {
            self.error(code, span, format!("`{nes}.{name}` stands twice"), "register one procedure that calls both");
        } else if !self.tree.routines[id].parameters.is_empty() {
            self.error(3019, syntax.span, "a callback cannot have parameters", "wrap it in a procedure without any");
        }
    }

    pub(super) fn check_nes_program(&mut self) {
        let nes = self.options.target.name;
        let has_run = self.nes.usage.calls.contains("run") || self.root_is_unit() || self.units.has_syntax_errors;
        if let Some(span) = self.nes.needs_run.filter(|_| !has_run) {
            let fault =
                Diagnostic::error(3001, format!("this needs frames, but the program has no `{nes}.run`")).at(span);
            self.report(fault.hint(format!("add `{nes}.run;` to the main block, after the set-up")));
        } else if self.nes.run.is_some() {
            for span in std::mem::take(&mut self.nes.early_waits) {
                self.error(
                    3017,
                    span,
                    format!("no frame comes ahead of `{nes}.run`"),
                    format!("move this wait below `{nes}.run`"),
                );
            }
        }
    }
}
