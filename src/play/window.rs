//! Playing in a window, with the keyboard.

use super::speaker::Speaker;
use super::{Battery, CANNOT_PLAY, FRAMES_PER_SECOND, HEIGHT, Session, WIDTH};
use crate::diag::Diagnostic;
use crate::driver::Game;
use minifb::{InputCallback, Key, ScaleMode, Window, WindowOptions};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

pub const KEYS_HELP: &str =
    "arrows, X for A, Z for B, Enter for Start, Space for Select; R resets, P pauses, Esc quits";

/// For each pad, from A to Right.
const KEYS: [[Key; 8]; 2] = [
    [Key::X, Key::Z, Key::Space, Key::Enter, Key::Up, Key::Down, Key::Left, Key::Right],
    [Key::M, Key::N, Key::U, Key::O, Key::I, Key::K, Key::J, Key::L],
];
/// Up with Down, and Left with Right, which a real pad cannot press.
const OPPOSITES: [u8; 2] = [0x30, 0xC0];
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
pub fn play(game: &Game, title: &str, battery: &mut Battery, opened: impl FnOnce(bool)) -> Result<(), Diagnostic> {
    let mut power_on = Session::new(game)?;
    battery.load(power_on.console.battery_ram())?;
    power_on.console.listen();
    let options = WindowOptions { resize: true, scale_mode: ScaleMode::AspectRatioStretch, ..Default::default() };
    let mut window = Window::new(title, SCALE * WIDTH, SCALE * HEIGHT, options).map_err(no_window)?;
    window.set_target_fps(0);
    let (sender, taps) = channel();
    window.set_input_callback(Box::new(Taps(sender)));
    let mut speaker = Speaker::open();
    opened(speaker.is_some());

    let (mut session, mut paused, mut due, mut down) = (power_on.clone(), false, Instant::now(), Vec::new());
    let mut keeping = Instant::now();
    while window.is_open() {
        let before = std::mem::replace(&mut down, window.get_keys().into_iter().chain(taps.try_iter()).collect());
        let is_pressed = |key| down.contains(&key) && !before.contains(&key);
        if is_pressed(Key::Escape) {
            break;
        }
        paused ^= is_pressed(Key::P);
        if is_pressed(Key::R) {
            power_on.console.battery_ram().copy_from_slice(session.console.battery_ram());
            session = power_on.clone();
        }
        if !paused {
            session.console.hold(KEYS.map(|keys| buttons(keys.map(|key| down.contains(&key)))));
            let played = session.picture();
            if played.is_err() || keeping.elapsed() > KEEPING_INTERVAL {
                battery.keep(session.console.battery_ram())?;
                keeping = Instant::now();
            }
            played?;
            let sound = session.console.take_sound();
            speaker.iter_mut().for_each(|speaker| speaker.play(&sound));
        }
        let pixels = session.console.screenshot().0.into_iter().map(|[r, g, b]| u32::from_be_bytes([0, r, g, b]));
        due = (due + Duration::from_secs_f64(1.0 / FRAMES_PER_SECOND)).max(Instant::now() - LONGEST_DELAY);
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        window.update_with_buffer(&pixels.collect::<Vec<_>>(), WIDTH, HEIGHT).map_err(no_window)?;
    }
    battery.keep(session.console.battery_ram())
}

fn buttons(held: [bool; 8]) -> u8 {
    let buttons = held.iter().rev().fold(0, |bits, &down| bits << 1 | u8::from(down));
    OPPOSITES.iter().fold(buttons, |buttons, &pair| if buttons & pair == pair { buttons & !pair } else { buttons })
}

fn no_window(error: minifb::Error) -> Diagnostic {
    Diagnostic::error(CANNOT_PLAY, format!("cannot open a window: {error:?}"))
        .hint("play without one, as in `--frames 120 --screenshot shot.png`, or name an emulator with `--emulator`")
}
