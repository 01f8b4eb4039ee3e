//! Finding where an NES game's updates end, by watching its instructions.

use super::plays::Stepper;
use crate::diag::Diagnostic;
use crate::play::machine::Bus;
use crate::play::session::PATIENCE;
use crate::play::{Console, Interrupt, Meter, Pads, Picture, Session};

const WAIT_FRAME: &str = "nes_wait_frame";
/// The far end of the stack.
const SPARE_RAM: u16 = 0x0100;
const JMP: u8 = 0x4C;

pub struct Updates<'a> {
    session: Session<'a>,
    meter: Meter,
    wait_frame: Option<u16>,
    running: Option<u16>,
    hold: Option<u16>,
    /// Whether the runtime's loop has begun to call the update callback. It then does so for ever.
    has_turns: bool,
    last: Event,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    /// The game calls `nes.wait_frame`.
    Waits,
    TurnStarts,
    TurnEnds,
    /// An NMI has come, after a turn ended or while the game was idle in a loop of its own.
    Interrupted,
}

impl<'a> Updates<'a> {
    /// Plays the game up to its first update.
    pub fn start(mut session: Session<'a>) -> Result<Self, Diagnostic> {
        let [wait_frame, running, hold] =
            [WAIT_FRAME, "nes_running", "nes_hold"].map(|name| session.game.map.symbol(name));
        // RAM means nothing until it has been cleared.
        super::run_to_main(&mut session)?;
        let meter = Meter::new(&mut session.console);
        let mut updates = Self { session, meter, wait_frame, running, hold, has_turns: false, last: Event::Waits };
        updates.next_event()?;
        Ok(updates)
    }
}

impl Stepper for Updates<'_> {
    fn update(&mut self, pads: Pads) -> Result<(), Diagnostic> {
        self.session.console.hold(pads);
        self.next_event()?;
        while self.last == Event::TurnStarts {
            self.next_event()?;
        }
        Ok(())
    }

    /// A copy of the console draws it.
    fn picture(&mut self) -> Picture {
        let mut console = self.session.console.clone();
        let to_nmi = |console: &mut Console| {
            let pictures = std::iter::repeat_with(|| console.step()).filter(|step| step.ends_picture);
            pictures.take(PATIENCE as usize).any(|step| step.interrupt == Some(Interrupt::Nmi));
        };
        let aim_jump = |console: &mut Console, [low, high]: [u8; 2]| {
            (SPARE_RAM..).zip([JMP, low, high]).for_each(|(address, byte)| console.poke(address, byte))
        };
        match self.last {
            Event::Waits => to_nmi(&mut console),
            // After a slow turn the next would start at once, and keep this one from being shown.
            Event::TurnEnds => {
                let resume = console.registers().pc;
                aim_jump(&mut console, SPARE_RAM.to_le_bytes());
                console.jump(SPARE_RAM);
                to_nmi(&mut console);
                aim_jump(&mut console, resume.to_le_bytes());
            }
            Event::TurnStarts | Event::Interrupted => {}
        }
        while !console.step().ends_picture {}
        console.screenshot()
    }

    fn bus(&mut self) -> &mut dyn Bus {
        &mut self.session
    }
}

impl Updates<'_> {
    fn next_event(&mut self) -> Result<(), Diagnostic> {
        let mut frames = 0;
        while frames < PATIENCE {
            let (at, held) = (self.session.console.registers().pc, self.is_set(self.hold));
            let step = self.session.step_with(|console| self.meter.step(console))?;
            let (holds, nmi) = (self.is_set(self.hold), step.interrupt == Some(Interrupt::Nmi));
            let is_idle = nmi && self.meter.load.waiting && !holds && !self.has_turns;
            if step.ends_picture {
                (frames, self.meter.load) = (frames + 1, Default::default());
            }
            self.last = match () {
                _ if Some(self.session.console.registers().pc) == self.wait_frame && self.is_set(self.running) => {
                    Event::Waits
                }
                _ if held == holds && !is_idle || self.is_in_runtime(at) => continue,
                // `NextFrame` takes the hold before it turns the picture on, which starts no update.
                _ if holds && !self.is_set(self.running) => continue,
                _ if holds => Event::TurnStarts,
                _ if nmi => Event::Interrupted,
                _ => Event::TurnEnds,
            };
            self.has_turns |= holds;
            return Ok(());
        }
        Err(self.session.here(super::never_updates(self.session.game)))
    }

    fn is_set(&self, flag: Option<u16>) -> bool {
        flag.is_some_and(|address| self.session.console.peek(address) != 0)
    }

    /// The runtime's assembly also waits, and changes the hold, in the middle of an update.
    fn is_in_runtime(&self, address: u16) -> bool {
        let map = &self.session.game.map;
        let routine = self.session.console.rom_offset(address).and_then(|offset| map.place(offset).routine);
        routine.and_then(|routine| map.routines.get_index(routine)).is_some_and(|(name, _)| name.starts_with("nes_"))
    }
}
