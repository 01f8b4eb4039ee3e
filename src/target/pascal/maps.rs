//! The two include files that give the unit `World` a project's maps.

use super::art::colors;
use super::text::{array, list, named};
use super::units;
use crate::assets::maps::{Block, Map, MapObject, Maps};
use crate::target::Target;
use indexmap::IndexSet;

pub const UNIT_FILE: &str = "world.pas";
pub const NAMES_FILE: &str = "map_names.inc";
const DATA_FILE: &str = "map_data.inc";
/// What `World` draws at once, and so may read of a smaller map.
const WINDOW: (usize, usize) = (18, 16);
/// Two pieces of the maps fit in a bank, with the code that reads them.
const PIECE_BLOCKS: usize = 0x1E00;

/// Each piece has routines of its own, which the compiler keeps in its bank. So a row or a column takes one far call.
const READERS: &str = "
procedure ReadRow_#(Start: word);
var
  Place: byte;
begin
  for Place := 0 to WindowColumns - 1 do Strip[Place] := Piece_#[Start + Place];
end;

procedure ReadColumn_#(Start: word; Place, Count: byte);
begin
  repeat
    Strip[Place] := Piece_#[Start];
    inc(Start, Stride);
    inc(Place);
    if Place = WindowRows then Place := 0;
    dec(Count);
  until Count = 0;
end;
";
/// The heading of each routine that chooses among the pieces, and what it does for one.
const CHOOSERS: [(&str, &str); 3] = [
    ("procedure ReadRow(Piece: byte; Start: word)", "ReadRow_#(Start)"),
    ("procedure ReadColumn(Piece: byte; Start: word; Place, Count: byte)", "ReadColumn_#(Start, Place, Count)"),
    ("function ReadBlock(Piece: byte; Start: word): TBlock", "Result := Piece_#[Start]"),
];

/// Each file's name and text.
pub fn includes(maps: &Maps, target: Target) -> [(&'static str, String); 2] {
    let types = enumerations(maps).map(|(name, members)| format!("  {name} = {};\n", list(members))).concat();
    let objects = maps.maps.iter().map(|map| map.objects.len()).max().unwrap_or(0);
    let limits = format!("  MaxChanges = {};\n  MaxMapObjects = {objects};\n", maps.changes);
    [(NAMES_FILE, format!("const\n{limits}\ntype\n{types}")), (DATA_FILE, data(maps, target))]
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

fn data(maps: &Maps, target: Target) -> String {
    let [_, (_, terrains), (_, kinds)] = enumerations(maps);
    let of_blocks = |name: &str, field: &dyn Fn(&Block) -> u8| {
        array(name, "byte", &maps.blocks.iter().map(field).collect::<Vec<_>>())
    };
    let is_coarse = maps.blocks.iter().all(|block| matches!(block.solid, 0 | 0b1111));
    let mut text = format!("const\n  SolidGrain = {};\n", if is_coarse { 16 } else { 8 });
    for (quarter, name) in ["top_left", "top_right", "bottom_left", "bottom_right"].into_iter().enumerate() {
        let tiles: Vec<_> = maps.blocks.iter().map(|block| block.tiles[quarter]).collect();
        text += &match target {
            Target::Nes => {
                array(&named(name, "Tiles"), "byte", &tiles) + &format!("    public name 'nes_{name}_tiles';\n")
            }
            Target::Snes => array(&named(name, "Tiles"), "word", &tiles),
        };
    }
    if target == Target::Nes {
        text += &of_blocks("BlockAttributes", &|block| 0x55 * block.palette);
        text += "    public name 'nes_block_attributes';\n";
    }
    text += &of_blocks("SolidQuarters", &|block| block.solid);
    let of_terrain: Vec<_> = maps.blocks.iter().map(|block| &terrains[usize::from(block.terrain)]).collect();
    text += &array("BlockTerrains", "TTerrain", &of_terrain);

    let (mut infos, mut objects, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
    for (number, map) in maps.maps.iter().enumerate() {
        text += &array(&format!("Rows_{number}"), "TRow", &add_rows(map, &mut pieces));
        infos.push(format!(
            "(LastColumn: {}; LastRow: {}; Rows: @Rows_{number}[0]; FirstObject: {}; Objects: {})",
            map.columns - 1,
            map.rows() - 1,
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
    text += &format!("  Maps: array[TMap] of TMapInfo = {};\n", list(infos));
    text + &pieces_and_readers(&pieces)
}

/// Gives each row's `TRow`. A map starts a new piece unless all of it fits, so that a column meets two at most.
fn add_rows(map: &Map, pieces: &mut Vec<Vec<u8>>) -> Vec<String> {
    let width = map.columns.max(WINDOW.0);
    let mut rows: Vec<_> = map.blocks.chunks(map.columns).map(<[u8]>::to_vec).collect();
    rows.resize(rows.len().max(WINDOW.1), Vec::new());
    rows.iter_mut().for_each(|row| row.resize(width, 0));
    let mut records = Vec::new();
    for part in rows.chunks(PIECE_BLOCKS / width) {
        if pieces.last().is_none_or(|piece| piece.len() + width * part.len() > PIECE_BLOCKS) {
            pieces.push(Vec::new());
        }
        let piece = pieces.len() - 1;
        for (done, row) in part.iter().enumerate() {
            records.push(format!("(Piece: {piece}; Start: {}; Rest: {})", pieces[piece].len(), part.len() - done));
            pieces[piece].extend(row);
        }
    }
    records
}

fn pieces_and_readers(pieces: &[Vec<u8>]) -> String {
    let of = |piece: usize, text: &str| text.replace('#', &piece.to_string());
    let mut text: String = (0..).zip(pieces).map(|(at, blocks)| array(&of(at, "Piece_#"), "TBlock", blocks)).collect();
    text.extend((0..pieces.len()).map(|piece| of(piece, READERS)));
    for (heading, statement) in CHOOSERS {
        let arms: String = (1..pieces.len()).map(|piece| format!("    {piece}: {};\n", of(piece, statement))).collect();
        let body = if arms.is_empty() {
            of(0, statement)
        } else {
            format!("case Piece of\n{arms}  else {} end", of(0, statement))
        };
        text += &format!("\n{heading}; inline;\nbegin\n  {body};\nend;\n");
    }
    text
}
