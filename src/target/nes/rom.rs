//! The shape of a ROM file: its banks, its header and its ld65 config.
//!
//! The last 16 KiB are fixed at $C000, and the banks before them take turns in the window at $8000. The last of those,
//! the home bank, is mapped at reset, so that a small program sees a plain 32 KiB. AxROM switches all 32 KiB, so there
//! each bank is followed by a copy of the fixed one.

use super::board::{BANK_BYTES, Mirroring};
use super::cartridge::{Cartridge, NROM_CONFIG, ROM_BYTES};
use super::sound::SAMPLE_ROOM;
use crate::assets::CHR_BYTES;
use crate::target::pascal::saves::BATTERY_BYTES;
use std::ops::Range;

const BOARD_MODULE: &str = include_str!("../../../runtime/nes/board.s");
const HEADER_BYTES: u32 = 16;
const VECTOR_BYTES: u32 = 6;
const PAGE: usize = 256;
/// The segment `BOOT`, and the vectors after it.
const BOOT_BYTES: u32 = 128;
const TILE_LOADER_BYTES: u32 = 36;
const CARTRIDGE_RAM_BYTES: u32 = 0x2000;
/// 8 KiB, as NES 2.0 writes it: 64 shifted left.
const RAM_SHIFT: u8 = 7;

#[derive(Clone, Debug)]
pub struct Rom {
    pub cartridge: Cartridge,
    /// For tile RAM, without the blank pages at the end.
    pub tiles: Vec<u8>,
    /// The banks that Pascal code and tables take besides the fixed one. None, if they fit in 32 KiB.
    pub pascal_banks: u32,
    /// The bytes of the cartridge's RAM that variables take.
    pub variable_bytes: u32,
    pub has_battery: bool,
    pub sample_bytes: usize,
}

/// Bytes of the file that other segments must hold too.
pub struct Repeat {
    pub source: Range<usize>,
    pub segments: Vec<String>,
}

impl Rom {
    pub fn new(cartridge: Cartridge, mut tiles: Vec<u8>, has_battery: bool) -> Self {
        if cartridge.has_tile_ram {
            tiles.truncate(
                tiles.iter().rposition(|&byte| byte != 0).map_or(0, |last| (last + 1).next_multiple_of(PAGE)),
            );
        }
        Self { cartridge, tiles, pascal_banks: 0, variable_bytes: 0, has_battery, sample_bytes: 0 }
    }

    /// What each bank that the board can hold leaves for Pascal. None, if it cannot switch banks.
    pub fn bank_room(&self) -> Vec<u32> {
        let tiles = if self.tile_pages() > 0 { self.tiles.len() as u32 + TILE_LOADER_BYTES } else { 0 };
        let boot = if self.is("mmc1") { BOOT_BYTES } else { 0 };
        let banks = (0..self.cartridge.board.windows).filter(|_| self.cartridge.board.windows > 1);
        banks.map(|bank| BANK_BYTES - boot - if bank == 0 { tiles } else { 0 }).collect()
    }

    /// What the cartridge's RAM has for variables.
    pub fn ram_room(&self) -> u32 {
        let saved = if self.has_battery { BATTERY_BYTES } else { 0 };
        if self.cartridge.board.has_controller { CARTRIDGE_RAM_BYTES - saved } else { 0 }
    }

    pub fn mapper(&self) -> &'static str {
        self.cartridge.board.name
    }

    fn is(&self, board: &str) -> bool {
        self.mapper() == board
    }

    /// The pages that bank 0 holds for tile RAM.
    fn tile_pages(&self) -> usize {
        if self.cartridge.has_tile_ram { self.tiles.len() / PAGE } else { 0 }
    }

    fn tile_banks(&self) -> usize {
        if self.cartridge.has_tile_ram { 0 } else { (self.tiles.len() / CHR_BYTES).next_power_of_two() }
    }

    /// As many as make the size of the ROM a power of two.
    fn windows(&self) -> u32 {
        let needed = if self.pascal_banks > 0 { self.pascal_banks } else { 1 + u32::from(self.tile_pages() > 0) };
        if self.is("axrom") { needed.next_power_of_two() } else { (needed + 1).next_power_of_two() - 1 }
    }

    pub fn program_bytes(&self) -> u32 {
        if self.is("axrom") { self.windows() * ROM_BYTES } else { (self.windows() + 1) * BANK_BYTES }
    }

    /// The banks that are linked apart from the fixed one.
    fn separate_banks(&self) -> Range<u32> {
        0..self.windows() - u32::from(self.pascal_banks == 0)
    }

    /// How much of the end of the ROM must also end this bank, which the board may show at $C000 on power-on.
    fn repeated_bytes(&self, bank: u32) -> u32 {
        match self.cartridge.board.name {
            "axrom" if bank + 1 < self.windows() => BANK_BYTES,
            "mmc1" => BOOT_BYTES,
            _ => 0,
        }
    }

    pub fn repeat(&self) -> Option<Repeat> {
        let banks = self.separate_banks().filter(|&bank| self.repeated_bytes(bank) > 0);
        let (segments, end): (Vec<_>, _) =
            (banks.map(|bank| format!("COPY{bank}")).collect(), HEADER_BYTES + self.program_bytes());
        (!segments.is_empty())
            .then(|| Repeat { source: (end - self.repeated_bytes(0)) as usize..end as usize, segments })
    }

    /// The assembly that drives the board. It goes between the header and the program.
    pub fn board_module(&self) -> Option<&'static str> {
        (!self.is("nrom")).then_some(BOARD_MODULE)
    }

    pub fn tiles_heading(&self) -> &'static str {
        if self.cartridge.has_tile_ram { "\n.segment \"TILES\"\nnes_tile_data:\n" } else { "\n.segment \"CHARS\"\n" }
    }

    /// The header as assembly, and the symbols that tell the runtime of the cartridge.
    pub fn header(&self) -> String {
        let Cartridge { board, mirroring, has_tile_ram } = self.cartridge;
        let wiring = match mirroring {
            Mirroring::Vertical => 1,
            Mirroring::Single if self.is("unrom512") => 8,
            _ => 0,
        };
        let is_extended = !self.is("nrom");
        // Submapper 2 tells an emulator that the ROM fights a write to the latch, as the real board's may.
        let submapper = if matches!(board.name, "cnrom" | "uxrom" | "axrom") { 2 } else { 0 };
        let ram = (u8::from(board.has_controller) * RAM_SHIFT) << (4 * u8::from(self.has_battery));
        let rows = [
            (
                vec![(self.program_bytes() / BANK_BYTES) as u8, self.tile_banks() as u8],
                "program in 16 KiB units, tiles in 8 KiB units",
            ),
            (vec![board.mapper << 4 | u8::from(self.has_battery) << 1 | wiring], "mapper, battery and mirroring"),
            (vec![board.mapper & 0xF0 | u8::from(is_extended) << 3, submapper << 4, 0], "mapper, format and submapper"),
            (vec![ram, u8::from(has_tile_ram) * RAM_SHIFT], "RAM for the program, and for tiles"),
            (vec![0, 0, 0, u8::from(is_extended)], "an NTSC console with the standard pads"),
        ];
        let mut text = String::from(".segment \"HEADER\"\n        .byte \"NES\", $1A\n");
        for (bytes, meaning) in rows {
            let bytes: Vec<_> = bytes.iter().map(|byte| format!("${byte:02X}")).collect();
            text += &format!("        .byte {:<19}; {meaning}\n", bytes.join(", "));
        }
        text.extend(self.cartridge.defines().iter().map(|name| format!("NES_{name} = 1\n")));
        if !self.is("nrom") {
            text += &format!("NES_HOME_BANK = {}\n", self.windows() - 1);
        }
        if self.variable_bytes > 0 {
            text += &format!("NES_RAM_PAGES = {}\n", self.variable_bytes.div_ceil(PAGE as u32));
        }
        if self.tile_pages() > 0 {
            text += &format!("NES_TILE_PAGES = {}\n", self.tile_pages());
        }
        text
    }

    /// Samples lie as high as they can. Gives their start, and the bytes between them and what comes next.
    pub fn sample_place(&self) -> (usize, usize) {
        let start = SAMPLE_ROOM.end - self.sample_bytes.next_multiple_of(64);
        let end = 0x10000 - if self.is("nrom") { VECTOR_BYTES } else { BOOT_BYTES };
        (start, end as usize - start - self.sample_bytes)
    }

    pub fn config(&self) -> String {
        let mut text = self.config_without_samples();
        if let Some(at) = text.find("    BOOT:").or(text.find("    VECTORS:")).filter(|_| self.sample_bytes > 0) {
            text.insert_str(at, &segment("DPCM", "PRG", &format!(", start = ${:04X}", self.sample_place().0)));
        }
        text
    }

    /// NROM's config, with this ROM's areas in place of its own.
    fn config_without_samples(&self) -> String {
        if self.is("nrom") {
            return NROM_CONFIG.into();
        }
        let (mut areas, mut segments) = (String::new(), String::new());
        if self.ram_room() > 0 {
            areas += &format!("    WRAM:   start = $6000, size = ${:04X}, type = rw, file = \"\";\n", self.ram_room());
            segments += "    CARTRAM:  load = WRAM,   type = bss, optional = yes;\n";
        }
        for bank in self.separate_banks() {
            let (name, copy) = (format!("BANK{bank}"), self.repeated_bytes(bank));
            let size = if self.is("axrom") { BANK_BYTES + copy } else { BANK_BYTES };
            areas += &area(&name, 0x8000, size);
            segments += &segment(&name, &name, "");
            segments.extend((bank == 0).then(|| segment("TILES", &name, "")));
            let start = format!(", start = ${:04X}", 0x8000 + size - copy);
            segments.extend((copy > 0).then(|| segment(&format!("COPY{bank}"), &name, &start)));
        }
        let main = if self.pascal_banks > 0 { BANK_BYTES } else { ROM_BYTES };
        areas += &area("PRG", 0x10000 - main, main);
        segments += &segment("BOOT", "PRG", &format!(", start = ${:04X}", 0x10000 - BOOT_BYTES));

        let mut text = format!("# {}: {} KiB of program.\n", self.cartridge.board.name, self.program_bytes() / 1024);
        for line in NROM_CONFIG.split_inclusive('\n').filter(|line| !line.starts_with('#')) {
            text += &match line.trim().split(':').next() {
                Some("PRG") => areas.clone(),
                Some("CHR" | "CHARS") if self.cartridge.has_tile_ram => continue,
                Some("CHR") => line.replace("$2000", &format!("${:04X}", self.tile_banks() * CHR_BYTES)),
                Some("VECTORS") => segments.clone() + line,
                _ => line.into(),
            };
        }
        text
    }
}

fn area(name: &str, start: u32, size: u32) -> String {
    let name = format!("{name}:");
    format!("    {name:<8}start = ${start:04X}, size = ${size:04X}, type = ro, file = %O, fill = yes, fillval = $FF;\n")
}

fn segment(name: &str, area: &str, more: &str) -> String {
    format!("    {:<10}load = {:<8}type = ro,  optional = yes{more};\n", format!("{name}:"), format!("{area},"))
}
