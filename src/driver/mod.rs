//! A whole build, from the files that the user names to the files that nespc writes.

mod art;
mod assets;
mod bundle;
mod cartridge;
mod code_map;
mod debug;
pub mod disk;
mod game;
mod headers;
mod inputs;
mod keys;
mod library;
mod manifest;
mod options;
mod origins;
mod outputs;
mod problems;
mod project;
mod report;
mod sound;
mod space;
mod symbols;
mod template;
mod toolchain;
mod vblank;
mod video;

pub use code_map::{CodeMap, Line};
pub use game::{Game, build_game, list, read, read_text, write};
pub use library::write_runtime;
pub use manifest::Manifest;
pub use options::Options;
pub use outputs::{MARK, Output};
pub use problems::{Problem, Stopped};
pub use project::Request;
pub use template::create_project;

use crate::assets::Assets;
use crate::codegen::{self, Budget, Level, Module, Settings};
use crate::diag::{Diagnostic, FileId, Sources, Span};
use crate::ir::{self, Program};
use crate::opt::BLOCK_SYMBOL;
use crate::sema::{self, Analysis};
use crate::target::library::{Runtime, Tuning};
use crate::target::nes::cartridge::{RAM_BYTES, ROM_BYTES, STACK_BYTES};
use crate::target::nes::{Usage, saves, units};
use crate::target::{Cartridge, Rom, Target, nes, snes};
use bundle::{Bundle, Surroundings};
use debug::Layout;
use game::Player;
use inputs::Inputs;
use options::Emit;
use problems::Result;
use report::Report;
use space::Space;
use std::path::{Path, PathBuf};
use symbols::{ARGUMENTS, Symbols};
use toolchain::{Config, Image, Linked, Toolchain};
use vblank::VblankUse;

/// The code generator's complaint that ROM or RAM is short.
const DOES_NOT_FIT: u16 = 5003;
const UNIT_ZERO_PAGE: u32 = 32;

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

/// What the front end makes of the user's Pascal and of the runtime's.
struct Lowered {
    program: Program,
    usage: Usage,
    /// The unit's name, if the source is no program.
    unit: Option<String>,
    /// The symbol of the argument bytes.
    arguments: String,
    /// The include file and the C header, named after the source.
    headers: Vec<Output>,
    on_vblank: Option<Span>,
    /// Whether the player, if there is one, wants the ROM.
    is_wanted: bool,
}

/// What a program is built with, besides its Pascal.
struct Setting<'a> {
    rom: Rom,
    assets: &'a Assets,
    /// The user's own.
    config: Option<Config>,
    linked: Vec<Linked>,
}

/// A program whose memory is shared out.
struct Plan {
    symbols: Symbols,
    tuning: Tuning,
    space: Space,
    settings: Settings,
}

/// The warnings, if there is no error.
fn passed(diagnostics: Vec<Diagnostic>) -> Result<Vec<Problem>> {
    let failed = diagnostics.iter().any(Diagnostic::is_error);
    let Stopped(problems) = diagnostics.into();
    if failed { Err(Stopped(problems)) } else { Ok(problems) }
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

    /// `fast` picks the larger and faster runtime.
    fn lower(&mut self, main: FileId, cartridge: &Cartridge, assets: &Assets, fast: bool) -> Result<Lowered> {
        let Options { defines, checks, source, target, .. } = self.options;
        let mut defines = [defines.clone(), cartridge.defines()].concat();
        defines.extend(assets.art.iter().flat_map(crate::target::sheets::defines));
        defines.extend(fast.then(|| "NESPC_FAST".into()));
        let mut analysis = Analysis::new(sema::Options { defines, checks: *checks, target: *target });
        let warnings = passed(analysis.check_root(main, assets, &mut self.sources, &mut self.inputs))?;
        // The slower runtime is a second try when -O2 does not fit, and the program has had its warnings.
        if fast || self.options.level != Level::Speed {
            self.warnings.extend(warnings);
        }
        saves::check(analysis.usage(), cartridge)?;
        let runtime = (target.runtime_unit)(analysis.usage(), assets, units::Options { fast, checks: *checks });
        let runtime = self.sources.push(inputs::embedded("nes/runtime.pas", runtime));
        passed(analysis.check_runtime(runtime, assets, &mut self.sources, &mut self.inputs))?;
        let is_wanted = self.player.as_mut().is_none_or(|player| (player.adapt)(&mut analysis, &self.sources));

        let root = analysis.tree.modules.last().filter(|root| root.is_unit);
        let unit = root.map(|unit| headers::ascii(&unit.name));
        // A unit's argument bytes bear its name, so that several units can be linked together.
        let arguments = unit.as_ref().map_or(ARGUMENTS.into(), |name| format!("{name}_args"));
        let headers = headers::headers(&analysis.tree, source, &arguments);
        Ok(Lowered {
            program: ir::lower(&analysis.tree, &self.sources),
            usage: analysis.usage().clone(),
            unit,
            arguments,
            headers,
            on_vblank: analysis.tree.on_vblank.map(|callback| analysis.tree.routines[callback].span),
            is_wanted,
        })
    }

    fn settings(&self, lowered: &Lowered, mut free: Budget, pages: bool) -> Settings {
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

    fn print_ir(&self, lowered: &Lowered, settings: &Settings) -> Result<String> {
        let text = codegen::optimised(&lowered.program, &self.sources, settings).to_string();
        match &self.options.output {
            Some(path) => self.write(vec![Output::new(path, text)], String::new()),
            None => Ok(text),
        }
    }

    fn build_unit(&mut self, name: &str, lowered: &Lowered, toolchain: &mut Toolchain) -> Result<String> {
        let zero_page = self.options.zero_page.unwrap_or(UNIT_ZERO_PAGE);
        let stack = STACK_BYTES - nes::library::general().stack_bytes;
        let free = Budget { rom: ROM_BYTES, ram: RAM_BYTES, zero_page, stack };
        let settings = self.settings(lowered, free, false);
        match self.options.emit {
            Emit::Ir => return self.print_ir(lowered, &settings),
            Emit::Asm | Emit::Obj if self.options.linked.is_empty() => {}
            _ => Err(Diagnostic::error(6001, format!("`{name}` is a unit, and only a program can be linked")).hint(
                "name the program that uses it, or make it a module for ld65 with `--emit=obj` or `--emit=asm`",
            ))?,
        }
        let bundle = Bundle::unit(name, &codegen::compile(&lowered.program, &self.sources, &settings)?.text);
        let mut files = match self.options.emit {
            Emit::Asm => bundle.outputs(&self.options.output_path()),
            _ => vec![Output::new(self.options.output_path(), toolchain.object_file(&bundle, &mut self.inputs)?)],
        };
        files.extend(self.headers_beside_output(lowered));
        self.write(files, String::new())
    }

    fn config(&mut self) -> Result<Option<Config>> {
        let Some(path) = &self.options.config else { return Ok(None) };
        Ok(Some(Config { name: path.display().to_string(), text: self.inputs.required(path)? }))
    }

    fn load_linked(&mut self, lowered: &Lowered, toolchain: &mut Toolchain) -> Result<Vec<Linked>> {
        let mut generated = lowered.headers.clone();
        // An assembler looks beside a source first, where an earlier build's include file must not be stale.
        let beside = |source: &std::path::PathBuf| generated.iter().map(|file| file.beside(source)).collect::<Vec<_>>();
        let stale: Vec<_> = self.options.linked.iter().flat_map(beside).filter(Output::is_stale).collect();
        outputs::write_all(&stale, &[])?;
        generated.push(bundle::include_file(self.options.target, bundle::FOLDER));
        self.options.linked.iter().map(|path| toolchain.load(path, &generated, &mut self.inputs)).collect()
    }

    /// Links everything but the Pascal code, to see what is left for it.
    fn plan(&mut self, lowered: &Lowered, setting: &Setting, fast: bool, toolchain: &mut Toolchain) -> Result<Plan> {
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

    /// What depends on the ROM's own bytes is taken from a first link.
    fn final_bundle(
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

    fn write_program(
        &mut self,
        lowered: &Lowered,
        module: &Module,
        plan: &Plan,
        setting: &Setting,
        toolchain: &mut Toolchain,
    ) -> Result<String> {
        let mut rom = setting.rom.holding(module.banks.len() as u32, codegen::total(&module.further_ram));
        let bundle = self.final_bundle(module, plan, &mut rom, setting, toolchain)?;
        let (path, linked, rom) = (self.options.output_path(), &setting.linked, &rom);
        let config = &setting.config(rom);
        let mut files = match self.options.emit {
            Emit::Asm => bundle.outputs(&path),
            Emit::Obj => vec![Output::new(&path, toolchain.object_file(&bundle, &mut self.inputs)?)],
            Emit::Elf => {
                let elf = toolchain.link(&bundle, linked, config, &mut self.inputs)?.elf();
                let elf = elf.map_err(|error| Diagnostic::error(6001, format!("cannot make an ELF file: {error}")))?;
                return self.write(vec![Output::new(path, elf)], String::new());
            }
            _ => {
                let image = toolchain.image(&bundle, linked, config, &mut self.inputs)?;
                return self.finish_rom(image, lowered, module, &plan.space, rom, toolchain);
            }
        };
        if self.options.config.is_none() {
            files.push(Output::new(path.with_extension("cfg"), bundle::marked("#", &rom.config())));
        }
        if !linked.is_empty()
            || plan.symbols.defined.keys().any(|symbol| !symbol.trim_start_matches('s').starts_with("nes"))
        {
            files.extend(self.headers_beside_output(lowered));
        }
        self.write(files, String::new())
    }

    fn finish_rom(
        &mut self,
        Image { rom, debug_file }: Image,
        lowered: &Lowered,
        module: &Module,
        space: &Space,
        shape: &Rom,
        toolchain: &Toolchain,
    ) -> Result<String> {
        let (layout, sources, path) = (&Layout::new(&debug_file), &self.sources, self.options.output_path());
        let code_map = || CodeMap::new(&rom, &debug_file, &lowered.program, sources);
        let vblank = VblankUse::of(&rom, layout);
        self.warnings.extend(vblank.iter().flat_map(|used| used.warning(lowered.on_vblank)).map(Problem::Pascal));
        if let Some(player) = &mut self.player {
            *player.game = Some(Game { target: shape.target(), map: code_map(), rom, sources: sources.clone() });
            return Ok(String::new());
        }
        let nmi = vblank.map(|used| used.summary(|offset| code_map().describe(offset, sources))).unwrap_or_default();
        let report = Report { space, rom: shape, module, usage: &lowered.usage, layout, sources, nmi };
        let debug_file = debug::relocate(&debug_file, path.parent().unwrap_or(&path), toolchain.folder());
        let (printed, warnings) = self.write_rom(Output::new(path, rom), &debug_file, &report)?;
        self.warnings.extend(warnings);
        Ok(printed)
    }

    /// Also returns a warning for each file beside the ROM that is someone else's, and so is left alone.
    fn write_rom(&self, rom: Output, debug_file: &str, report: &Report) -> Result<(String, Vec<Problem>)> {
        let mut beside = vec![
            Output::new(rom.path.with_extension("map"), report.map()),
            Output::new(rom.path.with_extension("dbg"), debug_file),
        ];
        if self.options.fceux && self.options.target == Target::Nes {
            beside.extend(report.layout.name_lists(&rom.path));
        }
        let (mut files, mut warnings) = (Vec::new(), Vec::new());
        for file in beside.into_iter().filter(|file| file.path != rom.path && !disk::is_special(&rom.path)) {
            match file.objection(self.inputs.paths()) {
                Some(objection) => {
                    warnings.push(Problem::Pascal(Diagnostic::warning(6001, objection + ", so it is kept")))
                }
                None => files.push(file),
            }
        }
        let quiet = self.options.quiet || disk::is_special(&rom.path);
        let summary = if quiet { String::new() } else { format!("{}\n{}", rom.path.display(), report.summary()) };
        files.push(rom);
        Ok((self.write(files, summary)?, warnings))
    }

    fn headers_beside_output(&self, lowered: &Lowered) -> impl Iterator<Item = Output> {
        let path = self.options.output_path();
        lowered.headers.iter().map(move |file| file.beside(&path))
    }

    fn write(&self, files: Vec<Output>, printed: String) -> Result<String> {
        if !self.options.dry_run {
            outputs::write_all(&files, self.inputs.paths())?;
        }
        Ok(printed)
    }
}
