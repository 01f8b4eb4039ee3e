//! The files of NEXXT and NES Screen Tool: sessions, and the tiles, palettes, maps and metasprites saved from them.

use super::background::{Map, attribute_shift};
use super::cutting::{Dot, Piece};
use super::image::{DAMAGED, MISMATCH, Rect, Refusal, Result, check_size};
use super::palettes::Palettes;
use super::sheet::{DEFAULT_DURATION, Sequence, pascal_name};
use super::sprites::{Drawing, Shape};
use super::tiles::{FLIP_VERTICAL, TABLE_TILES, Tile};
use super::{COLUMNS, ROWS};
use rustc_hash::FxHashMap;

const MAX_UNPACKED_BYTES: usize = 4 << 20;
const TABLE_BYTES: usize = 16 * TABLE_TILES;
const METASPRITE_BYTES: usize = 256 * 64 * 4;
const UNUSED_Y: u8 = 0xFF;

fn damaged(message: impl Into<String>) -> Refusal {
    Refusal::new(DAMAGED, message, "save it again from NEXXT")
}

/// A `.chr` file's tiles.
pub struct Patterns(Vec<Tile>);

impl Patterns {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match bytes.as_chunks() {
            (tiles @ [_, ..], []) => Ok(Self(tiles.iter().copied().map(Tile).collect())),
            _ => Err(damaged(format!("{} bytes are no whole number of tiles, which have 16 each", bytes.len()))),
        }
    }

    /// One of its tables of 256 tiles.
    pub fn bank(&self, bank: usize) -> Result<&[Tile]> {
        let message = format!("there is no bank {bank} in {} tiles", self.0.len());
        let missing =
            Refusal::new(MISMATCH, message, format!("banks have {TABLE_TILES} tiles, and are numbered from 0"));
        self.0.chunks(TABLE_TILES).nth(bank).ok_or(missing)
    }
}

fn tile(tiles: &[Tile], number: u8) -> Result<Tile> {
    let missing = || format!("it uses tile {number}, and its bank has {} tiles", tiles.len());
    tiles.get(usize::from(number)).copied().ok_or_else(|| Refusal::new(MISMATCH, missing(), "save all the tiles"))
}

/// One of the sets of 16 colours in a `.pal` file or a session.
pub fn palettes(bytes: &[u8], set: usize) -> Result<Palettes> {
    if !matches!(bytes.len(), 16 | 32 | 48 | 64) {
        let message = format!("the palette has {} bytes, and a set of four palettes has 16", bytes.len());
        return Err(Refusal::new(DAMAGED, message, "save it from NEXXT; an emulator's RGB table goes in `colors`"));
    }
    if let Some(stray) = bytes.iter().find(|color| **color > 0x3F) {
        return Err(damaged(format!("${stray:02X} is no NES colour")));
    }
    let missing = || Refusal::new(MISMATCH, format!("there is no palette set {set}"), "sets are numbered from 0");
    bytes.chunks(16).nth(set).map(Palettes::from_colors).ok_or_else(missing)
}

/// Tile numbers in rows, and an attribute byte for each square of 4 by 4.
pub struct Layout {
    columns: usize,
    numbers: Vec<u8>,
    attributes: Vec<u8>,
}

impl Layout {
    /// A `.nam` file.
    pub fn nametable(bytes: &[u8]) -> Result<Self> {
        Self::split(COLUMNS, ROWS, bytes)
    }

    /// A `.map` file, or with `packed` an `.mrle` file. Both end with their size.
    pub fn map(bytes: &[u8], packed: bool) -> Result<Self> {
        let (data, &[a, b, c, d]) = bytes.split_last_chunk().ok_or_else(|| damaged("it is too short for a map"))?;
        let (columns, rows) = (u16::from_le_bytes([a, b]).into(), u16::from_le_bytes([c, d]).into());
        if packed { Self::split(columns, rows, &unpack(data)?) } else { Self::split(columns, rows, data) }
    }

    /// The attributes may have been left out.
    fn split(columns: usize, rows: usize, bytes: &[u8]) -> Result<Self> {
        check_size(8 * columns as u32, 8 * rows as u32)?;
        let (tiles, attributes) = (columns * rows, columns.div_ceil(4) * rows.div_ceil(4));
        match bytes.split_at_checked(tiles) {
            Some((numbers, rest)) if rest.is_empty() || rest.len() == attributes => {
                Ok(Self { columns, numbers: numbers.into(), attributes: rest.into() })
            }
            _ => Err(damaged(format!(
                "it holds {} bytes, and {columns} by {rows} tiles take {tiles}, and {attributes} more for attributes",
                bytes.len()
            ))),
        }
    }

    pub fn with_tiles(&self, tiles: &[Tile], palettes: Palettes) -> Result<Map> {
        let cells = self.numbers.iter().enumerate().map(|(index, number)| {
            let (column, row) = (index % self.columns, index / self.columns);
            let attributes = self.attributes.get(row / 4 * self.columns.div_ceil(4) + column / 4).unwrap_or(&0);
            Ok((tile(tiles, *number)?, attributes >> attribute_shift(column, row) & 3))
        });
        Ok(Map { columns: self.columns, cells: cells.collect::<Result<_>>()?, palettes })
    }
}

/// An `.rle` file: its first byte is the tag, which with a count repeats the last byte and with 0 ends the data.
pub fn unpack(packed: &[u8]) -> Result<Vec<u8>> {
    let (mut input, mut bytes) = (packed.iter().copied(), Vec::new());
    let mut next = || input.next().ok_or_else(|| damaged("the packed data has no end"));
    let tag = next()?;
    while bytes.len() <= MAX_UNPACKED_BYTES {
        match next()? {
            byte if byte != tag => bytes.push(byte),
            _ => match (next()?, bytes.last()) {
                (0, _) => return Ok(bytes),
                (count, Some(&last)) => bytes.resize(bytes.len() + usize::from(count), last),
                (_, None) => return Err(damaged("the packed data starts with a repeat")),
            },
        }
    }
    Err(damaged(format!("it unpacks to more than {MAX_UNPACKED_BYTES} bytes")))
}

/// 256 metasprites of 64 sprites, each a Y, a tile, attributes and an X.
pub struct Metasprites {
    origin: (i32, i32),
    entries: Vec<u8>,
    names: Vec<Option<String>>,
    /// Whether the sprites are 8 by 16.
    tall: bool,
}

impl Metasprites {
    /// An `.msb` file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match bytes {
            [x, y, entries @ ..] if entries.len() == METASPRITE_BYTES => {
                Ok(Self { origin: ((*x).into(), (*y).into()), entries: entries.into(), names: Vec::new(), tall: false })
            }
            _ => Err(damaged(format!(
                "it has {} bytes, and a bank of metasprites has {}",
                bytes.len(),
                METASPRITE_BYTES + 2
            ))),
        }
    }

    /// Each metasprite that has a name is also an animation of one frame.
    pub fn sequences(&self) -> Vec<Sequence> {
        let named = self.names.iter().zip(self.entries.chunks(256)).enumerate();
        let named = named.filter(|(_, (_, entry))| entry.chunks(4).any(|sprite| sprite[0] != UNUSED_Y));
        let named = named.filter_map(|(number, (name, _))| Some((number, pascal_name(name.as_ref()?))));
        named.map(|(number, name)| Sequence { name, frames: vec![number], looping: true, duration: None }).collect()
    }

    /// `anchor` is measured from the origin.
    pub fn drawings(
        &self,
        patterns: &Patterns,
        bank: usize,
        palettes: &Palettes,
        anchor: Option<(i32, i32)>,
    ) -> Result<Vec<Drawing>> {
        let anchor = anchor.map_or(self.origin, |(x, y)| (self.origin.0 + x, self.origin.1 + y));
        let drawings = self.entries.chunks(256).enumerate().map(|(number, entry)| {
            let mut pieces = Vec::new();
            for &[y, number, attributes, x] in entry.as_chunks::<4>().0.iter().filter(|[y, ..]| *y != UNUSED_Y) {
                let upper = number & !1 | u8::from(attributes & FLIP_VERTICAL != 0);
                let (bank, numbers) =
                    if self.tall { ((number & 1).into(), vec![upper, upper ^ 1]) } else { (bank, vec![number]) };
                for (top, number) in (i32::from(y)..).step_by(8).zip(numbers) {
                    let tile = tile(patterns.bank(bank)?, number)?.flipped(attributes);
                    pieces.push(piece(x.into(), top, tile, attributes, palettes));
                }
            }
            let (label, shape) = (format!("metasprite {number}"), Shape::Cut(pieces));
            Ok(Drawing { shape, anchor, hit_box: None, duration: DEFAULT_DURATION, label, area: None })
        });
        drawings.collect()
    }
}

fn piece(x: i32, y: i32, tile: Tile, attributes: u8, palettes: &Palettes) -> Piece {
    let palette = palettes.palettes[usize::from(attributes & 3)];
    let dots = Rect::square(0, 0, 8).points().filter_map(|point| {
        Some(Dot { x: x + point.0, y: y + point.1, color: palette[usize::from(tile.entry(point).checked_sub(1)?)] })
    });
    Piece { x, y, dots: dots.collect(), behind: attributes & 0x20 != 0 }
}

/// An `.nss` file: the line number and value of each key, by its name in lower case.
pub struct Session<'a>(FxHashMap<String, (usize, &'a str)>);

impl<'a> Session<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        if !text.trim_start().starts_with("NSTssTXT") {
            let hint = "a session of an old NES Screen Tool must be opened and saved again in NEXXT";
            return Err(Refusal::new(DAMAGED, "it does not start with `NSTssTXT`, as a session does", hint));
        }
        let mut values = FxHashMap::default();
        for (line, text) in (1..).zip(text.lines()) {
            if let Some((key, value)) = text.split_once('=') {
                values.entry(key.trim().to_lowercase()).or_insert((line, value.trim()));
            }
        }
        Ok(Self(values))
    }

    fn value<T>(&self, key: &str, what: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
        let (line, text) =
            self.0.get(&key.to_lowercase()).ok_or_else(|| damaged(format!("it has no `{key}=` line")))?;
        parse(text).ok_or_else(|| damaged(format!("line {line}: `{key}` does not hold {what}")))
    }

    fn number(&self, key: &str) -> Result<u16> {
        self.value(key, "a number", |text| text.parse().ok())
    }

    /// The first `length` bytes of an array, which may be saved at a larger size.
    fn bytes(&self, key: &str, length: usize) -> Result<Vec<u8>> {
        self.value(key, &format!("{length} bytes"), |text| Some(hex_runs(text)?.get(..length)?.into()))
    }

    /// The bank of tiles that was on show.
    pub fn bank(&self) -> Result<usize> {
        self.value("VarBankActive", "a number", |text| Some(text.parse::<usize>().ok()? / TABLE_BYTES))
    }

    pub fn patterns(&self) -> Result<Patterns> {
        let whole = |text: &str| hex_runs(text).filter(|bytes| bytes.len() % TABLE_BYTES == 0);
        Patterns::parse(&self.value("CHRMain", "whole banks of tiles", whole)?)
    }

    /// Without a `set`, the one that was on show. A session of NES Screen Tool may not say, and then it is the first.
    pub fn palettes(&self, set: Option<usize>) -> Result<Palettes> {
        let bytes = self.value("Palette", "bytes", hex_runs)?;
        let shown =
            || if self.0.contains_key("varpalbank") { self.number("VarPalBank").map(usize::from) } else { Ok(0) };
        palettes(&bytes, set.map_or_else(shown, Ok)?)
    }

    pub fn layout(&self) -> Result<Layout> {
        let (columns, rows) = (usize::from(self.number("VarNameW")?), usize::from(self.number("VarNameH")?));
        let attributes = self.bytes("AttrTable", columns.div_ceil(4) * rows.div_ceil(4))?;
        Layout::split(columns, rows, &[self.bytes("NameTable", columns * rows)?, attributes].concat())
    }

    pub fn metasprites(&self) -> Result<Metasprites> {
        let name = |number| self.0.get(&format!("metasprite{number}")).filter(|(_, name)| !name.is_empty());
        Ok(Metasprites {
            origin: (self.number("VarSpriteGridX")?.into(), self.number("VarSpriteGridY")?.into()),
            entries: self.bytes("MetaSprites", METASPRITE_BYTES)?,
            names: (0..256).map(|number| name(number).map(|(_, name)| name.to_string())).collect(),
            tall: self.number("BtnSprite8x16")? != 0,
        })
    }
}

/// Pairs of hex digits. `00[3c]` is $3C zeros in all.
fn hex_runs(mut text: &str) -> Option<Vec<u8>> {
    let hex = |digits: &str| usize::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    let mut bytes = Vec::new();
    while !text.is_empty() {
        let (pair, rest) = text.split_at_checked(2)?;
        let (count, rest) = rest.strip_prefix('[').map_or(Some(("1", rest)), |run| run.split_once(']'))?;
        let length = hex(count)?.checked_add(bytes.len()).filter(|length| *length <= MAX_UNPACKED_BYTES)?;
        bytes.resize(length, hex(pair)? as u8);
        text = rest;
    }
    Some(bytes)
}
