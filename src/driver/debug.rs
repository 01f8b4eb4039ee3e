//! Reading and adjusting ld65's debug file, which both toolchains write.

use super::outputs::Output;
use super::toolchain::ROM;
use std::path::{Component, Path, PathBuf};

const HEADER_BYTES: u32 = 16;
const FCEUX_BANK_BYTES: u32 = 0x4000;

/// Where the linker put everything.
#[derive(Default)]
pub struct Layout<'a> {
    pub segments: Vec<Segment<'a>>,
    /// Those outside any `.proc`, in order of address.
    pub labels: Vec<Label<'a>>,
}

pub struct Segment<'a> {
    pub name: &'a str,
    pub start: u32,
    pub size: u32,
    /// Its place in the ROM file.
    pub offset: Option<u32>,
    pub writable: bool,
}

pub struct Label<'a> {
    pub name: &'a str,
    pub address: u32,
    pub size: u32,
    pub segment: usize,
}

/// One line's `key=value` pairs.
pub struct Record<'a>(&'a str);

impl<'a> Record<'a> {
    pub fn all(debug_file: &'a str, kind: &str) -> impl Iterator<Item = Self> {
        debug_file.lines().filter_map(move |line| line.strip_prefix(kind)?.strip_prefix('\t').map(Self))
    }

    /// That of a file, which may hold commas.
    pub fn name(&self) -> Option<&'a str> {
        Some(self.0.split_once('"')?.1.rsplit_once('"')?.0)
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        let value = self.0.split(',').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))?;
        Some(value.trim_matches('"'))
    }

    pub fn number(&self, key: &str) -> Option<u32> {
        let text = self.text(key)?;
        text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16)).ok()
    }

    fn segment(&self) -> Option<Segment<'a>> {
        let (name, start, size) = (self.text("name")?, self.number("start")?, self.number("size")?);
        Some(Segment { name, start, size, offset: self.number("ooffs"), writable: self.text("type")? == "rw" })
    }

    fn label(&self, outer_scopes: &[u32]) -> Option<Label<'a>> {
        self.text("type").filter(|kind| *kind == "lab")?;
        let (name, address, segment) = (self.text("name")?, self.number("val")?, self.number("seg")? as usize);
        let size = self.number("size").unwrap_or(0);
        outer_scopes.contains(&self.number("scope")?).then_some(Label { name, address, size, segment })
    }
}

impl<'a> Layout<'a> {
    pub fn new(debug_file: &'a str) -> Self {
        let (mut layout, mut outer_scopes) = (Self::default(), Vec::new());
        for (kind, pairs) in debug_file.lines().filter_map(|line| line.split_once('\t')) {
            let record = Record(pairs);
            match kind {
                "seg" => layout.segments.extend(record.segment()),
                "scope" if record.text("parent").is_none() => outer_scopes.extend(record.number("id")),
                "sym" => layout.labels.extend(record.label(&outer_scopes)),
                _ => {}
            }
        }
        layout.labels.retain(|label| label.segment < layout.segments.len());
        layout.labels.sort_by_key(|label| (label.address, label.name));
        layout
    }

    /// FCEUX's label files: one for RAM, and one for each 16 KiB of the program.
    pub fn name_lists(&self, rom: &Path) -> Vec<Output> {
        let mut lists = std::collections::BTreeMap::<String, String>::new();
        for label in &self.labels {
            let segment = &self.segments[label.segment];
            let bank = match segment.offset.filter(|_| !segment.writable) {
                Some(_) if label.address < 0x8000 => continue,
                Some(offset) => {
                    let in_program = (offset + label.address).saturating_sub(segment.start + HEADER_BYTES);
                    format!("{:X}", in_program / FCEUX_BANK_BYTES)
                }
                None => "ram".into(),
            };
            let length = if segment.writable && label.size > 1 { format!("/{:X}", label.size) } else { String::new() };
            *lists.entry(bank).or_default() += &format!("${:04X}{length}#{}#\n", label.address, label.name);
        }
        lists.into_iter().map(|(bank, list)| Output::new(rom.with_added_extension(bank + ".nl"), list)).collect()
    }
}

/// Makes the names of files start at the ROM's folder, where a debugger looks, and cuts `scratch` from generated ones.
pub fn relocate(debug_file: &str, rom: &Path, scratch: &Path) -> String {
    let (folder, own_name) = (rom.parent().unwrap_or(rom), rom.file_name().unwrap_or_default().to_string_lossy());
    let [linked, own] = [ROM, &own_name.replace(['"', ',', '\n', '\r'], "_")].map(|name| format!(",oname=\"{name}\""));
    let relocated = |line: &str| {
        if line.starts_with("seg\t") {
            return Some(line.replace(&linked, &own));
        }
        let (before, rest) = line.strip_prefix("file\t")?.split_once("name=\"")?;
        let (name, after) = rest.rsplit_once('"')?;
        let name = match Path::new(name).strip_prefix(scratch) {
            Ok(generated) => generated.into(),
            Err(_) => relative(&Path::new(name).canonicalize().ok()?, folder)?,
        };
        Some(format!("file\t{before}name=\"{}\"{after}", name.display()))
    };
    let mut text = String::with_capacity(debug_file.len());
    for line in debug_file.split_inclusive('\n') {
        text += relocated(line).as_deref().unwrap_or(line);
    }
    text
}

fn relative(file: &Path, folder: &Path) -> Option<PathBuf> {
    let folder = Path::new(".").join(folder);
    let folder = folder.canonicalize().or_else(|_| std::path::absolute(folder)).ok()?;
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    Some(up.chain(file.components().skip(shared)).collect())
}
