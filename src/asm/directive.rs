//! Sends each directive to its handler, and holds those that only change a setting.

use super::expr::Expr;
use super::names::Name;
use super::options::{Feature, cpu_named};
use super::symbols::Role;
use super::token::{Directive, Kind};
use super::{Assembler, Result};
use crate::isa::Cpu;
use crate::object::{AddressSize, Binary, List, Message, ScopeKind, did_you_mean};

pub struct Assertion {
    pub expr: Expr,
    pub is_error: bool,
    pub linker_only: bool,
    pub message: Name,
    pub lines: List,
}

impl Assembler<'_> {
    pub fn directive(&mut self, directive: Directive) -> Result {
        use Directive::*;
        const ZP: Option<AddressSize> = Some(AddressSize::ZeroPage);
        let position = self.token.position;
        self.check_keyword();
        if !matches!(directive, Define | Undefine | End) {
            self.advance();
        }
        match directive {
            Addr | BankBytes | Byte | Dbyt | Dword | FarAddr | HiBytes | Literal | LoBytes | Word => {
                self.data(directive)?
            }
            Align => self.align()?,
            Asciiz => self.asciiz()?,
            IncBin => self.include_binary()?,
            Res => self.reserve()?,
            Tag => self.tag()?,

            Code => self.switch_to(0),
            RoData => self.switch_to(1),
            Bss => self.switch_to(2),
            Data => self.switch_to(3),
            ZeroPage => self.switch_to(4),
            Null => self.switch_to(5),
            Segment => {
                let (name, size) = (self.string()?, self.optional_address_size()?);
                self.use_segment(name, size)?;
            }
            PushSeg => self.segments.pushed.push(self.segments.current),
            PopSeg => {
                let section = self.segments.pushed.pop().ok_or_else(|| self.fail("`.popseg` has no `.pushseg`"))?;
                self.switch_to(section);
            }
            Org => self.origin()?,
            Reloc => self.set_absolute_pc(None),

            Export => self.declarations(None, Self::export)?,
            ExportZp => self.declarations(ZP, Self::export)?,
            Import => self.declarations(None, Self::import)?,
            ImportZp => self.declarations(ZP, Self::import)?,
            ForceImport => self.declarations(None, Self::force_import)?,
            Global => self.declarations(None, Self::global)?,
            GlobalZp => self.declarations(ZP, Self::global)?,
            Condes => self.table_entry(None)?,
            Constructor => self.table_entry(Some(0))?,
            Destructor => self.table_entry(Some(1))?,
            Interruptor => self.table_entry(Some(2))?,
            ReferTo => self.symbol_reference().map(drop)?,

            Proc | Scope => self.begin_scope(directive)?,
            EndProc | EndScope => self.end_scope(directive)?,
            Enum => self.enumeration()?,
            Struct | Union => self.record(directive, 0).map(drop)?,

            Macro => self.define_macro()?,
            Define => self.define_token_macro()?,
            DelMacro => self.delete_macro()?,
            Undefine => self.undefine()?,
            Repeat => self.repeat()?,
            ExitMacro if self.expansion.macro_depth > 0 => self.expansion.exiting = true,
            Include => self.include_named(Kind::String, "a file name in quotes", "")?,
            MacPack => self.include_named(Kind::Identifier, "the name of a macro package", ".mac")?,
            End => self.end_input(),

            P02 => self.settings.cpu = Some(Cpu::M6502),
            P02X => self.settings.cpu = Some(Cpu::M6502X),
            PSC02 => self.settings.cpu = Some(Cpu::M65SC02),
            PC02 => self.settings.cpu = Some(Cpu::M65C02),
            P816 => self.settings.cpu = Some(Cpu::W65816),
            P4510 => self.set_cpu("4510")?,
            SetCpu => self.string().and_then(|name| self.set_cpu(&String::from(self.names.text(name))))?,
            PushCpu => self.cpu_stack.push(self.settings.cpu),
            PopCpu => {
                self.settings.cpu = self.cpu_stack.pop().ok_or_else(|| self.fail("`.popcpu` has no `.pushcpu`"))?
            }
            A8 | A16 | I8 | I16 if !self.settings.is_65816() => {
                return Err(self.fail("register widths need `.p816` first"));
            }
            A8 | A16 => self.settings.wide_accumulator = directive == A16,
            I8 | I16 => self.settings.wide_index = directive == I16,

            AutoImport => self.settings.auto_import = self.switch()?,
            Case => self.settings.ignore_case = !self.switch()?,
            DebugInfo => self.debug.enabled = self.switch()?,
            Smart => self.settings.smart = self.switch()?,
            LineCont => self.switch().map(|on| self.settings.set(super::Feature::LineContinuations, on))?,
            Feature => self.each(Self::feature)?,
            LocalChar => match self.expect(Kind::Character, "'@' or '?'")?.value as u8 {
                start @ (b'@' | b'?') => self.settings.local_start = start,
                _ => return Err(self.fail("cheap locals can start only with '@' or '?'")),
            },
            Charmap => {
                let (from, (), to) = (self.byte_constant()?, self.comma()?, self.byte_constant()?);
                self.settings.charmap[usize::from(from)] = to;
            }
            PushCharmap => self.spend(64).map(|()| self.settings.pushed_charmaps.push(self.settings.charmap))?,
            PopCharmap => {
                let pushed = self.settings.pushed_charmaps.pop();
                self.settings.charmap = pushed.ok_or_else(|| self.fail("`.popcharmap` has no `.pushcharmap`"))?;
            }

            Assert => self.assertion()?,
            Error | Fatal | Warning => self.user_message(directive)?,
            Out => {
                let text = self.string()?;
                self.spend(self.names.bytes(text).len())?;
                self.output.printed.extend(self.names.bytes(text).iter().chain(b"\n"));
            }
            Dbg => self.debug_directive()?,
            FileOpt => self.file_option()?,
            List | ListBytes | PageLength => self.listing_directive(directive)?,

            EndEnum | EndMacro | EndRepeat | EndStruct | EndUnion | ExitMacro | ForceWord | Local | Set => {
                return Err(self.fail_at(position, "this directive cannot stand here: what it belongs to is missing"));
            }
        }
        Ok(())
    }

    pub fn origin(&mut self) -> Result {
        self.constant_in(0..=0xFF_FFFF, "the address").map(|pc| self.set_absolute_pc(Some(pc)))
    }

    /// `+`, `-`, `on`, `off`, or nothing for on
    pub fn switch(&mut self) -> Result<bool> {
        match self.token.kind {
            Kind::LineEnd | Kind::End | Kind::Comma => Ok(true),
            Kind::Operator(Binary::Add | Binary::Subtract) => Ok(self.take().kind == Kind::Operator(Binary::Add)),
            _ => self.choice(&[("on", true), ("off", false)]),
        }
    }

    fn set_cpu(&mut self, name: &str) -> Result {
        self.settings.cpu = cpu_named(name).map_err(|text| self.fail(text))?;
        Ok(())
    }

    fn feature(&mut self) -> Result {
        let (position, name) = (self.token.position, self.identifier()?);
        let name = self.names.text(name);
        let Some(feature) = Feature::named(&name) else {
            let hint = did_you_mean(&name, Feature::ALL.iter().map(|feature| feature.0));
            return Err(
                self.report_at(position, Message { hint, ..Message::error(format!("there is no feature `{name}`")) })
            );
        };
        if !self.token.ends_line() && self.token.kind != Kind::Comma {
            self.warn_of_recent(position, "a switch after a feature", "to turn the feature on, name it alone");
        }
        self.switch().map(|on| self.settings.set(feature, on))
    }

    fn include_named(&mut self, kind: Kind, description: &str, extension: &str) -> Result {
        if self.token.kind != kind {
            return Err(self.expected(description));
        }
        self.include(&format!("{}{extension}", self.names.text(self.token.name())))
    }

    fn begin_scope(&mut self, directive: Directive) -> Result {
        let is_proc = directive == Directive::Proc;
        if self.token.kind != Kind::Identifier {
            let (name, size) =
                (self.anonymous_scope_name(if is_proc { "PROC" } else { "SCOPE" }), self.optional_address_size()?);
            return self.enter_scope(name, ScopeKind::Scope, size, None);
        }
        let (name, size) = (self.identifier()?, self.optional_address_size()?);
        let label = is_proc.then(|| self.symbol_here(name));
        let defined = match (label, size) {
            (Some(label), Some(_)) => self.define_with_size(label, self.here(), Role::Label, size),
            (Some(label), None) => self.define(label, self.here(), Role::Label),
            (None, _) => Ok(()),
        };
        defined.and(self.enter_scope(name, ScopeKind::Scope, size, label))
    }

    fn end_scope(&mut self, directive: Directive) -> Result {
        let (scope, is_proc) = (self.symbols.scope(), directive == Directive::EndProc);
        if scope.kind != Some(ScopeKind::Scope) || scope.label.is_some() != is_proc {
            return Err(
                self.fail(format!("the innermost open scope is not a `.{}`", if is_proc { "proc" } else { "scope" }))
            );
        }
        self.leave_scope(None);
        Ok(())
    }

    /// `.assert condition, action [, "message"]`
    fn assertion(&mut self) -> Result {
        let (expr, ()) = (self.expression()?, self.comma()?);
        let action = self.choice(&[
            ("warning", (false, false)),
            ("warn", (false, false)),
            ("error", (true, false)),
            ("ldwarning", (false, true)),
            ("ldwarn", (false, true)),
            ("lderror", (true, true)),
        ])?;
        let message = self.optional(Self::string)?.unwrap_or_else(|| self.names.intern(b"assertion failed"));
        self.add_assertion(expr, action, message);
        Ok(())
    }

    pub fn add_assertion(&mut self, expr: Expr, (is_error, linker_only): (bool, bool), message: Name) {
        if self.plain_value(expr).is_none_or(|value| value == 0) {
            let lines = self.current_lines();
            self.assertions.push(Assertion { expr, is_error, linker_only, message, lines });
        }
    }

    fn user_message(&mut self, directive: Directive) -> Result {
        let text = self.string()?;
        let text = self.names.text(text).into_owned();
        self.skip_line();
        match directive {
            Directive::Warning => self.warn(0, text),
            Directive::Error => return Err(self.fail(text)),
            _ => return Err(self.stop(text)),
        }
        Ok(())
    }

    /// `.fileopt kind, "text"` is a remark that no linker reads.
    fn file_option(&mut self) -> Result {
        match self.token.kind {
            Kind::Identifier => self.choice(&[("author", ()), ("comment", ()), ("compiler", ())])?,
            _ => self.byte_constant().map(drop)?,
        }
        self.comma()?;
        self.string().map(drop)
    }
}
