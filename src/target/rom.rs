//! A cartridge and its ROM, of either console.

use super::nes::board::Board;
use super::{Target, nes, snes};
use crate::diag::Diagnostic;

#[derive(Clone, Copy, Debug)]
pub enum Cartridge {
    Nes(nes::cartridge::Cartridge),
    Snes(snes::rom::Mapping),
}

impl Cartridge {
    /// The SNES has no use for a mirroring or for a choice of tile RAM.
    pub fn new(target: Target, mapper: Option<&str>, mirroring: &str, tile_ram: bool) -> Result<Self, Diagnostic> {
        let own = (target.mappers)();
        let name = mapper.unwrap_or(own[0]);
        let cartridge = match target {
            Target::Nes => Board::named(name)
                .map(|board| nes::cartridge::Cartridge::new(board, mirroring, tile_ram).map(Self::Nes)),
            Target::Snes => snes::rom::Mapping::named(name).map(|mapping| Ok(Self::Snes(mapping))),
        };
        cartridge.unwrap_or_else(|| {
            let message = format!("`{name}` is no cartridge of the {}", target.name.to_uppercase());
            Err(Diagnostic::error(5010, message).hint(format!("change the target, or use `{}`", own.join("`, `"))))
        })
    }

    /// The names that `{$ifdef}` sees.
    pub fn defines(&self) -> Vec<String> {
        match self {
            Self::Nes(cartridge) => cartridge.defines(),
            Self::Snes(mapping) => vec![mapping.name().to_uppercase()],
        }
    }
}

#[derive(Clone, Debug)]
pub enum Rom {
    Nes(nes::rom::Rom),
    Snes(snes::rom::Rom),
}

macro_rules! of_either {
    ($($(#[$doc:meta])* $name:ident -> $result:ty;)*) => {
        impl Rom {
            $($(#[$doc])* pub fn $name(&self) -> $result {
                match self {
                    Self::Nes(rom) => rom.$name(),
                    Self::Snes(rom) => rom.$name(),
                }
            })*
        }
    };
}

of_either! {
    mapper -> &'static str;
    /// The header as assembly, and the symbols that tell the runtime of the cartridge.
    header -> String;
    /// For ld65.
    config -> String;
    /// What each bank that the cartridge can hold leaves for Pascal.
    bank_room -> Vec<u32>;
    /// What there is for variables outside the console's first RAM.
    ram_room -> u32;
    program_bytes -> u32;
}

impl Rom {
    pub fn target(&self) -> Target {
        match self {
            Self::Nes(_) => Target::Nes,
            Self::Snes(_) => Target::Snes,
        }
    }

    /// The same, with so many banks of Pascal and so many bytes of variables in `ram_room`.
    pub fn holding(&self, pascal_banks: u32, variable_bytes: u32) -> Self {
        match self.clone() {
            Self::Nes(rom) => Self::Nes(nes::rom::Rom { pascal_banks, variable_bytes, ..rom }),
            Self::Snes(rom) => Self::Snes(snes::rom::Rom { pascal_banks, ..rom }),
        }
    }
}
