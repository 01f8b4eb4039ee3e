//! Globals and tables: their declarations, their first values and their share of the checksum.

use super::types::{BYTE, Bounds, CHAR, LONGINT, Shape, TypeId};
use super::{Feature, Generator, Variable};
use crate::random::text::lines;

const RAM_FOR_GLOBALS: i64 = 900;

impl Generator {
    pub fn declare_data(&mut self) {
        let mut free = RAM_FOR_GLOBALS;
        let declared: Vec<_> = (CHAR + 1..self.types.len()).filter(|&ty| !self.types[ty].name.is_empty()).collect();
        for &ty in declared.iter().rev() {
            let is_array = matches!(self.shape(ty), Shape::Array { .. });
            for _ in 0..self.pick(if is_array { &[1, 1, 1, 2] } else { &[0, 1, 1, 1] }) {
                if self.types[ty].size <= free {
                    free -= self.types[ty].size;
                    self.declare_global(ty);
                }
            }
            if !self.parts(ty).is_empty() && self.one_in(3) {
                self.declare_table(ty);
            }
        }
        self.declare_global(BYTE);
        for _ in 0..self.rng.u32(1..5) {
            let ty = self.part_type(2);
            self.declare_global(ty);
        }
        for _ in 0..if self.has(Feature::Pointers) { self.rng.u32(1..3) } else { 0 } {
            let into_rom = self.one_in(2);
            let (_, target) = self.lasting_place(&|this, ty| !this.types[ty].name.is_empty(), into_rom).unwrap();
            let shape = Shape::Pointer { target, into_rom, nullable: self.one_in(4) };
            let pointer = self.declare_type(&format!("^{}", self.type_name(target)), shape, 2);
            self.declare_holders(pointer);
        }
    }

    /// Declares a variable of a pointer or procedural type, and perhaps an array or a table of them.
    pub fn declare_holders(&mut self, element: TypeId) {
        self.declare_global(element);
        if self.one_in(2) {
            let bounds = (0, self.rng.i64(1..4));
            let definition = format!("array[0..{}] of {}", bounds.1, self.type_name(element));
            let array = self.declare_type(&definition, Shape::Array { bounds, index: None, element }, 2 * bounds.1 + 2);
            if self.one_in(2) { self.declare_global(array) } else { self.declare_table(array) }
        }
    }

    fn declare_global(&mut self, ty: TypeId) {
        let name = self.name('G');
        let initial = self.one_in(6).then(|| self.constant(ty)).flatten();
        let initial = initial.map_or(String::new(), |value| format!(" = {value}"));
        let directive = match self.rng.u32(..24) {
            0 => "‹ volatile;›",
            1 if self.types[ty].size <= 16 => "‹ zeropage;›",
            _ => "",
        };
        self.declarations += &lines(format!("var {name}: {}{initial};{directive}", self.type_name(ty)));
        self.scope.variables.push(Variable { lasting: true, ..Variable::new(&name, ty, true) });
    }

    fn declare_table(&mut self, ty: TypeId) {
        let name = self.name('K');
        if let Some(value) = self.constant(ty) {
            self.declarations += &lines(format!("const {name}: {} = {value};", self.type_name(ty)));
            self.scope.variables.push(Variable { lasting: true, in_rom: true, ..Variable::new(&name, ty, false) });
        }
    }

    /// A number within bounds, often one at which a carry, a sign or a type ends.
    pub fn interesting(&mut self, (low, high): Bounds) -> i64 {
        let power = 1 << self.pick(&[1, 2, 3, 4, 5, 6, 7, 7, 8, 8, 8, 9, 15, 16, 16, 24, 31]);
        let near = match self.rng.u32(..8) {
            0 => self.pick(&[low, high, low + 1, high - 1]),
            1..3 => self.pick(&[power, power - 1, power - 1, power + 1, -power, -power - 1]),
            3..6 => self.rng.i64(-4..12),
            _ => self.rng.i64(-100..300),
        };
        if (low..=high).contains(&near) { near } else { self.rng.i64(low..=high) }
    }

    pub fn ordinal_literal(&self, ty: TypeId, value: i64) -> String {
        match &self.types[ty].shape {
            Shape::Boolean => (value == 1).to_string(),
            Shape::Char => format!("#{value}"),
            Shape::Enum(members) => members[value as usize].0.clone(),
            _ => value.to_string(),
        }
    }

    pub fn constant(&mut self, ty: TypeId) -> Option<String> {
        Some(match self.shape(ty) {
            Shape::Enum(members) => self.pick(&members).0,
            Shape::Integer(_) | Shape::Boolean | Shape::Char => {
                let value = self.interesting(self.bounds(ty)?);
                self.ordinal_literal(ty, value)
            }
            Shape::Record(fields) => {
                let values = fields.iter().map(|(name, ty)| Some(format!("{name}: {}", self.constant(*ty)?)));
                format!("({})", values.collect::<Option<Vec<_>>>()?.join("; "))
            }
            Shape::Array { bounds: (low, high), element, .. } => {
                format!("({})", (low..=high).map(|_| self.constant(element)).collect::<Option<Vec<_>>>()?.join(", "))
            }
            Shape::Set { bounds, element } => {
                let members = self.labels(element, bounds, 3);
                format!("[{}]", members.join(", "))
            }
            Shape::String(capacity) => {
                format!("'{}'", (0..self.rng.i64(0..=capacity)).map(|_| self.rng.char('a'..='c')).collect::<String>())
            }
            Shape::Pointer { nullable: true, .. } => "nil".into(),
            Shape::Pointer { target, into_rom, .. } => {
                let fits = |variable: &&Variable| variable.ty == target && (into_rom || !variable.in_rom);
                let lasting = self.scope.variables.iter().filter(fits).filter(|variable| variable.lasting);
                let addresses: Vec<_> = lasting.map(|variable| format!("@{}", variable.name)).collect();
                self.any(addresses)?
            }
            Shape::Procedural(routines) => {
                let routine = self.pick(&routines);
                format!("@{}", self.routines[routine].name)
            }
            Shape::Open(_) => return None,
        })
    }

    /// Up to `most` values and ranges of an ordinal type, which do not overlap.
    pub fn labels(&mut self, ty: TypeId, (low, high): Bounds, most: u32) -> Vec<String> {
        let (dense, start) = (self.one_in(2), self.interesting((low, high)));
        let start = if self.one_in(2) { low.max(0).min(high) } else { start };
        let mut values: Vec<_> = (0..i64::from(most))
            .map(|step| if dense { high.min(start + step) } else { self.interesting((low, high)) })
            .collect();
        values.sort();
        values.dedup();
        let (mut labels, mut values) = (Vec::new(), values.into_iter());
        while let Some(first) = values.next() {
            let last = self.one_in(4).then(|| values.next()).flatten();
            let ends: Vec<_> = [first].into_iter().chain(last).map(|end| self.ordinal_literal(ty, end)).collect();
            labels.push(ends.join(".."));
        }
        labels
    }

    /// Runs `write` on each scalar of a place, in loops where it is an array.
    fn each_scalar(&mut self, place: &str, ty: TypeId, write: fn(&mut Self, &str, TypeId) -> String) -> String {
        match self.shape(ty) {
            Shape::Record(fields) => {
                fields.iter().map(|(name, ty)| self.each_scalar(&format!("{place}.{name}"), *ty, write)).collect()
            }
            Shape::Array { bounds, index, element } => self.scoped(|this| {
                let ty = index.unwrap_or_else(|| this.type_holding(bounds));
                let counter = this.counter(ty, bounds);
                let [low, high] = [bounds.0, bounds.1].map(|bound| this.ordinal_literal(ty, bound));
                let body = this.each_scalar(&format!("{place}[{counter}]"), element, write);
                let body = if body.matches('\n').count() > 1 {
                    format!("\nbegin\n{body}end;")
                } else {
                    format!(" begin {} end;", body.replace('\n', ""))
                };
                lines(format!("for {counter} := {low} to {high} do{body}"))
            }),
            _ => write(self, place, ty),
        }
    }

    pub fn initialise_global(&mut self, global: &Variable) -> String {
        self.each_scalar(&global.name, global.ty, |this, place, ty| {
            let name = this.type_name(ty);
            let value = match (this.shape(ty), this.bounds(ty)) {
                // These lines never shrink away, lest the program follow an address that was never set.
                (Shape::Pointer { nullable: false, .. } | Shape::Procedural(_), _) => {
                    return format!("{place} := {};\n", this.fresh_address(ty));
                }
                (Shape::Pointer { .. }, _) => this.fresh_address(ty),
                (Shape::Integer(_), _) if ty <= LONGINT && !this.one_in(4) => {
                    format!("{name}({})", if this.types[ty].size == 1 { "Rand" } else { "RandLong" })
                }
                (_, Some((_, high))) if !this.one_in(4) => {
                    format!("{name}(Rand and {})", (1 << (high.min(63) + 1).ilog2()) - 1)
                }
                _ => this.constant(ty).unwrap(),
            };
            lines(format!("{place} := {value};"))
        })
    }

    /// Adds all of a place to the checksum.
    pub fn mix(&mut self, place: &str, ty: TypeId) -> String {
        self.each_scalar(place, ty, |this, place, ty| match this.shape(ty) {
            Shape::Integer(_) if this.types[ty].size == 4 => lines(format!("MixLong(longword({place}));")),
            Shape::Integer(_) if this.types[ty].size == 2 => lines(format!("Mix(lo({place})); Mix(hi({place}));")),
            Shape::Integer(_) => lines(format!("Mix(byte({place}));")),
            Shape::Boolean | Shape::Char | Shape::Enum(_) => lines(format!("Mix(ord({place}));")),
            Shape::Pointer { .. } => lines(format!("Mix(ord({place} = nil));")),
            Shape::Set { bounds, element } => this.mix_members(place, element, bounds),
            Shape::String(_) => this.mix_members(place, CHAR, (0, 255)),
            _ => String::new(),
        })
    }

    fn mix_members(&mut self, place: &str, element: TypeId, bounds: Bounds) -> String {
        let counter = self.scoped(|this| this.counter(element, bounds));
        lines(format!("for {counter} in {place} do Mix(ord({counter}));"))
    }
}
