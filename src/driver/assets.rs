//! Loading the assets that the options name.

use super::inputs::{Inputs, decode, unreadable};
use super::options::AssetPaths;
use crate::assets::{ATTRIBUTE_BYTES, Assets, CHR_BYTES, COLUMNS, Metasprite, ROWS, collision_map, png2chr};
use crate::diag::Diagnostic;
use std::io::ErrorKind;
use std::path::Path;

/// A kind of asset's first code: a missing file. The next is an unreadable one, and the next one of the wrong size.
const CHR: u16 = 6002;
const NAMETABLE: u16 = 6006;
const METASPRITE: u16 = 6011;
const COLLISION_MAP: u16 = 6019;

/// Reports the fault of every asset that has one.
pub fn load(paths: &AssetPaths, folder: &Path, inputs: &mut Inputs) -> Result<Assets, Vec<Diagnostic>> {
    let mut reader = Reader { folder, inputs, faults: Vec::new() };
    let assets = Assets {
        chr: paths.chr.as_ref().and_then(|path| reader.tiles(path)),
        nametable: reader.nametable(paths),
        collision_map: paths
            .collision_map
            .as_ref()
            .and_then(|path| reader.text(COLLISION_MAP, path, collision_map::parse)),
        metasprites: reader.metasprites(paths),
        ..Assets::default()
    };
    if reader.faults.is_empty() { Ok(assets) } else { Err(reader.faults) }
}

struct Reader<'a> {
    folder: &'a Path,
    inputs: &'a mut Inputs,
    faults: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn read<T>(
        &mut self,
        code: u16,
        path: &Path,
        parse: impl FnOnce(&str, Vec<u8>) -> Result<T, Diagnostic>,
    ) -> Option<T> {
        let path = self.folder.join(path);
        let parsed = match self.inputs.bytes(&path) {
            Ok(bytes) => parse(&path.display().to_string(), bytes),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(Diagnostic::error(code, format!("there is no file {}", path.display()))
                    .hint("the path of an asset starts at the source file's folder"))
            }
            Err(error) => Err(unreadable(code + 1, &path, &error)),
        };
        parsed.map_err(|fault| self.faults.push(fault)).ok()
    }

    fn text<T>(&mut self, code: u16, path: &Path, parse: fn(&str, &str) -> Result<T, Diagnostic>) -> Option<T> {
        self.read(code, path, |file, bytes| parse(file, &decode(&bytes)))
    }

    fn raw(&mut self, code: u16, path: &Path, size: usize, what: &str) -> Option<Vec<u8>> {
        self.read(code, path, |file, bytes| match bytes.len() {
            found if found == size => Ok(bytes),
            found => Err(Diagnostic::error(code + 2, format!("{file} has {found} bytes"))
                .hint(format!("{what} take exactly {size} bytes, with no header"))),
        })
    }

    fn tiles(&mut self, path: &Path) -> Option<Vec<u8>> {
        self.read(CHR, path, |file, bytes| match bytes.len() {
            found if found > 0 && found % CHR_BYTES == 0 => Ok(bytes),
            found => Err(Diagnostic::error(CHR + 2, format!("{file} has {found} bytes"))
                .hint(format!("the tiles of `--chr` take exactly {CHR_BYTES} bytes a bank, with no header"))),
        })
    }

    fn nametable(&mut self, paths: &AssetPaths) -> Option<Vec<u8>> {
        match (&paths.nametable, &paths.nametable_tiles, &paths.nametable_attributes) {
            (None, None, None) => None,
            (Some(whole), None, None) => {
                self.raw(NAMETABLE, whole, COLUMNS * ROWS + ATTRIBUTE_BYTES, "a nametable's tiles and attributes")
            }
            (None, Some(tiles), Some(attributes)) => {
                let tiles = self.raw(NAMETABLE, tiles, COLUMNS * ROWS, "a nametable's tiles");
                let attributes = self.raw(NAMETABLE, attributes, ATTRIBUTE_BYTES, "a nametable's attributes");
                Some([tiles?, attributes?].concat())
            }
            _ => {
                let hint = "give either `--nametable`, or both `--nametable-tiles` and `--nametable-attributes`";
                self.faults.push(Diagnostic::error(6005, "the nametable options do not make one nametable").hint(hint));
                None
            }
        }
    }

    fn metasprites(&mut self, paths: &AssetPaths) -> Vec<Metasprite> {
        let mut metasprites = Vec::<Metasprite>::new();
        for path in &paths.metasprite {
            let Some(new) = self.text(METASPRITE, path, png2chr::parse) else { continue };
            if metasprites.iter().any(|old| old.name.to_lowercase() == new.name.to_lowercase()) {
                let message = format!("{}: an earlier asset is also named `{}`", path.display(), new.name);
                self.faults.push(Diagnostic::error(6018, message).hint("change the `name` in one of the files"));
            }
            metasprites.push(new);
        }
        if !metasprites.is_empty() && paths.chr.is_none() {
            let hint = "add `--chr` with the file that was exported beside the JSON";
            self.faults.push(Diagnostic::error(6017, "the metasprites have no tiles").hint(hint));
        }
        metasprites
    }
}
