//! Calls of the user's routines, and the passing of arguments.

use super::Checker;
use super::designators::Named;
use super::tree::*;
use super::types::{Kind, Type, TypeId};
use crate::diag::Span;
use crate::syntax::ast;
use std::iter::repeat;

/// Where a call that stands as a statement may add statements. `None` if its value is wanted.
pub type Output<'a> = Option<&'a mut Vec<Statement>>;

impl Checker<'_> {
    pub(super) fn call(&mut self, callee: Named, arguments: &[ast::Expr], span: Span, out: Output) -> Expr {
        let fault = match callee {
            Named::Routine(routine) => return self.call_routine(routine, None, arguments, span, out.is_some()),
            Named::Intrinsic(intrinsic) => return self.intrinsic(intrinsic, arguments, span, out),
            Named::Nes(console, name) => return self.nes_call(console, name, arguments, span, out),
            Named::Type(ty) if arguments.len() == 1 && out.is_none() => {
                let value = self.expression(&arguments[0], None);
                return self.cast(value, ty, span);
            }
            Named::Type(_) => self.error(4029, span, "a cast takes one value, and gives one", "write `X := byte(Y)`"),
            Named::Pool(_) => self.whole_pool(span),
            Named::Value(value) if let Kind::Routine(Some(dispatcher)) = *self.kind(value.ty) => {
                let value = self.checked(value, Failure::Range, |value| value.with(Operator::Ne, 0));
                return self.call_routine(dispatcher, Some(value), arguments, span, out.is_some());
            }
            Named::Value(value) if value.is_error() => value,
            Named::Value(value) => {
                let (code, hint) = match out {
                    Some(_) => (3013, "assign to it with `:=`"),
                    None if self.types().elements(value.ty).is_some() => {
                        (3059, "an index stands in brackets: `Row[1]`")
                    }
                    None => (3059, "remove the parentheses"),
                };
                self.error(code, value.span, format!("{} is not a routine", self.quote(value.span)), hint)
            }
            Named::Unknown(name) if out.is_some() => self.unknown(name, 3013, "procedure"),
            Named::Unknown(name) => self.unknown(name, 3059, "function"),
        };
        self.abandon(arguments);
        fault
    }

    /// Looks for independent errors in the arguments of a call that has failed.
    pub(super) fn abandon(&mut self, arguments: &[ast::Expr]) {
        for argument in arguments {
            match self.named(argument) {
                Named::Value(Expr { kind: ExprKind::Load(place), .. }) => self.note_write(&place, false),
                Named::Unknown(name) => _ = self.unknown(name, 3005, "name"),
                _ => {}
            }
        }
    }

    pub(super) fn wrong_count(&mut self, code: u16, span: Span, wanted: usize, given: usize, usage: &str) -> Expr {
        let plural = if wanted == 1 { "" } else { "s" };
        self.error(code, span, format!("expected {wanted} argument{plural}, found {given}"), format!("it is `{usage}`"))
    }

    /// `choice` is the procedural value that a dispatcher is called with.
    fn call_routine(
        &mut self,
        id: RoutineId,
        choice: Option<Expr>,
        syntax: &[ast::Expr],
        span: Span,
        is_statement: bool,
    ) -> Expr {
        let Routine { name, signature, .. } = &self.tree.routines[id];
        let (signature, count) = (signature.clone(), signature.parameters.len());
        // Routines of one signature share a procedural type, whatever their defaults.
        let defaults = signature.parameters.iter().skip(syntax.len()).map_while(|left_out| left_out.default.clone());
        let defaults: Vec<_> = defaults.filter(|_| choice.is_none()).collect();
        if signature.result.is_none() && !is_statement {
            let message = format!("{} is a procedure, and gives no value", self.quote(span));
            return self.error(3062, span, message, "call it as a statement, or make it a function");
        } else if syntax.len() + defaults.len() != count {
            let usage = self.describe(if choice.is_some() { "routine" } else { name }, &signature);
            self.abandon(syntax);
            return self.wrong_count(
                if signature.result.is_some() { 3060 } else { 3016 },
                span,
                count,
                syntax.len(),
                &usage,
            );
        }
        let mut checked = Vec::new();
        for (parameter, syntax) in signature.parameters.iter().zip(syntax) {
            checked.push((self.argument(parameter, syntax), parameter.mode, self.calls));
        }
        for (parameter, value) in signature.parameters[syntax.len()..].iter().zip(defaults) {
            checked.push(((self.value_argument(value, parameter.ty), None), parameter.mode, self.calls));
        }
        let mut arguments = Vec::from_iter(choice);
        let result_position = arguments.len();
        for (((value, high), mode, calls), parameter) in
            checked.into_iter().zip(self.tree.routines[id].parameters.clone())
        {
            high.iter().for_each(|last| self.note_open_argument(parameter, last));
            // A later argument's call could change a structure that is passed by value.
            let is_exposed = mode == Mode::Value && high.is_none() && calls < self.calls;
            arguments.push(match value.kind {
                ExprKind::Load(place) if self.types().is_structured(value.ty) => {
                    Expr::address(if is_exposed { self.snapshot(*place) } else { *place }, Access::Read)
                }
                _ => value,
            });
            arguments.extend(high);
        }
        self.calls += 1;
        match signature.result {
            Some(ty) if self.types().is_structured(ty) => {
                let result = self.computed(ty, span, |checker, result| {
                    arguments.insert(result_position, Expr::address(result.clone(), Access::Write));
                    vec![checker.call_of(Callee::Routine(id), arguments, TypeId::VOID, span).evaluated()]
                });
                if is_statement { Expr::address(result, Access::Read) } else { self.load(result) }
            }
            result => self.call_of(Callee::Routine(id), arguments, result.unwrap_or(TypeId::VOID), span),
        }
    }

    /// A copy that nothing else can change.
    pub(super) fn snapshot(&mut self, place: Place) -> Place {
        if place
            .variable()
            .map(|id| &self.tree.variables[id])
            .is_some_and(|whole| whole.read_only && !whole.by_reference)
        {
            return place;
        }
        self.computed(place.ty, place.span, |checker, copy| vec![checker.store(copy.clone(), checker.load(place))])
    }

    /// The argument, and an open array's last index. A structure that is only read stays a `Load`.
    fn argument(&mut self, parameter: &Parameter, syntax: &ast::Expr) -> (Expr, Option<Expr>) {
        let (ty, failed) = (parameter.ty, Expr::error(syntax.span));
        let is_changed = matches!(parameter.mode, Mode::Var | Mode::Out);
        if let Kind::OpenArray(element) = *self.kind(ty) {
            return self.open_array(element, is_changed, syntax).unwrap_or((failed, None));
        }
        let value = if is_changed {
            self.variable_argument(syntax, ty)
        } else {
            let value = self.expression(syntax, Some(ty));
            self.value_argument(value, ty)
        };
        (value, None)
    }

    fn value_argument(&mut self, value: Expr, ty: TypeId) -> Expr {
        if !self.types().is_structured(ty) {
            return self.convert(value, ty);
        }
        let failed = Expr::error(value.span);
        self.structured(value, ty).map_or(failed, |place| self.load(place))
    }

    pub(super) fn variable_argument(&mut self, syntax: &ast::Expr, ty: TypeId) -> Expr {
        let Some(place) = self.target(syntax) else { return Expr::error(syntax.span) };
        if !self.types().same(place.ty, ty) {
            let hint = "a `var` or `out` argument has exactly the parameter's type";
            return self.wrong_type(
                &self.load(place),
                &format!("a variable of type {}", self.type_name(ty)),
                4004,
                hint,
            );
        }
        self.note_write(&place, true);
        Expr::address(place, Access::Write)
    }

    fn open_array(&mut self, element: TypeId, is_changed: bool, syntax: &ast::Expr) -> Option<(Expr, Option<Expr>)> {
        let value = match &syntax.kind {
            _ if is_changed => self.target(syntax).map(|place| self.load(place))?,
            ast::ExprKind::Set(members) if members.iter().all(|member| member.1.is_none()) => {
                let items: Vec<_> = members.iter().map(|member| self.expression(&member.0, Some(element))).collect();
                self.array_of(items, element, syntax.span)
            }
            _ => self.expression(syntax, None),
        };
        let value = match self.literal_text(&value).filter(|_| element == TypeId::CHAR) {
            Some(text) => {
                let characters = text.iter().map(|&code| Expr::constant(code.into(), element, syntax.span));
                self.array_of(characters.collect(), element, syntax.span)
            }
            None => value,
        };
        let is_array = matches!(self.kind(value.ty), Kind::Array(..) | Kind::OpenArray(_));
        let Some((low, high, _)) =
            self.types().elements(value.ty).filter(|found| is_array && self.types().same(found.2, element))
        else {
            let expected = format!("an array of {}", self.type_name(element));
            self.wrong_type(&value, &expected, 4004, "pass an array with these elements, or list them in brackets");
            return None;
        };
        let place = value.into_place()?;
        if is_changed {
            self.note_write(&place, true);
        }
        let last = self.open_high(&place).unwrap_or(Expr::number(high - low, place.span));
        let last = self.convert(Expr { lone: true, ..last }, TypeId::SMALLINT);
        Some((Expr::address(place, if is_changed { Access::Write } else { Access::Read }), Some(last)))
    }

    /// `[A, B]` for an open array. Constants stay in ROM.
    fn array_of(&mut self, items: Vec<Expr>, element: TypeId, span: Span) -> Expr {
        let (count, size) = (items.len(), self.types()[element].size as usize);
        if count * size > 0x8000 {
            return self.error(5003, span, "this list is too large", "shorten it");
        }
        let index = self.tree.types.add(Type::ordinal("index", TypeId::INTEGER, 0, count as Int - 1));
        let ty = self.tree.types.add(Type::new("array", Kind::Array(index, element), (count * size) as u32));
        let array = if !self.types().is_structured(element) && items.iter().all(Expr::is_constant) {
            let values = items.into_iter().map(|item| self.convert(item, element).value().unwrap_or(0));
            let bytes: Vec<_> = values.flat_map(|value| value.to_le_bytes().into_iter().take(size)).collect();
            self.rom("list", bytes.into(), ty, span)
        } else if matches!(self.kind(element), Kind::String(_))
            && let Some(texts) = items.iter().map(|item| self.literal_text(item)).collect::<Option<Vec<_>>>()
            && texts.iter().all(|text| text.len() < size)
        {
            let padded = |text: Vec<u8>| [text.len() as u8].into_iter().chain(text).chain(repeat(0)).take(size);
            self.rom("list", texts.into_iter().flat_map(padded).collect::<Vec<_>>().into(), ty, span)
        } else {
            self.computed(ty, span, |checker, array| {
                let store =
                    |(item, at): (Expr, usize)| checker.store(array.clone().part((at * size) as i32, element), item);
                items.into_iter().zip(0..).map(store).collect()
            })
        };
        self.load(array)
    }
}
