//! Which lines gave which bytes, for debuggers and for error messages, and the `.dbg` directive.

use super::expr::Expr;
use super::names::Name;
use super::segments::{Extent, Mark, Segments};
use super::symbols::{ScopeId, SymbolId};
use super::token::Position;
use super::{Assembler, Result};
use crate::object::{Line, LineKind, List, Object, SourceSymbol, Span, Storage, Text};
use cranelift_entity::EntityRef;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::path::PathBuf;

/// How many of the innermost macro calls are remembered for a statement.
const MAX_TRACE: usize = 24;

/// A line that is being read. The bytes emitted until it is closed are credited to it.
#[derive(Clone, Copy)]
pub struct Watch {
    pub position: Position,
    pub kind: LineKind,
    depth: u16,
    since: Mark,
}

impl Watch {
    pub fn new(position: Position, kind: LineKind, depth: u32, segments: &Segments) -> Self {
        Self { position, kind, depth: depth as u16, since: segments.mark() }
    }
}

#[derive(Default)]
pub struct DebugInfo {
    /// Whether bytes are credited to lines.
    pub enabled: bool,
    source: Option<Watch>,
    /// The index of the source line, once something has referred to it.
    source_index: Option<u32>,
    external: Option<Watch>,
    lines: IndexSet<(u32, u16, LineKind, u16), FxBuildHasher>,
    spans: IndexMap<Extent, Text, FxBuildHasher>,
    /// Pairs of a line and one of its spans.
    credits: Vec<(u32, u32)>,
    array_types: FxHashMap<(u32, u8), Text>,
    /// Pairs of a symbol and a line that uses it.
    pub uses: Vec<(SymbolId, u32)>,
    /// Operands that were taken for absolute only because nothing was known of them.
    pub guesses: Vec<(Expr, List)>,
    /// Each with its scope, the name of its assembly symbol, and the place of its `.dbg`.
    pub source_symbols: Vec<(SourceSymbol, ScopeId, Option<Name>, Position)>,
}

impl DebugInfo {
    #[inline]
    pub fn close(&mut self, watch: Option<Watch>, segments: &Segments) {
        if let Some(watch) = watch
            && self.enabled
            && watch.since.emitted != segments.mark().emitted
        {
            self.credit(watch, segments);
        }
    }

    fn credit(&mut self, watch: Watch, segments: &Segments) {
        let line = self.line(watch);
        for extent in segments.extents_since(watch.since) {
            let span = self.span(extent);
            self.credits.push((line, span));
        }
    }

    pub fn span(&mut self, extent: Extent) -> u32 {
        let entry = self.spans.entry(extent);
        let index = entry.index();
        entry.or_default();
        index as u32
    }

    fn line(&mut self, watch: Watch) -> u32 {
        self.lines.insert_full((watch.position.line, watch.position.file, watch.kind, watch.depth)).0 as u32
    }

    pub fn source_line(&self) -> Position {
        self.source.map_or(Position::default(), |watch| watch.position)
    }

    fn source_index(&mut self) -> u32 {
        let key = (self.source_line().line, self.source_line().file, LineKind::Assembly, 0);
        *self.source_index.get_or_insert_with(|| self.lines.insert_full(key).0 as u32)
    }

    pub fn note_use(&mut self, symbol: SymbolId, last_line: &mut Option<u32>) {
        let line = self.source_index();
        if last_line.replace(line) != Some(line) {
            self.uses.push((symbol, line));
        }
    }

    /// Copies the lines that are new into the object.
    pub fn publish_lines(&self, object: &mut Object) {
        let new = self.lines[object.lines.len()..].iter();
        object.lines.extend(new.map(|&(number, file, kind, depth)| Line {
            file: file.into(),
            number,
            kind,
            depth: depth.into(),
            spans: List::default(),
        }));
    }

    pub fn publish(&mut self, object: &mut Object, segments: &Segments) {
        for watch in [self.source.take(), self.external.take()] {
            self.close(watch, segments);
        }
        self.publish_lines(object);
        self.lines = Default::default();
        if !self.enabled {
            return;
        }
        let span = |(Extent { section, start, size }, data_type)| Span { section, start, size, data_type };
        object.spans = std::mem::take(&mut self.spans).into_iter().map(span).collect();
        let mut credits = std::mem::take(&mut self.credits);
        credits.sort_by_key(|credit| credit.0);
        for of_line in credits.chunk_by(|a, b| a.0 == b.0) {
            object.lines[of_line[0].0 as usize].spans = object.add_list(of_line.iter().map(|credit| credit.1));
        }
    }
}

impl Assembler<'_> {
    #[inline]
    pub fn note_source_line(&mut self, position: Position) {
        if !self.debug.source_line().same_line(position) {
            let finished = self.debug.source.replace(Watch::new(position, LineKind::Assembly, 0, &self.segments));
            self.debug.close(finished, &self.segments);
            self.debug.source_index = None;
        }
    }

    /// The lines that lead to the current statement, outermost first.
    pub fn current_lines(&mut self) -> List {
        let source = self.debug.source_index();
        let inner: SmallVec<[Watch; 4]> = self.expansion.watches().rev().take(MAX_TRACE).collect();
        self.spend(inner.len()).ok();
        let others = self.debug.external.into_iter().chain(inner.into_iter().rev());
        self.object.add_list([source].into_iter().chain(others.map(|watch| self.debug.line(watch))))
    }

    pub fn note_guess(&mut self, operand: Expr) {
        let lines = self.current_lines();
        self.debug.guesses.push((operand, lines));
    }

    /// Marks the bytes since `start` as an array, unless the element has no type.
    pub fn note_array(&mut self, start: Mark, element_size: u8, element: &[u8]) {
        let (true, [code, ..]) = (self.debug.enabled, element) else { return };
        for extent in self.segments.between(start, self.segments.mark()) {
            let count = extent.size / u32::from(element_size);
            let data_type = *self.debug.array_types.entry((count, *code)).or_insert_with(|| {
                let extra = count.max(1).ilog2() as usize / 8;
                self.object.add_text(&[&[0x80 | extra as u8], &count.to_le_bytes()[..=extra], element].concat())
            });
            self.debug.spans.insert(extent, data_type);
        }
    }

    pub fn debug_directive(&mut self) -> Result {
        let kinds = [
            ("file", Self::debug_file as fn(&mut Self) -> Result),
            ("line", Self::debug_line),
            ("func", |this| this.debug_symbol(true)),
            ("sym", |this| this.debug_symbol(false)),
        ];
        self.choice(&kinds)?(self)
    }

    fn next_string(&mut self) -> Result<Name> {
        self.comma().and_then(|()| self.string())
    }

    fn next_constant(&mut self) -> Result<i64> {
        self.comma().and_then(|()| self.constant())
    }

    fn next_path(&mut self) -> Result<PathBuf> {
        self.next_string().map(|name| self.names.text(name).as_ref().into())
    }

    /// `.dbg file, "name", size, time`
    fn debug_file(&mut self) -> Result {
        let (path, size, modified) = (self.next_path()?, self.next_constant()?, self.next_constant()?);
        if self.sources.index_of(&path).is_none() {
            self.add_file(&path, size as u32, modified as u32)?;
            self.output.compiled_from.push(path);
        }
        Ok(())
    }

    /// `.dbg line [, "name", number]`
    fn debug_line(&mut self) -> Result {
        let finished = self.debug.external.take();
        self.debug.close(finished, &self.segments);
        if self.token.ends_line() {
            return Ok(());
        }
        let path = self.next_path()?;
        let file = self.sources.index_of(&path).ok_or_else(|| self.fail("no `.dbg file` has named this file"))?;
        self.comma()?;
        let line = self.constant_in(0..=u32::MAX.into(), "the line")? as u32;
        self.debug.external =
            Some(Watch::new(Position { file, line, column: 0 }, LineKind::External, 0, &self.segments));
        Ok(())
    }

    /// `.dbg func|sym, "name", "type", storage [, "symbol"] [, offset]`
    fn debug_symbol(&mut self, is_function: bool) -> Result {
        use Storage::*;
        let (position, name, data_type) = (self.token.position, self.next_string()?, self.next_string()?);
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok().filter(|pair| pair.len() == 2)?, 16).ok();
        let data_type: Option<Vec<u8>> = self.names.bytes(data_type).chunks(2).map(byte).collect();
        let data_type = data_type.ok_or_else(|| self.fail("a type is written as pairs of hexadecimal digits"))?;
        self.comma()?;
        let storage = self.choice(&[("auto", Auto), ("register", Register), ("static", Static), ("extern", Extern)])?;
        let symbol_name = (storage != Auto).then(|| self.next_string()).transpose()?;
        let offset = if matches!(storage, Auto | Register) { self.next_constant()? as i32 } else { 0 };
        let (name, data_type) = (self.object.add_text(self.names.bytes(name)), self.object.add_text(&data_type));
        let scope = self.symbols.current;
        let symbol =
            SourceSymbol { name, is_function, storage, symbol: None, offset, data_type, scope: scope.index() as u32 };
        self.debug.source_symbols.push((symbol, scope, symbol_name, position));
        Ok(())
    }
}
