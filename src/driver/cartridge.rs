//! Fitting a program to its cartridge.

use super::toolchain::Config;
use super::{Lowered, Options, Setting};
use crate::assets::{Assets, CHR_BYTES};
use crate::diag::{Code, Diagnostic};
use crate::ir::{Linkage, Op};
use crate::target::nes::board::Board;
use crate::target::nes::cartridge::{self, Cartridge};
use crate::target::nes::rom::Rom;

const WRONG_SIZE_OF_TILES: Code = Code(6004);

impl Options {
    pub(super) fn cartridge(&self) -> Result<Cartridge, Diagnostic> {
        let board = Board::named(&self.mapper).expect("the command line and the manifest check the name");
        Cartridge::new(board, &self.mirroring, self.chr_ram)
    }
}

impl Setting<'_> {
    pub(super) fn config(&self, rom: &Rom) -> Config {
        let own = || Config { name: format!("{}.cfg", rom.cartridge.board.name), text: rom.config().into() };
        self.config.clone().unwrap_or_else(own)
    }
}

/// The ROM before any Pascal is in it, if the board has all that the program uses.
pub(super) fn rom(cartridge: Cartridge, assets: &Assets, lowered: &Lowered) -> Result<Rom, Diagnostic> {
    let functions = &lowered.program.functions;
    for inst in functions.values().flat_map(|function| function.insts.values()) {
        if let Op::Call(callee, _) = inst.op
            && let Linkage::External { symbol, .. } = &functions[callee].linkage
            && let Some(name) = symbol.strip_prefix("nes_")
        {
            cartridge.check_call(name).map_err(|lack| lack.at(inst.span))?;
        }
    }
    let tiles = cartridge::tiles(assets, &lowered.usage).unwrap_or_default();
    let room = cartridge
        .check_tile_banks((tiles.len() / CHR_BYTES) as u32, &format!("room for {} bytes of tiles", tiles.len()));
    room.map_err(|lack| Diagnostic { code: WRONG_SIZE_OF_TILES, ..lack })?;
    Ok(Rom::new(cartridge, tiles))
}
