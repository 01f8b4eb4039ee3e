//! Motion, animations, tweens, paths and timelines, frame by frame.

use super::*;

const KEYS: &str = "animations.walk = { frames = [0, 1, 2], duration = 2 }\n\
    animations.fall = { frames = [3, 0], duration = 1, loop = false }";
const NEW: &str = "DisposeSprite(S); S := CreateSprite(BlockWalk, 10, 20)";

fn series(puppet: &mut Puppet, frames: usize) -> Vec<[i32; 4]> {
    (0..frames).map(|_| puppet.ask("UpdateSprites", &[])).collect()
}

#[test]
fn animations_play_in_each_manner_while_sprites_move() {
    let statements = [
        NEW,
        "UpdateSprites; A := FrameOf(S); B := ord(AnimationFinished(S)); C := SpriteX(S); D := round(256 * ExactY(S))",
        "PlayAs(S, BlockWalk, TPlayback(A)); SetRate(S, B / 256)",
        "SetState(S, lo(A), Table); A := StateOf(S)",
        "SetVelocity(S, -4.5, -1); SetAcceleration(S, 0, 0.25)",
        "Replay(S)",
    ];
    let declarations = "const Table: array[boolean] of TAnimation = (BlockWalk, BlockFall); var S: TSprite;";
    let mut puppet = Puppet::new(KEYS, declarations, &statements, "--checks");
    let frames = |puppet: &mut Puppet, count| -> String {
        series(puppet, count).iter().map(|it| if it[1] == 1 { "!".into() } else { it[0].to_string() }).collect()
    };
    let cases = [
        ([0, 256], "001122001122"),
        ([2, 256], "001122!!!!!!"),
        ([3, 256], "001122110011"),
        ([1, 512], "012012012012"),
    ];
    for (arguments, expected) in cases.into_iter().chain([([0, 128], "000001111222"), ([0, 0], "000000000000")]) {
        puppet.ask(NEW, &[]);
        puppet.ask("PlayAs", &arguments);
        assert_eq!(frames(&mut puppet, 12), expected);
    }
    puppet.ask(NEW, &[]);
    assert_eq!(puppet.ask("SetState", &[1])[0], 1);
    assert_eq!(frames(&mut puppet, 3), "01!");
    puppet.ask("SetState", &[1]);
    assert_eq!(frames(&mut puppet, 1), "!");
    puppet.ask("Replay", &[]);
    assert_eq!(frames(&mut puppet, 3), "01!");
    puppet.ask("SetVelocity", &[]);
    let places: Vec<_> = series(&mut puppet, 4).iter().map(|it| [it[2], it[3] - 20 * 256]).collect();
    assert_eq!(places, [[5, -192], [1, -320], [-4, -384], [-8, -384]]);
}

#[test]
fn tweens_paths_and_timelines_reach_their_goals_on_time() {
    let statements = [
        NEW,
        "UpdateTweens; UpdateSprites; A := SpriteX(S); B := SpriteY(S); C := AngleOf(S);
         D := round(256 * ScaleOf(S)) * ord(IsTweening(S))",
        "TweenPosition(S, A, B, C, TEasing(D))",
        "TweenAngle(S, lo(A), 4, Linear); TweenScale(S, 2, 4, Linear); A := RefusedTweens",
        "FollowPath(S, Triangle, 2.5, TRoute(A))",
        "StartTimeline(S, Show)",
        "StartTimeline(S, Idle)",
    ];
    let declarations = "const MaxTweens = 2;
        Triangle: array[0..2] of TWaypoint = ((X: 100; Y: 100), (X: 130; Y: 100), (X: 100; Y: 140));
        Show: array[0..4] of TCue = ((Action: MoveByCue; X: 8; Frames: 2), (Action: WaitCue; Frames: 1),
          (Action: TurnToCue; Angle: 9), (Action: ScaleCue; Scale: 0.5; Frames: 2), (Action: DisposeCue));
        Idle: array[0..1] of TCue = ((Action: TurnByCue; Angle: 1), (Action: RepeatCue));
        var S: TSprite;";
    let mut puppet = Puppet::new(KEYS, declarations, &statements, "--checks");
    let easings: [fn(f64) -> f64; 4] = [|t| t, |t| t * t, |t| t * (2.0 - t), |t| t * t * (3.0 - 2.0 * t)];
    for (easing, way) in (0..).zip(easings) {
        puppet.ask(NEW, &[]);
        puppet.ask("TweenPosition", &[110, -980, 50, easing]);
        let places = series(&mut puppet, 50);
        for (frame, [x, y, ..]) in (1..).zip(&places) {
            let way = way(f64::from(frame) / 50.0);
            assert!(
                (f64::from(*x - 10) - 100.0 * way).abs() <= 1.5 && (f64::from(20 - *y) - 1000.0 * way).abs() <= 6.0
            );
        }
        assert_eq!((places[48][3], places[49]), (256, [110, -980, 0, 0]));
    }

    puppet.ask(NEW, &[]);
    puppet.ask("TweenPosition", &[500, 500, 9, 4]);
    puppet.ask("TweenPosition", &[18, 20, 4, 0]);
    assert_eq!(puppet.ask("TweenAngle", &[248])[0], 1, "the third tween has no track, and jumps");
    assert_eq!(series(&mut puppet, 4), [[12, 20, 254, 512], [14, 20, 252, 512], [16, 20, 250, 512], [18, 20, 248, 0]]);

    for (route, last) in [(0, [10, 60, 0, 0]), (1, [10, 20, 0, 256])] {
        puppet.ask(NEW, &[]);
        puppet.ask("FollowPath", &[route]);
        let places = series(&mut puppet, 12 + 20 + 16);
        assert_eq!(
            [places[5], places[11], places[21], places[47]],
            [[25, 20, 0, 256], [40, 20, 0, 256], [25, 40, 0, 256], last]
        );
    }

    puppet.ask(NEW, &[]);
    puppet.ask("Show", &[]);
    let cues = [[14, 20, 0, 256], [18, 20, 0, 256], [18, 20, 0, 256], [18, 20, 9, 192], [18, 20, 9, 128], [0; 4]];
    assert_eq!(series(&mut puppet, 6), cues);
    puppet.ask(NEW, &[]);
    puppet.ask("Idle", &[]);
    assert_eq!(series(&mut puppet, 1)[0][3], 256, "a timeline that takes no time does not hang");
}

#[test]
fn a_long_tween_does_not_jump_at_its_end() {
    let statements =
        [NEW, "TweenPosition(S, 4010, 20, A, Linear); for Frame := 2 to A do UpdateTweens; A := SpriteX(S)"];
    let mut puppet = Puppet::new(KEYS, "var S: TSprite; Frame: word;", &statements, "--checks");
    for frames in [700, 1800] {
        puppet.ask(NEW, &[]);
        let short = 4010 - puppet.ask("TweenPosition", &[frames])[0];
        assert!((0..=4000 / frames + 2).contains(&short), "{short} pixels are left for the last of {frames} frames");
    }
}

#[test]
fn a_fade_ends_with_its_sprite() {
    let statements = [NEW, "SetFade(S, A); A := FadeOf(S)", "B := FadeOf(S)"];
    let mut puppet = Puppet::new(KEYS, "var S: TSprite;", &statements, "--checks");
    puppet.ask(NEW, &[]);
    assert_eq!(puppet.ask("SetFade", &[-4])[0], -4);
    puppet.ask(NEW, &[]);
    assert_eq!(puppet.ask("B :=", &[9, 9])[1], 0);
}
