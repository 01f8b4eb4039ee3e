//! Turning pictures and maps into screens and tile sets, which share one pattern table.

use super::colors::{BLACK, CLEAR, ColorSet, Picture, members, set_of};
use super::image::{MISMATCH, Rect, Refusal, Result, TOO_LARGE, TOO_MANY_TILES, UNSHOWABLE};
use super::palettes::{Colors, Palettes};
use super::tiles::{TABLE_TILES, Table, Tile};
use super::{ATTRIBUTE_BYTES, COLUMNS, ROWS, pack};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

const WIDTH: i32 = 8 * COLUMNS as i32;
const HEIGHT: i32 = 8 * ROWS as i32;
/// The side of the square that has one palette, on a screen and in a tile set.
const SCREEN_CELL: i32 = 16;
const TILE_CELL: i32 = 8;
/// How many new tiles an earlier screen's backdrop must save, to be chosen over a picture's commonest colour.
const BACKDROP_SAVING: usize = 4;
/// A tile set may end in many blank tiles.
const MAX_TILE_PLACES: usize = 4096;
const MAX_SCREENS: usize = 256;
const ORDERS: [[u8; 3]; 6] = [[1, 2, 3], [1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1]];

/// Tiles in rows, each with the number of its palette.
pub struct Map {
    pub columns: usize,
    pub cells: Vec<(Tile, u8)>,
    pub palettes: Palettes,
}

#[derive(Clone, Debug)]
pub struct Screen {
    /// As the console's runtime reads it. On the NES, the nametable and its attributes, compressed.
    pub packed: Vec<u8>,
    /// The nametable alone, as it is.
    pub tiles: Vec<u8>,
    pub palettes: Colors,
}

/// The screens of one file, row by row.
#[derive(Clone, Debug)]
pub struct Screens {
    pub columns: usize,
    pub screens: Vec<Screen>,
}

/// Tiles with consecutive numbers.
#[derive(Clone, Debug, Default)]
pub struct TileSet {
    pub first: usize,
    pub count: usize,
    /// Of a picture: its palettes, and which of them each tile wants.
    pub colors: Option<(Colors, Vec<u8>)>,
    /// Of a stream: the tiles of each frame, as the console has them.
    pub frames: Vec<Vec<u8>>,
    pub for_sprites: bool,
}

/// What the user has settled about a picture's colours.
#[derive(Clone, Copy, Default)]
pub struct Coloring {
    pub backdrop: Option<u8>,
    pub palettes: Option<Palettes>,
    pub swatches: Option<super::palettes::Swatches>,
}

/// Takes the tile sets first, then the screens.
pub struct Background {
    pub table: Table,
    /// The colours of the tile sets. Each screen keeps them in their places if it has room.
    pub reserved: Palettes,
    backdrops: ColorSet,
}

impl Background {
    pub fn add_tiles(&mut self, tiles: &[Tile]) -> Result<TileSet> {
        // Video memory starts as zeros, so tile 0 is blank unless there is no room for that.
        if self.table.tiles.is_empty() && tiles.len() < TABLE_TILES && tiles.first() != Some(&Tile::default()) {
            self.table.push(Tile::default());
        }
        let first = self.table.tiles.len();
        tiles.iter().for_each(|tile| _ = self.table.push(*tile));
        self.check_room(Vec::new())?;
        Ok(TileSet { first, count: tiles.len(), ..TileSet::default() })
    }

    pub fn add_tile_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<TileSet> {
        check_tile_picture(picture)?;
        let map = self.convert(picture, picture.image.area(), TILE_CELL, coloring)?;
        self.reserve(&map, coloring);
        let (tiles, numbers): (Vec<_>, Vec<_>) = map.cells.into_iter().unzip();
        let tiles = without_blank_end(&tiles);
        Ok(TileSet {
            colors: Some((Colors::Nes(map.palettes), numbers[..tiles.len()].into())),
            ..self.add_tiles(tiles)?
        })
    }

    /// All the frames have one palette, since a frame changes no attributes.
    pub fn add_tile_frames(&mut self, picture: &Picture, frames: &[Rect], coloring: Coloring) -> Result<TileSet> {
        let area = picture.image.area();
        let map = self.convert(picture, area, area.width.max(area.height).max(2 * SCREEN_CELL), coloring)?;
        self.reserve(&map, coloring);
        let tiles = |frame: &Rect| {
            frame.cells(8, 8).filter_map(|it| map.cell(it.x as usize / 8, it.y as usize / 8)).map(|it| it.0).collect()
        };
        let frames: Vec<Vec<Tile>> = frames.iter().map(tiles).collect();
        self.table.share(Tile::default());
        // Nothing else may share tiles that change.
        let (first, count) = (self.table.tiles.len(), frames[0].len());
        self.table.tiles.extend(&frames[0]);
        let colors = Some((Colors::Nes(map.palettes), vec![map.cells[0].1; count]));
        let frames = frames.iter().map(|tiles| tiles.iter().flat_map(|tile| tile.0).collect()).collect();
        self.check_room(Vec::new()).map(|()| TileSet { first, count, colors, frames, for_sprites: false })
    }

    fn reserve(&mut self, map: &Map, coloring: Coloring) {
        if coloring.palettes.is_none() && keeps(&map.palettes, &self.reserved) {
            let backdrop = if map.palettes.backdrop == CLEAR { self.reserved.backdrop } else { map.palettes.backdrop };
            self.reserved = Palettes { backdrop, ..map.palettes };
        }
    }

    pub fn add_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<Screens> {
        let (columns, areas) = screen_areas(picture)?;
        let mut screens = Vec::new();
        for area in areas {
            let map = self.convert(picture, area, SCREEN_CELL, coloring)?;
            self.backdrops |= set_of([map.palettes.backdrop]);
            screens.push(self.store(&map, 0, 0));
            let lost = |(_, (tile, _)): &(Rect, &(Tile, u8))| self.table.find(tile) >= Some(TABLE_TILES);
            self.check_room(area.cells(8, 8).zip(&map.cells).filter(lost).map(|(place, _)| place).collect())?;
        }
        Ok(Screens { columns, screens })
    }

    /// A picture of any size with one set of palettes. Returns each tile's number and palette, row by row.
    pub fn add_map_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<(Vec<(u8, u8)>, Palettes)> {
        let area = picture.image.area();
        let map = self.convert(picture, area, SCREEN_CELL, coloring)?;
        let numbers: Vec<_> = map.cells.iter().map(|&(tile, palette)| (self.table.share(tile), palette)).collect();
        let lost = area.cells(8, 8).zip(&numbers).filter(|(_, (number, _))| *number >= TABLE_TILES);
        self.check_room(lost.map(|(place, _)| place).collect())?;
        Ok((numbers.into_iter().map(|(number, palette)| (number as u8, palette)).collect(), map.palettes))
    }

    pub fn add_map(&mut self, map: &Map) -> Result<Screens> {
        let (columns, corners) = map.screen_corners()?;
        let screens = corners.into_iter().map(|(left, top)| self.store(map, left, top)).collect();
        self.check_room(Vec::new())?;
        Ok(Screens { columns, screens })
    }

    fn store(&mut self, map: &Map, left: usize, top: usize) -> Screen {
        if self.table.tiles.is_empty() {
            self.table.push(Tile::default());
        }
        let (mut bytes, mut attributes) = (Vec::new(), [0; ATTRIBUTE_BYTES]);
        for (row, column) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
            let (tile, palette) = map.cell(left + column, top + row).unwrap_or_default();
            bytes.push(self.table.share(tile) as u8);
            attributes[row / 4 * 8 + column / 4] |= palette << attribute_shift(column, row);
        }
        Screen {
            packed: pack::pack(&[&bytes[..], &attributes].concat()),
            tiles: bytes,
            palettes: Colors::Nes(map.palettes),
        }
    }

    pub(super) fn check_room(&self, lost: Vec<Rect>) -> Result<()> {
        let needed = self.table.tiles.len();
        if needed <= TABLE_TILES {
            return Ok(());
        }
        let message = format!("it brings its pattern table to {needed} tiles, and {TABLE_TILES} fit");
        let hint = "screens and tile sets share their tiles: repeat more of them, on the grid of 8 by 8 pixels";
        Err(Refusal::new(TOO_MANY_TILES, message, hint).marking(lost))
    }

    /// Chooses the backdrop and palettes of part of a picture, and cuts it into tiles.
    fn convert(&self, picture: &Picture, area: Rect, side: i32, coloring: Coloring) -> Result<Map> {
        let part = Part::new(picture, area, side);
        let given = coloring.palettes.map(|fixed| fixed.backdrop).or(coloring.backdrop);
        let backdrops = given.map_or_else(|| self.backdrops_for(&part), |given| vec![given]);
        let fit = |start: Palettes, &backdrop: &u8| {
            Some(Palettes { backdrop, ..start.fitting(&part.sets(backdrop).collect::<Vec<_>>())? })
        };
        let starts = coloring.palettes.map_or(vec![self.reserved, Palettes::EMPTY], |fixed| vec![fixed]);
        let start = starts.into_iter().find(|start| backdrops.iter().any(|backdrop| fit(*start, backdrop).is_some()));
        let start = start.ok_or_else(|| part.refusal(&backdrops, coloring.palettes))?;
        let choices = backdrops.iter().filter_map(|backdrop| fit(start, backdrop)).enumerate();
        let choices = choices.filter(|(rank, choice)| *rank == 0 || set_of([choice.backdrop]) & self.backdrops != 0);
        let maps = choices.map(|(rank, palettes)| {
            let mut map = part.map(palettes);
            (self.reorder(&mut map, &start) + rank.min(1) * BACKDROP_SAVING, map)
        });
        Ok(maps.min_by_key(|(cost, _)| *cost).expect("a backdrop fits").1)
    }

    /// Best first. A tile set that spends no colour on the backdrop looks the same on every screen.
    fn backdrops_for(&self, part: &Part) -> Vec<u8> {
        let (of_tiles, shared) =
            (part.side != SCREEN_CELL, Some(self.reserved.backdrop).filter(|color| *color != CLEAR));
        if part.counts[usize::from(CLEAR)] > 0 {
            return vec![if of_tiles { CLEAR } else { shared.unwrap_or(BLACK) }];
        }
        of_tiles.then_some(CLEAR).into_iter().chain(shared).chain(part.commonest_colors()).collect()
    }

    /// Orders each palette's new colours so that the most tiles are old ones, and counts those that are not.
    fn reorder(&self, map: &mut Map, fixed: &Palettes) -> usize {
        let mut new = FxHashSet::default();
        for (number, (palette, fixed)) in (0..).zip(map.palettes.palettes.iter_mut().zip(fixed.palettes)) {
            let mut own: Vec<_> = map.cells.iter_mut().filter(|(_, palette)| *palette == number).collect();
            let tiles: FxHashSet<_> = own.iter().map(|(tile, _)| *tile).collect();
            let is_new = |tile: &Tile| self.table.find(tile).is_none() && !new.contains(tile);
            let allowed =
                |order: &[u8; 3]| (1..).zip(order).zip(fixed).all(|((old, new), color)| color == CLEAR || old == *new);
            let cost = |order: &[u8; 3]| tiles.iter().filter(|tile| is_new(&tile.recolored(*order))).count();
            let order = ORDERS.into_iter().filter(allowed).min_by_key(cost).unwrap_or(ORDERS[0]);
            own.iter_mut().for_each(|(tile, _)| *tile = tile.recolored(order));
            (*palette).into_iter().zip(order).for_each(|(color, entry)| palette[usize::from(entry) - 1] = color);
            new.extend(tiles.iter().map(|tile| tile.recolored(order)).filter(|tile| self.table.find(tile).is_none()));
        }
        new.len()
    }
}

impl Default for Background {
    fn default() -> Self {
        Self { table: Table::default(), reserved: Palettes::EMPTY, backdrops: 0 }
    }
}

impl Map {
    pub(super) fn cell(&self, column: usize, row: usize) -> Option<(Tile, u8)> {
        self.cells.get(row * self.columns + column).filter(|_| column < self.columns).copied()
    }

    /// How many screens lie side by side, and the first column and row of each.
    pub(super) fn screen_corners(&self) -> Result<(usize, Vec<(usize, usize)>)> {
        let (lefts, tops) = ((0..self.columns).step_by(COLUMNS), (0..self.cells.len() / self.columns).step_by(ROWS));
        check_screens(lefts.len() * tops.len())?;
        let corners = tops.flat_map(|top| lefts.clone().map(move |left| (left, top)));
        Ok((lefts.len(), corners.collect()))
    }
}

/// The count is that of a file, or of the project up to that file.
pub fn check_screens(count: usize) -> Result<()> {
    let message = format!("it brings the project to {count} screens or more, and the limit is {MAX_SCREENS}");
    if count <= MAX_SCREENS { Ok(()) } else { Err(Refusal::new(TOO_LARGE, message, "leave some out")) }
}

pub(super) fn check_tile_picture(picture: &Picture) -> Result<()> {
    let (width, height) = (picture.image.width, picture.image.frame_height);
    if width % 8 != 0 || height % 8 != 0 {
        let message = format!("{width} by {height} pixels are no whole number of tiles");
        return Err(Refusal::new(MISMATCH, message, "make both sides multiples of 8, with no gaps between tiles"));
    }
    if picture.image.pixels.len() > 64 * MAX_TILE_PLACES {
        let message = format!("it has places for over {MAX_TILE_PLACES} tiles, and {TABLE_TILES} fit");
        return Err(Refusal::new(TOO_MANY_TILES, message, "crop it, or list it under `[screens]`"));
    }
    Ok(())
}

/// How many screens lie side by side, and the area of each. A picture smaller than the screen stands at its top left.
pub(super) fn screen_areas(picture: &Picture) -> Result<(usize, Vec<Rect>)> {
    let (width, height) = (picture.image.width, picture.image.frame_height);
    if (width > WIDTH && width % WIDTH != 0) || (height > HEIGHT && height % HEIGHT != 0) {
        let message = format!("{width} by {height} pixels are no whole number of screens");
        return Err(Refusal::new(MISMATCH, message, format!("a screen is {WIDTH} by {HEIGHT} pixels")));
    }
    let areas = picture.image.frames().flat_map(|frame| frame.cells(width.min(WIDTH), height.min(HEIGHT)));
    let areas: Vec<_> = areas.collect();
    check_screens(areas.len()).map(|()| ((width / WIDTH).max(1) as usize, areas))
}

/// Where a tile's palette is in its attribute byte.
pub fn attribute_shift(column: usize, row: usize) -> usize {
    (column & 2) + 2 * (row & 2)
}

/// Files of tiles are padded to a round size, which need not take room.
pub fn without_blank_end(tiles: &[Tile]) -> &[Tile] {
    &tiles[..=tiles.iter().rposition(|tile| *tile != Tile::default()).unwrap_or(0)]
}

fn keeps(new: &Palettes, old: &Palettes) -> bool {
    old.entries().all(|(palette, entry, color)| new.palettes[palette][entry - 1] == color)
}

/// A screen or a tile set within a picture.
struct Part<'a> {
    picture: &'a Picture,
    area: Rect,
    side: i32,
    /// The squares that have one palette each, and their colours.
    cells: Vec<(Rect, ColorSet)>,
    counts: [u32; 256],
}

impl<'a> Part<'a> {
    fn new(picture: &'a Picture, area: Rect, side: i32) -> Self {
        let mut counts = [0; 256];
        let cells = area.cells(side, side).map(|cell| {
            let pixels = rows(picture, area, cell).flatten().copied();
            (cell, set_of(pixels.inspect(|color| counts[usize::from(*color)] += 1)))
        });
        Self { picture, area, side, cells: cells.collect(), counts }
    }

    fn commonest_colors(&self) -> Vec<u8> {
        let mut colors: Vec<_> = members(self.cells.iter().fold(0, |all, (_, set)| all | set)).collect();
        colors.sort_by_key(|color| Reverse(self.counts[usize::from(*color)]));
        colors
    }

    fn sets(&self, backdrop: u8) -> impl Iterator<Item = ColorSet> {
        self.cells.iter().map(move |(_, set)| set & !set_of([backdrop]))
    }

    fn map(&self, palettes: Palettes) -> Map {
        let numbers: Vec<_> = self.sets(palettes.backdrop).map(|set| palettes.holding(set).unwrap_or(0)).collect();
        let entries = palettes.palettes.map(|palette| {
            let mut entries = [0; 256];
            palette.into_iter().zip(1..4).rev().for_each(|(color, entry)| entries[usize::from(color)] = entry);
            (entries[usize::from(palettes.backdrop)], entries[usize::from(CLEAR)]) = (0, 0);
            entries
        });
        let across = (self.area.width + self.side - 1) / self.side;
        let cells = self.area.cells(8, 8).map(|place| {
            let cell = (place.y - self.area.y) / self.side * across + (place.x - self.area.x) / self.side;
            let (number, mut tile) = (numbers[cell as usize], Tile::default());
            for (y, row) in (0..).zip(rows(self.picture, self.area, place)) {
                (0..).zip(row).for_each(|(x, color)| tile.draw((x, y), entries[number][usize::from(*color)]));
            }
            (tile, number as u8)
        });
        Map { columns: (self.area.width as usize).div_ceil(8), cells: cells.collect(), palettes }
    }

    /// Blames the fewest cells that it can.
    fn refusal(&self, backdrops: &[u8], fixed: Option<Palettes>) -> Refusal {
        let attempts = backdrops.iter().take(4).map(|&backdrop| {
            let palettes = fixed.or_else(|| Palettes::EMPTY.fitting_most(&[], self.sets(backdrop)));
            let palettes = palettes.unwrap_or(Palettes::EMPTY);
            let cells = self.cells.iter().zip(self.sets(backdrop));
            let mut faulty: Vec<_> = cells.filter(|(_, set)| palettes.holding(*set).is_none()).collect();
            faulty.sort_by_key(|(_, set)| set.count_ones() <= 3);
            (faulty, backdrop, palettes)
        });
        let (faulty, backdrop, palettes) =
            attempts.min_by_key(|(faulty, ..)| faulty.len()).expect("a part has a pixel");
        let (&(cell, colors), others) = faulty[0];
        let (side, place, colors) = (self.side, self.picture.image.place(cell), self.picture.describe(colors));
        let backdrop = if backdrop == CLEAR { "clear pixels".into() } else { format!("the backdrop, ${backdrop:02X}") };
        let (cause, hint) = if others.count_ones() > 3 {
            ("too many colours", format!("a cell may have three colours besides {backdrop}"))
        } else {
            let list = |palette| members(set_of(palette)).map(|color| format!("${color:02X}")).collect::<Vec<_>>();
            let lists = palettes.palettes.map(|palette| list(palette).join(" ")).join(" | ");
            ("colours that no palette holds", format!("besides {backdrop}, use the colours of one palette: {lists}"))
        };
        let more =
            if faulty.len() > 1 { format!("; {} cells are at fault in all", faulty.len()) } else { String::new() };
        let message = format!("the cell of {side} by {side} pixels at {place} has {cause}: {colors}{more}");
        Refusal::new(UNSHOWABLE, message, hint).marking(faulty.iter().map(|((cell, _), _)| *cell))
    }
}

/// The rows of a cell, as far as it lies within `area`.
fn rows(picture: &Picture, area: Rect, cell: Rect) -> impl Iterator<Item = &[u8]> {
    let width = cell.width.min(area.x + area.width - cell.x) as usize;
    let lines = cell.y..(cell.y + cell.height).min(area.y + area.height);
    lines.map(move |y| &picture.image.pixels[(y * picture.image.width + cell.x) as usize..][..width])
}
