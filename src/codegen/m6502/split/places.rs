//! Loads, stores and addresses.

use super::{Bytes, Splitter};
use crate::codegen::m6502::lir::{Address, AddressId, Base, Home, Ins, Kind, NOTHING, Var};
use crate::ir::{self, Block, ObjectId, Place, Range, Storage, Type, Value};
use crate::opt::memory::{bounds, is_volatile, object_of};

/// A pointer's bytes are set up at most this many loops out, to spare the zero page.
const HOISTED_LOOPS: usize = 2;

impl Splitter<'_> {
    pub(super) fn store(&mut self, ty: Type, place: &Place, stored: Value) {
        let bytes = self.operand(stored, ty.bytes() as usize);
        for (span, var) in self.spans(bytes.len()).zip(self.units(&bytes)) {
            match self.locate(place, span) {
                Ok(cell) => self.push(Kind::Copy, &[var], Some(cell)),
                Err(address) => self.push(Kind::Store(address), &[var], None),
            }
        }
    }

    pub(super) fn load(&mut self, ty: Type, place: &Place, width: usize) -> Bytes {
        let count = if is_volatile(&self.context.program.objects, place) { ty.bytes() as usize } else { width };
        let spans = self.spans(ty.bytes() as usize).take_while(|span| span.0 < count);
        let load = |span| match self.locate(place, span) {
            Ok(cell) => self.emit(Kind::Copy, &[cell]),
            Err(address) => self.emit(Kind::Load(address), &[]),
        };
        let units: Bytes = spans.map(load).collect();
        self.parts(&units)
    }

    pub(super) fn address_byte(&mut self, object: ObjectId, offset: i32, byte: u8) -> Var {
        self.lir.fixed(Home::Address { object, offset, byte }, false)
    }

    pub(super) fn address_bytes(&mut self, place: &Place) -> Bytes {
        let id = object_of(place).expect("the optimiser adds offsets to pointers itself");
        let (object, offset) = (&self.context.program.objects[id], place.offset);
        let [low, high] = [0, 1].map(|byte| self.address_byte(id, offset, byte));
        let bytes = match object.storage {
            _ if object.on_stack => [self.stacked.expect("`enter` found it").0, self.lir.byte(1)],
            Storage::Absolute(address) => {
                (address.wrapping_add_signed(offset) as u16).to_le_bytes().map(|byte| self.lir.byte(byte))
            }
            _ if object.aligned => [self.lir.byte(offset as u8), high],
            _ => [low, high],
        };
        bytes.into_iter().collect()
    }

    /// One byte or word of a place: a cell, or else an address.
    fn locate(&mut self, place: &Place, (byte, is_word): (usize, bool)) -> Result<Var, AddressId> {
        let objects = &self.context.program.objects;
        let mut index = place.indexes.first().map(|index| self.operand(index.value, 1)[0]);
        let object = object_of(place).map(|id| (id, &objects[id]));
        let is_far = self.lir.is_65816() && object.is_some_and(|(_, object)| object.is_far());
        let (base, reach) = match (place.base, object) {
            (ir::Base::Object(_), Some((id, object))) => {
                let mut offset = place.offset + byte as i32 * object.byte_stride as i32;
                if self.context.is_cell[id] {
                    return Ok(self.lir.fixed(Home::Cell(id, offset), is_word));
                }
                let starts = place.indexes.first().map_or(Range::exactly(0), bounds).plus(offset.into());
                if let Some(number) = index.and_then(|index| self.lir.as_number(index)) {
                    (offset, index) = (offset + i32::from(number), None);
                }
                (Base::Object(id, offset), Some((id, starts.union(starts.plus(is_word.into())))))
            }
            (ir::Base::Pointer(pointer) | ir::Base::Within(_, pointer), _) => {
                index = index.or_else(|| Some(self.lir.byte(place.offset as u8)));
                index = index.filter(|&index| !self.lir.is_65816() || self.lir.as_number(index) != Some(0));
                let bank = object.filter(|_| is_far).map_or(NOTHING, |(id, _)| self.address_byte(id, 0, 2));
                (self.pointer(pointer, bank), object.map(|(id, _)| (id, Range::ANY)))
            }
            (ir::Base::Object(_), None) => unreachable!("an object was named"),
        };
        let is_ram = |address: u32| address < 0x2000 || (0x6000..0x8000).contains(&address);
        let is_hardware =
            object.is_some_and(|(_, object)| matches!(object.storage, Storage::Absolute(at) if !is_ram(at)));
        let volatile = is_volatile(objects, place);
        Err(self.lir.addresses.push(Address { base, index, reach, volatile, is_hardware, is_word, is_far }))
    }

    /// Copies a pointer to the zero page. Each piece is copied outside the loops that do not change it.
    fn pointer(&mut self, pointer: Value, bank: Var) -> Base {
        let (bytes, cfg) = (self.operand(pointer, 2), &self.ranges.cfg);
        let pieces =
            self.words.of_parts(bytes[0], bytes[1]).map_or([bytes[0], bytes[1], bank], |word| [word, NOTHING, bank]);
        let mut made = self.pointers.get(&pieces).into_iter().flatten();
        if let Some(&(_, base)) = made.rfind(|(block, _)| cfg.dominates(*block, self.source)) {
            return base;
        }
        let mut complete_in = ir::Function::ENTRY;
        let base = Base::Pointer(pieces.map(|piece| {
            if piece == NOTHING {
                return piece;
            }
            let (block, copy) = self.hoisted_copy(piece);
            complete_in = if cfg.dominates(complete_in, block) { block } else { complete_in };
            copy
        }));
        self.pointers.entry(pieces).or_default().push((complete_in, base));
        base
    }

    fn hoisted_copy(&mut self, var: Var) -> (Block, Var) {
        let cfg = &self.ranges.cfg;
        let invariant = |&id: &ir::LoopId| self.defined_in[var].is_none_or(|block| !cfg.in_loop(block, id));
        let preheaders =
            cfg.loops_around(self.source).take(HOISTED_LOOPS).take_while(invariant).filter_map(|id| cfg.preheader(id));
        let block = preheaders.filter(|&block| self.weights[block] < self.weights[self.source]).last();
        let copy = self.lir.temporary(self.lir.is_word(var));
        let code = &mut self.lir.blocks[block.unwrap_or(self.current)].code;
        let (at, span) = match (block, code.last()) {
            (Some(_), Some(jump)) => (code.len() - 1, jump.span),
            _ => (code.len(), self.span),
        };
        code.insert(at, Ins::new(Kind::Copy, &[var], Some(copy), span));
        (block.unwrap_or(self.source), copy)
    }
}
