//! The ca65 side of the runtime, and which of its modules a program needs.

use indexmap::IndexSet;

pub const INCLUDE_NAME: &str = "nespc.inc";
pub const INCLUDE: &str = include_str!("../../../runtime/nes/nespc.inc");

#[derive(Debug, PartialEq, Eq)]
pub struct Module {
    pub name: &'static str,
    pub text: &'static str,
    /// The modules that it cannot work without. It adapts to others through their `NES_WITH_` symbols.
    needs: &'static [&'static str],
}

macro_rules! modules {
    ($($name:ident: $($needs:ident)*,)*) => {
        &[$(Module {
            name: stringify!($name),
            text: include_str!(concat!("../../../runtime/nes/", stringify!($name), ".s")),
            needs: &[$(stringify!($needs)),*],
        }),*]
    };
}

/// Each module stands before those that it needs.
pub const MODULES: &[Module] = modules! {
    reset: nmi,
    nmi: ,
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

/// Whether a symbol needs the upload scheduler.
pub fn is_scheduled(symbol: &str) -> bool {
    let modules = MODULES.iter().filter(|module| SCHEDULED.contains(&module.name));
    symbol.starts_with("nes_") && modules.flat_map(Module::exports).any(|name| name == symbol)
}

/// The routines that a program may define for the interrupt handlers to call.
pub const HOOKS: [&str; 3] = ["nes_vblank_hook", "nes_nmi_hook", "nes_irq_hook"];

impl Module {
    pub fn file_name(&self) -> String {
        format!("{}.s", self.name)
    }

    fn exports(&self) -> impl Iterator<Item = &'static str> {
        let lists =
            self.text.lines().filter(|line| line.starts_with(".export")).filter_map(|line| line.split_once(' '));
        lists.flat_map(|(_, list)| list.split(", "))
    }
}

/// How the modules are to be assembled, beyond what the program's symbols tell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    pub fast: bool,
    pub skip_pads: [bool; 2],
    pub four_place_queue: bool,
    /// Whether the program may use the PPU, the APU or the sprite page behind the runtime's back.
    pub hardware_access: bool,
    pub initialised_data: bool,
    /// Whether sprites use the second pattern table.
    pub two_tables: bool,
}

/// The modules of one program, and the symbols that configure them.
#[derive(Debug)]
pub struct Runtime {
    pub modules: Vec<&'static Module>,
    pub switches: Vec<String>,
}

impl Runtime {
    /// For a program that uses or defines these symbols.
    pub fn new(symbols: &IndexSet<String>, tuning: Tuning) -> Self {
        let hooks: Vec<_> = HOOKS.into_iter().filter(|hook| symbols.contains(*hook)).collect();
        let implied = [
            ("reset", true),
            ("frame", !hooks.is_empty()),
            ("oam", tuning.hardware_access),
            ("origin", tuning.hardware_access || tuning.two_tables),
            ("vblank", symbols.iter().any(|symbol| is_scheduled(symbol))),
            ("data", tuning.initialised_data),
            ("c_stack", symbols.contains("sp")),
        ];
        let mut wanted: Vec<_> = implied.iter().filter(|(_, wanted)| *wanted).map(|(name, _)| *name).collect();
        let mut modules = Vec::new();
        for module in MODULES {
            if wanted.contains(&module.name) || module.exports().any(|name| symbols.contains(name)) {
                wanted.extend(module.needs);
                modules.push(module);
            }
        }
        let present = modules.iter().map(|module| module.name).chain(hooks.iter().map(|hook| &hook["nes_".len()..]));
        let tuned = [
            ("NES_FAST", tuning.fast),
            ("NES_SKIP_PAD_1", tuning.skip_pads[0]),
            ("NES_SKIP_PAD_2", tuning.skip_pads[1]),
            ("NES_FOUR_PLACE_QUEUE", tuning.four_place_queue),
            ("NES_HARDWARE_ACCESS", tuning.hardware_access),
            ("NES_WITH_SCANLINE_HOOK", symbols.contains("nes_scanline_hook")),
            ("NES_TWO_TABLES", tuning.two_tables),
        ];
        let tuned = tuned.iter().filter(|(_, wanted)| *wanted).map(|(name, _)| name.to_string());
        Self {
            switches: present.map(|name| format!("NES_WITH_{}", name.to_uppercase())).chain(tuned).collect(),
            modules,
        }
    }

    /// The configuration of `nespc.lib`, whose NMI serves any program.
    pub fn general() -> Self {
        let served = ["nes_sprite_zero", "nes_palette", "nes_queue_write", "nes_set_scroll"].into_iter().chain(HOOKS);
        let tuning = Tuning { hardware_access: true, ..Tuning::default() };
        let switches = Self::new(&served.map(String::from).collect(), tuning).switches;
        Self { modules: MODULES.iter().filter(|module| !SCHEDULED.contains(&module.name)).collect(), switches }
    }

    pub fn has(&self, name: &str) -> bool {
        self.modules.iter().any(|module| module.name == name)
    }

    /// The most stack that the runtime's routines and its NMI take, apart from the program's own hooks.
    pub fn stack_bytes(&self) -> u32 {
        const INTERRUPT: u32 = 3;
        let hooked = self.switches.iter().any(|switch| switch.ends_with("_HOOK"));
        let parts = [(self.has("frame"), 1), (self.has("origin"), 3), (self.has("queue"), 6), (hooked, 4)];
        // The scheduler's calls nest in the main program and in the NMI, and an IRQ may come in between.
        let parts = [&parts[..], &[(self.has("uploads"), 24), (self.has("bands"), 8)]].concat();
        INTERRUPT + parts.iter().filter(|(present, _)| *present).map(|(_, bytes)| bytes).sum::<u32>()
    }
}
