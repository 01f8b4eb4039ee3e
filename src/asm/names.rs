//! Interned names and strings. What a name means is worked out once, when it is first seen.

use super::macros::Macro;
use super::token::{Kind, keyword};
use crate::isa::Mnemonic;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::borrow::Cow;
use std::ops::{Index, IndexMut};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

#[derive(Default)]
pub struct Meaning {
    pub keyword: Option<Kind>,
    /// The instruction of this name, on any CPU.
    pub mnemonic: Option<Mnemonic>,
    /// Whether the name is another spelling of its mnemonic, which only the 65816 has.
    pub is_alias: bool,
    pub define: Option<Rc<Macro>>,
    pub macro_: Option<Rc<Macro>>,
}

#[derive(Default)]
pub struct Names(IndexMap<Box<[u8]>, Meaning, FxBuildHasher>);

impl Names {
    pub fn intern(&mut self, text: &[u8]) -> Name {
        let index = self.0.get_index_of(text).unwrap_or_else(|| self.0.insert_full(text.into(), meaning(text)).0);
        Name(index as u32)
    }

    pub fn bytes(&self, name: Name) -> &[u8] {
        self.0.get_index(name.0 as usize).map_or(&[], |(text, _)| text)
    }

    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }

    pub fn macro_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.0.iter().filter(|(_, meaning)| meaning.macro_.is_some()).map(|(name, _)| String::from_utf8_lossy(name))
    }
}

impl Index<Name> for Names {
    type Output = Meaning;

    fn index(&self, name: Name) -> &Meaning {
        &self.0[name.0 as usize]
    }
}

impl IndexMut<Name> for Names {
    fn index_mut(&mut self, name: Name) -> &mut Meaning {
        &mut self.0[name.0 as usize]
    }
}

fn meaning(text: &[u8]) -> Meaning {
    use Mnemonic::*;
    if !(text.starts_with(b".") || matches!(text.len(), 3 | 4)) {
        return Meaning::default();
    }
    let lower = String::from_utf8_lossy(text).to_ascii_lowercase();
    let aliases = [("cpa", Cmp), ("swa", Xba), ("tad", Tcd), ("tda", Tdc), ("tsa", Tsc)];
    let alias = aliases.iter().find(|(name, _)| *name == lower).map(|&(_, mnemonic)| mnemonic);
    Meaning {
        keyword: lower.strip_prefix('.').and_then(keyword),
        mnemonic: alias.or_else(|| Mnemonic::named(&lower)),
        is_alias: alias.is_some(),
        ..Meaning::default()
    }
}
