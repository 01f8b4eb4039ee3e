//! Frames in a picture, with the tags and slices that an editor keeps beside them.

use super::colors::{CLEAR, Picture};
use super::cutting::{Dot, MAX_SPRITES};
use super::image::{MAX_PIXELS, MISMATCH, Rect, Refusal, Result, TOO_LARGE};
use super::sprites::{Drawing, Shape, too_many_sprites};

pub const MAX_FRAMES: usize = 4096;
const MAX_STEPS: usize = 255;
/// For frames whose file gives no duration.
pub const DEFAULT_DURATION: u32 = 8;

#[derive(Default)]
pub struct Sheet {
    pub frames: Vec<SheetFrame>,
    pub tags: Vec<Tag>,
    pub slices: Vec<Slice>,
}

pub struct SheetFrame {
    /// Where it is in the picture.
    pub area: Rect,
    /// Where that lies in the whole frame, whose clear edges may have been trimmed.
    pub offset: (i32, i32),
    pub size: (i32, i32),
    pub duration: u32,
}

pub struct Tag {
    pub name: String,
    pub from: usize,
    pub to: usize,
    pub reverse: bool,
    pub ping_pong: bool,
    /// How many passes to make, or 0 for no end.
    pub repeat: usize,
}

pub struct Slice {
    pub name: String,
    pub keys: Vec<SliceKey>,
}

/// Holds from its frame to the next key's.
pub struct SliceKey {
    pub frame: usize,
    pub bounds: Rect,
    /// Measured from the corner of the bounds.
    pub pivot: Option<(i32, i32)>,
}

/// An animation, as numbers of frames.
#[derive(Clone, Debug)]
pub struct Sequence {
    pub name: String,
    pub frames: Vec<usize>,
    pub looping: bool,
    /// Replaces the frames' own.
    pub duration: Option<u32>,
}

/// Milliseconds as sixtieths of a second.
pub fn duration(milliseconds: u16) -> u32 {
    ((u32::from(milliseconds) * 60 + 500) / 1000).max(1)
}

pub fn check_count(frames: usize) -> Result<()> {
    let message = format!("it has more than {MAX_FRAMES} frames, or its animations have");
    if frames <= MAX_FRAMES { Ok(()) } else { Err(Refusal::new(TOO_LARGE, message, "split it into several files")) }
}

/// A name of the artist's as a Pascal name: `Walk left` becomes `Walk_left`.
pub fn pascal_name(name: &str) -> String {
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("n{name}") }
}

impl SheetFrame {
    pub fn whole(area: Rect, duration: u32) -> Self {
        Self { area, offset: (0, 0), size: (area.width, area.height), duration }
    }
}

impl Sheet {
    /// Frames of one size, row by row.
    pub fn grid(area: Rect, (width, height): (i32, i32)) -> Result<Self> {
        if area.width % width != 0 || area.height % height != 0 {
            let message = format!(
                "{} by {} pixels are no whole number of frames of {width} by {height}",
                area.width, area.height
            );
            return Err(Refusal::new(MISMATCH, message, "correct `frame-size`, and leave no gaps between the frames"));
        }
        let frames = area.cells(width, height).take(MAX_FRAMES + 1);
        let frames: Vec<_> = frames.map(|area| SheetFrame::whole(area, DEFAULT_DURATION)).collect();
        check_count(frames.len())?;
        Ok(Self { frames, ..Self::default() })
    }

    /// The frames of a stream.
    pub fn tile_frames(&self) -> Result<Vec<Rect>> {
        const MOST_TILES: i32 = 128;
        let Rect { width, height, .. } = self.frames.first().map(|frame| frame.area).unwrap_or_default();
        if width % 8 != 0 || height % 8 != 0 || !(1..=MOST_TILES).contains(&(width / 8 * (height / 8))) {
            let message = format!("a frame of {width} by {height} pixels cannot be streamed");
            let hint = format!("give a `frame-size` whose sides are multiples of 8, with at most {MOST_TILES} tiles");
            return Err(Refusal::new(MISMATCH, message, hint));
        }
        Ok(self.frames.iter().map(|frame| frame.area).collect())
    }

    pub fn sequences(&self) -> Result<Vec<Sequence>> {
        check_count(self.tags.len())?;
        self.tags.iter().map(|tag| tag.sequence(self.frames.len())).collect()
    }

    /// `anchor` replaces the sheet's own.
    pub fn drawings(&self, picture: &Picture, anchor: Option<(i32, i32)>) -> Result<Vec<Drawing>> {
        let named = |wanted| {
            self.slices.iter().find(|slice| pascal_name(&slice.name).replace('_', "").eq_ignore_ascii_case(wanted))
        };
        let pivoted = self.slices.iter().find(|slice| slice.keys.iter().any(|key| key.pivot.is_some()));
        let only = self.slices.first().filter(|_| self.slices.len() == 1 && named("anchor").is_none());
        let (anchors, boxes) = (named("anchor").or(pivoted), named("hitbox").or(only));
        anchors.iter().chain(&boxes).try_for_each(|slice| check_count(slice.keys.len()))?;
        // An exported sheet's frames may overlap.
        if self.frames.iter().map(|frame| frame.area.width as u64 * frame.area.height as u64).sum::<u64>() > MAX_PIXELS
        {
            let message = format!("its frames have more than {MAX_PIXELS} pixels");
            return Err(Refusal::new(TOO_LARGE, message, "split it into several files"));
        }
        let drawings = self.frames.iter().enumerate().map(|(number, frame)| {
            let (left, top) = (frame.offset.0 - frame.area.x, frame.offset.1 - frame.area.y);
            let dots = frame.area.points().filter_map(|(x, y)| {
                let color = picture.image.get((x, y)).filter(|color| *color != CLEAR)?;
                Some(Dot { x: x + left, y: y + top, color })
            });
            let dots: Vec<_> = dots.take(64 * MAX_SPRITES + 1).collect();
            let label = format!("the frame at {}", picture.image.place(frame.area));
            if dots.len() > 64 * MAX_SPRITES {
                return Err(too_many_sprites(&label).marking([frame.area]));
            }
            let own = anchors.and_then(|slice| slice.key(number)).map(|key| {
                let (x, y) = key.pivot.unwrap_or_default();
                (key.bounds.x + x, key.bounds.y + y)
            });
            Ok(Drawing {
                shape: Shape::Whole(dots),
                anchor: anchor.or(own).unwrap_or((frame.size.0 / 2, frame.size.1 / 2)),
                hit_box: boxes.map(|slice| slice.key(number).map(|key| key.bounds).unwrap_or_default()),
                duration: frame.duration,
                label,
                area: Some(frame.area),
            })
        });
        drawings.collect()
    }
}

impl Slice {
    /// A slice that a frame lacks has no size there.
    fn key(&self, frame: usize) -> Option<&SliceKey> {
        let latest = self.keys.iter().filter(|key| key.frame <= frame).max_by_key(|key| key.frame);
        latest.filter(|key| key.bounds.width > 0 && key.bounds.height > 0)
    }
}

impl Tag {
    fn sequence(&self, count: usize) -> Result<Sequence> {
        if self.from > self.to || self.to >= count {
            let message = format!("the tag {:?} runs from frame {} to {}, of {count}", self.name, self.from, self.to);
            return Err(Refusal::new(MISMATCH, message, "export the sheet again, with all its frames"));
        }
        let mut pass: Vec<_> = (self.from..=self.to).collect();
        if self.reverse {
            pass.reverse();
        }
        let (mut frames, turning) = (pass.clone(), self.ping_pong && pass.len() > 1);
        let passes = if self.repeat == 0 && turning { 2 } else { self.repeat };
        for _ in 1..passes {
            if turning {
                pass.reverse();
            }
            frames.extend(&pass[usize::from(turning)..]);
            check_steps(&self.name, frames.len())?;
        }
        // The way back ends on the frame with which the loop starts again.
        frames.truncate(frames.len() - usize::from(self.repeat == 0 && turning));
        Ok(Sequence { name: pascal_name(&self.name), frames, looping: self.repeat == 0, duration: None })
    }
}

pub fn check_steps(name: &str, steps: usize) -> Result<()> {
    let message = format!("the animation {name:?} has more than {MAX_STEPS} steps");
    if steps <= MAX_STEPS { Ok(()) } else { Err(Refusal::new(TOO_LARGE, message, "split it, or repeat it less")) }
}
