//! Art and level data. Each file here turns the bytes of one format into these types; none touches the disk.

pub mod aseprite;
pub mod aseprite_json;
pub mod background;
pub mod baking;
pub mod collision_map;
pub mod colors;
mod cutting;
pub mod image;
pub mod layer;
pub mod maps;
pub mod misnamed;
pub mod nexxt;
mod pack;
pub mod palettes;
pub mod png;
pub mod png2chr;
pub mod sheet;
pub mod snes;
pub mod sound;
pub mod sprites;
pub mod tile_sprites;
pub mod tiled;
pub mod tiles;

pub const CHR_BYTES: usize = 8192;
pub const COLUMNS: usize = 32;
pub const ROWS: usize = 30;
pub const ATTRIBUTE_BYTES: usize = 64;

/// Everything that the command line or a manifest configures.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    pub chr: Option<Vec<u8>>,
    /// 960 tiles, then 64 attribute bytes.
    pub nametable: Option<Vec<u8>>,
    /// 30 rows of 32 cells, true where solid.
    pub collision_map: Option<Vec<bool>>,
    pub metasprites: Vec<Metasprite>,
    pub art: Option<Art>,
    pub sound: sound::Sound,
}

/// What a project's art gives besides tiles and metasprites, each under its name in the manifest.
#[derive(Clone, Debug)]
pub struct Art {
    pub screens: Vec<(String, background::Screens)>,
    pub tile_sets: Vec<(String, background::TileSet)>,
    pub palettes: Vec<(String, palettes::Colors)>,
    pub maps: maps::Maps,
    pub sheets: Vec<SpriteSheet>,
    pub sprite_palettes: palettes::Colors,
    /// The colours of the tile sets, and of the sprites that are made of tiles.
    pub tile_palettes: palettes::Colors,
    /// Whether sprites use the second pattern table. With raw tiles, they share the first.
    pub two_tables: bool,
    /// The SNES's tiles for the background, and for the sprites. The NES's are in `Assets::chr`.
    pub snes_tiles: [Vec<u8>; 2],
}

impl Art {
    /// The tile sets whose frames take turns.
    pub fn streams(&self) -> impl Iterator<Item = &(String, background::TileSet)> {
        self.tile_sets.iter().filter(|(_, set)| !set.frames.is_empty())
    }
}

/// An entry of `[sprites]`, as the unit `Sprites` has it.
#[derive(Clone, Debug)]
pub struct SpriteSheet {
    pub name: String,
    pub clips: Vec<Clip>,
    /// Each frame that is in use, followed by its baked variants.
    pub poses: Vec<Pose>,
    pub baking: baking::Baking,
    pub back_ends: BackEnds,
    /// For the background: each pose's pictures. Empty unless the sheet has that back end.
    pub pictures: Vec<tile_sprites::Pictures>,
    /// Each pose's tiles, if they are streamed.
    pub streamed: Vec<Vec<u8>>,
}

/// An animation of a sheet.
#[derive(Clone, Debug)]
pub struct Clip {
    pub name: String,
    pub looping: bool,
    /// The number of a pose, and its duration.
    pub steps: Vec<(usize, u8)>,
}

#[derive(Clone, Debug, Default)]
pub struct Pose {
    pub components: Vec<Component>,
    pub hit_box: CollisionBox,
    /// The box around its pixels.
    pub outline: CollisionBox,
}

/// What may draw a sheet: hardware sprites, background tiles, or both with one as the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BackEnds {
    #[default]
    Hardware,
    Tiles,
    HardwareFirst,
    TilesFirst,
}

impl SpriteSheet {
    /// Its unbaked frames, for the `nes.metasprite_*` calls.
    pub fn metasprite(&self) -> Metasprite {
        let frame = |&(pose, duration): &(usize, u8)| {
            let Pose { components, hit_box, .. } = &self.poses[pose];
            Frame { duration, components: components.clone(), collision_box: *hit_box }
        };
        let animations = self.clips.iter().map(|Clip { name, looping, steps }| Animation {
            name: name.clone(),
            looping: *looping,
            frames: steps.iter().map(frame).collect(),
        });
        Metasprite { name: self.name.clone(), animations: animations.collect() }
    }
}

#[derive(Clone, Debug)]
pub struct Metasprite {
    pub name: String,
    pub animations: Vec<Animation>,
}

#[derive(Clone, Debug)]
pub struct Animation {
    pub name: String,
    pub looping: bool,
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub duration: u8,
    pub components: Vec<Component>,
    pub collision_box: CollisionBox,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Component {
    pub x: i8,
    pub y: i8,
    pub tile: u8,
    pub attributes: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CollisionBox {
    pub x: i8,
    pub y: i8,
    pub width: u8,
    pub height: u8,
}
