//! What `nespc as` and `nespc ld` share: cc65's habits on the command line, its search paths, and their output.

use crate::driver::disk;
use crate::object::Message;
use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The extensions of files that people write by hand.
const SOURCES: [&str; 8] = ["s", "asm", "inc", "cfg", "c", "h", "pas", "nsp"];

/// Far above any source, object or library; it keeps a device that never ends from filling the memory.
const MAX_FILE_SIZE: u64 = 256 << 20;

/// Parses the arguments that follow the command's name. `@file` stands for the lines of a file, and `rename` gives
/// clap's spelling of the options that have two letters after one dash.
pub fn parse<T: clap::Parser>(arguments: Vec<OsString>, rename: &[(&str, &str)]) -> Result<T, ExitCode> {
    let mut words = vec![T::command().get_name().into()];
    for argument in arguments {
        let Some(list) = argument.to_str().and_then(|word| word.strip_prefix('@')) else {
            words.push(argument);
            continue;
        };
        let list = read(list.as_ref()).map_err(|error| finish(vec![unreadable(list.as_ref(), error)]))?;
        words.extend(
            String::from_utf8_lossy(&list).lines().map(str::trim).filter(|line| !line.is_empty()).map(Into::into),
        );
    }
    let renamed = words.into_iter().map(|word| {
        match rename.iter().find_map(|(old, new)| Some((new, word.to_str()?.strip_prefix(old)?))) {
            Some((new, "")) => new.into(),
            Some((new, value)) if new.starts_with("--") => format!("{new}={value}").into(),
            _ => word,
        }
    });
    T::try_parse_from(renamed).map_err(|error| {
        error.print().ok();
        ExitCode::from(error.exit_code() as u8)
    })
}

/// A number as C or ca65 would write it.
pub fn number(text: &str) -> Result<i64, String> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let hex = ["$", "0x", "0X"].iter().find_map(|prefix| digits.strip_prefix(prefix));
    let radix = if hex.is_some() {
        16
    } else if digits.starts_with('0') {
        8
    } else {
        10
    };
    u32::from_str_radix(hex.unwrap_or(digits), radix)
        .map(|value| sign * i64::from(value))
        .map_err(|_| format!("`{text}` is not a number"))
}

/// `NAME=VALUE`, or `NAME` for 0
pub fn definition(text: &str) -> Result<(String, i64), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "0"));
    let is_name =
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name { Ok((name.into(), number(value)?)) } else { Err(format!("`{name}` is not a symbol's name")) }
}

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
    let is_source =
        path.extension().is_some_and(|found| SOURCES.iter().any(|source| found.eq_ignore_ascii_case(source)));
    if taken.contains(&destination) {
        return Err(io::Error::other("it is also an input, or another output"));
    } else if is_source && path.exists() {
        return Err(io::Error::other("that would replace a source file"));
    }
    taken.push(destination);
    Ok(())
}

/// Prints the messages, and gives the exit code that they call for.
pub fn finish(messages: Vec<Message>) -> ExitCode {
    let text: String = messages.iter().map(|message| message.render(&super::renderer()) + "\n\n").collect();
    io::stderr().write_all(text.as_bytes()).ok();
    ExitCode::from(u8::from(messages.iter().any(Message::is_error)))
}
