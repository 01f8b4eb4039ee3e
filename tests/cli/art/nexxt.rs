//! NEXXT's sessions, and the files that it saves from them.

use super::*;

const COLUMNS: usize = 40;
const ROWS: usize = 34;

/// Random tiles, a map that crosses a screen's edges, and two metasprites.
struct Work {
    chr: Vec<u8>,
    palette: Vec<u8>,
    numbers: Vec<u8>,
    attributes: Vec<u8>,
    metasprites: Vec<u8>,
}

fn runs(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.chunk_by(|a, b| a == b)
}

fn rle(bytes: &[u8]) -> Vec<u8> {
    let tag = (0..=255).find(|tag| !bytes.contains(tag)).unwrap();
    let body =
        runs(bytes).flat_map(|run| if run.len() > 1 { vec![run[0], tag, run.len() as u8 - 1] } else { run.into() });
    [tag].into_iter().chain(body).chain([tag, 0]).collect()
}

impl Work {
    fn new() -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        let mut bytes = |count, below| (0..count).map(|_| random.u16(..below) as u8).collect::<Vec<_>>();
        let mut metasprites = vec![0xFF; 65536];
        metasprites[..8].copy_from_slice(&[60, 2, 0x41, 58, 76, 5, 0x82, 64]);
        metasprites[256..260].copy_from_slice(&[64, 7, 3, 64]);
        let palette = PALETTES.iter().flat_map(|colors| [BLACK].iter().chain(colors)).copied().collect();
        Self {
            chr: bytes(4096, 256),
            palette,
            numbers: bytes(COLUMNS * ROWS, 12),
            attributes: bytes(90, 256),
            metasprites,
        }
    }

    fn pixel(&self, tile: u8, palette: u8, x: usize, y: usize) -> u8 {
        let bit = |plane: usize| self.chr[16 * usize::from(tile) + plane + y] >> (7 - x) & 1;
        match bit(0) + 2 * bit(8) {
            0 => CLEAR,
            entry => self.palette[usize::from(4 * palette + entry)],
        }
    }

    /// A screen of a map that has the first of the tile numbers and attributes.
    fn screen(&self, (columns, rows): (usize, usize), left: usize, top: usize) -> Canvas {
        let map = Canvas::new(8 * columns, 8 * rows, |x, y| {
            let attributes = self.attributes[y / 32 * columns.div_ceil(4) + x / 32];
            let palette = attributes >> (x / 16 % 2 * 2 + y / 16 % 2 * 4) & 3;
            self.pixel(self.numbers[y / 8 * columns + x / 8], palette, x % 8, y % 8)
        });
        map.part(256 * left, 240 * top, 256, 240).placed((0, 0))
    }

    fn frames(&self) -> [Canvas; 2] {
        let tile = |number, palette, flip_x, flip_y| {
            Canvas::new(8, 8, |x, y| self.pixel(number, palette, x ^ flip_x, y ^ flip_y))
        };
        [tile(2, 1, 7, 0).placed((94, 96)).with(&tile(5, 2, 0, 7), (100, 112)), tile(7, 3, 0, 0).placed(ANCHOR)]
    }

    /// With the work in the second bank and the second set of palettes.
    fn session(&self) -> String {
        let hex =
            |bytes: &[u8]| -> String {
                runs(bytes)
                    .map(|run| {
                        if run.len() > 1 {
                            format!("{:02x}[{:x}]", run[0], run.len())
                        } else {
                            format!("{:02x}", run[0])
                        }
                    })
                    .collect()
            };
        format!(
            "NSTssTXT\n\nBtnSprite8x16=0\nVarBankActive=4096\nVarPalBank=1\nVarSpriteGridX=64\nVarSpriteGridY=64\n\
             VarNameW={COLUMNS}\nVarNameH={ROWS}\n\nPalette=00[10]{}00[20]\n\nCHRMain=00[1000]{}\n\nNameTable={}\n\n\
             AttrTable={}\n\nMetaSprites={}\nMetaSprite0=Big cat\nMetaSprite1=Bee\n",
            hex(&self.palette),
            hex(&self.chr),
            hex(&self.numbers),
            hex(&self.attributes),
            hex(&self.metasprites)
        )
    }

    fn beside(&self, project: Project) -> Project {
        project.with("a.chr", &self.chr).with("a.pal", &self.palette)
    }
}

#[test]
fn a_session_gives_screens_however_its_text_was_saved() {
    let work = Work::new();
    let project = shown_screens("[screens]\na = \"a.nss\"", &["AScreen0", "AScreen1", "AScreen2", "AScreen3"]);
    let project = project.with("a.nss", work.session());
    assert_steps(&project, &[(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| work.screen((COLUMNS, ROWS), x, y)));
    let clean = project.read("build/game.nes");
    let project = project.with("a.nss", format!("\u{FEFF}{}", work.session().replace('\n', " \r\n")));
    assert!(clean == rom(&project));
    let older = work.session().replace("VarPalBank=1\n", "").replace("Palette=00[10]", "Palette=");
    assert!(clean == rom(&project.with("a.nss", older.replace("00[20]\n\nCHR", "00[30]\n\nCHR"))));
}

#[test]
fn nametables_and_maps_are_drawn_packed_or_not() {
    let work = Work::new();
    let nam = [&work.numbers[..960], &work.attributes[..64]].concat();
    let (map, size) = ([&work.numbers[..], &work.attributes].concat(), vec![COLUMNS as u8, 0, ROWS as u8, 0]);
    let art =
        "[palettes]\nmain = \"a.pal\"\n[screens]\nnam = \"a.nam\"\nrle = \"a.rle\"\nmap = \"a.map\"\nmrle = \"a.mrle\"
               bare = { file = \"b.nam\", chr = \"a.chr\", palette = \"main\" }";
    let project =
        work.beside(shown_screens(art, &["NamScreen", "RleScreen", "MapScreen3", "MrleScreen1", "BareScreen"]));
    let project = project.with("a.nam", &nam).with("a.rle", rle(&nam)).with("b.nam", &nam[..960]);
    let project = project.with("a.map", [&map[..], &size].concat()).with("a.mrle", [rle(&map), size].concat());
    let (whole, part) = (work.screen((32, 30), 0, 0), |x, y| work.screen((COLUMNS, ROWS), x, y));
    let bare = Work { attributes: vec![0; 64], ..Work::new() }.screen((32, 30), 0, 0);
    assert_steps(&project, &[whole.clone(), whole, part(1, 1), part(1, 0), bare]);
}

#[test]
fn metasprites_are_drawn_from_a_session_and_from_a_bank() {
    let work = Work::new();
    let project = shown_sprites("[sprites]\ncast = \"a.nss\"", &["cast.big_cat_0", "cast.bee_0"]);
    assert_steps(&project.with("a.nss", work.session()), &work.frames());
    let project = work.beside(shown_sprites("[sprites]\ncast = \"a.msb\"", &["cast.main_0", "cast.main_1"]));
    assert_steps(&project.with("a.msb", [&[64, 64], &work.metasprites[..]].concat()), &work.frames());
}

#[test]
fn tall_sprites_become_pairs() {
    let work = Work::new();
    let project = shown_sprites("[sprites]\ncast = \"a.nss\"", &["cast.bee_0"]);
    let tall = Canvas::new(8, 16, |x, y| work.pixel(6 + y as u8 / 8, 3, x, y % 8));
    assert_steps(&project.with("a.nss", work.session().replace("8x16=0", "8x16=1")), &[tall.placed(ANCHOR)]);
}

#[test]
fn a_full_chr_file_keeps_its_tile_numbers() {
    let work = Work::new();
    let steps = ["UseBackgroundPalette(APalette); nes.set_tile(1, 0, ATiles + 200)"];
    let project = work.beside(stepping("[palettes]\na = \"a.pal\"\n[tiles]\na = \"a.chr\"", "", &steps));
    let tile = |x, y| if (x / 8, y / 8) == (1, 0) { 200 } else { 0 };
    assert_steps(&project, &[Canvas::new(256, 240, |x, y| work.pixel(tile(x, y), 0, x % 8, y % 8)).placed((0, 0))]);
}

#[test]
fn damaged_files_are_refused() {
    let (work, session) = (Work::new(), Work::new().session());
    let cases = [
        ("a.nss", session[..session.find("AttrTable").unwrap() + 20].into(), "line 17: `AttrTable`"),
        ("a.nss", session.replace("00[1000]", "00[ffffffffffffffff]").into(), "`CHRMain`"),
        ("a.nss", session.replace("VarNameW=40", "VarNameW=4O").into(), "line 8"),
        ("a.nss", session.replace("VarNameW=40", "VarNameW=0").into(), "E6040"),
        ("a.nss", b"NSTses00".into(), "NSTssTXT"),
        ("a.nam", vec![0; 1000], "1000 bytes"),
        ("a.map", vec![0xFF; 4], "E6041"),
        ("a.rle", vec![1, 2, 1, 200], "no end"),
    ];
    for (name, contents, part) in cases {
        assert_refused(
            &work.beside(project(&format!("[screens]\na = \"{name}\""), "", "")).with(name, contents),
            &[part],
        );
    }
}
