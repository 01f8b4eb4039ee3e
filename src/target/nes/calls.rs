//! The `nes.*` calls, a row each.

use Parameter::*;

#[derive(Debug)]
pub struct Call {
    /// The name after the dot, which is also that of the runtime's routine.
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub result: Option<Parameter>,
    /// The code for a wrong number of arguments.
    pub count_code: u16,
    pub safe_in_interrupt: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    Byte,
    Boolean,
    Color,
    Sprite,
    Metasprite,
    /// A byte of which a lone value may not exceed `max`.
    Limited {
        what: &'static str,
        max: u8,
        code: u16,
    },
    Pad,
    Frame,
    Animation,
    Rect,
    /// A `nes_rect` that the call fills in.
    OutRect,
    /// Not a value: an asset, a callback, or an array to fill.
    Other(&'static str),
}

/// The masks of `nes.button_a` and the rest, from bit 0 up.
pub const BUTTONS: [&str; 8] = [
    "button_a",
    "button_b",
    "button_select",
    "button_start",
    "button_up",
    "button_down",
    "button_left",
    "button_right",
];

const BACKGROUND_PALETTE: Parameter = Limited { what: "background palette", max: 3, code: 3031 };
const SPRITE_PALETTE: Parameter = Limited { what: "sprite palette", max: 3, code: 3032 };
const COLOR_INDEX: Parameter = Limited { what: "colour index", max: 3, code: 3033 };
const COLUMN: Parameter = Limited { what: "tile column", max: 31, code: 3042 };
const ROW: Parameter = Limited { what: "tile row", max: 29, code: 3042 };
const SCANLINE: Parameter = Limited { what: "scanline", max: 239, code: 3042 };
const ATTRIBUTE: Parameter = Limited { what: "attribute coordinate", max: 7, code: 3043 };

/// A command that an interrupt may give.
const fn safe(name: &'static str, parameters: &'static [Parameter], count_code: u16) -> Call {
    Call { name, parameters, result: None, count_code, safe_in_interrupt: true }
}

/// A command for the main program alone.
const fn main(name: &'static str, parameters: &'static [Parameter], count_code: u16) -> Call {
    Call { safe_in_interrupt: false, ..safe(name, parameters, count_code) }
}

const fn query(name: &'static str, parameters: &'static [Parameter], result: Parameter, count_code: u16) -> Call {
    Call { result: Some(result), ..safe(name, parameters, count_code) }
}

pub const CALLS: &[Call] = &[
    main("run", &[], 3016),
    main("wait_frame", &[], 3016),
    main("step_animations", &[], 3016),
    safe("on_update", &[Other("procedure")], 3016),
    safe("on_vblank", &[Other("procedure")], 3016),
    main("on_scanline", &[SCANLINE, Other("procedure")], 3016),
    query("controller_down", &[Pad, Byte], Boolean, 3029),
    query("controller_pressed", &[Pad, Byte], Boolean, 3029),
    query("controller_released", &[Pad, Byte], Boolean, 3029),
    query("sprite_create", &[], Sprite, 3049),
    safe("sprites_create", &[Other("array of sprite")], 3049),
    main("sprite_set_x", &[Sprite, Byte], 3047),
    main("sprite_set_y", &[Sprite, Byte], 3047),
    main("sprite_set_position", &[Sprite, Byte, Byte], 3047),
    main("sprite_set_tile", &[Sprite, Byte], 3047),
    main("sprite_set_attributes", &[Sprite, Byte], 3047),
    main("sprite_set_palette", &[Sprite, Limited { what: "sprite palette", max: 3, code: 3048 }], 3047),
    main("sprite_set_behind_background", &[Sprite, Boolean], 3047),
    main("sprite_set_flip_horizontal", &[Sprite, Boolean], 3047),
    main("sprite_set_flip_vertical", &[Sprite, Boolean], 3047),
    main("sprite_hide", &[Sprite], 3047),
    main("sprite_show", &[Sprite], 3047),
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
    main("load_background", &[], 3035),
    main("set_tile", &[COLUMN, ROW, Byte], 3038),
    query("get_tile", &[COLUMN, ROW], Byte, 3039),
    main("set_attribute", &[ATTRIBUTE, ATTRIBUTE, Byte], 3040),
    main("clear_background_updates", &[], 3041),
    query("background_updates_overflowed", &[], Boolean, 3044),
    safe("clear_background_update_overflow", &[], 3045),
    safe("set_scroll", &[Byte, Byte], 3046),
    main("save", &[], 3016),
    query("has_save", &[], Boolean, 3016),
    main("set_mirroring", &[Boolean], 3016),
    main("set_tile_bank", &[Byte], 3016),
    query("point_in_rect", &[Byte, Byte, Rect], Boolean, 3058),
    query("collides", &[Rect, Rect], Boolean, 3058),
    safe("sprite_bounds", &[Sprite, Byte, Byte, Byte, Byte, OutRect], 3058),
    safe("metasprite_bounds", &[Metasprite, OutRect], 3058),
    query("background_collision", &[Byte, Byte], Boolean, 3058),
];

impl Call {
    pub fn named(name: &str) -> Option<&'static Self> {
        CALLS.iter().find(|call| call.name == name)
    }

    /// Whether the first argument is evaluated after the others.
    pub fn takes_handle_last(&self) -> bool {
        self.name.starts_with("sprite_set_") || self.name.starts_with("metasprite_set_")
    }

    /// The code for an argument of the wrong type.
    pub fn type_code(&self) -> u16 {
        match self.count_code {
            3029 => 4006,
            3034 => 4007,
            _ => 4004,
        }
    }

    /// As a hint shows it: `nes.set_scroll(byte, byte)`.
    pub fn signature(&self) -> String {
        let names = self.parameters.iter().map(|parameter| match parameter {
            Byte => "byte",
            Boolean => "boolean",
            Color => "nes_color",
            Sprite => "sprite",
            Metasprite => "metasprite",
            Pad => "pad",
            Frame => "frame",
            Animation => "animation",
            Rect | OutRect => "nes_rect",
            Limited { what, .. } | Other(what) => what,
        });
        format!("nes.{}({})", self.name, names.collect::<Vec<_>>().join(", "))
    }
}
