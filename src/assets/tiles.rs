//! Tiles, and the pattern tables that hold each of them once.

use rustc_hash::FxHashMap;

pub const TABLE_TILES: usize = 256;
pub const FLIP_HORIZONTAL: u8 = 0x40;
pub const FLIP_VERTICAL: u8 = 0x80;

/// Eight rows of the low bit plane, then eight of the high.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tile(pub [u8; 16]);

impl Tile {
    /// Sets a blank pixel to a palette entry.
    pub fn draw(&mut self, (x, y): (i32, i32), entry: u8) {
        self.0[y as usize] |= (entry & 1) << (7 - x);
        self.0[y as usize + 8] |= (entry >> 1) << (7 - x);
    }

    pub fn entry(&self, (x, y): (i32, i32)) -> u8 {
        self.0[y as usize] >> (7 - x) & 1 | (self.0[y as usize + 8] >> (7 - x) & 1) << 1
    }

    /// As a sprite with these attributes shows it.
    pub fn flipped(self, attributes: u8) -> Self {
        Self(std::array::from_fn(|row| {
            let bits = self.0[if attributes & FLIP_VERTICAL == 0 { row } else { row ^ 7 }];
            if attributes & FLIP_HORIZONTAL == 0 { bits } else { bits.reverse_bits() }
        }))
    }

    /// With the pixels of each entry 1 to 3 moved to the entry that `moves` gives it.
    pub fn recolored(self, moves: [u8; 3]) -> Self {
        Self(std::array::from_fn(|row| {
            let (low, high) = (self.0[row % 8], self.0[row % 8 + 8]);
            let pixels = [low & !high, high & !low, low & high].into_iter().zip(moves);
            pixels.filter(|(_, entry)| entry >> (row / 8) & 1 == 1).fold(0, |plane, (bits, _)| plane | bits)
        }))
    }
}

/// A pattern table. It may grow past `TABLE_TILES`, so that a message can say by how much.
#[derive(Clone, Default)]
pub struct Table {
    pub tiles: Vec<Tile>,
    numbers: FxHashMap<Tile, usize>,
}

impl Table {
    pub fn find(&self, tile: &Tile) -> Option<usize> {
        self.numbers.get(tile).copied()
    }

    /// The number of a tile, and the flips that turn it into this one.
    pub fn find_flipped(&self, tile: &Tile) -> Option<(usize, u8)> {
        let flips = [0, FLIP_HORIZONTAL, FLIP_VERTICAL, FLIP_HORIZONTAL | FLIP_VERTICAL];
        flips.into_iter().find_map(|flips| Some((self.find(&tile.flipped(flips))?, flips)))
    }

    /// Adds a tile even if the table has it.
    pub fn push(&mut self, tile: Tile) -> usize {
        self.numbers.entry(tile).or_insert(self.tiles.len());
        self.tiles.push(tile);
        self.tiles.len() - 1
    }

    pub fn share(&mut self, tile: Tile) -> usize {
        self.find(&tile).unwrap_or_else(|| self.push(tile))
    }

    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        self.tiles.iter().flat_map(|tile| tile.0).chain(std::iter::repeat(0)).take(16 * TABLE_TILES)
    }
}
