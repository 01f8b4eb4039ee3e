//! The typed tree. Sets, strings, fixed point, `with` and the intrinsics are already spelt out in scalars and places.

use super::types::{TypeId, Types};
use crate::diag::Span;
pub use crate::syntax::ast::{Bank, Mode, Operator};
use cranelift_entity::{PrimaryMap, entity_impl};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

pub type Int = i128;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
        pub struct $name(u32);
        entity_impl!($name, "");
    )*};
}
pub(super) use ids;
ids!(VariableId, RoutineId, SharedId, AliasId, LoopId);

#[derive(Default)]
pub struct Tree {
    pub types: Types,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub routines: PrimaryMap<RoutineId, Routine>,
    pub shared: PrimaryMap<SharedId, Expr>,
    /// In the order of their initialization, so the root comes last.
    pub modules: Vec<Module>,
    /// The interface routines of the units `NesRuntime` and `System`.
    pub library: IndexMap<(Library, String), RoutineId>,
    pub on_update: Option<RoutineId>,
    pub on_vblank: Option<RoutineId>,
    pub on_scanline: Option<RoutineId>,
    /// The slot of each `ExprKind::Sprite`.
    pub sprites: Vec<u8>,
    /// The `for` loops whose variable something else may change.
    pub disturbed_loops: FxHashSet<LoopId>,
}

/// A program or a unit, and what it offers to assembly and C.
#[derive(Clone, Default)]
pub struct Module {
    pub name: String,
    pub is_unit: bool,
    pub embedded: bool,
    /// The main block, or the initialization section.
    pub body: RoutineId,
    /// The stores that give global variables their initial values.
    pub initial_values: Vec<Statement>,
    /// The scalar constants and enum members of a unit's interface, or of a program.
    pub constants: Vec<(String, Int, TypeId)>,
    /// The types declared there.
    pub types: Vec<(String, TypeId)>,
}

pub struct Variable {
    pub name: String,
    pub span: Span,
    pub ty: TypeId,
    pub role: Role,
    pub storage: Storage,
    pub volatile: bool,
    pub zero_page: bool,
    pub bank: Bank,
    /// The symbol of a `public` variable.
    pub export: Option<String>,
    /// It holds the address of its value.
    pub by_reference: bool,
    pub read_only: bool,
    /// The hidden parameter that holds an open array's last index.
    pub high: Option<VariableId>,
    /// Some statement gives it a value.
    pub assigned: bool,
    /// It may change through a pointer or a `var` parameter.
    pub escapes: bool,
    /// A nested routine uses it.
    pub captured: bool,
    /// The argument that this copy can stand for, since neither changes.
    pub same_as: Option<VariableId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Declared,
    Parameter,
    Result,
    Temporary,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    Global,
    Local(RoutineId),
    Rom(Data),
    Absolute(u32),
    External(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Data {
    pub bytes: Vec<u8>,
    /// Where a pointer stands, and the variable and offset that it points to.
    pub pointers: Vec<(u32, VariableId, i32)>,
}

#[derive(Default)]
pub struct Routine {
    pub name: String,
    pub span: Span,
    pub signature: Signature,
    /// One for each parameter of the signature.
    pub parameters: Vec<VariableId>,
    /// A structured result is a reference, passed ahead of the other arguments.
    pub result: Option<VariableId>,
    /// For each structured value parameter: its copy, the argument, and the statement that copies it.
    pub copies: Vec<(VariableId, VariableId, Statement)>,
    pub body: Body,
    pub parent: Option<RoutineId>,
    pub directives: Directives,
    /// It calls `check_stack` first.
    pub checks_stack: bool,
    pub named_by_assembly: bool,
    /// It has errors, so parts of its body are missing.
    pub faulty: bool,
}

#[derive(Clone, Default)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub result: Option<TypeId>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    pub mode: Mode,
    pub ty: TypeId,
    pub default: Option<Expr>,
}

#[derive(Default)]
pub enum Body {
    /// External, or not read yet.
    #[default]
    Absent,
    Statements(Vec<Statement>),
    /// A main block or an initialization section, which is no function of its own.
    Module(Vec<Statement>),
    /// Stands for a procedural type. A first, extra argument N picks the Nth routine, counted from 1.
    Dispatch(Vec<RoutineId>),
}

#[derive(Clone, Default)]
pub struct Directives {
    pub external: Option<String>,
    pub public: Option<String>,
    pub cdecl: bool,
    pub inline: bool,
    pub noinline: bool,
    pub hot: bool,
    pub waits: bool,
    pub recursive: bool,
    pub interrupt: bool,
    /// `nespc test` calls it.
    pub test: bool,
    pub volatile: bool,
    pub zero_page: bool,
    pub persistent: bool,
    pub bank: Bank,
}

#[derive(Clone)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum StatementKind {
    /// A scalar store. The place is evaluated first.
    Assign(Place, Expr),
    /// To the first place from the second, of the same structured type.
    Copy(Place, Place),
    /// Sets every byte of a place.
    Fill(Place, Expr),
    Evaluate(Expr),
    /// Evaluates a place for later use as `Root::Alias`.
    Bind(AliasId, Place),
    If(Vec<(Expr, Vec<Statement>)>, Vec<Statement>),
    Case(Box<Case>),
    While(Expr, Vec<Statement>),
    Repeat(Vec<Statement>, Expr),
    For(Box<For>),
    Break,
    Continue,
    Exit,
    Asm(Vec<AsmPiece>),
}

#[derive(Clone)]
pub struct Case {
    pub selector: Expr,
    /// Sorted and disjoint ranges, each with the number of its arm.
    pub labels: Vec<(Int, Int, usize)>,
    pub arms: Vec<Vec<Statement>>,
    pub otherwise: Vec<Statement>,
    /// The labels cover the selector's type.
    pub exhaustive: bool,
}

#[derive(Clone)]
pub struct For {
    pub id: LoopId,
    pub variable: Place,
    pub start: Expr,
    pub limit: Expr,
    pub downward: bool,
    /// A bound outside the variable's type fails, and is not clamped.
    pub checked: bool,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub enum AsmPiece {
    Text(String),
    Variable(VariableId),
    Routine(RoutineId),
}

#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub offset: i32,
    pub subscripts: Vec<Subscript>,
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Clone)]
pub enum Root {
    Variable(VariableId),
    Pointer(Box<Expr>),
    /// A bound place, and the variable that it lies in.
    Alias(AliasId, Option<VariableId>),
    /// A variable, once these statements have filled it.
    Temporary(Vec<Statement>, VariableId),
}

/// `-low * stride` is part of the place's offset.
#[derive(Clone)]
pub struct Subscript {
    pub value: Expr,
    pub stride: i32,
    pub low: i32,
    pub high: i32,
}

#[derive(Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
    /// The least and the greatest value, judged from declared types alone.
    pub range: (Int, Int),
    /// A literal or a constant's name by itself.
    pub lone: bool,
    /// Built only from bytes, `+` and `-`, so that a `.nsp` file may wrap it.
    pub bytewise: bool,
}

#[derive(Clone)]
pub enum ExprKind {
    Const(Int),
    /// The only form of a structured value.
    Load(Box<Place>),
    Address(Box<Place>, Access),
    /// An exact operation on integers. The right operand comes first, unless it is a plain variable.
    Binary(Operator, Box<[Expr; 2]>),
    AndThen(Box<[Expr; 2]>),
    OrElse(Box<[Expr; 2]>),
    Not(Box<Expr>),
    /// A condition, and the values if it holds and if not.
    Select(Box<[Expr; 3]>),
    /// Cuts a value to the storage of a type.
    Wrap(TypeId, Box<Expr>),
    /// Crosses a hole in the type system.
    Expose(Box<Expr>),
    /// A value that is computed where it is first met, which is ahead of all its other uses on every path.
    Shared(SharedId),
    /// A condition that must hold, and then a value.
    Checked(Failure, Box<[Expr; 2]>),
    Call(Box<Call>),
    /// An index into `Tree::sprites`.
    Sprite(usize),
    /// Occurs only while checking, or in a program with errors.
    Pending(Pending),
}

/// A value that takes its form from the place where it is used.
#[derive(Clone)]
pub enum Pending {
    Error,
    /// An exact fraction.
    Ratio(Box<[Expr; 2]>),
    Text(Vec<u8>),
    /// Strings that are to be joined.
    Joined(Vec<Place>),
    Members(Vec<(Expr, Option<Expr>)>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// The first argument of the runtime's `check_failed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    Range = 1,
    Index = 2,
    Division = 3,
    Assertion = 4,
}

/// Every argument is a scalar: a structure goes by address, and an open array as its address and last index.
#[derive(Clone)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Expr>,
    /// The first argument is evaluated after the others.
    pub handle_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Routine(RoutineId),
    Library(Library, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Library {
    Runtime,
    System,
}

impl Tree {
    pub fn resolve(&self, callee: Callee) -> Option<RoutineId> {
        match callee {
            Callee::Routine(routine) => Some(routine),
            Callee::Library(library, name) => self.library.get(&(library, name.to_owned())).copied(),
        }
    }

    /// The variables that receive a routine's arguments.
    pub fn inputs(&self, routine: RoutineId) -> impl Iterator<Item = VariableId> {
        let routine = &self.routines[routine];
        let result = routine.result.filter(|&result| self.variables[result].by_reference);
        let with_high = |&parameter: &VariableId| [parameter].into_iter().chain(self.variables[parameter].high);
        result.into_iter().chain(routine.parameters.iter().flat_map(with_high))
    }
}

impl Variable {
    pub fn new(name: impl Into<String>, span: Span, ty: TypeId, role: Role, storage: Storage) -> Self {
        Self {
            name: name.into(),
            span,
            ty,
            role,
            volatile: matches!(storage, Storage::Absolute(_) | Storage::External(_)),
            read_only: matches!(storage, Storage::Rom(_)) || role == Role::Temporary,
            storage,
            zero_page: false,
            bank: Bank::Any,
            export: None,
            by_reference: false,
            high: None,
            assigned: false,
            escapes: false,
            captured: false,
            same_as: None,
        }
    }

    pub fn owner(&self) -> Option<RoutineId> {
        if let Storage::Local(routine) = self.storage { Some(routine) } else { None }
    }
}

impl From<Vec<u8>> for Data {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, pointers: Vec::new() }
    }
}

impl Place {
    pub fn new(root: Root, ty: TypeId, span: Span) -> Self {
        Self { root, offset: 0, subscripts: Vec::new(), ty, span }
    }

    /// The variable that the place lies in, unless a pointer leads there.
    pub fn variable(&self) -> Option<VariableId> {
        match self.root {
            Root::Variable(variable) | Root::Temporary(_, variable) => Some(variable),
            Root::Alias(_, variable) => variable,
            Root::Pointer(_) => None,
        }
    }

    /// The part of type `ty` that starts `offset` bytes in.
    pub fn part(self, offset: i32, ty: TypeId) -> Self {
        Self { offset: self.offset + offset, ty, ..self }
    }
}

impl StatementKind {
    pub fn at(self, span: Span) -> Statement {
        Statement { kind: self, span }
    }
}

impl Expr {
    /// A variable, a field or an element at a constant index, which is read after the operand on its left.
    pub fn is_plain_variable(&self) -> bool {
        let ExprKind::Load(place) = &self.kind else { return false };
        place.subscripts.is_empty() && matches!(place.root, Root::Variable(_) | Root::Alias(..))
    }
}
