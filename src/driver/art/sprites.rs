//! Loading a sprite's frames and animations.

use super::{Loader, Materials, Result};
use crate::assets::colors::{CLEAR, hex};
use crate::assets::image::{MAX_PIXELS, MISMATCH, Refusal, TOO_LARGE};
use crate::assets::nexxt::Metasprites;
use crate::assets::sheet::Sequence;
use crate::assets::sprites::{Drawing, Figure};
use crate::driver::manifest::{Entry, Format, Transparent};

impl Loader<'_> {
    /// `dots` counts the opaque pixels of all figures, since they are kept until the last is read.
    pub(super) fn figure(&mut self, entry: &Entry, dots: &mut u64) -> Result<Figure> {
        let mut exact = Vec::new();
        let (drawings, mut sequences) = match entry.format {
            Format::Session | Format::Metasprites => self.metasprites(entry)?,
            _ => self.sheet(entry, &mut exact)?,
        };
        *dots += drawings.iter().map(|drawing| drawing.size() as u64).sum::<u64>();
        if *dots > MAX_PIXELS {
            let message = format!("it brings the project's sprites to over {MAX_PIXELS} opaque pixels");
            return Err(
                self.refuse(&entry.file, Refusal::new(TOO_LARGE, message, "leave out what the game does not show"))
            );
        }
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
}
