//! Sharing colours of 15 bits out among eight palettes of fifteen.

use crate::assets::palettes::{Colors, Swatches};
use indexmap::IndexSet;
use std::cmp::Reverse;

const COUNT: usize = 8;
pub const SIZE: usize = 15;
/// How many different first steps the search tries.
const ATTEMPTS: usize = 24;

/// Colours that must lie in one palette, in ascending order.
pub type Set = Vec<u16>;

pub fn set_of(colors: impl IntoIterator<Item = u16>) -> Set {
    let mut set: Set = colors.into_iter().collect();
    set.sort_unstable();
    set.dedup();
    set
}

#[derive(Clone, Default)]
pub struct Palettes {
    pub backdrop: Option<u16>,
    /// Each one's colours from entry 1.
    pub palettes: [Vec<u16>; COUNT],
}

impl From<Swatches> for Palettes {
    fn from(rows: Swatches) -> Self {
        Self { backdrop: rows[0][0], palettes: rows.map(|row| row.into_iter().skip(1).flatten().collect()) }
    }
}

impl Palettes {
    pub fn colors(&self) -> Colors {
        let row = |palette: &Vec<u16>| {
            let mut row = [vec![self.backdrop.unwrap_or(0)], palette.clone()].concat();
            row.resize(SIZE + 1, 0);
            row
        };
        Colors::Snes(self.palettes.iter().flat_map(row).collect())
    }

    /// The first palette that has all these colours.
    pub fn holding(&self, set: &[u16]) -> Option<usize> {
        self.palettes.iter().position(|palette| set.iter().all(|color| palette.contains(color)))
    }

    pub fn entry(&self, palette: usize, color: u16) -> u8 {
        self.palettes[palette].iter().position(|own| *own == color).map_or(0, |place| place as u8 + 1)
    }

    /// Fills free places so that as many of the sets as it can find a way for are each in one palette.
    pub fn fitting<'a>(&self, sets: impl IntoIterator<Item = &'a Set>) -> Self {
        let distinct: IndexSet<_> = sets.into_iter().filter(|set| set.len() <= SIZE).collect();
        let mut sets: Vec<_> = distinct.into_iter().filter(|set| self.holding(set).is_none()).collect();
        sets.sort_by_key(|set| Reverse(set.len()));
        let mut best = self.grown(sets.clone(), 0);
        for attempt in 1..ATTEMPTS {
            if best.1 > 0 {
                best = std::cmp::min_by_key(best, self.grown(sets.clone(), attempt), |(_, left)| *left);
            }
        }
        best.0
    }

    /// Gives each set an empty palette, if there are enough, so that changing its colours changes no other's.
    pub fn spreading(&self, sets: &[Set]) -> Option<Self> {
        let mut spread = self.clone();
        for set in sets.iter().filter(|set| !set.is_empty()).collect::<IndexSet<_>>() {
            let empty = spread.palettes.iter_mut().find(|palette| palette.is_empty()).filter(|_| set.len() <= SIZE)?;
            *empty = darkest_first(set.clone());
        }
        Some(spread)
    }

    /// Fills one palette after another, always with the set that is most like it. Counts the sets that are left.
    fn grown(&self, mut sets: Vec<&Set>, attempt: usize) -> (Self, usize) {
        let mut grown = self.clone();
        for palette in &mut grown.palettes {
            loop {
                let new = |set: &Set| set.iter().filter(|color| !palette.contains(color)).count();
                sets.retain(|set| new(set) > 0);
                let fitting = sets.iter().filter(|set| palette.len() + new(set) <= SIZE);
                // Odd attempts keep unrelated colours out while there are palettes to spare.
                let next = match palette.is_empty() {
                    true => sets.get(attempt / 2 % sets.len().max(1)),
                    false => fitting
                        .filter(|set| attempt.is_multiple_of(2) || 2 * new(set) <= set.len())
                        .min_by_key(|set| 60 * new(set) / set.len()),
                };
                let Some(next) = next else { break };
                let added = next.iter().copied().filter(|color| !palette.contains(color)).collect();
                palette.extend(darkest_first(added));
            }
        }
        (grown, sets.len())
    }
}

fn darkest_first(mut colors: Vec<u16>) -> Vec<u16> {
    colors.sort_by_key(|color| (color & 31) + 2 * (color >> 5 & 31) + (color >> 10));
    colors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_eight_full_palettes_fit_again() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            // Every palette has the same black.
            let part = |_| {
                let first = 100 * random.u16(1..=8);
                set_of((first..first + 14).chain([0]).filter(|_| random.u8(..3) == 0))
            };
            let sets: Vec<_> = (0..300).map(part).collect();
            let fitted = Palettes::default().fitting(&sets);
            assert!(sets.iter().all(|set| fitted.holding(set).is_some()));
        }
    }
}
