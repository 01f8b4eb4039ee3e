//! Fitting a program to its cartridge.

use super::toolchain::Config;
use super::{DOES_NOT_FIT, Lowered, Options, Setting};
use crate::assets::{Assets, CHR_BYTES};
use crate::codegen::{self, Module, Settings};
use crate::diag::{Code, Diagnostic, Sources};
use crate::ir::{Linkage, Object, Op, Storage};
use crate::target::nes::board::{BOARDS, Board, Mirroring};
use crate::target::nes::cartridge::{self, Cartridge};
use crate::target::nes::rom::Rom;
use crate::target::nes::saves;

const RAM_START: u32 = 0x6000;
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

    /// Adds the cartridge's banks and RAM, of which the user's own config need know nothing.
    pub(super) fn with_room(&self, rom: &Rom, lowered: &Lowered, settings: Settings) -> Settings {
        // Variables fill that RAM from the bottom, so it ends at its lowest `absolute` variable.
        let below = |object: &Object| match object.storage {
            Storage::Absolute(address) if address + object.size > RAM_START => Some(address.saturating_sub(RAM_START)),
            _ => None,
        };
        let cartridge_ram = lowered.program.objects.values().filter_map(below).fold(rom.ram_room(), u32::min);
        if self.config.is_some() { settings } else { Settings { banks: rom.bank_room(), cartridge_ram, ..settings } }
    }

    /// For a program that does not fit, a hint that names the smallest other board on which it does.
    pub(super) fn larger_board(
        &self,
        shortage: &Diagnostic,
        lowered: &Lowered,
        sources: &Sources,
        settings: &Settings,
    ) -> Option<String> {
        let (own, room) = (&self.rom, |rom: &Rom| (rom.bank_room().len(), rom.ram_room()));
        let mirrorings = [format!("{:?}", own.cartridge.mirroring), "auto".into()];
        let cartridge = |board| mirrorings.iter().find_map(|mirroring| Cartridge::new(board, mirroring, false).ok());
        let mut others: Vec<_> =
            BOARDS.iter().filter_map(|board| rom(cartridge(board)?, self.assets, lowered).ok()).collect();
        others.retain(|other| {
            other.cartridge.mirroring != Mirroring::Single && saves::check(&lowered.usage, &other.cartridge).is_ok()
        });
        others.retain(|other| room(other).0 > room(own).0 || room(other).1 > room(own).1);
        others.sort_by_key(room);
        let fits = |rom: &Rom| {
            codegen::compile(&lowered.program, sources, &self.with_room(rom, lowered, settings.clone())).is_ok()
        };
        // The largest goes first, so that a program that fits nowhere is compiled only once more.
        let largest =
            others.pop().filter(|largest| shortage.code.0 == DOES_NOT_FIT && self.config.is_none() && fits(largest))?;
        Some(format!(
            "it fits with `--mapper {}`",
            others.iter().find(|other| fits(other)).unwrap_or(&largest).cartridge.board.name
        ))
    }
}

/// The ROM with the Pascal in it.
pub(super) fn holding(rom: &Rom, module: &Module) -> Rom {
    Rom {
        pascal_banks: module.banks.len() as u32,
        variable_bytes: codegen::total(&module.cartridge_ram),
        ..rom.clone()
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
    Ok(Rom::new(cartridge, tiles, saves::are_used(&lowered.usage)))
}
