//! Pitch, tempo, effects, samples and cycles.

use super::*;
use crate::support::{repository, script};

const BOARDS: [&str; 7] = ["nrom", "cnrom", "uxrom", "unrom512", "axrom", "mmc1", "mmc3"];

fn both_consoles(rom: &[u8], ticks: usize) -> [Recording; 2] {
    [Console::started(rom), Console::started_on_pal(rom)].map(|console| Recording::of(console, ticks))
}

/// A short note every half second.
fn beats() -> String {
    track("Beats", 5, 6, &[(0, 0, "A-3 00 F V02"), (1, 0, "--- .. . ...")])
}

#[track_caller]
fn assert_beats(recording: &Recording, count: usize) {
    let onsets = recording.onsets();
    assert!(onsets.len() >= count, "{onsets:?}");
    assert!((0..).zip(&onsets).all(|(beat, onset)| onset.abs_diff(onsets[0] + 30 * beat) <= 1), "{onsets:?}");
}

#[test]
fn each_channel_is_in_tune_and_in_time_on_ntsc_and_pal() {
    let cells = [
        (0, 0, "A-3 00 F V02"),
        (1, 0, "C#5 00 . ..."),
        (2, 0, "--- .. . ..."),
        (2, 1, "E-2 00 F V02"),
        (3, 1, "--- .. . ..."),
        (3, 2, "A-4 00 . ..."),
        (4, 2, "--- .. . ..."),
        (4, 4, "C-3 01 . ..."),
        (5, 3, "8-# 00 F ..."),
        (6, 3, "--- .. . C00"),
    ];
    let rom = with_songs(&track("Scale", 8, 20, &cells), "", "PlaySong(ScaleSong);").build("build");
    for (recording, sample) in both_consoles(&rom, 180).iter().zip([SAMPLE_HERTZ, 1_662_607.0 / 198.0 / 16.0]) {
        for (row, hertz) in [above_a(0), above_a(16), above_a(-17), above_a(0)].into_iter().enumerate() {
            recording.assert_pitch(20 * row + 3..20 * row + 19, hertz);
        }
        recording.assert_pitch(84..93, sample);
        assert!(recording.loudness(102..119) > 1000 && recording.is_silent(145..180));
    }
}

#[test]
fn the_tempo_holds_through_lag_and_new_screens() {
    let lag = "for Turn := 1 to 4 do begin for I := 0 to 30000 do inc(Burnt); ShowScreen(TitleScreen); Wait(3); end;";
    let project = with_songs(
        &beats(),
        "var Turn: byte; I: word; Burnt: byte absolute $07FF;",
        &format!("PlaySong(BeatsSong); Wait(1); {lag}"),
    );
    let source = project.text("src/main.pas").replace("Console,", "Console, Art,");
    let manifest = project.text("nespc.toml") + "[screens]\ntitle = \"title.png\"\n";
    let title = std::fs::read(repository("template/art/title.png")).unwrap();
    let rom = project.with("src/main.pas", source).with("nespc.toml", manifest).with("title.png", title).build("build");
    both_consoles(&rom, 160).iter().for_each(|recording| assert_beats(recording, 5));
}

#[test]
fn an_effect_borrows_a_channel_by_priority_and_gives_it_back() {
    let effect = |title, note| track(title, 2, 20, &[(0, 0, note), (1, 0, "--- .. . ...")]);
    let effects = [effect("Low shot", "A-4 00 F V02"), effect("Alarm", "E-5 00 F V02")].concat();
    let body = "PlaySong(HumSong); Wait(10);
        PlayEffect(LowShotEffect); Wait(10); PlayEffect(AlarmEffect); Wait(5); PlayEffect(LowShotEffect);
        PlayTones(Pulse1, 2, Chime); Wait(30);
        PlayTones(Pulse1, 2, Chime); Wait(30);
        PlayEffect(AlarmEffect); Wait(5); StopEffects;";
    let chime = "const Chime: array[0..1] of TTone = (
        (Frames: 10; Note: NoteC + 4 * Octave; Volume: 15; Duty: 2), (Frames: 10; Note: 55; Volume: 15; Duty: 2));";
    let rom = program("songs = \"songs.txt\"\neffects = [\"effects.txt\"]\npriorities = { alarm = 3 }", chime, body)
        .with("songs.txt", module(&track("Hum", 64, 6, &[(0, 0, "A-3 00 F V02")])))
        .with("effects.txt", module(&effects))
        .build("build");
    let recording = Recording::of(Console::started(&rom), 105);
    let heard =
        [(2..10, 0), (11..20, 12), (21..40, 19), (41..55, 0), (56..65, 3), (66..74, 10), (76..84, 0), (91..105, 0)];
    heard.into_iter().for_each(|(ticks, note)| recording.assert_pitch(ticks, above_a(note)));
}

#[test]
fn tones_slide_and_fade_with_no_manifest() {
    let source = "program Zap; uses Console, Sound;
        const Fall: array[0..0] of TTone = ((Frames: 40; Note: 57; Slide: -0.5; Volume: 12; Fade: 0.5; Duty: 1));
        begin PlayTones(Pulse2, 0, Fall); while true do NextFrame; end.";
    for level in ["-O0 --checks", "-O2"] {
        let frames = registers(&crate::support::compile(source, level), 42);
        assert_eq!(
            [0, 2, 24, 39].map(|at| (frames[at][4], period(&frames[at], 1))),
            [(0x7C, 126), (0x7B, 134), (0x70, 253), (0x70, 380)]
        );
        assert_eq!(frames[40][4], 0x30);
    }
}

#[test]
fn a_paused_song_goes_on_where_it_was() {
    let song = track("Two", 2, 20, &[(0, 0, "A-3 00 F V02"), (1, 0, "A-4 00 F C00")]);
    let body = "PlaySong(TwoSong); Wait(10); PauseSong; Wait(30); ResumeSong;
        while SongPlaying do begin Wait(1); inc(Count); end;
        Wait(20); PlaySong(TwoSong); Wait(10); StopSong;";
    let rom = with_songs(&song, "var Count: byte absolute $07FF;", body).build("build");
    let recording = Recording::of(Console::started(&rom), 125);
    [(2..10, 0), (42..49, 0), (51..69, 12), (93..101, 0)]
        .into_iter()
        .for_each(|(ticks, note)| recording.assert_pitch(ticks, above_a(note)));
    assert!([16..39, 76..90, 107..125].into_iter().all(|ticks| recording.is_silent(ticks)));
    assert_eq!(Console::play(&rom, &script(""), 80, |_, _, _| {}).peek(0x7FF), 31);
}

#[test]
fn every_board_plays_notes_and_samples_and_both_toolchains_agree() {
    let song = track("Both", 2, 12, &[(0, 0, "A-3 00 F V02"), (1, 0, "--- .. . ..."), (1, 4, "C-3 01 . ...")]);
    let far = "procedure Start; bank 1; noinline; begin PlaySong(BothSong); end;";
    let project = with_songs(&song, far, "Start;");
    for board in BOARDS {
        let rom = project.build(&format!("build --mapper {board}"));
        let recording = Recording::of(Console::started(&rom), 24);
        recording.assert_pitch(2..12, 440.0);
        recording.assert_pitch(15..23, SAMPLE_HERTZ);
        if matches!(board, "nrom" | "axrom") {
            project.run(&format!("nespc build --toolchain=cc65 --mapper {board} -o cc65.nes"));
            assert!(project.read("cc65.nes") == rom);
        }
    }
}

#[test]
fn an_effect_s_sample_goes_before_the_song_s() {
    let rom = program(
        "songs = \"songs.txt\"\neffects = \"effects.txt\"",
        "",
        "PlaySong(DrumsSong); Wait(8); PlayEffect(CryEffect);",
    )
    .with("songs.txt", module(&track("Drums", 1, 10, &[(0, 4, "C-3 01 . ...")])))
    .with("effects.txt", module(&track("Cry", 1, 1, &[(0, 4, "C-3 01 . W00")])))
    .build("build");
    let recording = Recording::of(Console::started(&rom), 50);
    recording.assert_pitch(12..36, SAMPLE_HERTZ / 2.0);
    recording.assert_pitch(42..50, SAMPLE_HERTZ);
}

#[test]
fn the_pads_read_right_while_a_sample_plays() {
    let song = track("Buzz", 64, 30, &[(0, 4, "C-4 01 . ...")]);
    let body = "PlaySong(BuzzSong); Wait(3); while true do begin NextFrame;
        if Held(ButtonRight) or not Held(ButtonSelect) or Held(ButtonB) then Wrong := 1; end;";
    let rom = with_songs(&song, "var Wrong: byte absolute $07FF;", body).build("build");
    assert_eq!(Console::play(&rom, &script("1 select"), 200, |_, _, _| {}).peek(0x7FF), 0);
}

#[test]
fn the_tempo_holds_though_the_nmi_comes_in_the_middle_of_calls() {
    let blip = "const Blip: array[0..0] of TTone = ((Frames: 9));";
    let body = "PlaySong(BeatsSong); Wait(1); while true do begin PlayTones(Noise, 0, Blip); StopEffects; end;";
    let rom = with_songs(&beats(), blip, body).build("build");
    assert_beats(&Recording::of(Console::started(&rom), 100), 3);
}

#[test]
fn a_channel_comes_back_as_if_it_had_never_been_away() {
    let song = importer::random_module(&mut fastrand::Rng::with_seed(3));
    let tones = "var Turn: byte; const Blip: array[0..0] of TTone = ((Frames: 3; Note: 9; Volume: 15; Duty: 1));";
    let blast = track("Blast", 1, 3, &[0, 1, 2, 3].map(|channel| (0, channel, "C-5 00 F ...")));
    let heard = |body: &str| {
        let project = program(BUSY_ENTRY, tones, &format!("PlaySong(AnySong); {body}"));
        registers(&project.with("songs.txt", module(&song)).with("effects.txt", module(&blast)).build("build"), 105)
    };
    let borrowed = heard(
        "for Turn := 1 to 5 do begin PlayEffect(BlastEffect); Wait(7);
           PlayTones(Pulse2, 0, Blip); PlayTones(Triangle, 0, Blip); PlayTones(Noise, 0, Blip); Wait(7);
           PlayEffect(BlastEffect); Wait(2); StopEffects; Wait(5); end;",
    );
    for (at, (plain, borrowed)) in heard("").iter().zip(&borrowed).enumerate() {
        let same = [0, 1, 2, 3].map(|channel| sounding(plain, channel) == sounding(borrowed, channel));
        match at % 21 {
            0 | 7 | 14 => assert!(!same[1], "frame {at}"),
            1 | 2 | 8 | 9 | 15 => {}
            _ => assert_eq!(same, [true; 4], "frame {at}"),
        }
    }
}

#[test]
fn tones_play_while_another_bank_is_switched_in() {
    let far = "procedure Start; bank 1; noinline;
        const Long: array[0..1] of TTone = ((Frames: 2; Volume: 1), (Frames: 90; Note: 45; Volume: 9; Duty: 2));
        begin PlayTones(Pulse1, 0, Long); end;
        procedure Stay; bank 2; noinline; begin while true do NextFrame; end;";
    for board in ["uxrom", "axrom", "mmc3"] {
        let frames = registers(&program("", far, "Start; Stay;").build(&format!("build --mapper {board}")), 6);
        assert_eq!((frames[5][0], period(&frames[5], 0)), (0xB9, 253), "{board}");
    }
}

/// The mean and the worst of the driver's frames, on NTSC and then on PAL, are those of the manual's row.
#[track_caller]
fn assert_cycles(project: &Project, row: &str) -> [[u64; 2]; 2] {
    const FRAMES: u64 = 150;
    let (rom, update) = (project.build("build"), project.address("nes_update_sound"));
    let cycles = [Console::started(&rom), Console::started_on_pal(&rom)].map(|mut console| {
        let frame = |_| {
            console.run_until(|console| console.registers().pc == update);
            let stack = console.registers().stack;
            6 + console.run_until(|console| console.registers().stack > stack)
        };
        let cycles: Vec<_> = (0..FRAMES).map(frame).collect();
        [cycles.iter().sum::<u64>() / FRAMES, *cycles.iter().max().unwrap()]
    });
    println!("{row}: {cycles:?}");
    let page = std::fs::read_to_string(repository("docs/sound.md")).unwrap();
    let cells = page.lines().find(|line| line.starts_with(&format!("| {row}"))).unwrap().split('|').skip(2);
    let stated: Vec<u64> = cells.filter_map(|cell| cell.trim().replace(',', "").parse().ok()).collect();
    // Where pages end changes the counts a little.
    let is_near = |(counted, stated): (&u64, &u64)| counted.abs_diff(*stated) <= stated / 25;
    assert!(stated.len() == 4 && cycles.iter().flatten().zip(&stated).all(is_near), "{cycles:?}");
    cycles
}

#[test]
fn a_game_s_song_and_effects_take_the_stated_cycles() {
    let shot = "const Shot: array[0..0] of TTone = ((Frames: 6; Note: 66; Slide: -3; Volume: 5; Fade: 0.6));";
    let body = "PlaySong(DiveSong); while true do begin Wait(13); PlayTones(Pulse2, 0, Shot); end;";
    let songs = std::fs::read(repository("examples/shooter/sound/songs.txt")).unwrap();
    assert_cycles(&with_songs("", shot, body).with("songs.txt", songs), "The shooter's song");
}

#[test]
fn nine_busy_voices_take_the_stated_cycles() {
    let [often, always] = [(61, "A new note"), (12, "The same")].map(|(frames, row)| {
        let body = format!("PlaySong(BusySong); while true do begin Wait({frames}); PlayEffect(BlastEffect); end;");
        assert_cycles(&with_busy_sound(program(BUSY_ENTRY, "", &body)), row)
    });
    assert!([often[0], often[1], always[0]].iter().all(|&[mean, worst]| mean < 1000 && worst < 2000));
    assert!(always[1][1] < 2000);
}

#[test]
fn the_snes_has_no_driver_but_may_be_silent() {
    let body = "PlaySong(BusySong); PlayEffect(BlastEffect); while SongPlaying do Wait(1);";
    let said = with_busy_sound(program(BUSY_ENTRY, "", body)).refusal("build --target snes");
    assert!(said.contains("no driver for the SNES") && said.contains("main.pas:2:15"), "{said}");
    with_busy_sound(program(&format!("{BUSY_ENTRY}\nsilent-on-snes = true"), "", body))
        .run("nespc build --target snes");
}

#[test]
fn the_manual_s_examples_build() {
    let page = std::fs::read_to_string(repository("docs/sound.md")).unwrap();
    let blocks = |language| page.split("```").filter_map(move |block| block.strip_prefix(language));
    let tracks =
        |titles: [&str; 2]| module(&titles.map(|title| track(title, 1, 6, &[(0, 0, "A-3 00 F ...")])).concat());
    for source in blocks("pascal\n") {
        let project = program(blocks("toml\n[sound]").next().unwrap(), "", "").with("src/main.pas", source);
        let project = project.with("sound/songs.txt", tracks(["Title", "Boss fight"]));
        project
            .with("sound/effects.txt", tracks(["Shot", "Explosion"]))
            .nespc()
            .arg("check")
            .assert()
            .success()
            .stderr("");
    }
}
