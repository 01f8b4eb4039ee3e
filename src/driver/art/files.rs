//! Reading an entry's files, and saying what is wrong with them.

use super::{COLORS_MERGED, Loader, Result};
use crate::assets::aseprite_json::SheetFile;
use crate::assets::colors::{Picture, hex};
use crate::assets::image::{self, DAMAGED, Image, Refusal};
use crate::assets::nexxt::Session;
use crate::assets::sheet::{DEFAULT_DURATION, Sheet, SheetFrame};
use crate::assets::{aseprite, misnamed, png};
use crate::diag::Diagnostic;
use crate::driver::inputs::{decode, locate};
use crate::driver::manifest::{Entry, File, Format, Transparent};
use crate::driver::outputs::{self, MARK, Output};
use crate::target::Target;
use std::path::Path;

impl Loader<'_> {
    pub(super) fn picture(&mut self, entry: &Entry) -> Result<(Picture, Sheet)> {
        let (image, sheet) = self.image(entry)?;
        Ok((self.in_console_colors(entry, &image)?, sheet))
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

    pub(super) fn in_console_colors(&mut self, entry: &Entry, image: &Image) -> Result<Picture> {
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

    pub(super) fn session<T>(&mut self, file: &File, read: impl FnOnce(&Session) -> image::Result<T>) -> Result<T> {
        self.parse(file, |bytes| read(&Session::parse(&decode(bytes))?))
    }

    pub(super) fn parse<T>(&mut self, file: &File, parse: impl FnOnce(&[u8]) -> image::Result<T>) -> Result<T> {
        let path = locate(Path::new(""), &file.path.to_string_lossy()).unwrap_or(file.path.clone());
        let unreadable =
            |error| Refusal::new(DAMAGED, format!("cannot read it: {error}"), "paths start at the manifest's folder");
        self.inputs.remember(&path);
        let bytes = self.inputs.bytes(&path).map_err(unreadable);
        let parsed = bytes.and_then(|bytes| parse(&bytes).map_err(|refusal| misnamed::explain(&bytes, refusal)));
        parsed.map_err(|refusal| self.refuse(file, refusal))
    }

    pub(super) fn refuse(&self, file: &File, Refusal { code, message, hint, .. }: Refusal) -> Diagnostic {
        Diagnostic::error(code, format!("{}: {message}", file.path.display())).at(self.span(file.span)).hint(hint)
    }

    /// Also writes a copy of the picture with the faults marked. It is read again, so that none need be kept.
    pub(super) fn refuse_picture(&mut self, entry: &Entry, mut refusal: Refusal) -> Diagnostic {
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
