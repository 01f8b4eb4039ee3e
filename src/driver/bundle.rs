//! The files from which ca65 and ld65 make a ROM. Every toolchain reads these same files.

use super::headers::ascii;
use super::outputs::{MARK, Output};
use crate::assets::Assets;
use crate::assets::sound::{Driver, Sound};
use crate::target::library::{INCLUDE_NAME, Runtime};
use crate::target::nes::rom::{self, Repeat};
use crate::target::nes::sound;
use crate::target::snes::art::Contents;
use crate::target::{Rom, Target};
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
    pub rom: &'a Rom,
    pub assets: &'a Assets,
}

/// The comment that lets a later build replace a file.
pub fn marked(comment: &str, text: &str) -> String {
    format!("{comment} {MARK}. The next build replaces this file.\n{text}")
}

pub fn include_file(target: Target, folder: impl AsRef<Path>) -> Output {
    Output::new(folder.as_ref().join(INCLUDE_NAME), marked(";", target.include))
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
        let mut bundle = Self { text: marked(";", "\n"), files: vec![include_file(around.rom.target(), FOLDER)] };
        bundle.text += &around.rom.header();
        if let Rom::Nes(rom) = around.rom
            && let Some(text) = rom.board_module()
        {
            bundle.add(".include", "board.s", marked(";", text));
        }
        bundle.text += &format!("\n{pascal}\n; The runtime\n{}", switches(runtime));
        if let Rom::Nes(rom) = around.rom
            && runtime.has("sound")
        {
            bundle.add_sound(&around.assets.sound, runtime, rom, &ascii(around.stem));
        }
        for module in &runtime.modules {
            bundle.add(".include", &module.file_name(), marked(";", module.text));
        }
        let stem = ascii(around.stem);
        match around.rom {
            Rom::Nes(rom) => {
                if let Some(nametable) = around.assets.nametable.clone().filter(|_| runtime.has("load_background")) {
                    bundle.text += "\n.segment \"RODATA\"\nnes_background:\n";
                    bundle.add(".incbin", &format!("{stem}-nametable.bin"), nametable);
                }
                if !rom.tiles.is_empty() {
                    bundle.text += rom.tiles_heading();
                    bundle.add(".incbin", &format!("{stem}-tiles.bin"), rom.tiles.clone());
                }
            }
            Rom::Snes(rom) => {
                for (part, block) in &rom.art {
                    bundle.text += &format!("\n.segment \"ART{part}\"\n{}:\n", block.symbol);
                    match &block.contents {
                        Contents::Bytes(bytes) => {
                            bundle.add(".incbin", &format!("{stem}-{}.bin", block.symbol), bytes.clone())
                        }
                        Contents::Addresses(all) => {
                            bundle.text.extend(all.iter().map(|address| format!(".faraddr {address}\n")))
                        }
                    }
                }
            }
        }
        bundle
    }

    /// ld65 writes a segment only once, so what every bank must hold is cut from a ROM that was linked without it.
    pub fn repeat(&mut self, repeat: &Repeat, rom: &[u8], stem: &str) {
        let path = format!("{FOLDER}/{}-repeated.bin", ascii(stem));
        self.text += "\n; Copies of the end of the last bank\n";
        self.text.extend(repeat.segments.iter().map(|name| format!(".segment \"{name}\"\n.incbin \"{path}\"\n")));
        self.files.push(Output::new(path, &rom[repeat.source.clone()]));
    }

    fn add_sound(&mut self, sound: &Sound, runtime: &Runtime, rom: &rom::Rom, stem: &str) {
        let (mut text, samples) = (String::new(), sound.samples());
        let driver = match &sound.driver {
            Driver::Own(score) => sound::for_own_driver(sound, score, runtime.has("tracks")),
            Driver::FamiStudio(engine) => {
                let folder = format!("{FOLDER}/{stem}-famistudio");
                let sources = engine.sources.iter().map(|(name, text)| (*name, marked(";", text).into_bytes()));
                let files = sources.chain(engine.tables.iter().map(|(name, bytes)| (&**name, bytes.clone())));
                self.files.extend(files.map(|(name, bytes)| Output::new(format!("{folder}/{name}"), bytes)));
                sound::for_engine(sound, engine, &format!("{stem}-famistudio"))
            }
        };
        if !samples.is_empty() && (runtime.has("tracks") || runtime.has("engine")) {
            text += &sound::samples(samples, rom.sample_place().1);
        }
        self.add(".include", &format!("{stem}-sound.s"), marked(";", &(text + &driver)));
    }

    fn add(&mut self, directive: &str, name: &str, contents: impl Into<Vec<u8>>) {
        let path = format!("{FOLDER}/{name}");
        self.text += &format!("{directive} \"{path}\"\n");
        self.files.push(Output::new(path, contents));
    }
}
