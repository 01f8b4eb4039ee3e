//! Writes random programs that end, and whose meaning is defined in both nespc and Free Pascal.
//!
//! Operands have no side effects, every index and divisor is forced into range, loops count with variables that
//! nothing else may assign, and no value needs 64 bits. Each program leaves out some features, to dwell on the rest.

mod data;
mod expressions;
mod loops;
mod places;
mod routines;
mod statements;
mod types;

use super::text::lines;
use fastrand::Rng;
use routines::Routine;
use types::{Bounds, Type, TypeId};

const HEADING: &str = "‹program Random;
var
  Phase: byte absolute $6000;
  Seed: word absolute $6002;
  Checksum: word absolute $6004;
›";

/// What the generated code calls. Free Pascal has one copy for all its programs.
pub const HELPERS: [&str; 5] = [
    "var\n  RandA, RandB, SumA, SumB: byte;",
    "function Rand: byte;\nbegin\nRandA := byte(RandA * 5 + 59);\nRandB := byte((RandB xor (RandB shr 3)) + RandA);\n\
     Result := RandB;\nend;",
    "function RandLong: longword;\nbegin\nResult := Rand * 65793;\nResult := Result xor longword(Rand * 8421504);\n\
     if RandA < 64 then Result := RandB;\nend;",
    "procedure Mix(Value: byte);\nbegin\nSumA := byte(SumA + Value);\nSumB := byte(SumB + SumA);\nend;",
    "procedure MixLong(Value: longword);\nbegin\nMix(byte(Value));\nMix(byte(Value shr 8));\nMix(byte(Value shr 16));\n\
     Mix(byte(Value shr 24));\nend;",
];

/// Roughly how many operations a loop or a call may bring a routine to, which keeps the emulator's share small.
const COST_LIMIT: u64 = 2500;

pub fn generate(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator { taste: rng.u64(..), rng, ..Generator::default() };
    generator.program()
}

#[derive(Clone, Copy)]
enum Feature {
    Signed,
    Words,
    Longs,
    Multiply,
    Divide,
    Enums,
    Subranges,
    Records,
    LargeArrays,
    Sets,
    Strings,
    Pointers,
    Procedural,
    Recursion,
    RawMemory,
    Cases,
    DeepExpressions,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: TypeId,
    writable: bool,
    /// A global or a table, whose address may be kept.
    lasting: bool,
    in_rom: bool,
    /// The values of a counter, which nothing in its scope assigns.
    known: Option<Bounds>,
    /// The open array that a counter runs over.
    counts: Option<String>,
}

impl Variable {
    fn new(name: &str, ty: TypeId, writable: bool) -> Self {
        Self { name: name.into(), ty, writable, lasting: false, in_rom: false, known: None, counts: None }
    }
}

/// What holds where code is being written.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    /// The routine changes nothing that its caller can see, so it may be called in an operand.
    pure: bool,
    in_routine: bool,
    /// The statements that leave the innermost loop or its turn.
    jumps: &'static [&'static str],
    /// How often this place runs for each run of the routine, less one.
    repeats: u64,
    nesting: u32,
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    /// A bit for each `Feature`.
    taste: u64,
    names: u32,
    types: Vec<Type>,
    routines: Vec<Routine>,
    declarations: String,
    /// The counters of the routine being written.
    counters: Vec<(String, TypeId)>,
    scope: Scope,
    /// The operations that the routine being written runs.
    cost: u64,
    /// How many more statements the routine being written may have.
    room: i32,
}

impl Generator {
    fn program(&mut self) -> String {
        self.declare_types();
        self.declare_data();
        self.declare_routines();
        let globals: Vec<_> = self.scope.variables.iter().filter(|variable| variable.writable).cloned().collect();
        let start: String = globals.iter().map(|global| self.initialise_global(global)).collect();
        self.room = self.rng.i32(4..14);
        let mut body = self.calls_of_the_unused();
        while self.room > 0 {
            let statement = self.statement();
            body.insert(self.rng.usize(..=body.len()), statement);
        }
        let end: String = globals.iter().map(|global| self.mix(&global.name, global.ty)).collect();
        let counters = self.counter_declarations();
        let helpers: String = HELPERS.map(lines).concat();
        format!(
            "{HEADING}‹{helpers}›{}var\n{counters}«procedure M0;\n»begin\n\
             {}{start}{}{end}‹Checksum := SumB * 256 + SumA;\nPhase := 2;\nnes.run;\nend.›«end;»\n",
            self.declarations,
            lines("RandA := lo(Seed);\nRandB := hi(Seed);"),
            body.concat(),
        )
    }

    fn has(&self, feature: Feature) -> bool {
        self.taste >> feature as u32 & 1 == 1
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.any(choices.iter().cloned()).unwrap()
    }

    fn any<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        self.rng.choice(choices.into_iter().collect::<Vec<_>>())
    }

    fn name(&mut self, initial: char) -> String {
        self.names += 1;
        format!("{initial}{}", self.names)
    }

    /// Runs `write` in a scope that ends with it.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = outer;
        written
    }

    fn spend(&mut self, operations: u64) {
        self.cost += operations * (self.scope.repeats + 1);
    }

    fn affords(&self, operations: u64) -> bool {
        operations * (self.scope.repeats + 1) <= COST_LIMIT
    }
}
