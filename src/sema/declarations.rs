//! Declaring a scope's names, and resolving its constants and variables.

use super::Checker;
use super::scope::{Entry, EntryId, Meaning, State};
use super::tree::*;
use super::types::{Kind, TypeId};
use crate::diag::{Diagnostic, Span};
use crate::syntax::ast::{self, Declaration, Name, TypeKind};
use crate::target::Target;
use crate::target::pascal::saves::Persistent;
use std::sync::Arc;

/// The names that a declaration introduces, each with the enum that it is a member of.
fn declared(declaration: &Declaration) -> Vec<(&Name, Option<Span>)> {
    let (names, ty) = match declaration {
        Declaration::Constant { name, ty, .. } => (std::slice::from_ref(name), ty.as_ref()),
        Declaration::Type { name, ty } => (std::slice::from_ref(name), Some(ty)),
        Declaration::Variables(variables) => (&variables.names[..], Some(&variables.ty)),
        Declaration::Routine(routine) => (std::slice::from_ref(&routine.name), None),
    };
    let mut all: Vec<_> = names.iter().map(|name| (name, None)).collect();
    let mut types = Vec::from_iter(ty);
    while let Some(ty) = types.pop() {
        match &ty.kind {
            TypeKind::Enum(members) => all.extend(members.iter().map(|member| (&member.0, Some(ty.span)))),
            TypeKind::Array(indexes, element) => types.extend(indexes.iter().chain([&**element]).rev()),
            TypeKind::Record(groups) => types.extend(groups.iter().rev().map(|group| &group.ty)),
            TypeKind::Set(element) | TypeKind::Pool(_, element) => types.push(element),
            _ => {}
        }
    }
    all
}

impl Checker<'_> {
    /// Declares and resolves everything but the bodies of routines.
    pub(super) fn declarations(&mut self, declarations: &[Arc<Declaration>]) {
        for first in self.declare_all(declarations) {
            if let State::Waiting(declaration) = self.names.entries[first].state.clone() {
                self.resolve(&declaration);
            }
        }
        self.check_handle_types();
    }

    /// Returns the first entry of each declaration.
    pub(super) fn declare_all(&mut self, declarations: &[Arc<Declaration>]) -> Vec<EntryId> {
        let mut firsts = Vec::new();
        for declaration in declarations {
            if self.completes_heading(declaration) {
                continue;
            }
            firsts.push(self.names.entries.next_key());
            for (name, member_of) in declared(declaration) {
                let is_own = member_of.is_none();
                let entry = Entry {
                    span: name.span,
                    state: State::Waiting(declaration.clone()),
                    is_type: is_own && matches!(**declaration, Declaration::Type { .. }),
                    is_ordered: is_own
                        && matches!(**declaration, Declaration::Constant { .. } | Declaration::Variables(_)),
                    exported: false,
                    used: !is_own,
                };
                let twin = self.own_entry(name).map(|twin| self.names.entries[twin].span);
                let repeats = twin.zip(member_of).is_some_and(|(twin, list)| twin.file == list.file && twin > list);
                self.declare(name, entry, if repeats { 4015 } else { 3004 });
            }
            self.note_heading(declaration);
        }
        firsts
    }

    pub(super) fn resolve(&mut self, declaration: &Declaration) {
        let ids: Vec<_> = declared(declaration).iter().filter_map(|declared| self.entry_of(declared.0)).collect();
        ids.iter().for_each(|&id| self.names.entries[id].state = State::Resolving);
        self.context.declarations += 1;
        match declaration {
            Declaration::Constant { name, ty, value, directives } => {
                self.constant(name, ty.as_ref(), value, directives);
                if directives.iter().any(|directive| directive.word.key == "default") {
                    self.override_default(name);
                }
            }
            Declaration::Type { name, ty } => self.type_declaration(name, ty),
            Declaration::Variables(variables) => self.variables(variables),
            Declaration::Routine(routine) => {
                let id = self.routine_heading(routine);
                self.define(&routine.name, id.map_or(Meaning::Error, Meaning::Routine));
            }
        }
        self.context.declarations -= 1;
        for id in ids {
            if let state @ State::Resolving = &mut self.names.entries[id].state {
                *state = State::Resolved(Meaning::Error);
            }
        }
    }

    fn constant(&mut self, name: &Name, ty: Option<&ast::Type>, value: &ast::Expr, directives: &[ast::Directive]) {
        let Directives { bank, public, .. } =
            self.directives(name, directives, &["bank", "public", "cdecl", "default"]);
        let value = match ty.map(|ty| self.settled_type(ty)) {
            Some(TypeId::ERROR) => return,
            Some(ty) if self.types().is_structured(ty) => {
                let table = Variable::new(
                    self.spelling(name.span),
                    name.span,
                    ty,
                    Role::Declared,
                    Storage::Rom(Data::default()),
                );
                let table = self.tree.variables.push(Variable { bank, export: public, ..table });
                self.define(name, Meaning::Variable(table));
                self.tree.variables[table].storage = Storage::Rom(self.data(value, ty));
                return;
            }
            Some(ty) => self.scalar_constant(value, ty),
            None => {
                let value = self.expression(value, None);
                self.require_constant(value)
            }
        };
        if directives.iter().any(|directive| directive.word.key != "default") {
            let hint = "only an array, a record or a string can be pinned or public";
            self.error(3066, name.span, "a scalar constant is in no bank, and has no address", hint);
        }
        // A constant of this type reserves its slot, which is use enough.
        if let (TypeId::SPRITE, Some(id)) = (value.ty, self.entry_of(name)) {
            self.names.entries[id].used = true;
        }
        self.define(name, Meaning::Constant(value));
    }

    fn variables(&mut self, declaration: &ast::Variables) {
        let ty = self.type_or_pool(&declaration.ty);
        self.settle_types();
        if let Kind::Pool(items) = *self.kind(ty) {
            return self.pool_variables(declaration, items);
        }
        let has_own = declaration.absolute.is_some() || declaration.directives.iter().any(|d| d.symbol.is_some());
        if let ([_, second, ..], true) = (&declaration.names[..], has_own || declaration.value.is_some()) {
            self.error(3066, second.span, "a value, address or symbol is for one variable", "declare them one by one");
        }
        let address = declaration.absolute.as_ref().map(|address| self.expression(address, None));
        for name in &declaration.names {
            let allowed = ["external", "public", "cdecl", "volatile", "zeropage", "persistent"];
            let directives = self.directives(name, &declaration.directives, &allowed);
            let is_local = self.context.in_routine && directives.public.is_none();
            let storage = match (address.clone(), directives.external) {
                (Some(Expr { kind: ExprKind::Load(place), .. }), _) => {
                    let overlay = self.overlay(*place, ty);
                    self.define(name, overlay);
                    continue;
                }
                (Some(address), _) => Storage::Absolute(self.absolute_address(address, ty)),
                (None, Some(symbol)) => Storage::External(symbol),
                (None, None) if is_local => Storage::Local(self.context.routine),
                (None, None) => Storage::Global,
            };
            let mut variable = Variable::new(self.spelling(name.span), name.span, ty, Role::Declared, storage);
            variable.volatile |= directives.volatile || directives.public.is_some();
            variable.zero_page = directives.zero_page;
            variable.export = directives.public;
            let id = self.tree.variables.push(variable);
            self.define(name, Meaning::Variable(id));
            if directives.persistent {
                self.make_persistent(id, name);
            }
            if let Some(value) = &declaration.value {
                self.initial_value(id, value);
            }
        }
    }

    /// The runtime loads and saves the variable through a symbol.
    fn make_persistent(&mut self, id: VariableId, name: &Name) {
        let Variable { ty, span, ref storage, ref export, zero_page, .. } = self.tree.variables[id];
        if *storage != Storage::Global || export.is_some() || zero_page {
            let hint = "declare it outside any routine, without `absolute`, `external`, `public` or `zeropage`";
            return drop(self.error(3066, span, "this variable cannot be persistent", hint));
        }
        let saved = Persistent { name: name.key.to_string(), span, size: self.types()[ty].size };
        let variable = &mut self.tree.variables[id];
        (variable.export, variable.volatile, variable.assigned) = (Some(saved.symbol()), true, true);
        self.nes.usage.persistent.push(saved);
    }

    fn absolute_address(&mut self, address: Expr, ty: TypeId) -> u32 {
        let span = address.span;
        let address = self.convert(address, TypeId::INTEGER);
        let address = self.require_constant(address).value().unwrap_or(0);
        let (last, end) = (self.options.target.last_address, address + Int::from(self.types()[ty].size));
        if !(0..=last.into()).contains(&address) || end > (address | 0xFFFF) + 1 {
            let banks = if last > 0xFFFF { ", and a variable stays within one bank" } else { "" };
            self.error(
                4003,
                span,
                "the variable does not fit at this address",
                format!("addresses run from $0000 to ${last:X}{banks}"),
            );
        }
        // The SNES's first 8 KiB of work RAM have short addresses too, which the compiler's own variables go by.
        (if (0x7E_0000..0x7E_2000).contains(&address) && end <= 0x7E_2000 { address & 0xFFFF } else { address }) as u32
    }

    /// `absolute Other`
    fn overlay(&mut self, place: Place, ty: TypeId) -> Meaning {
        if matches!((&place.root, &place.subscripts[..]), (Root::Variable(_), [])) {
            return Meaning::Place(self.viewed_as(place, ty));
        }
        self.error(3067, place.span, "this place has no fixed address", "name a variable, or give an address");
        Meaning::Error
    }

    fn initial_value(&mut self, variable: VariableId, value: &ast::Expr) {
        self.tree.variables[variable].assigned = true;
        let Variable { ty, span, ref storage, ref name, .. } = self.tree.variables[variable];
        let (starts_as_zero, name) = (*storage == Storage::Global, format!("{name}_initial"));
        let place = self.variable_place(variable, span);
        let store = if self.types().is_structured(ty) {
            let data = self.data(value, ty);
            if starts_as_zero && data.pointers.is_empty() && data.bytes.iter().all(|&byte| byte == 0) {
                return;
            }
            StatementKind::Copy(place, self.rom(&name, data, ty, span))
        } else {
            let value = self.scalar_constant(value, ty);
            if starts_as_zero && value.value() == Some(0) {
                return;
            }
            StatementKind::Assign(place, value)
        };
        self.initial_values.push(store.at(span));
    }

    pub(super) fn publish_variable(&mut self, id: VariableId) {
        let Variable { ref name, span, ref storage, ref export, .. } = self.tree.variables[id];
        if export.is_none() && matches!(storage, Storage::Global | Storage::Rom(_)) {
            let (is_ram, symbol) = (*storage == Storage::Global, name.clone());
            self.claim_symbol(&symbol, span);
            self.tree.variables[id].export = Some(symbol);
            self.tree.variables[id].volatile = is_ram;
        }
    }

    pub(super) fn directives(&mut self, name: &Name, list: &[ast::Directive], allowed: &[&str]) -> Directives {
        let has = |word: &str| list.iter().find(|directive| directive.word.key == word);
        for ast::Directive { word, symbol, .. } in list {
            if !allowed.contains(&&*word.key) {
                let hint = self.suggest(word, allowed.iter(), &format!("nespc knows {}", allowed.join(", ")));
                self.error(2104, word.span, format!("nespc has no directive {} here", self.quote(word.span)), hint);
            } else if symbol.is_some() && !matches!(&*word.key, "external" | "public") {
                self.error(3066, word.span, "this directive takes no `name`", "put it after `external` or `public`");
            }
        }
        for (first, second) in [("external", "public"), ("external", "interrupt"), ("inline", "noinline")] {
            if let (Some(_), Some(clash)) = (has(first), has(second)) {
                self.error(3066, clash.word.span, format!("`{first}` and `{second}` exclude each other"), "keep one");
            }
        }
        let default = format!("{}{}", if has("cdecl").is_some() { "_" } else { "" }, self.spelling(name.span));
        let symbol = |directive: &ast::Directive| directive.symbol.clone().unwrap_or(default.clone());
        let (external, public) = (has("external").map(symbol), has("public").or(has("interrupt")).map(symbol));
        external.iter().for_each(|symbol| self.check_symbol(symbol, name.span));
        public.iter().for_each(|symbol| self.claim_symbol(symbol, name.span));
        if let Some(id) = self.own_entry(name).filter(|_| public.is_some() || has("test").is_some()) {
            self.names.entries[id].used = true;
        }
        // The runtime calls its hooks from interrupts.
        let is_hook =
            public.as_ref().is_some_and(|symbol| Target::is_runtime_symbol(symbol) && symbol.ends_with("_hook"));
        Directives {
            external,
            public,
            cdecl: has("cdecl").is_some(),
            inline: has("inline").is_some(),
            hot: has("hot").is_some(),
            waits: has("waits").is_some(),
            noinline: has("noinline").is_some(),
            recursive: has("recursive").is_some(),
            interrupt: is_hook || has("interrupt").is_some(),
            test: has("test").is_some(),
            volatile: has("volatile").is_some(),
            zero_page: has("zeropage").is_some(),
            persistent: has("persistent").is_some(),
            bank: has("bank").map_or(Bank::Any, |pin| pin.bank),
        }
    }

    fn check_symbol(&mut self, symbol: &str, span: Span) {
        let is_word = symbol.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
        let is_register = matches!(&*symbol.to_lowercase(), "a" | "x" | "y");
        if !is_word || is_register || symbol.bytes().next().is_none_or(|first| first.is_ascii_digit()) {
            let hint = "give it `name 'symbol'`, of ASCII letters, digits and `_`, and not a register's name";
            self.error(3068, span, format!("`{}` cannot be an assembly symbol", symbol.escape_debug()), hint);
        }
    }

    pub(super) fn claim_symbol(&mut self, symbol: &str, span: Span) {
        self.check_symbol(symbol, span);
        if let Some(first) = self.symbols.insert(symbol.to_owned(), span).filter(|&first| first != span) {
            let fault = Diagnostic::error(3068, format!("the symbol `{symbol}` is public twice")).at(span);
            self.report(fault.related(first, "first made public here").hint("give one of them `name 'other'`"));
        }
    }

    pub(super) fn warn_of_unused_names(&mut self) {
        let unused = self.names.entries.values().filter(|entry| !entry.used && !entry.exported);
        let unused = unused.filter_map(|entry| match entry.state {
            State::Resolved(Meaning::Type(ty)) if self.types().is_enum(ty) => None,
            _ => Some(entry.span),
        });
        for span in unused.collect::<Vec<_>>() {
            self.warn(3101, span, format!("{} is never used", self.quote(span)), "remove it");
        }
    }
}
