//! The front end on its own: sources held in memory, and their IR run by the interpreter.

use annotate_snippets::Renderer;
use nespc::assets::Assets;
use nespc::diag::{Diagnostic, FileId, SourceFile, Sources};
use nespc::ir::{self, Int, Interpreter, Program, Stop};
use nespc::sema::{Analysis, Loader, Options};
use nespc::target::pascal::units;
use std::fs;
use std::path::{Path, PathBuf};

struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Loader for Files<'_> {
    fn unit(&mut self, name: &str, from: FileId, sources: &mut Sources) -> Result<Option<FileId>, Diagnostic> {
        self.include(&format!("{name}.pas"), from, sources)
    }

    fn include(&mut self, name: &str, from: FileId, sources: &mut Sources) -> Result<Option<FileId>, Diagnostic> {
        let file = self.0.iter().find(|file| file.0.eq_ignore_ascii_case(name));
        // The unit System has one of the runtime's includes.
        let embedded = sources[from].embedded;
        let file = file.copied().or_else(|| units::file(name).filter(|_| embedded));
        Ok(file.map(|(name, text)| {
            let mut source = SourceFile::new(name, text.to_owned());
            source.embedded = embedded;
            sources.push(source)
        }))
    }
}

pub struct Checked {
    pub sources: Sources,
    pub analysis: Analysis,
    pub diagnostics: Vec<Diagnostic>,
}

/// Checks the first of some files, given by name and text.
pub fn check(files: &[(&str, &str)], checks: bool) -> Checked {
    let (mut sources, mut analysis) = (Sources::new(), Analysis::new(Options { checks, ..Options::default() }));
    let root = sources.push(SourceFile::new(files[0].0, files[0].1.to_owned()));
    let diagnostics = analysis.check_root(root, &Assets::default(), &mut sources, &mut Files(files));
    Checked { sources, analysis, diagnostics }
}

impl Checked {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn report(&self) -> String {
        self.diagnostics.iter().map(|found| found.render(&self.sources, &Renderer::plain()) + "\n").collect()
    }

    /// The line and the code of each diagnostic.
    pub fn codes(&self) -> Vec<(usize, u16)> {
        let line = |found: &Diagnostic| found.span.map_or(0, |span| self.sources[span.file].line_at(span.start));
        self.diagnostics.iter().map(|found| (line(found), found.code.0)).collect()
    }

    pub fn lower(&self) -> Program {
        assert!(!self.has_errors(), "{}", self.report());
        let program = ir::lower(&self.analysis.tree, &self.sources);
        assert_eq!(ir::verify(&program), Ok(()), "{program}");
        program
    }
}

/// Runs the main block, and gives its external calls as `symbol(arguments)`.
pub fn run(interpreter: &mut Interpreter) -> (Stop, Vec<(String, Vec<Int>)>) {
    let mut calls = Vec::new();
    let stop = interpreter.run(&mut |symbol, arguments| {
        calls.push((symbol.to_owned(), arguments.to_vec()));
        if matches!(symbol, "nes_main_loop" | "nes_check_failed") { Err(Stop::Halted) } else { Ok(0) }
    });
    (stop, calls)
}

/// The file that the programs in `tests/front/run` include.
pub const EXPECT: (&str, &str) = ("expect.inc", include_str!("../../front/run/expect.inc"));

/// The name and the text of each Pascal source in a folder, or in one below it.
pub fn sources_in(folder: impl AsRef<Path>) -> Vec<(String, String)> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: PathBuf| match path.extension().and_then(|extension| extension.to_str()) {
        Some("pas" | "nsp") => {
            vec![(path.display().to_string(), String::from_utf8_lossy(&fs::read(&path).unwrap()).into())]
        }
        _ if path.is_dir() => sources_in(path),
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(read).collect()
}
