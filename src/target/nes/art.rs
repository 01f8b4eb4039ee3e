//! The unit `Art`, which gives a project's screens, palettes and tile sets their Pascal names.

use crate::assets::Art;
use crate::assets::background::Screens;
use crate::assets::palettes::Palettes;
use crate::target::{sheets, tile_pictures};
use indexmap::IndexSet;
use std::fmt::Display;

const FILE_NAME: &str = "art.pas";
/// What the unit declares in any project, and the name that a sheet's would hide.
pub const OWN_NAMES: &str = "SpritePalette NoAnimation TAnimation TPalette TScreen PaletteOfScreen ShowScreen \
    UseBackgroundPalette UseSpritePalette TileSpritePalette PlainScreens nes.";

/// The names that each palette, each tile set, each file of screens and then each sheet declares.
pub fn names(art: &Art) -> impl Iterator<Item = Vec<String>> {
    let palettes = art.palettes.iter().map(|(name, _)| vec![named(name, "Palette")]);
    let tiles = art.tile_sets.iter().map(|(name, _)| tile_names(name).into());
    let screens = art.screens.iter().map(|(name, screens)| [members(name, screens), grid_names(name).into()].concat());
    let sheets = art.sheets.iter().map(|it| sheets::animation_names(it).chain([format!("{}.", it.name)]).collect());
    palettes.chain(tiles).chain(screens).chain(sheets)
}

/// The name and text of each Pascal file that holds the art.
pub fn generated_files(art: &Art) -> Vec<(&'static str, String)> {
    let maps = (!art.maps.maps.is_empty()).then(|| super::maps::includes(&art.maps));
    let sheets = [sheets::include(&art.sheets), super::sheets::include(&art.sheets)];
    maps.into_iter().flatten().chain(sheets).chain([(FILE_NAME, unit(art))]).collect()
}

fn unit(art: &Art) -> String {
    let mut text = String::from("unit Art;\n\ninterface\n\ntype\n  TPalette = array[0..15] of nes_color;\n");
    let screens: Vec<_> = art.screens.iter().flat_map(|(_, file)| &file.screens).collect();
    if !screens.is_empty() {
        text += &format!("  TScreen = {};\n", list(art.screens.iter().flat_map(|(name, file)| members(name, file))));
    }
    let animations = art.sheets.iter().flat_map(sheets::animation_names);
    text += &format!("  TAnimation = {};\n", list(["NoAnimation".into()].into_iter().chain(animations)));
    text += &format!("\nconst\n  SpritePalette: TPalette = {};\n", colors(&art.sprite_palettes));
    for (name, palettes) in &art.palettes {
        text += &format!("  {}: TPalette = {};\n", named(name, "Palette"), colors(palettes));
    }
    for (name, set) in &art.tile_sets {
        let [first, count, palette, numbers] = tile_names(name);
        text += &format!("  {first} = {};\n  {count} = {};\n", set.first, set.count);
        if let Some((palettes, each)) = &set.colors {
            text += &format!("  {palette}: TPalette = {};\n", colors(palettes));
            text += &array(&numbers, "byte", each);
        }
    }
    for (name, file) in &art.screens {
        let ([all, columns, rows], count) = (grid_names(name), file.screens.len());
        text += &format!("  {columns} = {};\n  {rows} = {};\n", file.columns, count / file.columns);
        text += &array(&all, "TScreen", &members(name, file));
    }

    let mut hidden = String::new();
    let has_tile_sprites = tile_pictures::are_used(&art.sheets);
    if has_tile_sprites {
        text += &format!("  TileSpritePalette: TPalette = {};\n", colors(&art.tile_palettes));
        hidden += "uses ConsoleVideo;\n\n";
    }
    if !screens.is_empty() {
        let palettes = list(screens.iter().map(|screen| colors(&screen.palettes)));
        text += &format!("  PaletteOfScreen: array[TScreen] of TPalette = {palettes};\n\n{{$define SCREENS}}\n");
        text += "procedure ShowScreen(Which: TScreen);\n";
        hidden += &of_screens("Starts", screens.iter().map(|screen| &screen.packed));
        hidden.extend(has_tile_sprites.then(|| of_screens("PlainScreens", screens.iter().map(|screen| &screen.tiles))));
    }
    text += "procedure UseBackgroundPalette(const Colors: TPalette);\nprocedure UseSpritePalette(const Colors: TPalette);\n";
    text + &format!("\nimplementation\n\n{hidden}\n{{$include nes/art.inc}}\n\nend.\n")
}

/// A table that points to some bytes of each screen.
fn of_screens<'a>(name: &str, each: impl Iterator<Item = &'a Vec<u8>>) -> String {
    let mut all = IndexSet::new();
    let starts = list(each.map(|bytes| format!("@{name}_{}[0]", all.insert_full(bytes).0)));
    let arrays = all.iter().enumerate().map(|(number, bytes)| array(&format!("{name}_{number}"), "byte", bytes));
    format!("const\n{}  {name}: array[TScreen] of ^byte = {starts};\n", arrays.collect::<String>())
}

/// `boss_room` and `Screen` make `BossRoomScreen`.
pub(crate) fn named(name: &str, ending: &str) -> String {
    let capitalised = name.split('_').flat_map(|word| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters)
    });
    capitalised.chain(ending.chars()).collect()
}

fn tile_names(name: &str) -> [String; 4] {
    ["Tiles", "TileCount", "TileColors", "TilePalettes"].map(|ending| named(name, ending))
}

fn grid_names(name: &str) -> [String; 3] {
    ["Screens", "Columns", "Rows"].map(|ending| named(name, ending))
}

fn members(name: &str, file: &Screens) -> Vec<String> {
    match file.screens.len() {
        1 => vec![named(name, "Screen")],
        count => (0..count).map(|number| named(name, &format!("Screen{number}"))).collect(),
    }
}

pub(super) fn colors(palettes: &Palettes) -> String {
    list(palettes.colors().map(|color| format!("${color:02X}")))
}

pub(crate) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("({})", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

pub(crate) fn array(name: &str, element: &str, items: &[impl Display]) -> String {
    format!("  {name}: array[0..{}] of {element} = {};\n", items.len() - 1, list(items))
}
