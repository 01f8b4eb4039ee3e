//! One channel of the tracker, tick by tick: instruments' sequences, and the effects of its column.

use super::modulation::{Running, Sweep, Wave};
use super::module::{Cell, Module, NOISE, Note, SAMPLES, Sequence, TRIANGLE};
use super::performance::{Moment, Sample, Strike};
use super::{LONGEST_PERIOD, NOTES, NTSC_CLOCK, TICKS_PER_SECOND, period};
use std::sync::LazyLock;

/// The volume column is kept in eighths, which is `Axy`'s unit.
const LOUDEST: i32 = 0x7F;
static PERIODS: LazyLock<Vec<i32>> = LazyLock::new(|| (0..NOTES).map(|note| period(note, NTSC_CLOCK)).collect());

/// The one effect that moves the pitch.
#[derive(Clone, Copy, Default, PartialEq)]
enum Motion {
    #[default]
    Still,
    Arpeggio,
    /// So much period a tick.
    Slide(i32),
    /// Towards each new note.
    Portamento(i32),
    /// Towards one note.
    Bend(i32),
}

#[derive(Default)]
pub struct Channel<'a> {
    index: usize,
    /// What the module's rate has yet to give in ticks, in 60ths.
    debt: u32,
    delayed: Option<(u8, &'a Cell)>,
    /// The effects that wait: `Lxx`, `Mxy`, `Sxx` and `Txy`. Each has its ticks, its letter and its number.
    timers: Vec<(u8, char, u8)>,
    /// The latest notes and cuts, newest first.
    echoes: [Option<Note>; 4],
    starts: bool,
    sounds: bool,
    is_released: bool,
    instrument: u8,
    sequences: [Option<Running<'a>>; 5],
    note: i32,
    /// The note that last gave the period.
    anchor: i32,
    period: i32,
    target: Option<i32>,
    motion: Motion,
    arpeggio: u8,
    arpeggio_step: usize,
    vibrato: Wave,
    tremolo: Wave,
    sweep: Option<Sweep>,
    fine: i32,
    volume: i32,
    volume_slide: i32,
    /// Where `Nxy` ends its slide.
    volume_target: Option<i32>,
    /// What the next note goes back to, after `Mxy`.
    volume_before: Option<i32>,
    /// In ticks, how long the triangle's own counter lets a note sound.
    triangle_ticks: Option<u8>,
    envelope: i32,
    duty: i32,
    column_duty: i32,
    strike: Strike,
    sample: Option<Sample>,
    sample_offset: u8,
    /// `Xxx`'s ticks, and those that are left.
    retrigger: Option<(u8, u8)>,
}

impl<'a> Channel<'a> {
    pub fn new(index: usize) -> Self {
        Self { index, volume: LOUDEST, ..Self::default() }
    }

    pub fn start_row(&mut self, cell: Option<&'a Cell>, module: &'a Module) {
        if let Some((_, late)) = self.delayed.take() {
            self.read(late, module);
        }
        self.retrigger = None;
        match cell.map(|cell| (cell.effect('G'), cell)) {
            Some((Some(delay @ 1..), cell)) => self.delayed = Some((delay, cell)),
            Some((_, cell)) => self.read(cell, module),
            None => {}
        }
    }

    /// What is heard for the next 60th of a second.
    pub fn moment(&mut self, module: &'a Module) -> Moment {
        let rate = module.ticks_per_second();
        self.debt = if self.starts { rate.max(TICKS_PER_SECOND) } else { self.debt + rate };
        while self.debt >= TICKS_PER_SECOND {
            self.debt -= TICKS_PER_SECOND;
            self.tick(module);
        }
        let (starts, strike) = (std::mem::take(&mut self.starts), std::mem::take(&mut self.strike));
        let vibrato = self.vibrato.vibrato(module.has_old_vibrato);
        let period = (self.period - vibrato + self.fine).clamp(0, LONGEST_PERIOD);
        let period = self.sweep.as_mut().map_or(Some(period), |sweep| sweep.period(self.index, period));
        let (tone, (note, fine)) = period.map(|period| (self.tone(module), self.pitch(period))).unwrap_or_default();
        Moment { starts, tone, note: note as u8, fine: fine as i8, strike }
    }

    fn read(&mut self, cell: &'a Cell, module: &'a Module) {
        let note = match cell.note {
            Some(Note::Echo(back)) => self.echoes[back],
            note => note,
        };
        if note.is_some() {
            self.timers.retain(|timer| timer.1 == 'M');
        }
        let is_pitch = matches!(note, Some(Note::Pitch(_)));
        let is_struck = is_pitch && !cell.is_tied;
        if is_pitch {
            self.sweep = None;
        }
        if is_struck {
            self.motion = if matches!(self.motion, Motion::Bend(_)) { Motion::Still } else { self.motion };
            self.volume = self.volume_before.take().filter(|_| self.volume_slide == 0).unwrap_or(self.volume);
        }
        if let Some(volume) = cell.volume {
            (self.volume, self.volume_before) = (i32::from(volume) << 3, None);
            self.volume_slide = self.volume_target.take().map_or(self.volume_slide, |_| 0);
        }
        cell.effects.iter().for_each(|&(letter, number)| self.effect(letter, number));
        self.instrument = cell.instrument.unwrap_or(self.instrument);
        if is_struck || cell.instrument.is_some() {
            self.load_sequences(module, is_struck);
        }
        match note {
            Some(Note::Pitch(note)) if self.index == SAMPLES => self.strike_key(note, cell, module),
            Some(Note::Pitch(note)) if is_struck => self.strike_note(note),
            Some(Note::Pitch(note)) => self.change_note(note),
            Some(Note::Cut) => self.cut(),
            Some(Note::Release) => self.release(),
            Some(Note::Echo(_)) | None => {}
        }
        let mut echo = note;
        for &(letter, number) in cell.effects.iter().filter(|effect| matches!(effect.0, 'Q' | 'R')) {
            self.note += i32::from(number & 15) * if letter == 'Q' { 1 } else { -1 };
            self.target = Some(self.period_of(self.note));
            self.motion = Motion::Bend(i32::from(number >> 4) * 2 + 1);
            echo = if is_pitch { Some(Note::Pitch(self.note)) } else { echo };
        }
        if !matches!(cell.note, None | Some(Note::Release)) {
            self.echoes.rotate_right(1);
            self.echoes[0] = echo;
        }
    }

    fn effect(&mut self, letter: char, number: u8) {
        let amount = i32::from(number);
        match letter {
            '0' => (self.motion, self.arpeggio) = (Motion::Arpeggio, number),
            '1' => self.motion = Motion::Slide(-amount),
            '2' => self.motion = Motion::Slide(amount),
            '3' if number == 0 => (self.motion, self.target) = (Motion::Still, None),
            '3' => self.motion = Motion::Portamento(amount),
            '4' => self.vibrato.set(number),
            '7' => self.tremolo.set(number),
            'A' => (self.volume_slide, self.volume_target) = ((amount >> 4) - (amount & 15), None),
            'H' | 'I' => self.sweep = Some(Sweep::new(letter == 'H', number)),
            'L' => self.set_timer(number, letter, number),
            'M' if number >> 4 > 0 && number & 15 > 0 => self.set_timer(number >> 4, letter, number),
            'N' => (self.volume_slide, self.volume_target) = (amount >> 4, (number > 0).then_some((amount & 15) << 3)),
            'P' => self.fine = 0x80 - amount,
            // The triangle's counter takes four steps a tick.
            'S' => {
                self.triangle_ticks = number.checked_sub(0x80).map(|steps| steps.div_ceil(4));
                self.set_timer(self.triangle_ticks.unwrap_or(number), letter, number);
            }
            'T' => self.set_timer(number >> 4 & 7, letter, number),
            'V' => (self.duty, self.column_duty) = (amount, amount),
            'X' => self.retrigger = (number > 0).then_some((number, number)),
            'Y' => self.sample_offset = number,
            'Z' => self.strike.level = Some(number & 0x7F),
            _ => {}
        }
    }

    fn set_timer(&mut self, ticks: u8, letter: char, number: u8) {
        self.timers.retain(|timer| timer.1 != letter);
        self.timers.push((ticks, letter, number));
    }

    fn run_timers(&mut self) {
        for (ticks, letter, number) in std::mem::take(&mut self.timers) {
            let amount = i32::from(number & 15);
            match letter {
                _ if ticks > 0 => self.timers.push((ticks - 1, letter, number)),
                'L' => self.release(),
                'M' => {
                    self.volume_before.get_or_insert(self.volume);
                    self.volume = amount << 3;
                }
                'T' => {
                    self.note += if number < 0x80 { amount } else { -amount };
                    self.go_to(self.note);
                }
                _ => self.cut(),
            }
        }
    }

    fn load_sequences(&mut self, module: &'a Module, restart: bool) {
        let numbers = module.instruments.get(&self.instrument).map_or([-1; 5], |instrument| instrument.sequences);
        for (kind, running) in self.sequences.iter_mut().enumerate() {
            let sequence = module.sequences.get(&(kind, numbers[kind])).filter(|it| !it.values.is_empty());
            if restart || running.map(|it| std::ptr::from_ref(it.sequence)) != sequence.map(std::ptr::from_ref) {
                *running = sequence.map(|sequence| Running { sequence, at: 0 });
            }
        }
    }

    fn change_note(&mut self, note: i32) {
        // Noise keeps clear of zero, so that a slide goes round its 16 periods.
        self.note = if self.index == NOISE { note & 15 | 0x100 } else { note };
        let glides = matches!(self.motion, Motion::Portamento(_));
        self.target = glides.then(|| self.period_of(self.note));
        if !(glides && self.sounds) {
            self.go_to(self.note);
        }
        (self.starts, self.sounds, self.is_released, self.duty) = (true, true, false, self.column_duty);
    }

    fn strike_note(&mut self, note: i32) {
        self.change_note(note);
        (self.envelope, self.arpeggio_step) = (15, 0);
        if let Some(ticks) = self.triangle_ticks {
            self.set_timer(ticks, 'S', 0);
        }
        // A tracker lets these run on. Starting them afresh makes notes alike, and so the score small.
        self.vibrato.restart();
        self.tremolo.restart();
    }

    fn strike_key(&mut self, note: i32, cell: &Cell, module: &Module) {
        let Some(key) = module.instruments.get(&self.instrument).and_then(|it| it.keys.get(&note)) else { return };
        if module.samples.get(&key.sample).is_some_and(|bytes| !bytes.is_empty()) {
            let rate = cell.effect('W').map_or(key.rate, |rate| rate & 15);
            self.sample = Some(Sample { number: key.sample, rate, repeats: key.repeats, offset: self.sample_offset });
            self.strike = Strike { level: self.strike.level.or(key.level), stops: false, sample: self.sample };
        }
    }

    fn cut(&mut self) {
        if self.sample.take().is_some() {
            self.strike = Strike { level: Some(0), stops: true, sample: None };
        }
        (self.starts, self.sounds, self.target) = (true, false, None);
    }

    fn release(&mut self) {
        self.strike.stops = self.sample.take().is_some();
        if !std::mem::replace(&mut self.is_released, true) {
            for running in self.sequences.iter_mut().flatten() {
                running.at = running.sequence.release.unwrap_or(running.at);
                self.starts |= running.sequence.release.is_some();
            }
        }
    }

    fn tick(&mut self, module: &'a Module) {
        match self.delayed.take() {
            Some((0, cell)) => self.read(cell, module),
            later => self.delayed = later.map(|(delay, cell)| (delay - 1, cell)),
        }
        self.run_timers();
        if let Some((ticks, left)) = &mut self.retrigger {
            if *left == 0 {
                (*left, self.strike.sample) = (*ticks, self.sample);
            }
            *left -= 1;
        }
        self.volume = match self.volume_target {
            Some(target) => target.clamp(self.volume - self.volume_slide, self.volume + self.volume_slide),
            None => (self.volume + self.volume_slide).clamp(0, LOUDEST),
        };
        self.vibrato.tick();
        self.tremolo.tick();
        if self.sounds {
            self.move_pitch();
            (0..self.sequences.len()).for_each(|kind| self.run_sequence(kind));
        }
    }

    fn move_pitch(&mut self) {
        match (self.motion, self.target) {
            (Motion::Arpeggio, _) if self.arpeggio != 0 => {
                let steps = [0, self.arpeggio >> 4, self.arpeggio & 15];
                self.go_to(self.note + i32::from(steps[self.arpeggio_step]));
                self.arpeggio_step = (self.arpeggio_step + 1) % if steps[2] == 0 { 2 } else { 3 };
            }
            (Motion::Slide(step), _) => self.add_period(step),
            (Motion::Portamento(speed) | Motion::Bend(speed), Some(target)) => {
                self.add_period((target - self.period).clamp(-speed, speed));
                if self.period == target {
                    self.go_to(self.note);
                    self.target = self.target.filter(|_| matches!(self.motion, Motion::Portamento(_)));
                }
            }
            _ => {}
        }
    }

    fn run_sequence(&mut self, kind: usize) {
        let Some(running) = self.sequences[kind] else { return };
        let Running { sequence: Sequence { values, setting, .. }, at } = running;
        match (kind, values.get(at).copied(), setting) {
            (0, Some(value), _) => self.envelope = value.clamp(0, 15),
            (1, Some(value), 0) => self.go_to(self.note + value),
            (1, Some(value), 1) => self.go_to(value),
            (1, Some(value), 2) => {
                self.note += value;
                self.go_to(self.note);
            }
            (1, Some(value), _) => {
                let steps = if self.motion == Motion::Arpeggio { i32::from(self.arpeggio) } else { 0 };
                let (x, y) = (steps >> 4, steps & 15);
                let step = if value & 63 > 36 { (value & 63) - 64 } else { value & 63 };
                self.go_to(self.note + step + [0, x, y, -y][(value >> 6 & 3) as usize]);
            }
            (1, None, 1) if at == values.len() => self.go_to(self.note),
            (2, Some(value), 1) => {
                self.go_to(self.note);
                self.add_period(value);
            }
            (2, Some(value), _) => self.add_period(value),
            (3, Some(value), _) => self.add_period(16 * value),
            (4, Some(value), _) => self.duty = value,
            _ => {}
        }
        self.sequences[kind] = Some(running.next(self.is_released));
    }

    fn period_of(&self, note: i32) -> i32 {
        if self.index == NOISE { note.clamp(0, LONGEST_PERIOD) } else { PERIODS[note.clamp(0, NOTES - 1) as usize] }
    }

    fn go_to(&mut self, note: i32) {
        (self.anchor, self.period) = (note.clamp(0, NOTES - 1), self.period_of(note));
    }

    fn add_period(&mut self, step: i32) {
        self.period = (self.period + step).clamp(0, LONGEST_PERIOD);
    }

    /// The duty and the volume, or 0 for silence.
    fn tone(&self, module: &Module) -> u8 {
        let volume = self.envelope * (self.volume >> 3) / 15 - self.tremolo.tremolo(module.has_old_vibrato);
        let duty = self.duty & if self.index == NOISE { 1 } else { 3 };
        match self.index {
            _ if !self.sounds || self.envelope == 0 || self.volume == 0 => 0,
            TRIANGLE => 15,
            _ => (duty << 4 | volume.max(1)) as u8,
        }
    }

    /// A note, and what to add to its period. That stays small, since PAL has other periods.
    fn pitch(&mut self, period: i32) -> (i32, i32) {
        if self.index == NOISE {
            return (period & 15, 0);
        }
        // Anything shorter is beyond hearing.
        let period = period.max(2);
        let distance = |note: i32| (period - PERIODS[note as usize]).abs();
        if distance(self.anchor) > (period / 8).min(63) {
            let below = PERIODS.partition_point(|other| *other > period) as i32;
            let near = [below - 1, below].map(|note| note.clamp(0, NOTES - 1));
            self.anchor = if distance(near[0]) < distance(near[1]) { near[0] } else { near[1] };
        }
        (self.anchor, period - PERIODS[self.anchor as usize])
    }
}
