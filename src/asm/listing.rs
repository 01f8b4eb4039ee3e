//! The listing: each source line beside its address and bytes.

use super::segments::Mark;
use super::token::{Directive, Kind, Position};
use super::{Assembler, Options, Result};
use crate::object::Fragment;
use rustc_hash::FxHashMap;

pub struct Listing {
    rows: Vec<Row>,
    left_file: bool,
    /// `.list on` counts up and `.list off` down; lines show while this is positive.
    level: i32,
    /// 0 for all.
    bytes_per_line: u8,
    page_length: Option<u8>,
}

/// A statement that came straight from a file.
#[derive(Clone, Copy)]
struct Row {
    position: Position,
    depth: usize,
    pc: i64,
    relocatable: bool,
    shown: bool,
    bytes_per_line: u8,
    start: Mark,
}

impl Listing {
    pub fn new(options: &Options) -> Self {
        Self {
            rows: Vec::new(),
            left_file: false,
            level: 1,
            bytes_per_line: options.list_bytes,
            page_length: options.page_length,
        }
    }
}

impl Assembler<'_> {
    #[inline]
    pub fn note_listing_line(&mut self) {
        if self.options.listing && self.expansion.is_idle() && !std::mem::take(&mut self.listing.left_file) {
            self.add_row(self.debug.source_line());
        }
    }

    /// Adds an empty row after a file's last line. What remains of the line that included the file gets none.
    pub fn note_listing_end(&mut self) {
        if self.options.listing
            && self.listing.rows.last().is_none_or(|row| row.position != self.sources.reading.position())
        {
            self.add_row(self.sources.reading.position());
            self.listing.left_file = true;
        }
    }

    fn add_row(&mut self, position: Position) {
        self.listing.rows.push(Row {
            position,
            depth: self.sources.depth(),
            pc: self.pc(),
            relocatable: self.absolute_pc().is_none(),
            shown: self.listing.level > 0,
            bytes_per_line: self.listing.bytes_per_line,
            start: self.segments.mark(),
        });
    }

    pub fn listing_directive(&mut self, directive: Directive) -> Result {
        match directive {
            Directive::List => {
                self.listing.level += if self.switch()? { 1 } else { -1 };
                self.listing.rows.last_mut().into_iter().for_each(|row| row.shown |= self.listing.level > 0);
            }
            Directive::ListBytes => self.listing.bytes_per_line = self.limit(4..=255)?.unwrap_or(0),
            _ => self.listing.page_length = self.limit(32..=127)?,
        }
        Ok(())
    }

    /// A number, or `unlimited`
    fn limit(&mut self, range: std::ops::RangeInclusive<i64>) -> Result<Option<u8>> {
        if self.token.kind == Kind::Identifier && self.names.bytes(self.token.name()) == b"unlimited" {
            return self.identifier().map(|_| None);
        }
        Ok(Some(self.constant_in(range, "the limit")? as u8))
    }

    pub fn write_listing(&self) -> Vec<u8> {
        let cells: Vec<Vec<[u8; 2]>> =
            self.object.sections.iter().map(|s| s.fragments().flat_map(cells).collect()).collect();
        let rows = &self.listing.rows;
        let ends = rows.iter().skip(1).map(|row| row.start).chain([self.segments.mark()]);
        let mut texts = FxHashMap::default();
        let mut pages = Pages { assembler: self, out: Vec::new(), lines: 0 };
        pages.header(0);
        for (index, (row, end)) in rows.iter().zip(ends).enumerate().filter(|(_, (row, _))| row.shown) {
            let Position { file, line, .. } = row.position;
            let text: &Vec<_> =
                texts.entry(file).or_insert_with(|| self.sources.text(file).split(|&c| c == b'\n').collect());
            let text = |line: u32| {
                text.get((line as usize).wrapping_sub(1)).map_or(&[][..], |text: &&[u8]| text.trim_ascii_end())
            };
            let limit = Some(row.bytes_per_line.into()).filter(|&limit| limit > 0).unwrap_or(usize::MAX);
            let extents = self.segments.between(row.start, end);
            let bytes = extents
                .flat_map(|extent| &cells[extent.section as usize][extent.start as usize..][..extent.size as usize]);
            let bytes: Vec<_> = bytes.take(limit).copied().collect();
            let mut groups = bytes.chunks(4);
            pages.line(row, groups.next().unwrap_or_default(), text(line));
            for (group, pc) in groups.zip((row.pc + 4..).step_by(4)) {
                pages.line(&Row { pc, ..*row }, group, b"");
            }
            // The lines that the statement took in: a macro's body, or a branch that was skipped.
            if let Some(next) = rows.get(index + 1).filter(|next| next.position.file == file && next.depth == row.depth)
            {
                (line + 1..next.position.line).for_each(|line| pages.line(next, &[], text(line)));
            }
        }
        pages.out
    }
}

/// Two characters for each byte.
fn cells(fragment: Fragment) -> Vec<[u8; 2]> {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    match fragment {
        Fragment::Bytes(bytes) => bytes.iter().map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect(),
        Fragment::Gap(len) => vec![*b"xx"; len as usize],
        Fragment::Patch(patch) => vec![*b"rr"; patch.field.bytes.into()],
    }
}

struct Pages<'a, 'b> {
    assembler: &'a Assembler<'b>,
    out: Vec<u8>,
    lines: u32,
}

impl Pages<'_, '_> {
    fn header(&mut self, file: u16) {
        let [main, current] = [0, file].map(|file| self.assembler.sources.path(file).display());
        let version = env!("CARGO_PKG_VERSION");
        self.out.extend(format!("nespc as {version}\nMain file   : {main}\nCurrent file: {current}\n\n").bytes());
        self.lines = 4;
    }

    fn line(&mut self, row: &Row, cells: &[[u8; 2]], text: &[u8]) {
        if self.assembler.listing.page_length.is_some_and(|length| self.lines >= length.into()) {
            self.out.push(b'\x0C');
            self.header(row.position.file);
        }
        let (mode, depth) =
            (if row.relocatable { 'r' } else { ' ' }, char::from_digit(row.depth as u32, 10).unwrap_or('+'));
        let start = self.out.len();
        self.out.extend(format!("{:06X}{mode} {depth}  ", row.pc).bytes());
        self.out.extend(cells.iter().flat_map(|&[high, low]| [high, low, b' ']));
        self.out.resize(start + 24, b' ');
        self.out.extend(text.iter().chain(b"\n"));
        self.lines += 1;
    }
}
