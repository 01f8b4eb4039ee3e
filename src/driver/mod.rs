//! A whole build, from the files that the user names to the files that nespc writes.

mod art;
mod assets;
mod bundle;
mod cartridge;
mod code_map;
mod companions;
mod debug;
pub mod disk;
mod emit;
mod game;
mod headers;
mod inputs;
mod keys;
mod library;
mod lowering;
mod manifest;
mod options;
mod origins;
mod outputs;
mod plan;
mod problems;
mod project;
mod report;
mod sound;
mod space;
mod symbols;
mod template;
pub mod tool_files;
mod toolchain;
mod vblank;
mod video;
mod watch;

pub use code_map::{CodeMap, Line};
pub use game::{Game, build_game, list, read, read_text, write};
pub use inputs::decode;
pub use library::write_runtime;
pub use manifest::Manifest;
pub use options::Options;
pub use outputs::{MARK, Output};
pub use problems::{Problem, Stopped};
pub use project::Request;
pub use template::create_project;
pub use watch::Watch;

use crate::codegen::{self, Level};
use crate::diag::{Diagnostic, Sources};
use crate::target::{Cartridge, Target};
use game::Player;
use inputs::Inputs;
use options::Emit;
use plan::Setting;
use problems::{Result, passed};
use std::path::{Path, PathBuf};
use toolchain::Toolchain;

pub struct Outcome {
    pub sources: Sources,
    pub problems: Vec<Problem>,
    /// What to print, if the build succeeded.
    pub printed: Option<String>,
    /// The files that were read, or looked for.
    pub inputs: Vec<PathBuf>,
}

impl Outcome {
    fn failed(fault: Diagnostic, sources: Sources, inputs: &Inputs) -> Self {
        Self { sources, problems: vec![Problem::Pascal(fault)], printed: None, inputs: inputs.paths().into() }
    }
}

impl From<Diagnostic> for Outcome {
    fn from(fault: Diagnostic) -> Self {
        Self::failed(fault, Sources::new(), &Inputs::default())
    }
}

pub fn build(options: &Options) -> Outcome {
    build_for(options, None)
}

fn build_for<'a>(options: &'a Options, player: Option<Player<'a>>) -> Outcome {
    let (sources, inputs) = (Sources::new(), Inputs::new(&options.search));
    let mut build = Build { options, player, sources, inputs, warnings: Vec::new() };
    let printed = crate::syntax::with_deep_stack(|| build.run());
    let printed = printed.map_err(|Stopped(problems)| build.warnings.extend(problems)).ok();
    build.warnings.iter_mut().for_each(|problem| origins::quote(problem, &build.sources));
    Outcome { sources: build.sources, problems: build.warnings, printed, inputs: build.inputs.paths().into() }
}

struct Build<'a> {
    options: &'a Options,
    /// Takes the ROM, which is then not written.
    player: Option<Player<'a>>,
    sources: Sources,
    inputs: Inputs,
    warnings: Vec<Problem>,
}

impl Build<'_> {
    fn run(&mut self) -> Result<String> {
        let options = self.options;
        options.manifest.iter().for_each(|manifest| self.inputs.remember(manifest.path()));
        let folder = options.source.parent().unwrap_or(Path::new(""));
        let cartridge = options.cartridge()?;
        let main = self.inputs.pascal(&options.source, &mut self.sources)?;
        let mut assets = assets::load(&options.assets, folder, &mut self.inputs)?;
        if let Some(manifest) = &options.manifest {
            self.warnings =
                passed(art::load(manifest, options.target, &mut assets, &mut self.inputs, &mut self.sources))?;
        }
        let said = sound::load(options, &mut assets.sound, &mut self.inputs, &mut self.sources);
        self.warnings.extend(passed(said)?);
        let mut lowered = self.lower(main, &cartridge, &assets, options.level == Level::Speed)?;
        if !lowered.is_wanted {
            return Ok(String::new());
        }
        if options.emit == Emit::Headers {
            return self.write(self.headers_beside_output(&lowered).collect(), String::new());
        }

        let search = options.search.iter().cloned().chain([Path::new(".").join(folder)]);
        let mut toolchain = Toolchain::new(options.toolchain, search.collect())?;
        if let Some(name) = &lowered.unit {
            return self.build_unit(name, &lowered, &mut toolchain);
        }
        if let Cartridge::Nes(cartridge) = &cartridge {
            video::fit(&lowered.program, &lowered.usage, &self.sources, cartridge, &mut assets)?;
        }
        let linked = self.load_linked(&lowered, &mut toolchain)?;
        symbols::withdraw_unnamed(&mut lowered.program, &linked, &self.sources);
        let rom = cartridge::rom(cartridge, &options.title(), &assets, &lowered, &linked)?;
        let setting = Setting { rom, assets: &assets, config: self.config()?, linked };
        let mut plan = self.plan(&lowered, &setting, options.level == Level::Speed, &mut toolchain)?;
        if options.emit == Emit::Ir {
            return self.print_ir(&lowered, &plan.settings);
        }
        let mut module = codegen::compile(&lowered.program, &self.sources, &plan.settings);
        if options.level == Level::Speed && module.as_ref().is_err_and(|fault| cartridge::may_shrink(fault, &lowered)) {
            lowered = self.lower(main, &cartridge, &assets, false)?;
            symbols::withdraw_unnamed(&mut lowered.program, &setting.linked, &self.sources);
            plan = self.plan(&lowered, &setting, false, &mut toolchain)?;
            module = codegen::compile(&lowered.program, &self.sources, &plan.settings);
        }
        let module = module.map_err(|shortage| {
            let larger = setting.larger_board(&shortage, &lowered, &self.sources, &plan.settings);
            larger.into_iter().fold(plan.space.explain(shortage), Diagnostic::hint)
        })?;
        if !module.banks.is_empty() && options.target == Target::Nes {
            plan.space.keep_fixed_bank();
        }
        let written = self.write_program(&lowered, &module, &plan, &setting, &mut toolchain);
        self.warnings.append(&mut toolchain.warnings);
        written
    }
}
