//! Segments, the program counter, and the bytes that statements emit.

use super::expr::Expr;
use super::names::Name;
use super::options::Feature;
use super::{Assembler, Result};
use crate::object::{AddressSize, Field, List, MAX_ALIGNMENT, MAX_SIZE, Section, combined_alignment};
use smallvec::SmallVec;

const MAX_SEGMENTS: usize = 4096;

#[derive(Default)]
pub struct Segments {
    pub current: u32,
    pub pushed: Vec<u32>,
    pub pending: Vec<Pending>,
    by_name: rustc_hash::FxHashMap<Name, u32>,
    /// Bytes emitted so far, in all segments.
    emitted: u32,
    /// Where each stretch of bytes in one segment began.
    runs: Vec<Run>,
    /// After `.org`, the distance from `emitted` to the program counter.
    origin: Option<i64>,
    /// With `org_per_seg`, the distance from each segment's size instead.
    segment_origins: Vec<Option<i64>>,
}

/// A value that is not known when its line is read.
pub struct Pending {
    pub section: u32,
    /// An index into the section's data.
    pub at: u32,
    pub field: Field,
    pub expr: Expr,
    pub lines: List,
}

#[derive(Clone, Copy)]
struct Run {
    emitted: u32,
    section: u32,
    offset: u32,
}

/// A moment in the emission of bytes.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub emitted: u32,
    run: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extent {
    pub section: u32,
    pub start: u32,
    pub size: u32,
}

impl Segments {
    pub fn mark(&self) -> Mark {
        Mark { emitted: self.emitted, run: self.runs.len() as u32 - 1 }
    }

    /// The stretches of bytes between two moments, in order.
    pub fn between(&self, from: Mark, to: Mark) -> impl Iterator<Item = Extent> {
        let runs = &self.runs[from.run as usize..=to.run as usize];
        let ends = runs[1..].iter().map(|run| run.emitted).chain([to.emitted]);
        runs.iter().zip(ends).filter_map(move |(run, end)| {
            let start = run.emitted.max(from.emitted);
            (start < end).then(|| Extent {
                section: run.section,
                start: run.offset + start - run.emitted,
                size: end - start,
            })
        })
    }

    /// What each segment has gained since a moment. The one that was current then comes first.
    pub fn extents_since(&self, mark: Mark) -> SmallVec<[Extent; 2]> {
        let mut extents: SmallVec<[Extent; 2]> = self.between(mark, self.mark()).collect();
        if extents.len() > 1 {
            extents.sort_by_key(|extent| (extent.section != self.runs[mark.run as usize].section, extent.section));
            extents.dedup_by(|next, kept| (next.section == kept.section).then(|| kept.size += next.size).is_some());
        }
        extents
    }
}

impl Assembler<'_> {
    pub fn create_standard_segments(&mut self) {
        use AddressSize::*;
        let code = if self.options.far_code { Far } else { Absolute };
        for (name, size) in [
            ("CODE", code),
            ("RODATA", Absolute),
            ("BSS", Absolute),
            ("DATA", Absolute),
            ("ZEROPAGE", ZeroPage),
            ("NULL", Absolute),
        ] {
            let name = self.names.intern(name.as_bytes());
            self.add_segment(name, size);
        }
        self.switch_to(0);
    }

    fn add_segment(&mut self, name: Name, size: AddressSize) -> u32 {
        let (index, text) = (self.object.sections.len() as u32, self.object.add_text(self.names.bytes(name)));
        self.object.sections.push(Section::new(text, size));
        self.segments.by_name.insert(name, index);
        self.segments.segment_origins.push(None);
        index
    }

    pub fn use_segment(&mut self, name: Name, size: Option<AddressSize>) -> Result {
        let text = self.names.text(name);
        let is_name = text.starts_with(|c: char| !c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let index = match self.segments.by_name.get(&name) {
            Some(&index) => index,
            None if !is_name => {
                return Err(self.fail("a segment's name is letters, digits and `_`, and starts with no digit"));
            }
            None if self.object.sections.len() >= MAX_SEGMENTS => {
                return Err(self.stop(format!("over {MAX_SEGMENTS} segments")));
            }
            None => self.add_segment(name, size.unwrap_or(AddressSize::Absolute)),
        };
        self.switch_to(index);
        match self.section().address_size {
            known if size.is_some_and(|size| size != known) => {
                Err(self.fail(format!("this segment is already {}", known.name())))
            }
            _ => Ok(()),
        }
    }

    pub fn switch_to(&mut self, section: u32) {
        self.segments.current = section;
        let run = Run { emitted: self.segments.emitted, section, offset: self.section().size };
        self.segments.runs.push(run);
    }

    pub fn section(&self) -> &Section {
        &self.object.sections[self.segments.current as usize]
    }

    /// The program counter, if `.org` has fixed it.
    pub fn absolute_pc(&self) -> Option<i64> {
        match self.settings.has(Feature::OrgPerSeg) {
            true => {
                Some(self.segments.segment_origins[self.segments.current as usize]? + i64::from(self.section().size))
            }
            false => Some(self.segments.origin? + i64::from(self.segments.emitted)),
        }
    }

    pub fn set_absolute_pc(&mut self, pc: Option<i64>) {
        let (size, segments) = (self.section().size, &mut self.segments);
        match self.settings.has(Feature::OrgPerSeg) {
            true => segments.segment_origins[segments.current as usize] = pc.map(|pc| pc - i64::from(size)),
            false => segments.origin = pc.map(|pc| pc - i64::from(segments.emitted)),
        }
    }

    pub fn pc(&self) -> i64 {
        self.absolute_pc().unwrap_or(self.section().size.into())
    }

    pub fn here(&self) -> Expr {
        self.ahead(0)
    }

    pub fn ahead(&self, bytes: u32) -> Expr {
        let relative = Expr::Address { section: self.segments.current, offset: self.section().size + bytes };
        self.absolute_pc().map_or(relative, |pc| Expr::Number(pc + i64::from(bytes)))
    }

    /// The current section, once there is known to be room for some more bytes.
    fn grow(&mut self, len: usize) -> Result<&mut Section> {
        if len > (MAX_SIZE - self.segments.emitted) as usize {
            return Err(self.stop(format!("this file emits more than {} MiB", MAX_SIZE >> 20)));
        }
        self.segments.emitted += len as u32;
        Ok(&mut self.object.sections[self.segments.current as usize])
    }

    pub fn emit_bytes(&mut self, bytes: &[u8]) -> Result {
        self.grow(bytes.len()).map(|section| section.push_bytes(bytes))
    }

    /// Reserves bytes with a given value, or else with the linker's.
    pub fn emit_fill(&mut self, len: usize, value: Option<u8>) -> Result {
        match value {
            Some(value) => self.emit_bytes(&vec![value; len]),
            None if len == 0 => Ok(()),
            None => self.grow(len).map(|section| section.push_gap(len as u32)),
        }
    }

    pub fn emit_value(&mut self, expr: Expr, field: Field) -> Result {
        let value = self.plain_value(expr);
        if value.is_none() {
            let (section, at, lines) = (self.segments.current, self.section().data.len() as u32, self.current_lines());
            self.segments.pending.push(Pending { section, at, field, expr, lines });
            self.spend(8)?;
        }
        let value = value.unwrap_or(0);
        self.emit_bytes(&value.to_le_bytes()[..field.bytes.into()])?;
        if field.holds(value) { Ok(()) } else { Err(self.fail_with(field.range_error(value))) }
    }

    /// `.align alignment [, fill]`
    pub fn align(&mut self) -> Result {
        let alignment = self.constant_in(1..=MAX_ALIGNMENT.into(), "the alignment")? as u32;
        let fill = self.optional(Self::byte_constant)?;
        let Some(combined) = combined_alignment(self.section().alignment, alignment) else {
            return Err(
                self.fail(format!("no alignment up to {MAX_ALIGNMENT} satisfies every `.align` of this segment"))
            );
        };
        if combined > self.section().alignment.max(alignment).max(256) && !self.options.large_alignment {
            self.warn(0, format!("the `.align`s of this segment combine to {combined}"));
        }
        self.object.sections[self.segments.current as usize].alignment = combined;
        let size = self.section().size;
        self.emit_fill((size.next_multiple_of(alignment) - size) as usize, fill)
    }
}
