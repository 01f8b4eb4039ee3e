//! For every format of art: the emulator draws the source picture, and what the hardware cannot show is refused.

mod aseprite;
mod calls;
mod nexxt;
mod objects;
mod placed;
mod screen_unit;
mod screens;
mod snes;
mod snes_units;
mod splits;
mod sprites;
mod tiled;
mod watch;
mod world;

use crate::support::{Console, Project};
use std::fmt::Write;
use tetanes_core::ppu::Ppu;

const CLEAR: u8 = 0xFF;
const BLACK: u8 = 0x0F;
const PALETTES: [[u8; 3]; 4] = [[0x01, 0x11, 0x21], [0x06, 0x16, 0x27], [0x09, 0x1A, 0x2B], [0x04, 0x24, 0x30]];
/// Where `shown_sprites` puts an anchor.
const ANCHOR: (usize, usize) = (100, 100);

/// A picture in NES colours.
#[derive(Clone, PartialEq)]
pub struct Canvas {
    width: usize,
    colors: Vec<u8>,
}

pub fn rgba(color: u8) -> [u8; 4] {
    Ppu::NTSC_PALETTE
        .as_chunks()
        .0
        .get(usize::from(color))
        .filter(|_| color != CLEAR)
        .map_or([0; 4], |&[r, g, b]| [r, g, b, 255])
}

impl Canvas {
    pub fn new(width: usize, height: usize, mut color: impl FnMut(usize, usize) -> u8) -> Self {
        Self { width, colors: (0..width * height).map(|at| color(at % width, at / width)).collect() }
    }

    pub fn read_png(bytes: &[u8]) -> Self {
        let image = nespc::assets::png::decode(bytes).unwrap();
        let color = |pixel| [BLACK, 0x30].into_iter().chain(0..64).find(|code| rgba(*code) == pixel).unwrap_or(CLEAR);
        Self { width: image.width as usize, colors: image.pixels.into_iter().map(color).collect() }
    }

    fn height(&self) -> usize {
        self.colors.len() / self.width
    }

    fn at(&self, x: usize, y: usize) -> u8 {
        if x < self.width && y < self.height() { self.colors[y * self.width + x] } else { CLEAR }
    }

    fn part(&self, left: usize, top: usize, width: usize, height: usize) -> Self {
        Self::new(width, height, |x, y| self.at(left + x, top + y))
    }

    pub fn with(&self, top: &Self, (left, upper): (usize, usize)) -> Self {
        Self::new(self.width, self.height(), |x, y| match top.at(x.wrapping_sub(left), y.wrapping_sub(upper)) {
            CLEAR => self.at(x, y),
            color => color,
        })
    }

    /// On a black screen.
    fn placed(&self, corner: (usize, usize)) -> Self {
        Self::new(256, 240, |_, _| BLACK).with(self, corner)
    }

    fn rgba(&self) -> Vec<u8> {
        self.colors.iter().flat_map(|color| rgba(*color)).collect()
    }

    pub fn png(&self) -> Vec<u8> {
        self.png_of(png::ColorType::Rgba, png::BitDepth::Eight, &self.rgba(), &[])
    }

    fn png_of(&self, kind: png::ColorType, depth: png::BitDepth, data: &[u8], palette: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width as u32, self.height() as u32);
        encoder.set_color(kind);
        encoder.set_depth(depth);
        if !palette.is_empty() {
            encoder.set_palette(palette.iter().flat_map(|color| rgba(*color).into_iter().take(3)).collect::<Vec<_>>());
            encoder.set_trns(palette.iter().map(|color| rgba(*color)[3]).collect::<Vec<_>>());
        }
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        bytes
    }

    #[track_caller]
    pub fn assert_shown(&self, shown: &[u16], what: &str) {
        if let Some(at) = (0..shown.len()).find(|at| u16::from(self.colors[*at]) != shown[*at]) {
            panic!("{what}: ({}, {}) is ${:02X}, not ${:02X}", at % 256, at / 256, shown[at], self.colors[at]);
        }
    }
}

/// Random tiles from a set of 20, in squares that each take a random palette. Seeds give different layouts.
fn scenery(width: usize, height: usize, seed: u64) -> Canvas {
    let random = |seed: usize, below| fastrand::Rng::with_seed(seed as u64).usize(..below);
    Canvas::new(width, height, |x, y| {
        let place = |side: usize| (seed as usize * 1000 + y / side) * 1000 + x / side;
        let entry = random(random(place(8), 20) * 64 + y % 8 * 8 + x % 8, 6);
        PALETTES[random(place(16), 4)].get(entry).copied().unwrap_or(BLACK)
    })
}

/// A solid figure with no symmetry.
fn figure(width: usize, height: usize, colors: &[u8], seed: u64) -> Canvas {
    let mut random = fastrand::Rng::with_seed(seed);
    Canvas::new(width, height, |x, y| if (x, y) == (0, 0) { CLEAR } else { colors[random.usize(..colors.len())] })
}

fn project(art: &str, declarations: &str, body: &str) -> Project {
    Project::new()
        .with("nespc.toml", format!("format = 1\n[project]\nname = \"game\"\n{art}\n"))
        .with("src/main.pas", format!("program Game;\nuses Console, Art;\n{declarations}\nbegin\n{body}\nend.\n"))
}

/// Runs each step, and then lets three frames pass.
fn stepping(art: &str, declarations: &str, steps: &[impl AsRef<str>]) -> Project {
    let mut body = String::from("nes.set_background_color($0F);\nPause;\n");
    for (number, step) in (1..).zip(steps) {
        writeln!(body, "{};\nPause;\nStep := {number};\nPause;", step.as_ref()).unwrap();
    }
    let pause = "var Step: byte absolute $07FF;\nprocedure Pause; begin NextFrame; NextFrame; NextFrame; end;";
    project(art, &format!("{pause}\n{declarations}"), &body)
}

fn rom(project: &Project) -> Vec<u8> {
    project.run("nespc build --toolchain=builtin");
    project.read("build/game.nes")
}

/// The picture after each step of a `stepping` project.
#[track_caller]
fn assert_steps(project: &Project, expected: &[Canvas]) -> Console {
    let mut console = Console::started(&rom(project));
    for (number, canvas) in (1..).zip(expected) {
        console.run_until(|console| console.peek(0x07FF) == number);
        canvas.assert_shown(&console.picture(), &format!("step {number}"));
    }
    console
}

fn shown_screens(art: &str, names: &[&str]) -> Project {
    stepping(art, "", &names.iter().map(|name| format!("ShowScreen({name})")).collect::<Vec<_>>())
}

/// Shows these frames of one sprite in turn, at `ANCHOR`.
fn shown_sprites(art: &str, frames: &[&str]) -> Project {
    let mut steps: Vec<_> = frames.iter().map(|frame| format!("nes.metasprite_set_frame(M, {frame})")).collect();
    steps[0] = format!(
        "M := nes.metasprite_create({}); nes.metasprite_set_position(M, 100, 100); nes.metasprite_show(M)",
        frames[0]
    );
    stepping(art, "var M: metasprite;", &steps)
}

/// As `shown_sprites` should draw a frame that has this anchor.
fn anchored(frame: &Canvas, (x, y): (usize, usize)) -> Canvas {
    frame.placed((ANCHOR.0 - x, ANCHOR.1 - y))
}

fn sprite_count(console: &Console) -> usize {
    (0..64).filter(|slot| console.sprite(*slot)[0] < 0xEF).count()
}

/// How many tiles of a pattern table are not blank.
fn tile_count(project: &Project, table: usize) -> usize {
    let rom = project.read("build/game.nes");
    rom[16 + 0x8000 + 0x1000 * table..][..0x1000].chunks(16).filter(|tile| *tile != [0; 16]).count()
}

#[track_caller]
fn assert_refused(project: &Project, parts: &[&str]) {
    let said = project.refusal("build");
    assert!(parts.iter().all(|part| said.contains(part)), "{parts:?} are not all in:\n{said}");
    assert!(!project.path("build/game.nes").exists());
}

/// The same bytes with one of them changed, or cut short.
fn damaged(bytes: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..count).map(move |_| {
        let (mut bytes, at) = (bytes.to_vec(), random.usize(..bytes.len()));
        match random.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes[at] = 0xFF,
            2 => bytes[at] = 0,
            _ => bytes[at] = random.u8(..),
        }
        bytes
    })
}
