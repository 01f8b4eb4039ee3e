//! The files from which ca65 and ld65 make a ROM. Every toolchain reads these same files.

use super::headers::ascii;
use super::outputs::{MARK, Output};
use crate::assets::Assets;
use crate::target::nes::Usage;
use crate::target::nes::cartridge::{self, Cartridge};
use crate::target::nes::library::{INCLUDE, INCLUDE_NAME, Runtime};
use std::path::Path;

/// Holds the runtime's modules and the program's data, out of the way of the user's own files.
pub const FOLDER: &str = "nespc-runtime";

/// The paths are relative to the main source's folder.
pub struct Bundle {
    pub text: String,
    pub files: Vec<Output>,
}

/// All that goes on the cartridge besides the Pascal code.
pub struct Surroundings<'a> {
    /// Starts the names of the data files.
    pub stem: &'a str,
    pub cartridge: &'a Cartridge,
    pub assets: &'a Assets,
    pub usage: &'a Usage,
}

/// The comment that lets a later build replace a file.
pub fn marked(comment: &str, text: &str) -> String {
    format!("{comment} {MARK}. The next build replaces this file.\n{text}")
}

pub fn include_file(folder: impl AsRef<Path>) -> Output {
    Output::new(folder.as_ref().join(INCLUDE_NAME), marked(";", INCLUDE))
}

/// The lines that configure the runtime's modules.
pub fn switches(runtime: &Runtime) -> String {
    runtime.switches.iter().map(|switch| format!("{switch} = 1\n")).collect()
}

impl Bundle {
    /// A module for someone else's program.
    pub fn unit(name: &str, pascal: &str) -> Self {
        let for_c = format!(".ifdef {name}_init\n.export _{name}_init := {name}_init\n.endif\n");
        Self { text: marked(";", &format!("{pascal}\n{for_c}")), files: Vec::new() }
    }

    /// The files, with the main source at this path.
    pub fn outputs(&self, main: &Path) -> Vec<Output> {
        self.files.iter().map(|file| file.beside(main)).chain([Output::new(main, self.text.clone())]).collect()
    }

    pub fn program(pascal: &str, runtime: &Runtime, around: &Surroundings) -> Self {
        let mut bundle = Self { text: marked(";", "\n"), files: vec![include_file(FOLDER)] };
        bundle.text += &format!("{}\n{pascal}\n; The runtime\n{}", around.cartridge.header(), switches(runtime));
        for module in &runtime.modules {
            bundle.add(".include", &module.file_name(), marked(";", module.text));
        }
        let stem = ascii(around.stem);
        if let Some(nametable) = around.assets.nametable.clone().filter(|_| runtime.has("load_background")) {
            bundle.text += "\n.segment \"RODATA\"\nnes_background:\n";
            bundle.add(".incbin", &format!("{stem}-nametable.bin"), nametable);
        }
        if let Some(tiles) = cartridge::tiles(around.assets, around.usage) {
            bundle.text += "\n.segment \"CHARS\"\n";
            bundle.add(".incbin", &format!("{stem}-tiles.bin"), tiles);
        }
        bundle
    }

    fn add(&mut self, directive: &str, name: &str, contents: impl Into<Vec<u8>>) {
        let path = format!("{FOLDER}/{name}");
        self.text += &format!("{directive} \"{path}\"\n");
        self.files.push(Output::new(path, contents));
    }
}
