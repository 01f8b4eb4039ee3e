//! Playing in a window, with the keyboard.

use super::speaker::Speaker;
use super::{Battery, CANNOT_PLAY, Emulation, FRAMES_PER_SECOND, WIDTH};
use crate::diag::Diagnostic;
use crate::driver::Game;
use minifb::{InputCallback, Key, ScaleMode, Window, WindowOptions};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

pub const KEYS_HELP: &str =
    "arrows, X for A, Z for B, Enter for Start, Space for Select; R resets, P pauses, Esc quits";
pub const SNES_KEYS_HELP: &str = "S for X, A for Y, Q for L, W for R, ";

/// For each pad, from A to R.
const KEYS: [[Key; 12]; 2] = [
    [Key::X, Key::Z, Key::Space, Key::Enter, Key::Up, Key::Down, Key::Left, Key::Right, Key::S, Key::A, Key::Q, Key::W],
    [Key::M, Key::N, Key::U, Key::O, Key::I, Key::K, Key::J, Key::L, Key::H, Key::G, Key::T, Key::Y],
];
/// Up with Down, and Left with Right, which a real pad cannot press.
const OPPOSITES: [u16; 2] = [0x30, 0xC0];
const SCALE: usize = 3;
/// A game that falls further behind than this does not hurry to catch up.
const LONGEST_DELAY: Duration = Duration::from_millis(100);
/// How much of a saved game is lost if nespc is killed.
const KEEPING_INTERVAL: Duration = Duration::from_secs(1);

/// Passes on each key that goes down, since a quick tap is over before the next frame looks.
struct Taps(Sender<Key>);

impl InputCallback for Taps {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        if is_down {
            self.0.send(key).ok();
        }
    }
}

/// Plays until the window is closed or the game fails. `opened` learns whether there is sound.
pub fn play(
    game: &Game,
    title: &str,
    battery: &mut Battery,
    emulation: &Emulation,
    opened: impl FnOnce(bool),
) -> Result<(), Diagnostic> {
    let (mut session, lines) = (emulation.power_on(game)?, game.target.lines);
    battery.load(session.battery_ram())?;
    session.listen();
    let options = WindowOptions { resize: true, scale_mode: ScaleMode::AspectRatioStretch, ..Default::default() };
    let mut window = Window::new(title, SCALE * WIDTH, SCALE * lines, options).map_err(no_window)?;
    window.set_target_fps(0);
    let (sender, taps) = channel();
    window.set_input_callback(Box::new(Taps(sender)));
    let mut speaker = Speaker::open();
    opened(speaker.is_some());

    let (mut paused, mut due, mut down) = (false, Instant::now(), Vec::new());
    let mut keeping = Instant::now();
    while window.is_open() {
        let before = std::mem::replace(&mut down, window.get_keys().into_iter().chain(taps.try_iter()).collect());
        let is_pressed = |key| down.contains(&key) && !before.contains(&key);
        if is_pressed(Key::Escape) {
            break;
        }
        paused ^= is_pressed(Key::P);
        if is_pressed(Key::R) {
            session.reset()?;
        }
        if !paused {
            let played = session.play(KEYS.map(|keys| buttons(keys.map(|key| down.contains(&key)))));
            if played.is_err() || keeping.elapsed() > KEEPING_INTERVAL {
                battery.keep(session.battery_ram())?;
                keeping = Instant::now();
            }
            played?;
            let sound = session.take_sound();
            speaker.iter_mut().for_each(|speaker| speaker.play(&sound));
        }
        let pixels = session.screenshot().0.into_iter().map(|[r, g, b]| u32::from_be_bytes([0, r, g, b]));
        due = (due + Duration::from_secs_f64(1.0 / FRAMES_PER_SECOND)).max(Instant::now() - LONGEST_DELAY);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        window.update_with_buffer(&pixels.collect::<Vec<_>>(), WIDTH, lines).map_err(no_window)?;
    }
    battery.keep(session.battery_ram())
}

fn buttons(held: [bool; 12]) -> u16 {
    let buttons = held.iter().rev().fold(0, |bits, &down| bits << 1 | u16::from(down));
    OPPOSITES.iter().fold(buttons, |buttons, &pair| if buttons & pair == pair { buttons & !pair } else { buttons })
}

fn no_window(error: minifb::Error) -> Diagnostic {
    Diagnostic::error(CANNOT_PLAY, format!("cannot open a window: {error:?}"))
        .hint("play without one, as in `--frames 120 --screenshot shot.png`, or name an emulator with `--emulator`")
}
