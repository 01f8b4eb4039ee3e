//! Programs and units: loading them, and the order in which they are checked and initialised.

use super::scope::{Meaning, Scope, ScopeId, State};
use super::tree::{Body, Library, Module, Routine, RoutineId};
use super::{Checker, Context};
use crate::diag::{Diagnostic, FileId, SourceFile};
use crate::syntax::ast::{self, Name};
use crate::syntax::{self, MAX_NESTING};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::sync::Arc;

const SYSTEM: &str = include_str!("../../runtime/units/system.pas");

#[derive(Default)]
pub struct Units {
    all: Vec<Unit>,
    by_name: FxHashMap<String, usize>,
    /// The units whose interfaces wait for the ones that they use.
    open: Vec<usize>,
    /// The units whose interfaces are read and whose implementations are not.
    ready: Vec<usize>,
    has_system: bool,
    pub has_syntax_errors: bool,
}

struct Unit {
    syntax: Arc<ast::Module>,
    scope: ScopeId,
    module: Module,
    uses: Vec<usize>,
    /// How many of `uses` stand in the interface.
    interface_uses: usize,
    is_scheduled: bool,
}

impl Units {
    pub fn root(&self) -> Arc<ast::Module> {
        self.all[0].syntax.clone()
    }

    /// Each module and its scope, the root first.
    pub fn scopes(&self) -> impl Iterator<Item = (&Module, ScopeId)> {
        self.all.iter().map(|unit| (&unit.module, unit.scope))
    }
}

impl Checker<'_> {
    pub(super) fn root(&mut self, file: FileId) {
        let root = self.open_unit(file);
        self.finish_units(root);
        if self.root_is_unit() {
            self.publish_interface(root);
        }
        self.load_system();
        self.check_nes_program();
        self.allocate_slots();
        let graph = self.check_program();
        self.check_reachable_code(&graph);
        self.check_overrides();
        self.warn_of_unused_names();
    }

    pub(super) fn runtime(&mut self, file: FileId) {
        let runtime = self.library(file, Library::Runtime);
        self.load_system();
        for ((library, name), count) in self.library_calls.clone() {
            let routine = self.tree.library.get(&(library, name.to_owned()));
            if routine.is_none_or(|&routine| self.tree.inputs(routine).count() != count) {
                let span = self.units.all[runtime].syntax.name.span;
                let message = format!("the runtime has no routine `{name}` of {count} parameters");
                self.error(3065, span, message, "this is a fault in nespc; please report it");
            }
        }
        self.check_program();
    }

    /// `System` is read only if something calls it.
    fn load_system(&mut self) {
        if !self.units.has_system && self.library_calls.keys().any(|call| call.0 == Library::System) {
            self.units.has_system = true;
            let mut source = SourceFile::new("system.pas", SYSTEM.to_owned());
            source.embedded = true;
            let file = self.sources.push(source);
            self.library(file, Library::System);
        }
    }

    fn library(&mut self, file: FileId, library: Library) -> usize {
        let unit = self.open_unit(file);
        self.finish_units(unit);
        for (name, meaning) in self.interface(unit) {
            if let Meaning::Routine(routine) = meaning {
                self.tree.library.insert((library, name.to_lowercase()), routine);
            }
        }
        unit
    }

    /// The names in a unit's interface, or all of a program's.
    fn interface(&self, unit: usize) -> Vec<(String, Meaning)> {
        let Unit { scope, module, .. } = &self.units.all[unit];
        let entries = self.names.scopes[*scope].names.values().map(|&id| &self.names.entries[id]);
        let offered =
            entries.filter(|entry| entry.exported || !module.is_unit).filter_map(|entry| match &entry.state {
                State::Resolved(meaning) => Some((self.spelling(entry.span), meaning.clone())),
                _ => None,
            });
        offered.collect()
    }

    fn publish_interface(&mut self, unit: usize) {
        for (_, meaning) in self.interface(unit) {
            match meaning {
                Meaning::Routine(routine) => self.publish_routine(routine),
                Meaning::Variable(variable) => self.publish_variable(variable),
                _ => {}
            }
        }
    }

    /// Parses a file and checks its interface.
    fn open_unit(&mut self, file: FileId) -> usize {
        let (syntax, faults) = syntax::parse(file, &self.analysis.options.defines, self.sources, self.loader);
        let incomplete = faults.iter().any(|fault| matches!(fault.code.0, 1003 | 1007 | 2103));
        self.units.has_syntax_errors |= faults.iter().any(Diagnostic::is_error);
        faults.into_iter().for_each(|fault| self.report(fault));
        let (index, syntax) = (self.units.all.len(), Arc::new(syntax));
        let scope = self.names.scopes.next_key();
        let units = Vec::from_iter(syntax.is_unit.then(|| (syntax.name.key.clone(), scope)));
        self.names.scopes.push(Scope { parent: Some(ScopeId::default()), units, incomplete, ..Scope::default() });
        let name = if syntax.name.key.is_empty() { "main".to_owned() } else { self.spelling(syntax.name.span) };
        let body =
            self.tree.routines.push(Routine { name: name.clone(), span: syntax.name.span, ..Routine::default() });
        let (is_unit, embedded) = (syntax.is_unit, self.sources[file].embedded);
        let module = Module { name, is_unit, embedded, body, ..Module::default() };
        if is_unit {
            self.units.by_name.entry(syntax.name.key.clone()).or_insert(index);
        }
        self.units.all.push(Unit {
            syntax: syntax.clone(),
            scope,
            module,
            uses: Vec::new(),
            interface_uses: 0,
            is_scheduled: false,
        });
        self.units.open.push(index);
        self.use_units(index, &syntax.interface.uses);
        self.units.all[index].interface_uses = self.units.all[index].uses.len();
        self.units.open.pop();
        self.enter_unit(index);
        self.declarations(&syntax.interface.declarations);
        for id in self.names.scopes[scope].names.values().copied().collect::<Vec<_>>() {
            self.names.entries[id].exported = true;
        }
        self.keep_initial_values(index);
        self.units.ready.push(index);
        index
    }

    fn enter_unit(&mut self, unit: usize) -> RoutineId {
        let Unit { scope, module, .. } = &self.units.all[unit];
        self.context = Context { scope: *scope, routine: module.body, ..Context::default() };
        self.context.routine
    }

    fn keep_initial_values(&mut self, unit: usize) {
        let stores = std::mem::take(&mut self.initial_values);
        self.units.all[unit].module.initial_values.extend(stores);
    }

    fn use_units(&mut self, user: usize, names: &[Name]) {
        let scope = self.units.all[user].scope;
        for name in names.iter().filter(|name| name.key != "system") {
            match self.find_unit(name) {
                Ok(unit) => {
                    let used = self.units.all[unit].scope;
                    self.names.scopes[scope].units.push((name.key.clone(), used));
                    self.units.all[user].uses.push(unit);
                }
                Err(fault) => {
                    self.names.scopes[scope].incomplete = true;
                    self.report(Diagnostic { span: fault.span.or(Some(name.span)), ..fault });
                }
            }
        }
    }

    fn find_unit(&mut self, name: &Name) -> Result<usize, Diagnostic> {
        let spelling = self.spelling(name.span);
        if let Some(&unit) = self.units.by_name.get(&name.key) {
            let Some(first) = self.units.open.iter().position(|&open| open == unit) else { return Ok(unit) };
            let cycle = self.units.open[first..].iter().chain([&unit]).map(|&unit| &*self.units.all[unit].module.name);
            let message = format!("interfaces use one another: {}", cycle.collect::<Vec<_>>().join(" -> "));
            return Err(Diagnostic::error(3071, message).hint("move one of these `uses` into its `implementation`"));
        }
        if self.units.open.len() >= MAX_NESTING as usize {
            return Err(Diagnostic::too_deep("the chain of units", MAX_NESTING));
        }
        let Some(file) = self.loader.unit(&spelling, name.span.file, self.sources)? else {
            return Err(self.unknown_unit(name));
        };
        let unit = self.units.all.len();
        self.units.by_name.insert(name.key.clone(), unit);
        self.open_unit(file);
        let found = &self.units.all[unit].syntax;
        if !found.is_unit || found.name.key != name.key {
            let fault = Diagnostic::error(3072, format!("this file is not the unit `{spelling}`")).at(found.name.span);
            self.units.ready.pop();
            return Err(fault.related(name.span, "used here").hint(format!("start it with `unit {spelling};`")));
        }
        Ok(unit)
    }

    /// Checks the waiting implementations, `last` at the end. They are initialised ahead of all earlier modules.
    fn finish_units(&mut self, last: usize) {
        let mut loaded = 0;
        while let Some(&unit) = self.units.ready.get(loaded) {
            self.use_units(unit, &self.units.all[unit].syntax.clone().implementation.uses);
            loaded += 1;
        }
        for unit in std::mem::take(&mut self.units.ready).into_iter().filter(|&unit| unit != last).chain([last]) {
            self.implementation(unit);
        }
        let modules = self.initialization_order(last);
        self.tree.modules.splice(0..0, modules);
    }

    fn implementation(&mut self, unit: usize) {
        let (syntax, body) = (self.units.all[unit].syntax.clone(), self.enter_unit(unit));
        self.declarations(&syntax.implementation.declarations);
        self.keep_initial_values(unit);
        self.bodies(&[&syntax.interface.declarations, &syntax.implementation.declarations]);
        self.context.in_main_block = !syntax.is_unit;
        self.tree.routines[body].body = Body::Module(self.block(&syntax.body));
        for (name, meaning) in self.interface(unit) {
            let module = &mut self.units.all[unit].module;
            match meaning {
                Meaning::Constant(constant) => {
                    module.constants.extend(constant.value().map(|value| (name, value, constant.ty)))
                }
                Meaning::Type(ty) => module.types.push((name, ty)),
                _ => {}
            }
        }
    }

    /// Each unit comes after those that it uses. In a cycle, the interfaces decide.
    fn initialization_order(&mut self, last: usize) -> Vec<Module> {
        let (mut order, mut path) = (IndexSet::new(), vec![(last, 0)]);
        self.units.all[last].is_scheduled = true;
        while let Some((unit, next)) = path.pop() {
            let Some(&used) = self.units.all[unit].uses.get(next) else {
                self.schedule(unit, &mut order);
                continue;
            };
            path.push((unit, next + 1));
            if !std::mem::replace(&mut self.units.all[used].is_scheduled, true) {
                path.push((used, 0));
            }
        }
        let is_new = |module: &&Module| self.tree.modules.iter().all(|earlier| earlier.body != module.body);
        order.into_iter().map(|unit| &self.units.all[unit].module).filter(is_new).cloned().collect()
    }

    fn schedule(&self, unit: usize, order: &mut IndexSet<usize>) {
        let Unit { uses, interface_uses, .. } = &self.units.all[unit];
        if !order.contains(&unit) {
            uses[..*interface_uses].iter().for_each(|&used| self.schedule(used, order));
            order.insert(unit);
        }
    }
}
