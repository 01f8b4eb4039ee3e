//! Strings, as calls of the unit `System`.

use super::Checker;
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::diag::Span;
use std::iter::successors;

pub const NUMBER_AS_TEXT: &str = "`IntToStr`, in the unit `Numbers`, gives a number as text";

fn is_same_place(a: &Place, b: &Place) -> bool {
    let has_same_root = match (&a.root, &b.root) {
        (Root::Variable(a), Root::Variable(b)) => a == b,
        (Root::Alias(a, _), Root::Alias(b, _)) => a == b,
        _ => false,
    };
    has_same_root && (a.offset, a.ty) == (b.offset, b.ty) && a.subscripts.is_empty() && b.subscripts.is_empty()
}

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

    /// An array of characters as a string, and any other value as it is. One that starts at index 0 ends at a `#0`.
    pub(super) fn letters_as_text(&mut self, value: Expr) -> Expr {
        let (Kind::Array(..), Some((low, high, TypeId::CHAR)), ExprKind::Load(letters)) =
            (self.kind(value.ty), self.types().elements(value.ty), &value.kind)
        else {
            return value;
        };
        let (count, span) = ((high - low + 1).min(u8::MAX.into()), value.span);
        let ends_at_zero = Expr::constant((low == 0).into(), TypeId::BOOLEAN, span);
        let arguments =
            vec![Expr::address((**letters).clone(), Access::Read), Expr::number(count - 1, span), ends_at_zero];
        self.new_string("assignletters", count.into(), arguments, span)
    }

    pub(super) fn capacity(&self, ty: TypeId) -> u8 {
        if let Kind::String(capacity) = *self.kind(ty) { capacity } else { 1 }
    }

    /// The most that a string can hold. In a table of strings, that is the longest of them.
    pub(super) fn longest(&self, string: &Place) -> u8 {
        if let Some(Variable { storage: Storage::Rom(data), ty, .. }) =
            string.variable().map(|id| &self.tree.variables[id])
        {
            let inner = |&ty: &TypeId| if let Kind::Array(_, element) = *self.kind(ty) { Some(element) } else { None };
            if successors(Some(*ty), inner).last() == Some(string.ty) {
                return data.bytes.iter().step_by(self.types()[string.ty].size as usize).copied().max().unwrap_or(0);
            }
        }
        self.capacity(string.ty)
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
            ExprKind::Pending(Pending::Joined(parts)) => {
                self.computed(value.ty, span, |checker, joined| checker.join_into(joined.clone(), parts))
            }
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
        let value = self.cut_join(value, capacity);
        let place = self.string_place(value);
        if self.capacity(place.ty) <= capacity {
            return place;
        }
        let ty = self.tree.types.string(capacity);
        self.computed(ty, place.span, |checker, cut| vec![checker.string_call("assignstring", cut.clone(), place)])
    }

    /// Strings that are joined need no more room than their destination has.
    fn cut_join(&mut self, mut value: Expr, capacity: u8) -> Expr {
        if matches!(value.kind, ExprKind::Pending(Pending::Joined(_))) && self.capacity(value.ty) > capacity {
            value.ty = self.tree.types.string(capacity);
        }
        value
    }

    fn string_call(&mut self, routine: &'static str, target: Place, source: Place) -> Statement {
        self.change_string(routine, target, vec![Expr::address(source, Access::Read)])
    }

    /// Calls a routine that takes a string and its capacity first.
    pub(super) fn change_string(&mut self, routine: &'static str, target: Place, others: Vec<Expr>) -> Statement {
        let span = others.iter().fold(target.span, |span, other| span.to(other.span));
        let capacity = Expr::number(self.capacity(target.ty), span);
        let arguments = [Expr::address(target, Access::Write), capacity].into_iter().chain(others).collect();
        self.system(routine, arguments, TypeId::VOID, span).evaluated()
    }

    pub(super) fn may_overlap(&self, a: &Place, b: &Place) -> bool {
        let Some((a, b)) = a.variable().zip(b.variable()).filter(|(a, b)| a != b) else { return true };
        let is_direct = |variable: &Variable| !variable.by_reference && !variable.volatile;
        // No argument of this routine can lead there. A result is always a temporary of the caller.
        let is_private = |variable: &Variable| {
            let is_own = variable.owner() == Some(self.context.routine);
            matches!(variable.storage, Storage::Rom(_))
                || is_own && (is_direct(variable) || variable.role == Role::Result)
        };
        let both = [a, b].map(|id| &self.tree.variables[id]);
        !both.into_iter().all(is_direct) && !both.into_iter().any(is_private)
    }

    /// As in Free Pascal, all the parts are found before any is read.
    fn join_into(&mut self, target: Place, parts: Vec<Place>) -> Vec<Statement> {
        let mut out = Vec::new();
        let target = self.bind(target, &mut out);
        let parts: Vec<_> = parts.into_iter().map(|part| self.bind(part, &mut out)).collect();
        for (number, part) in parts.into_iter().enumerate() {
            if number > 0 {
                out.push(self.string_call("appendstring", target.clone(), part));
            } else if is_same_place(&target, &part) {
                // It stays where it is, but must have a value.
                out.push(self.load(part.part(0, TypeId::CHAR)).evaluated());
            } else {
                out.push(self.string_call("assignstring", target.clone(), part));
            }
        }
        out
    }

    fn can_join_in_place(&self, target: &Place, parts: &[Place]) -> bool {
        parts.iter().skip(is_same_place(target, &parts[0]).into()).all(|part| !self.may_overlap(target, part))
    }

    pub(super) fn store_string(&mut self, place: Place, value: Expr) -> Statement {
        let (span, value) = (place.span.to(value.span), self.letters_as_text(value));
        match self.literal_text(&value) {
            _ if !self.is_text(value.ty) => self.mismatch(&value, place.ty, 4004).evaluated(),
            Some(text) if value.lone && text.len() > self.capacity(place.ty).into() => {
                self.does_not_fit(&value, place.ty).evaluated()
            }
            Some(text) if text.is_empty() => {
                StatementKind::Assign(place.part(0, TypeId::CHAR), Expr::number(0, span)).at(span)
            }
            _ if let ExprKind::Pending(Pending::Joined(parts)) = &value.kind
                && self.can_join_in_place(&place, parts) =>
            {
                let always = Expr::constant(1, TypeId::BOOLEAN, span);
                StatementKind::If(vec![(always, self.join_into(place, parts.clone()))], Vec::new()).at(span)
            }
            _ => {
                let value = self.cut_join(value, self.capacity(place.ty));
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
        let (mut parts, mut capacity) = (Vec::new(), 0u8);
        for value in [left, right] {
            if let ExprKind::Pending(Pending::Joined(more)) = value.kind {
                capacity = capacity.saturating_add(self.capacity(value.ty));
                parts.extend(more);
            } else {
                let part = self.string_place(value);
                capacity = capacity.saturating_add(self.longest(&part));
                parts.push(part);
            }
        }
        Expr::pending(Pending::Joined(parts), self.tree.types.string(capacity), span)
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
