//! The hardware sprites of each frame, for `sprite_drawing.inc`.

use super::art::Catalogue;
use crate::assets::snes::{BEHIND, LARGE, TILE_BYTES, frame_size};
use crate::assets::{Art, Component};
use crate::target::pascal::sheets::{column, frames, part_tables};

/// The file's name and text.
pub fn include(art: &Art) -> (&'static str, String) {
    let poses: Vec<_> = frames(&art.sheets).collect();
    let side = |part: &Component| if part.attributes & LARGE == 0 { 8 } else { 16 };
    let (mut text, parts) = part_tables(&poses, side, |part| part.attributes >> 1 & 7);
    text += &column("PartSides", "byte", &parts, side);
    let priority = |part: &Component| if part.attributes & BEHIND == 0 { 0x20 } else { 0x10 };
    text += &column("PartAttributes", "byte", &parts, |part| part.attributes & !(LARGE | BEHIND) | priority(part));

    let mut pieces = Catalogue::of(art).sheets.into_iter();
    let mut streamed = vec![(0, 0)];
    for sheet in &art.sheets {
        let first = pieces.next().unwrap_or(0);
        let piece = |pose: usize| sheet.streamed.get(pose).map_or((0, 0), |tiles| (first + pose, frame_size(tiles).1));
        streamed.extend((0..sheet.poses.len()).map(piece));
    }
    text += &column("FramePieces", "word", &streamed, |(piece, _)| *piece);
    let most = streamed.iter().map(|(_, cells)| *cells).max().unwrap_or(0);
    let rows = art.snes_tiles[1].len().div_ceil(32 * TILE_BYTES);
    text += &format!("  LargestFrame = {most};\n  ResidentRows = {rows};\n");
    ("sheet_parts.inc", text + if most > 0 { "{$define STREAMED}\n" } else { "" })
}
