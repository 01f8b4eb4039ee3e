//! The two include files that give the unit `World` a project's maps.

use super::art::{array, colors, list, named};
use super::units;
use crate::assets::maps::{Block, MapObject, Maps};
use indexmap::IndexSet;

pub const UNIT_FILE: &str = "world.pas";
pub const NAMES_FILE: &str = "map_names.inc";
const DATA_FILE: &str = "map_data.inc";
/// What `World` draws at once, and so may read of a smaller map.
const WINDOW: (usize, usize) = (18, 15);
/// More blocks than this are read in a slower way, which lets them leave the fixed bank.
const FIXED_BLOCKS: usize = 8192;

/// Each file's name and text.
pub fn includes(maps: &Maps) -> [(&'static str, String); 2] {
    let types = enumerations(maps).map(|(name, members)| format!("  {name} = {};\n", list(members))).concat();
    let objects = maps.maps.iter().map(|map| map.objects.len()).max().unwrap_or(0);
    let limits = format!("  MaxChanges = {};\n  MaxMapObjects = {objects};\n", maps.changes);
    [(NAMES_FILE, format!("const\n{limits}\ntype\n{types}")), (DATA_FILE, data(maps))]
}

/// A name that stands twice, or that the unit has for something else.
pub fn clashing_name(maps: &Maps) -> Option<String> {
    let (_, unit) = units::file(UNIT_FILE)?;
    let mut taken: IndexSet<_> = unit.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase).collect();
    enumerations(maps).into_iter().flat_map(|(_, members)| members).find(|name| !taken.insert(name.to_lowercase()))
}

fn enumerations(maps: &Maps) -> [(&'static str, Vec<String>); 3] {
    [
        ("TMap", maps.maps.iter().map(|map| named(&map.name, "Map")).collect()),
        ("TTerrain", ["plain"].into_iter().chain(maps.terrains.iter()).map(|name| named(name, "Terrain")).collect()),
        ("TObjectKind", ["no"].into_iter().chain(maps.kinds.iter()).map(|name| named(name, "Kind")).collect()),
    ]
}

fn data(maps: &Maps) -> String {
    let [_, (_, terrains), (_, kinds)] = enumerations(maps);
    let of_blocks =
        |name, field: &dyn Fn(&Block) -> u8| array(name, "byte", &maps.blocks.iter().map(field).collect::<Vec<_>>());
    let is_coarse = maps.blocks.iter().all(|block| matches!(block.solid, 0 | 0b1111));
    let mut text = format!("const\n  SolidGrain = {};\n", if is_coarse { 16 } else { 8 });
    for (quarter, name) in
        ["TopLeftTiles", "TopRightTiles", "BottomLeftTiles", "BottomRightTiles"].into_iter().enumerate()
    {
        text += &of_blocks(name, &|block| block.tiles[quarter]);
    }
    text += &of_blocks("BlockAttributes", &|block| 0x55 * block.palette);
    text += &of_blocks("SolidQuarters", &|block| block.solid);
    let of_terrain: Vec<_> = maps.blocks.iter().map(|block| &terrains[usize::from(block.terrain)]).collect();
    text += &array("BlockTerrains", "TTerrain", &of_terrain);

    if maps.maps.iter().map(|map| map.blocks.len()).sum::<usize>() > FIXED_BLOCKS {
        text += "{$ifndef NROM} {$ifndef CNROM} {$define LARGE_MAPS} {$endif} {$endif}\n";
    }

    let (mut infos, mut objects) = (Vec::new(), Vec::new());
    for (number, map) in maps.maps.iter().enumerate() {
        let (rows, width) = (map.blocks.len() / map.columns, map.columns.max(WINDOW.0));
        let padded = map.blocks.chunks(map.columns).chain(std::iter::repeat(&[][..])).take(rows.max(WINDOW.1));
        let padded = padded.map(|row| row.iter().copied().chain(std::iter::repeat(0)).take(width).collect::<Vec<_>>());
        text += &array(&format!("Blocks_{number}"), "byte", &padded.flatten().collect::<Vec<_>>());
        let starts: Vec<_> = (0..rows.max(WINDOW.1)).map(|row| format!("@Blocks_{number}[{}]", width * row)).collect();
        text += &array(&format!("Rows_{number}"), "PRow", &starts);
        infos.push(format!(
            "(LastColumn: {}; LastRow: {}; Rows: @Rows_{number}[0]; FirstObject: {}; Objects: {})",
            map.columns - 1,
            rows - 1,
            objects.len(),
            map.objects.len()
        ));
        objects.extend(&map.objects);
    }
    // An array cannot be empty.
    let none = MapObject { kind: 0, place: Default::default(), value: 0 };
    objects.extend(objects.is_empty().then_some(&none));
    let objects = objects.into_iter().map(|MapObject { kind, place, value }| {
        let (kind, x, y) = (&kinds[usize::from(*kind)], place.x, place.y);
        format!("(Kind: {kind}; X: {x}; Y: {y}; Width: {}; Height: {}; Value: {value})", place.width, place.height)
    });
    text += &array("MapObjects", "TMapObject", &objects.collect::<Vec<_>>());
    let samples =
        maps.maps.iter().map(|map| list((0..=255).take(terrains.len()).map(|it| map.samples.get(&it).unwrap_or(&0))));
    text += &format!("  TerrainBlocks: array[TMap, TTerrain] of TBlock = {};\n", list(samples));
    text += &format!(
        "  MapPalettes: array[TMap] of TPalette = {};\n",
        list(maps.maps.iter().map(|map| colors(&map.palettes)))
    );
    text + &format!("  Maps: array[TMap] of TMapInfo = {};\n", list(infos))
}
