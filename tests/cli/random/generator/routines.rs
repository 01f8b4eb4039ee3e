//! Routines and their calls.

use super::loops::LONGEST_OPEN;
use super::places::{Place, Wanted};
use super::types::{BYTE, LONGINT, Shape, TypeId, count};
use super::{COST_LIMIT, Feature, Generator, Variable};
use crate::random::text::lines;

const DEEPEST_RECURSION: i64 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Value,
    Const,
    Var,
    Out,
}

#[derive(Clone)]
pub struct Routine {
    pub name: String,
    parameters: Vec<(Mode, TypeId)>,
    result: Option<TypeId>,
    pure: bool,
    /// Its first parameter counts down to the end of the recursion.
    recursive: bool,
    cost: u64,
    called: bool,
}

impl Generator {
    pub fn declare_routines(&mut self) {
        let mut procedural = self.has(Feature::Procedural) && self.one_in(2);
        for _ in 0..self.rng.u32(..4) {
            let routine = self.signature();
            if routine.recursive || !std::mem::take(&mut procedural) {
                self.declare_routine(routine);
                continue;
            }
            let first = self.routines.len();
            let (heading, _) = self.heading(&Routine { name: String::new(), ..routine.clone() });
            for _ in 0..2 {
                let name = self.name('F');
                self.declare_routine(Routine { name, ..routine.clone() });
            }
            let ty = self.declare_type(&heading, Shape::Procedural((first..first + 2).collect()), 2);
            self.declare_holders(ty);
        }
    }

    fn signature(&mut self) -> Routine {
        let (pure, recursive) = (self.one_in(2), self.has(Feature::Recursion) && self.one_in(3));
        let largest = if recursive { 4 } else { 24 };
        let mut parameters = Vec::from_iter(recursive.then_some((Mode::Value, BYTE)));
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2, 3, 5]) {
            parameters.extend(self.parameter(pure, largest));
        }
        let result = (pure || self.one_in(3)).then(|| self.storable_type(largest));
        Routine { name: self.name('F'), parameters, result, pure, recursive, cost: 0, called: false }
    }

    /// A type for which some value can be found anywhere.
    fn storable_type(&mut self, largest: i64) -> TypeId {
        let ty = self.part_type(largest);
        let is_procedural = |ty: TypeId| matches!(self.types[ty].shape, Shape::Procedural(_));
        let plain = self.made_of(ty, &|scalar| !is_procedural(scalar));
        if plain && self.lasting_place(&|_, other| other == ty, false).is_some() { ty } else { self.integer_type() }
    }

    /// A `const` structure may be a copy or not, so only a routine that changes nothing takes one.
    fn parameter(&mut self, pure: bool, largest: i64) -> Option<(Mode, TypeId)> {
        if self.one_in(2) {
            let ty = self.storable_type(largest);
            return Some((if self.is_integer(ty) && self.one_in(5) { Mode::Const } else { Mode::Value }, ty));
        }
        let (_, ty) = self.lasting_place(&|this, ty| !this.types[ty].name.is_empty(), pure)?;
        let mode = if pure { Mode::Const } else { Mode::Var };
        Some(match self.shape(ty) {
            Shape::Array { element, index: None, bounds }
                if !self.types[element].name.is_empty() && count(bounds) <= LONGEST_OPEN && self.one_in(2) =>
            {
                (mode, self.add_type("", Shape::Open(element), 4))
            }
            Shape::Integer(_) if !pure && self.one_in(4) => (Mode::Out, ty),
            _ => (mode, ty),
        })
    }

    fn heading(&mut self, routine: &Routine) -> (String, Vec<String>) {
        let names: Vec<_> = routine.parameters.iter().map(|_| self.name('A')).collect();
        let parameters = routine.parameters.iter().zip(&names).map(|(&(mode, ty), name)| {
            // Free Pascal cuts a computed string to its parameter's size only when it is passed by value.
            let constant = if matches!(self.shape(ty), Shape::String(_)) { "‹const ›" } else { "const " };
            let ty = match self.shape(ty) {
                Shape::Open(element) => format!("array of {}", self.type_name(element)),
                _ => self.type_name(ty),
            };
            format!("{}{name}: {ty}", ["", constant, "var ", "out "][mode as usize])
        });
        let parameters = parameters.collect::<Vec<_>>().join("; ");
        let parameters = if names.is_empty() { parameters } else { format!("({parameters})") };
        let heading = match routine.result {
            Some(ty) => format!("function {}{parameters}: {}", routine.name, self.type_name(ty)),
            None => format!("procedure {}{parameters}", routine.name),
        };
        (heading, names)
    }

    fn declare_routine(&mut self, mut routine: Routine) {
        let (heading, names) = self.heading(&routine);
        let (locals, body) = self.scoped(|this| this.routine_body(&routine, &names));
        let directive = match routine.recursive {
            true => "‹ recursive;›",
            false => self.pick(&["", "", "", "", "‹ inline;›"]),
        };
        // Old programs count with globals.
        let counters = self.counter_declarations();
        let (global, local) = if !routine.recursive && self.one_in(4) { (&*counters, "") } else { ("", &*counters) };
        self.declarations +=
            &lines(format!("var\n{global}{heading};{directive}\nvar\n{locals}{local}begin\n{body}end;"));
        routine.cost = std::mem::take(&mut self.cost) + 3;
        self.routines.push(routine);
    }

    fn routine_body(&mut self, routine: &Routine, names: &[String]) -> (String, String) {
        (self.cost, self.room) = (0, self.rng.i32(1..7));
        (self.scope.pure, self.scope.in_routine) = (routine.pure, true);
        self.scope.repeats = if routine.recursive { 8 } else { 0 };
        let plain =
            routine.parameters.iter().map(|parameter| parameter.1).chain(routine.result).all(|ty| self.is_integer(ty));
        if routine.pure && plain && self.one_in(2) {
            // A function of its arguments alone can become a table.
            self.scope.variables.retain(|variable| variable.in_rom);
        }
        self.scope.variables.iter_mut().for_each(|variable| variable.writable &= !routine.pure);
        let (mut locals, mut unset) = (String::new(), Vec::new());
        for (position, (&(mode, ty), name)) in routine.parameters.iter().zip(names).enumerate() {
            let known = (routine.recursive && position == 0).then_some((0, DEEPEST_RECURSION));
            let variable = Variable { known, ..Variable::new(name, ty, mode != Mode::Const && known.is_none()) };
            if mode == Mode::Out { unset.push(variable) } else { self.scope.variables.push(variable) }
        }
        for _ in 0..self.rng.u32(..3) {
            let (name, ty) = (self.name('L'), self.storable_type(if routine.recursive { 4 } else { 40 }));
            locals += &lines(format!("  {name}: {};", self.type_name(ty)));
            unset.push(Variable::new(&name, ty, true));
        }
        unset.extend(routine.result.map(|ty| Variable::new("Result", ty, true)));
        let mut body = Vec::new();
        for variable in unset {
            let depth = self.depth();
            let value = self.value(variable.ty, depth).unwrap_or_else(|| self.fresh_address(variable.ty));
            body.push(lines(format!("{} := {value};", variable.name)));
            self.scope.variables.push(variable);
        }
        let start = body.len();
        while self.room > 0 {
            body.push(self.statement());
        }
        for _ in 0..if routine.recursive { self.rng.u32(1..3) } else { 0 } {
            let call = self.call(&routine.name, routine, Some(format!("{} - 1", names[0])), 1);
            let statement = call.and_then(|call| self.use_of_call(call, routine));
            let guarded = statement.map(|statement| lines(format!("if {} > 0 then {statement}", names[0])));
            body.insert(self.rng.usize(start..=body.len()), guarded.unwrap_or_default());
        }
        if routine.result.is_some_and(|ty| ty <= LONGINT) {
            body.push(lines(format!("inc(Result, {});", self.value(routine.result.unwrap(), 1).unwrap())));
        }
        (locals, body.concat())
    }

    fn call(&mut self, callee: &str, routine: &Routine, mut levels: Option<String>, depth: u32) -> Option<String> {
        let mut arguments = Vec::new();
        for &(mode, ty) in &routine.parameters {
            let passes = |this: &Self, other: TypeId| match (&this.types[ty].shape, &this.types[other].shape) {
                (Shape::Open(wanted), Shape::Open(element)) => wanted == element,
                (Shape::Open(wanted), Shape::Array { element, bounds, index: None }) => {
                    wanted == element && count(*bounds) <= LONGEST_OPEN
                }
                _ => ty == other,
            };
            arguments.push(match mode {
                _ if routine.recursive && arguments.is_empty() => {
                    levels.take().unwrap_or_else(|| self.within((0, DEEPEST_RECURSION), 1))
                }
                Mode::Var | Mode::Out => self.writable(&passes)?.0,
                _ if self.parts(ty).is_empty() => self.value(ty, depth)?,
                _ => self.readable(&passes, depth)?.0,
            });
        }
        Some(format!("{callee}({})", arguments.join(", ")))
    }

    /// Calls one of the routines that pass the test, by name or through a variable.
    fn any_call(&mut self, test: &dyn Fn(&Self, usize) -> bool, depth: u32) -> Option<(String, Routine)> {
        let fitting = (0..self.routines.len()).filter(|&id| test(self, id) && self.affords(self.routines[id].cost));
        let id = self.any(fitting.collect::<Vec<_>>())?;
        let holds =
            |this: &Self, ty: TypeId| matches!(&this.types[ty].shape, Shape::Procedural(all) if all.contains(&id));
        let (routine, variable) = (self.routines[id].clone(), self.readable(&holds, depth));
        let call = self.call(variable.as_ref().map_or(&routine.name, |place| &place.0), &routine, None, depth)?;
        self.routines[id].called = true;
        self.spend(routine.cost);
        Some((call, routine))
    }

    pub fn pure_call(&mut self, result: Wanted, depth: u32) -> Option<Place> {
        let test = |this: &Self, id: usize| {
            this.routines[id].pure && this.routines[id].result.is_some_and(|ty| result(this, ty))
        };
        let (call, routine) = self.any_call(&test, depth)?;
        Some((call, routine.result?))
    }

    pub fn call_statement(&mut self) -> Option<String> {
        let (call, routine) = self.any_call(&|this, id| this.routines[id].pure || !this.scope.pure, 1)?;
        self.use_of_call(call, &routine)
    }

    /// A routine may change what an index reads, so its result goes to a plain variable.
    fn use_of_call(&mut self, call: String, routine: &Routine) -> Option<String> {
        let Some(ty) = routine.result else { return Some(call + ";") };
        let fitting = self.scope.variables.iter().filter(|variable| variable.ty == ty && variable.writable);
        match self.any(fitting.map(|variable| variable.name.clone()).collect::<Vec<_>>()) {
            Some(name) => Some(format!("{name} := {call};")),
            None if self.bounds(ty).is_some() && !self.scope.pure => Some(format!("Mix(byte({call}));")),
            None => None,
        }
    }

    /// A call of each routine that has none yet, some of them in a loop.
    pub fn calls_of_the_unused(&mut self) -> Vec<String> {
        let mut calls = Vec::new();
        for id in (0..self.routines.len()).rev() {
            let call = |this: &mut Self| {
                let trips = this.pick(&[1, 1, 3, 20, 200]).min(COST_LIMIT / this.routines[id].cost).max(1);
                let counter = (trips > 1).then(|| this.counter(BYTE, (1, trips as i64)));
                let (call, routine) = this.any_call(&|this, other| other == id && !this.routines[id].called, 1)?;
                let heading = counter.map(|counter| format!("for {counter} := 1 to {trips} do "));
                Some(lines(heading.unwrap_or_default() + &this.use_of_call(call, &routine)?))
            };
            calls.extend(self.scoped(call));
        }
        calls
    }
}
