//! Runs a program, before or after any pass.
//!
//! A pointer is a number: an absolute address in its low 16 bits, or an offset there from the start of a region,
//! whose number stands above. So an access outside its object is caught.

use super::*;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

/// Deeper than any hardware stack.
const MAX_DEPTH: usize = 256;
const ADDRESS_SPACE: usize = 0x10000;
/// Above any number that a program may compare or store.
const REGION_SHIFT: u32 = 80;
/// Where the regions whose address is observed are laid, above the console's RAM and work RAM.
const FIRST_OBSERVED: usize = 0x8000;

/// Why a run ended without returning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The hook asked for it.
    Halted,
    StepLimit,
    TooDeep,
    OutOfBounds,
    /// A write to ROM.
    ReadOnly,
    /// A value that is stored, passed or returned does not fit its type.
    Misfit,
    Unreachable,
    Assembly,
    /// The program asked for addresses as numbers, for more bytes than there are.
    NoAddress,
}

/// Receives the calls of external functions: the symbol and the arguments.
pub type Hook<'a> = dyn FnMut(&str, &[Int]) -> Result<Int, Stop> + 'a;

/// The bytes of an object, or of one activation of a local object.
struct Region {
    object: ObjectId,
    bytes: Vec<u8>,
    /// The region of each pointer among the bytes, by the place of its low byte.
    pointers: FxHashMap<usize, usize>,
    address: Option<usize>,
}

pub struct Interpreter<'a> {
    program: &'a Program,
    /// The instructions that may still run.
    pub steps: u64,
    /// The memory that `Storage::Absolute` objects lie in.
    pub absolute: Vec<u8>,
    /// Region 0 stands for `absolute`.
    regions: Vec<Region>,
    /// The region of each object, in each activation of its function. Made on first use.
    homes: SecondaryMap<ObjectId, Vec<usize>>,
    activations: SecondaryMap<FunctionId, usize>,
    /// The regions that have an address, in its order.
    observed: Vec<usize>,
    values: Vec<Int>,
    depth: usize,
}

/// One activation.
#[derive(Clone, Copy)]
struct Frame<'a> {
    function: &'a Function,
    activation: usize,
    /// Where its values start.
    base: usize,
}

fn pointer(region: usize, offset: Int) -> Int {
    (region as Int) << REGION_SHIFT | offset & 0xFFFF
}

fn region_of(pointer: Int) -> usize {
    (pointer >> REGION_SHIFT) as usize
}

fn fitting(value: Int, ty: Type) -> Result<Int, Stop> {
    if ty == Type::Pointer || ty.range().contains(value) { Ok(value) } else { Err(Stop::Misfit) }
}

impl<'a> Interpreter<'a> {
    /// RAM starts as zero.
    pub fn new(program: &'a Program, steps: u64) -> Self {
        let nowhere =
            Region { object: ObjectId(0), bytes: Vec::new(), pointers: FxHashMap::default(), address: Some(0) };
        let (homes, activations, observed, values) = Default::default();
        let absolute = vec![0; ADDRESS_SPACE];
        Self { program, steps, absolute, regions: vec![nowhere], homes, activations, observed, values, depth: 0 }
    }

    /// Runs the main function, which ends only in a `Stop`.
    pub fn run(&mut self, hook: &mut Hook) -> Stop {
        let main = self.program.functions.iter().find(|function| matches!(function.1.linkage, Linkage::Main { .. }));
        main.and_then(|main| self.call(main.0, &[], hook).err()).unwrap_or(Stop::Unreachable)
    }

    /// Calls one function. A procedure gives 0.
    pub fn call(&mut self, id: FunctionId, arguments: &[Int], hook: &mut Hook) -> Result<Int, Stop> {
        let function = &self.program.functions[id];
        if let Linkage::External { symbol, .. } = &function.linkage {
            return hook(symbol, arguments).map(|result| function.result.map_or(0, |ty| ty.wrap(result)));
        } else if self.depth == MAX_DEPTH {
            return Err(Stop::TooDeep);
        }
        let frame = Frame { function, activation: self.activations[id], base: self.values.len() };
        self.values.resize(frame.base + function.insts.len(), 0);
        (self.depth, self.activations[id]) = (self.depth + 1, frame.activation + 1);
        let result = self.blocks(frame, arguments, hook);
        (self.depth, self.activations[id]) = (self.depth - 1, frame.activation);
        self.values.truncate(frame.base);
        result
    }

    pub fn read(&mut self, object: ObjectId, offset: u32, ty: Type) -> Result<Int, Stop> {
        let (region, start) = self.home(object, 0);
        self.load(region, start + Int::from(offset), ty)
    }

    pub fn write(&mut self, object: ObjectId, offset: u32, ty: Type, value: Int) -> Result<(), Stop> {
        let (region, start) = self.home(object, 0);
        self.store(region, start + Int::from(offset), ty, value)
    }

    fn get(&self, frame: Frame, value: Value) -> Int {
        frame.function.as_constant(value).unwrap_or_else(|| self.values[frame.base + value.as_u32() as usize])
    }

    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps = self.steps.checked_sub(steps as u64).ok_or(Stop::StepLimit)?;
        Ok(())
    }

    fn blocks(&mut self, frame: Frame<'a>, arguments: &[Int], hook: &mut Hook) -> Result<Int, Stop> {
        let (function, mut block) = (frame.function, Function::ENTRY);
        let mut arguments = smallvec::SmallVec::<[Int; 4]>::from_slice(arguments);
        loop {
            let data = &function.blocks[block];
            self.spend(data.insts.len() + 1)?;
            for (&param, argument) in data.params.iter().zip(arguments.drain(..)) {
                let Op::Param(ty, _) = function[param] else { return Err(Stop::Misfit) };
                self.values[frame.base + param.as_u32() as usize] = fitting(argument, ty)?;
            }
            for &value in &data.insts {
                self.values[frame.base + value.as_u32() as usize] = self.op(frame, &function[value], hook)?;
            }
            block = match &data.terminator {
                Terminator::Jump(target, values) => {
                    arguments.extend(values.iter().map(|&value| self.get(frame, value)));
                    *target
                }
                Terminator::Branch(value, yes, no) => *if self.get(frame, *value) != 0 { yes } else { no },
                Terminator::Switch(value, cases, default) => {
                    let value = self.get(frame, *value);
                    cases.iter().find(|case| case.0.contains(value)).map_or(*default, |case| case.1)
                }
                Terminator::Return(value) => {
                    return value.zip(function.result).map_or(Ok(0), |(value, ty)| fitting(self.get(frame, value), ty));
                }
                Terminator::Unreachable => return Err(Stop::Unreachable),
            };
        }
    }

    fn op(&mut self, frame: Frame, op: &Op, hook: &mut Hook) -> Result<Int, Stop> {
        match op {
            Op::Const(number) => Ok(*number),
            Op::Param(..) => Err(Stop::Misfit),
            Op::Binary(op @ (BinOp::Eq | BinOp::Ne), left, right) => {
                Ok(op.eval(self.as_observed(self.get(frame, *left)), self.as_observed(self.get(frame, *right))))
            }
            Op::Binary(op, left, right) => Ok(op.eval(self.get(frame, *left), self.get(frame, *right))),
            Op::Wrap(Type::Pointer, value) => Ok(self.get(frame, *value)),
            Op::Wrap(ty, value) => Ok(ty.wrap(self.get(frame, *value))),
            Op::Load(ty, place) => self.locate(frame, place).and_then(|(region, at)| self.load(region, at, *ty)),
            Op::Store(ty, place, value) => {
                let (region, at) = self.locate(frame, place)?;
                self.store(region, at, *ty, self.get(frame, *value)).and(Ok(0))
            }
            Op::Address(place) => self.locate(frame, place).map(|(region, at)| pointer(region, at)),
            Op::Expose(value) => self.expose(self.get(frame, *value)),
            Op::Call(callee, arguments) => {
                let arguments: smallvec::SmallVec<[Int; 4]> =
                    arguments.iter().map(|&value| self.get(frame, value)).collect();
                self.call(*callee, &arguments, hook)
            }
            Op::Bank(_) | Op::Asm(_) => Err(Stop::Assembly),
        }
    }

    /// A pointer into a region becomes a real address. `locate` leads such an address back to its region.
    fn expose(&mut self, value: Int) -> Result<Int, Stop> {
        let region = region_of(value);
        if !(1..self.regions.len()).contains(&region) {
            return Ok(value);
        }
        if self.regions[region].address.is_none() {
            let last = self.observed.last().map(|&last| &self.regions[last]);
            let address = last.map_or(FIRST_OBSERVED, |last| last.address.unwrap_or(0) + last.bytes.len() + 1);
            if address + self.regions[region].bytes.len() > ADDRESS_SPACE {
                return Err(Stop::NoAddress);
            }
            self.regions[region].address = Some(address);
            self.observed.push(region);
        }
        Ok(self.as_observed(value))
    }

    /// A pointer as its real address, if its region has one.
    fn as_observed(&self, value: Int) -> Int {
        let region = self.regions.get(region_of(value)).filter(|_| region_of(value) != 0);
        region.and_then(|region| region.address).map_or(value, |address| (address as Int + value) & 0xFFFF)
    }

    /// The region of an object, and the object's offset in it.
    fn home(&mut self, id: ObjectId, activation: usize) -> (usize, Int) {
        let object = &self.program.objects[id];
        let activation = match object.storage {
            Storage::Absolute(address) => return (0, address.into()),
            Storage::Local => activation,
            _ => 0,
        };
        while self.homes[id].len() <= activation {
            let bytes = object.rom().map_or_else(|| vec![0; object.size as usize], |data| data.bytes.clone());
            self.homes[id].push(self.regions.len());
            self.regions.push(Region { object: id, bytes, pointers: FxHashMap::default(), address: None });
        }
        (self.homes[id][activation], 0)
    }

    fn locate(&mut self, frame: Frame, place: &Place) -> Result<(usize, Int), Stop> {
        let (region, start) = match place.base {
            Base::Object(object) => self.home(object, frame.activation),
            Base::Pointer(value) | Base::Within(_, value) => {
                let value = self.get(frame, value);
                let lies_before = |&region: &usize| self.regions[region].address.is_some_and(|at| at as Int <= value);
                match self.observed[..self.observed.partition_point(lies_before)].last() {
                    Some(&region) if region_of(value) == 0 => {
                        (region, value - self.regions[region].address.unwrap_or(0) as Int)
                    }
                    _ => (region_of(value), value & 0xFFFF),
                }
            }
        };
        let indexed = place.indexes.iter().map(|index| self.get(frame, index.value).wrapping_mul(index.stride.into()));
        let at = indexed.fold(start + Int::from(place.offset), Int::wrapping_add);
        // A pointer may lie ahead of its region, for a later offset to bring it back.
        let at = if start > 0x7FFF && region != 0 { at & 0xFFFF } else { at };
        if region < self.regions.len() { Ok((region, at)) } else { Err(Stop::OutOfBounds) }
    }

    /// The first byte of a scalar and the distance to each next, if all lie within the region.
    fn extent(&self, region: usize, at: Int, ty: Type) -> Result<(usize, usize), Stop> {
        let Region { object, bytes, .. } = &self.regions[region];
        let (size, stride) =
            if region == 0 { (ADDRESS_SPACE, 1) } else { (bytes.len(), self.program.objects[*object].byte_stride) };
        let is_inside = at >= 0 && at < size as Int - Int::from((ty.bytes() - 1) * stride);
        if is_inside { Ok((at as usize, stride as usize)) } else { Err(Stop::OutOfBounds) }
    }

    fn load(&mut self, region: usize, at: Int, ty: Type) -> Result<Int, Stop> {
        let (first, stride) = self.extent(region, at, ty)?;
        if ty == Type::Pointer {
            return Ok(self.stored_pointer(region, first, stride));
        }
        let mut value = 0;
        for at in (0..ty.bytes() as usize).rev().map(|byte| first + byte * stride) {
            // A byte of a pointer is a byte of its real address.
            let starts = [(Some(at), 0), (at.checked_sub(stride), 8)].into_iter();
            let holder = starts
                .filter_map(|(start, shift)| Some((start?, shift)))
                .find(|found| self.holds_pointer(region, found.0));
            let byte = match holder {
                Some((start, shift)) => {
                    let pointer = self.stored_pointer(region, start, stride);
                    self.expose(pointer)? >> shift & 0xFF
                }
                None => self.bytes(region)[at].into(),
            };
            value = value << 8 | byte;
        }
        Ok(ty.wrap(value))
    }

    fn bytes(&self, region: usize) -> &[u8] {
        if region == 0 { &self.absolute } else { &self.regions[region].bytes }
    }

    fn relocation(&self, region: usize, at: usize) -> Option<&'a Relocation> {
        let data = (region != 0).then(|| self.program.objects[self.regions[region].object].rom())??;
        data.pointers.iter().find(|pointer| pointer.at as usize == at)
    }

    fn holds_pointer(&self, region: usize, at: usize) -> bool {
        self.regions[region].pointers.contains_key(&at) || self.relocation(region, at).is_some()
    }

    fn stored_pointer(&mut self, region: usize, at: usize, stride: usize) -> Int {
        if let Some(relocation) = self.relocation(region, at) {
            let (target, start) = self.home(relocation.target, 0);
            return pointer(target, start + Int::from(relocation.offset));
        }
        let offset = u16::from_le_bytes([at, at + stride].map(|at| self.bytes(region).get(at).copied().unwrap_or(0)));
        pointer(self.regions[region].pointers.get(&at).copied().unwrap_or(0), offset.into())
    }

    fn store(&mut self, region: usize, at: Int, ty: Type, value: Int) -> Result<(), Stop> {
        let ((first, stride), value) = (self.extent(region, at, ty)?, fitting(value, ty)?);
        let target = &mut self.regions[region];
        if region != 0 && self.program.objects[target.object].rom().is_some() {
            return Err(Stop::ReadOnly);
        }
        if ty == Type::Pointer {
            target.pointers.insert(first, region_of(value));
        } else if !target.pointers.is_empty() {
            target.pointers.remove(&first);
        }
        let bytes = if region == 0 { &mut self.absolute } else { &mut target.bytes };
        (0..ty.bytes() as usize).for_each(|byte| bytes[first + byte * stride] = (value >> (8 * byte)) as u8);
        Ok(())
    }
}
