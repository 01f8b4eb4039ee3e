//! Flattening a Tiled map: its tile layers into one picture, with what is solid in it, and its objects into a list.

use super::{Layer, MAX_CELLS, Map, Object, Tile, Tileset, property};
use crate::assets::image::{Image, MISMATCH, Rect, Refusal, Result, Rgba, TOO_LARGE};
use crate::assets::maps::{BLOCK, Ground, Level, MAX_COLUMNS, MAX_OBJECTS, MAX_ROWS, MapObject, SCREEN_COLUMNS};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

const FLIP_HORIZONTAL: u32 = 1 << 31;
const FLIP_VERTICAL: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;
const NUMBER_BITS: u32 = (1 << 28) - 1;
const MAX_CLASSES: usize = 255;

/// A layer that is no group, with what its groups do to it.
struct Leaf<'a> {
    layer: &'a Layer,
    is_visible: bool,
    is_collision: bool,
    offset: (f64, f64),
    cells: Vec<(i32, i32, u32)>,
}

struct Tiles<'a> {
    map: &'a Map,
    /// Of each tile set that has one.
    images: &'a [Option<Image>],
    /// What the tile sets say of single tiles, by the map's numbers.
    notes: FxHashMap<u32, &'a Tile>,
}

/// `images` has the picture of each tile set.
pub fn flatten(map: &Map, images: &[Option<Image>]) -> Result<Level> {
    let side = tile_side(map)?;
    let mut leaves = Vec::new();
    collect(&map.layers, (true, false, (0.0, 0.0)), &mut leaves, &mut 0)?;
    let notes =
        map.tilesets.iter().flat_map(|set| set.tiles.iter().map(|tile| (set.firstgid.wrapping_add(tile.id), tile)));
    let tiles = Tiles { map, images, notes: notes.collect() };
    let area = area(map, &leaves, side)?;
    check_objects(&leaves, area)?;
    let samples = tiles.samples(&leaves)?;

    // The samples stand in rows below the map, so that they share its palettes.
    let (columns, rows) = (area.width / BLOCK, area.height / BLOCK);
    let (width, height) =
        (area.width as u32, (BLOCK * rows) as u32 + BLOCK as u32 * samples.len().div_ceil(columns as usize) as u32);
    let mut level = Level {
        image: Image::filled(width, height, map.backgroundcolor.as_deref().and_then(color).unwrap_or_default())?,
        ground: Image::filled(width / 8, height / 8, Ground::default())?,
        rows: rows as usize,
        classes: IndexSet::new(),
        samples: samples.keys().map(|class| class.to_string()).collect(),
        objects: Vec::new(),
    };
    for leaf in &leaves {
        for &(column, row, number) in &leaf.cells {
            let place = Rect::square(column * side - area.x, row * side - area.y, side);
            let at_cell = |cause| {
                let message = format!("column {column}, row {row} of the layer {:?} has {cause}", leaf.layer.name);
                Refusal::new(
                    MISMATCH,
                    message,
                    "draw tile layers from a tile set that is one picture, in the map's tile size",
                )
            };
            if !leaf.is_collision {
                tiles.paint(number, place, &mut level.image).map_err(at_cell)?;
            }
            tiles.mark(number, leaf.is_collision, place, &mut level);
        }
        for object in &leaf.layer.objects {
            let place = object_place(object, (leaf.offset.0 - f64::from(area.x), leaf.offset.1 - f64::from(area.y)))?;
            match leaf.is_collision {
                true => mark_solid(object, place, &mut level)?,
                false => level.objects.push(tiles.object(object, place)?),
            }
        }
    }
    let below = Rect { x: 0, y: area.height, ..level.image.area() };
    for (block, &number) in below.cells(BLOCK, BLOCK).zip(samples.values()) {
        for place in block.cells(side, side) {
            let of_class =
                |cause| Refusal::new(MISMATCH, format!("a tile with a class is {cause}"), "remove its class");
            tiles.paint(number, place, &mut level.image).map_err(of_class)?;
            tiles.mark(number, false, place, &mut level);
        }
    }
    level.objects.sort_by_key(|object| object.place.x);
    Ok(level)
}

fn tile_side(map: &Map) -> Result<i32> {
    match (&*map.orientation, map.tilewidth, map.tileheight) {
        ("orthogonal", 8, 8) => Ok(8),
        ("orthogonal", 16, 16) => Ok(16),
        (orientation, width, height) => {
            let message = format!("it is {orientation}, with tiles of {width} by {height} pixels");
            Err(Refusal::new(MISMATCH, message, "make it orthogonal, with tiles of 16 by 16 or 8 by 8"))
        }
    }
}

/// Leaves out hidden layers, apart from those for collision.
fn collect<'a>(
    layers: &'a [Layer],
    around: (bool, bool, (f64, f64)),
    leaves: &mut Vec<Leaf<'a>>,
    spent: &mut usize,
) -> Result<()> {
    for layer in layers {
        let names = [&layer.name, &layer.class].map(|name| name.trim().to_lowercase());
        let is_visible = around.0 && layer.visible != Some(false);
        let is_collision = around.1 || names.iter().any(|name| matches!(&**name, "collision" | "collisions"));
        let offset = (around.2.0 + layer.offsetx, around.2.1 + layer.offsety);
        collect(&layer.layers, (is_visible, is_collision, offset), leaves, spent)?;
        if !is_visible && !is_collision {
            continue;
        }
        if layer.kind == "imagelayer" || (layer.kind == "tilelayer" && offset != (0.0, 0.0)) {
            let message = format!("the layer {:?} is off the grid of tiles", layer.name);
            return Err(Refusal::new(MISMATCH, message, "hide image layers, and give tile layers no offset"));
        }
        leaves.push(Leaf { layer, is_visible, is_collision, offset, cells: layer.cells(spent)? });
    }
    Ok(())
}

/// In pixels: whole blocks, and at least as wide as the screen. An infinite map ends with its tiles.
fn area(map: &Map, leaves: &[Leaf], side: i32) -> Result<Rect> {
    let cells = leaves.iter().flat_map(|leaf| &leaf.cells).map(|&(column, row, _)| (column, row));
    let (width, height) = (map.width.min(1 << 20) as i32, map.height.min(1 << 20) as i32);
    let tiles = if map.infinite { Rect::around(cells).unwrap_or_default() } else { Rect { x: 0, y: 0, width, height } };
    let span = |start: i32, length: i32| {
        let first = (start * side).div_euclid(BLOCK);
        (first, ((start + length) * side + BLOCK - 1).div_euclid(BLOCK) - first)
    };
    let ((left, columns), (top, rows)) = (span(tiles.x, tiles.width), span(tiles.y, tiles.height));
    if columns > MAX_COLUMNS || rows > MAX_ROWS {
        let (most_across, most_down) = (BLOCK * MAX_COLUMNS, BLOCK * MAX_ROWS);
        let message = format!("it is larger than {most_across} by {most_down} pixels");
        return Err(Refusal::new(TOO_LARGE, message, "split it into several maps"));
    }
    Ok(Rect {
        x: BLOCK * left,
        y: BLOCK * top,
        width: BLOCK * columns.max(SCREEN_COLUMNS),
        height: BLOCK * rows.max(1),
    })
}

fn check_objects(leaves: &[Leaf], area: Rect) -> Result<()> {
    let objects =
        |is_collision| leaves.iter().filter(move |it| it.is_collision == is_collision).flat_map(|it| &it.layer.objects);
    let count = objects(false).count();
    if count > MAX_OBJECTS {
        let message = format!("it has {count} objects, and the limit is {MAX_OBJECTS}");
        return Err(Refusal::new(TOO_LARGE, message, "draw some as tiles with a class, or split the map"));
    }
    let cells = |length: Option<f64>, most: i32| length.unwrap_or(0.0).clamp(0.0, most.into()) / 8.0 + 1.0;
    let covered: f64 = objects(true).map(|it| cells(it.width, area.width) * cells(it.height, area.height)).sum();
    if covered > MAX_CELLS as f64 {
        let message = format!("its rectangles for collision cover more than {MAX_CELLS} cells");
        return Err(Refusal::new(TOO_LARGE, message, "delete those that lie on others"));
    }
    Ok(())
}

/// `#RRGGBB` or `#AARRGGBB`, and the `#` may be missing.
fn color(text: &str) -> Option<Rgba> {
    let [_, red, green, blue] = u32::from_str_radix(text.trim_start_matches('#'), 16).ok()?.to_be_bytes();
    Some([red, green, blue, 255])
}

fn object_place(object: &Object, (left, top): (f64, f64)) -> Result<Rect> {
    let (width, height) = (object.width.unwrap_or(0.0), object.height.unwrap_or(0.0));
    // A tile's position is its bottom left corner.
    let rise = if object.gid.is_some() || object.has_template_tile { height } else { 0.0 };
    let [x, y, width, height] = [left + object.x, top + object.y - rise, width, height].map(|it| it.round() as i32);
    if [x, y].iter().any(|it| i16::try_from(*it).is_err())
        || [width, height].iter().any(|it| !(0..1 << 15).contains(it))
    {
        return Err(Refusal::new(
            MISMATCH,
            format!("object {} lies far outside the map", object.id),
            "move it, or delete it",
        ));
    }
    Ok(Rect { x, y, width, height })
}

/// Marks the cells of 8 by 8 pixels whose centre the object covers.
fn mark_solid(object: &Object, place: Rect, level: &mut Level) -> Result<()> {
    if object.ellipse || object.polygon.is_some() || object.polyline.is_some() || object.rotation != 0.0 {
        let message = format!("object {} of a collision layer is no upright rectangle", object.id);
        return Err(Refusal::new(MISMATCH, message, "cover its shape with rectangles"));
    }
    let span = |start: i32, length: i32, limit: i32| ((start + 3) >> 3).max(0)..((start + length + 3) >> 3).min(limit);
    let ground = &mut level.ground;
    for y in span(place.y, place.height, 2 * level.rows as i32) {
        for x in span(place.x, place.width, ground.width) {
            ground.pixels[(y * ground.width + x) as usize].is_solid = true;
        }
    }
    Ok(())
}

impl Tiles<'_> {
    /// The index of a tile's set.
    fn set_of(&self, number: u32) -> Option<usize> {
        let earlier = self.map.tilesets.iter().enumerate().filter(|(_, set)| set.firstgid <= number & NUMBER_BITS);
        earlier.max_by_key(|(_, set)| set.firstgid).map(|(index, _)| index)
    }

    fn note(&self, number: u32) -> Option<&Tile> {
        self.notes.get(&(number & NUMBER_BITS)).copied()
    }

    /// The class that names a terrain. `solid` names none.
    fn class(&self, number: u32) -> Option<&str> {
        let class = self.note(number)?.class.trim();
        Some(class).filter(|class| !class.is_empty() && !class.eq_ignore_ascii_case("solid"))
    }

    /// The first tile of each class, in the sets that the map is drawn from. Objects and marks for collision are not.
    fn samples(&self, leaves: &[Leaf]) -> Result<IndexMap<&str, u32>> {
        let numbers = |leaf: &Leaf| leaf.cells.iter().map(|cell| cell.2 & NUMBER_BITS).collect::<IndexSet<_>>();
        let drawn: IndexSet<_> =
            leaves.iter().filter(|leaf| leaf.is_visible && !leaf.is_collision).flat_map(numbers).collect();
        let sets: IndexSet<_> = drawn.iter().filter_map(|&number| self.set_of(number)).collect();
        let objects =
            leaves.iter().flat_map(|leaf| &leaf.layer.objects).filter_map(|object| Some(object.gid? & NUMBER_BITS));
        let others: IndexSet<_> =
            leaves.iter().filter(|leaf| leaf.is_collision).flat_map(numbers).chain(objects).collect();
        let mut candidates: Vec<_> = self.notes.keys().copied().collect();
        candidates.sort();
        candidates.retain(|number| drawn.contains(number) || !others.contains(number));
        let mut samples = IndexMap::new();
        for number in
            candidates.into_iter().filter(|&number| self.set_of(number).is_some_and(|set| sets.contains(&set)))
        {
            if let Some(class) = self.class(number) {
                samples.entry(class).or_insert(number);
            }
        }
        if samples.len() > MAX_CLASSES {
            return Err(Refusal::new(
                TOO_LARGE,
                format!("its tiles have more than {MAX_CLASSES} classes"),
                "use fewer",
            ));
        }
        Ok(samples)
    }

    /// The error completes "the cell has".
    fn paint(&self, number: u32, place: Rect, canvas: &mut Image) -> std::result::Result<(), String> {
        let index = self.set_of(number).ok_or("a tile of no tile set")?;
        let Tileset { name, firstgid, tilewidth, tileheight, margin, spacing, transparentcolor, .. } =
            &self.map.tilesets[index];
        let (side, margin, spacing) = (place.width, i32::from(*margin), i32::from(*spacing));
        let fits = [*tilewidth, *tileheight] == [side as u16; 2];
        let image = self.images[index]
            .as_ref()
            .filter(|_| fits)
            .ok_or_else(|| format!("a tile of the unsuitable set {name:?}"))?;
        let [columns, rows] =
            [image.width, image.height].map(|length| ((length - margin + spacing) / (side + spacing)).max(0));
        let tile = ((number & NUMBER_BITS) - firstgid) as i32;
        if tile >= columns * rows {
            return Err(format!("tile {tile} of {name:?}, whose picture has only {}", columns * rows));
        }
        let [left, top] = [tile % columns, tile / columns].map(|step| margin + step * (side + spacing));
        let left_out = transparentcolor.as_deref().and_then(color);
        let flipped = |at: i32, flag: u32| if number & flag == 0 { at } else { side - 1 - at };
        if canvas.index((place.x, place.y)).is_none() {
            return Ok(());
        }
        for (x, y) in Rect::square(0, 0, side).points() {
            let (across, down) = (flipped(x, FLIP_HORIZONTAL), flipped(y, FLIP_VERTICAL));
            let (across, down) = if number & FLIP_DIAGONAL == 0 { (across, down) } else { (down, across) };
            let pixel = image.pixels[((top + down) * image.width + left + across) as usize];
            if pixel[3] > 0 && Some(pixel) != left_out {
                canvas.pixels[((place.y + y) * canvas.width + place.x + x) as usize] = pixel;
            }
        }
        Ok(())
    }

    /// On a collision layer, a tile is solid unless it has a class.
    fn mark(&self, number: u32, is_collision: bool, place: Rect, level: &mut Level) {
        let class = self.class(number).map(|class| level.classes.insert_full(class.into()).0);
        let is_solid = (is_collision && class.is_none()) || self.note(number).is_some_and(Tile::is_solid);
        for cell in place.cells(8, 8) {
            if let Some(index) = level.ground.index((cell.x >> 3, cell.y >> 3)) {
                let ground = &mut level.ground.pixels[index];
                *ground = Ground { is_solid: ground.is_solid || is_solid, class: class.or(ground.class) };
            }
        }
    }

    fn object(&self, object: &Object, place: Rect) -> Result<MapObject> {
        let tile = object.gid.and_then(|number| self.note(number));
        let names = [&*object.class, tile.map_or("", |tile| &tile.class), &object.name];
        let value = property(&object.properties, "value").or_else(|| property(&tile?.properties, "value"));
        let value =
            value.map_or(Some(0), |value| i16::try_from(value.as_i64().or(value.as_bool().map(i64::from))?).ok());
        let value = value.ok_or_else(|| {
            let message = format!("the `value` of object {} is no whole number from -32768 to 32767", object.id);
            Refusal::new(MISMATCH, message, "give the property the type int")
        })?;
        let kind = names.into_iter().map(str::trim).find(|name| !name.is_empty()).map(String::from);
        Ok(MapObject { kind, place, value })
    }
}

impl Tile {
    fn is_solid(&self) -> bool {
        let has_shape = self.objectgroup.as_ref().is_some_and(|shapes| !shapes.objects.is_empty());
        let said = property(&self.properties, "solid").and_then(|value| value.as_bool());
        said.unwrap_or(has_shape || self.class.trim().eq_ignore_ascii_case("solid"))
    }
}
