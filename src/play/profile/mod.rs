//! Where a game's frames go.

mod page;
mod table;

use super::headless::in_frame;
use super::{Console, Load, Meter, Script, Session};
use crate::diag::Diagnostic;
use crate::driver::{Game, Line};
use crate::target::Target;
use crate::target::nes::cartridge::OAM_SLOTS;
use std::cmp::Reverse;

const SPRITES_PER_SCANLINE: u8 = 8;

pub struct Profile<'a> {
    game: &'a Game,
    frames: Vec<Frame>,
    /// The work of all frames.
    busy: u64,
    /// By the map's routines, and then one for all other code.
    routines: Vec<Cost>,
    /// By the map's lines.
    lines: Vec<Cost>,
}

struct Frame {
    load: Load,
    /// The part of its work that is done in interrupts.
    interrupts: u32,
    /// The scanlines with more sprites than the PPU draws.
    crowded: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    total: u64,
    this_frame: u32,
    worst: u32,
    late_writes: u32,
}

/// A row of a table of routines or lines.
struct Row {
    name: String,
    line: Option<Line>,
    cost: Cost,
}

/// Which line the running code works for: a library routine works for the line that called it.
#[derive(Default)]
struct Employers(Vec<Employer>);

struct Employer {
    /// Nothing at the start of an interrupt.
    line: Option<usize>,
    stack: u8,
}

impl<'a> Profile<'a> {
    pub fn measure(game: &'a Game, script: &Script, frames: u32) -> Result<Self, Diagnostic> {
        let costs = |count| vec![Cost::default(); count];
        let (routines, lines) = (costs(game.map.routines.len() + 1), costs(game.map.lines.len()));
        let mut profile = Self { game, frames: Vec::new(), busy: 0, routines, lines };
        let mut session = Session::new(game)?;
        session.start()?;
        let (mut meter, mut employers) = (Meter::new(&mut session.console), Employers::default());
        employers.interrupt(&session.console);
        for frame in 1..=frames {
            session.console.hold(script.at(frame));
            profile.frame(&mut session, &mut meter, &mut employers).map_err(|failure| in_frame(failure, frame))?;
        }
        Ok(profile)
    }

    fn frame(&mut self, session: &mut Session, meter: &mut Meter, employers: &mut Employers) -> Result<(), Diagnostic> {
        let mut interrupts = 0;
        loop {
            let (before, registers) = (meter.load, session.console.registers());
            let place = session.console.rom_offset(registers.pc).map(|at| self.game.map.place(at)).unwrap_or_default();
            let line = employers.line(place.line, registers.stack);
            let step = session.step_with(|console| meter.step(console))?;

            let (cycles, late_writes) = (meter.load.busy - before.busy, meter.load.late_writes - before.late_writes);
            let routine = &mut self.routines[place.routine.unwrap_or(self.game.map.routines.len())];
            for cost in [routine].into_iter().chain(line.map(|line| &mut self.lines[line])) {
                cost.this_frame += cycles;
                cost.late_writes += late_writes;
            }
            interrupts += if employers.in_interrupt() { cycles } else { 0 };
            if step.interrupt.is_some() {
                employers.interrupt(&session.console);
            }
            if step.ends_picture && session.ends_frame(step) {
                break;
            }
        }
        for cost in self.routines.iter_mut().chain(&mut self.lines) {
            let cycles = std::mem::take(&mut cost.this_frame);
            (cost.total, cost.worst) = (cost.total + u64::from(cycles), cost.worst.max(cycles));
        }
        self.busy += u64::from(meter.load.busy);
        self.frames.push(Frame {
            load: std::mem::take(&mut meter.load),
            interrupts,
            crowded: crowded(&session.console),
        });
        Ok(())
    }

    /// The figures of a row: its mean cycles in a frame, its share of all work, and its cycles in its worst frame.
    fn figures(&self, cost: Cost) -> [String; 3] {
        let (mean, share) = (cost.total as f64 / self.frames.len() as f64, cost.total as f64 / self.busy as f64);
        [format!("{mean:.1}"), format!("{:.1}%", 100.0 * share), cost.worst.to_string()]
    }

    fn routine_rows(&self) -> Vec<Row> {
        let routines = self.game.map.routines.iter().map(|(name, line)| (name.as_str(), *line));
        let rows = routines.chain([("(code without a name)", None)]).zip(&self.routines);
        dearest_first(rows.map(|((name, line), &cost)| Row { name: name.into(), line, cost }))
    }

    fn line_rows(&self) -> Vec<Row> {
        let rows = self.game.map.lines.iter().zip(&self.lines);
        dearest_first(rows.map(|(&line, &cost)| Row { name: line.name(&self.game.sources), line: Some(line), cost }))
    }

    fn source_of(&self, line: Line) -> &str {
        self.game.sources[line.file].line_text(line.number).trim()
    }
}

fn dearest_first(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let mut rows: Vec<_> = rows.filter(|row| row.cost.total > 0).collect();
    rows.sort_by_key(|row| Reverse(row.cost.total));
    rows
}

impl Employers {
    /// `own` is the line of the instruction about to run, if it has one.
    fn line(&mut self, own: Option<usize>, stack: u8) -> Option<usize> {
        let has_ended = |it: &mut Employer| it.stack < stack || it.stack == stack && own.and(it.line).is_some();
        while self.0.pop_if(has_ended).is_some() {}
        self.0.extend(own.map(|_| Employer { line: own, stack }));
        self.0.last()?.line
    }

    fn interrupt(&mut self, console: &Console) {
        self.0.push(Employer { line: None, stack: console.registers().stack });
    }

    fn in_interrupt(&self) -> bool {
        self.0.iter().any(|employer| employer.line.is_none())
    }
}

fn crowded(console: &Console) -> Vec<u8> {
    let (mut sprites, height) = (vec![0; Target::Nes.lines], console.sprite_height().unwrap_or(0));
    for slot in 0..OAM_SLOTS as usize {
        // A sprite starts on the line below its Y.
        let top = usize::from(console.sprite(slot)[0]) + 1;
        sprites.iter_mut().skip(top).take(height).for_each(|count| *count += 1);
    }
    (0..Target::Nes.lines as u8).filter(|&line| sprites[usize::from(line)] > SPRITES_PER_SCANLINE).collect()
}
