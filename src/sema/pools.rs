//! Pools and their handles, spelt out in plain arrays.
//!
//! Slots count from 1. Slot 0 is a spare that is never live, so that "no object" needs no test before it is used.
//! All zeros is an empty pool: while the list of free slots is empty, the live ones are exactly the first `count`.
//! A handle is a slot in its low byte, and above it a stamp, which moves on when an object is first given a handle.
//! So a program without handles pays nothing for them.

use super::Checker;
use super::designators::Named;
use super::scope::{EntryId, Meaning};
use super::tree::*;
use super::types::{Kind, Type, TypeId, within};
use crate::diag::Span;
use crate::syntax::ast::{self, Name};
use Operator::*;

/// A link holds any slot, or one of two marks above them.
const MAX_SLOTS: Int = 253;

#[derive(Clone, Copy)]
pub struct Pool {
    pub items: VariableId,
    capacity: Int,
    handle: TypeId,
    /// For a free slot, the next one. For a live one, `live` or `stamped`.
    links: VariableId,
    /// The low byte of each stamp, and the word that its carry goes to.
    stamps: VariableId,
    epochs: VariableId,
    first_free: VariableId,
    count: VariableId,
    overflows: VariableId,
}

impl Pool {
    /// The sign bit where it can be, since that takes no comparison.
    fn live(&self) -> Int {
        (self.capacity + 1).max(0x80)
    }

    fn stamped(&self) -> Int {
        self.live() + 1
    }
}

fn when(condition: Expr, yes: Vec<Statement>, no: Vec<Statement>) -> Statement {
    let span = condition.span;
    StatementKind::If(vec![(condition, yes)], no).at(span)
}

impl Checker<'_> {
    pub(super) fn pool_type(&mut self, capacity: &ast::Expr, element: &ast::Type) -> Option<TypeId> {
        let (slots, element) = (self.ordinal_constant(capacity, TypeId::INTEGER), self.ty(element));
        if !(1..=MAX_SLOTS).contains(&slots?) {
            let message = format!("a pool has 1 to {MAX_SLOTS} slots");
            return self.type_error(4035, capacity.span, &message, "change the number, or use several pools");
        }
        let index = self.tree.types.add(Type::ordinal("slot", TypeId::INTEGER, 0, slots?));
        let items = self.array(index, element, capacity.span)?;
        Some(self.tree.types.add(Type::new("pool", Kind::Pool(items), 0)))
    }

    /// The pool is not resolved yet, since its objects may hold such handles.
    pub(super) fn handle_type(&mut self, pool: &Name) -> Option<TypeId> {
        let Some(entry) = self.nearest_entry(pool) else {
            self.unknown(pool, 3005, "pool");
            return None;
        };
        self.handled_pools.push((entry, pool.span));
        Some(self.handle_of(entry, pool.span))
    }

    fn handle_of(&mut self, pool: EntryId, name: Span) -> TypeId {
        let name = format!("handle of {}", self.spelling(name));
        self.tree.types.add(Type::new(name, Kind::Handle(pool), 4))
    }

    pub(super) fn check_handle_types(&mut self) {
        for (entry, span) in std::mem::take(&mut self.handled_pools) {
            if !matches!(self.meaning(entry, span), Meaning::Pool(_) | Meaning::Error) {
                self.no_pool(span);
            }
        }
    }

    fn no_pool(&mut self, span: Span) {
        let message = format!("{} is no pool", self.quote(span));
        self.error(4035, span, message, "name a variable of a type such as `pool[8] of TEnemy`");
    }

    pub(super) fn whole_pool(&mut self, span: Span) -> Expr {
        self.error(4035, span, "a pool is not a value", "choose an object, as in `Enemies[Slot]`")
    }

    pub(super) fn pool_variables(&mut self, declaration: &ast::Variables, items: TypeId) {
        let is_plain = declaration.absolute.is_none() && declaration.value.is_none();
        if self.context.in_routine || !is_plain || !declaration.directives.is_empty() {
            let hint = "declare it outside any routine, without a value, an address or a directive";
            return drop(self.error(4035, declaration.ty.span, "a pool is a plain global variable", hint));
        }
        let Kind::Array(index, _) = *self.kind(items) else { return };
        let [bytes, words] = [TypeId::BYTE, TypeId::WORD]
            .map(|element| self.array(index, element, declaration.ty.span).unwrap_or(TypeId::ERROR));
        for name in &declaration.names {
            let Some(entry) = self.entry_of(name) else { continue };
            let (capacity, handle) = (self.types().bounds(index).1, self.handle_of(entry, name.span));
            let mut part = |suffix: &str, ty| {
                let part =
                    Variable::new(self.spelling(name.span) + suffix, name.span, ty, Role::Declared, Storage::Global);
                self.tree.variables.push(Variable { assigned: true, ..part })
            };
            let pool = Pool {
                capacity,
                handle,
                items: part("", items),
                links: part("_links", bytes),
                stamps: part("_stamps", bytes),
                epochs: part("_epochs", words),
                first_free: part("_first_free", TypeId::BYTE),
                count: part("_count", TypeId::BYTE),
                overflows: part("_overflows", TypeId::WORD),
            };
            self.define(name, Meaning::Pool(pool));
        }
    }

    /// The pool that a handle leads into.
    pub(super) fn pool_of(&mut self, handle: &Expr) -> Option<Pool> {
        let Kind::Handle(entry) = *self.kind(handle.ty) else { return None };
        if let Meaning::Pool(pool) = self.meaning(entry, handle.span) { Some(pool) } else { None }
    }

    fn read(&self, variable: VariableId, span: Span) -> Expr {
        self.load(self.variable_place(variable, span))
    }

    fn at_slot(&self, array: VariableId, slot: &Expr) -> Place {
        self.element(self.variable_place(array, slot.span), slot.clone())
    }

    fn set(&self, place: Place, value: Expr) -> Statement {
        let (span, value) = (place.span, self.wrap(value, place.ty));
        StatementKind::Assign(place, value).at(span)
    }

    fn add_to(&self, place: Place, step: Int) -> Statement {
        self.set(place.clone(), self.load(place).with(if step < 0 { Sub } else { Add }, step.abs()))
    }

    fn is_live(&self, pool: Pool, slot: &Expr) -> Expr {
        self.load(self.at_slot(pool.links, slot)).with(Ge, pool.live())
    }

    /// Whether a handle's object still lives, and then its slot.
    fn follow(&mut self, pool: Pool, handle: Expr) -> (Expr, Expr) {
        let bits = self.share(handle.retype(TypeId::LONGWORD));
        let slot = self.wrap(bits.clone(), TypeId::BYTE);
        let is_stamped = self.load(self.at_slot(pool.links, &slot)).with(Eq, pool.stamped());
        let matches = |array, shift: Int| {
            let part = self.at_slot(array, &slot);
            self.wrap(bits.clone().with(Shr, shift), part.ty).binary(Eq, self.load(part))
        };
        (is_stamped.and_then(matches(pool.stamps, 8)).and_then(matches(pool.epochs, 16)), slot)
    }

    /// `H.Slot`
    pub(super) fn slot_of(&mut self, pool: Pool, handle: Expr) -> Expr {
        let none = Expr::number(0, handle.span);
        let (lives, slot) = self.follow(pool, handle);
        lives.select(slot, none)
    }

    /// `H^`
    pub(super) fn object_of(&mut self, pool: Pool, handle: Expr, span: Span) -> Expr {
        let slot = self.slot_of(pool, handle);
        self.load(Place { span, ..self.at_slot(pool.items, &slot) })
    }

    /// `P.Free` and its like.
    pub(super) fn pool_property(&mut self, pool: Pool, name: &Name, span: Span) -> Expr {
        let (capacity, count) = (Expr::number(pool.capacity, span), self.read(pool.count, span));
        match &*name.key {
            "capacity" => capacity,
            "count" => count.retype(TypeId::INTEGER),
            "free" => self.wrap(capacity.binary(Sub, count), TypeId::BYTE),
            "overflows" => self.read(pool.overflows, span).retype(TypeId::INTEGER),
            _ => {
                let message = format!("a pool has no field {}", self.quote(name.span));
                self.error(4020, name.span, message, "it has `Capacity`, `Count`, `Free` and `Overflows`")
            }
        }
    }

    fn pool_argument(&mut self, syntax: &ast::Expr) -> Option<Pool> {
        let named = self.named(syntax);
        if let Named::Pool(pool) = named {
            return Some(pool);
        } else if !self.named_value(named, None, syntax.span).is_error() {
            self.no_pool(syntax.span);
        }
        None
    }

    /// A pool and a slot of it, which may be used more than once.
    fn slot_arguments(&mut self, pool: &ast::Expr, slot: &ast::Expr) -> Option<(Pool, Expr)> {
        let pool = self.pool_argument(pool)?;
        let slot = self.subscript(&self.variable_place(pool.items, slot.span), slot);
        (!slot.is_error()).then(|| (pool, self.share(slot)))
    }

    /// `assigned(P, Slot)`
    pub(super) fn slot_is_live(&mut self, pool: &ast::Expr, slot: &ast::Expr) -> Option<Expr> {
        self.slot_arguments(pool, slot).map(|(pool, slot)| self.is_live(pool, &slot))
    }

    /// `assigned(H)`
    pub(super) fn handle_is_live(&mut self, pool: Pool, handle: Expr) -> Expr {
        self.follow(pool, handle).0
    }

    /// `handle(P, Slot)`
    pub(super) fn slot_handle(&mut self, pool: &ast::Expr, slot: &ast::Expr, span: Span) -> Option<Expr> {
        let (pool, slot) = self.slot_arguments(pool, slot)?;
        let handle = self.computed(pool.handle, span, |checker, handle| {
            let none = checker.set(handle.clone(), Expr::number(0, span));
            vec![when(checker.is_live(pool, &slot), checker.refer(pool, handle.clone(), &slot, false), vec![none])]
        });
        Some(self.load(handle))
    }

    /// Whether a variable can stand for an object of a pool, as its handle or its slot.
    fn can_refer(&mut self, pool: Pool, variable: &Place) -> bool {
        let types = self.types();
        let holds_slots = types.is_integer(variable.ty) && within((0, pool.capacity), types.bounds(variable.ty));
        let can = holds_slots || types.same(variable.ty, pool.handle);
        if !can {
            let expected = format!("a `byte` or a {}", self.type_name(pool.handle));
            self.wrong_type(&self.load(variable.clone()), &expected, 4004, "the variable takes a slot or a handle");
        }
        can
    }

    /// Makes a variable stand for a live object. A new one has its link still to be set.
    fn refer(&self, pool: Pool, variable: Place, slot: &Expr, is_new: bool) -> Vec<Statement> {
        let [link, stamp, epoch] = [pool.links, pool.stamps, pool.epochs].map(|array| self.at_slot(array, slot));
        let mark = |mark| self.set(link.clone(), Expr::number(mark, slot.span));
        if self.types().is_integer(variable.ty) {
            return is_new.then(|| mark(pool.live())).into_iter().chain([self.set(variable, slot.clone())]).collect();
        }
        let carry = when(self.load(stamp.clone()).with(Eq, 0), vec![self.add_to(epoch.clone(), 1)], Vec::new());
        let mut out = vec![mark(pool.stamped()), self.add_to(stamp.clone(), 1), carry];
        if !is_new {
            out = vec![when(self.load(link).with(Eq, pool.live()), out, Vec::new())];
        }
        let above = self.load(epoch).with(Shl, 16).binary(Or, self.load(stamp).with(Shl, 8));
        out.push(self.set(variable, above.binary(Or, slot.clone())));
        out
    }

    /// `spawn(P)` gives a handle. `spawn(P, Variable)` gives whether there was room.
    pub(super) fn spawn(&mut self, arguments: &[ast::Expr], span: Span) -> Option<Expr> {
        let (pool, variable) = (self.pool_argument(&arguments[0]), arguments.get(1).map(|syntax| self.target(syntax)));
        let (pool, number) = (pool?, |value: Int| Expr::number(value, span));
        let result = match variable {
            None => self.computed(pool.handle, span, |checker, handle| {
                vec![checker.take_slot(pool, handle.clone(), [Vec::new(), Vec::new()])]
            }),
            Some(variable) => {
                let variable = variable.filter(|variable| self.can_refer(pool, variable))?;
                self.computed(TypeId::BOOLEAN, span, |checker, found| {
                    let mut out = Vec::new();
                    let variable = checker.bind(variable, &mut out);
                    let endings = [1, 0].map(|value| vec![checker.set(found.clone(), number(value))]);
                    out.push(checker.take_slot(pool, variable, endings));
                    out
                })
            }
        };
        Some(self.load(result))
    }

    /// `endings` follow a success and a failure.
    fn take_slot(&mut self, pool: Pool, variable: Place, [success, failure]: [Vec<Statement>; 2]) -> Statement {
        let span = variable.span;
        let [first_free, count, overflows] =
            [pool.first_free, pool.count, pool.overflows].map(|part| self.variable_place(part, span));
        let taken = self.temporary(TypeId::BYTE, span);
        let slot = self.load(taken.clone());
        let fresh = self.set(taken.clone(), self.load(count.clone()));
        let unlink = self.set(first_free.clone(), self.load(self.at_slot(pool.links, &slot)));
        let take = [
            self.add_to(count.clone(), 1),
            self.set(taken, self.load(first_free)),
            when(slot.clone().with(Ne, 0), vec![unlink], vec![fresh]),
        ];
        let take = take.into_iter().chain(self.refer(pool, variable.clone(), &slot, true)).chain(success);
        let refuse = [
            when(self.load(overflows.clone()).with(Ne, u16::MAX), vec![self.add_to(overflows, 1)], Vec::new()),
            self.set(variable, Expr::number(0, span)),
        ];
        when(self.load(count).with(Ne, pool.capacity), take.collect(), refuse.into_iter().chain(failure).collect())
    }

    /// `dispose(P, Slot)`, `dispose(H)`, or `dispose(P)` for every object.
    pub(super) fn dispose(&mut self, arguments: &[ast::Expr], span: Span, out: &mut Vec<Statement>) -> Option<()> {
        let (pool, (lives, slot)) = match arguments {
            [pool, slot] => {
                self.slot_arguments(pool, slot).map(|(pool, slot)| (pool, (self.is_live(pool, &slot), slot)))?
            }
            _ => match self.named(&arguments[0]) {
                Named::Pool(pool) => {
                    let zero = |part| (self.variable_place(part, span), Expr::number(0, span));
                    let parts = [pool.links, pool.first_free, pool.count].map(zero);
                    out.extend(parts.map(|(place, zero)| StatementKind::Fill(place, zero).at(span)));
                    return Some(());
                }
                named => {
                    let handle = self.named_value(named, None, arguments[0].span);
                    if !matches!(self.kind(handle.ty), Kind::Handle(_)) {
                        let hint = "there is no heap; a slot is freed with `dispose(Pool, Slot)`";
                        self.wrong_type(&handle, "a handle or a pool", 4004, hint);
                    }
                    self.pool_of(&handle).map(|pool| (pool, self.follow(pool, handle)))?
                }
            },
        };
        let first_free = self.variable_place(pool.first_free, span);
        let release = vec![
            self.set(self.at_slot(pool.links, &slot), self.load(first_free.clone())),
            self.set(first_free, slot),
            self.add_to(self.variable_place(pool.count, span), -1),
        ];
        out.push(when(lives, release, Vec::new()));
        Some(())
    }

    /// `for X in P`. Each slot is tested when its turn comes, so the body may spawn and dispose.
    pub(super) fn pool_loop(
        &mut self,
        pool: Pool,
        variable: Option<Place>,
        body: Vec<Statement>,
        span: Span,
    ) -> Statement {
        let Some(variable) = variable.filter(|variable| self.can_refer(pool, variable)) else {
            return StatementKind::While(self.skipped(span), body).at(span);
        };
        self.counted(Expr::number(1, span), Expr::number(pool.capacity, span), false, |checker, slot| {
            let turn = checker.refer(pool, variable, &slot, false).into_iter().chain(body);
            vec![when(checker.is_live(pool, &slot), turn.collect(), Vec::new())]
        })
    }
}
