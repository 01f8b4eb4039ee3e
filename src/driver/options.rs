//! What a build is asked to do. The comments are the command's help.

use super::manifest::Manifest;
use crate::codegen::Level;
use crate::target::Target;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use std::path::{Path, PathBuf};

#[derive(Args, Clone, Debug)]
pub struct Options {
    /// The program or unit (.pas or .nsp)
    pub source: PathBuf,
    /// ca65 sources, objects and libraries to link with it
    #[arg(value_name = "MORE")]
    pub linked: Vec<PathBuf>,
    /// The file to write [default: named after the source, beside it]
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value_t = Emit::Rom)]
    pub emit: Emit,
    /// 2 for speed, s for size, 0 for debugging
    #[arg(short = 'O', default_value = "2", value_parser = level(), overrides_with = "level")]
    pub level: Level,
    /// Spend no spare ROM on look-up tables
    #[arg(long)]
    pub no_tables: bool,
    /// Check ranges, indexes, divisions and assertions at run time
    #[arg(long)]
    pub checks: bool,
    /// A folder to search for units and include files
    #[arg(short = 'I', value_name = "DIR")]
    pub search: Vec<PathBuf>,
    /// Define a name for {$ifdef}
    #[arg(short = 'D', value_name = "NAME")]
    pub defines: Vec<String>,
    /// The console
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub target: Target,
    /// The cartridge [default: nrom, or lorom for the SNES]
    #[arg(long, value_parser = Target::all_mappers(), ignore_case = true)]
    pub mapper: Option<String>,
    /// Nametable mirroring: horizontal, vertical or single. auto is horizontal if the board has that
    #[arg(long, default_value = "auto")]
    pub mirroring: String,
    /// Keep the tiles in RAM, on a board that offers the choice
    #[arg(long)]
    pub chr_ram: bool,
    /// The assembler and linker; the ROM is the same with each
    #[arg(long, value_enum, default_value_t = ToolchainChoice::Auto)]
    pub toolchain: ToolchainChoice,
    /// Link with this ld65 config
    #[arg(short = 'C', long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The most zero page that Pascal may take [default: all that is free, or 32 for a unit]
    #[arg(long, value_name = "BYTES", value_parser = clap::value_parser!(u32).range(..=256))]
    pub zero_page: Option<u32>,
    /// Also write FCEUX's .nl label files, for the NES
    #[arg(long)]
    pub fceux: bool,
    /// Print no summary
    #[arg(short, long)]
    pub quiet: bool,
    #[command(flatten, next_help_heading = "Assets (paths start at the source's folder)")]
    pub assets: AssetPaths,
    /// The project's, if there is one.
    #[arg(skip)]
    pub manifest: Option<Box<Manifest>>,
    /// Whether to leave the outputs unwritten.
    #[arg(skip)]
    pub dry_run: bool,
}

#[derive(Args, Clone, Debug, Default)]
pub struct AssetPaths {
    /// 8192 bytes of tiles, or several such banks
    #[arg(long, value_name = "FILE")]
    pub chr: Option<PathBuf>,
    /// Animation JSON from PNG2CHR Studio; may be repeated
    #[arg(long, value_name = "FILE")]
    pub metasprite: Vec<PathBuf>,
    /// 960 bytes of tiles, then 64 of attributes
    #[arg(long, value_name = "FILE")]
    pub nametable: Option<PathBuf>,
    /// The nametable's 960 tiles alone
    #[arg(long, value_name = "FILE")]
    pub nametable_tiles: Option<PathBuf>,
    /// The nametable's 64 attribute bytes alone
    #[arg(long, value_name = "FILE")]
    pub nametable_attributes: Option<PathBuf>,
    /// 30 lines of 32 cells, 0 for free and 1 for solid
    #[arg(long, value_name = "FILE")]
    pub collision_map: Option<PathBuf>,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emit {
    /// A ROM, with its map and debug file
    Rom,
    /// ca65 source, with all that it needs
    Asm,
    /// An object file for ld65
    Obj,
    /// The linked program as ELF
    Elf,
    /// The optimised intermediate form, on standard output without -o
    Ir,
    /// The include file for ca65 and the header for C
    Headers,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolchainChoice {
    /// ca65 and ld65 if both are on PATH, else the built-in pair
    Auto,
    Cc65,
    Builtin,
}

fn level() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(["0", "2", "s"]).map(|name| match name.as_str() {
        "0" => Level::Debug,
        "2" => Level::Speed,
        _ => Level::Size,
    })
}

impl Options {
    /// The same build of another source, which finds this one's units and assets.
    pub fn for_program(&self, source: PathBuf) -> Self {
        let mut options = Self { source, ..self.clone() };
        if options.source != self.source {
            let folder = self.source.parent().unwrap_or(Path::new(""));
            let AssetPaths { chr, metasprite, nametable, nametable_tiles, nametable_attributes, collision_map } =
                &mut options.assets;
            let single = [chr, nametable, nametable_tiles, nametable_attributes, collision_map].into_iter().flatten();
            for path in single.chain(metasprite) {
                *path = std::path::absolute(folder.join(&path)).unwrap_or_default();
            }
            options.search.insert(0, folder.into());
        }
        options
    }

    /// The project's name, or the source's.
    pub(super) fn title(&self) -> String {
        let stem = || self.source.file_stem().unwrap_or_default().to_string_lossy().into();
        self.manifest.as_ref().map_or_else(stem, |manifest| manifest.name.clone())
    }

    pub fn output_path(&self) -> PathBuf {
        let extension = match self.emit {
            Emit::Rom => self.target.extension,
            Emit::Asm => "s",
            Emit::Obj => "o",
            Emit::Elf => "elf",
            Emit::Ir => "ir",
            Emit::Headers => "inc",
        };
        self.output.clone().unwrap_or_else(|| self.source.with_extension(extension))
    }
}
