//! Finding a project, and turning its manifest and a command line into the options of a build.

use super::Outcome;
use super::inputs::{Inputs, decode};
use super::manifest::{FILE_NAME, Manifest};
use super::options::{Emit, Options};
use crate::diag::{Diagnostic, SourceFile, Sources};
use crate::target::Target;
use clap::Arg;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use std::path::{Path, PathBuf};

const NO_PROJECT: u16 = 6034;

/// The compiler's options, with a project's folder in place of the source.
#[derive(Clone, Debug)]
pub struct Request {
    pub options: Options,
    matches: ArgMatches,
}

impl Args for Request {
    fn augment_args(command: Command) -> Command {
        let help = "The project's folder, or a Pascal file that needs no manifest";
        Options::augment_args(command)
            .mut_arg("source", |source| source.index(1).required(false).default_value(".").value_name("DIR").help(help))
            .mut_arg("linked", |linked| linked.index(2))
            .mut_arg("output", |output| output.help("The file to write [default: build/NAME.nes or .sfc]"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Request {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { options: Options::from_arg_matches(matches)?, matches: matches.clone() })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl Request {
    /// Hides `--emit`, for a command that plays what it builds.
    pub fn only_rom(emit: Arg) -> Arg {
        emit.hide(true).value_parser(PossibleValuesParser::new(["rom"]).map(|_| Emit::Rom))
    }

    /// The command line wins over the manifest, and adds to its lists.
    pub fn options(&self) -> Result<Options, Box<Outcome>> {
        let place = &self.options.source;
        if place.is_file() && !place.ends_with(FILE_NAME) {
            return Ok(self.options.clone());
        }
        let (mut inputs, mut sources) = (Inputs::default(), Sources::new());
        let merged = read(place, &mut inputs, &mut sources).map(|manifest| self.merged(manifest));
        merged.map_err(|fault| Box::new(Outcome::failed(fault, sources, &inputs)))
    }

    fn merged(&self, mut manifest: Manifest) -> Options {
        let mut options = self.options.clone();
        let is_given = |name| self.matches.value_source(name) == Some(ValueSource::CommandLine);
        if !is_given("target") {
            options.target = manifest.target;
        }
        if let Some(own) = manifest.mirroring.as_ref().filter(|_| !is_given("mirroring")) {
            options.mirroring.clone_from(own);
        }
        options.mapper =
            options.mapper.or(manifest.mappers.iter().find(|name| options.target.has_mapper(name)).cloned());
        if options.target == Target::Snes {
            manifest.enrich();
        }
        options.chr_ram |= manifest.chr_ram;
        options.source.clone_from(&manifest.source);
        options.linked.splice(..0, manifest.linked.iter().cloned());
        options.search.extend(manifest.search.iter().cloned().chain(manifest.source.parent().map(PathBuf::from)));
        options.defines.extend(manifest.defines.iter().cloned());
        options.config = options.config.or(manifest.config.clone());

        // The paths of these options start at the source's folder, and the manifest's do not.
        let whole = |path: &PathBuf| std::path::absolute(path).unwrap_or(path.clone());
        let (assets, raw) = (&mut options.assets, &manifest.raw);
        assets.metasprite.splice(..0, raw.metasprite.iter().map(whole));
        let paths = [
            (&mut assets.chr, &raw.chr),
            (&mut assets.nametable, &raw.nametable),
            (&mut assets.nametable_tiles, &raw.nametable_tiles),
            (&mut assets.nametable_attributes, &raw.nametable_attributes),
            (&mut assets.collision_map, &raw.collision_map),
        ];
        paths.into_iter().for_each(|(given, own)| *given = given.take().or(own.as_ref().map(whole)));

        let extension = options.output_path().extension().unwrap_or_default().to_owned();
        options.output.get_or_insert(manifest.build_folder().join(&manifest.name).with_added_extension(extension));
        Options { manifest: Some(manifest.into()), ..options }
    }
}

fn read(place: &Path, inputs: &mut Inputs, sources: &mut Sources) -> Result<Manifest, Diagnostic> {
    let root = find_root(place).ok_or_else(|| {
        let message = match place.is_dir() {
            true => format!("there is no {FILE_NAME} in `{}` or above it", place.display()),
            false => format!("there is no folder or file `{}`", place.display()),
        };
        Diagnostic::error(NO_PROJECT, message).hint("name a project's folder, or make one with `nespc new NAME`")
    })?;
    let path = root.join(FILE_NAME);
    let file = sources.push(SourceFile::new(path.display().to_string(), decode(&inputs.required(&path)?)));
    Manifest::parse(&root, &sources[file].text)
}

/// The nearest folder with a manifest, as a short path, since messages show it.
fn find_root(place: &Path) -> Option<PathBuf> {
    let folder = if place.is_file() { place.parent()? } else { place };
    let depth = place.canonicalize().ok()?.components().count();
    let start = PathBuf::from(folder.strip_prefix(".").unwrap_or(folder));
    let folders = std::iter::successors(Some(start), |folder| Some(folder.join("..")));
    folders.take(depth).find(|folder| folder.join(FILE_NAME).is_file())
}
