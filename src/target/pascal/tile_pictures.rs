//! What the unit `Sprites` knows of the frames that it draws with background tiles.

use super::sheets::column;
use super::text::{array, list};
use crate::assets::tile_sprites::TilePicture;
use crate::assets::{BackEnds, SpriteSheet};
use indexmap::IndexSet;

pub fn are_used(sheets: &[SpriteSheet]) -> bool {
    sheets.iter().any(|sheet| !sheet.pictures.is_empty())
}

/// The tables for `tiles.inc`. Picture 0 is empty.
pub fn tables(sheets: &[SpriteSheet]) -> String {
    let empty = TilePicture::default();
    let mut pictures = IndexSet::from([&empty]);
    let (mut of_frames, mut of_steps) = (vec![[0; 4]], vec![0]);
    for sheet in sheets {
        let own = (0..sheet.poses.len()).map(|pose| sheet.pictures.get(pose));
        of_frames.extend(own.map(|own| own.map_or([0; 4], |own| own.each_ref().map(|it| pictures.insert_full(it).0))));
        let bits = match sheet.back_ends {
            BackEnds::Hardware => 1,
            BackEnds::Tiles => 2,
            BackEnds::HardwareFirst => 3,
            BackEnds::TilesFirst => 7,
        };
        of_steps.extend(sheet.clips.iter().flat_map(|clip| &clip.steps).map(|_| bits));
    }
    let flips = if of_frames.iter().all(|four| *four == [four[0]; 4]) { 0 } else { 3 };
    let of_flips = list((0..=flips).map(|flip| list(of_frames.iter().map(|four| four[flip]))));

    let (pictures, mut cells) = (Vec::from_iter(pictures), vec![0]);
    let starts = pictures.iter().map(|picture| {
        cells.extend(&picture.tiles);
        cells.len() - picture.tiles.len() - usize::from(picture.tiles.is_empty())
    });
    let starts: Vec<_> = starts.collect();
    [
        format!("\ntype\n  TPicture = 0..{};\n  TCellNumber = 0..{};\n", pictures.len() - 1, cells.len() - 1),
        format!(
            "\nconst\n  BakedFlips = {flips};\n  FramePictures: array[0..{flips}, TFrame] of TPicture = {of_flips};\n"
        ),
        array("StepBackEnds", "byte", &of_steps),
        // With half a tile added, rounding down finds the nearest place.
        column("PictureLefts", "smallint", &pictures, |picture| picture.corner.0 + 4),
        column("PictureTops", "smallint", &pictures, |picture| picture.corner.1 + 4),
        column("PictureColumns", "byte", &pictures, |picture| picture.columns),
        column("PictureRows", "byte", &pictures, |picture| picture.tiles.len() / picture.columns.max(1)),
        column("PicturePalettes", "byte", &pictures, |picture| picture.palette),
        array("FirstCells", "TCellNumber", &starts),
        array("Cells", "TCell", &cells),
    ]
    .concat()
}
