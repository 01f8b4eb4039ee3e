//! Expressions other than operators: literals, names, fields, elements and what pointers lead to.

use super::Checker;
use super::intrinsics::Intrinsic;
use super::pools::Pool;
use super::scope::Meaning;
use super::tree::*;
use super::types::{Kind, TypeId, within};
use crate::diag::Span;
use crate::syntax::ast::{self, ExprKind as Syntax, Name};
use crate::target::Target;

/// What a name, or a name with a dot, stands for before it is called or read.
pub enum Named<'a> {
    Value(Expr),
    Type(TypeId),
    Pool(Pool),
    Routine(RoutineId),
    Intrinsic(Intrinsic),
    /// The name after `nes.`
    Nes(Target, &'a Name),
    Unknown(&'a Name),
}

impl Checker<'_> {
    /// `expected` only guides: it picks a routine's address over its call, and the words of an error.
    pub(super) fn expression(&mut self, syntax: &ast::Expr, expected: Option<TypeId>) -> Expr {
        let span = syntax.span;
        let literal = |value| Expr { lone: true, ..value };
        match &syntax.kind {
            Syntax::Error => self.skipped(span),
            Syntax::Integer(value) => Expr { bytewise: *value <= 255, ..literal(Expr::number(*value, span)) },
            Syntax::Fixed(value) => literal(Expr::constant(*value, TypeId::FRACTION, span)),
            Syntax::Boolean(value) => literal(Expr::constant((*value).into(), TypeId::BOOLEAN, span)),
            Syntax::Text(text) => literal(self.text(text.clone(), span)),
            Syntax::Name(_) | Syntax::Field(..) => {
                let named = self.named(syntax);
                self.named_value(named, expected, span)
            }
            Syntax::Index(base, indexes) => {
                let element = self.indexed(base, indexes, span);
                self.literal_character(&element).unwrap_or(element)
            }
            Syntax::Dereference(pointer) => {
                let pointer = self.expression(pointer, None);
                self.dereference(pointer, span)
            }
            Syntax::Call(callee, arguments) => {
                let named = self.callee(callee);
                self.call(named, arguments, span, None)
            }
            Syntax::Unary(prefix, operand) => self.unary(*prefix, operand, span),
            Syntax::Chain(operands, operators) => self.chain(operands, operators),
            Syntax::List(list) if list.len() == 1 => self.expression(&list[0], expected),
            Syntax::List(_) | Syntax::Record(_) => {
                let hint = "a list in parentheses gives a typed constant or a variable its value where it is declared";
                self.error(4004, span, "expected one value", hint)
            }
            Syntax::Set(members) => self.members(members, span),
            Syntax::Padded(_) => self.error(2102, span, "only the number of `str` has a width", "remove it"),
        }
    }

    /// Stands for text whose fault has been reported elsewhere.
    pub(super) fn skipped(&mut self, span: Span) -> Expr {
        let routine = self.context.routine;
        self.tree.routines[routine].faulty = true;
        Expr::error(span)
    }

    /// What stands ahead of `(`, or is called as a statement.
    pub(super) fn callee<'a>(&mut self, syntax: &'a ast::Expr) -> Named<'a> {
        match &syntax.kind {
            Syntax::Name(name) if let Some(Meaning::Intrinsic(which)) = self.lookup(name) => Named::Intrinsic(which),
            _ => self.named(syntax),
        }
    }

    pub(super) fn named<'a>(&mut self, syntax: &'a ast::Expr) -> Named<'a> {
        match &syntax.kind {
            Syntax::Name(name) => {
                let meaning = match self.lookup(name) {
                    // It is not called, so a variable such as `Pos` is meant, though it is declared further down.
                    Some(Meaning::Intrinsic(_)) => self.lookup_ahead(name),
                    meaning => meaning,
                };
                self.meant(meaning, name, syntax.span)
            }
            Syntax::Field(base, field) => {
                let record = match (self.named(base), &base.kind) {
                    (Named::Value(record), _) if self.types().field(record.ty, &field.key).is_some() => record,
                    (Named::Pool(pool), _) => return Named::Value(self.pool_property(pool, field, syntax.span)),
                    (_, Syntax::Name(name)) if let Some(console) = Target::named(&name.key) => {
                        return Named::Nes(console, field);
                    }
                    (_, Syntax::Name(name)) if let Some(unit) = self.unit_scope(name) => {
                        let meaning = self.lookup_in(unit, field);
                        return self.meant(meaning, field, syntax.span);
                    }
                    (Named::Unknown(name), _) if self.asset_named(name).is_some() => {
                        let hint = "write it directly as an argument of a `nes.metasprite_*` call";
                        self.error(4004, syntax.span, "a frame or an animation is not a value", hint)
                    }
                    (named, _) => self.named_value(named, None, base.span),
                };
                Named::Value(self.select_field(record, field, syntax.span))
            }
            _ => Named::Value(self.expression(syntax, None)),
        }
    }

    fn meant<'a>(&mut self, meaning: Option<Meaning>, name: &'a Name, span: Span) -> Named<'a> {
        match meaning {
            None => Named::Unknown(name),
            Some(Meaning::Error) => Named::Value(self.skipped(span)),
            Some(Meaning::Constant(value)) => {
                let is_small = value.ty == TypeId::INTEGER && within(value.range, (0, 255));
                Named::Value(Expr { span, lone: true, bytewise: is_small || value.ty == TypeId::BYTE, ..value })
            }
            Some(Meaning::Variable(variable)) => Named::Value(self.load(self.variable_place(variable, span))),
            Some(Meaning::Place(place)) => Named::Value(self.load(Place { span, ..place })),
            Some(Meaning::Type(ty)) => Named::Type(ty),
            Some(Meaning::Pool(pool)) => Named::Pool(pool),
            Some(Meaning::Routine(routine)) => Named::Routine(routine),
            Some(Meaning::Intrinsic(intrinsic)) => Named::Intrinsic(intrinsic),
        }
    }

    /// A name without parentheses, as a value.
    pub(super) fn named_value(&mut self, named: Named, expected: Option<TypeId>, span: Span) -> Expr {
        let is_routine = |ty: Option<TypeId>| ty.is_some_and(|ty| matches!(self.kind(ty), Kind::Routine(_)));
        match named {
            Named::Value(value) => value,
            Named::Routine(id) if let Some(result) = self.result_of(id) => self.load(self.variable_place(result, span)),
            Named::Routine(id) if is_routine(expected) && !is_routine(self.tree.routines[id].signature.result) => {
                self.routine_value(id, span)
            }
            Named::Type(_) => {
                self.error(4029, span, format!("{} is a type, not a value", self.quote(span)), "name a variable of it")
            }
            Named::Unknown(name) if expected.is_some_and(|ty| self.types().is_enum(ty)) => {
                self.unknown(name, 4018, "enum member")
            }
            Named::Unknown(name) => self.unknown(name, 3005, "name"),
            callable => self.call(callable, &[], span, None),
        }
    }

    fn select_field(&mut self, record: Expr, name: &Name, span: Span) -> Expr {
        if let Some(pool) = self.pool_of(&record).filter(|_| name.key == "slot") {
            return self.slot_of(pool, record).at(span);
        }
        let hint = match self.kind(record.ty) {
            Kind::Error => return record,
            Kind::Record(_) => {
                let Some(((offset, ty), place)) = self.field(record.ty, name).zip(record.into_place()) else {
                    return Expr::error(span);
                };
                return self.load(Place { span, ..place.part(offset, ty) });
            }
            Kind::Pointer(_) => "follow the pointer first, as in `P^.Field`",
            Kind::Handle(_) => "follow the handle first, as in `H^.Field`",
            _ => "only a record has fields",
        };
        let message = format!("{} has type {}, which is no record", self.quote(record.span), self.type_name(record.ty));
        self.error(4021, span, message, hint)
    }

    /// The offset and the type of a record's field.
    pub(super) fn field(&mut self, record: TypeId, name: &Name) -> Option<(i32, TypeId)> {
        let found = self.types().field(record, &name.key).map(|field| (field.offset as i32, field.ty));
        if found.is_none() {
            let some: Vec<_> = self.field_names(record).take(12).collect();
            let hint = self.suggest(name, self.field_names(record), &format!("its fields are: {}", some.join(", ")));
            let message = format!("{} has no field {}", self.type_name(record), self.quote(name.span));
            self.error(4020, name.span, message, hint);
        }
        found
    }

    /// What stands ahead of `[`.
    pub(super) fn indexable(&mut self, syntax: &ast::Expr) -> Expr {
        match self.named(syntax) {
            Named::Pool(pool) => self.load(self.variable_place(pool.items, syntax.span)),
            named => self.named_value(named, None, syntax.span),
        }
    }

    fn indexed(&mut self, base: &ast::Expr, indexes: &[ast::Expr], span: Span) -> Expr {
        let base = self.indexable(base);
        indexes.iter().fold(base, |base, index| self.index(base, index, span))
    }

    pub(super) fn index(&mut self, base: Expr, syntax: &ast::Expr, span: Span) -> Expr {
        let array = match self.kind(base.ty) {
            Kind::Array(..) | Kind::OpenArray(_) => base.into_place(),
            Kind::String(_) => Some(self.string_place(base)),
            Kind::Pointer(Some(_)) => {
                let count = self.typed(syntax, TypeId::INTEGER);
                let pointer = self.advance(base, Operator::Add, count);
                return self.dereference(pointer, span);
            }
            Kind::Error => None,
            _ => {
                let message =
                    format!("{} has type {}, which is no array", self.quote(base.span), self.type_name(base.ty));
                self.error(4013, span, message, "only an array, a string or a pointer takes an index").into_place()
            }
        };
        let Some(array) = array else {
            self.expression(syntax, None);
            return Expr::error(span);
        };
        let index = self.subscript(&array, syntax);
        if index.is_error() { index } else { self.load(Place { span, ..self.element(array, index) }) }
    }

    /// Checks an index against its array.
    pub(super) fn subscript(&mut self, array: &Place, syntax: &ast::Expr) -> Expr {
        let ty = if let Kind::Array(index, _) = *self.kind(array.ty) { index } else { TypeId::INTEGER };
        let (low, high, _) = self.types().elements(array.ty).unwrap_or((0, 0, TypeId::ERROR));
        let (bounds, mut index) = ((low.into(), high.into()), self.expression(syntax, Some(ty)));
        let is_handle_number =
            index.ty == TypeId::INTEGER && index.lone && matches!(ty, TypeId::SPRITE | TypeId::COLOR);
        if self.types().base(index.ty) != self.types().base(ty) && !is_handle_number {
            let expected = format!("an index of type {}", self.type_name(self.types().base(ty).unwrap_or(ty)));
            return self.wrong_type(&index, &expected, 4011, "use the array's index type; `ord` and casts convert");
        }
        if within(bounds, (0, 255)) {
            index = self.wrap_as_nes_pascal(index);
        }
        if let Some(value) = index.value().filter(|_| !within(index.range, bounds)) {
            let hint = format!("the indexes run from {low} to {high}");
            return self.error(4012, index.span, format!("the index {value} is out of bounds"), hint);
        }
        match self.open_high(array) {
            Some(last) => self.checked(index, Failure::Index, |index| {
                index.clone().with(Operator::Ge, 0).and_then(index.binary(Operator::Le, last))
            }),
            None => self.checked_within(index, Failure::Index, bounds),
        }
    }

    /// The last index of an open array.
    pub(super) fn open_high(&self, array: &Place) -> Option<Expr> {
        let high = self.tree.variables[array.variable()?].high?;
        let last = self.load(self.variable_place(high, array.span)).known_within((-1, i16::MAX.into()));
        matches!(self.kind(array.ty), Kind::OpenArray(_)).then_some(last)
    }

    fn dereference(&mut self, pointer: Expr, span: Span) -> Expr {
        if let Some(pool) = self.pool_of(&pointer) {
            return self.object_of(pool, pointer, span);
        }
        match *self.kind(pointer.ty) {
            Kind::Pointer(Some(target)) => self.load(Place::new(Root::Pointer(Box::new(pointer)), target, span)),
            _ => {
                self.wrong_type(&pointer, "a typed pointer", 4031, "`^` follows a pointer such as `^byte`; cast to one")
            }
        }
    }

    /// `@X`
    pub(super) fn address_of(&mut self, syntax: &ast::Expr, span: Span) -> Expr {
        let value = match &syntax.kind {
            Syntax::Index(base, indexes) => self.indexed(base, indexes, syntax.span),
            _ => match self.named(syntax) {
                Named::Routine(routine) => return self.routine_value(routine, span),
                named => self.named_value(named, None, syntax.span),
            },
        };
        match value.kind {
            ExprKind::Load(place) if place.ty == value.ty && !matches!(place.root, Root::Temporary(..)) => {
                self.note_write(&place, true);
                let target = if let Kind::OpenArray(element) = *self.kind(place.ty) { element } else { place.ty };
                let address = Expr::address(*place, Access::Write).at(span);
                let ty = self.tree.types.pointer_to(target);
                if target == value.ty { address.retype(ty) } else { address.exposed(ty) }
            }
            _ if value.is_error() => value,
            _ => self.error(4032, span, "this value has no address", "name a variable, a table or a routine"),
        }
    }

    pub(super) fn note_write(&mut self, place: &Place, escapes: bool) {
        if let Some(variable) = place.variable() {
            self.tree.variables[variable].assigned = true;
            self.tree.variables[variable].escapes |= escapes;
        }
    }

    /// A place that a statement changes.
    pub(super) fn target(&mut self, syntax: &ast::Expr) -> Option<Place> {
        if let Syntax::Call(callee, arguments) = &syntax.kind
            && let (Syntax::Name(name), [inner]) = (&callee.kind, &arguments[..])
            && let Some(Meaning::Type(ty)) = self.lookup(name)
            && !self.types().is_structured(ty)
        {
            return self.cast_target(inner, ty, syntax.span);
        }
        let value = match self.named(syntax) {
            Named::Unknown(name) => self.unknown(name, 3007, "variable"),
            Named::Routine(id) if let Some(result) = self.result_of(id) => {
                self.load(self.variable_place(result, syntax.span))
            }
            Named::Intrinsic(_) if let Syntax::Name(name) = &syntax.kind => self.unknown(name, 3007, "variable"),
            Named::Value(value) if value.lone && !matches!(syntax.kind, Syntax::Integer(_) | Syntax::Text(_)) => {
                return self.refuse_constant(syntax.span);
            }
            Named::Value(value) => value,
            Named::Pool(_) => self.whole_pool(syntax.span),
            _ => Expr::number(0, syntax.span),
        };
        let is_designator = !matches!(syntax.kind, Syntax::Call(..) | Syntax::Unary(..) | Syntax::Chain(..));
        match value.kind {
            ExprKind::Load(place) if place.ty == value.ty && (is_designator || place.variable().is_none()) => {
                self.writable(*place)
            }
            _ if value.is_error() => self.skipped(syntax.span).into_place(),
            _ => self.refuse_write(syntax.span, "it is not a variable"),
        }
    }

    /// `byte(Letter) := 1`
    fn cast_target(&mut self, inner: &ast::Expr, ty: TypeId, span: Span) -> Option<Place> {
        let place = Place { span, ..self.target(inner)? };
        let (from, to) = (&self.types()[place.ty], &self.types()[ty]);
        let are = |test: fn(&Kind) -> bool| [test(&from.kind), test(&to.kind)];
        if self.types().same(place.ty, ty) {
            Some(place)
        } else if from.size != to.size {
            self.refuse_write(span, "the two types differ in size")
        } else if are(|kind| matches!(kind, Kind::Fixed)).contains(&true) && !self.types().is_structured(place.ty) {
            self.refuse_write(span, "a cast to or from fixed point computes a new value")
        } else if are(|kind| matches!(kind, Kind::Ordinal(..))) == [true; 2] && from.signed == to.signed {
            Some(Place { ty, ..place })
        } else {
            Some(self.viewed_as(place, ty))
        }
    }

    pub(super) fn writable(&mut self, place: Place) -> Option<Place> {
        self.note_write(&place, false);
        let Some(id) = place.variable() else { return Some(place) };
        let variable = &self.tree.variables[id];
        if variable.read_only && variable.role == Role::Parameter {
            return self.refuse_write(place.span, "it is a `const` parameter");
        } else if variable.read_only {
            return self.refuse_constant(place.span);
        } else if self.context.counters.contains(&id) {
            let message = format!("{} counts an enclosing `for` loop", self.quote(place.span));
            self.error(3012, place.span, message, "use another variable, `break`, or a `while` loop");
        }
        Some(place)
    }

    fn refuse_constant(&mut self, span: Span) -> Option<Place> {
        let hint = "typed constants are read-only too; declare a global with a first value: `var Level: byte = 1;`";
        self.error(3006, span, format!("{} cannot be changed: it is a constant", self.quote(span)), hint);
        None
    }

    fn refuse_write(&mut self, span: Span, reason: &str) -> Option<Place> {
        self.error(3006, span, format!("{} cannot be changed: {reason}", self.quote(span)), "use a variable");
        None
    }
}
