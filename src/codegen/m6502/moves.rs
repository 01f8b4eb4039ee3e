//! The ways to put a value where an instruction needs it. Every form is built from these.

use super::lir::{AddressId, Base, Lir, NOTHING, Operand, REGISTERS, Reg, Source, Var};
use super::multiplier;
use super::state::{Argument, Carry, Instruction, State};
use crate::isa::{self, Flags, Mnemonic, Mode};
use smallvec::{SmallVec, smallvec};

/// The bit of the status register that makes A narrow.
pub const NARROW_A: u16 = 0x20;

const LONGEST_INSTRUCTION: u8 = 9;

/// A state, and the instructions that led to it.
#[derive(Clone, Copy)]
pub struct Path {
    pub state: State,
    pub cost: f32,
    /// One past the last instruction's place in the trail, or 0.
    last: u32,
    /// A bit for each register that must keep what it holds.
    locked: u8,
}

pub type Paths = SmallVec<[Path; 4]>;
pub type Addressed = SmallVec<[(Path, Argument); 3]>;

impl Path {
    pub fn new(state: State) -> Self {
        Self { state, cost: 0.0, last: 0, locked: 0 }
    }

    pub fn locking(self, reg: Reg) -> Self {
        Self { locked: self.locked | 1 << reg as u8, ..self }
    }

    pub fn unlocked(self) -> Self {
        Self { locked: 0, ..self }
    }

    fn is_locked(&self, reg: Reg) -> bool {
        self.locked >> reg as u8 & 1 == 1
    }
}

/// What a cycle and a byte cost at some place in the program.
#[derive(Clone, Copy)]
pub struct Prices {
    pub cycle: f32,
    pub byte: f32,
}

impl Prices {
    pub fn of(self, cycles: f32, bytes: f32) -> f32 {
        self.cycle * cycles + self.byte * bytes
    }
}

pub struct Mover<'a> {
    pub lir: &'a Lir,
    pub prices: Prices,
    /// The width of an instruction whose operand does not tell it.
    pub is_wide: bool,
    /// Nothing waits for the carry, so widening A may clear it too.
    pub carry_is_free: bool,
    /// Each instruction, and the `last` of the path that it extends. Empty unless recording.
    trail: Vec<(Instruction, u32)>,
    records: bool,
}

pub const fn by_register(reg: Reg, mnemonics: [Mnemonic; 3]) -> Mnemonic {
    mnemonics[reg as usize]
}

pub const LOADS: [Mnemonic; 3] = [Mnemonic::Lda, Mnemonic::Ldx, Mnemonic::Ldy];
pub const STORES: [Mnemonic; 3] = [Mnemonic::Sta, Mnemonic::Stx, Mnemonic::Sty];

/// The addressing mode of an instruction whose operand is, or is not, in the zero page.
pub fn mode(lir: &Lir, Instruction { mnemonic, argument, .. }: Instruction, zero_page: bool) -> Mode {
    use Mnemonic::*;
    match argument {
        Argument::None if matches!(mnemonic, Asl | Lsr | Rol | Ror | Inc | Dec) => Mode::Accumulator,
        Argument::None | Argument::Asm(_) => Mode::Implied,
        Argument::Number(_) => Mode::Immediate,
        Argument::Var(var) if lir.is_constant(var) => Mode::Immediate,
        Argument::Memory(id, index) if lir.addresses[id].needs_a() => {
            match (lir.addresses[id].is_indirect(), lir.addresses[id].is_far, index.is_some()) {
                (true, false, true) => Mode::IndirectY,
                (true, false, false) => Mode::ZeroPageIndirect,
                (true, true, true) => Mode::IndirectLongY,
                (true, true, false) => Mode::IndirectLong,
                (false, _, true) => Mode::LongX,
                (false, _, false) => Mode::Long,
            }
        }
        Argument::Var(_) | Argument::Part(..) | Argument::Memory(_, None) if zero_page => Mode::ZeroPage,
        Argument::Memory(_, Some(Reg::X)) if zero_page => Mode::ZeroPageX,
        Argument::Memory(_, Some(_)) if zero_page && mnemonic == Ldx => Mode::ZeroPageY,
        Argument::Targets { .. } if mnemonic == Jmp => Mode::AbsoluteIndirectX,
        Argument::Memory(_, Some(Reg::X)) | Argument::Targets { index: Reg::X, .. } => Mode::AbsoluteX,
        Argument::Memory(_, Some(_)) | Argument::Targets { .. } => Mode::AbsoluteY,
        Argument::Routine(_) if mnemonic == Jsl => Mode::Long,
        Argument::Var(_) | Argument::Part(..) | Argument::Memory(_, None) | Argument::Routine(_) => Mode::Absolute,
        Argument::Skip => Mode::Relative,
    }
}

pub fn size(instruction: Instruction, mode: Mode) -> u8 {
    mode.size() + u8::from(instruction.is_wide && mode == Mode::Immediate)
}

impl<'a> Mover<'a> {
    pub fn new(lir: &'a Lir, prices: Prices, records: bool) -> Self {
        Self { lir, prices, is_wide: false, carry_is_free: false, trail: Vec::new(), records }
    }

    pub fn code(&self, path: &Path) -> Vec<Instruction> {
        let steps = std::iter::successors(path.last.checked_sub(1), |&at| self.trail[at as usize].1.checked_sub(1));
        let mut code: Vec<_> = steps.map(|at| self.trail[at as usize].0).collect();
        code.reverse();
        code
    }

    /// Counts scalars as in the zero page and arrays as outside it, so that any allocation is legal.
    fn append(&mut self, mut path: Path, instruction: Instruction) -> Path {
        use Mnemonic::*;
        let mode = mode(self.lir, instruction, !matches!(instruction.argument, Argument::Memory(_, Some(_))));
        let encoding =
            isa::encoding(self.lir.cpu, instruction.mnemonic, mode).expect("forms use only modes that exist");
        let for_high_byte = match instruction.mnemonic {
            _ if !instruction.is_wide || mode == Mode::Accumulator => 0,
            Txa | Tya => 0,
            Asl | Lsr | Rol | Ror | Inc | Dec => 2,
            _ => 1,
        };
        // Arrays that do get the zero page are shorter by X.
        let bias = if mode == Mode::AbsoluteY { 0.1 } else { 0.0 };
        path.cost +=
            self.prices.of((encoding.cycles + for_high_byte).into(), f32::from(size(instruction, mode)) + bias);
        path.state.wait = match instruction.argument {
            // The next instruction may not run, so its time must not count.
            Argument::Skip if path.state.wait > 0 => path.state.wait + LONGEST_INSTRUCTION,
            _ => path.state.wait.saturating_sub(encoding.cycles + for_high_byte),
        };
        if self.records {
            self.trail.push((instruction, path.last));
            path.last = self.trail.len() as u32;
        }
        path
    }

    pub fn with_width(&mut self, mut path: Path, is_wide: bool) -> Path {
        if path.state.is_wide == is_wide {
            return path;
        }
        let clears_carry = is_wide && self.carry_is_free && path.state.carry == Carry::Unknown;
        if clears_carry {
            path.state.carry = Carry::Clear;
        }
        path.state.is_wide = is_wide;
        let (mnemonic, flags) =
            (if is_wide { Mnemonic::Rep } else { Mnemonic::Sep }, NARROW_A | u16::from(clears_carry));
        self.append(path, Instruction { mnemonic, argument: Argument::Number(flags), is_wide: false })
    }

    pub fn emit(&mut self, path: Path, mnemonic: Mnemonic, argument: Argument) -> Path {
        let is_wide = match argument {
            _ if !self.lir.is_65816() => false,
            Argument::Var(var) => self.lir.is_word(var),
            Argument::Memory(address, _) => self.lir.addresses[address].is_word,
            Argument::Part(..) => false,
            _ => self.is_wide && !matches!(mnemonic, Mnemonic::Txa | Mnemonic::Tya),
        };
        self.emit_as(path, Instruction { mnemonic, argument, is_wide })
    }

    /// Sets the width of A first, if that matters to the instruction.
    pub fn emit_as(&mut self, mut path: Path, mut instruction: Instruction) -> Path {
        let mnemonic = instruction.mnemonic;
        instruction.is_wide &= instruction.has_width();
        if path.state.is_wide != instruction.is_wide && instruction.has_width() {
            path = self.with_width(path, instruction.is_wide);
        }
        path = match instruction.argument {
            Argument::Memory(id, _) if let Base::Arithmetic(register) = self.lir.addresses[id].base => {
                let ready = self.await_multiplier(path);
                let mut path = self.append(ready, instruction);
                path.state.wait = multiplier::delay(register);
                path
            }
            _ => self.append(path, instruction),
        };
        if mnemonic.flags_changed().intersects(Flags::NZ) {
            path.state.flags = NOTHING;
            if path.state.carry == Carry::InZeroFlag {
                path.cost = f32::INFINITY;
            }
        }
        if mnemonic.flags_changed().intersects(Flags::C) {
            path.state.carry = Carry::Unknown;
        }
        path
    }

    pub fn await_multiplier(&mut self, mut path: Path) -> Path {
        while path.state.wait > multiplier::FETCH_CYCLES {
            path = self.implied(path, Mnemonic::Nop);
        }
        path.state.wait = 0;
        path
    }

    pub fn implied(&mut self, path: Path, mnemonic: Mnemonic) -> Path {
        self.emit(path, mnemonic, Argument::None)
    }

    pub fn with_carry(&mut self, mut path: Path, carry: Carry) -> Path {
        if path.state.carry != carry {
            path = self.implied(path, if carry == Carry::Set { Mnemonic::Sec } else { Mnemonic::Clc });
            path.state.carry = carry;
        }
        path
    }

    /// Makes sure that a variable's home holds it.
    pub fn flush(&mut self, mut path: Path, var: Var) -> Path {
        if let Some(reg) = path.state.dirty_holder(var) {
            path = self.emit(path, by_register(reg, STORES), Argument::Var(var));
            path.state.mark_clean(var);
        }
        path
    }

    pub fn transfer(&self, from: Reg, to: Reg) -> Option<Mnemonic> {
        match (from, to) {
            (Reg::A, Reg::X) => Some(Mnemonic::Tax),
            (Reg::A, Reg::Y) => Some(Mnemonic::Tay),
            (Reg::X, Reg::A) => Some(Mnemonic::Txa),
            (Reg::Y, Reg::A) => Some(Mnemonic::Tya),
            (Reg::X, Reg::Y) if self.lir.is_65816() => Some(Mnemonic::Txy),
            (Reg::Y, Reg::X) if self.lir.is_65816() => Some(Mnemonic::Tyx),
            _ => None,
        }
    }

    fn copy(&mut self, path: Path, from: Reg, to: Reg) -> Option<Path> {
        let var = path.state.held(from);
        let mut path = self.implied(path, self.transfer(from, to).filter(|_| !self.lir.is_word(var))?);
        path.state.set(to, var, path.state.is_dirty(from));
        path.state.flags = var;
        Some(path)
    }

    /// The ways to lose nothing when a register is overwritten.
    pub fn vacate(&mut self, path: Path, reg: Reg) -> Paths {
        let (state, var) = (path.state, path.state.held(reg));
        if !state.is_dirty(reg) || REGISTERS.iter().any(|&other| other != reg && state.held(other) == var) {
            return smallvec![path];
        }
        let mut paths: Paths = smallvec![self.flush(path, var)];
        for other in
            REGISTERS.into_iter().filter(|&other| other != reg && !path.is_locked(other) && !state.is_dirty(other))
        {
            paths.extend(self.copy(path, reg, other));
        }
        paths
    }

    /// The ways to have an operand in a register, which is then locked.
    pub fn fetch(&mut self, path: Path, reg: Reg, operand: Operand) -> Paths {
        if operand.var != NOTHING && path.state.held(reg) == operand.var {
            return smallvec![path.locking(reg)];
        }
        let mut paths = Paths::new();
        let is_word = || match operand.source {
            Source::Memory(address) => self.lir.addresses[address].is_word,
            _ => self.lir.is_word(operand.var),
        };
        if path.is_locked(reg) || reg != Reg::A && self.lir.is_65816() && is_word() {
            return paths;
        }
        let holds = |from: &Reg| operand.var != NOTHING && path.state.held(*from) == operand.var;
        if let Some(from) = REGISTERS.into_iter().filter(holds).find(|&from| self.transfer(from, reg).is_some()) {
            for vacated in self.vacate(path.locking(from), reg) {
                paths.extend(self.copy(vacated, from, reg));
            }
        } else {
            self.load(path, reg, operand, &mut paths);
            let index_is_there = matches!(operand.source, Source::Memory(address) if self.lir.addresses[address].index == Some(path.state.held(reg)));
            let is_awkward = paths.is_empty() || index_is_there || path.state.dirty_holder(operand.var).is_some();
            if reg != Reg::A && is_awkward {
                for through in self.fetch(path, Reg::A, operand) {
                    for vacated in self.vacate(through, reg) {
                        paths.extend(self.copy(vacated, Reg::A, reg));
                    }
                }
            }
        }
        paths.iter_mut().for_each(|found| found.locked = path.locking(reg).locked);
        paths
    }

    fn load(&mut self, path: Path, reg: Reg, operand: Operand, paths: &mut Paths) {
        let indexes: &[Reg] = match reg {
            Reg::A => &[Reg::X, Reg::Y],
            Reg::X => &[Reg::Y],
            Reg::Y => &[Reg::X],
        };
        if reg != Reg::A && matches!(operand.source, Source::Memory(address) if self.lir.addresses[address].needs_a()) {
            return;
        }
        for (addressed, argument) in self.in_memory(path, operand, indexes) {
            for vacated in self.vacate(addressed, reg) {
                let step = self
                    .lir
                    .as_number(operand.var)
                    .zip(self.lir.as_number(vacated.state.held(reg)))
                    .map(|(new, old)| new.wrapping_sub(old) as u8);
                let mut loaded = match (step, reg) {
                    (Some(1), Reg::X | Reg::Y) => {
                        self.implied(vacated, if reg == Reg::X { Mnemonic::Inx } else { Mnemonic::Iny })
                    }
                    (Some(255), Reg::X | Reg::Y) => {
                        self.implied(vacated, if reg == Reg::X { Mnemonic::Dex } else { Mnemonic::Dey })
                    }
                    _ => self.emit(vacated, by_register(reg, LOADS), argument),
                };
                loaded.state.set(reg, operand.var, loaded.state.dirty_holder(operand.var).is_some());
                loaded.state.flags = operand.var;
                paths.push(loaded);
            }
        }
    }

    /// The ways to name an operand in an instruction, indexed by one of `indexes` if at all.
    pub fn in_memory(&mut self, path: Path, operand: Operand, indexes: &[Reg]) -> Addressed {
        match operand.source {
            Source::Home => smallvec![(self.flush(path, operand.var), Argument::Var(operand.var))],
            Source::Memory(address) => self.address(path, address, indexes),
            Source::Part(word, high) => smallvec![(self.flush(path, word), Argument::Part(word, high))],
            Source::Nowhere => Addressed::new(),
        }
    }

    pub fn address(&mut self, mut path: Path, id: AddressId, mut indexes: &[Reg]) -> Addressed {
        let address = &self.lir.addresses[id];
        if address.needs_a() {
            let only: &[Reg] = if address.is_indirect() { &[Reg::Y] } else { &[Reg::X] };
            if !indexes.contains(&only[0]) {
                return Addressed::new();
            }
            indexes = only;
        }
        if let Base::Pointer(vars) = address.base {
            path = vars.into_iter().fold(path, |path, var| self.flush(path, var));
        }
        let Some(index) = address.index else { return smallvec![(path, Argument::Memory(id, None))] };
        if let Some(&reg) = indexes.iter().find(|&&reg| path.state.held(reg) == index) {
            return smallvec![(path.locking(reg), Argument::Memory(id, Some(reg)))];
        }
        let mut found = Addressed::new();
        for &reg in indexes {
            found.extend(
                self.fetch(path, reg, index.into()).into_iter().map(|path| (path, Argument::Memory(id, Some(reg)))),
            );
        }
        found
    }

    /// The cheapest way to fill several registers at once.
    pub fn fill(&mut self, mut path: Path, wanted: &[(Reg, Operand)]) -> Option<Path> {
        for (reg, _) in
            wanted.iter().filter(|(reg, operand)| path.state.held(*reg) == operand.var).collect::<SmallVec<[_; 3]>>()
        {
            path = path.locking(*reg);
        }
        let mut missing = wanted.iter().filter(|(reg, _)| !path.is_locked(*reg)).peekable();
        if missing.peek().is_none() {
            return Some(path);
        }
        let mut best: Option<Path> = None;
        for &(reg, operand) in missing {
            for fetched in self.fetch(path, reg, operand) {
                if best.is_none_or(|best| fetched.cost < best.cost) {
                    best = [best, self.fill(fetched, wanted)]
                        .into_iter()
                        .flatten()
                        .min_by(|one, other| one.cost.total_cmp(&other.cost));
                }
            }
        }
        best
    }

    /// The cheapest way from one state to another. `is_homed` tells which variables can be loaded again.
    pub fn transition(&mut self, from: State, to: State, is_homed: impl Fn(Var) -> bool) -> Option<Path> {
        let mut path = Path::new(from);
        for var in REGISTERS.map(|reg| from.held(reg)).into_iter().filter(|&var| to.dirty_holder(var).is_none()) {
            path = self.flush(path, var);
        }
        let loadable = |var| is_homed(var) || self.lir.is_constant(var);
        let operand = |var| Operand { var, source: if loadable(var) { Source::Home } else { Source::Nowhere } };
        let wanted: SmallVec<[_; 3]> = REGISTERS
            .into_iter()
            .filter(|&reg| to.held(reg) != NOTHING)
            .map(|reg| (reg, operand(to.held(reg))))
            .collect();
        let path = self.fill(path, &wanted)?;
        let path = self.with_width(path, to.is_wide);
        Some(if to.carry == Carry::Unknown { path } else { self.with_carry(path, to.carry) })
    }
}
