//! What the processor holds at one point of the search, and the instructions that the search writes.

use super::lir::{AddressId, NOTHING, REGISTERS, Reg, Var};
use crate::ir::{FunctionId, Value};
use crate::isa::Mnemonic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub enum Carry {
    #[default]
    Unknown,
    Clear,
    Set,
    /// An increment stood for an addition, and the zero flag is its carry.
    InZeroFlag,
}

impl From<bool> for Carry {
    fn from(set: bool) -> Self {
        if set { Self::Set } else { Self::Clear }
    }
}

/// What the last operation leaves the next to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub enum Note {
    #[default]
    None,
    /// It worked in memory, so the store that follows is done.
    Stored,
    /// It compared its operands in the other order.
    Swapped,
    /// It left the carry set if its first operand is less than its second.
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub struct State {
    registers: [Var; 3],
    /// The variable whose sign and zero flags are set.
    pub flags: Var,
    /// A bit for each register whose variable is not yet in its home.
    dirty: u8,
    pub carry: Carry,
    pub note: Note,
    /// The 65816 works on 16 bits of A and of memory. A keeps what it holds when this changes.
    pub is_wide: bool,
    /// The cycles until the multiplier or the divider is done.
    pub wait: u8,
}

impl std::hash::Hash for State {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        let [a, x, y] = self.registers.map(|var| u64::from(var.as_u32()));
        hasher.write_u64(a ^ x << 14 ^ y << 28 ^ u64::from(self.flags.as_u32()) << 42 ^ u64::from(self.modes()) << 48);
    }
}

impl State {
    /// All but the variables.
    pub fn modes(&self) -> u16 {
        let Self { registers: _, flags: _, dirty, carry, note, is_wide, wait } = *self;
        u16::from_le_bytes([dirty | (carry as u8) << 3 | (note as u8) << 5 | u8::from(is_wide) << 7, wait])
    }

    pub fn held(&self, reg: Reg) -> Var {
        self.registers[reg as usize]
    }

    pub fn is_dirty(&self, reg: Reg) -> bool {
        self.dirty >> reg as u8 & 1 == 1
    }

    pub fn holder(&self, var: Var) -> Option<Reg> {
        REGISTERS.into_iter().find(|&reg| var != NOTHING && self.held(reg) == var)
    }

    pub fn dirty_holder(&self, var: Var) -> Option<Reg> {
        self.holder(var).filter(|&reg| self.is_dirty(reg))
    }

    pub fn set(&mut self, reg: Reg, var: Var, dirty: bool) {
        self.registers[reg as usize] = var;
        self.dirty = self.dirty & !(1 << reg as u8) | u8::from(dirty) << reg as u8;
    }

    pub fn mark_clean(&mut self, var: Var) {
        for reg in REGISTERS {
            self.dirty &= !(u8::from(self.held(reg) == var) << reg as u8);
        }
    }

    pub fn forget(&mut self, var: Var) {
        for reg in REGISTERS {
            if self.held(reg) == var {
                self.set(reg, NOTHING, false);
            }
        }
        if self.flags == var {
            self.flags = NOTHING;
        }
    }

    pub fn without_carry(self) -> Self {
        Self { carry: Carry::Unknown, ..self }
    }

    /// A guess, in cycles, at what the state will cost or save later.
    pub fn debt(&self) -> f32 {
        1.5 * self.dirty.count_ones() as f32 - self.registers.iter().filter(|&&var| var != NOTHING).count() as f32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    None,
    Number(u16),
    /// A constant, or a variable's home.
    Var(Var),
    /// The low byte of the home of a word, or the high byte.
    Part(Var, bool),
    Memory(AddressId, Option<Reg>),
    /// A branch over the next instruction.
    Skip,
    Routine(FunctionId),
    /// The table of a switch's high address bytes, or of its low ones. The 65816 has one table of both.
    Targets {
        high: bool,
        index: Reg,
    },
    /// No instruction, but a block of the user's assembly.
    Asm(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub mnemonic: Mnemonic,
    pub argument: Argument,
    /// It works on a word.
    pub is_wide: bool,
}

impl Instruction {
    /// Whether what it does depends on the width of A.
    pub fn has_width(&self) -> bool {
        use Mnemonic::*;
        matches!(
            self.mnemonic,
            Lda | Sta
                | Stz
                | Adc
                | Sbc
                | And
                | Ora
                | Eor
                | Cmp
                | Asl
                | Lsr
                | Rol
                | Ror
                | Inc
                | Dec
                | Pha
                | Pla
                | Txa
                | Tya
        )
    }
}
