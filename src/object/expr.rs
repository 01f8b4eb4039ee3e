//! The expressions that an object leaves for the linker. An operator's number is its code in an xo65 file.

use cranelift_entity::entity_impl;

/// How deeply an expression may nest, counting the definitions of the symbols in it.
pub const MAX_DEPTH: u32 = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expr {
    Literal(i64),
    Import(u32),
    /// The address at which one of the object's sections runs.
    Section(u32),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
}

macro_rules! operators {
    ($name:ident { $($(#[$doc:meta])* $variant:ident = $code:literal),+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$doc])* $variant = $code),+ }

        impl $name {
            pub(super) fn from_code(code: u8) -> Option<Self> {
                match code { $($code => Some(Self::$variant),)+ _ => None }
            }
        }
    };
}

operators!(Binary {
    Add = 0x01, Subtract = 0x02, Multiply = 0x03, Divide = 0x04, Modulo = 0x05,
    BitOr = 0x06, BitXor = 0x07, BitAnd = 0x08, ShiftLeft = 0x09, ShiftRight = 0x0A,
    Equal = 0x0B, NotEqual = 0x0C, Less = 0x0D, Greater = 0x0E, LessEqual = 0x0F, GreaterEqual = 0x10,
    And = 0x11, Or = 0x12, Xor = 0x13, Max = 0x14, Min = 0x15
});

operators!(Unary {
    Negate = 0x41, BitNot = 0x42, SwapBytes = 0x43, Not = 0x44,
    /// The `bank` attribute of the memory area that holds a label.
    Bank = 0x45,
    Byte0 = 0x48, Byte1 = 0x49, Byte2 = 0x4A, Byte3 = 0x4B, Word0 = 0x4C, Word1 = 0x4D,
    FarAddress = 0x4E, Dword = 0x4F,
    /// An address whose bank the 65816 takes from a register.
    NearAddress = 0x50
});

impl Binary {
    /// The assembler's result, or `None` on division by zero. Its shifts are unsigned.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Self::Divide | Self::Modulo if right == 0 => return None,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.wrapping_div(right),
            Self::Modulo => left.wrapping_rem(right),
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::BitAnd => left & right,
            Self::ShiftLeft => left.unbounded_shl(right as u32),
            Self::ShiftRight => (left as u64).unbounded_shr(right as u32) as i64,
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::Greater => (left > right).into(),
            Self::LessEqual => (left <= right).into(),
            Self::GreaterEqual => (left >= right).into(),
            Self::And => (left != 0 && right != 0).into(),
            Self::Or => (left != 0 || right != 0).into(),
            Self::Xor => ((left != 0) != (right != 0)).into(),
            Self::Max => left.max(right),
            Self::Min => left.min(right),
        })
    }

    /// The result, if the left operand alone decides it.
    pub fn short_circuit(self, left: i64) -> Option<i64> {
        match self {
            Self::And if left == 0 => Some(0),
            Self::Or if left != 0 => Some(1),
            _ => None,
        }
    }
}

impl Unary {
    /// The result, or `None` for `Bank`, which is no function of a number.
    pub fn apply(self, value: i64) -> Option<i64> {
        Some(match self {
            Self::Bank => return None,
            Self::Negate => value.wrapping_neg(),
            Self::BitNot => !value,
            Self::SwapBytes => (value as u16).swap_bytes().into(),
            Self::Not => (value == 0).into(),
            Self::Byte0 => value & 0xFF,
            Self::Byte1 => value >> 8 & 0xFF,
            Self::Byte2 => value >> 16 & 0xFF,
            Self::Byte3 => value >> 24 & 0xFF,
            Self::Word0 | Self::NearAddress => value & 0xFFFF,
            Self::Word1 => value >> 16 & 0xFFFF,
            Self::FarAddress => value & 0xFF_FFFF,
            Self::Dword => value & 0xFFFF_FFFF,
        })
    }
}
