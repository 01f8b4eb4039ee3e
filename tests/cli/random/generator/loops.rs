//! Loops, and the counters that make them end.

use super::types::{BYTE, Bounds, CHAR, SHORTINT, SMALLINT, Shape, TypeId, WORD, count};
use super::{Feature, Generator, Variable};
use crate::random::text::{frozen, lines};

/// The operations that a turn is taken to run, before it is written.
const TURN_COST: u64 = 8;
/// The longest array that is passed as an open one.
pub const LONGEST_OPEN: i64 = 300;

impl Generator {
    /// Brings into scope a variable that only the caller assigns.
    pub fn counter(&mut self, ty: TypeId, values: Bounds) -> String {
        let in_use = |name: &String| self.scope.variables.iter().any(|variable| variable.name == *name);
        let idle = self.counters.iter().find(|(name, other)| *other == ty && !in_use(name)).cloned();
        let (name, _) = idle.unwrap_or_else(|| {
            let counter = (self.name('I'), ty);
            self.counters.push(counter.clone());
            counter
        });
        self.scope.variables.push(Variable { known: Some(values), ..Variable::new(&name, ty, false) });
        name
    }

    pub fn counter_declarations(&mut self) -> String {
        let counters = std::mem::take(&mut self.counters);
        counters.iter().map(|(name, ty)| lines(format!("  {name}: {};", self.type_name(*ty)))).collect()
    }

    pub fn array_bounds(&mut self) -> Option<Bounds> {
        let indexed = |this: &Self, ty: TypeId| matches!(this.types[ty].shape, Shape::Array { index: None, .. });
        let (_, ty) = self.readable(&indexed, 0)?;
        if let Shape::Array { bounds, .. } = self.shape(ty) { Some(bounds) } else { None }
    }

    /// The caller provides a scope for the loop's counter.
    pub fn any_loop(&mut self) -> Option<String> {
        let values = self.counted_values();
        match self.rng.u32(..16) {
            0..3 => self.stepped_loop(values),
            3 => self.loop_over_members(),
            4 if self.has(Feature::RawMemory) => self.pointer_walk(),
            5 => self.loop_over_ordinal(),
            6..9 if let Some((array, _)) =
                self.readable(&|this, ty| matches!(this.types[ty].shape, Shape::Open(_)), 0) =>
            {
                self.loop_over_open(array)
            }
            9 => self.halving_loop(),
            _ => self.for_loop(values),
        }
    }

    fn counted_values(&mut self) -> Bounds {
        if let Some((low, high)) = self.array_bounds().filter(|_| !self.one_in(3)) {
            let (low, high) = (low + i64::from(self.one_in(4)), high - i64::from(self.one_in(4)));
            return (low, if self.one_in(4) { low + (high - low) / 2 } else { high }.max(low));
        }
        let trips = self.pick(&[1, 2, 3, 4, 5, 8, 8, 10, 16, 40, 127, 128, 129, 255, 256, 257]);
        let ty = self.pick(&[BYTE, BYTE, BYTE, SHORTINT, WORD, SMALLINT]);
        let ty = if self.one_in(8) { self.integer_type() } else { ty };
        let (least, most) = self.bounds(ty).unwrap();
        let low = self.pick(&[0, 0, 1, least, most - trips + 1, 256 - trips / 2, -trips / 2]);
        (low, low + trips - 1)
    }

    fn body(&mut self, trips: i64, jumps: &'static [&'static str]) -> Option<String> {
        self.affords(trips as u64 * TURN_COST).then(|| {
            self.scope.repeats = (self.scope.repeats + 1) * trips.max(1) as u64 - 1;
            self.scope.jumps = jumps;
            self.spend(2);
            self.statements()
        })
    }

    fn for_body(&mut self, trips: i64) -> Option<String> {
        Some(format!("do\nbegin\n{}end;", self.body(trips, &["break", "continue"])?))
    }

    /// Free Pascal's copy tests and clamps the bounds in `Ordered`.
    fn for_loop(&mut self, values @ (low, high): Bounds) -> Option<String> {
        let ty = self.type_holding(values);
        let (least, most) = self.bounds(ty)?;
        let (mut first, mut last) = (low.to_string(), high.to_string());
        match self.rng.u32(..16) {
            0..3 => last = self.run_time_bound((low - 1, if high == most { high + 9 } else { high })),
            3..5 => first = self.run_time_bound((if low == least { low - 9 } else { low }, high + 1)),
            5 => (first, last) = (self.within(values, 2), self.within(values, 2)),
            6 if self.one_in(3) => (first, last) = (last, first),
            _ => {}
        }
        let name = self.counter(ty, values);
        let (bounds, clamped) = match self.one_in(3) {
            true => (format!("{last}‹ downto ›«, »{first}«, true"), "Highest downto Lowest"),
            false => (format!("{first}‹ to ›«, »{last}«, false"), "Lowest to Highest"),
        };
        let body = self.for_body(count(values))?;
        Some(format!("‹for {name} := ›«if Ordered(»{bounds}, {least}, {most}) then for {name} := {clamped}» {body}"))
    }

    /// A constant bound would have to fit the counter.
    fn run_time_bound(&mut self, (low, high): Bounds) -> String {
        let value = self.readable(&|this, ty| this.is_integer(ty), 1).map_or("0".into(), |place| place.0);
        let mask = (1 << count((low, high)).ilog2()) - 1;
        match self.one_in(2) {
            true => format!("min(max({value}, {low}), {high})"),
            false => format!("(«int64»({value}) and {mask}) + ({})", self.pick(&[low, high - mask])),
        }
    }

    fn loop_over_ordinal(&mut self) -> Option<String> {
        let ty = self.rng.usize(CHAR - 1..self.types.len());
        let (values, type_name) = (self.bounds(ty)?, self.type_name(ty));
        let name = self.counter(ty, values);
        let (low, high) = (format!("low({type_name})"), format!("high({type_name})"));
        let range =
            self.pick(&[format!(":= {low} to {high}"), format!(":= {high} downto {low}"), format!("in {type_name}")]);
        Some(format!("for {name} {range} {}", self.for_body(count(values))?))
    }

    fn loop_over_open(&mut self, array: String) -> Option<String> {
        let ty = self.pick(&[WORD, SMALLINT]);
        let name = self.counter(ty, (0, LONGEST_OPEN - 1));
        self.scope.variables.last_mut()?.counts = Some(array.clone());
        let range = self.pick(&[format!("0 to high({array})"), format!("length({array}) - 1 downto 0")]);
        Some(format!("for {name} := {range} {}", self.for_body(32)?))
    }

    /// Whether the loop sees changes to what it runs over is not defined, so its body only adds to the checksum.
    fn loop_over_members(&mut self) -> Option<String> {
        let has_members = |this: &Self, ty: TypeId| match this.types[ty].shape {
            Shape::Array { element, .. } | Shape::Open(element) => this.bounds(element).is_some(),
            ref shape => matches!(shape, Shape::Set { .. } | Shape::String(_)),
        };
        let (place, ty) = self.readable(&has_members, 1).filter(|_| !self.scope.pure)?;
        let (element, trips) = match self.shape(ty) {
            Shape::Array { element, bounds, .. } | Shape::Set { element, bounds } => (element, count(bounds) as u64),
            Shape::Open(element) => (element, 32),
            _ => (CHAR, 8),
        };
        self.affords(trips * TURN_COST).then(|| self.spend(trips * TURN_COST))?;
        let name = self.counter(element, self.bounds(element)?);
        Some(format!("for {name} in {place} do\nbegin\n{}end;", self.mix(&name, element)))
    }

    /// A `while` or `repeat` that steps its counter at the start of each turn or at the end.
    fn stepped_loop(&mut self, values @ (low, high): Bounds) -> Option<String> {
        let (step, down, steps_first) = (self.pick(&[1, 1, 1, 2, 3, 4, 8]), self.one_in(2), self.one_in(3));
        let last = low + (high - low) / step * step;
        let (first, last, step) = if down { (last, low, -step) } else { (low, last, step) };
        let (start, end) = if steps_first { (first - step, last) } else { (first, last + step) };
        let (repeats, mut ty) = (self.one_in(2), self.type_holding(values));
        let (least, most) = self.bounds(ty)?;
        // A loop that tests for equality after its turn may wrap around its type.
        let wraps = repeats && count(values) + step.abs() - 1 <= most - least + 1 && self.one_in(2);
        if !wraps {
            let (low, high) = (start.min(end), start.max(end));
            (low >= i32::MIN.into() && high <= i32::MAX.into()).then(|| ty = self.type_holding((low, high)))?;
        }
        let extra = if self.one_in(4) { self.condition(1) } else { String::new() };
        let (name, type_name) = (self.counter(ty, values), self.type_name(ty));
        let change = format!("{}({name}, {});\n", if down { "dec" } else { "inc" }, step.abs());
        let body = match steps_first {
            true => change + &self.body(count(values) / step.abs() + 1, &["break", "continue"])?,
            false => self.body(count(values) / step.abs() + 1, &["break"])? + &change,
        };
        let [start, end] = [start, end].map(|at| if wraps { format!("{type_name}({at})") } else { at.to_string() });
        let exact = wraps || self.one_in(2);
        let [going, done] = if exact {
            ["<>", "="]
        } else if down {
            [">", "<="]
        } else {
            ["<", ">="]
        };
        let join = |word: &str| if extra.is_empty() { String::new() } else { format!(" {word} {extra}") };
        Some(match repeats {
            true => format!("{name} := {start};\nrepeat\n{body}until ({name} {done} {end}){};", join("or")),
            false => format!("{name} := {start};\nwhile ({name} {going} {end}){} do\nbegin\n{body}end;", join("and")),
        })
    }

    fn halving_loop(&mut self) -> Option<String> {
        let ty = self.integer_type() & !1;
        let value = self.value(ty, 1)?;
        let name = self.counter(ty, self.bounds(ty)?);
        let body = self.body(8 * self.types[ty].size, &["break"])?;
        Some(format!("{name} := {value};\nwhile {name} <> 0 do\nbegin\n{body}{name} := {name} shr 1;\nend;"))
    }

    fn pointer_walk(&mut self) -> Option<String> {
        let walks = |ty: TypeId| matches!(self.types[ty].shape, Shape::Pointer { nullable: false, .. });
        let pointers: Vec<_> = (0..self.types.len()).filter(|&ty| walks(ty)).collect();
        let ty = self.any(pointers)?;
        let Shape::Pointer { target, into_rom, .. } = self.shape(ty) else { return None };
        let holds = |this: &Self, ty: TypeId| matches!(this.types[ty].shape, Shape::Array { element, index: None, .. } if element == target);
        let (array, array_type) = self.lasting_place(&holds, into_rom)?;
        let Shape::Array { bounds, .. } = self.shape(array_type) else { return None };
        let (start, step) = self.pick(&[(bounds.0, "inc"), (bounds.1, "dec")]);
        let counter_type = self.type_holding(bounds);
        let (name, pointer) = (self.counter(counter_type, bounds), self.counter(ty, bounds));
        let body = self.body(count(bounds), &["break"])?;
        Some(format!(
            "{pointer} := @{}[{start}];\nfor {name} := {} to {} do\nbegin\n{body}«system.»{step}({pointer});\nend;",
            frozen(&array),
            bounds.0,
            bounds.1
        ))
    }
}
