//! Values that are known before the program runs, and their bytes in ROM.

use super::Checker;
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::syntax::ast;

impl Checker<'_> {
    pub(super) fn require_constant(&mut self, value: Expr) -> Expr {
        if value.is_constant() || self.static_address(&value).is_some() {
            return value;
        }
        let hint = "build it from literals, scalar constants and operators";
        self.error(3067, value.span, format!("{} is not a constant", self.quote(value.span)), hint)
    }

    /// A constant of the same base type as `like`, which need not fit its bounds.
    pub(super) fn ordinal_constant(&mut self, syntax: &ast::Expr, like: TypeId) -> Option<Int> {
        let value = self.expression(syntax, Some(like));
        let value = self.comparable(value, like);
        self.require_constant(value).value()
    }

    pub(super) fn scalar_constant(&mut self, syntax: &ast::Expr, ty: TypeId) -> Expr {
        let value = self.expression(syntax, Some(ty));
        let value = self.require_constant(value);
        let value = self.convert(value, ty);
        // A check that could only fail is better made now.
        if value.is_constant() || self.static_address(&value).is_some() { value } else { self.does_not_fit(&value, ty) }
    }

    /// The variable (if any) and the offset that a pointer always holds.
    fn static_address(&self, value: &Expr) -> Option<(Option<VariableId>, i32)> {
        match &value.kind {
            ExprKind::Const(address) => Some((None, *address as i32)),
            ExprKind::Expose(inner) => self.static_address(inner),
            ExprKind::Address(place, _) => match (&place.root, &place.subscripts[..]) {
                (&Root::Variable(id), []) if self.tree.variables[id].owner().is_none() => {
                    Some((Some(id), place.offset))
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn data(&mut self, syntax: &ast::Expr, ty: TypeId) -> Data {
        let mut data = Data::from(vec![0; self.types()[ty].size as usize]);
        self.write_data(syntax, ty, &mut data, 0);
        data
    }

    fn write_data(&mut self, syntax: &ast::Expr, ty: TypeId, data: &mut Data, at: usize) {
        let (span, size) = (syntax.span, self.types()[ty].size as usize);
        match (self.kind(ty), &syntax.kind) {
            (Kind::Error, _) => {}
            (&Kind::Array(index, element), ast::ExprKind::List(items)) => {
                let ((low, high), stride) = (self.types().bounds(index), self.types()[element].size as usize);
                let count = (high - low + 1) as usize;
                if items.len() != count {
                    let message = format!("the array has {count} elements, but {} are given", items.len());
                    self.error(4028, span, message, "give one value for each element, or change the bounds");
                }
                for (number, item) in items.iter().take(count).enumerate() {
                    self.write_data(item, element, data, at + number * stride);
                }
            }
            (Kind::Record(_), ast::ExprKind::List(items)) if items.is_empty() => {}
            (Kind::Record(_), ast::ExprKind::Record(fields)) => {
                let mut given = rustc_hash::FxHashSet::default();
                for (name, value) in fields {
                    if !given.insert(&name.key) {
                        self.error(4019, name.span, format!("{} is given twice", self.quote(name.span)), "remove one");
                    } else if let Some((offset, ty)) = self.field(ty, name) {
                        self.write_data(value, ty, data, at + offset as usize);
                    }
                }
            }
            _ if self.types().is_structured(ty) => {
                let value = self.expression(syntax, Some(ty));
                let part = self.structured_data(value, ty);
                let length = part.bytes.len().min(size);
                data.bytes[at..at + length].copy_from_slice(&part.bytes[..length]);
                data.pointers.extend(part.pointers.iter().map(|&(from, to, offset)| (from + at as u32, to, offset)));
            }
            _ => {
                let value = self.scalar_constant(syntax, ty);
                match self.static_address(&value).unwrap_or_default() {
                    (Some(variable), offset) => data.pointers.push((at as u32, variable, offset)),
                    (None, number) => data.bytes[at..at + size].copy_from_slice(&number.to_le_bytes()[..size]),
                }
            }
        }
    }

    /// Text, a set, or the name of another structured constant.
    fn structured_data(&mut self, value: Expr, ty: TypeId) -> Data {
        if let (&Kind::String(capacity), Some(text)) = (self.kind(ty), self.literal_text(&value)) {
            if text.len() > capacity.into() {
                self.does_not_fit(&value, ty);
            }
            return [&[text.len() as u8], &text[..]].concat().into();
        }
        let span = value.span;
        let Some(place) = self.structured(value, ty) else { return Data::default() };
        if let (Root::Variable(id), 0, []) = (&place.root, place.offset, &place.subscripts[..])
            && let Variable { storage: Storage::Rom(data), ty: whole, .. } = &self.tree.variables[*id]
            && *whole == place.ty
        {
            return data.clone();
        }
        self.require_constant(self.load(Place { span, ..place }));
        Data::default()
    }
}
