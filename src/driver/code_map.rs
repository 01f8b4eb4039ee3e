//! Which routine and which Pascal line each byte of a ROM belongs to.

use super::debug::{Layout, Record};
use crate::codegen::plain;
use crate::diag::{FileId, Sources, Span};
use crate::ir::{Linkage, Program};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// In a debug file, the type of a line that is not assembly.
const EXTERNAL_SOURCE: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Line {
    pub file: FileId,
    pub number: usize,
}

/// Empty for a ROM that nespc has not just built.
#[derive(Default)]
pub struct CodeMap {
    /// The user's routines, with their headings, and the labels of other code. Inlined code stays with its routine.
    pub routines: IndexMap<String, Option<Line>>,
    /// Those that have code.
    pub lines: IndexSet<Line>,
    symbols: FxHashMap<String, u32>,
    /// The addresses of each segment in ROM, and its place in the file.
    segments: Vec<(Range<u32>, u32)>,
    /// For each byte of the ROM file.
    places: Vec<Place>,
}

/// Indexes into a map's routines and lines.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub routine: Option<usize>,
    pub line: Option<usize>,
}

impl Line {
    fn of(span: Span, sources: &Sources) -> Self {
        Self { file: span.file, number: sources[span.file].line_at(span.start) }
    }

    /// Nothing, if there is no such line.
    pub fn span(self, sources: &Sources) -> Option<Span> {
        let Range { start, end } = sources.get(self.file)?.line_range(self.number)?;
        Some(Span { file: self.file, start, end })
    }

    pub fn name(self, sources: &Sources) -> String {
        format!("{}:{}", sources[self.file].name, self.number)
    }
}

impl CodeMap {
    /// `program` is as it was lowered, before any routine was inlined.
    pub(super) fn new(rom: &[u8], debug_file: &str, program: &Program, sources: &Sources) -> Self {
        let layout = Layout::new(debug_file);
        let symbols = layout.labels.iter().map(|label| (label.name.into(), label.address)).collect();
        let segments =
            layout.segments.iter().filter_map(|it| Some((it.start..it.start + it.size, it.offset?))).collect();
        let mut map = Self { symbols, segments, places: vec![Place::default(); rom.len()], ..Self::default() };
        map.add_labels(&layout);
        let owners = map.add_routines(program, sources);
        for (line, bytes) in pascal_lines(debug_file, &layout, sources) {
            let index = map.lines.insert_full(line).0;
            for place in map.places.get_mut(bytes).unwrap_or_default() {
                *place = Place { line: Some(index), routine: owners.get(&line).copied().or(place.routine) };
            }
        }
        map
    }

    pub fn symbol(&self, name: &str) -> Option<u16> {
        self.address(name).map(|address| address as u16)
    }

    /// With its bank, on the SNES.
    pub fn address(&self, name: &str) -> Option<u32> {
        self.symbols.get(name).copied()
    }

    /// For a console that sees all its ROM at once.
    pub fn rom_offset(&self, address: u32) -> Option<usize> {
        let (addresses, offset) = self.segments.iter().find(|(addresses, _)| addresses.contains(&address))?;
        Some((offset + address - addresses.start) as usize)
    }

    pub fn place(&self, rom_offset: usize) -> Place {
        self.places.get(rom_offset).copied().unwrap_or_default()
    }

    /// The line of a byte, or else its routine.
    pub fn describe(&self, rom_offset: usize, sources: &Sources) -> String {
        let Place { routine, line } = self.place(rom_offset);
        let routine = || Some(self.routines.get_index(routine?)?.0.clone());
        line.map(|line| self.lines[line].name(sources)).or_else(routine).unwrap_or("an unknown place".into())
    }

    /// A label names the bytes up to the next one, unless it lies within the size of the one before.
    fn add_labels(&mut self, layout: &Layout) {
        let mut starts = Vec::new();
        for label in &layout.labels {
            let segment = &layout.segments[label.segment];
            let Some((offset, within)) = segment.offset.zip(label.address.checked_sub(segment.start)) else { continue };
            starts.push((offset + within, std::cmp::Reverse(label.size), offset + segment.size, label.name));
        }
        starts.sort_unstable();
        starts.dedup_by(|(start, ..), (earlier, size, ..)| *start < *earlier + size.0);
        for (index, &(start, _, segment_end, name)) in starts.iter().enumerate() {
            let end = starts.get(index + 1).map_or(segment_end, |next| next.0.min(segment_end));
            let routine = Some(self.routines.insert_full(name.into(), None).0);
            self.places.get_mut(start as usize..end as usize).unwrap_or_default().fill(Place { routine, line: None });
        }
    }

    /// Returns the routine of each line.
    fn add_routines(&mut self, program: &Program, sources: &Sources) -> FxHashMap<Line, usize> {
        let mut owners = FxHashMap::default();
        for function in program.functions.values().filter(|function| !sources[function.span.file].embedded) {
            let heading = Line::of(function.span, sources);
            let mut name =
                if let Linkage::Main { .. } = function.linkage { "main block" } else { &function.name }.to_string();
            if self.routines.get(&name).is_some_and(|other| other.is_some_and(|other| other != heading)) {
                name += &format!(" ({})", heading.name(sources));
            }
            let routine = self.routines.insert_full(name, Some(heading)).0;
            let spans =
                function.insts.values().map(|inst| inst.span).chain(function.blocks.values().map(|block| block.span));
            owners.extend(spans.map(|span| (Line::of(span, sources), routine)));
        }
        owners
    }
}

/// Each stretch of the ROM file that a Pascal line gave.
fn pascal_lines(debug_file: &str, layout: &Layout, sources: &Sources) -> Vec<(Line, Range<usize>)> {
    let own = sources.iter().filter(|(_, file)| !file.embedded);
    let by_name: FxHashMap<_, _> = own.map(|(id, file)| (plain(&file.name), id)).collect();
    let file = |record: Record| Some((record.number("id")?, *by_name.get(record.name()?)?));
    let files: FxHashMap<_, _> = Record::all(debug_file, "file").filter_map(file).collect();
    let span = |record: Record| {
        let start = (layout.segments.get(record.number("seg")? as usize)?.offset? + record.number("start")?) as usize;
        Some((record.number("id")?, start..start + record.number("size")? as usize))
    };
    let spans: FxHashMap<_, _> = Record::all(debug_file, "span").filter_map(span).collect();
    let stretches = |record: Record| {
        record.number("type").filter(|kind| *kind == EXTERNAL_SOURCE)?;
        let line = Line { file: *files.get(&record.number("file")?)?, number: record.number("line")? as usize };
        let ids = record.text("span")?.split('+').flat_map(str::parse::<u32>);
        Some(ids.filter_map(|id| Some((line, spans.get(&id)?.clone()))).collect::<Vec<_>>())
    };
    Record::all(debug_file, "line").filter_map(stretches).flatten().collect()
}
