//! Cuts a function's values into the bytes that their ranges and their users need.
//!
//! On the 65816 an operation may instead join its operands' bytes to words, and cut its result up again. Joining what
//! was just cut is free, and the parts that nothing uses are pruned, so a chain of such operations is left with words.

mod bytes;
mod compare;
mod multiplier;
mod places;
mod widths;
mod words;

use super::Context;
use super::convention::{Convention, Location, fixed_location};
use super::lir::{Address, AddressId, Base, Exit, Ins, Kind, Lir, LowBlock, Var};
use crate::diag::Span;
use crate::ir::{self, BinOp, Block, Function, Op, Range, Terminator, Value};
use crate::opt::demand::Demand;
use crate::opt::edit::instructions;
use crate::opt::memory::object_of;
use crate::opt::ranges::Ranges;
use crate::opt::switches::table_indexes;
use crate::opt::weights::BlockWeights;
use arrayvec::ArrayVec;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Lowest first.
type Bytes = SmallVec<[Var; 4]>;

struct Splitter<'a> {
    context: &'a Context<'a>,
    function: &'a Function,
    ranges: &'a Ranges,
    weights: &'a BlockWeights,
    demand: Demand,
    lir: Lir,
    bytes: SecondaryMap<Value, Bytes>,
    /// For a block's parameter, the variables that jumps assign.
    arriving: SecondaryMap<Value, Bytes>,
    defined_in: SecondaryMap<Var, Option<Block>>,
    /// The block of the IR that is being split, and the low block that is being filled.
    source: Block,
    current: Block,
    span: Span,
    /// The byte that each of the block's bytes has had its sign spread over.
    signs: FxHashMap<Var, Var>,
    /// The other way round, for the whole routine.
    filled_from: FxHashMap<Var, Var>,
    pointers: FxHashMap<[Var; 3], Vec<(Block, Base)>>,
    /// Which values are computed by words, and whether the present one is.
    is_wide: SecondaryMap<Value, bool>,
    by_words: bool,
    words: words::Words,
    /// The quotient and the remainder of the block's divisions.
    divided: FxHashMap<(Value, Value), [Bytes; 2]>,
    result_bytes: usize,
    /// What an interrupt routine puts back in `nespc_args` as it returns.
    saved_arguments: Vec<Var>,
    /// The low byte of the address of the locals on the stack, and their size.
    stacked: Option<(Var, u8)>,
}

/// Each block of the function keeps its number. `saved_arguments` is for interrupt routines.
pub fn split(
    context: &Context,
    function: &Function,
    ranges: &Ranges,
    weights: &BlockWeights,
    fixed: Option<&Convention>,
    result: Option<Range>,
    saved_arguments: u8,
) -> Lir {
    let demand = Demand::truncated(function, ranges);
    let mut splitter = Splitter {
        is_wide: widths::wide_values(context, function, ranges, &demand, weights),
        by_words: false,
        words: Default::default(),
        divided: FxHashMap::default(),
        context,
        function,
        ranges,
        weights,
        demand,
        lir: Lir::new(context.program.cpu, function.bank),
        bytes: SecondaryMap::new(),
        arriving: SecondaryMap::new(),
        defined_in: SecondaryMap::new(),
        source: Function::ENTRY,
        current: Function::ENTRY,
        span: function.span,
        signs: FxHashMap::default(),
        filled_from: FxHashMap::default(),
        pointers: FxHashMap::default(),
        result_bytes: result.map_or(0, |range| range.bytes() as usize),
        saved_arguments: Vec::new(),
        stacked: None,
    };
    for (block, data) in &function.blocks {
        splitter.lir.blocks.push(LowBlock { weight: weights[block], ..LowBlock::default() });
        for &param in &data.params {
            splitter.by_words = splitter.is_wide[param];
            let units = splitter.spans(splitter.width(param));
            splitter.arriving[param] = units.map(|(_, is_word)| splitter.lir.temporary(is_word)).collect();
        }
    }
    splitter.enter(fixed, saved_arguments);
    ranges.cfg.order.iter().for_each(|&block| splitter.block(block));
    splitter.lir
}

impl Splitter<'_> {
    fn width(&self, value: Value) -> usize {
        self.demand.width(self.ranges, value) as usize
    }

    fn range(&self, value: Value) -> Range {
        self.ranges.at(value, self.source)
    }

    fn push(&mut self, kind: Kind, operands: &[Var], result: Option<Var>) {
        self.lir.blocks[self.current].code.push(Ins::new(kind, operands, result, self.span));
    }

    fn emit(&mut self, kind: Kind, operands: &[Var]) -> Var {
        let is_word = match kind {
            Kind::Load(address) => self.lir.addresses[address].is_word,
            Kind::Part(_) => false,
            Kind::Join => true,
            _ => operands.first().is_some_and(|&var| self.lir.is_word(var)),
        };
        let result = self.lir.temporary(is_word);
        self.defined_in[result] = Some(self.source);
        self.push(kind, operands, Some(result));
        result
    }

    fn finish(&mut self, kind: Kind, operands: &[Var], targets: &[Block]) {
        self.push(kind, operands, None);
        let from = self.lir.blocks[self.current].weight;
        // What goes on to the next step of a comparison does not leave by the other exits.
        let step = targets.iter().copied().find(|&target| !self.function.blocks.is_valid(target));
        let left = from - step.map_or(0.0, |step| self.lir.blocks[step].weight);
        let exit = |&target: &Block| Exit {
            target,
            weight: self.lir.blocks[target].weight.min(if Some(target) == step { from } else { left }),
        };
        self.lir.blocks[self.current].exits = targets.iter().map(exit).collect();
    }

    /// The low bytes of a value, extended as far as asked.
    fn operand(&mut self, value: Value, count: usize) -> Bytes {
        let held = self.bytes[value].clone();
        self.extend(&held, self.range(value), count)
    }

    fn argument(&mut self, byte: u8) -> AddressId {
        self.lir.addresses.push(Address::plain(Base::Argument(byte)))
    }

    fn enter(&mut self, fixed: Option<&Convention>, saved_arguments: u8) {
        for byte in 0..saved_arguments {
            let address = self.argument(byte);
            let saved = self.emit(Kind::Load(address), &[]);
            self.saved_arguments.push(saved);
        }
        for (position, &param) in self.function.params().iter().enumerate() {
            let vars = self.arriving[param].to_vec();
            for (&var, location) in vars.iter().zip(fixed.iter().flat_map(|fixed| &fixed.params[position])) {
                if let Location::Argument(byte) = *location {
                    let address = self.argument(byte);
                    self.push(Kind::Load(address), &[], Some(var));
                }
            }
            self.lir.params.push(vars);
        }
        // Every way out gives the bytes back, so they are taken here, wherever their address is first needed.
        let objects = instructions(self.function).filter_map(|(_, op)| object_of(op.place()?));
        let locals = objects.map(|id| &self.context.program.objects[id]).find(|object| object.on_stack);
        // Anything larger is refused for the depth of the stack all the same.
        let size = locals.map(|locals| u8::try_from(locals.size).unwrap_or(u8::MAX));
        self.stacked = size.map(|size| (self.emit(Kind::Reserve(size), &[]), size));
    }

    fn block(&mut self, block: Block) {
        let data = &self.function.blocks[block];
        (self.source, self.current) = (block, block);
        self.signs.clear();
        self.words.leave_block();
        self.divided.clear();
        self.span = data.insts.first().map_or(data.span, |&first| self.function.insts[first].span);
        for &param in &data.params {
            let units: Bytes =
                self.arriving[param].clone().into_iter().map(|var| self.emit(Kind::Copy, &[var])).collect();
            let bytes = self.parts(&units);
            self.define(param, bytes);
        }
        for &value in &data.insts {
            self.span = self.function.insts[value].span;
            self.by_words = self.is_wide[value];
            let bytes = self.instruction(value);
            self.define(value, bytes);
        }
        self.span = data.span;
        self.terminator(&data.terminator);
    }

    fn define(&mut self, value: Value, bytes: Bytes) {
        for (&var, byte) in bytes.iter().zip(0..) {
            let word = self.words.whole(var, false).map(|word| (word, 2));
            for (var, size) in [(var, 1)].into_iter().chain(word) {
                let name =
                    self.function.insts[value].variable.map(|object| (object, (bytes.len() > size).then_some(byte)));
                self.lir.vars[var].name = self.lir.vars[var].name.or(name);
            }
        }
        self.bytes[value] = bytes;
    }

    fn instruction(&mut self, value: Value) -> Bytes {
        let width = self.width(value);
        match &self.function[value] {
            Op::Store(ty, place, stored) => {
                self.store(*ty, place, *stored);
                Bytes::new()
            }
            // A sign is quicker read than worked out.
            Op::Load(ty, place) if self.ranges.of_value(value).low < 0 => {
                self.load(*ty, place, self.demand.wanted(value) as usize)
            }
            Op::Load(ty, place) => self.load(*ty, place, width),
            Op::Call(callee, arguments) => self.call(*callee, arguments, width),
            Op::Asm(_) => {
                self.push(Kind::Asm(value), &[], None);
                Bytes::new()
            }
            _ if width == 0 => Bytes::new(),
            Op::Wrap(_, inner) | Op::Expose(inner) => self.operand(*inner, width),
            Op::Address(place) => self.address_bytes(place),
            &Op::Bank(object) => [self.address_byte(object, 0, 2)].into_iter().collect(),
            &Op::Binary(op, left, right) if op.is_comparison() => [self.truth(op, left, right)].into_iter().collect(),
            &Op::Binary(op, left, right) => self.binary(op, left, right, self.ranges.of_value(value), width),
            Op::Const(_) | Op::Param(..) => unreachable!("these stand in no block"),
        }
    }

    fn binary(&mut self, op: BinOp, left: Value, right: Value, result: Range, width: usize) -> Bytes {
        let (range, other) = (self.range(left), self.range(right));
        match (op, self.function.as_constant(right)) {
            (BinOp::Shr, Some(count)) => {
                let bytes = self.operand(left, (count as usize).div_ceil(8) + width);
                self.shift_right(&bytes, range, count as u32, width)
            }
            (BinOp::Mul, Some(factor)) => {
                let bytes = self.operand(left, width.min(range.bytes() as usize));
                self.multiply(&bytes, range, factor, width)
            }
            (BinOp::Add | BinOp::Sub, _) if let Some(sum) = self.widening_sum(op, left, right, width) => sum,
            (BinOp::Add | BinOp::Sub, _) => {
                let (a, b) = (self.operand(left, width), self.operand(right, width));
                self.add_or_subtract(op, &a, &b, bytes::carry_after(op, range, other, result, width))
            }
            (BinOp::And | BinOp::Or | BinOp::Xor, _) => {
                let (a, b) = (self.operand(left, width), self.operand(right, width));
                let (a, b) = (self.units(&a), self.units(&b));
                let units: Bytes = a.into_iter().zip(b).map(|(a, b)| self.logic(op, a, b)).collect();
                self.parts(&units)
            }
            (BinOp::Mul, None) => self.hardware_product(left, right, width),
            (BinOp::Div | BinOp::Mod, _) => self.hardware_division(op, left, right, width),
            _ => unreachable!("the optimiser leaves no {op:?} but these"),
        }
    }

    fn call(&mut self, callee: ir::FunctionId, arguments: &[Value], width: usize) -> Bytes {
        let convention = &self.context.conventions[&callee];
        let mut call = Ins::new(Kind::Jump, &[], None, self.span);
        let mut registers = ArrayVec::new();
        for (&argument, locations) in arguments.iter().zip(&convention.params) {
            for (var, location) in self.operand(argument, locations.len()).into_iter().zip(locations) {
                let base = match *location {
                    Location::Register(reg) => {
                        registers.push(reg);
                        call.operands.push(var.into());
                        continue;
                    }
                    Location::Home(param) => Base::Parameter(callee, param),
                    Location::Argument(byte) => Base::Argument(byte),
                    Location::Unused => continue,
                };
                let address = self.lir.addresses.push(Address::plain(base));
                self.push(Kind::Store(address), &[var], None);
            }
        }
        call.kind = Kind::Call(callee, registers);
        call.results = (0..convention.result_bytes().min(3)).map(|_| self.lir.temporary(false)).collect();
        let mut result: Bytes = call.results.iter().copied().collect();
        result.iter().for_each(|&var| self.defined_in[var] = Some(self.source));
        self.lir.blocks[self.current].code.push(call);
        for byte in result.len()..convention.result_bytes() {
            let address = self.argument(byte as u8 - 3);
            result.push(self.emit(Kind::Load(address), &[]));
        }
        convention.result.map_or(result.clone(), |range| self.extend(&result, range, width))
    }

    fn terminator(&mut self, terminator: &Terminator) {
        self.by_words = matches!(terminator, Terminator::Branch(test, ..) if self.is_wide[*test]);
        match terminator {
            Terminator::Jump(next, arguments) => {
                for (&param, &argument) in self.function.blocks[*next].params.iter().zip(arguments) {
                    // A byte that is known only on this path is cheaper left where it is than set again.
                    let held = self.bytes[argument].clone();
                    self.by_words = self.is_wide[param];
                    let bytes = self.extend(&held, self.ranges.of_value(argument), self.width(param));
                    for (arriving, var) in self.arriving[param].clone().into_iter().zip(self.units(&bytes)) {
                        self.push(Kind::Copy, &[var], Some(arriving));
                    }
                }
                self.finish(Kind::Jump, &[], &[*next]);
            }
            &Terminator::Branch(test, yes, no) => self.branch(test, yes, no),
            Terminator::Switch(selector, cases, default) => {
                let (range, index) =
                    (self.range(*selector).intersect(table_indexes(self.lir.cpu)), self.operand(*selector, 1));

                let target = |number| cases.iter().find(|case| case.0.contains(number)).map_or(*default, |case| case.1);
                let targets: Vec<_> = (range.low..=range.high).map(target).collect();
                self.finish(
                    if targets.is_empty() { Kind::Unreachable } else { Kind::Switch(range.low as u8) },
                    &index,
                    &targets,
                );
            }
            Terminator::Return(result) => self.leave(*result),
            Terminator::Unreachable => self.finish(Kind::Unreachable, &[], &[]),
        }
    }

    fn leave(&mut self, result: Option<Value>) {
        let bytes = result.map_or(Bytes::new(), |result| self.operand(result, self.result_bytes));
        let in_memory = bytes.iter().enumerate().filter_map(|(byte, &var)| match fixed_location(byte) {
            Location::Argument(byte) => Some((byte, var)),
            _ => None,
        });
        for (byte, var) in (0..).zip(self.saved_arguments.clone()).chain(in_memory) {
            let address = self.argument(byte);
            self.push(Kind::Store(address), &[var], None);
        }
        if let Some((_, size)) = self.stacked {
            self.push(Kind::Release(size), &[], None);
        }
        self.finish(Kind::Return, &bytes[..bytes.len().min(3)], &[]);
    }
}
