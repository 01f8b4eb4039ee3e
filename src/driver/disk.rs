//! Reading and writing whole files, for every command.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Refuses a file of more than `limit` bytes, so that an endless one cannot exhaust memory.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

pub fn is_file(path: impl AsRef<Path>) -> bool {
    path.as_ref().is_file()
}

/// In any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// A file in the places where a system's packages put their libraries.
pub fn installed(name: &str) -> Option<PathBuf> {
    let multiarch = fs::read_dir("/usr/lib").into_iter().flatten().flatten().map(|entry| entry.path());
    let folders = multiarch.chain(["/usr/lib", "/usr/lib64", "/usr/local/lib"].map(PathBuf::from));
    folders.map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// Whether something is there that is no plain file, such as a device.
pub fn is_special(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file())
}

/// The file that a write to `path` replaces or makes.
pub fn destination(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

/// Changes nothing until every file has been written in full. An error comes with its path.
pub fn write<'a>(files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<(), (&'a Path, io::Error)> {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        staged.extend(stage(path, bytes).map_err(|error| (path, error))?.map(|file| (path, file)));
    }
    for (path, (file, destination)) in staged {
        file.persist(destination).map_err(|failed| (path, failed.error))?;
    }
    Ok(())
}

/// Writes the bytes beside their destination, which is returned too. A device gets them at once.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if is_special(path) {
        return fs::write(path, bytes).map(|()| None);
    }
    let destination = destination(path)?;
    let folder = destination.parent().ok_or(io::ErrorKind::InvalidFilename)?;
    let file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    // The wrapper would put the temporary name in its error.
    file.as_file().write_all(bytes)?;
    Ok(Some((file, destination)))
}
