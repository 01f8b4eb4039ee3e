//! The animation JSON that PNG2CHR Studio exports.

use super::{Animation, CHR_BYTES, CollisionBox, Component, Frame, Metasprite};
use crate::diag::Diagnostic;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use std::collections::HashSet;
use std::ops::RangeInclusive;

const FORMAT: &str = "png2chr-studio-animation";
const VERSION: i64 = 2;
const BAD_FIELD: u16 = 6016;
const CHR_MISMATCH: u16 = 6017;

pub fn parse(file: &str, text: &str) -> Result<Metasprite, Diagnostic> {
    let at = |code, error: serde_json::Error| Diagnostic::error(code, format!("{file}: {error}"));
    let export_again = "export the animation from PNG2CHR Studio again";
    let any: Value = serde_json::from_str(text).map_err(|error| at(6013, error).hint(export_again))?;
    if let Some(format) = any["format"].as_str().filter(|format| *format != FORMAT) {
        let message = format!("{file}: the format is {format:?}, not {FORMAT:?}");
        return Err(Diagnostic::error(6014, message).hint("`--metasprite` takes PNG2CHR Studio's animation JSON"));
    }
    if let Some(version) = any["version"].as_i64().filter(|version| *version != VERSION) {
        return Err(Diagnostic::error(6015, format!("{file}: version {version} is not {VERSION}")).hint(export_again));
    }
    let root: Root = serde_json::from_str(text).map_err(|error| at(BAD_FIELD, error).hint(export_again))?;
    root.convert(&Path(format!("{file}: ")))
}

/// A place in the file, such as `hero.json: animations[0].`.
struct Path(String);

impl Path {
    fn item(&self, list: &str, index: usize) -> Self {
        Self(format!("{}{list}[{index}].", self.0))
    }

    fn fault(&self, code: u16, field: &str, cause: String) -> Diagnostic {
        Diagnostic::error(code, format!("{}{field} {cause}", self.0))
    }

    fn within(&self, code: u16, field: &str, value: i64, valid: RangeInclusive<i64>) -> Result<i64, Diagnostic> {
        let (least, most) = (*valid.start(), *valid.end());
        let cure = if least == most { format!("it must be {least}") } else { format!("it must be {least} to {most}") };
        valid.contains(&value).then_some(value).ok_or_else(|| self.fault(code, field, format!("is {value}")).hint(cure))
    }

    fn count(&self, field: &str, value: i64) -> Result<u8, Diagnostic> {
        Ok(self.within(BAD_FIELD, field, value, 1..=255)? as u8)
    }

    fn name(&self, name: &str) -> Result<String, Diagnostic> {
        if name.starts_with(char::is_alphabetic) && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        {
            return Ok(name.into());
        }
        Err(self
            .fault(BAD_FIELD, "name", format!("{name:?} is not a Pascal name"))
            .hint("a name is a letter followed by letters, digits and `_`"))
    }
}

#[derive(Deserialize)]
struct Root {
    #[serde(rename = "format")]
    _format: String,
    #[serde(rename = "version")]
    _version: i64,
    name: String,
    source: Source,
    chr: Chr,
    attribute_flags: AttributeFlags,
    #[serde(rename = "origin")]
    _origin: Origin,
    animations: Vec<RawAnimation>,
}

#[derive(Deserialize)]
struct Source {
    tile_width: i64,
    tile_height: i64,
}

#[derive(Deserialize)]
struct Chr {
    capacity_tiles: i64,
    final_size_bytes: i64,
    final_tile_count: i64,
}

#[derive(Deserialize)]
struct AttributeFlags {
    flip_horizontal: i64,
    flip_vertical: i64,
    palette_mask: i64,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "the offsets of the sprites are already relative to the origin")]
struct Origin {
    x: i64,
    y: i64,
}

/// Unknown fields are refused here, because a misspelt `loop` would otherwise pass for the default.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "the editor's own fields are accepted and unused")]
struct RawAnimation {
    name: String,
    frames: Vec<RawFrame>,
    default_frame_duration: Option<i64>,
    r#loop: Option<bool>,
    r#type: Option<IgnoredAny>,
    direction: Option<IgnoredAny>,
    generated_by_horizontal_flip: Option<IgnoredAny>,
    width: Option<IgnoredAny>,
    height: Option<IgnoredAny>,
    width_tiles: Option<IgnoredAny>,
    height_tiles: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct RawFrame {
    width: i64,
    height: i64,
    duration: Option<i64>,
    sprites: Vec<RawComponent>,
    collision_box: Option<RawBox>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(deny_unknown_fields)]
struct RawBox {
    x: i64,
    y: i64,
    width: i64,
    height: i64,
}

#[derive(Deserialize)]
struct RawComponent {
    x: i64,
    y: i64,
    tile: i64,
    attributes: i64,
    palette: i64,
    horizontal_flip: bool,
    vertical_flip: bool,
}

impl Root {
    fn convert(&self, path: &Path) -> Result<Metasprite, Diagnostic> {
        let fixed = [
            (BAD_FIELD, "source.tile_width", self.source.tile_width, 8),
            (BAD_FIELD, "source.tile_height", self.source.tile_height, 8),
            (CHR_MISMATCH, "chr.capacity_tiles", self.chr.capacity_tiles, 256),
            (CHR_MISMATCH, "chr.final_size_bytes", self.chr.final_size_bytes, CHR_BYTES as i64),
            (BAD_FIELD, "attribute_flags.flip_horizontal", self.attribute_flags.flip_horizontal, 0x40),
            (BAD_FIELD, "attribute_flags.flip_vertical", self.attribute_flags.flip_vertical, 0x80),
            (BAD_FIELD, "attribute_flags.palette_mask", self.attribute_flags.palette_mask, 3),
        ];
        for (code, field, value, wanted) in fixed {
            path.within(code, field, value, wanted..=wanted)?;
        }
        let tiles = path.within(CHR_MISMATCH, "chr.final_tile_count", self.chr.final_tile_count, 0..=256)?;
        if self.animations.is_empty() {
            return Err(path.fault(BAD_FIELD, "animations", "is empty".into()).hint("add an animation"));
        }
        let mut names = HashSet::new();
        let animations = self.animations.iter().enumerate().map(|(index, animation)| {
            let path = path.item("animations", index);
            if !names.insert(animation.name.to_lowercase()) {
                let cause = format!("{:?} is also an earlier animation's", animation.name);
                return Err(path.fault(BAD_FIELD, "name", cause).hint("rename one; letter case makes no difference"));
            }
            animation.convert(&path, tiles)
        });
        Ok(Metasprite { name: path.name(&self.name)?, animations: animations.collect::<Result<_, _>>()? })
    }
}

impl RawAnimation {
    fn convert(&self, path: &Path, tiles: i64) -> Result<Animation, Diagnostic> {
        path.count("frames.length", self.frames.len() as i64)?;
        let duration = path.count("default_frame_duration", self.default_frame_duration.unwrap_or(1))?;
        let frames = self.frames.iter().enumerate();
        let frames = frames.map(|(index, frame)| frame.convert(&path.item("frames", index), duration, tiles));
        let (name, looping) = (path.name(&self.name)?, self.r#loop.unwrap_or(true));
        Ok(Animation { name, looping, frames: frames.collect::<Result<_, _>>()? })
    }
}

impl RawFrame {
    fn convert(&self, path: &Path, default_duration: u8, tiles: i64) -> Result<Frame, Diagnostic> {
        path.count("width", self.width)?;
        path.count("height", self.height)?;
        path.within(BAD_FIELD, "sprites.length", self.sprites.len() as i64, 0..=64)?;
        let duration = path.count("duration", self.duration.unwrap_or(default_duration.into()))?;
        let components = self.sprites.iter().enumerate();
        let components = components.map(|(index, sprite)| sprite.convert(&path.item("sprites", index), tiles));
        let components = components.collect::<Result<_, _>>()?;
        let collision_box = self.collision_box.or_else(|| self.hull()).map(|given| given.convert(path)).transpose()?;
        Ok(Frame { duration, components, collision_box: collision_box.unwrap_or_default() })
    }

    fn hull(&self) -> Option<RawBox> {
        let span = |offset: fn(&RawComponent) -> i64| {
            let (least, most) = (self.sprites.iter().map(offset).min()?, self.sprites.iter().map(offset).max()?);
            Some((least, most - least + 8))
        };
        let ((x, width), (y, height)) = (span(|sprite| sprite.x)?, span(|sprite| sprite.y)?);
        Some(RawBox { x, y, width, height })
    }
}

impl RawBox {
    fn convert(self, path: &Path) -> Result<CollisionBox, Diagnostic> {
        let width = path.count("collision_box.width", self.width)?;
        let height = path.count("collision_box.height", self.height)?;
        // A flip turns an offset into `-offset - size`, and both must be signed bytes.
        let offset = |field, offset, size: i64| path.within(BAD_FIELD, field, offset, -128..=128 - size);
        let x = offset("collision_box.x", self.x, self.width)? as i8;
        let y = offset("collision_box.y", self.y, self.height)? as i8;
        Ok(CollisionBox { x, y, width, height })
    }
}

impl RawComponent {
    fn convert(&self, path: &Path, tiles: i64) -> Result<Component, Diagnostic> {
        let x = path.within(BAD_FIELD, "x", self.x, -128..=120)? as i8;
        let y = path.within(BAD_FIELD, "y", self.y, -128..=120)? as i8;
        let tile = path.within(CHR_MISMATCH, "tile", self.tile, 0..=tiles - 1)? as u8;
        let attributes = path.within(BAD_FIELD, "attributes", self.attributes, 0..=255)?;
        let repeats = [
            ("palette", self.palette == attributes & 3),
            ("horizontal_flip", self.horizontal_flip == (attributes & 0x40 != 0)),
            ("vertical_flip", self.vertical_flip == (attributes & 0x80 != 0)),
        ];
        if let Some((field, _)) = repeats.iter().find(|(_, agrees)| !agrees) {
            return Err(path
                .fault(BAD_FIELD, field, format!("disagrees with the attributes, {attributes}"))
                .hint("in the attributes, bits 0 and 1 are the palette, and bits 6 and 7 the flips"));
        }
        Ok(Component { x, y, tile, attributes: attributes as u8 })
    }
}
