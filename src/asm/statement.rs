//! A line of assembly: its label, then an assignment, an instruction, a macro call or a directive.

use super::expr::Expr;
use super::options::Feature;
use super::symbols::{Role, SymbolId};
use super::token::{Directive, Kind, Token};
use super::{Assembler, Reported, Result};
use crate::isa;
use crate::object::{Message, did_you_mean};

impl Assembler<'_> {
    pub fn statements(&mut self) {
        self.advance();
        while self.token.kind != Kind::End {
            self.note_listing_line();
            self.line(Self::statement);
        }
    }

    /// Reads a line, or what is left of it after an error, and its end.
    pub fn line(&mut self, read: impl FnOnce(&mut Self) -> Result) {
        if read(self).and_then(|()| self.at_line_end()).is_err() {
            self.skip_line();
        }
        self.limits.faulty_line = None;
        self.advance();
    }

    fn statement(&mut self) -> Result {
        if self.token.kind == Kind::Colon {
            self.define_unnamed_label();
            self.advance();
        }
        let starts_with_symbol = match self.token.kind {
            Kind::Identifier => self.instruction_here().is_none() && self.names[self.token.name()].macro_.is_none(),
            kind => matches!(kind, Kind::CheapLocal | Kind::DoubleColon),
        };
        if !starts_with_symbol {
            return self.operation();
        }
        let (first, symbol) = (self.token, self.symbol_name()?);
        if let Some(role) = self.assignment() {
            let value = self.expression()?;
            self.define(symbol, value, role)
        } else if self.accept(Kind::Directive(Directive::Set)) {
            let value = self.constant()?;
            self.define(symbol, Expr::Number(value), Role::Variable)
        } else if self.token.kind == Kind::Colon
            || !first.after_space && self.settings.has(Feature::LabelsWithoutColons)
        {
            self.labelled(symbol)
        } else {
            Err(self.unknown_operation(first))
        }
    }

    /// Reads `=` or `:=`, if it is there.
    pub fn assignment(&mut self) -> Option<Role> {
        let role = match self.token.kind {
            Kind::EQUALS => Role::Constant,
            Kind::Assign => Role::Label,
            _ => return None,
        };
        self.advance();
        Some(role)
    }

    /// A label's size is what the rest of its line emits.
    fn labelled(&mut self, label: SymbolId) -> Result {
        let (section, pc) = (self.segments.current, self.pc());
        self.define(label, self.here(), Role::Label)?;
        self.accept(Kind::Colon);
        self.operation()?;
        self.symbols[label].size = Some(if section == self.segments.current { (self.pc() - pc) as u32 } else { 0 });
        Ok(())
    }

    fn operation(&mut self) -> Result {
        match self.token.kind {
            Kind::LineEnd | Kind::End => Ok(()),
            Kind::Identifier => match (self.instruction_here(), self.macro_here()) {
                (Some(_), Some(definition)) if self.settings.has(Feature::UbiquitousIdents) => {
                    self.call_macro(&definition)
                }
                (Some(mnemonic), _) => self.instruction(mnemonic),
                (None, Some(definition)) => self.call_macro(&definition),
                (None, None) => Err(self.unknown_operation(self.token)),
            },
            Kind::Directive(directive) => self.directive(directive),
            Kind::Condition(_) => {
                self.conditionals();
                Ok(())
            }
            Kind::STAR | Kind::Dollar if self.settings.has(Feature::PcAssignment) => {
                self.advance();
                self.expect(Kind::EQUALS, "`=`")?;
                self.origin()
            }
            _ => Err(self.expected("a label, an instruction, a macro or a directive")),
        }
    }

    fn unknown_operation(&mut self, word: Token) -> Reported {
        if word.kind != Kind::Identifier {
            return self.expected("`:` or `=`");
        }
        let name = self.names.text(word.name());
        let instructions = self
            .settings
            .cpu
            .into_iter()
            .flat_map(|cpu| isa::Mnemonic::all().filter(move |&m| isa::modes(cpu, m).next().is_some()));
        let hint = match self.names[word.name()].mnemonic {
            Some(_) => Some("it is an instruction of another CPU: choose one with `.setcpu`".into()),
            None => did_you_mean(&name, self.names.macro_names().chain(instructions.map(|m| m.name().into()))),
        };
        let error = Message::error(format!("`{name}` is not an instruction or a macro"));
        self.report_at(word.position, error.hint(hint.unwrap_or("if it is a label, put `:` after it".into())))
    }
}
