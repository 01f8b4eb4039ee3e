//! The shape of a ROM file: its banks, its header and its ld65 config.
//!
//! The file is a row of 32 KiB parts. One is the home, at $80:8000, which holds the runtime and the header. The others
//! that appear in the upper half of a bank are Pascal's `BANK0` and up, from $81:8000. HiROM has a lower half before
//! each of those. Art takes the first room that it finds outside the home.

use super::art::Block;
use crate::diag::Diagnostic;
use std::ops::Range;

const CONFIG: &str = include_str!("../../../cfg/snes.cfg");
pub const PART_BYTES: u32 = 0x8000;
const MOST_PARTS: u32 = 128;
/// Some flash cartridges and emulators take no less than 128 KiB.
const FEWEST_PARTS: u32 = 4;
/// The areas of the segments `WRAM0` and `WRAM1`.
const WORK_RAM: [Range<u32>; 2] = [0x7E_2000..0x7F_0000, 0x7F_0000..0x80_0000];
const TITLE_BYTES: usize = 21;
/// Places in the home.
const HEADER: usize = 0x7FC0;
const MODE: usize = HEADER + TITLE_BYTES;
const COMPLEMENT: usize = 0x7FDC;
const RESET_VECTOR: usize = 0x7FFC;
/// What a copier puts in front of a ROM.
const COPIER_BYTES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mapping {
    Low,
    High,
}

pub const MAPPINGS: [Mapping; 2] = [Mapping::Low, Mapping::High];

impl Mapping {
    pub fn name(self) -> &'static str {
        ["lorom", "hirom"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        MAPPINGS.into_iter().find(|mapping| mapping.name().eq_ignore_ascii_case(name))
    }

    fn home(self) -> u32 {
        self as u32
    }

    fn address(self, part: u32) -> u32 {
        match self {
            Self::Low => 0x80_8000 + (part << 16),
            Self::High if part % 2 == 1 => 0x80_0000 + part * PART_BYTES,
            Self::High => 0xC0_0000 + part * PART_BYTES,
        }
    }

    /// The parts that are Pascal's banks.
    fn banks(self) -> impl Iterator<Item = u32> {
        (self.home() + 1..MOST_PARTS).filter(move |&part| self.address(part) & PART_BYTES != 0)
    }

    fn save_ram(self) -> u32 {
        [0x70_0000, 0x30_6000][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Rom {
    pub mapping: Mapping,
    pub title: String,
    /// Each block with its part.
    pub art: Vec<(u32, Block)>,
    pub pascal_banks: u32,
    pub has_battery: bool,
    pub checksum: u16,
    /// The part of each area of work RAM that its segment has.
    pub work_ram: [Range<u32>; 2],
    /// Whether the home is linked at its mirror in bank 0, since code for the 6502 has no wider addresses.
    pub has_short_addresses: bool,
}

impl Rom {
    pub fn new(mapping: Mapping, title: &str, blocks: Vec<Block>, has_battery: bool) -> Result<Self, Diagnostic> {
        let (mut room, mut art) = ([PART_BYTES as usize; MOST_PARTS as usize], Vec::new());
        room[mapping.home() as usize] = 0;
        let total: usize = blocks.iter().map(Block::size).sum();
        for block in blocks {
            let part = room.iter().position(|room| *room >= block.size()).ok_or_else(|| {
                Diagnostic::error(5003, format!("the art takes {} KiB, and does not fit in 4 MiB of ROM", total / 1024))
                    .hint("use fewer or smaller frames")
            })?;
            room[part] -= block.size();
            art.push((part as u32, block));
        }
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter.to_ascii_uppercase() } else { ' ' };
        let title = title.chars().map(plain).take(TITLE_BYTES).collect();
        Ok(Self {
            mapping,
            title,
            art,
            pascal_banks: 0,
            has_battery,
            checksum: 0,
            work_ram: WORK_RAM,
            has_short_addresses: false,
        })
    }

    /// Keeps to the widest gap that these addresses leave in each area of work RAM.
    pub fn avoiding(self, taken: &[Range<u32>]) -> Self {
        let widest = |area: Range<u32>| {
            let starts = taken.iter().map(|it| it.end).filter(|end| area.contains(end)).chain([area.start]);
            let gap = |start: u32| {
                start..taken.iter().filter(|it| it.end > start).map(|it| it.start.max(start)).fold(area.end, u32::min)
            };
            starts.map(gap).max_by_key(Range::len).unwrap_or_default()
        };
        Self { work_ram: WORK_RAM.map(widest), ..self }
    }

    pub fn mapper(&self) -> &'static str {
        self.mapping.name()
    }

    pub fn art_bytes(&self, part: u32) -> u32 {
        self.art.iter().filter(|(own, _)| *own == part).map(|(_, block)| block.size() as u32).sum()
    }

    pub fn bank_room(&self) -> Vec<u32> {
        self.mapping.banks().map(|part| PART_BYTES - self.art_bytes(part)).collect()
    }

    pub fn ram_room(&self) -> u32 {
        self.work_ram.iter().map(|area| area.len() as u32).sum()
    }

    /// As many as make the size of the ROM a power of two.
    fn parts(&self) -> u32 {
        let used = self.art.iter().map(|(part, _)| *part).chain(self.mapping.banks().take(self.pascal_banks as usize));
        used.map(|part| part + 1).fold(FEWEST_PARTS, u32::max).next_power_of_two()
    }

    pub fn program_bytes(&self) -> u32 {
        self.parts() * PART_BYTES
    }

    pub fn header(&self) -> String {
        let (title, name) = (&self.title, self.mapper().to_uppercase());
        let rows = [
            (0x30 | self.mapping as u32, "FastROM, and the mapping"),
            (2 * u32::from(self.has_battery), "whether there is RAM with a battery"),
            ((self.program_bytes() / 1024).ilog2(), "ROM, in KiB as a power of two"),
            (3 * u32::from(self.has_battery), "RAM, likewise"),
            (1, "an NTSC console"),
            (0, "maker"),
            (0, "version"),
        ];
        let mut text = format!(".p816\n.segment \"HEADER\"\n        .byte \"{title:TITLE_BYTES$}\"\n");
        text.extend(rows.map(|(byte, meaning)| format!("        .byte ${byte:02X}          ; {meaning}\n")));
        text += &format!(
            "        .word ${:04X}, ${:04X} ; `nespc fix-checksum` renews these\n",
            !self.checksum, self.checksum
        );
        text += &format!("SNES_{name} = 1\n");
        text.extend(self.art.iter().map(|(_, block)| format!("{}_size = {}\n", block.symbol, block.size())));
        text
    }

    /// The template, with this ROM's parts in place of its own.
    pub fn config(&self) -> String {
        let (mut areas, mut segments) = (String::new(), String::new());
        let home = CONFIG.split_inclusive('\n').filter(|line| line.contains("file = %O")).collect::<String>();
        for part in 0..self.parts() {
            if part == self.mapping.home() {
                areas += &home;
                continue;
            }
            let (area, start) = (format!("ROM{part}"), self.mapping.address(part));
            areas += &format!(
                "    {:<8}start = ${start:06X}, size = $08000, type = ro, file = %O, fill = yes, fillval = $FF;\n",
                format!("{area}:")
            );
            let bank = self.mapping.banks().position(|own| own == part).map(|bank| format!("BANK{bank}:"));
            for name in bank.into_iter().chain([format!("ART{part}:")]) {
                segments += &format!("    {name:<10}load = {:<8}type = ro,  optional = yes;\n", format!("{area},"));
            }
        }
        let body = CONFIG.split_once('\n').map_or("", |(_, body)| body).replace(&home, &areas);
        let mut body = body.replace("$700000", &format!("${:06X}", self.mapping.save_ram()));
        let place = |area: &Range<u32>| format!("${:06X}, size = ${:05X}", area.start, area.len());
        for (whole, own) in WORK_RAM.iter().zip(&self.work_ram) {
            body = body.replace(&place(whole), &place(own));
        }
        if self.has_short_addresses {
            body = body.replace("start = $80", "start = $00");
        }
        let body = body.trim_end().trim_end_matches('}');
        format!("# {}: {} KiB.\n{body}{segments}}}\n", self.mapper(), self.program_bytes() / 1024)
    }
}

/// The sum of a ROM's bytes. The last piece of one whose size is no power of two counts as often as it is mirrored.
pub fn checksum(rom: &[u8]) -> u16 {
    let (whole, rest) = rom.split_at(rom.len().checked_ilog2().map_or(0, |power| 1 << power));
    let mirrors = whole.len() / rest.len().next_power_of_two();
    let rest = if rest.is_empty() { 0 } else { checksum(rest).wrapping_mul(mirrors as u16) };
    whole.iter().fold(rest, |sum, &byte| sum.wrapping_add(byte.into()))
}

/// Renews the checksum in a ROM file and returns it, if the file has a header.
pub fn fix_checksum(file: &mut [u8]) -> Option<u16> {
    let skipped = copier_bytes(file);
    let rom = &mut file[skipped..];
    let likeness = |mapping: Mapping| {
        let home = rom.get((mapping.home() * PART_BYTES) as usize..)?.get(..PART_BYTES as usize)?;
        let is_header = home[MODE] & !0x10 == 0x20 | mapping as u8 && home[RESET_VECTOR + 1] >= 0x80;
        is_header.then_some((signs_of_header(home), mapping.home()))
    };
    let (_, home) = MAPPINGS.into_iter().filter_map(likeness).max()?;
    let at = (home * PART_BYTES) as usize + COMPLEMENT;
    let pair = |sum: u16| [(!sum).to_le_bytes(), sum.to_le_bytes()].concat();
    rom[at..at + 4].copy_from_slice(&pair(0));
    let sum = checksum(rom);
    rom[at..at + 4].copy_from_slice(&pair(sum));
    Some(sum)
}

/// What follows a copier's header, if it could be anyone's ROM: it has some sign of its own header, and a reset vector.
pub fn contents(file: &[u8]) -> Option<&[u8]> {
    let rom = &file[copier_bytes(file)..];
    let part = |number: u32| rom.chunks_exact(PART_BYTES as usize).nth(number as usize);
    let mut homes = [0, 1, MOST_PARTS, MOST_PARTS + 1].into_iter().filter_map(part);
    let starts = |home: &[u8]| home[RESET_VECTOR + 1] >= 0x80 && home[RESET_VECTOR..][..2] != [0xFF; 2];
    let is_padded = |home: &[u8]| home[HEADER..MODE].iter().all(|letter| matches!(letter, 0 | b' '..=b'~' | 0xFF));
    homes.any(|home| starts(home) && (signs_of_header(home) > 0 || is_padded(home))).then_some(rom)
}

fn copier_bytes(file: &[u8]) -> usize {
    if file.len() % 1024 == COPIER_BYTES { COPIER_BYTES } else { 0 }
}

/// Counts a title, and a checksum beside its complement.
fn signs_of_header(home: &[u8]) -> u8 {
    let is_titled = home[HEADER..MODE].iter().all(|letter| (b' '..=b'~').contains(letter));
    let is_paired = home[COMPLEMENT] == !home[COMPLEMENT + 2] && home[COMPLEMENT + 1] == !home[COMPLEMENT + 3];
    u8::from(is_titled) + u8::from(is_paired)
}
