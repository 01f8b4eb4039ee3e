//! Gives every routine and table its bank. Those that use each other most are joined, the groups are packed into
//! banks, and what other banks still use most fills the fixed one.

use super::stubs::STUB_BYTES;
use crate::codegen::{Settings, Use, shortage};
use crate::diag::Diagnostic;
use crate::ir::{Bank, Cfg, FunctionId, Linkage, ObjectId, Op, Program};
use crate::opt::calls::CallGraph;
use crate::opt::contexts::contexts;
use crate::opt::edit::instructions;
use crate::opt::far::{named_objects, used_objects};
use crate::opt::weights::{block_weights, function_weights};
use cranelift_entity::SecondaryMap;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

const PAGE: u32 = 256;
/// What a far read costs, in far calls.
const READ_WEIGHT: f32 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Routine(FunctionId),
    Table(ObjectId),
}

struct Node {
    bytes: u32,
    /// Where it must go.
    pin: Bank,
    /// The nodes that it calls or reads, and how often.
    uses: IndexMap<usize, f32>,
}

struct Graph(IndexMap<Part, Node>);

/// `margin` bytes of each bank stay free.
pub fn assign(
    program: &mut Program,
    sizes: &SecondaryMap<FunctionId, u32>,
    settings: &Settings,
    margin: u32,
) -> Result<(), Diagnostic> {
    let graph = Graph::of(program, sizes);
    let room: Vec<_> = settings.banks.iter().map(|bytes| bytes.saturating_sub(margin)).collect();
    let largest = room.iter().copied().max().unwrap_or(0);
    let fixed = graph.bytes(|node| graph.0[node].pin == Bank::Fixed);
    let spare = settings.free.rom.checked_sub(fixed).ok_or_else(|| {
        let cure =
            "use fewer tables from interrupts, from assembly or through one pointer: the fixed bank must hold those";
        shortage(5003, "fixed ROM", &graph.users(program, |node| node.pin == Bank::Fixed), settings.free.rom, cure)
    })?;
    let spare = spare.saturating_sub(margin);
    // Smaller groups make more far calls, but pack more tightly.
    let packed =
        [largest, largest / 4].into_iter().find_map(|limit| graph.pack(graph.groups(limit), room.clone(), spare));
    let mut banks = packed.ok_or_else(|| graph.complaint(program, &room))?;
    graph.fill_fixed(&mut banks, settings.free.rom.saturating_sub(margin));
    for (part, bank) in graph.0.keys().zip(banks) {
        match *part {
            Part::Routine(id) => program.functions[id].bank = bank,
            Part::Table(id) => program.objects[id].bank = bank,
        }
    }
    Ok(())
}

impl Graph {
    fn of(program: &Program, sizes: &SecondaryMap<FunctionId, u32>) -> Self {
        let calls = CallGraph::of(program);
        let mut nodes = IndexMap::new();
        let mut add = |part, bytes, pin| _ = nodes.insert(part, Node { bytes, pin, uses: IndexMap::new() });
        for (id, table) in used_objects(program, &calls).into_iter().map(|id| (id, &program.objects[id])) {
            if table.rom().is_some() {
                let pin = if table.export.is_some() { Bank::Fixed } else { table.bank };
                add(Part::Table(id), table.size + if table.aligned { PAGE } else { 0 }, pin);
            }
        }
        for (id, function) in calls.bottom_up().map(|id| (id, &program.functions[id])) {
            let meets_assembly =
                function.linkage != Linkage::Private || instructions(function).any(|(_, op)| matches!(op, Op::Asm(_)));
            add(Part::Routine(id), sizes[id], if meets_assembly { Bank::Fixed } else { function.bank });
        }
        let runs = function_weights(program, &calls);
        for (id, function) in calls.bottom_up().map(|id| (id, &program.functions[id])) {
            let weights = block_weights(function, &Cfg::of(function), runs[id]);
            for (block, value) in
                function.blocks.iter().flat_map(|(block, data)| data.insts.iter().map(move |&it| (block, it)))
            {
                let (used, weight) = match &function[value] {
                    Op::Call(callee, _) => (Some(Part::Routine(*callee)), 1.0),
                    op @ Op::Load(..) => (named_objects(op).next().map(Part::Table), READ_WEIGHT),
                    _ => continue,
                };
                if let Some(used) = used.and_then(|part| nodes.get_index_of(&part)) {
                    *nodes[&Part::Routine(id)].uses.entry(used).or_default() += weight * weights[block];
                }
            }
        }
        for id in contexts(program).iter().skip(1).flat_map(CallGraph::bottom_up) {
            let own = nodes.get_index_of(&Part::Routine(id)).expect("every routine is a node");
            let reached: Vec<_> = nodes[own].uses.keys().copied().chain([own]).collect();
            reached.into_iter().for_each(|node| nodes[node].pin = Bank::Fixed);
        }
        Self(nodes)
    }

    fn bytes(&self, wanted: impl Fn(usize) -> bool) -> u32 {
        (0..self.0.len()).filter(|&node| wanted(node)).map(|node| self.0[node].bytes).sum()
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize, f32)> {
        self.0
            .values()
            .enumerate()
            .flat_map(|(from, node)| node.uses.iter().map(move |(&to, &weight)| (from, to, weight)))
    }

    /// Joins unpinned nodes along the heaviest edges first, up to `limit` bytes.
    fn groups(&self, limit: u32) -> Vec<(u32, Vec<usize>)> {
        let mut groups: Vec<_> = self.0.values().enumerate().map(|(at, node)| (node.bytes, vec![at])).collect();
        let mut group_of: Vec<_> = (0..groups.len()).collect();
        let mut edges: Vec<_> =
            self.edges().filter(|edge| [edge.0, edge.1].iter().all(|&node| self.0[node].pin == Bank::Any)).collect();
        edges.sort_by(|one, other| other.2.total_cmp(&one.2));
        for (from, to, _) in edges {
            let mut pair = [group_of[from], group_of[to]];
            pair.sort_by_key(|&group| groups[group].1.len());
            let [small, large] = pair;
            if small != large && groups[small].0 + groups[large].0 <= limit {
                let (bytes, members) = std::mem::take(&mut groups[small]);
                members.iter().for_each(|&node| group_of[node] = large);
                groups[large].0 += bytes;
                groups[large].1.extend(members);
            }
        }
        groups.retain(|group| !group.1.is_empty());
        groups
    }

    /// Pinned groups first, then the largest: each where its neighbours are, else in the first bank with room.
    fn pack(&self, mut groups: Vec<(u32, Vec<usize>)>, mut room: Vec<u32>, mut spare: u32) -> Option<Vec<Bank>> {
        groups.sort_by_key(|(bytes, members)| (self.0[members[0]].pin == Bank::Any, Reverse(*bytes)));
        let mut neighbours = vec![Vec::new(); self.0.len()];
        for (from, to, weight) in self.edges() {
            neighbours[from].push((to, weight));
            neighbours[to].push((from, weight));
        }
        let mut banks = vec![Bank::Any; self.0.len()];
        for (bytes, members) in groups {
            let mut pull = vec![0.0f32; room.len()];
            for &(other, weight) in members.iter().flat_map(|&node| &neighbours[node]) {
                banks[other].window().into_iter().for_each(|window| pull[usize::from(window)] += weight);
            }
            let open = (0..room.len()).rev().filter(|&window| room[window] >= bytes);
            let bank = match (self.0[members[0]].pin, open.max_by(|&one, &other| pull[one].total_cmp(&pull[other]))) {
                (Bank::Any, Some(window)) => Bank::Window(window as u8),
                (Bank::Any, None) => {
                    spare = spare.checked_sub(bytes)?;
                    Bank::Fixed
                }
                (pin, _) => pin,
            };
            if let Some(window) = bank.window() {
                let left = room.get_mut(usize::from(window))?;
                *left = left.checked_sub(bytes)?;
            }
            members.into_iter().for_each(|node| banks[node] = bank);
        }
        Some(banks)
    }

    /// Moves what other banks use most for its size, each with all that it uses in turn.
    fn fill_fixed(&self, banks: &mut [Bank], room: u32) {
        let (mut gains, mut stubs) = (vec![0.0; banks.len()], FxHashSet::default());
        for (from, to, weight) in self.edges().filter(|edge| banks[edge.0] != banks[edge.1]) {
            gains[to] += weight;
            stubs.insert((banks[from].window(), to));
        }
        let mut room =
            room.saturating_sub(self.bytes(|node| banks[node] == Bank::Fixed) + STUB_BYTES * stubs.len() as u32);
        let merit = |node: usize| Some((gains[node] / self.moving(node, banks, room)?.0.max(1) as f32, node));
        let mut wanted: Vec<_> = (0..banks.len()).filter(|&node| gains[node] > 0.0).filter_map(merit).collect();
        wanted.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, node) in wanted {
            if let Some((bytes, nodes)) = self.moving(node, banks, room) {
                room -= bytes;
                nodes.into_iter().for_each(|node| banks[node] = Bank::Fixed);
            }
        }
    }

    /// A node and all that it reaches outside the fixed bank, if they may move there and take no more than `room`.
    fn moving(&self, node: usize, banks: &[Bank], room: u32) -> Option<(u32, IndexSet<usize>)> {
        let is_outside = |&node: &usize| banks[node] != Bank::Fixed;
        let (mut bytes, mut nodes, mut done) = (0, IndexSet::from_iter(Some(node).filter(is_outside)), 0);
        while let Some(node) = nodes.get_index(done).map(|&node| &self.0[node]) {
            (bytes, done) = (bytes + node.bytes, done + 1);
            if bytes > room || node.pin != Bank::Any {
                return None;
            }
            nodes.extend(node.uses.keys().copied().filter(is_outside));
        }
        Some((bytes, nodes))
    }

    fn users(&self, program: &Program, wanted: impl Fn(&Node) -> bool) -> Vec<Use> {
        let nodes = self.0.iter().filter(|(_, node)| wanted(node));
        nodes.map(|(part, node)| Use { name: part.source(program).0.into(), bytes: node.bytes }).collect()
    }

    /// Why the packing failed.
    fn complaint(&self, program: &Program, room: &[u32]) -> Diagnostic {
        let largest = room.iter().copied().max().unwrap_or(0);
        for (part, node) in self.0.iter().filter(|(_, node)| node.pin != Bank::Fixed) {
            let (name, span) = part.source(program);
            let (message, cure) = match node.pin.window().map(|window| (window, room.get(usize::from(window)))) {
                _ if node.bytes > largest => {
                    (format!("`{name}` takes {} bytes, and a bank holds {largest}", node.bytes), "split it")
                }
                Some((window, None)) => (format!("the cartridge has no bank {window}"), "pin it to a lower one"),
                Some((window, Some(&room))) if self.bytes(|other| self.0[other].pin == node.pin) > room => {
                    (format!("more than the {room} bytes that fit are pinned to bank {window}"), "pin less there")
                }
                _ => continue,
            };
            return Diagnostic::error(5003, message).at(span).hint(cure);
        }
        let cure = "make these smaller: a routine or a table goes whole into one bank";
        shortage(5003, "banked ROM", &self.users(program, |node| node.pin != Bank::Fixed), room.iter().sum(), cure)
    }
}

impl Part {
    fn source(self, program: &Program) -> (&str, crate::diag::Span) {
        match self {
            Self::Routine(id) => (&program.functions[id].name, program.functions[id].span),
            Self::Table(id) => (&program.objects[id].name, program.objects[id].span),
        }
    }
}
