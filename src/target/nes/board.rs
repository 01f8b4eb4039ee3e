//! The cartridge boards, a row each.

use crate::diag::Diagnostic;
use Mirroring::*;

pub const BANK_BYTES: u32 = 0x4000;
const LACKS_FEATURE: u16 = 5010;

#[derive(Debug)]
pub struct Board {
    pub name: &'static str,
    pub mapper: u8,
    /// The most 16 KiB banks that can take turns at $8000.
    pub windows: u32,
    /// The most 8 KiB banks of tile ROM. A board with none has tile RAM.
    pub tile_banks: u32,
    /// The first is the default.
    pub mirrorings: &'static [Mirroring],
    /// Whether it has one of Nintendo's controller chips, which bring RAM, a battery and switched mirroring.
    pub has_controller: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mirroring {
    Horizontal,
    Vertical,
    Single,
}

pub const MIRRORINGS: [(&str, Mirroring); 3] = [("horizontal", Horizontal), ("vertical", Vertical), ("single", Single)];

const fn discrete(name: &'static str, mapper: u8, windows: u32, tile_banks: u32) -> Board {
    Board { name, mapper, windows, tile_banks, mirrorings: &[Horizontal, Vertical], has_controller: false }
}

pub const BOARDS: &[Board] = &[
    discrete("nrom", 0, 1, 1),
    discrete("cnrom", 3, 1, 4),
    discrete("uxrom", 2, 15, 0),
    Board { mirrorings: &[Horizontal, Vertical, Single], ..discrete("unrom512", 30, 31, 0) },
    Board { mirrorings: &[Single], ..discrete("axrom", 7, 16, 0) },
    Board { mirrorings: &[Horizontal, Vertical, Single], has_controller: true, ..discrete("mmc1", 1, 15, 16) },
    Board { has_controller: true, ..discrete("mmc3", 4, 31, 32) },
];

impl Board {
    pub fn names() -> Vec<&'static str> {
        BOARDS.iter().map(|board| board.name).collect()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        BOARDS.iter().find(|board| board.name.eq_ignore_ascii_case(name))
    }

    /// The boards that pass a test, as they are written after "use".
    pub fn choices(test: impl Fn(&'static Self) -> bool) -> Option<String> {
        let names: Vec<_> = BOARDS.iter().filter(|board| test(board)).map(|board| board.name).collect();
        let (first, others) = names.split_first()?;
        Some(others.iter().fold(format!("`--mapper {first}`"), |text, name| format!("{text} or `{name}`")))
    }

    /// Refuses a feature that this board lacks, and names those that have it.
    pub fn require(&self, feature: &str, has: impl Fn(&Self) -> bool) -> Result<(), Diagnostic> {
        if has(self) {
            return Ok(());
        }
        let hint = Self::choices(has).map_or("no board has that".into(), |choices| format!("use {choices}"));
        Err(Diagnostic::error(LACKS_FEATURE, format!("`{}` has no {feature}", self.name)).hint(hint))
    }
}
