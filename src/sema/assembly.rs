//! The Pascal names in `asm` blocks.

use super::Checker;
use super::scope::Meaning;
use super::tree::*;
use super::types::TypeId;
use crate::syntax::ast::{self, Name};

impl Checker<'_> {
    pub(super) fn assembly(&mut self, pieces: &[ast::AsmPiece]) -> Vec<AsmPiece> {
        let mut out = Vec::new();
        for piece in pieces {
            match piece {
                ast::AsmPiece::Text(text) => out.push(AsmPiece::Text(text.clone())),
                ast::AsmPiece::Path(path) => self.operand(&path[0], &path[1..], &mut out),
            }
        }
        out
    }

    /// A name that Pascal does not know is the assembler's.
    fn operand(&mut self, name: &Name, fields: &[Name], out: &mut Vec<AsmPiece>) {
        let text = |number: Int| AsmPiece::Text(if number < 0 { format!("({number})") } else { number.to_string() });
        let meaning = self.lookup(name).map(|meaning| match meaning {
            Meaning::Routine(id) if let Some(result) = self.result_of(id) => Meaning::Variable(result),
            other => other,
        });
        match (meaning, fields) {
            (Some(Meaning::Constant(constant)), []) if let Some(value) = constant.value() => out.push(text(value)),
            (Some(Meaning::Type(ty)), [_, ..]) => out.push(text(self.field_offset(ty, fields).into())),
            (Some(Meaning::Variable(id)), _) => {
                let (offset, routine) = (self.field_offset(self.tree.variables[id].ty, fields), self.context.routine);
                let variable = &mut self.tree.variables[id];
                (variable.assigned, variable.escapes) = (true, true);
                variable.volatile = !matches!(variable.storage, Storage::Rom(_));
                let owner = variable.owner();
                if owner.is_some_and(|owner| self.tree.routines[owner].directives.recursive) {
                    self.error(
                        3074,
                        name.span,
                        "assembly cannot reach a recursive routine's variable",
                        "copy it to a global",
                    );
                } else if owner.is_some_and(|owner| owner != routine) {
                    self.error(
                        3074,
                        name.span,
                        "assembly cannot reach an outer routine's variable",
                        "copy it to a local",
                    );
                }
                match offset {
                    0 => out.push(AsmPiece::Variable(id)),
                    _ => out.extend([AsmPiece::Variable(id), AsmPiece::Text(format!("+{offset}"))]),
                }
            }
            (Some(Meaning::Routine(id)), []) if self.tree.routines[id].parent.is_none() => {
                self.tree.routines[id].named_by_assembly = true;
                out.push(AsmPiece::Routine(id));
            }
            (Some(Meaning::Constant(_) | Meaning::Place(_) | Meaning::Pool(_) | Meaning::Routine(_)), _) => {
                let hint = "it can name variables and their fields, numeric constants and top-level routines";
                self.error(3074, name.span, format!("assembly cannot use {}", self.quote(name.span)), hint);
            }
            _ => out.push(AsmPiece::Text(self.spelling(name.span.to(fields.last().unwrap_or(name).span)))),
        }
    }

    fn field_offset(&mut self, ty: TypeId, fields: &[Name]) -> i32 {
        let step = |(total, ty), name| self.field(ty, name).map(|(offset, ty)| (total + offset, ty));
        fields.iter().try_fold((0, ty), step).map_or(0, |found| found.0)
    }
}
