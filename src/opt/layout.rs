//! Lays data out for indexed addressing.
//!
//! The objects that one pointer can reach are joined into a region, and the pointer becomes an offset into it.
//! A region of equal elements is stored by planes: byte `b` of element `i` of `n` lies at `b * n + i`.
//! So `Enemies[I].Health` needs no multiplication, and a `var` parameter is an index register.

use super::calls::CallGraph;
use super::edit::{Builder, instructions, rewrite};
use super::points_to::{Class, Node, PointsTo};
use crate::ir::{
    Base, BinOp, Cfg, Data, Field, FunctionId, Index, Object, ObjectId, Op, Place, Program, Relocation, Storage,
    Terminator, Type, Value,
};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

/// Locals in a region lose their overlay, so only this many bytes of them may join one.
const LOCAL_BYTES: u32 = 32;

#[derive(Clone, Copy)]
struct Region {
    object: ObjectId,
    /// 1 for the declared layout.
    element_size: i32,
    elements: i32,
    /// Added to offsets where 0 must stay free for `nil`.
    bias: i32,
    /// The offsets that a pointer can have.
    reach: i32,
}

impl Region {
    /// Where a distance in the declared layout leads.
    fn spread(&self, distance: i32) -> i32 {
        distance.div_euclid(self.element_size) + distance.rem_euclid(self.element_size) * self.elements
    }

    fn pointer_type(&self) -> Type {
        if self.reach + self.bias <= 256 { Type::BYTE } else { Type::WORD }
    }
}

struct Layout {
    classes: PointsTo,
    regions: FxHashMap<Class, Region>,
    /// Each object's region, and its first element there.
    members: FxHashMap<ObjectId, (Region, i32)>,
}

/// How the program uses the pointers of each class.
#[derive(Default)]
struct Pointers {
    exist: FxHashSet<Class>,
    may_be_nil: FxHashSet<Class>,
    /// The offsets and strides by which addresses are formed.
    steps: FxHashMap<Class, Vec<i32>>,
}

pub fn lay_out(program: &mut Program, graph: &CallGraph) {
    let mut classes = PointsTo::of(program, graph);
    let (groups, pointers) = survey(program, graph, &mut classes);
    let exposed = classes.find(Node::Exposed);
    let mut layout = Layout { classes, regions: FxHashMap::default(), members: FxHashMap::default() };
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
    let mut pointers = Pointers::default();
    for id in graph.bottom_up() {
        let function = &program.functions[id];
        for (value, op) in instructions(function) {
            used.extend(op.place().and_then(super::memory::object_of));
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
        }
    }
    used.sort_unstable();
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for object in used {
        classes.held_in(Node::Object(object));
        groups.entry(classes.find(Node::Object(object)).expect("it was just added")).or_default().push(object);
    }
    (groups, pointers)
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
        if if has_pointers { elements > 256 || locals > LOCAL_BYTES || mixes } else { element_size == 1 } {
            return;
        }
        let whole_elements = pointers.steps.get(&class).into_iter().flatten().all(|step| step % element_size == 0);
        let object = if members.len() == 1 { members[0] } else { program.objects.push(first.clone()) };
        let bias = pointers.may_be_nil.contains(&class).into();
        let region =
            Region { object, element_size, elements, bias, reach: if whole_elements { elements } else { size as i32 } };
        let mut start = 0;
        for &member in members {
            self.members.insert(member, (region, start));
            start += program.objects[member].size as i32 / element_size;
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
            let base = match op.place()?.base {
                Base::Object(object) | Base::Within(object, _) => Node::Object(object),
                Base::Pointer(pointer) => Node::Value(id, pointer),
            };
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
        // The offset of the first valid element is what tells the field; lower bounds come off afterwards.
        let first = place.offset + place.indexes.iter().map(|index| index.low * index.stride).sum::<i32>();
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
    let size = (region.element_size * region.elements) as u32;
    let (mut data, mut fields, mut start) =
        (Data { bytes: vec![0; size as usize], pointers: Vec::new() }, Vec::new(), 0);
    for object in objects() {
        let moved = |at: u32| (start + region.spread(at as i32)) as u32;
        if let Some(rom) = object.rom() {
            rom.bytes.iter().zip(0..).for_each(|(&byte, at)| data.bytes[moved(at) as usize] = byte);
            data.pointers.extend(rom.pointers.iter().map(|&pointer| Relocation { at: moved(pointer.at), ..pointer }));
        }
        let elements = object.size / region.element_size as u32;
        for plane in 0..region.element_size as u32 {
            let name = if region.element_size == 1 { object.name.clone() } else { object.byte_name(plane) };
            fields.push(Field { name, offset: moved(plane), size: elements });
        }
        start += elements as i32;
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
        byte_stride: if region.element_size == 1 { 1 } else { region.elements as u32 },
        ..first.clone()
    }
}
