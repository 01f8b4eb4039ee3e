//! What the unit `Sprites` knows of a project's sheets on any console: animations, boxes and baked variants.
//!
//! Frames are the poses of all sheets in turn, and steps are those of all animations. Number 0 of each is empty.

use super::text::{array, named};
use super::tile_pictures;
use crate::assets::{Art, CollisionBox, Component, Pose, SpriteSheet};
use indexmap::IndexMap;
use std::ops::RangeInclusive;

const BOX_BIAS: i32 = 128;

/// The members that a sheet gives to `TAnimation`.
pub fn animation_names(sheet: &SpriteSheet) -> impl Iterator<Item = String> {
    sheet.clips.iter().map(|clip| named(&format!("{}_{}", sheet.name, clip.name), ""))
}

/// The names that switch on the standard units' code for sprites that are made of tiles.
pub fn defines(art: &Art) -> impl Iterator<Item = String> {
    let tiles = tile_pictures::are_used(&art.sheets);
    let names = [("NESPC_TILE_SPRITES", tiles), ("NESPC_SPRITES_ON_MAPS", tiles && !art.maps.maps.is_empty())];
    names.into_iter().filter(|(_, holds)| *holds).map(|(name, _)| name.into())
}

/// The pose of each frame.
pub fn frames(sheets: &[SpriteSheet]) -> impl Iterator<Item = &Pose> {
    const NO_BOX: CollisionBox = CollisionBox { x: 0, y: 0, width: 0, height: 0 };
    static EMPTY: Pose = Pose { components: Vec::new(), hit_box: NO_BOX, outline: NO_BOX };
    [&EMPTY].into_iter().chain(sheets.iter().flat_map(|sheet| &sheet.poses))
}

#[derive(Default)]
struct Step {
    frame: usize,
    duration: u8,
    /// 0 where the animation ends.
    next: usize,
    animation: usize,
}

/// The file's name and text.
pub fn include(sheets: &[SpriteSheet]) -> (&'static str, String) {
    let (mut steps, mut spans, mut first_frame) = (vec![Step::default()], vec![0..=0], 1);
    let mut variants = String::new();
    for sheet in sheets {
        let first_step = steps.len();
        for clip in &sheet.clips {
            let (first, last) = (steps.len(), steps.len() + clip.steps.len() - 1);
            let again = if clip.looping { first } else { 0 };
            steps.extend((first..).zip(&clip.steps).map(|(step, &(pose, duration))| Step {
                frame: first_frame + pose,
                duration,
                next: if step < last { step + 1 } else { again },
                animation: spans.len(),
            }));
            spans.push(first..=last);
        }
        variants.extend((sheet.baking.count() > 1).then(|| nearest_variant(sheet, first_step..=steps.len() - 1)));
        first_frame += sheet.poses.len();
    }

    let most_variants = sheets.iter().map(|sheet| sheet.baking.count()).max().unwrap_or(1);
    let mut text = format!(
        "type\n  TFrame = 0..{};\n  TStep = 0..{};\n  TVariant = 0..{};\n\nconst\n",
        first_frame - 1,
        steps.len() - 1,
        most_variants - 1
    );
    text += &column("FirstSteps", "TStep", &spans, |span| *span.start());
    text += &column("LastSteps", "TStep", &spans, |span| *span.end());
    text += &column("StepFrames", "TFrame", &steps, |step| step.frame);
    text += &column("Durations", "byte", &steps, |step| step.duration);
    text += &column("NextSteps", "TStep", &steps, |step| step.next);
    text += &column("StepAnimations", "0..ord(high(TAnimation))", &steps, |step| step.animation);
    text += &boxes(&frames(sheets).collect::<Vec<_>>());
    text.extend(tile_pictures::are_used(sheets).then(|| tile_pictures::tables(sheets)));
    let case = if variants.is_empty() { variants } else { format!("  case Step of\n{variants}  end;\n") };
    text += "\nfunction NearestVariant(Step: TStep; Angle: byte; Scale: word): TVariant; inline;\n";
    ("sheet_tables.inc", text + &format!("begin\n  Result := 0;\n{case}end;\n"))
}

/// The tables of hardware sprites that any console has, and their rows.
pub fn part_tables(
    poses: &[&Pose],
    side: fn(&Component) -> i32,
    palette: fn(&Component) -> u8,
) -> (String, Vec<Component>) {
    let mut parts = vec![Component { x: 0, y: 0, tile: 0, attributes: 0 }];
    let mut starts = IndexMap::new();
    for Pose { components, .. } in poses {
        starts.entry(components).or_insert_with(|| {
            parts.extend(components);
            parts.len() - 1 - components.len()
        });
    }
    // Stepping past the last part must stay in range.
    parts.rotate_left(1);
    let mut text = format!("type\n  TPartNumber = 0..{};\n\nconst\n", parts.len() - 1);
    let reach =
        parts.iter().flat_map(|part| [part.x, part.y].map(|at| i32::from(at).abs() + side(part))).max().unwrap_or(0);
    text += &format!("  PartReach = {reach};\n");
    text += &column("FirstParts", "TPartNumber", poses, |pose| starts[&pose.components]);
    text += &column("PartCounts", "byte", poses, |pose| pose.components.len());
    text += &column("MainPalettes", "byte", poses, |pose| pose.components.first().map_or(0, palette));
    text += &column("PartLefts", "shortint", &parts, |part| part.x);
    text += &column("PartTops", "shortint", &parts, |part| part.y);
    text += &column("PartTiles", "byte", &parts, |part| part.tile);
    (text, parts)
}

/// A table with one thing about each row.
pub fn column<Row, Cell: std::fmt::Display>(
    name: &str,
    element: &str,
    rows: &[Row],
    cell: impl Fn(&Row) -> Cell,
) -> String {
    array(name, element, &rows.iter().map(cell).collect::<Vec<_>>())
}

/// Where each hit box starts, with and without a flip, and how far any of them reaches.
fn edges(poses: &[&Pose], axis: &str, name: &str, span: fn(CollisionBox) -> (i8, u8)) -> String {
    let spans = poses.iter().map(|pose| span(pose.hit_box));
    let starts: Vec<_> = spans.map(|(start, size)| [i32::from(start), -i32::from(start) - i32::from(size)]).collect();
    let reach = starts.iter().flatten().map(|start| -start).max().unwrap_or(0);
    format!("  BoxReach{axis} = {reach};\n")
        + &column(&format!("Box{name}"), "byte", &starts, |both| both[0] + BOX_BIAS)
        + &column(&format!("Flipped{name}"), "byte", &starts, |both| both[1] + BOX_BIAS)
}

fn boxes(poses: &[&Pose]) -> String {
    [
        format!("  BoxBias = {BOX_BIAS};\n"),
        edges(poses, "X", "Lefts", |area| (area.x, area.width)),
        edges(poses, "Y", "Tops", |area| (area.y, area.height)),
        column("BoxWidths", "byte", poses, |pose| pose.hit_box.width),
        column("BoxHeights", "byte", poses, |pose| pose.hit_box.height),
        column("Widths", "byte", poses, |pose| pose.outline.width),
        column("Heights", "byte", poses, |pose| pose.outline.height),
    ]
    .concat()
}

/// An arm of `NearestVariant`.
fn nearest_variant(sheet: &SpriteSheet, steps: RangeInclusive<usize>) -> String {
    let rotations = sheet.baking.rotations;
    let mut scales: Vec<_> = sheet.baking.scales.iter().zip((0..).step_by(rotations)).collect();
    scales.sort();
    let mut text = format!("    {}..{}:\n    begin\n      ", steps.start(), steps.end());
    for pair in scales.windows(2) {
        text += &format!("if Scale < {} then Result := {} else ", (pair[0].0 + pair[1].0).div_ceil(2), pair[0].1);
    }
    text += &format!("Result := {};\n", scales[scales.len() - 1].1);
    text + &format!("      inc(Result, byte(Angle + {}) div {});\n    end;\n", 128 / rotations, 256 / rotations)
}
