//! What a row of the table of built-in calls holds, and the rows that both consoles have.

use super::Target;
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
    Word,
    Integer,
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

/// A command that an interrupt may give.
pub(super) const fn safe(name: &'static str, parameters: &'static [Parameter], count_code: u16) -> Call {
    Call { name, parameters, result: None, count_code, safe_in_interrupt: true }
}

/// A command for the main program alone.
pub(super) const fn main(name: &'static str, parameters: &'static [Parameter], count_code: u16) -> Call {
    Call { safe_in_interrupt: false, ..safe(name, parameters, count_code) }
}

pub(super) const fn query(
    name: &'static str,
    parameters: &'static [Parameter],
    result: Parameter,
    count_code: u16,
) -> Call {
    Call { result: Some(result), ..safe(name, parameters, count_code) }
}

pub(super) const SHARED: &[Call] = &[
    main("run", &[], 3016),
    main("wait_frame", &[], 3016),
    main("step_animations", &[], 3016),
    safe("on_update", &[Other("procedure")], 3016),
    safe("on_vblank", &[Other("procedure")], 3016),
    query("sprite_create", &[], Sprite, 3049),
    safe("sprites_create", &[Other("array of sprite")], 3049),
    main("sprite_set_y", &[Sprite, Byte], 3047),
    main("sprite_set_attributes", &[Sprite, Byte], 3047),
    main("sprite_set_behind_background", &[Sprite, Boolean], 3047),
    main("sprite_set_flip_horizontal", &[Sprite, Boolean], 3047),
    main("sprite_set_flip_vertical", &[Sprite, Boolean], 3047),
    main("sprite_hide", &[Sprite], 3047),
    main("sprite_show", &[Sprite], 3047),
    main("load_background", &[], 3035),
    main("save", &[], 3016),
    query("has_save", &[], Boolean, 3016),
    query("point_in_rect", &[Byte, Byte, Rect], Boolean, 3058),
    query("collides", &[Rect, Rect], Boolean, 3058),
    safe("sprite_bounds", &[Sprite, Byte, Byte, Byte, Byte, OutRect], 3058),
    query("background_collision", &[Byte, Byte], Boolean, 3058),
];

impl Call {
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
    pub fn signature(&self, target: Target) -> String {
        let names = self.parameters.iter().map(|parameter| match parameter {
            Byte => "byte",
            Word => "word",
            Integer => "integer",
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
        format!("{}.{}({})", target.name, self.name, names.collect::<Vec<_>>().join(", "))
    }
}
