//! Decoding instructions, and the order in which a routine's paths are followed.

use super::values::Values;
use crate::isa::Mnemonic::{self, *};
use crate::isa::{Cpu, Mode, encoding, modes};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::sync::LazyLock;

/// The byte at an address, if it is constant.
pub type Rom<'a> = &'a dyn Fn(u16) -> Option<u8>;

static OPCODES: LazyLock<[Option<(Mnemonic, Mode, u8)>; 256]> = LazyLock::new(|| {
    let mut opcodes = [None; 256];
    for (mnemonic, mode) in Mnemonic::all().flat_map(|it| modes(Cpu::M6502, it).map(move |mode| (it, mode))) {
        if let Some(found) = encoding(Cpu::M6502, mnemonic, mode) {
            opcodes[usize::from(found.opcode)] = Some((mnemonic, mode, found.cycles));
        }
    }
    opcodes
});

#[derive(Clone, Copy)]
pub struct Instruction {
    pub mnemonic: Mnemonic,
    pub mode: Mode,
    /// For a branch, its target.
    pub operand: u16,
    pub cycles: u8,
    pub next: u16,
}

impl Instruction {
    pub fn at(address: u16, rom: Rom) -> Option<Self> {
        let (mnemonic, mode, cycles) = OPCODES[usize::from(rom(address)?)]?;
        let byte = |index: u8| if index < mode.size() { rom(address.checked_add(index.into())?) } else { Some(0) };
        let (low, high, next) = (byte(1)?, byte(2)?, address.checked_add(mode.size().into())?);
        let operand = match mode {
            Mode::Relative => next.wrapping_add_signed(low.cast_signed().into()),
            _ => u16::from_le_bytes([low, high]),
        };
        Some(Self { mnemonic, mode, operand, cycles, next })
    }

    /// Only reads take longer across a page: the other indexed instructions always take that cycle.
    pub fn pays_for_crossing(self) -> bool {
        matches!((self.mode, self.cycles), (Mode::AbsoluteX | Mode::AbsoluteY, 4) | (Mode::IndirectY, 5))
    }
}

/// The targets of `lda high,x / pha / lda low,x / pha / rts`, where the low bytes and then the high ones follow.
pub fn jump_table(rts: u16, rom: Rom) -> Vec<u16> {
    let targets = || {
        let [high, push, low, push_again] = [8, 5, 4, 1].map(|back| Instruction::at(rts.checked_sub(back)?, rom));
        let mnemonics = [high?, push?, low?, push_again?].map(|instruction| instruction.mnemonic);
        let count = high?.operand.checked_sub(low?.operand).filter(|_| mnemonics == [Lda, Pha, Lda, Pha])?;
        let target = |at: u16| Some(u16::from_le_bytes([rom(at)?, rom(at.checked_add(count)?)?]).wrapping_add(1));
        (1..=count).map(|index| target(rts.checked_add(index)?)).collect::<Option<Vec<_>>>()
    };
    targets().unwrap_or_default()
}

fn successors(at: u16, rom: Rom) -> Vec<u16> {
    match Instruction::at(at, rom) {
        Some(Instruction { mnemonic: Rts, .. }) => jump_table(at, rom),
        Some(Instruction { mnemonic: Jmp, mode: Mode::Absolute, operand, .. }) => vec![operand],
        None | Some(Instruction { mnemonic: Jmp | Rti | Brk, .. }) => Vec::new(),
        Some(Instruction { mode: Mode::Relative, operand, next, .. }) => vec![operand, next],
        Some(Instruction { next, .. }) => vec![next],
    }
}

fn postorder(entry: u16, successors: impl Fn(u16) -> Vec<u16>) -> Vec<u16> {
    let (mut seen, mut finished) = (FxHashSet::from_iter([entry]), Vec::new());
    let mut open = vec![(entry, successors(entry))];
    while let Some((_, unvisited)) = open.last_mut() {
        match unvisited.pop() {
            Some(next) if seen.insert(next) => open.push((next, successors(next))),
            Some(_) => {}
            None => finished.extend(open.pop().map(|done| done.0)),
        }
    }
    finished
}

/// The branches that the code just ahead of them always takes, and their targets. Their other ways would be false loops.
fn settled_branches(entry: u16, rom: Rom) -> FxHashMap<u16, u16> {
    let jumps = |at: u16| {
        let next = Instruction::at(at, rom).filter(|it| !matches!(it.mnemonic, Jsr | Jmp | Rts)).map(|it| it.next);
        successors(at, rom).into_iter().filter(move |target| Some(*target) != next)
    };
    let labels: FxHashSet<_> =
        postorder(entry, |at| successors(at, rom)).into_iter().flat_map(jumps).chain([entry]).collect();
    let mut settled = FxHashMap::default();
    for &label in &labels {
        let (mut at, mut values) = (label, Values::default());
        while let Some(instruction) = Instruction::at(at, rom).filter(|_| at == label || !labels.contains(&at)) {
            match instruction.mnemonic {
                Jsr | Jmp | Rts | Rti | Brk => break,
                branch if instruction.mode == Mode::Relative && !values.assume(branch, false) => {
                    settled.insert(at, instruction.operand);
                    break;
                }
                _ => values.execute(instruction, values.address(instruction).0, rom),
            }
            at = instruction.next;
        }
    }
    settled
}

/// When a path goes on. One that goes back to the head of a loop waits for the others in that loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn {
    after: u32,
    /// Inner loops go first.
    head: Option<Reverse<u32>>,
}

impl Turn {
    pub fn goes_back(&self) -> bool {
        self.head.is_some()
    }
}

pub struct Order {
    /// Each instruction's place in reverse postorder.
    ranks: FxHashMap<u16, u32>,
    /// The last rank of the loop that each head starts.
    loop_ends: FxHashMap<u32, u32>,
}

impl Order {
    pub fn of(entry: u16, rom: Rom) -> Self {
        let settled = settled_branches(entry, rom);
        let successors = |at| settled.get(&at).map_or_else(|| successors(at, rom), |only| vec![*only]);
        let finished = postorder(entry, successors);
        let ranks: FxHashMap<_, _> = finished.iter().rev().copied().zip(0..).collect();
        let edges = finished.iter().flat_map(|&from| successors(from).into_iter().map(move |to| (to, from)));
        let mut backward: Vec<_> =
            edges.map(|(to, from)| (ranks[&to], ranks[&from])).filter(|it| it.0 <= it.1).collect();
        backward.sort_unstable();
        let loop_end = |(index, &(head, last)): (usize, &(u32, u32))| {
            (
                head,
                backward[index..].iter().fold(last, |end, inner| if inner.0 <= end { end.max(inner.1) } else { end }),
            )
        };
        Self { loop_ends: backward.iter().enumerate().map(loop_end).collect(), ranks }
    }

    pub fn turn(&self, at: u16, from: Option<u16>) -> Option<Turn> {
        let rank = *self.ranks.get(&at)?;
        Some(match from {
            Some(from) if self.ranks[&from] >= rank => {
                Turn { after: *self.loop_ends.get(&rank)?, head: Some(Reverse(rank)) }
            }
            _ => Turn { after: rank, head: None },
        })
    }
}
