//! Cartridges: their memory, their ld65 config, and the assembly that surrounds a program on one.

use super::Usage;
use crate::assets::{Assets, CHR_BYTES};
use crate::diag::Diagnostic;
use std::str::FromStr;

pub const NROM_CONFIG: &str = include_str!("../../../cfg/nrom.cfg");
pub const OAM_SLOTS: u32 = 64;
pub const STACK_BYTES: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub struct Cartridge {
    pub config: &'static str,
    pub rom_bytes: u32,
    /// Outside the zero page, the stack and the sprite page.
    pub ram_bytes: u32,
    pub mirroring: Mirroring,
}

#[derive(Clone, Copy, Debug)]
pub enum Mirroring {
    Horizontal,
    Vertical,
}

impl FromStr for Mirroring {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self, Diagnostic> {
        match name.to_ascii_lowercase().as_str() {
            "horizontal" => Ok(Self::Horizontal),
            "vertical" => Ok(Self::Vertical),
            _ => {
                Err(Diagnostic::error(6010, format!("{name:?} is no mirroring")).hint("use `horizontal` or `vertical`"))
            }
        }
    }
}

impl Cartridge {
    pub fn nrom(mirroring: Mirroring) -> Self {
        Self { config: NROM_CONFIG, rom_bytes: 0x8000, ram_bytes: 0x500, mirroring }
    }

    /// The iNES header, as assembly.
    pub fn header(&self) -> String {
        format!(
            ".segment \"HEADER\"
        .byte \"NES\", $1A
        .byte {}, 1      ; program in 16 KiB units, tiles in 8 KiB units
        .byte {}         ; 0 for horizontal mirroring, 1 for vertical
        .res 9, 0
",
            self.rom_bytes / 0x4000,
            self.mirroring as u8
        )
    }
}

/// The program's tiles, unless all are blank. One that sets sprite zero and has none gets two faces to show.
pub fn tiles(assets: &Assets, usage: &Usage) -> Option<Vec<u8>> {
    const OUTLINE: [u8; 8] = [0x7E, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0x7E];
    const SMILE: [u8; 8] = [0x00, 0x00, 0x66, 0x66, 0x00, 0x42, 0x3C, 0x00];
    const SURPRISE: [u8; 8] = [0x00, 0x66, 0x66, 0x00, 0x18, 0x24, 0x18, 0x00];
    let faces = || {
        let mut tiles = [[0; 8], [0; 8], OUTLINE, SMILE, OUTLINE, SURPRISE].concat();
        tiles.resize(CHR_BYTES, 0);
        tiles
    };
    assets.chr.clone().or_else(|| usage.calls.contains("set_sprite_zero").then(faces))
}
