//! The instruction sequences that each operation can become. One form of each works from any state.

mod calls;
mod words;

use super::Context;
use super::lir::{AddressId, CarryIn, Ins, Kind, NOTHING, Operand, REGISTERS, Reg, Source, Test, Var};
use super::moves::{Mover, Path, Paths, STORES, by_register};
use super::state::{Argument, Carry, Note, State};
use crate::isa::Mnemonic::{self, *};
use smallvec::SmallVec;

const INDEXES: &[Reg] = &[Reg::X, Reg::Y];

/// What lies ahead of an operation.
#[derive(Clone, Default)]
pub struct Outlook {
    /// Its operands and results that are not used again.
    pub dying: SmallVec<[Var; 4]>,
    /// Those whose homes are not read again.
    pub released: SmallVec<[Var; 4]>,
    /// The next operation on the carry takes this one's.
    pub feeds_carry: bool,
    /// That operation only adds the carry, and feeds nothing but more of its kind.
    pub feeds_increment: bool,
    /// Knowing the carry may save setting it.
    pub carry_matters: bool,
    /// The variable whose flags the block's branch wants.
    pub tested: Var,
    /// The branch treats equal and greater alike.
    pub is_less_than: bool,
    /// The address of the first operand, if the next operation stores the result back there and nothing else needs it.
    pub in_place: Option<AddressId>,
}

pub struct Forms<'a, 'm> {
    pub context: &'a Context<'a>,
    pub mover: &'a mut Mover<'m>,
    pub ins: &'a Ins,
    pub outlook: &'a Outlook,
    pub found: &'a mut Vec<Path>,
}

impl Forms<'_, '_> {
    /// Lists every way to carry the operation out.
    pub fn expand(&mut self, mut state: State) {
        let note = std::mem::take(&mut state.note);
        let path = Path::new(state);
        let operands = &self.ins.operands;
        if self.mover.lir.is_65816() {
            let sized = operands.iter().map(|operand| operand.var).chain(self.ins.results.iter().copied()).next();
            self.mover.is_wide = sized.is_some_and(|var| self.mover.lir.is_word(var));
            self.mover.carry_is_free =
                !self.ins.is_chained() && (self.ins.changes_carry() || !self.outlook.feeds_carry);
        }
        match self.ins.kind {
            Kind::Copy => self.copy(path, operands[0]),
            Kind::Load(address) => self.copy(path, Operand { var: NOTHING, source: Source::Memory(address) }),
            Kind::Forget => self.define_in_memory(path, false),
            Kind::Store(_) if note == Note::Stored => self.finish(path),
            Kind::Store(address) => self.store(path, address),
            Kind::Add(carry) => self.add(path, carry),
            Kind::Step(amount) => {
                if !self.outlook.feeds_carry {
                    self.add_number(path, amount as u16 & self.max());
                }
                self.step(path, amount, None, None);
            }
            Kind::Subtract(carry) => self.subtract(path, carry),
            Kind::TrueSign => self.true_sign(path),
            Kind::Compare => self.compare(path, operands[0], operands[1], Note::None),
            Kind::RollLeft(carry) => self.roll(path, if carry == CarryIn::Clear { Asl } else { Rol }),
            Kind::RollRight(carry) => self.roll(path, if carry == CarryIn::Clear { Lsr } else { Ror }),
            Kind::And => self.either_way(path, And, None),
            Kind::Or => self.either_way(path, Ora, None),
            Kind::Xor => self.either_way(path, Eor, None),
            Kind::SignFill => self.sign_fill(path),
            Kind::Part(high) => self.part(path, operands[0].var, high),
            Kind::Join => self.join(path, operands[0], operands[1]),
            Kind::Swap => self.swap(path),
            Kind::Call(callee, ref registers) => {
                self.call(path, registers, self.context.conventions[&callee].changes, Argument::Routine(callee));
            }
            Kind::Asm(value) => self.call(path, &[], [true; 3], Argument::Asm(value)),
            Kind::Push => self.each_fetch(path, Reg::A, operands[0], |forms, path| {
                let path = forms.mover.implied(path, Pha);
                forms.finish(path);
            }),
            Kind::Pull => self.overwrite(path, Reg::A, |mover, path| mover.implied(path, Pla)),
            Kind::Reserve(size) => self.move_stack(path, size.wrapping_neg()),
            Kind::Release(size) => self.move_stack(path, size),
            Kind::Jump | Kind::Unreachable | Kind::Branch(Test::Carry) => self.finish(path),
            Kind::Branch(Test::Compare) => {
                self.compare(path, operands[0], operands[1], Note::None);
                if !self.mover.lir.is_constant(operands[1].var) {
                    self.compare(path, operands[1], operands[0], Note::Swapped);
                    self.compare_strictly(path);
                }
            }
            Kind::Branch(_) => self.set_flags(path, operands[0]),
            Kind::Switch(_) => self.switch(path),
            Kind::Return => self.leave(path),
        }
    }

    fn result(&self) -> Var {
        self.ins.results[0]
    }

    /// The largest number that the operation works on.
    fn max(&self) -> u16 {
        self.mover.lir.max(self.ins.operands[0].var)
    }

    fn finish(&mut self, mut path: Path) {
        // The next block may read a result, and knows nothing of the wait.
        if path.state.wait > 0 && matches!(self.ins.kind, Kind::Jump | Kind::Branch(_) | Kind::Switch(_)) {
            path = self.mover.await_multiplier(path);
        }
        let state = &mut path.state;
        self.outlook.released.iter().for_each(|&var| state.mark_clean(var));
        self.outlook.dying.iter().for_each(|&var| state.forget(var));
        if state.flags != self.outlook.tested {
            state.flags = NOTHING;
        }
        if !self.outlook.carry_matters && state.carry != Carry::InZeroFlag {
            state.carry = Carry::Unknown;
        }
        if path.cost.is_finite() {
            self.found.push(path);
        }
    }

    fn each_fetch(&mut self, path: Path, reg: Reg, operand: Operand, mut then: impl FnMut(&mut Self, Path)) {
        self.mover.fetch(path, reg, operand).into_iter().for_each(|path| then(self, path));
    }

    /// The registers worth trying for an operand: those that hold it, or else all.
    fn likely(path: &Path, operand: Operand) -> impl Iterator<Item = Reg> + use<> {
        let state = path.state;
        REGISTERS.into_iter().filter(move |&reg| state.held(reg) == operand.var || state.holder(operand.var).is_none())
    }

    /// Frees a register once the operands are read: those that end here need not be kept.
    fn consume(&mut self, mut path: Path, reg: Reg) -> Paths {
        self.outlook.released.iter().chain(&self.ins.results).for_each(|&var| path.state.mark_clean(var));
        self.mover.vacate(path, reg)
    }

    /// Runs instructions that leave the result in a register, with its flags.
    fn overwrite(&mut self, path: Path, reg: Reg, mut run: impl FnMut(&mut Mover, Path) -> Path) {
        for path in self.consume(path, reg) {
            let mut path = run(self.mover, path);
            path.state.forget(self.result());
            path.state.set(reg, self.result(), true);
            path.state.flags = self.result();
            self.finish(path);
        }
    }

    fn define_in_memory(&mut self, mut path: Path, sets_flags: bool) {
        path.state.forget(self.result());
        if sets_flags {
            path.state.flags = self.result();
        }
        self.finish(path);
    }

    fn needs_no_register(&self, stored: Operand) -> bool {
        self.mover.lir.is_65816() && self.mover.lir.as_number(stored.var) == Some(0)
    }

    fn copy(&mut self, mut path: Path, operand: Operand) {
        let result = self.result();
        // The result's old value is dead, unless it helps to find the new one.
        if !self.mover.lir.uses(self.ins).any(|var| var == result) {
            path.state.forget(result);
        }
        if self.needs_no_register(operand) {
            let stored = self.mover.emit(path, Stz, Argument::Var(result));
            self.define_in_memory(stored, false);
        }
        for reg in REGISTERS {
            self.each_fetch(path, reg, operand, |forms, path| {
                if operand.var != NOTHING && !forms.outlook.dying.contains(&operand.var) && operand.var != result {
                    let stored = forms.mover.emit(path, by_register(reg, STORES), Argument::Var(result));
                    forms.define_in_memory(stored, false);
                }
                for mut path in forms.consume(path, reg) {
                    let has_flags = path.state.flags == operand.var
                        && (operand.var != NOTHING || matches!(forms.ins.kind, Kind::Load(_) | Kind::Part(_)));
                    path.state.forget(result);
                    path.state.set(reg, result, true);
                    if has_flags && forms.outlook.tested == result {
                        path.state.flags = result;
                    }
                    forms.finish(path);
                }
            });
        }
    }

    fn store(&mut self, path: Path, address: AddressId) {
        let operand = self.ins.operands[0];
        let target = &self.mover.lir.addresses[address];
        if self.needs_no_register(operand) && !target.needs_a() {
            for (path, argument) in self.mover.address(path, address, &[Reg::X]) {
                let path = self.mover.emit(path, Stz, argument);
                self.finish(path);
            }
        }
        for reg in REGISTERS.into_iter().filter(|&reg| {
            if target.index.is_some() || target.needs_a() {
                reg == Reg::A
            } else {
                Self::likely(&path, operand).any(|likely| likely == reg)
            }
        }) {
            self.each_fetch(path, reg, operand, |forms, path| {
                for (path, argument) in forms.mover.address(path, address, INDEXES) {
                    let path = forms.mover.emit(path, by_register(reg, STORES), argument);
                    forms.finish(path);
                }
            });
        }
    }

    /// `first` in A, then an instruction that takes `second`.
    fn accumulate(
        &mut self,
        path: Path,
        first: Operand,
        second: Operand,
        run: impl Fn(&mut Mover, Path, Argument) -> Path,
    ) {
        self.each_fetch(path, Reg::A, first, |forms, path| {
            for (path, argument) in forms.mover.in_memory(path, second, INDEXES) {
                forms.overwrite(path, Reg::A, |mover, path| run(mover, path, argument));
            }
        });
    }

    /// An addition or a subtraction, from the carry that it needs to the one that it is known to leave.
    fn arithmetic(
        &self,
        mnemonic: Mnemonic,
        carry: Option<CarryIn>,
    ) -> impl Fn(&mut Mover, Path, Argument) -> Path + use<> {
        let after = self.ins.carry_after;
        move |mover, mut path, argument| {
            path = mover.with_width(path, mover.is_wide);
            match carry {
                Some(CarryIn::Chained) if path.state.carry == Carry::InZeroFlag => path.cost = f32::INFINITY,
                Some(CarryIn::Chained) | None => {}
                Some(fixed) => path = mover.with_carry(path, (fixed == CarryIn::Set).into()),
            }
            let mut path = mover.emit(path, mnemonic, argument);
            path.state.carry = after.map_or(path.state.carry, Carry::from);
            path
        }
    }

    fn either_way(&mut self, path: Path, mnemonic: Mnemonic, carry: Option<CarryIn>) {
        let (a, b) = (self.ins.operands[0], self.ins.operands[1]);
        let in_a = |operand: Operand| path.state.held(Reg::A) == operand.var;
        if !in_a(b) || in_a(a) {
            self.accumulate(path, a, b, self.arithmetic(mnemonic, carry));
        }
        if !in_a(a) && (!self.mover.lir.is_constant(b.var) || in_a(b)) {
            self.accumulate(path, b, a, self.arithmetic(mnemonic, carry));
        }
    }

    fn add_number(&mut self, path: Path, number: u16) {
        let a = self.ins.operands[0];
        // With the carry set, one less does the same. A large addend reads better as a subtraction.
        let ways = [(Adc, CarryIn::Clear, number), (Sbc, CarryIn::Set, number.wrapping_neg() & self.max())];
        let (mnemonic, carry, number) = ways[usize::from(
            path.state.carry == Carry::Set || path.state.carry != Carry::Clear && number > self.max() / 2,
        )];
        let run = self.arithmetic(mnemonic, Some(carry));
        self.each_fetch(path, Reg::A, a, |forms, path| {
            forms.overwrite(path, Reg::A, |mover, path| run(mover, path, Argument::Number(number)))
        });
    }

    fn add(&mut self, path: Path, carry: CarryIn) {
        let number = self.mover.lir.as_number(self.ins.operands[1].var);
        match (number, carry) {
            (Some(number @ 1..), CarryIn::Clear) => self.add_number(path, number),
            _ => self.either_way(path, Adc, Some(carry)),
        }
        let (feeds_carry, feeds_increment) = (self.outlook.feeds_carry, self.outlook.feeds_increment);
        let passed_on = if feeds_carry { Carry::InZeroFlag } else { Carry::Unknown };
        match (number, carry) {
            (Some(1), CarryIn::Clear) if feeds_increment => self.step(path, 1, None, Some(Carry::InZeroFlag)),
            (Some(0), CarryIn::Chained) if path.state.carry == Carry::InZeroFlag => {
                self.step(path, 1, Some(Bne), Some(passed_on))
            }
            _ if feeds_carry => {}

            (Some(0), CarryIn::Chained) => self.step(path, 1, Some(Bcc), Some(Carry::Unknown)),
            (Some(number), CarryIn::Chained) if number == self.max() => {
                self.step(path, -1, Some(Bcs), Some(Carry::Unknown))
            }
            _ => {}
        }
    }

    /// Adds a small number by increments or decrements, which `skip` may branch over.
    fn step(&mut self, path: Path, amount: i8, skip: Option<Mnemonic>, carry: Option<Carry>) {
        let run = |mover: &mut Mover, mut path: Path, mnemonic, argument| {
            if let Some(branch) = skip {
                if matches!(mnemonic, Inc | Dec) {
                    path = mover.with_width(path, mover.is_wide);
                }
                path = mover.emit(path, branch, Argument::Skip);
                // The step is mostly skipped.
                path.cost -= mover.prices.cycle * if argument == Argument::None { 0.5 } else { 3.0 };
                path.state.carry = Carry::Unknown;
            }
            path = (0..amount.abs()).fold(path, |path, _| mover.emit(path, mnemonic, argument));
            path.state.carry = carry.unwrap_or(path.state.carry);
            path
        };
        let before = self.found.len();
        let in_a = self.mover.lir.is_65816().then_some((Reg::A, [Dec, Inc]));
        for (reg, mnemonics) in [(Reg::X, [Dex, Inx]), (Reg::Y, [Dey, Iny])].into_iter().chain(in_a) {
            let mnemonic = mnemonics[usize::from(amount > 0)];
            self.each_fetch(path, reg, self.ins.operands[0], |forms, path| {
                forms.overwrite(path, reg, |mover, path| run(mover, path, mnemonic, Argument::None));
            });
        }
        let is_volatile = self.outlook.in_place.is_some_and(|address| self.mover.lir.addresses[address].volatile);
        if amount.abs() == 1 || amount.abs() == 2 && !is_volatile {
            // An interrupt cannot come between the read and the write of one instruction, so nothing else will do.
            let is_atomic = is_volatile && carry.is_none();
            let in_registers = self.found.len();
            self.in_place(path, |mover, path, argument| run(mover, path, if amount > 0 { Inc } else { Dec }, argument));
            if is_atomic && self.found.len() > in_registers {
                self.found.drain(..in_registers);
                return;
            }
        }
        if skip.is_some() {
            self.found[before..].iter_mut().for_each(|path| path.state.flags = NOTHING);
        }
    }

    /// A read-modify-write instruction, on the operand's home if the result shares it, or on its address.
    fn in_place(&mut self, path: Path, run: impl Fn(&mut Mover, Path, Argument) -> Path) {
        let operand = self.ins.operands[0];
        if let Some(address) = self.outlook.in_place {
            for (path, argument) in self.mover.address(path, address, &[Reg::X]) {
                let mut path = run(self.mover, path, argument);
                path.state.note = Note::Stored;
                self.define_in_memory(path, true);
            }
        } else if operand == self.result().into() {
            let path = self.mover.flush(path, operand.var);
            let path = run(self.mover, path, Argument::Var(operand.var));
            self.define_in_memory(path, true);
        }
    }

    fn subtract(&mut self, path: Path, carry: CarryIn) {
        let (a, b) = (self.ins.operands[0], self.ins.operands[1]);
        self.accumulate(path, a, b, self.arithmetic(Sbc, Some(carry)));
        if carry == CarryIn::Chained && !self.outlook.feeds_carry && self.mover.lir.as_number(b.var) == Some(0) {
            self.step(path, -1, Some(Bcs), Some(Carry::Unknown));
        }
        if path.state.holder(b.var).is_some() {
            let (add, all) = (self.arithmetic(Adc, Some(carry)), self.max());
            self.accumulate(path, b, a, |mover, path, argument| {
                let path = mover.emit(path, Eor, Argument::Number(all));
                add(mover, path, argument)
            });
        }
    }

    fn true_sign(&mut self, path: Path) {
        let (top, result) = (self.ins.operands[0], self.result());
        self.each_fetch(path, Reg::A, top, |forms, path| {
            for path in forms.consume(path, Reg::A) {
                let flags = if path.state.flags == top.var { result } else { NOTHING };
                let path = forms.mover.with_width(path, forms.mover.is_wide);
                let path = forms.mover.emit(path, Bvc, Argument::Skip);
                let mut path = forms.mover.emit(path, Eor, Argument::Number(forms.max() / 2 + 1));
                path.state.forget(result);
                path.state.set(Reg::A, result, true);
                path.state.flags = flags;
                forms.finish(path);
            }
        });
    }

    fn roll(&mut self, path: Path, mnemonic: Mnemonic) {
        let run = self.arithmetic(mnemonic, None);
        self.each_fetch(path, Reg::A, self.ins.operands[0], |forms, path| {
            forms.overwrite(path, Reg::A, |mover, path| run(mover, path, Argument::None));
        });
        self.in_place(path, run);
    }

    fn compare(&mut self, path: Path, first: Operand, second: Operand, note: Note) {
        for reg in
            REGISTERS.into_iter().filter(|&reg| reg == Reg::A || Self::likely(&path, first).any(|likely| likely == reg))
        {
            self.each_fetch(path, reg, first, |forms, path| {
                for (path, argument) in forms.mover.in_memory(path, second, if reg == Reg::A { INDEXES } else { &[] }) {
                    let mut path = forms.mover.emit(path, by_register(reg, [Cmp, Cpx, Cpy]), argument);
                    path.state.note = note;
                    forms.finish(path);
                }
            });
        }
    }

    /// `a < b` with `b` in A: subtracting one more than `a` tells it by the carry alone.
    fn compare_strictly(&mut self, path: Path) {
        let (a, b) = (self.ins.operands[0], self.ins.operands[1]);
        if self.outlook.is_less_than && path.state.held(Reg::A) == b.var {
            for (path, argument) in self.mover.in_memory(path.locking(Reg::A), a, INDEXES) {
                for path in self.consume(path, Reg::A) {
                    let path = self.mover.with_carry(path, Carry::Clear);
                    let mut path = self.mover.emit(path, Sbc, argument);
                    path.state.set(Reg::A, NOTHING, false);
                    path.state.note = Note::Strict;
                    self.finish(path);
                }
            }
        }
    }

    fn set_flags(&mut self, path: Path, operand: Operand) {
        if path.state.flags == operand.var {
            return self.finish(path);
        }
        for reg in REGISTERS {
            if path.state.held(reg) == operand.var {
                let mut path = self.mover.emit(path, by_register(reg, [Cmp, Cpx, Cpy]), Argument::Number(0));
                path.state.carry = Carry::Set;
                self.finish(path);
            } else {
                let fetched = self.mover.fetch(path, reg, operand).into_iter();
                fetched.filter(|path| path.state.flags == operand.var).for_each(|path| self.finish(path));
            }
        }
    }

    fn sign_fill(&mut self, path: Path) {
        let operand = self.ins.operands[0];
        self.each_fetch(path, Reg::A, operand, |forms, path| {
            forms.overwrite(path, Reg::A, |mover, path| {
                let path = mover.emit(path, Ora, Argument::Number(127));
                let path = mover.emit(path, Bmi, Argument::Skip);
                mover.emit(path, Lda, Argument::Number(0))
            });
        });
        if path.state.holder(operand.var).is_some()
            || self.outlook.dying.contains(&operand.var)
            || self.mover.lir.uses(self.ins).any(|var| var == self.result())
        {
            return;
        }
        // Clearing an index register first lets the load itself make the test, and keeps the operand in A.
        for (reg, load, decrement) in [(Reg::X, Ldx, Dex), (Reg::Y, Ldy, Dey)] {
            for cleared in self.mover.vacate(path.locking(Reg::A), reg) {
                let mut cleared = self.mover.emit(cleared.unlocked(), load, Argument::Number(0));
                cleared.state.forget(self.result());
                cleared.state.set(reg, NOTHING, false);
                for path in self.mover.fetch(cleared.locking(reg), Reg::A, operand) {
                    let path = self.mover.emit(path, Bpl, Argument::Skip);
                    let mut path = self.mover.implied(path, decrement);
                    path.state.set(reg, self.result(), true);
                    self.finish(path);
                }
            }
        }
    }
}
