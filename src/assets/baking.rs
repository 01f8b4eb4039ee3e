//! Turned and scaled copies of a frame, for hardware that can do neither.

use super::cutting::Dot;
use super::image::Rect;
use super::sprites::{Drawing, Shape};
use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::f64::consts::TAU;

pub const MAX_ROTATIONS: i32 = 64;
pub const MAX_SCALES: usize = 8;
/// A scale of 1, in 256ths.
const FULL_SIZE: u16 = 256;
/// Each new pixel looks at this many points of the old picture, each way.
const SAMPLES: i32 = 4;

#[derive(Clone, Debug)]
pub struct Baking {
    /// In a whole turn: a power of two.
    pub rotations: usize,
    /// In 256ths. The frame as it was drawn comes first.
    pub scales: Vec<u16>,
}

#[derive(Clone, Copy)]
pub struct Variant {
    /// Clockwise, in 256ths of a turn.
    pub turn: u8,
    scale: u16,
}

impl Baking {
    pub fn new(rotations: usize, scales: &[f64]) -> Self {
        let scales = scales.iter().map(|scale| (scale * f64::from(FULL_SIZE)).round() as u16);
        let mut scales: Vec<_> = scales.chain([FULL_SIZE]).collect();
        scales.sort_by_key(|scale| (*scale != FULL_SIZE, *scale));
        scales.dedup();
        Self { rotations, scales }
    }

    /// The variants of each frame, itself included.
    pub fn count(&self) -> usize {
        self.rotations * self.scales.len()
    }

    /// For each scale, every rotation.
    pub fn variants(&self) -> impl Iterator<Item = Variant> {
        let turns = (0..=255).step_by(256 / self.rotations);
        self.scales.iter().flat_map(move |&scale| turns.clone().map(move |turn| Variant { turn, scale }))
    }
}

impl Variant {
    /// Gives `user` this variant of a drawing.
    pub fn apply<T>(self, drawing: &Drawing, user: impl FnOnce(&Drawing) -> T) -> T {
        if self.turn == 0 && self.scale == FULL_SIZE { user(drawing) } else { user(&self.baked(drawing)) }
    }

    fn baked(self, drawing: &Drawing) -> Drawing {
        let (angle, scale) = (f64::from(self.turn) / 256.0 * TAU, f64::from(self.scale) / f64::from(FULL_SIZE));
        let (forth, back) = (Transform::new(drawing, angle, scale), Transform::new(drawing, -angle, 1.0 / scale));
        let colors: FxHashMap<_, _> = drawing.dots().into_iter().map(|dot| ((dot.x, dot.y), dot.color)).collect();
        let reach = Rect::around(colors.keys().copied()).map(|area| forth.rect(area)).unwrap_or_default();
        let dots = reach.points().filter_map(|(x, y)| {
            let seen = Rect::square(0, 0, SAMPLES).points().filter_map(|(across, down)| {
                let within = |pixel, step| f64::from(pixel) + (f64::from(step) + 0.5) / f64::from(SAMPLES);
                let (x, y) = back.point(within(x, across), within(y, down));
                colors.get(&(x.floor() as i32, y.floor() as i32)).copied()
            });
            let mut votes: ArrayVec<_, { (SAMPLES * SAMPLES) as usize }> = seen.collect();
            votes.sort_unstable();
            let color = votes.chunk_by(u8::eq).min_by_key(|alike| Reverse(alike.len()))?[0];
            (2 * votes.len() >= votes.capacity()).then_some(Dot { x, y, color })
        });
        Drawing {
            shape: Shape::Whole(dots.collect()),
            hit_box: drawing.hit_box.map(|area| if area.width > 0 { forth.rect(area) } else { area }),
            label: format!("{}, turned by {:.0} degrees at scale {scale:.2},", drawing.label, angle.to_degrees()),
            ..*drawing
        }
    }
}

/// A turn and a change of size about a drawing's anchor.
struct Transform {
    anchor: (f64, f64),
    cos: f64,
    sin: f64,
}

impl Transform {
    fn new(drawing: &Drawing, angle: f64, scale: f64) -> Self {
        // Rounded, so that every machine's sine gives the same tiles, and quarter turns are exact.
        let [cos, sin] = [angle.cos(), angle.sin()].map(|it| (it * scale * 65536.0).round() / 65536.0);
        Self { anchor: (drawing.anchor.0.into(), drawing.anchor.1.into()), cos, sin }
    }

    fn point(&self, x: f64, y: f64) -> (f64, f64) {
        let (x, y) = (x - self.anchor.0, y - self.anchor.1);
        (self.anchor.0 + x * self.cos - y * self.sin, self.anchor.1 + x * self.sin + y * self.cos)
    }

    /// The upright box around a box's image.
    fn rect(&self, Rect { x, y, width, height }: Rect) -> Rect {
        let corners = [(x, y), (x + width, y), (x, y + height), (x + width, y + height)];
        let corners = corners.map(|(x, y)| self.point(x.into(), y.into()));
        let area = Rect::around(corners.iter().map(|(x, y)| (x.round() as i32, y.round() as i32))).unwrap_or_default();
        Rect { width: (area.width - 1).max(1), height: (area.height - 1).max(1), ..area }
    }
}
