//! `nespc new`: the files of a small game.

use super::manifest::{NAME_RULE, is_project_name};
use super::outputs::{self, Output};
use super::problems::Result;
use crate::diag::Diagnostic;
use std::path::Path;

const CANNOT_CREATE: u16 = 6035;

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_bytes!(concat!("../../template/", $name)))),*] };
}

const MANIFEST: &str = include_str!("../../template/nespc.toml");
const IGNORED: &str = "/build/\n*.diff.png\n";
const FILES: &[(&str, &[u8])] = files![
    "src/main.pas",
    "tests/catch.play",
    "art/digits.png",
    "art/orchard.png",
    "art/pear.png",
    "art/picker.png",
    "art/title.png",
];

/// The folder may exist, and may hold other files, but none of these.
pub fn create_project(folder: &Path) -> Result<()> {
    let whole = folder.canonicalize().unwrap_or(folder.into());
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    if !is_project_name(&name) {
        Err(Diagnostic::error(CANNOT_CREATE, format!("{name:?} cannot name a project")).hint(NAME_RULE))?;
    }
    let manifest = MANIFEST.replacen("\"game\"", &format!("\"{name}\""), 1);
    let files = FILES.iter().copied().chain([("nespc.toml", manifest.as_bytes())]);
    let mut files: Vec<_> = files.map(|(path, bytes)| Output::new(folder.join(path), bytes)).collect();
    if let Some(file) = files.iter().rev().find(|file| file.path.symlink_metadata().is_ok()) {
        let message = format!("{} exists", file.path.display());
        Err(Diagnostic::error(CANNOT_CREATE, message).hint("choose another name for the project"))?;
    }
    files.extend(Some(Output::new(folder.join(".gitignore"), IGNORED)).filter(|file| !file.path.exists()));
    Ok(outputs::write_all(&files, &[])?)
}
