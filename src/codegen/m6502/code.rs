//! A routine's chosen instructions, and the order of its blocks.

use super::lir::{Lir, Reg, Test};
use super::moves::LOADS;
use super::state::{Argument, Instruction};
use crate::diag::Span;
use crate::isa::{Flags, Mnemonic};

/// A block, and how often the edge to it is taken.
pub type Target = (usize, f32);

#[derive(Clone, Debug)]
pub enum Ending {
    Jump(Target),
    /// For below, equal and above.
    Branch(Test, [Target; 3]),
    /// The first selector, and a block for each from there.
    Switch(u8, Vec<usize>),
    Return,
    Stop,
}

pub struct CodeBlock {
    pub lines: Vec<(Instruction, Span)>,
    pub ending: Ending,
    pub weight: f32,
    /// Its place in the order of the source.
    pub rank: usize,
}

/// The first block is the entry.
#[derive(Default)]
pub struct Code {
    pub blocks: Vec<CodeBlock>,
}

/// What a routine is once its blocks are in line.
#[derive(Clone, Debug)]
pub enum Line {
    Label(usize),
    Instruction(Instruction, Span),
    /// A conditional branch, which becomes a jump around a jump if its target is far.
    Branch(Mnemonic, Target),
    /// With a branch that is known to be taken, if there is one.
    Jump(Target, Option<Mnemonic>),
    Targets(u8, Vec<usize>),
}

impl Code {
    pub fn instructions(&self) -> impl Iterator<Item = (&Instruction, f32)> {
        self.blocks.iter().flat_map(|block| block.lines.iter().map(|line| (&line.0, block.weight)))
    }

    /// Sends each edge past the blocks that came out empty.
    fn skip_empty(&mut self) {
        let onward = |blocks: &[CodeBlock], from: usize| {
            let step = |&at: &usize| match blocks[at].ending {
                Ending::Jump((next, _)) if blocks[at].lines.is_empty() => Some(next),
                _ => None,
            };
            std::iter::successors(Some(from), step).take(8).last().unwrap_or(from)
        };
        for at in 0..self.blocks.len() {
            let mut ending = self.blocks[at].ending.clone();
            match &mut ending {
                Ending::Jump(target) => target.0 = onward(&self.blocks, target.0),
                Ending::Branch(_, targets) => {
                    targets.iter_mut().for_each(|target| target.0 = onward(&self.blocks, target.0))
                }
                Ending::Switch(_, targets) => {
                    targets.iter_mut().for_each(|target| *target = onward(&self.blocks, *target))
                }
                Ending::Return | Ending::Stop => {}
            }
            let returns =
                |at: usize| self.blocks[at].lines.is_empty() && matches!(self.blocks[at].ending, Ending::Return);
            self.blocks[at].ending = match ending {
                Ending::Branch(_, [one, two, three]) if one.0 == two.0 && two.0 == three.0 => Ending::Jump(one),
                Ending::Jump((target, _)) if returns(target) && self.blocks[at].ends_in_call() => Ending::Return,
                ending => ending,
            };
        }
    }

    /// Chains blocks along the edges that gain most from falling through.
    fn chains(&self, byte_price: f32) -> Vec<Vec<usize>> {
        let (mut edges, mut is_reached, mut work) = (Vec::new(), vec![false; self.blocks.len()], vec![0]);
        while let Some(at) = work.pop() {
            if std::mem::replace(&mut is_reached[at], true) {
                continue;
            }
            let onward: Vec<(usize, f32)> = match &self.blocks[at].ending {
                Ending::Jump((next, weight)) => vec![(*next, 3.0 * (weight + byte_price))],
                // With neither arm next, the lighter one needs a jump as well.
                Ending::Branch(_, targets) => {
                    let lighter = targets.iter().map(|target| target.1).fold(f32::MAX, f32::min);
                    targets.iter().map(|&(next, weight)| (next, weight + lighter + 2.0 * byte_price)).collect()
                }
                Ending::Switch(_, targets) => targets.iter().map(|&next| (next, 0.0)).collect(),
                Ending::Return | Ending::Stop => Vec::new(),
            };
            work.extend(onward.iter().map(|edge| edge.0));
            edges.extend(onward.into_iter().filter(|edge| edge.1 > 0.0).map(|(next, gain)| (gain, at, next)));
        }
        let rank = |at: usize| self.blocks[at].rank;
        let distance = |from, to| rank(to).wrapping_sub(rank(from));
        edges.sort_by(|one, other| {
            other.0.total_cmp(&one.0).then(distance(one.1, one.2).cmp(&distance(other.1, other.2)))
        });
        let mut next = vec![None; self.blocks.len()];
        let mut is_head = is_reached;
        // The other end of the chain that a block starts or ends.
        let mut far_end: Vec<_> = (0..self.blocks.len()).collect();
        for (_, from, to) in edges {
            if next[from].is_none() && is_head[to] && far_end[from] != to {
                (next[from], is_head[to]) = (Some(to), false);
                let (head, tail) = (far_end[from], far_end[to]);
                (far_end[head], far_end[tail]) = (tail, head);
            }
        }
        let chain = |head| std::iter::successors(Some(head), |&at| next[at]).collect::<Vec<_>>();
        let mut chains: Vec<_> = (0..self.blocks.len()).filter(|&at| is_head[at]).map(chain).collect();
        chains.sort_by_key(|chain| chain.iter().map(|&at| rank(at)).min());
        chains
    }

    pub fn lines(mut self, byte_price: f32, lir: &Lir) -> Vec<Line> {
        self.skip_empty();
        let chains = self.chains(byte_price);
        let order = super::reach::within_reach(&mut self, chains, byte_price, lir);
        let mut lines = Vec::new();
        for (position, &at) in order.iter().enumerate() {
            let (block, next) = (&self.blocks[at], order.get(position + 1).copied());
            lines.push(Line::Label(at));
            lines.extend(block.lines.iter().map(|&(instruction, span)| Line::Instruction(instruction, span)));
            let span = block.lines.last().map(|line| line.1).unwrap_or_default();
            let line = |mnemonic, argument| Line::Instruction(Instruction { mnemonic, argument, is_wide: false }, span);
            let rts = line(Mnemonic::Rts, Argument::None);
            let jump = |target: Target, always| match &self.blocks[target.0] {
                _ if Some(target.0) == next => None,
                CodeBlock { lines, ending: Ending::Return, .. } if lines.is_empty() => Some(rts.clone()),
                _ if lir.is_65816() => Some(Line::Jump(target, Some(Mnemonic::Bra))),
                _ => Some(Line::Jump(target, always)),
            };
            match &block.ending {
                Ending::Jump(target) => lines.extend(jump(*target, block.always_taken(lir))),
                Ending::Branch(test, targets) => {
                    let (branches, (always, otherwise)) = branches(*test, *targets, next);
                    lines.extend(branches.into_iter().map(|(mnemonic, target)| Line::Branch(mnemonic, target)));
                    lines.extend(jump(otherwise, Some(always)));
                }
                Ending::Switch(first, targets) => {
                    let indirect = line(Mnemonic::Jmp, Argument::Targets { high: false, index: Reg::X });
                    lines.extend([if lir.is_65816() { indirect } else { rts }, Line::Targets(*first, targets.clone())])
                }
                Ending::Return => match lines.last_mut() {
                    Some(Line::Instruction(call, _)) if block.ends_in_call() => call.mnemonic = Mnemonic::Jmp,
                    _ => lines.push(rts),
                },
                Ending::Stop => {}
            }
        }
        lines
    }
}

impl CodeBlock {
    fn ends_in_call(&self) -> bool {
        self.lines.last().is_some_and(|line| line.0.mnemonic == Mnemonic::Jsr)
    }

    /// A branch that the flags of a constant just loaded make certain, and that is a byte shorter than a jump.
    fn always_taken(&self, lir: &Lir) -> Option<Mnemonic> {
        let sets_flags = |line: &Instruction| {
            line.mnemonic.flags_changed().intersects(Flags::NZ)
                || matches!(line.mnemonic, Mnemonic::Jsr | Mnemonic::Nop)
        };
        let at = self.lines.iter().rposition(|line| sets_flags(&line.0))?;
        let is_certain = at == 0 || self.lines[at - 1].0.argument != Argument::Skip;
        let Argument::Var(var) = self.lines[at].0.argument else { return None };
        let loaded = lir.as_number(var).filter(|_| is_certain && LOADS.contains(&self.lines[at].0.mnemonic))?;
        Some(if loaded == 0 { Mnemonic::Beq } else { Mnemonic::Bne })
    }
}

pub fn opposite(branch: Mnemonic) -> Mnemonic {
    use Mnemonic::*;
    let pairs = [(Bcc, Bcs), (Beq, Bne), (Bmi, Bpl)];
    pairs
        .into_iter()
        .flat_map(|(one, other)| [(one, other), (other, one)])
        .find(|pair| pair.0 == branch)
        .expect("it is a branch")
        .1
}

/// The branches of an ending, then the target that is left, with the branch that is certain by then.
fn branches(
    test: Test,
    [below, equal, above]: [Target; 3],
    next: Option<usize>,
) -> (Vec<(Mnemonic, Target)>, (Mnemonic, Target)) {
    use Mnemonic::*;
    let mut first = Vec::new();
    let (branch, yes, no) = match test {
        Test::Zero => (Beq, equal, above),
        Test::Negative => (Bmi, below, above),
        Test::Carry => (Bcc, below, above),
        Test::Compare if equal.0 == above.0 => (Bcc, below, above),
        Test::Compare if below.0 == above.0 => (Beq, equal, above),
        Test::Compare
            if Some(below.0) == next || above.1 > below.1 && Some(equal.0) != next && Some(above.0) == next =>
        {
            first.push((Beq, equal));
            (Bcc, below, above)
        }
        Test::Compare => {
            first.push((Bcc, below));
            (Beq, equal, above)
        }
    };
    let is_reversed = Some(yes.0) == next || Some(no.0) != next && no.1 > yes.1;
    let (branch, yes, no) = if is_reversed { (opposite(branch), no, yes) } else { (branch, yes, no) };
    first.push((branch, yes));
    (first, (opposite(branch), no))
}
