//! Cutting drawings into sprites of 16 and of 8 pixels, and choosing the sheets that are streamed.
//!
//! The sprites' tiles are 16 rows of eight cells, each of 16 by 16 pixels. All frames of a streamed sheet are cut
//! alike, so that whichever of them a slot holds, the same sprites show it whole.

use super::SnesLayer;
use super::palettes::{Palettes, SIZE, Set, set_of};
use super::tiles::{Square, TILE_BYTES, Table};
use crate::assets::colors::describe_exact;
use crate::assets::image::{Rect, Refusal, Result, TOO_MANY_TILES};
use crate::assets::layer::Sheets;
use crate::assets::sprites::{Drawing, Figure, Shape};
use crate::assets::tiles::{FLIP_HORIZONTAL, FLIP_VERTICAL};
use crate::assets::{BackEnds, CollisionBox, Component, Pose, SpriteSheet};
use indexmap::IndexMap;

/// In a component's attributes, these stand in the place of the PPU's bits of priority.
pub const LARGE: u8 = 0x10;
pub const BEHIND: u8 = 0x20;
const ROW_CELLS: usize = 8;
const CELLS: usize = 128;
/// A frame must arrive in one vblank.
const MOST_STREAMED_CELLS: usize = 32;

/// The bytes of a streamed frame that follow the others a row of tiles further on, and the cells that it takes.
pub fn frame_size(frame: &[u8]) -> (usize, usize) {
    let cells = frame.len() / (4 * TILE_BYTES);
    (cells % ROW_CELLS * 2 * TILE_BYTES, cells)
}

fn first_tile(cell: usize) -> usize {
    cell / ROW_CELLS * 32 + cell % ROW_CELLS * 2
}

/// Its place from the anchor, and its colour.
type Pixel = ((i32, i32), u16);

/// A pose before it is cut.
struct Sketch<'a> {
    drawing: &'a Drawing,
    pose: Pose,
    dots: Vec<Pixel>,
    is_behind: bool,
    /// The earlier pose that this one is, upside down.
    opposite: Option<usize>,
}

/// The pixels of each square of a grid of 16, by its corner.
type Cut = IndexMap<(i32, i32), Vec<Pixel>>;

impl Sketch<'_> {
    fn cut(&self, (left, top): (i32, i32)) -> Cut {
        let mut cut = Cut::new();
        for &dot @ ((x, y), _) in &self.dots {
            cut.entry((left + ((x - left) & !15), top + ((y - top) & !15))).or_default().push(dot);
        }
        cut
    }

    fn corner(&self) -> (i32, i32) {
        (self.pose.outline.x.into(), self.pose.outline.y.into())
    }

    fn component(&self, (x, y): (i32, i32), side: i32, tile: usize, attributes: u8) -> Result<Component> {
        let (left, top) = self.drawing.anchor;
        let CollisionBox { x, y, .. } = self.drawing.relative(Rect::square(left + x, top + y, side))?;
        let flags = (u8::from(side == 16) * LARGE) | (u8::from(self.is_behind) * BEHIND);
        Ok(Component { x, y, tile: tile as u8, attributes: attributes | flags | (tile >> 8 & 1) as u8 })
    }

    fn palette(&self, palettes: &Palettes, set: &Set) -> Result<usize> {
        palettes.holding(set).ok_or_else(|| {
            let cause = format!("has a part whose colours no sprite palette holds: {}", describe_exact(set));
            self.drawing
                .refusal(cause, "a square of 16 by 16 pixels has 15 colours, and all sprites share 8 such palettes")
        })
    }
}

fn colors(dots: &[Pixel]) -> Set {
    set_of(dots.iter().map(|(_, color)| *color))
}

fn paint(dots: &[Pixel], (left, top): (i32, i32), side: i32, entry: impl Fn(u16) -> u8) -> Square {
    let mut square = Square::blank(side as usize);
    dots.iter().for_each(|&((x, y), color)| square.0[((y - top) * side + x - left) as usize] = entry(color));
    square
}

/// A figure's poses, and what they take.
struct Sheet<'a> {
    figure: &'a Figure,
    sketches: Vec<Sketch<'a>>,
    /// The palettes that the program loads itself.
    given: Option<Palettes>,
    is_streamed: bool,
}

impl Sheet<'_> {
    fn cuts(&self) -> Vec<Cut> {
        let corners = self.sketches.iter().filter(|sketch| !sketch.dots.is_empty()).map(Sketch::corner);
        let shared = corners.reduce(|one, other| (one.0.min(other.0), one.1.min(other.1))).filter(|_| self.is_streamed);
        self.sketches.iter().map(|sketch| sketch.cut(shared.unwrap_or(sketch.corner()))).collect()
    }

    /// The colours that each square of a streamed sheet has in any frame.
    fn places(cuts: &[Cut]) -> IndexMap<(i32, i32), Set> {
        let mut places = IndexMap::<_, Set>::new();
        for (corner, dots) in cuts.iter().flatten() {
            let set = places.entry(*corner).or_default();
            *set = set_of(set.iter().copied().chain(colors(dots)));
        }
        places.sort_by_key(|&(x, y), _| (y, x));
        places
    }

    /// All its colours, if one palette can hold them, and else those of each part.
    fn sets(&self) -> Vec<Set> {
        let all = set_of(self.sketches.iter().flat_map(|sketch| colors(&sketch.dots)));
        match () {
            _ if all.len() <= SIZE => vec![all],
            _ if self.is_streamed => Self::places(&self.cuts()).into_values().collect(),
            _ => self.cuts().iter().flat_map(|cut| cut.values()).map(|dots| colors(dots)).collect(),
        }
    }

    /// The palettes in which to look first: the one that holds all of it, so that `SetPalette` changes it as a whole.
    fn palettes(&self, common: &Palettes) -> Palettes {
        let mut palettes = self.given.clone().unwrap_or(common.clone());
        if let [all] = &self.sets()[..]
            && let Some(own) =
                palettes.palettes.iter().position(|own| set_of(own.clone()) == *all).or(palettes.holding(all))
        {
            palettes.palettes[..own].fill(Vec::new());
        }
        palettes
    }

    fn resident_poses(&self, palettes: &Palettes, shelf: &mut Shelf) -> Result<Vec<Pose>> {
        let mut poses: Vec<Pose> = Vec::new();
        for (sketch, cut) in self.sketches.iter().zip(self.cuts()) {
            if let Some(opposite) = sketch.opposite {
                poses.push(upside_down(&poses[opposite]));
                continue;
            }
            let components =
                cut.iter().flat_map(|(&corner, dots)| parts(corner, dots, palettes)).map(|(corner, side, dots)| {
                    let palette = sketch.palette(palettes, &colors(&dots))?;
                    let (tile, flips) = shelf.share(paint(&dots, corner, side, |color| palettes.entry(palette, color)));
                    sketch.component(corner, side, tile, (palette as u8) << 1 | flips)
                });
            poses.push(Pose { components: components.collect::<Result<_>>()?, ..sketch.pose.clone() });
        }
        Ok(poses)
    }

    /// Also gives each pose's tiles, as they lie in a slot.
    fn streamed_poses(&self, palettes: &Palettes) -> Result<(Vec<Pose>, Vec<Vec<u8>>)> {
        let (cuts, first) = (self.cuts(), &self.sketches[0]);
        let places = Self::places(&cuts);
        if places.len() > MOST_STREAMED_CELLS {
            let message = format!(
                "it must be streamed, and its frames cover {} squares of 16 by 16 pixels, where a vblank moves {MOST_STREAMED_CELLS}",
                places.len()
            );
            return Err(Refusal::new(TOO_MANY_TILES, message, "make it a rig of several smaller sheets"));
        }
        let numbers = places.values().map(|set| first.palette(palettes, set)).collect::<Result<Vec<_>>>()?;
        let parts = || places.keys().zip(&numbers).enumerate();
        let components = parts()
            .map(|(cell, (corner, palette))| first.component(*corner, 16, first_tile(cell), (*palette as u8) << 1));
        let components = components.collect::<Result<Vec<_>>>()?;
        let frames = cuts.iter().map(|cut| {
            let squares = parts().map(|(_, (corner, &palette))| {
                paint(cut.get(corner).map_or(&[], |dots| dots), *corner, 16, |color| palettes.entry(palette, color))
            });
            let line = |cells: &[Square], row| {
                cells.iter().flat_map(|it| [it.tile(0, row), it.tile(1, row)]).flatten().collect::<Vec<_>>()
            };
            squares
                .collect::<Vec<_>>()
                .chunks(ROW_CELLS)
                .flat_map(|cells| [line(cells, 0), line(cells, 1)])
                .flatten()
                .collect()
        });
        let poses = self.sketches.iter().map(|sketch| Pose { components: components.clone(), ..sketch.pose.clone() });
        Ok((poses.collect(), frames.collect()))
    }
}

/// The sprites that show a square's pixels, as corners, sides and pixels. Colours that no one palette has take several.
fn parts(corner: (i32, i32), dots: &[Pixel], palettes: &Palettes) -> Vec<((i32, i32), i32, Vec<Pixel>)> {
    let (is_whole, mut layers) = (palettes.holding(&colors(dots)).is_some(), IndexMap::<_, Vec<_>>::new());
    for dot in dots {
        layers.entry(if is_whole { None } else { palettes.holding(&[dot.1]) }).or_default().push(*dot);
    }
    let part = |dots: Vec<Pixel>| match Rect::around(dots.iter().map(|(place, _)| *place)) {
        Some(Rect { x, y, width: ..=8, height: ..=8 }) => ((x, y), 8, dots),
        _ => (corner, 16, dots),
    };
    layers.into_values().map(part).collect()
}

/// After half a turn, which takes no new tiles.
fn upside_down(pose: &Pose) -> Pose {
    let components = pose.components.iter().map(|&Component { x, y, tile, attributes }| {
        let opposite = |start: i8| (-i32::from(start) - if attributes & LARGE == 0 { 8 } else { 16 }) as i8;
        Component { x: opposite(x), y: opposite(y), tile, attributes: attributes ^ FLIP_HORIZONTAL ^ FLIP_VERTICAL }
    });
    Pose { components: components.collect(), ..pose.upside_down() }
}

/// The tiles that stay in video memory.
struct Shelf {
    table: Table,
    cells: usize,
    /// The free quarters of a cell that small sprites have begun.
    spare: Vec<usize>,
}

impl Shelf {
    fn share(&mut self, square: Square) -> (usize, u8) {
        if let Some(found) = self.table.find(&square) {
            return found;
        }
        let is_small = square.0.len() == 64;
        let number = self.spare.pop_if(|_| is_small).unwrap_or_else(|| {
            let first = first_tile(self.cells);
            self.cells += 1;
            self.spare.extend([17, 16, 1].map(|quarter| first + quarter).into_iter().filter(|_| is_small));
            first
        });
        self.table.put(number, square);
        (number, 0)
    }
}

impl SnesLayer {
    pub(super) fn convert_figures(&mut self, figures: &[Figure]) -> Sheets {
        let sheets =
            figures.iter().enumerate().map(|(index, figure)| self.sheet(figure).map_err(|fault| (index, fault)));
        let mut sheets = sheets.collect::<std::result::Result<Vec<_>, _>>()?;
        let mut sizes = Vec::new();
        loop {
            let (common, mut converted) = (self.common_palettes(&sheets), Vec::new());
            let cells = self.table.tiles.len().div_ceil(32) * ROW_CELLS;
            let mut shelf = Shelf { table: self.table.clone(), cells, spare: Vec::new() };
            for (index, sheet) in sheets.iter().enumerate() {
                let before = shelf.cells;
                converted.push(sheet.convert(&common, &mut shelf).map_err(|fault| (index, fault))?);
                sizes.extend((shelf.cells > before).then_some((shelf.cells - before, index)));
            }
            let is_streaming = sheets.iter().any(|sheet| sheet.is_streamed);
            if shelf.cells <= if is_streaming { CELLS / 2 } else { CELLS } {
                self.table = shelf.table;
                return Ok((converted, common.colors()));
            }
            // The largest are streamed, until half of the memory is left for their slots.
            sizes.sort_unstable();
            while let Some((size, index)) = sizes.pop_if(|_| shelf.cells > CELLS / 2) {
                sheets[index].is_streamed = true;
                shelf.cells -= size;
            }
            sizes.clear();
        }
    }

    fn sheet<'a>(&self, figure: &'a Figure) -> Result<Sheet<'a>> {
        let mut sketches = Vec::new();
        for drawing in figure.used_drawings()? {
            let is_behind = matches!(&drawing.shape, Shape::Cut(pieces) if pieces.iter().all(|piece| piece.behind));
            for variant in figure.baking.variants() {
                let (pose, mut dots) = variant.apply(drawing, |baked| (baked.bare_pose(), baked.dots()));
                dots.retain(|_| figure.back_ends != BackEnds::Tiles);
                let (left, top) = drawing.anchor;
                let dots = dots
                    .iter()
                    .filter_map(|it| Some(((it.x - left, it.y - top), self.color(&figure.exact, it.color)?)));
                let opposite = (variant.turn >= 128).then(|| sketches.len() - figure.baking.rotations / 2);
                sketches.push(Sketch { drawing, pose: pose?, dots: dots.collect(), is_behind, opposite });
            }
        }
        let is_streamed = figure.is_streamed && sketches.iter().any(|sketch| !sketch.dots.is_empty());
        Ok(Sheet { figure, sketches, given: self.named(figure.palettes, figure.swatches), is_streamed })
    }

    fn common_palettes(&self, sheets: &[Sheet]) -> Palettes {
        let sets: Vec<_> = sheets.iter().filter(|sheet| sheet.given.is_none()).flat_map(Sheet::sets).collect();
        let palettes = self.reserved.spreading(&sets).unwrap_or_else(|| self.reserved.fitting(&sets));
        // A colour that has any place can be drawn by a second sprite.
        let homeless = sets.iter().filter(|set| palettes.holding(set).is_none()).flatten().map(|color| vec![*color]);
        palettes.fitting(&homeless.collect::<Vec<_>>())
    }
}

impl Sheet<'_> {
    fn convert(&self, common: &Palettes, shelf: &mut Shelf) -> Result<SpriteSheet> {
        let palettes = self.palettes(common);
        let (poses, streamed) = match self.is_streamed {
            true => self.streamed_poses(&palettes)?,
            false => (self.resident_poses(&palettes, shelf)?, Vec::new()),
        };
        Ok(SpriteSheet { streamed, ..self.figure.sheet(poses)? })
    }
}
