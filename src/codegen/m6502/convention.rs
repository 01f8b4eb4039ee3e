//! How a routine takes its arguments and gives its result.

use super::lir::{REGISTERS, Reg, Var};
use crate::ir::{Function, Linkage, Op, Range, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Register(Reg),
    /// The home of one of the callee's variables.
    Home(Var),
    /// A byte of `nespc_args`.
    Argument(u8),
    Unused,
}

#[derive(Clone, Debug)]
pub struct Convention {
    /// For each parameter, its bytes from the lowest.
    pub params: Vec<Vec<Location>>,
    /// The bytes that this range needs come back, in the places of `fixed_location`.
    pub result: Option<Range>,
    pub changes: [bool; 3],
}

/// The first three bytes go in A, X and Y, and the rest in `nespc_args`.
pub fn fixed_location(byte: usize) -> Location {
    REGISTERS.get(byte).map_or_else(|| Location::Argument((byte - 3) as u8), |&reg| Location::Register(reg))
}

pub fn is_cdecl(function: &Function) -> bool {
    matches!(function.linkage, Linkage::Public { cdecl: true, .. } | Linkage::External { cdecl: true, .. })
}

pub fn param_types(function: &Function) -> impl Iterator<Item = Type> {
    function.params().iter().filter_map(|&param| if let Op::Param(ty, _) = function[param] { Some(ty) } else { None })
}

impl Convention {
    /// For a routine that assembly defines or calls, or that calls itself. A bridge to C takes all from `nespc_args`.
    pub fn fixed(function: &Function) -> Self {
        let mut bytes = if is_cdecl(function) { REGISTERS.len() } else { 0 }..;
        let params =
            param_types(function).map(|ty| bytes.by_ref().take(ty.bytes() as usize).map(fixed_location).collect());
        Self { params: params.collect(), result: function.result.map(Type::range), changes: [true; 3] }
    }

    pub fn result_bytes(&self) -> usize {
        self.result.map_or(0, |range| range.bytes() as usize)
    }

    /// How much of `nespc_args` a call uses.
    pub fn argument_bytes(&self) -> u8 {
        let locations = self.params.iter().flatten().copied().chain((0..self.result_bytes()).map(fixed_location));
        locations.map(|location| if let Location::Argument(byte) = location { byte + 1 } else { 0 }).max().unwrap_or(0)
    }
}
