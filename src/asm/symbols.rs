//! Symbols and scopes. A plain name inside a scope makes a placeholder there, which `finish` binds to an outer
//! symbol if the scope never defines it.

use super::expr::Expr;
use super::names::Name;
use super::report::MAX_NESTING;
use super::segments::Mark;
use super::token::{Kind, Position};
use super::{Assembler, Result};
use crate::object::{AddressSize, List, MAX_DEPTH, Message, Priorities, ScopeKind};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(u32);
entity_impl!(SymbolId);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ScopeId(u32);
entity_impl!(ScopeId);

const ROOT: ScopeId = ScopeId(0);

/// What a name is looked up in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Scope(ScopeId),
    /// The cheap locals after a definition.
    After(SymbolId),
    /// The cheap locals after the end of a scope.
    AfterScope(ScopeId),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Constant,
    Label,
    Variable,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Linkage {
    Private,
    Import,
    Export,
    /// An export if it gets defined, and otherwise an import.
    Global,
}

pub struct Symbol {
    pub name: Name,
    pub owner: Owner,
    pub value: Option<Expr>,
    /// What the uses that came before any definition turned out to mean.
    pub stand_in: Option<Expr>,
    pub role: Role,
    pub linkage: Linkage,
    pub address_size: Option<AddressSize>,
    pub export_size: Option<AddressSize>,
    pub priorities: Priorities,
    pub size: Option<u32>,
    pub referenced: bool,
    /// Imported even if unused.
    pub forced: bool,
    /// Named through a scope that had ended, so that no outer symbol can stand in.
    pub fixed: bool,
    pub declared_at: List,
    pub first_use: Position,
    last_use_line: Option<u32>,
}

pub struct Scope {
    pub name: Name,
    pub parent: Option<ScopeId>,
    /// `None` while the scope has only been named.
    pub kind: Option<ScopeKind>,
    pub level: u32,
    pub address_size: AddressSize,
    pub label: Option<SymbolId>,
    pub size: Option<u32>,
    pub position: Position,
    pub spans: List,
    start: Mark,
    closed: bool,
}

#[derive(Default)]
pub struct UnnamedLabels {
    pub defined: Vec<(Expr, List)>,
    pub used: rustc_hash::FxHashSet<u32>,
    /// The furthest label that a use has reached for, and the place of that use.
    pub furthest: Option<(u32, Position)>,
}

impl UnnamedLabels {
    /// ca65 knows the address of none while any is outstanding.
    pub fn address(&self, index: u32) -> Option<Expr> {
        self.outstanding().is_none().then(|| self.defined[index as usize].0)
    }

    pub fn outstanding(&self) -> Option<Position> {
        self.furthest.filter(|&(index, _)| index as usize >= self.defined.len()).map(|(_, position)| position)
    }
}

#[derive(Default)]
pub struct Symbols {
    pub all: PrimaryMap<SymbolId, Symbol>,
    pub scopes: PrimaryMap<ScopeId, Scope>,
    pub current: ScopeId,
    pub unnamed: UnnamedLabels,
    by_name: FxHashMap<(Owner, Name), SymbolId>,
    scope_by_name: FxHashMap<(ScopeId, Name), ScopeId>,
    cheap_locals: Option<Owner>,
    anonymous_scopes: u32,
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.all[id]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.all[id]
    }
}

impl Symbols {
    pub fn resolve(&self, expr: Expr) -> Expr {
        let mut expr = expr;
        while let Expr::Symbol(symbol) = expr
            && let Some(stand_in) = self[symbol].stand_in
        {
            expr = stand_in;
        }
        expr
    }

    pub fn plain_value(&self, mut symbol: SymbolId) -> Option<i64> {
        for _ in 0..MAX_DEPTH {
            match self[symbol].stand_in.or(self[symbol].value)? {
                Expr::Number(value) => return Some(value),
                Expr::Symbol(next) => symbol = next,
                _ => break,
            }
        }
        None
    }

    pub fn scope(&self) -> &Scope {
        &self.scopes[self.current]
    }

    /// A scope and those around it, innermost first.
    fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    fn visible(&self, scope: ScopeId, name: Name) -> impl Iterator<Item = SymbolId> {
        self.outwards(scope).filter_map(move |scope| self.by_name.get(&(Owner::Scope(scope), name)).copied())
    }

    /// The innermost symbol of a name that is not a placeholder already bound.
    pub fn nearest(&self, scope: ScopeId, name: Name) -> Option<SymbolId> {
        self.visible(scope, name).find(|&symbol| self[symbol].value.is_some() || self[symbol].stand_in.is_none())
    }

    fn hidden_by(&self, symbol: SymbolId) -> impl Iterator<Item = SymbolId> {
        let parent = if let Owner::Scope(scope) = self[symbol].owner { self.scopes[scope].parent } else { None };
        parent.into_iter().flat_map(move |parent| self.visible(parent, self[symbol].name))
    }

    /// A placeholder borrows the size of the nearest outer entry, even if that is a placeholder without one.
    pub fn borrowed_size(&self, symbol: SymbolId) -> Option<AddressSize> {
        self[self.hidden_by(symbol).next()?].address_size
    }

    /// The symbol that a placeholder stands for: the nearest that is defined or imported, or else the outermost.
    pub fn outer_definition(&self, symbol: SymbolId) -> Option<SymbolId> {
        let settled = |outer: &Symbol| outer.value.is_some() || outer.linkage == Linkage::Import;
        self.hidden_by(symbol).find(|&outer| settled(&self[outer]) || self[outer].owner == Owner::Scope(ROOT))
    }

    fn get_or_create(&mut self, owner: Owner, name: Name) -> SymbolId {
        *self.by_name.entry((owner, name)).or_insert_with(|| {
            self.all.push(Symbol {
                name,
                owner,
                value: None,
                stand_in: None,
                role: Role::Constant,
                linkage: Linkage::Private,
                address_size: None,
                export_size: None,
                priorities: Priorities::default(),
                size: None,
                referenced: false,
                forced: false,
                fixed: false,
                declared_at: List::default(),
                first_use: Position::default(),
                last_use_line: None,
            })
        })
    }

    fn find_scope(&self, within: Option<ScopeId>, name: Name) -> Option<ScopeId> {
        let child = |scope| self.scope_by_name.get(&(scope, name)).copied();
        within.map_or_else(|| self.outwards(self.current).find_map(child), child)
    }

    fn find(&self, within: Option<ScopeId>, name: Name) -> Option<SymbolId> {
        match within {
            Some(scope) => self.by_name.get(&(Owner::Scope(scope), name)).copied(),
            None => self.nearest(self.current, name),
        }
    }
}

impl Assembler<'_> {
    pub fn symbol_here(&mut self, name: Name) -> SymbolId {
        self.symbols.get_or_create(Owner::Scope(self.symbols.current), name)
    }

    /// Reads `name`, `@name`, `::name` or `scope::name`, and makes the symbol if it is new.
    pub fn symbol_name(&mut self) -> Result<SymbolId> {
        if self.token.kind == Kind::CheapLocal {
            let (owner, name) = self.cheap_local_name()?;
            return Ok(self.symbols.get_or_create(owner, name));
        }
        let (within, name) = self.scoped_name()?;
        let scope = within.unwrap_or(self.symbols.current);
        let symbol = self.symbols.get_or_create(Owner::Scope(scope), name);
        self.symbols[symbol].fixed |= self.symbols.scopes[scope].closed;
        Ok(symbol)
    }

    pub fn existing_symbol(&mut self) -> Result<Option<SymbolId>> {
        if self.token.kind == Kind::CheapLocal {
            let key = self.cheap_local_name()?;
            return Ok(self.symbols.by_name.get(&key).copied());
        }
        let (within, name) = self.scoped_name()?;
        Ok(self.symbols.find(within, name))
    }

    pub fn symbol_reference(&mut self) -> Result<Expr> {
        let (position, id) = (self.token.position, self.symbol_name()?);
        self.note_use(id, position);
        let symbol = &self.symbols[id];
        Ok(symbol.value.filter(|_| symbol.role == Role::Variable).unwrap_or(Expr::Symbol(id)))
    }

    pub fn note_use(&mut self, id: SymbolId, position: Position) {
        let symbol = &mut self.symbols[id];
        if !std::mem::replace(&mut symbol.referenced, true) {
            symbol.first_use = position;
        }
        if symbol.value.is_none() || self.debug.enabled {
            self.debug.note_use(id, &mut symbol.last_use_line);
        }
    }

    /// The inside of `.sizeof`, where a scope hides a symbol of the same name.
    pub fn size_of(&mut self) -> Result<u32> {
        let start = self.token.position;
        let size = if self.token.kind == Kind::CheapLocal {
            self.existing_symbol()?.and_then(|symbol| self.symbols[symbol].size)
        } else {
            let (within, name) = self.scoped_name()?;
            match self.symbols.find_scope(within, name) {
                Some(scope) => self.symbols.scopes[scope].size,
                None => self.symbols.find(within, name).and_then(|symbol| self.symbols[symbol].size),
            }
        };
        size.ok_or_else(|| {
            self.fail_at(start, "the size of this is not known here: it must be complete above this line")
        })
    }

    /// Reads the name of a struct or union, and returns its size.
    pub fn struct_size(&mut self) -> Result<u32> {
        let (start, (within, name)) = (self.token.position, self.scoped_name()?);
        let scope = self.symbols.find_scope(within, name).map(|scope| &self.symbols.scopes[scope]);
        let size = scope.filter(|scope| scope.kind == Some(ScopeKind::Struct)).and_then(|scope| scope.size);
        size.ok_or_else(|| self.fail_at(start, "this is not a struct or union that is complete above this line"))
    }

    fn cheap_local_name(&mut self) -> Result<(Owner, Name)> {
        let owner =
            self.symbols.cheap_locals.ok_or_else(|| self.fail("a cheap local needs an ordinary label before it"))?;
        Ok((owner, self.take().name()))
    }

    /// Returns the scope that was spelt out, if any, and the last name.
    fn scoped_name(&mut self) -> Result<(Option<ScopeId>, Name)> {
        let mut within = self.accept(Kind::DoubleColon).then_some(ROOT);
        loop {
            let (position, name) = (self.token.position, self.identifier()?);
            if !self.accept(Kind::DoubleColon) {
                return Ok((within, name));
            }
            let known = self.symbols.find_scope(within, name);
            within =
                Some(known.map_or_else(|| self.add_scope(within.unwrap_or(self.symbols.current), name, position), Ok)?);
        }
    }

    pub fn define(&mut self, id: SymbolId, value: Expr, role: Role) -> Result {
        let size = match value {
            Expr::Number(value) => Some(AddressSize::of(value)),
            _ => self.study_now(value)?.size,
        };
        self.define_with_size(id, value, role, size)
    }

    pub fn define_with_size(&mut self, id: SymbolId, value: Expr, role: Role, size: Option<AddressSize>) -> Result {
        let symbol = &self.symbols[id];
        let is_new = symbol.value.is_none();
        if symbol.linkage == Linkage::Import {
            return Err(self.conflict(id, "is imported, so it cannot be defined"));
        } else if role == Role::Variable && symbol.linkage != Linkage::Private {
            return Err(self.conflict(id, "is shared with other modules, so it cannot be `.set`"));
        } else if !(is_new || symbol.role == Role::Variable && role == Role::Variable) {
            return Err(self.conflict(id, "is already defined"));
        }
        if is_new {
            self.symbols[id].declared_at = self.current_lines();
        }
        let symbol = &mut self.symbols[id];
        if is_new && role == Role::Variable {
            symbol.stand_in = Some(value);
        }
        if symbol.linkage == Linkage::Global {
            symbol.linkage = Linkage::Export;
        }
        (symbol.value, symbol.role, symbol.address_size) = (Some(value), role, size);
        if matches!(symbol.owner, Owner::Scope(_)) {
            self.symbols.cheap_locals = Some(Owner::After(id));
        }
        self.settle_export_size(id);
        Ok(())
    }

    /// Reports that a statement contradicts a symbol's earlier declaration.
    pub fn conflict(&mut self, id: SymbolId, fault: &str) -> super::Reported {
        let earlier = self.trace(self.symbols[id].declared_at).into_iter().take(1);
        let error = Message::error(format!("`{}` {fault}", self.names.text(self.symbols[id].name)));
        self.fail_with(error.at(earlier.map(|place| place.labelled("declared here"))))
    }

    pub fn define_unnamed_label(&mut self) {
        let label = (self.here(), self.current_lines());
        self.symbols.unnamed.defined.push(label);
    }

    pub fn unnamed_reference(&mut self, distance: i32) -> Result<Expr> {
        let labels = &mut self.symbols.unnamed;
        let Some(index) = (labels.defined.len() as u32).checked_add_signed(distance - i32::from(distance > 0)) else {
            return Err(self.fail("there are not that many unnamed labels above this line"));
        };
        labels.used.insert(index);
        if labels.furthest.is_none_or(|(furthest, _)| index > furthest) {
            labels.furthest = Some((index, self.token.position));
        }
        Ok(labels.defined.get(index as usize).map_or(Expr::Unnamed(index), |label| label.0))
    }

    pub fn create_root_scope(&mut self) {
        let name = self.names.intern(b"");
        let root = Scope { kind: Some(ScopeKind::File), ..self.new_scope(name, Position::default()) };
        self.symbols.scopes.push(root);
    }

    fn new_scope(&self, name: Name, position: Position) -> Scope {
        let (address_size, start, spans) = (AddressSize::Absolute, self.segments.mark(), List::default());
        Scope {
            name,
            parent: None,
            kind: None,
            level: 0,
            address_size,
            label: None,
            size: None,
            position,
            spans,
            start,
            closed: false,
        }
    }

    fn add_scope(&mut self, parent: ScopeId, name: Name, position: Position) -> Result<ScopeId> {
        let level = self.symbols.scopes[parent].level + 1;
        if level as usize > MAX_NESTING {
            return Err(self.stop(format!("scopes nest more than {MAX_NESTING} deep")));
        }
        self.spend(32)?;
        let scope = Scope { parent: Some(parent), level, ..self.new_scope(name, position) };
        let id = self.symbols.scopes.push(scope);
        self.symbols.scope_by_name.insert((parent, name), id);
        Ok(id)
    }

    pub fn anonymous_scope_name(&mut self, kind: &str) -> Name {
        self.symbols.anonymous_scopes += 1;
        self.names.intern(format!("$anon-{kind}-{:04X}", self.symbols.anonymous_scopes).as_bytes())
    }

    pub fn enter_scope(
        &mut self,
        name: Name,
        kind: ScopeKind,
        size: Option<AddressSize>,
        label: Option<SymbolId>,
    ) -> Result {
        let (parent, position) = (self.symbols.current, self.token.position);
        let known = self.symbols.find_scope(Some(parent), name);
        if let Some(foreseen) = known.map(|id| &self.symbols.scopes[id]).filter(|scope| scope.kind.is_none()) {
            self.warn_of_recent(foreseen.position, "a scope's name above that scope", "move the scope up");
        }
        let id = known.map_or_else(|| self.add_scope(parent, name, position), Ok)?;
        let (address_size, start) = (size.unwrap_or(self.section().address_size), self.segments.mark());
        self.symbols.current = id;
        let scope = &mut self.symbols.scopes[id];
        (scope.address_size, scope.label, scope.start, scope.position) = (address_size, label, start, position);
        match scope.kind.replace(kind) {
            Some(_) => Err(self.fail(format!("there is already a scope named `{}` here", self.names.text(name)))),
            None => Ok(()),
        }
    }

    /// Ends the current scope. Its size, unless given, is that of the bytes in its first segment.
    pub fn leave_scope(&mut self, size: Option<u32>) {
        let id = self.symbols.current;
        let has_code = matches!(self.symbols.scope().kind, Some(ScopeKind::Scope | ScopeKind::File));
        let extents =
            if has_code { self.segments.extents_since(self.symbols.scope().start) } else { Default::default() };
        let spans = self.object.add_list(extents.iter().map(|&extent| self.debug.span(extent)));
        let scope = &mut self.symbols.scopes[id];
        (scope.size, scope.spans, scope.closed) = (size.or(extents.first().map(|extent| extent.size)), spans, true);
        let (label, size) = (scope.label, scope.size);
        self.symbols.current = scope.parent.unwrap_or(ROOT);
        if size.is_some() {
            self.symbols.cheap_locals = Some(Owner::AfterScope(id));
        }
        if let Some(label) = label {
            self.symbols[label].size = size;
        }
    }

    /// The index of the scope that a debugger should show a symbol in.
    pub fn scope_index(&self, owner: Owner) -> u32 {
        match owner {
            Owner::Scope(scope) => scope.index() as u32,
            Owner::AfterScope(scope) => self.symbols.scopes[scope].parent.unwrap_or(ROOT).index() as u32,
            Owner::After(symbol) => self.scope_index(self.symbols[symbol].owner),
        }
    }
}
