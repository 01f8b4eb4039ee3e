//! Sprites made of tiles show where they should, and leave the screen or the map as it was.

use super::super::world::Land;
use super::*;
use fastrand::Rng;

const KEYS: &str = "back-ends = [\"tiles\", \"hardware\"]\ntile-flips = [\"x\"]\n";
const DRAW: &str = "DrawSprites; NextFrame";
const PLACE: &str = "if not SpriteExists(H[A]) then H[A] := CreateSprite(NoAnimation, 0, 0);
    SetPosition(H[A], B, C); ShowFrame(H[A], BlockMain, D and 3); SetFlipX(H[A], D >= 4); SetZ(H[A], A)";
const DISPOSE: &str = "DisposeSprite(H[A])";
const HANDLES: &str = "var H: array[0..3] of TSprite;";

/// Each sprite's place, and its frame plus 4 if it is flipped.
type Cast = [Option<[i32; 3]>; 4];

fn shuffle(puppet: &mut Puppet, cast: &mut Cast, random: &mut Rng, [left, top]: [i32; 2]) {
    for (number, sprite) in (0..).zip(cast) {
        *sprite = match (random.u8(..6), *sprite) {
            (0, _) => None,
            (1 | 2, Some([x, y, _])) => Some([x + random.i32(-12..12), y + random.i32(-12..12), random.i32(0..8)]),
            (3, _) => continue,
            _ => Some([left + random.i32(-20..276), top + random.i32(-20..260), random.i32(0..8)]),
        };
        match *sprite {
            Some([x, y, look]) => puppet.ask(PLACE, &[number, x, y, look]),
            None => puppet.ask(DISPOSE, &[number]),
        };
    }
}

/// A sprite gives its palette to each block of 16 by 16 pixels that it enters.
fn painted(below: &Canvas, cast: &Cast, [left, top]: [i32; 2]) -> Canvas {
    let recolored = |color| {
        PALETTES.iter().find_map(|own| own.iter().position(|it| *it == color)).map_or(color, |entry| PALETTES[0][entry])
    };
    cast.iter().flatten().fold(below.clone(), |picture, &[x, y, look]| {
        let (x, y) = ((x - 8 + 4) & !7, (y - 12 + 4) & !7);
        let enters = |at: usize, origin, start: i32, size| {
            (start & !15..(start + size + 15) & !15).contains(&(at as i32 + origin))
        };
        let picture = Canvas::new(256, 240, |across, down| match picture.at(across, down) {
            color if enters(across, left, x, 16) && enters(down, top, y, 24) => recolored(color),
            color => color,
        });
        let frame = block().part(16 * (look as usize & 3), 0, 16, 24).mirrored(look >= 4, false);
        picture.under(&Canvas::new(16, 24, |_, _| BLACK).with(&frame, (0, 0)), x - left, y - top)
    })
}

/// The build orders each palette's colours, so those of the background are held to this order.
fn palettes() -> String {
    format!("[palettes]\nall = {:?}\n", PALETTES.map(|[one, two, three]| [BLACK, one, two, three]).concat())
}

#[test]
fn on_a_screen_they_restore_its_tiles_its_palettes_and_later_writes() {
    let statements =
        [DRAW, PLACE, DISPOSE, "ShowScreen(SkyScreen)", "FillTiles(0, A, 32, 1, 0)", "SetBackEnd(H[0], TBackEnd(A))"];
    let keys = format!(
        "{KEYS}palette = \"all\"\n[screens]\nsky = {{ file = \"sky.png\", palette = \"all\" }}\n{}",
        palettes()
    );
    let mut below = scenery(256, 240, 1);
    let project = game(&keys, &format!("{STRINGS}{HANDLES}"), &format!("NextFrame; {}", Puppet::body(&statements)));
    let source = project.text("src/main.pas").replace("Tweens", "Screen");
    let project = project.with("sky.png", below.png()).with("src/main.pas", source);
    let (mut puppet, mut random) = (Puppet::of(&built(&project, "--checks"), &statements), Rng::with_seed(5));
    let mut cast = Cast::default();
    puppet.ask("ShowScreen", &[]);
    for round in 0..16 {
        shuffle(&mut puppet, &mut cast, &mut random, [0, 0]);
        if round % 4 == 1 {
            let row = cast.iter().flatten().next().map_or(3, |[_, y, _]| (y / 8).clamp(0, 29));
            puppet.ask("FillTiles", &[row]);
            below = below.under(&Canvas::new(256, 8, |_, _| BLACK), 0, 8 * row);
        }
        painted(&below, &cast, [0, 0]).assert_shown(&puppet.shown(9), &format!("round {round}"));
        assert_eq!(sprite_count(&puppet.console), 0);
    }
    (1..4).for_each(|number| _ = puppet.ask(DISPOSE, &[number]));
    puppet.ask(PLACE, &[0, 101, 102, 1]);
    puppet.ask("SetBackEnd", &[0]);
    puppet.shown(9);
    assert_eq!(sprite_count(&puppet.console), 6);
    puppet.ask(DISPOSE, &[0]);
    below.assert_shown(&puppet.shown(1), "at the end");
}

#[test]
fn on_a_map_they_scroll_with_it() {
    let statements = [
        DRAW,
        PLACE,
        DISPOSE,
        "ShowMap(LandMap, 0, 0)",
        "for I := 1 to 12 do begin MoveCamera(CameraX + A, CameraY + B); DrawSprites; NextFrame end; A := CameraX; B := CameraY",
    ];
    let land = Land::new(64, 30);
    let keys = format!("palette = \"all\"\n{SHEETS}{KEYS}palette = \"all\"\n{}", palettes());
    let body = format!("NextFrame; {}", Puppet::body(&statements));
    let project = land.project(&keys, &format!("{STRINGS}{HANDLES} I: byte; const MaxSprites = 4;"), &body);
    let source = project.text("src/main.pas").replace("Screen, Split", "Sprites");
    let manifest = project.text("nespc.toml").replace("backdrop = 0x0F", "");
    let rom = built(&with_sheets(project.with("src/main.pas", source).with("nespc.toml", manifest)), "");
    let (mut puppet, mut random) = (Puppet::of(&rom, &statements), Rng::with_seed(6));
    let (mut cast, mut camera) = (Cast::default(), [0, 0]);
    puppet.ask("ShowMap", &[]);
    for round in 0..14 {
        shuffle(&mut puppet, &mut cast, &mut random, [camera[0] + 40, camera[1]]);
        let [x, y, ..] = puppet.ask("MoveCamera", &[random.i32(-2..=8), random.i32(-4..=6)]);
        camera = [x, y];
        let colors = (0..240).flat_map(|line| land.line(x as usize, y as usize + line)).collect();
        let expected = painted(&Canvas { width: 256, colors }, &cast, camera).part(0, 16, 256, 208);
        expected.assert_shown(&puppet.shown(8)[256 * 16..256 * 224], &format!("round {round}"));
    }
    assert!(camera[0] > 256 && camera[1] > 0);
}
