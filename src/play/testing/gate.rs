//! Testing an SNES game. Its runtime stops at a gate before the program and before each update, until it is let through.

use super::plays::Stepper;
use crate::diag::Diagnostic;
use crate::driver::Game;
use crate::play::machine::{Bus, Emulation};
use crate::play::session::PATIENCE;
use crate::play::snes::{Snes, buttons};
use crate::play::{Pads, Picture};

/// The name for `{$ifdef}` that builds the gate in.
pub const DEFINE: &str = "NESPC_GATE";
const GATE: &str = "snes_gate";
/// Its values, as `runtime/snes/gate.s` has them.
const WAITING: [u8; 2] = [0x3C, 0xA7];
const PASS_ONCE: [u8; 2] = [0, 0];
const OPEN: [u8; 2] = [1, 0];

pub struct Gated<'a> {
    snes: Snes<'a>,
}

impl<'a> Gated<'a> {
    /// Runs the start-up code, which clears RAM.
    pub fn new(game: &'a Game, emulation: &Emulation) -> Result<Self, Diagnostic> {
        let mut gated = Self { snes: Snes::new(game, emulation)? };
        if gated.arrives([0; 2])? { Ok(gated) } else { Err(super::never_starts()) }
    }

    /// Plays the game up to its first update.
    pub fn started(mut self) -> Result<Self, Diagnostic> {
        self.update([0; 2])?;
        Ok(self)
    }

    pub fn opened(mut self) -> Snes<'a> {
        self.snes.write(GATE, &OPEN);
        self.snes
    }

    fn arrives(&mut self, pads: Pads) -> Result<bool, Diagnostic> {
        self.snes.run_until(PATIENCE, pads, |snes| snes.read(GATE) == WAITING)
    }
}

impl Stepper for Gated<'_> {
    fn update(&mut self, pads: Pads) -> Result<(), Diagnostic> {
        self.snes.write("snes_pads_latest", pads.map(|pad| buttons(pad).to_le_bytes()).as_flattened());
        self.snes.write(GATE, &PASS_ONCE);
        if self.arrives(pads)? { Ok(()) } else { Err(super::never_updates(self.snes.game)) }
    }

    fn picture(&mut self) -> Picture {
        self.snes.next_picture()
    }

    fn bus(&mut self) -> &mut dyn Bus {
        &mut self.snes
    }
}
