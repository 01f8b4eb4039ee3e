//! Playing without a window, and keeping what is seen and heard.

use super::recording::{Film, wav};
use super::{Battery, Emulation, Script};
use crate::diag::Diagnostic;
use crate::driver::{Game, Output};
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
pub struct Captures {
    /// Save the last frame as a PNG
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Save all frames as a GIF
    #[arg(long, value_name = "FILE")]
    pub gif: Option<PathBuf>,
    /// Save the sound
    #[arg(long, value_name = "FILE")]
    pub wav: Option<PathBuf>,
    /// Start from the saved game beside the ROM, and keep it, as the window does
    #[arg(long)]
    pub battery: bool,
}

/// The files are of the frames that were played, even if the game then failed.
pub fn play(
    game: &Game,
    script: &Script,
    frames: u32,
    captures: &Captures,
    battery: Battery,
    emulation: &Emulation,
) -> (Vec<Output>, Result<(), Diagnostic>) {
    let mut battery = captures.battery.then_some(battery);
    let loaded = emulation.power_on(game).and_then(|mut session| {
        battery.iter_mut().try_for_each(|battery| battery.load(session.battery_ram())).map(|()| session)
    });
    let mut session = match loaded {
        Ok(session) => session,
        Err(refusal) => return (Vec::new(), Err(refusal)),
    };
    let (mut film, mut sound) = (captures.gif.is_some().then(|| Film::new(game.target.lines)), Vec::new());
    if captures.wav.is_some() {
        session.listen();
    }
    let played = session.start().and_then(|()| {
        session.take_sound();
        (1..=frames).try_for_each(|frame| {
            loop {
                let ends_frame = session.play(script.at(frame)).map_err(|failure| in_frame(failure, frame))?;
                film.iter_mut().for_each(|film| film.add(session.screenshot()));
                sound.extend(session.take_sound());
                if ends_frame {
                    return Ok(());
                }
            }
        })
    });
    let files = [
        captures.screenshot.as_ref().map(|path| Output::new(path, session.screenshot().to_png())),
        captures.gif.as_ref().zip(film).map(|(path, film)| Output::new(path, film.finish())),
        captures.wav.as_ref().map(|path| Output::new(path, wav(&sound))),
    ];
    let kept = battery.iter_mut().try_for_each(|battery| battery.keep(session.battery_ram()));
    (files.into_iter().flatten().collect(), played.and(kept))
}

pub(super) fn in_frame(failure: Diagnostic, frame: u32) -> Diagnostic {
    Diagnostic { message: format!("{}, in frame {frame}", failure.message), ..failure }
}
