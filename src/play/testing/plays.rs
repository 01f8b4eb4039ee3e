//! Running a play test.

use super::gate::Gated;
use super::steps::{Action, Condition, Step};
use super::updates::Updates;
use super::values::Globals;
use crate::diag::{Diagnostic, SourceFile, Sources};
use crate::driver::{self, Game, Output};
use crate::play::machine::{Bus, Emulation};
use crate::play::words::Text;
use crate::play::{FAILED_TEST, Pads, Picture, Script, Session};
use crate::target::Target;
use std::path::{Path, PathBuf};

pub struct Play<'a> {
    pub game: &'a Game,
    pub globals: &'a Globals,
    /// Where the files that the test names are.
    pub folder: &'a Path,
    /// Whether screenshots are written, and not compared.
    pub update: bool,
    pub emulation: &'a Emulation,
}

/// A game that is played in finished updates, which lag does not shift as it shifts frames.
pub trait Stepper {
    fn update(&mut self, pads: Pads) -> Result<(), Diagnostic>;
    /// The frame that shows the last update. Looking takes the game no time.
    fn picture(&mut self) -> Picture;
    fn bus(&mut self) -> &mut dyn Bus;
}

struct Run<'a> {
    play: &'a Play<'a>,
    updates: Box<dyn Stepper + 'a>,
    finished: u32,
    held: Pads,
    sources: &'a mut Sources,
    written: Vec<PathBuf>,
}

impl Play<'_> {
    /// Returns the screenshots that it wrote. The input files that it reads join `sources`.
    pub fn run(&self, steps: &[Step], sources: &mut Sources) -> Result<Vec<PathBuf>, Diagnostic> {
        let updates: Box<dyn Stepper> = match self.game.target {
            Target::Nes => Box::new(Updates::start(Session::new(self.game)?)?),
            Target::Snes => Box::new(Gated::new(self.game, self.emulation)?.started()?),
        };
        let mut run = Run { play: self, updates, finished: 0, held: [0; 2], sources, written: Vec::new() };
        for step in steps {
            let Err(failure) = run.step(step) else { continue };
            let failure = match failure.span {
                Some(span) if span.file == step.line.span.file => failure,
                Some(_) => failure.related(step.line.span, format!("after update {}, in this step", run.finished)),
                None => failure.at(step.line.span),
            };
            return Err(run
                .written
                .iter()
                .fold(failure, |failure, path| failure.hint(format!("{} was saved", path.display()))));
        }
        Ok(run.written)
    }
}

impl Run<'_> {
    fn step(&mut self, step: &Step) -> Result<(), Diagnostic> {
        match &step.action {
            Action::Wait(count) => self.wait(*count),
            Action::Hold(pads) => {
                self.held = *pads;
                Ok(())
            }
            Action::Press(pads, count) => {
                self.held = *pads;
                self.wait(*count)?;
                self.held = [0; 2];
                self.wait(1)
            }
            Action::WaitUntil(condition, limit) => {
                for _ in 0..*limit {
                    if self.holds(condition)? {
                        break;
                    }
                    self.wait(1)?;
                }
                self.expect(condition, step.line)
            }
            Action::Expect(condition) => self.expect(condition, step.line),
            Action::Set(target, source) => self.play.globals.set(target, source, self.updates.bus()),
            Action::Replay(name) => self.replay(&self.play.folder.join(name.text)),
            Action::Screenshot(name) => self.screenshot(self.play.folder.join(name.text)),
        }
    }

    fn wait(&mut self, count: u32) -> Result<(), Diagnostic> {
        (0..count).try_for_each(|_| self.updates.update(self.held).map(|()| self.finished += 1))
    }

    fn holds(&mut self, Condition { left, holds_if, right }: &Condition) -> Result<bool, Diagnostic> {
        let mut value = |operand| self.play.globals.value(operand, self.updates.bus());
        Ok(holds_if.contains(&value(left)?.amount.cmp(&value(right)?.amount)))
    }

    fn expect(&mut self, condition: &Condition, line: Text) -> Result<(), Diagnostic> {
        if self.holds(condition)? {
            return Ok(());
        }
        let (globals, mut facts) = (self.play.globals, Vec::new());
        for operand in [&condition.left, &condition.right] {
            let shown = globals.show(&globals.value(operand, self.updates.bus())?);
            facts.extend(
                (!shown.eq_ignore_ascii_case(operand.text.text)).then(|| format!("`{}` is {shown}", operand.text.text)),
            );
        }
        let facts = if facts.is_empty() { "this is not so".into() } else { facts.join(" and ") };
        Err(self.failure(facts).at(line.span))
    }

    fn replay(&mut self, path: &Path) -> Result<(), Diagnostic> {
        let file = self.sources.push(SourceFile::new(path.display().to_string(), driver::read_text(path)?));
        let script = Script::parse(file, &self.sources[file].text, self.play.game.target)?;
        (1..=script.length()).try_for_each(|number| {
            self.held = script.at(number);
            self.wait(1)
        })
    }

    fn screenshot(&mut self, mut path: PathBuf) -> Result<(), Diagnostic> {
        let target = self.play.game.target;
        if target != Target::Nes {
            path.set_extension(format!("{}.png", target.name));
        }
        let (actual, difference) = (self.updates.picture(), path.with_extension("diff.png"));
        let expected = driver::read(&path).map_err(|error| error.message).and_then(|bytes| {
            Picture::from_png(&bytes, target.lines)
                .map_err(|error| format!("{} is no screenshot: {error}", path.display()))
        });
        let accept = "if the game is right, `nespc test --update` saves what it shows";
        match expected {
            Ok(expected) if expected == actual => {}
            _ if self.play.update => {
                driver::write(&[Output::new(&path, actual.to_png())], &[])?;
                self.written.push(path);
            }
            Err(message) => return Err(Diagnostic::error(FAILED_TEST, message).hint(accept)),
            Ok(expected) => {
                let differing: Vec<_> = expected.differences(&actual).collect();
                let (count, (x, y)) = (differing.len(), differing[0]);
                let failure =
                    self.failure(format!("{count} pixels differ from {}, the first at {x}, {y},", path.display()));
                let picture = match driver::write(&[Output::new(&difference, expected.comparison_png(&actual))], &[]) {
                    Ok(()) => format!(
                        "{} has the expected picture, the actual one and their difference",
                        difference.display()
                    ),
                    Err(error) => error.message,
                };
                return Err(failure.hint(picture).hint(accept));
            }
        }
        Output::new(difference, []).remove_old();
        Ok(())
    }

    fn failure(&self, fact: String) -> Diagnostic {
        Diagnostic::error(FAILED_TEST, format!("{fact} after update {}", self.finished))
    }
}
