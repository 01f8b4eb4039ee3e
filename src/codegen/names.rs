//! Turns Pascal names into distinct ca65 symbols.

use crate::isa::Mnemonic;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Names {
    taken: FxHashSet<String>,
    /// The next suffix to try for each stem.
    suffixes: FxHashMap<String, u32>,
}

impl Names {
    pub fn reserve(&mut self, symbol: &str) {
        self.taken.insert(symbol.into());
    }

    /// A symbol that neither this scope nor the one around it has.
    pub fn fresh(&mut self, name: &str, outer: Option<&Self>) -> String {
        let mut stem: String =
            name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
        let lower = stem.to_ascii_lowercase();

        let is_keyword = matches!(lower.as_str(), "a" | "x" | "y" | "z" | "f" | "s" | "sp")
            || lower.len() == 3 && Mnemonic::all().any(|mnemonic| mnemonic.name() == lower);
        if !stem.starts_with(|first: char| first.is_ascii_alphabetic())
            || lower.starts_with("nes_")
            || lower.starts_with("snes_")
            || lower.starts_with("nespc_")
            || is_label(&stem)
        {
            stem.insert(0, 'v');
        } else if is_keyword {
            stem.push('_');
        }
        let suffix = self.suffixes.entry(stem.clone()).or_insert(0);
        loop {
            *suffix += 1;
            let symbol = if *suffix == 1 { stem.clone() } else { format!("{stem}_{suffix}") };
            if outer.is_none_or(|outer| !outer.taken.contains(&symbol)) && self.taken.insert(symbol.clone()) {
                return symbol;
            }
        }
    }
}

/// Text that is safe in a comment or a string: on one line, without quotes or control characters.
pub fn plain(text: &str) -> String {
    text.chars()
        .map(|letter| {
            if letter == '"' {
                '\''
            } else if letter.is_control() {
                ' '
            } else {
                letter
            }
        })
        .collect()
}

/// Whether a routine's own labels could hide the symbol.
pub fn is_label(symbol: &str) -> bool {
    symbol.strip_prefix('L').is_some_and(|rest| rest.starts_with(|next: char| next.is_ascii_digit()))
}
