//! The SSA form that stands between the typed tree and the code generator.
//!
//! - A value is an exact integer with no width. Only `Wrap` overflows. Booleans are 0 and 1.
//! - Whatever is stored, passed or returned already fits its `Type`.
//! - Every variable starts as an `Object` in memory, and RAM starts as zero. The optimiser promotes and lays them out.
//! - Only `Jump` carries arguments, so a block with parameters is never the target of a branch.

mod cfg;
mod function;
mod interpret;
mod lower;
mod op;
mod print;
mod range;
mod verify;

pub use crate::sema::tree::Bank;
pub use cfg::{Cfg, Loop, LoopId};
pub use function::{Block, BlockData, Function, Inlining, Inst, Linkage, Terminator, Value, Waits};
pub use interpret::{Hook, Interpreter, Stop};
pub use lower::lower;
pub use op::{AsmPiece, Base, BinOp, Index, Op, Place, Type};
pub use range::Range;
pub use verify::verify;

use crate::diag::{FileId, Span};
use cranelift_entity::{PrimaryMap, entity_impl};

/// Wide enough for the 64 bits that an expression may demand, signed or not. Arithmetic on it wraps.
pub type Int = i128;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "f");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(u32);
entity_impl!(ObjectId, "o");

/// A whole program. Its roots are the main block and the public functions.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub objects: PrimaryMap<ObjectId, Object>,
    /// The source files that are part of nespc.
    pub library: Vec<FileId>,
    /// What the optimiser shapes the program for.
    pub cpu: crate::isa::Cpu,
    /// On the SNES, the bytes for variables in low RAM and then in each further bank.
    pub work_ram: Vec<u32>,
}

/// A variable or a table.
#[derive(Clone, Debug)]
pub struct Object {
    /// The Pascal name, which need not be unique or ASCII.
    pub name: String,
    pub span: Span,
    pub size: u32,
    /// The size of the innermost array element, or `size` if this is no array.
    pub element_size: u32,
    /// The scalars within one element, in order.
    pub fields: Vec<Field>,
    /// Once the optimiser has joined or split variables, the name of each stretch of bytes, in order.
    pub parts: Vec<Field>,
    pub storage: Storage,
    /// Read and written exactly as the source says, in the declared layout.
    pub volatile: bool,
    /// The user asked for the zero page, or an external object is there.
    pub zero_page: bool,
    /// The assembly symbol that a `public` object is exported as. Such an object is `volatile` unless it is in ROM.
    pub export: Option<String>,
    /// The distance between the bytes of a wide scalar: 1 until the optimiser splits the object into planes.
    pub byte_stride: u32,
    /// Starts on a page boundary.
    pub aligned: bool,
    /// The locals of a recursive routine, which live on the hardware stack.
    pub on_stack: bool,
    pub bank: Bank,
    /// For a variable that the SNES's low RAM cannot hold, its bank of work RAM: 0 or 1.
    pub work_ram: Option<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The path from the element, such as `Position.X`; empty if the element is itself a scalar.
    pub name: String,
    pub offset: u32,
    /// The bytes that the field covers. A field that is an array is listed once.
    pub size: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Storage {
    Global,
    /// A local variable or a parameter: undefined on entry to the routine that uses it.
    Local,
    Rom(Data),
    /// At a fixed address, and `volatile`.
    Absolute(u32),
    /// Defined by assembly under this symbol, and `volatile`.
    External(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Data {
    pub bytes: Vec<u8>,
    pub pointers: Vec<Relocation>,
}

/// The byte at `at`, and the one a `byte_stride` later, hold the address of `target` plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Relocation {
    pub at: u32,
    pub target: ObjectId,
    pub offset: i32,
}

impl Object {
    /// A plain object of one element.
    pub fn new(name: impl Into<String>, span: Span, size: u32, storage: Storage) -> Self {
        Self {
            name: name.into(),
            span,
            size,
            element_size: size,
            fields: Vec::new(),
            parts: Vec::new(),
            volatile: matches!(storage, Storage::Absolute(_) | Storage::External(_)),
            storage,
            zero_page: false,
            export: None,
            byte_stride: 1,
            aligned: false,
            on_stack: false,
            bank: Bank::Any,
            work_ram: None,
        }
    }

    /// A name for some bytes of each element, such as `Enemies.X.hi`, after the first of them.
    pub fn plane_name(&self, offset: u32, width: u32) -> String {
        let field = self.fields.iter().find(|field| (field.offset..field.offset + field.size).contains(&offset));
        let (path, byte, size) =
            field.map_or(("", offset, self.element_size), |field| (&field.name, offset - field.offset, field.size));
        let byte = match (size, byte) {
            (_, 0) if size <= width => String::new(),
            (2, 0) => "lo".into(),
            (2, _) => "hi".into(),
            _ => byte.to_string(),
        };
        [&self.name, path, &byte].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
    }

    /// Whether it lies outside the memory that a 16-bit address reaches.
    pub fn is_far(&self) -> bool {
        self.bank.window().is_some() || self.work_ram.is_some() || matches!(self.storage, Storage::Absolute(0x10000..))
    }

    pub fn may_start_a_bank(&self) -> bool {
        self.work_ram == Some(1)
            || matches!(self.storage, Storage::Absolute(address @ 0x10000..) if address & 0xFFFF < 256)
    }

    pub fn rom(&self) -> Option<&Data> {
        match &self.storage {
            Storage::Rom(data) => Some(data),
            _ => None,
        }
    }
}
