//! The `snes.*` calls that are its own or that differ, a row each.

use crate::target::calls::Parameter::{self, *};
use crate::target::calls::{Call, main, query, safe};

pub const BUTTONS: &[(&str, u16)] = &[
    ("button_a", 0x0080),
    ("button_b", 0x8000),
    ("button_select", 0x2000),
    ("button_start", 0x1000),
    ("button_up", 0x0800),
    ("button_down", 0x0400),
    ("button_left", 0x0200),
    ("button_right", 0x0100),
    ("button_x", 0x0040),
    ("button_y", 0x4000),
    ("button_l", 0x0020),
    ("button_r", 0x0010),
];

const BACKGROUND_PALETTE: Parameter = Limited { what: "background palette", max: 7, code: 3031 };
const SPRITE_PALETTE: Parameter = Limited { what: "sprite palette", max: 7, code: 3032 };
const COLOR_INDEX: Parameter = Limited { what: "colour index", max: 15, code: 3033 };
const INTENSITY: Parameter = Limited { what: "intensity", max: 31, code: 3033 };
const COLUMN: Parameter = Limited { what: "tile column", max: 63, code: 3042 };
const ROW: Parameter = Limited { what: "tile row", max: 31, code: 3042 };

pub const CALLS: &[Call] = &[
    query("controller_down", &[Pad, Word], Boolean, 3029),
    query("controller_pressed", &[Pad, Word], Boolean, 3029),
    query("controller_released", &[Pad, Word], Boolean, 3029),
    main("sprite_set_x", &[Sprite, Integer], 3047),
    main("sprite_set_position", &[Sprite, Integer, Byte], 3047),
    main("sprite_set_tile", &[Sprite, Word], 3047),
    main("sprite_set_palette", &[Sprite, Limited { what: "sprite palette", max: 7, code: 3048 }], 3047),
    main("sprite_set_large", &[Sprite, Boolean], 3047),
    query("rgb", &[INTENSITY, INTENSITY, INTENSITY], Word, 3058),
    safe("set_background_color", &[Word], 3058),
    safe("set_background_palette", &[BACKGROUND_PALETTE, Word, Word, Word, Word], 3034),
    safe("set_sprite_palette", &[SPRITE_PALETTE, Word, Word, Word, Word], 3034),
    safe("set_background_palette_color", &[BACKGROUND_PALETTE, COLOR_INDEX, Word], 3034),
    safe("set_sprite_palette_color", &[SPRITE_PALETTE, COLOR_INDEX, Word], 3034),
    safe("set_brightness", &[Limited { what: "brightness", max: 15, code: 3033 }], 3058),
    main("set_tile", &[COLUMN, ROW, Word], 3038),
    main("set_far_tile", &[COLUMN, ROW, Word], 3038),
    safe("set_scroll", &[Word, Byte], 3046),
    safe("set_far_scroll", &[Word, Byte], 3046),
    safe("show_far_background", &[Boolean], 3058),
    main("set_upload_budget", &[Word], 3058),
];

/// What takes the place of an `nes.*` call that has no namesake here.
pub fn substitute(name: &str) -> &'static str {
    match name {
        _ if name.contains("metasprite") => "use the unit `Sprites`",
        _ if name.contains("background_update") => "leave it out: `snes.set_tile` waits for room, and loses nothing",
        "set_sprite_zero" => "use `snes.sprite_set_position` for a sprite, and the unit `Split` for a split",
        "on_scanline" => "use the unit `Split`",
        "set_attribute" => "give the palette to `snes.set_tile`, as 1024 times its number plus the tile",
        "get_tile" => "keep the tiles in an array",
        "set_tile_bank" => "give a tile set a `frame-size`, and use `StreamFrame`",
        _ => "leave it out: the SNES has no need of it",
    }
}
