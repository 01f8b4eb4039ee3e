//! The units Sprites and Tweens. Programs that take orders through RAM are held to models.

mod background;
mod costs;
mod drawing;
mod families;
mod projects;
mod timing;

use super::world::built;
use super::*;

/// A sheet `block` of 16 by 24 pixels and four frames, and a sheet `dot` of one hardware sprite.
pub const SHEETS: &str = "[sprites]\ndot = \"dot.png\"\n[sprites.block]\nfile = \"block.png\"\nframe-size = [16, 24]\n";
const ORDER: u16 = 0x7F0;

fn block() -> Canvas {
    figure(64, 24, &PALETTES[0], 1)
}

fn dot() -> Canvas {
    figure(8, 8, &PALETTES[1], 2)
}

pub fn with_sheets(project: Project) -> Project {
    project.with("block.png", block().png()).with("dot.png", dot().png())
}

/// `keys` go on from the sheet `block`.
fn game(keys: &str, declarations: &str, body: &str) -> Project {
    let program = format!("program Game;\nuses Console, Art, Sprites, Tweens;\n{declarations}\nbegin\n{body}\nend.\n");
    with_sheets(project(&format!("{SHEETS}{keys}"), "", "").with("src/main.pas", program))
}

/// The variables through which a `Puppet` is driven.
const STRINGS: &str =
    "var Order: byte absolute $7F0; volatile; A: smallint absolute $7F2; volatile; B: smallint absolute $7F4; volatile;
     C: smallint absolute $7F6; volatile; D: smallint absolute $7F8; volatile;";

/// A program that carries out numbered statements on request, with `A` to `D` as their arguments and results.
struct Puppet {
    console: Console,
    statements: Vec<&'static str>,
}

impl Puppet {
    /// Each statement is later asked for by any text that it is the first to hold.
    fn body(statements: &[&str]) -> String {
        let arms: String =
            (1..).zip(statements).map(|(number, text)| format!("{number}: begin {text} end;\n")).collect();
        format!("while true do begin Order := 0; repeat until Order <> 0; case Order of\n{arms}end; end;")
    }

    fn new(keys: &str, declarations: &str, statements: &[&'static str], options: &str) -> Self {
        let project =
            game(keys, &format!("{STRINGS}\n{declarations}"), &format!("NextFrame; {}", Self::body(statements)));
        Self::of(&built(&project, options), statements)
    }

    fn of(rom: &[u8], statements: &[&'static str]) -> Self {
        let mut console = Console::started(rom);
        console.frame();
        Self { console, statements: statements.into() }
    }

    /// Returns `A` to `D` as they are afterwards.
    fn ask(&mut self, text: &str, arguments: &[i32]) -> [i32; 4] {
        self.time(text, arguments);
        let word = |at| i16::from_le_bytes([self.console.peek(at), self.console.peek(at + 1)]).into();
        [2, 4, 6, 8].map(|offset| word(ORDER + offset))
    }

    /// Returns the cycles that it took, the taking of the order included.
    fn time(&mut self, text: &str, arguments: &[i32]) -> u64 {
        let bytes = arguments.iter().flat_map(|argument| (*argument as i16).to_le_bytes());
        (ORDER + 2..).zip(bytes).for_each(|(address, byte)| self.console.poke(address, byte));
        let number = self.statements.iter().position(|statement| statement.contains(text)).expect(text);
        self.console.poke(ORDER, number as u8 + 1);
        self.console.run_until(|console| console.peek(ORDER) == 0)
    }

    /// The picture once the statement `DrawSprites; NextFrame` has run so often.
    fn shown(&mut self, frames: usize) -> Vec<u16> {
        (0..frames).for_each(|_| _ = self.time("DrawSprites", &[]));
        self.console.frame();
        self.console.frame();
        self.console.picture()
    }
}

impl Canvas {
    fn mirrored(&self, across: bool, down: bool) -> Self {
        let (width, height) = (self.width, self.height());
        Self::new(width, height, |x, y| {
            self.at(if across { width - 1 - x } else { x }, if down { height - 1 - y } else { y })
        })
    }

    /// As `with`, for a corner that may lie outside.
    fn under(&self, top: &Self, left: i32, upper: i32) -> Self {
        self.with(top, (left as usize, upper as usize))
    }
}
