//! The low IR: operations on single bytes, and on the 65816 on single words too, still free of registers.
//!
//! Every variable has a home in memory, which it visits only when a register cannot keep it. A carry is no variable:
//! an operation marked `Chained` takes it from the last one that set it, and nothing between them disturbs it.

use crate::diag::Span;
use crate::ir::{Bank, Block, Cfg, FunctionId, ObjectId, Range, Value};
use crate::isa::Cpu;
use arrayvec::ArrayVec;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Var(u32);
entity_impl!(Var, "t");

/// What an empty register holds.
pub const NOTHING: Var = Var(0);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AddressId(u32);
entity_impl!(AddressId, "address");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reg {
    A,
    X,
    Y,
}

pub const REGISTERS: [Reg; 3] = [Reg::A, Reg::X, Reg::Y];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Home {
    /// In the routine's frame.
    Temporary,
    /// In a global that is never indexed, and so may live in a register like any other variable.
    Cell(ObjectId, i32),
    Number(u16),
    /// An address, from this byte of it on.
    Address {
        object: ObjectId,
        offset: i32,
        byte: u8,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct VarData {
    pub home: Home,
    /// Only A can hold a word, as X and Y stay eight bits wide.
    pub is_word: bool,
    /// The Pascal variable, and which of its bytes if it has several.
    pub name: Option<(ObjectId, Option<u8>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Object(ObjectId, i32),
    /// The variable that starts at each byte of a pointer in the zero page, if one does. The third is the bank.
    Pointer([Var; 3]),
    /// A register of the multiplier or the divider.
    Arithmetic(u16),
    /// The home of a parameter of another routine.
    Parameter(FunctionId, Var),
    /// A byte of `nespc_args`.
    Argument(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub index: Option<Var>,
    /// The object and the bytes of it that can be reached, if those are known.
    pub reach: Option<(ObjectId, Range)>,
    pub volatile: bool,
    /// A register of the hardware must not see the two writes of a read-modify-write instruction.
    pub is_hardware: bool,
    pub is_word: bool,
    /// Outside the data bank.
    pub is_far: bool,
}

impl Address {
    pub fn plain(base: Base) -> Self {
        Self { base, index: None, reach: None, volatile: false, is_hardware: false, is_word: false, is_far: false }
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> + use<> {
        let pointer = if let Base::Pointer(vars) = self.base { Some(vars) } else { None };
        pointer.into_iter().flatten().filter(|&var| var != NOTHING).chain(self.index)
    }

    pub fn is_indirect(&self) -> bool {
        matches!(self.base, Base::Pointer(_))
    }

    /// Only the instructions of the accumulator have its addressing mode.
    pub fn needs_a(&self) -> bool {
        self.is_far || self.is_indirect()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.base, self.index, self.is_word) == (other.base, other.index, other.is_word)
    }

    /// Only a write through a pointer needs more care, and that is volatile.
    pub fn may_alias(&self, other: &Self) -> bool {
        match (self.reach, other.reach) {
            _ if self.volatile && other.volatile => true,
            _ if matches!((self.base, other.base), (Base::Arithmetic(_), Base::Arithmetic(_))) => true,
            (Some(one), Some(other)) => one.0 == other.0 && one.1.overlaps(other.1),
            _ => self.is_unknown() || other.is_unknown() || self.base == other.base,
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.reach.is_none() && self.is_indirect()
    }
}

/// Where an operand is when no register holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Home,
    /// Where it was loaded from or stored to. Its home is then not kept up.
    Memory(AddressId),
    /// The low byte of the home of a word, or the high byte.
    Part(Var, bool),
    Nowhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub var: Var,
    pub source: Source,
}

impl From<Var> for Operand {
    fn from(var: Var) -> Self {
        Self { var, source: Source::Home }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CarryIn {
    Clear,
    Set,
    Chained,
}

/// What a branch looks at. Its outcome is less, equal or greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Two operands, unsigned.
    Compare,
    /// Equal if the operand is zero, else greater.
    Zero,
    /// Less if the top bit is set, else greater.
    Negative,
    /// Less if the chained carry is clear, else greater.
    Carry,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Copy,
    Load(AddressId),
    /// A load whose users all read the memory themselves.
    Forget,
    Store(AddressId),
    Add(CarryIn),
    Subtract(CarryIn),
    /// Adds a small constant, and spares the carry if that is needed.
    Step(i8),
    /// Takes the top of the signed sum or difference just made, and mends its top bit if that overflowed.
    TrueSign,
    /// Sets the carry if the first operand is at least the second.
    Compare,
    RollLeft(CarryIn),
    RollRight(CarryIn),
    And,
    Or,
    Xor,
    /// 255 if bit 7 is set, else 0.
    SignFill,
    /// The low byte of a word, or the high byte.
    Part(bool),
    /// A word, from its low byte and its high byte.
    Join,
    /// Exchanges the bytes of a word.
    Swap,
    /// The operands go in the listed registers; the results come in A, X and Y.
    Call(FunctionId, ArrayVec<Reg, 3>),
    Asm(Value),
    Push,
    Pull,
    /// Takes bytes of the hardware stack, and gives the low byte of their address.
    Reserve(u8),
    Release(u8),

    // Each block ends in one of these.
    Jump,
    /// To the block's three exits, for less, equal and greater.
    Branch(Test),
    /// To the exit whose position is the operand less this.
    Switch(u8),
    /// The operands go in A, X and Y.
    Return,
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct Ins {
    pub kind: Kind,
    pub operands: ArrayVec<Operand, 3>,
    pub results: ArrayVec<Var, 3>,
    /// The carry that the ranges promise.
    pub carry_after: Option<bool>,
    pub span: Span,
}

impl Ins {
    pub fn new(kind: Kind, operands: &[Var], result: Option<Var>, span: Span) -> Self {
        let operands = operands.iter().map(|&var| var.into()).collect();
        Self { kind, operands, results: result.into_iter().collect(), carry_after: None, span }
    }

    pub fn carry_in(&self) -> Option<CarryIn> {
        match self.kind {
            Kind::Add(carry) | Kind::Subtract(carry) => Some(carry),
            Kind::RollLeft(carry) | Kind::RollRight(carry) => Some(carry),
            // What keeps the carry keeps the overflow flag too.
            Kind::Branch(Test::Carry) | Kind::TrueSign => Some(CarryIn::Chained),
            _ => None,
        }
    }

    pub fn is_chained(&self) -> bool {
        self.carry_in() == Some(CarryIn::Chained)
    }

    pub fn changes_carry(&self) -> bool {
        self.carry_in().is_some() || self.kind == Kind::Compare || self.is_barrier()
    }

    /// Nothing moves across it.
    pub fn is_barrier(&self) -> bool {
        matches!(self.kind, Kind::Call(..) | Kind::Asm(_) | Kind::Reserve(_) | Kind::Release(_))
    }

    pub fn address(&self) -> Option<AddressId> {
        if let Kind::Load(address) | Kind::Store(address) = self.kind { Some(address) } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub target: Block,
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct LowBlock {
    pub code: Vec<Ins>,
    pub exits: SmallVec<[Exit; 3]>,
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Lir {
    pub cpu: Cpu,
    pub bank: Bank,
    pub blocks: PrimaryMap<Block, LowBlock>,
    pub vars: PrimaryMap<Var, VarData>,
    pub addresses: PrimaryMap<AddressId, Address>,
    /// The bytes of each parameter.
    pub params: Vec<Vec<Var>>,
    fixed: FxHashMap<(Home, bool), Var>,
}

impl Lir {
    pub fn new(cpu: Cpu, bank: Bank) -> Self {
        let mut lir = Self { cpu, bank, ..Self::default() };
        lir.temporary(false);
        lir
    }

    pub fn is_65816(&self) -> bool {
        self.cpu == Cpu::W65816
    }

    pub fn temporary(&mut self, is_word: bool) -> Var {
        self.vars.push(VarData { home: Home::Temporary, is_word, name: None })
    }

    /// The one variable for a constant or a cell.
    pub fn fixed(&mut self, home: Home, is_word: bool) -> Var {
        *self.fixed.entry((home, is_word)).or_insert_with(|| self.vars.push(VarData { home, is_word, name: None }))
    }

    pub fn is_word(&self, var: Var) -> bool {
        self.vars[var].is_word
    }

    /// The largest number that a variable holds.
    pub fn max(&self, var: Var) -> u16 {
        if self.is_word(var) { u16::MAX } else { u8::MAX.into() }
    }

    pub fn top_bit(&self, var: Var) -> u16 {
        self.max(var) / 2 + 1
    }

    pub fn byte(&mut self, number: u8) -> Var {
        self.fixed(Home::Number(number.into()), false)
    }

    /// A number, cut to the width of a variable.
    pub fn number_like(&mut self, var: Var, number: u16) -> Var {
        self.fixed(Home::Number(number & self.max(var)), self.is_word(var))
    }

    pub fn as_number(&self, var: Var) -> Option<u16> {
        if let Home::Number(number) = self.vars[var].home { Some(number) } else { None }
    }

    pub fn is_constant(&self, var: Var) -> bool {
        matches!(self.vars[var].home, Home::Number(_) | Home::Address { .. })
    }

    pub fn cell_of(&self, var: Var) -> Option<ObjectId> {
        if let Home::Cell(object, _) = self.vars[var].home { Some(object) } else { None }
    }

    pub fn cfg(&self) -> Cfg {
        Cfg::new(|block| self.blocks[block].exits.iter().map(|exit| exit.target).collect())
    }

    /// The variables that form the addresses of an operation and of its operands.
    pub fn address_vars<'a>(&'a self, ins: &'a Ins) -> impl Iterator<Item = Var> + 'a {
        let sources = ins
            .operands
            .iter()
            .filter_map(|operand| if let Source::Memory(address) = operand.source { Some(address) } else { None });
        sources.chain(ins.address()).flat_map(|address| self.addresses[address].vars())
    }

    pub fn uses<'a>(&'a self, ins: &'a Ins) -> impl Iterator<Item = Var> + 'a {
        ins.operands.iter().map(|operand| operand.var).chain(self.address_vars(ins))
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Ins> {
        self.blocks.values().flat_map(|block| &block.code)
    }
}
