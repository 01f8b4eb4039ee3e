//! What the tests share: a scratch project, folders of cases, and three emulators.

mod bsnes;
mod console;
mod demo;
pub mod front_end;
mod nestopia;
mod processor;

pub use bsnes::{CLOCK, CLOCKS_PER_NES_CYCLE, SNES_CHECKSUM, SNES_PHASE, Snes, ported_to_snes};
pub use console::Console;
pub use demo::{Demo, example_game};
pub use nespc::play::Script;
pub use nestopia::{nestopia_frames, nestopia_picture};
pub use processor::Processor;

use assert_cmd::Command;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;
use tempfile::TempDir;

pub const LEVELS: [&str; 3] = ["-O0", "-Os", "-O2"];

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The controller input in some lines of text.
pub fn script(text: &str) -> Script {
    Script::parse(Default::default(), text, Default::default()).unwrap()
}

/// With a comma between thousands.
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// A scratch folder in which commands run.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Copies in the files of a folder of the repository.
    pub fn with_folder(self, folder: &str) -> Self {
        let files = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
        files.filter(|file| file.is_file()).fold(self, |project, file| {
            project.with(file.file_name().unwrap().to_str().unwrap(), fs::read(&file).unwrap())
        })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).timeout(Duration::from_secs(120));
        command
    }

    pub fn nespc(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_nespc"))
    }

    /// Runs a command line, split at spaces, that must succeed. `nespc` is the binary under test.
    pub fn run(&self, line: &str) {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap();
        let mut command = if program == "nespc" { self.nespc() } else { self.command(program) };
        command.args(words).assert().success();
    }

    /// The ROM that nespc builds with these arguments, by its built-in toolchain.
    pub fn build(&self, arguments: &str) -> Vec<u8> {
        self.run(&format!("nespc {arguments} --toolchain=builtin -o built.nes"));
        self.read("built.nes")
    }

    /// That of a symbol in the ROM that was built last.
    pub fn address(&self, name: &str) -> u16 {
        let symbols = self.text("built.dbg");
        let lines = symbols.lines().filter(|line| line.contains(&format!("name=\"{name}\"")));
        let address = lines.flat_map(|line| line.split(',')).find_map(|field| field.strip_prefix("val=0x"));
        u16::from_str_radix(address.unwrap(), 16).unwrap()
    }

    /// What nespc says as it refuses its input.
    pub fn refusal(&self, arguments: &str) -> String {
        let refused = self.nespc().args(arguments.split_whitespace()).assert().code(1);
        String::from_utf8_lossy(&refused.get_output().stderr).into()
    }
}

/// The ROM of a `.pas` program.
pub fn compile(source: &str, options: &str) -> Vec<u8> {
    Project::new().with("main.pas", source).build(&format!("main.pas {options}"))
}

/// A folder that holds `main.nsp` or `main.pas`, and perhaps `flags`, `input`, `frames` and the expected results.
pub struct Case(pub PathBuf);

impl Case {
    pub fn name(&self) -> &str {
        self.0.file_name().unwrap().to_str().unwrap()
    }

    pub fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.join(name)).ok()
    }

    pub fn source(&self) -> Option<PathBuf> {
        ["main.nsp", "main.pas"].into_iter().map(|name| self.0.join(name)).find(|source| source.exists())
    }

    /// nespc with the case's source and flags, in a scratch folder.
    pub fn nespc(&self, project: &Project) -> Command {
        let mut command = project.nespc();
        command.arg(self.source().unwrap()).args(self.file("flags").unwrap_or_default().split_whitespace());
        command
    }

    pub fn build(&self, options: &[&str]) -> Vec<u8> {
        let project = Project::new();
        self.nespc(&project).args(options).args(["-o", "game.nes"]).assert().success();
        project.read("game.nes")
    }

    pub fn script(&self) -> Script {
        script(&self.file("input").unwrap_or_default())
    }

    pub fn frames(&self) -> u32 {
        self.file("frames").unwrap().trim().parse().unwrap()
    }
}

/// Checks every case in a folder of the repository, on all cores, and names those that fail.
/// The variable `CASE` picks the cases whose name holds it.
pub fn for_each_case(folder: &str, check: impl Fn(&Case) + Sync) {
    let cases = fs::read_dir(repository(folder)).unwrap().map(|entry| Case(entry.unwrap().path()));
    let mut cases: Vec<_> = cases.filter(|case| case.source().is_some()).collect();
    assert!(!cases.is_empty(), "{folder} holds no case");
    cases.retain(|case| case.name().contains(&std::env::var("CASE").unwrap_or_default()));
    let (waiting, failed) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(case) = next() {
                    if catch_unwind(AssertUnwindSafe(|| check(case))).is_err() {
                        failed.lock().unwrap().push(case.name());
                    }
                }
            });
        }
    });
    assert_eq!(failed.into_inner().unwrap(), [""; 0], "cases in {folder} failed");
}
