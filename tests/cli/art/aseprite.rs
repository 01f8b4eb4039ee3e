//! Aseprite's files and sheets.

use super::*;
use flate2::{Compression, read::ZlibEncoder};
use serde_json::json;
use std::io::Read;

const RGBA: i32 = 32;
const INDEXED: i32 = 8;
const VISIBLE: i32 = 1;
const GROUP: i32 = 1;
const TILEMAP: i32 = 2;
const DURATIONS: [i32; 3] = [50, 100, 17];

fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| (*value as u16).to_le_bytes()).collect()
}

fn longs(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    [words(&[text.len() as i32]), text.into()].concat()
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    ZlibEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

/// A file, a frame or a chunk: each starts with its size and its kind.
fn block(kind: i32, parts: &[Vec<u8>]) -> Vec<u8> {
    [longs(&[parts.concat().len() as i32 + 6]), words(&[kind]), parts.concat()].concat()
}

fn file(width: i32, height: i32, depth: i32, frames: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let header = [words(&[frames.len() as i32, width, height, depth]), longs(&[1]), vec![0; 110]].concat();
    let frames = frames.iter().zip(DURATIONS.iter().cycle());
    let frames = frames
        .map(|(chunks, duration)| block(0xF1FA, &[words(&[chunks.len() as i32, *duration, 0, 0, 0]), chunks.concat()]));
    block(0xA5E0, &[header, frames.flatten().collect()])
}

fn layer(flags: i32, kind: i32, level: i32, blend: i32) -> Vec<u8> {
    block(0x2004, &[words(&[flags, kind, level, 0, 0, blend, 255, 0]), string("ink"), longs(&[0])])
}

fn cel(layer: i32, (x, y): (i32, i32), z: i32, kind: i32, contents: &[Vec<u8>]) -> Vec<u8> {
    block(0x2005, &[words(&[layer, x, y]), vec![255], words(&[kind, z]), vec![0; 5], contents.concat()])
}

fn painted(layer: i32, corner: (i32, i32), z: i32, canvas: &Canvas) -> Vec<u8> {
    cel(layer, corner, z, 2, &[words(&[canvas.width as i32, canvas.height() as i32]), zlib(&canvas.rgba())])
}

fn slice(name: &str, keys: &[[i32; 7]]) -> Vec<u8> {
    block(0x2022, &[longs(&[keys.len() as i32, 2, 0]), string(name), longs(keys.as_flattened())])
}

fn frames() -> [Canvas; 3] {
    [1, 2, 3].map(|seed| Canvas::new(16, 16, |_, _| CLEAR).with(&figure(10, 12, &PALETTES[1], seed), (2, 3)))
}

fn hero() -> Vec<u8> {
    let tag = |name, from, to, direction, repeat| {
        [words(&[from, to]), vec![direction], words(&[repeat]), vec![0; 10], string(name)].concat()
    };
    let mut chunks: Vec<_> =
        frames().iter().map(|frame| vec![painted(0, (2, 3), 0, &frame.part(2, 3, 10, 12))]).collect();
    chunks[0].splice(
        ..0,
        [
            layer(VISIBLE, 0, 0, 0),
            block(0x2018, &[words(&[2, 0, 0, 0, 0]), tag("Walk left", 0, 2, 2, 0), tag("fall", 1, 2, 1, 2)]),
            slice("anchor", &[[0, 4, 10, 4, 4, 1, 5]]),
            slice("Hit box", &[[0, 1, 2, 3, 4, 0, 0], [2, 6, 7, 8, 9, 0, 0]]),
        ],
    );
    file(16, 16, RGBA, &chunks)
}

/// The same as `hero`, trimmed and exported.
fn hero_sheet(hash: bool) -> (Vec<u8>, String) {
    let area = |x, y, w, h| json!({ "x": x, "y": y, "w": w, "h": h });
    let frames = frames();
    let picture = Canvas::new(30, 12, |x, y| frames[x / 10].at(2 + x % 10, 3 + y));
    let list = (0..3).map(|number| {
        let frame = json!({ "frame": area(10 * number, 0, 10, 12), "rotated": false, "trimmed": true,
            "spriteSourceSize": area(2, 3, 10, 12), "sourceSize": { "w": 16, "h": 16 }, "duration": DURATIONS[number] });
        if hash { format!("\"hero {}.ase\": {frame}", 9 + number) } else { frame.to_string() }
    });
    let mut list: Vec<_> = list.collect();
    if hash {
        // As a tool that sorts keys would leave them: 10, 11, 9.
        list.sort();
    }
    let list = list.join(",\r\n");
    let meta = json!({ "image": if hash { "sheet.png" } else { "C:\\Art\\sheet.png" }, "size": { "w": 30, "h": 12 },
        "frameTags": [{ "name": "Walk left", "from": 0, "to": 2, "direction": "pingpong" },
            { "name": "fall", "from": 1, "to": 2, "direction": "reverse", "repeat": "2" }],
        "slices": [{ "name": "anchor", "keys": [{ "frame": 0, "bounds": area(4, 10, 4, 4), "pivot": { "x": 1, "y": 5 } }] },
            { "name": "Hit box", "keys": [{ "frame": 0, "bounds": area(1, 2, 3, 4) }, { "frame": 2, "bounds": area(6, 7, 8, 9) }] }] });
    let frames = if hash { format!("{{{list}}}") } else { format!("[{list}]") };
    (picture.png(), format!("\u{FEFF}{{\"frames\": {frames}, \"meta\": {meta}}}"))
}

#[test]
fn tags_durations_and_slices_are_the_same_from_a_file_and_from_a_sheet() {
    let declarations = "var M: metasprite; Box: nes_rect; Turn: byte; Seen: array[0..3] of byte absolute $07F0;";
    let body = "nes.set_background_color($0F); M := nes.metasprite_create(hero.fall_0); nes.metasprite_show(M);
        nes.metasprite_set_position(M, 100, 100); nes.metasprite_bounds(M, Box);
        Seen[0] := Box.X; Seen[1] := Box.Y; Seen[2] := Box.Width; Seen[3] := Box.Height;
        nes.metasprite_set_animation(M, hero.walk_left); for Turn := 1 to 19 do NextFrame;
        nes.metasprite_set_animation(M, hero.fall); while true do NextFrame;";
    let build = |name, contents: &[u8], picture: &[u8]| {
        let project = project(&format!("[sprites]\nhero = \"art/{name}\""), declarations, body);
        rom(&project.with(&format!("art/{name}"), contents).with("art/sheet.png", picture))
    };
    let rom = build("hero.aseprite", &hero(), &[]);
    for (picture, json) in [true, false].map(hero_sheet) {
        assert!(rom == build("hero.json", json.as_bytes(), &picture));
    }
    let (mut console, frames) = (Console::started(&rom), frames().map(|frame| anchored(&frame, (5, 15))));
    for (frame, pictures) in [(0, 3), (1, 6), (2, 1), (1, 6), (0, 3), (2, 1), (1, 6), (2, 1), (1, 20)] {
        for _ in 0..pictures {
            console.frame();
            frames[frame].assert_shown(&console.picture(), &format!("frame {frame} for {pictures}"));
        }
    }
    assert_eq!([0, 1, 2, 3].map(|field| console.peek(0x07F0 + field)), [101, 92, 8, 9]);
}

#[test]
fn only_visible_layers_are_painted_and_in_their_order() {
    let (back, front, junk) = (figure(16, 16, &[0x11, 0x21], 1), figure(8, 8, &[0x30], 2), figure(16, 16, &[0x16], 3));
    let layers = [
        layer(VISIBLE, 0, 0, 0),
        layer(VISIBLE, 0, 0, 0),
        layer(0, GROUP, 0, 0),
        layer(VISIBLE, 0, 1, 0),
        layer(65, 0, 0, 0),
    ];
    let cels = [
        painted(1, (-2, 10), 0, &front),
        painted(0, (0, 0), 0, &back),
        painted(3, (0, 0), 0, &junk),
        painted(4, (0, 0), 0, &junk),
    ];
    let linked_below = vec![cel(0, (0, 0), 0, 1, &[words(&[0])]), painted(1, (4, 4), -1, &front)];
    let file = file(16, 16, RGBA, &[[&layers[..], &cels].concat(), linked_below]);
    let project = shown_sprites("[sprites]\nhero = \"a.ase\"", &["hero.main_0", "hero.main_1"]).with("a.ase", file);
    assert_steps(&project, &[back.with(&front.part(2, 0, 6, 8), (0, 10)), back].map(|frame| anchored(&frame, (8, 8))));
}

fn indexed_screens() -> (Vec<u8>, [Canvas; 2]) {
    let (canvas, tile) = (scenery(256, 240, 1), figure(8, 8, &PALETTES[0], 1));
    let palette = [&[CLEAR, BLACK], PALETTES.as_flattened()].concat();
    let indexes = |canvas: &Canvas| {
        canvas.colors.iter().map(|color| palette.iter().position(|it| it == color).unwrap() as u8).collect::<Vec<_>>()
    };
    let entries = palette.iter().flat_map(|color| [words(&[0]), rgba(*color).into()].concat()).collect();
    let tiles = zlib(&[vec![0; 64], indexes(&tile)].concat());
    let (flip_x, flip_y) = (i32::MIN, 1 << 30);
    let map = [
        words(&[3, 1, 32]),
        longs(&[0x1FFF_FFFF, flip_x, flip_y, 1 << 29]),
        vec![0; 10],
        zlib(&longs(&[1, 1 | flip_x, 1 | flip_y])),
    ];
    let first = vec![
        block(0x2019, &[longs(&[14, 0, 13, 0, 0]), entries]),
        block(
            0x2023,
            &[longs(&[0, 6, 2]), words(&[8, 8, 1]), vec![0; 14], string(""), longs(&[tiles.len() as i32]), tiles],
        ),
        layer(VISIBLE, 0, 0, 0),
        layer(VISIBLE, TILEMAP, 0, 0),
        cel(0, (0, 0), 0, 0, &[words(&[256, 240]), indexes(&canvas)]),
    ];
    let row = Canvas::new(24, 8, |x, y| [tile.at(x, y), tile.at(7 - x % 8, y), tile.at(x % 8, 7 - y)][x / 8]);
    (file(256, 240, INDEXED, &[first, vec![cel(1, (16, 8), 0, 3, &map)]]), [canvas, row.placed((16, 8))])
}

#[test]
fn each_frame_is_a_screen_with_indexed_colours_and_tilemaps() {
    let (file, screens) = indexed_screens();
    assert_steps(
        &shown_screens("[screens]\nmap = \"a.ase\"", &["MapScreen0", "MapScreen1"]).with("a.ase", file),
        &screens,
    );
}

#[test]
fn damaged_enormous_and_stale_files_are_refused() {
    let dot = figure(2, 2, &[0x30], 1);
    let with_cel = |blend, cel| file(16, 16, RGBA, &[vec![layer(VISIBLE, 0, 0, blend), cel]]);
    let (picture, json) = hero_sheet(true);
    let cases = [
        ("a.ase", hero()[..300].to_vec(), "E6040"),
        ("a.ase", file(60000, 60000, RGBA, &[vec![]]), "E6041"),
        ("a.ase", with_cel(0, cel(0, (0, 0), 0, 2, &[words(&[60000, 60000])])), "E6041"),
        ("a.ase", with_cel(1, painted(0, (0, 0), 0, &dot)), "blend mode"),
        ("a.json", json.replace("\"to\":2", "\"to\":3").into(), "to 3, of 3"),
        ("a.json", json.replace("\"w\":30", "\"w\":40").into(), "has 30 by 12"),
        ("a.json", json.replace("\"x\":20", "\"x\":21").into(), "frame 2 lies outside"),
        ("a.json", json.replace("hero 11", "hero 12").into(), "Ignore Empty"),
        ("a.json", json.replace("hero 11", "hero (Cape) 9").into(), "layers were split"),
        ("a.json", json.replace("pingpong", "sideways").into(), "line 3"),
    ];
    for (name, contents, part) in cases {
        let project = project(&format!("[sprites]\nhero = \"{name}\""), "", "").with("sheet.png", &picture);
        assert_refused(&project.with(name, contents), &[part]);
    }
    let refused = damaged(&hero(), 1500).filter(|file| nespc::assets::aseprite::decode(file).is_err()).count();
    assert!(refused > 750, "{refused}");
}

#[test]
fn a_palette_may_be_long_old_or_change_in_part() {
    let new = |size, first, colors: &[[u8; 4]]| {
        let entries = colors.iter().flat_map(|color| [words(&[1]), color.into(), string("named")].concat());
        block(0x2019, &[longs(&[size, first, first + colors.len() as i32 - 1, 0, 0]), entries.collect()])
    };
    let old = |kind, red| block(kind, &[words(&[1]), vec![1, 1, red, 0, 0]]);
    let (red, blue) = ([255, 0, 0, 255], [0, 0, 255, 255]);
    let pixels = |first: Vec<u8>, second: Vec<Vec<u8>>| {
        let dot = cel(0, (0, 0), 0, 0, &[words(&[1, 1]), vec![1]]);
        let frames = [vec![first, layer(VISIBLE, 0, 0, 0), dot.clone()], [second, vec![dot]].concat()];
        nespc::assets::aseprite::decode(&file(1, 1, INDEXED, &frames)).unwrap().0.pixels
    };
    assert_eq!(pixels(new(300, 0, &[red; 300]), vec![new(300, 1, &[blue])]), [red, blue]);
    assert_eq!(pixels(old(0x0011, 63), vec![old(0x0004, 7)]), [red, [7, 0, 0, 255]]);

    let nested = [longs(&[0, 1]), string(""), words(&[0x11]), [longs(&[1]), words(&[0x11])].concat().repeat(200_000)];
    let properties = block(0x2020, &[longs(&[4, nested.concat().len() as i32 + 8, 1]), nested.concat()]);
    assert_eq!(pixels(old(0x0004, 255), vec![properties]), [red, red]);
}
