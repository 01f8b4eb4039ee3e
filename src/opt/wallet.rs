//! Spare ROM, spent on speed at one price.

use super::calls::CallGraph;
use super::far::{rom_bytes, used_objects};
use super::weights::function_size;
use crate::ir::Program;
use indexmap::IndexMap;

/// The bytes of finished code for each estimated one.
const GROWTH: f32 = 1.35;
/// Offers that are worth the same as one that does not fit are refused with it.
const JUST_ABOVE: f32 = 1.001;

#[derive(Clone)]
pub struct Wallet {
    /// The cycles that one byte must save.
    pub price: f32,
    /// The ROM for the whole program.
    pub room: u32,
    /// The most that may yet be spent, whatever room there seems to be.
    pub allowance: u32,
    pub spare: u32,
    pub for_speed: bool,
    pub tables: bool,
    /// Whether a table can start on a page boundary.
    pub pages: bool,
    pub purchases: IndexMap<String, u32>,
}

impl Wallet {
    /// Measures what is spare. Code shrinks as it is optimised, and a purchase often costs less than it quoted.
    pub fn reckon(&mut self, program: &Program) {
        if self.allowance > 0 {
            let graph = CallGraph::of(program);
            let taken = (code_size(program, &graph) as f32 * GROWTH) as u32
                + rom_bytes(program, &used_objects(program, &graph));
            self.spare = self.room.saturating_sub(taken).min(self.allowance);
        }
    }

    /// Raises the price until the offers that beat it, each of cycles for bytes, take no more than `share` of what is spare.
    pub fn ration(&mut self, mut offers: Vec<(f32, u32)>, share: f32) {
        let worth = |&(cycles, bytes): &(f32, u32)| cycles / bytes as f32;
        offers.sort_by(|one, other| worth(other).total_cmp(&worth(one)));
        let mut left = self.spare as f32 * share;
        let first_refused = offers.iter().find(|offer| {
            left -= offer.1 as f32;
            left < 0.0
        });
        self.price = first_refused.map_or(0.0, |offer| worth(offer) * JUST_ABOVE).max(self.price);
    }

    pub fn buys_tables(&self) -> bool {
        self.tables && self.spare > 0
    }

    pub fn affords(&self, cycles_saved: f32, bytes: u32) -> bool {
        bytes <= self.spare && cycles_saved >= self.price * bytes as f32
    }

    pub fn buy(&mut self, cycles_saved: f32, bytes: u32, what: impl FnOnce() -> String) -> bool {
        let bought = self.affords(cycles_saved, bytes);
        if bought {
            (self.spare, self.allowance) = (self.spare - bytes, self.allowance - bytes);
            *self.purchases.entry(what()).or_default() += bytes;
        }
        bought
    }

    pub fn spent(&self) -> u32 {
        self.purchases.values().sum()
    }
}

pub fn code_size(program: &Program, graph: &CallGraph) -> u32 {
    graph.bottom_up().map(|id| function_size(&program.functions[id])).sum()
}
