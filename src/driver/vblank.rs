//! How much of the vblank the NMI handler can take, judged from the linked ROM.

use super::debug::Layout;
use crate::diag::{Diagnostic, Span};
use crate::isa::timing::{Question, bounds};
use crate::target::nes::timing::{OAM_DMA, VBLANK_CYCLES};

const MUST_OVERRUN: u16 = 8006;
/// The CPU finishes an instruction of up to 7 cycles, and takes 7 more to enter the handler.
const ENTRY_CYCLES: (u32, u32) = (7, 14);

/// From the start of the vblank to the handler's last write to the PPU.
pub struct VblankUse {
    least: u32,
    /// Or the place in the ROM file that has no known bound.
    most: Result<u32, usize>,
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
        let (start, end) = (address("nes_nmi")?, address("nes_vblank_done")?);
        let ask = |known: &[(u16, u8)]| {
            bounds(&Question { rom: &byte, start, end, known, stall: OAM_DMA, limit: 2 * VBLANK_CYCLES })
        };
        // The frames that matter are the finished ones, and the queue's loop is bounded by its size.
        let finished = (address("nes_hold")?, 0);
        let full_queue =
            || Some((address("nes_queue_length")?, (address("nes_queue_high")? - address("nes_queue_low")?) as u8));
        let any = ask(&[finished]);
        let most = full_queue().map_or(any, |full| ask(&[finished, full])).most;
        let most = most.map(|most| most + ENTRY_CYCLES.1).map_err(|address| offset(address).unwrap_or(rom.len()));
        Some(Self { least: any.least + ENTRY_CYCLES.0, most })
    }

    /// The summary's line. `place` names the code at a place in the ROM file.
    pub fn summary(&self, place: impl FnOnce(usize) -> String) -> String {
        let (cycles, words) = match self.most {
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
