//! `.import`, `.export`, `.global` and the constructor directives.

use super::symbols::{Linkage, Role, SymbolId};
use super::token::Kind;
use super::{Assembler, Result};
use crate::isa::Cpu;
use crate::object::{AddressSize, Message, table_named};

type Size = Option<AddressSize>;

impl Assembler<'_> {
    /// `name [: size], ...`
    pub fn declarations(&mut self, default: Size, declare: fn(&mut Self, SymbolId, Size) -> Result) -> Result {
        self.each(|this| {
            let name = this.identifier()?;
            let (symbol, size) = (this.symbol_here(name), this.optional_address_size()?);
            declare(this, symbol, size.or(default))
        })
    }

    pub fn optional_address_size(&mut self) -> Result<Size> {
        if !self.accept(Kind::Colon) {
            return Ok(None);
        }
        let (position, name) = (self.token.position, self.identifier()?);
        let name = self.names.text(name);
        match (AddressSize::from_name(&name), self.settings.cpu) {
            (None, _) if name.eq_ignore_ascii_case("default") => Ok(None),
            (None, _) => Err(self.fail_at(position, "expected `zeropage`, `absolute`, `far` or `long`")),
            (Some(size), Some(cpu)) if size == AddressSize::Long || size == AddressSize::Far && cpu != Cpu::W65816 => {
                Err(self.fail_at(position, format!("this CPU has no {} addresses", size.name())))
            }
            (size, _) => Ok(size),
        }
    }

    pub fn import(&mut self, id: SymbolId, size: Size) -> Result {
        let (symbol, size) = (&self.symbols[id], size.or(Some(self.section().address_size)));
        if symbol.value.is_some() || symbol.linkage == Linkage::Export {
            return Err(self.conflict(id, "belongs to this module, so it cannot be imported"));
        }
        self.agree(id, symbol.linkage == Linkage::Private || symbol.address_size == size)?;
        self.declare(id, Linkage::Import, size);
        Ok(())
    }

    pub fn force_import(&mut self, id: SymbolId, size: Size) -> Result {
        self.symbols[id].forced = true;
        self.import(id, size)
    }

    /// An export may carry its definition: `.export name = value`.
    pub fn export(&mut self, id: SymbolId, size: Size) -> Result {
        if let Some(role) = self.assignment() {
            let value = self.expression()?;
            self.define(id, value, role)?;
        }
        let symbol = &self.symbols[id];
        self.agree(id, symbol.linkage == Linkage::Private || symbol.value.is_some() || symbol.export_size == size)?;
        self.note_use(id, self.token.position);
        self.make_export(id, size)
    }

    pub fn global(&mut self, id: SymbolId, size: Size) -> Result {
        let (symbol, import_size) = (&self.symbols[id], size.or(Some(self.section().address_size)));
        match (symbol.linkage, symbol.value) {
            (Linkage::Private, Some(_)) => self.make_export(id, size),
            (Linkage::Private, None) => {
                self.declare(id, Linkage::Global, import_size);
                self.symbols[id].export_size = size;
                Ok(())
            }
            (Linkage::Import, _) => self.agree(id, symbol.address_size == import_size),
            (_, value) => self.agree(id, symbol.export_size == size || value.is_some() && size.is_none()),
        }
    }

    /// `name [, priority]` for a known table, or else `name, table [, priority]`
    pub fn table_entry(&mut self, table: Option<usize>) -> Result {
        let name = self.identifier()?;
        let table = table.map_or_else(|| self.table_number(), Ok)?;
        let priority = self.optional(|this| this.constant_in(1..=32, "the priority"))?.unwrap_or(7) as u8;
        let id = self.symbol_here(name);
        if ![0, priority].contains(&std::mem::replace(&mut self.symbols[id].priorities[table], priority)) {
            return Err(self.conflict(id, "already has another priority"));
        }
        self.note_use(id, self.token.position);
        self.make_export(id, None)
    }

    fn table_number(&mut self) -> Result<usize> {
        self.comma()?;
        if self.token.kind != Kind::Identifier {
            return Ok(self.constant_in(0..=6, "the type")? as usize);
        }
        let name = self.identifier()?;
        table_named(&self.names.text(name))
            .ok_or_else(|| self.fail("expected `constructor`, `destructor` or `interruptor`"))
    }

    /// Gives a defined export its own size, unless it was exported with another.
    pub fn settle_export_size(&mut self, id: SymbolId) {
        let symbol = &mut self.symbols[id];
        let (Linkage::Export, Some(_), Some(size)) = (symbol.linkage, symbol.value, symbol.address_size) else {
            return;
        };
        let (exported, lines) = (*symbol.export_size.get_or_insert(size), symbol.declared_at);
        if size > exported && self.options.warning_level >= 1 {
            let name = self.names.text(self.symbols[id].name);
            self.report_for(
                lines,
                Message::warning(format!("`{name}` is {} but exported as {}", size.name(), exported.name())),
            );
        }
    }

    fn make_export(&mut self, id: SymbolId, size: Size) -> Result {
        let symbol = &mut self.symbols[id];
        if symbol.linkage == Linkage::Import || symbol.role == Role::Variable {
            return Err(self.conflict(id, "is an import or a `.set` variable, so it cannot be exported"));
        }
        (symbol.linkage, symbol.export_size) = (Linkage::Export, size);
        self.settle_export_size(id);
        Ok(())
    }

    fn declare(&mut self, id: SymbolId, linkage: Linkage, size: Size) {
        let (lines, symbol) = (self.current_lines(), &mut self.symbols[id]);
        if symbol.linkage == Linkage::Private {
            symbol.declared_at = lines;
        }
        (symbol.linkage, symbol.address_size) = (linkage, size);
    }

    fn agree(&mut self, id: SymbolId, sizes_agree: bool) -> Result {
        if sizes_agree { Ok(()) } else { Err(self.conflict(id, "was declared with another address size")) }
    }
}
