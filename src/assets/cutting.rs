//! Covering a frame's pixels with few hardware sprites.

use super::colors::set_of;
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
    cover(dots.into(), palettes, 0, |x| x & !7)
}

/// Cuts into rows or columns of sprites, each as tight as it can be: from each side, and at each offset.
pub fn in_strips(dots: &[Dot], palettes: &Palettes) -> impl Iterator<Item = Vec<Piece>> {
    let ways = [(false, 1), (false, -1), (true, 1), (true, -1)];
    ways.into_iter().flat_map(|way| (0..8).map(move |offset| (way, offset))).filter_map(|((columns, sign), offset)| {
        let swapped = |x, y| if columns { (y, x) } else { (x, y) };
        let turned = dots.iter().map(|dot| (swapped(dot.x, dot.y), dot.color));
        let turned = turned.map(|((x, y), color)| Dot { x: x * sign, y, color });
        let mut pieces = cover(turned.collect(), palettes, offset, |x| x)?;
        for piece in &mut pieces {
            (piece.x, piece.y) = swapped(if sign < 0 { -piece.x - 7 } else { piece.x }, piece.y);
            piece.dots.iter_mut().for_each(|dot| (dot.x, dot.y) = swapped(dot.x * sign, dot.y));
        }
        Some(pieces)
    })
}

/// Works through rows of 8 lines, one of which starts at `offset`. Each sprite starts at `left` of the leftmost pixel
/// that remains, and takes the palette that shows the most; the pixels of other palettes get further sprites.
fn cover(mut dots: Vec<Dot>, palettes: &Palettes, offset: i32, left: fn(i32) -> i32) -> Option<Vec<Piece>> {
    let top = |dot: &Dot| ((dot.y - offset) & !7) + offset;
    dots.sort_by_key(|dot| (top(dot), dot.x));
    let mut pieces = Vec::new();
    while let Some(first) = dots.first() {
        if pieces.len() == MAX_SPRITES {
            return None;
        }
        let (x, y) = (left(first.x), top(first));
        let reach = dots.partition_point(|dot| top(dot) == y && dot.x < x + 8);
        let shows = |colors, dot: &Dot| colors & set_of([dot.color]) != 0;
        let sets = palettes.palettes.map(set_of).into_iter().filter(|colors| shows(*colors, first));
        let colors =
            sets.min_by_key(|colors| Reverse(dots[..reach].iter().filter(|dot| shows(*colors, dot)).count()))?;
        pieces.push(Piece { x, y, dots: dots.extract_if(..reach, |dot| shows(colors, dot)).collect(), behind: false });
    }
    Some(pieces)
}
