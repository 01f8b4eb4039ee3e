//! The unit that serves the `snes.*` calls, which is put together for each program from the parts that it uses.

use crate::assets::Assets;
use crate::target::nes::Usage;
use crate::target::nes::units::{Options, Parts};

pub fn runtime_unit(usage: &Usage, assets: &Assets, options: Options) -> String {
    let any_like = |parts: &[&str]| usage.calls.iter().any(|call| parts.iter().any(|part| call.contains(part)));
    let sprites = usage.calls.iter().any(|call| call.starts_with("sprite_") && *call != "sprite_create");
    let palettes = any_like(&["_color", "set_background_palette", "set_sprite_palette", "rgb"]);
    let background = any_like(&["_scroll", "set_tile", "_far_", "set_brightness"]);
    let mut parts = Parts::common(usage, assets, options, false);
    parts.defines.extend([("SPRITES", sprites), ("PALETTES", palettes), ("BACKGROUND", background)]);
    parts.includes.extend([
        ("snes/pads", any_like(&["controller_"])),
        ("snes/sprites", sprites),
        ("snes/palettes", palettes),
        ("snes/background", background),
    ]);
    parts.text("snes/interface")
}
