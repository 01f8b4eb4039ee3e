//! `nespc.toml`. Later releases only add keys and values; a change of meaning takes a new `format`.

mod art;

pub use art::{Entry, Format, Name, NamedPalette, PaletteSource, Transparent};

use super::keys::{self, Item, Result};
use super::options::AssetPaths;
use super::sound::SoundTable;
use crate::diag::{Diagnostic, Span};
use crate::target::Target;
use crate::target::nes::board::MIRRORINGS;
use std::path::{Path, PathBuf};

pub const FILE_NAME: &str = "nespc.toml";
const FORMAT: i32 = 1;
const NEWER_FORMAT: u16 = 6033;

/// Its paths already start at `root`, and its spans are in file 0.
#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub root: PathBuf,
    pub text: String,
    pub name: String,
    pub source: PathBuf,
    pub target: Target,
    pub linked: Vec<PathBuf>,
    pub search: Vec<PathBuf>,
    pub defines: Vec<String>,
    /// At most one for each console.
    pub mappers: Vec<String>,
    pub mirroring: Option<String>,
    pub chr_ram: bool,
    pub config: Option<PathBuf>,
    pub raw: AssetPaths,
    pub colors: Option<File>,
    pub palettes: Vec<NamedPalette>,
    pub tiles: Vec<Entry>,
    pub screens: Vec<Entry>,
    pub sprites: Vec<Entry>,
    pub maps: Vec<Entry>,
    pub sound: Option<SoundTable>,
}

#[derive(Clone, Debug)]
pub struct File {
    pub path: PathBuf,
    pub span: Span,
}

impl Manifest {
    pub fn parse(root: &Path, text: &str) -> Result<Self> {
        let document = keys::parse(text)?;
        let top = Item::root(&document);
        if let Some(format) = top.get("format").filter(|format| format.number(FORMAT + 1..=i32::MAX).is_ok()) {
            let newer = Diagnostic::error(NEWER_FORMAT, "this project needs a later release of nespc");
            return Err(newer.at(format.span()).hint(format!("this one reads format {FORMAT}")));
        }
        top.only(&[
            "format",
            "project",
            "cartridge",
            "art",
            "palettes",
            "tiles",
            "screens",
            "sprites",
            "maps",
            "sound",
            "raw",
        ])?;
        top.required("format", &FORMAT.to_string())?.number(FORMAT..=FORMAT)?;

        let mut manifest = Self { root: root.into(), text: text.into(), ..Self::default() };
        manifest.read_project(top.required("project", "{ name = \"game\" }")?)?;
        top.optional("cartridge", |table| manifest.read_cartridge(table))?;
        top.optional("raw", |table| manifest.read_raw(table))?;
        manifest.read_art(top)?;
        manifest.sound = top.optional("sound", |table| SoundTable::parse(table, |item| manifest.file(item)))?;
        if !manifest.maps.is_empty() {
            manifest.mirroring.get_or_insert("vertical".into());
        }
        Ok(manifest)
    }

    pub fn path(&self) -> PathBuf {
        self.root.join(FILE_NAME)
    }

    /// Where a build puts its files.
    pub fn build_folder(&self) -> PathBuf {
        self.root.join("build")
    }

    fn read_project(&mut self, table: Item) -> Result<()> {
        table.only(&["name", "source", "target", "link", "search", "defines"])?;
        let name = table.required("name", "\"game\"")?;
        self.name = name.text()?.into();
        if !is_project_name(&self.name) {
            return Err(name.fault("fit to name a file").hint(NAME_RULE));
        }
        self.source = table.optional("source", |item| self.path_of(item))?.unwrap_or(self.root.join("src/main.pas"));
        let target = table.optional("target", |item| item.choice(&Target::ALL.map(|target| target.name)))?;
        self.target = target.and_then(|name| Target::named(&name)).unwrap_or_default();
        self.linked = self.paths(table, "link")?;
        self.search = self.paths(table, "search")?;
        let defines = table.optional("defines", |list| list.list(|item| item.text().map(String::from)))?;
        self.defines = defines.unwrap_or_default();
        Ok(())
    }

    fn read_cartridge(&mut self, table: Item) -> Result<()> {
        table.only(&["mapper", "mirroring", "chr-ram", "config"])?;
        self.mappers = table.optional("mapper", |item| self.mappers(item))?.unwrap_or_default();
        self.mirroring = table.optional("mirroring", |item| item.choice(&MIRRORINGS.map(|(name, _)| name)))?;
        self.chr_ram = table.optional("chr-ram", Item::boolean)?.unwrap_or(false);
        self.config = table.optional("config", |item| self.path_of(item))?;
        Ok(())
    }

    /// That of the project's console, or a list with one for each.
    fn mappers(&self, item: Item) -> Result<Vec<String>> {
        if !item.is_list() {
            return Ok(vec![item.choice(&(self.target.mappers)())?]);
        }
        let names = item.list(|item| item.choice(&Target::all_mappers()))?;
        let is_repeated = |target: Target| names.iter().filter(|name| target.has_mapper(name)).count() > 1;
        if Target::ALL.into_iter().any(is_repeated) {
            Err(item.fault("one mapper for each console"))
        } else {
            Ok(names)
        }
    }

    fn read_raw(&mut self, table: Item) -> Result<()> {
        table.only(&["chr", "metasprites", "nametable", "nametable-tiles", "nametable-attributes", "collision-map"])?;
        let path = |key| table.optional(key, |item| self.path_of(item));
        self.raw = AssetPaths {
            chr: path("chr")?,
            metasprite: self.paths(table, "metasprites")?,
            nametable: path("nametable")?,
            nametable_tiles: path("nametable-tiles")?,
            nametable_attributes: path("nametable-attributes")?,
            collision_map: path("collision-map")?,
        };
        Ok(())
    }

    fn path_of(&self, item: Item) -> Result<PathBuf> {
        match item.text()? {
            path if path.is_empty() || path.contains(char::is_control) => {
                Err(item.fault("a path").hint("separate folders with `/`, on Windows too"))
            }
            path => Ok(self.root.join(path.replace('\\', "/"))),
        }
    }

    fn paths(&self, table: Item, key: &str) -> Result<Vec<PathBuf>> {
        Ok(table.optional(key, |list| list.list(|item| self.path_of(item)))?.unwrap_or_default())
    }

    fn file(&self, item: Item) -> Result<File> {
        Ok(File { path: self.path_of(item)?, span: item.span() })
    }
}

pub const NAME_RULE: &str = "use letters, digits, spaces, `-` and `_`, and start with a letter or a digit";

pub fn is_project_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && !name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c))
}
