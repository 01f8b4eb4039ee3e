//! The instructions of the 6502 family: encodings, sizes, cycles and flags, all from one table.

mod table;
pub mod timing;

pub use table::Mnemonic;
use table::ROWS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cpu {
    #[default]
    M6502,
    /// The 6502 with its undocumented opcodes.
    M6502X,
    M65SC02,
    M65C02,
    W65816,
}

impl Cpu {
    pub const ALL: [Cpu; 5] = [Cpu::M6502, Cpu::M6502X, Cpu::M65SC02, Cpu::M65C02, Cpu::W65816];
}

/// An addressing mode. Of two that are written alike, the shorter comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Implied,
    Accumulator,
    Immediate,
    ZeroPage,
    ZeroPageX,
    ZeroPageY,
    Absolute,
    AbsoluteX,
    AbsoluteY,
    /// `(zp)`, from the 65SC02 on.
    ZeroPageIndirect,
    /// `jmp (abs)`
    Indirect,
    /// `(zp,x)`
    IndirectX,
    /// `(zp),y`
    IndirectY,
    Relative,
    /// `jmp (abs,x)`
    AbsoluteIndirectX,
    /// `bbr0 zp, target`
    ZeroPageRelative,
    Long,
    LongX,
    /// `[zp]`
    IndirectLong,
    /// `[zp],y`
    IndirectLongY,
    /// `jml [abs]`
    AbsoluteIndirectLong,
    /// `n,s`
    Stack,
    /// `(n,s),y`
    StackIndirectY,
    RelativeLong,
    BlockMove,
}

impl Mode {
    const COUNT: usize = Mode::BlockMove as usize + 1;

    /// The bytes of an instruction, opcode included. A 16-bit immediate on the 65816 takes one more.
    pub const fn size(self) -> u8 {
        use Mode::*;
        match self {
            Implied | Accumulator => 1,
            Immediate | ZeroPage | ZeroPageX | ZeroPageY | ZeroPageIndirect | IndirectX | IndirectY | Relative
            | IndirectLong | IndirectLongY | Stack | StackIndirectY => 2,
            Absolute | AbsoluteX | AbsoluteY | Indirect | AbsoluteIndirectX | ZeroPageRelative
            | AbsoluteIndirectLong | RelativeLong | BlockMove => 3,
            Long | LongX => 4,
        }
    }
}

/// A set of status flags, as bits of the P register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default)]
pub struct Flags(pub u8);

impl Flags {
    pub const NONE: Flags = Flags(0);
    pub const C: Flags = Flags(0x01);
    pub const Z: Flags = Flags(0x02);
    pub const I: Flags = Flags(0x04);
    pub const D: Flags = Flags(0x08);
    pub const V: Flags = Flags(0x40);
    pub const N: Flags = Flags(0x80);
    pub const NZ: Flags = Flags(Self::N.0 | Self::Z.0);
    pub const NZC: Flags = Flags(Self::NZ.0 | Self::C.0);
    pub const NVZ: Flags = Flags(Self::NZ.0 | Self::V.0);
    pub const NVZC: Flags = Flags(Self::NZC.0 | Self::V.0);
    pub const EVERY: Flags = Flags(0xFF);

    pub const fn intersects(self, other: Flags) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub opcode: u8,
    /// Without the cycles that a crossed page, a taken branch or a 16-bit register adds.
    pub cycles: u8,
}

struct Row {
    mnemonic: Mnemonic,
    name: &'static str,
    flags: Flags,
    encodings: &'static [(&'static [Cpu], Mode, Encoding)],
}

impl Mnemonic {
    pub fn all() -> impl Iterator<Item = Mnemonic> {
        ROWS.iter().map(|row| row.mnemonic)
    }

    /// The instruction with a lower-case name.
    pub fn named(name: &str) -> Option<Mnemonic> {
        ROWS.binary_search_by_key(&name, |row| row.name).ok().map(|index| ROWS[index].mnemonic)
    }

    /// The name in lower case.
    pub const fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    /// The flags that the instruction may change.
    pub const fn flags_changed(self) -> Flags {
        ROWS[self as usize].flags
    }
}

pub fn encoding(cpu: Cpu, mnemonic: Mnemonic, mode: Mode) -> Option<Encoding> {
    INDEX[cpu as usize][mnemonic as usize][mode as usize]
}

/// The modes that a mnemonic has on a CPU; none if the CPU lacks it.
pub fn modes(cpu: Cpu, mnemonic: Mnemonic) -> impl Iterator<Item = Mode> {
    ROWS[mnemonic as usize].encodings.iter().filter(move |(cpus, ..)| cpus.contains(&cpu)).map(|&(_, mode, _)| mode)
}

static INDEX: [[[Option<Encoding>; Mode::COUNT]; ROWS.len()]; Cpu::ALL.len()] = {
    let mut index = [[[None; Mode::COUNT]; ROWS.len()]; Cpu::ALL.len()];
    let mut rows = ROWS;
    while let [row, later_rows @ ..] = rows {
        let mut encodings = row.encodings;
        while let &[(mut cpus, mode, encoding), ref later_encodings @ ..] = encodings {
            while let [cpu, later_cpus @ ..] = cpus {
                index[*cpu as usize][row.mnemonic as usize][mode as usize] = Some(encoding);
                cpus = later_cpus;
            }
            encodings = later_encodings;
        }
        rows = later_rows;
    }
    index
};

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn each_cpu_has_its_documented_number_of_opcodes() {
        for (cpu, count) in [(Cpu::M6502, 151), (Cpu::M65SC02, 178), (Cpu::M65C02, 212), (Cpu::W65816, 256)] {
            let encodings = Mnemonic::all().flat_map(|m| modes(cpu, m).filter_map(move |mode| encoding(cpu, m, mode)));
            assert_eq!(encodings.map(|encoding| encoding.opcode).collect::<BTreeSet<_>>().len(), count, "{cpu:?}");
        }
    }

    #[test]
    fn an_indexed_store_always_pays_for_a_page_crossing() {
        let cycles = |mnemonic, mode| encoding(Cpu::M6502, mnemonic, mode).map(|encoding| encoding.cycles);
        assert_eq!(cycles(Mnemonic::Lda, Mode::AbsoluteX), Some(4));
        assert_eq!(cycles(Mnemonic::Sta, Mode::AbsoluteX), Some(5));
        assert_eq!(cycles(Mnemonic::Sta, Mode::Immediate), None);
    }
}
