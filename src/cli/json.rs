//! Problems as JSON, for editors. `docs/projects.md` lists the fields.

use crate::diag::{Severity, Sources, Span};
use crate::driver::Problem;
use crate::object::Place;
use annotate_snippets::Renderer;
use serde_json::{Value, json};

pub fn of(problem: &Problem, sources: &Sources) -> Value {
    let (severity, code, message, places, hints): (_, _, _, Vec<_>, Vec<_>) = match problem {
        Problem::Pascal(it) => {
            let related = it.related.iter().map(|(span, label)| (*span, &**label));
            let spans = it.span.map(|span| (span, "")).into_iter().chain(related);
            let places = spans.map(|(span, label)| span_place(span, label, sources)).collect();
            let code = format!("{}{:04}", if it.is_error() { 'E' } else { 'W' }, it.code.0);
            (it.severity, Some(code), &it.message, places, it.hints.iter().collect())
        }
        Problem::Assembly(it) => {
            let place = |Place { file, line, label, .. }: &Place| json!({ "file": file, "line": line, "label": label });
            (
                it.severity,
                None,
                &it.text,
                it.places.iter().map(place).collect(),
                it.notes.iter().chain(&it.hint).collect(),
            )
        }
    };
    json!({
        "severity": if severity == Severity::Error { "error" } else { "warning" },
        "code": code,
        "message": message,
        "places": places,
        "hints": hints,
        "rendered": problem.render(sources, &Renderer::plain()),
    })
}

fn span_place(span: Span, label: &str, sources: &Sources) -> Value {
    let file = &sources[span.file];
    let column =
        |offset: u32| file.text[..offset as usize].chars().rev().take_while(|letter| *letter != '\n').count() + 1;
    json!({
        "file": file.name,
        "line": file.line_at(span.start),
        "column": column(span.start),
        "end_line": file.line_at(span.end),
        "end_column": column(span.end),
        "label": label,
    })
}
