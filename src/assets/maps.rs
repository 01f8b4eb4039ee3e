//! Maps, as rows of blocks of 16 by 16 pixels. All maps of a project share one list of blocks.

use super::background::Coloring;
use super::colors::Picture;
use super::image::{Image, Rect, Refusal, Result, TOO_LARGE, TOO_MANY_TILES};
use super::layer::Layer;
use super::palettes::Colors;
use super::sheet::pascal_name;
use indexmap::{IndexMap, IndexSet};

pub const BLOCK: i32 = 16;
pub const SCREEN_COLUMNS: i32 = 16;
pub const SCREEN_ROWS: usize = 15;
pub const MAX_COLUMNS: i32 = 256;
pub const MAX_ROWS: i32 = 240;
pub const MAX_OBJECTS: usize = 255;
const MAX_BLOCKS: usize = 256;
const MAX_NAMES: usize = 255;

/// A map as an editor's file gives it.
pub struct Level {
    /// The map's rows of blocks, and below them a block for each of the `samples`.
    pub image: Image,
    /// For each cell of 8 by 8 pixels in the image.
    pub ground: Image<Ground>,
    pub rows: usize,
    pub classes: IndexSet<String>,
    /// The classes that the game may place.
    pub samples: Vec<String>,
    pub objects: Vec<MapObject>,
}

#[derive(Clone, Copy, Default)]
pub struct Ground {
    pub is_solid: bool,
    /// An index into `Level::classes`.
    pub class: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct MapObject<Kind = Option<String>> {
    pub kind: Kind,
    pub place: Rect,
    pub value: i16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    /// Top left, top right, bottom left, bottom right.
    pub tiles: [u16; 4],
    pub palette: u8,
    /// A bit for each tile.
    pub solid: u8,
    pub terrain: u8,
}

#[derive(Clone, Debug)]
pub struct Map {
    pub name: String,
    pub columns: usize,
    pub blocks: Vec<u8>,
    pub palettes: Colors,
    /// The block that stands for each terrain that has one.
    pub samples: IndexMap<u8, u8>,
    pub objects: Vec<MapObject<u8>>,
}

/// Pascal names, numbered from 1 since 0 stands for none.
#[derive(Clone, Debug, Default)]
pub struct Names(IndexMap<String, String>);

#[derive(Clone, Debug, Default)]
pub struct Maps {
    pub maps: Vec<Map>,
    /// The first is empty.
    pub blocks: IndexSet<Block>,
    pub terrains: Names,
    pub kinds: Names,
    /// How many places of a map the game may change.
    pub changes: u8,
}

impl Map {
    pub fn rows(&self) -> usize {
        self.blocks.len() / self.columns
    }
}

impl Names {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(|name| &**name)
    }

    fn number(&mut self, name: &str) -> Result<u8> {
        let name = pascal_name(name);
        let entry = self.0.entry(name.to_lowercase().replace('_', ""));
        let number = u8::try_from(entry.index() + 1).map_err(|_| {
            Refusal::new(TOO_LARGE, format!("it brings the project to more than {MAX_NAMES} classes"), "use fewer")
        });
        entry.or_insert(name);
        number
    }
}

impl Maps {
    /// `picture` is the level's image.
    pub fn add(
        &mut self,
        name: &str,
        level: &Level,
        picture: &Picture,
        coloring: Coloring,
        background: &mut dyn Layer,
    ) -> Result<()> {
        let blank = background.blank_tile();
        self.blocks.insert(Block { tiles: [blank; 4], ..Block::default() });
        let (cells, palettes) = background.add_map_picture(picture, coloring)?;
        let terrains = level.classes.iter().map(|class| self.terrains.number(class)).collect::<Result<Vec<_>>>()?;

        let (mut numbers, mut lost) = (Vec::new(), Vec::new());
        for place in picture.image.area().cells(BLOCK, BLOCK) {
            let mut block = Block::default();
            for (quarter, cell) in place.cells(8, 8).enumerate() {
                let index = (cell.y / 8 * level.ground.width + cell.x / 8) as usize;
                let ground = level.ground.pixels[index];
                (block.tiles[quarter], block.palette) = cells[index];
                block.solid |= u8::from(ground.is_solid) << quarter;
                block.terrain = ground.class.map_or(block.terrain, |class| terrains[class]);
            }
            let (number, _) = self.blocks.insert_full(block);
            lost.extend((number >= MAX_BLOCKS).then_some(place));
            numbers.push(number as u8);
        }
        if !lost.is_empty() {
            let message =
                format!("it brings the project to {} different blocks, and {MAX_BLOCKS} fit", self.blocks.len());
            let hint = "repeat more squares of 16 by 16 pixels, with the same palette, class and collision";
            return Err(Refusal::new(TOO_MANY_TILES, message, hint).marking(lost));
        }

        let columns = (picture.image.width / BLOCK) as usize;
        let samples = level.samples.iter().zip(numbers.split_off(columns * level.rows));
        let samples = samples.map(|(class, block)| Ok((self.terrains.number(class)?, block))).collect::<Result<_>>()?;
        let objects = level.objects.iter().map(|&MapObject { ref kind, place, value }| {
            Ok(MapObject { kind: kind.as_ref().map_or(Ok(0), |kind| self.kinds.number(kind))?, place, value })
        });
        let objects = objects.collect::<Result<_>>()?;
        self.maps.push(Map { name: name.into(), columns, blocks: numbers, palettes, samples, objects });
        Ok(())
    }
}
