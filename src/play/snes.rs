//! An SNES game on a libretro core, which can be looked at only between pictures.

use super::guard::failed_check;
use super::libretro::{self, Core, Memory};
use super::machine::{Bus, Emulation, Machine};
use super::session::PATIENCE;
use super::{CANNOT_PLAY, Pads, Picture, SAMPLE_RATE, WIDTH};
use crate::diag::Diagnostic;
use crate::driver::Game;
use crate::target::Target;
use crate::target::snes::rom;
use std::path::PathBuf;

const CORE_VARIABLE: &str = "NESPC_SNES_CORE";
const CORES: [&str; 4] = ["bsnes_mercury_balanced", "bsnes_mercury_accuracy", "bsnes_mercury_performance", "snes9x"];
/// By then the start-up code has cleared the first RAM, where the runtime's flags are.
const CLEARING_PICTURES: u32 = 2;
const WORK_RAM: u32 = 0x7E_0000;
const FIRST_RAM_BYTES: u32 = 0x2000;

pub struct Snes<'a> {
    pub game: &'a Game,
    core: Core,
    pictures: u32,
}

/// As the console reads a pad.
pub fn buttons(pad: u16) -> u16 {
    let masks = Target::Snes.buttons.iter().enumerate();
    masks.filter(|(bit, _)| pad >> bit & 1 == 1).fold(0, |all, (_, (_, mask))| all | mask)
}

impl<'a> Snes<'a> {
    pub fn new(game: &'a Game, emulation: &Emulation) -> Result<Self, Diagnostic> {
        let Some(rom) = rom::contents(&game.rom) else {
            let message = format!("cannot load the ROM: there is no SNES header in its {} bytes", game.rom.len());
            return Err(Diagnostic::error(CANNOT_PLAY, message).hint("name a whole SNES ROM"));
        };
        let cure = format!(
            "install Debian's package `libretro-bsnes-mercury-balanced`, or name a core's file with `--core` or {CORE_VARIABLE}"
        );
        let refusal = |message| Diagnostic::error(CANNOT_PLAY, message).hint(cure.clone());
        let installed = || CORES.iter().find_map(|name| libretro::installed(&format!("{name}_libretro.so")));
        let named = std::env::var_os(CORE_VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = emulation.core.clone().or(named).or_else(installed);
        let path = path.ok_or_else(|| refusal("an SNES game needs a libretro core, and none is installed".into()))?;
        let core = Core::new(&path, c"game.sfc", rom)
            .map_err(|error| refusal(format!("cannot use the core {}: {error}", path.display())))?;
        Ok(Self { game, core, pictures: 0 })
    }

    /// Says whether it got there within so many pictures.
    pub fn run_until(
        &mut self,
        pictures: u32,
        pads: Pads,
        is_there: impl Fn(&Self) -> bool,
    ) -> Result<bool, Diagnostic> {
        for _ in 0..pictures {
            self.play(pads)?;
            if self.pictures >= CLEARING_PICTURES && is_there(self) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// One of the runtime's variables, or zeros if the program lacks it.
    pub fn read<const BYTES: usize>(&self, symbol: &str) -> [u8; BYTES] {
        let start = self.game.map.address(symbol);
        std::array::from_fn(|byte| start.map_or(0, |start| self.peek(start + byte as u32)))
    }

    pub fn write(&mut self, symbol: &str, bytes: &[u8]) {
        for (address, &byte) in self.game.map.address(symbol).into_iter().flat_map(|start| start..).zip(bytes) {
            self.poke(address, byte);
        }
    }

    /// The picture that comes next. The console then goes back, if the core can do that.
    pub fn next_picture(&mut self) -> Picture {
        let state = self.core.save();
        self.core.run([0; 2]);
        let picture = self.screenshot();
        state.iter().for_each(|state| self.core.restore(state));
        picture
    }
}

/// The place of an address in the console's 128 KiB.
fn in_work_ram(address: u32) -> Option<usize> {
    let place = if address < FIRST_RAM_BYTES { address } else { address.checked_sub(WORK_RAM)? };
    (place < 0x2_0000).then_some(place as usize)
}

impl Bus for Snes<'_> {
    fn game(&self) -> &Game {
        self.game
    }

    fn peek(&self, address: u32) -> u8 {
        let in_ram = in_work_ram(address).and_then(|place| self.core.memory(Memory::Work).get(place));
        in_ram.or_else(|| self.game.rom.get(self.game.map.rom_offset(address)?)).copied().unwrap_or(0)
    }

    fn poke(&mut self, address: u32, value: u8) -> Option<()> {
        self.core.memory_mut(Memory::Work).get_mut(in_work_ram(address)?).map(|byte| *byte = value)
    }
}

impl Machine for Snes<'_> {
    /// The first NMI comes one picture after the game has turned it on. Another's ROM starts at power-on.
    fn start(&mut self) -> Result<(), Diagnostic> {
        if self.game.map.address("snes_running").is_some() {
            self.run_until(PATIENCE, [0; 2], |snes| snes.read("snes_running") != [0])?;
            self.play([0; 2])?;
        }
        Ok(())
    }

    fn play(&mut self, pads: Pads) -> Result<bool, Diagnostic> {
        self.core.run(pads.map(|pad| buttons(pad).reverse_bits()));
        self.pictures = self.pictures.saturating_add(1);
        match self.read::<5>("snes_failure") {
            [record @ .., 1] if self.pictures >= CLEARING_PICTURES => {
                let (failure, line) = failed_check(record);
                Err(Diagnostic { span: line.span(&self.game.sources), ..failure })
            }
            _ => Ok(true),
        }
    }

    /// A picture of double width or height loses every other pixel.
    fn screenshot(&self) -> Picture {
        let (screen, lines) = (self.core.screen(), Target::Snes.lines);
        let height = screen.pixels.len().checked_div(screen.width).unwrap_or(0);
        let pixel = |at: usize| {
            let (x, y) = (at % WIDTH * screen.width / WIDTH, at / WIDTH * (height / lines).max(1));
            let [_, color @ ..] = screen.pixels.get(y * screen.width + x).unwrap_or(&0).to_be_bytes();
            color
        };
        Picture((0..WIDTH * lines).map(pixel).collect())
    }

    fn listen(&mut self) {}

    fn take_sound(&mut self) -> Vec<i16> {
        let sound = self.core.sound();
        let count = (sound.len() as f64 * f64::from(SAMPLE_RATE) / self.core.sample_rate.max(1000.0)).round() as usize;
        (0..count).map(|at| sound[at * sound.len() / count]).collect()
    }

    fn battery_ram(&mut self) -> &mut [u8] {
        self.core.memory_mut(Memory::Save)
    }

    fn reset(&mut self) -> Result<(), Diagnostic> {
        self.core.reset();
        self.pictures = 0;
        Ok(())
    }
}
