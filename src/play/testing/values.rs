//! The program's variables and constants, as a play test names them.

use super::steps::{ONE, Operand, OperandKind, Selector};
use crate::diag::{Diagnostic, Sources};
use crate::opt::work_ram::WATCHED;
use crate::play::machine::Bus;
use crate::play::words::Text;
use crate::sema::tree::{Storage, Variable};
use crate::sema::types::{Kind, TypeId, Types};
use crate::sema::{Analysis, Global, GlobalKind};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Globals {
    /// The program's come first.
    all: Vec<Global>,
    types: Types,
    /// Where the watched variables are, by their place in `all`.
    homes: FxHashMap<usize, Home>,
}

enum Home {
    Address(u32),
    Symbol(String),
}

/// An operand that has been worked out.
pub struct Value {
    /// In `ONE`ths.
    pub amount: i128,
    pub ty: TypeId,
    /// Nothing for a constant.
    pub address: Option<u32>,
}

impl Globals {
    /// Keeps the variables with these names, which are in lower case, in memory and in their declared layout.
    pub fn watch(names: &FxHashSet<String>, analysis: &mut Analysis, sources: &Sources) -> Self {
        let all = analysis.globals(sources);
        let home = |(index, global): (usize, &Global)| match global.kind {
            GlobalKind::Variable(id, _) if names.contains(&global.name.to_lowercase()) => {
                Some((index, pin(&mut analysis.tree.variables[id], index)))
            }
            _ => None,
        };
        let homes = all.iter().enumerate().filter_map(home).collect();
        Self { all, types: analysis.tree.types.clone(), homes }
    }

    pub fn value(&self, operand: &Operand, bus: &dyn Bus) -> Result<Value, Diagnostic> {
        let constant = |amount, ty| Ok(Value { amount, ty, address: None });
        let (first, selectors) = match &operand.kind {
            OperandKind::Number(amount) => return constant(*amount, TypeId::FRACTION),
            OperandKind::Path(first, selectors) => (*first, &selectors[..]),
        };
        if let Some(truth) = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(operand.text.text)) {
            return constant(truth as i128 * ONE, TypeId::BOOLEAN);
        }
        let (index, selectors) = self.find(first, selectors)?;
        let (Global { kind, ty, .. }, home) = (&self.all[index], self.homes.get(&index));
        let (mut address, mut ty) = match *kind {
            GlobalKind::Constant(raw) if selectors.is_empty() => return constant(raw * self.unit(*ty), *ty),
            GlobalKind::Constant(_) => return Err(first.error(format!("`{}` has no parts", first.text))),
            GlobalKind::Variable(_, offset) => {
                let start = home.and_then(|home| home.address(bus));
                let missing = || first.error(format!("`{}` is not in the linked program", first.text));
                (start.ok_or_else(missing)?.wrapping_add_signed(offset), *ty)
            }
        };
        for selector in selectors {
            let (offset, part) = self.select(ty, selector, bus)?;
            (address, ty) = (address.wrapping_add(offset), part);
        }
        if self.types.is_structured(ty) {
            let message = format!("`{}` is a whole `{}`", operand.text.text, self.types[ty].name);
            return Err(operand.text.error(message).hint("name one of its fields or elements"));
        }
        let bytes = (0..self.types[ty].size).rev().map(|byte| bus.peek(address.wrapping_add(byte)));
        let (raw, count) = bytes.fold((0, 1), |(raw, count), byte| (raw << 8 | i128::from(byte), count << 8));
        let raw = if self.types[ty].signed && raw >= count / 2 { raw - count } else { raw };
        Ok(Value { amount: raw * self.unit(ty), ty, address: Some(address) })
    }

    pub fn set(&self, target: &Operand, source: &Operand, bus: &mut dyn Bus) -> Result<(), Diagnostic> {
        let (Value { ty, address, .. }, value) = (self.value(target, bus)?, self.value(source, bus)?);
        let Some(address) = address.filter(|&address| bus.poke(address, bus.peek(address)).is_some()) else {
            return Err(target.text.expected("a variable"));
        };
        let (raw, (low, high)) = (value.amount / self.unit(ty), self.types.bounds(ty));
        if value.amount % self.unit(ty) != 0 || !(low..=high).contains(&raw) {
            return Err(source.text.error(format!("{} does not fit a `{}`", self.show(&value), self.types[ty].name)));
        }
        for (byte, value) in (0..self.types[ty].size).zip(raw.to_le_bytes()) {
            bus.poke(address.wrapping_add(byte), value);
        }
        Ok(())
    }

    /// As Pascal would spell it.
    pub fn show(&self, &Value { amount, ty, .. }: &Value) -> String {
        let is_member = |global: &&Global| {
            self.types.base(global.ty) == self.types.base(ty)
                && matches!(global.kind, GlobalKind::Constant(raw) if raw * ONE == amount)
        };
        match self.all.iter().filter(|_| self.types.is_enum(ty)).find(is_member) {
            Some(member) => member.name.clone(),
            None if self.types.is_boolean(ty) => (amount != 0).to_string(),
            None => (amount as f64 / ONE as f64).to_string(),
        }
    }

    /// What one step of a type's storage is worth.
    fn unit(&self, ty: TypeId) -> i128 {
        if matches!(self.types[ty].kind, Kind::Fixed) { 1 } else { ONE }
    }

    /// A global's place in `all`, and the selectors that follow its name.
    fn find<'a, 'b>(
        &self,
        first: Text,
        selectors: &'a [Selector<'b>],
    ) -> Result<(usize, &'a [Selector<'b>]), Diagnostic> {
        let same = |one: &str, other: &str| one.to_lowercase() == other.to_lowercase();
        let named = |name| self.all.iter().enumerate().filter(move |(_, global)| same(&global.name, name));
        let mut found = named(first.text);
        match (found.next(), found.next(), selectors) {
            (Some((_, one)), Some((_, other)), _) if one.in_unit => {
                let message = format!("both `{}` and `{}` declare `{}`", one.module, other.module, first.text);
                return Err(first
                    .error(message)
                    .hint(format!("name the unit too, as in `{}.{}`", one.module, one.name)));
            }
            (Some((index, _)), ..) => return Ok((index, selectors)),
            (None, _, [Selector::Field(name), rest @ ..]) if self.all.iter().any(|it| same(&it.module, first.text)) => {
                let found = named(name.text).find(|(_, global)| same(&global.module, first.text));
                return found.map(|(index, _)| (index, rest)).ok_or_else(|| self.unknown(*name));
            }
            _ => {}
        }
        Err(self.unknown(first))
    }

    fn unknown(&self, name: Text) -> Diagnostic {
        let distance = |global: &&Global| strsim::osa_distance(&global.name.to_lowercase(), &name.text.to_lowercase());
        let hint =
            match self.all.iter().min_by_key(distance).filter(|nearest| 3 * distance(nearest) <= name.text.len() + 1) {
                Some(nearest) => format!("did you mean `{}`?", nearest.name),
                None => "a test sees the global variables and constants of the program and its units".into(),
            };
        name.error(format!("unknown name `{}`", name.text)).hint(hint)
    }

    /// The offset and the type of a field or an element.
    fn select(&self, ty: TypeId, selector: &Selector, bus: &dyn Bus) -> Result<(u32, TypeId), Diagnostic> {
        let type_name = &self.types[ty].name;
        match selector {
            Selector::Field(name) => match self.types.field(ty, &name.text.to_lowercase()) {
                Some(field) => Ok((field.offset, field.ty)),
                None => Err(name.error(format!("`{type_name}` has no field `{}`", name.text))),
            },
            Selector::Index(index) => {
                let elements = self.types.elements(ty).filter(|_| !matches!(self.types[ty].kind, Kind::Set(_)));
                let (low, high, element) =
                    elements.ok_or_else(|| index.text.error(format!("`{type_name}` is no array")))?;
                let value = self.value(index, bus)?;
                let at = value.amount / ONE;
                if value.amount % ONE != 0 || !(low.into()..=high.into()).contains(&at) {
                    return Err(index.text.error(format!("the index is {}, outside {low}..{high}", self.show(&value))));
                }
                Ok(((at - i128::from(low)) as u32 * self.types[element].size, element))
            }
        }
    }
}

impl Home {
    fn address(&self, bus: &dyn Bus) -> Option<u32> {
        match self {
            Self::Address(address) => Some(*address),
            Self::Symbol(symbol) => bus.game().map.address(symbol),
        }
    }
}

fn pin(variable: &mut Variable, number: usize) -> Home {
    match &variable.storage {
        Storage::Absolute(address) => Home::Address(*address),
        Storage::External(symbol) => Home::Symbol(symbol.clone()),
        storage => {
            variable.volatile = *storage == Storage::Global;
            Home::Symbol(variable.export.get_or_insert_with(|| format!("{WATCHED}{number}")).clone())
        }
    }
}
