//! Instructions: reading an operand, and choosing its addressing mode.

use super::expr::{Expr, Node};
use super::options::Feature;
use super::token::Kind;
use super::{Assembler, Result};
use crate::isa::Mode::{self, *};
use crate::isa::{self, Cpu, Mnemonic};
use crate::object::{AddressSize, Binary, Field, Message, Unary};
use arrayvec::ArrayVec;

/// The modes that an operand's spelling allows, shortest first.
type Modes = &'static [Mode];

/// The address size of a mode that has a longer or shorter twin.
fn reach(mode: Mode) -> Option<AddressSize> {
    match mode {
        ZeroPage | ZeroPageX | ZeroPageY | ZeroPageIndirect | IndirectX => Some(AddressSize::ZeroPage),
        Absolute | AbsoluteX | AbsoluteY | Indirect | AbsoluteIndirectX => Some(AddressSize::Absolute),
        _ => None,
    }
}

impl Assembler<'_> {
    /// The instruction of the current CPU that the current token names.
    pub fn instruction_here(&self) -> Option<Mnemonic> {
        let meaning = (self.token.kind == Kind::Identifier).then(|| &self.names[self.token.name()])?;
        let mnemonic = meaning.mnemonic.filter(|_| !meaning.is_alias || self.settings.is_65816())?;
        isa::modes(self.settings.cpu?, mnemonic).next().map(|_| mnemonic)
    }

    pub fn instruction(&mut self, mnemonic: Mnemonic) -> Result {
        let Some(cpu) = self.settings.cpu else { return Ok(()) };
        self.advance();
        let opcode = |mode| isa::encoding(cpu, mnemonic, mode).map(|encoding| encoding.opcode);
        if let Some(opcode) = opcode(Relative) {
            self.branch(&[opcode], 1)
        } else if let Some(opcode) = opcode(RelativeLong) {
            self.branch(&[opcode], 2)
        } else if let Some(opcode) = opcode(ZeroPageRelative) {
            self.emit_bytes(&[opcode])?;
            let address = self.expression()?;
            self.emit_value(address, Field::unsigned(1))?;
            self.comma()?;
            self.branch(&[], 1)
        } else if let Some(opcode) = opcode(BlockMove) {
            self.emit_bytes(&[opcode])?;
            let (source, (), destination) = (self.bank_operand()?, self.comma()?, self.bank_operand()?);
            [destination, source].into_iter().try_for_each(|bank| self.emit_value(bank, Field::unsigned(1)))
        } else {
            self.ordinary_instruction(cpu, mnemonic)
        }
    }

    fn branch(&mut self, opcode: &[u8], bytes: u8) -> Result {
        let target = self.expression()?;
        self.emit_bytes(opcode)?;
        let distance = self.binary(Binary::Subtract, target, self.ahead(bytes.into()))?;
        self.emit_value(distance, Field { bytes, signed: true })
    }

    /// `#bank`, or an address in the bank
    fn bank_operand(&mut self) -> Result<Expr> {
        let (is_bank, value) = (self.accept(Kind::Hash), self.expression()?);
        Ok(if is_bank { value } else { self.unary(Unary::Byte2, value) })
    }

    fn ordinary_instruction(&mut self, cpu: Cpu, mnemonic: Mnemonic) -> Result {
        let start = self.token.position;
        let (spelt, mut operand) = self.operand()?;
        let opcode = |mode| match (mnemonic, mode) {
            // Later versions of ca65 take a signature byte on every CPU.
            (Mnemonic::Brk, Immediate | ZeroPage) => Some(0),
            (Mnemonic::Cop | Mnemonic::Wdm, Immediate) => {
                isa::encoding(cpu, mnemonic, ZeroPage).map(|found| found.opcode)
            }
            _ => isa::encoding(cpu, mnemonic, mode).map(|found| found.opcode),
        };
        let mut modes: ArrayVec<_, 3> = spelt.into_iter().filter_map(|mode| Some((mode, opcode(mode)?))).collect();
        let is_possible = !modes.is_empty();
        if let Some(expr) = &mut operand {
            let study = self.study_now(*expr)?;
            let has_zero_page = modes.iter().any(|&(mode, _)| reach(mode) == Some(AddressSize::ZeroPage));
            let size =
                study.size.unwrap_or(if modes.len() == 1 { AddressSize::ZeroPage } else { AddressSize::Absolute });
            if study.size.is_none() && has_zero_page && modes.len() > 1 {
                self.note_guess(*expr);
            }
            modes.retain(|&mut (mode, _)| size == AddressSize::Long || reach(mode).is_none_or(|reach| reach >= size));
            *expr = study.value().map_or(*expr, Expr::Number);
        }
        let Some(&(mode, mut opcode)) = modes.first() else {
            let name = mnemonic.name();
            let text = if is_possible {
                "cannot reach so large an address in this mode"
            } else {
                "has no such addressing mode"
            };
            let forms: Vec<_> = isa::modes(cpu, mnemonic).map(|mode| format!("`{name}{}`", spelling(mode))).collect();
            let error = Message::error(format!("`{name}` {text}")).hint(format!("it can be {}", forms.join(", ")));
            return Err(self.report_at(start, error));
        };
        if mnemonic == Mnemonic::Brk && isa::encoding(cpu, mnemonic, mode).is_none() {
            self.warn_of_recent(start, "this operand of `brk`", "put it on the next line, as a `.byte`");
        }
        if mnemonic == Mnemonic::Rts
            && cpu == Cpu::W65816
            && self.settings.smart
            && self.symbols.scope().address_size == AddressSize::Far
        {
            opcode = isa::encoding(cpu, Mnemonic::Rtl, Implied).map_or(opcode, |long| long.opcode);
        }
        self.emit_bytes(&[opcode])?;
        operand.map_or(Ok(()), |operand| self.emit_operand(cpu, mnemonic, mode, operand))
    }

    fn emit_operand(&mut self, cpu: Cpu, mnemonic: Mnemonic, mode: Mode, mut operand: Expr) -> Result {
        use Mnemonic::*;
        let mut bytes = mode.size() - 1;
        match mode {
            Immediate => {
                bytes += u8::from(
                    cpu == Cpu::W65816
                        && match mnemonic {
                            Cpx | Cpy | Ldx | Ldy => self.settings.wide_index,
                            Rep | Sep | Brk | Cop | Wdm => false,
                            _ => self.settings.wide_accumulator,
                        },
                );
                operand = self.forced_into(bytes, operand);
                if matches!(mnemonic, Rep | Sep) && self.settings.smart {
                    self.track_widths(operand, mnemonic == Rep)?;
                }
            }
            Absolute | AbsoluteX | AbsoluteY | AbsoluteIndirectX
                if cpu == Cpu::W65816 && self.plain_value(operand).is_none_or(|address| address < 0) =>
            {
                operand = self.unary(Unary::NearAddress, operand);
            }
            Indirect if matches!(cpu, Cpu::M6502 | Cpu::M6502X) => {
                let low = self.unary(Unary::Byte0, operand);
                let safe = self.binary(Binary::NotEqual, low, Expr::Number(0xFF))?;
                let text = b"this `jmp (...)` reads its pointer across a page border, which the 6502 gets wrong";
                let message = self.names.intern(text);
                self.add_assertion(safe, (false, false), message);
            }
            ZeroPage if isa::encoding(cpu, mnemonic, Immediate).is_some() => self.check_for_missing_hash(operand),
            _ => {}
        }
        self.emit_value(operand, Field::unsigned(bytes))
    }

    fn check_for_missing_hash(&mut self, operand: Expr) {
        if let Expr::Node(node) = operand
            && let Node::Unary(Unary::Byte0 | Unary::Byte1, Expr::Symbol(symbol)) = self.nodes[node as usize]
            && self.symbols[symbol].address_size > Some(AddressSize::ZeroPage)
        {
            self.warn(1, "this uses one byte of an address as a zero-page address: is a `#` missing?");
        }
    }

    fn track_widths(&mut self, operand: Expr, wide: bool) -> Result {
        match self.value_of(operand)? {
            Some(bits) => {
                let widths = [(0x10, &mut self.settings.wide_index), (0x20, &mut self.settings.wide_accumulator)];
                widths.into_iter().filter(|(bit, _)| bits & bit != 0).for_each(|(_, width)| *width = wide);
            }
            None => {
                self.warn(1, "`.smart` cannot follow this change of register widths: its operand is not constant here")
            }
        }
        Ok(())
    }

    fn operand(&mut self) -> Result<(ArrayVec<Mode, 3>, Option<Expr>)> {
        let forced: Option<Modes> = match self.token.kind {
            Kind::ForceZeroPage => Some(&[ZeroPage, ZeroPageX, ZeroPageY]),
            Kind::ForceAbsolute => Some(&[Absolute, AbsoluteX, AbsoluteY]),
            Kind::ForceFar => Some(&[Long, LongX]),
            _ => None,
        };
        if forced.is_some() {
            self.advance();
        }
        let (modes, operand): (Modes, _) = if self.token.ends_line() {
            (&[Implied, Accumulator], None)
        } else if self.accept(Kind::A) {
            (&[Accumulator], None)
        } else {
            self.operand_with_value().map(|(operand, modes)| (modes, Some(operand)))?
        };
        Ok((modes.iter().copied().filter(|mode| forced.is_none_or(|forced| forced.contains(mode))).collect(), operand))
    }

    fn operand_with_value(&mut self) -> Result<(Expr, Modes)> {
        let (open, close, closer) = match self.settings.has(Feature::BracketAsIndirect) {
            true => (Kind::OpenBracket, Kind::CloseBracket, "`]`"),
            false => (Kind::OpenParen, Kind::CloseParen, "`)`"),
        };
        if self.accept(Kind::Hash) {
            Ok((self.expression()?, &[Immediate]))
        } else if self.accept(open) {
            let (operand, inner, _, outer) =
                (self.expression()?, self.index()?, self.expect(close, closer)?, self.index()?);
            let modes: Modes = match (inner, outer) {
                (None, None) => &[ZeroPageIndirect, Indirect, AbsoluteIndirectLong],
                (Some(Kind::X), None) => &[IndirectX, AbsoluteIndirectX],
                (None, Some(Kind::Y)) => &[IndirectY],
                (Some(Kind::S), Some(Kind::Y)) => &[StackIndirectY],
                _ => &[],
            };
            Ok((operand, modes))
        } else if self.accept(Kind::OpenBracket) {
            let (operand, _, index) = (self.expression()?, self.expect(Kind::CloseBracket, "`]`")?, self.index()?);
            let modes: Modes = match index {
                None => &[IndirectLong, AbsoluteIndirectLong],
                Some(Kind::Y) => &[IndirectLongY],
                _ => &[],
            };
            Ok((operand, modes))
        } else {
            let operand = self.expression()?;
            let modes: Modes = match self.index()? {
                None => &[ZeroPage, Absolute, Long],
                Some(Kind::X) => &[ZeroPageX, AbsoluteX, LongX],
                Some(Kind::Y) => &[ZeroPageY, AbsoluteY],
                _ => &[Stack],
            };
            Ok((operand, modes))
        }
    }

    fn index(&mut self) -> Result<Option<Kind>> {
        self.optional(|this| match this.token.kind {
            Kind::X | Kind::Y | Kind::S => Ok(this.take().kind),
            _ => Err(this.expected("an index register")),
        })
    }
}

fn spelling(mode: Mode) -> &'static str {
    match mode {
        Implied => "",
        Accumulator => " a",
        Immediate => " #value",
        ZeroPage => " zp",
        ZeroPageX => " zp,x",
        ZeroPageY => " zp,y",
        Absolute | Relative | RelativeLong => " address",
        AbsoluteX => " address,x",
        AbsoluteY => " address,y",
        ZeroPageIndirect => " (zp)",
        Indirect => " (address)",
        IndirectX => " (zp,x)",
        IndirectY => " (zp),y",
        AbsoluteIndirectX => " (address,x)",
        ZeroPageRelative => " zp,address",
        Long => " far",
        LongX => " far,x",
        IndirectLong => " [zp]",
        IndirectLongY => " [zp],y",
        AbsoluteIndirectLong => " [address]",
        Stack => " offset,s",
        StackIndirectY => " (offset,s),y",
        BlockMove => " from,to",
    }
}
