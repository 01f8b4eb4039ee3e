//! The Pascal side of the runtime: the embedded units, and the unit `NesRuntime`, which is put together for each
//! program from the parts that it uses.

use super::metasprites::Tables;
use super::{Usage, saves};
use crate::assets::{Assets, COLUMNS};
use std::fmt::Display;

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../../runtime/units/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "console.pas",
    "consolevideo.pas",
    "maths.pas",
    "numbers.pas",
    "placed.pas",
    "screen.pas",
    "split.pas",
    "world.pas",
    "nes/art.inc",
    "nes/background.inc",
    "nes/checks.inc",
    "nes/collision_map.inc",
    "nes/console.inc",
    "nes/frames.inc",
    "nes/interface.inc",
    "nes/metasprite_types.inc",
    "nes/metasprites.inc",
    "nes/oam.inc",
    "nes/pads.inc",
    "nes/palettes.inc",
    "nes/queue.inc",
    "nes/rectangles.inc",
    "nes/saves.inc",
    "nes/scanline.inc",
    "nes/screen.inc",
    "nes/screen_interface.inc",
    "nes/split.inc",
    "nes/sprite_zero.inc",
    "nes/sprites.inc",
    "nes/video.inc",
    "nes/video_interface.inc",
    "nes/world.inc",
];

/// An embedded Pascal file, by its path under `runtime/units/` in any letter case.
pub fn file(name: &str) -> Option<(&'static str, &'static str)> {
    FILES.iter().copied().find(|(path, _)| path.eq_ignore_ascii_case(name))
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Whether to spend ROM on speed: sprite calls inline, and drawing code for each metasprite's shapes.
    pub fast: bool,
    pub checks: bool,
}

/// The text of `NesRuntime`.
pub fn runtime_unit(usage: &Usage, assets: &Assets, options: Options) -> String {
    let any = |names: &[&str]| names.iter().any(|name| usage.calls.contains(name));
    let any_like = |part: &str| usage.calls.iter().any(|call| call.contains(part));
    let sprites = usage.calls.iter().any(|call| call.starts_with("sprite_") && *call != "sprite_create");
    let sprite_zero = any(&["set_sprite_zero"]);
    let tables = any_like("metasprite_").then(|| Tables::new(usage, assets, options.fast));
    let animated = any(&["metasprite_set_animation"]);
    let sprite_colors: Vec<_> = assets.art.iter().flat_map(|art| art.sprite_palettes.entries()).collect();
    let palettes = !sprite_colors.is_empty()
        || any_like("_color")
        || any(&["set_background_palette", "set_sprite_palette", "set_sprite_zero"]);
    let queue = any(&["set_tile", "set_attribute"]) || any_like("background_update");
    let background = any(&["load_background", "get_tile"]);
    let rectangles = any(&["point_in_rect", "collides"]) || any_like("_bounds");
    let (pads, collision_map) = (any_like("controller_"), any(&["background_collision"]));
    let reads_tiles = any(&["get_tile"]);
    let changes_tiles = any(&["set_tile"]) || assets.art.as_ref().is_some_and(|art| !art.screens.is_empty());

    let mut defines = vec![
        ("FAST", options.fast),
        ("CHECKS", options.checks),
        ("TURNS", any(&["run"]) && (any(&["on_update"]) || animated || (pads && any(&["on_vblank"])))),
        ("VBLANK", any(&["on_vblank"])),
        ("WAITS_IN_ROUTINE", usage.waits_in_routine),
        ("SAVES", saves::are_used(usage)),
        ("PADS", pads),
        ("SPRITES", sprites),
        ("SPRITE_BOUNDS", any(&["sprite_bounds"])),
        ("SPRITE_ZERO", sprite_zero),
        ("PALETTES", palettes),
        ("SCROLL", any(&["set_scroll"])),
        ("QUEUE", queue),
        ("BACKGROUND", background),
        ("NAMETABLE", any(&["load_background"])),
        ("TILE_COPY", reads_tiles && changes_tiles),
        ("FIXED_TILES", reads_tiles && any(&["load_background"]) && !changes_tiles),
        ("RECTANGLES", rectangles),
        ("COLLISION_MAP", collision_map),
        ("METASPRITES", tables.is_some()),
        ("METASPRITE_BOUNDS", any(&["metasprite_bounds"])),
        ("ANIMATIONS", animated),
    ];
    defines.extend(tables.iter().flat_map(Tables::defines));
    let includes = [
        ("checks", options.checks),
        ("pads", pads),
        ("oam", sprites || sprite_zero || tables.is_some()),
        ("sprites", sprites && options.fast),
        ("sprite_zero", sprite_zero),
        ("palettes", palettes),
        ("queue", queue),
        ("background", background),
        ("rectangles", rectangles),
        ("frames", true),
        ("scanline", any(&["on_scanline"])),
    ];

    let mut text = String::from("unit NesRuntime;\n");
    text.extend(chosen(&defines).map(|name| format!("{{$define {name}}}\n")));
    text += "interface\n";
    text.extend(tables.iter().map(Tables::limits));
    text += &include("interface");
    text += "implementation\n";
    text.extend(chosen(&includes).map(include));
    if let Some(cells) = assets.collision_map.as_ref().filter(|_| collision_map) {
        text += &table("SolidCells", "byte", solid_cells(cells));
        text += &include("collision_map");
    }
    if let Some(tables) = &tables {
        text += &[include("metasprite_types"), tables.declarations(), include("metasprites")].concat();
    }
    if saves::are_used(usage) {
        text += &[saves::declarations(usage), include("saves")].concat();
    }
    text += "initialization\n";
    if saves::are_used(usage) {
        text += "LoadGame;\n";
    }
    if tables.is_some() {
        text += "StartMetasprites;\n";
    }
    if sprite_zero && !usage.sprite_palette_before_run {
        text.extend(
            (1..).zip([0x16, 0x27, 0x30]).map(|(at, color)| format!("set_sprite_palette_color(0, {at}, {color});\n")),
        );
    }
    for (palette, entry, color) in sprite_colors {
        text += &format!("set_sprite_palette_color({palette}, {entry}, {color});\n");
    }
    text + "end.\n"
}

fn chosen<'a>(names: &'a [(&str, bool)]) -> impl Iterator<Item = &'a str> {
    names.iter().filter(|(_, wanted)| *wanted).map(|(name, _)| *name)
}

fn include(name: &str) -> String {
    format!("{{$include nes/{name}.inc}}\n")
}

/// A typed constant array, indexed from 0.
pub(super) fn table(name: &str, element: &str, rows: impl IntoIterator<Item = impl Display>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.to_string()).collect();
    format!("const {name}: array[0..{}] of {element} = (\n  {});\n", rows.len() - 1, rows.join(",\n  "))
}

/// Four cells a byte, padded to the 32 rows that a Y coordinate can reach.
fn solid_cells(cells: &[bool]) -> impl Iterator<Item = u8> {
    let packed = cells.chunks(4).map(|four| four.iter().rev().fold(0, |bits, &solid| bits << 1 | u8::from(solid)));
    packed.chain(std::iter::repeat(0)).take(32 * COLUMNS / 4)
}
