//! Matching a picture's colours to the NES's.

use super::image::{DAMAGED, Image, Rect, Refusal, Result, Rgba, UNSHOWABLE};
use rustc_hash::FxHashMap;
use tetanes_core::ppu::Ppu;

/// A transparent pixel, or a free place in a palette.
pub const CLEAR: u8 = 0xFF;
pub const BLACK: u8 = 0x0F;
const WHITE: u8 = 0x30;
const MAX_COLORS: usize = 4096;
/// Two colours that differ by more than this in a channel were meant to differ.
const VISIBLE_DIFFERENCE: u8 = 24;

pub type Rgb = [u8; 3];

/// A set of NES colours, a bit for each.
pub type ColorSet = u64;

pub fn set_of(colors: impl IntoIterator<Item = u8>) -> ColorSet {
    colors.into_iter().fold(0, |set, color| set | 1u64.unbounded_shl(color.into()))
}

pub fn members(set: ColorSet) -> impl Iterator<Item = u8> + Clone {
    (0..64).filter(move |color| set >> color & 1 == 1)
}

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The SNES's five bits each of blue, green and red.
pub fn exact([red, green, blue]: Rgb) -> u16 {
    u16::from(red >> 3) | u16::from(green >> 3) << 5 | u16::from(blue >> 3) << 10
}

fn widened(color: u16) -> Rgb {
    [0, 5, 10].map(|shift| (color >> shift & 31) as u8).map(|part| part << 3 | part >> 2)
}

pub fn describe_exact(colors: &[u16]) -> String {
    const LISTED: usize = 20;
    let more = (colors.len() > LISTED).then(|| format!("and {} more", colors.len() - LISTED));
    colors.iter().take(LISTED).map(|color| hex(widened(*color))).chain(more).collect::<Vec<_>>().join(", ")
}

/// How the NES's 64 colours look in the artist's editor.
pub struct Reference([Rgb; 64]);

impl Default for Reference {
    /// Those of the built-in emulator, so that art cut from a screenshot keeps its colours.
    fn default() -> Self {
        Self(std::array::from_fn(|color| Ppu::NTSC_PALETTE.as_chunks().0[color]))
    }
}

impl Reference {
    /// Reads an emulator's `.pal` file. The longer form adds the emphasised colours.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        match bytes.len() {
            192 | 1536 => Ok(Self(std::array::from_fn(|color| bytes.as_chunks().0[color]))),
            length => Err(Refusal::new(
                DAMAGED,
                format!("it has {length} bytes, and a table of RGB colours has 192 or 1536"),
                "name a `.pal` file that an emulator can load",
            )),
        }
    }

    pub fn exact(&self) -> [u16; 64] {
        self.0.map(exact)
    }

    /// Of the many blacks and the two whites, only the usual ones are chosen: $0D upsets some televisions.
    fn nearest(&self, color: Rgb) -> u8 {
        let usable = (0..64).filter(|code| code & 15 < 13 && *code != 0x20).chain([BLACK, 0x2D, 0x3D]);
        let distance = |code: &u8| distance(color, self.0[usize::from(*code)]);
        usable.min_by_key(distance).unwrap_or(WHITE)
    }
}

/// Measured in YUV, like the console's signal. Tables of NES colours disagree most on saturation, so it counts least.
fn distance(first: Rgb, second: Rgb) -> u32 {
    let yuv = |color: Rgb| {
        let [red, green, blue] = color.map(f64::from);
        let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        (luma, 0.492 * (blue - luma), 0.877 * (red - luma))
    };
    let ((y1, u1, v1), (y2, u2, v2)) = (yuv(first), yuv(second));
    let saturation = (u1 * u1 + v1 * v1).sqrt() - (u2 * u2 + v2 * v2).sqrt();
    let square = |value: f64| value * value;
    (16.0 * (square(y1 - y2) + square(u1 - u2) + square(v1 - v2) - 0.75 * square(saturation))) as u32
}

/// A picture in NES colours, or in a list of its own.
pub struct Picture {
    pub image: Image<u8>,
    /// The first of the artist's colours that became each of the NES's.
    originals: [Rgb; 256],
    /// The SNES's colour for each number in the image. Empty if those are the NES's colours.
    pub exact: Vec<u16>,
    /// Two colours that look different, and the one that both became.
    pub merged: Option<(Rgb, Rgb, u8)>,
}

impl Picture {
    /// Pixels of the colour `transparent` count as clear. Without a reference, it keeps its own colours.
    pub fn new(image: &Image, reference: Option<&Reference>, transparent: Option<Rgb>) -> Result<Self> {
        let (mut known, mut originals, mut merged) = (FxHashMap::<Rgba, u8>::default(), [None; 256], None);
        let mut own = indexmap::IndexSet::new();
        let mut pixels = Vec::with_capacity(image.pixels.len());
        for run in image.pixels.chunk_by(|a, b| a == b) {
            let pixel @ [red, green, blue, alpha] = run[0];
            let color = [red, green, blue];
            let code = match known.get(&pixel) {
                Some(&code) => code,
                None if alpha < 16 || transparent == Some(color) => CLEAR,
                None if alpha < 240 => return Err(translucent(image, pixels.len())),
                None if known.len() == MAX_COLORS => {
                    let message = format!("it has more than {MAX_COLORS} colours");
                    return Err(Refusal::new(UNSHOWABLE, message, "reduce its colours: a screen can show 13"));
                }
                None => {
                    let code = reference
                        .map_or_else(|| own.insert_full(exact(color)).0 as u8, |reference| reference.nearest(color));
                    if code == CLEAR {
                        let message = format!("it has more than {CLEAR} of the SNES's colours");
                        return Err(Refusal::new(
                            UNSHOWABLE,
                            message,
                            "reduce its colours, or split it: a screen can show 121",
                        ));
                    }
                    let first: Rgb = *originals[usize::from(code)].get_or_insert(color);
                    if first.iter().zip(color).any(|(old, new)| old.abs_diff(new) > VISIBLE_DIFFERENCE) {
                        merged.get_or_insert((first, color, code));
                    }
                    *known.entry(pixel).or_insert(code)
                }
            };
            pixels.resize(pixels.len() + run.len(), code);
        }
        Ok(Self {
            image: image.with_pixels(pixels),
            originals: originals.map(Option::unwrap_or_default),
            exact: own.into_iter().collect(),
            merged,
        })
    }

    pub fn original(&self, code: u8) -> Rgb {
        self.originals[usize::from(code)]
    }

    /// Such as `$0F (#000000), $16 (#b02a1c)`.
    pub fn describe(&self, colors: ColorSet) -> String {
        let describe = |code| format!("${code:02X} ({})", hex(self.original(code)));
        members(colors).map(describe).collect::<Vec<_>>().join(", ")
    }
}

fn translucent(image: &Image, index: usize) -> Refusal {
    let pixel = Rect::square(index as i32 % image.width, index as i32 / image.width, 1);
    let message = format!("the pixel at {} is partly transparent", image.place(pixel));
    Refusal::new(UNSHOWABLE, message, "make each pixel either opaque or clear: the console cannot blend")
        .marking([pixel])
}
