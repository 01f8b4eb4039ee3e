use nespc::cli::{assemble, link};
use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut arguments = std::env::args_os();
    let program = PathBuf::from(arguments.next().unwrap_or_default());
    let alias = program.file_stem().filter(|&name| name == "ca65" || name == "ld65").map(Into::into);
    match alias.or_else(|| arguments.next()).unwrap_or_default().to_str() {
        Some("as" | "ca65") => assemble::run(arguments.collect()),
        Some("ld" | "ld65") => link::run(arguments.collect()),
        _ => ExitCode::from(2),
    }
}
