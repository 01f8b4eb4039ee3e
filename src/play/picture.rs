//! What the screen shows, as a PNG and back.

use crate::assets::image::Image;
use crate::assets::misnamed;
use crate::driver::MARK;

pub const WIDTH: usize = 256;

const DIFFERENT: [u8; 3] = [0xFF, 0x00, 0xFF];

/// Red, green and blue for each pixel, by rows.
#[derive(PartialEq, Eq)]
pub struct Picture(pub Vec<[u8; 3]>);

impl Picture {
    pub fn from_png(bytes: &[u8], lines: usize) -> Result<Self, String> {
        let image = crate::assets::png::decode(bytes).map_err(|refusal| misnamed::explain(bytes, refusal).message)?;
        let Image { width, height, pixels, .. } = image;
        if (width as usize, height as usize) != (WIDTH, lines) {
            return Err(format!("it is {width}x{height}, and the screen is {WIDTH}x{lines}"));
        }
        Ok(Self(pixels.into_iter().map(|[color @ .., _]| color).collect()))
    }

    pub fn to_png(&self) -> Vec<u8> {
        encode(WIDTH, &self.0)
    }

    /// The places of the pixels that differ, as X and Y.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.0.len()).filter(|&at| self.0[at] != other.0[at]).map(|at| (at % WIDTH, at / WIDTH))
    }

    /// Three screens side by side: this one, the other, and their differences on a dimmed copy.
    pub fn comparison_png(&self, other: &Self) -> Vec<u8> {
        let mut pixels = Vec::new();
        for (ours, theirs) in self.0.chunks(WIDTH).zip(other.0.chunks(WIDTH)) {
            let mark = |(one, two): (&[u8; 3], _)| if one == two { one.map(|part| part / 4) } else { DIFFERENT };
            pixels.extend(ours.iter().chain(theirs).copied().chain(ours.iter().zip(theirs).map(mark)));
        }
        encode(3 * WIDTH, &pixels)
    }
}

/// The mark lets a later run replace the file, which it would not do to a drawing.
fn encode(width: usize, pixels: &[[u8; 3]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgb);
    (encoder.add_text_chunk("Comment".into(), MARK.into()))
        .and_then(|()| encoder.write_header()?.write_image_data(pixels.as_flattened()))
        .expect("a whole picture can be written to memory");
    bytes
}
