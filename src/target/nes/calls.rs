//! The `nes.*` calls that are its own or that differ, a row each.

use crate::target::calls::Parameter::{self, *};
use crate::target::calls::{Call, main, query, safe};

pub const BUTTONS: &[(&str, u16)] = &[
    ("button_a", 0x01),
    ("button_b", 0x02),
    ("button_select", 0x04),
    ("button_start", 0x08),
    ("button_up", 0x10),
    ("button_down", 0x20),
    ("button_left", 0x40),
    ("button_right", 0x80),
];

const BACKGROUND_PALETTE: Parameter = Limited { what: "background palette", max: 3, code: 3031 };
const SPRITE_PALETTE: Parameter = Limited { what: "sprite palette", max: 3, code: 3032 };
const COLOR_INDEX: Parameter = Limited { what: "colour index", max: 3, code: 3033 };
const COLUMN: Parameter = Limited { what: "tile column", max: 31, code: 3042 };
const ROW: Parameter = Limited { what: "tile row", max: 29, code: 3042 };
const SCANLINE: Parameter = Limited { what: "scanline", max: 239, code: 3042 };
const ATTRIBUTE: Parameter = Limited { what: "attribute coordinate", max: 7, code: 3043 };

pub const CALLS: &[Call] = &[
    main("on_scanline", &[SCANLINE, Other("procedure")], 3016),
    query("controller_down", &[Pad, Byte], Boolean, 3029),
    query("controller_pressed", &[Pad, Byte], Boolean, 3029),
    query("controller_released", &[Pad, Byte], Boolean, 3029),
    main("sprite_set_x", &[Sprite, Byte], 3047),
    main("sprite_set_position", &[Sprite, Byte, Byte], 3047),
    main("sprite_set_tile", &[Sprite, Byte], 3047),
    main("sprite_set_palette", &[Sprite, Limited { what: "sprite palette", max: 3, code: 3048 }], 3047),
    main("set_sprite_zero", &[Byte, Byte, Byte, Byte], 3030),
    safe("import_metasprite", &[Other("asset")], 3051),
    query("metasprite_create", &[Frame], Metasprite, 3053),
    safe("metasprites_create", &[Other("array of metasprite"), Frame], 3054),
    main("metasprite_set_position", &[Metasprite, Byte, Byte], 3054),
    main("metasprite_set_flip_horizontal", &[Metasprite, Boolean], 3054),
    main("metasprite_set_flip_vertical", &[Metasprite, Boolean], 3054),
    main("metasprite_set_frame", &[Metasprite, Frame], 3054),
    main("metasprite_set_animation", &[Metasprite, Animation], 3054),
    main("metasprite_restart_animation", &[Metasprite], 3054),
    main("metasprite_show", &[Metasprite], 3054),
    main("metasprite_hide", &[Metasprite], 3054),
    query("metasprite_animation_finished", &[Metasprite], Boolean, 3054),
    safe("set_background_color", &[Color], 3058),
    safe("set_background_palette", &[BACKGROUND_PALETTE, Color, Color, Color, Color], 3034),
    safe("set_sprite_palette", &[SPRITE_PALETTE, Color, Color, Color, Color], 3034),
    safe("set_background_palette_color", &[BACKGROUND_PALETTE, COLOR_INDEX, Color], 3034),
    safe("set_sprite_palette_color", &[SPRITE_PALETTE, COLOR_INDEX, Color], 3034),
    main("set_tile", &[COLUMN, ROW, Byte], 3038),
    query("get_tile", &[COLUMN, ROW], Byte, 3039),
    main("set_attribute", &[ATTRIBUTE, ATTRIBUTE, Byte], 3040),
    main("clear_background_updates", &[], 3041),
    query("background_updates_overflowed", &[], Boolean, 3044),
    safe("clear_background_update_overflow", &[], 3045),
    safe("set_scroll", &[Byte, Byte], 3046),
    main("set_mirroring", &[Boolean], 3016),
    main("set_tile_bank", &[Byte], 3016),
    safe("metasprite_bounds", &[Metasprite, OutRect], 3058),
];
