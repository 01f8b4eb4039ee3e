//! What the runtime promises about time: start-up, slow frames, full queues and interrupts.

use crate::support::*;

/// Burns about a frame and a third.
const DAWDLE: &str = "
procedure Dawdle;
begin
  asm
    ldy #31
  : ldx #0
  : dex
    bne :-
    dey
    bne :--
  end;
end;";

fn each_frame(source: &str, frames: u32, mut check: impl FnMut(u32, &Console)) {
    for level in LEVELS {
        Console::play(&compile(source, level), &Script::default(), frames, |frame, console, load| {
            assert_eq!(load.late_writes, 0, "frame {frame} at {level}");
            check(frame, console);
        });
    }
}

#[test]
fn a_program_that_only_runs_is_tiny_and_shows_nothing() {
    let rom = compile("program P; begin nes.run; end.", "-Os");
    assert!(rom[16..][..0x8000].iter().filter(|byte| **byte != 0xFF).count() <= 64);
    let console = Console::play(&rom, &Script::default(), 2, |_, _, _| {});
    assert!((0x2000..0x4000).all(|address| console.peek_video(address) == 0));
    assert!((0..64).all(|slot| console.sprite(slot)[0] == 0xFF));
    assert!((0..0x100).chain(0x200..0x800).all(|address| console.peek(address) == 0));
}

#[test]
fn slow_updates_are_shown_whole() {
    let source = format!(
        "program P; var N: byte = 0; {DAWDLE}
        procedure Update;
        begin
          inc(N);
          nes.sprite_set_x(0, N); nes.set_background_color(nes_color(N)); nes.set_tile(0, 0, N);
          Dawdle;
          nes.sprite_set_x(1, N);
        end;
        begin nes.on_update(Update); nes.run; end."
    );
    each_frame(&source, 30, |frame, console| {
        let shown = console.sprite(1)[3];
        assert_eq!([console.sprite(0)[3], console.peek_video(0x3F00), console.peek_video(0x2000)], [shown; 3]);
        assert!(u32::from(shown) + 2 >= frame / 2, "frame {frame} still shows update {shown}");
    });
}

#[test]
fn the_turn_after_one_slow_update_starts_at_once() {
    let source = format!(
        "program P; var N: byte = 0; {DAWDLE}
        procedure Update; begin inc(N); if N = 3 then Dawdle; nes.sprite_set_x(0, N); end;
        begin nes.on_update(Update); nes.run; end."
    );
    each_frame(&source, 7, |frame, console| {
        assert_eq!(console.sprite(0)[3], [0, 1, 2, 2, 4, 5, 6][frame as usize - 1])
    });
}

#[test]
fn wait_frame_in_the_update_finishes_a_frame() {
    let source = "program P; var N: byte = 0;
        procedure Show; begin inc(N); nes.sprite_set_x(0, N); end;
        procedure Update; begin Show; nes.wait_frame; Show; end;
        begin nes.on_update(Update); nes.run; end.";
    each_frame(source, 8, |frame, console| assert_eq!(u32::from(console.sprite(0)[3]), frame - 1));
}

#[test]
fn no_tile_write_is_lost() {
    let source = "program P; var Done: boolean = false;
        procedure Fill(First, Last: byte); var X, Y: byte;
        begin
          for Y := First to Last do for X := 0 to 31 do
          begin nes.set_tile(X, Y, X + Y); nes.set_sprite_palette_color(0, 1, nes_color(X)); end;
        end;
        procedure Update;
        begin if not Done then Fill(20, 29); Done := true; nes.sprite_set_x(0, {READ} 5); end;
        begin Fill(0, 9); nes.on_update(Update); nes.run; Fill(10, 19); end.";
    for (read, expected) in [("", 5), ("nes.get_tile(31, 29) + nes.get_tile(3, 4) + ", 72)] {
        each_frame(&source.replace("{READ}", read), 60, |frame, console| {
            if frame == 60 {
                assert!((0..960).all(|at| u16::from(console.peek_video(0x2000 + at)) == at % 32 + at / 32));
                assert_eq!(console.sprite(0)[3], expected);
            }
        });
    }
}

#[test]
fn a_palette_is_never_seen_half_set() {
    let source = "program P; var C: byte = 0;
        begin
          nes.run;
          repeat
            C := (C + 1) and 63;
            nes.set_background_palette(1, nes_color(C), nes_color(C), nes_color(C), nes_color(C));
            nes.set_scroll(C, C);
          until false;
        end.";
    let mut seen = std::collections::HashSet::new();
    each_frame(source, 100, |_, console| {
        let colours = [0x3F00, 0x3F05, 0x3F06, 0x3F07].map(|address| console.peek_video(address));
        assert_eq!(colours, [colours[0]; 4]);
        seen.insert(colours[0]);
    });
    assert!(seen.len() > 5);
}

#[test]
fn pads_are_read_rightly_while_a_sample_plays() {
    let source = "program P;
        var Rate: byte absolute $4010; Size: byte absolute $4013; Channels: byte absolute $4015;
          Wrong: byte absolute $6000; Polls: byte absolute $6001;
        procedure Poll; external name 'nes_poll_pads';
        begin
          Wrong := 0; Polls := 0; Rate := $4F; Size := $FF; Channels := $10;
          nes.run;
          repeat
            Poll; Polls := 1;
            if not nes.controller_down(1, nes.button_a) or nes.controller_down(1, $FE) then Wrong := 1;
          until false;
        end.";
    let mut console = Console::new(&compile(source, ""));
    console.hold([1, 0]);
    (0..40).for_each(|_| _ = console.frame());
    assert_eq!([console.peek(0x6000), console.peek(0x6001)], [0, 1]);
}

#[test]
fn a_program_may_write_the_sprite_page_itself() {
    let source =
        "program P; var Oam: array[0..255] of byte absolute $0200; begin Oam[4] := 50; Oam[7] := 60; nes.run; end.";
    each_frame(source, 1, |_, console| assert_eq!(console.sprite(1), [50, 0, 0, 60]));
}

#[test]
fn a_failed_check_stops_on_red_and_records_its_line() {
    let source =
        "program P; var A: array[0..3] of byte; I: byte absolute $6000;\nbegin\nI := 9;\nA[I] := 1; I := A[0];\nend.";
    let project = Project::new().with("main.pas", source);
    let mut console = Console::new(&project.build("main.pas --checks"));
    console.run_until(|console| console.peek_video(0x3F00) == 0x16);
    let map = project.text("built.map");
    let symbol = map.lines().find(|line| line.ends_with(" nes_failure")).unwrap();
    let address = u16::from_str_radix(&symbol.trim()[1..5], 16).unwrap();
    assert_eq!([1, 2, 3].map(|at| console.peek(address + at)), [0, 4, 0]);
}
