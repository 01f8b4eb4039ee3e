//! Constructors of expressions, which fold constants and track ranges. They check no types.

use super::Checker;
use super::tree::*;
use super::types::{HUGE, TypeId, within};
use crate::diag::Span;

impl Expr {
    pub(super) fn new(kind: ExprKind, ty: TypeId, span: Span, range: (Int, Int)) -> Self {
        Self { kind, ty, span, range, lone: false, bytewise: ty == TypeId::BYTE }
    }

    pub(super) fn pending(value: Pending, ty: TypeId, span: Span) -> Self {
        Self::new(ExprKind::Pending(value), ty, span, (0, 0))
    }

    pub(super) fn error(span: Span) -> Self {
        Self::pending(Pending::Error, TypeId::ERROR, span)
    }

    pub(super) fn constant(value: Int, ty: TypeId, span: Span) -> Self {
        Self::new(ExprKind::Const(value), ty, span, (value, value))
    }

    pub fn number(value: impl Into<Int>, span: Span) -> Self {
        Self::constant(value.into(), TypeId::INTEGER, span)
    }

    pub(super) fn address(place: Place, access: Access) -> Self {
        let span = place.span;
        Self::new(ExprKind::Address(Box::new(place), access), TypeId::POINTER, span, (0, 0xFFFF))
    }

    pub fn value(&self) -> Option<Int> {
        if let ExprKind::Const(value) = self.kind { Some(value) } else { None }
    }

    pub(super) fn is_error(&self) -> bool {
        self.ty == TypeId::ERROR
    }

    /// Whether the value is known before the program runs.
    pub(super) fn is_constant(&self) -> bool {
        match &self.kind {
            ExprKind::Const(_) | ExprKind::Pending(Pending::Error | Pending::Text(_)) => true,
            ExprKind::Pending(Pending::Ratio(parts)) => parts.iter().all(Self::is_constant),
            ExprKind::Pending(Pending::Members(members)) => {
                members.iter().all(|(low, high)| low.is_constant() && high.iter().all(Self::is_constant))
            }
            _ => false,
        }
    }

    /// The same bits, as a computed value of another type.
    pub(super) fn retype(self, ty: TypeId) -> Self {
        if self.is_error() { self } else { Self::new(self.kind, ty, self.span, self.range) }
    }

    pub(super) fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    /// For a value that the code around it keeps within `range`.
    pub(super) fn known_within(self, range: (Int, Int)) -> Self {
        if self.value().is_some() { self } else { Self { range, ..self } }
    }

    pub(super) fn binary(self, operator: Operator, right: Self) -> Self {
        let span = self.span.to(right.span);
        let ty = if operator.is_relation() { TypeId::BOOLEAN } else { TypeId::INTEGER };
        if self.is_error() || right.is_error() {
            return Self::error(span);
        }
        if let Some(value) = self.value().zip(right.value()).and_then(|(a, b)| fold(operator, a, b)) {
            return Self::constant(value, ty, span);
        }
        let (low, high) = range_of(operator, self.range, right.range);
        let range = if low <= -HUGE || high >= HUGE { (-HUGE, HUGE) } else { (low, high) };
        Self::new(ExprKind::Binary(operator, Box::new([self, right])), ty, span, range)
    }

    /// An operation with a number on its right, left out if it changes nothing.
    pub(super) fn with(self, operator: Operator, number: impl Into<Int>) -> Self {
        use Operator::*;
        let right = Self::number(number, self.span);
        match (operator, right.range.0) {
            (Add | Sub | Shl | Shr, 0) | (Mul | Div, 1) => self.retype(TypeId::INTEGER),
            _ => self.binary(operator, right),
        }
    }

    pub(super) fn negated(self) -> Self {
        Self::number(0, self.span).binary(Operator::Sub, self)
    }

    pub(super) fn and_then(self, right: Self) -> Self {
        self.short_circuit(right, 0, ExprKind::AndThen)
    }

    pub(super) fn or_else(self, right: Self) -> Self {
        self.short_circuit(right, 1, ExprKind::OrElse)
    }

    fn short_circuit(self, right: Self, decisive: Int, kind: fn(Box<[Self; 2]>) -> ExprKind) -> Self {
        let span = self.span.to(right.span);
        match self.value() {
            _ if self.is_error() || right.is_error() => Self::error(span),
            Some(value) => if value == decisive { self } else { right }.retype(TypeId::BOOLEAN).at(span),
            None => Self::new(kind(Box::new([self, right])), TypeId::BOOLEAN, span, (0, 1)),
        }
    }

    pub(super) fn inverted(self) -> Self {
        let span = self.span;
        match self.value() {
            Some(value) => Self::constant((value == 0).into(), TypeId::BOOLEAN, span),
            None if self.is_error() => self,
            None => Self::new(ExprKind::Not(Box::new(self)), TypeId::BOOLEAN, span, (0, 1)),
        }
    }

    pub(super) fn select(self, yes: Self, no: Self) -> Self {
        let (ty, span, range) = (yes.ty, self.span, (yes.range.0.min(no.range.0), yes.range.1.max(no.range.1)));
        match self.value() {
            _ if self.is_error() => self,
            Some(value) => if value != 0 { yes } else { no }.retype(ty),
            None => Self::new(ExprKind::Select(Box::new([self, yes, no])), ty, span, range),
        }
    }

    /// `low <= self <= high`, for a value that may be used twice.
    pub(super) fn lies_within(self, (low, high): (Int, Int)) -> Self {
        self.clone().with(Operator::Ge, low).and_then(self.with(Operator::Le, high))
    }

    /// A pointer as a number, a number as a pointer, or one pointer as another.
    pub(super) fn exposed(self, ty: TypeId) -> Self {
        let span = self.span;
        match self.value() {
            Some(0) => self.retype(ty),
            _ if self.is_error() => self,
            _ => Self::new(ExprKind::Expose(Box::new(self)), ty, span, (0, 0xFFFF)),
        }
    }

    pub(super) fn evaluated(self) -> Statement {
        let span = self.span;
        StatementKind::Evaluate(self).at(span)
    }
}

fn fold(operator: Operator, a: Int, b: Int) -> Option<Int> {
    let value = match operator {
        Operator::Add => a.checked_add(b)?,
        Operator::Sub => a.checked_sub(b)?,
        Operator::Mul => a.checked_mul(b)?,
        Operator::Div => a.checked_div(b)?,
        Operator::Mod => a.checked_rem(b)?,
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::Shl => a.checked_mul(1 << (b & 63))?,
        Operator::Shr => a >> (b & 63),
        Operator::Eq => (a == b).into(),
        Operator::Ne => (a != b).into(),
        Operator::Lt => (a < b).into(),
        Operator::Le => (a <= b).into(),
        Operator::Gt => (a > b).into(),
        Operator::Ge => (a >= b).into(),
        Operator::Divide | Operator::In => return None,
    };
    (-HUGE..=HUGE).contains(&value).then_some(value)
}

/// The bits that hold a range, with a sign bit if it has negative values.
pub fn width((low, high): (Int, Int)) -> u32 {
    Int::BITS - (high.max(0) | (!low).max(0)).leading_zeros() + u32::from(low < 0)
}

fn range_of(operator: Operator, a: (Int, Int), b: (Int, Int)) -> (Int, Int) {
    let corners = |combine: fn(Int, Int) -> Int| {
        let corners = [combine(a.0, b.0), combine(a.0, b.1), combine(a.1, b.0), combine(a.1, b.1)];
        corners.into_iter().fold((Int::MAX, Int::MIN), |(low, high), corner| (low.min(corner), high.max(corner)))
    };
    let magnitude = |range: (Int, Int)| range.0.abs().max(range.1.abs());
    match operator {
        Operator::Add => corners(Int::saturating_add),
        Operator::Sub => corners(Int::saturating_sub),
        Operator::Mul => corners(Int::saturating_mul),
        Operator::Shl => corners(|a, b| a.saturating_mul(1 << b.clamp(0, 63))),
        Operator::Shr | Operator::Div if magnitude(a) >= HUGE => (-HUGE, HUGE),
        Operator::Shr => corners(|a, b| a >> b.clamp(0, 63)),
        Operator::Div if b.0 > 0 || b.1 < 0 => corners(|a, b| a / b),
        Operator::Div if a.0 >= 0 && b.0 >= 0 => (0, a.1),
        Operator::Div => (-magnitude(a), magnitude(a)),
        Operator::Mod => {
            let most = (magnitude(b) - 1).max(0);
            (a.0.clamp(-most, 0), a.1.clamp(0, most))
        }
        Operator::And if a.0 >= 0 && b.0 >= 0 => (0, a.1.min(b.1)),
        Operator::And if a.0 >= 0 || b.0 >= 0 => (0, if a.0 >= 0 { a.1 } else { b.1 }),
        Operator::And | Operator::Or | Operator::Xor => {
            let (low, high) = (a.0.min(b.0), a.1.max(b.1));
            let count: Int = 1 << width((low, high));
            if low < 0 { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
        }
        _ => (0, 1),
    }
}

impl Checker<'_> {
    pub(super) fn load(&self, place: Place) -> Expr {
        let (ty, span) = (place.ty, place.span);
        match ty {
            TypeId::ERROR => Expr::error(span),
            _ => Expr::new(ExprKind::Load(Box::new(place)), ty, span, self.tree.types.storage(ty)),
        }
    }

    pub(super) fn variable_place(&self, variable: VariableId, span: Span) -> Place {
        Place::new(Root::Variable(variable), self.tree.variables[variable].ty, span)
    }

    /// Cuts a value to the storage of a type.
    pub(super) fn wrap(&self, value: Expr, ty: TypeId) -> Expr {
        let (span, (low, high)) = (value.span, self.tree.types.storage(ty));
        match value.value() {
            Some(value) => Expr::constant((value - low).rem_euclid(high - low + 1) + low, ty, span),
            None if within(value.range, (low, high)) => value.retype(ty),
            None if self.types().is_boolean(ty) => value.with(Operator::And, 1).retype(ty),
            None => Expr::new(ExprKind::Wrap(ty, Box::new(value)), ty, span, (low, high)),
        }
    }

    /// Lets a value be used more than once.
    pub(super) fn share(&mut self, value: Expr) -> Expr {
        if matches!(value.kind, ExprKind::Const(_) | ExprKind::Shared(_) | ExprKind::Pending(_)) {
            return value;
        }
        let (ty, span, range) = (value.ty, value.span, value.range);
        Expr::new(ExprKind::Shared(self.tree.shared.push(value)), ty, span, range)
    }

    /// Computes a value now, for the statements that follow.
    pub(super) fn hold(&mut self, value: Expr, out: &mut Vec<Statement>) -> Expr {
        let value = self.share(value);
        out.push(value.clone().evaluated());
        value
    }

    /// Finds a place now, for the statements that follow.
    pub(super) fn bind(&mut self, place: Place, out: &mut Vec<Statement>) -> Place {
        if matches!(place.root, Root::Variable(_) | Root::Alias(..)) && place.subscripts.is_empty() {
            return place;
        }
        let alias = self.aliases.push(());
        let bound = Place::new(Root::Alias(alias, place.variable()), place.ty, place.span);
        out.push(StatementKind::Bind(alias, place).at(bound.span));
        bound
    }

    pub(super) fn temporary(&mut self, ty: TypeId, span: Span) -> Place {
        let variable = Variable::new("temporary", span, ty, Role::Temporary, Storage::Local(self.context.routine));
        Place::new(Root::Variable(self.tree.variables.push(variable)), ty, span)
    }

    /// A structured value, which `fill` builds in a place of its own.
    pub(super) fn computed(
        &mut self,
        ty: TypeId,
        span: Span,
        fill: impl FnOnce(&mut Self, &Place) -> Vec<Statement>,
    ) -> Place {
        let variable = self.tree.variables.next_key();
        let place = self.temporary(ty, span);
        Place::new(Root::Temporary(fill(self, &place), variable), ty, span)
    }

    pub(super) fn rom(&mut self, name: &str, data: Data, ty: TypeId, span: Span) -> Place {
        let variable = self.tree.variables.push(Variable::new(name, span, ty, Role::Temporary, Storage::Rom(data)));
        self.variable_place(variable, span)
    }

    /// An element of something laid out as an array, with no check.
    pub(super) fn element(&self, array: Place, index: Expr) -> Place {
        let Some((low, high, element)) = self.types().elements(array.ty) else { return array.part(0, TypeId::ERROR) };
        let stride = self.tree.types[element].size as i32;
        match index
            .value()
            .filter(|&index| within((index, index), (low.into(), high.into())) && index * Int::from(stride) < 1 << 23)
        {
            Some(index) => array.part((index as i32 - low) * stride, element),
            None => {
                let mut place = array.part(-low * stride, element);
                place.subscripts.push(Subscript { value: index, stride, low, high });
                place
            }
        }
    }

    pub(super) fn call_of(&mut self, callee: Callee, arguments: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
        if let Callee::Library(library, name) = callee {
            self.library_calls.insert((library, name), arguments.len());
        }
        let call = Call { callee, arguments, handle_last: false };
        Expr::new(ExprKind::Call(Box::new(call)), ty, span, self.tree.types.storage(ty))
    }

    /// Calls a routine of the unit `System`.
    pub(super) fn system(&mut self, name: &'static str, arguments: Vec<Expr>, ty: TypeId, span: Span) -> Expr {
        self.call_of(Callee::Library(Library::System, name), arguments, ty, span)
    }

    /// Whether run-time checks apply here. nespc's own units have none.
    pub(super) fn checks_at(&self, span: Span) -> bool {
        self.options.checks && !self.is_embedded(span)
    }

    /// A value that, under `--checks`, must meet a condition.
    pub(super) fn checked(&mut self, value: Expr, failure: Failure, condition: impl FnOnce(Expr) -> Expr) -> Expr {
        if !self.checks_at(value.span) || value.is_error() {
            return value;
        }
        let value = self.share(value);
        let (ty, span, range, condition) = (value.ty, value.span, value.range, condition(value.clone()));
        if condition.value() == Some(1) {
            return value;
        }
        Expr::new(ExprKind::Checked(failure, Box::new([condition, value])), ty, span, range)
    }

    pub(super) fn checked_within(&mut self, value: Expr, failure: Failure, bounds: (Int, Int)) -> Expr {
        if within(value.range, bounds) {
            value
        } else {
            self.checked(value, failure, |value| value.lies_within(bounds))
        }
    }
}
