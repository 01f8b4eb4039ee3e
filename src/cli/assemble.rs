//! `nespc as`, which takes ca65's arguments.

use super::{cc65, print, status_of};
use crate::asm::{self, Feature, Options, Target};
use crate::driver::tool_files;
use crate::isa::Cpu;
use clap::{ArgAction, Parser};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

/// Assemble a ca65 source file into an object file
#[derive(Parser)]
#[command(name = "nespc as", version, args_override_self = true)]
struct Arguments {
    source: PathBuf,
    /// The object file [default: the source's name with .o]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Define a symbol
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = cc65::definition)]
    defines: Vec<(String, i64)>,
    /// Look for included files in a folder
    #[arg(short = 'I', long, value_name = "DIR")]
    include_dir: Vec<PathBuf>,
    /// Look for .incbin files in a folder
    #[arg(long, value_name = "DIR")]
    bin_include_dir: Vec<PathBuf>,
    /// Import every symbol that is not defined
    #[arg(short = 'U', long)]
    auto_import: bool,
    /// Keep lines and symbols for a debugger
    #[arg(short = 'g', long)]
    debug_info: bool,
    /// Ignore the letter case of symbols
    #[arg(short, long)]
    ignore_case: bool,
    /// Follow rep and sep on the 65816
    #[arg(short, long)]
    smart: bool,
    /// 6502, 6502X, 65SC02, 65C02, 65816 or none
    #[arg(long, value_parser = |name: &str| asm::cpu_named(name).map(ChosenCpu))]
    cpu: Option<ChosenCpu>,
    /// Take the CPU, symbols and character set of a system, such as nes
    #[arg(short, long, value_name = "SYSTEM", value_parser = |name: &str| Target::named(name).ok_or("no such system"))]
    target: Option<&'static Target>,
    /// Switch on a .feature
    #[arg(long, value_name = "NAME", value_parser = |name: &str| Feature::named(name).ok_or("no such feature"))]
    feature: Vec<Feature>,
    /// The size of code addresses (also -mm)
    #[arg(long, value_name = "MODEL", value_parser = ["near", "far"])]
    memory_model: Option<String>,
    /// Leave the check of address sizes to the linker
    #[arg(long)]
    relax_checks: bool,
    /// Do not warn of large alignments
    #[arg(long)]
    large_alignment: bool,
    /// 0 for few warnings, 2 for unused symbols too
    #[arg(short = 'W', value_name = "LEVEL", default_value_t = 1)]
    warning_level: u8,
    /// Write a listing
    #[arg(short, long, value_name = "FILE")]
    listing: Option<PathBuf>,
    /// The most bytes to list for a line; 0 for all
    #[arg(long, value_name = "COUNT", default_value_t = 12)]
    list_bytes: u8,
    /// The lines on a page of the listing; -1 for no pages
    #[arg(long, value_name = "LINES", allow_negative_numbers = true)]
    pagelength: Option<i8>,
    /// Write a make rule with the files that were read
    #[arg(long, value_name = "FILE")]
    create_dep: Option<PathBuf>,
    /// The same, with the files that .dbg names too
    #[arg(long, value_name = "FILE")]
    create_full_dep: Option<PathBuf>,
    #[arg(short, long, short_alias = 'd', alias = "debug", hide = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Clone)]
struct ChosenCpu(Option<Cpu>);

/// Takes the arguments that follow the command's name.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let arguments: Arguments = match cc65::parse(arguments, &[("-mm", "--memory-model")]) {
        Ok(arguments) => arguments,
        Err(code) => return code,
    };
    let mut assembly = asm::assemble(&arguments.source, &arguments.options(), &mut tool_files::read_source);
    if status_of(print(&assembly.printed)) != ExitCode::SUCCESS {
        return ExitCode::FAILURE;
    }
    if let Some(object) = &assembly.object {
        let output = arguments.output.unwrap_or_else(|| arguments.source.with_extension("o"));
        let rule = |extra: &[PathBuf]| make_rule(&output, assembly.inputs.iter().chain(extra));
        let mut outputs = vec![(output.clone(), object.to_bytes())];
        outputs.extend(arguments.listing.map(|path| (path, assembly.listing)));
        outputs.extend(arguments.create_dep.map(|path| (path, rule(&[]))));
        outputs.extend(arguments.create_full_dep.map(|path| (path, rule(&assembly.compiled_from))));
        assembly.messages.extend(tool_files::write(outputs, &assembly.inputs));
    }
    cc65::finish(assembly.messages)
}

impl Arguments {
    fn options(&self) -> Options {
        let fixed_time = std::env::var("SOURCE_DATE_EPOCH").ok().and_then(|time| time.parse().ok());
        Options {
            cpu: self.cpu.as_ref().map_or(Some(self.target.map_or(Cpu::M6502, |target| target.cpu)), |chosen| chosen.0),
            target: self.target,
            defines: self.defines.clone(),
            include_dirs: self
                .include_dir
                .iter()
                .cloned()
                .chain(tool_files::standard_folders("CA65_INC", "asminc"))
                .collect(),
            binary_dirs: self.bin_include_dir.clone(),
            features: self.feature.clone(),
            debug_info: self.debug_info,
            auto_import: self.auto_import,
            ignore_case: self.ignore_case,
            smart: self.smart,
            far_code: self.memory_model.as_deref() == Some("far"),
            relax_checks: self.relax_checks,
            large_alignment: self.large_alignment,
            warning_level: self.warning_level,
            listing: self.listing.is_some(),
            list_bytes: self.list_bytes,
            page_length: self.pagelength.and_then(|lines| lines.try_into().ok()),
            time: fixed_time.unwrap_or_else(|| tool_files::seconds(SystemTime::now()).into()),
        }
    }
}

/// The second rule lets make carry on when one of the files has been removed.
fn make_rule<'a>(target: &Path, sources: impl Iterator<Item = &'a PathBuf>) -> Vec<u8> {
    let escaped = |path: &Path| path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    let sources = sources.map(|path| escaped(path)).collect::<Vec<_>>().join(" ");
    format!("{}:\t{sources}\n\n{sources}:\n\n", escaped(target)).into_bytes()
}
