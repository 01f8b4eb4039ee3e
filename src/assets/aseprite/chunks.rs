//! Splitting an Aseprite file into the chunks that matter to a game.
//!
//! The library reads single chunks. It is not given the whole file, since it refuses a palette that is long or changes
//! in part, and follows users' properties to any depth.

use crate::assets::image::Rgba;
use aseprite_loader::binary::chunks::cel::{CelChunk, parse_cel_chunk};
use aseprite_loader::binary::chunks::layer::{LayerChunk, parse_layer_chunk};
use aseprite_loader::binary::chunks::old_palette::parse_old_palette_chunk;
use aseprite_loader::binary::chunks::slice::{SliceChunk, parse_slice_chunk};
use aseprite_loader::binary::chunks::tags::{Tag, parse_tags_chunk};
use aseprite_loader::binary::chunks::tileset::{TilesetChunk, parse_tileset_chunk};
use aseprite_loader::binary::header::{Header, parse_header};
use scroll::{LE, Pread};

const FRAME: u16 = 0xF1FA;
const FRAME_HEADER_BYTES: usize = 10;
const PALETTE_HEADER_BYTES: usize = 20;
const HAS_NAME: u16 = 1;
/// A pixel's index is a byte.
pub const PALETTE_COLORS: usize = 256;

pub struct File<'a> {
    pub header: Header,
    pub frames: Vec<Frame<'a>>,
}

#[derive(Default)]
pub struct Frame<'a> {
    /// In milliseconds.
    pub duration: u16,
    pub layers: Vec<LayerChunk<'a>>,
    pub cels: Vec<CelChunk<'a>>,
    pub tilesets: Vec<TilesetChunk<'a>>,
    pub tags: Vec<Tag<'a>>,
    pub slices: Vec<SliceChunk<'a>>,
    /// The entries of the palette that change here, with their indexes.
    pub colors: Vec<(usize, Rgba)>,
    /// The same for old readers, without alpha.
    pub old_colors: Vec<(usize, Rgba)>,
}

pub fn parse(bytes: &[u8]) -> Option<File<'_>> {
    let (mut rest, header) = parse_header(bytes).ok()?;
    let frames = (0..header.frames).map(|_| frame(block(&mut rest).filter(|(kind, _)| *kind == FRAME)?.1));
    Some(File { header, frames: frames.collect::<Option<_>>()? })
}

/// Takes the kind and the contents of a frame or a chunk.
fn block<'a>(bytes: &mut &'a [u8]) -> Option<(u16, &'a [u8])> {
    let block = bytes.split_off(..bytes.pread_with::<u32>(0, LE).ok()? as usize)?;
    Some((block.pread_with(4, LE).ok()?, &block[6..]))
}

fn frame(bytes: &[u8]) -> Option<Frame<'_>> {
    let (header, mut rest) = bytes.split_at_checked(FRAME_HEADER_BYTES)?;
    let mut frame = Frame { duration: header.pread_with(2, LE).ok()?, ..Frame::default() };
    let (old_count, count): (u16, u32) = (header.pread_with(0, LE).ok()?, header.pread_with(6, LE).ok()?);
    for _ in 0..if count == 0 { old_count.into() } else { count } {
        match block(&mut rest)? {
            (0x0004, chunk) => frame.old_colors = old_colors(chunk, |part| part)?,
            (0x0011, chunk) => frame.old_colors = old_colors(chunk, |six_bits| six_bits << 2 | six_bits >> 4)?,
            (0x2004, chunk) => frame.layers.push(parse_layer_chunk(chunk).ok()?.1),
            (0x2005, chunk) => frame.cels.push(parse_cel_chunk(chunk).ok()?.1),
            (0x2018, chunk) => frame.tags.extend(parse_tags_chunk(chunk).ok()?.1.tags),
            (0x2019, chunk) => frame.colors.extend(colors(chunk)?),
            (0x2022, chunk) => frame.slices.push(parse_slice_chunk(chunk).ok()?.1),
            (0x2023, chunk) => frame.tilesets.push(parse_tileset_chunk(chunk).ok()?.1),
            _ => {}
        }
    }
    Some(frame)
}

fn colors(chunk: &[u8]) -> Option<Vec<(usize, Rgba)>> {
    let [first, last] = [4, 8].map(|at| chunk.pread_with::<u32>(at, LE).ok().map(|index| index as usize));
    let at = &mut { PALETTE_HEADER_BYTES };
    let entry = |index| {
        let (flags, color): (u16, u32) = (chunk.gread_with(at, LE).ok()?, chunk.gread_with(at, LE).ok()?);
        if flags & HAS_NAME != 0 {
            *at += 2 + usize::from(chunk.pread_with::<u16>(*at, LE).ok()?);
        }
        Some((index, color.to_le_bytes()))
    };
    (first?..=last?.min(PALETTE_COLORS - 1)).map(entry).collect()
}

fn old_colors(chunk: &[u8], widened: fn(u8) -> u8) -> Option<Vec<(usize, Rgba)>> {
    let (mut indexes, mut colors) = (0..PALETTE_COLORS, Vec::new());
    for packet in parse_old_palette_chunk(chunk).ok()?.1.packets {
        let own = packet.colors.iter().map(|it| [widened(it.red), widened(it.green), widened(it.blue), 255]);
        colors.extend(own.zip(indexes.by_ref().skip(packet.entries_to_skip.into())).map(|(color, at)| (at, color)));
    }
    Some(colors)
}
