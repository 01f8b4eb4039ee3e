//! How much memory there is, and what takes it before the Pascal code has any.

use super::debug::Layout;
use crate::codegen::{Budget, Module, Use, total};
use crate::diag::Diagnostic;
use crate::ir::{Object, Storage};
use crate::link::Program;
use crate::target::library::Runtime;
use crate::target::nes::board::BANK_BYTES;
use crate::target::nes::cartridge::STACK_BYTES;

pub struct Space {
    /// ROM, RAM, the zero page and the stack.
    pub memories: [Memory; 4],
    /// Whether the config has the segments that start on a page boundary.
    pub has_pages: bool,
}

pub struct Memory {
    pub name: &'static str,
    pub size: u32,
    pub taken: Vec<Use>,
    segments: Vec<String>,
    start: u32,
}

impl Memory {
    /// The memory area in which a segment runs.
    fn around(segment: &str, name: &'static str, trial: &Program) -> Self {
        let area = trial.segments().find(|found| found.name == segment).and_then(|found| found.area);
        let (start, size) =
            trial.areas().find(|found| Some(found.name) == area).map_or((0, 0), |found| (found.start, found.size));
        // Variables with first values keep those in ROM.
        let segments =
            trial.segments().filter(|found| found.area == area || (segment == "CODE" && found.name == "DATA"));
        let segments: Vec<_> = segments.map(|found| found.name.to_string()).collect();
        let mut taken = Vec::<Use>::new();
        for part in trial.parts().into_iter().filter(|part| segments.contains(&part.segment)) {
            let name = if part.module == "game.o" { "the runtime".into() } else { part.module };
            match taken.iter_mut().find(|user| user.name == name) {
                Some(user) => user.bytes += part.size,
                None => taken.push(Use { name, bytes: part.size }),
            }
        }
        Self { name, size, taken, segments, start }
    }

    fn free(&self) -> u32 {
        self.size.saturating_sub(total(&self.taken))
    }
}

impl Space {
    /// From a link of everything but the Pascal code.
    pub fn new(trial: &Program, runtime: &Runtime) -> Self {
        let taken = vec![Use { name: "the runtime and its NMI".into(), bytes: runtime.stack_bytes }];
        let stack = Memory { name: "stack", size: STACK_BYTES, taken, segments: Vec::new(), start: 0x100 };
        let mut memories = [("CODE", "ROM"), ("BSS", "RAM"), ("ZEROPAGE", "zero page")]
            .map(|(segment, name)| Memory::around(segment, name, trial));
        if runtime.has("sound") {
            let users = memories[0].taken.iter_mut().filter(|user| user.name == "the runtime");
            users.for_each(|user| user.name += ", with the songs, effects and samples");
        }
        if runtime.has("tiles") {
            let users = memories[1].taken.iter_mut().filter(|user| user.name == "the runtime");
            users.for_each(|user| user.name += " (960 for nes.get_tile in a program that sets tiles)");
        }
        let [rom, ram, zero_page] = memories;
        let paged = trial.segments().filter(|segment| ["PAGES", "RAMPAGES"].contains(&segment.name));
        let has_pages = paged.filter(|segment| segment.area.is_some() && segment.address % 256 == 0).count() == 2;
        Self { memories: [rom, ram, zero_page, stack], has_pages }
    }

    /// Variables fill RAM and the zero page from the bottom, so each ends at its lowest `absolute` variable.
    pub fn avoid<'a>(&mut self, objects: impl Iterator<Item = &'a Object> + Clone) -> Result<(), Diagnostic> {
        for memory in &mut self.memories[1..=2] {
            let end = memory.start + memory.size;
            let placed = objects.clone().filter_map(|object| {
                if let Storage::Absolute(address) = object.storage { Some((address, object)) } else { None }
            });
            let inside = placed.filter(|&(address, object)| address < end && address + object.size > memory.start);
            let Some((address, object)) = inside.min_by_key(|found| found.0) else { continue };
            let bytes = end - address.max(memory.start);
            if bytes > memory.free() {
                return Err(Diagnostic::error(5003, format!("`{}` lies on the runtime's own variables", object.name))
                    .at(object.span)
                    .hint(format!("move it to the top of {}, which ends at ${:04X}", memory.name, end - 1)));
            }
            memory
                .taken
                .push(Use { name: format!("the absolute variable {} and what lies above it", object.name), bytes });
        }
        Ok(())
    }

    /// For a program whose other banks are counted apart.
    pub fn keep_fixed_bank(&mut self) {
        (self.memories[0].name, self.memories[0].size) = ("fixed ROM", BANK_BYTES);
    }

    pub fn free(&self) -> Budget {
        let [rom, ram, zero_page, stack] = self.memories.each_ref().map(Memory::free);
        Budget { rom, ram, zero_page, stack }
    }

    /// The bytes of each memory that the finished program uses.
    pub fn used(&self, layout: &Layout, module: &Module) -> [u32; 4] {
        let mut used = self.memories.each_ref().map(|memory| {
            let segments =
                layout.segments.iter().filter(|segment| memory.segments.iter().any(|name| name == segment.name));
            segments.map(|segment| segment.size).sum()
        });
        used[3] = total(&self.memories[3].taken) + total(&module.stack);
        used
    }

    /// Adds the other large users to a complaint that the Pascal code does not fit.
    pub fn explain(&self, mut shortage: Diagnostic) -> Diagnostic {
        for memory in &self.memories {
            for user in memory.taken.iter().filter(|user| user.bytes >= memory.size / 16) {
                shortage = shortage.hint(format!("{} bytes of {} go to {}", user.bytes, memory.name, user.name));
            }
        }
        shortage
    }
}
