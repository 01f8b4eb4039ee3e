//! The registers of the SNES's multiplier (a byte by a byte) and divider (a word by a byte).

pub const MULTIPLICAND: u16 = 0x4202;
pub const MULTIPLIER: u16 = 0x4203;
pub const DIVIDEND: u16 = 0x4204;
pub const DIVISOR: u16 = 0x4206;
pub const QUOTIENT: u16 = 0x4214;
/// The product, or the remainder.
pub const PRODUCT: u16 = 0x4216;

/// A product takes 8 cycles and a quotient 16, of which fetching the instruction that reads it covers 3.
pub fn nops_after(register: u16) -> u8 {
    match register {
        MULTIPLIER => 3,
        DIVISOR => 7,
        _ => 0,
    }
}
