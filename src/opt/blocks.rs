//! Turns loops that only fill or copy memory into calls of the SNES runtime, which moves such blocks by DMA.

use super::contexts::contexts;
use super::counter::{Counter, counters};
use super::edit::{Builder, defining_blocks, operands_in};
use super::memory::Objects;
use super::ranges::Ranges;
use super::tidy::tidy;
use crate::ir::*;
use cranelift_entity::SecondaryMap;

/// The shortest block that repays the call. Where the length varies, it must be able to reach the second.
const SHORTEST: Int = 32;
const SHORTEST_LIMIT: Int = 256;

pub const BLOCK_SYMBOL: &str = "snes_block";

/// The runtime's routines, which take the target, and its record of the count and then the source.
#[derive(Clone, Copy)]
struct Runtime {
    fill: FunctionId,
    copy: FunctionId,
    /// Takes the last bytes of the source and the target.
    copy_downward: FunctionId,
    block: ObjectId,
}

/// Bytes that a loop steps through.
#[derive(Clone, PartialEq)]
struct Lane {
    object: ObjectId,
    place: Place,
    stride: i32,
}

#[derive(Clone, PartialEq)]
enum Content {
    Number(u8),
    Byte(Value),
    /// The offset of its place counts from the target's.
    Copy(Lane),
}

/// One byte of each turn.
#[derive(Clone, PartialEq)]
struct Write {
    target: Lane,
    content: Content,
}

struct Transfer {
    counter: Counter,
    /// The loop's turns are the way from the counter's start to this value, plus this number.
    turns: (Value, Int),
    /// Each stands for as many neighbours as its stride.
    runs: Vec<Write>,
}

pub fn call_transfers(program: &mut Program) -> bool {
    let mut runtime = None;
    for id in contexts(program)[0].bottom_up() {
        let function = &program.functions[id];
        if Cfg::of(function).loops.is_empty() {
            continue;
        }
        let (ranges, home) = (Ranges::of(function), defining_blocks(function));
        let study = |id| Study { function, objects: &program.objects, ranges: &ranges, home: &home, id }.transfer();
        let transfers: Vec<_> = ranges.cfg.loops.keys().filter_map(|id| Some((id, study(id)?))).collect();
        for (found, transfer) in &transfers {
            let runtime = *runtime.get_or_insert_with(|| declare_runtime(program));
            let preheader = ranges.cfg.preheader(*found).expect("a counter has a start");
            transfer.replace_loop(&mut program.functions[id], preheader, runtime);
        }
        if !transfers.is_empty() {
            tidy(&mut program.functions[id], &program.objects);
        }
    }
    runtime.is_some()
}

fn declare_runtime(program: &mut Program) -> Runtime {
    let [fill, copy, copy_downward] =
        ["snes_fill_block", "snes_copy_block", "snes_copy_block_downward"].map(|symbol| {
            let mut routine = Function::new(symbol, Default::default(), &[Type::WORD, Type::BYTE], None);
            routine.linkage = Linkage::External { symbol: symbol.into(), cdecl: false };
            program.functions.push(routine)
        });
    let block = Object::new("block", Default::default(), 5, Storage::External(BLOCK_SYMBOL.into()));
    Runtime { fill, copy, copy_downward, block: program.objects.push(block) }
}

struct Study<'a> {
    function: &'a Function,
    objects: &'a Objects,
    ranges: &'a Ranges,
    home: &'a SecondaryMap<Value, Block>,
    id: LoopId,
}

impl Study<'_> {
    fn varies(&self, value: Value) -> bool {
        self.function.as_constant(value).is_none() && self.ranges.cfg.in_loop(self.home[value], self.id)
    }

    fn transfer(&self) -> Option<Transfer> {
        let (function, cfg) = (self.function, &self.ranges.cfg);
        let found = &cfg.loops[self.id];
        let counter = counters(function, cfg, self.id).pop().filter(|it| it.step.abs() == 1 && found.innermost)?;
        let test = counter.test.filter(|_| function.blocks[found.header].params.len() == 1)?;
        let (mut writes, mut is_before_test) = (Vec::new(), None);
        for &block in &found.blocks {
            let data = &function.blocks[block];
            if block != test.block && !matches!(data.terminator, Terminator::Jump(..)) {
                return None;
            }
            for &value in &data.insts {
                match &function[value] {
                    Op::Store(ty, place, stored) => writes.extend(self.writes(&counter, *ty, place, *stored)?),
                    Op::Load(_, place) => _ = self.lane(&counter, place)?,
                    Op::Call(..) | Op::Asm(_) => return None,
                    _ => continue,
                }
                let is_before = cfg.dominates(block, test.block);
                if is_before_test.replace(is_before) == Some(!is_before) {
                    return None;
                }
            }
        }
        let (limit, beyond) = self.last_turn(&counter)?;
        let turns = (limit, beyond + Int::from(is_before_test?));
        let range = |value| self.ranges.at(value, cfg.preheader(self.id).expect("a counter has a start"));
        let (low, high) = ends(&counter, limit);
        let count = range(high).plus(turns.1).apply(BinOp::Sub, range(low));
        // The processor's block moves go a byte at a time in either direction, as such a loop does, so it may overlap.
        let runs = match &writes[..] {
            [Write { target: Lane { stride: 1, .. }, content: Content::Copy(_) }] => writes,
            _ => runs(writes).filter(|_| counter.step == 1)?,
        };
        let shortest = if count.single().is_some() { SHORTEST } else { SHORTEST_LIMIT };
        let is_long = runs.iter().all(|run| count.high * Int::from(run.target.stride) >= shortest);
        let outside = || cfg.order.iter().filter(|&&block| !cfg.in_loop(block, self.id));
        let is_closed = || !outside().flat_map(|&block| operands_in(function, block)).any(|value| self.varies(value));
        (is_long && count.low >= is_before_test?.into() && is_closed()).then_some(Transfer { counter, turns, runs })
    }

    /// The counter when the loop leaves: a value, and a number of steps beyond it.
    fn last_turn(&self, counter: &Counter) -> Option<(Value, Int)> {
        let test = counter.test?;
        let Op::Binary(op, left, right) = self.function[test.condition] else { return None };
        let (tested, limit) = if self.varies(right) { (right, left) } else { (left, right) };
        let lead = match self.function[tested] {
            _ if self.varies(limit) || counter.wrap.is_some() && tested != counter.param => return None,
            _ if tested == counter.param => 0,
            _ if tested == counter.next => 1,
            _ => return None,
        };
        let passes = match (op, test.stays_if, (tested == left) == (counter.step == 1)) {
            (BinOp::Lt, true, true) | (BinOp::Eq, false, _) => 0,
            (BinOp::Lt, false, false) => 1,
            _ => return None,
        };
        let can_reach =
            counter.wrap.is_none_or(|ty| self.ranges.of_value(limit).plus(passes * counter.step).within(ty.range()));
        can_reach.then_some((limit, passes - lead))
    }

    /// How much a value grows each turn, if it is the counter or something steady plus that.
    fn slope(&self, counter: &Counter, value: Value) -> Option<i32> {
        match self.function[value] {
            _ if !self.varies(value) => Some(0),
            _ if value == counter.param => Some(1),
            Op::Binary(BinOp::Add, left, right) if !self.varies(left) => self.slope(counter, right),
            Op::Binary(BinOp::Add, left, right) if !self.varies(right) => self.slope(counter, left),
            _ => None,
        }
    }

    fn lane(&self, counter: &Counter, place: &Place) -> Option<Lane> {
        let Base::Object(object) = place.base else { return None };
        let strides = place.indexes.iter().map(|index| Some(self.slope(counter, index.value)? * index.stride));
        let (stride, data) = (strides.sum::<Option<i32>>()?, &self.objects[object]);
        (stride > 0 && !data.volatile && !data.on_stack && data.size <= u16::MAX.into()).then(|| Lane {
            object,
            place: place.clone(),
            stride,
        })
    }

    fn writes(&self, counter: &Counter, ty: Type, place: &Place, stored: Value) -> Option<Vec<Write>> {
        let lane = self.lane(counter, place)?;
        let byte_of = |lane: &Lane, byte: u32| {
            let offset = lane.place.offset + (byte * self.objects[lane.object].byte_stride) as i32;
            Lane { place: Place { offset, ..lane.place.clone() }, ..*lane }
        };
        let write = |byte| {
            let target = byte_of(&lane, byte);
            let content = match &self.function[stored] {
                Op::Const(number) => Content::Number((number >> (8 * byte)) as u8),
                _ if !self.varies(stored) && ty.bytes() == 1 => Content::Byte(stored),
                Op::Load(loaded, source) if *loaded == ty && self.varies(stored) => {
                    let mut source = byte_of(&self.lane(counter, source).filter(|it| it.stride == lane.stride)?, byte);
                    source.place.offset -= target.place.offset;
                    Content::Copy(source)
                }
                _ => return None,
            };
            Some(Write { target, content })
        };
        (0..ty.bytes()).map(write).collect()
    }
}

/// A counter's start and its limit, the lower first.
fn ends(counter: &Counter, limit: Value) -> (Value, Value) {
    if counter.step == 1 { (counter.start, limit) } else { (limit, counter.start) }
}

/// The first write of each unbroken block, if all are in such blocks and their order cannot matter.
fn runs(mut writes: Vec<Write>) -> Option<Vec<Write>> {
    let disturbs = |one: &Write, other: &Write| {
        let is_alike = one.content == other.content && one.target.place.indexes == other.target.place.indexes;
        one.target.object == other.target.object && !is_alike
            || matches!(&other.content, Content::Copy(source) if source.object == one.target.object)
    };
    if writes.iter().any(|one| writes.iter().any(|other| disturbs(one, other))) {
        return None;
    }
    writes.sort_by_key(|write| (write.target.object, write.target.place.offset));
    let (mut runs, mut rest) = (Vec::new(), &writes[..]);
    while let Some(first) = rest.first() {
        let (run, later) = rest.split_at_checked(first.target.stride as usize)?;
        let follows = |(write, offset): (&Write, i32)| {
            (write.target.object, write.target.place.offset) == (first.target.object, offset)
        };
        runs.push(run.iter().zip(first.target.place.offset..).all(follows).then(|| first.clone())?);
        rest = later;
    }
    Some(runs)
}

impl Transfer {
    fn replace_loop(&self, function: &mut Function, preheader: Block, runtime: Runtime) {
        let test = self.counter.test.expect("the loop was counted");
        let span = function.blocks[test.block].span;
        let mut builder = Builder::new(function, span);
        let (low, high) = ends(&self.counter, self.turns.0);
        let end = builder.with(BinOp::Add, high, self.turns.1);
        let turns = builder.binary(BinOp::Sub, end, low);
        let copy = if self.counter.step == 1 { runtime.copy } else { runtime.copy_downward };
        for Write { target, content } in &self.runs {
            let count = builder.with(BinOp::Mul, turns, target.stride.into());
            let mut fields = vec![(0, Type::WORD, count)];
            match content {
                Content::Number(number) => fields.push((2, Type::BYTE, builder.constant((*number).into()))),
                Content::Byte(value) => fields.push((2, Type::BYTE, *value)),
                Content::Copy(source) => {
                    let [address, bank] = self.start_of(&mut builder, source, target.place.offset);
                    fields.extend([(2, Type::WORD, address), (4, Type::BYTE, bank)]);
                }
            }
            for (offset, ty, value) in fields {
                let value = builder.wrap(ty, value);
                builder.emit(Op::Store(ty, Place::object(runtime.block, offset), value));
            }
            let arguments = self.start_of(&mut builder, target, 0).into_iter().collect();
            builder.emit(Op::Call(if matches!(content, Content::Copy(_)) { copy } else { runtime.fill }, arguments));
        }
        builder.finish(preheader, Terminator::Jump(test.exit, Vec::new()));
    }

    /// The address of a lane in the first turn, and its bank.
    fn start_of(&self, builder: &mut Builder, lane: &Lane, offset: i32) -> [Value; 2] {
        let mut place = Place { offset: lane.place.offset + offset, ..lane.place.clone() };
        for index in &mut place.indexes {
            index.value = self.at_start(builder, index.value).unwrap_or(index.value);
        }
        [builder.emit(Op::Address(place)), builder.emit(Op::Bank(lane.object))]
    }

    /// Nothing, for a value that the counter is no term of.
    fn at_start(&self, builder: &mut Builder, value: Value) -> Option<Value> {
        match builder.function[value] {
            _ if value == self.counter.param => Some(self.counter.start),
            Op::Binary(BinOp::Add, left, right) => {
                let (start, steady) = match self.at_start(builder, left) {
                    Some(start) => (start, right),
                    None => (self.at_start(builder, right)?, left),
                };
                Some(builder.binary(BinOp::Add, start, steady))
            }
            _ => None,
        }
    }
}
