//! Loading a Tiled map, with the tile sets, pictures and templates that it names.

use super::{Loader, Result};
use crate::assets::image::{Image, MAX_PIXELS, MISMATCH, Refusal, TOO_LARGE};
use crate::assets::layer::Layer;
use crate::assets::maps::{Level, Maps};
use crate::assets::tiled::{self, Template, Tileset};
use crate::assets::{aseprite, png};
use crate::driver::disk;
use crate::driver::inputs::decode;
use crate::driver::manifest::{Entry, File};
use crate::target::Target;
use crate::target::pascal::maps::clashing_name;
use indexmap::IndexMap;
use indexmap::map::Entry::{Occupied, Vacant};

const DEFAULT_CHANGES: u8 = 64;
const MAX_MAPS: usize = 256;
const MAX_TILE_SETS: usize = 64;
/// Of a map's tile sets and templates, each counted as often as it is used.
const MAX_NAMED_BYTES: usize = 16 << 20;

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
        let (mut map, _) = self.tiled::<tiled::Map>(file)?;
        if map.tilesets.len() > MAX_TILE_SETS {
            let message = format!("it has more than {MAX_TILE_SETS} tile sets");
            return Err(self.refuse(file, Refusal::new(TOO_LARGE, message, "remove those that it does not use")));
        }
        let (mut images, mut pixels, mut named_bytes) = (Vec::new(), 0, 0);
        for set in &mut map.tilesets {
            let home = set.source.as_ref().map_or(file.clone(), |source| beside(file, source));
            if set.source.is_some() {
                let (mut own, size) = self.tiled::<Tileset>(&home)?;
                own.firstgid = set.firstgid;
                (*set, named_bytes) = (own, named_bytes + size);
            }
            let image = set.image.as_ref().map(|image| self.tile_image(&beside(&home, image))).transpose()?;
            pixels += image.as_ref().map_or(0, |image| image.pixels.len());
            self.check_named(file, named_bytes, pixels)?;
            images.push(image);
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
        let mut templates = IndexMap::<String, (Template, usize)>::new();
        for object in map.layers.iter_mut().flat_map(tiled::Layer::objects_mut) {
            let (template, size) = match object.template.clone().map(|path| templates.entry(path)) {
                Some(Occupied(known)) => known.into_mut(),
                Some(Vacant(new)) => self.tiled(&beside(file, new.key())).map(|template| new.insert(template))?,
                None => continue,
            };
            named_bytes += *size;
            self.check_named(file, named_bytes, pixels)?;
            object.inherit(template);
        }
        tiled::level::flatten(&map, &images).map_err(|refusal| self.refuse(file, refusal))
    }

    fn check_named(&self, map: &File, bytes: usize, pixels: usize) -> Result<()> {
        let message = match () {
            _ if bytes > MAX_NAMED_BYTES => format!("its tile sets and templates come to over {MAX_NAMED_BYTES} bytes"),
            _ if pixels as u64 > MAX_PIXELS => format!("its tile sets have more than {MAX_PIXELS} pixels"),
            _ => return Ok(()),
        };
        Err(self.refuse(map, Refusal::new(TOO_LARGE, message, "remove those that it does not need")))
    }

    /// Also returns the file's size.
    fn tiled<T: serde::de::DeserializeOwned>(&mut self, file: &File) -> Result<(T, usize)> {
        self.parse(file, |bytes| Ok((tiled::parse(&decode(bytes))?, bytes.len())))
    }

    fn tile_image(&mut self, file: &File) -> Result<Image> {
        match disk::has_extension(&file.path, &["ase", "aseprite"]) {
            true => self.parse(file, |bytes| Ok(aseprite::decode(bytes)?.0)),
            false => self.parse(file, png::decode),
        }
    }
}

/// The file that another names.
fn beside(file: &File, path: &str) -> File {
    File { path: file.path.with_file_name("").join(path.replace('\\', "/")), ..*file }
}
