//! Frees ROM tables from the fixed bank, for a program whose other banks take turns in one window.
//!
//! A real pointer must lead to something that is always mapped. Where the tables of a pointer class are too large for
//! that, they get made-up addresses, and a reader turns each into a place in one of several pieces. A table that is
//! too large for one bank is cut up in the same way. A piece is an ordinary table, which may go in any bank.

use super::addresses::join_bytes;
use super::calls::CallGraph;
use super::contexts::contexts;
use super::edit::{Builder, instructions, rewrite};
use super::memory::{extent, object_of};
use super::points_to::{Class, Node, PointsTo};
use crate::ir::*;
use crate::isa::Cpu;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

const SMALL_TABLE: u32 = 256;

/// What a console's banks hold, and which of its addresses can be made up.
pub struct Geometry {
    pub piece_bytes: u32,
    largest_whole_table: u32,
    /// Where no RAM is. A pointer that was cast from a number may also lead to the registers.
    unused: &'static [(u32, u32)],
    unused_by_casts: &'static [(u32, u32)],
}

impl Geometry {
    pub fn of(program: &Program) -> Self {
        match program.cpu {
            Cpu::W65816 => Self {
                piece_bytes: 0x7800,
                largest_whole_table: 0x7800,
                unused: &[(0x2000, 0x10000)],
                unused_by_casts: &[(0x4400, 0x10000)],
            },
            // Two pieces fit in a bank, with the code that reads them.
            _ => Self {
                piece_bytes: 0x1E00,
                largest_whole_table: 0x3000,
                unused: &[(0x0800, 0x6000), (0x8000, 0x10000)],
                unused_by_casts: &[(0x0800, 0x2000), (0x4100, 0x6000), (0x8000, 0x10000)],
            },
        }
    }
}

/// Pointers that lead only to the starts of tables may count in steps of this, and so reach further.
const COARSE_UNIT: u32 = 8;

/// Tables at made-up addresses.
struct Space {
    members: Vec<(ObjectId, u32)>,
    pieces: Vec<(ObjectId, u32)>,
    /// Whether an address outside the pieces is a real one.
    is_mixed: bool,
    /// The bytes that a pointer counts in.
    unit: u32,
    reader: Option<FunctionId>,
}

/// Stops the inlining of what is pinned, and of loops over large tables, which should stay beside them.
pub fn keep_routines_apart(program: &mut Program) {
    for function in program.functions.values_mut() {
        let is_large = |id: ObjectId| program.objects[id].rom().is_some() && program.objects[id].size > SMALL_TABLE;
        let names_table = instructions(function).flat_map(|(_, op)| named_objects(op)).any(is_large);
        if function.bank != Bank::Any
            || program.cpu != Cpu::W65816 && names_table && !Cfg::of(function).loops.is_empty()
        {
            function.inlining = Inlining::Never;
        }
    }
}

/// Pointers may keep `room` bytes of tables in the fixed bank.
pub fn spread_tables(program: &mut Program, mut room: u32) {
    let (graph, geometry) = (CallGraph::of(program), Geometry::of(program));
    let classes = PointsTo::of_flows(program, &graph);
    let (used, mut targets) = (used_objects(program, &graph), targets(program, &graph, &classes));
    let (exposed, interrupts) = (classes.find(Node::Exposed), read_by_interrupts(program));
    let mut real: FxHashSet<_> = interrupts.iter().filter_map(|&node| classes.find(node)).collect();
    real.extend(exposed.filter(|_| shares_pointers_with_assembly(program, &graph)));
    targets.sort_by_cached_key(|class, objects| (!real.contains(class), rom_bytes(program, objects)));

    let stepped = stepped_classes(program, &graph, &classes);
    let (mut spaces, mut of_class) = (Vec::new(), FxHashMap::default());
    for (&class, objects) in &targets {
        let tables: Vec<_> = objects.iter().copied().filter(|&id| program.objects[id].rom().is_some()).collect();
        let (size, is_exposed) = (rom_bytes(program, objects), Some(class) == exposed);
        let is_pinned = tables.iter().any(|&id| program.objects[id].bank.window().is_some());
        let is_far = !real.contains(&class) && (size > room || is_pinned);
        let is_mixed = is_exposed || tables.len() < objects.len();
        let unused = if is_exposed { geometry.unused_by_casts } else { geometry.unused };
        let space =
            |unused: &[(u32, u32)], unit| Some(Space::new(addresses(program, &tables, unused, unit)?, is_mixed, unit));
        let coarse = || {
            space(&[(COARSE_UNIT, COARSE_UNIT << 16)], COARSE_UNIT).filter(|_| !is_mixed && !stepped.contains(&class))
        };
        if is_far && let Some(space) = space(unused, 1).or_else(coarse) {
            of_class.insert(class, spaces.len());
            spaces.push(space);
        } else {
            room = room.saturating_sub(size);
            tables.into_iter().for_each(|id| program.objects[id].bank = Bank::Fixed);
        }
    }
    let addressed: FxHashSet<_> = targets.into_values().flatten().collect();
    for id in used.into_iter().filter(|id| !addressed.contains(id) && !interrupts.contains(&Node::Object(*id))) {
        let object = &program.objects[id];
        if object.rom().is_some() && object.size > geometry.largest_whole_table && object.export.is_none() {
            spaces.push(Space::new(vec![(id, 0)], false, 1));
        }
    }

    let members =
        spaces.iter().enumerate().flat_map(|(at, space)| space.members.iter().map(move |it| (it.0, (at, it.1))));
    let members: FxHashMap<_, _> = members.collect();
    resolve_pointers(program, |id| members.get(&id).map(|&(space, start)| start / spaces[space].unit));
    spaces.iter_mut().for_each(|space| space.cut(program));
    for id in graph.bottom_up() {
        let mut function = program.functions[id].clone();
        rewrite(&mut function, &Cfg::of(&program.functions[id]), |builder, _, value| {
            let (space, start) = match builder.function[value].place()?.base {
                Base::Pointer(pointer) => (*of_class.get(&classes.find(Node::Value(id, pointer))?)?, 0),
                Base::Object(object) | Base::Within(object, _) => *members.get(&object)?,
            };
            spaces[space].access(program, builder, value, start)
        });
        program.functions[id] = function;
    }
}

pub fn rom_bytes(program: &Program, objects: &IndexSet<ObjectId>) -> u32 {
    objects.iter().map(|&id| &program.objects[id]).filter(|object| object.rom().is_some()).map(|it| it.size).sum()
}

pub fn operations<'a>(program: &'a Program, graph: &'a CallGraph) -> impl Iterator<Item = &'a Op> {
    graph.bottom_up().flat_map(|id| instructions(&program.functions[id])).map(|(_, op)| op)
}

fn pointers_in(program: &Program, id: ObjectId) -> impl Iterator<Item = ObjectId> {
    program.objects[id].rom().into_iter().flat_map(|data| &data.pointers).map(|pointer| pointer.target)
}

/// What code names or exports, and what those tables point to.
pub fn used_objects(program: &Program, graph: &CallGraph) -> IndexSet<ObjectId> {
    let exported = program.objects.iter().filter(|(_, object)| object.export.is_some()).map(|(id, _)| id);
    let mut used: IndexSet<_> = operations(program, graph).flat_map(named_objects).chain(exported).collect();
    let mut done = 0;
    while let Some(&id) = used.get_index(done) {
        used.extend(pointers_in(program, id));
        done += 1;
    }
    used
}

pub fn named_objects(op: &Op) -> impl Iterator<Item = ObjectId> {
    let pieces = if let Op::Asm(pieces) = op { &pieces[..] } else { &[] };
    let named = pieces.iter().filter_map(|piece| if let AsmPiece::Object(id) = piece { Some(*id) } else { None });
    named.chain(op.place().and_then(object_of))
}

/// The objects that the pointers of each class lead to.
pub fn targets(program: &Program, graph: &CallGraph, classes: &PointsTo) -> IndexMap<Class, IndexSet<ObjectId>> {
    let taken =
        operations(program, graph).filter(|op| matches!(op, Op::Address(_) | Op::Asm(_))).flat_map(named_objects);
    let held = used_objects(program, graph).into_iter().flat_map(|id| pointers_in(program, id));
    let mut targets = IndexMap::<_, IndexSet<_>>::new();
    for id in taken.chain(held) {
        targets.entry(classes.find(Node::Object(id)).expect("a pointer's target has a class")).or_default().insert(id);
    }
    targets
}

/// The classes with a pointer that may lead past the start of an object.
fn stepped_classes(program: &Program, graph: &CallGraph, classes: &PointsTo) -> FxHashSet<Class> {
    let steps = |op: &Op| matches!(op, Op::Address(place) if place.offset != 0 || !place.indexes.is_empty());
    let made = graph.bottom_up().flat_map(|id| {
        instructions(&program.functions[id]).filter(|(_, op)| steps(op)).map(move |(value, _)| Node::Value(id, value))
    });
    let held = program.objects.values().filter_map(Object::rom).flat_map(|data| &data.pointers);
    let held = held.filter(|pointer| pointer.offset != 0).map(|pointer| Node::Object(pointer.target));
    made.chain(held).filter_map(|node| classes.find(node)).collect()
}

/// The objects and the pointers through which interrupts read. They cannot switch banks.
fn read_by_interrupts(program: &Program) -> FxHashSet<Node> {
    let mut nodes = FxHashSet::default();
    for id in contexts(program).iter().skip(1).flat_map(CallGraph::bottom_up) {
        for place in instructions(&program.functions[id]).filter_map(|(_, op)| op.place()) {
            nodes.insert(match place.base {
                Base::Pointer(pointer) => Node::Value(id, pointer),
                Base::Object(object) | Base::Within(object, _) if program.objects[object].rom().is_some() => {
                    Node::Object(object)
                }
                _ => continue,
            });
        }
    }
    nodes
}

/// Whether an address in ROM may pass between Pascal and assembly.
fn shares_pointers_with_assembly(program: &Program, graph: &CallGraph) -> bool {
    let passes = |function: &Function| {
        let is_wide = |&param: &Value| matches!(function[param], Op::Param(ty, _) if ty.bytes() == 2);
        function.linkage != Linkage::Private
            && (function.params().iter().any(is_wide) || function.result == Some(Type::Pointer))
    };
    let exports: FxHashSet<_> = program.objects.values().filter_map(|object| object.export.as_ref()).collect();
    let is_shared = |object: &Object| object.export.is_some() || matches!(object.storage, Storage::External(_));
    let crosses = |op: &Op| match (op, op.place().and_then(object_of).map(|id| &program.objects[id])) {
        (Op::Asm(_), _) => named_objects(op).any(|id| program.objects[id].size > 1),
        (Op::Load(Type::Pointer, _) | Op::Store(Type::Pointer, ..), Some(object)) => is_shared(object),
        (Op::Address(_), Some(Object { storage: Storage::External(symbol), .. })) => !exports.contains(symbol),
        (Op::Address(_), Some(object)) => is_shared(object) && object.rom().is_some(),
        _ => false,
    };
    graph.bottom_up().any(|id| passes(&program.functions[id]))
        || operations(program, graph).any(crosses)
        || program.objects.iter().any(|(id, object)| is_shared(object) && pointers_in(program, id).next().is_some())
}

/// An address for each table, in ascending order, if they all fit.
fn addresses(program: &Program, tables: &[ObjectId], unused: &[(u32, u32)], unit: u32) -> Option<Vec<(ObjectId, u32)>> {
    let (mut unused, mut tables) = (unused.to_vec(), tables.to_vec());
    tables.sort_by_key(|&id| std::cmp::Reverse(program.objects[id].size));
    let place = |id: ObjectId| {
        let size = program.objects[id].size.max(1).next_multiple_of(unit);
        let (start, _) = unused.iter_mut().find(|(start, end)| start + size <= *end)?;
        *start += size;
        Some((id, *start - size))
    };
    let mut members = tables.into_iter().map(place).collect::<Option<Vec<_>>>()?;
    members.sort_by_key(|member| member.1);
    Some(members)
}

fn resolve_pointers(program: &mut Program, pointer_to: impl Fn(ObjectId) -> Option<u32>) {
    for object in program.objects.values_mut() {
        let Storage::Rom(Data { bytes, pointers }) = &mut object.storage else { continue };
        pointers.retain(|pointer| {
            let Some(start) = pointer_to(pointer.target) else { return true };
            let [low, high, ..] = start.wrapping_add_signed(pointer.offset).to_le_bytes();
            (bytes[pointer.at as usize], bytes[(pointer.at + object.byte_stride) as usize]) = (low, high);
            false
        });
    }
}

impl Space {
    fn new(members: Vec<(ObjectId, u32)>, is_mixed: bool, unit: u32) -> Self {
        Self { members, pieces: Vec::new(), is_mixed, unit, reader: None }
    }

    /// Joins small neighbours, and cuts large tables.
    fn cut(&mut self, program: &mut Program) {
        let (mut pieces, geometry) = (Vec::<(Object, u32)>::new(), Geometry::of(program));
        for &(id, start) in &self.members {
            let table = &program.objects[id];
            let data = table.rom().expect("a member is a table");
            let mut padded = data.bytes.clone();
            padded.resize(table.size.next_multiple_of(self.unit) as usize, 0);
            let is_whole = table.size <= geometry.largest_whole_table || !data.pointers.is_empty();
            let step =
                if is_whole { geometry.largest_whole_table.max(padded.len() as u32) } else { geometry.piece_bytes };
            for (bytes, start) in padded.chunks(step as usize).zip((start..).step_by(step as usize)) {
                let joins = |(last, at): &(Object, u32)| {
                    let is_alike = (last.bank, last.byte_stride) == (table.bank, table.byte_stride);
                    is_alike && at + last.size == start && last.size + bytes.len() as u32 <= geometry.piece_bytes
                };
                if !pieces.last().is_some_and(joins) {
                    let empty = Object::new(&table.name, table.span, 0, Storage::Rom(Data::default()));
                    pieces.push((Object { bank: table.bank, byte_stride: table.byte_stride, ..empty }, start));
                }
                let Some((Object { storage: Storage::Rom(joined), size, element_size, parts, .. }, _)) =
                    pieces.last_mut()
                else {
                    unreachable!("there is a piece by now")
                };
                parts.push(Field { name: table.name.clone(), offset: *size, size: bytes.len() as u32 });
                joined.pointers.extend(data.pointers.iter().map(|it| Relocation { at: it.at + *size, ..*it }));
                joined.bytes.extend(bytes);
                (*size, *element_size) = (joined.bytes.len() as u32, joined.bytes.len() as u32);
            }
        }
        self.pieces = pieces.into_iter().map(|(piece, start)| (program.objects.push(piece), start)).collect();
    }

    fn span_of(program: &Program, (piece, start): (ObjectId, u32)) -> Range {
        Range::new(start.into(), Int::from(start + program.objects[piece].size) - 1)
    }

    /// The pieces may pass 64 KiB in all.
    fn address_type(&self, program: &Program) -> Type {
        let spans = self.pieces.iter().map(|&piece| Self::span_of(program, piece));
        spans.fold(Type::WORD.range(), Range::union).narrowest()
    }

    /// Rewrites a use of a member that lies at `start`, or of a pointer.
    fn access(&mut self, program: &mut Program, builder: &mut Builder, value: Value, start: u32) -> Option<Value> {
        let op = builder.function[value].clone();
        let place = op.place()?;
        let table = object_of(place).map(|id| &program.objects[id]);
        let Op::Load(ty, _) = op else {
            let address = (matches!(op, Op::Address(_)) && table.is_some())
                .then(|| address(builder, place, start / self.unit, 1, Type::WORD))?;
            return Some(builder.emit(Op::Expose(address)));
        };
        let holds = |&piece: &(ObjectId, u32)| match table {
            Some(table) => extent(table, ty, place).plus(start.into()).within(Self::span_of(program, piece)),
            None => !self.is_mixed && self.pieces.len() == 1,
        };
        if let Some(piece) = self.pieces.iter().copied().find(holds) {
            builder.function[value] = Op::Load(ty, within(program, piece, place, start));
            return None;
        }
        let stride = table.map_or(1, |table| table.byte_stride);
        let reader = self.reader.unwrap_or_else(|| {
            let reader = self.reader(program);
            program.functions.push(reader)
        });
        self.reader = Some(reader);
        let read = |byte| {
            let address = address(builder, place, start + byte * stride, self.unit, self.address_type(program));
            let call = builder.emit(Op::Call(reader, [address].into_iter().collect()));
            builder.function.insts[call].known = Range::BYTE;
            call
        };
        let bytes: Vec<_> = (0..ty.bytes()).map(read).collect();
        Some(join_bytes(builder, &bytes, ty))
    }

    /// A routine that gives the byte at an address.
    fn reader(&self, program: &Program) -> Function {
        let first = &program.objects[self.members[0].0];
        let mut function =
            Function::new(format!("read_{}", first.name), first.span, &[self.address_type(program)], Some(Type::BYTE));
        function.inlining = Inlining::Never;
        let place = Place::pointer(function.params()[0]);
        let mut reading = |place: Place| {
            let block = function.add_block(first.span);
            let byte = function.append(block, Op::Load(Type::BYTE, place), first.span);
            function.blocks[block].terminator = Terminator::Return(Some(byte));
            block
        };
        let case = |&piece| (Self::span_of(program, piece), reading(within(program, piece, &place, 0)));
        let mut cases: Vec<_> = self.pieces.iter().map(case).collect();
        let default = match self.is_mixed || cases.is_empty() {
            true => reading(place),
            false => cases.remove(0).1,
        };
        function.blocks[Function::ENTRY].terminator = Terminator::Switch(function.params()[0], cases, default);
        function
    }
}

/// The made-up address of a place whose base lies at `start`.
fn address(builder: &mut Builder, place: &Place, start: u32, unit: u32, ty: Type) -> Value {
    let mut terms: Vec<_> =
        place.indexes.iter().map(|it| builder.with(BinOp::Mul, it.value, it.stride.into())).collect();
    terms.extend(if let Base::Pointer(pointer) = place.base {
        Some(builder.with(BinOp::Mul, pointer, unit.into()))
    } else {
        None
    });
    let sum = builder.sum(terms);
    let sum = builder.with(BinOp::Add, sum, Int::from(place.offset) + Int::from(start));
    builder.wrap(ty, sum)
}

/// A place whose base lies at `start`, as a place in the piece that holds it.
fn within(program: &Program, piece: (ObjectId, u32), place: &Place, start: u32) -> Place {
    let mut indexes = place.indexes.clone();
    if let Base::Pointer(value) = place.base {
        let Range { low, high } = Space::span_of(program, piece);
        indexes.insert(0, Index { value, stride: 1, low: low as i32, high: high as i32 });
    }
    Place { base: Base::Object(piece.0), offset: place.offset + start as i32 - piece.1 as i32, indexes }
}
