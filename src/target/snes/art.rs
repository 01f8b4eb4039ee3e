//! Art in the SNES's formats, and its places in the ROM.

use super::rom::PART_BYTES;
use crate::assets::snes::Square;
use crate::assets::tiles::Tile;
use crate::assets::{Art, Assets, CHR_BYTES, COLUMNS, ROWS, background};

/// The table that says where each piece is.
const PIECES: &str = "snes_pieces";

/// Data that lies in one bank.
#[derive(Clone, Debug)]
pub struct Block {
    pub symbol: String,
    pub contents: Contents,
}

#[derive(Clone, Debug)]
pub enum Contents {
    Bytes(Vec<u8>),
    /// Each as assembly, with its bank.
    Addresses(Vec<String>),
}

impl Block {
    pub fn size(&self) -> usize {
        match &self.contents {
            Contents::Bytes(bytes) => bytes.len(),
            Contents::Addresses(addresses) => 3 * addresses.len(),
        }
    }
}

/// The pieces that the runtime fetches by number, from 1: the screens, then the frames of streams and of sheets.
#[derive(Default)]
pub struct Catalogue<'a> {
    pieces: Vec<&'a [u8]>,
    /// The number of each one's first piece.
    pub streams: Vec<usize>,
    pub sheets: Vec<usize>,
}

impl<'a> Catalogue<'a> {
    pub fn of(art: &'a Art) -> Self {
        let mut pieces: Vec<_> =
            art.screens.iter().flat_map(|(_, file)| &file.screens).map(|it| &it.packed[..]).collect();
        let mut add = |frames: &'a [Vec<u8>]| {
            pieces.extend(frames.iter().map(Vec::as_slice));
            pieces.len() - frames.len() + 1
        };
        let streams = art.streams().map(|(_, set)| add(&set.frames)).collect();
        let sheets = art.sheets.iter().map(|sheet| add(&sheet.streamed)).collect();
        Self { pieces, streams, sheets }
    }

    fn blocks(&self) -> Vec<Block> {
        let (mut bundles, mut addresses) = (Vec::<Vec<u8>>::new(), Vec::new());
        let symbol = |number| format!("snes_art_{number}");
        for piece in &self.pieces {
            if bundles.last().is_none_or(|last| last.len() + piece.len() > PART_BYTES as usize) {
                bundles.push(Vec::new());
            }
            let last = bundles.len() - 1;
            addresses.push(format!("{} + {}", symbol(last), bundles[last].len()));
            bundles[last].extend(*piece);
        }
        let bundles = bundles.into_iter().enumerate().map(|(at, bytes)| (symbol(at), Contents::Bytes(bytes)));
        let all = bundles.chain([(PIECES.into(), Contents::Addresses(addresses))]);
        all.map(|(symbol, contents)| Block { symbol, contents }).collect()
    }
}

/// Raw tiles serve both the background and the sprites, as on the NES.
pub fn blocks(assets: &Assets) -> Vec<Block> {
    let raw = assets.chr.as_ref().map(|chr| deepened(&chr[..CHR_BYTES / 2]));
    let [background, sprites] =
        [0, 1].map(|table| raw.clone().or(assets.art.as_ref().map(|art| art.snes_tiles[table].clone())));
    let named = [
        ("snes_background_tiles", background),
        ("snes_sprite_tiles", sprites),
        ("snes_background", assets.nametable.as_deref().map(map)),
    ];
    let named = named
        .into_iter()
        .filter_map(|(symbol, bytes)| Some(Block { symbol: symbol.into(), contents: Contents::Bytes(bytes?) }));
    let pieces = assets.art.iter().flat_map(|art| Catalogue::of(art).blocks());
    pieces.chain(named).filter(|block| block.size() > 0).collect()
}

fn deepened(tiles: &[u8]) -> Vec<u8> {
    tiles.as_chunks().0.iter().flat_map(|tile| Square::deepened(&Tile(*tile)).tile(0, 0)).collect()
}

/// A nametable, with the palette of each tile beside it.
fn map(nametable: &[u8]) -> Vec<u8> {
    let (tiles, attributes) = nametable.split_at(COLUMNS * ROWS);
    let entry = |(at, &tile): (usize, &u8)| {
        let (column, row) = (at % COLUMNS, at / COLUMNS);
        [tile, (attributes[row / 4 * 8 + column / 4] >> background::attribute_shift(column, row) & 3) << 2]
    };
    tiles.iter().enumerate().flat_map(entry).collect()
}
