//! The JSON that Aseprite writes beside a sprite sheet, as a hash or as an array.

use super::image::{DAMAGED, Image, MAX_PIXELS, MISMATCH, Rect, Refusal, Result};
use super::sheet::{self, Sheet, SheetFrame, Slice, SliceKey, Tag};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

const EXPORT_AGAIN: &str = "export it from Aseprite with File > Export Sprite Sheet, with JSON data, tags and slices";

#[derive(Deserialize)]
pub struct SheetFile {
    #[serde(deserialize_with = "frames_in_order")]
    frames: Vec<RawFrame>,
    meta: Meta,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawFrame {
    #[serde(default)]
    filename: String,
    frame: Area,
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Point,
    source_size: Size,
    duration: u16,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    image: String,
    size: Size,
    #[serde(default)]
    frame_tags: Vec<RawTag>,
    #[serde(default)]
    slices: Vec<RawSlice>,
}

#[derive(Deserialize)]
struct RawTag {
    name: String,
    from: usize,
    to: usize,
    direction: Direction,
    repeat: Option<Repeat>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Forward,
    Reverse,
    Pingpong,
    PingpongReverse,
}

/// Aseprite writes this number as a string.
#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct Repeat(u16);

#[derive(Deserialize)]
struct RawSlice {
    name: String,
    keys: Vec<RawKey>,
}

#[derive(Deserialize)]
struct RawKey {
    frame: usize,
    bounds: Area,
    pivot: Option<Point>,
}

#[derive(Deserialize)]
struct Area {
    x: i16,
    y: i16,
    w: u16,
    h: u16,
}

#[derive(Deserialize)]
struct Point {
    x: i16,
    y: i16,
}

#[derive(Deserialize)]
struct Size {
    w: u16,
    h: u16,
}

impl SheetFile {
    pub fn parse(text: &str) -> Result<Self> {
        let refusal = |error| Refusal::new(DAMAGED, format!("this is no sprite sheet's JSON: {error}"), EXPORT_AGAIN);
        serde_json::from_str(text).map_err(refusal)
    }

    /// The picture's path from the JSON's folder. Older exports hold the whole path on the artist's machine.
    pub fn image_path(&self) -> String {
        let path = self.meta.image.replace('\\', "/");
        let whole = path.starts_with('/') || path.contains(":/");
        path.rsplit('/').next().filter(|_| whole).unwrap_or(&path).into()
    }

    pub fn sheet(mut self, image: &Image) -> Result<Sheet> {
        let mismatch = |message: String| Err(Refusal::new(MISMATCH, message, EXPORT_AGAIN));
        let (width, height) = self.meta.size.pair();
        if (width, height) != (image.width, image.height) {
            let (name, Image { width: across, height: down, .. }) = (self.image_path(), image);
            return mismatch(format!("it describes {width} by {height} pixels, and {name} has {across} by {down}"));
        }
        sheet::check_count(self.frames.len())?;
        if let Some(cause) = self.restore_order() {
            return mismatch(cause.into());
        }
        let (mut frames, mut pixels) = (Vec::new(), 0);
        for (number, frame) in self.frames.iter().enumerate() {
            let area = frame.frame.rect();
            if area.x < 0 || area.y < 0 || area.x + area.width > width || area.y + area.height > height {
                return mismatch(format!("frame {number} lies outside the picture"));
            }
            if frame.rotated {
                return mismatch(format!("frame {number} is rotated"));
            }
            pixels += area.width as u64 * area.height as u64;
            if pixels > MAX_PIXELS {
                return mismatch(format!("its frames hold more than {MAX_PIXELS} pixels"));
            }
            let (offset, size) = (frame.sprite_source_size.pair(), frame.source_size.pair());
            frames.push(SheetFrame { area, offset, size, duration: sheet::duration(frame.duration) });
        }
        let tags = self.meta.frame_tags.into_iter().map(|RawTag { name, from, to, direction, repeat }| Tag {
            name,
            from,
            to,
            reverse: matches!(direction, Direction::Reverse | Direction::PingpongReverse),
            ping_pong: matches!(direction, Direction::Pingpong | Direction::PingpongReverse),
            repeat: repeat.map_or(0, |Repeat(count)| count.into()),
        });
        let key = |key: &RawKey| SliceKey {
            frame: key.frame,
            bounds: key.bounds.rect(),
            pivot: key.pivot.as_ref().map(Point::pair),
        };
        let slices = self
            .meta
            .slices
            .into_iter()
            .map(|RawSlice { name, keys }| Slice { name, keys: keys.iter().map(key).collect() });
        Ok(Sheet { frames, tags: tags.collect(), slices: slices.collect() })
    }

    /// Tags count frames, and other tools may sort a hash's keys. Aseprite's usual names tell the true order, and also
    /// show why the counts cannot be trusted, if so.
    fn restore_order(&mut self) -> Option<&'static str> {
        let names: Vec<_> = self.frames.iter().map(RawFrame::title_and_number).collect::<Option<_>>()?;
        if let Some((other, _)) = names.iter().find(|(title, _)| *title != names[0].0) {
            return other.ends_with(')').then_some("its layers were split into frames of their own");
        }
        let numbers = || names.iter().map(|(_, number)| usize::from(*number));
        let gaps = numbers().max()? - numbers().min()? >= names.len() && !self.meta.frame_tags.is_empty();
        self.frames.sort_by_key(|frame| frame.title_and_number().map(|(_, number)| number));
        gaps.then_some("frames are missing, as with Ignore Empty, so its tags do not fit")
    }
}

impl RawFrame {
    /// Of a name such as `hero 12.aseprite`.
    fn title_and_number(&self) -> Option<(&str, u16)> {
        let (title, number) = self.filename.rsplit_once('.')?.0.rsplit_once(' ')?;
        Some((title, number.parse().ok()?))
    }
}

impl TryFrom<serde_json::Value> for Repeat {
    type Error = String;

    fn try_from(value: serde_json::Value) -> std::result::Result<Self, String> {
        value.to_string().trim_matches('"').parse().map(Self).map_err(|_| format!("{value} is no count of repeats"))
    }
}

impl Area {
    fn rect(&self) -> Rect {
        Rect { x: self.x.into(), y: self.y.into(), width: self.w.into(), height: self.h.into() }
    }
}

impl Point {
    fn pair(&self) -> (i32, i32) {
        (self.x.into(), self.y.into())
    }
}

impl Size {
    fn pair(&self) -> (i32, i32) {
        (self.w.into(), self.h.into())
    }
}

fn frames_in_order<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<RawFrame>, D::Error> {
    struct Frames;
    impl<'de> Visitor<'de> for Frames {
        type Value = Vec<RawFrame>;

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("a hash or an array of frames")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut frames: A) -> std::result::Result<Self::Value, A::Error> {
            std::iter::from_fn(|| frames.next_element().transpose()).collect()
        }

        fn visit_map<A: MapAccess<'de>>(self, mut frames: A) -> std::result::Result<Self::Value, A::Error> {
            let entries = std::iter::from_fn(|| frames.next_entry().transpose());
            entries.map(|entry| entry.map(|(filename, frame)| RawFrame { filename, ..frame })).collect()
        }
    }
    deserializer.deserialize_any(Frames)
}
