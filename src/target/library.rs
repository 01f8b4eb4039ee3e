//! The ca65 side of a runtime: its modules, and the choice among them.

use super::{Target, nes, snes};
use indexmap::IndexSet;

pub const INCLUDE_NAME: &str = "nespc.inc";

#[derive(Debug, PartialEq, Eq)]
pub struct Module {
    pub name: &'static str,
    pub text: &'static str,
    /// The modules that it cannot work without. It adapts to others through their `_WITH_` symbols.
    pub(super) needs: &'static [&'static str],
}

macro_rules! modules {
    ($folder:literal; $($name:ident: $($needs:ident)*,)*) => {
        &[$(Module {
            name: stringify!($name),
            text: include_str!(concat!("../../../runtime/", $folder, "/", stringify!($name), ".s")),
            needs: &[$(stringify!($needs)),*],
        }),*]
    };
}
pub(super) use modules;

impl Module {
    pub fn file_name(&self) -> String {
        format!("{}.s", self.name)
    }

    pub(super) fn exports(&self) -> impl Iterator<Item = &'static str> {
        let lines = self.text.match_indices("\n.export").filter_map(|(at, _)| self.text[at + 1..].lines().next());
        let lists = lines.filter_map(|line| line.split_once(' '));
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
    /// The most stack that its routines and its NMI take, apart from the program's own hooks.
    pub stack_bytes: u32,
}

impl Runtime {
    /// For a program that uses or defines these symbols.
    pub fn new(target: Target, symbols: &IndexSet<String>, tuning: Tuning) -> Self {
        match target {
            Target::Nes => nes::library::runtime(symbols, tuning),
            Target::Snes => snes::library::runtime(symbols, tuning),
        }
    }

    /// The modules that are implied or that export one of the symbols, with all that they need.
    pub(super) fn select(
        all: &'static [Module],
        hooks: &[&str],
        prefix: &str,
        symbols: &IndexSet<String>,
        implied: &[(&'static str, bool)],
    ) -> Self {
        let mut wanted: Vec<_> = implied.iter().filter(|(_, wanted)| *wanted).map(|(name, _)| *name).collect();
        let mut modules = Vec::new();
        for module in all {
            if wanted.contains(&module.name) || module.exports().any(|name| symbols.contains(name)) {
                wanted.extend(module.needs);
                modules.push(module);
            }
        }
        let hooks = hooks.iter().filter(|hook| symbols.contains(**hook)).map(|hook| &hook[prefix.len() + 1..]);
        let present = modules.iter().map(|module| module.name).chain(hooks);
        let switches = present.map(|name| format!("{prefix}_WITH_{}", name.to_uppercase())).collect();
        Self { modules, switches, stack_bytes: 0 }
    }

    pub fn has(&self, name: &str) -> bool {
        self.modules.iter().any(|module| module.name == name)
    }
}
