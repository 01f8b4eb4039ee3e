//! A game on a console, played frame by frame until it fails.

use super::guard::Guard;
use super::{CANNOT_PLAY, Console, Interrupt, Step};
use crate::diag::Diagnostic;
use crate::driver::Game;
use crate::target::Target;

/// How many frames to wait for something that a working game does within a few.
pub const PATIENCE: u32 = 600;

#[derive(Clone)]
pub struct Session<'a> {
    pub game: &'a Game,
    pub console: Console,
    guard: Guard<'a>,
    missed_nmis: u32,
}

impl<'a> Session<'a> {
    pub fn new(game: &'a Game) -> Result<Self, Diagnostic> {
        if game.target != Target::Nes {
            let refusal = Diagnostic::error(CANNOT_PLAY, "only an NES game can be followed instruction by instruction");
            return Err(refusal.hint("build it with `--target nes`, or use an SNES debugger with the .dbg file"));
        }
        let console = Console::new(&game.rom).map_err(|error| {
            Diagnostic::error(CANNOT_PLAY, format!("cannot load the ROM: {error}")).hint("name a whole iNES file")
        })?;
        Ok(Self { game, console, guard: Guard::new(game), missed_nmis: 0 })
    }

    /// Plays until the PPU has drawn its next picture, and says whether that ends the frame.
    pub fn picture(&mut self) -> Result<bool, Diagnostic> {
        loop {
            let step = self.step_with(Console::step)?;
            if step.ends_picture {
                return Ok(self.ends_frame(step));
            }
        }
    }

    /// A frame lasts until the next NMI, however long a screen takes to load. Where none comes, each picture is a frame.
    pub fn ends_frame(&mut self, step: Step) -> bool {
        self.missed_nmis = if step.interrupt == Some(Interrupt::Nmi) { 0 } else { self.missed_nmis.saturating_add(1) };
        self.missed_nmis == 0 || self.missed_nmis >= PATIENCE
    }

    /// Runs to the first NMI, where frame 1 starts.
    pub fn start(&mut self) -> Result<(), Diagnostic> {
        while !self.picture()? {}
        Ok(())
    }

    /// Says whether it got there within so many frames.
    pub fn run_until(&mut self, mut frames: u32, is_there: impl Fn(&Console) -> bool) -> Result<bool, Diagnostic> {
        while frames > 0 && !is_there(&self.console) {
            frames -= u32::from(self.step_with(Console::step)?.ends_picture);
        }
        Ok(frames > 0)
    }

    #[inline]
    pub fn step_with(&mut self, step: impl FnOnce(&mut Console) -> Step) -> Result<Step, Diagnostic> {
        if self.guard.objects(&self.console) {
            Err(self.guard.explain(&self.console))
        } else {
            Ok(step(&mut self.console))
        }
    }

    /// Points a diagnostic at the line that is running, and at the calls that led there.
    pub fn here(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.guard.locate(diagnostic, &self.console)
    }
}
