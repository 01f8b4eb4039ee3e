//! Waiting for one of a build's files to change.

use super::Outcome;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, SystemTime};

const POLL: Duration = Duration::from_millis(100);
/// File times may lag the clock by this much.
const CLOCK_SLACK: Duration = Duration::from_millis(20);

/// The time and size of a file that exists.
type Stamp = Option<(SystemTime, u64)>;

pub struct Watch {
    paths: Vec<PathBuf>,
    seen: Vec<Stamp>,
    started: SystemTime,
}

impl Watch {
    /// Looks at the files of a build that has just ended, if it has any.
    pub fn new(Outcome { inputs, printed, .. }: &Outcome, started: SystemTime) -> Option<Self> {
        let mut paths = inputs.clone();
        if printed.is_none() {
            // What is missing may be a unit, which could appear under several names.
            paths.extend(inputs.iter().filter_map(|file| Some(Path::new(".").join(file.parent()?))));
        }
        (!paths.is_empty()).then(|| Self { seen: stamps(&paths), paths, started })
    }

    /// A change during the build counts too.
    pub fn wait(self) {
        let during = self.started - CLOCK_SLACK..=SystemTime::now();
        let mut files = self.paths.iter().zip(&self.seen).filter(|(path, _)| path.is_file());
        if !files.any(|(_, stamp)| stamp.is_some_and(|(time, _)| during.contains(&time))) {
            while stamps(&self.paths) == self.seen {
                sleep(POLL);
            }
        }
        // Editors save in several steps.
        sleep(POLL);
    }
}

fn stamps(paths: &[PathBuf]) -> Vec<Stamp> {
    paths.iter().map(|path| path.metadata().and_then(|found| Ok((found.modified()?, found.len()))).ok()).collect()
}
