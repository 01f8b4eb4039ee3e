//! Scopes. Each declares all its names first and resolves them on demand, so their order does not matter.

use super::intrinsics::{INTRINSICS, Intrinsic};
use super::pools::Pool;
use super::tree::{Expr, Place, RoutineId, VariableId, ids};
use super::types::{TypeId, Types};
use super::{Analysis, Checker};
use crate::diag::{Diagnostic, Span};
use crate::syntax::ast::{Declaration, Name};
use cranelift_entity::{PrimaryMap, entity_impl};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;

/// How many declarations may wait for a later one, each for the next.
const MAX_FORWARD_USES: u32 = 64;

ids!(ScopeId, EntryId);

#[derive(Default)]
pub struct Names {
    /// The first holds the predefined names.
    pub scopes: PrimaryMap<ScopeId, Scope>,
    pub entries: PrimaryMap<EntryId, Entry>,
}

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub names: IndexMap<String, EntryId, FxBuildHasher>,
    /// The units that it uses, by name. A later one hides an earlier.
    pub units: Vec<(String, ScopeId)>,
    /// The function whose body this is.
    pub function: Option<RoutineId>,
    /// Some unit or declaration of it is missing, so an unknown name proves nothing.
    pub incomplete: bool,
}

pub struct Entry {
    pub span: Span,
    pub state: State,
    pub is_type: bool,
    /// It is a constant or a variable, which hides an outer name only from its declaration on.
    pub is_ordered: bool,
    /// Other units see it.
    pub exported: bool,
    pub used: bool,
}

#[derive(Clone)]
pub enum State {
    Waiting(Arc<Declaration>),
    Resolving,
    Resolved(Meaning),
}

#[derive(Clone)]
pub enum Meaning {
    Error,
    Constant(Expr),
    Type(TypeId),
    Variable(VariableId),
    /// A field that `with` has opened, or a variable laid over another.
    Place(Place),
    Pool(Pool),
    Routine(RoutineId),
    Intrinsic(Intrinsic),
}

impl Entry {
    pub fn resolved(span: Span, meaning: Meaning) -> Self {
        let is_type = matches!(meaning, Meaning::Type(_));
        Self { span, state: State::Resolved(meaning), is_type, is_ordered: false, exported: false, used: true }
    }
}

impl Analysis {
    pub(super) fn predefine(&mut self) {
        let span = Span::default();
        let types = Types::predefined().map(|ty| (self.tree.types[ty].name.clone(), Meaning::Type(ty)));
        let mut all: Vec<_> = types.collect();
        let others = [
            ("integer", Meaning::Type(TypeId::SMALLINT)),
            ("cardinal", Meaning::Type(TypeId::LONGWORD)),
            ("dword", Meaning::Type(TypeId::LONGWORD)),
            ("uint8", Meaning::Type(TypeId::BYTE)),
            ("int8", Meaning::Type(TypeId::SHORTINT)),
            ("uint16", Meaning::Type(TypeId::WORD)),
            ("int16", Meaning::Type(TypeId::SMALLINT)),
            ("uint32", Meaning::Type(TypeId::LONGWORD)),
            ("int32", Meaning::Type(TypeId::LONGINT)),
            ("shortstring", Meaning::Type(TypeId::STRING)),
            ("pbyte", Meaning::Type(self.tree.types.pointer_to(TypeId::BYTE))),
            ("pword", Meaning::Type(self.tree.types.pointer_to(TypeId::WORD))),
            ("nil", Meaning::Constant(Expr::constant(0, TypeId::NIL, span))),
            ("maxint", Meaning::Constant(Expr::number(i16::MAX, span))),
        ];
        let intrinsics = INTRINSICS.iter().map(|row| (row.0, Meaning::Intrinsic(row.1)));
        all.extend(others.into_iter().chain(intrinsics).map(|(name, meaning)| (name.to_owned(), meaning)));
        let entries = &mut self.names.entries;
        let entry = |(name, meaning)| (name, entries.push(Entry { exported: true, ..Entry::resolved(span, meaning) }));
        let names = all.into_iter().map(entry).collect();
        self.names.scopes.push(Scope { names, ..Scope::default() });
    }
}

impl Names {
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self.scopes[scope]), |scope| Some(&self.scopes[scope.parent?]))
    }

    /// The tables to search, nearest first, and whether all of each is visible.
    pub fn tables(&self, scope: ScopeId) -> impl Iterator<Item = (&Scope, bool)> {
        self.chain(scope).flat_map(|scope| {
            [(scope, true)].into_iter().chain(scope.units.iter().rev().map(|unit| (&self.scopes[unit.1], false)))
        })
    }

    fn find(&self, scope: ScopeId, key: &str, accepts: impl Fn(&Entry) -> bool) -> Option<EntryId> {
        self.tables(scope).find_map(|(table, is_own)| {
            let &id = table.names.get(key)?;
            ((is_own || self.entries[id].exported) && accepts(&self.entries[id])).then_some(id)
        })
    }
}

impl Checker<'_> {
    /// The entry of a name in the current scope itself.
    pub(super) fn own_entry(&self, name: &Name) -> Option<EntryId> {
        self.names.scopes[self.context.scope].names.get(&name.key).copied()
    }

    /// Adds a name to the current scope. A second of the same name is reported, and stays out of reach.
    pub(super) fn declare(&mut self, name: &Name, entry: Entry, code: u16) {
        let (id, scope) = (self.names.entries.push(entry), self.context.scope);
        let first = *self.names.scopes[scope].names.entry(name.key.clone()).or_insert(id);
        if first != id {
            let twice = Diagnostic::error(code, format!("{} is declared twice", self.quote(name.span))).at(name.span);
            let hint = "rename one of them; names ignore letter case, and routines cannot be overloaded";
            self.report(twice.related(self.names.entries[first].span, "first declared here").hint(hint));
        }
    }

    /// The entry that a name's own declaration made.
    pub(super) fn entry_of(&self, name: &Name) -> Option<EntryId> {
        self.own_entry(name).filter(|&id| self.names.entries[id].span == name.span)
    }

    pub(super) fn define(&mut self, name: &Name, meaning: Meaning) {
        if let Some(id) = self.entry_of(name) {
            self.names.entries[id].state = State::Resolved(meaning);
        }
    }

    pub(super) fn meaning(&mut self, id: EntryId, span: Span) -> Meaning {
        self.names.entries[id].used = true;
        if let State::Waiting(declaration) = &self.names.entries[id].state {
            if self.context.declarations >= MAX_FORWARD_USES {
                let fault = Diagnostic::too_deep("the use of names ahead of their declarations", MAX_FORWARD_USES);
                self.report(fault.at(span));
                return Meaning::Error;
            }
            self.resolve(&declaration.clone());
        }
        if let State::Resolved(meaning) = &self.names.entries[id].state {
            return meaning.clone();
        }
        let (code, message, hint) = match self.names.entries[id].is_type {
            true => (4023, "contains itself", "hold a pointer to it, or an index into an array"),
            false => (3064, "is defined by itself", "give it a value that does not depend on it"),
        };
        self.error(code, span, format!("{} {message}", self.quote(span)), hint);
        Meaning::Error
    }

    /// What a name means in an expression or a statement.
    pub(super) fn lookup(&mut self, name: &Name) -> Option<Meaning> {
        let opened = self.context.records.iter().rev().find_map(|record| {
            let field = self.types().field(record.ty, &name.key)?;
            Some(record.clone().part(field.offset as i32, field.ty))
        });
        if let Some(place) = opened {
            return Some(Meaning::Place(place));
        }
        let (scope, at) = (self.context.scope, name.span);
        self.nearest_entry(name).map(|id| self.meaning(id, at)).or_else(|| {
            let function = self.names.chain(scope).find_map(|scope| scope.function).filter(|_| name.key == "result")?;
            self.tree.routines[function].result.map(Meaning::Variable)
        })
    }

    /// Likewise, as if every declaration had been passed.
    pub(super) fn lookup_ahead(&mut self, name: &Name) -> Option<Meaning> {
        self.names.find(self.context.scope, &name.key, |_| true).map(|id| self.meaning(id, name.span))
    }

    pub(super) fn nearest_entry(&self, name: &Name) -> Option<EntryId> {
        let (scope, at) = (self.context.scope, name.span);
        let is_ahead = |entry: &Entry| !entry.is_ordered || entry.span.file != at.file || entry.span.start < at.start;
        self.names.find(scope, &name.key, is_ahead).or_else(|| self.names.find(scope, &name.key, |_| true))
    }

    /// The result variable of a function, if the checker is inside it.
    pub(super) fn result_of(&self, routine: RoutineId) -> Option<VariableId> {
        let is_inside = self.names.chain(self.context.scope).any(|scope| scope.function == Some(routine));
        self.tree.routines[routine].result.filter(|_| is_inside)
    }

    /// What a name means where a type is expected.
    pub(super) fn lookup_type(&mut self, name: &Name) -> Option<Meaning> {
        let is_fixed = matches!(&*name.key, "byte" | "boolean" | "nes_color" | "sprite" | "metasprite");
        let scope = if is_fixed { ScopeId::default() } else { self.context.scope };
        self.names.find(scope, &name.key, |entry| entry.is_type).map(|id| self.meaning(id, name.span))
    }

    pub(super) fn unit_scope(&self, unit: &Name) -> Option<ScopeId> {
        let mut units = self.names.chain(self.context.scope).flat_map(|scope| &scope.units);
        units.find(|known| known.0 == unit.key).map(|known| known.1).or((unit.key == "system").then(ScopeId::default))
    }

    /// `Unit.Name`
    pub(super) fn lookup_in(&mut self, unit: ScopeId, name: &Name) -> Option<Meaning> {
        let &id = self.names.scopes[unit].names.get(&name.key)?;
        let is_inside = self.names.chain(self.context.scope).any(|scope| std::ptr::eq(scope, &self.names.scopes[unit]));
        (is_inside || self.names.entries[id].exported).then(|| self.meaning(id, name.span))
    }
}
