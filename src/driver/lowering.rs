//! The front end's part of a build: from the user's Pascal, and the runtime's, to the IR.

use super::outputs::Output;
use super::problems::{Result, passed};
use super::symbols::ARGUMENTS;
use super::{Build, Options, headers, inputs};
use crate::assets::Assets;
use crate::codegen::Level;
use crate::diag::{FileId, Span};
use crate::ir::{self, Program};
use crate::sema::{self, Analysis};
use crate::target::Cartridge;
use crate::target::Usage;
use crate::target::pascal::{saves, units};

/// What the front end makes of the user's Pascal and of the runtime's.
pub struct Lowered {
    pub program: Program,
    pub usage: Usage,
    /// The unit's name, if the source is no program.
    pub unit: Option<String>,
    /// The symbol of the argument bytes.
    pub arguments: String,
    /// The include file and the C header, named after the source.
    pub headers: Vec<Output>,
    pub on_vblank: Option<Span>,
    /// Whether the player, if there is one, wants the ROM.
    pub is_wanted: bool,
}

impl Build<'_> {
    /// `fast` picks the larger and faster runtime.
    pub(super) fn lower(
        &mut self,
        main: FileId,
        cartridge: &Cartridge,
        assets: &Assets,
        fast: bool,
    ) -> Result<Lowered> {
        let Options { defines, checks, source, target, .. } = self.options;
        let mut defines = [defines.clone(), cartridge.defines()].concat();
        defines.extend(assets.art.iter().flat_map(crate::target::pascal::sheets::defines));
        defines.extend(fast.then(|| "NESPC_FAST".into()));
        let mut analysis = Analysis::new(sema::Options { defines, checks: *checks, target: *target });
        let warnings = passed(analysis.check_root(main, assets, &mut self.sources, &mut self.inputs))?;
        // The slower runtime is a second try when -O2 does not fit, and the program has had its warnings.
        if fast || self.options.level != Level::Speed {
            self.warnings.extend(warnings);
        }
        saves::check(analysis.usage(), cartridge)?;
        let runtime = (target.runtime_unit)(analysis.usage(), assets, units::Options { fast, checks: *checks });
        let runtime = self.sources.push(inputs::embedded("nes/runtime.pas", runtime));
        passed(analysis.check_runtime(runtime, assets, &mut self.sources, &mut self.inputs))?;
        let is_wanted = self.player.as_mut().is_none_or(|player| (player.adapt)(&mut analysis, &self.sources));

        let root = analysis.tree.modules.last().filter(|root| root.is_unit);
        let unit = root.map(|unit| headers::ascii(&unit.name));
        // A unit's argument bytes bear its name, so that several units can be linked together.
        let arguments = unit.as_ref().map_or(ARGUMENTS.into(), |name| format!("{name}_args"));
        let headers = headers::headers(&analysis.tree, source, &arguments);
        Ok(Lowered {
            program: ir::lower(&analysis.tree, &self.sources),
            usage: analysis.usage().clone(),
            unit,
            arguments,
            headers,
            on_vblank: analysis.tree.on_vblank.map(|callback| analysis.tree.routines[callback].span),
            is_wanted,
        })
    }
}
