//! FamiTracker text: what each effect does, that packing loses nothing, and what is refused.

use super::*;
use nespc::assets::sound::{self, Text, famitracker, performance};

#[test]
fn effects_and_sequences_do_what_the_tracker_s_do() {
    let macros = "MACRO 0 0 1 2 0 : 15 8 9 4 0\nMACRO 1 0 -1 -1 1 : 57\nMACRO 2 0 -1 -1 0 : 2 3\nMACRO 3 0 -1 -1 0 : 1\n\
        MACRO 4 0 -1 -1 0 : 1 2\nINST2A03 2 0 -1 -1 -1 -1 \"held\"\nINST2A03 3 -1 0 -1 -1 0 \"fixed\"\n\
        INST2A03 4 -1 -1 0 0 -1 \"bent\"\nMACRO 2 1 -1 -1 1 : 2 3\nINST2A03 5 -1 -1 1 -1 -1 \"absolute\"\n";
    // A row has four ticks. A-3's period is 253.
    let rows: [(&str, [(u8, i32); 4]); 24] = [
        ("A-3 00 F 047", [(15, 253), (15, 201), (15, 169), (15, 253)]),
        ("A-3 00 . 103", [(15, 250), (15, 247), (15, 244), (15, 241)]),
        ("... .. 8 220", [(8, 273), (8, 305), (8, 337), (8, 369)]),
        ("A-3 .. . 330", [(8, 321), (8, 273), (8, 253), (8, 253)]),
        ("A-3 .. . Q82", [(8, 236), (8, 225), (8, 225), (8, 225)]),
        ("A-3 .. . P7E A08", [(7, 255), (6, 255), (5, 255), (4, 255)]),
        ("A-3 .. F P80 A00 484", [(15, 250), (15, 249), (15, 250), (15, 253)]),
        ("A-4 .. . 400 G02", [(15, 256), (15, 257), (15, 126), (15, 126)]),
        ("A-3 .. . S02 V01", [(0x4F, 253), (0x4F, 253), (0, 0), (0, 0)]),
        ("A-3 02 . V00", [(15, 253), (8, 253), (9, 253), (8, 253)]),
        ("=== .. . ...", [(9, 253), (4, 253), (0, 0), (0, 0)]),
        ("A-3 03 . ...", [(0x4F, 126), (0x8F, 253), (0x8F, 253), (0x8F, 253)]),
        ("A-3 04 . ...", [(15, 271), (15, 274), (15, 274), (15, 274)]),
        ("A-3 00 . 7F5", [(13, 253), (12, 253), (13, 253), (15, 253)]),
        ("A-3 .. . 700 H13", [(15, 253), (15, 221), (15, 193), (15, 168)]),
        ("A-3 .. . I01", [(15, 253), (15, 568), (15, 1278), (0, 0)]),
        ("A-3 02 . L02", [(15, 253), (8, 253), (9, 253), (4, 253)]),
        ("A-3 00 . M25", [(15, 253), (15, 253), (5, 253), (5, 253)]),
        ("A-3 .. . T1C", [(15, 253), (15, 126), (15, 126), (15, 126)]),
        ("A-4 .. F N8D", [(14, 126), (13, 126), (13, 126), (13, 126)]),
        ("A-3 05 F ...", [(15, 255), (15, 256), (15, 256), (15, 256)]),
        ("^-1 02 . ...", [(15, 126), (8, 126), (9, 126), (8, 126)]),
        ("A-3 && . ...", [(9, 253), (8, 253), (9, 253), (8, 253)]),
        // FamiStudio gives a release the number after its last instrument's.
        ("=== 06 . ...", [(9, 253), (4, 253), (0, 0), (0, 0)]),
    ];
    let cells: Vec<_> = rows.iter().enumerate().map(|(row, (text, _))| (row, 0, *text)).collect();
    let song = format!("{macros}{}", track("All", rows.len(), 4, &cells));
    let frames = registers(&with_songs(&song, "", "PlaySong(AllSong);").build("build"), 4 * rows.len());
    for ((text, expected), frames) in rows.iter().zip(frames.chunks(4)) {
        let heard = frames.iter().map(|it| if it[0] & 15 == 0 { (0, 0) } else { (it[0] & 0xCF, period(it, 0)) });
        assert_eq!(heard.collect::<Vec<_>>(), expected, "{text}");
    }
}

#[test]
fn jumps_skips_and_tempos_give_each_row_its_time() {
    let row = |number: usize, cell: &str| format!("ROW {number:02X} : {cell}{}\n", format!(" : {BLANK}").repeat(4));
    let song = [
        "TRACK 4 6 150 \"Form\"\nORDER 00 : 00 00 00 00 00\nORDER 01 : 01 00 00 00 00\nORDER 02 : 02 00 00 00 00\n"
            .into(),
        ["PATTERN 00\n", &row(0, "A-3 00 1 ..."), &row(1, "... .. 2 F03 D02"), &row(2, "... .. F ...")].concat(),
        ["PATTERN 01\n", &row(0, "... .. 3 ..."), &row(2, "... .. 4 ..."), &row(3, "... .. 5 F4B")].concat(),
        ["PATTERN 02\n", &row(0, "... .. 6 B01")].concat(),
    ];
    let frames = registers(&with_songs(&song.concat(), "", "PlaySong(FormSong);").build("build"), 84);
    let runs: Vec<_> = frames.chunk_by(|a, b| a[0] == b[0]).map(|run| (run[0][0] & 15, run.len())).collect();
    let refrain = [(3, 12), (4, 6), (5, 6), (6, 6)];
    assert_eq!(runs, [&[(1, 6), (2, 3), (4, 3), (5, 6), (6, 6)][..], &refrain, &refrain].concat());
}

#[test]
fn a_fork_s_export_plays_with_its_grooves() {
    let head = "PLAYBACKRATE 0 16639\nTUNING 0 0\nMACROVRC6 0 0 -1 -1 0 : 9\nGROOVE 0 2 : 4 3\nGROOVE 1 2 : 1 2\n\
        USEGROOVE : 1\nINSTVRC6 2 0 -1 -1 -1 -1 \"left over\"\n";
    let cells = ["A-3 00 1 ...", "... .. 2 ...", "... .. 3 ...", "... .. 4 O01", "... .. 5 ...", "... .. 6 F05 C00"];
    let song = track("Swing", 6, 0, &std::array::from_fn::<_, 6, _>(|row| (row, 0, cells[row])));
    let project = with_songs(&format!("{head}{song}JSON \"null\"\nUSEEXTERNALOPLL 0\n"), "", "PlaySong(SwingSong);");
    project.nespc().arg("check").assert().success().stderr("");
    let frames = registers(&project.build("build"), 21);
    assert_eq!(frames.chunk_by(|a, b| a[0] == b[0]).map(<[_]>::len).collect::<Vec<_>>(), [4, 3, 4, 1, 2, 5, 2]);
}

#[test]
fn the_triangle_s_counter_shortens_every_note_from_there_on() {
    let song = track("Bass", 2, 6, &[(0, 2, "A-3 00 . S88"), (1, 2, "C-3 00 . ...")]);
    let frames = registers(&with_songs(&song, "", "PlaySong(BassSong);").build("build"), 12);
    assert_eq!(frames.chunk_by(|a, b| a[8] == b[8]).map(<[_]>::len).collect::<Vec<_>>(), [2, 4, 2, 4]);
}

#[test]
fn a_module_for_pal_keeps_its_tempo_and_its_envelopes_their_length() {
    let fade = "MACHINE 1\nMACRO 0 0 -1 -1 0 : 9 9 9 9 9 9 9 9 9 9 0\nINST2A03 2 0 -1 -1 -1 -1 \"short\"\n";
    let song = format!("{fade}{}", track("Slow", 5, 6, &[(0, 0, "A-3 02 F ...")]));
    let frames = registers(&with_songs(&song, "", "PlaySong(SlowSong);").build("build"), 60);
    assert_eq!(frames.chunk_by(|a, b| a[0] == b[0]).map(<[_]>::len).collect::<Vec<_>>(), [12, 18, 12, 18]);
}

pub fn random_module(random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    for (kind, values) in [(0, 0..16), (1, -40..40), (2, -9..9), (4, 0..4)] {
        for number in 0..4 {
            let values: Vec<_> = (0..random.usize(1..30)).map(|_| random.i32(values.clone()).to_string()).collect();
            text += &format!(
                "MACRO {kind} {number} {} {} 0 : {}\n",
                random.i32(-1..40),
                random.i32(-1..60),
                values.join(" ")
            );
        }
    }
    for number in 2..8 {
        let [volume, arpeggio, pitch, duty] = [(); 4].map(|()| random.i32(-4..4).max(-1));
        text += &format!("INST2A03 {number} {volume} {arpeggio} {pitch} -1 {duty} \"\"\n");
    }
    text += &format!("TRACK 16 2 {} \"Any\"\n", random.u8(100..200));
    for frame in 0..12 {
        text += &format!("ORDER {frame:02X} : {} 00\n", [(); 4].map(|()| format!("0{}", random.u8(0..5))).join(" "));
    }
    for pattern in 0..4 {
        text += &format!("PATTERN 0{pattern}\n");
        for row in 0..16 {
            let cells = [(); 4].map(|()| {
                let pitch = format!("{}-{} 0{}", random.char('A'..='G'), random.u8(0..8), random.u8(2..8));
                let note = random.choice([&pitch, &pitch, &pitch, "--- ..", "=== ..", "... ..", "... .."]).unwrap();
                let effect =
                    format!("{}{:02X}", char::from(b"012347AGLMNPQRSTV"[random.usize(..17)]), random.u8(..0x80));
                format!("{note} {:X} {}", random.u8(..16), if random.u8(..4) == 0 { &effect } else { "..." })
            });
            text += &format!("ROW {row:02X} : {} : {BLANK}\n", cells.join(" : "));
        }
    }
    text
}

#[test]
fn the_driver_plays_exactly_what_the_importer_heard() {
    for seed in 0..2 {
        let song = random_module(&mut fastrand::Rng::with_seed(seed));
        let parsed = famitracker::parse(Text { file: Default::default(), whole: &module(&song) }).unwrap();
        let parts = performance::song(&parsed, &parsed.tracks[0]).unwrap();
        let rom = with_songs(&song, "", "PlaySong(AnySong);").build("build");
        let frames = registers(&rom, parts[0].opening.len() + parts[0].refrain.len() + 40);
        for (channel, part) in parts[..4].iter().enumerate() {
            for (at, (frame, moment)) in
                frames.iter().zip(part.opening.iter().chain(part.refrain.iter().cycle())).enumerate()
            {
                let wanted = match (moment.tone, channel) {
                    (0, _) => (0, 0),
                    (tone, 3) => (tone, moment.note.into()),
                    (tone, _) => (tone, sound::period(moment.note.into(), sound::NTSC_CLOCK) + i32::from(moment.fine)),
                };
                assert_eq!(sounding(frame, channel), wanted, "seed {seed}, channel {channel}, frame {at}");
            }
        }
    }
}

fn one_note(cell: &str) -> String {
    track("One", 4, 6, &[(2, 1, cell)])
}

#[test]
fn a_file_as_editors_save_it_gives_the_same_rom() {
    let (text, project) =
        (module(&one_note("C#3 00 A 047")), with_songs(&one_note("C#3 00 A 047"), "", "PlaySong(OneSong);"));
    let clean = project.build("build");
    let saved = format!("\u{FEFF}{}", text.to_lowercase().replace(' ', " \t").replace('\n', " \r\n\r\n"));
    assert!(project.with("songs.txt", saved).build("build") == clean);
}

#[test]
fn what_is_not_played_is_named_with_its_row() {
    let project = with_songs(&one_note("C-3 09 F E12"), "", "PlaySong(OneSong);");
    let said = project.nespc().arg("check").assert().success().get_output().stderr.clone();
    let said = String::from_utf8(said).unwrap();
    assert!(said.contains("W6072]: the driver does not play `E12`, at row 02 of pattern 00 in \"One\""), "{said}");
    assert!(said.contains("no instrument `09`, at row 02") && said.contains("songs.txt:20:34"), "{said}");
}

#[test]
fn faults_are_refused_with_their_place() {
    let good = module(&one_note("C-3 00 F ..."));
    let faults = [
        (good.replace("C-3 00", "H-3 00"), "this is no note", ":20:25"),
        (good.replace("C-3 00 F ...", "C-3 00 F 1é"), "this is no effect", ":20:34"),
        (good[..good.len() - 8].into(), "the line ends where", ":21:"),
        (good.replace("EXPANSION 0", "EXPANSION 1"), "expansion sound chip", ":5:1"),
        (good.replace("0 257", "0 258"), "257 bytes, not 258", ":8:1"),
        (good.replace("ORDER 00", "ORDER 01"), "next frame's number", ":16:7"),
        (good.replace("PATTERN 00\n", ""), "needs its `PATTERN`", ":17:1"),
        (good.replace("TRACK 4 6 150", "TRACK 256 255 1"), "over 20 minutes", ":14:1"),
        (good.clone() + &one_note(BLANK), "`OneSong` is taken", ":22:1"),
        ("FamiTracker Module\0\0".into(), "not its text export", ":1:1"),
        (String::new(), "no `TRACK`", "songs.txt"),
    ];
    for (text, cause, place) in faults {
        let said = with_songs("", "", "").with("songs.txt", text).refusal("build");
        assert!(said.contains(cause) && said.contains(place), "{cause}: {said}");
    }
    let entries = [
        ("songs = \"lost.txt\"", "cannot read lost.txt"),
        ("song = \"songs.txt\"", "did you mean `songs`?"),
        ("songs = \"songs.s\"", "needs the FamiStudio engine"),
        ("effects = \"songs.txt\"\npriorities = { onee = 1 }", "did you mean `one`?"),
        ("priorities = { one = 1 }", "name their file with `effects`"),
    ];
    for (entry, cause) in entries {
        let said = program(entry, "", "").with("songs.txt", &good).refusal("build");
        assert!(said.contains(cause) && said.contains("nespc.toml:"), "{cause}: {said}");
    }
}

#[test]
fn no_damage_to_a_file_makes_the_importer_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let good = module(&random_module(&mut random));
    let words: Vec<_> = good.split(' ').collect();
    for _ in 0..60 {
        let mut damaged = words.clone();
        for _ in 0..2 {
            damaged[random.usize(..words.len())] = words[random.usize(..words.len())];
        }
        let Ok(module) = famitracker::parse(Text { file: Default::default(), whole: &damaged.join(" ") }) else {
            continue;
        };
        let pieces = performance::song(&module, &module.tracks[0])
            .map(|parts| [sound::score::Piece { module: &module, parts, is_effect: false }]);
        assert!(pieces.is_err() || !sound::score::Score::new(&pieces.unwrap()).bytes.is_empty());
    }
}

#[test]
fn sound_that_outgrows_the_fixed_bank_is_named_as_the_cause() {
    let sample = |number: usize| {
        let bytes = format!("{number:02X} ").repeat(3900);
        format!("DPCMDEF {number} 3900 \"\"\nDPCM : {bytes}\nKEYDPCM 1 {number} 2 {number} 15 0 0 -1\n")
    };
    let cells = [(0, 4, "D-1 01 . ..."), (1, 4, "D-2 01 . ..."), (2, 4, "D-3 01 . ..."), (3, 4, "D-4 01 . ...")];
    let song = (1..=4).map(sample).collect::<String>() + &track("Long", 4, 6, &cells);
    let far = "procedure Start; bank 1; noinline; begin PlaySong(LongSong); end;";
    let said = with_songs(&song, far, "Start;").refusal("build --mapper uxrom");
    assert!(said.contains("fixed ROM") && said.contains("songs, effects and samples"), "{said}");
}
