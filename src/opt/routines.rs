//! The loops that multiply, divide and shift. They are written in IR, once for each width and interrupt context,
//! so that each gets its own temporaries and a searched convention.

use super::edit::Builder;
use crate::diag::Span;
use crate::ir::{
    BinOp, Block, Function, FunctionId, Inlining, Int, Object, ObjectId, Op, Place, Program, Range, Storage,
    Terminator, Type, Value,
};
use indexmap::IndexMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Routine {
    Multiply {
        bytes: u32,
        multiplier_bytes: u32,
    },
    /// A small divisor has a clear top bit, so that the doubled remainder needs no extra byte.
    Divide {
        bytes: u32,
        divisor_bytes: u32,
        divisor_is_small: bool,
    },
    Shift {
        op: BinOp,
        ty: Type,
    },
}

/// The routines of one context.
pub struct Routines<'a> {
    pub program: &'a mut Program,
    /// Each routine, and where a division leaves its remainder.
    pub made: IndexMap<Routine, (FunctionId, ObjectId)>,
}

fn unsigned(bytes: u32) -> Type {
    Type::Int { bytes: bytes as u8, signed: false }
}

impl Routine {
    fn params(self) -> [Type; 2] {
        match self {
            Self::Multiply { bytes, multiplier_bytes: other } | Self::Divide { bytes, divisor_bytes: other, .. } => {
                [bytes, other].map(unsigned)
            }
            Self::Shift { ty, .. } => [ty, Type::BYTE],
        }
    }

    fn name(self) -> String {
        let [left, right] = self.params().map(|ty| 8 * ty.bytes());
        match self {
            Self::Multiply { .. } => format!("multiply_{left}x{right}"),
            Self::Divide { .. } => format!("divide_{left}by{right}"),
            Self::Shift { op: BinOp::Shl, .. } => format!("shift_left_{left}"),
            Self::Shift { .. } => format!("shift_right_{left}"),
        }
    }
}

impl Routines<'_> {
    pub fn call(&mut self, builder: &mut Builder, routine: Routine, left: Value, right: Value) -> Value {
        let (id, _) = *self.made.entry(routine).or_insert_with(|| {
            let remainder = Object::new("remainder", builder.span, routine.params()[1].bytes(), Storage::Global);
            let remainder = self.program.objects.push(remainder);
            (self.program.functions.push(write(routine, remainder, builder.span)), remainder)
        });
        let arguments =
            routine.params().into_iter().zip([left, right]).map(|(ty, value)| builder.wrap(ty, value)).collect();
        let call = builder.emit(Op::Call(id, arguments));
        builder.function.insts[call].known = routine.params()[0].range();
        call
    }

    /// Right after a call of the routine.
    pub fn remainder(&self, builder: &mut Builder, routine: Routine) -> Value {
        builder.emit(Op::Load(routine.params()[1], Place::object(self.made[&routine].1, 0)))
    }
}

fn write(routine: Routine, remainder: ObjectId, span: Span) -> Function {
    let [ty, other] = routine.params();
    let mut function = Function::new(routine.name(), span, &[ty, other], Some(ty));
    function.inlining = Inlining::Never;
    let (left, right) = (function.params()[0], function.params()[1]);
    let mut builder = Builder::new(&mut function, span);
    match routine {
        Routine::Multiply { .. } => multiply(&mut builder, [ty, other], left, right),
        Routine::Shift { op, .. } => shift(&mut builder, op, ty, left, right),
        Routine::Divide { divisor_is_small, .. } => {
            divide(&mut builder, [ty, other], divisor_is_small, left, right, remainder)
        }
    }
    function
}

fn block<const N: usize>(builder: &mut Builder, types: [Type; N]) -> (Block, [Value; N]) {
    let block = builder.function.add_block(builder.span);
    (block, types.map(|ty| builder.function.add_param(block, ty)))
}

/// Ends a block with a test, and gives the two blocks that follow.
fn branch(builder: &mut Builder, from: Block, test: Value) -> (Block, Block) {
    let (yes, no) = (block(builder, []).0, block(builder, []).0);
    builder.finish(from, Terminator::Branch(test, yes, no));
    (yes, no)
}

fn wrapped(builder: &mut Builder, ty: Type, op: BinOp, value: Value, number: Int) -> Value {
    let result = builder.with(op, value, number);
    builder.wrap(ty, result)
}

fn multiply(builder: &mut Builder, [ty, multiplier_type]: [Type; 2], left: Value, right: Value) {
    let (header, [sum, addend, multiplier]) = block(builder, [ty, ty, multiplier_type]);
    let (join, [total]) = block(builder, [ty]);
    let zero = builder.constant(0);
    builder.finish(Function::ENTRY, Terminator::Jump(header, vec![zero, left, right]));
    let rest = builder.with(BinOp::Shr, multiplier, 1);
    let bit = builder.with(BinOp::And, multiplier, 1);
    let (odd, even) = branch(builder, header, bit);
    let added = builder.binary(BinOp::Add, sum, addend);
    let added = builder.wrap(ty, added);
    builder.finish(odd, Terminator::Jump(join, vec![added]));
    builder.finish(even, Terminator::Jump(join, vec![sum]));
    let doubled = wrapped(builder, ty, BinOp::Mul, addend, 2);
    let (again, done) = branch(builder, join, rest);
    builder.finish(again, Terminator::Jump(header, vec![total, doubled, rest]));
    builder.finish(done, Terminator::Return(Some(total)));
}

fn shift(builder: &mut Builder, op: BinOp, ty: Type, value: Value, count: Value) {
    let (header, [shifted, left]) = block(builder, [ty, Type::Int { bytes: 1, signed: true }]);
    builder.finish(Function::ENTRY, Terminator::Jump(header, vec![value, count]));
    builder.function[count] = Op::Param(Type::BYTE, Range::new(0, 63));
    builder.function[left] = Op::Param(Type::BYTE, Range::new(0, 63));
    let fewer = builder.with(BinOp::Add, left, -1);
    let finished = builder.with(BinOp::Lt, fewer, 0);
    let (done, again) = branch(builder, header, finished);
    let once = wrapped(builder, ty, op, shifted, 1);
    builder.finish(again, Terminator::Jump(header, vec![once, fewer]));
    builder.finish(done, Terminator::Return(Some(shifted)));
}

/// Restoring division: the dividend's bits leave at the top as the quotient's enter at the bottom.
fn divide(
    builder: &mut Builder,
    [ty, divisor_type]: [Type; 2],
    is_small: bool,
    dividend: Value,
    divisor: Value,
    remainder: ObjectId,
) {
    let bits = Int::from(8 * ty.bytes());
    let (header, [quotient, rest, turns]) = block(builder, [ty, divisor_type, Type::BYTE]);
    let (join, [new_quotient, new_rest]) = block(builder, [ty, divisor_type]);
    let start = vec![dividend, builder.constant(0), builder.constant(bits)];
    builder.finish(Function::ENTRY, Terminator::Jump(header, start));
    let (shifted, doubled) = if ty.bytes() + divisor_type.bytes() <= 8 {
        // As one number, the two shift in one chain of carries.
        let high = builder.with(BinOp::Mul, rest, 1 << bits);
        let both = builder.binary(BinOp::Add, high, quotient);
        let both = builder.with(BinOp::Mul, both, 2);
        (builder.wrap(ty, both), builder.with(BinOp::Shr, both, bits))
    } else {
        let (top, twice) = (builder.with(BinOp::Shr, quotient, bits - 1), builder.with(BinOp::Mul, rest, 2));
        (wrapped(builder, ty, BinOp::Mul, quotient, 2), builder.binary(BinOp::Or, twice, top))
    };
    let doubled = if is_small { builder.wrap(divisor_type, doubled) } else { doubled };
    let too_small = builder.binary(BinOp::Lt, doubled, divisor);
    let (kept, reduced) = branch(builder, header, too_small);
    let unchanged = builder.wrap(divisor_type, doubled);
    builder.finish(kept, Terminator::Jump(join, vec![shifted, unchanged]));
    let difference = builder.binary(BinOp::Sub, doubled, divisor);
    let difference = builder.wrap(divisor_type, difference);
    // The low bit is clear, so the increment touches the low byte alone.
    let (low, high) = (wrapped(builder, Type::BYTE, BinOp::Add, shifted, 1), builder.with(BinOp::And, shifted, -256));
    let raised = builder.binary(BinOp::Or, high, low);
    let raised = builder.wrap(ty, raised);
    builder.finish(reduced, Terminator::Jump(join, vec![raised, difference]));
    let fewer = wrapped(builder, Type::BYTE, BinOp::Add, turns, -1);
    let (again, done) = branch(builder, join, fewer);
    builder.finish(again, Terminator::Jump(header, vec![new_quotient, new_rest, fewer]));
    builder.emit(Op::Store(divisor_type, Place::object(remainder, 0), new_rest));
    builder.finish(done, Terminator::Return(Some(new_quotient)));
}
