//! The loops that multiply, divide and shift. They are written in IR, once for each width and interrupt context,
//! so that each gets its own temporaries and a searched convention.

use super::addresses::join_bytes;
use super::edit::Builder;
use crate::diag::Span;
use crate::ir::{
    BinOp, Block, Function, FunctionId, Inlining, Int, Object, ObjectId, Op, Place, Program, Range, Storage,
    Terminator, Type, Value,
};
use indexmap::IndexMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Routine {
    /// It takes a turn for each bit of the multiplier's magnitude.
    Multiply {
        bytes: u32,
        multiplier: Type,
    },
    /// A small divisor has a clear top bit, so that the doubled remainder needs no extra byte.
    Divide {
        bytes: u32,
        divisor_bytes: u32,
        divisor_is_small: bool,
        is_fast: bool,
        /// The dividend is likely to be less than the divisor, as in `(Frame + 1) mod Count`.
        expects_less: bool,
    },
    Shift {
        op: BinOp,
        ty: Type,
    },
}

/// The routines of one context.
pub struct Routines<'a> {
    pub program: &'a mut Program,
    /// The SNES has one multiplier and divider, which an interrupt could not put back as it found them.
    pub has_multiplier: bool,
    /// Each routine, and where a division leaves its remainder.
    pub made: IndexMap<Routine, (FunctionId, ObjectId)>,
}

impl Routine {
    fn params(self) -> [Type; 2] {
        match self {
            Self::Multiply { bytes, multiplier } => [Type::unsigned(bytes), multiplier],
            Self::Divide { bytes, divisor_bytes, .. } => [bytes, divisor_bytes].map(Type::unsigned),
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
            (self.program.functions.push(write(routine, self.has_multiplier, remainder, builder.span)), remainder)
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

fn write(routine: Routine, has_multiplier: bool, remainder: ObjectId, span: Span) -> Function {
    let [ty, other] = routine.params();
    let mut function = Function::new(routine.name(), span, &[ty, other], Some(ty));
    function.inlining = Inlining::Never;
    let (left, right) = (function.params()[0], function.params()[1]);
    let mut builder = Builder::new(&mut function, span);
    match routine {
        Routine::Multiply { bytes, .. } if has_multiplier => {
            let product = super::multiplier::product(&mut builder, [(left, ty.range()), (right, other.range())], bytes);
            let product = builder.wrap(ty, product);
            builder.finish(Function::ENTRY, Terminator::Return(Some(product)));
        }
        Routine::Multiply { .. } => multiply(&mut builder, [ty, other], left, right),
        Routine::Shift { op, .. } => shift(&mut builder, op, ty, left, right),
        Routine::Divide { divisor_is_small, is_fast, expects_less, .. } => {
            let divide = |block, divisor, divisor_type, divisor_is_small, builder: &mut Builder| {
                Division { builder, block, divisor, divisor_type, divisor_is_small }.all(
                    ty,
                    left,
                    is_fast,
                    (other, remainder),
                )
            };
            let mut start = Function::ENTRY;
            if expects_less {
                let is_less = builder.binary(BinOp::Lt, left, right);
                let less;
                (less, start) = branch(&mut builder, start, is_less);
                let (rest, zero) = (builder.wrap(other, left), builder.constant(0));
                builder.emit(Op::Store(other, Place::object(remainder, 0), rest));
                builder.finish(less, Terminator::Return(Some(zero)));
            }
            // A wide variable mostly holds a narrow divisor, which halves the work of each step.
            if is_fast && other.bytes() > 1 {
                let half = Type::unsigned(other.bytes() / 2);
                let limit = 1 << (8 * half.bytes());
                let fits = builder.with(BinOp::Lt, right, limit);
                let narrow;
                (narrow, start) = branch(&mut builder, start, fits);
                let divisor = builder.wrap(half, right);
                divide(narrow, divisor, half, false, &mut builder);
            }
            divide(start, right, other, divisor_is_small, &mut builder);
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
    let magnitude_type = Type::unsigned(multiplier_type.bytes());
    let (header, [sum, addend, multiplier]) = block(builder, [ty, ty, magnitude_type]);
    let (join, [total]) = block(builder, [ty]);
    let zero = builder.constant(0);
    let mut start = Function::ENTRY;
    if multiplier_type != magnitude_type {
        let is_negative = builder.with(BinOp::Lt, right, 0);
        let negative;
        (negative, start) = branch(builder, start, is_negative);
        let [left, right] = [(ty, left), (magnitude_type, right)].map(|(ty, value)| {
            let negated = builder.binary(BinOp::Sub, zero, value);
            builder.wrap(ty, negated)
        });
        builder.finish(negative, Terminator::Jump(header, vec![zero, left, right]));
    }
    let right = builder.wrap(magnitude_type, right);
    builder.finish(start, Terminator::Jump(header, vec![zero, left, right]));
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

/// Long division, a digit of the dividend at a time.
struct Division<'a, 'f> {
    builder: &'a mut Builder<'f>,
    block: Block,
    divisor: Value,
    divisor_type: Type,
    divisor_is_small: bool,
}

impl Division<'_, '_> {
    /// For speed the digits are bytes, of which the leading ones are mostly too small to need any work.
    fn all(&mut self, ty: Type, dividend: Value, is_fast: bool, remainder: (Type, ObjectId)) {
        let is_whole = !is_fast && ty.bytes() + self.divisor_type.bytes() <= 8;
        let digit_type = if is_whole { ty } else { Type::BYTE };
        let (mut rest, mut digits) = (self.builder.constant(0), Vec::new());
        for place in (0..ty.bytes() / digit_type.bytes()).rev() {
            let digit = wrapped(self.builder, digit_type, BinOp::Shr, dividend, (8 * place).into());
            let skipped = (is_fast && place > 0).then(|| {
                let (join, params) = block(self.builder, [digit_type, self.divisor_type]);
                let high = self.builder.with(BinOp::Mul, rest, 256);
                let so_far = self.builder.binary(BinOp::Add, high, digit);
                let too_small = self.builder.binary(BinOp::Lt, so_far, self.divisor);
                let (skip, work) = branch(self.builder, self.block, too_small);
                let passed = vec![self.builder.constant(0), self.builder.wrap(self.divisor_type, so_far)];
                self.builder.finish(skip, Terminator::Jump(join, passed));
                self.block = work;
                (join, params)
            });
            let mut state = match is_fast && ty.bytes() + remainder.0.bytes() <= 3 {
                true => (0..8).fold([digit, rest], |state, _| self.bit(digit_type, state)),
                false => self.bits(digit_type, [digit, rest]),
            };
            if let Some((join, params)) = skipped {
                self.builder.finish(self.block, Terminator::Jump(join, state.into()));
                (self.block, state) = (join, params);
            }
            digits.insert(0, state[0]);
            rest = state[1];
        }
        self.builder.emit(Op::Store(remainder.0, Place::object(remainder.1, 0), rest));
        let quotient = join_bytes(self.builder, &digits, ty);
        self.builder.finish(self.block, Terminator::Return(Some(quotient)));
    }

    fn bits(&mut self, ty: Type, [digit, rest]: [Value; 2]) -> [Value; 2] {
        let (header, [digit_now, rest_now, turns]) = block(self.builder, [ty, self.divisor_type, Type::BYTE]);
        let start = vec![digit, rest, self.builder.constant((8 * ty.bytes()).into())];
        self.builder.finish(std::mem::replace(&mut self.block, header), Terminator::Jump(header, start));
        let [digit, rest] = self.bit(ty, [digit_now, rest_now]);
        let fewer = wrapped(self.builder, Type::BYTE, BinOp::Add, turns, -1);
        let (again, done) = branch(self.builder, self.block, fewer);
        self.builder.finish(again, Terminator::Jump(header, vec![digit, rest, fewer]));
        self.block = done;
        [digit, rest]
    }

    /// A bit of the digit leaves at the top, into the rest, as a bit of the quotient enters at the bottom.
    fn bit(&mut self, ty: Type, [digit, rest]: [Value; 2]) -> [Value; 2] {
        let (builder, bits) = (&mut *self.builder, Int::from(8 * ty.bytes()));
        let (join, state) = block(builder, [ty, self.divisor_type]);
        // As one number, the two shift in one chain of carries.
        let high = builder.with(BinOp::Mul, rest, 1 << bits);
        let both = builder.binary(BinOp::Add, high, digit);
        let both = builder.with(BinOp::Mul, both, 2);
        let (shifted, doubled) = (builder.wrap(ty, both), builder.with(BinOp::Shr, both, bits));
        let unchanged = builder.wrap(self.divisor_type, doubled);
        let doubled = if self.divisor_is_small { unchanged } else { doubled };
        let too_small = builder.binary(BinOp::Lt, doubled, self.divisor);
        let (kept, reduced) = branch(builder, std::mem::replace(&mut self.block, join), too_small);
        builder.finish(kept, Terminator::Jump(join, vec![shifted, unchanged]));
        let difference = builder.binary(BinOp::Sub, doubled, self.divisor);
        let difference = builder.wrap(self.divisor_type, difference);
        // The low bit is clear, so the increment touches the low byte alone.
        let (low, high) =
            (wrapped(builder, Type::BYTE, BinOp::Add, shifted, 1), builder.with(BinOp::And, shifted, -256));
        let raised = builder.binary(BinOp::Or, high, low);
        let raised = builder.wrap(ty, raised);
        builder.finish(reduced, Terminator::Jump(join, vec![raised, difference]));
        state
    }
}
