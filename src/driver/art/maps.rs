//! Loading a Tiled map, with the tile sets, pictures and templates that it names.

use super::{Loader, Result};
use crate::assets::image::{Image, MISMATCH, Refusal, TOO_LARGE};
use crate::assets::layer::Layer;
use crate::assets::maps::{Level, Maps};
use crate::assets::tiled::{self, Template, Tileset};
use crate::assets::{aseprite, png};
use crate::driver::inputs::decode;
use crate::driver::manifest::{Entry, File};
use crate::target::Target;
use crate::target::nes::maps::clashing_name;
use indexmap::IndexMap;
use indexmap::map::Entry::{Occupied, Vacant};

const DEFAULT_CHANGES: u8 = 64;
const MAX_MAPS: usize = 256;
const MAX_TILE_SETS: usize = 64;

impl Loader<'_> {
    pub(super) fn map(&mut self, entry: &Entry, maps: &mut Maps, background: &mut dyn Layer) -> Result<()> {
        if maps.maps.len() == MAX_MAPS {
            let message = format!("it brings the project to more than {MAX_MAPS} maps");
            return Err(self.refuse(&entry.file, Refusal::new(TOO_LARGE, message, "leave some out")));
        }
        let richer = if self.target == Target::Snes { &entry.richer_tiles[..] } else { &[] };
        let level = self.level(&entry.file, richer)?;
        let picture = self.in_console_colors(entry, &level.image)?;
        let added = maps.add(&entry.name.text, &level, &picture, self.coloring(entry), background);
        added.map_err(|refusal| self.refuse_picture(entry, refusal))?;
        maps.changes = maps.changes.max(entry.changes.unwrap_or(DEFAULT_CHANGES));
        let Some(name) = clashing_name(maps) else { return Ok(()) };
        maps.maps.pop();
        let taken =
            Refusal::new(MISMATCH, format!("the Pascal name `{name}` is taken"), "rename the entry or the class");
        Err(self.refuse(&entry.file, taken))
    }

    /// The `richer` pictures take the places of the first tile sets' own.
    pub(super) fn level(&mut self, file: &File, richer: &[File]) -> Result<Level> {
        let mut map: tiled::Map = self.tiled(file)?;
        if map.tilesets.len() > MAX_TILE_SETS {
            let message = format!("it has more than {MAX_TILE_SETS} tile sets");
            return Err(self.refuse(file, Refusal::new(TOO_LARGE, message, "remove those that it does not use")));
        }
        let mut images = Vec::new();
        for set in &mut map.tilesets {
            let home = set.source.as_ref().map_or(file.clone(), |source| beside(file, source));
            if set.source.is_some() {
                let firstgid = set.firstgid;
                *set = self.tiled::<Tileset>(&home)?;
                set.firstgid = firstgid;
            }
            images.push(set.image.as_ref().map(|image| self.tile_image(&beside(&home, image))).transpose()?);
        }
        for (number, picture) in richer.iter().enumerate() {
            let image = self.tile_image(picture)?;
            let fits = |own: &&mut Image| own.area() == image.area();
            let Some(own) = images.get_mut(number).and_then(Option::as_mut).filter(fits) else {
                let message = format!("the map's tile set {} has no picture of this size", number + 1);
                let hint = "list a picture for each tile set, in the map's order, and of the same size as its own";
                return Err(self.refuse(picture, Refusal::new(MISMATCH, message, hint)));
            };
            *own = image;
        }
        let mut templates = IndexMap::<String, Template>::new();
        for object in map.layers.iter_mut().flat_map(tiled::Layer::objects_mut) {
            match object.template.clone().map(|path| templates.entry(path)) {
                Some(Occupied(known)) => object.inherit(known.get()),
                Some(Vacant(new)) => {
                    let template = self.tiled(&beside(file, new.key()))?;
                    object.inherit(new.insert(template));
                }
                None => {}
            }
        }
        tiled::level::flatten(&map, &images).map_err(|refusal| self.refuse(file, refusal))
    }

    fn tiled<T: serde::de::DeserializeOwned>(&mut self, file: &File) -> Result<T> {
        self.parse(file, |bytes| tiled::parse(&decode(bytes)))
    }

    fn tile_image(&mut self, file: &File) -> Result<Image> {
        let extension = file.path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension == "ase" || extension == "aseprite" {
            true => self.parse(file, |bytes| Ok(aseprite::decode(bytes)?.0)),
            false => self.parse(file, png::decode),
        }
    }
}

/// The file that another names.
fn beside(file: &File, path: &str) -> File {
    File { path: file.path.with_file_name("").join(path.replace('\\', "/")), ..*file }
}
