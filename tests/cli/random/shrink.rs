//! Makes a failing program small.

use super::text::{Kind, subtrees};
use std::cmp::Reverse;

/// Takes every simplification after which the program still fails, until none is left.
pub fn shrink(mut text: String, mut still_fails: impl FnMut(&str) -> bool) -> String {
    for only_omit in [true, false] {
        let mut before = usize::MAX;
        while text.len() < before {
            before = text.len();
            let mut passed = 0;
            while let Some(candidates) = simplifications(&text, passed, only_omit) {
                match candidates.into_iter().find(|candidate| still_fails(candidate)) {
                    Some(smaller) => text = smaller,
                    None => passed += 1,
                }
            }
        }
    }
    text
}

/// Shorter programs that differ in one subtree. These are counted from the end, so that uses go before declarations.
fn simplifications(text: &str, subtree: usize, only_omit: bool) -> Option<Vec<String>> {
    let mut all = subtrees(text);
    all.retain(|(kind, _)| *kind == Kind::Lines || !only_omit);
    all.sort_by_key(|(_, span)| Reverse(span.end));
    let (kind, span) = all.get(subtree)?;
    let mut replacements = match kind {
        Kind::Lines => vec![String::new()],
        Kind::Number => ["«int64(»0«)»", "«int64(»1«)»"].map(|number| kind.mark(number)).into(),
        Kind::Condition => vec!["true".into(), "false".into()],
    };
    let mut end = span.end;
    for (_, within) in all[subtree + 1..].iter().filter(|other| !only_omit && other.0 == *kind) {
        if within.start > span.start && within.end <= end {
            replacements.push(text[within.clone()].into());
            end = within.start;
        }
    }
    replacements.retain(|replacement| replacement.len() < span.len());
    Some(replacements.iter().map(|middle| [&text[..span.start], middle, &text[span.end..]].concat()).collect())
}
