//! A cartridge's battery RAM, kept in a file between runs.

use crate::diag::Diagnostic;
use crate::driver::{self, Output, disk};
use crate::target::Target;
use std::path::{Path, PathBuf};

const BANK_BYTES: usize = 0x2000;

/// The file holds the RAM's bytes and nothing else, as other emulators' do.
pub struct Battery {
    path: PathBuf,
    /// What the RAM held when it was last read or written.
    kept: Vec<u8>,
}

impl Battery {
    pub fn beside(rom: &Path, target: Target) -> Self {
        Self { path: rom.with_extension(target.save_extension), kept: Vec::new() }
    }

    /// Fills the RAM from the file, if there is one. A cartridge with no battery has no such RAM.
    pub fn load(&mut self, ram: &mut [u8]) -> Result<(), Diagnostic> {
        if !ram.is_empty() && disk::is_file(&self.path) {
            let saved = driver::read(&self.path)?;
            // Emulators differ in how many banks they give a board whose header does not say.
            if saved.len() != ram.len() && (saved.len() > ram.len() || saved.len() % BANK_BYTES != 0) {
                let (path, found, wanted) = (self.path.display(), saved.len(), ram.len());
                let message = format!("the saved game {path} has {found} bytes, and the cartridge keeps {wanted}");
                return Err(Diagnostic::error(super::CANNOT_PLAY, message).hint("move that file away"));
            }
            ram[..saved.len()].copy_from_slice(&saved);
        }
        self.kept = ram.to_vec();
        Ok(())
    }

    /// Writes the file if the RAM has changed.
    pub fn keep(&mut self, ram: &[u8]) -> Result<(), Diagnostic> {
        if ram != self.kept {
            driver::write(&[Output::new(&self.path, ram)], &[])?;
            self.kept = ram.to_vec();
        }
        Ok(())
    }
}
