//! `examples/platformer`, played from its title to its end.

use crate::support::*;
use nespc::play::libretro::{Core, Memory, installed};

const APPLES: u8 = 61;
const IN_THE_CAVERN: u32 = 1500;
const BLACK: u8 = 0x0F;

fn platformer() -> Project {
    let folders =
        ["art", "maps", "sound", "src", "tests"].map(|name| (name, repository("examples/platformer").join(name)));
    let files =
        folders.iter().flat_map(|(name, folder)| folder.read_dir().unwrap().map(move |file| (name, file.unwrap())));
    files.fold(Project::new().with_folder("examples/platformer"), |project, (folder, file)| {
        project.with(&format!("{folder}/{}", file.file_name().display()), std::fs::read(file.path()).unwrap())
    })
}

/// Feeds `demo.input` to a console in finished updates, by the runtime's count of them.
struct Demo {
    script: Script,
    counter: usize,
    updates: u32,
}

impl Demo {
    fn of(project: &Project) -> Self {
        let symbols = project.text("built.dbg");
        let line = symbols.lines().find(|line| line.contains("\"nes_released\"") && line.contains("val=")).unwrap();
        let address = line.split(',').find_map(|field| field.strip_prefix("val=0x")).unwrap();
        let counter = usize::from_str_radix(address, 16).unwrap();
        Self { script: script(&project.text("tests/demo.input")), counter, updates: 0 }
    }

    /// Takes the counter's value after a frame, and says whether that frame lagged.
    fn count(&mut self, counter: u8) -> bool {
        let finished = counter.wrapping_sub(self.updates as u8);
        self.updates += u32::from(finished);
        finished == 0
    }
}

/// Plays so many updates from junk in all RAM, with no late write. Returns the busiest frame, and those that lagged in sight.
fn play(project: &Project, rom: &[u8], updates: u32) -> (Console, u32, u32) {
    let (mut console, mut demo, mut random) = (Console::new(rom), Demo::of(project), fastrand::Rng::with_seed(9));
    (0..0x800).chain(0x6000..0x8000).for_each(|address| console.poke(address, random.u8(..)));
    console.frame();
    let (mut busiest, mut lagged) = (0, 0);
    while demo.updates < updates {
        console.hold(demo.script.at(demo.updates + 1));
        let load = console.frame();
        assert_eq!(load.late_writes, 0, "update {}", demo.updates);
        let is_in_sight = console.is_picture_on() && (0x3F00..0x3F04).any(|at| console.peek_video(at) != BLACK);
        lagged += u32::from(demo.count(console.peek(demo.counter as u16)) && is_in_sight);
        busiest = busiest.max(if is_in_sight { load.busy } else { 0 });
    }
    (console, busiest, lagged)
}

#[test]
fn the_demo_reaches_the_end_on_nestopia_with_sound_and_no_lag_and_saves_its_way() {
    let project = platformer();
    let rom = project.build("build");
    let mut core = Core::new(&installed("nestopia_libretro.so").unwrap(), c"game.nes", &rom).unwrap();
    let (mut demo, mut loud, mut lagged) = (Demo::of(&project), 0, Vec::new());
    let mut battery = Vec::new();
    // Until reset has cleared the counter.
    (0..4).for_each(|_| core.run([0; 2]));
    while demo.updates < demo.script.length() {
        let [pad, _] = demo.script.at(demo.updates + 1);
        core.run([pad & 0xFC | (pad & 1) << 8 | (pad & 2) >> 1, 0]);
        loud += u32::from(core.sound().windows(2).any(|pair| pair[0].abs_diff(pair[1]) > 200));
        if demo.count(core.memory(Memory::Work)[demo.counter]) && core.screen().pixels.iter().any(|pixel| *pixel != 0) {
            lagged.extend(Some(demo.updates).filter(|updates| *updates > 0));
        }
        if demo.updates == IN_THE_CAVERN {
            battery = core.memory(Memory::Save).to_vec();
        }
    }
    assert!(lagged.is_empty() && loud > demo.updates * 3 / 4, "lag at {lagged:?}, and sound in {loud} frames");
    assert!(core.memory(Memory::Save).contains(&APPLES));

    let mut console = Console::new(&rom);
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
    let project = platformer();
    project.run("nespc build --toolchain=cc65 -o cc65.nes");
    assert!(project.build("build") == project.read("cc65.nes"));
    project.run("nespc build --toolchain=cc65 --target=snes -o cc65.sfc");
    assert!(project.build_snes("build") == project.read("cc65.sfc"));
}

#[test]
#[ignore = "takes a minute"]
fn the_demo_never_lags_or_writes_late() {
    let project = platformer();
    let rom = project.build("build");
    let (mut console, busiest, lagged) = play(&project, &rom, Demo::of(&project).script.length());
    println!("the busiest frame took {busiest} cycles");
    assert!(lagged == 0 && console.battery_ram().contains(&APPLES));
}

#[test]
#[ignore = "takes minutes"]
fn its_own_tests_pass_at_every_level_and_on_both_consoles() {
    let project = platformer();
    for options in ["-O0", "-O2 --no-checks", "-Os", "--target=snes -O0", "--target=snes --no-checks"] {
        project.run(&format!("nespc test {options}"));
    }
}
