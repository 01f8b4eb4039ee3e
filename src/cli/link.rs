//! `nespc ld`, which takes ld65's arguments.

use super::cc65;
use crate::driver::disk;
use crate::driver::tool_files::{self, find, standard_folders};
use crate::link::{self, ConfigFile, Input, LibraryFile, Options};
use crate::object::{AddressSize, Library, Message, Object};
use clap::{ArgAction, Parser};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The options whose order matters become words among the files. `--lib` and `--obj` add nothing to a file's contents.
const RENAMED: &[(&str, &str)] = &[
    ("-Ln", "--labels"),
    ("-vm", "--verbose-map"),
    ("-(", "("),
    ("-)", ")"),
    ("--start-group", "("),
    ("--end-group", ")"),
];

/// Link object files and libraries as an ld65 config file describes
#[derive(Parser)]
#[command(name = "nespc ld", version, args_override_self = true)]
struct Arguments {
    /// Objects and libraries, in order. Libraries between --start-group and --end-group are searched together
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The config file
    #[arg(short = 'C', long, value_name = "FILE", required_unless_present = "target", conflicts_with = "target")]
    config: Option<PathBuf>,
    /// Use cc65's config file for a system, such as nes
    #[arg(short, long, value_name = "SYSTEM")]
    target: Option<String>,
    /// The file that %O stands for
    #[arg(short, value_name = "FILE", default_value = "a.out")]
    output: String,
    /// Write a map file
    #[arg(short, long, value_name = "FILE")]
    mapfile: Option<PathBuf>,
    /// Put empty segments and unused exports in the map too (also -vm)
    #[arg(long)]
    verbose_map: bool,
    /// Write a VICE label file (also -Ln)
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Write a debug file
    #[arg(long, value_name = "FILE")]
    dbgfile: Option<PathBuf>,
    /// Define a symbol
    #[arg(short = 'D', long, value_name = "NAME=VALUE", value_parser = cc65::definition)]
    define: Vec<(String, i64)>,
    /// Import a symbol, so that a library supplies it
    #[arg(short = 'u', long, value_name = "NAME[:SIZE]", value_parser = import)]
    force_import: Vec<(String, AddressSize)>,
    /// The address that %S stands for
    #[arg(short = 'S', long, value_name = "ADDRESS", value_parser = cc65::number)]
    start_addr: Option<i64>,
    /// Look for libraries in a folder
    #[arg(short = 'L', long, value_name = "DIR")]
    lib_path: Vec<PathBuf>,
    /// Look for object files in a folder
    #[arg(long, value_name = "DIR")]
    obj_path: Vec<PathBuf>,
    /// Look for the config file in a folder
    #[arg(long, value_name = "DIR")]
    cfg_path: Vec<PathBuf>,
    /// Let the first of several exports of a name win
    #[arg(long)]
    allow_multiple_definition: bool,
    #[arg(long, hide = true)]
    module_id: Option<String>,
    #[arg(short, long, aliases = ["large-alignment", "lib", "obj"], hide = true, action = ArgAction::Count)]
    verbose: u8,
}

fn import(text: &str) -> Result<(String, AddressSize), &'static str> {
    let (name, size) = text.split_once(':').unwrap_or((text, "abs"));
    Ok((name.into(), AddressSize::from_name(size).ok_or("the size is zp, abs, far or long")?))
}

/// Takes the arguments that follow the command's name.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let mut messages = match cc65::parse(arguments, RENAMED) {
        Ok(arguments) => link(&arguments).unwrap_or_else(|error| vec![*error]),
        Err(code) => return code,
    };
    // An object knows only the names of its sources, which are usually still there to quote.
    for place in messages.iter_mut().take(50).flat_map(|message| &mut message.places) {
        if let Some(Ok(text)) = Some(Path::new(&place.file)).filter(|path| disk::is_file(path)).map(tool_files::read) {
            place.quote(&text, None);
        }
    }
    cc65::finish(messages)
}

fn link(arguments: &Arguments) -> Result<Vec<Message>, Box<Message>> {
    let mut read = Vec::new();
    let config =
        arguments.config.clone().unwrap_or_else(|| format!("{}.cfg", arguments.target.as_deref().unwrap_or("")).into());
    let folders = arguments.cfg_path.iter().cloned().chain(standard_folders("LD65_CFG", "cfg"));
    let (name, text) = find(&config, folders, &mut read)?;
    let inputs = read_inputs(arguments, &mut read)?;
    let options = Options {
        output: arguments.output.clone(),
        start_address: arguments.start_addr,
        defines: arguments.define.clone(),
        forced_imports: arguments.force_import.clone(),
        allow_multiple_definitions: arguments.allow_multiple_definition,
    };
    let report =
        |path: &Option<PathBuf>, text: &dyn Fn() -> String| path.clone().map(|path| (path, text().into_bytes()));
    let (outputs, mut messages) =
        match link::link(ConfigFile { name: &name.to_string_lossy(), text: &text }, inputs, &options) {
            Ok(mut program) => {
                let map = report(&arguments.mapfile, &|| {
                    if arguments.verbose_map { program.verbose_map() } else { program.map() }
                });
                let reports = [
                    map,
                    report(&arguments.labels, &|| program.labels()),
                    report(&arguments.dbgfile, &|| program.debug_file()),
                ];
                let files = program.files.drain(..).map(|file| (file.name.into(), file.bytes));
                (files.chain(reports.into_iter().flatten()).collect(), program.warnings)
            }
            Err(failure) => {
                // The map shows what overflowed.
                let overflows = failure.faults.iter().any(|fault| matches!(fault, link::Fault::Overflow { .. }));
                let map = failure
                    .map
                    .as_ref()
                    .filter(|_| overflows)
                    .and_then(|map| report(&arguments.mapfile, &|| map.clone()));
                (Vec::from_iter(map), failure.messages())
            }
        };
    messages.extend(tool_files::write(outputs, &read));
    Ok(messages)
}

fn read_inputs(arguments: &Arguments, read: &mut Vec<PathBuf>) -> Result<Vec<Input>, Box<Message>> {
    let unpaired = || Message::error("each --start-group needs one --end-group, and groups do not nest");
    let (mut inputs, mut group) = (Vec::new(), None);
    for file in &arguments.files {
        match file.to_str() {
            Some("(") if group.replace(Vec::new()).is_some() => return Err(unpaired().into()),
            Some("(") => {}
            Some(")") => inputs.push(Input::Libraries(group.take().ok_or_else(unpaired)?)),
            _ => {
                let standard = standard_folders("LD65_OBJ", "lib").chain(standard_folders("LD65_LIB", "lib"));
                let (path, bytes) =
                    find(file, arguments.obj_path.iter().chain(&arguments.lib_path).cloned().chain(standard), read)?;
                if Library::is_library(&bytes) {
                    let library = LibraryFile { name: path.to_string_lossy().into(), bytes };
                    match &mut group {
                        Some(group) => group.push(library),
                        None => inputs.push(Input::Libraries(vec![library])),
                    }
                } else {
                    let object = Object::from_bytes(&bytes)
                        .map_err(|error| Message::error(format!("cannot link `{}`: {error}", path.display())))?;
                    inputs.push(Input::Object {
                        name: path.file_name().unwrap_or_default().to_string_lossy().into(),
                        object: object.into(),
                    });
                }
            }
        }
    }
    if group.is_some() {
        Err(unpaired().into())
    } else if inputs.iter().any(|input| matches!(input, Input::Object { .. })) {
        Ok(inputs)
    } else {
        Err(Message::error("there is no object file to link").into())
    }
}
