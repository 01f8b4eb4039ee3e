//! Writes a linked program as an ELF file, for `readelf`, `nm`, `size` and disassemblers.

use goblin::container::{Container, Ctx, Endian};
use goblin::elf::{Header, ProgramHeader, SectionHeader, Sym, header, program_header, section_header as sh, sym};
use scroll::Pwrite;
use scroll::ctx::TryIntoCtx;

/// The machine number that llvm-mos uses for the whole family.
const MACHINE: u16 = 6502;
const CTX: Ctx = Ctx { container: Container::Little, le: Endian::Little };

pub struct Section<'a> {
    pub name: &'a str,
    pub address: u32,
    pub size: u32,
    /// `None` for memory that the file does not initialise.
    pub bytes: Option<&'a [u8]>,
    pub writable: bool,
}

pub struct Symbol<'a> {
    pub name: &'a str,
    pub value: u32,
    pub size: u32,
    /// An index into the sections; `None` for a constant.
    pub section: Option<usize>,
    pub global: bool,
}

pub fn write(sections: &[Section], symbols: &[Symbol], entry: u32) -> Result<Vec<u8>, goblin::error::Error> {
    let (header_size, program_size) = (Header::size(CTX), ProgramHeader::size(CTX));
    let mut file = vec![0; header_size + sections.len() * program_size];
    let mut strings = vec![0];
    let mut name = |name: &str| {
        strings.extend(name.bytes().chain([0]));
        strings.len() - name.len() - 1
    };

    let mut headers = vec![SectionHeader::default()];
    for (index, section) in sections.iter().enumerate() {
        let (offset, bytes) = (file.len() as u64, section.bytes.unwrap_or_default());
        let (address, size) = (section.address.into(), section.size.into());
        let (sh_flags, p_flags) = match section.writable {
            true => (sh::SHF_WRITE, program_header::PF_W),
            false => (sh::SHF_EXECINSTR, program_header::PF_X),
        };
        file.extend_from_slice(bytes);
        headers.push(SectionHeader {
            sh_name: name(section.name),
            sh_type: if section.bytes.is_some() { sh::SHT_PROGBITS } else { sh::SHT_NOBITS },
            sh_flags: (sh::SHF_ALLOC | sh_flags).into(),
            sh_addr: address,
            sh_offset: offset,
            sh_size: size,
            sh_addralign: 1,
            ..SectionHeader::default()
        });
        let program = ProgramHeader {
            p_type: program_header::PT_LOAD,
            p_flags: program_header::PF_R | p_flags,
            p_offset: offset,
            p_vaddr: address,
            p_paddr: address,
            p_filesz: bytes.len() as u64,
            p_memsz: size,
            p_align: 1,
        };
        file.pwrite_with(program, header_size + index * program_size, CTX)?;
    }

    let symbol_size = Sym::size(CTX.container);
    let (globals, locals): (Vec<_>, Vec<_>) = symbols.iter().partition(|symbol| symbol.global);
    file.resize(file.len().next_multiple_of(4), 0);
    let symbol_table = file.len();
    append(&mut file, symbol_size, Sym::default())?;
    for symbol in locals.iter().chain(&globals) {
        let record = Sym {
            st_name: name(symbol.name),
            st_info: (if symbol.global { sym::STB_GLOBAL } else { sym::STB_LOCAL }) << 4,
            st_other: 0,
            st_shndx: symbol.section.map_or(sh::SHN_ABS as usize, |index| index + 1),
            st_value: symbol.value.into(),
            st_size: symbol.size.into(),
        };
        append(&mut file, symbol_size, record)?;
    }

    let string_section = headers.len() + 1;
    let table = |sh_name, sh_type, offset: usize, size: usize| SectionHeader {
        sh_name,
        sh_type,
        sh_offset: offset as u64,
        sh_size: size as u64,
        ..SectionHeader::default()
    };
    headers.push(SectionHeader {
        sh_link: string_section as u32,
        sh_info: locals.len() as u32 + 1,
        sh_entsize: symbol_size as u64,
        ..table(name(".symtab"), sh::SHT_SYMTAB, symbol_table, file.len() - symbol_table)
    });
    headers.push(table(name(".strtab"), sh::SHT_STRTAB, file.len(), strings.len()));
    file.append(&mut strings);
    file.resize(file.len().next_multiple_of(4), 0);

    let file_header = Header {
        e_type: header::ET_EXEC,
        e_machine: MACHINE,
        e_entry: entry.into(),
        e_phoff: header_size as u64,
        e_phnum: sections.len() as u16,
        e_shoff: file.len() as u64,
        e_shnum: headers.len() as u16,
        e_shstrndx: string_section as u16,
        ..Header::new(CTX)
    };
    file.pwrite_with(file_header, 0, CTX.le)?;
    headers.into_iter().try_for_each(|header| append(&mut file, SectionHeader::size(CTX), header))?;
    Ok(file)
}

fn append<T>(file: &mut Vec<u8>, size: usize, record: T) -> Result<(), goblin::error::Error>
where
    T: TryIntoCtx<Ctx, Error = goblin::error::Error>,
{
    let at = file.len();
    file.resize(at + size, 0);
    file.pwrite_with(record, at, CTX).map(drop)
}
