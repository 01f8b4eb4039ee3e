//! Free Pascal's checksums.

use super::INPUT;
use super::generator::HELPERS;
use super::text::for_free_pascal;
use crate::support::Project;

const INTEGERS: [&str; 6] = ["byte", "shortint", "word", "smallint", "longword", "longint"];

/// Compiles and runs the programs together, or in smaller groups if that fails.
pub fn checksums(programs: &[String]) -> Vec<Result<u16, String>> {
    match run_together(programs) {
        Ok(printed) => printed.lines().map(|line| line.parse().map_err(|_| line.into())).collect(),
        Err(complaint) if programs.len() == 1 => vec![Err(complaint)],
        Err(_) => programs.chunks(programs.len().div_ceil(2)).flat_map(checksums).collect(),
    }
}

fn run_together(programs: &[String]) -> Result<String, String> {
    let mut source = include_str!("oracle.pas").to_string() + &HELPERS.join("\n") + "\n";
    for (name, sign) in [("inc", '+'), ("dec", '-')] {
        for ty in INTEGERS {
            source += &format!("procedure {name}(var X: {ty}; N: int64 = 1); begin X := {ty}(X {sign} N); end;\n");
        }
    }
    source.extend(programs.iter().enumerate().map(|(number, program)| for_free_pascal(program, number)));
    source += &format!(
        "procedure Run(Main: TProcedure);\nbegin\nSeed := {INPUT}; RandA := 0; RandB := 0; SumA := 0; SumB := 0;\n\
         try Main; writeln(SumB * 256 + SumA); except on E: Exception do writeln(E.Message); end;\nend;\nbegin\n"
    );
    source.extend((0..programs.len()).map(|number| format!("Run(@M0_{number});\n")));
    let project = Project::new().with("oracle.pas", source + "end.\n");
    let built =
        project.command("fpc").args(["-O-", "-v0", "-l-", "oracle.pas"]).output().expect("fpc is not installed");
    if !built.status.success() {
        return Err(String::from_utf8_lossy(&built.stdout).into());
    }
    let run = project.command(project.path("oracle").to_str().unwrap()).output().unwrap();
    if run.status.success() { Ok(String::from_utf8_lossy(&run.stdout).into()) } else { Err(run.status.to_string()) }
}
