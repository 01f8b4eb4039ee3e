//! The headings of a manifest that list art.

use super::{File, Manifest};
use crate::assets::BackEnds;
use crate::assets::baking::{Baking, MAX_ROTATIONS, MAX_SCALES};
use crate::assets::colors::{Rgb, exact};
use crate::assets::palettes::Swatches;
use crate::assets::sheet::{MAX_FRAMES, Sequence, pascal_name};
use crate::diag::{Diagnostic, Span};
use crate::driver::keys::{self, BAD_VALUE, Item, Result};

const MAX_STREAMS: usize = 32;
const MAX_ENTRIES: usize = 1024;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// It has colours for one console or for both.
#[derive(Clone, Debug)]
pub struct NamedPalette {
    pub name: Name,
    pub source: Option<PaletteSource>,
    pub swatches: Option<Swatches>,
}

#[derive(Clone, Debug)]
pub enum PaletteSource {
    Colors(Vec<u8>),
    File(File, Format, Option<usize>),
}

/// A tile set, a screen, a sprite or a map.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: Name,
    pub file: File,
    pub format: Format,
    /// An index into `Manifest::palettes`.
    pub palette: Option<usize>,
    pub backdrop: Option<u8>,
    pub transparent: Option<Transparent>,
    /// What takes the place of `palette` on the SNES.
    pub swatches: Option<Swatches>,
    pub for_sprites: bool,
    pub is_stream: bool,
    /// What takes the place of the file on the SNES.
    pub richer: Option<(File, Format)>,
    /// For a map on the SNES, what takes the place of each tile set's picture.
    pub richer_tiles: Vec<File>,
    pub frame_size: Option<(i32, i32)>,
    pub anchor: Option<(i32, i32)>,
    pub animations: Vec<Sequence>,
    pub baking: Baking,
    pub back_ends: BackEnds,
    /// The flips to bake for the background: 1 is horizontal and 2 vertical.
    pub tile_flips: usize,
    pub chr: Option<File>,
    pub bank: Option<usize>,
    pub palette_set: Option<usize>,
    pub changes: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transparent {
    None,
    Color(Rgb),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png,
    Aseprite,
    SheetJson,
    Session,
    Chr,
    Pal,
    Nametable,
    PackedNametable,
    Map,
    PackedMap,
    Metasprites,
    Tiled,
}

const EXTENSIONS: [(&str, Format); 16] = [
    ("png", Format::Png),
    ("aseprite", Format::Aseprite),
    ("ase", Format::Aseprite),
    ("json", Format::SheetJson),
    ("nss", Format::Session),
    ("chr", Format::Chr),
    ("pal", Format::Pal),
    ("nam", Format::Nametable),
    ("rle", Format::PackedNametable),
    ("nrle", Format::PackedNametable),
    ("map", Format::Map),
    ("mrle", Format::PackedMap),
    ("msb", Format::Metasprites),
    ("tmx", Format::Tiled),
    ("tmj", Format::Tiled),
    ("json", Format::Tiled),
];

/// The keys that a kind of file takes under a heading, or `None` if it has no place there.
fn keys_for(heading: &str, format: Format) -> Option<Vec<&'static str>> {
    use Format::*;
    let of_sprites =
        ["rotations", "scales", "back-ends", "tile-flips", "stream"].into_iter().filter(|_| heading == "sprites");
    let own: &[_] = match (heading, format) {
        ("palettes", Pal | Session) => &["file", "palette-set", "snes-colors"],
        ("tiles", Png) => &["file", "sprites", "palette", "backdrop", "transparent", "frame-size"],
        ("tiles", Aseprite) => &["file", "sprites", "palette", "backdrop", "transparent", "stream"],
        ("tiles", Chr | Session) => &["file", "sprites", "bank"],
        ("screens", Png | Aseprite) => &["file", "palette", "backdrop", "transparent"],
        ("screens", Session) => &["file", "palette", "bank", "palette-set"],
        ("screens", Nametable | PackedNametable | Map | PackedMap) => &["file", "palette", "bank", "chr"],
        ("sprites", Png) => &["file", "palette", "anchor", "animations", "transparent", "frame-size"],
        ("sprites", Aseprite | SheetJson) => &["file", "palette", "anchor", "animations", "transparent"],
        ("sprites", Session) => &["file", "palette", "anchor", "animations", "bank", "palette-set"],
        ("sprites", Metasprites) => &["file", "palette", "anchor", "animations", "bank", "chr"],
        ("maps", Tiled) => &["file", "palette", "backdrop", "transparent", "changes", "snes-tiles"],
        _ => return None,
    };
    Some(own.iter().copied().chain(of_sprites).chain((heading != "palettes").then_some("snes-file")).collect())
}

impl Manifest {
    pub(super) fn read_art(&mut self, top: Item) -> Result<()> {
        if let Some(art) = top.get("art") {
            self.colors = art.only(&["colors"])?.optional("colors", |item| self.file(item))?;
        }
        self.palettes = listed(top, "palettes", |item| self.palette(item))?;
        self.tiles = listed(top, "tiles", |item| self.entry("tiles", item))?;
        if let Some(entry) = self.tiles.iter().filter(|entry| entry.is_stream).nth(MAX_STREAMS) {
            let fault = Diagnostic::error(BAD_VALUE, format!("a project has at most {MAX_STREAMS} streams"));
            return Err(fault.at(entry.name.span).hint("join some whose frames have one size"));
        }
        self.screens = listed(top, "screens", |item| self.entry("screens", item))?;
        self.sprites = listed(top, "sprites", |item| self.entry("sprites", item))?;
        self.maps = listed(top, "maps", |item| self.entry("maps", item))?;
        Ok(())
    }

    /// Takes each entry's file for the SNES, if it has one. That brings its own colours.
    pub fn enrich(&mut self) {
        for entry in [&mut self.tiles, &mut self.screens, &mut self.sprites, &mut self.maps].into_iter().flatten() {
            let named = entry.palette.map(|index| &self.palettes[index]);
            if entry.richer.is_some() || !entry.richer_tiles.is_empty() || named.is_some_and(|it| it.source.is_none()) {
                (entry.swatches, entry.palette, entry.backdrop) = (named.and_then(|it| it.swatches), None, None);
            }
            if let Some(richer) = entry.richer.take() {
                (entry.file, entry.format) = richer;
            }
        }
    }

    /// Reads `name = "file"`, or a table with a `file` and the keys that suit it.
    fn asset_file(&self, heading: &str, item: Item) -> Result<(File, Format)> {
        if item.is_table() && item.get("file").is_none() {
            let mut known: Vec<_> =
                EXTENSIONS.iter().flat_map(|(_, format)| keys_for(heading, *format)).flatten().collect();
            known.sort();
            known.dedup();
            item.only(&known)?;
        }
        let path = if item.is_table() { item.required("file", "\"art/picture.png\"")? } else { item };
        let file = self.file(path)?;
        let extension = file.path.extension().unwrap_or_default();
        let suitable = EXTENSIONS.iter().filter_map(|&(name, format)| Some((name, format, keys_for(heading, format)?)));
        let Some((_, format, keys)) = suitable.clone().find(|(name, ..)| extension.eq_ignore_ascii_case(name)) else {
            let names: Vec<_> = suitable.map(|(name, ..)| name).collect();
            let fault = Diagnostic::error(BAD_VALUE, format!("`[{heading}]` takes no file of this kind")).at(file.span);
            return Err(fault.hint(format!("it takes .{}", names.join(", ."))));
        };
        if item.is_table() {
            item.only(&keys)?;
        }
        Ok((file, format))
    }

    fn palette(&self, item: Item) -> Result<NamedPalette> {
        let swatches = item.optional("snes-colors", swatches)?;
        let source = if item.is_list() {
            Some(nes_colors(item)?)
        } else if item.get("colors").is_some() || swatches.is_some() && item.get("file").is_none() {
            item.only(&["colors", "snes-colors"])?.optional("colors", nes_colors)?
        } else {
            let (file, format) = self.asset_file("palettes", item)?;
            Some(PaletteSource::File(file, format, item.optional("palette-set", index)?))
        };
        Ok(NamedPalette { name: name(item)?, source, swatches })
    }

    fn entry(&self, heading: &str, item: Item) -> Result<Entry> {
        let (file, format) = self.asset_file(heading, item)?;
        if let Some(backdrop) = item.get("backdrop").filter(|_| item.get("palette").is_some()) {
            return Err(backdrop.fault("left out beside `palette`").hint("a palette's first colour is the backdrop"));
        }
        let back_ends = item.optional("back-ends", back_ends)?.unwrap_or_default();
        if let Some(flips) = item.get("tile-flips").filter(|_| back_ends == BackEnds::Hardware) {
            let hint = "hardware sprites flip by themselves; for the background, add `back-ends = [\"tiles\"]`";
            return Err(flips.fault("left out of a sheet that is not drawn with tiles").hint(hint));
        }
        Ok(Entry {
            name: name(item)?,
            file,
            format,
            palette: item.optional("palette", |item| self.palette_named(item))?,
            backdrop: item.optional("backdrop", color)?,
            transparent: item.optional("transparent", transparent)?,
            swatches: None,
            for_sprites: item.optional("sprites", Item::boolean)?.unwrap_or(false),
            is_stream: item
                .optional("stream", Item::boolean)?
                .unwrap_or(heading == "tiles" && item.get("frame-size").is_some()),
            richer: item.optional("snes-file", |item| self.asset_file(heading, item))?,
            richer_tiles: item.optional("snes-tiles", |item| item.list(|item| self.file(item)))?.unwrap_or_default(),
            frame_size: item.optional("frame-size", |item| item.pair(1..=256))?,
            anchor: item.optional("anchor", |item| item.pair(-256..=512))?,
            animations: listed(item, "animations", animation)?,
            baking: baking(item)?,
            back_ends,
            tile_flips: item.optional("tile-flips", flips)?.unwrap_or(0),
            chr: item.optional("chr", |item| self.file(item))?,
            bank: item.optional("bank", index)?,
            palette_set: item.optional("palette-set", index)?,
            changes: item.optional("changes", |item| Ok(item.number(1..=255)? as u8))?,
        })
    }

    fn palette_named(&self, item: Item) -> Result<usize> {
        let (wanted, names) = (pascal_name(item.text()?), self.palettes.iter().map(|it| &*it.name.text));
        names.clone().position(|name| name.to_lowercase() == wanted.to_lowercase()).ok_or_else(|| {
            let hint = match &names.collect::<Vec<_>>()[..] {
                [] => "list the palette there first, such as `night = \"art/night.pal\"`".into(),
                names => keys::suggestion(&wanted, names),
            };
            item.fault("a name under `[palettes]`").hint(hint)
        })
    }
}

fn listed<T>(table: Item, heading: &str, read: impl Fn(Item) -> Result<T>) -> Result<Vec<T>> {
    let Some(table) = table.get(heading) else { return Ok(Vec::new()) };
    match table.entries()? {
        entries if entries.len() > MAX_ENTRIES => Err(table.fault(&format!("at most {MAX_ENTRIES} entries long"))),
        entries => entries.into_iter().map(read).collect(),
    }
}

fn name(item: Item) -> Result<Name> {
    if item.key.starts_with(char::is_alphabetic) {
        return Ok(Name { text: pascal_name(item.key), span: item.key_span });
    }
    let fault = Diagnostic::error(BAD_VALUE, format!("{:?} cannot be made a Pascal name", item.key));
    Err(fault.at(item.key_span).hint("start it with a letter"))
}

fn index(item: Item) -> Result<usize> {
    Ok(item.number(0..=MAX_FRAMES as i32 - 1)? as usize)
}

fn color(item: Item) -> Result<u8> {
    let fault = |_| item.fault("in the NES's colours, `0x00` to `0x3F`");
    Ok(item.number(0..=0x3F).map_err(fault)? as u8)
}

fn nes_colors(item: Item) -> Result<PaletteSource> {
    match item.list(color)? {
        colors if matches!(colors.len(), 4 | 8 | 12 | 16) => Ok(PaletteSource::Colors(colors)),
        _ => Err(item.fault("one to four palettes of four colours")),
    }
}

fn swatches(item: Item) -> Result<Swatches> {
    let color = |item: Item| rgb(item.text()?).map(exact).ok_or_else(|| item.fault("a colour such as \"#ff00ff\""));
    let row = |item: Item| match item.list(color)? {
        colors if matches!(colors.len(), 1..=16) => Ok(std::array::from_fn(|at| colors.get(at).copied())),
        _ => Err(item.fault("palettes of 1 to 16 colours")),
    };
    match item.list(row)? {
        rows if matches!(rows.len(), 1..=8) => Ok(std::array::from_fn(|at| rows.get(at).copied().unwrap_or_default())),
        _ => Err(item.fault("one to eight palettes")),
    }
}

fn rgb(text: &str) -> Option<Rgb> {
    let digits = text.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, color @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(color)
}

fn transparent(item: Item) -> Result<Transparent> {
    let text = item.text()?;
    match rgb(text) {
        Some(color) => Ok(Transparent::Color(color)),
        None if text.eq_ignore_ascii_case("none") => Ok(Transparent::None),
        None => Err(item.fault("a colour such as \"#ff00ff\", or \"none\"")),
    }
}

fn baking(entry: Item) -> Result<Baking> {
    let rotations = entry.optional("rotations", |item| match item.number(1..=MAX_ROTATIONS) {
        Ok(count) if count.count_ones() == 1 => Ok(count as usize),
        _ => Err(item.fault(&format!("a power of two from 1 to {MAX_ROTATIONS}"))),
    })?;
    let scales = entry.optional("scales", |list| match list.list(|item| item.fraction(0.125..=4.0))? {
        scales if scales.len() <= MAX_SCALES => Ok(scales),
        _ => Err(list.fault(&format!("at most {MAX_SCALES} numbers"))),
    })?;
    Ok(Baking::new(rotations.unwrap_or(1), &scales.unwrap_or_default()))
}

fn back_ends(list: Item) -> Result<BackEnds> {
    match list.list(|item| Ok(item.choice(&["hardware", "tiles"])? == "tiles"))?[..] {
        [false] => Ok(BackEnds::Hardware),
        [true] => Ok(BackEnds::Tiles),
        [false, true] => Ok(BackEnds::HardwareFirst),
        [true, false] => Ok(BackEnds::TilesFirst),
        _ => Err(list.fault("\"hardware\", \"tiles\" or both, with the default first")),
    }
}

fn flips(list: Item) -> Result<usize> {
    let flips = list.list(|item| Ok(if item.choice(&["x", "y"])? == "x" { 1 } else { 2 }))?;
    Ok(flips.into_iter().fold(0, |all, flip| all | flip))
}

/// A list of frames, or a table that has one.
fn animation(item: Item) -> Result<Sequence> {
    let list =
        if item.is_list() { item } else { item.only(&["frames", "duration", "loop"])?.required("frames", "[0, 1]")? };
    let frames = list.list(index)?;
    if frames.is_empty() {
        return Err(list.fault("at least one frame"));
    }
    let duration = item.optional("duration", |item| item.number(1..=u16::MAX.into()))?.map(i32::unsigned_abs);
    Ok(Sequence {
        name: name(item)?.text,
        frames,
        duration,
        looping: item.optional("loop", Item::boolean)?.unwrap_or(true),
    })
}
