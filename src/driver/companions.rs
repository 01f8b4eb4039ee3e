//! The names of a ROM's map and debug file.
//!
//! Mesen takes `game.dbg` for either console's ROM, and only without that `game.nes.dbg` or `game.sfc.dbg`. So where both
//! ROMs lie in one folder, nothing may keep the short name.

use super::outputs::Output;
use crate::target::Target;
use std::fs;
use std::path::{Path, PathBuf};

pub struct Companions<'a> {
    rom: &'a Path,
    /// The other console's ROM of the same name, if it exists.
    twin: Option<PathBuf>,
    is_new: bool,
}

impl<'a> Companions<'a> {
    /// Those of a ROM that is about to be written.
    pub fn of(rom: &'a Path) -> Self {
        let all = Target::ALL.map(|target| rom.with_extension(target.extension));
        let twin = all.iter().find(|other| *other != rom && all.iter().any(|own| own == rom) && other.is_file());
        Self { rom, twin: twin.cloned(), is_new: !rom.exists() }
    }

    pub fn path(&self, extension: &str) -> PathBuf {
        if self.twin.is_some() { self.rom.with_added_extension(extension) } else { self.rom.with_extension(extension) }
    }

    /// Hands an earlier build's file of the short name to the twin, or removes it if it could be either's.
    pub fn free_short_name(&self, extension: &str, inputs: &[PathBuf]) {
        let (Some(twin), short) = (&self.twin, self.rom.with_extension(extension)) else { return };
        let long = twin.with_added_extension(extension);
        if [&short, &long].iter().all(|path| Output::new(path, []).objection(inputs).is_none()) {
            if self.is_new { fs::rename(short, long) } else { fs::remove_file(short) }.ok();
        }
    }
}
