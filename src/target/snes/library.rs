//! The ca65 side of the runtime, and which of its modules a program needs.

use crate::target::library::{Module, Runtime, Tuning, modules};
use indexmap::IndexSet;

/// Each module stands before those that it needs.
const MODULES: &[Module] = modules! { "snes";
    reset: nmi,
    nmi: frame,
    frame: ,
    pads: ,
    oam: ,
    palette: ,
    bands: ,
    fade: scroll,
    scroll: ,
    load_background: ,
    slots: art uploads,
    art: ,
    runs: uploads,
    uploads: ,
    blocks: ,
    gate: ,
    fail: ,
    data: ,
    c_stack: ,
};

pub const HOOKS: [&str; 3] = ["snes_vblank_hook", "snes_nmi_hook", "snes_irq_hook"];

/// The NMI's return address, registers and calls, on top of the main program's deepest call into the runtime.
const STACK_BYTES: u32 = 4 + 9 + 8 + 12;

/// For a program that uses or defines these symbols.
pub fn runtime(symbols: &IndexSet<String>, tuning: Tuning) -> Runtime {
    let implied = [("reset", true), ("data", tuning.initialised_data), ("c_stack", symbols.contains("sp"))];
    Runtime { stack_bytes: STACK_BYTES, ..Runtime::select(MODULES, &HOOKS, "SNES", symbols, &implied) }
}

/// For programs that nespc does not compile: all that needs no art of the build's.
pub fn general() -> Runtime {
    let served = ["snes_poll_pads", "snes_oam", "snes_palette", "snes_scroll", "snes_runs", "snes_block", "snes_fail"];
    runtime(&served.into_iter().chain(HOOKS).map(String::from).collect(), Tuning::default())
}
