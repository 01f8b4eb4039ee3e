//! The build summary and the map file.

use super::debug::Layout;
use super::outputs::MARK;
use super::space::Space;
use crate::codegen::{Module, Use, total};
use crate::diag::Sources;
use crate::target::Rom;
use crate::target::{SlotOwner, Usage};
use cranelift_entity::EntityRef;
use std::cmp::Reverse;

pub struct Report<'a> {
    pub space: &'a Space,
    pub rom: &'a Rom,
    pub module: &'a Module,
    pub usage: &'a Usage,
    pub layout: &'a Layout<'a>,
    pub sources: &'a Sources,
    /// The summary's line about the NMI, if there is one.
    pub nmi: String,
}

const OWNERS: [(SlotOwner, &str); 3] =
    [(SlotOwner::Explicit, "explicit"), (SlotOwner::Created, "created"), (SlotOwner::Metasprite, "metasprite")];

impl Report<'_> {
    pub fn summary(&self) -> String {
        let mut text = String::new();
        let used = self.space.used(self.layout, self.module);
        for (memory, used) in self.space.memories.iter().zip(used) {
            text += &format!("  {:<10}{used:>6} of {:>5} bytes\n", memory.name, memory.size);
        }
        if !self.module.banks.is_empty() {
            let (used, room): (u32, u32) =
                (self.module.banks.iter().map(|bank| total(bank)).sum(), self.rom.bank_room().iter().sum());
            text += &format!(
                "  {:<10}{used:>6} of {room:>5} bytes, in a ROM of {} KiB\n",
                "banks",
                self.rom.program_bytes() / 1024
            );
        }
        if let Rom::Snes(rom) = self.rom {
            let (art, size): (usize, _) =
                (rom.art.iter().map(|(_, block)| block.size()).sum(), rom.program_bytes() / 1024);
            text += &format!(
                "  {:<10}{art:>6} bytes, in a {} of {size} KiB\n",
                "art",
                ["LoROM", "HiROM"][rom.mapping as usize]
            );
        }
        let (variable_bytes, oam_slots) = (total(&self.module.further_ram), self.rom.target().oam_slots);
        if variable_bytes > 0 {
            text += &format!(
                "  {:<10}{:>6} of {:>5} bytes\n",
                self.rom.target().further_ram,
                variable_bytes,
                self.rom.ram_room()
            );
        }
        let count = |owner| self.usage.slots.values().filter(|(found, _)| *found == owner).count();
        let owners = OWNERS
            .iter()
            .filter(|(owner, _)| count(*owner) > 0)
            .map(|(owner, name)| format!("{} {name}", count(*owner)));
        let owners = if self.usage.slots.is_empty() {
            String::new()
        } else {
            format!(": {}", owners.collect::<Vec<_>>().join(", "))
        };
        text + &format!("  {:<10}{:>6} of {oam_slots:>5} slots{owners}\n", "OAM", self.usage.slots.len()) + &self.nmi
    }

    pub fn map(&self) -> String {
        let mut text = format!("{MARK}.\n\nSummary\n{}", self.summary());
        let mut section = |title: &str, rows: Vec<String>| {
            if !rows.is_empty() {
                text += &format!("\n{title}\n");
                text.extend(rows.iter().map(|row| format!("  {row}\n")));
            }
        };
        let Module { rom, ram, zero_page, stack, purchases, .. } = self.module;
        for (memory, pascal) in self.space.memories.iter().zip([rom, ram, zero_page, stack]) {
            section(&format!("Users of {}", memory.name), by_size(memory.taken.iter().chain(pascal)));
        }
        for (bank, users) in self.module.banks.iter().enumerate() {
            section(&format!("Users of bank {bank}"), by_size(users.iter()));
        }
        section(&format!("Users of {}", self.rom.target().further_ram), by_size(self.module.further_ram.iter()));
        section("Spare ROM spent on speed", by_size(purchases.iter()));
        section("OAM slots", self.slots());

        let segments = self.layout.segments.iter().filter(|segment| segment.size > 0);
        section("Segments", segments.map(|it| format!("${:04X} {:>6}  {}", it.start, it.size, it.name)).collect());
        section("Symbols", self.layout.labels.iter().map(|it| format!("${:04X}  {}", it.address, it.name)).collect());
        let files = self.sources.iter().filter(|(_, file)| !file.embedded || file.name.matches('/').count() < 2);
        section("File numbers", files.map(|(id, file)| format!("{:>5}  {}", id.index(), file.name)).collect());
        text
    }

    fn slots(&self) -> Vec<String> {
        let rows = (0..self.rom.target().oam_slots).filter_map(|slot| {
            let (owner, span) = self.usage.slots.get(&slot)?;
            let (_, owner) = OWNERS.iter().find(|(known, _)| known == owner)?;
            let file = &self.sources[span.file];
            Some(format!("{slot:>5}  {owner:<11}{}:{}", file.name, file.line_at(span.start)))
        });
        rows.collect()
    }
}

fn by_size<'a>(uses: impl Iterator<Item = &'a Use>) -> Vec<String> {
    let mut uses: Vec<_> = uses.collect();
    uses.sort_by_key(|user| Reverse(user.bytes));
    uses.iter().map(|user| format!("{:>5}  {}", user.bytes, user.name)).collect()
}
