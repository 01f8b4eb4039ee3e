//! What `run` and `test` ask of a console of either kind.

use super::snes::Snes;
use super::{Pads, Picture, Session};
use crate::diag::Diagnostic;
use crate::driver::Game;
use crate::target::Target;
use clap::Args;
use std::path::PathBuf;

#[derive(Args, Clone, Default)]
pub struct Emulation {
    /// The libretro core that plays SNES games [default: $NESPC_SNES_CORE, or an installed bsnes or Snes9x]
    #[arg(long, value_name = "FILE")]
    pub core: Option<PathBuf>,
}

impl Emulation {
    pub fn power_on<'a>(&self, game: &'a Game) -> Result<Box<dyn Machine + 'a>, Diagnostic> {
        Ok(match game.target {
            Target::Nes => Box::new(Session::new(game)?),
            Target::Snes => Box::new(Snes::new(game, self)?),
        })
    }
}

pub trait Machine {
    /// Runs to where frame 1 starts.
    fn start(&mut self) -> Result<(), Diagnostic>;
    /// Plays until the next picture is drawn, and says whether that ends the frame.
    fn play(&mut self, pads: Pads) -> Result<bool, Diagnostic>;
    fn screenshot(&self) -> Picture;
    /// Starts the sound that `take_sound` returns.
    fn listen(&mut self);
    fn take_sound(&mut self) -> Vec<i16>;
    fn battery_ram(&mut self) -> &mut [u8];
    /// Starts again, with the battery's RAM as it is.
    fn reset(&mut self) -> Result<(), Diagnostic>;
}

/// The addresses of a program's variables and constants.
pub trait Bus {
    fn game(&self) -> &Game;
    fn peek(&self, address: u32) -> u8;
    /// Fails on ROM.
    fn poke(&mut self, address: u32, value: u8) -> Option<()>;
}

impl Machine for Session<'_> {
    fn start(&mut self) -> Result<(), Diagnostic> {
        Session::start(self)
    }

    fn play(&mut self, pads: Pads) -> Result<bool, Diagnostic> {
        self.console.hold(pads);
        self.picture()
    }

    fn screenshot(&self) -> Picture {
        self.console.screenshot()
    }

    fn listen(&mut self) {
        self.console.listen();
    }

    fn take_sound(&mut self) -> Vec<i16> {
        self.console.take_sound()
    }

    fn battery_ram(&mut self) -> &mut [u8] {
        self.console.battery_ram()
    }

    fn reset(&mut self) -> Result<(), Diagnostic> {
        let mut before = std::mem::replace(self, Self::new(self.game)?);
        self.battery_ram().copy_from_slice(before.battery_ram());
        self.listen();
        Ok(())
    }
}

impl Bus for Session<'_> {
    fn game(&self) -> &Game {
        self.game
    }

    fn peek(&self, address: u32) -> u8 {
        self.console.peek(address as u16)
    }

    fn poke(&mut self, address: u32, value: u8) -> Option<()> {
        self.console.rom_offset(address as u16).is_none().then(|| self.console.poke(address as u16, value))
    }
}
