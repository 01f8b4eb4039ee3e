//! Turning drawings into metasprites, which share four palettes and one pattern table.

use super::baking::{Baking, Variant};
use super::colors::{ColorSet, members, set_of};
use super::cutting::{self, Dot, MAX_SPRITES, Piece, hull};
use super::image::{MISMATCH, Rect, Refusal, Result, TOO_MANY_TILES, UNSHOWABLE};
use super::palettes::{Palettes, Swatches};
use super::sheet::{Sequence, check_count, check_steps};
use super::tiles::{FLIP_HORIZONTAL, FLIP_VERTICAL, TABLE_TILES, Table, Tile};
use super::{BackEnds, Clip, CollisionBox, Component, Pose, SpriteSheet};
use indexmap::{IndexMap, IndexSet};

const SPRITES_PER_LINE: usize = 8;
const BEHIND: u8 = 0x20;

/// The frames and animations of one file.
pub struct Figure {
    pub name: String,
    pub drawings: Vec<Drawing>,
    pub sequences: Vec<Sequence>,
    /// Palettes that the program loads itself. Without them the figure has a share in the common ones.
    pub palettes: Option<Palettes>,
    /// The same in the SNES's own colours.
    pub swatches: Option<Swatches>,
    /// As `Picture` has it.
    pub exact: Vec<u16>,
    /// Whether it is to be streamed even if it fits.
    pub is_streamed: bool,
    pub baking: Baking,
    pub back_ends: BackEnds,
}

pub struct Drawing {
    pub shape: Shape,
    /// The point that the program positions, and that flips turn about.
    pub anchor: (i32, i32),
    /// Without one, the box around the pixels.
    pub hit_box: Option<Rect>,
    pub duration: u32,
    /// What messages call it, and where it is if it comes from a picture.
    pub label: String,
    pub area: Option<Rect>,
}

pub enum Shape {
    Whole(Vec<Dot>),
    /// As the artist has cut it.
    Cut(Vec<Piece>),
}

pub struct Sprites {
    pub sheets: Vec<SpriteSheet>,
    pub table: Table,
    pub palettes: Palettes,
}

#[derive(Clone, Copy)]
enum Thrift {
    Sprites,
    Tiles,
}

/// Adds to the tiles and colours of the sprites' tile sets. A refusal comes with the index of its figure.
pub fn convert(figures: &[Figure], tiles: &Table, colors: &Palettes) -> std::result::Result<Sprites, (usize, Refusal)> {
    let palettes = common_palettes(figures, colors)?;
    let attempt = |thrift| {
        let mut table = tiles.clone();
        let sheets = figures.iter().enumerate().map(|(index, figure)| {
            let palettes = figure.palettes.unwrap_or(palettes);
            figure.convert(&mut Cutter { table: &mut table, palettes, thrift }).map_err(|refusal| (index, refusal))
        });
        Ok(Sprites { sheets: sheets.collect::<std::result::Result<_, _>>()?, table, palettes })
    };
    attempt(Thrift::Sprites).or_else(|fault: (usize, Refusal)| match fault.1.code {
        TOO_MANY_TILES => attempt(Thrift::Tiles),
        _ => Err(fault),
    })
}

pub fn too_many_sprites(label: &str) -> Refusal {
    let message = format!("{label} needs more than the NES's {MAX_SPRITES} sprites");
    Refusal::new(UNSHOWABLE, message, "make it smaller; if the picture holds several frames, give their `frame-size`")
}

pub(super) fn colors(dots: &[Dot]) -> ColorSet {
    set_of(dots.iter().map(|dot| dot.color))
}

pub(super) fn list(colors: ColorSet) -> String {
    members(colors).map(|color| format!("${color:02X}")).collect::<Vec<_>>().join(" ")
}

/// Every colour gets a place. Colours that lie together share a palette if they can, which saves sprites.
fn common_palettes(figures: &[Figure], start: &Palettes) -> std::result::Result<Palettes, (usize, Refusal)> {
    let (mut needed, mut wanted) = (Vec::new(), Vec::new());
    let shares = |figure: &Figure| figure.palettes.is_none() && figure.back_ends != BackEnds::Tiles;
    for (index, figure) in figures.iter().enumerate().filter(|(_, figure)| shares(figure)) {
        for drawing in figure.used().filter_map(|number| figure.drawings.get(number)) {
            let before = needed.len();
            for set in drawing.needed_colors() {
                if !needed.contains(&set) {
                    needed.push(set);
                }
            }
            if needed.len() > before && start.fitting(&needed).is_none() {
                let all = |sets: &[ColorSet]| list(sets.iter().fold(0, |all, set| all | set));
                let (label, new, old) = (&drawing.label, all(&needed[before..]), all(&needed[..before]));
                let message = format!("the four sprite palettes have no room for the colours of {label}: {new}");
                let taken = if before == 0 { String::new() } else { format!(", and earlier frames use {old}") };
                let hint = format!("all sprites share 12 colours{taken}; use fewer, or give these their own `palette`");
                return Err((index, Refusal::new(UNSHOWABLE, message, hint).marking(drawing.area)));
            }
            wanted.extend(drawing.neighbouring_colors());
        }
    }
    Ok(start.fitting_most(&needed, wanted.into_iter()).unwrap_or(*start))
}

impl Drawing {
    pub fn is_blank(&self) -> bool {
        match &self.shape {
            Shape::Whole(dots) => dots.is_empty(),
            Shape::Cut(pieces) => pieces.is_empty(),
        }
    }

    /// Its opaque pixels, hidden ones included.
    pub fn size(&self) -> usize {
        match &self.shape {
            Shape::Whole(dots) => dots.len(),
            Shape::Cut(pieces) => pieces.iter().map(|piece| piece.dots.len()).sum(),
        }
    }

    /// Where pieces overlap, the one in front comes last.
    pub(super) fn dots(&self) -> Vec<Dot> {
        match &self.shape {
            Shape::Whole(dots) => dots.clone(),
            Shape::Cut(pieces) => pieces.iter().rev().flat_map(|piece| &piece.dots).copied().collect(),
        }
    }

    /// A frame that no pose could hold is refused before larger variants of it are baked.
    pub(super) fn dots_in_reach(&self) -> Result<Vec<Dot>> {
        let dots = self.dots();
        hull(&dots).map(|outline| self.relative(outline)).transpose().map(|_| dots)
    }

    /// Sets that must each lie in one palette.
    fn needed_colors(&self) -> Vec<ColorSet> {
        match &self.shape {
            Shape::Whole(dots) => members(colors(dots)).map(|color| set_of([color])).collect(),
            Shape::Cut(pieces) => pieces.iter().map(|piece| colors(&piece.dots)).collect(),
        }
    }

    /// The colours of each square of the grid, or of the whole if one palette can hold them.
    fn neighbouring_colors(&self) -> Vec<ColorSet> {
        let Shape::Whole(dots) = &self.shape else { return Vec::new() };
        let (all, mut squares) = (colors(dots), IndexMap::<_, ColorSet>::new());
        dots.iter().for_each(|dot| *squares.entry((dot.x >> 3, dot.y >> 3)).or_default() |= set_of([dot.color]));
        squares.into_values().map(|set| if all.count_ones() <= 3 { all } else { set }).collect()
    }

    pub(super) fn refusal(&self, cause: String, hint: &str) -> Refusal {
        Refusal::new(UNSHOWABLE, format!("{} {cause}", self.label), hint).marking(self.area)
    }

    /// Its boxes, with no hardware sprites.
    pub(super) fn bare_pose(&self) -> Result<Pose> {
        let relative = |area: Option<Rect>| {
            area.filter(|area| area.width > 0).map_or(Ok(CollisionBox::default()), |area| self.relative(area))
        };
        let outline = hull(&self.dots());
        Ok(Pose { components: Vec::new(), hit_box: relative(self.hit_box.or(outline))?, outline: relative(outline)? })
    }

    /// A box measured from the anchor. Its offsets must be signed bytes, flipped or not.
    pub(super) fn relative(&self, area: Rect) -> Result<CollisionBox> {
        let axis = |start: i32, anchor: i32, size: i32| {
            let start = i8::try_from(start - anchor).ok().filter(|start| i32::from(*start) + size <= 128)?;
            Some((start, u8::try_from(size).ok()?))
        };
        let axes = axis(area.x, self.anchor.0, area.width).zip(axis(area.y, self.anchor.1, area.height));
        let far =
            || self.refusal("reaches over 128 pixels from its anchor".into(), "move the anchor, or shrink the frame");
        axes.map(|((x, width), (y, height))| CollisionBox { x, y, width, height }).ok_or_else(far)
    }
}

impl Figure {
    fn used(&self) -> impl Iterator<Item = usize> {
        self.sequences.iter().flat_map(|sequence| &sequence.frames).copied().collect::<IndexSet<_>>().into_iter()
    }

    /// The drawings in use, in the order of the sheet's poses.
    pub(super) fn used_drawings(&self) -> Result<Vec<&Drawing>> {
        let drawing = |number| {
            let message = format!("an animation has frame {number}, and there are {}", self.drawings.len());
            self.drawings.get(number).ok_or_else(|| Refusal::new(MISMATCH, message, "frames are numbered from 0"))
        };
        check_count(self.used().count() * self.baking.count())?;
        let drawings = self.used().map(drawing).collect::<Result<_>>()?;
        // Cutting takes long, so the animations' faults come first.
        self.clips().map(|_| drawings)
    }

    fn convert(&self, cutter: &mut Cutter) -> Result<SpriteSheet> {
        let mut poses: Vec<Pose> = Vec::new();
        for drawing in self.used_drawings()? {
            for variant in self.baking.variants() {
                poses.push(match variant {
                    _ if self.back_ends == BackEnds::Tiles => variant.apply(drawing, Drawing::bare_pose)?,
                    Variant { turn: 128.., .. } => poses[poses.len() - self.baking.rotations / 2].upside_down(),
                    _ => variant.apply(drawing, |drawing| cutter.pose(drawing))?,
                });
            }
        }
        self.sheet(poses)
    }

    pub(super) fn sheet(&self, poses: Vec<Pose>) -> Result<SpriteSheet> {
        let Self { name, baking, back_ends, .. } = self;
        let (name, baking, pictures) = (name.clone(), baking.clone(), Vec::new());
        Ok(SpriteSheet {
            name,
            clips: self.clips()?,
            poses,
            baking,
            back_ends: *back_ends,
            pictures,
            streamed: Vec::new(),
        })
    }

    fn clips(&self) -> Result<Vec<Clip>> {
        let first_poses: IndexMap<_, _> = self.used().zip((0..).step_by(self.baking.count())).collect();
        let (mut clips, mut names) = (Vec::new(), IndexSet::new());
        for Sequence { name, frames: numbers, looping, duration } in &self.sequences {
            let mut steps = Vec::new();
            for number in numbers {
                // A timer is a byte, so a longer wait takes several steps.
                let total = duration.unwrap_or(self.drawings[*number].duration);
                let parts = (0..total).step_by(255).map(|done| (total - done).min(255) as u8);
                steps.extend(parts.map(|duration| (first_poses[number], duration)));
                check_steps(name, steps.len())?;
            }
            let mut symbols = [name.clone()].into_iter().chain((0..steps.len()).map(|step| format!("{name}_{step}")));
            if let Some(twice) = symbols.find(|symbol| !names.insert(symbol.to_lowercase())) {
                let message = format!("two animations or frames would be named `{}.{twice}`", self.name);
                return Err(Refusal::new(MISMATCH, message, "rename one; the frames of `walk` are `walk_0` and so on"));
            }
            check_count(names.len() - clips.len() - 1)?;
            clips.push(Clip { name: name.clone(), looping: *looping, steps });
        }
        Ok(clips)
    }
}

impl Pose {
    /// After half a turn, which takes no new tiles.
    pub(super) fn upside_down(&self) -> Self {
        let opposite = |start: i8, size: u8| (-i32::from(start) - i32::from(size)) as i8;
        let turned =
            |it: CollisionBox| CollisionBox { x: opposite(it.x, it.width), y: opposite(it.y, it.height), ..it };
        let components = self.components.iter().map(|&Component { x, y, tile, attributes }| Component {
            x: opposite(x, 8),
            y: opposite(y, 8),
            tile,
            attributes: attributes ^ FLIP_HORIZONTAL ^ FLIP_VERTICAL,
        });
        Self { components: components.collect(), hit_box: turned(self.hit_box), outline: turned(self.outline) }
    }
}

struct Cutter<'a> {
    table: &'a mut Table,
    palettes: Palettes,
    thrift: Thrift,
}

impl Cutter<'_> {
    fn pose(&mut self, drawing: &Drawing) -> Result<Pose> {
        if let Some(stray) = drawing.needed_colors().into_iter().find(|set| self.palettes.holding(*set).is_none()) {
            let cause = format!("has colours that its palettes lack: {}", list(stray));
            return Err(drawing.refusal(cause, "add them to its `palette`, or leave that out"));
        }
        let pieces = match &drawing.shape {
            Shape::Whole(dots) => self.cut(dots, drawing)?,
            Shape::Cut(pieces) => pieces.clone(),
        };
        let mut components = Vec::new();
        for piece in &pieces {
            let (tile, attributes) = self.encode(piece);
            let (number, flips) = self.table.find_flipped(&tile).unwrap_or_else(|| (self.table.push(tile), 0));
            if number >= TABLE_TILES {
                let message = format!("{} brings the sprites to over {TABLE_TILES} different tiles", drawing.label);
                let hint = "use fewer or smaller frames, or bake fewer; mirror images take no tiles. \
                    Only the SNES streams sprites: `snes-file` can name a larger sheet for it";
                return Err(Refusal::new(TOO_MANY_TILES, message, hint).marking(drawing.area));
            }
            let CollisionBox { x, y, .. } = drawing.relative(Rect::square(piece.x, piece.y, 8))?;
            components.push(Component { x, y, tile: number as u8, attributes: attributes | flips });
        }
        Ok(Pose { components, ..drawing.bare_pose()? })
    }

    fn cut(&self, dots: &[Dot], drawing: &Drawing) -> Result<Vec<Piece>> {
        let cuts = cutting::on_grid(dots, &self.palettes).into_iter().chain(cutting::in_strips(dots, &self.palettes));
        let best = cuts.enumerate().min_by_key(|(order, pieces)| {
            let tiles = pieces.iter().map(|piece| self.encode(piece).0);
            let mut new = Table::default();
            for tile in tiles.filter(|tile| self.table.find_flipped(tile).is_none()) {
                new.find_flipped(&tile).is_none().then(|| new.push(tile));
            }
            let costs = match self.thrift {
                Thrift::Sprites => (pieces.len(), new.tiles.len()),
                Thrift::Tiles => (usize::from(*order > 0), new.tiles.len()),
            };
            (widest_line(pieces).max(SPRITES_PER_LINE), costs)
        });
        let (_, pieces) = best.ok_or_else(|| too_many_sprites(&drawing.label).marking(drawing.area))?;
        match widest_line(&pieces) {
            ..=SPRITES_PER_LINE => Ok(pieces),
            count => Err(drawing.refusal(
                format!("needs {count} sprites on one line, and the NES shows {SPRITES_PER_LINE}"),
                "make it narrower or use fewer colours; if the picture holds several frames, give their `frame-size`",
            )),
        }
    }

    /// A piece's tile and attributes.
    fn encode(&self, piece: &Piece) -> (Tile, u8) {
        let (number, mut tile) = (self.palettes.holding(colors(&piece.dots)).unwrap_or(0), Tile::default());
        for dot in &piece.dots {
            let place = self.palettes.palettes[number].iter().position(|color| *color == dot.color);
            tile.draw((dot.x - piece.x, dot.y - piece.y), place.map_or(0, |place| place as u8 + 1));
        }
        (tile, number as u8 | if piece.behind { BEHIND } else { 0 })
    }
}

fn widest_line(pieces: &[Piece]) -> usize {
    let crossing = |line| pieces.iter().filter(|piece| (piece.y..piece.y + 8).contains(&line)).count();
    pieces.iter().map(|piece| crossing(piece.y)).max().unwrap_or(0)
}
