//! The shape of a function's control flow: order, dominators and loops.

use super::{Block, Function};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// In the order of `Cfg::order`, inner loops included.
    pub blocks: Vec<Block>,
    pub innermost: bool,
}

/// Describes reachable blocks only. Pascal has no `goto`, so every loop is entered at its header.
#[derive(Default)]
pub struct Cfg {
    /// Each block comes after its predecessors, back edges apart.
    pub order: Vec<Block>,
    pub preds: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// Inner loops come first.
    pub loops: PrimaryMap<LoopId, Loop>,
    pub loop_of: SecondaryMap<Block, Option<LoopId>>,
    idom: SecondaryMap<Block, Option<Block>>,
    /// The place in `order`, from 1.
    rank: SecondaryMap<Block, u32>,
    /// The numbers that a walk of the dominator tree gives to the block and those below it.
    subtree: SecondaryMap<Block, (u32, u32)>,
}

impl Cfg {
    pub fn of(function: &Function) -> Self {
        Self::sized(function.blocks.len(), |block| function.blocks[block].terminator.successors())
    }

    pub fn new(successors: impl Fn(Block) -> SmallVec<[Block; 2]>) -> Self {
        Self::sized(0, successors)
    }

    /// Tables that grow block by block take longer than all the rest.
    fn sized(blocks: usize, successors: impl Fn(Block) -> SmallVec<[Block; 2]>) -> Self {
        let mut cfg = Self { order: Vec::with_capacity(blocks), ..Self::default() };
        cfg.preds.resize(blocks);
        cfg.idom.resize(blocks);
        cfg.loop_of.resize(blocks);
        cfg.rank.resize(blocks);
        cfg.subtree.resize(blocks);
        cfg.find_order(successors);
        cfg.find_dominators(blocks);
        cfg.find_loops();
        cfg
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.rank[block] != 0
    }

    pub fn rank(&self, block: Block) -> u32 {
        self.rank[block]
    }

    pub fn idom(&self, block: Block) -> Option<Block> {
        self.idom[block]
    }

    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (first, end) = self.subtree[above];
        (first..end).contains(&self.subtree[below].0)
    }

    pub fn common_dominator(&self, mut one: Block, mut other: Block) -> Block {
        while one != other {
            let later = if self.rank[one] > self.rank[other] { &mut one } else { &mut other };
            *later = self.idom[*later].expect("the entry comes first");
        }
        one
    }

    /// The loops around a block, from the innermost outward.
    pub fn loops_around(&self, block: Block) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.loop_of[block], |&inner| self.loops[inner].parent)
    }

    pub fn in_loop(&self, block: Block, id: LoopId) -> bool {
        self.loops_around(block).any(|around| around == id)
    }

    pub fn loop_headed_by(&self, block: Block) -> Option<LoopId> {
        self.loop_of[block].filter(|&id| self.loops[id].header == block)
    }

    /// The block through which a loop is entered, if there is just one.
    pub fn preheader(&self, id: LoopId) -> Option<Block> {
        self.only_pred(self.loops[id].header, false)
    }

    /// The block that jumps back to a loop's header, if there is just one.
    pub fn latch(&self, id: LoopId) -> Option<Block> {
        self.only_pred(self.loops[id].header, true)
    }

    fn only_pred(&self, header: Block, inside: bool) -> Option<Block> {
        let mut preds = self.preds[header].iter().filter(|&&pred| self.dominates(header, pred) == inside);
        preds.next().copied().filter(|_| preds.next().is_none())
    }

    fn find_order(&mut self, successors: impl Fn(Block) -> SmallVec<[Block; 2]>) {
        let mut stack = Vec::with_capacity(self.order.capacity());
        stack.push((Function::ENTRY, successors(Function::ENTRY)));
        self.rank[Function::ENTRY] = 1;
        while let Some((block, unvisited)) = stack.last_mut() {
            let Some(next) = unvisited.pop() else {
                self.order.push(*block);
                stack.pop();
                continue;
            };
            if !self.preds[next].contains(block) {
                self.preds[next].push(*block);
            }
            if std::mem::replace(&mut self.rank[next], 1) == 0 {
                stack.push((next, successors(next)));
            }
        }
        self.order.reverse();
        for (&block, rank) in self.order.iter().zip(1..) {
            self.rank[block] = rank;
        }
    }

    fn find_dominators(&mut self, blocks: usize) {
        for &block in &self.order {
            let forward = self.preds[block].iter().copied().filter(|&pred| self.rank[pred] < self.rank[block]);
            self.idom[block] = forward.reduce(|one, other| self.common_dominator(one, other));
        }
        let mut size = SecondaryMap::<Block, u32>::with_default(1);
        size.resize(blocks);
        for &block in self.order.iter().rev() {
            if let Some(above) = self.idom[block] {
                size[above] += size[block];
            }
        }
        let mut next_free = SecondaryMap::<Block, u32>::new();
        next_free.resize(blocks);
        for &block in &self.order {
            let first = self.idom[block].map_or(1, |above| {
                next_free[above] += size[block];
                next_free[above] - size[block]
            });
            self.subtree[block] = (first, first + size[block]);
            next_free[block] = first + 1;
        }
    }

    fn find_loops(&mut self) {
        for &header in self.order.iter().rev() {
            let mut work: Vec<_> =
                self.preds[header].iter().copied().filter(|&pred| self.dominates(header, pred)).collect();
            if work.is_empty() {
                continue;
            }
            let id = self.loops.push(Loop { header, parent: None, blocks: Vec::new(), innermost: true });
            self.loop_of[header] = Some(id);
            while let Some(block) = work.pop() {
                match self.loops_around(block).last() {
                    None => {
                        self.loop_of[block] = Some(id);
                        work.extend(&self.preds[block]);
                    }
                    Some(inner) if inner != id => {
                        self.loops[inner].parent = Some(id);
                        self.loops[id].innermost = false;
                        work.extend(&self.preds[self.loops[inner].header]);
                    }
                    Some(_) => {}
                }
            }
        }
        for &block in &self.order {
            let mut around = self.loop_of[block];
            while let Some(id) = around {
                self.loops[id].blocks.push(block);
                around = self.loops[id].parent;
            }
        }
    }
}
