//! Builds SSA for things that are defined in several places: promoted variables, and values whose blocks were copied.

use super::edit::{Copies, arguments, defining_blocks, map_operands, operands_in, split_edges};
use super::tidy::remove_unreachable;
use crate::ir::{Block, Cfg, Function, ObjectId, Op, Range, Type, Value};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// One thing with several definitions. Needless parameters are left to `tidy`.
pub struct Variable {
    param: Op,
    name: Option<ObjectId>,
    pub at_end: FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Value>,
}

impl Variable {
    pub fn new(ty: Type, range: Range, name: Option<ObjectId>) -> Self {
        Self { param: Op::Param(ty, range), name, at_end: FxHashMap::default(), at_start: FxHashMap::default() }
    }

    /// The value on entry to a block. Where nothing defines it, that is zero.
    pub fn at_start(&mut self, function: &mut Function, cfg: &Cfg, block: Block) -> Value {
        let mut new_joins = Vec::new();
        let value = self.look_up(function, cfg, block, &mut new_joins);
        while let Some(join) = new_joins.pop() {
            for &pred in &cfg.preds[join] {
                let defined = self.at_end.get(&pred).copied();
                let argument = defined.unwrap_or_else(|| self.look_up(function, cfg, pred, &mut new_joins));
                arguments(function, pred).push(argument);
            }
        }
        value
    }

    fn look_up(&mut self, function: &mut Function, cfg: &Cfg, mut block: Block, new_joins: &mut Vec<Block>) -> Value {
        let mut passed = Vec::new();
        let value = loop {
            if let Some(&value) = self.at_start.get(&block) {
                break value;
            }
            passed.push(block);
            match cfg.preds[block][..] {
                [] => break function.constant(0),
                [pred] => match self.at_end.get(&pred) {
                    Some(&value) => break value,
                    None => block = pred,
                },
                _ => {
                    let param = function.create(self.param.clone(), function.blocks[block].span);
                    function.insts[param].variable = self.name;
                    function.blocks[block].params.push(param);
                    new_joins.push(block);
                    break param;
                }
            }
        };
        self.at_start.extend(passed.into_iter().map(|block| (block, value)));
        value
    }
}

/// After blocks were copied and wired in, makes each use of a copied value see the copy that reaches it.
pub fn repair(function: &mut Function, copies: &[Copies]) {
    let home = defining_blocks(function);
    let mut families: IndexMap<Value, Vec<Value>, FxBuildHasher> = IndexMap::default();
    for (&original, &copy) in copies.iter().flat_map(|copies| &copies.values) {
        families.entry(original).or_insert_with(|| vec![original]).push(copy);
    }
    remove_unreachable(function, &Cfg::of(function));
    split_edges(function);
    let cfg = Cfg::of(function);
    let mut variables = FxHashMap::default();
    for &block in &cfg.order {
        let foreign = |value: &Value| home[*value] != block && families.contains_key(value);
        let mut reaching = FxHashMap::default();
        for original in operands_in(function, block).filter(foreign).collect::<Vec<_>>() {
            let variable = variables.entry(original).or_insert_with(|| {
                let (ty, range) = match function[original] {
                    Op::Param(ty, range) => (ty, range),
                    Op::Wrap(ty, _) | Op::Load(ty, _) => (ty, ty.range()),
                    Op::Address(_) | Op::Expose(_) => (Type::Pointer, Range::ANY),
                    _ => (Range::ANY.narrowest(), Range::ANY),
                };
                let mut variable = Variable::new(ty, range, function.insts[original].variable);
                variable.at_end.extend(families[&original].iter().map(|&value| (home[value], value)));
                variable
            });
            reaching.insert(original, variable.at_start(function, &cfg, block));
        }
        map_operands(function, block, |value| reaching.get(&value).copied().unwrap_or(value));
    }
}
