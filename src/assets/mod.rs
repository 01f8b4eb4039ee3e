//! Art and level data. Each file here turns the bytes of one format into these types; none touches the disk.

pub mod collision_map;
pub mod png2chr;

pub const CHR_BYTES: usize = 8192;
pub const COLUMNS: usize = 32;
pub const ROWS: usize = 30;
pub const ATTRIBUTE_BYTES: usize = 64;

/// Everything that the command line configures.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    pub chr: Option<Vec<u8>>,
    /// 960 tiles, then 64 attribute bytes.
    pub nametable: Option<Vec<u8>>,
    /// 30 rows of 32 cells, true where solid.
    pub collision_map: Option<Vec<bool>>,
    pub metasprites: Vec<Metasprite>,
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
