//! Slots, handles and parents, against a model in floating point.

use super::*;
use fastrand::Rng;
use std::f64::consts::TAU;

const CAPACITY: usize = 12;
const HANDLES: usize = 16;
const STATEMENTS: [&str; 11] = [
    "H[A] := CreateSprite(DotMain, C, D)",
    "H[A] := CreateChild(H[B], DotMain, C, D)",
    "DisposeSprite(H[A])",
    "A := ord(Attach(H[A], H[B], C, D))",
    "Detach(H[A])",
    "SetAngle(H[A], lo(B)); SetScale(H[A], C / 256)",
    "SetFlipX(H[A], B <> 0); SetFlipY(H[A], C <> 0)",
    "SetPosition(H[A], C, D)",
    "UpdateSprites; A := FreeSprites; B := RefusedSprites",
    "B := WorldX(H[A]); C := WorldY(H[A]); D := round(256 * WorldScale(H[A])); A := ord(SpriteExists(H[A]))",
    "for I := 1 to B do begin DisposeSprite(H[A]); H[A] := CreateSprite(DotMain, 5, 5); inc(C, ord(SpriteExists(H[D]))) end",
];

fn puppet(options: &str) -> Puppet {
    let declarations = format!("const MaxSprites = {CAPACITY}; var H: array[0..{HANDLES}] of TSprite; I: smallint;");
    Puppet::new("", &declarations, &STATEMENTS, options)
}

type Matrix = [[f64; 2]; 2];

#[derive(Clone)]
struct Node {
    parent: Option<usize>,
    place: [f64; 2],
    angle: f64,
    scale: f64,
    flips: [f64; 2],
}

/// Every sprite that was ever made, and which of them each handle was given.
#[derive(Default)]
struct Model {
    nodes: Vec<Option<Node>>,
    handles: [Option<usize>; HANDLES],
    refused: i32,
}

impl Model {
    fn live(&self, handle: i32) -> Option<usize> {
        self.handles[handle as usize].filter(|node| self.nodes[*node].is_some())
    }

    fn line(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes[*node].as_ref()?.parent)
    }

    fn free(&self) -> usize {
        CAPACITY - self.nodes.iter().flatten().count()
    }

    fn create(&mut self, parent: Option<usize>, place: [f64; 2]) -> Option<usize> {
        if self.free() == 0 {
            self.refused += 1;
            return None;
        }
        self.nodes.push(Some(Node { parent, place, angle: 0.0, scale: 1.0, flips: [1.0; 2] }));
        Some(self.nodes.len() - 1)
    }

    fn world(&self, node: usize) -> ([f64; 2], Matrix) {
        let Node { parent, place, angle, scale, flips } = self.nodes[node].clone().unwrap();
        let (origin, outer) = parent.map_or(([0.0; 2], [[1.0, 0.0], [0.0, 1.0]]), |parent| self.world(parent));
        let (sin, cos) = (scale * angle.sin(), scale * angle.cos());
        let own = [[flips[0] * cos, -flips[0] * sin], [flips[1] * sin, flips[1] * cos]];
        let times = |row: [f64; 2], column: [f64; 2]| row[0] * column[0] + row[1] * column[1];
        let matrix = outer.map(|row| [0, 1].map(|column| times(row, [own[0][column], own[1][column]])));
        ([0, 1].map(|axis| origin[axis] + times(outer[axis], place)), matrix)
    }

    fn scale(&self, node: usize) -> f64 {
        self.line(node).map(|node| self.nodes[node].as_ref().unwrap().scale).product()
    }
}

fn act(puppet: &mut Puppet, model: &mut Model, random: &mut Rng) {
    let (a, b) = (random.i32(0..HANDLES as i32), random.i32(0..HANDLES as i32));
    let (x, y) = (random.i32(-64..=64), random.i32(-64..=64));
    let (node, other, place) = (model.live(a), model.live(b), [x.into(), y.into()]);
    let mut change = |edit: &dyn Fn(&mut Node)| node.and_then(|node| model.nodes[node].as_mut()).map(edit);
    match random.u8(..12) {
        0..3 => {
            let (angle, scale) = (random.i32(0..256), if random.bool() { 256 } else { random.i32(128..=512) });
            puppet.ask("SetAngle", &[a, angle, scale]);
            change(&|node| (node.angle, node.scale) = (f64::from(angle) / 256.0 * TAU, f64::from(scale) / 256.0));
        }
        3 => {
            let flips = [random.bool(), random.bool()];
            puppet.ask("SetFlipX", &[a, flips[0].into(), flips[1].into()]);
            change(&|node| node.flips = flips.map(|flip| if flip { -1.0 } else { 1.0 }));
        }
        4 => {
            puppet.ask("SetPosition", &[a, 0, x, y]);
            change(&|node| node.place = place);
        }
        5..7 => {
            let allowed = node.zip(other).filter(|(node, other)| model.line(*other).all(|above| above != *node));
            assert_eq!(puppet.ask("Attach", &[a, b, x, y])[0], i32::from(allowed.is_some()));
            if let Some(node) = allowed.and_then(|(node, _)| model.nodes[node].as_mut()) {
                (node.parent, node.place) = (other, place);
            }
        }
        _ if node.is_some() && random.u8(..4) > 0 => {}
        7..9 => {
            puppet.ask("DisposeSprite", &[a]);
            let doomed = (0..model.nodes.len()).filter(|below| model.line(*below).any(|above| Some(above) == node));
            doomed.collect::<Vec<_>>().into_iter().for_each(|node| model.nodes[node] = None);
        }
        _ if node.is_some() => {}
        9 => {
            puppet.ask("CreateSprite", &[a, 0, x, y]);
            model.handles[a as usize] = model.create(None, place);
        }
        _ => {
            puppet.ask("CreateChild", &[a, b, x, y]);
            model.handles[a as usize] = other.and_then(|_| model.create(other, place));
        }
    }
}

#[test]
fn a_random_forest_is_within_a_pixel_a_level_of_the_model() {
    let (mut puppet, mut model, mut random) = (puppet(""), Model::default(), Rng::with_seed(8));
    let (mut deepest, mut compared) = (0, 0);
    for _ in 0..300 {
        (0..5).for_each(|_| act(&mut puppet, &mut model, &mut random));
        assert_eq!(puppet.ask("UpdateSprites", &[])[..2], [model.free() as i32, model.refused]);
        for handle in 0..HANDLES as i32 {
            let [exists, x, y, scale] = puppet.ask("WorldX", &[handle]);
            assert_eq!(exists == 1, model.live(handle).is_some());
            let in_range = |node: &usize| model.line(*node).all(|above| model.scale(above) <= 2.0);
            let Some(node) = model.live(handle).filter(in_range) else { continue };
            let (([exact_x, exact_y], _), depth) = (model.world(node), model.line(node).count() - 1);
            let error = (f64::from(x) - exact_x).abs().max((f64::from(y) - exact_y).abs());
            assert!(error <= depth as f64, "{error} pixels off at depth {depth}");
            assert!((f64::from(scale) - 256.0 * model.scale(node)).abs() <= depth as f64);
            (deepest, compared) = (deepest.max(depth), compared + depth.min(1));
        }
    }
    assert!(deepest >= 5 && compared > 800 && model.refused > 0, "{deepest} {compared} {}", model.refused);

    // The worst case of one level: the longest offset, at every angle.
    (0..HANDLES as i32).for_each(|handle| _ = puppet.ask("DisposeSprite", &[handle]));
    puppet.ask("CreateSprite", &[0, 0, 0, 0]);
    puppet.ask("CreateChild", &[1, 0, 64, -64]);
    for (angle, scale) in (0..256).flat_map(|angle| [(angle, 512), (angle, 511 - angle % 32)]) {
        puppet.ask("SetAngle", &[0, angle, scale]);
        puppet.ask("UpdateSprites", &[]);
        let ([_, x, y, _], (sin, cos)) = (puppet.ask("WorldX", &[1]), (f64::from(angle) / 256.0 * TAU).sin_cos());
        let exact = [cos + sin, sin - cos].map(|part| part * f64::from(scale) / 4.0);
        assert!((f64::from(x) - exact[0]).abs() <= 1.0 && (f64::from(y) - exact[1]).abs() <= 1.0, "{angle} {scale}");
    }
}

#[test]
fn a_detached_child_stays_put_and_a_stale_handle_stays_stale() {
    let mut puppet = puppet("-O0 --checks");
    puppet.ask("CreateSprite", &[0, 0, 1000, -50]);
    puppet.ask("CreateChild", &[1, 0, 400, 0]);
    puppet.ask("SetAngle", &[0, 64, 384]);
    puppet.ask("UpdateSprites", &[]);
    puppet.ask("Detach", &[1]);
    puppet.ask("DisposeSprite", &[0]);
    puppet.ask("UpdateSprites", &[]);
    assert_eq!(puppet.ask("WorldX", &[1]), [1, 1000, 550, 384]);
    assert_eq!(puppet.ask("for I", &[2, 600, 0, 0])[2], 0, "the handle came back to life");
    puppet.ask("SetPosition", &[0, 0, 77, 77]);
    puppet.ask("DisposeSprite", &[0]);
    assert_eq!(puppet.ask("WorldX", &[2]), [1, 5, 5, 256]);
}

#[test]
fn a_rig_loses_its_last_parts_or_all() {
    let declarations = "const MaxSprites = 5; Rig: array[0..3] of TRigPart = ((Animation: BlockMain; X: 1),
        (Animation: DotMain; X: 10), (Animation: DotMain; Parent: 1; X: 20), (Animation: DotMain; Parent: 0; X: 40));
        var S: TSprite; I: byte;";
    let statements = [
        "S := CreateRig(Rig, 100, 0, TShortage(A)); A := WorldX(S); B := WorldX(PartOf(S, 2)); C := WorldX(PartOf(S, 3));
         D := RefusedSprites",
        "DisposeAllSprites; for I := 1 to A do CreateSprite(DotMain, 0, 0)",
    ];
    let mut puppet = Puppet::new("", declarations, &statements, "");
    assert_eq!(puppet.ask("CreateRig", &[1]), [101, 131, 141, 0]);
    puppet.ask("DisposeAll", &[2]);
    assert_eq!(puppet.ask("CreateRig", &[1]), [0, 0, 0, 1]);
    assert_eq!(puppet.ask("CreateRig", &[0]), [101, 131, 0, 2]);
}
