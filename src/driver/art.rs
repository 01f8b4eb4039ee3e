//! Loading the art that a manifest lists.

mod maps;

use super::inputs::{Inputs, decode, locate};
use super::manifest::{Entry, File, Format, Manifest, Name, NamedPalette, PaletteSource, Transparent};
use super::outputs::{self, MARK, Output};
use crate::assets::aseprite_json::SheetFile;
use crate::assets::background::{Background, Coloring, Screens, TileSet, without_blank_end};
use crate::assets::colors::{CLEAR, Picture, Reference, hex};
use crate::assets::image::{self, DAMAGED, Image, MISMATCH, Refusal, TOO_LARGE};
use crate::assets::layer::Layer;
use crate::assets::maps::Maps;
use crate::assets::nexxt::{self, Layout, Metasprites, Patterns, Session};
use crate::assets::palettes::{Colors, Palettes};
use crate::assets::sheet::{DEFAULT_DURATION, Sequence, Sheet, SheetFrame};
use crate::assets::snes::{self, SnesLayer};
use crate::assets::sprites::{Drawing, Figure};
use crate::assets::tile_sprites::Pictures;
use crate::assets::{Art, Assets, SpriteSheet, aseprite, png};
use crate::diag::{Diagnostic, FileId, SourceFile, Sources, Span};
use crate::target::Target;
use crate::target::nes::art::{OWN_NAMES, generated_files, names};
use indexmap::IndexSet;
use std::path::Path;

const MAX_SCREENS: usize = 256;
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

        let (mut background, mut foreground, mut count) = (self.layer(), self.layer(), 0);
        let tile_sets = self.each(tiles, |loader, entry| {
            loader.tile_set(entry, if entry.for_sprites { &mut *foreground } else { &mut *background })
        });
        let figures = self.each(sprites, |loader, entry| {
            let figure = loader.figure(entry)?;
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
        if *count > MAX_SCREENS {
            let message = format!("it brings the project to {count} screens, and the limit is {MAX_SCREENS}");
            return Err(self.refuse(file, Refusal::new(TOO_LARGE, message, "leave some out")));
        }
        Ok(screens)
    }

    fn figure(&mut self, entry: &Entry) -> Result<Figure> {
        let mut exact = Vec::new();
        let (drawings, mut sequences) = match entry.format {
            Format::Session | Format::Metasprites => self.metasprites(entry)?,
            _ => self.sheet(entry, &mut exact)?,
        };
        let own = |name: &str| entry.animations.iter().any(|own| own.name.to_lowercase() == name.to_lowercase());
        sequences.retain(|sequence| !own(&sequence.name));
        sequences.extend(entry.animations.iter().cloned());
        if sequences.is_empty() {
            let blank = || self.refuse(&entry.file, Refusal::new(MISMATCH, "nothing is drawn in it", "draw a frame"));
            let last = drawings.iter().rposition(|drawing| !drawing.is_blank()).ok_or_else(blank)?;
            // Blank frames fill up a grid or a bank, but in an editor's timeline they are meant.
            let timed = matches!(entry.format, Format::Aseprite | Format::SheetJson);
            let frames = (0..if timed { drawings.len() } else { last + 1 }).collect();
            sequences.push(Sequence { name: "main".into(), frames, looping: true, duration: None });
        }
        let (name, palettes) = (entry.name.text.clone(), self.coloring(entry).palettes);
        Ok(Figure {
            name,
            drawings,
            sequences,
            palettes,
            swatches: entry.swatches,
            exact,
            is_streamed: entry.is_stream,
            baking: entry.baking.clone(),
            back_ends: entry.back_ends,
        })
    }

    fn metasprites(&mut self, entry: &Entry) -> Result<(Vec<Drawing>, Vec<Sequence>)> {
        let bank_of_sprites = match entry.format {
            Format::Session => self.session(&entry.file, |session| session.metasprites())?,
            _ => self.parse(&entry.file, Metasprites::parse)?,
        };
        let Materials { patterns, bank, palettes } = self.materials(entry)?;
        let drawings = bank_of_sprites.drawings(&patterns, bank, &palettes, entry.anchor);
        Ok((drawings.map_err(|refusal| self.refuse(&entry.file, refusal))?, bank_of_sprites.sequences()))
    }

    fn sheet(&mut self, entry: &Entry, exact: &mut Vec<u16>) -> Result<(Vec<Drawing>, Vec<Sequence>)> {
        let (picture, sheet) = self.picture(entry)?;
        if entry.transparent != Some(Transparent::None) && !picture.image.pixels.contains(&CLEAR) {
            let corner = hex(picture.original(picture.image.pixels[0]));
            let hint =
                format!("name the colour to leave out, such as `transparent = \"{corner}\"`, or else say \"none\"");
            return Err(self.refuse(&entry.file, Refusal::new(MISMATCH, "none of its pixels is transparent", hint)));
        }
        exact.clone_from(&picture.exact);
        let read = sheet.drawings(&picture, entry.anchor).and_then(|drawings| Ok((drawings, sheet.sequences()?)));
        read.map_err(|refusal| self.refuse_picture(entry, refusal))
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

    fn image(&mut self, entry: &Entry) -> Result<(Image, Sheet)> {
        let file = &entry.file;
        match entry.format {
            Format::Aseprite => self.parse(file, aseprite::decode),
            Format::Tiled => Ok((self.level(file, &[])?.image, Sheet::default())),
            Format::SheetJson => {
                let json = self.parse(file, |bytes| SheetFile::parse(&decode(bytes)))?;
                let image =
                    self.parse(&File { path: file.path.with_file_name(json.image_path()), ..*file }, png::decode)?;
                json.sheet(&image).map(|sheet| (image, sheet)).map_err(|refusal| self.refuse(file, refusal))
            }
            _ => self.parse(file, |bytes| {
                let image = png::decode(bytes)?;
                let whole =
                    Sheet { frames: vec![SheetFrame::whole(image.area(), DEFAULT_DURATION)], ..Sheet::default() };
                let sheet = entry.frame_size.map_or(Ok(whole), |size| Sheet::grid(image.area(), size))?;
                Ok((image, sheet))
            }),
        }
    }

    fn picture(&mut self, entry: &Entry) -> Result<(Picture, Sheet)> {
        let (image, sheet) = self.image(entry)?;
        Ok((self.in_console_colors(entry, &image)?, sheet))
    }

    fn in_console_colors(&mut self, entry: &Entry, image: &Image) -> Result<Picture> {
        let transparent = if let Some(Transparent::Color(color)) = entry.transparent { Some(color) } else { None };
        // The palettes of a manifest are in the NES's colours.
        let reference = (self.target == Target::Nes || entry.palette.is_some()).then_some(&self.reference);
        let picture =
            Picture::new(image, reference, transparent).map_err(|refusal| self.refuse_picture(entry, refusal))?;
        if let Some((first, second, code)) = picture.merged {
            let (file, first, second) = (entry.file.path.display(), hex(first), hex(second));
            let message = format!("{file}: {first} and {second} both become the NES's ${code:02X}");
            let hint = "change one of them, or name your editor's table of NES colours: `colors` under `[art]`";
            self.said.push(Diagnostic::warning(COLORS_MERGED, message).at(self.span(entry.file.span)).hint(hint));
        }
        Ok(picture)
    }

    fn session<T>(&mut self, file: &File, read: impl FnOnce(&Session) -> image::Result<T>) -> Result<T> {
        self.parse(file, |bytes| read(&Session::parse(&decode(bytes))?))
    }

    fn parse<T>(&mut self, file: &File, parse: impl FnOnce(&[u8]) -> image::Result<T>) -> Result<T> {
        let path = locate(Path::new(""), &file.path.to_string_lossy()).unwrap_or(file.path.clone());
        let unreadable =
            |error| Refusal::new(DAMAGED, format!("cannot read it: {error}"), "paths start at the manifest's folder");
        self.inputs.remember(&path);
        let bytes = self.inputs.bytes(&path).map_err(unreadable);
        bytes.and_then(|bytes| parse(&bytes)).map_err(|refusal| self.refuse(file, refusal))
    }

    fn span(&self, span: Span) -> Span {
        Span { file: self.text, ..span }
    }

    fn refuse(&self, file: &File, Refusal { code, message, hint, .. }: Refusal) -> Diagnostic {
        Diagnostic::error(code, format!("{}: {message}", file.path.display())).at(self.span(file.span)).hint(hint)
    }

    /// Also writes a copy of the picture with the faults marked. It is read again, so that none need be kept.
    fn refuse_picture(&mut self, entry: &Entry, mut refusal: Refusal) -> Diagnostic {
        let marks = std::mem::take(&mut refusal.marks);
        let fault = self.refuse(&entry.file, refusal);
        let Some(Ok((image, _))) = (!marks.is_empty()).then(|| self.image(entry)) else { return fault };
        let stem = entry.file.path.file_stem().unwrap_or_default().to_string_lossy();
        let path = self.manifest.build_folder().join(format!("{}-{stem}.marked.png", entry.name.text));
        let Ok(bytes) = png::encode(&image.marked(&marks), MARK) else { return fault };
        match outputs::write_all(&[Output::new(&path, bytes)], self.inputs.paths()) {
            Ok(()) => fault.hint(format!("see the marks in {}", path.display())),
            Err(failure) => fault.hint(format!("there is no marked copy: {}", failure.message)),
        }
    }
}

fn bank(entry: &Entry, session: &Session) -> image::Result<usize> {
    entry.bank.map_or_else(|| session.bank(), Ok)
}
