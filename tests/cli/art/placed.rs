//! The unit Placed, against a model that looks at every object in every frame.

use super::world::{Land, built};
use super::*;
use crate::support::repository;

type Area = [i32; 4];

pub fn with_objects(land: &Land, objects: &[Area], program: &str) -> Project {
    let project = land.project("", "", "").with("src/main.pas", program);
    let mut map: serde_json::Value = serde_json::from_str(&project.text("land.tmj")).unwrap();
    let object =
        |&[x, y, width, height]: &Area| serde_json::json!({ "x": x, "y": y, "width": width, "height": height });
    let layer = serde_json::json!({ "type": "objectgroup", "objects": objects.iter().map(object).collect::<Vec<_>>() });
    map["layers"].as_array_mut().unwrap().push(layer);
    project.with("land.tmj", map.to_string())
}

/// Plays a frame for each command. Objects numbered `Refused` modulo 4 are not taken, and `Chosen` is released (1) or
/// suppressed (2); or the map is shown again (3).
const SERVANT: &str = "program Game; uses Console, World, Placed;
    var Go: byte absolute $6000; Refused: byte absolute $6001; Action: byte absolute $6002; Chosen: byte absolute $6003;
      X: word absolute $6004; Y: word absolute $6006; Alive: array[byte] of boolean absolute $6100; Number: byte;
    begin
      ShowMap(LandMap, 0, 0);
      repeat
        repeat until Go <> 0;
        if Action = 3 then begin ShowMap(LandMap, X, Y); fillchar(Alive, 256, 0); end else MoveCamera(X, Y);
        while NextPlaced(Number) do
          if Number mod 4 <> Refused then begin TakePlaced(Number); Alive[Number] := not Alive[Number]; end;
        if Action = 1 then ReleasePlaced(Chosen) else if Action = 2 then SuppressPlaced(Chosen);
        if Action in [1, 2] then Alive[Chosen] := false;
        for Number := 0 to ObjectCount - 1 do
          if Alive[Number] and PlacedLeaves(Number, MapObject(Number).X, MapObject(Number).Y) then Alive[Number] := false;
        Go := 0;
      until false;
    end.";

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Alive,
    Resting,
    Suppressed,
}

#[test]
fn objects_come_and_go_as_a_model_says() {
    use State::*;
    let mut random = fastrand::Rng::with_seed(8);
    let object = |number| [number * 19, random.i32(0..620), random.i32(0..=1 + number % 9 * 20), random.i32(0..40)];
    let objects: Vec<_> = (0..80).map(object).collect();
    let mut console = Console::new(&built(&with_objects(&Land::new(100, 40), &objects, SERVANT), ""));
    let (mut states, mut camera, mut speed, mut spawns) = (vec![Waiting; objects.len()], [0, 0], [8, 3], 0);
    for step in 0..600 {
        speed = speed.map(|old| if random.u8(..25) == 0 { random.i32(-8..=8) } else { old });
        let leap = if step % 70 == 69 { 60 } else { 1 };
        camera = [(camera[0] + leap * speed[0]).clamp(0, 1344), (camera[1] + leap * speed[1]).clamp(0, 400)];
        let alive: Vec<_> = (0..objects.len()).filter(|&number| states[number] == Alive).collect();
        let (refused, chosen) = (random.usize(..8), random.choice(alive).unwrap_or(0));
        let action = if step % 250 == 0 { 3 } else { [1, 1, 1, 2].get(random.usize(..30)).copied().unwrap_or(0) };
        let bytes =
            [[1, refused as u8], [action, chosen as u8]].into_iter().chain(camera.map(|at| (at as u16).to_le_bytes()));
        bytes.flatten().zip(0x6000..).for_each(|(byte, at)| console.poke(at, byte));
        console.run_until(|console| console.peek(0x6000) == 0);

        for (number, (state, &[x, y, width, height])) in states.iter_mut().zip(&objects).enumerate() {
            let (x, y) = (x - camera[0] / 16 * 16, y - camera[1] / 16 * 16);
            let within = |gap: i32| x + width > -gap && y + height > -gap && x < 272 + gap && y < 256 + gap;
            if action == 3 || (*state == Resting && !within(32)) {
                *state = Waiting;
            }
            if *state == Waiting && within(32) && number % 4 != refused {
                (*state, spawns) = (Alive, spawns + 1);
            }
            *state = match *state {
                _ if number == chosen && action == 2 => Suppressed,
                Alive if (number == chosen && action == 1) || !within(96) => {
                    [Waiting, Resting][usize::from(within(32))]
                }
                other => other,
            };
            assert_eq!(console.peek(0x6100 + number as u16), u8::from(*state == Alive), "{number} at step {step}");
        }
    }
    assert!(spawns > 100, "{spawns}");
}

#[test]
fn the_example_in_the_manual_builds() {
    let page = std::fs::read_to_string(repository("docs/placed.md")).unwrap();
    built(
        &with_objects(
            &Land::new(100, 40),
            &[[300, 20, 16, 16]],
            page.split("```pascal\n").nth(1).unwrap().split("```").next().unwrap(),
        ),
        "",
    );
}
