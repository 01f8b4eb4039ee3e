//! `default` constants: a unit's settings, for which the program or a define may give another value.

use super::scope::{Meaning, Scope, ScopeId, State};
use super::tree::{Expr, Int};
use super::types::TypeId;
use super::{Checker, Context};
use crate::diag::{Diagnostic, Span};
use crate::syntax::ast::{Declaration, Name};

const UNFIT: u16 = 3079;
const UNKNOWN: u16 = 3109;

impl Checker<'_> {
    /// Gives a constant that has just been defined the value that was chosen for it.
    pub(super) fn override_default(&mut self, name: &Name) {
        let state = self.entry_of(name).map(|id| self.names.entries[id].state.clone());
        let own = match state {
            Some(State::Resolved(Meaning::Constant(own))) if self.types().is_integer(own.ty) => own,
            _ => {
                self.error(3066, name.span, "only an integer can be `default`", "remove the directive");
                return;
            }
        };
        self.defaults.insert(name.key.clone());
        let Some((value, span)) = self.program_value(name).or_else(|| self.defined_value(name)) else { return };
        let (low, high) =
            if own.ty == TypeId::INTEGER { (i32::MIN.into(), i32::MAX.into()) } else { self.types().bounds(own.ty) };
        match value.filter(|value| (low..=high).contains(value)) {
            Some(value) => self.define(name, Meaning::Constant(Expr::constant(value, own.ty, own.span))),
            None => {
                let message = format!("{} must be set to a whole number from {low} to {high}", self.quote(name.span));
                self.error(UNFIT, span, message, "the program's constant of this name sets it, or else a define");
            }
        }
    }

    /// The units are read before the program's names exist, so its constants get a scope of their own here.
    fn program_value(&mut self, name: &Name) -> Option<(Option<Int>, Span)> {
        let program = Some(self.units.root()).filter(|root| !root.is_unit && root.name.span.file != name.span.file)?;
        let all = program.interface.declarations.iter().chain(&program.implementation.declarations);
        let constants: Vec<_> = all.filter(|it| matches!(***it, Declaration::Constant { .. })).cloned().collect();
        let chosen = constants.iter().find_map(|constant| match &**constant {
            Declaration::Constant { name: own, .. } => Some(own).filter(|own| own.key == name.key),
            _ => None,
        })?;
        let scope = self.names.scopes.push(Scope { parent: Some(ScopeId::default()), ..Scope::default() });
        let outer = std::mem::replace(&mut self.context, Context { scope, ..Context::default() });
        let first = self.names.entries.len();
        self.declare_all(&constants);
        let meaning = self.own_entry(chosen).map(|id| self.meaning(id, chosen.span));
        self.names.entries.values_mut().skip(first).for_each(|entry| entry.used = true);
        self.context = outer;
        let value = match meaning {
            Some(Meaning::Constant(value)) if self.types().is_integer(value.ty) => value.value(),
            _ => None,
        };
        Some((value, chosen.span))
    }

    fn defined_value(&self, name: &Name) -> Option<(Option<Int>, Span)> {
        let (_, text) = self.settings().find(|(own, _)| own.to_lowercase() == name.key)?;
        Some((text.parse::<i32>().ok().map(Int::from), name.span))
    }

    /// The command line's come first.
    fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.options.defines.iter().filter_map(|define| define.split_once('='));
        pairs.map(|(name, value)| (name.trim(), value.trim()))
    }

    /// Counts the program's settings as used, and warns of a define that sets nothing.
    pub(super) fn check_overrides(&mut self) {
        let Some((root, scope)) = self.units.scopes().next().map(|(root, scope)| (root.is_unit, scope)) else { return };
        let names = &self.names.scopes[scope].names;
        for id in self.defaults.iter().filter_map(|key| names.get(key).copied()).collect::<Vec<_>>() {
            self.names.entries[id].used = true;
        }
        let stray = self.settings().find(|(name, _)| !root && !self.defaults.contains(&name.to_lowercase()));
        if let Some(message) = stray.map(|(name, _)| format!("no unit in use has a `default` constant `{name}`")) {
            self.report(Diagnostic::warning(UNKNOWN, message).hint("correct the name in the define, or remove it"));
        }
    }
}
