//! Sharing colours out among four palettes of three.

use super::colors::{BLACK, CLEAR, ColorSet, members, set_of};
use indexmap::IndexMap;
use std::cmp::Reverse;

/// A palette's colours 1 to 3. `CLEAR` marks a free place.
pub type Palette = [u8; 3];

/// All the colours of the background, or of the sprites.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Palettes {
    pub backdrop: u8,
    pub palettes: [Palette; 4],
}

/// The same, on either console.
#[derive(Clone, Debug)]
pub enum Colors {
    Nes(Palettes),
    Snes(Vec<u16>),
}

impl Colors {
    /// In the PPU's order.
    pub fn values(&self) -> Vec<u16> {
        match self {
            Self::Nes(palettes) => palettes.colors().map(u16::from).into(),
            Self::Snes(colors) => colors.clone(),
        }
    }

    pub fn of_nes(&self) -> Option<&Palettes> {
        if let Self::Nes(palettes) = self { Some(palettes) } else { None }
    }
}

/// The SNES's eight palettes, as the user has listed them. Of their first colours only the very first counts.
pub type Swatches = [[Option<u16>; 16]; 8];

impl Palettes {
    pub const EMPTY: Self = Self { backdrop: CLEAR, palettes: [[CLEAR; 3]; 4] };

    /// From up to 16 colours in the PPU's order. The first of each four is the backdrop, and only the very first counts.
    pub fn from_colors(colors: &[u8]) -> Self {
        let color = |index: usize| colors.get(index).copied().unwrap_or(BLACK);
        let palettes = std::array::from_fn(|palette| [1, 2, 3].map(|entry| color(4 * palette + entry)));
        Self { backdrop: color(0), palettes }
    }

    pub fn colors(&self) -> [u8; 16] {
        std::array::from_fn(|index| {
            let color = if index % 4 == 0 { self.backdrop } else { self.palettes[index / 4][index % 4 - 1] };
            if color == CLEAR { BLACK } else { color }
        })
    }

    /// The palette, entry and colour of each place that is taken.
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, u8)> {
        let places = self.palettes.as_flattened().iter().enumerate();
        places.filter(|(_, color)| **color != CLEAR).map(|(place, color)| (place / 3, place % 3 + 1, *color))
    }

    /// The first palette that has all these colours.
    pub fn holding(&self, colors: ColorSet) -> Option<usize> {
        self.palettes.iter().position(|palette| colors & !set_of(*palette) == 0)
    }

    /// Fills free places, darkest colour first, so that each set is in one palette. Fails only if that is impossible.
    pub fn fitting(&self, sets: &[ColorSet]) -> Option<Self> {
        let mut sets = sets.to_vec();
        sets.sort_by_key(|set| (Reverse(set.count_ones()), *set));
        sets.dedup();
        let free = |palette: Palette| palette.iter().filter(|color| **color == CLEAR).count() as u32;
        let bins = self.palettes.map(|palette| Bin { colors: set_of(palette), room: free(palette) });
        let mut fitted = *self;
        for (palette, bin) in fitted.palettes.iter_mut().zip(pack(&sets, bins)?) {
            let added = members(bin.colors & !set_of(*palette));
            palette.iter_mut().filter(|place| **place == CLEAR).zip(added).for_each(|(place, color)| *place = color);
        }
        Some(fitted)
    }

    /// Fits all of `needed`, and as many of `wanted` as it can, commonest first.
    pub fn fitting_most(&self, needed: &[ColorSet], wanted: impl Iterator<Item = ColorSet>) -> Option<Self> {
        let mut counts = IndexMap::<ColorSet, usize>::new();
        wanted.filter(|set| set.count_ones() <= 3).for_each(|set| *counts.entry(set).or_default() += 1);
        counts.sort_by_key(|_, count| Reverse(*count));
        let (mut best, mut sets) = (self.fitting(needed)?, needed.to_vec());
        for set in counts.into_keys() {
            sets.push(set);
            match self.fitting(&sets) {
                Some(fitted) => best = fitted,
                None => drop(sets.pop()),
            }
        }
        Some(best)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Bin {
    colors: ColorSet,
    room: u32,
}

/// A full search. Each level fills one of the twelve places, and the count of homeless colours cuts most branches.
fn pack(sets: &[ColorSet], bins: [Bin; 4]) -> Option<[Bin; 4]> {
    let Some(first) = sets.iter().position(|set| bins.iter().all(|bin| set & !bin.colors != 0)) else {
        return Some(bins);
    };
    let (set, rest) = (sets[first], &sets[first + 1..]);
    let homeless = bins.iter().fold(rest.iter().fold(set, |all, set| all | set), |all, bin| all & !bin.colors);
    if homeless.count_ones() > bins.iter().map(|bin| bin.room).sum() {
        return None;
    }
    let added = |index: usize| (set & !bins[index].colors).count_ones();
    let mut order = [0, 1, 2, 3];
    order.sort_by_key(|&index| added(index));
    order.into_iter().filter(|&index| !bins[..index].contains(&bins[index])).find_map(|index| {
        let mut bins = bins;
        bins[index] = Bin { colors: bins[index].colors | set, room: bins[index].room.checked_sub(added(index))? };
        pack(rest, bins)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_any_four_palettes_fit_again() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let palettes: [Palette; 4] = std::array::from_fn(|_| std::array::from_fn(|_| random.u8(..14)));
            let part = |_| set_of(palettes[random.usize(..4)].into_iter().filter(|_| random.bool()));
            let sets: Vec<_> = (0..30).map(part).collect();
            let fitted = Palettes::EMPTY.fitting(&sets).unwrap();
            assert!(sets.iter().all(|set| fitted.holding(*set).is_some()));
        }
    }
}
