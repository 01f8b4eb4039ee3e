//! The files of `nespc as` and `nespc ld`, which are sought where cc65 seeks them.

use super::disk;
use crate::asm::FileData;
use crate::object::Message;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, io};

/// The extensions of files that people write by hand.
const SOURCES: [&str; 8] = ["s", "asm", "inc", "cfg", "c", "h", "pas", "nsp"];

/// Far above any source, object or library; it keeps a device that never ends from filling the memory.
const MAX_FILE_SIZE: u64 = 256 << 20;

/// Where cc65 looks last: in the folder that a variable names, then in a folder of its installation.
pub fn standard_folders(variable: &str, folder: &str) -> impl Iterator<Item = PathBuf> {
    let homes = env::var_os("CC65_HOME")
        .map(PathBuf::from)
        .into_iter()
        .chain(["/usr/share/cc65", "/usr/local/share/cc65"].map(Into::into));
    env::var_os(variable).map(Into::into).into_iter().chain(homes.map(move |home| home.join(folder)))
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    disk::read(path, MAX_FILE_SIZE)
}

pub fn read_source(path: &Path) -> io::Result<FileData> {
    Ok(FileData { bytes: read(path)?.into(), modified: seconds(path.metadata()?.modified()?) })
}

pub fn seconds(time: SystemTime) -> u32 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs() as u32)
}

/// Reads a file from the current folder, or else from the first of some folders that has it, and notes it as an input.
pub fn find(
    name: &Path,
    folders: impl Iterator<Item = PathBuf>,
    inputs: &mut Vec<PathBuf>,
) -> Result<(PathBuf, Vec<u8>), Box<Message>> {
    let mut paths = [name.into()].into_iter().chain(folders.map(|folder| folder.join(name)));
    let path = paths.find(|path| path.exists()).unwrap_or(name.into());
    let bytes = read(&path).map_err(|error| unreadable(&path, error))?;
    inputs.push(path.clone());
    Ok((path, bytes))
}

pub fn unreadable(path: &Path, error: io::Error) -> Message {
    Message::error(format!("cannot read `{}`: {error}", path.display()))
}

/// Writes every file or none, and none over an input or a source. Returns what went wrong.
pub fn write(outputs: Vec<(PathBuf, Vec<u8>)>, inputs: &[PathBuf]) -> Option<Message> {
    let failure = |path: &Path, error| Message::error(format!("cannot write `{}`: {error}", path.display()));
    let mut taken: Vec<_> = inputs.iter().filter_map(|input| input.canonicalize().ok()).collect();
    for (path, _) in outputs.iter().filter(|(path, _)| !disk::is_special(path)) {
        if let Err(error) = claim(path, &mut taken) {
            return Some(failure(path, error));
        }
    }
    let written = disk::write(outputs.iter().map(|(path, bytes)| (&**path, &**bytes)));
    written.err().map(|(path, error)| failure(path, error))
}

/// Adds an output's destination to those that are taken, if it may be written.
fn claim(path: &Path, taken: &mut Vec<PathBuf>) -> io::Result<()> {
    let destination = disk::destination(path)?;
    if taken.contains(&destination) {
        return Err(io::Error::other("it is also an input, or another output"));
    } else if disk::has_extension(path, &SOURCES) && path.exists() {
        return Err(io::Error::other("that would replace a source file"));
    }
    taken.push(destination);
    Ok(())
}
