//! Sharing out a cartridge between the Pascal code and all that surrounds it.

use super::Build;
use super::bundle::{self, Bundle, Surroundings};
use super::lowering::Lowered;
use super::outputs::{self, Output};
use super::problems::Result;
use super::space::Space;
use super::symbols::{self, Symbols};
use super::toolchain::{Config, Linked, Toolchain};
use crate::assets::Assets;
use crate::codegen::{Budget, Module, Settings};
use crate::opt::BLOCK_SYMBOL;
use crate::target::library::{Runtime, Tuning};
use crate::target::{Rom, snes};

/// What a program is built with, besides its Pascal.
pub struct Setting<'a> {
    pub rom: Rom,
    pub assets: &'a Assets,
    /// The user's own.
    pub config: Option<Config>,
    pub linked: Vec<Linked>,
}

/// A program whose memory is shared out.
pub struct Plan {
    pub symbols: Symbols,
    pub tuning: Tuning,
    pub space: Space,
    pub settings: Settings,
}

impl Build<'_> {
    pub(super) fn config(&mut self) -> Result<Option<Config>> {
        let Some(path) = &self.options.config else { return Ok(None) };
        Ok(Some(Config { name: path.display().to_string(), text: self.inputs.required(path)? }))
    }

    pub(super) fn load_linked(&mut self, lowered: &Lowered, toolchain: &mut Toolchain) -> Result<Vec<Linked>> {
        let mut generated = lowered.headers.clone();
        // An assembler looks beside a source first, where an earlier build's include file must not be stale.
        let beside = |source: &std::path::PathBuf| generated.iter().map(|file| file.beside(source)).collect::<Vec<_>>();
        let stale: Vec<_> = self.options.linked.iter().flat_map(beside).filter(Output::is_stale).collect();
        outputs::write_all(&stale, &[])?;
        generated.push(bundle::include_file(self.options.target, bundle::FOLDER));
        self.options.linked.iter().map(|path| toolchain.load(path, &generated, &mut self.inputs)).collect()
    }

    /// Links everything but the Pascal code, to see what is left for it.
    pub(super) fn plan(
        &mut self,
        lowered: &Lowered,
        setting: &Setting,
        fast: bool,
        toolchain: &mut Toolchain,
    ) -> Result<Plan> {
        let symbols = Symbols::of(&lowered.program, &self.sources);
        let mut tuning = Tuning {
            fast,
            skip_pads: lowered.usage.pads.map(|asked| !asked && !symbols.hardware_access && setting.linked.is_empty()),
            four_place_queue: lowered.usage.calls.contains("background_updates_overflowed"),
            hardware_access: symbols.hardware_access || !setting.linked.is_empty(),
            initialised_data: false,
            two_tables: setting.assets.art.as_ref().is_some_and(|art| art.two_tables),
        };
        loop {
            // The optimiser may come to call these, so room is kept for them.
            let names = symbols.names().chain([BLOCK_SYMBOL.into()]);
            let (runtime, bundle) =
                self.surround(&symbols.stand_in(&self.sources), names, tuning, &setting.rom, setting);
            let trial = toolchain.link(&bundle, &setting.linked, &setting.config(&setting.rom), &mut self.inputs)?;
            let has_data = trial.segments().any(|segment| segment.name == "DATA" && segment.size > 0);
            if std::mem::replace(&mut tuning.initialised_data, has_data) == has_data {
                let mut space = Space::new(&trial, &runtime);
                space.avoid(lowered.program.objects.values())?;
                let settings =
                    setting.with_room(&setting.rom, lowered, self.settings(lowered, space.free(), space.has_pages));
                return Ok(Plan { symbols, tuning, space, settings });
            }
        }
    }

    pub(super) fn settings(&self, lowered: &Lowered, mut free: Budget, pages: bool) -> Settings {
        let arguments = lowered.arguments.clone();
        free.zero_page = free.zero_page.min(self.options.zero_page.unwrap_or(u32::MAX));
        Settings {
            cpu: self.options.target.cpu,
            work_ram: Vec::new(),
            level: self.options.level,
            tables: !self.options.no_tables,
            pages,
            arguments,
            free,
            banks: Vec::new(),
            cartridge_ram: 0,
        }
    }

    /// What depends on the ROM's own bytes is taken from a first link.
    pub(super) fn final_bundle(
        &mut self,
        module: &Module,
        plan: &Plan,
        rom: &mut Rom,
        setting: &Setting,
        toolchain: &mut Toolchain,
    ) -> Result<Bundle> {
        let bundle_for = |build: &Self, rom: &Rom| {
            build.surround(&module.text, plan.symbols.names_in(&module.text), plan.tuning, rom, setting).1
        };
        let (mut bundle, config) = (bundle_for(self, rom), setting.config(rom));
        match rom {
            Rom::Nes(rom) => {
                if let Some(repeat) = rom.repeat().filter(|_| setting.config.is_none()) {
                    let first = toolchain.link(&bundle, &setting.linked, &config, &mut self.inputs)?;
                    let path = self.options.output_path();
                    bundle.repeat(
                        &repeat,
                        &first.files[0].bytes,
                        &path.file_stem().unwrap_or_default().to_string_lossy(),
                    );
                }
                Ok(bundle)
            }
            Rom::Snes(cartridge) => {
                let first = toolchain.link(&bundle, &setting.linked, &config, &mut self.inputs)?;
                cartridge.checksum = first.files.first().map_or(0, |file| snes::rom::checksum(&file.bytes));
                Ok(bundle_for(self, rom))
            }
        }
    }

    fn surround(
        &self,
        pascal: &str,
        names: impl Iterator<Item = String>,
        tuning: Tuning,
        rom: &Rom,
        setting: &Setting,
    ) -> (Runtime, Bundle) {
        let runtime = Runtime::new(rom.target(), &names.chain(symbols::of_linked(&setting.linked)).collect(), tuning);
        let output = self.options.output_path();
        let stem = &output.file_stem().unwrap_or_default().to_string_lossy();
        let bundle = Bundle::program(pascal, &runtime, &Surroundings { stem, rom, assets: setting.assets });
        (runtime, bundle)
    }
}
