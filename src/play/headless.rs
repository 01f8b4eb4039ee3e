//! Playing without a window, and keeping what is seen and heard.

use super::recording::{Film, wav};
use super::{Battery, Script, Session};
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
) -> (Vec<Output>, Result<(), Diagnostic>) {
    let mut battery = captures.battery.then_some(battery);
    let loaded = Session::new(game).and_then(|mut session| {
        battery.iter_mut().try_for_each(|battery| battery.load(session.console.battery_ram())).map(|()| session)
    });
    let mut session = match loaded {
        Ok(session) => session,
        Err(refusal) => return (Vec::new(), Err(refusal)),
    };
    let (mut film, mut sound) = (captures.gif.is_some().then(Film::new), Vec::new());
    if captures.wav.is_some() {
        session.console.listen();
    }
    let played = session.start().and_then(|()| {
        session.console.take_sound();
        (1..=frames).try_for_each(|frame| {
            session.console.hold(script.at(frame));
            loop {
                let ends_frame = session.picture().map_err(|failure| in_frame(failure, frame))?;
                film.iter_mut().for_each(|film| film.add(session.console.screenshot()));
                sound.extend(session.console.take_sound());
                if ends_frame {
                    return Ok(());
                }
            }
        })
    });
    let files = [
        captures.screenshot.as_ref().map(|path| Output::new(path, session.console.screenshot().to_png())),
        captures.gif.as_ref().zip(film).map(|(path, film)| Output::new(path, film.finish())),
        captures.wav.as_ref().map(|path| Output::new(path, wav(&sound))),
    ];
    let kept = battery.iter_mut().try_for_each(|battery| battery.keep(session.console.battery_ram()));
    (files.into_iter().flatten().collect(), played.and(kept))
}

pub(super) fn in_frame(failure: Diagnostic, frame: u32) -> Diagnostic {
    Diagnostic { message: format!("{}, in frame {frame}", failure.message), ..failure }
}
