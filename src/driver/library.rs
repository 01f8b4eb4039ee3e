//! The runtime as an ar65 library, for programs that nespc does not compile.

use super::bundle::{self, Bundle};
use super::inputs::Inputs;
use super::options::ToolchainChoice;
use super::outputs::{self, Output};
use super::problems::Result;
use super::toolchain::Toolchain;
use crate::object::{Library, Member};
use crate::target::snes::rom::{Mapping, Rom};
use crate::target::{Target, nes, snes};
use std::path::Path;

/// Writes `nespc.lib`, `nespc.inc`, and the config of the console's plainest cartridge.
pub fn write_runtime(target: Target, folder: &Path) -> Result<()> {
    let (runtime, hooks, config, layout) = match target {
        Target::Nes => (nes::library::general(), nes::library::HOOKS, "nrom.cfg", nes::cartridge::NROM_CONFIG.into()),
        Target::Snes => {
            let rom = Rom { has_short_addresses: true, ..Rom::new(Mapping::Low, "", Vec::new(), false)? };
            (snes::library::general(), snes::library::HOOKS, "lorom.cfg", rom.config())
        }
    };
    let modules = runtime.modules.iter().map(|module| (module.name, module.text.to_string()));
    let modules: Vec<_> = match target {
        Target::Nes => modules.collect(),
        // Its NMI serves them all, so none could be left out.
        Target::Snes => vec![("runtime", modules.map(|(_, text)| text).collect())],
    };
    let modules = modules.into_iter().map(|(name, text)| (name, bundle::switches(&runtime) + &text));
    // The linker takes one of these only if the program has no hook of its own.
    let idle_hooks = hooks.map(|hook| (hook, format!(".export {hook}\n{hook}: rts\n")));

    let (mut toolchain, mut objects) = (Toolchain::new(ToolchainChoice::Builtin, Vec::new())?, Vec::new());
    for (name, text) in modules.chain(idle_hooks) {
        let bundle = Bundle { text, files: vec![bundle::include_file(target, bundle::FOLDER)] };
        objects.push((name, toolchain.object_file(&bundle, &mut Inputs::default())?));
    }
    let members = objects.iter().map(|(name, bytes)| Member { name: format!("{name}.o"), modified: 0, bytes });
    let files = [
        Output::new(folder.join("nespc.lib"), Library { members: members.collect() }.to_bytes()),
        Output::new(folder.join(config), bundle::marked("#", &layout)),
        bundle::include_file(target, folder),
    ];
    Ok(outputs::write_all(&files, &[])?)
}
