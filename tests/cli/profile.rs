//! `nespc profile`, and the NMI's cycles in the build summary.

use crate::support::*;

fn output(project: &Project, arguments: &str) -> (String, String) {
    let done = project.nespc().args(arguments.split(' ')).assert().success();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    (text(&done.get_output().stdout), text(&done.get_output().stderr))
}

fn row<'a>(text: &'a str, name: &str) -> &'a str {
    text.lines().find(|line| line.contains(name)).unwrap_or_else(|| panic!("no `{name}` in\n{text}"))
}

/// The first number in the row that holds a name.
fn figure(text: &str, name: &str) -> f64 {
    row(text, name).split_whitespace().find_map(|word| word.parse().ok()).unwrap()
}

#[test]
fn the_totals_are_those_of_the_console_and_the_routines_add_up_to_them() {
    let case = Case(repository("bench/frames/shooter"));
    let (project, mut loads) = (Project::new(), Vec::new());
    Console::play(&case.build(&[]), &case.script(), 120, |_, _, load| loads.push(load.busy));
    let (source, input, flags) = (case.source().unwrap(), case.0.join("input"), case.file("flags").unwrap());
    let mut nespc = project.nespc();
    nespc
        .args(["profile", "--frames=120", "--html=p.html", "--input"])
        .args([input, source])
        .args(flags.split_whitespace());
    let table = String::from_utf8(nespc.assert().success().get_output().stdout.clone()).unwrap();
    assert_eq!(figure(&table, "Mean frame") as u32, loads.iter().sum::<u32>() / 120);
    assert_eq!(figure(&table, "Worst frame") as u32, *loads.iter().max().unwrap());

    let page = project.text("p.html");
    let routines = page.split("<h2>Routines").nth(1).unwrap().split("</table>").next().unwrap();
    let means = routines.split("<tr><td>").skip(1).map(|row| row.split('<').next().unwrap().parse::<f64>().unwrap());
    assert!((means.sum::<f64>() - figure(&table, "Mean frame")).abs() < 3.0);
    assert_eq!(page.matches("<g>").count(), 120);
}

#[test]
fn inlined_code_counts_for_its_own_line_and_routine() {
    let source =
        "program P;\nvar Port: byte absolute $700;\nprocedure Poke; inline;\nbegin\n  inc(Port); { <script>& }\nend;
        procedure Update;\nbegin\n  Poke; Poke; Poke;\nend;\nbegin nes.on_update(Update); nes.run; end.";
    let project = Project::new().with("a, <b>.pas", source);
    let done = project.nespc().args(["profile", "a, <b>.pas", "--frames", "10"]).assert().success();
    let table = String::from_utf8_lossy(&done.get_output().stdout);
    assert!((18.0..=30.0).contains(&figure(&table, "a, <b>.pas:5")), "{table}");
    assert_eq!(figure(&table, " Poke"), figure(&table, "a, <b>.pas:5"));
    let page = project.text("a, <b>.profile.html");
    assert!(page.contains("{ &lt;script>&amp; }") && page.contains("a, &lt;b>.pas") && !page.contains("<script"));
}

#[test]
fn library_code_counts_for_the_line_that_calls_it() {
    let source = "program P;\nvar N: byte; volatile;\nbegin\n  nes.run;\n  repeat\n    inc(N);\n    nes.wait_frame;
        if nes.controller_down(1, nes.button_a) then N := 0;\n  until false;\nend.";
    for level in LEVELS {
        let (table, _) =
            output(&Project::new().with("game.pas", source), &format!("profile game.pas --frames 9 {level}"));
        assert!(figure(&table, "game.pas:7") > figure(&table, "nes_poll_pads"), "{level}: {table}");
    }
}

#[test]
fn lag_late_writes_and_crowded_scanlines_are_counted() {
    let source = "program P;
var Data: byte absolute $2007; Slow: word; volatile; N, I: byte; S: array[0..8] of sprite;
procedure Update;
begin
  inc(N);
  if N = 3 then begin Slow := 0; repeat inc(Slow) until Slow = 400;
    Data := 0;
    repeat inc(Slow) until Slow = 1400; end;
end;
begin
  nes.sprites_create(S);
  for I := 0 to 8 do begin nes.sprite_set_position(S[I], 10 * I, 50 + I div 8 * 5); nes.sprite_show(S[I]); end;
  nes.on_update(Update); nes.run;
end.";
    let (table, _) = output(&Project::new().with("game.pas", source), "profile game.pas --frames 10");
    assert_eq!(
        ["Lag frames", "Late writes", "Over 8"].map(|name| figure(&table.replace("Over 8", "Over 8:"), name)),
        [1.0, 1.0, 30.0],
        "{table}"
    );
    assert!(row(&table, "Late writes").ends_with("in frame 3, by game.pas:7"), "{table}");
    assert!(row(&table, "Over 8").ends_with("lines 56-58"), "{table}");
}

fn with_vblank(body: &str, update: &str) -> Project {
    let source = format!(
        "program P;\nvar Data: byte absolute $2007; N, K: byte;\nprocedure Upload;\nvar I, J: byte;\nbegin\n  {body}\nend;
        procedure Update; begin inc(N); nes.sprite_set_x(0, N); {update} end;
        begin nes.on_vblank(Upload); nes.on_update(Update); nes.run; end."
    );
    Project::new().with("game.pas", source)
}

#[test]
fn the_nmis_bound_holds_and_is_close() {
    let busy = "nes.set_background_color(nes_color(N and 15)); for K := 0 to N and 31 do nes.set_tile(K, 1, N);";
    let cases = "case N and 7 of 0: Data := 1; 1: Data := 7; 2: Data := N; 3: begin Data := 2; Data := 5 end; 4: Data := 9; 5: Data := 3; 6: Data := 8 end;";
    let bodies = [
        ("for I := 1 to 40 do Data := I;", ""),
        ("for I := 1 to 4 do for J := 1 to 5 do if odd(N) then Data := J else begin Data := I; Data := N; end;", ""),
        ("for I := 1 to 3 do for J := 1 to 6 do begin Data := I; if J = N then break; end;", ""),
        (cases, ""),
        ("Data := N;", busy),
    ];
    for ((body, update), level) in bodies.into_iter().flat_map(|case| LEVELS.map(|level| (case, level))) {
        let project = with_vblank(body, update);
        let (summary, warnings) = output(&project, &format!("game.pas {level}"));
        assert!(row(&summary, "NMI").ends_with("at worst") && !warnings.contains("W8006"), "{body} {level}: {summary}");
        let mut worst = 0;
        Console::play(&project.read("game.nes"), &Script::default(), 36, |_, _, load| {
            worst = worst.max(load.last_upload)
        });
        // The bound also has the entry to the handler, and the scroll after the last upload.
        let slack = figure(&summary, "NMI") - f64::from(worst);
        assert!((0.0..200.0).contains(&slack), "{body} {level}: {worst} cycles were measured, and\n{summary}");
    }
}

#[test]
fn the_summary_bounds_an_nmi_that_has_the_upload_scheduler() {
    for (layout, mapper) in [("", "nrom"), ("TopBar(2);", "nrom"), ("TopBar(2);", "mmc3")] {
        let source = format!(
            "program P; uses Console, Screen, Split; var S: sprite;
            begin S := nes.sprite_create; nes.sprite_show(S); {layout}
              while true do begin FillTiles(0, 9, 26, 3, 1); SetBrightness(1); NextFrame; end;
            end."
        );
        let project = Project::new().with("game.pas", source);
        let (summary, _) = output(&project, &format!("game.pas --mapper {mapper}"));
        let mut worst = 0;
        Console::play(&project.read("game.nes"), &Script::default(), 20, |_, _, load| {
            worst = worst.max(load.last_upload)
        });
        assert!(row(&summary, "NMI").ends_with("of them for uploads"), "{summary}");
        assert!(worst > 1400 && (f64::from(worst)..=2273.0).contains(&figure(&summary, "NMI")), "{worst}\n{summary}");
    }
}

#[test]
fn only_a_callback_that_must_overrun_is_warned_of() {
    for level in LEVELS {
        let build = |body| output(&with_vblank(body, ""), &format!("game.pas {level}"));
        let (_, warnings) = build("for I := 1 to 4 do for J := 1 to 120 do Data := J;");
        assert!(warnings.contains("W8006") && warnings.contains("game.pas:3"), "{level}: {warnings}");
        let (summary, warnings) =
            build("J := N; for I := 1 to J do Data := I; I := 0; while I <> N do begin Data := 0; inc(I); end;");
        assert!(row(&summary, "NMI").ends_with("no bound is known at game.pas:6"), "{level}: {summary}");
        assert!(!warnings.contains("W8006"));
    }
}
