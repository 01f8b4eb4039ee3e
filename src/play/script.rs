//! Input files: lines of `FRAME PAD1 [PAD2]`, such as `10 right+a -`. Each holds until the next.

use super::Pads;
use super::words::lines;
use crate::diag::{Diagnostic, FileId};
use crate::target::Target;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Script(BTreeMap<u32, Pads>);

impl Script {
    pub fn parse(file: FileId, text: &str, target: Target) -> Result<Self, Diagnostic> {
        let mut script = Self::default();
        for mut line in lines(file, text) {
            script.0.insert(line.count("the number of a frame")?, line.pads(target)?);
            line.end()?;
        }
        Ok(script)
    }

    pub fn at(&self, frame: u32) -> Pads {
        self.0.range(..=frame).next_back().map_or([0; 2], |(_, pads)| *pads)
    }

    /// The number on its last line.
    pub fn length(&self) -> u32 {
        self.0.last_key_value().map_or(0, |(frame, _)| *frame)
    }
}
