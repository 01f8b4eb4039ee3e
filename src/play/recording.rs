//! A run as a GIF, and its sound as a WAV.

use super::{FRAMES_PER_SECOND, Picture, SAMPLE_RATE, WIDTH};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::io::Cursor;

/// Browsers slow down a GIF whose pictures last less than two hundredths of a second, so one frame in six is left out.
const SHORTEST_DELAY: u16 = 2;
const IN_MEMORY: &str = "memory can be written";

pub struct Film {
    encoder: gif::Encoder<Vec<u8>>,
    /// The last picture, and the part of it that changed. It is written when its length is known.
    last: Option<(Picture, gif::Frame<'static>)>,
    frames: u32,
    hundredths: u32,
}

impl Film {
    pub fn new(lines: usize) -> Self {
        let mut encoder = gif::Encoder::new(Vec::new(), WIDTH as u16, lines as u16, &[]).expect(IN_MEMORY);
        encoder.set_repeat(gif::Repeat::Infinite).expect(IN_MEMORY);
        Self { encoder, last: None, frames: 0, hundredths: 0 }
    }

    pub fn add(&mut self, picture: Picture) {
        self.frames += 1;
        if f64::from(self.hundredths) >= f64::from(self.frames) * 100.0 / FRAMES_PER_SECOND {
            return;
        }
        self.hundredths += u32::from(SHORTEST_DELAY);
        let whole = [0, 0, WIDTH - 1, picture.0.len() / WIDTH - 1];
        let changed = match &mut self.last {
            Some((shown, part)) if *shown == picture && part.delay < u16::MAX - SHORTEST_DELAY => {
                return part.delay += SHORTEST_DELAY;
            }
            Some((shown, _)) => bounding_box(shown.differences(&picture)).unwrap_or(whole),
            None => whole,
        };
        self.flush();
        let part = cut(&picture, changed);
        self.last = Some((picture, part));
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.flush();
        self.encoder.into_inner().expect(IN_MEMORY)
    }

    fn flush(&mut self) {
        if let Some((_, part)) = &self.last {
            self.encoder.write_frame(part).expect(IN_MEMORY);
        }
    }
}

/// Left, top, right and bottom, all inclusive.
fn bounding_box(points: impl Iterator<Item = (usize, usize)>) -> Option<[usize; 4]> {
    let boxes = points.map(|(x, y)| [x, y, x, y]);
    boxes.reduce(|[left, top, right, bottom], [x, y, ..]| [left.min(x), top.min(y), right.max(x), bottom.max(y)])
}

fn cut(picture: &Picture, [left, top, right, bottom]: [usize; 4]) -> gif::Frame<'static> {
    let mut colours = IndexSet::<_, FxBuildHasher>::default();
    let pixels = picture.0.chunks(WIDTH).take(bottom + 1).skip(top).flat_map(|row| &row[left..=right]);
    // Only a frame whose colours change as it is drawn can show more than 256 colours.
    let buffer = pixels.map(|pixel| colours.insert_full(*pixel).0.min(255) as u8).collect();
    gif::Frame {
        delay: SHORTEST_DELAY,
        left: left as u16,
        top: top as u16,
        width: (right + 1 - left) as u16,
        height: (bottom + 1 - top) as u16,
        palette: Some(colours.into_iter().take(256).flatten().collect()),
        buffer,
        ..gif::Frame::default()
    }
}

pub fn wav(samples: &[i16]) -> Vec<u8> {
    let sample_format = hound::SampleFormat::Int;
    let format = hound::WavSpec { channels: 1, sample_rate: SAMPLE_RATE, bits_per_sample: 16, sample_format };
    let mut file = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut file, format).expect(IN_MEMORY);
    samples.iter().try_for_each(|&sample| writer.write_sample(sample)).and(writer.finalize()).expect(IN_MEMORY);
    file.into_inner()
}
