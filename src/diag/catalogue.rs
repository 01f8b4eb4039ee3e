//! The catalogue of codes is the manual's own table, so that the two cannot differ.

use super::Code;

const MANUAL: &str = include_str!("../../docs/diagnostics.md");

/// Every code of the compiler.
pub fn catalogue() -> impl Iterator<Item = Code> {
    let cells = MANUAL.lines().filter_map(|line| line.strip_prefix("| ")?.split(" |").next());
    cells.flat_map(|cell| cell.split(", ")).filter_map(|code| code.get(1..)?.parse().ok()).map(Code)
}
