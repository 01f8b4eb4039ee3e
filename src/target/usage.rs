//! What a checked program asks of the runtime.

use super::pascal::saves::Persistent;
use crate::diag::Span;
use indexmap::{IndexMap, IndexSet};

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// Every `nes.*` call in the text, dead code included, by its lower-case name after the dot.
    pub calls: IndexSet<&'static str>,
    /// Whether a controller call may ask about pad 1, and about pad 2.
    pub pads: [bool; 2],
    /// The OAM slots that are taken.
    pub slots: IndexMap<u8, (SlotOwner, Span)>,
    /// A `metasprite` value is an index into this list.
    pub instances: Vec<Instance>,
    /// Whether the main block's own text sets a sprite palette ahead of `nes.run`.
    pub sprite_palette_before_run: bool,
    /// Whether `nes.wait_frame` stands in a routine.
    pub waits_in_routine: bool,
    pub persistent: Vec<Persistent>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotOwner {
    Explicit,
    Created,
    Metasprite,
}

/// One `nes.metasprite_create` in the text.
///
/// As arguments, frames are numbered from 0 through all assets, their animations and their frames, in the order of
/// `Assets`. Animations are numbered likewise.
#[derive(Clone, Debug)]
pub struct Instance {
    /// An index into `Assets::metasprites`.
    pub asset: usize,
    pub first_frame: usize,
    /// Ascending, and not always adjacent.
    pub slots: Vec<u8>,
}
