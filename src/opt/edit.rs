//! Tools for changing a function, shared by the passes.

use crate::diag::Span;
use crate::ir::{BinOp, Block, Cfg, Function, Int, Op, Range, Terminator, Type, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Appends instructions to a list that will become, or join, a block's.
pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub insts: Vec<Value>,
    pub span: Span,
}

impl<'a> Builder<'a> {
    pub fn new(function: &'a mut Function, span: Span) -> Self {
        Self { function, insts: Vec::new(), span }
    }

    pub fn emit(&mut self, op: Op) -> Value {
        let value = self.function.create(op, self.span);
        self.insts.push(value);
        value
    }

    pub fn constant(&mut self, number: Int) -> Value {
        self.function.constant(number)
    }

    pub fn binary(&mut self, op: BinOp, left: Value, right: Value) -> Value {
        self.emit(Op::Binary(op, left, right))
    }

    /// `left op number`, leaving out what changes nothing.
    pub fn with(&mut self, op: BinOp, left: Value, number: Int) -> Value {
        match (op, number) {
            (BinOp::Add | BinOp::Shr | BinOp::Xor, 0) | (BinOp::Mul, 1) => left,
            _ => {
                let right = self.constant(number);
                self.binary(op, left, right)
            }
        }
    }

    pub fn wrap(&mut self, ty: Type, value: Value) -> Value {
        self.emit(Op::Wrap(ty, value))
    }

    pub fn sum(&mut self, terms: impl IntoIterator<Item = Value>) -> Value {
        let sum = terms.into_iter().reduce(|sum, term| self.binary(BinOp::Add, sum, term));
        sum.unwrap_or_else(|| self.constant(0))
    }

    /// Moves what has been built to the end of a block.
    pub fn append_to(&mut self, block: Block) {
        self.function.blocks[block].insts.append(&mut self.insts);
    }

    pub fn finish(&mut self, block: Block, terminator: Terminator) {
        self.append_to(block);
        self.function.blocks[block].terminator = terminator;
    }
}

/// Values that stand for others.
#[derive(Default)]
pub struct Replacements(FxHashMap<Value, Value>);

impl Replacements {
    pub fn insert(&mut self, function: &mut Function, old: Value, new: Value) {
        if function.insts[new].variable.is_none() {
            function.insts[new].variable = function.insts[old].variable;
        }
        self.0.insert(old, new);
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(&new) = self.0.get(&value) {
            value = new;
        }
        value
    }

    /// Tells whether there was anything to replace.
    pub fn apply(&self, function: &mut Function) -> bool {
        if !self.0.is_empty() {
            for block in function.blocks.keys() {
                map_operands(function, block, |value| self.resolve(value));
            }
        }
        !self.0.is_empty()
    }
}

pub fn map_operands(function: &mut Function, block: Block, mut map: impl FnMut(Value) -> Value) {
    let data = &mut function.blocks[block];
    for &value in &data.insts {
        function.insts[value].op.map_operands(&mut map);
    }
    data.terminator.operands_mut().iter_mut().for_each(|operand| *operand = map(*operand));
}

/// Offers each instruction to `visit`, which may build code ahead of it and name a value that takes its place.
/// Uses change only at the end, so that analyses of the old values hold throughout.
pub fn rewrite(
    function: &mut Function,
    cfg: &Cfg,
    mut visit: impl FnMut(&mut Builder, Block, Value) -> Option<Value>,
) -> bool {
    let mut replacements = Replacements::default();
    for &block in &cfg.order {
        let old = std::mem::take(&mut function.blocks[block].insts);
        let mut builder = Builder::new(function, Span::default());
        for value in old {
            builder.span = builder.function.insts[value].span;
            match visit(&mut builder, block, value) {
                Some(new) if new != value => replacements.insert(builder.function, value, new),
                _ => builder.insts.push(value),
            }
        }
        builder.append_to(block);
    }
    replacements.apply(function)
}

/// The instructions of every block. `tidy` leaves no unreachable ones.
pub fn instructions(function: &Function) -> impl Iterator<Item = (Value, &Op)> {
    function.blocks.values().flat_map(|block| &block.insts).map(|&value| (value, &function[value]))
}

pub fn operands_in(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let data = &function.blocks[block];
    let operands = data.insts.iter().flat_map(|&value| function[value].operands());
    operands.chain(data.terminator.operands().iter().copied())
}

pub fn use_counts(function: &Function) -> SecondaryMap<Value, u32> {
    let mut counts = SecondaryMap::with_capacity(function.insts.len());
    function.blocks.keys().flat_map(|block| operands_in(function, block)).for_each(|value| counts[value] += 1);
    counts
}

/// The block that defines each value. Constants count as the entry's.
pub fn defining_blocks(function: &Function) -> SecondaryMap<Value, Block> {
    let mut blocks = SecondaryMap::with_default(Function::ENTRY);
    for (block, data) in &function.blocks {
        data.params.iter().chain(&data.insts).for_each(|&value| blocks[value] = block);
    }
    blocks
}

/// The arguments of a block that ends in a jump.
pub fn arguments(function: &mut Function, block: Block) -> &mut Vec<Value> {
    match &mut function.blocks[block].terminator {
        Terminator::Jump(_, arguments) => arguments,
        _ => unreachable!("only jumps lead to a block with several predecessors"),
    }
}

pub fn add_ranged_param(function: &mut Function, block: Block, range: Range) -> Value {
    let param = function.add_param(block, range.narrowest());
    function[param] = Op::Param(range.narrowest(), range);
    param
}

/// Gives every branch to a join a block of its own, so that any join can take parameters.
pub fn split_edges(function: &mut Function) {
    let mut entries = SecondaryMap::<Block, u32>::new();
    let distinct = |terminator: &Terminator| {
        let mut successors = terminator.successors();
        successors.sort_unstable();
        successors.dedup();
        successors
    };
    function.blocks.values().flat_map(|data| distinct(&data.terminator)).for_each(|next| entries[next] += 1);
    for block in function.blocks.keys() {
        if matches!(function.blocks[block].terminator, Terminator::Jump(..)) {
            continue;
        }
        for join in distinct(&function.blocks[block].terminator).into_iter().filter(|&next| entries[next] > 1) {
            let edge = function.add_block(function.blocks[block].span);
            function.blocks[edge].terminator = Terminator::Jump(join, Vec::new());
            function.blocks[block].terminator.map_successors(|next| if next == join { edge } else { next });
        }
    }
}

/// Old blocks and values, and their copies.
#[derive(Default)]
pub struct Copies {
    pub blocks: FxHashMap<Block, Block>,
    pub values: FxHashMap<Value, Value>,
}

/// Copies blocks of `source`, or of the function itself. They must come in the order of `Cfg::order`.
pub fn copy_blocks(function: &mut Function, source: Option<&Function>, blocks: &[Block]) -> Copies {
    let mut copies = Copies::default();
    for &block in blocks {
        let data = source.unwrap_or(function).blocks[block].clone();
        copies.blocks.insert(block, function.blocks.push(data));
    }
    for block in blocks {
        let copy = copies.blocks[block];
        let mut data = function.blocks[copy].clone();
        for value in data.params.iter_mut().chain(&mut data.insts) {
            let inst = source.unwrap_or(function).insts[*value].clone();
            let old = std::mem::replace(value, function.insts.push(inst));
            copies.values.insert(old, *value);
        }
        data.terminator.map_successors(|next| copies.blocks.get(&next).copied().unwrap_or(next));
        function.blocks[copy] = data;
        for operand in source.iter().flat_map(|source| operands_in(source, *block)) {
            if let Some(number) = source.and_then(|source| source.as_constant(operand)) {
                copies.values.insert(operand, function.constant(number));
            }
        }
        map_operands(function, copy, |value| copies.values.get(&value).copied().unwrap_or(value));
    }
    copies
}

/// The value of a pure expression, given the leaves that `leaf` knows.
pub fn evaluate(function: &Function, value: Value, leaf: &impl Fn(Value) -> Option<Int>, depth: u32) -> Option<Int> {
    let operand = |operand| evaluate(function, operand, leaf, depth.checked_sub(1)?);
    leaf(value).or_else(|| match function[value] {
        Op::Const(number) => Some(number),
        Op::Binary(op, left, right) => Some(op.eval(operand(left)?, operand(right)?)),
        Op::Wrap(ty, inner) => Some(ty.wrap(operand(inner)?)),
        _ => None,
    })
}

/// The operand and the number of `operand op number`.
pub fn with_constant(function: &Function, value: Value, wanted: BinOp) -> Option<(Value, Int)> {
    match function[value] {
        Op::Binary(op, left, right) if op == wanted => Some((left, function.as_constant(right)?)),
        _ => None,
    }
}

pub fn is_pure(op: &Op) -> bool {
    matches!(op, Op::Binary(..) | Op::Wrap(..) | Op::Address(_) | Op::Bank(_) | Op::Expose(_))
}
