//! The unit `Art`, which gives a project's screens, palettes and tile sets their Pascal names.

use super::text::{array, list, named};
use super::{sheets, tile_pictures};
use crate::assets::Art;
use crate::assets::background::Screens;
use crate::assets::palettes::Colors;
use crate::target::{Target, nes, snes};
use indexmap::IndexSet;

pub const FILE_NAME: &str = "art.pas";
/// What the unit declares in any project, and the name that a sheet's would hide.
pub const OWN_NAMES: &str = "SpritePalette NoAnimation TAnimation TPalette TScreen PaletteOfScreen ShowScreen \
    UseBackgroundPalette UseSpritePalette TileSpritePalette PlainScreens TStream StreamFrame StillStreaming nes. snes.";

/// The names that each palette, each tile set, each file of screens and then each sheet declares.
pub fn names(art: &Art) -> impl Iterator<Item = Vec<String>> {
    let palettes = art.palettes.iter().map(|(name, _)| vec![named(name, "Palette")]);
    let tiles = art.tile_sets.iter().map(|(name, _)| [&tile_names(name)[..], &stream_names(name)].concat());
    let screens = art.screens.iter().map(|(name, screens)| [members(name, screens), grid_names(name).into()].concat());
    let sheets = art.sheets.iter().map(|it| sheets::animation_names(it).chain([format!("{}.", it.name)]).collect());
    palettes.chain(tiles).chain(screens).chain(sheets)
}

/// The name and text of each Pascal file that holds the art.
pub fn generated_files(art: &Art, target: Target) -> Vec<(&'static str, String)> {
    let maps = (!art.maps.maps.is_empty()).then(|| super::maps::includes(&art.maps, target));
    let parts = match target {
        Target::Nes => nes::sheets::include(&art.sheets),
        Target::Snes => snes::sheets::include(art),
    };
    let sheets = [sheets::include(&art.sheets), parts];
    maps.into_iter().flatten().chain(sheets).chain([(FILE_NAME, unit(art, target))]).collect()
}

fn unit(art: &Art, target: Target) -> String {
    let is_nes = target == Target::Nes;
    let palette = if is_nes { "[0..15] of nes_color" } else { "[0..127] of word" };
    let mut text = format!("unit Art;\n\ninterface\n\ntype\n  TPalette = array{palette};\n");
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
    }
    if has_tile_sprites || art.streams().next().is_some() || !is_nes {
        hidden += "uses ConsoleVideo;\n\n";
    }
    if !screens.is_empty() {
        let palettes = list(screens.iter().map(|screen| colors(&screen.palettes)));
        text += &format!("  PaletteOfScreen: array[TScreen] of TPalette = {palettes};\n\n{{$define SCREENS}}\n");
        text += "procedure ShowScreen(Which: TScreen);\n";
        hidden.extend(is_nes.then(|| of_screens("Starts", PACKED, screens.iter().map(|screen| &screen.packed))));
        hidden.extend(
            (has_tile_sprites && is_nes)
                .then(|| of_screens("PlainScreens", "byte", screens.iter().map(|screen| &screen.tiles))),
        );
    }
    if art.streams().next().is_some() {
        text += &stream_interface(art);
        hidden += &stream_tables(art, target);
    }
    text += "procedure UseBackgroundPalette(const Colors: TPalette);\nprocedure UseSpritePalette(const Colors: TPalette);\n";
    text + &format!("\nimplementation\n\n{hidden}\n{{$include {}/art.inc}}\n\nend.\n", target.name)
}

fn stream_interface(art: &Art) -> String {
    let counts = art.streams().map(|(name, set)| format!("  {} = {};\n", stream_names(name)[1], set.frames.len()));
    format!(
        "\n{{$define STREAMS}}\ntype\n  TStream = {};\nconst\n{}\n\
         procedure StreamFrame(Which: TStream; Frame: word);\nfunction StillStreaming(Which: TStream): boolean;\n",
        list(art.streams().map(|(name, _)| named(name, "Stream"))),
        counts.collect::<String>()
    )
}

fn stream_tables(art: &Art, target: Target) -> String {
    let table =
        |name: &str, element: &str, cells: String| format!("  {name}: array[TStream] of {element} = {cells};\n");
    let sets = || art.streams().map(|(_, set)| set);
    // A tile takes 16 addresses on either console.
    let sprite_tiles = if target == Target::Nes { 0x1000 } else { 0x6000 };
    let addresses = sets().map(|set| 16 * set.first + if set.for_sprites { sprite_tiles } else { 0 });
    let mut text = String::from("const\n") + &table("FrameCounts", "word", list(sets().map(|set| set.frames.len())));
    text += &table("StreamSizes", "word", list(sets().map(|set| set.frames[0].len())));
    text += &table("StreamAddresses", "word", list(addresses));
    if target == Target::Snes {
        return text + &table("FirstPieces", "word", list(snes::art::Catalogue::of(art).streams));
    }
    let frames = || sets().flat_map(|set| &set.frames).enumerate();
    text.extend(frames().map(|(number, bytes)| array(&format!("Frame_{number}"), "byte", bytes)));
    text +=
        &array("FrameStarts", "PByte", &frames().map(|(number, _)| format!("@Frame_{number}[0]")).collect::<Vec<_>>());
    let firsts = sets().scan(0, |next, set| Some(std::mem::replace(next, *next + set.frames.len())));
    text + &table("FirstFrames", "word", list(firsts))
}

fn stream_names(name: &str) -> [String; 2] {
    ["Stream", "FrameCount"].map(|ending| named(name, ending))
}

/// Holds any packed screen. A pointer to an array is never stepped, and so reaches every bank.
const PACKED: &str = "array[0..2047] of byte";

/// A table that points to some bytes of each screen.
fn of_screens<'a>(name: &str, target: &str, each: impl Iterator<Item = &'a Vec<u8>>) -> String {
    let mut all = IndexSet::new();
    let starts = list(each.map(|bytes| format!("@{name}_{}[0]", all.insert_full(bytes).0)));
    let arrays = all.iter().enumerate().map(|(number, bytes)| array(&format!("{name}_{number}"), "byte", bytes));
    format!("const\n{}  {name}: array[TScreen] of ^{target} = {starts};\n", arrays.collect::<String>())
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

pub(super) fn colors(palettes: &Colors) -> String {
    list(palettes.values().into_iter().map(|color| format!("${color:02X}")))
}
