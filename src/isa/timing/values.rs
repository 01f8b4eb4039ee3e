//! What is known of the registers, flags and RAM on one path.

use super::code::{Instruction, Rom};
use crate::isa::Mnemonic::{self, *};
use crate::isa::Mode;
use std::collections::BTreeMap;

const RAM_END: u16 = 0x2000;

type Byte = Option<u8>;

#[derive(Clone, Default)]
pub struct Values {
    a: Byte,
    x: Byte,
    y: Byte,
    carry: Option<bool>,
    zero: Option<bool>,
    negative: Option<bool>,
    ram: BTreeMap<u16, u8>,
    /// What has been pushed, without return addresses.
    pub stack: Vec<Byte>,
}

impl Values {
    pub fn new(ram: &[(u16, u8)]) -> Self {
        Self { ram: ram.iter().copied().collect(), ..Self::default() }
    }

    /// Keeps what holds on both paths.
    pub fn merge(&mut self, other: &Self) {
        fn keep<T: PartialEq>(ours: &mut Option<T>, theirs: Option<T>) {
            ours.take_if(|ours| Some(&*ours) != theirs.as_ref());
        }
        keep(&mut self.a, other.a);
        keep(&mut self.x, other.x);
        keep(&mut self.y, other.y);
        keep(&mut self.carry, other.carry);
        keep(&mut self.zero, other.zero);
        keep(&mut self.negative, other.negative);
        self.ram.retain(|address, value| other.ram.get(address) == Some(value));
        self.stack.iter_mut().zip(&other.stack).for_each(|(ours, theirs)| keep(ours, *theirs));
    }

    /// Learns from the way that a branch went, and says whether it can go that way.
    pub fn assume(&mut self, branch: Mnemonic, taken: bool) -> bool {
        let flag = match branch {
            Bcs | Bcc => &mut self.carry,
            Beq | Bne => &mut self.zero,
            Bmi | Bpl => &mut self.negative,
            _ => return true,
        };
        let wanted = matches!(branch, Bcs | Beq | Bmi) == taken;
        *flag.get_or_insert(wanted) == wanted
    }

    /// The address that an instruction reaches, and whether its index crosses a page.
    pub fn address(&self, Instruction { mode, operand, .. }: Instruction) -> (Option<u16>, Option<bool>) {
        let pointer = || Some(u16::from_le_bytes([*self.ram.get(&operand)?, *self.ram.get(&(operand + 1))?]));
        let (base, index) = match mode {
            Mode::ZeroPage | Mode::Absolute => (Some(operand), Some(0)),
            Mode::ZeroPageX | Mode::AbsoluteX => (Some(operand), self.x),
            Mode::ZeroPageY | Mode::AbsoluteY => (Some(operand), self.y),
            Mode::IndirectY => (pointer(), self.y),
            _ => (None, None),
        };
        let mask = if matches!(mode, Mode::ZeroPageX | Mode::ZeroPageY) { 0xFF } else { 0xFFFF };
        let address = base.zip(index).map(|(base, index)| base.wrapping_add(index.into()) & mask);
        (address, base.zip(address).map(|(base, address)| base >> 8 != address >> 8))
    }

    pub fn pull(&mut self) -> Byte {
        self.stack.pop().flatten()
    }

    /// Any instruction that goes on to the next.
    pub fn execute(
        &mut self,
        Instruction { mnemonic, mode, operand, .. }: Instruction,
        address: Option<u16>,
        rom: Rom,
    ) {
        let value = match mode {
            Mode::Immediate => Some(operand as u8),
            Mode::Accumulator => self.a,
            _ => address.and_then(|address| self.ram.get(&address).copied().or_else(|| rom(address))),
        };
        let step = |byte: Byte, by| byte.map(|byte| byte.wrapping_add_signed(by));
        let logic = |combine: fn(u8, u8) -> u8| Some(combine(self.a?, value?));
        let result = match mnemonic {
            Lda | Ldx | Ldy => value,
            Tax | Tay => self.a,
            Txa => self.x,
            Tya => self.y,
            Tsx => None,
            Pla => self.pull(),
            Inx => step(self.x, 1),
            Dex => step(self.x, -1),
            Iny => step(self.y, 1),
            Dey => step(self.y, -1),
            Inc => step(value, 1),
            Dec => step(value, -1),
            And => logic(|a, value| a & value),
            Ora => logic(|a, value| a | value),
            Eor => logic(|a, value| a ^ value),
            Adc => self.add(self.a, value, self.carry),
            Sbc => self.add(self.a, value.map(|value| !value), self.carry),
            Cmp => self.add(self.a, value.map(|value| !value), Some(true)),
            Cpx => self.add(self.x, value.map(|value| !value), Some(true)),
            Cpy => self.add(self.y, value.map(|value| !value), Some(true)),
            Asl => self.add(value, value, Some(false)),
            Rol => self.add(value, value, self.carry),
            Lsr => self.shift_right(value, Some(false)),
            Ror => self.shift_right(value, self.carry),
            _ => return self.execute_without_result(mnemonic, address),
        };
        (self.zero, self.negative) = (result.map(|byte| byte == 0), result.map(|byte| byte >= 0x80));
        match mnemonic {
            Cmp | Cpx | Cpy => {}
            Ldx | Tax | Tsx | Inx | Dex => self.x = result,
            Ldy | Tay | Iny | Dey => self.y = result,
            Inc | Dec | Asl | Rol | Lsr | Ror if mode != Mode::Accumulator => self.store(address, result),
            _ => self.a = result,
        }
    }

    fn execute_without_result(&mut self, mnemonic: Mnemonic, address: Option<u16>) {
        match mnemonic {
            Sta => self.store(address, self.a),
            Stx => self.store(address, self.x),
            Sty => self.store(address, self.y),
            Pha => self.stack.push(self.a),
            Php => self.stack.push(None),
            Plp => (_, self.carry, self.zero, self.negative) = (self.pull(), None, None, None),
            Bit => (self.zero, self.negative) = (None, None),
            Clc | Sec => self.carry = Some(mnemonic == Sec),
            _ => {}
        }
    }

    fn add(&mut self, left: Byte, right: Byte, carry: Option<bool>) -> Byte {
        let sum = (|| Some(left?.carrying_add(right?, carry?)))();
        self.carry = sum.map(|sum| sum.1);
        sum.map(|sum| sum.0)
    }

    fn shift_right(&mut self, value: Byte, carry: Option<bool>) -> Byte {
        self.carry = value.map(|value| value & 1 == 1);
        Some(value? >> 1 | u8::from(carry?) << 7)
    }

    fn store(&mut self, address: Option<u16>, value: Byte) {
        match (address, value) {
            (Some(address @ ..RAM_END), Some(value)) => self.ram.insert(address, value),
            (Some(address), _) => self.ram.remove(&address),
            (None, _) => None,
        };
    }
}
