//! `nespc profile`.

use super::run::{Playback, title, with_game};
use crate::driver::{self, Output, Request};
use crate::play::profile;
use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;

/// Plays a project, a Pascal file or a ROM headless, and says where its frames go
#[derive(Parser)]
#[command(name = "profile", bin_name = "nespc profile", mut_arg("emit", Request::only_rom))]
pub struct Profile {
    #[command(flatten)]
    playback: Playback,
    /// The page to write [default: NAME.profile.html, where the ROM goes]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Building")]
    request: Request,
}

impl Profile {
    pub fn run(self) -> ExitCode {
        with_game(&self.request, |game, options| {
            let (script, frames) = self.playback.read(game)?;
            let profile = profile::Profile::measure(game, &script, frames)?;
            let path = self.html.unwrap_or_else(|| options.output_path().with_extension("profile.html"));
            driver::write(&[Output::new(&path, profile.page(&title(options)))], &self.playback.inputs(options))?;
            Ok(format!("{}\nThe timeline and the annotated source are in {}\n", profile.table(), path.display()))
        })
    }
}
