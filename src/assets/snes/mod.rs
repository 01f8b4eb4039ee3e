//! Art for the SNES: colours of 15 bits, a palette for each tile, and tiles that are stored once whatever their flips.

mod palettes;
mod sprites;
mod tiles;

pub use sprites::{BEHIND, LARGE, frame_size};
pub use tiles::{Square, TILE_BYTES};

use super::background::{Coloring, Map, Screen, Screens, TileSet, check_tile_picture, screen_areas};
use super::colors::{CLEAR, Picture, Reference, describe_exact};
use super::image::{Rect, Refusal, Result, TOO_MANY_TILES, UNSHOWABLE};
use super::layer::{Layer, Sheets};
use super::palettes::{Colors, Swatches};
use super::sprites::{Drawing, Figure};
use super::tile_sprites::{Pictures, picture};
use super::tiles::{TABLE_TILES, Tile};
use super::{BackEnds, COLUMNS, ROWS};
use indexmap::IndexMap;
use palettes::{Palettes, SIZE, Set, set_of};
use tiles::Table;

const BACKGROUND_TILES: usize = 1024;

pub struct SnesLayer {
    /// What each of the NES's colours becomes.
    nes_colors: [u16; 64],
    table: Table,
    /// The colours of the tile sets, which every screen keeps in their places.
    reserved: Palettes,
}

/// A tile with the number of its palette.
type Cell = (Square, usize);

/// The colours of an entry of `[palettes]`.
pub fn deepened(palettes: &super::palettes::Palettes, swatches: Option<Swatches>, reference: &Reference) -> Colors {
    swatches.map_or_else(|| SnesLayer::new(reference).given(palettes), Palettes::from).colors()
}

impl SnesLayer {
    pub fn new(reference: &Reference) -> Self {
        Self { nes_colors: reference.exact(), table: Table::default(), reserved: Palettes::default() }
    }

    /// `exact` is a picture's own list of colours, if it has one.
    fn color(&self, exact: &[u16], code: u8) -> Option<u16> {
        if exact.is_empty() { &self.nes_colors } else { exact }.get(usize::from(code)).copied()
    }

    fn given(&self, given: &super::palettes::Palettes) -> Palettes {
        let mut palettes = Palettes { backdrop: self.color(&[], given.backdrop), ..Palettes::default() };
        for (palette, codes) in palettes.palettes.iter_mut().zip(given.palettes) {
            *palette = codes.into_iter().map_while(|code| self.color(&[], code)).collect();
        }
        palettes
    }

    /// Those that an entry names, in either console's colours.
    fn named(&self, palettes: Option<super::palettes::Palettes>, swatches: Option<Swatches>) -> Option<Palettes> {
        swatches.map(Palettes::from).or(palettes.map(|given| self.given(&given)))
    }

    /// Cuts some areas into tiles. The tiles of each of them share a palette.
    fn convert(
        &self,
        picture: &Picture,
        groups: &[Vec<Rect>],
        backdrop: Option<u16>,
        coloring: Coloring,
    ) -> Result<(Vec<Cell>, Palettes)> {
        let given = self.named(coloring.palettes, coloring.swatches);
        let named = given.as_ref().map_or(coloring.backdrop.and_then(|code| self.color(&[], code)), |it| it.backdrop);
        let backdrop = named.or(backdrop);
        let pixels = |place: Rect| {
            let color =
                move |point| self.color(&picture.exact, picture.image.get(point)?).filter(|it| Some(*it) != backdrop);
            place.points().map(color)
        };
        let sets: Vec<Set> =
            groups.iter().map(|group| set_of(group.iter().flat_map(|it| pixels(*it)).flatten())).collect();
        let palettes = Palettes { backdrop, ..given.clone().unwrap_or_else(|| self.reserved.fitting(&sets)) };
        let (mut cells, mut faulty) = (Vec::new(), Vec::new());
        for (group, set) in groups.iter().zip(&sets) {
            let Some(number) = palettes.holding(set) else {
                faulty.push((group[0], set));
                continue;
            };
            let tile =
                |place: &Rect| Square(pixels(*place).map(|it| it.map_or(0, |it| palettes.entry(number, it))).collect());
            cells.extend(group.iter().map(|place| (tile(place), number)));
        }
        faulty.sort_by_key(|(_, set)| set.len() <= SIZE);
        let Some(&(place, set)) = faulty.first() else { return Ok((cells, palettes)) };
        let cause = if set.len() > SIZE { "too many colours" } else { "colours that no palette holds" };
        let message = format!("the tile at {} has {cause}: {}", picture.image.place(place), describe_exact(set));
        let hint = match given {
            Some(_) => "add them to its `palette`, or leave that out",
            None => {
                "a tile has 15 colours and a stream has 15 in all; a screen shares 8 such palettes with the tile sets"
            }
        };
        Err(Refusal::new(UNSHOWABLE, message, hint).marking(faulty.iter().map(|(place, _)| *place)))
    }

    /// For a screen or a map. Its backdrop is its commonest colour, unless some pixels are clear.
    fn convert_scene(&self, picture: &Picture, area: Rect, coloring: Coloring) -> Result<(Vec<Cell>, Palettes)> {
        let mut counts = [0; 256];
        area.points().for_each(|point| counts[usize::from(picture.image.get(point).unwrap_or(CLEAR))] += 1);
        let commonest =
            (0..CLEAR).max_by_key(|code| counts[usize::from(*code)]).filter(|_| counts[usize::from(CLEAR)] == 0);
        let backdrop = commonest.and_then(|code| self.color(&picture.exact, code));
        self.convert(picture, &area.cells(8, 8).map(|place| vec![place]).collect::<Vec<_>>(), backdrop, coloring)
    }

    fn add_set(&mut self, tiles: Vec<Square>) -> Result<TileSet> {
        // Video memory starts as zeros, so tile 0 is blank unless there is no room for that.
        if self.table.tiles.is_empty() && tiles.len() < TABLE_TILES && tiles.first() != Some(&Square::blank(8)) {
            self.blank_tile();
        }
        let (first, count) = (self.table.tiles.len(), tiles.len());
        tiles.into_iter().for_each(|tile| _ = self.table.push(tile));
        self.check_room(TABLE_TILES).map(|()| TileSet { first, count, ..TileSet::default() })
    }

    fn reserve(&mut self, palettes: &Palettes, coloring: Coloring) {
        if coloring.palettes.is_none() && coloring.swatches.is_none() {
            self.reserved.palettes.clone_from(&palettes.palettes);
        }
    }

    fn entry(&mut self, (tile, palette): Cell) -> u16 {
        let (number, flips) = self.table.share(tile);
        (number % BACKGROUND_TILES) as u16 | (palette as u16) << 10 | u16::from(flips) << 8
    }

    /// A screen is its 30 rows of map entries, and then its colours.
    fn store(&mut self, cell: impl Fn(usize, usize) -> Option<Cell>, palettes: &Palettes) -> Result<Screen> {
        self.blank_tile();
        let cells = (0..ROWS * COLUMNS).map(|at| cell(at % COLUMNS, at / COLUMNS).unwrap_or((Square::blank(8), 0)));
        let (entries, palettes): (Vec<_>, _) = (cells.map(|cell| self.entry(cell)).collect(), palettes.colors());
        let packed = entries.into_iter().chain(palettes.values()).flat_map(u16::to_le_bytes).collect();
        self.check_room(BACKGROUND_TILES).map(|()| Screen { packed, tiles: Vec::new(), palettes })
    }

    fn check_room(&self, room: usize) -> Result<()> {
        let (needed, hint) = (self.table.tiles.len(), "repeat more of them, on the grid of 8 by 8 pixels");
        let message = match room {
            _ if needed <= room => return Ok(()),
            BACKGROUND_TILES => format!("it brings the background to {needed} tiles, and {room} fit"),
            _ => format!("it brings the tile sets and tile sprites to {needed} tiles, and {room} fit"),
        };
        Err(Refusal::new(TOO_MANY_TILES, message, hint))
    }
}

impl Layer for SnesLayer {
    fn add_tiles(&mut self, tiles: &[Tile]) -> Result<TileSet> {
        self.add_set(tiles.iter().map(Square::deepened).collect())
    }

    fn add_tile_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<TileSet> {
        check_tile_picture(picture)?;
        let places: Vec<_> = picture.image.area().cells(8, 8).map(|place| vec![place]).collect();
        let (mut cells, palettes) = self.convert(picture, &places, None, coloring)?;
        self.reserve(&palettes, coloring);
        cells.truncate(cells.iter().rposition(|(tile, _)| *tile != Square::blank(8)).unwrap_or(0) + 1);
        let (tiles, numbers) = cells.into_iter().map(|(tile, palette)| (tile, palette as u8)).unzip();
        Ok(TileSet { colors: Some((palettes.colors(), numbers)), ..self.add_set(tiles)? })
    }

    fn add_tile_frames(&mut self, picture: &Picture, frames: &[Rect], coloring: Coloring) -> Result<TileSet> {
        let places: Vec<_> = frames.iter().flat_map(|frame| frame.cells(8, 8)).collect();
        let count = places.len() / frames.len();
        let (cells, palettes) = self.convert(picture, &[places], None, coloring)?;
        self.reserve(&palettes, coloring);
        self.blank_tile();
        // Nothing else may share tiles that change.
        let first = self.table.tiles.len();
        self.table.tiles.extend(cells[..count].iter().map(|(tile, _)| tile.tile(0, 0)));
        let frames = cells.chunks(count).map(|frame| frame.iter().flat_map(|(tile, _)| tile.tile(0, 0)).collect());
        let colors = Some((palettes.colors(), vec![cells[0].1 as u8; count]));
        self.check_room(TABLE_TILES).map(|()| TileSet {
            first,
            count,
            colors,
            frames: frames.collect(),
            for_sprites: false,
        })
    }

    fn add_figure(&mut self, figure: &Figure, flips: usize) -> Result<Vec<Pictures>> {
        if figure.back_ends == BackEnds::Hardware {
            return Ok(Vec::new());
        }
        self.blank_tile();
        let mut poses = Vec::new();
        for drawing in figure.used_drawings()? {
            let colors: IndexMap<_, _> = drawing
                .dots()
                .iter()
                .filter_map(|dot| Some((dot.color, self.color(&figure.exact, dot.color)?)))
                .collect();
            let set = set_of(colors.values().copied());
            let given = self.named(figure.palettes, figure.swatches);
            if given.is_none() {
                self.reserved = self.reserved.fitting([&set]);
            }
            let palettes = given.unwrap_or(self.reserved.clone());
            let palette = palettes.holding(&set).ok_or_else(|| {
                let cause = format!("has colours that no background palette holds: {}", describe_exact(&set));
                drawing.refusal(cause, "as tiles, a frame has 15 colours, and shares 8 palettes with the tile sets")
            })?;
            for variant in figure.baking.variants() {
                let dots = variant.apply(drawing, Drawing::dots_in_reach)?;
                poses.push([0, 1, 2, 3].map(|flip| {
                    let entry = |code| palettes.entry(palette, colors[&code]);
                    let share = |entries: [u8; 64]| self.table.share_unflipped(Square(entries.into())) as u8;
                    picture(&dots, drawing.anchor, flip & flips, palette as u8, entry, share)
                }));
                self.check_room(TABLE_TILES).map_err(|refusal| refusal.marking(drawing.area))?;
            }
        }
        Ok(poses)
    }

    fn add_sheets(&mut self, figures: &[Figure]) -> Sheets {
        self.convert_figures(figures)
    }

    fn add_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<Screens> {
        let (columns, areas) = screen_areas(picture)?;
        let screens = areas.into_iter().map(|area| {
            let ((cells, palettes), across) =
                (self.convert_scene(picture, area, coloring)?, (area.width as usize).div_ceil(8));
            self.store(|column, row| cells.get(row * across + column).filter(|_| column < across).cloned(), &palettes)
        });
        Ok(Screens { columns, screens: screens.collect::<Result<_>>()? })
    }

    fn add_map(&mut self, map: &Map) -> Result<Screens> {
        let (palettes, (columns, corners)) = (self.given(&map.palettes), map.screen_corners()?);
        let screens = corners.into_iter().map(|(left, top)| {
            let cell =
                |column, row| map.cell(left + column, top + row).map(|(tile, at)| (Square::deepened(&tile), at.into()));
            self.store(cell, &palettes)
        });
        Ok(Screens { columns, screens: screens.collect::<Result<_>>()? })
    }

    fn add_map_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<(Vec<(u16, u8)>, Colors)> {
        let (cells, palettes) = self.convert_scene(picture, picture.image.area(), coloring)?;
        let entries = cells.into_iter().map(|cell| (self.entry(cell), 0)).collect();
        self.check_room(BACKGROUND_TILES).map(|()| (entries, palettes.colors()))
    }

    fn blank_tile(&mut self) -> u16 {
        self.table.share_unflipped(Square::blank(8)) as u16
    }

    fn reserved(&self) -> Colors {
        self.reserved.colors()
    }

    fn bytes(&self) -> Vec<u8> {
        self.table.tiles.concat()
    }
}
