//! The unit that serves the `snes.*` calls, which is put together for each program from the parts that it uses.

use crate::assets::Assets;
use crate::target::Target;
use crate::target::Usage;
use crate::target::pascal::units::{Options, Parts};

pub fn runtime_unit(usage: &Usage, assets: &Assets, options: Options) -> String {
    let any_like = |parts: &[&str]| usage.calls.iter().any(|call| parts.iter().any(|part| call.contains(part)));
    let sprites = usage.calls.iter().any(|call| call.starts_with("sprite_") && *call != "sprite_create");
    let palettes = any_like(&["_color", "set_background_palette", "set_sprite_palette", "rgb"]);
    let background = any_like(&["_scroll", "set_tile", "_far_", "set_brightness", "_budget"]);
    let mut parts = Parts::common(usage, assets, options, false);
    parts.defines.extend([("SPRITES", sprites), ("PALETTES", palettes), ("BACKGROUND", background)]);
    parts.includes.extend([
        ("snes/pads", any_like(&["controller_"])),
        ("snes/sprites", sprites),
        ("snes/palettes", palettes),
        ("snes/background", background),
    ]);
    parts.add_free_runs(usage, Target::Snes, 1);
    let sheets = assets.art.iter().flat_map(|art| &art.sheets).flat_map(|sheet| &sheet.streamed);
    let streams = assets.art.iter().flat_map(|art| art.streams()).flat_map(|(_, set)| &set.frames);
    parts.interface += &format!("const LargestFrame = {};\n", sheets.chain(streams).map(Vec::len).max().unwrap_or(0));
    parts.text("snes/interface")
}
