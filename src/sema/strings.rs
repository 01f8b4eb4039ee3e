//! Strings, as calls of the unit `System`.

use super::Checker;
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::diag::Span;

impl Checker<'_> {
    /// A literal of one character is a `char`.
    pub(super) fn text(&mut self, text: Vec<u8>, span: Span) -> Expr {
        match text[..] {
            [character] => Expr::constant(character.into(), TypeId::CHAR, span),
            _ => Expr::pending(Pending::Text(text), TypeId::STRING, span),
        }
    }

    pub(super) fn is_text(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), Kind::String(_) | Kind::Ordinal(TypeId::CHAR, ..))
    }

    pub(super) fn literal_text(&self, value: &Expr) -> Option<Vec<u8>> {
        match &value.kind {
            ExprKind::Pending(Pending::Text(text)) => Some(text.clone()),
            ExprKind::Const(character) if self.is_text(value.ty) => Some(vec![*character as u8]),
            _ => None,
        }
    }

    /// An element of literal text, at a constant index, is a constant.
    pub(super) fn literal_character(&self, element: &Expr) -> Option<Expr> {
        let ExprKind::Load(place) = &element.kind else { return None };
        let Variable { storage: Storage::Rom(text), role: Role::Temporary, .. } =
            &self.tree.variables[place.variable()?]
        else {
            return None;
        };
        let is_fixed =
            matches!(place.root, Root::Variable(_)) && place.subscripts.is_empty() && place.ty == TypeId::CHAR;
        let &code = text.bytes.get(place.offset as usize).filter(|_| is_fixed)?;
        Some(Expr::constant(code.into(), TypeId::CHAR, element.span))
    }

    fn capacity(&self, ty: TypeId) -> u8 {
        if let Kind::String(capacity) = *self.kind(ty) { capacity } else { 1 }
    }

    /// Any text as a string in memory.
    pub(super) fn string_place(&mut self, value: Expr) -> Place {
        let span = value.span;
        if let Some(mut text) = self.literal_text(&value) {
            if text.len() > 255 {
                self.does_not_fit(&value, TypeId::STRING);
                text.truncate(255);
            }
            if let Some(known) = self.texts.get(&text) {
                return Place { span, ..known.clone() };
            }
            let (ty, bytes) = (self.tree.types.string(text.len() as u8), [&[text.len() as u8], &text[..]].concat());
            let place = self.rom("text", bytes.into(), ty, span);
            self.texts.insert(text, place.clone());
            return place;
        }
        match value.kind {
            ExprKind::Load(place) if matches!(self.kind(value.ty), Kind::String(_)) => *place,
            _ => {
                let ty = self.tree.types.string(1);
                self.computed(ty, span, |_, string| {
                    let store =
                        |(at, value)| StatementKind::Assign(string.clone().part(at, TypeId::CHAR), value).at(span);
                    [(0, Expr::number(1, span)), (1, value)].map(store).into()
                })
            }
        }
    }

    /// Likewise, cut to a capacity.
    pub(super) fn string_within(&mut self, value: Expr, capacity: u8) -> Place {
        let place = self.string_place(value);
        if self.capacity(place.ty) <= capacity {
            return place;
        }
        let ty = self.tree.types.string(capacity);
        self.computed(ty, place.span, |checker, cut| vec![checker.string_call("assignstring", cut.clone(), place)])
    }

    fn string_call(&mut self, routine: &'static str, target: Place, source: Place) -> Statement {
        let span = target.span.to(source.span);
        let capacity = Expr::number(self.capacity(target.ty), span);
        let arguments = vec![Expr::address(target, Access::Write), capacity, Expr::address(source, Access::Read)];
        self.system(routine, arguments, TypeId::VOID, span).evaluated()
    }

    pub(super) fn store_string(&mut self, place: Place, value: Expr) -> Statement {
        let span = place.span.to(value.span);
        match self.literal_text(&value) {
            _ if !self.is_text(value.ty) => self.mismatch(&value, place.ty, 4004).evaluated(),
            Some(text) if value.lone && text.len() > self.capacity(place.ty).into() => {
                self.does_not_fit(&value, place.ty).evaluated()
            }
            Some(text) if text.is_empty() => {
                StatementKind::Assign(place.part(0, TypeId::CHAR), Expr::number(0, span)).at(span)
            }
            _ => {
                let source = self.string_place(value);
                self.string_call("assignstring", place, source)
            }
        }
    }

    pub(super) fn join_strings(&mut self, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        if let (Some(left), Some(right)) = (self.literal_text(&left), self.literal_text(&right)) {
            return match left.len() + right.len() {
                0..=0xFFFF => self.text([left, right].concat(), span),
                _ => self.error(4003, span, "this text is longer than memory", "shorten it"),
            };
        }
        let (left, right) = (self.string_place(left), self.string_place(right));
        let capacity = self.capacity(left.ty).saturating_add(self.capacity(right.ty));
        let ty = self.tree.types.string(capacity);
        let joined = match left.root {
            // A chain of `+` builds one string, which grows to hold each part.
            Root::Temporary(mut statements, variable)
                if statements.len() > 1 && left.ty == self.tree.variables[variable].ty =>
            {
                self.tree.variables[variable].ty = ty;
                statements.push(self.string_call("appendstring", self.variable_place(variable, span), right));
                Place::new(Root::Temporary(statements, variable), ty, span)
            }
            _ => self.computed(ty, span, |checker, joined| {
                let first = checker.string_call("assignstring", joined.clone(), left);
                vec![first, checker.string_call("appendstring", joined.clone(), right)]
            }),
        };
        self.load(joined)
    }

    pub(super) fn compare_strings(&mut self, operator: Operator, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        if let (Some(left), Some(right)) = (self.literal_text(&left), self.literal_text(&right)) {
            return Expr::number(left.cmp(&right) as i8, span).with(operator, 0);
        }
        let arguments = [left, right].map(|value| Expr::address(self.string_place(value), Access::Read));
        self.system("comparestrings", arguments.into(), TypeId::BYTE, span).with(operator, 1)
    }

    pub(super) fn string_length(&mut self, value: Expr) -> Expr {
        if let Some(text) = self.literal_text(&value) {
            return Expr::number(text.len() as Int, value.span);
        }
        let string = self.string_place(value);
        self.load(string.part(0, TypeId::CHAR)).retype(TypeId::INTEGER)
    }
}
