//! What may be stored where, and casts.

use super::Checker;
use super::tree::*;
use super::types::{Kind, TypeId, within};
use crate::diag::Span;
use crate::syntax::ast;

impl Checker<'_> {
    /// An assignment of any type.
    pub(super) fn store(&mut self, place: Place, value: Expr) -> Statement {
        let span = place.span.to(value.span);
        let kind = match self.kind(place.ty) {
            Kind::String(_) => return self.store_string(place, value),
            Kind::OpenArray(_) => {
                StatementKind::Evaluate(self.error(4013, span, "an open array is not assigned whole", "use a loop"))
            }
            _ if self.types().is_structured(place.ty) => match self.structured(value, place.ty) {
                Some(source) => StatementKind::Copy(place, source),
                None => StatementKind::Evaluate(Expr::error(span)),
            },
            _ => {
                let value = self.convert(value, place.ty);
                StatementKind::Assign(place, value)
            }
        };
        kind.at(span)
    }

    /// A place that holds a value as the structured type `ty`. A string's capacity may be smaller.
    pub(super) fn structured(&mut self, value: Expr, ty: TypeId) -> Option<Place> {
        let value = if matches!(self.kind(ty), Kind::String(_)) { self.letters_as_text(value) } else { value };
        let text = self.literal_text(&value);
        match (self.kind(ty), &value.kind, text) {
            (_, ExprKind::Load(place), _) if self.types().same(place.ty, ty) => value.into_place(),
            (&Kind::String(capacity), ..) if self.is_text(value.ty) => Some(self.string_within(value, capacity)),
            (Kind::Set(_), ..) if self.suits_set(&value, ty) => Some(self.large_set(value, ty)),
            (&Kind::Array(_, TypeId::CHAR), _, Some(mut bytes)) => {
                let size = self.types()[ty].size as usize;
                if bytes.len() > size {
                    self.does_not_fit(&value, ty);
                }
                bytes.resize(size, 0);
                Some(self.rom("text", bytes.into(), ty, value.span))
            }
            _ => self.mismatch(&value, ty, 4004).into_place(),
        }
    }

    /// Checks an expression as a value of a scalar type.
    pub(super) fn typed(&mut self, syntax: &ast::Expr, ty: TypeId) -> Expr {
        let value = self.expression(syntax, Some(ty));
        self.convert(value, ty)
    }

    pub(super) fn convert(&mut self, value: Expr, to: TypeId) -> Expr {
        self.convert_or(value, to, 4004)
    }

    /// Makes a value fit a scalar type. `code` is for a value that cannot.
    pub(super) fn convert_or(&mut self, value: Expr, to: TypeId, code: u16) -> Expr {
        let from = value.ty;
        match (self.kind(from), self.kind(to)) {
            (Kind::Error, _) | (_, Kind::Error) => Expr::error(value.span),
            (Kind::Ordinal(a, ..), Kind::Ordinal(b, ..)) if a == b => self.narrow(value, to),
            _ if is_handle_number(&value, to) => {
                let handle = self.handle_constant(value, to);
                self.reserve_slot(&handle);
                handle
            }
            (_, Kind::Fixed) if self.types().is_number(from) => {
                let lone = value.lone;
                let scaled = Expr { lone, ..self.scaled(value) };
                self.narrow(scaled, to)
            }
            (Kind::Set(_) | Kind::Members, Kind::Set(_)) if self.suits_set(&value, to) => self.small_set(value, to),
            (Kind::Nil, Kind::Pointer(_) | Kind::Routine(_) | Kind::Handle(_)) => value.retype(to),
            _ if self.types().same(from, to) => value.retype(to),
            // As in Free Pascal, the result of `@` suits any pointer.
            (Kind::Pointer(a), Kind::Pointer(b))
                if a.is_none() || b.is_none() || matches!(value.kind, ExprKind::Address(..)) =>
            {
                value.exposed(to)
            }
            _ => self.mismatch(&value, to, code),
        }
    }

    /// From one range of a base type to another.
    fn narrow(&mut self, value: Expr, to: TypeId) -> Expr {
        let bounds = self.types().bounds(to);
        if to == TypeId::INTEGER {
            return value.retype(to);
        } else if value.lone && !within(value.range, bounds) {
            return self.does_not_fit(&value, to);
        }
        let needs_check = bounds != self.types().storage(to) && !self.types().same(value.ty, to);
        let value = if needs_check { self.checked_within(value, Failure::Range, bounds) } else { value };
        self.wrap(value, to)
    }

    pub(super) fn does_not_fit(&mut self, value: &Expr, ty: TypeId) -> Expr {
        let hint = match (self.kind(ty), self.types().bounds(ty)) {
            (Kind::Ordinal(..), (low, high)) => format!("it holds {low}..{high}; use a wider type, or cast the value"),
            (Kind::Fixed, (low, high)) => format!("it holds {}..{}; use a wider type", low / 256, high / 256),
            _ => "use a larger type".to_owned(),
        };
        self.error(4003, value.span, format!("{} does not fit {}", self.quote(value.span), self.type_name(ty)), hint)
    }

    /// A number as a colour or a sprite.
    fn handle_constant(&mut self, value: Expr, to: TypeId) -> Expr {
        let (span, fits) = (value.span, within(value.range, self.types().bounds(to)));
        let (code, what, hint) = match to {
            TypeId::METASPRITE => (4009, "a metasprite", "get one from `nes.metasprite_create`"),
            _ if fits => return value.retype(to),
            TypeId::COLOR => (4002, "a colour", "colours run from $00 to $3F"),
            _ => (4008, "a sprite", &*format!("OAM slots run from $00 to ${:02X}", self.options.target.oam_slots - 1)),
        };
        self.error(code, span, format!("{} is not {what}", self.quote(span)), hint)
    }

    /// A value that is to be compared with one of the ordinal type `like`, and so keeps its exact value.
    pub(super) fn comparable(&mut self, value: Expr, like: TypeId) -> Expr {
        match (self.types().base(value.ty), self.types().base(like)) {
            (Some(a), Some(b)) if a == b => value,
            _ if is_handle_number(&value, like) => self.handle_constant(value, like),
            _ => self.mismatch(&value, like, 4004),
        }
    }

    pub(super) fn mismatch(&mut self, value: &Expr, to: TypeId, code: u16) -> Expr {
        if to == TypeId::ERROR {
            return Expr::error(value.span);
        }
        let (types, from) = (self.types(), value.ty);
        let hint = match self.kind(to) {
            _ if types.is_boolean(to) && types.is_number(from) => "use `true`, `false` or a comparison".to_owned(),
            _ if types.is_integer(to) && matches!(self.kind(from), Kind::Fixed) => {
                "use `trunc` or `round`; `div` divides whole numbers".to_owned()
            }
            Kind::Handle(_) if types.is_integer(from) => {
                "`handle(Pool, Slot)` gives a handle, and `nil` is none".to_owned()
            }
            _ if types.is_integer(to) && matches!(self.kind(from), Kind::Handle(_)) => {
                "`H.Slot` gives its slot".to_owned()
            }
            _ if types.is_integer(to) && types.base(from).is_some() => "`ord` gives its number".to_owned(),
            Kind::Ordinal(..) if types.is_integer(from) => format!("convert it with `{}(...)`", types[to].name),
            Kind::String(_) if types.is_integer(from) => super::strings::NUMBER_AS_TEXT.to_owned(),
            Kind::Array(..) if from == TypeId::MEMBERS => {
                "a declaration lists an array's elements in parentheses: `(1, 2, 3)`".to_owned()
            }
            _ => format!("give a value of type {}", self.type_name(to)),
        };
        let code = if types.is_structured(to) { code } else { self.scalar_code(from, code) };
        self.wrong_type(value, &self.type_name(to), code, &hint)
    }

    /// The code for a value of the wrong type where a scalar is needed.
    pub(super) fn scalar_code(&self, found: TypeId, otherwise: u16) -> u16 {
        match self.kind(found) {
            Kind::Array(..) | Kind::OpenArray(_) => 4013,
            Kind::Record(_) => 4025,
            _ => otherwise,
        }
    }

    pub(super) fn wrong_type(&mut self, value: &Expr, expected: &str, code: u16, hint: &str) -> Expr {
        let hint = match code {
            _ if value.is_error() => return Expr::error(value.span),
            4011 if matches!(self.kind(value.ty), Kind::Handle(_)) => {
                "a handle's object is `H^`, and its slot `H.Slot`"
            }
            4013 => "choose an element, as in `Row[0]`",
            4025 => "choose a field, as in `Spot.X`",
            _ => hint,
        };
        self.error(code, value.span, format!("expected {expected}, found {}", self.type_name(value.ty)), hint)
    }

    /// Checks an expression as an integer, a character, a Boolean, an enum or a handle.
    pub(super) fn ordinal(&mut self, syntax: &ast::Expr, expected: Option<TypeId>) -> Expr {
        let value = self.expression(syntax, expected);
        self.require_ordinal(value)
    }

    pub(super) fn require_ordinal(&mut self, value: Expr) -> Expr {
        if self.types().base(value.ty).is_some() {
            return value;
        }
        let code = self.scalar_code(value.ty, 4004);
        self.wrong_type(&value, "an ordinal", code, "use an integer, a character, a Boolean or an enum")
    }

    /// `T(X)`
    pub(super) fn cast(&mut self, value: Expr, to: TypeId, span: Span) -> Expr {
        let (types, from, value) = (self.types(), value.ty, Expr { lone: false, ..value }.at(span));
        let is_ordinal = types.base(from).is_some();
        let is_bits = |ty| matches!(types[ty].kind, Kind::Set(_) | Kind::Routine(_)) && !types.is_structured(ty);
        let is_view = matches!(value.kind, ExprKind::Load(_)) && types[from].size == types[to].size;
        match self.kind(to) {
            _ if value.is_error() || to == TypeId::ERROR => Expr::error(span),
            Kind::Ordinal(..) if is_ordinal && types.is_boolean(to) => value.with(Operator::Ne, 0),
            Kind::Ordinal(..) if is_ordinal || is_bits(from) => {
                let converted = self.wrap(value, to);
                self.reserve_slot(&converted);
                converted
            }
            Kind::Ordinal(TypeId::INTEGER, ..) if types.is_pointer(from) => self.wrap(value.exposed(TypeId::WORD), to),
            Kind::Pointer(_) if types.is_integer(from) => self.wrap(value, TypeId::WORD).exposed(to),
            Kind::Pointer(_) if types.is_pointer(from) && !types.same(from, to) => value.exposed(to),
            Kind::Set(_) if is_bits(to) && types.is_integer(from) => self.wrap(value, to),
            _ if !types.is_structured(from) && !types.is_structured(to) => self.convert(value, to),
            _ if is_view && !types.same(from, to) => {
                let view = value.into_place().map(|place| self.viewed_as(place, to));
                view.map_or(Expr::error(span), |view| self.load(view))
            }
            _ if types.is_structured(to) => {
                self.structured(value, to).map_or(Expr::error(span), |place| self.load(place))
            }
            _ => self.convert(value, to),
        }
    }

    /// The bytes of a place as another type.
    pub(super) fn viewed_as(&mut self, place: Place, ty: TypeId) -> Place {
        self.note_write(&place, true);
        let pointer = Expr::address(place, Access::Write).exposed(TypeId::POINTER);
        let span = pointer.span;
        Place::new(Root::Pointer(Box::new(pointer)), ty, span)
    }
}

impl Expr {
    pub(super) fn into_place(self) -> Option<Place> {
        if let ExprKind::Load(place) = self.kind { Some(*place) } else { None }
    }
}

/// An untyped number takes the type of a colour or a handle from its context.
fn is_handle_number(value: &Expr, ty: TypeId) -> bool {
    let is_handle = matches!(ty, TypeId::COLOR | TypeId::SPRITE | TypeId::METASPRITE);
    is_handle && value.ty == TypeId::INTEGER && value.value().is_some()
}
