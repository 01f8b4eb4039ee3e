//! What the command line sets, and the part of it that directives may change.

use crate::isa::Cpu;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Options {
    /// `None` is ca65's CPU "none", which has no instructions.
    pub cpu: Option<Cpu>,
    pub target: Option<&'static Target>,
    pub defines: Vec<(String, i64)>,
    pub include_dirs: Vec<PathBuf>,
    pub binary_dirs: Vec<PathBuf>,
    pub features: Vec<Feature>,
    pub debug_info: bool,
    pub auto_import: bool,
    pub ignore_case: bool,
    pub smart: bool,
    pub far_code: bool,
    pub relax_checks: bool,
    pub large_alignment: bool,
    pub warning_level: u8,
    pub listing: bool,
    /// The most bytes that the listing shows of a line; 0 for all.
    pub list_bytes: u8,
    pub page_length: Option<u8>,
    /// The value of `.time`.
    pub time: i64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cpu: Some(Cpu::M6502),
            target: None,
            defines: Vec::new(),
            include_dirs: Vec::new(),
            binary_dirs: Vec::new(),
            features: Vec::new(),
            debug_info: false,
            auto_import: false,
            ignore_case: false,
            smart: false,
            far_code: false,
            relax_checks: false,
            large_alignment: false,
            warning_level: 1,
            listing: false,
            list_bytes: 12,
            page_length: None,
            time: 0,
        }
    }
}

pub fn cpu_named(name: &str) -> Result<Option<Cpu>, String> {
    let names = ["6502", "6502X", "65SC02", "65C02", "65816"];
    match names.iter().position(|known| known.eq_ignore_ascii_case(name)) {
        Some(index) => Ok(Some(Cpu::ALL[index])),
        None if name.eq_ignore_ascii_case("none") => Ok(None),
        None => Err(format!("the CPU `{name}` is not supported; choose {} or none", names.join(", "))),
    }
}

macro_rules! features {
    ($($variant:ident $name:literal)+) => {
        /// A switch of `.feature`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature { $($variant),+ }

        impl Feature {
            pub(super) const ALL: &[(&str, Feature)] = &[$(($name, Self::$variant)),+];
        }
    };
}

features! {
    AddrSize "addrsize"
    AtInIdentifiers "at_in_identifiers"
    BracketAsIndirect "bracket_as_indirect"
    CComments "c_comments"
    DollarInIdentifiers "dollar_in_identifiers"
    DollarIsPc "dollar_is_pc"
    ForceRange "force_range"
    LabelsWithoutColons "labels_without_colons"
    LeadingDotInIdentifiers "leading_dot_in_identifiers"
    LineContinuations "line_continuations"
    LongJsrJmpRts "long_jsr_jmp_rts"
    LooseCharTerm "loose_char_term"
    LooseStringTerm "loose_string_term"
    MissingCharTerm "missing_char_term"
    OrgPerSeg "org_per_seg"
    PcAssignment "pc_assignment"
    StringEscapes "string_escapes"
    UbiquitousIdents "ubiquitous_idents"
    UnderlineInNumbers "underline_in_numbers"
}

impl Feature {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, feature)| feature)
    }
}

/// A system that `-t` names.
#[derive(Debug)]
pub struct Target {
    name: &'static str,
    pub cpu: Cpu,
    /// The symbols that it defines, without the two underscores on each side.
    pub(super) symbols: &'static [&'static str],
    encode: fn(u8) -> u8,
}

impl Target {
    pub fn named(name: &str) -> Option<&'static Self> {
        TARGETS.iter().find(|target| target.name == name)
    }

    const fn new(name: &'static str, cpu: Cpu, symbols: &'static [&'static str], encode: fn(u8) -> u8) -> Self {
        Self { name, cpu, symbols, encode }
    }
}

static TARGETS: &[Target] = {
    use Cpu::*;
    use std::convert::identity as ascii;
    &[
        Target::new("none", M6502, &[], ascii),
        Target::new("nes", M6502, &["NES"], ascii),
        Target::new("apple2", M6502, &["APPLE2"], ascii),
        Target::new("apple2enh", M65C02, &["APPLE2", "APPLE2ENH"], ascii),
        Target::new("atari", M6502, &["ATARI"], atascii),
        Target::new("atari2600", M6502, &["ATARI2600"], ascii),
        Target::new("atari5200", M6502, &["ATARI5200"], atascii),
        Target::new("atarixl", M6502, &["ATARI", "ATARIXL"], atascii),
        Target::new("atmos", M6502, &["ATMOS"], ascii),
        Target::new("bbc", M6502, &["BBC"], ascii),
        Target::new("c16", M6502, &["CBM", "C16"], petscii),
        Target::new("c64", M6502, &["CBM", "C64"], petscii),
        Target::new("c128", M6502, &["CBM", "C128"], petscii),
        Target::new("cbm510", M6502, &["CBM", "CBM510"], petscii),
        Target::new("cbm610", M6502, &["CBM", "CBM610"], petscii),
        Target::new("creativision", M6502, &["CREATIVISION"], ascii),
        Target::new("cx16", M65C02, &["CBM", "CX16"], petscii),
        Target::new("gamate", M6502, &["GAMATE"], ascii),
        Target::new("geos", M6502, &["GEOS", "GEOS_CBM"], ascii),
        Target::new("geos-apple", M65C02, &["GEOS", "GEOS_APPLE"], ascii),
        Target::new("geos-cbm", M6502, &["GEOS", "GEOS_CBM"], ascii),
        Target::new("lunix", M6502, &["LUNIX"], ascii),
        Target::new("lynx", M65SC02, &["LYNX"], ascii),
        Target::new("osic1p", M6502, &["OSIC1P"], |c| if matches!(c, 0x7C..=0x7F) { c ^ 1 } else { c }),
        Target::new("pet", M6502, &["CBM", "PET"], petscii),
        Target::new("plus4", M6502, &["CBM", "C16", "PLUS4"], petscii),
        Target::new("sim6502", M6502, &["SIM6502"], ascii),
        Target::new("sim65c02", M65C02, &["SIM65C02"], ascii),
        Target::new("supervision", M65SC02, &["SUPERVISION"], ascii),
        Target::new("telestrat", M6502, &["TELESTRAT"], ascii),
        Target::new("vic20", M6502, &["CBM", "VIC20"], petscii),
    ]
};

fn translate(c: u8, from: &[u8], to: &[u8]) -> u8 {
    from.iter().position(|&known| known == c).map_or(c, |index| to[index])
}

fn atascii(c: u8) -> u8 {
    translate(c, b"\x07\t\n\x0C", b"\xFD\x7F\x9B\x7D")
}

fn petscii(c: u8) -> u8 {
    match c {
        b'A'..=b'Z' => c + 0x80,
        b'a'..=b'z' => c - 0x20,
        0xC0..=0xDF => c - 0x60,
        _ => translate(
            c,
            b"\x08\n\x0B\x0C\r\x11\x14\\_`{|}~\x7F\x93",
            b"\x14\r\x11\x93\n\x0B\x08\xBF\xA4\xAD\xB3\xDD\xAB\xB1\xDF\x0C",
        ),
    }
}

pub(super) struct Settings {
    pub cpu: Option<Cpu>,
    pub wide_accumulator: bool,
    pub wide_index: bool,
    pub smart: bool,
    pub auto_import: bool,
    pub ignore_case: bool,
    /// The character that starts a cheap local.
    pub local_start: u8,
    pub charmap: [u8; 256],
    pub pushed_charmaps: Vec<[u8; 256]>,
    features: u32,
}

impl Settings {
    pub fn new(options: &Options) -> Self {
        Self {
            cpu: options.cpu,
            wide_accumulator: false,
            wide_index: false,
            smart: options.smart,
            auto_import: options.auto_import,
            ignore_case: options.ignore_case,
            local_start: b'@',
            charmap: std::array::from_fn(|c| options.target.map_or(c as u8, |target| (target.encode)(c as u8))),
            pushed_charmaps: Vec::new(),
            features: options.features.iter().fold(0, |set, &feature| set | 1 << feature as u32),
        }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features & 1 << feature as u32 != 0
    }

    pub fn set(&mut self, feature: Feature, on: bool) {
        self.features = self.features & !(1 << feature as u32) | u32::from(on) << feature as u32;
    }

    pub fn is_65816(&self) -> bool {
        self.cpu == Some(Cpu::W65816)
    }

    pub fn encode(&self, character: u8) -> u8 {
        self.charmap[usize::from(character)]
    }
}
