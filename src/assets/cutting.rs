//! Covering a frame's pixels with few hardware sprites.

use super::colors::{ColorSet, set_of};
use super::image::Rect;
use super::palettes::Palettes;
use std::cmp::Reverse;

pub const MAX_SPRITES: usize = 64;

/// An opaque pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dot {
    pub x: i32,
    pub y: i32,
    pub color: u8,
}

/// A hardware sprite's place, and the pixels that it is to show.
#[derive(Clone, Debug)]
pub struct Piece {
    pub x: i32,
    pub y: i32,
    pub dots: Vec<Dot>,
    pub behind: bool,
}

pub fn hull(dots: &[Dot]) -> Option<Rect> {
    Rect::around(dots.iter().map(|dot| (dot.x, dot.y)))
}

/// The cut along the frame's own grid, which starts at (0, 0). Frames cut so share the most tiles.
pub fn on_grid(dots: &[Dot], palettes: &Palettes) -> Option<Vec<Piece>> {
    cover(dots.into(), palettes, 0, |start| start & !7)
}

/// Cuts into rows or columns of sprites, each as tight as it can be: from each side, and with each first offset.
pub fn in_strips(dots: &[Dot], palettes: &Palettes) -> impl Iterator<Item = Vec<Piece>> {
    let ways = [(false, 1), (false, -1), (true, 1), (true, -1)];
    ways.into_iter().flat_map(|way| (0..8).map(move |offset| (way, offset))).filter_map(|((columns, sign), offset)| {
        let swapped = |x, y| if columns { (y, x) } else { (x, y) };
        let turned = dots.iter().map(|dot| (swapped(dot.x, dot.y), dot.color));
        let turned = turned.map(|((x, y), color)| Dot { x: x * sign, y, color });
        let mut pieces = cover(turned.collect(), palettes, offset, |start| start)?;
        for piece in &mut pieces {
            (piece.x, piece.y) = swapped(if sign < 0 { -piece.x - 7 } else { piece.x }, piece.y);
            piece.dots.iter_mut().for_each(|dot| (dot.x, dot.y) = swapped(dot.x * sign, dot.y));
        }
        Some(pieces)
    })
}

/// Works down in rows of 8 lines. A row starts at the highest pixel that remains, the first `offset` above it, and a
/// sprite at the leftmost; `snap` moves both. A sprite takes the palette that shows the most, and leaves the rest.
fn cover(mut dots: Vec<Dot>, palettes: &Palettes, mut offset: i32, snap: fn(i32) -> i32) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    while let Some(highest) = dots.iter().map(|dot| dot.y).min() {
        let y = snap(highest - std::mem::take(&mut offset));
        let mut row: Vec<_> = dots.extract_if(.., |dot| dot.y < y + 8).collect();
        row.sort_by_key(|dot| dot.x);
        while let Some(first) = row.first() {
            if pieces.len() == MAX_SPRITES {
                return None;
            }
            let x = snap(first.x);
            let reach = row.partition_point(|dot| dot.x < x + 8);
            let shows = |colors, dot: &Dot| colors & set_of([dot.color]) != 0;
            let shown = |colors: &ColorSet| Reverse(row[..reach].iter().filter(|dot| shows(*colors, dot)).count());
            let colors =
                palettes.palettes.map(set_of).into_iter().filter(|set| shows(*set, first)).min_by_key(shown)?;
            let dots = row.extract_if(..reach, |dot| shows(colors, dot)).collect();
            pieces.push(Piece { x, y, dots, behind: false });
        }
    }
    Some(pieces)
}
