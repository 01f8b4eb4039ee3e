//! `.cmap` text: 30 lines of 32 cells, `0` for free and `1` for solid.

use super::{COLUMNS, ROWS};
use crate::diag::Diagnostic;

pub fn parse(file: &str, text: &str) -> Result<Vec<bool>, Diagnostic> {
    let fault = |line: usize, column: usize, cause: String| {
        Diagnostic::error(6021, format!("{file}:{line}:{column}: {cause}"))
            .hint(format!("a collision map has {ROWS} lines of {COLUMNS} cells, each `0` for free or `1` for solid"))
    };
    let mut cells = Vec::new();
    for (line, row) in (1..).zip(text.trim_end().lines().map(str::trim_end)) {
        if line > ROWS {
            return Err(fault(line, 1, format!("there are more than {ROWS} lines")));
        }
        if let Some((at, stray)) = row.char_indices().find(|(_, cell)| !matches!(cell, '0' | '1')) {
            return Err(fault(line, at + 1, format!("{stray:?} is not a cell")));
        }
        if row.len() != COLUMNS {
            return Err(fault(line, row.len().min(COLUMNS) + 1, format!("this line has {} cells", row.len())));
        }
        cells.extend(row.bytes().map(|cell| cell == b'1'));
    }
    match cells.len() / COLUMNS {
        ROWS => Ok(cells),
        rows => Err(fault(rows + 1, 1, format!("the map ends after {rows} lines"))),
    }
}
