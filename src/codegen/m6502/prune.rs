//! Removes the bytes that nothing uses, and the detours that splitting leaves.

use super::lir::{CarryIn, Exit, Ins, Kind, Lir, LowBlock, Test, Var};
use crate::ir::{Block, Cfg, Function};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub fn prune(lir: &mut Lir) {
    let cfg = lir.cfg();
    for (_, block) in lir.blocks.iter_mut().filter(|(block, _)| !cfg.is_reachable(*block)) {
        block.code.clear();
        block.exits.clear();
    }
    remove_dead(lir);
    let mut uses = SecondaryMap::<Var, u32>::new();
    lir.instructions().flat_map(|ins| lir.uses(ins)).for_each(|var| uses[var] += 1);
    for block in cfg.order {
        keep_carries_in_the_flag(lir, block, &uses);
        find_steps(lir, block);
        test_shifted_bit(lir, block);
    }
    remove_dead(lir);
}

fn remove_dead(lir: &mut Lir) {
    let mut definitions = SecondaryMap::<Var, SmallVec<[(Block, usize); 1]>>::new();
    let mut work = Vec::new();
    for (block, data) in &lir.blocks {
        for (position, ins) in data.code.iter().enumerate() {
            ins.results.iter().for_each(|&var| definitions[var].push((block, position)));
            let has_effect = match ins.kind {
                Kind::Load(address) => lir.addresses[address].volatile,
                Kind::Compare => false,
                _ => ins.is_barrier() || ins.results.first().is_none_or(|&var| lir.cell_of(var).is_some()),
            };
            work.extend(has_effect.then_some((block, position)));
        }
    }
    let mut live: SecondaryMap<Block, Vec<bool>> = SecondaryMap::new();
    lir.blocks.iter().for_each(|(block, data)| live[block] = vec![false; data.code.len()]);
    while let Some((block, position)) = work.pop() {
        if std::mem::replace(&mut live[block][position], true) {
            continue;
        }
        let code = &lir.blocks[block].code;
        lir.uses(&code[position]).for_each(|var| work.extend(std::mem::take(&mut definitions[var])));
        if code[position].is_chained() {
            work.extend(code[..position].iter().rposition(Ins::changes_carry).map(|feeder| (block, feeder)));
        }
    }
    for (block, data) in &mut lir.blocks {
        let mut live = live[block].iter();
        data.code.retain(|_| live.next() == Some(&true));
    }
}

/// A ninth bit that is made into a byte, only to be tested or shifted out again, can stay in the carry.
fn keep_carries_in_the_flag(lir: &mut Lir, block: Block, uses: &SecondaryMap<Var, u32>) {
    let mut position = 0;
    while let Some(ins) = lir.blocks[block].code.get(position) {
        let numbers: SmallVec<[_; 2]> = ins.operands.iter().map(|operand| lir.as_number(operand.var)).collect();
        // Whether the byte is 0 or 1 with the carry, rather than 255 or 0.
        let is_bit = match (&ins.kind, &numbers[..]) {
            (Kind::Add(CarryIn::Chained), [Some(0), Some(0)]) | (Kind::RollLeft(CarryIn::Chained), [Some(0)]) => {
                Some(true)
            }
            (Kind::Subtract(CarryIn::Chained), [Some(0), Some(0)])
            | (Kind::Add(CarryIn::Chained), [Some(0), Some(255)] | [Some(255), Some(0)]) => Some(false),
            _ => None,
        };
        let data = &mut lir.blocks[block];
        let byte =
            data.code[position].results.first().copied().filter(|&byte| uses[byte] == 1 && !lir.vars[byte].is_word);
        if let (Some(is_bit), Some(byte)) = (is_bit, byte) {
            let user = (position + 1..data.code.len())
                .find(|&at| data.code[at].changes_carry())
                .unwrap_or(data.code.len() - 1);
            let ins = &mut data.code[user];
            let reads_byte = ins.operands.first().is_some_and(|operand| operand.var == byte);
            let exits = match (&ins.kind, is_bit, &data.exits[..]) {
                (Kind::Branch(Test::Zero), true, &[_, zero, other]) => Some([zero, other, other]),
                (Kind::Branch(Test::Zero), false, &[_, zero, other]) => Some([other, zero, zero]),
                (Kind::Branch(Test::Negative), false, &[negative, _, other]) => Some([negative, other, other]),
                _ => None,
            };
            if let Some(exits) = exits.filter(|_| reads_byte) {
                (ins.kind, data.exits) = (Kind::Branch(Test::Carry), exits.into());
                ins.operands.clear();
                data.code.remove(position);
            } else if reads_byte && is_bit && ins.kind == Kind::RollRight(CarryIn::Clear) && uses[ins.results[0]] == 0 {
                data.code.remove(user);
                data.code.remove(position);
            }
        }
        position += 1;
    }
}

fn find_steps(lir: &mut Lir, block: Block) {
    let mut feeds_carry = false;
    for position in (0..lir.blocks[block].code.len()).rev() {
        let ins = &lir.blocks[block].code[position];
        let is_alone = ins.kind == Kind::Add(CarryIn::Clear) && !feeds_carry;
        feeds_carry = if ins.changes_carry() { ins.is_chained() } else { feeds_carry };
        let signed =
            |var| lir.as_number(var).map(|number| if lir.is_word(var) { number as i16 } else { (number as i8).into() });
        if is_alone && let Some(amount @ (1..=3 | -3..=-1)) = signed(ins.operands[1].var) {
            lir.blocks[block].code[position].kind = Kind::Step(amount as i8);
        }
    }
}

/// A test of the bit that the last shift moved out is a test of the carry.
fn test_shifted_bit(lir: &mut Lir, block: Block) {
    let LowBlock { code, exits, .. } = &lir.blocks[block];
    let Some((test, earlier)) = code.split_last().filter(|(test, _)| !test.operands.is_empty()) else { return };
    let Some(shift) = earlier.iter().rfind(|ins| ins.changes_carry()) else { return };
    let is_low_bit = |mask: &Ins| {
        mask.kind == Kind::And
            && mask.results[0] == test.operands[0].var
            && mask.operands[0] == shift.operands[0]
            && lir.as_number(mask.operands[1].var) == Some(1)
    };
    let [clear, set] = match (&test.kind, &shift.kind) {
        (Kind::Branch(Test::Negative), Kind::RollLeft(_)) if test.operands[0] == shift.operands[0] => {
            [exits[2], exits[0]]
        }
        (Kind::Branch(Test::Zero), Kind::RollRight(_)) if earlier.iter().any(is_low_bit) => [exits[1], exits[2]],
        _ => return,
    };
    let (test, data) = (Ins::new(Kind::Branch(Test::Carry), &[], None, test.span), &mut lir.blocks[block]);
    data.code.pop();
    data.code.push(test);
    data.exits = [clear, set, set].into();
}

/// Makes one test of two that follow each other on the same variable, where one can tell the same.
pub fn merge_tests(lir: &mut Lir, cfg: &Cfg) {
    for &block in cfg.order.iter().rev() {
        let Some((var, pivot, outer)) = test_of(lir, block) else { continue };
        for second in lir.blocks[block].exits.clone().into_iter().map(|exit| exit.target) {
            let Some((_, other_pivot, inner)) =
                test_of(lir, second).filter(|found| found.0 == var && lir.blocks[second].code.len() == 1)
            else {
                continue;
            };
            let exit =
                |number| Some(outer(number)).filter(|exit| exit.target != second).unwrap_or_else(|| inner(number));
            let mut changes: Vec<_> = [pivot, other_pivot].iter().flat_map(|it| [*it, it.saturating_add(1)]).collect();
            changes.retain(|&at| (1..=lir.max(var)).contains(&at) && exit(at).target != exit(at - 1).target);
            changes.sort_unstable();
            changes.dedup();
            let pivot = match changes[..] {
                [pivot] => pivot,
                [pivot, next] if next == pivot + 1 => pivot,
                _ => continue,
            };
            let exits = [exit(0), exit(pivot), exit(lir.max(var))];
            let (test, operands, exits) = match changes[..] {
                [1] => (Test::Zero, vec![var], [exits[2], exits[0], exits[2]]),
                [sign] if sign == lir.top_bit(var) => (Test::Negative, vec![var], [exits[2], exits[0], exits[0]]),
                _ => (Test::Compare, vec![var, lir.number_like(var, pivot)], exits),
            };
            let data = &mut lir.blocks[block];
            let last = data.code.last_mut().expect("it has a test");
            (*last, data.exits) = (Ins::new(Kind::Branch(test), &operands, None, last.span), exits.into());
            break;
        }
    }
}

/// The variable that a block tests against a constant, that constant, and the exit for each value.
fn test_of(lir: &Lir, block: Block) -> Option<(Var, u16, impl Fn(u16) -> Exit + use<>)> {
    let (last, exits) = (lir.blocks[block].code.last()?, lir.blocks[block].exits.clone());
    let (pivot, is_sign) = match last.kind {
        Kind::Branch(Test::Compare) => (lir.as_number(last.operands[1].var)?, false),
        Kind::Branch(Test::Zero) => (0, false),
        Kind::Branch(Test::Negative) => (lir.top_bit(last.operands[0].var), true),
        _ => return None,
    };
    let position = move |number: u16| {
        if is_sign { 2 * usize::from(number < pivot) } else { (number.cmp(&pivot) as isize + 1) as usize }
    };
    Some((last.operands[0].var, pivot, move |number| exits[position(number)]))
}

/// Tests that give up in the same way share one block, so that `merge_tests` can see it.
pub fn share_endings(lir: &mut Lir, cfg: &Cfg) {
    let (mut first, mut shared) = (FxHashMap::default(), SecondaryMap::<Block, Option<Block>>::new());
    for &block in &cfg.order[1..] {
        let LowBlock { code, exits, weight } = &lir.blocks[block];
        let is_plain = |ins: &Ins| {
            matches!(ins.kind, Kind::Copy | Kind::Jump | Kind::Return)
                && ins.operands.iter().all(|it| lir.is_constant(it.var))
        };
        if code.iter().all(is_plain) {
            let vars = code.iter().flat_map(|ins| ins.operands.iter().map(|it| it.var).chain(ins.results.clone()));
            // A block that a loop shared with the way into it would give it a second entrance.
            let key = (vars.collect::<Vec<_>>(), exits.first().map(|exit| exit.target), cfg.loop_of[block]);
            let weight = *weight;
            let twin = *first.entry(key).or_insert(block);
            if twin != block {
                shared[block] = Some(twin);
                let twin = &mut lir.blocks[twin];
                twin.weight += weight;
                twin.exits.iter_mut().for_each(|exit| exit.weight += weight);
                lir.blocks[block] = LowBlock::default();
            }
        }
    }
    for exit in lir.blocks.values_mut().flat_map(|data| &mut data.exits) {
        exit.target = shared[exit.target].unwrap_or(exit.target);
    }
}

/// Sends each exit past the blocks that only jump.
pub fn skip_empty_blocks(lir: &mut Lir) {
    for block in lir.blocks.keys() {
        for position in 0..lir.blocks[block].exits.len() {
            let mut exit: Exit = lir.blocks[block].exits[position];
            for _ in 0..8 {
                match &lir.blocks[exit.target] {
                    next if next.code.len() == 1 && next.code[0].kind == Kind::Jump => {
                        exit.target = next.exits[0].target
                    }
                    _ => break,
                }
            }
            lir.blocks[block].exits[position] = exit;
        }
    }
    // A block that only one jump leads to joins that jump's block.
    let cfg = lir.cfg();
    for &block in &cfg.order {
        while let [Exit { target, .. }] = lir.blocks[block].exits[..]
            && lir.blocks[block].code.last().is_some_and(|last| last.kind == Kind::Jump)
            && cfg.preds[target].len() == 1
            && target != Function::ENTRY
        {
            let next = std::mem::take(&mut lir.blocks[target]);
            let data = &mut lir.blocks[block];
            data.code.pop();
            data.code.extend(next.code);
            data.exits = next.exits;
        }
    }
}
