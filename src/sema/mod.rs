//! Names, types and the rules of a program: from source files to a typed tree, or to every error in them.
//!
//! A build calls `Analysis::check_root`, then `check_runtime` with a unit made for `usage`, then lowers `tree`.

mod assembly;
mod build;
mod calls;
mod constants;
mod convert;
mod declarations;
mod defaults;
mod designators;
mod fixed;
mod flow;
mod globals;
mod graph;
mod intrinsics;
mod loops;
mod memory;
mod nes;
mod open_arrays;
mod operators;
mod pools;
mod program;
mod routines;
mod scope;
mod sets;
mod slots;
mod statements;
mod string_routines;
mod strings;
pub mod tree;
mod type_definitions;
pub mod types;
mod units;
mod unknown;

use crate::assets::Assets;
use crate::diag::{Diagnostic, FileId, Sources, Span, catalogue};
pub use crate::syntax::Loader;
use crate::syntax::{ast, with_deep_stack};
use crate::target::Target;
use crate::target::Usage;
use cranelift_entity::PrimaryMap;
pub use globals::{Global, GlobalKind};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::{Deref, DerefMut};
pub use tree::Tree;
use tree::{AliasId, Library, LoopId, Place, RoutineId, Statement, VariableId};
use types::TypeId;

/// Past this many, errors are mostly echoes, and showing them takes longer than finding them.
const MAX_DIAGNOSTICS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The names for `{$ifdef}`, besides the console's and `CHECKS`, and `NAME=NUMBER` for `default` constants.
    pub defines: Vec<String>,
    pub checks: bool,
    pub target: Target,
}

/// All that is known of a program so far.
#[derive(Default)]
pub struct Analysis {
    /// Fit to be lowered if no check gave an error.
    pub tree: Tree,
    options: Options,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    names: scope::Names,
    units: units::Units,
    /// The names of the `default` constants.
    defaults: FxHashSet<String>,
    nes: nes::Rules,
    open_arrays: open_arrays::OpenArrays,
    context: Context,
    /// The pointer and procedural types whose definitions wait, since they may mention a type that holds them.
    unsettled: Vec<(TypeId, ast::TypeKind)>,
    /// The names after `handle of`, which are still to be shown to be pools.
    handled_pools: Vec<(scope::EntryId, Span)>,
    /// The procedural types, one for each signature.
    signatures: Vec<(TypeId, RoutineId)>,
    /// The standard unit that offers each name. They are read at the first unknown name.
    standard_names: Option<FxHashMap<String, &'static str>>,
    texts: FxHashMap<Vec<u8>, Place>,
    /// The library routines that are called, with the number of arguments.
    library_calls: IndexMap<(Library, &'static str), usize>,
    /// The routines whose heading stands apart from a body that is still to come.
    headings: FxHashSet<scope::EntryId>,
    /// The assembly symbols that `public` defines.
    symbols: FxHashMap<String, Span>,
    /// The stores for the initialised variables of the declarations being read.
    initial_values: Vec<Statement>,
    facts: PrimaryMap<RoutineId, flow::Facts>,
    aliases: PrimaryMap<AliasId, ()>,
    loops: PrimaryMap<LoopId, ()>,
    /// Counts the calls of the user's routines, to tell whether an expression has any.
    calls: usize,
}

/// Where the checker stands.
#[derive(Default)]
struct Context {
    scope: scope::ScopeId,
    routine: RoutineId,
    in_routine: bool,
    in_main_block: bool,
    /// The records that `with` has opened.
    records: Vec<Place>,
    /// The variables of the enclosing `for` loops.
    counters: Vec<VariableId>,
    loops: u32,
    branches: u32,
    /// How many declarations are being resolved for one another.
    declarations: u32,
    /// How many types are half defined.
    types: u32,
}

struct Checker<'a> {
    analysis: &'a mut Analysis,
    assets: &'a Assets,
    sources: &'a mut Sources,
    loader: &'a mut dyn Loader,
}

impl Analysis {
    pub fn new(mut options: Options) -> Self {
        options.defines.extend(
            [options.target.name.to_uppercase()].into_iter().chain(options.checks.then(|| "CHECKS".to_owned())),
        );
        let mut analysis = Self { options, ..Self::default() };
        let last_sprite = analysis.options.target.oam_slots - 1;
        analysis.tree.types[TypeId::SPRITE].kind = types::Kind::Ordinal(TypeId::SPRITE, 0, last_sprite.into());
        analysis.predefine();
        analysis
    }

    /// Checks the user's program, or a unit whose interface is then public, with all the units that it uses.
    pub fn check_root(
        &mut self,
        file: FileId,
        assets: &Assets,
        sources: &mut Sources,
        loader: &mut dyn Loader,
    ) -> Vec<Diagnostic> {
        with_deep_stack(|| Checker { analysis: self, assets, sources, loader }.root(file));
        self.take_diagnostics()
    }

    /// Checks the unit `NesRuntime`, once the root has passed.
    pub fn check_runtime(
        &mut self,
        file: FileId,
        assets: &Assets,
        sources: &mut Sources,
        loader: &mut dyn Loader,
    ) -> Vec<Diagnostic> {
        with_deep_stack(|| Checker { analysis: self, assets, sources, loader }.runtime(file));
        // The warnings about the user's code have been given.
        self.diagnostics.retain(Diagnostic::is_error);
        self.take_diagnostics()
    }

    pub fn usage(&self) -> &Usage {
        &self.nes.usage
    }

    pub fn root_is_unit(&self) -> bool {
        self.tree.modules.last().is_some_and(|root| root.is_unit)
    }

    /// Errors in the order of the text, or else warnings: those of a broken program would mislead.
    fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        let mut all = std::mem::take(&mut self.diagnostics);
        debug_assert!(all.iter().take(MAX_DIAGNOSTICS).all(|found| catalogue().any(|code| code == found.code)));
        let mut seen = FxHashSet::default();
        all.retain(|found| (found.is_error() || self.errors == 0) && seen.insert((found.span, found.message.clone())));
        all.sort_by_key(|found| (found.span.is_none(), found.span.map(|span| (span.file, span.start))));
        if all.len() > MAX_DIAGNOSTICS {
            let more = all.split_off(MAX_DIAGNOSTICS).len();
            all[MAX_DIAGNOSTICS - 1].hints.push(format!("{more} more are not shown"));
        }
        all
    }
}

impl Deref for Checker<'_> {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        self.analysis
    }
}

impl DerefMut for Checker<'_> {
    fn deref_mut(&mut self) -> &mut Analysis {
        self.analysis
    }
}

impl Checker<'_> {
    fn report(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        if diagnostic.is_error() || !diagnostic.span.is_some_and(|span| self.is_embedded(span)) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports an error, and gives a value that raises no others.
    fn error(&mut self, code: u16, span: Span, message: impl Into<String>, hint: impl Into<String>) -> tree::Expr {
        self.report(Diagnostic::error(code, message).at(span).hint(hint));
        tree::Expr::error(span)
    }

    fn warn(&mut self, code: u16, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.report(Diagnostic::warning(code, message).at(span).hint(hint));
    }

    fn is_embedded(&self, span: Span) -> bool {
        self.sources[span.file].embedded
    }

    /// A name as the user spelt it.
    fn spelling(&self, span: Span) -> String {
        self.sources[span.file].text[span.range()].to_owned()
    }

    /// The start of some source text, for a message.
    fn quote(&self, span: Span) -> String {
        let text = &self.sources[span.file].text[span.range()];
        let start: String = text.chars().take(48).take_while(|c| !c.is_control()).collect();
        format!("`{start}{}`", if start.len() < text.len() { "..." } else { "" })
    }

    fn types(&self) -> &types::Types {
        &self.tree.types
    }

    fn kind(&self, ty: TypeId) -> &types::Kind {
        &self.tree.types[ty].kind
    }

    fn type_name(&self, ty: TypeId) -> String {
        format!("`{}`", self.tree.types[ty].name)
    }
}
