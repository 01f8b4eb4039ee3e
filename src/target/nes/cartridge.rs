//! A cartridge: a board, and the parts that the options fit it with.

use super::board::{Board, MIRRORINGS, Mirroring};
use crate::assets::{Assets, CHR_BYTES};
use crate::diag::Diagnostic;
use crate::target::Usage;

pub const NROM_CONFIG: &str = include_str!("../../../cfg/nrom.cfg");
pub const OAM_SLOTS: u32 = 64;
pub const STACK_BYTES: u32 = 256;
/// What the processor sees at once.
pub const ROM_BYTES: u32 = 0x8000;
/// Outside the zero page, the stack and the sprite page.
pub const RAM_BYTES: u32 = 0x500;

#[derive(Clone, Copy, Debug)]
pub struct Cartridge {
    pub board: &'static Board,
    pub mirroring: Mirroring,
    pub has_tile_ram: bool,
}

impl Cartridge {
    /// The mirroring `auto` is the board's first.
    pub fn new(board: &'static Board, mirroring: &str, wants_tile_ram: bool) -> Result<Self, Diagnostic> {
        let mirroring = match MIRRORINGS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(mirroring)) {
            Some((name, wanted)) => {
                let purpose = if wanted == Mirroring::Vertical { ", which a project with maps needs" } else { "" };
                board.require(&format!("{name} mirroring{purpose}"), |board| board.mirrorings.contains(&wanted))?;
                wanted
            }
            None if mirroring.eq_ignore_ascii_case("auto") => board.mirrorings[0],
            None => Err(Diagnostic::error(6010, format!("{mirroring:?} is no mirroring"))
                .hint("use `horizontal`, `vertical` or `single`"))?,
        };
        if wants_tile_ram {
            board.require("RAM for tiles", |board| board.tile_banks == 0 || board.has_controller)?;
        }
        Ok(Self { board, mirroring, has_tile_ram: wants_tile_ram || board.tile_banks == 0 })
    }

    /// The names that `{$ifdef}` sees, and that assembly sees after `NES_`.
    pub fn defines(&self) -> Vec<String> {
        let mirroring = format!("{:?}_MIRRORING", self.mirroring);
        let tile_ram = self.has_tile_ram.then_some("CHR_RAM");
        [self.board.name, &mirroring].into_iter().chain(tile_ram).map(str::to_uppercase).collect()
    }

    /// Refuses a `nes.*` call, by its name after the dot, that the board cannot serve.
    pub fn check_call(&self, name: &str) -> Result<(), Diagnostic> {
        match name {
            "set_mirroring" => self.board.require("switch for its mirroring", |board| board.has_controller),
            "set_tile_bank" => self.check_tile_banks(2, "banks of tiles"),
            _ => Ok(()),
        }
    }

    pub fn check_tile_banks(&self, count: u32, feature: &str) -> Result<(), Diagnostic> {
        self.board.require(feature, |board| board.tile_banks.max(1) >= count)?;
        if self.has_tile_ram && count > 1 {
            let message = format!("a cartridge with RAM for tiles has no {feature}");
            return Err(Diagnostic::error(5010, message).hint("leave out `--chr-ram`"));
        }
        Ok(())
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
