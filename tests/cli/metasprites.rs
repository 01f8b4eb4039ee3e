//! Random art and random calls, against a plain model of what the sprite page must hold.

use crate::support::*;
use fastrand::Rng;
use serde_json::json;

const INSTANCES: usize = 3;
const CALLS_A_FRAME: usize = 4;
const FRAMES: usize = 60;

/// X, Y, tile and attributes.
type Part = [i32; 4];

struct Animation {
    looping: bool,
    frames: Vec<(u8, Vec<Part>)>,
}

#[derive(Clone, Default)]
struct Instance {
    position: [i32; 2],
    flips: [bool; 2],
    shown: bool,
    frame: (usize, usize),
    animated: bool,
    timer: u8,
}

fn random_art(rng: &mut Rng) -> Vec<Animation> {
    let reach = [12, 60, 120][rng.usize(..3)];
    let mut layout = Vec::new();
    let mut frame = |rng: &mut Rng| {
        if layout.is_empty() || rng.u8(..3) == 0 {
            layout = (0..rng.usize(..6)).map(|_| [rng.i32(-reach..=reach), rng.i32(-reach..=reach)]).collect();
        }
        (rng.u8(1..4), layout.iter().map(|&[x, y]| [x, y, rng.i32(0..3), rng.i32(0..2) * 0x41]).collect())
    };
    (0..3).map(|_| Animation { looping: rng.bool(), frames: (0..3).map(|_| frame(rng)).collect() }).collect()
}

fn json(art: &[Animation]) -> String {
    let sprite = |&[x, y, tile, flags]: &Part| {
        json!({"x": x, "y": y, "tile": tile, "attributes": flags, "palette": flags & 3,
            "horizontal_flip": flags & 0x40 != 0, "vertical_flip": false})
    };
    let frame = |(duration, parts): &(u8, Vec<Part>)| json!({"width": 8, "height": 8, "duration": duration, "sprites": parts.iter().map(sprite).collect::<Vec<_>>()});
    let animations = art.iter().enumerate().map(|(index, animation)| {
        json!({"name": format!("a{index}"), "loop": animation.looping, "frames": animation.frames.iter().map(frame).collect::<Vec<_>>()})
    });
    json!({"format": "png2chr-studio-animation", "version": 2, "name": "art", "origin": {"x": 0, "y": 0},
        "source": {"tile_width": 8, "tile_height": 8},
        "chr": {"capacity_tiles": 256, "final_size_bytes": 8192, "final_tile_count": 3},
        "attribute_flags": {"flip_horizontal": 64, "flip_vertical": 128, "palette_mask": 3},
        "animations": animations.collect::<Vec<_>>()})
    .to_string()
}

impl Instance {
    fn select(&mut self, art: &[Animation], animation: usize, frame: usize) {
        (self.frame, self.timer) = ((animation, frame), art[animation].frames[frame].0);
    }

    fn step(&mut self, art: &[Animation]) {
        let (animation, frame) = self.frame;
        if self.animated && self.timer > 0 {
            self.timer -= 1;
            if self.timer == 0 && (frame < 2 || art[animation].looping) {
                self.select(art, animation, (frame + 1) % 3);
            }
        }
    }

    fn call(&mut self, art: &[Animation], [kind, a, b]: [u8; 3]) {
        let animation = usize::from(a % 3);
        match kind {
            0..=2 => self.position = [a.into(), b.into()],
            3 | 4 => self.flips[usize::from(kind - 3)] = a < 128,
            5 => self.shown = a < 200,
            6 => (self.frame, self.animated) = ((animation, 1), false),
            7 | 8 if !self.animated || self.frame.0 != animation => {
                self.animated = true;
                self.select(art, animation, 0);
            }
            9 if self.animated => self.select(art, self.frame.0, 0),
            _ => {}
        }
    }

    fn sprite(&self, art: &[Animation], index: usize) -> Option<[u8; 4]> {
        let part = art[self.frame.0].frames[self.frame.1].1.get(index).filter(|_| self.shown)?;
        let [left, top] =
            [0, 1].map(|axis| self.position[axis] + if self.flips[axis] { -part[axis] - 8 } else { part[axis] });
        let flags = part[3] ^ (i32::from(self.flips[0]) << 6 | i32::from(self.flips[1]) << 7);
        ((0..=248).contains(&left) && (1..=232).contains(&top))
            .then(|| [top - 1, part[2], flags, left].map(|byte| byte as u8))
    }
}

const PROGRAM: &str = "program P;
const Calls: array[0..{LAST}, 0..3] of byte = ({CALLS}); Reserved: sprite = {RESERVED};
var All: array[0..2] of metasprite; Next: byte = 0;
procedure Call(M: metasprite; Kind, A, B: byte);
begin
  case Kind of
    0..2: nes.metasprite_set_position(M, A, B);
    3: nes.metasprite_set_flip_horizontal(M, A < 128);
    4: nes.metasprite_set_flip_vertical(M, A < 128);
    5: if A < 200 then nes.metasprite_show(M) else nes.metasprite_hide(M);
    6: case A mod 3 of
      0: nes.metasprite_set_frame(M, art.a0_1);
      1: nes.metasprite_set_frame(M, art.a1_1);
      2: nes.metasprite_set_frame(M, art.a2_1);
    end;
    7, 8: case A mod 3 of
      0: nes.metasprite_set_animation(M, art.a0);
      1: nes.metasprite_set_animation(M, art.a1);
      2: nes.metasprite_set_animation(M, art.a2);
    end;
    9: nes.metasprite_restart_animation(M);
  end;
end;
procedure Update;
begin
  repeat Call(All[Calls[Next, 0]], Calls[Next, 1], Calls[Next, 2], Calls[Next, 3]); inc(Next); until Next mod 4 = 0;
end;
begin nes.import_metasprite(art); nes.metasprites_create(All, art.a0_0); nes.on_update(Update); nes.run; end.";

#[test]
fn slots_always_reflect_the_instance() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let art = random_art(rng);
        let calls: Vec<_> = (0..FRAMES * CALLS_A_FRAME)
            .map(|_| [rng.u8(..INSTANCES as u8), rng.u8(..10), rng.u8(..), rng.u8(..)])
            .collect();
        // A reserved slot among the first leaves an instance with slots that are not adjacent.
        let reserved = [63, 1][seed as usize % 2];
        let rows: Vec<_> = calls.iter().map(|[m, kind, a, b]| format!("({m}, {kind}, {a}, {b})")).collect();
        let source = PROGRAM.replace("{LAST}", &(calls.len() - 1).to_string()).replace("{CALLS}", &rows.join(", "));
        let project = (Project::new().with("main.pas", source.replace("{RESERVED}", &reserved.to_string())))
            .with("art.json", json(&art))
            .with("art.chr", [0; 8192]);
        let size = art.iter().flat_map(|animation| &animation.frames).map(|(_, parts)| parts.len()).max().unwrap();

        for level in ["-O2", "-Os"] {
            let rom = project.build(&format!("main.pas --chr art.chr --metasprite art.json {level}"));
            let mut instances = vec![Instance::default(); INSTANCES];
            Console::play(&rom, &Script::default(), FRAMES as u32, |frame, console, _| {
                let wanted = instances.iter().flat_map(|instance| (0..size).map(|index| instance.sprite(&art, index)));
                for (slot, wanted) in (0..64).filter(|slot| *slot != reserved).zip(wanted) {
                    let found = Some(console.sprite(slot)).filter(|[y, ..]| *y != 0xFF);
                    assert_eq!(found, wanted, "seed {seed} at {level}: slot {slot} in frame {frame}");
                }
                instances.iter_mut().for_each(|instance| instance.step(&art));
                for &[instance, kind, a, b] in &calls[(frame as usize - 1) * CALLS_A_FRAME..][..CALLS_A_FRAME] {
                    instances[usize::from(instance)].call(&art, [kind, a, b]);
                }
            });
        }
    }
}

#[test]
fn a_change_is_shown_however_the_program_passes_the_time() {
    let art = [Animation { looping: true, frames: vec![(1, vec![[0, 0, 2, 0]])] }];
    for idle in ["while true do ;", "repeat nes.wait_frame until false;", "repeat until Ticks = 200;"] {
        let source = format!(
            "program P; var M: metasprite; Ticks: byte = 0;
            procedure Tick; begin inc(Ticks); end;
            begin
              nes.import_metasprite(art); M := nes.metasprite_create(art.a0_0); nes.on_vblank(Tick); nes.run;
              nes.metasprite_show(M); nes.metasprite_set_position(M, 30, 41); {idle}
            end."
        );
        let project = Project::new().with("main.pas", source).with("art.json", json(&art)).with("art.chr", [0; 8192]);
        let rom = project.build("main.pas --chr art.chr --metasprite art.json");
        assert_eq!(Console::play(&rom, &Script::default(), 1, |_, _, _| {}).sprite(0), [40, 2, 0, 30]);
    }
}
