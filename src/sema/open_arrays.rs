//! Copies for the open arrays that are passed by value and then changed. There is no stack for them, so each gets the
//! room of the longest array that can reach it.

use super::Checker;
use super::tree::*;
use super::types::{Kind, Type, TypeId};
use rustc_hash::FxHashMap;

/// Each open array goes by the hidden parameter that holds its last index.
#[derive(Default)]
pub struct OpenArrays {
    /// The last indexes of the fixed arrays that are passed.
    given: Vec<(VariableId, Int)>,
    /// Where each is passed on to.
    onward: FxHashMap<VariableId, Vec<VariableId>>,
    copies: Vec<VariableId>,
}

impl Checker<'_> {
    pub(super) fn note_open_argument(&mut self, parameter: VariableId, last: &Expr) {
        let Some(high) = self.tree.variables[parameter].high else { return };
        match &last.kind {
            ExprKind::Load(place) if let Some(from) = place.variable() => {
                self.open_arrays.onward.entry(from).or_default().push(high)
            }
            _ => self.open_arrays.given.push((high, last.range.1)),
        }
    }

    /// Turns each such parameter of a routine into its copy, and gives the statements that fill them.
    pub(super) fn copy_open_arrays(&mut self, id: RoutineId) -> Vec<Statement> {
        let mut statements = Vec::new();
        for (position, copy) in self.tree.routines[id].parameters.clone().into_iter().enumerate() {
            let Variable { ref name, span, ty, high, assigned, .. } = self.tree.variables[copy];
            if high.is_none() || !assigned || self.tree.routines[id].signature.parameters[position].mode != Mode::Value
            {
                continue;
            }
            let argument = Variable::new(format!("{name}_argument"), span, ty, Role::Parameter, Storage::Local(id));
            let argument = self.tree.variables.push(Variable { high, by_reference: true, ..argument });
            self.tree.routines[id].parameters[position] = argument;
            self.tree.variables[copy].by_reference = false;
            self.open_arrays.copies.push(copy);
            let [to, from] = [copy, argument].map(|array| self.variable_place(array, span));
            let Some(last) = self.open_high(&from) else { continue };
            statements.push(self.counted(Expr::number(0, span), last, false, |checker, index| {
                let value = checker.load(checker.element(from, index.clone()));
                vec![checker.store(checker.element(to, index), value)]
            }));
        }
        statements
    }

    /// Runs once every call has been seen.
    pub(super) fn size_open_arrays(&mut self) {
        let OpenArrays { mut given, mut onward, copies } = std::mem::take(&mut self.open_arrays);
        let high = |parameter: &VariableId| self.tree.variables[*parameter].high;
        for routine in self.tree.routines.values() {
            if routine.directives.public.is_some() || routine.named_by_assembly {
                given.extend(routine.parameters.iter().filter_map(high).map(|high| (high, Int::MAX)));
            }
            let Body::Dispatch(targets) = &routine.body else { continue };
            let pairs =
                targets.iter().flat_map(|&id| routine.parameters.iter().zip(&self.tree.routines[id].parameters));
            for (from, to) in pairs.filter_map(|(from, to)| high(from).zip(high(to))) {
                onward.entry(from).or_default().push(to);
            }
        }
        // The longest comes off first, so the first to arrive stays.
        given.sort_by_key(|given| given.1);
        let mut longest = FxHashMap::default();
        while let Some((array, last)) = given.pop() {
            longest.entry(array).or_insert(last);
            given.extend(onward.remove(&array).into_iter().flatten().map(|next| (next, last)));
        }
        for copy in copies {
            let Variable { span, ty, high, .. } = self.tree.variables[copy];
            let (&Kind::OpenArray(element), Some(high)) = (self.kind(ty), high) else { continue };
            let last = longest.get(&high).map_or(0, |&last| last.max(0));
            if last == Int::MAX {
                let message =
                    format!("{} cannot be changed: assembly may pass an array of any length", self.quote(span));
                self.error(3006, span, message, "make it a `var` parameter, or copy what you need");
                continue;
            }
            let index = self.tree.types.add(Type::ordinal("index", TypeId::INTEGER, 0, last));
            self.tree.variables[copy].ty = self.array(index, element, span).unwrap_or(TypeId::ERROR);
        }
    }
}
