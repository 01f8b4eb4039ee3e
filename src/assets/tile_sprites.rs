//! Frames as background tiles.

use super::BackEnds;
use super::background::Background;
use super::colors::CLEAR;
use super::cutting::{Dot, hull};
use super::image::Result;
use super::palettes::{Palette, Palettes};
use super::sprites::{Drawing, Figure, colors, list};
use super::tiles::Tile;

/// A pose with no flip, a horizontal one, a vertical one and both. A flip that is not baked is ignored.
pub type Pictures = [TilePicture; 4];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TilePicture {
    /// Of the first tile, in pixels from the anchor.
    pub corner: (i32, i32),
    pub columns: usize,
    /// Row by row, with 0 where the background shows.
    pub tiles: Vec<u8>,
    pub palette: u8,
    /// What that palette must hold.
    pub colors: Palette,
}

impl TilePicture {
    pub fn suits(&self, palettes: &Palettes) -> bool {
        let mut pairs = self.colors.iter().zip(palettes.palettes[usize::from(self.palette)]);
        self.tiles.is_empty() || pairs.all(|(own, shown)| [CLEAR, shown].contains(own))
    }
}

impl Background {
    /// The pictures of each pose, with these flips baked. Screens that are added later keep their colours if they can.
    pub fn add_figure(&mut self, figure: &Figure, flips: usize) -> Result<Vec<Pictures>> {
        if figure.back_ends == BackEnds::Hardware {
            return Ok(Vec::new());
        }
        self.add_tiles(&[])?;
        let mut poses = Vec::new();
        for drawing in figure.used_drawings()? {
            let palette = self.palette_for(figure, drawing)?;
            for variant in figure.baking.variants() {
                let dots = variant.apply(drawing, Drawing::dots_in_reach)?;
                poses.push([0, 1, 2, 3].map(|flip| {
                    let (number, colors) = palette;
                    let entry = |color| colors.iter().position(|own| *own == color).map_or(0, |place| place as u8 + 1);
                    let share = |entries: [u8; 64]| {
                        let mut tile = Tile::default();
                        (0..).zip(entries).for_each(|(at, entry)| tile.draw((at % 8, at / 8), entry));
                        self.table.share(tile) as u8
                    };
                    TilePicture { colors, ..picture(&dots, drawing.anchor, flip & flips, number, entry, share) }
                }));
                self.check_room(drawing.area.into_iter().collect())?;
            }
        }
        Ok(poses)
    }

    /// A frame may stand anywhere on the grid of palettes, so it has only one.
    fn palette_for(&mut self, figure: &Figure, drawing: &Drawing) -> Result<(u8, Palette)> {
        let needed = colors(&drawing.dots());
        if figure.palettes.is_none() {
            self.reserved = self.reserved.fitting(&[needed]).unwrap_or(self.reserved);
        }
        let palettes = figure.palettes.unwrap_or(self.reserved);
        let number = palettes.holding(needed).ok_or_else(|| {
            let cause = format!("has colours that no background palette holds: {}", list(needed));
            drawing.refusal(cause, "as tiles, a frame has three colours, and shares four palettes with the tile sets")
        })?;
        Ok((number as u8, palettes.palettes[number]))
    }
}

/// `entry` gives a colour's place in the palette, and `share` the number of a tile that has such entries.
pub(super) fn picture(
    dots: &[Dot],
    anchor: (i32, i32),
    flips: usize,
    palette: u8,
    entry: impl Fn(u8) -> u8,
    share: impl FnMut([u8; 64]) -> u8,
) -> TilePicture {
    let Some(area) = hull(dots) else { return TilePicture::default() };
    let (columns, rows) = ((area.width + 7) / 8, (area.height + 7) / 8);
    // The frame's own grid is kept if it takes no more tiles, so that frames stay in line.
    let start = |start: i32, size, cells| if (start & 7) + size <= 8 * cells { start & !7 } else { start };
    let (left, top) = (start(area.x, area.width, columns), start(area.y, area.height, rows));
    let mirrored = |flip, offset, cells| if flips & flip == 0 { offset } else { 8 * cells - 1 - offset };
    let mut entries = vec![[0; 64]; (columns * rows) as usize];
    for dot in dots {
        let (x, y) = (mirrored(1, dot.x - left, columns), mirrored(2, dot.y - top, rows));
        entries[(y / 8 * columns + x / 8) as usize][(y % 8 * 8 + x % 8) as usize] = entry(dot.color);
    }
    let tiles = entries.into_iter().map(share);
    let corner = |flip, offset: i32, cells| if flips & flip == 0 { offset } else { -offset - 8 * cells };
    TilePicture {
        corner: (corner(1, left - anchor.0, columns), corner(2, top - anchor.1, rows)),
        columns: columns as usize,
        tiles: tiles.collect(),
        palette,
        colors: [CLEAR; 3],
    }
}
