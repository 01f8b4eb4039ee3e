//! The unit that serves the `nes.*` calls, which is put together for each program from the parts that it uses.

use super::metasprites::Tables;
use crate::assets::Assets;
use crate::assets::palettes::Palettes;
use crate::target::pascal::units::{Options, Parts, include};
use crate::target::{Target, Usage};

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
