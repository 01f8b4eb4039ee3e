//! `persistent` variables, and the Pascal that names each of them to the runtime's `saves.inc`.

use crate::diag::{Diagnostic, Span};
use crate::target::{Cartridge, Usage};

/// Two copies, at the end of the cartridge's RAM.
pub const BATTERY_BYTES: u32 = 0x1000;
const COPY_HEAD_BYTES: u32 = 7;
const ENTRY_HEAD_BYTES: u32 = 6;
const CANNOT_SAVE: u16 = 5011;

#[derive(Clone, Debug)]
pub struct Persistent {
    /// In lower case.
    pub name: String,
    pub span: Span,
    pub size: u32,
}

impl Persistent {
    /// What a saved game knows the variable by: the 32-bit FNV-1a hash of its name.
    fn key(&self) -> u32 {
        self.name.bytes().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }

    /// The assembly symbol through which the runtime reaches the variable.
    pub fn symbol(&self) -> String {
        if self.name.is_ascii() { format!("nes_saved_{}", self.name) } else { format!("nes_saved_{:08x}", self.key()) }
    }
}

pub fn are_used(usage: &Usage) -> bool {
    !usage.persistent.is_empty() || usage.calls.contains("save") || usage.calls.contains("has_save")
}

pub fn check(usage: &Usage, cartridge: &Cartridge) -> Result<(), Diagnostic> {
    if let Cartridge::Nes(cartridge) = cartridge
        && are_used(usage)
    {
        let battery = cartridge.board.require("battery for saved games", |board| board.has_controller);
        battery.map_err(|lack| Diagnostic { span: usage.persistent.first().map(|first| first.span), ..lack })?;
    }
    let mut size = COPY_HEAD_BYTES;
    for (at, variable) in usage.persistent.iter().enumerate() {
        size += ENTRY_HEAD_BYTES + variable.size;
        let fault = match usage.persistent[..at].iter().find(|other| other.key() == variable.key()) {
            Some(other) => Diagnostic::error(CANNOT_SAVE, "a saved game cannot tell two variables apart")
                .related(other.span, "the other one")
                .hint("rename one of them"),
            None if size > BATTERY_BYTES / 2 => {
                let message = format!("a saved game holds {} bytes, and this brings it to {size}", BATTERY_BYTES / 2);
                Diagnostic::error(CANNOT_SAVE, message)
                    .hint(format!("each variable takes its size and {ENTRY_HEAD_BYTES} bytes; save less"))
            }
            None => continue,
        };
        return Err(fault.at(variable.span));
    }
    Ok(())
}

/// The procedures `LoadVariables` and `SaveVariables`.
pub(super) fn declarations(usage: &Usage) -> String {
    let variables = || usage.persistent.iter().filter(|variable| variable.size > 0).enumerate();
    let declare = |(at, it): (usize, &Persistent)| {
        format!("var Saved{at}: array[0..{}] of byte; external name '{}';\n", it.size - 1, it.symbol())
    };
    let procedure = |verb: &str| {
        let calls = variables()
            .map(|(at, it)| format!("{verb}Variable({}, {}, Saved{at});\n", it.key() & 0xFFFF, it.key() >> 16));
        format!("procedure {verb}Variables;\nbegin\n{}end;\n", calls.collect::<String>())
    };
    variables().map(declare).chain(["Load", "Save"].map(procedure)).collect()
}
