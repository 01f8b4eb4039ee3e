//! Checks the invariants of the IR, in the blocks that can be reached:
//!
//! - Each value stands in one place, which dominates its uses, and what is used yields a value.
//! - Jumps, calls and returns carry as many values as their targets take; branches lead to blocks without parameters.
//! - Nothing jumps to the entry, and the ranges of a switch are sorted and disjoint.
//! - A constant that is stored, passed or returned fits its type. The interpreter checks the other values.
//! - A local object is used by one function, and what assembly names has a fixed form.

use super::*;
use cranelift_entity::SecondaryMap;

/// Names the first fault.
pub fn verify(program: &Program) -> Result<(), String> {
    let mut owners = SecondaryMap::new();
    for (id, function) in &program.functions {
        let mut verifier = Verifier { program, id, function, owners: &mut owners };
        verifier.function().map_err(|fault| format!("{id} {}: {fault}", function.name))?;
    }
    for (id, object) in &program.objects {
        let is_sound = |p: &Relocation| program.objects.is_valid(p.target) && p.at < object.size;
        let holds = object
            .rom()
            .is_none_or(|data| data.bytes.len() == object.size as usize && data.pointers.iter().all(is_sound));
        require(holds, || format!("{id} {}: its data does not match it", object.name))?;
    }
    Ok(())
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

struct Verifier<'a> {
    program: &'a Program,
    id: FunctionId,
    function: &'a Function,
    owners: &'a mut SecondaryMap<ObjectId, Option<FunctionId>>,
}

impl Verifier<'_> {
    fn function(&mut self) -> Result<(), String> {
        let (function, cfg) = (self.function, Cfg::of(self.function));
        let mut homes = SecondaryMap::<Value, Option<(Block, usize)>>::new();
        for (block, data) in cfg.order.iter().map(|&block| (block, &function.blocks[block])) {
            for (position, &value) in data.params.iter().chain(&data.insts).enumerate() {
                require(homes[value].replace((block, position)).is_none(), || format!("{value} stands twice"))?;
                let is_placed = matches!(function[value], Op::Param(..)) == (position < data.params.len());
                require(is_placed && function.as_constant(value).is_none(), || format!("{value} is out of place"))?;
            }
        }
        for &block in &cfg.order {
            let data = &function.blocks[block];
            let uses =
                data.insts.iter().map(|&value| function[value].operands()).chain([data.terminator.operands().into()]);
            for (position, operand) in
                (data.params.len()..).zip(uses).flat_map(|(at, used)| used.into_iter().map(move |v| (at, v)))
            {
                let dominates =
                    |(home, earlier)| if home == block { earlier < position } else { cfg.dominates(home, block) };
                let is_ready = function.as_constant(operand).is_some() || homes[operand].is_some_and(dominates);
                require(is_ready, || format!("{operand} does not dominate its use in {block}"))?;
                require(self.yields(operand), || format!("{operand} yields no value, but {block} uses it"))?;
            }
            data.insts
                .iter()
                .try_for_each(|&value| self.op(&function[value]).map_err(|fault| format!("{value}: {fault}")))?;
            self.terminator(&data.terminator).map_err(|fault| format!("{block}: {fault}"))?;
        }
        Ok(())
    }

    fn yields(&self, value: Value) -> bool {
        match self.function[value] {
            Op::Store(..) | Op::Asm(_) => false,
            Op::Call(callee, _) => self.program.functions.get(callee).is_some_and(|callee| callee.result.is_some()),
            _ => true,
        }
    }

    fn fits(&self, value: Value, ty: Type) -> Result<(), String> {
        let misfit = self.function.as_constant(value).filter(|&number| !ty.range().contains(number));
        misfit.map_or(Ok(()), |number| Err(format!("{number} does not fit {ty}")))
    }

    fn arguments(&self, arguments: &[Value], receiver: &Function, params: &[Value]) -> Result<(), String> {
        require(arguments.len() == params.len(), || {
            format!("{} values for {} parameters", arguments.len(), params.len())
        })?;
        arguments.iter().zip(params).try_for_each(|(&argument, &param)| match receiver[param] {
            Op::Param(ty, _) => self.fits(argument, ty),
            _ => Err(format!("{param} is no parameter")),
        })
    }

    fn object(&mut self, id: ObjectId) -> Result<&Object, String> {
        let object = self.program.objects.get(id).ok_or_else(|| format!("{id} does not exist"))?;
        let is_own = object.storage != Storage::Local || *self.owners[id].get_or_insert(self.id) == self.id;
        require(is_own, || format!("{id} is local to another function")).and(Ok(object))
    }

    fn callee(&self, id: FunctionId) -> Result<&Function, String> {
        self.program.functions.get(id).ok_or_else(|| format!("{id} does not exist"))
    }

    fn op(&mut self, op: &Op) -> Result<(), String> {
        if let Some(&Place { base: Base::Object(object), .. }) = op.place() {
            self.object(object)?;
        }
        match op {
            Op::Store(ty, _, value) => self.fits(*value, *ty),
            Op::Call(callee, arguments) => {
                self.callee(*callee).and_then(|to| self.arguments(arguments, to, to.params()))
            }
            Op::Asm(pieces) => pieces.iter().try_for_each(|piece| {
                let is_fixed = match *piece {
                    AsmPiece::Text(_) => true,
                    AsmPiece::Object(id) => self.object(id).map(|object| object.volatile || object.rom().is_some())?,
                    AsmPiece::Function(id) => self.callee(id)?.linkage != Linkage::Private,
                };
                require(is_fixed, || format!("assembly names {piece:?}, which the optimiser may change"))
            }),
            _ => Ok(()),
        }
    }

    fn terminator(&self, terminator: &Terminator) -> Result<(), String> {
        let (function, targets) = (self.function, terminator.successors());
        require(!targets.contains(&Function::ENTRY), || "it leads to the entry".to_owned())?;
        match (terminator, function.result) {
            (Terminator::Jump(target, arguments), _) => {
                self.arguments(arguments, function, &function.blocks[*target].params)
            }
            (Terminator::Return(Some(value)), Some(ty)) => self.fits(*value, ty),
            (Terminator::Return(Some(_)), None) | (Terminator::Return(None), Some(_)) => {
                Err("it returns the wrong thing".to_owned())
            }
            (Terminator::Switch(_, cases, _), _) if !cases.is_sorted_by(|a, b| a.0.high < b.0.low) => {
                Err("its ranges overlap".to_owned())
            }
            _ => targets.iter().try_for_each(|&target| self.arguments(&[], function, &function.blocks[target].params)),
        }
    }
}
