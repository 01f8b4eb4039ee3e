//! After the last line: binds the names that are still open, settles the values that can be, and completes the object.

use super::expr::{Expr, Node};
use super::segments::Pending;
use super::study::{Fault, Walk};
use super::symbols::{Linkage, Owner, Role, SymbolId};
use super::{Assembler, Assembly};
use crate::object::{
    self, AddressSize, Binary, Definition, ExprId, Hole, List, Mentions, Message, Patch, ScopeKind, Text, Value,
};
use cranelift_entity::{EntityRef, SecondaryMap};

/// What a symbol became in the object.
#[derive(Clone, Copy, Default)]
struct Entry {
    import: Option<u32>,
    export: Option<u32>,
    debug: Option<u32>,
    uses: List,
}

type Entries = SecondaryMap<SymbolId, Entry>;

impl Assembler<'_> {
    pub fn finish(mut self) -> Assembly {
        let mut entries = Entries::new();
        let steps: [fn(&mut Self, &mut Entries); 8] = [
            |this, _| this.check_closed(),
            |this, _| this.bind_symbols(),
            |this, _| this.size_symbols(),
            Self::add_imports,
            Self::settle_values,
            Self::add_assertions,
            Self::add_exports,
            Self::add_debug_symbols,
        ];
        for step in steps {
            if self.limits.errors > 0 {
                return self.output;
            }
            step(&mut self, &mut entries);
        }
        if self.limits.errors == 0 {
            self.object.has_debug_info = self.debug.enabled;
            self.debug.publish(&mut self.object, &self.segments);
            if self.options.listing {
                self.output.listing = self.write_listing();
            }
            self.output.object = Some(self.object);
        }
        self.output
    }

    /// Reports an error at a place that is no longer being read.
    fn late_error(&mut self, position: super::token::Position, message: Message) {
        let mut place = self.place(position);
        place.quote(self.sources.text(position.file), Some(position.column.into()));
        let Message { places, .. } = &message;
        self.report(Message { places: [place].into_iter().chain(places.iter().cloned()).collect(), ..message });
    }

    fn check_closed(&mut self) {
        if self.symbols.scope().parent.is_some() {
            let end = if self.symbols.scope().label.is_some() { "endproc" } else { "endscope" };
            self.late_error(self.symbols.scope().position, Message::error(format!("this scope has no `.{end}`")));
        }
        if let Some(scope) = self.symbols.scopes.values().find(|scope| scope.kind.is_none()) {
            self.late_error(
                scope.position,
                Message::error(format!("there is no scope `{}`", self.names.text(scope.name))),
            );
        }
        if let Some(position) = self.symbols.unnamed.outstanding() {
            self.late_error(position, Message::error("there are not that many unnamed labels below this line"));
        }
        if self.options.warning_level >= 1 && self.limits.errors == 0 {
            for index in 0..self.symbols.unnamed.defined.len() {
                if !self.symbols.unnamed.used.contains(&(index as u32)) {
                    self.report_for(
                        self.symbols.unnamed.defined[index].1,
                        Message::warning("nothing refers to this unnamed label"),
                    );
                }
            }
            if !self.segments.pushed.is_empty() || !self.cpu_stack.is_empty() {
                self.report(Message::warning("a `.pushseg` or `.pushcpu` is never popped"));
            }
        }
        self.leave_scope(None);
    }

    /// Newest first, as in ca65: the order decides whether an outer `.global` has become an import yet.
    fn bind_symbols(&mut self) {
        let mut bound_to = SecondaryMap::new();
        for id in self.symbols.all.keys().rev() {
            let symbol = &mut self.symbols[id];
            if symbol.linkage == Linkage::Global {
                symbol.linkage = Linkage::Import;
            }
            if self.is_open(id) && !self.symbols[id].fixed {
                bound_to[id] = self.symbols.outer_definition(id).inspect(|&outer| self.bind(id, outer));
            }
        }
        self.debug.uses.iter_mut().for_each(|(symbol, _)| *symbol = bound_to[*symbol].unwrap_or(*symbol));
        for id in self.symbols.all.keys() {
            if !self.is_open(id) || self.limits.stopped {
                continue;
            }
            let symbol = &mut self.symbols[id];
            if self.settings.auto_import && symbol.linkage == Linkage::Private {
                let size = if self.options.far_code { AddressSize::Far } else { AddressSize::Absolute };
                (symbol.linkage, symbol.address_size) = (Linkage::Import, Some(size));
                self.symbols[id].declared_at = self.current_lines();
            } else {
                self.report_undefined(id);
            }
        }
    }

    fn is_open(&self, id: SymbolId) -> bool {
        let symbol = &self.symbols[id];
        symbol.referenced && symbol.value.is_none() && symbol.stand_in.is_none() && symbol.linkage != Linkage::Import
    }

    fn bind(&mut self, id: SymbolId, outer_id: SymbolId) {
        let Ok([symbol, outer]) = self.symbols.all.get_disjoint_mut([id, outer_id]) else { return };
        symbol.stand_in = outer.value.filter(|_| outer.role == Role::Variable).or(Some(Expr::Symbol(outer_id)));
        if !std::mem::replace(&mut outer.referenced, true) {
            outer.first_use = symbol.first_use;
        }
        if std::mem::replace(&mut symbol.linkage, Linkage::Private) == Linkage::Export {
            match outer.linkage {
                Linkage::Import => {
                    let position = symbol.first_use;
                    self.late_error(position, Message::error("an import cannot be exported"));
                }
                Linkage::Export => {}
                _ => (outer.linkage, outer.export_size) = (Linkage::Export, symbol.export_size.or(outer.address_size)),
            }
        }
    }

    fn report_undefined(&mut self, id: SymbolId) {
        let (symbol, name) = (&self.symbols[id], self.names.text(self.symbols[id].name));
        let mut defined =
            self.symbols.all.values().filter(|other| other.value.is_some() || other.linkage == Linkage::Import);
        let names = defined.clone().map(|other| self.names.text(other.name));
        let hint = match (defined.any(|other| other.name == symbol.name), symbol.owner) {
            (true, Owner::Scope(_)) => "a symbol of this name is in another scope: reach it as `scope::name`".into(),
            (true, _) => "a cheap local is visible only up to the next label or `=` definition".into(),
            (false, _) => {
                object::did_you_mean(&name, names).unwrap_or("if another module defines it, `.import` it".into())
            }
        };
        let call = self.debug.uses.iter().find(|used| used.0 == id).map(|used| used.1);
        let (position, error) = (symbol.first_use, Message::error(format!("`{name}` is not defined")).hint(hint));
        let lines = self.object.add_list(call);
        let call = self.trace(lines).into_iter().filter(|place| place.line != position.line);
        self.late_error(position, error.at(call.map(|place| place.labelled("expanded from here"))));
    }

    /// Gives a size to the symbols that were defined in terms of later ones.
    fn size_symbols(&mut self) {
        for id in self.symbols.all.keys().rev() {
            let symbol = &self.symbols[id];
            let (lines, is_unused) = (symbol.declared_at, !symbol.referenced && !symbol.forced);
            if let (Some(value), None) = (symbol.value, symbol.address_size) {
                self.symbols[id].address_size =
                    self.checked(lines, |this| this.study(value)).and_then(|study| study.size);
                self.settle_export_size(id);
            }
            if is_unused && lines != List::default() && self.options.warning_level >= 2 {
                self.report_for(
                    lines,
                    Message::warning(format!("`{}` is never used", self.names.text(self.symbols[id].name))),
                );
            }
        }
        for (operand, lines) in std::mem::take(&mut self.debug.guesses) {
            if self.study(operand).is_ok_and(|study| study.size == Some(AddressSize::ZeroPage)) {
                let hint = "declare it above this line (`::name` in a nested scope), or choose with `z:` or `a:`";
                self.report_for(lines, Message::warning("this zero-page operand got absolute addressing").hint(hint));
            }
        }
    }

    fn checked<T>(&mut self, lines: List, step: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Option<T> {
        step(self).map_err(|fault| self.report_for(lines, Message::error(fault))).ok()
    }

    fn name_text(&mut self, id: SymbolId) -> Text {
        self.object.add_text(self.names.bytes(self.symbols[id].name))
    }

    fn add_imports(&mut self, entries: &mut Entries) {
        let mut uses = std::mem::take(&mut self.debug.uses);
        uses.retain(|&(id, _)| self.debug.enabled || self.symbols[id].linkage != Linkage::Private);
        uses.sort_by_key(|used| used.0);
        for of_symbol in uses.chunk_by(|a, b| a.0 == b.0) {
            entries[of_symbol[0].0].uses = self.object.add_list(of_symbol.iter().map(|used| used.1));
        }
        for id in self.symbols.all.keys().rev() {
            let symbol = &self.symbols[id];
            if symbol.linkage == Linkage::Import && (symbol.referenced || symbol.forced) {
                let address_size = symbol.address_size.unwrap_or(AddressSize::Absolute);
                let mentions = Mentions { definition: symbol.declared_at, references: entries[id].uses };
                let import = object::Import { name: self.name_text(id), address_size, mentions };
                entries[id].import = Some(self.object.imports.len() as u32);
                self.object.imports.push(import);
            }
        }
    }

    fn settle_values(&mut self, entries: &mut Entries) {
        for Pending { section, at, field, expr, lines } in std::mem::take(&mut self.segments.pending) {
            let Some(study) = self.checked(lines, |this| this.study(expr)) else { continue };
            match (study.value(), study.size) {
                (Some(value), _) if !field.holds(value) => self.report_for(lines, field.range_error(value)),
                (Some(value), _) => {
                    let bytes = &value.to_le_bytes()[..field.bytes.into()];
                    self.object.sections[section as usize].data[at as usize..][..bytes.len()].copy_from_slice(bytes);
                }
                (None, Some(size)) if size as u8 > field.bytes && !self.options.relax_checks => {
                    self.report_for(lines, too_wide(size, field));
                }
                (None, _) => {
                    let patch = self.convert(expr, lines, entries).map(|expr| Patch { field, expr, lines });
                    self.object.sections[section as usize].holes.extend(patch.map(|patch| Hole::Patch { at, patch }));
                }
            }
        }
        for section in &mut self.object.sections {
            section.holes.sort_by_key(|&(Hole::Gap { at, .. } | Hole::Patch { at, .. })| at);
        }
    }

    fn add_assertions(&mut self, entries: &mut Entries) {
        for super::directive::Assertion { expr, is_error, linker_only, message, lines } in
            std::mem::take(&mut self.assertions)
        {
            let value = if linker_only {
                None
            } else {
                self.checked(lines, |this| this.study(expr)).and_then(|study| study.value())
            };
            if value == Some(0) {
                let text = self.names.text(message).into_owned();
                self.report_for(lines, if is_error { Message::error(text) } else { Message::warning(text) });
            } else if let Some(expr) = value.is_none().then(|| self.convert(expr, lines, entries)).flatten() {
                let message = self.object.add_text(self.names.bytes(message));
                self.object.assertions.push(object::Assertion { expr, is_error, linker_only, message, lines });
            }
        }
    }

    fn definition(&mut self, id: SymbolId, entries: &Entries) -> Option<Definition> {
        let symbol = &self.symbols[id];
        let (expr, lines) = (symbol.value.unwrap_or(Expr::Symbol(id)), symbol.declared_at);
        let (is_label, size, address_size) =
            (symbol.role == Role::Label, symbol.size, symbol.address_size.unwrap_or(AddressSize::Absolute));
        let value = match self.checked(lines, |this| this.study(expr))?.value() {
            Some(value) => Value::Constant(value as u32),
            None => Value::Expr(self.convert(expr, lines, entries)?),
        };
        let mentions = Mentions { definition: lines, references: entries[id].uses };
        Some(Definition { name: self.name_text(id), address_size, value, is_label, size, mentions })
    }

    fn add_exports(&mut self, entries: &mut Entries) {
        for id in self.symbols.all.keys().rev() {
            if self.symbols[id].linkage == Linkage::Export
                && let Some(mut definition) = self.definition(id, entries)
            {
                definition.address_size = self.symbols[id].export_size.unwrap_or(definition.address_size);
                entries[id].export = Some(self.object.exports.len() as u32);
                self.object.exports.push(object::Export { definition, priorities: self.symbols[id].priorities });
            }
        }
    }

    fn add_debug_symbols(&mut self, entries: &mut Entries) {
        if !self.debug.enabled {
            return;
        }
        let is_shown = |id: &SymbolId| {
            self.symbols[*id].value.is_some() || self.symbols[*id].referenced && entries[*id].import.is_some()
        };
        let shown: Vec<_> = self.symbols.all.keys().rev().filter(is_shown).collect();
        shown.iter().zip(0..).for_each(|(&id, index)| entries[id].debug = Some(index));
        for id in shown {
            let Some(definition) = self.definition(id, entries) else { return };
            let (owner, Entry { import, export, .. }) = (self.symbols[id].owner, entries[id]);
            let parent = if let Owner::After(parent) = owner { entries[parent].debug } else { None };
            let (owner, is_cheap_local) = (parent.unwrap_or(self.scope_index(owner)), parent.is_some());
            self.object.symbols.push(object::DebugSymbol { definition, owner, is_cheap_local, import, export });
        }
        for scope in self.symbols.scopes.values() {
            let (name, kind) =
                (self.object.add_text(self.names.bytes(scope.name)), scope.kind.unwrap_or(ScopeKind::Scope));
            let (parent, label) =
                (scope.parent.unwrap_or_default().index() as u32, scope.label.and_then(|label| entries[label].debug));
            self.object.scopes.push(object::Scope {
                name,
                kind,
                parent,
                level: scope.level,
                size: scope.size,
                label,
                spans: scope.spans,
            });
        }
        for (symbol, scope, name, position) in std::mem::take(&mut self.debug.source_symbols) {
            let id = if symbol.is_function {
                self.symbols.scopes[scope].label
            } else {
                name.and_then(|name| self.symbols.nearest(scope, name))
            };
            if id.is_none() && name.is_some() {
                self.late_error(position, Message::error("the assembly symbol of this `.dbg` does not exist"));
            }
            self.object
                .source_symbols
                .push(object::SourceSymbol { symbol: id.and_then(|id| entries[id].debug), ..symbol });
        }
    }

    /// Copies an expression into the object, with its symbols written out.
    fn convert(&mut self, expr: Expr, lines: List, entries: &Entries) -> Option<ExprId> {
        let mut walk = Walk::default();
        let converted = self.checked(lines, |this| this.convert_part(expr, 0, &mut walk, entries));
        self.spend(walk.steps as usize * 4).ok().and(converted)
    }

    fn convert_part(&mut self, expr: Expr, depth: u32, walk: &mut Walk, entries: &Entries) -> Result<ExprId, Fault> {
        walk.step(depth)?;
        let mut part = |this: &mut Self, expr| this.convert_part(expr, depth + 1, walk, entries);
        let converted = match self.symbols.resolve(expr) {
            // An object holds 32 bits of a literal, and a linker that is fed from memory must see no more.
            Expr::Number(value) => object::Expr::Literal((value as i32).into()),
            Expr::Address { section, offset: 0 } => object::Expr::Section(section),
            Expr::Address { section, offset } => {
                let start = self.object.exprs.push(object::Expr::Section(section));
                object::Expr::Binary(Binary::Add, start, self.object.exprs.push(object::Expr::Literal(offset.into())))
            }
            Expr::Unnamed(index) => return part(self, self.symbols.unnamed.defined[index as usize].0),
            Expr::Symbol(id) => match self.symbols[id].value {
                Some(value) => return part(self, value),
                None => object::Expr::Import(entries[id].import.ok_or("a symbol in this expression is not defined")?),
            },
            Expr::Node(node) => match self.nodes[node as usize] {
                Node::Unary(operator, operand) => object::Expr::Unary(operator, part(self, operand)?),
                Node::Binary(operator, left, right) => {
                    object::Expr::Binary(operator, part(self, left)?, part(self, right)?)
                }
            },
        };
        Ok(self.object.exprs.push(converted))
    }
}

fn too_wide(size: AddressSize, field: object::Field) -> Message {
    if field.signed {
        return Message::error("range error: a branch can reach only a label of its own segment and module")
            .hint("use `jmp`");
    }
    let hint = match field.bytes {
        1 => "take one byte of it with `<` or `>`, or declare it with `.importzp` or in `.zeropage`",
        _ => "take its low 16 bits with `.loword(...)`, or force a far operand with `f:`",
    };
    let room = ["one byte", "two bytes", "three bytes"][usize::from(field.bytes) - 1];
    Message::error(format!("range error: this address is {}, and only {room} can go here", size.name())).hint(hint)
}
