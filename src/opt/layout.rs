//! Lays data out for indexed addressing.
//!
//! The objects that one pointer can reach are joined into a region, and the pointer becomes an offset into it.
//! A region of equal elements is stored by planes: byte `b` of element `i` of `n` lies at `b * n + i`.
//! So `Enemies[I].Health` needs no multiplication, and a `var` parameter is an index register.
//! For the 65816 a plane may be several bytes wide, to keep words whole; the index then counts in those.

use super::calls::CallGraph;
use super::edit::{Builder, instructions, rewrite};
use super::points_to::{Class, Node, PointsTo};
use crate::ir::{
    Base, BinOp, Cfg, Data, Field, FunctionId, Index, Object, ObjectId, Op, Place, Program, Relocation, Storage,
    Terminator, Type, Value,
};
use crate::isa::Cpu;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// Locals in a region lose their overlay, so only this many bytes of them may join one.
const LOCAL_BYTES: u32 = 32;
/// Words stay whole where at least this share of the accesses is to them, and where each index, which must then be
/// multiplied, serves this many.
const WORD_SHARE: f32 = 0.6;
const WORDS_PER_INDEX: f32 = 3.0;

#[derive(Clone, Copy)]
struct Region {
    object: ObjectId,
    /// 1 for the declared layout.
    element_size: i32,
    elements: i32,
    /// The neighbouring bytes of an element that stay together.
    plane_width: i32,
    /// Added to offsets where 0 must stay free for `nil`.
    bias: i32,
    /// The offsets that a pointer can have.
    reach: i32,
}

impl Region {
    /// Where a distance in the declared layout leads.
    fn spread(&self, distance: i32) -> i32 {
        let (within, width) = (distance.rem_euclid(self.element_size), self.plane_width);
        (distance.div_euclid(self.element_size) + within / width * self.elements) * width + within % width
    }

    fn size(&self) -> i32 {
        (self.element_size as u32).next_multiple_of(self.plane_width as u32) as i32 * self.elements
    }

    fn pointer_type(&self) -> Type {
        if self.reach + self.bias <= 256 { Type::BYTE } else { Type::WORD }
    }
}

struct Layout {
    classes: PointsTo,
    /// The largest region of RAM whose pointers become offsets however many elements it has.
    far_bytes: u32,
    regions: FxHashMap<Class, Region>,
    /// Each object's region, and where its first element starts there.
    members: FxHashMap<ObjectId, (Region, i32)>,
}

/// How the program uses the pointers of each class.
#[derive(Default)]
struct Pointers {
    exist: FxHashSet<Class>,
    may_be_nil: FxHashSet<Class>,
    /// The offsets and strides by which addresses are formed.
    steps: FxHashMap<Class, Vec<i32>>,
    /// Where each use of a class's memory starts, the bytes that it covers, and its strides.
    uses: FxHashMap<Class, Vec<Use>>,
}

struct Use {
    first: i32,
    /// None for an address, which leads on to any field.
    bytes: Option<i32>,
    /// A pointer is no word for long, as it mostly becomes an index.
    is_word: bool,
    strides: SmallVec<[i32; 1]>,
    index: Option<(FunctionId, Value)>,
}

/// The offset of the first valid element is what tells the field.
fn first_offset(place: &Place) -> i32 {
    place.offset + place.indexes.iter().map(|index| index.low * index.stride).sum::<i32>()
}

/// The narrowest planes that cut no scalar and that every stride steps through evenly, if words deserve such.
fn plane_width(uses: &[Use], element_size: i32, elements: i32) -> i32 {
    let count = |wanted: fn(&&Use) -> bool| uses.iter().filter(wanted).count() as f32;
    let has_words = count(|it| it.is_word) >= WORD_SHARE * count(|it| it.bytes.is_some());
    let suits = |&width: &i32| {
        let excess = |distance: i32| distance.rem_euclid(element_size) % width;
        let keeps = |it: &Use| {
            excess(it.first) + it.bytes.unwrap_or(width) <= width
                && it.strides.iter().all(|&stride| excess(stride) == 0)
        };
        width == element_size || uses.iter().all(keeps)
    };
    // An index of one byte is worth more than whole words.
    let indexes = uses.iter().filter_map(|it| it.index).collect::<FxHashSet<_>>().len() as f32;
    let pays = count(|it| it.is_word) >= WORDS_PER_INDEX * indexes;
    let is_reached = |width: &i32| elements * width < 256 && pays || elements > 256;
    (2..=element_size).find(suits).filter(|width| has_words && is_reached(width)).unwrap_or(1)
}

pub fn lay_out(program: &mut Program, graph: &CallGraph) {
    let mut classes = PointsTo::of(program, graph);
    let (groups, pointers) = survey(program, graph, &mut classes);
    let exposed = classes.find(Node::Exposed);
    let far_bytes =
        program.work_ram.iter().copied().max().filter(|_| super::work_ram::is_needed(program, graph)).unwrap_or(0);
    let mut layout = Layout { classes, far_bytes, regions: FxHashMap::default(), members: FxHashMap::default() };
    for (class, objects) in groups.iter().filter(|(class, _)| Some(**class) != exposed) {
        layout.plan(program, *class, objects, &pointers);
    }
    for objects in groups.values() {
        layout.resolve_rom_pointers(program, objects);
    }
    for objects in groups.values().filter(|objects| layout.members.contains_key(&objects[0])) {
        let region = layout.members[&objects[0]].0;
        program.objects[region.object] = joined(program, objects, region);
    }
    graph.bottom_up().for_each(|id| layout.rewrite_function(program, id));
}

/// Lists the objects in use by class.
fn survey(program: &Program, graph: &CallGraph, classes: &mut PointsTo) -> (IndexMap<Class, Vec<ObjectId>>, Pointers) {
    let mut used = IndexSet::new();
    let (mut pointers, mut uses) = (Pointers::default(), Vec::new());
    for id in graph.bottom_up() {
        let function = &program.functions[id];
        for (value, op) in instructions(function) {
            used.extend(op.place().and_then(super::memory::object_of));
            if let Some(place) = op.place().filter(|_| program.cpu == Cpu::W65816) {
                let ty = if let Op::Load(ty, _) | Op::Store(ty, ..) = op { Some(*ty) } else { None };
                let (bytes, is_word) =
                    (ty.map(|ty| ty.bytes() as i32), matches!(ty, Some(Type::Int { bytes: 2.., .. })));
                let strides = place.indexes.iter().map(|index| index.stride).collect();
                uses.push((
                    base_node(place, id),
                    Use {
                        first: first_offset(place),
                        bytes,
                        is_word,
                        strides,
                        index: place.indexes.first().map(|index| (id, index.value)),
                    },
                ));
            }
            let class = classes.find(Node::Value(id, value));
            if let Op::Address(place) = op {
                pointers.exist.extend(class);
                let steps = pointers.steps.entry(class.expect("an address has a class")).or_default();
                steps.extend(place.indexes.iter().map(|index| index.stride).chain([place.offset]));
            }
        }
        // Only a test can tell `nil` from the first element.
        let tested =
            instructions(function).filter(|(_, op)| matches!(op, Op::Binary(..))).flat_map(|(_, op)| op.operands());
        let branches = function.blocks.values().filter(|data| matches!(data.terminator, Terminator::Branch(..)));
        let tested = tested.chain(branches.map(|data| data.terminator.operands()[0]));
        pointers.may_be_nil.extend(tested.filter_map(|value| classes.find(Node::Value(id, value))));
    }
    for (id, object) in &program.objects {
        for pointer in object.rom().iter().flat_map(|data| &data.pointers) {
            used.extend([id, pointer.target]);
            let class = classes.held_in(Node::Object(id));
            pointers.exist.insert(class);
            pointers.steps.entry(class).or_default().push(pointer.offset);
            let ends = [(id, pointer.at as i32, Some(2)), (pointer.target, pointer.offset, None)];
            uses.extend(ends.map(|(id, first, bytes)| {
                (Node::Object(id), Use { first, bytes, is_word: false, strides: SmallVec::new(), index: None })
            }));
        }
    }
    used.sort_unstable();
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for object in used {
        classes.held_in(Node::Object(object));
        groups.entry(classes.find(Node::Object(object)).expect("it was just added")).or_default().push(object);
    }
    for (node, found) in uses {
        pointers.uses.entry(classes.find(node).expect("every base has a class")).or_default().push(found);
    }
    (groups, pointers)
}

fn base_node(place: &Place, id: FunctionId) -> Node {
    match place.base {
        Base::Object(object) | Base::Within(object, _) => Node::Object(object),
        Base::Pointer(pointer) => Node::Value(id, pointer),
    }
}

impl Layout {
    fn plan(&mut self, program: &mut Program, class: Class, members: &[ObjectId], pointers: &Pointers) {
        let objects = || members.iter().map(|&id| &program.objects[id]);
        let first = &program.objects[members[0]];
        let size: u32 = objects().map(|object| object.size).sum();
        let alike = objects()
            .all(|object| object.element_size == first.element_size && object.size % object.element_size.max(1) == 0);
        let element_size = if alike && size > first.element_size { first.element_size.max(1) as i32 } else { 1 };
        let elements = size as i32 / element_size;
        let has_pointers = pointers.exist.contains(&class);
        let locals: u32 = objects().filter(|object| object.storage == Storage::Local).map(|object| object.size).sum();
        let mixes = objects()
            .any(|object| object.rom().is_some() != first.rom().is_some() || object.zero_page != first.zero_page);
        let may_go_far = first.rom().is_none() && (super::work_ram::SMALLEST..=self.far_bytes).contains(&size);
        let is_unwieldy = (elements > 256 || locals > LOCAL_BYTES) && !may_go_far;
        if if has_pointers { is_unwieldy || mixes } else { element_size == 1 } {
            return;
        }
        let uses = pointers.uses.get(&class).filter(|_| program.cpu == Cpu::W65816);
        let plane_width = uses.map_or(1, |uses| plane_width(uses, element_size, elements));
        let whole_elements = pointers.steps.get(&class).into_iter().flatten().all(|step| step % element_size == 0);
        let object = if members.len() == 1 { members[0] } else { program.objects.push(first.clone()) };
        let bias = pointers.may_be_nil.contains(&class).into();
        let mut region =
            Region { object, element_size, elements, plane_width, bias, reach: (elements - 1) * plane_width + 1 };
        if !whole_elements {
            region.reach = region.size();
        }
        let mut start = 0;
        for &member in members {
            self.members.insert(member, (region, start));
            start += program.objects[member].size as i32 / element_size * plane_width;
            if has_pointers && program.objects[member].storage == Storage::Local {
                program.objects[member].storage = Storage::Global;
            }
        }
        self.regions.insert(class, region);
    }

    fn resolve_rom_pointers(&self, program: &mut Program, objects: &[ObjectId]) {
        for &id in objects {
            let Storage::Rom(Data { bytes, pointers }) = &mut program.objects[id].storage else { continue };
            pointers.retain(|pointer| {
                let Some((region, start)) = self.members.get(&pointer.target) else { return true };
                let offset = (start + region.spread(pointer.offset) + region.bias) as u16;
                bytes[pointer.at as usize..][..2].copy_from_slice(&offset.to_le_bytes());
                false
            });
        }
    }

    fn region_of(&self, node: Node) -> Option<&Region> {
        self.regions.get(&self.classes.find(node)?)
    }

    fn rewrite_function(&mut self, program: &mut Program, id: FunctionId) {
        let function = &mut program.functions[id];
        let pointer_type = |node| self.region_of(node).map(Region::pointer_type);
        function.result = pointer_type(Node::Result(id)).or(function.result);
        for (value, inst) in &mut function.insts {
            if let (Op::Param(ty, range), Some(new)) = (&mut inst.op, pointer_type(Node::Value(id, value))) {
                (*ty, *range) = (new, new.range());
            }
        }
        rewrite(function, &Cfg::of(function), |builder, _, value| {
            let mut op = builder.function[value].clone();
            let base = base_node(op.place()?, id);
            if let Op::Load(ty @ Type::Pointer, _) | Op::Store(ty @ Type::Pointer, ..) = &mut op {
                let held = self.classes.held_in(base);
                *ty = self.regions.get(&held).map_or(*ty, Region::pointer_type);
            }
            let region = self.relocate(op.place_mut()?, id);
            if let (Op::Address(place), Some(region)) = (&op, region) {
                return Some(offset_of(builder, place, &region));
            }
            builder.function[value] = op;
            None
        });
    }

    fn relocate(&self, place: &mut Place, id: FunctionId) -> Option<Region> {
        let (region, start) = match place.base {
            Base::Pointer(pointer) => self.region_of(Node::Value(id, pointer)).map(|region| (*region, -region.bias))?,
            Base::Object(object) | Base::Within(object, _) => *self.members.get(&object)?,
        };
        // Lower bounds come off afterwards.
        let first = first_offset(place);
        place.indexes.iter_mut().for_each(|index| index.stride = region.spread(index.stride));
        place.offset =
            start + region.spread(first) - place.indexes.iter().map(|index| index.low * index.stride).sum::<i32>();
        if let Base::Pointer(value) = place.base {
            place.indexes.insert(0, Index { value, stride: 1, low: region.bias, high: region.bias + region.reach - 1 });
        }
        place.base = Base::Object(region.object);
        Some(region)
    }
}

fn offset_of(builder: &mut Builder, place: &Place, region: &Region) -> Value {
    let terms: Vec<_> =
        place.indexes.iter().map(|index| builder.with(BinOp::Mul, index.value, index.stride.into())).collect();
    let sum = builder.sum(terms);
    let offset = builder.with(BinOp::Add, sum, (place.offset + region.bias).into());
    builder.wrap(region.pointer_type(), offset)
}

/// The object that holds a region. Its fields name each member's share of each plane.
fn joined(program: &Program, members: &[ObjectId], region: Region) -> Object {
    let objects = || members.iter().map(|&id| &program.objects[id]);
    let (size, width) = (region.size() as u32, region.plane_width as u32);
    let (mut data, mut fields, mut start) =
        (Data { bytes: vec![0; size as usize], pointers: Vec::new() }, Vec::new(), 0);
    for object in objects() {
        let moved = |at: u32| (start + region.spread(at as i32)) as u32;
        if let Some(rom) = object.rom() {
            rom.bytes.iter().zip(0..).for_each(|(&byte, at)| data.bytes[moved(at) as usize] = byte);
            data.pointers.extend(rom.pointers.iter().map(|&pointer| Relocation { at: moved(pointer.at), ..pointer }));
        }
        let elements = object.size / region.element_size as u32;
        for plane in (0..region.element_size as u32).step_by(width as usize) {
            let name = if region.element_size == region.plane_width {
                object.name.clone()
            } else {
                object.plane_name(plane, width)
            };
            fields.push(Field { name, offset: moved(plane), size: elements * width });
        }
        start += (elements * width) as i32;
    }
    fields.sort_by_key(|field| field.offset);
    let first = &program.objects[members[0]];
    Object {
        name: objects().map(|object| object.name.as_str()).take(3).collect::<Vec<_>>().join("_"),
        size,
        element_size: size,
        fields: Vec::new(),
        parts: fields,
        storage: if first.rom().is_some() { Storage::Rom(data) } else { first.storage.clone() },
        byte_stride: if region.element_size == 1 || width > 1 { 1 } else { region.elements as u32 },
        ..first.clone()
    }
}
