//! The tiles and colours of the background, or of the sprites, as a console gathers them from a project's art.

use super::SpriteSheet;
use super::background::{Background, Coloring, Map, Screens, TileSet};
use super::colors::Picture;
use super::image::{Rect, Refusal, Result};
use super::palettes::Colors;
use super::sprites::{self, Figure};
use super::tile_sprites::Pictures;
use super::tiles::Tile;

/// A refusal comes with the index of its figure.
pub type Sheets = std::result::Result<(Vec<SpriteSheet>, Colors), (usize, Refusal)>;

/// Takes the tile sets first, then the figures, then the screens and maps.
pub trait Layer {
    fn add_tiles(&mut self, tiles: &[Tile]) -> Result<TileSet>;
    fn add_tile_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<TileSet>;
    /// Keeps room for one of these frames, which take turns in it.
    fn add_tile_frames(&mut self, picture: &Picture, frames: &[Rect], coloring: Coloring) -> Result<TileSet>;
    /// As tiles of the background.
    fn add_figure(&mut self, figure: &Figure, flips: usize) -> Result<Vec<Pictures>>;
    /// As hardware sprites.
    fn add_sheets(&mut self, figures: &[Figure]) -> Sheets;
    fn add_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<Screens>;
    fn add_map(&mut self, map: &Map) -> Result<Screens>;
    /// Each tile's entry in the background, and the palette of its block where entries have none.
    fn add_map_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<(Vec<(u16, u8)>, Colors)>;
    fn blank_tile(&mut self) -> u16;
    /// The colours of the tile sets, and of the sprites that are made of tiles.
    fn reserved(&self) -> Colors;
    fn bytes(&self) -> Vec<u8>;
}

impl Layer for Background {
    fn add_tiles(&mut self, tiles: &[Tile]) -> Result<TileSet> {
        self.add_tiles(tiles)
    }

    fn add_tile_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<TileSet> {
        self.add_tile_picture(picture, coloring)
    }

    fn add_tile_frames(&mut self, picture: &Picture, frames: &[Rect], coloring: Coloring) -> Result<TileSet> {
        self.add_tile_frames(picture, frames, coloring)
    }

    fn add_figure(&mut self, figure: &Figure, flips: usize) -> Result<Vec<Pictures>> {
        self.add_figure(figure, flips)
    }

    fn add_sheets(&mut self, figures: &[Figure]) -> Sheets {
        let sprites::Sprites { sheets, table, palettes } = sprites::convert(figures, &self.table, &self.reserved)?;
        self.table = table;
        Ok((sheets, Colors::Nes(palettes)))
    }

    fn add_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<Screens> {
        self.add_picture(picture, coloring)
    }

    fn add_map(&mut self, map: &Map) -> Result<Screens> {
        self.add_map(map)
    }

    fn add_map_picture(&mut self, picture: &Picture, coloring: Coloring) -> Result<(Vec<(u16, u8)>, Colors)> {
        let (cells, palettes) = self.add_map_picture(picture, coloring)?;
        Ok((cells.into_iter().map(|(tile, palette)| (tile.into(), palette)).collect(), Colors::Nes(palettes)))
    }

    fn blank_tile(&mut self) -> u16 {
        self.table.share(Tile::default()) as u16
    }

    fn reserved(&self) -> Colors {
        Colors::Nes(self.reserved)
    }

    fn bytes(&self) -> Vec<u8> {
        self.table.bytes().collect()
    }
}
