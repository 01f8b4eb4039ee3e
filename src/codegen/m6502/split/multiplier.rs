//! Products and quotients from the SNES's own circuits. The optimiser leaves only operands that fit them.

use super::{Bytes, Splitter};
use crate::codegen::m6502::lir::{Address, AddressId, Base, Kind};
use crate::codegen::m6502::multiplier::*;
use crate::ir::{BinOp, Value};

impl Splitter<'_> {
    pub(super) fn hardware_product(&mut self, left: Value, right: Value, width: usize) -> Bytes {
        self.write_register(MULTIPLICAND, left, 1);
        self.write_register(MULTIPLIER, right, 1);
        self.read_register(PRODUCT, width.min(2))
    }

    pub(super) fn hardware_division(&mut self, op: BinOp, left: Value, right: Value, width: usize) -> Bytes {
        if !self.divided.contains_key(&(left, right)) {
            self.write_register(DIVIDEND, left, 2);
            self.write_register(DIVISOR, right, 1);
            let results = [self.read_register(QUOTIENT, 2), self.read_register(PRODUCT, 1)];
            self.divided.insert((left, right), results);
        }
        self.divided[&(left, right)][usize::from(op == BinOp::Mod)].iter().copied().take(width).collect()
    }

    fn register(&mut self, register: u16, (byte, is_word): (usize, bool)) -> AddressId {
        let address = Address::plain(Base::Arithmetic(register + byte as u16));
        self.lir.addresses.push(Address { is_hardware: true, is_word, ..address })
    }

    fn write_register(&mut self, register: u16, value: Value, count: usize) {
        let bytes = self.operand(value, count);
        for (span, var) in self.spans(count).zip(self.units(&bytes)) {
            let address = self.register(register, span);
            self.push(Kind::Store(address), &[var], None);
        }
    }

    fn read_register(&mut self, register: u16, count: usize) -> Bytes {
        let spans = self.spans(count);
        let load = |span| {
            let address = self.register(register, span);
            self.emit(Kind::Load(address), &[])
        };
        let units: Bytes = spans.map(load).collect();
        self.parts(&units)
    }
}
