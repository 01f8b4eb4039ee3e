//! Tiles of 4 bits a pixel, and squares of four of them.

use crate::assets::tiles::{self, FLIP_HORIZONTAL, FLIP_VERTICAL};
use rustc_hash::FxHashMap;

pub const TILE_BYTES: usize = 32;

/// The palette entry of each pixel of a square, row by row.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Square(pub Vec<u8>);

impl Square {
    pub fn blank(side: usize) -> Self {
        Self(vec![0; side * side])
    }

    pub fn deepened(tile: &tiles::Tile) -> Self {
        Self((0..64).map(|at| tile.entry((at % 8, at / 8))).collect())
    }

    fn flipped(&self, flips: u8) -> Self {
        let side = self.0.len().isqrt();
        let across = if flips & FLIP_HORIZONTAL == 0 { 0 } else { side - 1 };
        let down = if flips & FLIP_VERTICAL == 0 { 0 } else { (side - 1) * side };
        Self((0..self.0.len()).map(|at| self.0[at ^ across ^ down]).collect())
    }

    /// The tile at this column and row: planes 0 and 1 of each line, then planes 2 and 3.
    pub fn tile(&self, column: usize, row: usize) -> [u8; TILE_BYTES] {
        let side = self.0.len().isqrt();
        std::array::from_fn(|at| {
            let (line, plane) = (8 * row + at % 16 / 2, at / 16 * 2 + at % 2);
            self.0[line * side + 8 * column..][..8].iter().fold(0, |bits, entry| bits << 1 | entry >> plane & 1)
        })
    }
}

/// Video memory, by the numbers of its tiles. It may outgrow the console's, so that a message can say by how much.
#[derive(Clone, Default)]
pub struct Table {
    pub tiles: Vec<[u8; TILE_BYTES]>,
    numbers: FxHashMap<Square, usize>,
}

impl Table {
    /// The number of a square, and the flips that turn it into this one.
    pub fn find(&self, square: &Square) -> Option<(usize, u8)> {
        let flips = [0, FLIP_HORIZONTAL, FLIP_VERTICAL, FLIP_HORIZONTAL | FLIP_VERTICAL];
        flips.into_iter().find_map(|flips| Some((*self.numbers.get(&square.flipped(flips))?, flips)))
    }

    /// The lower tiles of a large square lie a row of 16 further on.
    pub fn put(&mut self, number: usize, square: Square) {
        let side = square.0.len().isqrt() / 8;
        self.tiles.resize(self.tiles.len().max(number + 17 * (side - 1) + 1), [0; TILE_BYTES]);
        for (column, row) in (0..side * side).map(|at| (at % side, at / side)) {
            self.tiles[number + 16 * row + column] = square.tile(column, row);
        }
        self.numbers.entry(square).or_insert(number);
    }

    pub fn push(&mut self, tile: Square) -> usize {
        self.put(self.tiles.len(), tile);
        self.tiles.len() - 1
    }

    pub fn share(&mut self, tile: Square) -> (usize, u8) {
        self.find(&tile).unwrap_or_else(|| (self.push(tile), 0))
    }

    /// For a number that is shown with no flips.
    pub fn share_unflipped(&mut self, tile: Square) -> usize {
        self.numbers.get(&tile).copied().unwrap_or_else(|| self.push(tile))
    }
}
