//! The way to the FamiStudio engine, with a stand-in for it.

use super::*;

const ENTRY: &str =
    "famistudio = \"engine.s\"\nsongs = \"songs.s\"\neffects = \"effects.s\"\npriorities = { coin = 5 }";
const SAMPLE: &[u8] = b"a sample";

fn project(body: &str) -> Project {
    let project = program(ENTRY, "", body).with_folder("tests/sound");
    project.with("NoteTables/notes.bin", [253, 126, 169, 84]).with("songs.dmc", SAMPLE)
}

#[test]
fn the_engine_gets_its_flags_its_samples_and_every_call() {
    let project = project(
        "PlaySong(MainThemeSong); Wait(10); PlaySong(EndingSong); Wait(10); PlayEffect(CoinEffect); Wait(20);
         PauseSong; Wait(15); ResumeSong; Wait(10); PlayEffect(CoinEffect); Wait(1); StopEffects; Wait(9); StopSong;",
    );
    for board in ["nrom", "uxrom", "mmc3"] {
        let rom = project.build(&format!("build --mapper {board}"));
        let recording = Recording::of(Console::started(&rom), 100);
        for (ticks, note) in [(2..10, 0), (11..20, 12), (21..30, 19), (31..40, 12), (57..65, 12), (67..75, 12)] {
            recording.assert_pitch(ticks, above_a(note));
        }
        assert!(recording.is_silent(46..54) && recording.is_silent(82..100));
        let mut console = Console::started(&rom);
        console.run_until(|console| console.peek(0x7F1) == 15);
        let sample = (0xC000 + 64 * u16::from(console.peek(0x7F2))..).take(SAMPLE.len()).map(|at| console.peek(at));
        assert_eq!(sample.collect::<Vec<_>>(), SAMPLE);
        assert_eq!([console.peek(0x7F0), Console::started_on_pal(&rom).peek(0x7F0)], [1, 0]);
        project.run(&format!("nespc build --toolchain=cc65 --mapper {board} -o cc65.nes"));
        assert!(project.read("cc65.nes") == rom);
    }
}

#[test]
fn exports_that_cannot_play_are_refused() {
    let songs = project("").text("songs.s");
    let faults = [
        ("songs.s", songs.replace("USE_VIBRATO", "EXP_VRC6"), "expansion sound chip"),
        ("songs.s", songs.replace("USE_VIBRATO", "USE_DPCM_BANKSWITCHING"), "fixed bank"),
        ("songs.s", songs.replace("; Required", "; Some"), "does not list the flags"),
        ("effects.s", songs.clone(), "no export of effects"),
        ("engine.s", songs, "not the FamiStudio engine"),
    ];
    for (file, text, cause) in faults {
        let said = project("").with(file, text).refusal("build");
        assert!(said.contains(cause), "{cause}: {said}");
    }
}
