//! `nespc run`, and what it shares with `nespc profile`.

use super::{finish, report};
use crate::diag::{Diagnostic, SourceFile};
use crate::driver::{self, Game, Options, Problem, Request, disk};
use crate::play::headless::{self, Captures};
use crate::play::{Battery, CANNOT_PLAY, Emulation, MOST_FRAMES, Script, window};
use crate::target::Target;
use clap::{Args, Parser};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const EMULATOR_VARIABLE: &str = "NESPC_EMULATOR";
/// Ten seconds.
const DEFAULT_FRAMES: u32 = 600;

/// Plays a project, a Pascal file or a ROM, in a window or headless
#[derive(Parser)]
#[command(name = "run", bin_name = "nespc run", mut_arg("emit", Request::only_rom))]
pub struct Run {
    /// Play in this emulator; `builtin` is nespc's own window [default: $NESPC_EMULATOR]
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["Playback", "Captures"])]
    emulator: Option<String>,
    #[command(flatten)]
    emulation: Emulation,
    #[command(flatten, next_help_heading = "Playing without a window")]
    playback: Playback,
    #[command(flatten)]
    captures: Captures,
    #[command(flatten, next_help_heading = "Building")]
    request: Request,
}

#[derive(Args)]
pub struct Playback {
    /// The frames to play, from the first NMI [default: 600, or to the input's last line if that is later]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_FRAMES)))]
    frames: Option<u32>,
    /// Lines of `FRAME PAD1 [PAD2]`, such as `10 right+a`; each holds until the next
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
}

impl Run {
    pub fn run(self) -> ExitCode {
        let (Playback { frames, input }, Captures { screenshot, gif, wav, battery }) = (&self.playback, &self.captures);
        if frames.is_some() || *battery || [input, screenshot, gif, wav].iter().any(|path| path.is_some()) {
            return with_game(&self.request, |game, options| {
                let (script, frames) = self.playback.read(game)?;
                let battery = battery_of(options, game.target);
                let (files, played) = headless::play(game, &script, frames, &self.captures, battery, &self.emulation);
                let written = driver::write(&files, &self.playback.inputs(options));
                played.and(written).map(|()| String::new())
            });
        }
        let emulator = self.emulator.or_else(|| std::env::var(EMULATOR_VARIABLE).ok());
        match emulator.filter(|command| !matches!(command.trim(), "" | "builtin")) {
            Some(command) => in_emulator(&command, &self.request),
            None => with_game(&self.request, |game, options| {
                let greet = |sound| {
                    let silence = if sound { "" } else { "No sound device was found.\n" };
                    let more = if game.target == Target::Snes { window::SNES_KEYS_HELP } else { "" };
                    write!(io::stderr(), "Keys: {more}{}.\n{silence}", window::KEYS_HELP).ok();
                };
                let mut battery = battery_of(options, game.target);
                window::play(game, &title(options), &mut battery, &self.emulation, greet).map(|()| String::new())
            }),
        }
    }
}

impl Playback {
    /// What no output may replace.
    pub fn inputs(&self, options: &Options) -> Vec<PathBuf> {
        self.input.iter().chain([&options.source]).cloned().collect()
    }

    /// The input, and the number of frames.
    pub fn read(&self, Game { sources, target, .. }: &mut Game) -> Result<(Script, u32), Diagnostic> {
        let mut script = Script::default();
        if let Some(path) = &self.input {
            let file = sources.push(SourceFile::new(path.display().to_string(), driver::read_text(path)?));
            script = Script::parse(file, &sources[file].text, *target)?;
        }
        let frames = self.frames.unwrap_or(script.length().max(DEFAULT_FRAMES));
        Ok((script, frames))
    }
}

/// Builds the game in memory, or reads it if it is a ROM, and prints what `play` returns.
pub fn with_game(request: &Request, play: impl FnOnce(&mut Game, &Options) -> Result<String, Diagnostic>) -> ExitCode {
    let options = match request.options() {
        Ok(options) => options,
        Err(failed) => return report(&failed),
    };
    let game = if let Some(target) = target_of(&options.source) {
        driver::read(&options.source)
            .map(|rom| Game { rom, target, ..Game::default() })
            .map_err(|fault| report(&fault.into()))
    } else {
        let (outcome, game) = driver::build_game(&options, &mut |_, _| true);
        game.ok_or(report(&outcome))
    };
    game.map_or_else(
        |status| status,
        |mut game| match play(&mut game, &options) {
            Ok(printed) => finish(&[], &game.sources, Some(printed)),
            Err(fault) => finish(&[Problem::Pascal(fault)], &game.sources, None),
        },
    )
}

pub fn title(options: &Options) -> String {
    options.output_path().file_stem().unwrap_or_default().display().to_string()
}

fn battery_of(options: &Options, target: Target) -> Battery {
    Battery::beside(&if is_rom(&options.source) { options.source.clone() } else { options.output_path() }, target)
}

fn is_rom(path: &Path) -> bool {
    target_of(path).is_some()
}

fn target_of(rom: &Path) -> Option<Target> {
    let extension = rom.extension()?.to_ascii_lowercase();
    Target::ALL
        .into_iter()
        .find(|target| extension == target.extension)
        .or((extension == "smc").then_some(Target::Snes))
}

/// The emulator gets the ROM as its last argument, with the debug file beside it. No shell is involved.
fn in_emulator(command: &str, request: &Request) -> ExitCode {
    let rom = match request.options() {
        Ok(options) if is_rom(&options.source) => options.source,
        Ok(options) if report(&driver::build(&options)) == ExitCode::SUCCESS => options.output_path(),
        Ok(_) => return ExitCode::FAILURE,
        Err(failed) => return report(&failed),
    };
    let words = if disk::is_file(command) { vec![command.into()] } else { shlex::split(command).unwrap_or_default() };
    let status = match words.split_first() {
        Some((program, arguments)) => {
            std::path::absolute(rom).and_then(|rom| Command::new(program).args(arguments).arg(rom).status())
        }
        None => Err(io::Error::other("it names no program, or leaves a quote open")),
    };
    let fault = match status {
        Ok(status) if status.success() => return ExitCode::SUCCESS,
        Ok(status) => format!("the emulator `{command}` ended with {status}"),
        Err(error) => format!("cannot start the emulator `{command}`: {error}"),
    };
    let hint =
        format!("correct `--emulator` or {EMULATOR_VARIABLE}, or play in nespc's window with `--emulator builtin`");
    report(&Diagnostic::error(CANNOT_PLAY, fault).hint(hint).into())
}
