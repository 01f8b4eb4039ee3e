//! Notices a failed check or a crash, and finds its Pascal line.

use super::{CRASH, Console, FAILED_CHECK};
use crate::diag::{Diagnostic, FileId};
use crate::driver::{Game, Line};
use crate::sema::tree::Failure;
use cranelift_entity::EntityRef;

const BRK: u8 = 0x00;
/// What unused ROM holds.
const FILL: u8 = 0xFF;
/// The opcodes that halt the CPU.
const JAMS: [u8; 12] = [0x02, 0x12, 0x22, 0x32, 0x42, 0x52, 0x62, 0x72, 0x92, 0xB2, 0xD2, 0xF2];
const MOST_CALLERS: usize = 6;

#[derive(Clone)]
pub struct Guard<'a> {
    game: &'a Game,
    fail: Option<u16>,
    is_fatal: [bool; 256],
}

impl<'a> Guard<'a> {
    pub fn new(game: &'a Game) -> Self {
        // Another's ROM may mean its BRK or its undocumented opcode, and so may a program that handles interrupts.
        let is_ours = game.map.symbol("nes_reset").is_some();
        let handles_brk = game.map.symbol("nes_irq_hook").is_some();
        let is_fatal = std::array::from_fn(|opcode| match opcode as u8 {
            BRK => is_ours && !handles_brk,
            FILL => is_ours,
            other => JAMS.contains(&other),
        });
        Self { game, fail: game.map.symbol("nes_fail"), is_fatal }
    }

    /// Whether the next instruction is the end of the game.
    #[inline]
    pub fn objects(&self, console: &Console) -> bool {
        let pc = console.registers().pc;
        self.is_fatal[usize::from(console.peek(pc))] || Some(pc) == self.fail
    }

    #[cold]
    pub fn explain(&self, console: &Console) -> Diagnostic {
        let pc = console.registers().pc;
        if let Some(record) = self.game.map.symbol("nes_failure").filter(|_| Some(pc) == self.fail) {
            let (failure, line) = failed_check([0, 1, 2, 3].map(|byte| console.peek(record + byte)));
            return self.point(failure, Some(line), console);
        }
        let message =
            format!("the game crashed: the CPU reached ${pc:04X}, which holds no code (${:02X})", console.peek(pc));
        let cure = "look for a write out of bounds, which `--checks` finds, a wrong pointer, or assembly that upsets the stack";
        self.locate(Diagnostic::error(CRASH, message).hint(cure), console)
    }

    pub fn locate(&self, diagnostic: Diagnostic, console: &Console) -> Diagnostic {
        let latest = console.trail().chain(console.callers()).find_map(|address| self.line_at(address, console));
        self.point(diagnostic, latest, console)
    }

    fn point(&self, diagnostic: Diagnostic, line: Option<Line>, console: &Console) -> Diagnostic {
        let callers = console.callers().filter_map(|address| self.line_at(address, console));
        let lines: indexmap::IndexSet<_> = line.into_iter().chain(callers).collect();
        let mut spans = lines.iter().filter_map(|line| line.span(&self.game.sources));
        let Some(first) = spans.next() else { return diagnostic };
        spans.take(MOST_CALLERS).fold(diagnostic.at(first), |said, caller| said.related(caller, "called from here"))
    }

    fn line_at(&self, address: u16, console: &Console) -> Option<Line> {
        Some(self.game.map.lines[self.game.map.place(console.rom_offset(address)?).line?])
    }
}

/// From the runtime's record of it.
pub(super) fn failed_check([kind, file, low, high]: [u8; 4]) -> (Diagnostic, Line) {
    let line = Line { file: FileId::new(file.into()), number: u16::from_le_bytes([low, high]).into() };
    let (message, cure) = check_words(kind);
    (Diagnostic::error(FAILED_CHECK, message).hint(cure), line)
}

/// What has failed, and its cure.
fn check_words(kind: u8) -> (&'static str, &'static str) {
    let checks = [
        (
            Failure::Range,
            "a value is out of its type's range",
            "widen the type, or cast the value if it is meant to wrap",
        ),
        (Failure::Index, "an index is out of bounds", "keep it within the bounds of the array"),
        (Failure::Division, "division by zero", "test the divisor first"),
        (Failure::Assertion, "an assertion failed", "its condition was false"),
    ];
    let found = checks.into_iter().find(|check| check.0 as u8 == kind);
    found.map_or(("the stack is full", "make the recursion shallower"), |check| (check.1, check.2))
}
