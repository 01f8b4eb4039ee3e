//! Writing what `--emit` asks for.

use super::bundle::{self, Bundle};
use super::companions::Companions;
use super::debug::{self, Layout};
use super::lowering::Lowered;
use super::options::Emit;
use super::outputs::{self, Output};
use super::plan::{Plan, Setting};
use super::problems::{Problem, Result};
use super::report::Report;
use super::space::Space;
use super::toolchain::{Image, Toolchain};
use super::vblank::VblankUse;
use super::{Build, CodeMap, Game, disk};
use crate::codegen::{self, Budget, Module, Settings};
use crate::diag::Diagnostic;
use crate::target::nes::cartridge::{RAM_BYTES, ROM_BYTES, STACK_BYTES};
use crate::target::{Rom, Target, nes};

const UNIT_ZERO_PAGE: u32 = 32;

impl Build<'_> {
    pub(super) fn print_ir(&self, lowered: &Lowered, settings: &Settings) -> Result<String> {
        let text = codegen::optimised(&lowered.program, &self.sources, settings).to_string();
        match &self.options.output {
            Some(path) => self.write(vec![Output::new(path, text)], String::new()),
            None => Ok(text),
        }
    }

    pub(super) fn build_unit(&mut self, name: &str, lowered: &Lowered, toolchain: &mut Toolchain) -> Result<String> {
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

    pub(super) fn write_program(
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
        let debug_file = debug::relocate(&debug_file, &path, toolchain.folder());
        let (printed, warnings) = self.write_rom(Output::new(path, rom), &debug_file, &report)?;
        self.warnings.extend(warnings);
        Ok(printed)
    }

    /// Also returns a warning for each file beside the ROM that is someone else's, and so is left alone.
    fn write_rom(&self, rom: Output, debug_file: &str, report: &Report) -> Result<(String, Vec<Problem>)> {
        let path = rom.path.clone();
        let companions = Companions::of(&path);
        let mut beside =
            vec![Output::new(companions.path("map"), report.map()), Output::new(companions.path("dbg"), debug_file)];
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
        let printed = self.write(files, summary)?;
        if !self.options.dry_run {
            ["map", "dbg"].iter().for_each(|extension| companions.free_short_name(extension, self.inputs.paths()));
        }
        Ok((printed, warnings))
    }

    pub(super) fn headers_beside_output(&self, lowered: &Lowered) -> impl Iterator<Item = Output> {
        let path = self.options.output_path();
        lowered.headers.iter().map(move |file| file.beside(&path))
    }

    pub(super) fn write(&self, files: Vec<Output>, printed: String) -> Result<String> {
        if !self.options.dry_run {
            outputs::write_all(&files, self.inputs.paths())?;
        }
        Ok(printed)
    }
}
