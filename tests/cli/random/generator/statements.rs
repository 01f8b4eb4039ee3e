//! Statements other than loops and calls.

use super::places::Wanted;
use super::types::{CHAR, LONGINT, Shape, TypeId, count};
use super::{Feature, Generator, Variable};
use crate::random::text::{frozen, lines};

const DEEPEST: u32 = 3;

impl Generator {
    pub fn statement(&mut self) -> String {
        self.room -= 1;
        let nests = self.room > 0 && self.scope.nesting < DEEPEST;
        for _ in 0..20 {
            let statement = match self.rng.u32(..42) {
                0..8 => self.assignment(&|this, ty| this.is_integer(ty)),
                8..11 => self.assignment(&|this, ty| !this.is_integer(ty) && this.affords(this.types[ty].size as u64)),
                11..16 => self.update(),
                16..18 => self.observation(),
                18..22 => self.call_statement(),
                22 if self.has(Feature::RawMemory) => self.fill_or_move(),
                23 => self.update_of_others(),
                24..26 => self.early_exit(),
                26..30 if nests => Some(self.if_statement()),
                30..32 if nests && self.has(Feature::Cases) => self.case_statement(),
                32 if nests => self.with_statement(),
                33 if nests => self.guard(),
                34..42 if nests => self.scoped(Self::any_loop),
                _ => None,
            };
            if let Some(statement) = statement {
                return lines(statement);
            }
        }
        String::new()
    }

    pub fn statements(&mut self) -> String {
        self.scoped(|this| {
            this.scope.nesting += 1;
            let count = this.pick(&[1, 1, 2, 2, 3, 4]).min(this.room.max(1));
            (0..count).map(|_| this.statement()).collect()
        })
    }

    pub fn block(&mut self) -> String {
        format!("\nbegin\n{}end", self.statements())
    }

    fn assignment(&mut self, wanted: Wanted) -> Option<String> {
        let (place, ty) =
            self.writable(&|this, ty| wanted(this, ty) && !matches!(this.types[ty].shape, Shape::Open(_)))?;
        let depth = self.depth();
        Some(format!("{place} := {};", self.value(ty, depth)?))
    }

    /// Changes an integer by way of its own value.
    fn update(&mut self) -> Option<String> {
        let (place, ty) = self.writable(&|_, ty| ty <= LONGINT)?;
        let (name, step, depth) = (self.type_name(ty), self.pick(&["inc", "dec"]), self.depth());
        let (same, amount) = (frozen(&place), self.value(ty, depth / 2)?);
        let store = |value: String| format!("{same} := «{name}(»{value}«)»;");
        Some(match self.rng.u32(..9) {
            0..2 => format!("{step}({place});"),
            2..5 => format!("{step}({place}, {amount});"),
            5 => store(format!("«int64(»{same}«)» shl {}", self.rng.u32(1..3))),
            6 => store(format!("«SarInt64(»{same}‹ shr ›«, »{}«)»", self.rng.u32(1..3))),
            _ => store(format!("«int64(»{same}«)» {} «int64»({amount})", self.pick(&["+", "-", "and", "or", "xor"]))),
        })
    }

    fn update_of_others(&mut self) -> Option<String> {
        let wanted = |this: &Self, ty: TypeId| {
            matches!(this.types[ty].shape, Shape::Set { .. } | Shape::String(_))
                || ty > CHAR && this.bounds(ty).is_some()
        };
        let (place, ty) = self.writable(&wanted)?;
        let (same, name) = (frozen(&place), self.type_name(ty));
        Some(match self.shape(ty) {
            Shape::Set { bounds, element } => {
                format!("{}({place}, {});", self.pick(&["include", "exclude"]), self.member(element, bounds, 1))
            }
            Shape::String(_) => {
                let at = format!("{same}[min(length({same}), {})]", self.within((1, 8), 1));
                format!("if length({same}) > 0 then {at} := chr(byte(ord({same}[1]) + {}));", self.number(0).text)
            }
            _ => {
                let (end, step, next) = self.pick(&[("high", "inc", "succ"), ("low", "dec", "pred")]);
                let change = self.pick(&[format!("«system.»{step}({same})"), format!("{same} := {next}({same})")]);
                format!("if {same} <> {end}({name}) then {change};")
            }
        })
    }

    fn observation(&mut self) -> Option<String> {
        let depth = self.depth();
        let call = self.pick(&["Mix(byte(", "Mix(byte(", "MixLong(longword("]);
        self.spend(4);
        (!self.scope.pure).then(|| format!("{call}{}));", self.number(depth).text))
    }

    /// Works on the bytes of arrays of plain integers, which both compilers lay out alike.
    fn fill_or_move(&mut self) -> Option<String> {
        let is_raw = |this: &Self, ty: TypeId| {
            matches!(this.types[ty].shape, Shape::Array { index: None, .. })
                && this.made_of(ty, &|scalar| scalar <= LONGINT)
                && this.affords(this.types[ty].size as u64 * 2)
        };
        let to = self.writable(&is_raw)?;
        let from = if self.one_in(2) { to.clone() } else { self.readable(&is_raw, 1)? };
        let most = self.types[to.1].size.min(self.types[from.1].size);
        let most = if self.one_in(3) { most } else { self.interesting((1, most)) };
        self.spend(2 * most as u64);
        let [to, from] = [to, from].map(|(array, ty)| {
            let Shape::Array { bounds, element, .. } = self.shape(ty) else { unreachable!() };
            let spare = (self.types[ty].size - most) / self.types[element].size;
            if spare == 0 { array } else { format!("{array}[{}]", self.within((bounds.0, bounds.0 + spare), 1)) }
        });
        let length = if self.one_in(2) { most.to_string() } else { self.within((0, most), 1) };
        Some(match self.one_in(2) {
            true => format!("fillchar({to}, {length}, byte({}));", self.number(0).text),
            false => format!("move({from}, {to}, {length});"),
        })
    }

    fn early_exit(&mut self) -> Option<String> {
        let exits = self.scope.jumps.iter().copied().chain(self.scope.in_routine.then_some("exit"));
        let (exit, depth) = (self.any(exits.collect::<Vec<_>>())?, self.depth());
        Some(format!("if {} then {exit};", self.condition(depth / 2)))
    }

    fn if_statement(&mut self) -> String {
        let depth = self.depth();
        let (condition, body) = (self.condition(depth), self.block());
        let otherwise = if self.one_in(2) { format!("\nelse{}", self.block()) } else { String::new() };
        format!("if {condition} then{body}{otherwise};")
    }

    fn case_statement(&mut self) -> Option<String> {
        let (selector, ty, bounds) = match self.one_in(2) {
            true => {
                let (place, ty) = self.readable(&|this, ty| this.bounds(ty).is_some(), 1)?;
                (place, ty, self.bounds(ty)?)
            }
            false => {
                let bounds = self.pick(&[(0, 3), (0, 7), (0, 15), (-4, 3), (250, 265), (0, 255)]);
                let ty = self.type_holding(bounds);
                (format!("{}({})", self.type_name(ty), self.within(bounds, 2)), ty, bounds)
            }
        };
        let most = self.rng.u32(2..14);
        let mut labels = self.labels(ty, bounds, most);
        self.rng.shuffle(&mut labels);
        let target = self.writable(&|_, ty| ty <= LONGINT).filter(|_| self.one_in(2));
        let mut arms = String::new();
        for labels in labels.chunks(self.pick(&[1, 1, 2])) {
            let body = match &target {
                Some((place, ty)) => format!(" {place} := {};", self.constant(*ty)?),
                None if self.room > 0 && self.one_in(3) => self.block() + ";",
                None => format!(" {}", self.update().or_else(|| self.observation())?),
            };
            let arm = format!("{}:{body}", labels.join(", "));
            arms += &if arms.is_empty() { arm + "\n" } else { lines(arm) };
        }
        let otherwise = if self.one_in(2) { format!("else\n{}", self.statements()) } else { String::new() };
        Some(format!("case {selector} of\n{arms}{otherwise}end;"))
    }

    fn with_statement(&mut self) -> Option<String> {
        let is_record = |this: &Self, ty: TypeId| matches!(this.types[ty].shape, Shape::Record(_));
        let changed = self.writable(&is_record);
        let (place, ty) = changed.clone().or_else(|| self.readable(&is_record, 1))?;
        let Shape::Record(fields) = self.shape(ty) else { unreachable!() };
        let body = self.scoped(|this| {
            for (name, ty) in &fields {
                this.scope.variables.retain(|variable| variable.name != *name);
                this.scope.variables.push(Variable::new(name, *ty, changed.is_some()));
            }
            this.block()
        });
        Some(format!("with {place} do{body};"))
    }

    /// A test that makes a variable safe as an index, or a pointer safe to follow.
    fn guard(&mut self) -> Option<String> {
        let nullable = |this: &Self, ty: TypeId| matches!(this.types[ty].shape, Shape::Pointer { nullable: true, .. });
        let pointer = self.readable(&nullable, 1);
        let (bounds, integer) = (self.array_bounds(), self.integer_type());
        let (value, ty) = pointer.clone().or_else(|| Some((self.value(integer, 1)?, integer)))?;
        let bounds = bounds.filter(|&bounds| count(bounds) > 1).unwrap_or((0, 7));
        self.scoped(|this| {
            let name = this.counter(ty, bounds);
            let test = match pointer {
                Some(_) => format!("{name} <> nil"),
                None => format!("(«int64(»{name}«)» >= {}) and («int64(»{name}«)» < {})", bounds.0, bounds.1 + 1),
            };
            Some(format!("{name} := {value};\nif {test} then{};", this.block()))
        })
    }
}
