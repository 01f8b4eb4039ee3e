//! Leads a fault in generated assembly back to the Pascal that it came from.

use super::problems::Problem;
use crate::codegen::plain;
use crate::diag::{Sources, Span};
use crate::object::{Message, Place};

const LINE: &str = ".dbg line";

/// Directives that give some statements a Pascal line.
pub fn attributed(statements: &str, span: Span, sources: &Sources) -> String {
    let file = &sources[span.file];
    let (name, line) = (plain(&file.name), file.line_at(span.start));
    format!(".dbg file, \"{name}\", 0, 0\n{LINE}, \"{name}\", {line}\n{statements}{LINE}\n")
}

/// Moves the places in the generated file `name`, which holds `assembly`.
pub fn lead_back(mut message: Message, name: &str, assembly: &str) -> Message {
    let mut moved = false;
    for place in message.places.iter_mut().filter(|place| place.file == name) {
        if let Some(origin) = origin(assembly, place.line) {
            (*place, moved) = (origin.labelled(&place.label), true);
        }
    }
    message.places.retain(|place| !moved || place.label != Place::COMPILED_FROM);
    message
}

/// An `asm` block keeps its lines, within a `.scope`.
fn origin(assembly: &str, line: u32) -> Option<Place> {
    let above: Vec<_> = assembly.lines().take(line as usize).collect();
    let marker = above.iter().rposition(|line| line.starts_with(LINE))?;
    let (file, first) = above[marker].split_once('"')?.1.rsplit_once("\", ")?;
    let block = above[marker..].iter().skip_while(|line| **line != ".scope").count().saturating_sub(2);
    Some(Place::new(file, first.parse::<u32>().ok()? + block as u32))
}

/// Shows the text of the places that lie in Pascal files.
pub fn quote(problem: &mut Problem, sources: &Sources) {
    let Problem::Assembly(message) = problem else { return };
    for place in &mut message.places {
        if let Some(file) = sources.values().find(|file| plain(&file.name) == place.file) {
            place.quote(file.text.as_bytes(), None);
        }
    }
}
