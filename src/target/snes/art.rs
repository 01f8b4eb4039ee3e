//! Art in the SNES's formats.

use crate::assets::{Assets, CHR_BYTES, COLUMNS, ROWS};

/// Bytes that lie in one bank, where only DMA reads them.
#[derive(Clone, Debug)]
pub struct Block {
    pub symbol: String,
    pub bytes: Vec<u8>,
}

pub fn blocks(assets: &Assets) -> Vec<Block> {
    let table = |number: usize| Some(deepened(assets.chr.as_ref()?.chunks(CHR_BYTES / 2).nth(number)?));
    let blocks = [
        ("snes_background_tiles", table(0)),
        ("snes_sprite_tiles", table(assets.art.as_ref().is_some_and(|art| art.two_tables).into())),
        ("snes_background", assets.nametable.as_deref().map(map)),
    ];
    blocks.into_iter().filter_map(|(symbol, bytes)| Some(Block { symbol: symbol.into(), bytes: bytes? })).collect()
}

/// The NES's tiles, with two more planes that are empty.
fn deepened(tiles: &[u8]) -> Vec<u8> {
    tiles.chunks(16).flat_map(|tile| (0..8).flat_map(|row| [tile[row], tile[8 + row]]).chain([0; 16])).collect()
}

/// A nametable, with the palette of each tile beside it.
fn map(nametable: &[u8]) -> Vec<u8> {
    let (tiles, attributes) = nametable.split_at(COLUMNS * ROWS);
    let entry = |(at, &tile): (usize, &u8)| {
        let (column, row) = (at % COLUMNS, at / COLUMNS);
        [tile, (attributes[row / 4 * 8 + column / 4] >> ((row & 2) * 2 + (column & 2)) & 3) << 2]
    };
    tiles.iter().enumerate().flat_map(entry).collect()
}
