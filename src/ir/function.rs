//! Functions, their blocks and their instructions.

use super::{Bank, Int, Op, Range, Type};
use crate::diag::Span;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::ops;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// An instruction, and the value that it yields if it yields one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Debug)]
pub struct Function {
    /// The Pascal name, which need not be unique or ASCII.
    pub name: String,
    pub span: Span,
    pub result: Option<Type>,
    pub linkage: Linkage,
    pub inlining: Inlining,
    /// Said to run many times a frame, however rare its calls look.
    pub hot: bool,
    pub waits: Waits,
    /// Entered from an interrupt, so that nothing it calls may share temporaries with the main program.
    pub interrupt: bool,
    pub bank: Bank,
    /// `Function::ENTRY` comes first. Its parameters are the function's, and nothing jumps to it.
    pub blocks: PrimaryMap<Block, BlockData>,
    pub insts: PrimaryMap<Value, Inst>,
    constants: FxHashMap<Int, Value>,
}

/// Public and external functions follow the fixed convention, or cc65's if `cdecl`. Others get their own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linkage {
    Private,
    /// The main block: runs once, with RAM at zero, and never returns.
    Main {
        symbol: String,
    },
    /// Called by assembly. One that only an `asm` block names has no symbol of its own.
    Public {
        symbol: Option<String>,
        cdecl: bool,
    },
    /// Written in assembly. It has an entry block for its parameters, and nothing else.
    External {
        symbol: String,
        cdecl: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlining {
    Auto,
    Always,
    Never,
}

/// How long a routine is sure to wait for the console's frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Waits {
    #[default]
    Never,
    OneFrame,
    Long,
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// The source of the terminator.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub span: Span,
    /// The variable that the value was assigned to, to name it in the assembly.
    pub variable: Option<super::ObjectId>,
    /// What the whole program tells of the result of a load or a call.
    pub known: Range,
    /// For a call.
    pub waits: Waits,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Terminator {
    Jump(Block, Vec<Value>),
    /// To the first block if the value is not zero.
    Branch(Value, Block, Block),
    /// The ranges are sorted and disjoint; the last block is the default.
    Switch(Value, Vec<(Range, Block)>, Block),
    Return(Option<Value>),
    /// Never reached, as after a call that does not return.
    Unreachable,
}

impl Function {
    pub const ENTRY: Block = Block(0);

    pub fn new(name: impl Into<String>, span: Span, params: &[Type], result: Option<Type>) -> Self {
        let mut function = Self {
            name: name.into(),
            span,
            result,
            linkage: Linkage::Private,
            inlining: Inlining::Auto,
            hot: false,
            waits: Waits::Never,
            interrupt: false,
            bank: Bank::Any,
            blocks: PrimaryMap::new(),
            insts: PrimaryMap::new(),
            constants: FxHashMap::default(),
        };
        let entry = function.add_block(span);
        for &ty in params {
            function.add_param(entry, ty);
        }
        function
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[Self::ENTRY].params
    }

    pub fn add_block(&mut self, span: Span) -> Block {
        self.blocks.push(BlockData { params: Vec::new(), insts: Vec::new(), terminator: Terminator::Unreachable, span })
    }

    /// Moves what follows a block's instruction, the terminator too, to a new block. Nothing leads there yet.
    pub fn split_block(&mut self, block: Block, position: usize) -> Block {
        let data = &mut self.blocks[block];
        let (insts, span) = (data.insts.split_off(position + 1), data.span);
        let terminator = std::mem::replace(&mut data.terminator, Terminator::Unreachable);
        self.blocks.push(BlockData { params: Vec::new(), insts, terminator, span })
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.create(Op::Param(ty, ty.range()), self.blocks[block].span);
        self.blocks[block].params.push(param);
        param
    }

    /// Makes an instruction that stands in no block yet.
    pub fn create(&mut self, op: Op, span: Span) -> Value {
        self.insts.push(Inst { op, span, variable: None, known: Range::ANY, waits: Waits::Never })
    }

    pub fn append(&mut self, block: Block, op: Op, span: Span) -> Value {
        let value = self.create(op, span);
        self.blocks[block].insts.push(value);
        value
    }

    /// Equal constants are one value, which every block may use.
    pub fn constant(&mut self, number: Int) -> Value {
        let inst =
            Inst { op: Op::Const(number), span: self.span, variable: None, known: Range::ANY, waits: Waits::Never };
        *self.constants.entry(number).or_insert_with(|| self.insts.push(inst))
    }

    pub fn as_constant(&self, value: Value) -> Option<Int> {
        if let Op::Const(number) = self[value] { Some(number) } else { None }
    }
}

impl ops::Index<Value> for Function {
    type Output = Op;

    fn index(&self, value: Value) -> &Op {
        &self.insts[value].op
    }
}

impl ops::IndexMut<Value> for Function {
    fn index_mut(&mut self, value: Value) -> &mut Op {
        &mut self.insts[value].op
    }
}

impl Terminator {
    pub fn successors(&self) -> SmallVec<[Block; 2]> {
        match self {
            Self::Jump(target, _) => smallvec![*target],
            Self::Branch(_, yes, no) => smallvec![*yes, *no],
            Self::Switch(_, cases, default) => cases.iter().map(|case| case.1).chain([*default]).collect(),
            Self::Return(_) | Self::Unreachable => SmallVec::new(),
        }
    }

    pub fn map_successors(&mut self, mut map: impl FnMut(Block) -> Block) {
        let mut update = |block: &mut Block| *block = map(*block);
        match self {
            Self::Jump(target, _) => update(target),
            Self::Branch(_, yes, no) => [yes, no].into_iter().for_each(update),
            Self::Switch(_, cases, default) => {
                cases.iter_mut().map(|case| &mut case.1).chain([default]).for_each(update)
            }
            Self::Return(_) | Self::Unreachable => {}
        }
    }

    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Jump(_, arguments) => arguments,
            Self::Branch(value, ..) | Self::Switch(value, ..) => std::slice::from_ref(value),
            Self::Return(value) => value.as_slice(),
            Self::Unreachable => &[],
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Jump(_, arguments) => arguments,
            Self::Branch(value, ..) | Self::Switch(value, ..) => std::slice::from_mut(value),
            Self::Return(value) => value.as_mut_slice(),
            Self::Unreachable => &mut [],
        }
    }
}
