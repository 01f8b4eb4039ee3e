//! Tiled's files, in each form that it saves.

use super::*;
use base64::Engine;
use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use std::io::Read;

const FLIPS: [u32; 3] = [1 << 31, 1 << 30, 1 << 29];
const SET: &str =
    r#"<tileset firstgid="1" name="set" tilewidth="16" tileheight="16"><image source="tiles.png"/></tileset>"#;

fn tiles() -> Canvas {
    scenery(32, 32, 9)
}

fn numbers() -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(4);
    (0..16 * 15).map(|_| random.u32(..5)).collect()
}

/// As Tiled shows them: the diagonal flip comes first.
fn painted(numbers: &[u32]) -> Canvas {
    let tiles = tiles();
    Canvas::new(256, 240, |x, y| {
        let number = numbers[y / 16 * 16 + x / 16];
        let Some(tile) = (number as u8 as usize).checked_sub(1) else { return BLACK };
        let flipped = |at: usize, flag| if number & flag == 0 { at % 16 } else { 15 - at % 16 };
        let (x, y) = (flipped(x, FLIPS[0]), flipped(y, FLIPS[1]));
        let (x, y) = if number & FLIPS[2] == 0 { (x, y) } else { (y, x) };
        tiles.at(tile % 2 * 16 + x, tile / 2 * 16 + y)
    })
}

fn tmx(side: usize, inside: &str) -> String {
    let (width, height) = (256 / side, 240 / side);
    format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="{side}" tileheight="{side}">{inside}</map>"#
    )
}

fn layer(data: &str) -> String {
    format!(r#"<layer name="ground" width="16" height="15">{data}</layer>"#)
}

fn csv(numbers: &[u32]) -> String {
    format!("<data encoding=\"csv\">\n{}\n</data>", numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(","))
}

/// Shows the map, and sets `Step` to 1 if the condition holds.
fn showing(file: &str, text: impl AsRef<[u8]>, condition: &str) -> Project {
    let body = format!("ShowMap(LandMap, 0, 0); NextFrame; NextFrame; Step := 2 - ord({condition}); NextFrame;");
    let project = project(
        &format!("[maps]\nland = {{ file = \"{file}\", backdrop = 0x0F }}"),
        "var Step: byte absolute $07FF;",
        &body,
    );
    let source = project.text("src/main.pas").replace("Art;", "World;");
    project.with("src/main.pas", source).with(file, text).with("tiles.png", tiles().png())
}

#[track_caller]
fn assert_holds(project: &Project) {
    let mut console = Console::started(&rom(project));
    console.run_until(|console| console.peek(0x7FF) != 0);
    assert_eq!(console.peek(0x7FF), 1);
}

#[test]
fn every_form_of_a_map_gives_the_same_rom() {
    let mut numbers = numbers();
    (0..8).for_each(|flips| numbers[flips] = 2 | (flips as u32) << 29);
    let bytes: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    let all = |reader: &mut dyn Read| std::io::BufReader::new(reader).bytes().map(Result::unwrap).collect::<Vec<_>>();
    let packed = [
        ("", bytes.clone()),
        ("zlib", all(&mut ZlibEncoder::new(&*bytes, Compression::fast()))),
        ("gzip", all(&mut GzEncoder::new(&*bytes, Compression::fast()))),
        ("zstd", compress_to_vec(&*bytes, CompressionLevel::Fastest)),
    ];
    let packed = packed.map(|(name, bytes)| (name, base64::prelude::BASE64_STANDARD.encode(bytes)));
    let plain = showing("a.tmx", tmx(16, &format!("{SET}{}", layer(&csv(&numbers)))), "true");
    assert_steps(&plain, &[painted(&numbers)]);

    let elements: String =
        numbers.iter().map(|&it| if it == 0 { "<tile/>".into() } else { format!("<tile gid=\"{it}\"/>") }).collect();
    let chunk = csv(&numbers)
        .replace("<data encoding=\"csv\">", r#"<chunk x="-16" y="32" width="16" height="15">"#)
        .replace("</data>", "</chunk>");
    let hidden = layer(&csv(&[1; 240])).replace("<layer", "<layer visible=\"0\"");
    let json = |layer: &str| {
        let set = r#"{"firstgid": 1, "source": "sets/set.tsj"}"#;
        let layer = format!(r#"{{"type": "tilelayer", "width": 16, "height": 15, {layer}}}"#);
        format!(
            r#"{{"orientation": "orthogonal", "width": 16, "height": 15, "tilewidth": 16, "tileheight": 16, "tilesets": [{set}], "layers": [{layer}]}}"#
        )
    };
    let mut forms = vec![
        ("a.tmx", tmx(16, &format!("{SET}<group>{}</group>{hidden}", layer(&format!("<data>{elements}</data>"))))),
        (
            "a.tmx",
            tmx(16, &format!("{SET}{}", layer(&format!("<data encoding=\"csv\">{chunk}</data>"))))
                .replace("<map", "<map infinite=\"1\""),
        ),
        (
            "é a.TMX",
            format!(
                "\u{FEFF}{}",
                tmx(16, &format!("<tileset firstgid=\"1\" source=\"sets/set.tsx\"/>{}", layer(&csv(&numbers))))
                    .replace('\n', "\r\n")
            ),
        ),
        ("a.json", json(&format!("\"data\": {numbers:?}"))),
        ("a.tmj", json(&format!(r#""encoding": "base64", "compression": "zlib", "data": "{}""#, packed[1].1))),
    ];
    forms.extend(packed.iter().map(|(name, text)| {
        (
            "a.tmx",
            tmx(
                16,
                &format!(
                    "{SET}{}",
                    layer(&format!("<data encoding=\"base64\" compression=\"{name}\">\n {text}\n</data>"))
                ),
            ),
        )
    }));
    let spaced = (0..4).fold(Canvas::new(37, 37, |_, _| 0x13), |sheet, tile| {
        sheet.with(&tiles().part(tile % 2 * 16, tile / 2 * 16, 16, 16), (1 + tile % 2 * 19, 1 + tile / 2 * 19))
    });
    for (file, text) in forms {
        let project = showing(file, &text, "true")
            .with("sets/set.tsx", SET.replace("tiles.png", "../tiles.png"))
            .with(
                "sets/set.tsj",
                r#"{"image": "spaced.png", "tilewidth": 16, "tileheight": 16, "margin": 1, "spacing": 3}"#,
            )
            .with("sets/spaced.png", spaced.png());
        assert!(rom(&project) == plain.read("build/game.nes"), "{text}");
    }
}

#[test]
fn collision_comes_from_tiles_and_from_layers_at_8_pixels() {
    let set = r#"<tileset firstgid="1" tilewidth="8" tileheight="8"><image source="tiles.png"/>
        <tile id="0"><objectgroup><object x="0" y="0" width="8" height="8"/></objectgroup></tile>
        <tile id="1" class="Hot lava"><properties><property name="Solid" type="bool" value="true"/></properties></tile>
        <tile id="4" type="water"/></tileset>"#;
    let small = |name: &str, cells: &[(usize, u32)]| {
        let mut numbers = [0; 960];
        cells.iter().for_each(|&(at, number)| numbers[at] = number);
        format!(r#"<layer {name} width="32" height="30">{}</layer>"#, csv(&numbers))
    };
    let boxes =
        r#"<objectgroup name="walls" class="collision"><object x="103.5" y="96" width="17" height="8"/></objectgroup>"#;
    let layers =
        small("", &[(1, 1), (34, 2), (4, 6)]) + &small(r#"name="Collision" visible="0""#, &[(64, 16), (66, 5)]);
    let condition = "SolidAt(8, 7) and not SolidAt(7, 7) and not SolidAt(8, 8) and not SolidAt(32, 0)
        and SolidAt(16, 8) and (TerrainAt(16, 8) = HotLavaTerrain) and SolidIn(0, 0, 9, 1) and not SolidIn(0, 0, 8, 16)
        and SolidAt(0, 16) and not SolidAt(16, 16) and (TerrainAt(16, 16) = WaterTerrain)
        and SolidAt(104, 96) and SolidAt(119, 103) and not SolidAt(103, 96) and not SolidAt(120, 96) and (ObjectCount = 0)";
    assert_holds(&showing("a.tmx", tmx(8, &format!("{set}{layers}{boxes}")), condition));
}

#[test]
fn a_box_is_solid_if_any_of_its_points_is() {
    let mut random = fastrand::Rng::with_seed(2);
    let cells: Vec<_> = (0..960).map(|_| u32::from(random.u8(..8) == 0)).collect();
    let layer = format!(r#"<layer name="collision" width="32" height="30">{}</layer>"#, csv(&cells));
    let boxes = (0..60).map(|_| {
        let [x, y] = [256, 240].map(|size| [0, size, random.i32(0..size)][random.usize(..3)] + random.i32(-20..8));
        let [width, height] = [(); 2].map(|()| random.i32(0..40));
        let is_solid = |x: i32, y: i32| cells[(y / 8 * 32 + x / 8) as usize] == 1;
        let any = (x.max(0)..256.min(x + width)).any(|x| (y.max(0)..240.min(y + height)).any(|y| is_solid(x, y)));
        format!("(SolidIn({x}, {y}, {width}, {height}) = {any})")
    });
    let set = SET.replace(r#"tilewidth="16" tileheight="16""#, r#"tilewidth="8" tileheight="8""#);
    assert_holds(&showing("a.tmx", tmx(8, &format!("{set}{layer}")), &boxes.collect::<Vec<_>>().join(" and ")));
}

#[test]
fn objects_come_sorted_with_their_kinds_and_values() {
    let set = SET.replace("</tileset>", r#"<tile id="3" type="bat"/></tileset>"#);
    let objects = r#"<objectgroup offsetx="2">
        <object type="big door" x="200" y="8.6" width="16" height="32"><properties><property name="value" type="int" value="-7"/></properties></object>
        <object gid="4" x="100" y="64" width="16" height="16"/>
        <object name="start" x="-5" y="3"><point/></object>
        <object template="chest.tx" x="150" y="40"/><object x="240" y="0"/></objectgroup>"#;
    let template = r#"<template><object type="chest" gid="1" width="16" height="16">
        <properties><property name="value" type="int" value="50"/></properties></object></template>"#;
    let expected = [
        ("Start", -3, 3, 0, 0),
        ("Bat", 102, 48, 16, 0),
        ("Chest", 152, 24, 16, 50),
        ("BigDoor", 202, 9, 32, -7),
        ("No", 242, 0, 0, 0),
    ];
    let condition = (0..).zip(expected).map(|(at, (kind, x, y, height, value))| {
        let fields = [
            format!("Kind = {kind}Kind"),
            format!("X = {x}"),
            format!("Y = {y}"),
            format!("Height = {height}"),
            format!("Value = {value}"),
        ];
        fields.map(|field| format!(" and (MapObject({at}).{field})")).concat()
    });
    let condition = format!("(ObjectCount = 5){}", condition.collect::<String>());
    assert_holds(&showing("a.tmx", tmx(16, &format!("{set}{objects}")), &condition).with("chest.tx", template));
}

#[test]
fn faults_are_named() {
    let good = tmx(16, &format!("{SET}{}", layer(&csv(&[1; 240]))));
    let with = |extra: &str| good.replace("</map>", &format!("{extra}</map>"));
    let cases = [
        (good.replace("orthogonal", "isometric"), "make it orthogonal"),
        (good.replace("width=\"16\" height=\"15\" tile", "width=\"257\" height=\"15\" tile"), "larger than 4096"),
        (good.replace("\n1,1,", "\n1,9,"), "column 1, row 0 of the layer \"ground\" has tile 8"),
        (good.replace("\n1,1,", "\n1,"), "wrong number of cells"),
        (good.replace("tiles.png", "gone.png"), "gone.png"),
        (good.replace("<layer", "<layer offsetx=\"3\""), "off the grid"),
        (good[..100].into(), "no whole Tiled file"),
        (with(r#"<objectgroup name="collision"><object id="7"><ellipse/></object></objectgroup>"#), "object 7"),
        (with(r#"<objectgroup name="collision"><object id="8"><capsule/></object></objectgroup>"#), "object 8"),
        (with(r#"<objectgroup><object type="t object"/></objectgroup>"#), "`TObjectKind` is taken"),
        (with(&format!("<objectgroup>{}</objectgroup>", "<object/>".repeat(256))), "256 objects"),
        (with(&("<group>".repeat(90_000) + &"</group>".repeat(90_000))), "no whole Tiled file"),
    ];
    for (text, part) in cases {
        assert_refused(&showing("a.tmx", text, "true"), &[part, "nespc.toml:5"]);
    }
    let gaudy = showing("a.tmx", &good, "true").with("tiles.png", Canvas::new(32, 32, |x, _| 1 + x as u8 % 8).png());
    assert_refused(&gaudy, &["too many colours", "x 0, y 0"]);
    assert!(gaudy.path("build/land-a.marked.png").exists());
}

#[test]
fn a_damaged_map_never_crashes_the_importer() {
    let objects = r#"<objectgroup name="collision"><object x="9" y="9" width="99" height="9"/></objectgroup>"#;
    let text = tmx(16, &format!("{SET}{}{objects}", layer(&csv(&numbers()))));
    let project = showing("a.tmx", "", "true").with("src/main.pas", "program Game; begin end.");
    for bytes in damaged(text.as_bytes(), 40) {
        std::fs::write(project.path("a.tmx"), bytes).unwrap();
        assert!(matches!(project.nespc().arg("check").output().unwrap().status.code(), Some(0 | 1)));
    }
}

#[test]
fn a_small_file_cannot_ask_for_much_work() {
    let objects = |name, object: &str, count| {
        tmx(16, &format!("<objectgroup name='{name}'>{}</objectgroup>", object.repeat(count)))
    };
    let cases = [
        (format!("<!DOCTYPE map [<!ENTITY a 'b'>]>{}", tmx(16, "&a;")), "DTD"),
        (tmx(16, &"<layer/>".repeat(100_000)), "more than 100000 layers"),
        (format!("{{\"layers\": [{}{{}}]}}", "{},".repeat(100_000)), "more than 100000 layers"),
        (objects("collision", "<object width='256' height='240'/>", 5000), "rectangles for collision"),
        (objects("things", "<object template='long.tx'/>", 200), "templates come to over"),
    ];
    let template = format!("<template><object name='{}'/></template>", "x".repeat(100_000));
    for (text, cause) in cases {
        assert_refused(&showing("a.tmx", text, "true").with("long.tx", &template), &[cause]);
    }
}
