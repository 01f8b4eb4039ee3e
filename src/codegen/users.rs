//! Names what fills the RAM, for the map and for the message when it runs out.

use super::Use;
use super::memory::{Item, Memory};
use crate::diag::Sources;
use crate::ir::Program;
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use std::cmp::Reverse;

/// A local variable of fewer bytes is not worth a line of its own.
const LARGE_LOCAL: u32 = 16;

pub fn of_ram(program: &Program, sources: &Sources, memory: &Memory, items: &IndexMap<Item, u32>) -> Vec<Use> {
    let mut by_name = IndexMap::<String, u32>::new();
    for (item, &size) in items {
        let uses = match item {
            Item::Object(id) => vec![Use { name: program.objects[*id].name.clone(), bytes: size }],
            Item::Slot(_) | Item::Arguments | Item::Nil => vec![Use { name: "(temporaries)".into(), bytes: size }],
            Item::Locals => locals(program, sources, memory, size),
        };
        uses.into_iter().for_each(|used| *by_name.entry(used.name).or_default() += used.bytes);
    }
    by_name.into_iter().map(|(name, bytes)| Use { name, bytes }).collect()
}

/// Locals overlay each other, so each counts only the bytes that no larger one has.
fn locals(program: &Program, sources: &Sources, memory: &Memory, size: u32) -> Vec<Use> {
    let mut large: Vec<_> = memory.locals.iter().map(|(&id, &offset)| (&program.objects[id], offset)).collect();
    large.retain(|(object, _)| object.size >= LARGE_LOCAL);
    large.sort_by_key(|(object, _)| Reverse(object.size));
    let (mut counted, mut uses) = (FixedBitSet::with_capacity(size as usize), Vec::new());
    for (object, offset) in large {
        let (place, file) = (offset as usize..(offset + object.size) as usize, &sources[object.span.file]);
        let name = format!("{} at {}:{}", object.name, file.name, file.line_at(object.span.start));
        uses.push(Use { name, bytes: counted.count_zeroes(place.clone()) as u32 });
        counted.insert_range(place);
    }
    uses.push(Use { name: "(local variables)".into(), bytes: counted.count_zeroes(..) as u32 });
    uses.retain(|used| used.bytes > 0);
    uses
}
