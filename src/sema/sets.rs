//! Sets. A small one is an integer; a large one is an array of bytes that the unit `System` works on.

use super::Checker;
use super::tree::*;
use super::types::{Kind, Type, TypeId, within};
use crate::diag::Span;
use crate::syntax::ast;
use Operator::*;

type Member = (Expr, Option<Expr>);

fn listed(set: &Expr) -> Option<&[Member]> {
    if let ExprKind::Pending(Pending::Members(members)) = &set.kind { Some(members) } else { None }
}

fn ends(members: &[Member]) -> impl Iterator<Item = &Expr> {
    members.iter().flat_map(|(low, high)| [low].into_iter().chain(high))
}

fn packed(flags: &[bool]) -> Int {
    flags.iter().rev().fold(0, |bits, &flag| bits << 1 | Int::from(flag))
}

/// The bit of a member within `width` bits.
fn bit(member: Expr, width: u32) -> Expr {
    Expr::number(1, member.span).binary(Shl, member.with(And, width - 1))
}

impl Checker<'_> {
    /// `[A, B..C]`
    pub(super) fn members(&mut self, syntax: &[ast::Member], span: Span) -> Expr {
        let (mut members, mut like) = (Vec::new(), None);
        let mut member = |checker: &mut Self, syntax| {
            let value = checker.ordinal(syntax, like);
            let like = *like.get_or_insert(value.ty);
            checker.comparable(value, like)
        };
        for (low, high) in syntax {
            members.push((member(self, low), high.as_ref().map(|high| member(self, high))));
        }
        if ends(&members).any(Expr::is_error) {
            return Expr::error(span);
        }
        Expr::pending(Pending::Members(members), TypeId::MEMBERS, span)
    }

    /// The base type of a set's members. `[]` has none.
    fn member_base(&self, set: &Expr) -> Option<TypeId> {
        match (listed(set), self.kind(set.ty)) {
            (Some(members), _) => self.types().base(members.first()?.0.ty),
            (_, Kind::Set(element)) => self.types().base(*element),
            _ => Some(TypeId::ERROR),
        }
    }

    pub(super) fn suits_set(&self, value: &Expr, ty: TypeId) -> bool {
        let Kind::Set(element) = *self.kind(ty) else { return false };
        self.member_base(value).is_none_or(|base| Some(base) == self.types().base(element))
    }

    fn set_bounds(&self, ty: TypeId) -> (Int, Int) {
        if let Kind::Set(element) = *self.kind(ty) { self.types().bounds(element) } else { (0, 0) }
    }

    /// Parts a literal into flags for its constant members, and the other members.
    fn split_members(&mut self, members: Vec<Member>, ty: TypeId) -> ([bool; 256], Vec<Member>) {
        let (bounds, mut flags, mut computed) = (self.set_bounds(ty), [false; 256], Vec::new());
        for (first, last) in members {
            let Some((low, high)) = first.value().zip(last.as_ref().unwrap_or(&first).value()) else {
                let mut check = |value| self.checked_within(value, Failure::Range, bounds);
                computed.push((check(first), last.map(check)));
                continue;
            };
            if low <= high && !within((low, high), bounds) {
                self.does_not_fit(last.as_ref().filter(|_| low >= bounds.0).unwrap_or(&first), ty);
            }
            (low.max(0)..=high.min(255)).for_each(|member| flags[member as usize] = true);
        }
        (flags, computed)
    }

    /// Any set as a value of a small set type.
    pub(super) fn small_set(&mut self, value: Expr, ty: TypeId) -> Expr {
        let (span, width) = (value.span, 8 * self.types()[ty].size);
        let bits = match value.kind {
            ExprKind::Pending(Pending::Members(members)) => {
                let (fixed, computed) = self.split_members(members, ty);
                let masks = computed.into_iter().map(|member| match member {
                    (low, Some(high)) => bit(low, 32).negated().binary(And, bit(high, 32).with(Shl, 1).with(Sub, 1)),
                    (single, None) => bit(single, width),
                });
                masks.fold(Expr::number(packed(&fixed[..32]), span), |bits, mask| bits.binary(Or, mask))
            }
            ExprKind::Load(place) if self.types().is_structured(value.ty) => {
                self.system("narrowset", self.set_bytes(*place, Access::Read).into(), TypeId::LONGWORD, span)
            }
            _ => value,
        };
        self.wrap(bits, ty)
    }

    /// A large set as an open array.
    fn set_bytes(&self, set: Place, access: Access) -> [Expr; 2] {
        let last = Expr::number(self.types()[set.ty].size - 1, set.span);
        [Expr::address(set, access), last]
    }

    fn change_set(
        &mut self,
        routine: &'static str,
        set: &Place,
        arguments: impl IntoIterator<Item = Expr>,
    ) -> Statement {
        let arguments = self.set_bytes(set.clone(), Access::Write).into_iter().chain(arguments).collect();
        self.system(routine, arguments, TypeId::VOID, set.span).evaluated()
    }

    /// Any set in a place of a large set type.
    pub(super) fn large_set(&mut self, value: Expr, ty: TypeId) -> Place {
        let (span, size) = (value.span, self.types()[ty].size);
        match value.kind {
            ExprKind::Pending(Pending::Members(members)) => {
                let (fixed, computed) = self.split_members(members, ty);
                let bytes: Vec<_> = fixed.chunks(8).take(size as usize).map(|flags| packed(flags) as u8).collect();
                let constant = self.rom("members", bytes.into(), ty, span);
                if computed.is_empty() {
                    return constant;
                }
                self.computed(ty, span, |checker, set| {
                    let mut statements = vec![StatementKind::Copy(set.clone(), constant).at(span)];
                    for (low, high) in computed {
                        let low = checker.share(low);
                        statements.push(checker.change_set("addmembers", set, [low.clone(), high.unwrap_or(low)]));
                    }
                    statements
                })
            }
            ExprKind::Load(place) if self.types().is_structured(value.ty) => {
                match self.types()[place.ty].size == size {
                    true => place.part(0, ty),
                    false => self.computed(ty, span, |checker, set| {
                        vec![checker.change_set("assignset", set, checker.set_bytes(*place, Access::Read))]
                    }),
                }
            }
            _ => self.computed(ty, span, |checker, set| vec![checker.change_set("widenset", set, [value])]),
        }
    }

    /// `X in S`
    pub(super) fn membership(&mut self, member: Expr, set: Expr) -> Expr {
        let member = if let Some(base) = self.member_base(&set) { self.comparable(member, base) } else { member };
        let member = self.share(member);
        if let ExprKind::Pending(Pending::Members(members)) = set.kind {
            let tests = members.into_iter().map(|listed| match listed {
                (low, Some(high)) => member.clone().binary(Ge, low).and_then(member.clone().binary(Le, high)),
                (single, None) => member.clone().binary(Eq, single),
            });
            return tests.reduce(Expr::or_else).unwrap_or(member.clone().binary(Ne, member));
        }
        let width = self.types()[set.ty].size * 8;
        let bounds = (0, Int::from(width) - 1);
        let guard = (!within(member.range, bounds)).then(|| member.clone().lies_within(bounds));
        let test = match set.kind {
            ExprKind::Load(place) if self.types().is_structured(set.ty) => {
                self.load(self.element(*place, member.clone().with(Shr, 3))).binary(And, bit(member, 8))
            }
            _ => set.binary(And, bit(member, width)),
        };
        guard.into_iter().fold(test.with(Ne, 0), |test, guard| guard.and_then(test))
    }

    /// A set type that holds both operands.
    pub(super) fn common_set(&mut self, left: &Expr, right: &Expr) -> Option<TypeId> {
        let (a, b) = (self.member_base(left), self.member_base(right));
        let base = a.or(b).unwrap_or(TypeId::INTEGER);
        let highest = |set: &Expr| match listed(set) {
            Some(members) => ends(members).map(|end| end.range.1.min(self.types().bounds(end.ty).1)).max().unwrap_or(0),
            None => self.set_bounds(set.ty).1,
        };
        let element =
            Type::ordinal(self.types()[base].name.clone(), base, 0, highest(left).max(highest(right)).clamp(0, 255));
        let element = self.tree.types.add(element);
        b.is_none_or(|b| b == base).then(|| self.tree.types.set_of(element))
    }

    pub(super) fn set_operation(&mut self, operator: Operator, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        let Some(ty) = self.common_set(&left, &right) else { return self.undefined(operator, &left, &right) };
        if let Some((a, b)) = listed(&left).zip(listed(&right)).filter(|_| left.is_constant() && right.is_constant()) {
            let base = self.member_base(&left).or(self.member_base(&right)).unwrap_or(TypeId::INTEGER);
            let (a, b) = (self.split_members(a.to_vec(), ty).0, self.split_members(b.to_vec(), ty).0);
            return constant_operation(operator, &a, &b, base, span);
        } else if self.types().is_structured(ty) {
            let (left, right) = (self.large_set(left, ty), self.large_set(right, ty));
            return self.large_operation(operator, left, right);
        }
        let (left, right) = (self.small_set(left, ty), self.small_set(right, ty));
        let without = |left: Expr, right: Expr| left.binary(And, right.with(Xor, -1));
        match operator {
            Add => left.binary(Or, right).retype(ty),
            Mul => left.binary(And, right).retype(ty),
            Sub => without(left, right).retype(ty),
            Le => without(left, right).with(Eq, 0),
            Ge => without(right, left).with(Eq, 0),
            _ => left.binary(operator, right),
        }
    }

    fn large_operation(&mut self, operator: Operator, left: Place, right: Place) -> Expr {
        let span = left.span.to(right.span);
        let routine = match operator {
            Add => "unitesets",
            Mul => "intersectsets",
            Sub => "subtractsets",
            _ => {
                let operands = if operator == Ge { [right, left] } else { [left, right] };
                let arguments = operands.into_iter().flat_map(|set| self.set_bytes(set, Access::Read)).collect();
                let routine = if matches!(operator, Eq | Ne) { "samesets" } else { "issubset" };
                let answer = self.system(routine, arguments, TypeId::BOOLEAN, span);
                return if operator == Ne { answer.inverted() } else { answer };
            }
        };
        let result = self.computed(left.ty, span, |checker, set| {
            let change = checker.change_set(routine, set, checker.set_bytes(right, Access::Read));
            vec![StatementKind::Copy(set.clone(), left).at(span), change]
        });
        self.load(result)
    }

    /// `include(S, X)` if the operator is `Add`, and `exclude(S, X)` if it is `Sub`.
    pub(super) fn change_member(
        &mut self,
        operator: Operator,
        set: Place,
        syntax: &ast::Expr,
        out: &mut Vec<Statement>,
    ) {
        let Kind::Set(element) = *self.kind(set.ty) else {
            self.wrong_type(&self.load(set), "a set", 4004, "name a variable of a set type");
            return;
        };
        let (span, set) = (set.span, self.bind(set, out));
        let member = self.typed(syntax, element);
        let member = self.hold(member, out);
        let place =
            if self.types().is_structured(set.ty) { self.element(set, member.clone().with(Shr, 3)) } else { set };
        let (old, bit) = (self.load(place.clone()), bit(member, 8 * self.types()[place.ty].size));
        let new = if operator == Add { old.binary(Or, bit) } else { old.binary(And, bit.with(Xor, -1)) };
        out.push(StatementKind::Assign(place, new).at(span));
    }
}

fn constant_operation(operator: Operator, a: &[bool], b: &[bool], base: TypeId, span: Span) -> Expr {
    let mut pairs = a.iter().zip(b);
    let holds = match operator {
        Eq => a == b,
        Ne => a != b,
        Le => pairs.all(|(a, b)| a <= b),
        Ge => pairs.all(|(a, b)| a >= b),
        _ => {
            let keeps = |(&a, &b): (&bool, &bool)| if operator == Add { a || b } else { a && b == (operator == Mul) };
            let kept: Vec<Int> =
                pairs.map(keeps).zip(0..).filter_map(|(kept, member)| kept.then_some(member)).collect();
            let member = |value| Expr::constant(value, base, span);
            let runs =
                kept.chunk_by(|a, b| a + 1 == *b).map(|run| (member(run[0]), run[1..].last().copied().map(member)));
            return Expr::pending(Pending::Members(runs.collect()), TypeId::MEMBERS, span);
        }
    };
    Expr::constant(holds.into(), TypeId::BOOLEAN, span)
}
