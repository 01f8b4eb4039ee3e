//! Chooses one option at each node of a graph so that the costs on the edges sum to the least.
//!
//! Nodes are eliminated one by one, cheapest first. That is exact while the tables stay small, as they do for
//! structured control flow. Where one would not, a node is settled by its neighbourhood alone.

use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

const LARGEST_TABLE: usize = 40_000;
/// How many costs are summed at once.
const LANES: usize = 8;

type Nodes = SmallVec<[usize; 4]>;

/// A cost for each combination of options of some nodes. The last node varies fastest.
#[derive(Default)]
struct Table {
    nodes: Nodes,
    costs: Vec<f32>,
}

#[derive(Default)]
pub struct Problem {
    options: Vec<usize>,
    tables: Vec<Table>,
    /// The tables that each open node is in.
    tables_of: Vec<SmallVec<[usize; 4]>>,
}

impl Problem {
    pub fn add_node(&mut self, options: usize) -> usize {
        self.options.push(options);
        self.tables_of.push(SmallVec::new());
        self.options.len() - 1
    }

    pub fn add_costs(&mut self, nodes: &[usize], costs: Vec<f32>) {
        nodes.iter().for_each(|&node| self.tables_of[node].push(self.tables.len()));
        self.tables.push(Table { nodes: nodes.into(), costs });
    }

    /// Nothing if every choice that it tried is impossible.
    pub fn solve(mut self) -> Option<Vec<usize>> {
        let given = self.tables.len();
        let mut queue: BinaryHeap<_> = (0..self.options.len()).map(|node| Reverse((self.work(node), node))).collect();
        let mut is_open = vec![true; self.options.len()];
        let mut eliminated = Vec::new();
        while let Some(Reverse((work, cheapest))) = queue.pop() {
            if !is_open[cheapest] || work != self.work(cheapest) {
                continue;
            }
            let neighbours = self.neighbours(cheapest);
            let busiest =
                neighbours.iter().copied().max_by_key(|&node| self.work(node)).filter(|_| work > LARGEST_TABLE);
            let node = busiest.unwrap_or(cheapest);
            let (affected, tables) = (self.neighbours(node), self.detach(node));
            is_open[node] = false;
            let settled = busiest.map(|node| self.settle(node, &tables));
            if settled.is_none() {
                self.eliminate(node, &tables, &affected, 0..self.options[node]);
            }
            eliminated.push((node, tables, settled));
            queue.extend(affected.into_iter().map(|node| Reverse((self.work(node), node))));
        }
        let mut choice = vec![0; self.options.len()];
        for (node, tables, settled) in eliminated.into_iter().rev() {
            let mut total = |option| {
                choice[node] = option;
                tables.iter().map(|&table| self.cost(table, &choice)).sum::<f32>()
            };
            choice[node] = settled.unwrap_or_else(|| least((0..self.options[node]).map(&mut total)));
        }
        (0..given).all(|table| self.cost(table, &choice).is_finite()).then_some(choice)
    }

    fn cost(&self, table: usize, choice: &[usize]) -> f32 {
        let table = &self.tables[table];
        table.costs[table.nodes.iter().fold(0, |index, &node| index * self.options[node] + choice[node])]
    }

    fn neighbours(&self, node: usize) -> Nodes {
        let mut nodes: Nodes = self.tables_of[node]
            .iter()
            .flat_map(|&table| &self.tables[table].nodes)
            .copied()
            .filter(|&other| other != node)
            .collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn work(&self, node: usize) -> usize {
        if self.tables_of[node].len() > 16 {
            return usize::MAX - 1;
        }
        self.neighbours(node).iter().fold(self.options[node], |work, &other| work.saturating_mul(self.options[other]))
    }

    fn detach(&mut self, node: usize) -> SmallVec<[usize; 4]> {
        let tables = std::mem::take(&mut self.tables_of[node]);
        for &table in &tables {
            self.tables[table].nodes.iter().for_each(|&other| self.tables_of[other].retain(|own| *own != table));
        }
        tables
    }

    fn stride(&self, table: usize, node: usize) -> usize {
        let nodes = &self.tables[table].nodes;
        nodes
            .iter()
            .position(|&other| other == node)
            .map_or(0, |at| nodes[at + 1..].iter().map(|&later| self.options[later]).product())
    }

    /// A table with one node's options side by side, padded to whole groups of lanes.
    fn rows(&self, table: usize, node: usize, options: std::ops::Range<usize>) -> Vec<[f32; LANES]> {
        let (costs, stride, count) = (&self.tables[table].costs, self.stride(table, node), self.options[node]);
        let groups = options.len().div_ceil(LANES);
        let mut rows = vec![[f32::INFINITY; LANES]; costs.len() / count * groups];
        let starts = (0..costs.len()).step_by(stride * count).flat_map(|start| start..start + stride);
        for (row, start) in rows.chunks_mut(groups).zip(starts) {
            for (lane, option) in row.as_flattened_mut().iter_mut().zip(options.clone()) {
                *lane = costs[start + option * stride];
            }
        }
        rows
    }

    /// Replaces a node's tables by one over its neighbours, holding the best that the node can do.
    fn eliminate(&mut self, node: usize, tables: &[usize], neighbours: &[usize], options: std::ops::Range<usize>) {
        let rows: Vec<_> = tables.iter().map(|&table| self.rows(table, node, options.clone())).collect();
        let (count, groups) = (self.options[node], options.len().div_ceil(LANES));
        let row_stride = |table, other| match self.stride(table, other) {
            stride if stride > self.stride(table, node) => stride / count * groups,
            stride => stride * groups,
        };
        let strides = |&other: &usize| tables.iter().map(|&table| row_stride(table, other)).collect();
        let others: Vec<Vec<_>> = neighbours.iter().map(strides).collect();
        let (mut choice, mut starts) = (vec![0; neighbours.len()], vec![0; tables.len()]);
        let mut costs = Vec::with_capacity(neighbours.iter().map(|&other| self.options[other]).product());
        // Unlike `f32::min`, this is one instruction.
        let lesser = |one: f32, other: f32| if other < one { other } else { one };
        'all: loop {
            let mut best = [f32::INFINITY; LANES];
            for group in 0..groups {
                let mut sums = [0.0; LANES];
                for (rows, start) in rows.iter().zip(&starts) {
                    sums.iter_mut().zip(rows[start + group]).for_each(|(sum, cost)| *sum += cost);
                }
                best.iter_mut().zip(sums).for_each(|(best, sum)| *best = lesser(*best, sum));
            }
            costs.push(best.into_iter().fold(f32::INFINITY, lesser));
            for at in (0..neighbours.len()).rev() {
                let wraps = choice[at] + 1 == self.options[neighbours[at]];
                for (start, stride) in starts.iter_mut().zip(&others[at]) {
                    *start = if wraps { *start - choice[at] * stride } else { *start + stride };
                }
                choice[at] = if wraps { 0 } else { choice[at] + 1 };
                if !wraps {
                    continue 'all;
                }
            }
            break;
        }
        // Small differences would drown beside the total of a whole loop.
        let floor = costs.iter().copied().fold(f32::MAX, f32::min);
        self.add_costs(neighbours, costs.into_iter().map(|cost| cost - floor).collect());
    }

    /// Picks the option that is best if each table could have its own way.
    fn settle(&mut self, node: usize, tables: &[usize]) -> usize {
        let mut totals = vec![0.0; self.options[node]];
        for &table in tables {
            let (stride, mut best) = (self.stride(table, node), vec![f32::INFINITY; totals.len()]);
            for (index, &cost) in self.tables[table].costs.iter().enumerate() {
                let best = &mut best[index / stride % totals.len()];
                *best = best.min(cost);
            }
            totals.iter_mut().zip(best).for_each(|(total, best)| *total += best);
        }
        let option = least(totals.into_iter());
        for &table in tables {
            let others: Nodes = self.tables[table].nodes.iter().copied().filter(|&other| other != node).collect();
            self.eliminate(node, &[table], &others, option..option + 1);
        }
        option
    }
}

fn least(costs: impl Iterator<Item = f32>) -> usize {
    costs.enumerate().min_by(|one, other| one.1.total_cmp(&other.1)).map_or(0, |found| found.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_best_choice_around_a_cycle() {
        // Neighbours would rather differ, which three nodes of two options cannot all do; the cheapest pair agrees.
        let mut problem = Problem::default();
        let [a, b, c] = [2; 3].map(|options| problem.add_node(options));
        problem.add_costs(&[a, b], vec![5.0, 0.0, 0.0, 5.0]);
        problem.add_costs(&[b, c], vec![2.0, 0.0, 0.0, 1.0]);
        problem.add_costs(&[c, a], vec![5.0, 0.0, 0.0, 5.0]);
        assert_eq!(problem.solve(), Some(vec![0, 1, 1]));
    }
}
