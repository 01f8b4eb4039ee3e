//! What `nespc as` and `nespc ld` share: cc65's habits on the command line, and their messages.

use crate::driver::decode;
use crate::driver::tool_files::{read, unreadable};
use crate::object::Message;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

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
        words.extend(decode(&list).split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).map(Into::into));
    }
    let renamed = words.into_iter().map(|word| {
        match rename.iter().find_map(|(old, new)| Some((new, word.to_str()?.strip_prefix(old)?))) {
            Some((new, "")) => new.into(),
            Some((new, value)) if new.starts_with("--") => format!("{new}={value}").into(),
            _ => word,
        }
    });
    T::try_parse_from(renamed).map_err(super::usage)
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

/// Prints the messages, and gives the exit code that they call for.
pub fn finish(messages: Vec<Message>) -> ExitCode {
    let text: String = messages.iter().map(|message| message.render(&super::renderer()) + "\n\n").collect();
    io::stderr().write_all(text.as_bytes()).ok();
    ExitCode::from(u8::from(messages.iter().any(Message::is_error)))
}
