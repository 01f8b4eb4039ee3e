//! Playing an example's `demo.input` in finished updates, by the runtime's count of them.

use super::{Console, Project, Script, Snes, repository, script};
use nespc::play::libretro::{Core, Memory, installed};
use nespc::target::Target;

const BLACK: u8 = 0x0F;

pub struct Demo {
    pub project: Project,
    rom: Vec<u8>,
    script: Script,
}

/// A copy of a game in `examples`.
pub fn example_game(name: &str) -> Project {
    let root = format!("examples/{name}");
    let folders = ["art", "maps", "sound", "src", "tests"].map(|name| (name, repository(&root).join(name)));
    let files = folders.iter().flat_map(|(name, path)| path.read_dir().into_iter().flatten().map(move |it| (name, it)));
    files.fold(Project::new().with_folder(&root), |project, (folder, file)| {
        let file = file.unwrap();
        project.with(&format!("{folder}/{}", file.file_name().display()), std::fs::read(file.path()).unwrap())
    })
}

/// Adds what the runtime's counter has gained in a frame, and says whether that frame lagged.
fn count(updates: &mut u32, counter: u8) -> bool {
    let finished = counter.wrapping_sub(*updates as u8);
    *updates += u32::from(finished);
    finished == 0
}

impl Demo {
    pub fn of(name: &str) -> Self {
        let project = example_game(name);
        Self { rom: project.build("build"), script: script(&project.text("tests/demo.input")), project }
    }

    pub fn rom(&self) -> &[u8] {
        &self.rom
    }

    /// Plays from junk in all RAM, with no late write and no lag in sight.
    pub fn on_tetanes(&self) -> Console {
        let (mut console, mut random) = (Console::new(&self.rom), fastrand::Rng::with_seed(9));
        (0..0x800).chain(0x6000..0x8000).for_each(|address| console.poke(address, random.u8(..)));
        console.frame();
        let (counter, mut updates, mut busiest) = (self.project.address("nes_released"), 0, 0);
        while updates < self.script.length() {
            console.hold(self.script.at(updates + 1));
            let load = console.frame();
            let is_in_sight = console.is_picture_on() && (0x3F00..0x3F04).any(|at| console.peek_video(at) != BLACK);
            let lagged = count(&mut updates, console.peek(counter)) && is_in_sight;
            assert_eq!((load.late_writes, lagged), (0, false), "update {updates}");
            busiest = busiest.max(if is_in_sight { load.busy } else { 0 });
        }
        println!("the busiest frame took {busiest} cycles");
        console
    }

    /// Builds it for the SNES, and plays that with no lag in sight.
    pub fn on_bsnes(&self) -> Snes {
        // Now and then the core takes the buttons a picture early, so the NMI is made to read them from RAM.
        const READ_PORTS: [u8; 3] = [0xBD, 0x18, 0x42];
        const PORTS: u16 = 0x1FFC;
        // Beside the other console's ROM, the debug file would have a longer name.
        std::fs::remove_file(self.project.path("built.nes")).unwrap();
        let mut rom = self.project.build_snes("build");
        let read = rom.windows(3).position(|bytes| bytes == READ_PORTS).unwrap();
        rom[read + 1..][..2].copy_from_slice(&PORTS.to_le_bytes());
        let (mut snes, counter, mut updates) = (Snes::new(&rom), self.project.address("snes_finished"), 0);
        snes.run(5);
        while updates < self.script.length() {
            let [pad, _] = self.script.at(updates + 1);
            let buttons = Target::Snes.buttons.iter().enumerate().filter(|(bit, _)| pad >> bit & 1 == 1);
            let buttons = buttons.fold(0, |all, (_, (_, mask))| all | mask);
            snes.0.memory_mut(Memory::Work)[PORTS.into()..][..2].copy_from_slice(&buttons.to_le_bytes());
            let lagged = count(&mut updates, snes.run(1).ram()[usize::from(counter)]);
            assert!(!lagged || snes.picture().iter().all(|color| *color == 0), "lag at update {updates}");
        }
        snes
    }

    /// Plays with sound and no lag in sight, and reports the updates after each frame.
    pub fn on_nestopia(&self, mut each: impl FnMut(u32, &Core)) -> Core {
        let mut core = Core::new(&installed("nestopia_libretro.so").unwrap(), c"game.nes", &self.rom).unwrap();
        let (counter, mut updates) = (usize::from(self.project.address("nes_released")), 0);
        let (mut loud, mut lagged) = (0, Vec::new());
        // Until reset has cleared the counter.
        (0..4).for_each(|_| core.run([0; 2]));
        while updates < self.script.length() {
            let [pad, _] = self.script.at(updates + 1);
            core.run([pad & 0xFC | (pad & 1) << 8 | (pad & 2) >> 1, 0]);
            loud += u32::from(core.sound().windows(2).any(|pair| pair[0].abs_diff(pair[1]) > 200));
            if count(&mut updates, core.memory(Memory::Work)[counter]) && updates > 0 {
                lagged.extend(core.screen().pixels.iter().any(|pixel| *pixel != 0).then_some(updates));
            }
            each(updates, &core);
        }
        assert!(lagged.is_empty() && loud > updates * 3 / 4, "lag at {lagged:?}, and sound in {loud} frames");
        core
    }
}
