//! The global names of a checked program, for tools that look at it from outside.

use super::Analysis;
use super::pools::Pool;
use super::scope::{Meaning, State};
use super::tree::{Int, Root, VariableId};
use super::types::TypeId;
use crate::diag::Sources;

pub struct Global {
    pub module: String,
    pub in_unit: bool,
    pub name: String,
    pub ty: TypeId,
    pub kind: GlobalKind,
}

pub enum GlobalKind {
    Constant(Int),
    /// The variable that it lies in, and its offset there.
    Variable(VariableId, i32),
}

impl Analysis {
    /// The scalar constants and the variables, the program's first. The user's units show their private ones too.
    pub fn globals(&self, sources: &Sources) -> Vec<Global> {
        let mut globals = Vec::new();
        for (module, scope) in self.units.scopes() {
            let entries = self.names.scopes[scope].names.values().map(|&id| &self.names.entries[id]);
            for entry in entries.filter(|entry| entry.exported || !module.embedded) {
                let (kind, ty) = match &entry.state {
                    State::Resolved(Meaning::Constant(constant)) if let Some(value) = constant.value() => {
                        (GlobalKind::Constant(value), constant.ty)
                    }
                    State::Resolved(Meaning::Variable(id) | Meaning::Pool(Pool { items: id, .. })) => {
                        (GlobalKind::Variable(*id, 0), self.tree.variables[*id].ty)
                    }
                    State::Resolved(Meaning::Place(place)) if let Root::Variable(id) = place.root => {
                        (GlobalKind::Variable(id, place.offset), place.ty)
                    }
                    _ => continue,
                };
                let name = sources[entry.span.file].text[entry.span.range()].to_owned();
                globals.push(Global { module: module.name.clone(), in_unit: module.is_unit, name, ty, kind });
            }
        }
        globals
    }
}
