//! Parses expressions, folding what is plainly constant.

use super::options::Feature;
use super::symbols::SymbolId;
use super::token::{Function, Kind, Token};
use super::{Assembler, Result};
use crate::isa::{self, Cpu, Mnemonic, Mode};
use crate::object::{Binary, Unary};
use smallvec::SmallVec;
use std::ops::RangeInclusive;

/// What `.version` gives in the release that this assembler matches.
const VERSION: i64 = 0x0320;

#[derive(Clone, Copy)]
pub enum Expr {
    Number(i64),
    Symbol(SymbolId),
    /// A place in one of this file's sections.
    Address {
        section: u32,
        offset: u32,
    },
    /// An unnamed label that lay ahead when it was used.
    Unnamed(u32),
    /// An index into the assembler's nodes.
    Node(u32),
}

#[derive(Clone, Copy)]
pub enum Node {
    Unary(Unary, Expr),
    Binary(Binary, Expr, Expr),
}

/// How tightly an operator binds. Unlike in C, the bitwise ones rank with `*` and `+`.
fn precedence(operator: Binary) -> u8 {
    use Binary::*;
    match operator {
        Or | Max | Min => 1,
        And | Xor => 2,
        Equal | NotEqual | Less | Greater | LessEqual | GreaterEqual => 3,
        Add | Subtract | BitOr => 4,
        Multiply | Divide | Modulo | BitAnd | BitXor | ShiftLeft | ShiftRight => 5,
    }
}

impl Assembler<'_> {
    pub fn expression(&mut self) -> Result<Expr> {
        // `!` binds loosest of all.
        if self.accept(Kind::Not) {
            return self.nested(Self::expression).map(|operand| self.unary(Unary::Not, operand));
        }
        self.operators(1)
    }

    pub fn constant(&mut self) -> Result<i64> {
        let start = self.token.position;
        let (nodes, expr) = (self.nodes.len(), self.expression()?);
        let value = self.value_of(expr)?.ok_or_else(|| self.not_constant(start, expr));
        self.nodes.truncate(nodes);
        value
    }

    pub fn constant_in(&mut self, range: RangeInclusive<i64>, what: &str) -> Result<i64> {
        let (start, value) = (self.token.position, self.constant()?);
        if range.contains(&value) {
            return Ok(value);
        }
        Err(self
            .fail_at(start, format!("range error: {what} must be {} to {}, not {value}", range.start(), range.end())))
    }

    pub fn byte_constant(&mut self) -> Result<u8> {
        Ok(self.constant_in(0..=255, "a byte")? as u8)
    }

    pub fn is_constant(&mut self) -> Result<bool> {
        let expr = self.expression()?;
        Ok(self.value_of(expr)?.is_some())
    }

    pub fn is_defined(&mut self) -> Result<bool> {
        Ok(self.existing_symbol()?.is_some_and(|symbol| self.symbols[symbol].value.is_some()))
    }

    pub fn is_referenced(&mut self) -> Result<bool> {
        Ok(self.existing_symbol()?.is_some_and(|symbol| self.symbols[symbol].referenced))
    }

    /// The value of a number, or of a name for one.
    pub fn plain_value(&self, expr: Expr) -> Option<i64> {
        match expr {
            Expr::Number(value) => Some(value),
            Expr::Symbol(symbol) => self.symbols.plain_value(symbol),
            _ => None,
        }
    }

    pub fn node(&mut self, node: Node) -> Expr {
        self.nodes.push(node);
        self.spend(4).ok();
        Expr::Node(self.nodes.len() as u32 - 1)
    }

    pub fn unary(&mut self, operator: Unary, operand: Expr) -> Expr {
        let folded = self.plain_value(operand).and_then(|value| operator.apply(value));
        folded.map_or_else(|| self.node(Node::Unary(operator, operand)), Expr::Number)
    }

    pub fn binary(&mut self, operator: Binary, left: Expr, right: Expr) -> Result<Expr> {
        match self.plain_value(left).zip(self.plain_value(right)) {
            Some((left, right)) => {
                operator.apply(left, right).map(Expr::Number).ok_or_else(|| self.fail("division by zero"))
            }
            None => Ok(self.node(Node::Binary(operator, left, right))),
        }
    }

    fn operators(&mut self, weakest: u8) -> Result<Expr> {
        let mut left = self.factor()?;
        while let Kind::Operator(operator) = self.token.kind
            && precedence(operator) >= weakest
        {
            self.advance();
            let right = self.operators(precedence(operator) + 1)?;
            left = self.binary(operator, left, right)?;
        }
        Ok(left)
    }

    fn factor(&mut self) -> Result<Expr> {
        let token = self.token;
        let value = match token.kind {
            Kind::Number => Expr::Number(token.value.into()),
            Kind::Identifier | Kind::CheapLocal | Kind::DoubleColon => return self.symbol_reference(),
            Kind::Character => Expr::Number(self.settings.encode(token.value as u8).into()),
            Kind::UnnamedLabel => self.unnamed_reference(token.value as i32)?,
            Kind::STAR | Kind::Dollar => self.here(),
            Kind::String => match self.names.bytes(token.name()) {
                &[c] if self.settings.has(Feature::LooseCharTerm) => Expr::Number(self.settings.encode(c).into()),
                _ => return Err(self.expected("a number, not a string")),
            },
            _ => return self.nested(Self::compound_factor),
        };
        self.advance();
        Ok(value)
    }

    fn compound_factor(&mut self) -> Result<Expr> {
        let kind = self.token.kind;
        let operator = match kind {
            Kind::OpenParen => return self.parenthesised(Self::expression),
            Kind::Function(function) => return self.function(function),
            Kind::Operator(Binary::Add) => None,
            Kind::Operator(Binary::Subtract) => Some(Unary::Negate),
            Kind::Operator(Binary::Less) => Some(Unary::Byte0),
            Kind::Operator(Binary::Greater) => Some(Unary::Byte1),
            Kind::Operator(Binary::BitXor) => Some(Unary::Byte2),
            Kind::BitNot => Some(Unary::BitNot),
            Kind::Not => {
                self.warn_of_recent(self.token.position, "`!` after an operator", "use parentheses, as in `a && (!b)`");
                return self.expression();
            }
            Kind::Part(part) => Some(part),
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        let operand = match kind {
            Kind::Part(_) => self.parenthesised(Self::expression)?,
            _ => self.factor()?,
        };
        Ok(operator.map_or(operand, |operator| self.unary(operator, operand)))
    }

    fn parenthesised<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Kind::OpenParen, "`(`")?;
        let value = inner(self)?;
        self.expect(Kind::CloseParen, "`)`").map(|_| value)
    }

    fn function(&mut self, function: Function) -> Result<Expr> {
        if function == Function::ParamCount {
            return Err(self.fail("`.paramcount` has a value only inside a macro"));
        }
        self.check_keyword();
        self.advance();
        let width = |wide: bool| if wide && self.settings.is_65816() { 16 } else { 8 };
        Ok(Expr::Number(match function {
            Function::ASize => width(self.settings.wide_accumulator),
            Function::ISize => width(self.settings.wide_index),
            Function::Time => self.options.time,
            Function::Version => VERSION,
            Function::Cpu => self.settings.cpu.map_or(1, |cpu| [0x02, 0x06, 0x0A, 0x1A, 0x3A][cpu as usize]),
            Function::Max | Function::Min => {
                let (left, (), right) =
                    self.parenthesised(|this| Ok((this.expression()?, this.comma()?, this.expression()?)))?;
                return self.binary(if function == Function::Max { Binary::Max } else { Binary::Min }, left, right);
            }
            _ => self.parenthesised(|this| this.query(function))?,
        }))
    }

    /// The inside of a function that asks about its arguments.
    fn query(&mut self, function: Function) -> Result<i64> {
        Ok(match function {
            Function::Const => self.is_constant()?.into(),
            Function::Defined => self.is_defined()?.into(),
            Function::Referenced => self.is_referenced()?.into(),
            Function::SizeOf => self.size_of()?.into(),
            Function::AddrSize => {
                let symbol = self.existing_symbol()?.ok_or_else(|| self.fail("`.addrsize` needs a known symbol"))?;
                self.symbols[symbol].address_size.map_or(0, |size| size as i64)
            }
            Function::DefinedMacro => (self.macro_here().is_some(), self.identifier()?).0.into(),
            Function::IsMnemonic => {
                // ca65 2.19 overlooks the first instruction of its table.
                let found = self.instruction_here().is_some_and(|m| m != Mnemonic::Adc) && self.macro_here().is_none();
                self.identifier().map(|_| found.into())?
            }
            Function::StrLen => self.string().map(|text| self.names.bytes(text).len() as i64)?,
            Function::StrAt => {
                let (text, ()) = (self.string()?, self.comma()?);
                let index = self.constant_in(0..=self.names.bytes(text).len() as i64 - 1, "the index")?;
                self.settings.encode(self.names.bytes(text)[index as usize]).into()
            }
            Function::Blank | Function::TCount => {
                let mut count = 0;
                self.token_list(Kind::CloseParen, |_| count += 1)?;
                if function == Function::Blank { (count == 0).into() } else { count }
            }
            Function::Match => self.lists_agree(|a, b| a.kind == b.kind)?.into(),
            Function::XMatch => self
                .lists_agree(|a, b| a.kind == b.kind && (a.value == b.value || a.kind == Kind::UnnamedLabel))?
                .into(),
            _ => self.has_capabilities()?.into(),
        })
    }

    fn lists_agree(&mut self, agree: fn(Token, Token) -> bool) -> Result<bool> {
        let mut first = SmallVec::<[Token; 8]>::new();
        self.token_list(Kind::Comma, |token| first.push(token))?;
        self.comma()?;
        let (mut first, mut alike) = (first.into_iter(), true);
        self.token_list(Kind::CloseParen, |token| alike &= first.next().is_some_and(|other| agree(other, token)))?;
        Ok(alike && first.next().is_none())
    }

    fn has_capabilities(&mut self) -> Result<bool> {
        let mut all = true;
        self.each(|this| {
            let (mnemonic, mode) = this.choice(&[
                ("CPU_HAS_BITIMM", (Mnemonic::Bit, Mode::Immediate)),
                ("CPU_HAS_BRA8", (Mnemonic::Bra, Mode::Relative)),
                ("CPU_HAS_INA", (Mnemonic::Inc, Mode::Accumulator)),
                ("CPU_HAS_PUSHXY", (Mnemonic::Phx, Mode::Implied)),
                ("CPU_HAS_STZ", (Mnemonic::Stz, Mode::Absolute)),
                ("CPU_HAS_ZPIND", (Mnemonic::Lda, Mode::ZeroPageIndirect)),
            ])?;
            all &= this.settings.cpu.is_some_and(|cpu: Cpu| isa::encoding(cpu, mnemonic, mode).is_some());
            Ok(())
        })?;
        Ok(all)
    }
}
