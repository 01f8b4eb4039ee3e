//! The ca65 side of the runtime, and which of its modules a program needs.

use crate::target::library::{Module, Runtime, Tuning, modules};
use indexmap::IndexSet;
use std::sync::LazyLock;

/// Each module stands before those that it needs.
pub const MODULES: &[Module] = modules! { "nes";
    reset: nmi,
    nmi: ,
    sound: frame,
    channels: voices,
    voices: ,
    tracks: ,
    tones: ,
    engine: ,
    bands: ,
    sprite_split: oam,
    strip: attributes,
    attributes: ,
    fade: palette,
    patterns: ,
    vblank: uploads scroll,
    uploads: ,
    status: ,
    run: ,
    wait_frame: frame,
    pads: ,
    sprite_set_x: oam,
    sprite_set_y: oam hide_cache,
    sprite_set_position: oam hide_cache,
    sprite_set_tile: oam,
    sprite_set_attributes: oam,
    sprite_set_palette: oam,
    sprite_flags: oam,
    sprite_hide: oam hide_cache,
    sprite_show: oam hide_cache,
    sprite_zero: oam,
    hide_cache: ,
    oam: frame,
    screen: frame origin,
    palette: frame origin,
    queue: frame origin,
    scroll: frame origin,
    load_background: origin,
    tiles: ,
    origin: ,
    frame: ,
    fail: ,
    data: ,
    c_stack: ,
};

/// The upload scheduler and what works through it. Any of them brings in an NMI of another kind.
const SCHEDULED: [&str; 8] = ["bands", "sprite_split", "strip", "attributes", "fade", "patterns", "vblank", "uploads"];

/// The sound drivers. They need the data that a build makes.
const SOUND: [&str; 6] = ["sound", "channels", "voices", "tracks", "tones", "engine"];

/// Whether a symbol needs the upload scheduler.
pub fn is_scheduled(symbol: &str) -> bool {
    is_exported(&SCHEDULED, symbol)
}

pub fn is_sound(symbol: &str) -> bool {
    is_exported(&SOUND, symbol)
}

fn is_exported(modules: &[&str], symbol: &str) -> bool {
    static EXPORTS: LazyLock<IndexSet<(&str, &str)>> =
        LazyLock::new(|| MODULES.iter().flat_map(|module| module.exports().map(|name| (module.name, name))).collect());
    symbol.starts_with("nes_") && modules.iter().any(|module| EXPORTS.contains(&(*module, symbol)))
}

/// The routines that a program may define for the interrupt handlers to call.
pub const HOOKS: [&str; 3] = ["nes_vblank_hook", "nes_nmi_hook", "nes_irq_hook"];

/// For a program that uses or defines these symbols.
pub fn runtime(symbols: &IndexSet<String>, tuning: Tuning) -> Runtime {
    let has_sound = symbols.iter().any(|symbol| is_sound(symbol));
    let implied = [
        ("reset", true),
        ("frame", HOOKS.iter().any(|hook| symbols.contains(*hook))),
        ("oam", tuning.hardware_access),
        ("origin", tuning.hardware_access || tuning.two_tables),
        ("vblank", symbols.iter().any(|symbol| is_scheduled(symbol))),
        // Without the scheduler, the NMI would stop while a screen loads, and the music with it.
        ("vblank", has_sound && symbols.contains("nes_start_screen")),
        ("sound", has_sound),
        ("channels", symbols.iter().any(|symbol| is_exported(&["tracks", "tones"], symbol))),
        ("data", tuning.initialised_data),
        ("c_stack", symbols.contains("sp")),
    ];
    let tuned = [
        ("NES_FAST", tuning.fast),
        ("NES_SKIP_PAD_1", tuning.skip_pads[0]),
        ("NES_SKIP_PAD_2", tuning.skip_pads[1]),
        ("NES_FOUR_PLACE_QUEUE", tuning.four_place_queue),
        ("NES_HARDWARE_ACCESS", tuning.hardware_access),
        ("NES_WITH_SCANLINE_HOOK", symbols.contains("nes_scanline_hook")),
        ("NES_TWO_TABLES", tuning.two_tables),
    ];

    let mut runtime = Runtime::select(MODULES, &HOOKS, "NES", symbols, &implied);
    runtime.switches.extend(tuned.iter().filter(|(_, wanted)| *wanted).map(|(name, _)| name.to_string()));
    Runtime { stack_bytes: stack_bytes(&runtime), ..runtime }
}

/// The configuration of `nespc.lib`, whose NMI serves any program.
pub fn general() -> Runtime {
    let served = ["nes_sprite_zero", "nes_palette", "nes_queue_write", "nes_set_scroll"].into_iter().chain(HOOKS);
    let tuning = Tuning { hardware_access: true, ..Tuning::default() };
    let serving = runtime(&served.map(String::from).collect(), tuning);
    let is_general = |module: &&Module| !SCHEDULED.contains(&module.name) && !SOUND.contains(&module.name);
    Runtime { modules: MODULES.iter().filter(is_general).collect(), ..serving }
}

fn stack_bytes(runtime: &Runtime) -> u32 {
    const INTERRUPT: u32 = 3;
    let hooked = runtime.switches.iter().any(|switch| switch.ends_with("_HOOK"));
    let parts = [(runtime.has("frame"), 1), (runtime.has("origin"), 3), (runtime.has("queue"), 6), (hooked, 4)];
    // The scheduler's calls nest in the main program and in the NMI, and an IRQ may come in between.
    let parts = [&parts[..], &[(runtime.has("uploads"), 24), (runtime.has("bands"), 8)]].concat();
    let parts = [&parts[..], &[(runtime.has("sound"), 24), (runtime.has("engine"), 8)]].concat();
    INTERRUPT + parts.iter().filter(|(present, _)| *present).map(|(_, bytes)| bytes).sum::<u32>()
}
