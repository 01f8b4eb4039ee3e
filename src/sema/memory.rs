//! `fillchar` and `move`. Where the types allow they stay typed, which leaves the layout to the optimiser.

use super::Checker;
use super::designators::Named;
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::diag::Span;
use crate::syntax::ast;
use crate::target::Target;
use Operator::*;

/// Where some bytes start.
struct Bytes {
    place: Place,
    /// The index within `place`, if that is an array of single bytes and the start is one of them.
    start: Option<Expr>,
    /// `place` is an element or a field, so a run may go on into its neighbour.
    is_part: bool,
}

impl Checker<'_> {
    fn is_byte_array(&self, ty: TypeId) -> bool {
        let is_byte = |element| self.types()[element].size == 1 && self.types().base(element).is_some();
        self.types().elements(ty).is_some_and(|(.., element)| is_byte(element) && !self.types().is_boolean(element))
    }

    fn bytes(&mut self, syntax: &ast::Expr, access: Access, out: &mut Vec<Statement>) -> Option<Bytes> {
        let mut start = None;
        let value = match &syntax.kind {
            ast::ExprKind::Index(base, indexes) => {
                let (last, others) = indexes.split_last()?;
                let array = self.indexable(base);
                let array = others.iter().fold(array, |array, index| self.index(array, index, syntax.span));

                match array.kind {
                    ExprKind::Load(ref place) if self.is_byte_array(array.ty) => {
                        start = Some(self.subscript(place, last));
                        array
                    }
                    _ => self.index(array, last, syntax.span),
                }
            }
            _ => match self.named(syntax) {
                Named::Unknown(name) if access == Access::Write => self.unknown(name, 3007, "variable"),
                named => self.named_value(named, None, syntax.span),
            },
        };
        let place = match value.kind {
            ExprKind::Load(place) if access == Access::Write => self.writable(*place)?,
            ExprKind::Load(place) => *place,
            _ if value.is_error() => return None,
            _ => {
                return self
                    .error(4032, syntax.span, "this value has no address", "name a variable or a table")
                    .into_place()
                    .and(None);
            }
        };
        let whole = match &place.root {
            Root::Pointer(pointer) => match self.kind(pointer.ty) {
                Kind::Pointer(target) => *target,
                _ => None,
            },
            _ => place.variable().map(|id| self.tree.variables[id].ty),
        };
        let is_part = whole != Some(place.ty);
        let place = self.bind(place, out);
        Some(Bytes { place, start: start.map(|start| self.hold(start, out)), is_part })
    }

    fn count(&mut self, syntax: &ast::Expr, out: &mut Vec<Statement>) -> Expr {
        let count = self.expression(syntax, None);
        let count = if count.range.0 < 0 && !count.lone && self.types().is_integer(count.ty) {
            self.extreme(Gt, count, Expr::number(0, syntax.span))
        } else {
            count
        };
        let count = self.convert(count, TypeId::WORD);
        self.hold(count, out)
    }

    fn is_whole(&self, bytes: &Bytes, count: &Expr) -> bool {
        let is_open = matches!(self.kind(bytes.place.ty), Kind::OpenArray(_));
        bytes.start.is_none() && !is_open && count.value() == Some(self.types()[bytes.place.ty].size.into())
    }

    /// The first index, if `count` bytes can be taken as elements of one array.
    fn run_start(&self, bytes: &Bytes, count: &Expr) -> Option<Expr> {
        let (low, high, _) = self.types().elements(bytes.place.ty).filter(|_| self.is_byte_array(bytes.place.ty))?;
        let start = bytes.start.clone().unwrap_or(Expr::number(low, count.span));
        let room = Int::from(high) + 1 - start.value().unwrap_or(low.into());
        let stays =
            if bytes.is_part { start.value().is_some() && count.range.1 <= room } else { count.range.0 <= room };
        stays.then_some(start)
    }

    /// The element at `start + offset`.
    fn run_element(&mut self, bytes: &Bytes, start: &Expr, offset: Expr) -> Place {
        let (low, high, _) = self.types().elements(bytes.place.ty).unwrap_or((0, 0, TypeId::ERROR));
        let index = if start.value() == Some(0) { offset } else { start.clone().binary(Add, offset) };
        let index = self.checked_within(index, Failure::Index, (low.into(), high.into()));
        self.element(bytes.place.clone(), index)
    }

    fn raw_address(&mut self, bytes: Bytes, access: Access) -> Expr {
        let place = bytes.start.into_iter().fold(bytes.place, |array, start| self.element(array, start));
        Expr::address(place, access).exposed(TypeId::WORD)
    }

    fn has_pointers(&self, ty: TypeId) -> bool {
        let element = self.types().elements(ty).map(|found| found.2);
        let mut parts = element.into_iter().chain(self.types().fields(ty).map(|field| field.ty));
        self.types().is_pointer(ty) || parts.any(|part| self.types()[part].size > 1 && self.has_pointers(part))
    }

    /// A loop over the offsets below `count`. Where that may pass an index register, it goes a page at a time, in either
    /// direction. The optimiser pages a constant count, and gives the SNES's long loops to DMA.
    fn each_offset(
        &mut self,
        count: Expr,
        downward: bool,
        body: impl FnOnce(&mut Self, Expr) -> Vec<Statement>,
    ) -> Statement {
        let is_paged = count.range.1 > 256 && count.value().is_none() && self.options.target == Target::Nes;
        let (zero, last) = (Expr::number(0, count.span), count.with(Sub, 1));
        let ends = |last| if downward { (last, zero.clone()) } else { (zero.clone(), last) };
        let last_turn = if is_paged { last.clone().with(Shr, 8) } else { last.clone() };
        let (start, limit) = ends(last_turn.clone());
        self.counted(start, limit, downward, |checker, turn| {
            if !is_paged {
                return body(checker, turn);
            }
            let whole_page = Expr::number(255, last.span);
            let (start, limit) = ends(turn.clone().binary(Eq, last_turn).select(last.with(And, 255), whole_page));
            vec![
                checker.counted(start, limit, downward, |checker, byte| {
                    body(checker, turn.with(Mul, 256).binary(Add, byte))
                }),
            ]
        })
    }

    /// `fillchar(Variable, Count, Value)`
    pub(super) fn fill(&mut self, arguments: &[ast::Expr], span: Span, out: &mut Vec<Statement>) {
        let (bytes, count) = (self.bytes(&arguments[0], Access::Write, out), self.count(&arguments[1], out));
        let value = self.ordinal(&arguments[2], None);
        let value = self
            .convert(Expr { lone: value.lone && value.range.0 >= 0, ..value.retype(TypeId::INTEGER) }, TypeId::BYTE);
        let (value, Some(bytes)) = (self.hold(value, out), bytes) else { return };
        if self.is_whole(&bytes, &count) && (value.value() == Some(0) || !self.has_pointers(bytes.place.ty)) {
            out.push(StatementKind::Fill(bytes.place, value).at(span));
        } else if let Some(start) = self.run_start(&bytes, &count) {
            out.push(self.each_offset(count, false, |checker, offset| {
                vec![StatementKind::Assign(checker.run_element(&bytes, &start, offset), value).at(span)]
            }));
        } else {
            let arguments = vec![self.raw_address(bytes, Access::Write), count, value];
            out.push(self.system("fillbytes", arguments, TypeId::VOID, span).evaluated());
        }
    }

    /// `move(Source, Target, Count)`
    pub(super) fn move_bytes(&mut self, arguments: &[ast::Expr], span: Span, out: &mut Vec<Statement>) {
        let (source, target) =
            (self.bytes(&arguments[0], Access::Read, out), self.bytes(&arguments[1], Access::Write, out));
        let (count, Some(source), Some(target)) = (self.count(&arguments[2], out), source, target) else { return };
        if self.is_whole(&source, &count)
            && self.is_whole(&target, &count)
            && self.types().same(source.place.ty, target.place.ty)
        {
            return out.push(StatementKind::Copy(target.place, source.place).at(span));
        }
        let Some((from, to)) = self.run_start(&source, &count).zip(self.run_start(&target, &count)) else {
            let arguments =
                vec![self.raw_address(source, Access::Read), self.raw_address(target, Access::Write), count];
            return out.push(self.system("movebytes", arguments, TypeId::VOID, span).evaluated());
        };
        let own = |bytes: &Bytes| bytes.place.variable().filter(|&id| !self.tree.variables[id].by_reference);
        let are_apart = own(&source).zip(own(&target)).is_some_and(|(a, b)| a != b);
        let low = |bytes: &Bytes| self.types().elements(bytes.place.ty).map_or(0, |found| found.0);
        let is_later = to.clone().with(Sub, low(&target)).binary(Gt, from.clone().with(Sub, low(&source)));
        let mut copy = |downward| {
            self.each_offset(count.clone(), downward, |checker, offset| {
                let (place, value) =
                    (checker.run_element(&target, &to, offset.clone()), checker.run_element(&source, &from, offset));
                vec![StatementKind::Assign(place, checker.load(value)).at(span)]
            })
        };
        out.push(match is_later.value() {
            _ if are_apart => copy(false),
            Some(is_later) => copy(is_later != 0),
            None => StatementKind::If(vec![(is_later, vec![copy(true)])], vec![copy(false)]).at(span),
        });
    }
}
