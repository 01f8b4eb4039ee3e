//! Decides which operations the 65816 does by words. A word halves the work, but it takes cycles to make one of bytes,
//! to cut one up, and to change the width of A between neighbouring operations. All are weighed together.

use super::words::shifted_bits;
use crate::codegen::choose::Problem;
use crate::codegen::m6502::Context;
use crate::ir::{Base, BinOp, Block, Function, Int, ObjectId, Op, Place, Terminator, Type, Value};
use crate::isa::Cpu;
use crate::opt::demand::Demand;
use crate::opt::edit::{instructions, with_constant};
use crate::opt::memory::object_of;
use crate::opt::ranges::Ranges;
use crate::opt::weights::BlockWeights;
use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// Estimates, in cycles for each word.
const ARITHMETIC_SAVES: f32 = 7.0;
/// With no carry to pass on, each byte can go through several operations in A.
const LOGIC_SAVES: f32 = 4.0;
const ACCESS_SAVES: f32 = 3.0;
const COMPARISON_SAVES: f32 = 3.0;
const COPY_SAVES: f32 = 2.0;
const JOIN: f32 = 11.0;
const ZERO_EXTENSION: f32 = 3.0;
const SIGN_EXTENSION: f32 = 6.0;
const CUT: f32 = 4.0;
const SWITCH: f32 = 3.0;

/// A choice between bytes and words. None is bytes for certain.
type Node = Option<usize>;

struct Weighing<'a> {
    context: &'a Context<'a>,
    function: &'a Function,
    ranges: &'a Ranges,
    demand: &'a Demand,
    problem: Problem,
    nodes: SecondaryMap<Value, Node>,
    /// By the choice at the first node, then at the second.
    costs: IndexMap<[Node; 2], [[f32; 2]; 2]>,
}

pub fn wide_values(
    context: &Context,
    function: &Function,
    ranges: &Ranges,
    demand: &Demand,
    weights: &BlockWeights,
) -> SecondaryMap<Value, bool> {
    let mut is_wide = SecondaryMap::new();
    if context.program.cpu != Cpu::W65816 {
        return is_wide;
    }
    let (problem, nodes, costs) = Default::default();
    let mut weighing = Weighing { context, function, ranges, demand, problem, nodes, costs };
    weighing.add_nodes();
    weighing.add_blocks(weights);
    let (nodes, choice) = (weighing.nodes.clone(), weighing.solve());
    nodes.iter().for_each(|(value, node)| is_wide[value] = node.is_some_and(|node| choice[node] == 1));
    // Through a pointer there is no other way to reach a word.
    for (value, op) in instructions(function) {
        is_wide[value] |=
            access(op).is_some_and(|(ty, place)| ty.bytes() > 1 && !matches!(place.base, Base::Object(_)));
    }
    is_wide
}

fn access(op: &Op) -> Option<(Type, &Place)> {
    if let Op::Load(ty, place) | Op::Store(ty, place, _) = op { Some((*ty, place)) } else { None }
}

impl Weighing<'_> {
    fn width(&self, value: Value) -> u32 {
        self.demand.width(self.ranges, value)
    }

    /// All the accesses to a cell share a node, since a register may stand for it.
    fn add_nodes(&mut self) {
        let cell_of = |place| object_of(place).filter(|&id| self.context.is_cell[id]);
        let mut shapes = FxHashMap::<ObjectId, Vec<(i32, i32)>>::default();
        for (ty, place) in instructions(self.function).filter_map(|(_, op)| access(op)) {
            let span = (place.offset, place.offset + ty.bytes() as i32);
            cell_of(place)
                .map(|id| shapes.entry(id).or_default())
                .filter(|it| !it.contains(&span))
                .into_iter()
                .for_each(|it| it.push(span));
        }
        let mut cells = FxHashMap::default();
        for (block, data) in &self.function.blocks {
            let params = data.params.iter().filter(|_| block != Function::ENTRY);
            for &value in params.chain(&data.insts).filter(|_| self.ranges.cfg.is_reachable(block)) {
                let cell =
                    access(&self.function[value]).and_then(|(ty, place)| Some((cell_of(place)?, place.offset, ty)));
                self.nodes[value] = match cell {
                    _ if self.bytes_worked(value) < 2 => None,
                    Some((id, start, ty)) => {
                        let overlaps = |other: &&(i32, i32)| other.0 < start + ty.bytes() as i32 && start < other.1;
                        let is_alone = shapes[&id].iter().filter(overlaps).count() == 1;
                        is_alone.then(|| *cells.entry((id, start)).or_insert_with(|| self.problem.add_node(2)))
                    }
                    None => Some(self.problem.add_node(2)),
                };
            }
        }
    }

    /// The neighbouring bytes that an operation works on. None, if it only passes bytes on.
    fn bytes_worked(&self, value: Value) -> u32 {
        let (op, width) = (&self.function[value], self.width(value));
        if let Some((ty, place)) = access(op) {
            let is_whole = |id| self.context.program.objects[id].byte_stride == 1;
            return if object_of(place).is_none_or(is_whole) { ty.bytes() } else { 1 };
        }
        let range = |value| self.ranges.of_value(value);
        match *op {
            Op::Param(..) => width,
            Op::Binary(op, left, right) if op.is_comparison() => range(left).union(range(right)).narrowest().bytes(),
            Op::Binary(BinOp::Div | BinOp::Mod, ..) => 2,
            Op::Binary(op, left, right) => match (op, self.function.as_constant(right)) {
                _ if width == 0 || self.moved_bytes(value).is_some() => 0,
                (BinOp::Shr, Some(count)) => (width + 1).min(range(left).bytes().saturating_sub(count as u32 / 8)),
                _ => width,
            },
            _ => 0,
        }
    }

    /// The operand whose bytes a value merely is, and by how many places they move.
    fn moved_bytes(&self, value: Value) -> Option<(Value, Int)> {
        let shifted = with_constant(self.function, value, BinOp::Shr);
        let doubled = with_constant(self.function, value, BinOp::Mul).filter(|it| it.1 > 0 && it.1.count_ones() == 1);
        match self.function[value] {
            Op::Wrap(_, inner) | Op::Expose(inner) => Some((inner, 0)),
            _ => shifted.or(doubled.map(|(inner, factor)| (inner, factor.ilog2().into()))).filter(|it| it.1 % 8 == 0),
        }
    }

    /// The cycles that words save an operation, if its operands come as words and its users take words.
    fn saving(&self, value: Value) -> f32 {
        let (bytes, op) = (self.bytes_worked(value), &self.function[value]);
        let words = (bytes / 2) as f32;
        let Op::Binary(op, left, right) = *op else {
            return match op {
                Op::Load(..) if self.width(value) < 2 => -1.0,
                Op::Param(..) => COPY_SAVES * words,
                _ => ACCESS_SAVES * words,
            };
        };
        let shift = |count: u32| {
            let by_bytes = (count % 8).min(9 - count % 8) as f32 * (4.0 * bytes as f32 - 1.0);
            let by_words = if bytes > 2 { (9 * count).min(32) } else { 2 * (count % 8) + count / 8 * 6 };
            by_bytes + 4.0 * words - by_words as f32
        };
        match (op, self.function.as_constant(right)) {
            _ if op.is_comparison() => COMPARISON_SAVES * words,
            (BinOp::Div | BinOp::Mod, _) | (BinOp::Mul, None) => ACCESS_SAVES,
            (BinOp::Shr, Some(count)) => shift(shifted_bits(count as u32, bytes + count as u32 / 8)),
            (BinOp::Mul, Some(_)) if bytes % 2 == 1 => 0.0,
            (BinOp::Mul, Some(factor)) => {
                let factor = factor.unsigned_abs().max(1);
                shift(factor.ilog2() % 16) + ARITHMETIC_SAVES * words * (factor.count_ones() - 1).min(3) as f32
            }
            // Constant bytes may leave nothing to do.
            (BinOp::And | BinOp::Or | BinOp::Xor, Some(mask)) => {
                let busy = (0..bytes).filter(|byte| !matches!((mask >> (8 * byte)) as u8, 0 | 255)).count();
                5.0 * busy as f32 - 3.0 * words
            }
            (BinOp::Add, Some(-255..=255)) => 4.0 * words,
            _ if self.is_made_of_bytes(left, right) => -ARITHMETIC_SAVES,
            (BinOp::And | BinOp::Or | BinOp::Xor, _) => LOGIC_SAVES * words,
            _ => ARITHMETIC_SAVES * words,
        }
    }

    /// Whether two operands are a low byte and high bytes, which need no work to be put side by side.
    fn is_made_of_bytes(&self, left: Value, right: Value) -> bool {
        let lies_above = |upper, lower| {
            let factor = with_constant(self.function, upper, BinOp::Mul).filter(|_| self.moved_bytes(upper).is_some());
            let lower = self.ranges.of_value(lower);
            factor.is_some_and(|(_, factor)| lower.low >= 0 && lower.high < factor)
        };
        lies_above(left, right) || lies_above(right, left)
    }

    fn add(&mut self, nodes: [Node; 2], costs: [[f32; 2]; 2], weight: f32) {
        let (all, price) = (self.costs.entry(nodes).or_default(), self.context.prices(weight).of(1.0, 0.6));
        all.as_flattened_mut().iter_mut().zip(costs.as_flattened()).for_each(|(all, cost)| *all += price * cost);
    }

    /// The cost of handing the low `bytes` of a value to a node.
    fn add_use(&mut self, mut value: Value, user: Node, bytes: u32, weight: f32) {
        let (range, mut is_aligned) = (self.ranges.of_value(value), true);
        while let Some((inner, moved)) = self.moved_bytes(value) {
            (value, is_aligned) = (inner, is_aligned && moved % 16 == 0);
        }
        if matches!(self.function[value], Op::Const(_) | Op::Address(_)) {
            return;
        }
        let (held, words) = (range.bytes().min(bytes), (bytes / 2).max(1) as f32);
        let (of_bytes, of_words) = match held {
            1 if range.low < 0 => (SIGN_EXTENSION * words, SIGN_EXTENSION * words + CUT),
            1 => (ZERO_EXTENSION, ZERO_EXTENSION),
            _ => (JOIN * (held / 2) as f32, if is_aligned { 0.0 } else { JOIN * words }),
        };
        self.add([self.nodes[value], user], [[0.0, of_bytes], [CUT * held as f32, of_words]], weight);
    }

    fn add_switch(&mut self, nodes: [Node; 2], weight: f32) {
        self.add(nodes, [[0.0, SWITCH], [SWITCH, 0.0]], weight);
    }

    /// Whether an operation is likely to need A. Counters and what is only loaded do not.
    fn uses_a(&self, value: Value) -> bool {
        let is_counter = |value| {
            let counted = with_constant(self.function, value, BinOp::Add).map_or(value, |it| it.0);
            matches!(self.function[counted], Op::Param(..)) && self.width(value) == 1
        };
        match self.function[value] {
            Op::Store(..) | Op::Call(..) | Op::Asm(_) => true,
            Op::Binary(op, left, _) if op.is_comparison() => self.bytes_worked(value) > 1 || !is_counter(left),
            Op::Binary(..) => self.bytes_worked(value) > 0 && !is_counter(value),
            _ => false,
        }
    }

    fn add_blocks(&mut self, weights: &BlockWeights) {
        let (function, cfg) = (self.function, &self.ranges.cfg);
        let mut entries = SecondaryMap::<Block, Node>::new();
        cfg.order[1..].iter().for_each(|&block| entries[block] = Some(self.problem.add_node(2)));
        for &block in &cfg.order {
            let (data, weight, mut last) = (&function.blocks[block], weights[block], entries[block]);
            for &value in data.params.iter().chain(&data.insts) {
                let (node, op) = (self.nodes[value], &function[value]);
                if node.is_some() {
                    self.add([node, None], [[0.0; 2], [-self.saving(value); 2]], weight);
                }
                let bytes = self.bytes_worked(value);
                match op {
                    Op::Store(ty, _, stored) => self.add_use(*stored, node, ty.bytes(), weight),
                    Op::Call(_, arguments) => arguments.iter().for_each(|&it| self.add_use(it, None, 4, weight)),
                    &Op::Binary(op, left, right) if bytes > 0 => {
                        let is_hardware = matches!(op, BinOp::Mul | BinOp::Div | BinOp::Mod);
                        let is_product = op == BinOp::Mul && function.as_constant(right).is_none();
                        self.add_use(left, node.filter(|_| !is_product), bytes, weight);
                        self.add_use(right, node.filter(|_| !is_hardware), bytes, weight);
                    }
                    _ => {}
                }
                op.place()
                    .into_iter()
                    .flat_map(|it| &it.indexes)
                    .for_each(|it| self.add_use(it.value, None, 1, weight));
                if self.uses_a(value) {
                    self.add_switch([std::mem::replace(&mut last, node), node], weight);
                }
            }
            match &data.terminator {
                Terminator::Jump(next, arguments) => {
                    for (&argument, &param) in arguments.iter().zip(&function.blocks[*next].params) {
                        self.add_use(argument, self.nodes[param], self.width(param), weight);
                    }
                }
                Terminator::Branch(test, ..) if matches!(function[*test], Op::Load(..)) => {
                    self.add_switch([std::mem::replace(&mut last, self.nodes[*test]), self.nodes[*test]], weight);
                }
                Terminator::Return(result) => {
                    result.iter().for_each(|&result| self.add_use(result, None, 4, weight));
                    self.add_switch([last, None], weight);
                }
                _ => {}
            }
            for next in data.terminator.successors() {
                self.add_switch([last, entries[next]], weight.min(weights[next]));
            }
        }
    }

    fn solve(mut self) -> Vec<usize> {
        for (nodes, [[neither, second], [first, both]]) in self.costs {
            match nodes {
                [Some(one), Some(other)] if one == other => self.problem.add_costs(&[one], vec![neither, both]),
                [Some(one), Some(other)] => self.problem.add_costs(&[one, other], vec![neither, second, first, both]),
                [Some(one), None] => self.problem.add_costs(&[one], vec![neither, first]),
                [None, Some(other)] => self.problem.add_costs(&[other], vec![neither, second]),
                [None, None] => {}
            }
        }
        self.problem.solve().expect("every choice is possible")
    }
}
