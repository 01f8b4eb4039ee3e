//! The registers of the SNES's multiplier (a byte by a byte) and divider (a word by a byte).

pub const MULTIPLICAND: u16 = 0x4202;
pub const MULTIPLIER: u16 = 0x4203;
pub const DIVIDEND: u16 = 0x4204;
pub const DIVISOR: u16 = 0x4206;
pub const QUOTIENT: u16 = 0x4214;
/// The product, or the remainder.
pub const PRODUCT: u16 = 0x4216;

/// An instruction takes at least this long to come to its access.
pub const FETCH_CYCLES: u8 = 3;

/// The cycles that the circuits need after a write to a register.
pub fn delay(register: u16) -> u8 {
    match register {
        MULTIPLIER => 8,
        DIVISOR => 16,
        _ => 0,
    }
}
