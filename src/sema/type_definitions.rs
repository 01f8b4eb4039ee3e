//! From the syntax of a type to the type.

use super::Checker;
use super::scope::Meaning;
use super::tree::{Expr, Int};
use super::types::{Field, Kind, Type, TypeId, within};
use crate::diag::{Diagnostic, Span};
use crate::syntax::MAX_NESTING;
use crate::syntax::ast::{self, Name, TypeKind};
use indexmap::IndexMap;

/// The processor's whole address space.
const MAX_SIZE: Int = 0x10000;
/// Keeps the offsets of elements within 32 bits, however arrays nest.
const MAX_BIAS: Int = 1 << 22;

impl Checker<'_> {
    pub(super) fn type_declaration(&mut self, name: &Name, syntax: &ast::Type) {
        let ty = self.type_or_pool(syntax);
        if ty != TypeId::ERROR && !matches!(syntax.kind, TypeKind::Named { .. }) {
            self.tree.types[ty].name = self.spelling(name.span);
        }
        self.define(name, Meaning::Type(ty));
        self.settle_types();
    }

    pub(super) fn settled_type(&mut self, syntax: &ast::Type) -> TypeId {
        let ty = self.ty(syntax);
        self.settle_types();
        ty
    }

    /// Finishes the pointer and procedural types, once no type that they could mention is half defined.
    pub(super) fn settle_types(&mut self) {
        if self.context.types > 0 {
            return;
        }
        self.context.types += 1;
        let mut routines = Vec::new();
        while let Some((id, syntax)) = self.unsettled.pop() {
            match syntax {
                TypeKind::Pointer(target) => self.tree.types[id].kind = Kind::Pointer(Some(self.ty(&target))),
                TypeKind::Routine(heading) => routines.push((id, self.signature(&heading))),
                _ => {}
            }
        }
        // Signatures are compared, so all their pointers must be known first.
        for (id, signature) in routines.into_iter().rev() {
            let span = self.tree.routines[self.context.routine].span;
            self.tree.types[id].kind = Kind::Routine(Some(self.procedural_type(signature, span).1));
        }
        self.context.types -= 1;
    }

    pub(super) fn ty(&mut self, syntax: &ast::Type) -> TypeId {
        let ty = self.type_or_pool(syntax);
        if let Kind::Pool(_) = self.kind(ty) {
            let hint = "declare it as a global variable, and pass or store its slots or handles";
            return self.error(4035, syntax.span, "a pool cannot be passed, or be part of something", hint).ty;
        }
        ty
    }

    pub(super) fn type_or_pool(&mut self, syntax: &ast::Type) -> TypeId {
        let span = syntax.span;
        self.context.types += 1;
        let ty = match &syntax.kind {
            TypeKind::Error => None,
            TypeKind::Named { unit, name } => self.named_type(unit.as_ref(), name),
            TypeKind::Subrange(low, high) => self.subrange(low, high, span),
            TypeKind::Enum(members) => self.enumeration(members, span),
            TypeKind::Array(indexes, _) if indexes.is_empty() => {
                self.report(Diagnostic::unsupported("dynamic arrays", "give it bounds: `array[0..9] of`").at(span));
                None
            }
            TypeKind::Array(indexes, element) => {
                let indexes: Vec<_> = indexes.iter().map(|index| (self.ty(index), index.span)).collect();
                let element = self.ty(element);
                indexes.into_iter().rev().try_fold(element, |element, (index, span)| self.array(index, element, span))
            }
            TypeKind::Record(groups) => self.record(groups, span),
            TypeKind::Set(element) => self.set_type(element),
            TypeKind::String(capacity) => self.string_type(capacity),
            TypeKind::Pool(capacity, element) => self.pool_type(capacity, element),
            TypeKind::Handle(pool) => self.handle_type(pool),
            TypeKind::Pointer(_) => Some(self.unsettled_type(syntax, Kind::Pointer(None), 2)),
            TypeKind::Routine(_) => Some(self.unsettled_type(syntax, Kind::Routine(None), 1)),
        };
        self.context.types -= 1;
        ty.unwrap_or(TypeId::ERROR)
    }

    /// The name of a type that has none is its text.
    fn anonymous(&self, span: Span) -> String {
        self.quote(span).trim_matches('`').to_owned()
    }

    fn unsettled_type(&mut self, syntax: &ast::Type, kind: Kind, size: u32) -> TypeId {
        let ty = Type::new(self.anonymous(syntax.span), kind, size);
        let id = self.tree.types.add(ty);
        self.unsettled.push((id, syntax.kind.clone()));
        id
    }

    pub(super) fn type_error(&mut self, code: u16, span: Span, message: &str, hint: &str) -> Option<TypeId> {
        self.error(code, span, message, hint);
        None
    }

    fn named_type(&mut self, unit: Option<&Name>, name: &Name) -> Option<TypeId> {
        let meaning = match unit {
            Some(unit) => self.unit_scope(unit).and_then(|unit| self.lookup_in(unit, name)),
            None => self.lookup_type(name),
        };
        match meaning {
            Some(Meaning::Type(ty)) => return Some(ty),
            Some(Meaning::Error) => {}
            _ => _ = self.unknown(name, 4001, "type"),
        }
        None
    }

    fn subrange(&mut self, low: &ast::Expr, high: &ast::Expr, span: Span) -> Option<TypeId> {
        let low = self.ordinal(low, None);
        let base = self.types().base(low.ty);
        let high = self.ordinal_constant(high, base.unwrap_or(TypeId::ERROR));
        let (low, high) = (self.require_constant(low).value()?, high?);
        if high < low {
            return self.type_error(4014, span, "the upper bound lies below the lower", "write the lower bound first");
        }
        let ty = self.ordinal_type(span, base?, low, high)?;
        Some(self.tree.types.add(ty))
    }

    fn ordinal_type(&mut self, span: Span, base: TypeId, low: Int, high: Int) -> Option<Type> {
        if ![TypeId::LONGINT, TypeId::LONGWORD].iter().any(|&ty| within((low, high), self.types().bounds(ty))) {
            self.type_error(4003, span, "these values need more than 32 bits", "keep them within `longint`")?;
        }
        Some(Type::ordinal(self.anonymous(span), base, low, high))
    }

    fn enumeration(&mut self, members: &[(Name, Option<ast::Expr>)], span: Span) -> Option<TypeId> {
        let id = self.tree.types.next_id();
        self.tree.types.add(Type::ordinal("enum", id, 0, 0));
        let (mut low, mut high, mut next) = (Int::MAX, Int::MIN, 0);
        for (name, value) in members {
            let value = value.as_ref().and_then(|value| self.ordinal_constant(value, TypeId::INTEGER)).unwrap_or(next);
            (low, high, next) = (low.min(value), high.max(value), value + 1);
            self.define(name, Meaning::Constant(Expr::constant(value, id, name.span)));
        }
        self.tree.types[id] = self.ordinal_type(span, id, low, high)?;
        Some(id)
    }

    pub(super) fn array(&mut self, index: TypeId, element: TypeId, span: Span) -> Option<TypeId> {
        if index == TypeId::ERROR || element == TypeId::ERROR {
            return None;
        } else if self.types().base(index).is_none() {
            return self.type_error(4011, span, "this type cannot index an array", "use a range or an enum");
        }
        let ((low, high), inner) = (self.types().bounds(index), &self.types()[element]);
        let name = format!("array[{}] of {:.60}", self.types()[index].name, inner.name);
        let (size, depth) = ((high - low + 1) * Int::from(inner.size), inner.depth);
        if size <= MAX_SIZE && low.abs().max(high.abs()) * Int::from(inner.size.max(1)) > MAX_BIAS {
            return self.type_error(4014, span, "these bounds lie too far from zero", "start the array nearer to 0");
        }
        self.structure(name, Kind::Array(index, element), size, depth, span)
    }

    fn record(&mut self, groups: &[ast::Group], span: Span) -> Option<TypeId> {
        let (mut fields, mut size, mut depth) = (IndexMap::new(), 0, 0);
        for group in groups {
            let ty = self.ty(&group.ty);
            for name in &group.names {
                let field = Field { name: self.spelling(name.span), offset: size as u32, ty };
                if fields.insert(name.key.clone(), field).is_some() {
                    let message = format!("the field {} is declared twice", self.quote(name.span));
                    self.error(4019, name.span, message, "rename one of them; names ignore letter case");
                }
                size += Int::from(self.types()[ty].size);
            }
            depth = depth.max(self.types()[ty].depth);
        }
        self.structure("record".to_owned(), Kind::Record(fields), size, depth, span)
    }

    fn structure(&mut self, name: String, kind: Kind, size: Int, inner_depth: u32, span: Span) -> Option<TypeId> {
        if size > MAX_SIZE {
            let message = format!("this type takes {size} bytes, more than the processor can address");
            return self.type_error(5003, span, &message, "make it smaller, or split it");
        } else if inner_depth >= MAX_NESTING {
            self.report(Diagnostic::too_deep("this type", MAX_NESTING).at(span));
            return None;
        }
        Some(self.tree.types.add(Type { depth: inner_depth + 1, ..Type::new(name, kind, size as u32) }))
    }

    fn set_type(&mut self, syntax: &ast::Type) -> Option<TypeId> {
        let element = Some(self.ty(syntax)).filter(|&ty| ty != TypeId::ERROR)?;
        if self.types().base(element).is_none() || !within(self.types().bounds(element), (0, 255)) {
            let hint = "use an enum, `char` or a range within 0..255";
            return self.type_error(4027, syntax.span, "a set cannot hold this type", hint);
        }
        Some(self.tree.types.set_of(element))
    }

    fn string_type(&mut self, capacity: &ast::Expr) -> Option<TypeId> {
        match u8::try_from(self.ordinal_constant(capacity, TypeId::INTEGER)?) {
            Ok(capacity @ 1..) => Some(self.tree.types.string(capacity)),
            _ => self.type_error(4003, capacity.span, "a string holds 1 to 255 characters", "use an array of `char`"),
        }
    }
}
