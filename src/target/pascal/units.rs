//! The Pascal side of the runtime: the embedded units, and the parts of the unit `NesRuntime` that both consoles have.

use super::saves;
use super::text::table;
use crate::assets::{Assets, COLUMNS};
use crate::target::{Target, Usage};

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
    "common/decimal.inc",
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

/// What goes into the unit, on either console.
#[derive(Default)]
pub struct Parts {
    pub defines: Vec<(&'static str, bool)>,
    pub includes: Vec<(&'static str, bool)>,
    pub interface: String,
    pub implementation: String,
    pub initialization: String,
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

pub fn include(name: &str) -> String {
    format!("{{$include {name}.inc}}\n")
}

/// Four cells a byte, padded to the 32 rows that a Y coordinate can reach.
fn solid_cells(cells: &[bool]) -> impl Iterator<Item = u8> {
    let packed = cells.chunks(4).map(|four| four.iter().rev().fold(0, |bits, &solid| bits << 1 | u8::from(solid)));
    packed.chain(std::iter::repeat(0)).take(32 * COLUMNS / 4)
}
