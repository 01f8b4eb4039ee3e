//! Spare ROM, spent on speed at one price.

use indexmap::IndexMap;

#[derive(Clone)]
pub struct Wallet {
    /// The cycles that one byte must save.
    pub price: f32,
    pub spare: u32,
    pub tables: bool,
    /// Whether a table can start on a page boundary.
    pub pages: bool,
    pub purchases: IndexMap<String, u32>,
}

impl Wallet {
    pub fn buys_tables(&self) -> bool {
        self.tables && self.spare > 0
    }

    pub fn affords(&self, cycles_saved: f32, bytes: u32) -> bool {
        bytes <= self.spare && cycles_saved >= self.price * bytes as f32
    }

    pub fn buy(&mut self, cycles_saved: f32, bytes: u32, what: impl FnOnce() -> String) -> bool {
        let bought = self.affords(cycles_saved, bytes);
        if bought {
            self.pay(bytes, what());
        }
        bought
    }

    pub fn pay(&mut self, bytes: u32, what: String) {
        self.spare = self.spare.saturating_sub(bytes);
        *self.purchases.entry(what).or_default() += bytes;
    }
}
