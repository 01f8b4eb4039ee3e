//! Decides what gets the zero page, and orders the rest so that no busy array straddles a page.

use super::frames::{Frames, Pool, Slot};
use super::m6502::Routine;
use super::m6502::lir::{Base, Home, Lir};
use super::m6502::state::Argument;
use crate::ir::{AsmPiece, FunctionId, ObjectId, Op, Program, Storage};
use crate::opt::calls::{CallGraph, Effects, roots};
use crate::opt::edit::instructions;
use crate::opt::memory::object_of;
use cranelift_entity::SecondaryMap;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

const PAGE: u32 = 256;
/// How far down the list a gap looks for something that fits.
const LOOKAHEAD: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Object(ObjectId),
    Slot(Slot),
    /// The locals that stay in memory, overlaid.
    Locals,
    Arguments,
    /// A spare byte, where nothing else can take the address zero.
    Nil,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    size: u32,
    /// What the zero page would save.
    direct: f32,
    /// What straddling a page would cost.
    indexed: f32,
    /// The furthest that an indexed base lies ahead of the item.
    lead: u32,
}

#[derive(Default)]
pub struct Memory {
    pub zero_page: IndexMap<Item, u32>,
    pub ram: IndexMap<Item, u32>,
    pub cartridge_ram: IndexMap<Item, u32>,
    pub work_ram: [IndexMap<Item, u32>; 2],
    /// With the padding ahead of each in its bank.
    pub rom: Vec<(ObjectId, u32)>,
    /// Those at a fixed address, or defined by assembly.
    pub outside: Vec<ObjectId>,
    /// The offset of each overlaid local.
    pub locals: IndexMap<ObjectId, u32>,
}

/// The item that an argument names, and the offset in it.
pub fn item_of(frames: &Frames, id: FunctionId, lir: &Lir, argument: Argument) -> Option<(Item, i32)> {
    let slot = |id, var| {
        let (slot, byte) = frames.home(id, var);
        (Item::Slot(slot), byte.into())
    };
    let home = |var| match lir.vars[var].home {
        Home::Temporary => Some(slot(id, var)),
        Home::Cell(object, offset) | Home::Address { object, offset, .. } => Some((Item::Object(object), offset)),
        Home::Number(_) => None,
    };
    Some(match argument {
        Argument::Var(var) => home(var)?,
        Argument::Part(var, high) => home(var).map(|(item, offset)| (item, offset + i32::from(high)))?,
        Argument::Memory(address, _) => match lir.addresses[address].base {
            Base::Object(object, offset) => (Item::Object(object), offset),
            Base::Pointer([low, ..]) => slot(id, low),
            Base::Arithmetic(_) => return None,
            Base::Parameter(callee, param) => slot(callee, param),
            Base::Argument(byte) => (Item::Arguments, byte.into()),
        },
        _ => return None,
    })
}

impl Memory {
    /// An overlaid local takes no room of its own.
    fn holder(&self, item: Item) -> Item {
        if matches!(item, Item::Object(id) if self.locals.contains_key(&id)) { Item::Locals } else { item }
    }

    pub fn is_zero_page(&self, program: &Program, item: Item) -> bool {
        match item {
            Item::Object(id) if self.locals.contains_key(&id) => self.zero_page.contains_key(&Item::Locals),
            Item::Object(id) => match program.objects[id].storage {
                Storage::Absolute(address) => address + program.objects[id].size <= PAGE,
                Storage::External(_) => program.objects[id].zero_page,
                _ => self.zero_page.contains_key(&item),
            },
            _ => self.zero_page.contains_key(&item),
        }
    }

    /// Fills the zero page as far as it goes; the caller checks what is left against RAM.
    /// A page's worth of ROM padding must save `padding_price` cycles a byte.
    pub fn allocate(context: &Allocation) -> Self {
        let Allocation { program, routines, frames, .. } = *context;
        let mut memory = Self { locals: overlay_locals(program, context.graph), ..Self::default() };
        let mut usage = IndexMap::<Item, Usage>::new();
        let mut note = |item: Item, change: &dyn Fn(&mut Usage)| change(usage.entry(memory.holder(item)).or_default());
        for (&id, routine) in routines {
            for &(instruction, weight) in &routine.accesses {
                let Some((item, offset)) = item_of(frames, id, &routine.lir, instruction.argument) else { continue };
                note(item, &|usage| match instruction.argument {
                    Argument::Memory(_, Some(_)) => {
                        (usage.indexed, usage.lead) =
                            (usage.indexed + weight, usage.lead.max(offset.min(0).unsigned_abs()))
                    }
                    _ => usage.direct += weight,
                });
                if matches!(instruction.argument, Argument::Memory(_, Some(super::m6502::lir::Reg::X))) {
                    let writes = !matches!(
                        instruction.mnemonic,
                        crate::isa::Mnemonic::Lda
                            | crate::isa::Mnemonic::Ldy
                            | crate::isa::Mnemonic::Cmp
                            | crate::isa::Mnemonic::Adc
                            | crate::isa::Mnemonic::Sbc
                    );
                    note(item, &|usage| usage.direct += if writes { weight } else { context.byte_price });
                }
            }
        }
        context.also_needed().into_iter().for_each(|item| note(item, &|_| {}));
        if !usage.contains_key(&Item::Locals) {
            memory.locals.clear();
        }
        let mut position = 0;
        while let Some((&item, _)) = usage.get_index(position) {
            usage[position].size = match item {
                Item::Object(id) => {
                    let pointers = program.objects[id].rom().into_iter().flat_map(|data| &data.pointers);
                    let targets = pointers.map(|pointer| memory.holder(Item::Object(pointer.target)));
                    targets.for_each(|target| _ = usage.entry(target).or_default());
                    program.objects[id].size
                }
                Item::Slot(slot) => slot.size(),
                Item::Locals => {
                    memory.locals.iter().map(|(&id, offset)| offset + program.objects[id].size).max().unwrap_or(0)
                }
                Item::Arguments => context.argument_bytes,
                Item::Nil => 1,
            };
            position += 1;
        }
        let (mut rom, mut variables) = (IndexMap::<_, Vec<_>>::new(), Vec::new());
        for (item, usage) in usage {
            match item {
                Item::Object(id) if program.objects[id].rom().is_some() => {
                    rom.entry(program.objects[id].bank.window()).or_default().push((item, usage))
                }
                Item::Object(id)
                    if matches!(program.objects[id].storage, Storage::Absolute(_) | Storage::External(_)) =>
                {
                    memory.outside.push(id)
                }
                Item::Object(id) if let Some(bank) = program.objects[id].work_ram => {
                    memory.work_ram[usize::from(bank)].insert(item, usage.size);
                }
                _ => variables.push((item, usage)),
            }
        }
        memory.place_variables(context, variables);
        memory.keep_nil_free(&Effects::of(program, context.graph));
        let object = |(item, padding)| if let Item::Object(id) = item { Some((id, padding)) } else { None };
        memory.rom = rom
            .into_values()
            .flat_map(|bank| pack(program, bank, context.padding_price))
            .map(|(item, _, padding)| (item, padding))
            .filter_map(object)
            .collect();
        memory
    }

    /// The zero page may start at the address zero, so it starts with something that no pointer can reach.
    fn keep_nil_free(&mut self, effects: &Effects) {
        let is_addressed = |item: &Item| match *item {
            Item::Object(id) => effects.is_addressed(id),
            Item::Locals => self.locals.keys().any(|&id| effects.is_addressed(id)),
            _ => false,
        };
        match self.zero_page.keys().position(|item| !is_addressed(item)) {
            Some(position) => self.zero_page.move_index(position, 0),
            None if self.zero_page.is_empty() => {}
            None => _ = self.zero_page.shift_insert(0, Item::Nil, 1),
        }
    }

    fn place_variables(&mut self, context: &Allocation, mut variables: Vec<(Item, Usage)>) {
        let object = |item| if let Item::Object(id) = item { Some(&context.program.objects[id]) } else { None };
        let must = |item| match item {
            Item::Slot(slot) => matches!(slot.pool, Pool::Pointer | Pool::FarPointer),
            _ => item == Item::Arguments || object(item).is_some_and(|object| object.zero_page),
        };
        // Assembly that imports a variable expects it where the declaration says.
        let may = |item| object(item).is_none_or(|object| object.export.is_none() && !object.aligned);
        let total: u32 = variables.iter().map(|(_, usage)| usage.size).sum();
        // Where RAM is short the zero page must be filled, so large things go first.
        let ram = context.free.ram + context.cartridge_ram;
        let is_tight = total.saturating_sub(context.free.zero_page / 2) > ram;
        let merit = |&(item, usage): &(Item, Usage)| match usage {
            _ if must(item) => f32::INFINITY,
            Usage { size, .. } if is_tight && size > 16 => 1e12 * size as f32,
            Usage { lead: 1.., indexed, .. } => -indexed,
            Usage { direct, size, .. } => direct / size as f32,
        };
        variables.sort_by(|one, other| merit(other).total_cmp(&merit(one)));
        let (mut used, mut left) = (0, total);
        variables.retain(|entry @ &(item, usage)| {
            let is_wanted = may(item) && (merit(entry) > 0.0 || left > ram);
            let goes = must(item) || is_wanted && used + usage.size <= context.free.zero_page;
            if goes {
                (used, left) = (used + usage.size, left - usage.size);
                self.zero_page.insert(item, usage.size);
            }
            !goes
        });
        let (mut room, mut moved) = (context.cartridge_ram, Vec::new());
        if left > context.free.ram && room > 0 {
            variables.sort_by_key(|(_, usage)| std::cmp::Reverse(usage.size));
            moved.extend(variables.extract_if(.., |(_, usage)| {
                let goes = left > context.free.ram && usage.size <= room;
                if goes {
                    (left, room) = (left - usage.size, room - usage.size);
                }
                goes
            }));
        }
        [self.ram, self.cartridge_ram] = [variables, moved].map(|items| {
            pack(context.program, items, f32::INFINITY).into_iter().map(|(item, size, _)| (item, size)).collect()
        });
    }
}

pub struct Allocation<'a> {
    pub program: &'a Program,
    pub graph: &'a CallGraph,
    pub routines: &'a IndexMap<FunctionId, Routine>,
    pub frames: &'a Frames,
    pub free: super::Budget,
    pub cartridge_ram: u32,
    pub argument_bytes: u32,
    pub byte_price: f32,
    /// The cycles that a byte of padding in ROM must save.
    pub padding_price: f32,
}

impl Allocation<'_> {
    /// What no instruction names.
    fn also_needed(&self) -> IndexSet<Item> {
        let exported =
            self.program.objects.iter().filter(|(_, object)| object.export.is_some()).map(|(id, _)| Item::Object(id));
        let mut items: IndexSet<_> = exported.chain((self.argument_bytes > 0).then_some(Item::Arguments)).collect();
        for (_, op) in self.graph.bottom_up().flat_map(|id| instructions(&self.program.functions[id])) {
            if let Op::Asm(pieces) = op {
                items.extend(
                    pieces.iter().filter_map(|piece| {
                        if let AsmPiece::Object(id) = piece { Some(Item::Object(*id)) } else { None }
                    }),
                );
            }
        }
        items
    }
}

/// Orders items from a page boundary: each with its size, and the padding ahead of it.
fn pack(program: &Program, mut items: Vec<(Item, Usage)>, padding_price: f32) -> Vec<(Item, u32, u32)> {
    let is_aligned = |item| matches!(item, Item::Object(id) if program.objects[id].aligned);
    let priority = |&(item, usage): &(Item, Usage)| match usage.size {
        _ if is_aligned(item) => f32::INFINITY,
        PAGE => usage.indexed * 1e6,
        _ => usage.indexed,
    };
    items.sort_by(|one, other| priority(one).total_cmp(&priority(other)));
    let (mut packed, mut at) = (Vec::new(), 0);
    while let Some(&(first, busiest)) = items.last() {
        let padding = |usage: &Usage| match usage.lead + usage.size {
            span if span > PAGE || usage.indexed == 0.0 => 0,
            _ if at % PAGE < usage.lead => usage.lead - at % PAGE,
            _ if at % PAGE + usage.size > PAGE => PAGE - at % PAGE + usage.lead,
            _ => 0,
        };
        let fitting = items
            .iter()
            .rev()
            .take(LOOKAHEAD)
            .position(|(_, usage)| padding(usage) == 0 && usage.size <= padding(&busiest).max(1) + 16);
        let (position, padding) = match fitting {
            _ if is_aligned(first) => (items.len() - 1, at.next_multiple_of(PAGE) - at),
            _ if padding(&busiest) == 0 => (items.len() - 1, 0),
            Some(from_end) => (items.len() - 1 - from_end, 0),
            None if busiest.indexed / 2.0 > padding_price * padding(&busiest) as f32 => {
                (items.len() - 1, padding(&busiest))
            }
            None => (0, 0),
        };
        let (item, usage) = items.remove(position);
        packed.push((item, usage.size, padding));
        at += padding + usage.size;
    }
    packed
}

/// Puts a routine's locals after those of every routine that can be active with it.
fn overlay_locals(program: &Program, graph: &CallGraph) -> IndexMap<ObjectId, u32> {
    let mut owners = IndexMap::<ObjectId, Option<FunctionId>>::new();
    for id in graph.bottom_up() {
        for (_, op) in instructions(&program.functions[id]) {
            let named = if let Op::Asm(pieces) = op { &pieces[..] } else { &[] };
            let named = named
                .iter()
                .filter_map(|piece| if let AsmPiece::Object(object) = piece { Some(*object) } else { None });
            for object in named.chain(op.place().and_then(object_of)) {
                let data = &program.objects[object];
                if data.storage == Storage::Local && !data.on_stack && !data.zero_page {
                    owners
                        .entry(object)
                        .and_modify(|owner| *owner = owner.filter(|&owner| owner == id))
                        .or_insert(Some(id));
                }
            }
        }
    }
    let mut owned = FxHashMap::<FunctionId, Vec<ObjectId>>::default();
    owners
        .into_iter()
        .filter_map(|(object, owner)| Some((object, owner?)))
        .for_each(|(object, id)| owned.entry(id).or_default().push(object));
    let (mut offsets, mut end) = (IndexMap::new(), 0);
    let mut start = SecondaryMap::<FunctionId, u32>::new();
    let called_by_assembly = graph
        .bottom_up()
        .rev()
        .filter(|&id| matches!(program.functions[id].linkage, crate::ir::Linkage::Public { symbol: None, .. }));
    let entries = roots(program).chain(called_by_assembly).filter(|_| !owned.is_empty());
    let trees: Vec<_> = entries.map(|root| (root, CallGraph::from(program, [root]))).collect();
    // Any root may start while another is active, so a routine that two of them reach overlays nothing.
    let mut is_reached = SecondaryMap::<FunctionId, bool>::new();
    for id in trees.iter().flat_map(|(_, reached)| reached.bottom_up()) {
        if std::mem::replace(&mut is_reached[id], true) {
            owned.remove(&id);
        }
    }
    for (root, reached) in trees {
        start[root] = end;
        for group in reached.groups.iter().rev() {
            let mut at = group.iter().map(|&id| start[id]).max().unwrap_or(0);
            for &object in group.iter().filter_map(|id| owned.get(id)).flatten() {
                offsets.insert(object, at);
                at += program.objects[object].size;
            }
            end = end.max(at);
            for &callee in group.iter().flat_map(|&id| &reached.callees[id]).filter(|callee| !group.contains(callee)) {
                start[callee] = start[callee].max(at);
            }
        }
    }
    offsets
}
