//! `examples/platformer`, played from its title to its end.

use crate::support::*;
use nespc::play::libretro::Memory;

const APPLES: u8 = 61;
const IN_THE_CAVERN: u32 = 1500;

#[test]
fn the_demo_reaches_the_end_on_nestopia_with_sound_and_no_lag_and_saves_its_way() {
    let (demo, mut battery) = (Demo::of("platformer"), Vec::new());
    let core = demo.on_nestopia(|updates, core| {
        if updates == IN_THE_CAVERN {
            battery = core.memory(Memory::Save).to_vec();
        }
    });
    assert!(core.memory(Memory::Save).contains(&APPLES));

    let mut console = Console::new(demo.rom());
    console.battery_ram().copy_from_slice(&battery);
    for frame in 0..100 {
        console.hold([if frame == 40 { 8 } else { 0 }, 0]);
        console.frame();
    }
    let space = console.peek_video(0x2000);
    let bar: String = (0x2040..0x2060).map(|at| char::from(console.peek_video(at) - space + b' ')).collect();
    assert_eq!(bar, "  ###        CAVERN       * 21  ");
}

#[test]
fn both_toolchains_build_the_same_game_for_each_console() {
    let project = example_game("platformer");
    project.run("nespc build --toolchain=cc65 -o cc65.nes");
    assert!(project.build("build") == project.read("cc65.nes"));
    project.run("nespc build --toolchain=cc65 --target=snes -o cc65.sfc");
    assert!(project.build_snes("build") == project.read("cc65.sfc"));
}

#[test]
#[ignore = "takes a minute"]
fn the_demo_never_lags_or_writes_late() {
    assert!(Demo::of("platformer").on_tetanes().battery_ram().contains(&APPLES));
}

#[test]
#[ignore = "takes half a minute"]
fn the_demo_reaches_the_end_on_bsnes_with_no_lag() {
    assert!(Demo::of("platformer").on_bsnes().0.memory(Memory::Save).contains(&APPLES));
}

#[test]
#[ignore = "takes minutes"]
fn its_own_tests_pass_at_every_level_and_on_both_consoles() {
    let project = example_game("platformer");
    for options in ["-O0", "-O2 --no-checks", "-Os", "--target=snes -O0", "--target=snes --no-checks"] {
        project.run(&format!("nespc test {options}"));
    }
}
