//! Loading the art that a manifest lists.

mod files;
mod maps;
mod sprites;

use super::inputs::Inputs;
use super::manifest::{Entry, File, Format, Manifest, Name, NamedPalette, PaletteSource};
use crate::assets::background::{Background, Coloring, Screens, TileSet, check_screens, without_blank_end};
use crate::assets::colors::Reference;
use crate::assets::image::{self, MISMATCH, TOO_LARGE};
use crate::assets::layer::Layer;
use crate::assets::maps::Maps;
use crate::assets::nexxt::{self, Layout, Patterns, Session};
use crate::assets::palettes::{Colors, Palettes};
use crate::assets::snes::{self, SnesLayer};
use crate::assets::tile_sprites::Pictures;
use crate::assets::{Art, Assets, SpriteSheet};
use crate::diag::{Diagnostic, FileId, SourceFile, Sources, Span};
use crate::target::Target;
use crate::target::pascal::art::{OWN_NAMES, generated_files, names};
use indexmap::IndexSet;

const COLORS_MERGED: u16 = 6045;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Adds the art to the raw assets. Returns the warnings, and the first fault of each entry.
pub fn load(
    manifest: &Manifest,
    target: Target,
    assets: &mut Assets,
    inputs: &mut Inputs,
    sources: &mut Sources,
) -> Vec<Diagnostic> {
    let text = sources.push(SourceFile::new(manifest.path().display().to_string(), manifest.text.clone()));
    let (reference, palettes, said) = Default::default();
    let mut loader = Loader { manifest, target, text, inputs, reference, palettes, said };
    let loaded = loader.load(assets);
    loader.said.extend(loaded.err());
    loader.inputs.generated = assets.art.as_ref().map(|art| generated_files(art, target)).unwrap_or_default();
    loader.said
}

struct Loader<'a> {
    manifest: &'a Manifest,
    target: Target,
    /// The manifest among the build's sources.
    text: FileId,
    inputs: &'a mut Inputs,
    reference: Reference,
    palettes: Vec<Palettes>,
    said: Vec<Diagnostic>,
}

/// The tiles and colours that NEXXT's files refer to.
struct Materials {
    patterns: Patterns,
    bank: usize,
    palettes: Palettes,
}

impl Loader<'_> {
    fn load(&mut self, assets: &mut Assets) -> Result<()> {
        let manifest @ Manifest { tiles, screens, sprites, .. } = self.manifest;
        let first = tiles.iter().chain(screens).chain(sprites).chain(&manifest.maps).next();
        if let Some(entry) = first.filter(|_| assets.chr.is_some()) {
            let clash = Diagnostic::error(MISMATCH, "raw `chr` tiles leave no room for other art");
            return Err(clash.at(self.span(entry.name.span)).hint("list the .chr file under `[tiles]` instead"));
        }
        if let Some(file) = &manifest.colors {
            self.reference = self.parse(file, Reference::parse)?;
        }
        self.palettes = manifest.palettes.iter().map(|named| self.palette(named)).collect::<Result<_>>()?;

        let (mut background, mut foreground, mut count, mut dots) = (self.layer(), self.layer(), 0, 0);
        let tile_sets = self.each(tiles, |loader, entry| {
            loader.tile_set(entry, if entry.for_sprites { &mut *foreground } else { &mut *background })
        });
        let figures = self.each(sprites, |loader, entry| {
            let figure = loader.figure(entry, &mut dots)?;
            let pictures = background.add_figure(&figure, entry.tile_flips);
            Ok((figure, pictures.map_err(|refusal| loader.refuse_picture(entry, refusal))?))
        });
        let (figures, pictures): (Vec<_>, Vec<_>) = figures.into_iter().map(|(_, both)| both).unzip();
        let screens = self.each(screens, |loader, entry| loader.screens(entry, &mut *background, &mut count));
        let mut maps = Maps::default();
        self.each(&manifest.maps, |loader, entry| loader.map(entry, &mut maps, &mut *background));
        if self.said.iter().any(Diagnostic::is_error) {
            return Ok(());
        }
        let converted = foreground.add_sheets(&figures);
        let (mut sheets, sprite_palettes) =
            converted.map_err(|(index, refusal)| self.refuse_picture(&sprites[index], refusal))?;
        sheets.iter_mut().zip(pictures).for_each(|(sheet, pictures)| sheet.pictures = pictures);
        let of_screens = screens
            .iter()
            .map(|(_, file)| file.screens.iter().filter_map(|it| it.palettes.of_nes()).copied().collect());
        let scenes = of_screens.chain(maps.maps.iter().map(|map| Vec::from_iter(map.palettes.of_nes().copied())));
        for (entry, palettes) in manifest.screens.iter().chain(&manifest.maps).zip(scenes) {
            self.check_tile_sprites(entry, &palettes, &sheets);
        }
        let mut tiles = [background.bytes(), foreground.bytes()];
        if first.is_some() && self.target == Target::Nes {
            assets.chr = Some(std::mem::take(&mut tiles).concat());
            assets.metasprites = sheets.iter().map(SpriteSheet::metasprite).collect();
        }
        let colors = |named: &NamedPalette, palettes| match self.target {
            Target::Nes => Colors::Nes(palettes),
            Target::Snes => snes::deepened(&palettes, named.swatches, &self.reference),
        };
        let palettes = manifest.palettes.iter().zip(&self.palettes);
        let palettes = palettes.map(|(named, own)| (named.name.text.clone(), colors(named, *own))).collect();
        self.check_names(assets.art.insert(Art {
            screens,
            tile_sets,
            palettes,
            maps,
            sheets,
            sprite_palettes,
            tile_palettes: background.reserved(),
            snes_tiles: tiles,
            two_tables: first.is_some(),
        }))
    }

    fn layer(&self) -> Box<dyn Layer> {
        match self.target {
            Target::Nes => Box::new(Background::default()),
            Target::Snes => Box::new(SnesLayer::new(&self.reference)),
        }
    }

    /// A full pattern table would be the fault of every later entry too, so it ends the list.
    fn each<T>(&mut self, entries: &[Entry], mut load: impl FnMut(&mut Self, &Entry) -> Result<T>) -> Vec<(String, T)> {
        let mut loaded = Vec::new();
        for entry in entries {
            if self.said.iter().any(|said| matches!(said.code.0, image::TOO_MANY_TILES | TOO_LARGE)) {
                break;
            }
            match load(self, entry) {
                Ok(asset) => loaded.push((entry.name.text.clone(), asset)),
                Err(fault) => self.said.push(fault),
            }
        }
        loaded
    }

    /// Warns of a screen or a map that had no room for the colours of the sprites that are made of tiles.
    fn check_tile_sprites(&mut self, scene: &Entry, palettes: &[Palettes], sheets: &[SpriteSheet]) {
        let suits = |[picture, ..]: &Pictures| palettes.iter().all(|palettes| picture.suits(palettes));
        let shared = sheets.iter().zip(&self.manifest.sprites).filter(|(_, entry)| entry.palette.is_none());
        let mut unsuited = shared.filter(|(sheet, _)| scene.palette.is_none() && !sheet.pictures.iter().all(suits));
        if let Some((sheet, _)) = unsuited.next() {
            let (file, name) = (scene.file.path.display(), &sheet.name);
            let message = format!("{file}: its palettes have no room for the colours of `{name}` as tiles");
            let hint = "use fewer colours; if that sprite never appears here, give this entry a `palette`";
            self.said.push(Diagnostic::warning(COLORS_MERGED, message).at(self.span(scene.file.span)).hint(hint));
        }
    }

    fn check_names(&self, art: &Art) -> Result<()> {
        let Manifest { palettes, tiles, screens, sprites, .. } = self.manifest;
        let entries = [tiles, screens, sprites].into_iter().flatten().map(|entry| &entry.name);
        let owners = palettes.iter().map(|named| &named.name).chain(entries);
        let mut taken: IndexSet<_> = OWN_NAMES.split(' ').map(str::to_lowercase).collect();
        for (Name { span, .. }, names) in owners.zip(names(art)) {
            if let Some(twice) = names.iter().find(|name| !taken.insert(name.to_lowercase())) {
                let message = format!("the Pascal name `{}` is taken", twice.trim_end_matches('.'));
                return Err(Diagnostic::error(MISMATCH, message).at(self.span(*span)).hint("rename this entry"));
            }
        }
        Ok(())
    }

    fn palette(&mut self, named: &NamedPalette) -> Result<Palettes> {
        match &named.source {
            None if self.target == Target::Snes => Ok(Palettes::EMPTY),
            None => Err(Diagnostic::error(MISMATCH, "this palette has no colours for the NES")
                .at(self.span(named.name.span))
                .hint("give it `colors` or a `file`")),
            Some(PaletteSource::Colors(colors)) => Ok(Palettes::from_colors(colors)),
            Some(PaletteSource::File(file, Format::Session, set)) => {
                self.session(file, |session| session.palettes(*set))
            }
            Some(PaletteSource::File(file, _, set)) => {
                self.parse(file, |bytes| nexxt::palettes(bytes, set.unwrap_or(0)))
            }
        }
    }

    fn tile_set(&mut self, entry: &Entry, table: &mut dyn Layer) -> Result<TileSet> {
        let mut add = |patterns: Patterns, bank| table.add_tiles(without_blank_end(patterns.bank(bank)?));
        match entry.format {
            Format::Chr => self.parse(&entry.file, |bytes| add(Patterns::parse(bytes)?, entry.bank.unwrap_or(0))),
            Format::Session => self.session(&entry.file, |session| add(session.patterns()?, bank(entry, session)?)),
            _ => {
                let ((picture, sheet), coloring) = (self.picture(entry)?, self.coloring(entry));
                let added = match entry.is_stream {
                    true => sheet.tile_frames().and_then(|frames| table.add_tile_frames(&picture, &frames, coloring)),
                    false => table.add_tile_picture(&picture, coloring),
                };
                added
                    .map(|set| TileSet { for_sprites: entry.for_sprites, ..set })
                    .map_err(|refusal| self.refuse_picture(entry, refusal))
            }
        }
    }

    fn screens(&mut self, entry: &Entry, background: &mut dyn Layer, count: &mut usize) -> Result<Screens> {
        let file = &entry.file;
        let layout = match entry.format {
            Format::Session => Some(self.session(file, |session| session.layout())?),
            Format::Nametable => Some(self.parse(file, Layout::nametable)?),
            Format::PackedNametable => Some(self.parse(file, |bytes| Layout::nametable(&nexxt::unpack(bytes)?))?),
            Format::Map | Format::PackedMap => {
                Some(self.parse(file, |bytes| Layout::map(bytes, entry.format == Format::PackedMap))?)
            }
            _ => None,
        };
        let screens = if let Some(layout) = layout {
            let Materials { patterns, bank, palettes } = self.materials(entry)?;
            patterns.bank(bank).and_then(|tiles| background.add_map(&layout.with_tiles(tiles, palettes)?))
        } else {
            background.add_picture(&self.picture(entry)?.0, self.coloring(entry))
        };
        let screens = screens.map_err(|refusal| self.refuse_picture(entry, refusal))?;
        *count += screens.screens.len();
        check_screens(*count).map_err(|refusal| self.refuse(file, refusal))?;
        Ok(screens)
    }

    /// A session holds its own. Other files have them beside them, under the same name.
    fn materials(&mut self, entry: &Entry) -> Result<Materials> {
        let named = self.coloring(entry).palettes;
        if entry.format == Format::Session {
            return self.session(&entry.file, |session| {
                let palettes = named.map_or_else(|| session.palettes(entry.palette_set), Ok)?;
                Ok(Materials { patterns: session.patterns()?, bank: bank(entry, session)?, palettes })
            });
        }
        let beside = |extension| File { path: entry.file.path.with_extension(extension), span: entry.file.span };
        let or_name = |key| move |fault: Diagnostic| fault.hint(format!("name another with `{key}`"));
        let patterns =
            self.parse(&entry.chr.clone().unwrap_or(beside("chr")), Patterns::parse).map_err(or_name("chr"))?;
        let own = || self.parse(&beside("pal"), |bytes| nexxt::palettes(bytes, 0)).map_err(or_name("palette"));
        Ok(Materials { patterns, bank: entry.bank.unwrap_or(0), palettes: named.map_or_else(own, Ok)? })
    }

    fn coloring(&self, entry: &Entry) -> Coloring {
        Coloring {
            backdrop: entry.backdrop,
            palettes: entry.palette.map(|index| self.palettes[index]),
            swatches: entry.swatches,
        }
    }

    fn span(&self, span: Span) -> Span {
        Span { file: self.text, ..span }
    }
}

fn bank(entry: &Entry, session: &Session) -> image::Result<usize> {
    entry.bank.map_or_else(|| session.bank(), Ok)
}
