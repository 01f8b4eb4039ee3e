//! Variables, fields, elements and what pointers reach.

use super::types::{Shape, TypeId};
use super::{Generator, Variable};

pub type Wanted<'a> = &'a dyn Fn(&Generator, TypeId) -> bool;
pub type Place = (String, TypeId);

/// The pointers that a place may be reached through.
#[derive(Clone, Copy, PartialEq)]
enum Through {
    None,
    Ram,
    Any,
}

impl Generator {
    pub fn readable(&mut self, wanted: Wanted, depth: u32) -> Option<Place> {
        self.place(wanted, depth, Through::Any, |_| true)
    }

    pub fn writable(&mut self, wanted: Wanted) -> Option<Place> {
        let through = if self.scope.pure { Through::None } else { Through::Ram };
        self.place(wanted, 1, through, |variable| variable.writable)
    }

    /// A place in a global or a table that is found without reading any variable but counters.
    pub fn lasting_place(&mut self, wanted: Wanted, or_rom: bool) -> Option<Place> {
        self.place(wanted, 0, Through::None, |variable| variable.lasting && (or_rom || !variable.in_rom))
    }

    /// A place whose address may be kept.
    pub fn pointable(&mut self, target: TypeId, or_rom: bool) -> Option<Place> {
        let through = if or_rom { Through::Any } else { Through::Ram };
        self.place(&|_, ty| ty == target, 1, through, |variable| variable.lasting && (or_rom || !variable.in_rom))
    }

    fn place(
        &mut self,
        wanted: Wanted,
        depth: u32,
        through: Through,
        root: impl Fn(&Variable) -> bool,
    ) -> Option<Place> {
        let starts = self.scope.variables.iter().filter_map(|variable| {
            let followed = self.target(variable.ty, through, variable.known.is_some());
            match followed.filter(|&target| self.reaches(target, wanted, through)) {
                Some(target) if !wanted(self, variable.ty) => Some((format!("{}^", variable.name), target)),
                _ => (root(variable) && self.reaches(variable.ty, wanted, through))
                    .then(|| (variable.name.clone(), variable.ty)),
            }
        });
        let starts: Vec<_> = starts.collect();
        // The later of two draws favours the innermost variables.
        let (one, other) = (self.any(0..starts.len())?, self.any(0..starts.len())?);
        let (mut text, mut ty) = starts[if self.one_in(2) { one } else { one.max(other) }].clone();
        loop {
            let mut parts = self.parts(ty);
            parts.extend(self.target(ty, through, false));
            let onward = (0..parts.len()).filter(|&part| self.reaches(parts[part], wanted, through));
            let onward: Vec<_> = onward.collect();
            let Some(part) = self.any(onward).filter(|_| !wanted(self, ty) || self.one_in(2)) else {
                self.spend(1);
                return Some((if self.one_in(2) { text.replace("][", ", ") } else { text }, ty));
            };
            text += &match self.shape(ty) {
                Shape::Record(fields) => format!(".{}", fields[part].0),
                Shape::Array { index: Some(index), .. } => format!("[{}]", self.ordinal(index, depth)),
                Shape::Array { bounds, .. } => format!("[{}]", self.within(bounds, depth)),
                Shape::Open(_) => format!("[{}]", self.open_index(&text, depth)),
                _ => "^".into(),
            };
            ty = parts[part];
        }
    }

    fn open_index(&mut self, array: &str, depth: u32) -> String {
        let counts = |variable: &&Variable| variable.counts.as_deref() == Some(array);
        match self.scope.variables.iter().rfind(counts).map(|counter| counter.name.clone()) {
            Some(counter) if self.one_in(4) => format!("high({array}) - {counter}"),
            Some(counter) => counter,
            None if depth == 0 || self.one_in(2) => self.pick(&["0".into(), format!("high({array})")]),
            None => format!("min({}, high({array}))", self.within((0, 15), depth)),
        }
    }

    fn target(&self, ty: TypeId, through: Through, tested: bool) -> Option<TypeId> {
        let Shape::Pointer { target, into_rom, nullable } = self.types[ty].shape else { return None };
        ((tested || !nullable) && (through == Through::Any || through == Through::Ram && !into_rom)).then_some(target)
    }

    fn reaches(&self, ty: TypeId, wanted: Wanted, through: Through) -> bool {
        let mut parts = self.parts(ty).into_iter().chain(self.target(ty, through, false));
        wanted(self, ty) || parts.any(|part| self.reaches(part, wanted, through))
    }
}
