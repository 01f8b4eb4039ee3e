//! The headings and bodies of routines, and procedural types.

use super::scope::{Entry, Meaning, Scope, State};
use super::tree::*;
use super::types::{Kind, Type, TypeId};
use super::{Checker, Context};
use crate::diag::{Diagnostic, Span};
use crate::syntax::ast::{self, Declaration, Name, TypeKind};
use std::sync::Arc;

const DIRECTIVES: [&str; 13] = [
    "inline",
    "noinline",
    "hot",
    "waits",
    "recursive",
    "forward",
    "external",
    "public",
    "cdecl",
    "interrupt",
    "assembler",
    "test",
    "bank",
];

fn is_defined(routine: &ast::Routine) -> bool {
    routine.body.is_some() || routine.directives.iter().any(|directive| directive.word.key == "external")
}

impl Checker<'_> {
    /// Remembers a `forward` heading, or one in an interface.
    pub(super) fn note_heading(&mut self, declaration: &Declaration) {
        if let Declaration::Routine(routine) = declaration
            && !is_defined(routine)
            && let Some(entry) = self.entry_of(&routine.name)
        {
            self.headings.insert(entry);
        }
    }

    /// Whether a routine is the second half of one that is declared, and so declares no name.
    pub(super) fn completes_heading(&mut self, declaration: &Declaration) -> bool {
        let Declaration::Routine(routine) = declaration else { return false };
        is_defined(routine) && self.own_entry(&routine.name).is_some_and(|entry| self.headings.remove(&entry))
    }

    pub(super) fn routine_heading(&mut self, routine: &ast::Routine) -> Option<RoutineId> {
        let signature = self.signature(routine.heading.as_ref()?);
        self.settle_types();
        let id = self.new_routine(self.spelling(routine.name.span), routine.name.span, signature);
        self.tree.routines[id].parent = self.context.in_routine.then_some(self.context.routine);
        self.add_directives(id, routine);
        Some(id)
    }

    /// A directive may stand on either heading of a routine, or on both.
    fn add_directives(&mut self, id: RoutineId, routine: &ast::Routine) {
        let old = std::mem::take(&mut self.tree.routines[id].directives);
        let claim = old.public.as_ref().and_then(|symbol| self.symbols.remove_entry(symbol));
        let new = self.directives(&routine.name, &routine.directives, &DIRECTIVES);
        self.symbols.extend(claim);
        if self.tree.routines[id].parent.is_some() && new.public.is_some() {
            self.error(3066, routine.name.span, "a nested routine cannot be public", "move it to the top level");
        }
        let Routine { parent, signature, .. } = &self.tree.routines[id];
        let is_plain = parent.is_none() && signature.parameters.is_empty() && signature.result.is_none();
        if new.test && (!is_plain || new.interrupt) {
            let hint = "make it a procedure at the top level, without parameters, and check results with `assert`";
            self.error(3066, routine.name.span, "this routine cannot be a `test`", hint);
        }
        self.tree.routines[id].directives = Directives {
            external: new.external.or(old.external),
            public: old.public.or(new.public),
            cdecl: old.cdecl || new.cdecl,
            inline: old.inline || new.inline,
            hot: old.hot || new.hot,
            waits: old.waits || new.waits,
            noinline: old.noinline || new.noinline,
            recursive: old.recursive || new.recursive,
            interrupt: old.interrupt || new.interrupt,
            test: old.test || new.test,
            bank: if new.bank == Bank::Any { old.bank } else { new.bank },
            ..new
        };
    }

    pub(super) fn publish_routine(&mut self, id: RoutineId) {
        let Routine { ref name, span, ref directives, .. } = self.tree.routines[id];
        if directives.public.is_none() && directives.external.is_none() {
            let symbol = format!("{}{name}", if directives.cdecl { "_" } else { "" });
            self.claim_symbol(&symbol, span);
            self.tree.routines[id].directives.public = Some(symbol);
        }
    }

    pub(super) fn signature(&mut self, heading: &ast::Heading) -> Signature {
        let mut parameters = Vec::new();
        for &(mode, ref group) in &heading.parameters {
            let ty = match &group.ty.kind {
                TypeKind::Array(indexes, element) if indexes.is_empty() => {
                    let element = self.ty(element);
                    let name = format!("array of {}", self.types()[element].name);
                    self.tree.types.add(Type::new(name, Kind::OpenArray(element), 0))
                }
                _ => self.ty(&group.ty),
            };
            let default = group.default.as_ref().map(|value| self.default_argument(value, mode, ty));
            if default.is_none() && parameters.last().is_some_and(|last: &Parameter| last.default.is_some()) {
                let hint = "put the parameters that have defaults last";
                self.error(3066, group.names[0].span, "this parameter needs a default too", hint);
            }
            let parameter =
                |name: &Name| Parameter { name: self.spelling(name.span), mode, ty, default: default.clone() };
            parameters.extend(group.names.iter().map(parameter));
        }
        Signature { parameters, result: heading.result.as_ref().map(|ty| self.ty(ty)) }
    }

    fn default_argument(&mut self, syntax: &ast::Expr, mode: Mode, ty: TypeId) -> Expr {
        if matches!(mode, Mode::Var | Mode::Out) || matches!(self.kind(ty), Kind::OpenArray(_)) {
            let hint = "only a value or `const` parameter that is no open array can have one";
            self.error(3066, syntax.span, "this parameter cannot have a default", hint)
        } else if self.types().is_structured(ty) {
            let value = self.expression(syntax, Some(ty));
            self.require_constant(value)
        } else {
            self.scalar_constant(syntax, ty)
        }
    }

    fn new_routine(&mut self, name: String, span: Span, signature: Signature) -> RoutineId {
        let id = self.tree.routines.next_key();
        let Tree { types, variables, routines, .. } = &mut self.tree;
        let local = |name: &str, ty, role| Variable::new(name, span, ty, role, Storage::Local(id));
        let mut parameters = Vec::new();
        for &Parameter { ref name, mode, ty, .. } in &signature.parameters {
            let is_open = matches!(types[ty].kind, Kind::OpenArray(_));
            let high =
                is_open.then(|| variables.push(local(&format!("{name}_high"), TypeId::SMALLINT, Role::Parameter)));
            let by_reference = matches!(mode, Mode::Var | Mode::Out) || types.is_structured(ty);
            let read_only = mode == Mode::Const;
            parameters.push(variables.push(Variable {
                high,
                by_reference,
                read_only,
                ..local(name, ty, Role::Parameter)
            }));
        }
        let result = (signature.result)
            .map(|ty| Variable { by_reference: types.is_structured(ty), ..local("Result", ty, Role::Result) })
            .map(|result| variables.push(result));
        routines.push(Routine { name, span, signature, parameters, result, ..Routine::default() })
    }

    fn same_signature(&self, a: &Signature, b: &Signature) -> bool {
        let same = |(a, b): (&Parameter, &Parameter)| a.mode == b.mode && self.types().same(a.ty, b.ty);
        a.parameters.len() == b.parameters.len()
            && a.parameters.iter().zip(&b.parameters).all(same)
            && a.result.zip(b.result).map_or(a.result == b.result, |(a, b)| self.types().same(a, b))
    }

    /// The procedural type of a signature, and the routine that dispatches its calls.
    pub(super) fn procedural_type(&mut self, signature: Signature, span: Span) -> (TypeId, RoutineId) {
        let is_same = |known: &&(_, RoutineId)| self.same_signature(&self.tree.routines[known.1].signature, &signature);
        if let Some(&known) = self.signatures.iter().find(is_same) {
            return known;
        }
        let name = self.describe(if signature.result.is_some() { "function" } else { "procedure" }, &signature);
        let dispatcher = self.new_routine("dispatch".to_owned(), span, signature);
        self.tree.routines[dispatcher].body = Body::Dispatch(Vec::new());
        let ty = self.tree.types.add(Type::new(name, Kind::Routine(Some(dispatcher)), 1));
        self.signatures.push((ty, dispatcher));
        (ty, dispatcher)
    }

    /// `Name(A: byte; var B: word): byte`
    pub(super) fn describe(&self, name: &str, signature: &Signature) -> String {
        let parameters = signature.parameters.iter().map(|parameter| {
            let mode = ["", "const ", "var ", "out "][parameter.mode as usize];
            format!("{mode}{}: {:.60}", parameter.name, self.types()[parameter.ty].name)
        });
        let result = signature.result.map(|ty| format!(": {:.60}", self.types()[ty].name));
        format!("{name}({}){}", parameters.collect::<Vec<_>>().join("; "), result.unwrap_or_default())
    }

    /// A routine as a procedural value: its number among those of its signature.
    pub(super) fn routine_value(&mut self, id: RoutineId, span: Span) -> Expr {
        if self.tree.routines[id].parent.is_some() {
            return self.error(4004, span, "a nested routine cannot be a value", "move it to the top level");
        }
        let (ty, dispatcher) = self.procedural_type(self.tree.routines[id].signature.clone(), span);
        let Body::Dispatch(targets) = &mut self.tree.routines[dispatcher].body else { return Expr::error(span) };
        let index = targets.iter().position(|&target| target == id).unwrap_or(targets.len());
        if index == usize::from(u8::MAX) {
            return self.error(4030, span, "over 255 routines of one signature are used as values", "use `case`");
        } else if index == targets.len() {
            targets.push(id);
        }
        Expr::constant(index as Int + 1, ty, span)
    }

    /// Checks the bodies of a scope's routines, in the order of the text.
    pub(super) fn bodies(&mut self, sections: &[&[Arc<Declaration>]]) {
        for declaration in sections.iter().copied().flatten() {
            let Declaration::Routine(routine) = &**declaration else { continue };
            let (Some(entry), Some(heading)) = (self.own_entry(&routine.name), &routine.heading) else { continue };
            let State::Resolved(Meaning::Routine(id)) = self.names.entries[entry].state else { continue };
            let is_first = self.names.entries[entry].span == routine.name.span;
            if is_first && self.headings.contains(&entry) {
                let message = format!("{} has no body", self.quote(routine.name.span));
                self.error(3069, routine.name.span, message, "write its body further down, or mark it `external`");
            }
            let is_open = matches!(self.tree.routines[id].body, Body::Absent);
            if (is_first || is_open && self.matches_heading(id, routine, heading))
                && let Some(body) = &routine.body
            {
                self.body(id, heading, body);
            }
        }
    }

    fn matches_heading(&mut self, id: RoutineId, routine: &ast::Routine, heading: &ast::Heading) -> bool {
        let signature = self.signature(heading);
        self.settle_types();
        self.add_directives(id, routine);
        let first = &self.tree.routines[id];
        let matches = self.same_signature(&signature, &first.signature);
        if !matches {
            let fault = Diagnostic::error(3069, "this heading differs from the routine's first").at(routine.name.span);
            let hint = format!("repeat it: `{}`", self.describe(&first.name, &first.signature));
            self.report(fault.related(first.span, "first declared here").hint(hint));
        }
        matches
    }

    fn body(&mut self, id: RoutineId, heading: &ast::Heading, body: &ast::Body) {
        let function = self.tree.routines[id].result.and(Some(id));
        let scope = Scope { parent: Some(self.context.scope), function, ..Scope::default() };
        let inner =
            Context { scope: self.names.scopes.push(scope), routine: id, in_routine: true, ..Context::default() };
        let (outer, errors) = (std::mem::replace(&mut self.context, inner), self.errors);
        let names =
            heading.parameters.iter().flat_map(|(mode, group)| group.names.iter().map(move |name| (*mode, name)));
        for ((mode, name), variable) in names.zip(self.tree.routines[id].parameters.clone()) {
            self.parameter(name, mode, variable);
        }
        self.declarations(&body.declarations);
        let mut statements = std::mem::take(&mut self.initial_values);
        self.bodies(&[&body.declarations]);
        statements.extend(self.block(&body.statements));
        statements.splice(..0, self.copy_open_arrays(id));
        let (faulty, checks) = (self.errors > errors, self.checks_at(self.tree.routines[id].span));
        let routine = &mut self.tree.routines[id];
        routine.faulty |= faulty;
        routine.checks_stack = checks && routine.directives.recursive;
        routine.body = Body::Statements(statements);
        self.context = outer;
    }

    fn parameter(&mut self, name: &Name, mode: Mode, mut variable: VariableId) {
        self.tree.variables[variable].span = name.span;
        let Variable { ty, by_reference, high, .. } = self.tree.variables[variable];
        if mode == Mode::Value && by_reference && high.is_none() {
            let (routine, argument) = (self.context.routine, variable);
            let copy = Variable::new(self.spelling(name.span), name.span, ty, Role::Parameter, Storage::Local(routine));
            variable = self.tree.variables.push(copy);
            let value = self.load(self.variable_place(argument, name.span));
            let store = self.store(self.variable_place(variable, name.span), value);
            self.tree.routines[routine].copies.push((variable, argument, store));
        }
        self.declare(name, Entry::resolved(name.span, Meaning::Variable(variable)), 3004);
    }
}
