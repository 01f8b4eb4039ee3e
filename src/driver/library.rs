//! The runtime as an ar65 library, for programs that nespc does not compile.

use super::bundle::{self, Bundle};
use super::inputs::Inputs;
use super::options::ToolchainChoice;
use super::outputs::{self, Output};
use super::problems::Result;
use super::toolchain::Toolchain;
use crate::object::{Library, Member};
use crate::target::Target;
use crate::target::nes::cartridge::NROM_CONFIG;
use crate::target::nes::library::{HOOKS, general};
use std::path::Path;

/// Writes `nespc.lib`, `nespc.inc` and `nrom.cfg`.
pub fn write_runtime(folder: &Path) -> Result<()> {
    let runtime = general();
    let switches = bundle::switches(&runtime);
    let modules = runtime.modules.iter().map(|module| (module.name, format!("{switches}{}", module.text)));
    // The linker takes one of these only if the program has no hook of its own.
    let idle_hooks = HOOKS.map(|hook| (hook, format!(".export {hook}\n{hook}: rts\n")));

    let (mut toolchain, mut objects) = (Toolchain::new(ToolchainChoice::Builtin, Vec::new())?, Vec::new());
    for (name, text) in modules.chain(idle_hooks) {
        let bundle = Bundle { text, files: vec![bundle::include_file(Target::Nes, bundle::FOLDER)] };
        objects.push((name, toolchain.object_file(&bundle, &mut Inputs::default())?));
    }
    let members = objects.iter().map(|(name, bytes)| Member { name: format!("{name}.o"), modified: 0, bytes });
    let files = [
        Output::new(folder.join("nespc.lib"), Library { members: members.collect() }.to_bytes()),
        Output::new(folder.join("nrom.cfg"), bundle::marked("#", NROM_CONFIG)),
        bundle::include_file(Target::Nes, folder),
    ];
    Ok(outputs::write_all(&files, &[])?)
}
