//! Bounds on the cycles that 6502 machine code takes, found without running it.
//!
//! Every path is followed with the values that are known on it, so a loop with a fixed count simply unrolls.
//! Paths that meet are merged. A store to an unknown address is taken to miss the bytes whose values are known.

mod code;
mod values;

pub use code::Rom;

use super::Mnemonic::*;
use super::Mode;
use code::{Instruction, Order, Turn};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use values::Values;

const MOST_STEPS: u32 = 30_000;
const DEEPEST_CALL: usize = 32;

pub struct Question<'a> {
    pub rom: Rom<'a>,
    pub start: u16,
    /// In the starting routine, and in none of its loops. Paths that never get here do not count.
    pub end: u16,
    /// What RAM holds at the start.
    pub known: &'a [(u16, u8)],
    /// A register whose write halts the CPU, and for how many cycles at least. It may take one more.
    pub stall: (u16, u32),
    /// A path is given up after this many cycles.
    pub limit: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub least: u32,
    /// Or the address at which a path was given up: in a long loop, or at a jump to an unknown place.
    pub most: Result<u32, u16>,
}

pub fn bounds(question: &Question) -> Bounds {
    let bounds = Bounds { least: question.limit, most: Ok(0) };
    let mut search = Search { question, orders: FxHashMap::default(), waiting: BTreeMap::new(), bounds };
    let calls = vec![Call { entry: question.start, back: 0, pushed: 0 }];
    search.wait(Path { at: question.start, calls, values: Values::new(question.known), least: 0, most: 0 }, None);
    let mut steps = 0;
    while let Some((_, path)) = search.waiting.pop_first() {
        steps += 1;
        if steps > MOST_STEPS { search.give_up(&path) } else { search.advance(path) }
    }
    search.bounds
}

struct Search<'a> {
    question: &'a Question<'a>,
    orders: FxHashMap<u16, Order>,
    /// By the turn of each call under way and then of the next instruction, so that the path furthest behind goes first.
    waiting: BTreeMap<Vec<Turn>, Path>,
    bounds: Bounds,
}

#[derive(Clone)]
struct Path {
    at: u16,
    calls: Vec<Call>,
    values: Values,
    least: u32,
    most: u32,
}

#[derive(Clone, Copy)]
struct Call {
    entry: u16,
    /// The address of the `jsr`.
    back: u16,
    /// The bytes that its callers have pushed.
    pushed: usize,
}

impl Path {
    fn spend(&mut self, cycles: u32, perhaps: u32) {
        (self.least, self.most) = (self.least + cycles, self.most + cycles + perhaps);
    }
}

impl Search<'_> {
    fn advance(&mut self, mut path: Path) {
        let Question { rom, end, stall, .. } = *self.question;
        if path.at == end {
            self.bounds.least = self.bounds.least.min(path.least);
            self.bounds.most = self.bounds.most.map(|most| most.max(path.most));
            return;
        }
        let Some(instruction) = Instruction::at(path.at, rom) else { return self.give_up(&path) };
        let Instruction { mnemonic, mode, operand, next, .. } = instruction;
        let from = Some(path.at);
        path.spend(instruction.cycles.into(), 0);
        match mnemonic {
            Rti => {}
            Rts => self.leave(path),
            Jsr if path.calls.len() < DEEPEST_CALL => {
                path.calls.push(Call { entry: operand, back: path.at, pushed: path.values.stack.len() });
                self.wait(Path { at: operand, ..path }, None);
            }
            Jmp if mode == Mode::Absolute => self.wait(Path { at: operand, ..path }, from),
            Jsr | Jmp | Brk | Txs => self.give_up(&path),
            _ if mode == Mode::Relative => {
                let mut taken = Path { at: operand, ..path.clone() };
                if taken.values.assume(mnemonic, true) {
                    taken.spend(1 + u32::from(operand >> 8 != next >> 8), 0);
                    self.wait(taken, from);
                }
                if path.values.assume(mnemonic, false) {
                    self.wait(Path { at: next, ..path }, from);
                }
            }
            _ => {
                let (address, crossing) = path.values.address(instruction);
                if instruction.pays_for_crossing() {
                    path.spend((crossing == Some(true)).into(), crossing.is_none().into());
                }
                if address == Some(stall.0) {
                    path.spend(stall.1, 1);
                }
                path.values.execute(instruction, address, rom);
                self.wait(Path { at: next, ..path }, from);
            }
        }
    }

    /// An `rts` returns, or jumps through a table if the routine has pushed an address.
    fn leave(&mut self, mut path: Path) {
        let (call, from) = (path.calls[path.calls.len() - 1], path.at);
        if path.values.stack.len() == call.pushed {
            if path.calls.len() > 1 {
                path.calls.pop();
                self.wait(Path { at: call.back.wrapping_add(3), ..path }, Some(call.back));
            }
            return;
        }
        let targets = match (path.values.pull(), path.values.pull()) {
            (Some(low), Some(high)) => vec![u16::from_le_bytes([low, high]).wrapping_add(1)],
            _ => code::jump_table(from, self.question.rom),
        };
        if targets.is_empty() {
            self.give_up(&path);
        }
        targets.into_iter().for_each(|at| self.wait(Path { at, ..path.clone() }, Some(from)));
    }

    fn wait(&mut self, path: Path, from: Option<u16>) {
        let rom = self.question.rom;
        let places = path.calls[1..].iter().map(|call| (call.back, None)).chain([(path.at, from)]);
        let turn = |(call, (at, from)): (&Call, _)| {
            self.orders.entry(call.entry).or_insert_with(|| Order::of(call.entry, rom)).turn(at, from)
        };
        let Some(turns) = path.calls.iter().zip(places).map(turn).collect::<Option<Vec<_>>>() else {
            return self.give_up(&path);
        };
        let end = self.orders[&self.question.start].turn(self.question.end, None);
        if end.is_some_and(|end| turns[0] > end) {
            return;
        }
        if path.least > self.question.limit && turns.last().is_some_and(Turn::goes_back) {
            return self.give_up(&Path { at: from.unwrap_or(path.at), ..path });
        }
        match self.waiting.entry(turns) {
            Entry::Vacant(place) => _ = place.insert(path),
            Entry::Occupied(mut place) => {
                let other = place.get_mut();
                other.values.merge(&path.values);
                (other.least, other.most) = (other.least.min(path.least), other.most.max(path.most));
            }
        }
    }

    fn give_up(&mut self, path: &Path) {
        self.bounds = Bounds { least: self.bounds.least.min(path.least), most: self.bounds.most.and(Err(path.at)) };
    }
}
