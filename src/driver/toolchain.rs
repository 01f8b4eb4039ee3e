//! Assembling and linking, by ca65 and ld65 or by the built-in pair. Where both refuse, the built-in pair explains.

use super::bundle::{Bundle, FOLDER};
use super::disk;
use super::inputs::Inputs;
use super::options::ToolchainChoice;
use super::origins;
use super::outputs::Output;
use super::problems::{Problem, Result, Stopped};
use crate::asm::{self, FileData};
use crate::diag::Diagnostic;
use crate::link::{self, ConfigFile, Failure, Fault, Input, LibraryFile};
use crate::object::{Library, Message, Object};
use crate::target::nes::cartridge::NROM_CONFIG;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};
use tempfile::TempDir;

/// The folder in which the built-in assembler finds generated files, which never reach the disk.
const MEMORY: &str = "<nespc>";
const MAIN: &str = "game.s";
/// What the linker calls its output, whatever the user does.
pub const ROM: &str = "game.nes";

/// A file that is linked after the Pascal program.
pub struct Linked {
    pub name: String,
    pub contents: Contents,
}

pub enum Contents {
    /// As it is read, and as ld65 is to read it.
    Object(Box<Object>, Option<Vec<u8>>),
    Library(Vec<u8>),
}

#[derive(Clone)]
pub struct Config {
    pub name: String,
    pub text: Vec<u8>,
}

impl Config {
    pub fn file(&self) -> ConfigFile<'_> {
        ConfigFile { name: &self.name, text: &self.text }
    }
}

pub struct Image {
    pub rom: Vec<u8>,
    pub debug_file: String,
}

pub struct Toolchain {
    /// Where ca65 and ld65 work, if they are used.
    scratch: Option<TempDir>,
    search: Vec<PathBuf>,
    pub warnings: Vec<Problem>,
}

impl Toolchain {
    pub fn new(choice: ToolchainChoice, search: Vec<PathBuf>) -> Result<Self> {
        let scratch = match choice {
            ToolchainChoice::Builtin => None,
            ToolchainChoice::Auto => missing_tool().is_none().then(scratch_folder).and_then(io::Result::ok),
            ToolchainChoice::Cc65 => match missing_tool() {
                None => Some(scratch_folder().map_err(scratch_failure)?),
                Some(tool) => Err(Diagnostic::error(5001, format!("{tool} is not on PATH"))
                    .hint("install cc65, or use `--toolchain builtin`, which gives the same ROM"))?,
            },
        };
        Ok(Self { scratch, search, warnings: Vec::new() })
    }

    /// What starts the names of generated files in a debug file.
    pub fn folder(&self) -> &Path {
        self.scratch.as_ref().map_or(Path::new(MEMORY), TempDir::path)
    }

    /// Reads an object or a library, or assembles a source that may include the `generated` files.
    pub fn load(&mut self, path: &Path, generated: &[Output], inputs: &mut Inputs) -> Result<Linked> {
        let (name, bytes) = (path.display().to_string(), inputs.required(path)?);
        let foreign = |error| {
            Diagnostic::error(6001, format!("cannot link {name}: {error}"))
                .hint("after the Pascal source come ca65 sources (.s, .asm), objects and libraries; cc65 turns C into the first")
        };
        let contents = if Library::is_library(&bytes) {
            Library::from_bytes(&bytes).map_err(foreign)?;
            Contents::Library(bytes)
        } else if !disk::has_extension(path, &["s", "asm", "a65", "s65", "ca65"]) {
            Contents::Object(Object::from_bytes(&bytes).map_err(foreign)?.into(), Some(bytes))
        } else if self.scratch.is_some() {
            let bytes = self
                .ca65(path, generated)
                .map_err(|said| self.assemble(path, generated, inputs).err().unwrap_or(said))?;
            let object = Object::from_bytes(&bytes).map_err(foreign)?;
            object.files.iter().for_each(|file| inputs.remember(&*object.text(file.name)));
            Contents::Object(object.into(), Some(bytes))
        } else {
            Contents::Object(self.assemble(path, generated, inputs)?.into(), None)
        };
        Ok(Linked { name, contents })
    }

    pub fn object_file(&mut self, bundle: &Bundle, inputs: &mut Inputs) -> Result<Vec<u8>> {
        match self.scratch {
            Some(_) => (self.ca65(&self.folder().join(MAIN), &Self::sources_of(bundle, self.folder())))
                .map_err(|said| self.assemble_bundle(bundle, inputs).err().unwrap_or(said)),
            None => Ok(self.assemble_bundle(bundle, inputs)?.to_bytes()),
        }
    }

    pub fn image(&mut self, bundle: &Bundle, linked: &[Linked], config: &Config, inputs: &mut Inputs) -> Result<Image> {
        if self.scratch.is_some() {
            let main = self.object_file(bundle, inputs)?;
            let image = self.ld65(main, linked, config);
            return image.map_err(|said| self.link(bundle, linked, config, inputs).err().unwrap_or(said));
        }
        let mut program = self.link(bundle, linked, config, inputs)?;
        self.warnings.extend(program.warnings.drain(..).map(Problem::Assembly));
        let rom = program.files.iter().find(|file| file.name == ROM).map(|file| file.bytes.clone());
        Ok(Image { rom: rom.unwrap_or_default(), debug_file: program.debug_file() })
    }

    /// Links with the built-in tools, whatever the choice.
    pub fn link(
        &mut self,
        bundle: &Bundle,
        linked: &[Linked],
        config: &Config,
        inputs: &mut Inputs,
    ) -> Result<link::Program> {
        let mut files =
            vec![Input::Object { name: "game.o".into(), object: self.assemble_bundle(bundle, inputs)?.into() }];
        let mut libraries = Vec::new();
        for Linked { name, contents } in linked {
            match contents {
                Contents::Object(object, _) => files.push(Input::Object { name: name.clone(), object: object.clone() }),
                Contents::Library(bytes) => libraries.push(LibraryFile { name: name.clone(), bytes: bytes.clone() }),
            }
        }
        files.push(Input::Libraries(libraries));
        let options = link::Options { output: ROM.into(), ..link::Options::default() };
        link::link(config.file(), files, &options).map_err(|failure| in_pascal(explain(failure).into(), bundle))
    }

    fn assemble_bundle(&mut self, bundle: &Bundle, inputs: &mut Inputs) -> Result<Object> {
        self.assemble(&Path::new(MEMORY).join(MAIN), &Self::sources_of(bundle, Path::new(MEMORY)), inputs)
            .map_err(|stopped| in_pascal(stopped, bundle))
    }

    fn assemble(&mut self, source: &Path, generated: &[Output], inputs: &mut Inputs) -> Result<Object> {
        let include_dirs = self.search_path(Path::new(MEMORY));
        let options =
            asm::Options { debug_info: true, binary_dirs: self.search.clone(), include_dirs, ..Default::default() };
        let mut read = |path: &Path| {
            let bytes = match path.strip_prefix(MEMORY) {
                Ok(name) => {
                    generated.iter().find(|file| file.path == name).ok_or(io::ErrorKind::NotFound)?.contents.clone()
                }
                Err(_) => inputs.bytes(path)?,
            };
            Ok(FileData { bytes: bytes.into(), modified: 0 })
        };
        let assembly = asm::assemble(source, &options, &mut read);
        let Some(object) = assembly.object else { return Err(assembly.messages.into()) };
        self.warnings.extend(assembly.messages.into_iter().map(Problem::Assembly));
        Ok(object)
    }

    /// `.incbin` looks in the working folder first, where `--emit=asm` may have left an older file of the same name.
    fn sources_of(bundle: &Bundle, folder: &Path) -> Vec<Output> {
        let anchored = format!(".incbin \"{}/{FOLDER}/", folder.display());
        let text = bundle.text.replace(&format!(".incbin \"{FOLDER}/"), &anchored);
        Bundle { text, files: bundle.files.clone() }.outputs(Path::new(MAIN))
    }

    fn search_path(&self, generated: &Path) -> Vec<PathBuf> {
        [generated.into(), generated.join(FOLDER)].into_iter().chain(self.search.iter().cloned()).collect()
    }

    fn ca65(&mut self, source: &Path, generated: &[Output]) -> Result<Vec<u8>> {
        let object = self.folder().join("game.o");
        let mut command = Command::new("ca65");
        self.search_path(self.folder()).iter().for_each(|folder| _ = command.arg("-I").arg(folder));
        self.search.iter().for_each(|folder| _ = command.arg("--bin-include-dir").arg(folder));
        // A leading `./` keeps a name that starts with `-` or `@` from being an option.
        self.run(command.arg("-g").arg(Path::new(".").join(source)).arg("-o").arg(&object), generated)?;
        Ok(fs::read(object).map_err(scratch_failure)?)
    }

    fn ld65(&mut self, main: Vec<u8>, linked: &[Linked], config: &Config) -> Result<Image> {
        let (mut objects, mut libraries) = (vec![Output::new("game.o", main)], Vec::new());
        for (number, Linked { name, contents }) in linked.iter().enumerate() {
            let path = Path::new(&number.to_string()).join(Path::new(name).file_name().unwrap_or_default());
            match contents {
                Contents::Object(_, bytes) => objects.push(Output::new(path, bytes.clone().unwrap_or_default())),
                Contents::Library(bytes) => libraries.push(Output::new(path, bytes.clone())),
            }
        }
        let mut command = Command::new("ld65");
        command.current_dir(self.folder()).args(["-C", "game.cfg", "-o", ROM, "--dbgfile", "game.dbg"]);
        command.args(objects.iter().map(|file| &file.path)).arg("--start-group");
        command.args(libraries.iter().map(|file| &file.path)).arg("--end-group");
        objects.extend(libraries.into_iter().chain([Output::new("game.cfg", config.text.clone())]));
        self.run(&mut command, &objects)?;
        let read = |name| fs::read(self.folder().join(name)).map_err(scratch_failure);
        Ok(Image { rom: read(ROM)?, debug_file: String::from_utf8_lossy(&read("game.dbg")?).into() })
    }

    fn run(&mut self, command: &mut Command, files: &[Output]) -> Result<()> {
        for Output { path, contents } in files {
            let path = self.folder().join(path);
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(path, contents))
                .map_err(scratch_failure)?;
        }
        let tool = command.get_program().display().to_string();
        let done = command.output().map_err(|error| Diagnostic::error(5001, format!("cannot run {tool}: {error}")))?;
        let said = String::from_utf8_lossy(&done.stderr);
        let said: String = said.lines().take(40).flat_map(|line| ["\n", line]).collect();
        if !done.status.success() {
            let hint = "try `--toolchain builtin`, which finds no such fault";
            return Err(Diagnostic::error(5002, format!("{tool} failed:{said}")).hint(hint).into());
        }
        self.warnings
            .extend((!said.is_empty()).then(|| Problem::Assembly(Message::warning(format!("{tool} says:{said}")))));
        Ok(())
    }
}

fn in_pascal(Stopped(problems): Stopped, bundle: &Bundle) -> Stopped {
    let name = Path::new(MEMORY).join(MAIN).display().to_string();
    let moved = problems.into_iter().map(|problem| match problem {
        Problem::Assembly(message) => Problem::Assembly(origins::lead_back(message, &name, &bundle.text)),
        other => other,
    });
    Stopped(moved.collect())
}

fn missing_tool() -> Option<&'static str> {
    let path = env::var_os("PATH").unwrap_or_default();
    let holds = |folder: PathBuf, tool: &str| folder.join(tool).with_extension(env::consts::EXE_EXTENSION).is_file();
    let folders = || env::split_paths(&path).filter(|folder| folder != OsStr::new(""));
    ["ca65", "ld65"].into_iter().find(|tool| !folders().any(|folder| holds(folder, tool)))
}

fn scratch_folder() -> io::Result<TempDir> {
    let folder = TempDir::new()?;
    let is_quotable = folder.path().to_str().is_some_and(|path| !path.contains(['"', '\n']));
    if is_quotable { Ok(folder) } else { Err(io::Error::other("ca65's strings cannot hold its path")) }
}

fn scratch_failure(error: io::Error) -> Diagnostic {
    Diagnostic::error(5002, format!("cannot use a temporary folder for ca65 and ld65: {error}"))
        .hint("use `--toolchain builtin`")
}

/// Adds to a missing segment of nespc's the line that its own config has for it.
fn explain(failure: Failure) -> Vec<Message> {
    let explained = failure.faults.iter().map(|fault| {
        let Fault::MissingSegment { segment, .. } = fault else { return fault.message() };
        let mut rules = NROM_CONFIG.lines().map(str::trim).filter(|line| line.contains("load ="));
        let rule = rules.find(|line| line.starts_with(&format!("{segment}:")));
        rule.into_iter().fold(fault.message(), |message, rule| message.note(format!("nespc's own config has `{rule}`")))
    });
    explained.collect()
}
