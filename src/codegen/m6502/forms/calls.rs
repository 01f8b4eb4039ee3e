//! The forms that call, return, jump through a table or move the stack. A is narrow on both sides of a call.

use super::{Forms, INDEXES};
use crate::codegen::m6502::lir::{NOTHING, REGISTERS, Reg, Var};
use crate::codegen::m6502::live::touched;
use crate::codegen::m6502::moves::{Path, Paths};
use crate::codegen::m6502::state::{Argument, Carry, State};
use crate::isa::Mnemonic::*;
use smallvec::SmallVec;

impl Forms<'_, '_> {
    pub(super) fn call(&mut self, path: Path, registers: &[Reg], changes: [bool; 3], target: Argument) {
        let wanted: SmallVec<[_; 3]> = registers.iter().copied().zip(self.ins.operands.iter().copied()).collect();
        let Some(mut path) = self.mover.fill(path, &wanted) else { return };
        let (touched, lir) = (touched(self.context, self.ins).expect("it is a call"), self.mover.lir);
        let held = REGISTERS.map(|reg| path.state.held(reg));
        for var in held
            .into_iter()
            .filter(|&var| lir.cell_of(var).is_some_and(|cell| touched.reads(cell) || touched.writes(cell)))
        {
            path = self.mover.flush(path, var);
        }
        let lost = |reg: &Reg| changes[*reg as usize] || (*reg as usize) < self.ins.results.len();
        let lost: SmallVec<[Reg; 3]> = REGISTERS.into_iter().filter(lost).collect();
        let mut paths: Paths = [lost.iter().fold(path, |path, &reg| path.locking(reg))].into_iter().collect();
        for &reg in &lost {
            paths = paths.into_iter().flat_map(|path| self.consume(path, reg)).collect();
            paths.iter_mut().for_each(|path| path.state.set(reg, NOTHING, false));
        }
        let is_far =
            |callee| lir.is_65816() && self.context.program.functions[callee].bank.window() != lir.bank.window();
        let mnemonic = match target {
            Argument::Routine(callee) if is_far(callee) => Jsl,
            Argument::Routine(_) => Jsr,
            _ => Nop,
        };
        for path in paths {
            let path = self.mover.with_width(path, false);
            let mut path = self.mover.emit(path, mnemonic, target);
            (path.state.flags, path.state.carry) = (NOTHING, Carry::Unknown);
            let held = REGISTERS.map(|reg| path.state.held(reg));
            let written = held.into_iter().filter(|&var| lir.cell_of(var).is_some_and(|cell| touched.writes(cell)));
            written.chain(self.ins.results.iter().copied()).for_each(|var| path.state.forget(var));
            REGISTERS.into_iter().zip(&self.ins.results).for_each(|(reg, &var)| path.state.set(reg, var, true));
            self.finish(path);
        }
    }

    fn flush_all(&mut self, path: Path, wanted: impl Fn(Var) -> bool) -> Path {
        let held = REGISTERS.map(|reg| path.state.held(reg));
        held.into_iter().filter(|&var| wanted(var)).fold(path, |path, var| self.mover.flush(path, var))
    }

    pub(super) fn move_stack(&mut self, path: Path, amount: u8) {
        let mut path = self.flush_all(path, |_| true);
        path = self.mover.with_width(path, false);
        path.state = State::default();
        // A narrow X would clear the high byte of the 65816's stack pointer.
        let (read, write, reg, increment): (&[_], &[_], _, _) = match self.mover.lir.is_65816() {
            true => (&[Tsc, Clc], &[Tcs], Reg::A, Inc),
            false => (&[Tsx, Txa, Clc], &[Tax, Txs], Reg::X, Inx),
        };
        path = read.iter().fold(path, |path, &mnemonic| self.mover.implied(path, mnemonic));
        path = self.mover.emit(path, Adc, Argument::Number(amount.into()));
        path = write.iter().fold(path, |path, &mnemonic| self.mover.implied(path, mnemonic));
        if self.ins.results.is_empty() {
            self.finish(path)
        } else {
            self.overwrite(path, reg, |mover, path| mover.implied(path, increment))
        }
    }

    /// Doubles the selector into X, for the `jmp` that ends the block.
    fn index_targets(&mut self, path: Path) {
        self.each_fetch(path, Reg::A, self.ins.operands[0], |forms, path| {
            for mut path in forms.consume(path.locking(Reg::X), Reg::A) {
                path.state.set(Reg::A, NOTHING, false);
                for path in forms.consume(path, Reg::X) {
                    let mut path = [Asl, Tax].into_iter().fold(path, |path, it| forms.mover.implied(path, it));
                    path.state.set(Reg::X, NOTHING, false);
                    forms.finish(path);
                }
            }
        });
    }

    /// Pushes the target's address, for the `rts` that ends the block.
    pub(super) fn switch(&mut self, path: Path) {
        if self.mover.lir.is_65816() {
            return self.index_targets(path);
        }
        for &index in INDEXES {
            self.each_fetch(path, index, self.ins.operands[0], |forms, path| {
                for mut path in forms.consume(path, Reg::A) {
                    for high in [true, false] {
                        path = forms.mover.emit(path, Lda, Argument::Targets { high, index });
                        path = forms.mover.implied(path, Pha);
                    }
                    path.state.set(Reg::A, NOTHING, false);
                    forms.finish(path);
                }
            });
        }
    }

    pub(super) fn leave(&mut self, path: Path) {
        let lir = self.mover.lir;
        let path = self.flush_all(path, |var| lir.cell_of(var).is_some());
        let wanted: SmallVec<[_; 3]> = REGISTERS.into_iter().zip(self.ins.operands.iter().copied()).collect();
        if let Some(path) = self.mover.fill(path, &wanted) {
            let mut path = self.mover.with_width(path, false);
            path.state = State::default();
            self.finish(path);
        }
    }
}
