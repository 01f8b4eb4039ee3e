//! The Pascal side of the runtime: the embedded units, and the unit `NesRuntime`, which is put together for each
//! program from the parts that it uses.

use super::metasprites::Tables;
use super::{Usage, saves};
use crate::assets::palettes::Palettes;
use crate::assets::{Assets, COLUMNS};
use crate::target::Target;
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
    "saves.pas",
    "screen.pas",
    "silence.inc",
    "sound.pas",
    "split.pas",
    "sprites.pas",
    "sprites/animation.inc",
    "sprites/calls.inc",
    "sprites/collision.inc",
    "sprites/drawing.inc",
    "sprites/family.inc",
    "sprites/motion.inc",
    "sprites/slots.inc",
    "sprites/tiles.inc",
    "sprites/turning.inc",
    "spritesforasm.pas",
    "spritesforc.pas",
    "tweens.pas",
    "world.pas",
    "common/checks.inc",
    "common/collision_map.inc",
    "common/console.inc",
    "common/frames.inc",
    "common/rectangles.inc",
    "common/saves.inc",
    "nes/art.inc",
    "nes/background.inc",
    "nes/console.inc",
    "nes/engine.inc",
    "nes/interface.inc",
    "nes/metasprite_types.inc",
    "nes/metasprites.inc",
    "nes/oam.inc",
    "nes/pads.inc",
    "nes/palettes.inc",
    "nes/queue.inc",
    "nes/scanline.inc",
    "nes/scenery.inc",
    "nes/screen.inc",
    "nes/screen_interface.inc",
    "nes/sound.inc",
    "nes/split.inc",
    "nes/sprite_drawing.inc",
    "nes/sprite_zero.inc",
    "nes/sprites.inc",
    "nes/streams.inc",
    "nes/tile_sprites.inc",
    "nes/video.inc",
    "nes/video_interface.inc",
    "nes/world.inc",
    "snes/art.inc",
    "snes/background.inc",
    "snes/bands.inc",
    "snes/console.inc",
    "snes/interface.inc",
    "snes/pads.inc",
    "snes/palettes.inc",
    "snes/slots.inc",
    "snes/sprite_drawing.inc",
    "snes/sprites.inc",
    "snes/streaming.inc",
    "snes/tile_sprites.inc",
    "snes/video.inc",
    "snes/video_interface.inc",
    "snes/world.inc",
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
    let sprite_colors: Vec<_> =
        assets.art.iter().filter_map(|art| art.sprite_palettes.of_nes()).flat_map(Palettes::entries).collect();
    let palettes = !sprite_colors.is_empty()
        || any_like("_color")
        || any(&["set_background_palette", "set_sprite_palette", "set_sprite_zero"]);
    let queue = any(&["set_tile", "set_attribute"]) || any_like("background_update");
    let background = any(&["load_background", "get_tile"]);
    let reads_tiles = any(&["get_tile"]);
    let changes_tiles = any(&["set_tile"]) || assets.art.as_ref().is_some_and(|art| !art.screens.is_empty());

    let mut parts = Parts::common(usage, assets, options, animated);
    parts.defines.extend([
        ("FAST", options.fast),
        ("SPRITES", sprites),
        ("SPRITE_BOUNDS", any(&["sprite_bounds"])),
        ("SPRITE_ZERO", sprite_zero),
        ("STREAMS", any(&["use_streams"])),
        ("PALETTES", palettes),
        ("SCROLL", any(&["set_scroll"])),
        ("QUEUE", queue),
        ("BACKGROUND", background),
        ("NAMETABLE", any(&["load_background"])),
        ("TILE_COPY", reads_tiles && changes_tiles),
        ("FIXED_TILES", reads_tiles && any(&["load_background"]) && !changes_tiles),
        ("METASPRITES", tables.is_some()),
        ("METASPRITE_BOUNDS", any(&["metasprite_bounds"])),
        ("ANIMATIONS", animated),
    ]);
    parts.defines.extend(tables.iter().flat_map(Tables::defines));
    let own = [
        ("nes/pads", any_like("controller_")),
        ("nes/oam", sprites || sprite_zero || tables.is_some()),
        ("nes/sprites", sprites && options.fast),
        ("nes/sprite_zero", sprite_zero),
        ("nes/palettes", palettes),
        ("nes/queue", queue),
        ("nes/background", background),
    ];
    parts.includes.splice(1..1, own);
    parts.includes.push(("nes/scanline", any(&["on_scanline"])));
    parts.add_free_runs(usage, Target::Nes, 4);
    if let Some(tables) = &tables {
        parts.interface += &tables.limits();
        parts.implementation +=
            &[include("nes/metasprite_types"), tables.declarations(), include("nes/metasprites")].concat();
        parts.initialization += "StartMetasprites;\n";
    }
    if sprite_zero && !usage.sprite_palette_before_run {
        parts.initialization.extend(
            (1..).zip([0x16, 0x27, 0x30]).map(|(at, color)| format!("set_sprite_palette_color(0, {at}, {color});\n")),
        );
    }
    for (palette, entry, color) in sprite_colors {
        parts.initialization += &format!("set_sprite_palette_color({palette}, {entry}, {color});\n");
    }
    parts.text("nes/interface")
}

/// What goes into the unit, on either console.
#[derive(Default)]
pub struct Parts {
    pub defines: Vec<(&'static str, bool)>,
    pub includes: Vec<(&'static str, bool)>,
    pub interface: String,
    implementation: String,
    initialization: String,
}

impl Parts {
    pub fn common(usage: &Usage, assets: &Assets, options: Options, animated: bool) -> Self {
        let any = |names: &[&str]| usage.calls.iter().any(|call| names.contains(call));
        let any_like = |part: &str| usage.calls.iter().any(|call| call.contains(part));
        let rectangles = any(&["point_in_rect", "collides"]) || any_like("_bounds");
        let (pads, collision_map) = (any_like("controller_"), any(&["background_collision"]));
        let defines = vec![
            ("CHECKS", options.checks),
            (
                "TURNS",
                any(&["run"]) && (any(&["on_update", "use_streams"]) || animated || (pads && any(&["on_vblank"]))),
            ),
            ("VBLANK", any(&["on_vblank"])),
            ("WAITS_IN_ROUTINE", usage.waits_in_routine),
            ("SAVES", saves::are_used(usage)),
            ("PADS", pads),
            ("RECTANGLES", rectangles),
            ("COLLISION_MAP", collision_map),
        ];
        let includes =
            vec![("common/checks", options.checks), ("common/rectangles", rectangles), ("common/frames", true)];
        let mut parts = Self { defines, includes, ..Self::default() };
        if let Some(cells) = assets.collision_map.as_ref().filter(|_| collision_map) {
            parts.implementation +=
                &(table("SolidCells", "byte", solid_cells(cells)) + &include("common/collision_map"));
        }
        if saves::are_used(usage) {
            parts.implementation += &(saves::declarations(usage) + &include("common/saves"));
            parts.initialization += "LoadGame;\n";
        }
        parts
    }

    /// `step` is what a slot counts for.
    pub fn add_free_runs(&mut self, usage: &Usage, target: Target, step: u8) {
        if usage.calls.iter().any(|call| call.starts_with("free_run")) {
            self.interface += FREE_RUN_HEADINGS;
            self.implementation += &free_runs(usage, target, step);
        }
    }

    /// `routines` is the file that declares them.
    pub fn text(self, routines: &str) -> String {
        let Self { defines, includes, interface, implementation, initialization } = self;
        let defines: String = chosen(&defines).map(|name| format!("{{$define {name}}}\n")).collect();
        let (routines, includes) = (include(routines), chosen(&includes).map(include).collect::<String>());
        format!(
            "unit NesRuntime;\n{defines}interface\n{interface}{routines}implementation\n{includes}{implementation}initialization\n{initialization}end.\n"
        )
    }
}

const FREE_RUN_HEADINGS: &str = "function free_run_first(Run: byte): byte;\nfunction free_run_last(Run: byte): byte;\n";

/// The runs of adjacent OAM slots that static sprites leave to the unit `Sprites`, as places in the page.
fn free_runs(usage: &Usage, target: Target, step: u8) -> String {
    const NO_RUN: (u8, u8) = (0xFF, 0);
    let free: Vec<_> =
        (0..target.oam_slots).filter(|slot| !usage.slots.contains_key(slot)).map(|slot| step * slot).collect();
    let runs = free.chunk_by(|one, next| one + step == *next).map(|run| (run[0], run[run.len() - 1]));
    let (firsts, lasts): (Vec<_>, Vec<_>) = runs.chain([NO_RUN; 2]).unzip();
    let columns = [("first", firsts), ("last", lasts)].map(|(name, column)| {
        table(&format!("Free_{name}"), "byte", column)
            + &format!(
                "function free_run_{name}(Run: byte): byte; inline;\nbegin\n  Result := Free_{name}[Run];\nend;\n"
            )
    });
    columns.concat()
}

fn chosen<'a>(names: &'a [(&str, bool)]) -> impl Iterator<Item = &'a str> {
    names.iter().filter(|(_, wanted)| *wanted).map(|(name, _)| *name)
}

fn include(name: &str) -> String {
    format!("{{$include {name}.inc}}\n")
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
