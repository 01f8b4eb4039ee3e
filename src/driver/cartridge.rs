//! Fitting a program to its cartridge.

use super::Options;
use super::lowering::Lowered;
use super::plan::Setting;
use super::toolchain::{Config, Linked};
use crate::assets::{Assets, CHR_BYTES};
use crate::codegen::{self, Settings};
use crate::diag::{Code, Diagnostic, Sources};
use crate::ir::{Linkage, Op, Storage};
use crate::target::nes::board::{BOARDS, Mirroring};
use crate::target::pascal::saves;
use crate::target::{Cartridge, Rom, nes, snes};
use std::ops::Range;

/// The code generator's complaint that ROM or RAM is short.
const DOES_NOT_FIT: u16 = 5003;
const RAM_START: u32 = 0x6000;
/// A program that needs this much is not compiled again to see how nearly it fits.
const HOPELESS: u32 = 2 * nes::cartridge::ROM_BYTES;
/// More than the smaller runtime saves, apart from sprites.
const RUNTIME_SAVING: u32 = 2048;
const WRONG_SIZE_OF_TILES: Code = Code(6004);

impl Options {
    pub(super) fn cartridge(&self) -> Result<Cartridge, Diagnostic> {
        Cartridge::new(self.target, self.mapper.as_deref(), &self.mirroring, self.chr_ram)
    }
}

impl Setting<'_> {
    pub(super) fn config(&self, rom: &Rom) -> Config {
        let own = || Config { name: format!("{}.cfg", rom.mapper()), text: rom.config().into() };
        self.config.clone().unwrap_or_else(own)
    }

    /// Adds the cartridge's banks and RAM, of which the user's own config need know nothing.
    pub(super) fn with_room(&self, rom: &Rom, lowered: &Lowered, settings: Settings) -> Settings {
        // Variables fill the cartridge's RAM from the bottom, so it ends at its lowest `absolute` variable.
        let above = absolute_variables(lowered).filter(|it| it.end > RAM_START);
        let cartridge_ram = above.map(|it| it.start.saturating_sub(RAM_START)).fold(rom.ram_room(), u32::min);
        let banks = rom.bank_room();
        match rom {
            _ if self.config.is_some() => settings,
            Rom::Nes(_) => Settings { banks, cartridge_ram, ..settings },
            Rom::Snes(rom) => {
                Settings { banks, work_ram: rom.work_ram.iter().map(|area| area.len() as u32).collect(), ..settings }
            }
        }
    }

    /// For a program that does not fit, a hint that names the smallest other board on which it does.
    pub(super) fn larger_board(
        &self,
        shortage: &Diagnostic,
        lowered: &Lowered,
        sources: &Sources,
        settings: &Settings,
    ) -> Option<String> {
        let Rom::Nes(own) = &self.rom else { return None };
        let room = |rom: &nes::rom::Rom| (rom.bank_room().len(), rom.ram_room());
        let mirrorings = [format!("{:?}", own.cartridge.mirroring), "auto".into()];
        let cartridge = |board| {
            mirrorings.iter().find_map(|mirroring| nes::cartridge::Cartridge::new(board, mirroring, false).ok())
        };
        let mut others: Vec<_> =
            BOARDS.iter().filter_map(|board| nes_rom(cartridge(board)?, self.assets, lowered).ok()).collect();
        others.retain(|other| {
            other.cartridge.mirroring != Mirroring::Single
                && saves::check(&lowered.usage, &Cartridge::Nes(other.cartridge)).is_ok()
        });
        others.retain(|other| room(other).0 > room(own).0 || room(other).1 > room(own).1);
        others.sort_by_key(room);
        if shortage.needed_rom > HOPELESS && self.config.is_none() {
            // Banks are not filled to the brim.
            let needed = shortage.needed_rom + shortage.needed_rom / 8;
            let roomy = others.iter().find(|other| other.bank_room().iter().sum::<u32>() >= needed)?;
            return Some(format!("`--mapper {}` has room for that", roomy.cartridge.board.name));
        }
        let fits = |rom: &nes::rom::Rom| {
            codegen::compile(
                &lowered.program,
                sources,
                &self.with_room(&Rom::Nes(rom.clone()), lowered, settings.clone()),
            )
            .is_ok()
        };
        // The smallest usually fits. If the largest does not, the others need no trial.
        let (smallest, largest) =
            others.first().zip(others.last()).filter(|_| shortage.code.0 == DOES_NOT_FIT && self.config.is_none())?;
        let found = match &others[..] {
            _ if fits(smallest) => smallest,
            [_, between @ .., _] if fits(largest) => between.iter().find(|other| fits(other)).unwrap_or(largest),
            _ => return None,
        };
        Some(format!("it fits with `--mapper {}`", found.cartridge.board.name))
    }
}

/// Whether a program that does not fit might do so with the smaller runtime, which differs most in its sprites.
pub(super) fn may_shrink(shortage: &Diagnostic, lowered: &Lowered) -> bool {
    let has_sprites = lowered.usage.calls.iter().any(|call| call.contains("sprite_"));
    shortage.code.0 == DOES_NOT_FIT
        && (shortage.needed_rom <= nes::cartridge::ROM_BYTES + RUNTIME_SAVING || has_sprites)
}

/// The ROM before any Pascal is in it, if the cartridge has all that the program uses.
pub(super) fn rom(
    cartridge: Cartridge,
    title: &str,
    assets: &Assets,
    lowered: &Lowered,
    linked: &[Linked],
) -> Result<Rom, Diagnostic> {
    match cartridge {
        Cartridge::Nes(cartridge) => nes_rom(cartridge, assets, lowered).map(Rom::Nes),
        Cartridge::Snes(mapping) => {
            let rom = snes::rom::Rom::new(mapping, title, snes::art::blocks(assets), saves::are_used(&lowered.usage))?;
            let rom = rom.avoiding(&absolute_variables(lowered).collect::<Vec<_>>());
            Ok(Rom::Snes(snes::rom::Rom { has_short_addresses: !linked.is_empty(), ..rom }))
        }
    }
}

fn absolute_variables(lowered: &Lowered) -> impl Iterator<Item = Range<u32>> {
    lowered.program.objects.values().filter_map(|object| match object.storage {
        Storage::Absolute(address) => Some(address..address + object.size),
        _ => None,
    })
}

fn nes_rom(
    cartridge: nes::cartridge::Cartridge,
    assets: &Assets,
    lowered: &Lowered,
) -> Result<nes::rom::Rom, Diagnostic> {
    let functions = &lowered.program.functions;
    for inst in functions.values().flat_map(|function| function.insts.values()) {
        if let Op::Call(callee, _) = inst.op
            && let Linkage::External { symbol, .. } = &functions[callee].linkage
            && let Some(name) = symbol.strip_prefix("nes_")
        {
            cartridge.check_call(name).map_err(|lack| lack.at(inst.span))?;
        }
    }
    if let Some((name, _)) = assets.art.iter().flat_map(|art| art.streams()).next()
        && !cartridge.has_tile_ram
    {
        let feature = format!("RAM for tiles, which the stream `{name}` needs");
        cartridge
            .board
            .require(&feature, |board| board.tile_banks == 0)
            .map_err(|lack| lack.hint("`mmc1` and `mmc3` have it with `--chr-ram`"))?;
    }
    let tiles = nes::cartridge::tiles(assets, &lowered.usage).unwrap_or_default();
    let room = cartridge
        .check_tile_banks((tiles.len() / CHR_BYTES) as u32, &format!("room for {} bytes of tiles", tiles.len()));
    room.map_err(|lack| Diagnostic { code: WRONG_SIZE_OF_TILES, ..lack })?;
    let sample_bytes = assets.sound.samples().len();
    Ok(nes::rom::Rom { sample_bytes, ..nes::rom::Rom::new(cartridge, tiles, saves::are_used(&lowered.usage)) })
}
