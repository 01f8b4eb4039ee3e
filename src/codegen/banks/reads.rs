//! Turns each load from a table in another bank into a call of a tiny routine beside that table.

use crate::ir::{Cfg, Function, Op, Program, Terminator, Type};
use crate::opt::calls::CallGraph;
use crate::opt::edit::rewrite;
use crate::opt::memory::object_of;
use rustc_hash::FxHashMap;

pub fn call_readers(program: &mut Program) {
    let mut readers = FxHashMap::default();
    for id in CallGraph::of(program).bottom_up() {
        let mut function = program.functions[id].clone();
        let (cfg, bank) = (Cfg::of(&function), function.bank);
        rewrite(&mut function, &cfg, |builder, _, value| {
            let mut load = builder.function[value].clone();
            let Op::Load(ty, ref place) = load else { return None };
            let table = &program.objects[object_of(place)?];
            table.bank.window().filter(|_| table.bank != bank)?;
            // A place now has at most a pointer and then a byte of index.
            let operands = load.operands();
            let is_index = |at: usize| at + place.indexes.len() >= operands.len();
            let types: Vec<_> =
                (0..operands.len()).map(|at| if is_index(at) { Type::BYTE } else { Type::WORD }).collect();
            let mut reader = Function::new(format!("read_{}", table.name), table.span, &types, Some(ty));
            let mut params = reader.params().iter();
            load.map_operands(|_| *params.next().expect("each operand has a parameter"));
            let reader = *readers.entry(load.clone()).or_insert_with(|| {
                let result = reader.append(Function::ENTRY, load, table.span);
                (reader.blocks[Function::ENTRY].terminator, reader.bank) =
                    (Terminator::Return(Some(result)), table.bank);
                program.functions.push(reader)
            });
            let arguments = types.into_iter().zip(operands).map(|(ty, operand)| builder.wrap(ty, operand)).collect();
            let call = &mut builder.function.insts[value];
            (call.op, call.known) = (Op::Call(reader, arguments), call.known.intersect(ty.range()));
            None
        });
        program.functions[id] = function;
    }
}
