//! How much of the vblank the NMI handler can take, judged from the linked ROM.

use super::debug::Layout;
use crate::diag::{Diagnostic, Span};
use crate::isa::timing::{Question, bounds};
use crate::target::nes::timing::{OAM_DMA, VBLANK_CYCLES};

const MUST_OVERRUN: u16 = 8006;
/// The CPU finishes an instruction of up to 7 cycles, and takes 7 more to enter the handler.
const ENTRY_CYCLES: (u32, u32) = (7, 14);
/// These are 0 while the upload scheduler has nothing to do.
const IDLE: [&str; 5] = ["nes_upload_head", "nes_upload_tail", "nes_upload_blocked", "nes_dark", "nes_palette_changed"];

/// From the start of the vblank to the handler's last write to the PPU.
pub struct VblankUse {
    least: u32,
    /// Or the place in the ROM file that has no known bound.
    most: Result<u32, usize>,
    /// The part of `most` that is the upload scheduler's budget.
    uploads: u32,
}

impl VblankUse {
    /// Nothing, if the handler does nothing.
    pub fn of(rom: &[u8], layout: &Layout) -> Option<Self> {
        let address = |name| layout.labels.iter().find(|label| label.name == name).map(|label| label.address as u16);
        // Of the banks that share an address, the last is the one that stays mapped.
        let offset = |address: u16| {
            let stored = layout.segments.iter().filter(|segment| !segment.writable && segment.start >= 0x8000);
            let holders = stored.filter(|it| (it.start..it.start + it.size).contains(&address.into()));
            holders.filter_map(|it| Some((it.offset? + u32::from(address) - it.start) as usize)).max()
        };
        let byte = |address| rom.get(offset(address)?).copied();
        // The upload scheduler keeps to a budget, so the paths that count are those with nothing to upload.
        let word = |at| Some(u32::from(u16::from_le_bytes([byte(at)?, byte(at + 1)?])));
        let (start, rest, uploads) = match address("nes_vblank_extras") {
            Some(extras) => (address("nes_vblank")?, word(extras)?, word(extras + 2)?),
            None => (address("nes_nmi")?, 0, 0),
        };
        let end = address("nes_vblank_done")?;
        let ask = |known: &[(u16, u8)]| {
            bounds(&Question { rom: &byte, start, end, known, stall: OAM_DMA, limit: 2 * VBLANK_CYCLES })
        };
        // The frames that matter are the finished ones, and the queue's loop is bounded by its size.
        let finished = (address("nes_hold")?, 0);
        let full_queue =
            || Some((address("nes_queue_length")?, (address("nes_queue_high")? - address("nes_queue_low")?) as u8));
        let idle = IDLE.into_iter().filter(|_| uploads > 0);
        let any = ask(&idle.filter_map(|name| Some((address(name)?, 0))).chain([finished]).collect::<Vec<_>>());
        let most = full_queue().map_or(any, |full| ask(&[finished, full])).most;
        let most = most.map(|most| most + ENTRY_CYCLES.1 + rest + uploads);
        let most = most.map_err(|address| offset(address).unwrap_or(rom.len()));
        Some(Self { least: any.least + ENTRY_CYCLES.0, most, uploads })
    }

    /// The summary's line. `place` names the code at a place in the ROM file.
    pub fn summary(&self, place: impl FnOnce(usize) -> String) -> String {
        let (cycles, words) = match self.most {
            Ok(most) if self.uploads > 0 => {
                (most.to_string(), format!(" at worst, {} of them for uploads", self.uploads))
            }
            Ok(most) => (most.to_string(), " at worst".into()),
            Err(offset) => (format!("{}+", self.least), format!(": no bound is known at {}", place(offset))),
        };
        format!("  {:<10}{cycles:>6} of {VBLANK_CYCLES:>5} cycles of vblank{words}\n", "NMI")
    }

    pub fn warning(&self, callback: Option<Span>) -> Option<Diagnostic> {
        let least = Some(self.least).filter(|least| *least > VBLANK_CYCLES)?;
        let message = format!(
            "with its vblank callback the NMI takes at least {least} cycles, and the vblank has {VBLANK_CYCLES}"
        );
        let cure =
            "keep only writes to the PPU in this callback, and move the rest to the update callback or the main loop";
        Some(Diagnostic { span: callback, ..Diagnostic::warning(MUST_OVERRUN, message).hint(cure) })
    }
}
