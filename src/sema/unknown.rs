//! Names and units that mean nothing, and what their writer may have meant.

use super::scope::Entry;
use super::tree::Expr;
use super::types::TypeId;
use super::{Checker, MAX_DIAGNOSTICS};
use crate::diag::{Diagnostic, FileId, Span};
use crate::syntax::ast::{Declaration, Name, TypeKind};
use rustc_hash::FxHashMap;

const STANDARD_UNITS: [&str; 12] =
    ["Console", "Screen", "Sprites", "Tweens", "World", "Placed", "Split", "Sound", "Saves", "Maths", "Numbers", "Art"];

/// Names that Free Pascal knows and nespc does not, with what to do instead.
const MISSING_NAMES: [(&str, &str); 12] = [
    (
        "real single double extended currency arctan exp ln pi",
        "there is no floating point; use `fixed` or `longfixed`, and the unit `Maths`",
    ),
    ("int64 qword uint64", "the widest types are `longint` and `longword`; expressions are exact to 64 bits"),
    ("new getmem freemem", "there is no heap; use an array of fixed size, or a pool"),
    ("write writeln gotoxy clrscr", "there is no console; draw text with `Print`, in the unit `Screen`"),
    ("read readln readkey keypressed", "there is no keyboard; read the pads with `Pressed`, in the unit `Console`"),
    ("delay sleep", "call `NextFrame`, in the unit `Console`, once for each sixtieth of a second"),
    ("text textfile file assign rewrite", "there are no files; use a constant array, or `persistent` variables"),
    ("ansistring unicodestring widestring pchar", "use `string[N]`"),
    ("randomize", "there is no clock; count the frames until a button is pressed, and give that to `SeedRandom`"),
    ("halt", "a game never ends; use `exit`, or an endless loop"),
    ("return", "`exit` leaves a routine, and `exit(Value)` a function"),
    ("tobject variant", "use a record"),
];

/// Likewise for its units.
const MISSING_UNITS: [(&str, &str); 3] = [
    ("crt graph", "`Console` has the frames and the pads, `Screen` text and tiles, and `Sprites` what moves"),
    ("sysutils strutils", "`Numbers` has `IntToStr`; `copy`, `pos` and their like need no unit"),
    ("math", "use `Maths`; `min` and `max` need no unit"),
];

fn instead(missing: &[(&str, &'static str)], name: &Name) -> Option<&'static str> {
    missing.iter().find(|row| row.0.split(' ').any(|word| word == name.key)).map(|row| row.1)
}

fn declared_names(declaration: &Declaration) -> Vec<&Name> {
    match declaration {
        Declaration::Type { name, ty } if let TypeKind::Enum(members) = &ty.kind => {
            members.iter().map(|member| &member.0).chain([name]).collect()
        }
        Declaration::Constant { name, .. } | Declaration::Type { name, .. } => vec![name],
        Declaration::Variables(variables) => variables.names.iter().collect(),
        Declaration::Routine(routine) => vec![&routine.name],
    }
}

impl Checker<'_> {
    pub(super) fn unknown_unit(&self, name: &Name) -> Diagnostic {
        let usual = format!("put `{}.pas` beside the program, or name its folder with `-I`", name.key);
        let hint = instead(&MISSING_UNITS, name).map(str::to_owned);
        let hint = hint.unwrap_or_else(|| self.suggest(name, STANDARD_UNITS.iter(), &usual));
        Diagnostic::error(3070, format!("cannot find the unit {}", self.quote(name.span))).hint(hint)
    }

    fn read_standard_names(&mut self, from: FileId) -> FxHashMap<String, &'static str> {
        let mut names = FxHashMap::default();
        for unit in STANDARD_UNITS {
            let Ok(Some(file)) = self.loader.unit(unit, from, self.sources) else { continue };
            let (module, _) = crate::syntax::parse(file, &self.analysis.options.defines, self.sources, self.loader);
            for name in module.interface.declarations.iter().flat_map(|declaration| declared_names(declaration)) {
                names.entry(name.key.clone()).or_insert(unit);
            }
        }
        names
    }

    fn standard_unit_of(&mut self, name: &Name) -> Option<&'static str> {
        if self.standard_names.is_none() {
            self.standard_names = Some(self.read_standard_names(name.span.file));
        }
        self.standard_names.as_ref()?.get(&name.key).copied()
    }

    /// Reports a name that means nothing. `what` is what it should have been.
    pub(super) fn unknown(&mut self, name: &Name, code: u16, what: &str) -> Expr {
        let scope = self.context.scope;
        let in_unknown_record = self.context.records.iter().any(|record| record.ty == TypeId::ERROR);
        if self.errors > 0 && (in_unknown_record || self.names.chain(scope).any(|scope| scope.incomplete)) {
            return self.skipped(name.span);
        }
        let quoted = self.quote(name.span);
        if code != 3007
            && let Some(unit) = self.standard_unit_of(name)
        {
            return self.error(code, name.span, format!("unknown {what} {quoted}"), format!("add `{unit}` to `uses`"));
        }
        let declared = self.names.tables(scope).flat_map(|(table, is_own)| {
            let entries = table.names.iter().map(|(key, &id)| (key.as_str(), &self.names.entries[id]));
            let offered =
                entries.filter(move |(_, entry)| (is_own || entry.exported) && (entry.is_type || code != 4001));
            offered.map(|(key, &Entry { span, .. })| match span == Span::default() {
                true => key,
                false => &self.sources[span.file].text[span.range()],
            })
        });
        let fields = self.context.records.iter().flat_map(|record| self.field_names(record.ty));
        let usual =
            if code == 3007 { "declare it under `var`" } else { "declare it, or add the unit that does to `uses`" };
        let hint = self.suggest(name, declared.chain(fields), usual);
        let (message, hint) = match instead(&MISSING_NAMES, name).filter(|_| code != 3007) {
            Some(cure) => (format!("nespc has no {quoted}"), cure.to_owned()),
            None => (format!("unknown {what} {quoted}"), hint),
        };
        self.error(code, name.span, message, hint)
    }

    pub(super) fn field_names(&self, record: TypeId) -> impl Iterator<Item = &str> {
        self.types().fields(record).map(|field| field.name.as_str())
    }

    /// "Did you mean", or else another hint.
    pub(super) fn suggest(&self, name: &Name, known: impl Iterator<Item: AsRef<str>>, otherwise: &str) -> String {
        let (length, tolerance) = (name.key.len(), (name.key.len() + 1) / 3);
        if self.errors > MAX_DIAGNOSTICS || length > 64 {
            return otherwise.to_owned();
        }
        let near = known.filter(|known| known.as_ref().len().abs_diff(length) <= tolerance);
        let scored = near.map(|known| (strsim::osa_distance(&known.as_ref().to_lowercase(), &name.key), known));
        let best = scored.filter(|scored| (1..=tolerance).contains(&scored.0)).min_by_key(|scored| scored.0);
        best.map_or(otherwise.to_owned(), |best| format!("did you mean `{}`?", best.1.as_ref()))
    }
}
