//! How long an NTSC console gives a program, in CPU cycles.

pub const FRAME_CYCLES: u32 = 29_781;
pub const VBLANK_CYCLES: u32 = 2273;

/// The register that starts OAM DMA, and the cycles for which that halts the CPU. An odd start adds one.
pub const OAM_DMA: (u16, u32) = (0x4014, 513);
