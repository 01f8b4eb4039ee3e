//! The forms that take the 65816's words apart and put them together.

use super::{Forms, INDEXES};
use crate::codegen::m6502::lir::{NOTHING, Operand, REGISTERS, Reg, Source, Var};
use crate::codegen::m6502::moves::{Mover, Path, Paths, STORES, by_register};
use crate::codegen::m6502::state::{Argument, Instruction};
use crate::isa::Mnemonic::{self, *};

fn wide(mover: &mut Mover, path: Path, mnemonic: Mnemonic, argument: Argument) -> Path {
    mover.emit_as(path, Instruction { mnemonic, argument, is_wide: true })
}

impl Forms<'_, '_> {
    /// Takes what is in A as the result, after `run`, which leaves no flags for it.
    fn rename_a(&mut self, path: Path, run: &[Mnemonic]) {
        for path in self.consume(path, Reg::A) {
            let mut path = run.iter().fold(path, |path, &mnemonic| self.mover.implied(path, mnemonic));
            path.state.forget(self.result());
            path.state.set(Reg::A, self.result(), true);
            self.finish(path);
        }
    }

    pub(super) fn swap(&mut self, path: Path) {
        self.each_fetch(path, Reg::A, self.ins.operands[0], |forms, path| forms.rename_a(path, &[Xba]));
    }

    pub(super) fn part(&mut self, path: Path, word: Var, high: bool) {
        self.copy(path, Operand { var: NOTHING, source: Source::Part(word, high) });
        if path.state.held(Reg::A) != word {
            return;
        }
        if high {
            return self.overwrite(path, Reg::A, |mover, path| mover.implied(path, Xba));
        }
        self.rename_a(path, &[]);
        for (reg, transfer) in [(Reg::X, Tax), (Reg::Y, Tay)] {
            self.overwrite(path.locking(Reg::A), reg, |mover, path| mover.implied(path, transfer));
        }
    }

    pub(super) fn join(&mut self, path: Path, low: Operand, high: Operand) {
        if self.mover.lir.as_number(high.var) == Some(0) {
            self.widen(path, low);
        }
        self.join_in_a(path, [high, low], &[]);
        if path.state.held(Reg::A) == low.var {
            self.join_in_a(path, [low, high], &[Xba]);
        }
        // The result may share its home with a pointer that the second byte is still to be read through.
        if !is_indirect(self.mover, [low, high]) {
            let order = if path.state.holder(low.var).is_some() { [false, true] } else { [true, false] };
            let mut path = path;
            path.state.forget(self.result());
            for path in self.store_part(path, order[0]) {
                self.store_part(path, order[1]).into_iter().for_each(|path| self.define_in_memory(path, false));
            }
        }
    }

    /// Lets go of an operand that has been read, if the operation does not name it again.
    fn release(&self, mut path: Path, var: Var) -> Path {
        if self.outlook.released.contains(&var) && self.mover.lir.uses(self.ins).filter(|&it| it == var).count() == 1 {
            path.state.mark_clean(var);
        }
        path.unlocked()
    }

    /// The first byte waits in the hidden half of A while the second is fetched.
    fn join_in_a(&mut self, path: Path, [first, second]: [Operand; 2], last: &[Mnemonic]) {
        self.each_fetch(path, Reg::A, first, |forms, path| {
            for path in forms.mover.vacate(forms.release(path, first.var), Reg::A) {
                let mut path = forms.mover.implied(path, Xba);
                path.state.set(Reg::A, NOTHING, false);
                forms.each_fetch(path, Reg::A, second, |forms, path| forms.rename_a(path, last));
            }
        });
    }

    fn store_part(&mut self, path: Path, high: bool) -> Paths {
        let (operand, part) = (self.ins.operands[usize::from(high)], Argument::Part(self.result(), high));
        if self.needs_no_register(operand) {
            return [self.mover.emit(path, Stz, part)].into_iter().collect();
        }
        let mut paths = Paths::new();
        for reg in Self::likely(&path, operand) {
            for path in self.mover.fetch(path, reg, operand) {
                let path = self.mover.emit(path, by_register(reg, STORES), part);
                paths.push(self.release(path, operand.var));
            }
        }
        paths
    }

    fn widen(&mut self, path: Path, byte: Operand) {
        let mask = |mover: &mut Mover, path| wide(mover, path, And, Argument::Number(255));
        for reg in REGISTERS {
            self.each_fetch(path, reg, byte, |forms, path| {
                forms.overwrite(path, Reg::A, |mover, path| match mover.transfer(reg, Reg::A) {
                    Some(transfer) => wide(mover, path, transfer, Argument::None),
                    None => mask(mover, path),
                });
            });
        }
        let is_volatile = matches!(byte.source, Source::Memory(address) if self.mover.lir.addresses[address].volatile);
        if !is_volatile && path.state.holder(byte.var).is_none() {
            for (path, argument) in self.mover.in_memory(path, byte, INDEXES) {
                self.overwrite(path, Reg::A, |mover, path| {
                    let path = wide(mover, path, Lda, argument);
                    mask(mover, path)
                });
            }
        }
    }
}

fn is_indirect(mover: &Mover, operands: [Operand; 2]) -> bool {
    operands.iter().any(|it| matches!(it.source, Source::Memory(address) if mover.lir.addresses[address].is_indirect()))
}
