//! Finding, building and running a game's tests.

mod gate;
mod plays;
mod procedures;
mod steps;
mod updates;
mod values;

use super::session::PATIENCE;
use super::{Emulation, FAILED_TEST, Session};
use crate::diag::{Diagnostic, SourceFile, Sources};
use crate::driver::{self, Game, Options, Outcome, disk};
use plays::Play;
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use values::Globals;

const FOLDER: &str = "tests";

pub struct Settings<'a> {
    /// Only the tests whose names hold this run.
    pub filter: &'a str,
    /// Whether screenshots are written, and not compared.
    pub update: bool,
    pub check_plays: bool,
    pub emulation: &'a Emulation,
}

/// Hears of the run as it goes.
pub trait Listener {
    /// A build is over, and has failed if it printed nothing.
    fn built(&mut self, outcome: &Outcome);
    fn planned(&mut self, tests: usize, filtered_out: usize);
    fn started(&mut self, name: &str);
    /// A test that passed gives the screenshots that it wrote.
    fn finished(&mut self, name: &str, result: Result<Vec<PathBuf>, Diagnostic>, sources: &Sources);
}

/// A ROM of Pascal tests, with the names and numbers of those to run.
struct Runner {
    game: Game,
    tests: Vec<(String, usize)>,
}

/// The game as play tests see it.
struct Stage {
    game: Game,
    globals: Globals,
}

struct Suite<'a> {
    options: &'a Options,
    settings: &'a Settings<'a>,
    listener: &'a mut dyn Listener,
    /// The Pascal tests found so far, by file and place. A unit's are found in each program that uses it.
    seen: FxHashSet<(PathBuf, u32)>,
    filtered_out: usize,
}

/// Builds everything, then runs the tests. Nothing is run if a build fails, or the emulator does.
pub fn run(options: &Options, settings: &Settings, listener: &mut dyn Listener) -> Option<()> {
    let options = &Options { defines: [&options.defines[..], &[gate::DEFINE.into()]].concat(), ..options.clone() };
    let root =
        options.manifest.as_ref().map_or(options.source.parent().unwrap_or(Path::new("")), |manifest| &manifest.root);
    let folder = root.join(FOLDER);
    let mut suite = Suite { options, settings, listener, seen: FxHashSet::default(), filtered_out: 0 };
    let programs = [options.source.clone()].into_iter().chain(suite.files(&folder, &["pas", "nsp"])?);
    let runners: Vec<_> = programs.map(|source| suite.runner(source)).collect::<Option<_>>()?;
    let mut plays = suite.files(&folder, &["play"])?;
    plays.retain(|path| suite.is_wanted(&play_name(path)));
    let stage = if plays.is_empty() { None } else { Some(suite.stage(&plays)?) };

    let Suite { listener, filtered_out, .. } = suite;
    // An emulator that cannot start would be the fault of every test.
    let mut games = runners.iter().flatten().map(|runner| &runner.game).chain(stage.iter().map(|stage| &stage.game));
    if let Some(Err(fault)) = games.next().map(|game| settings.emulation.power_on(game)) {
        listener.built(&fault.into());
        return None;
    }
    listener
        .planned(runners.iter().flatten().map(|runner| runner.tests.len()).sum::<usize>() + plays.len(), filtered_out);
    for Runner { game, tests } in runners.iter().flatten() {
        for (name, index) in tests {
            listener.started(name);
            listener.finished(
                name,
                procedures::run(game, *index, settings.emulation).map(|()| Vec::new()),
                &game.sources,
            );
        }
    }
    for (Stage { game, globals }, path) in stage.iter().cycle().zip(&plays) {
        let (name, mut sources) = (play_name(path), game.sources.clone());
        listener.started(&name);
        let result = driver::read_text(path).and_then(|text| {
            let file = sources.push(SourceFile::new(path.display().to_string(), text.clone()));
            Play { game, globals, folder: &folder, update: settings.update, emulation: settings.emulation }
                .run(&steps::parse(file, &text, game.target)?, &mut sources)
        });
        listener.finished(&name, result, &sources);
    }
    Some(())
}

impl Suite<'_> {
    fn files(&mut self, folder: &Path, extensions: &[&str]) -> Option<Vec<PathBuf>> {
        driver::list(folder, extensions).map_err(|fault| self.listener.built(&fault.into())).ok()
    }

    fn is_wanted(&mut self, name: &str) -> bool {
        let wanted = name.to_lowercase().contains(&self.settings.filter.to_lowercase());
        self.filtered_out += usize::from(!wanted);
        wanted
    }

    /// Nothing within, if the source adds no test to run.
    fn runner(&mut self, source: PathBuf) -> Option<Option<Runner>> {
        let options = Options { checks: true, ..self.options.for_program(source) };
        let mut found = Vec::new();
        let (outcome, game) = driver::build_game(&options, &mut |analysis, _| {
            found = procedures::install(&mut analysis.tree);
            !found.is_empty()
        });
        self.listener.built(&outcome);
        outcome.printed?;
        let Some(game) = game else { return Some(None) };
        let mut tests = Vec::new();
        for (index, test) in found.iter().enumerate() {
            let path = Path::new(&game.sources[test.span.file].name);
            let name = format!("{}::{}", path.file_stem().unwrap_or_default().display(), test.name);
            if self.seen.insert((disk::destination(path).unwrap_or(path.into()), test.span.start))
                && self.is_wanted(&name)
            {
                tests.push((name, index));
            }
        }
        Some(Some(Runner { game, tests }))
    }

    /// A file that cannot be read names no variable, and fails when its turn comes.
    fn stage(&mut self, plays: &[PathBuf]) -> Option<Stage> {
        let texts: Vec<_> = plays.iter().flat_map(|path| driver::read_text(path)).collect();
        let steps = texts.iter().flat_map(|text| steps::parse(Default::default(), text, self.options.target)).flatten();
        let names = steps.flat_map(|step| step.names()).map(str::to_lowercase).collect();
        let mut globals = Globals::default();
        let options = Options { checks: self.settings.check_plays, ..self.options.clone() };
        let (outcome, game) = driver::build_game(&options, &mut |analysis, sources| {
            globals = Globals::watch(&names, analysis, sources);
            true
        });
        self.listener.built(&outcome);
        Some(Stage { game: game?, globals })
    }
}

fn play_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// Runs the start-up code, which clears RAM.
fn run_to_main(session: &mut Session) -> Result<(), Diagnostic> {
    let main = session.game.map.symbol("nespc_main");
    let arrived = session.run_until(PATIENCE, |console| Some(console.registers().pc) == main)?;
    arrived.then_some(()).ok_or_else(never_starts)
}

fn never_starts() -> Diagnostic {
    Diagnostic::error(FAILED_TEST, "the start-up code never reaches the Pascal program")
}

fn never_updates(game: &Game) -> Diagnostic {
    let nes = game.target.name;
    Diagnostic::error(FAILED_TEST, format!("no update finished in {PATIENCE} frames"))
        .hint(format!("after `{nes}.run`, an update ends at `{nes}.wait_frame`, or when the update callback returns"))
}
