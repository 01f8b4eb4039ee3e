//! `nespc fix-checksum`.

use super::{finish, report};
use crate::diag::{Diagnostic, Sources};
use crate::driver::{self, Output};
use crate::target::snes::rom::fix_checksum;
use clap::Parser;
use std::path::PathBuf;
use std::process::ExitCode;

/// Renews the checksum of an SNES ROM that was linked or edited by hand
#[derive(Parser)]
#[command(name = "fix-checksum", bin_name = "nespc fix-checksum")]
pub struct FixChecksum {
    rom: PathBuf,
}

impl FixChecksum {
    pub fn run(self) -> ExitCode {
        match self.fix() {
            Ok(sum) => finish(&[], &Sources::new(), Some(format!("{}: checksum ${sum:04X}\n", self.rom.display()))),
            Err(fault) => report(&fault.into()),
        }
    }

    fn fix(&self) -> Result<u16, Diagnostic> {
        let mut rom = driver::read(&self.rom)?;
        let sum = fix_checksum(&mut rom).ok_or_else(|| {
            Diagnostic::error(6001, format!("{} has no SNES header", self.rom.display()))
                .hint("name a whole LoROM or HiROM file")
        })?;
        driver::write(&[Output::new(&self.rom, rom)], &[]).map(|()| sum)
    }
}
