//! From the typed tree to the IR, in the plainest way: every variable is an object, and every use a load or a store.

mod expressions;
mod memory;
mod objects;
mod statements;

use super::*;
use crate::diag::Sources;
use crate::sema::Tree;
use crate::sema::tree::{self, AliasId, Body, Callee, Library, RoutineId, SharedId, VariableId};
use crate::sema::types::TypeId;
use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

/// Lowers a program that has no errors.
///
/// A unit as the root gives a public `<Unit>_init` in place of the main function. Where `NesRuntime` has not been
/// checked, its routine `foo` is the external function `nes_foo`.
pub fn lower(tree: &Tree, sources: &Sources) -> Program {
    crate::syntax::with_deep_stack(|| {
        let library = sources.iter().filter(|file| file.1.embedded);
        let mut whole = Whole {
            tree,
            sources,
            program: Program {
                objects: objects::objects(tree),
                library: library.map(|file| file.0).collect(),
                ..Program::default()
            },
            functions: FxHashMap::default(),
            pending: Vec::new(),
            captured: SecondaryMap::new(),
        };
        for (id, variable) in tree.variables.iter().filter(|variable| variable.1.captured) {
            variable.owner().into_iter().for_each(|owner| whole.captured[owner].push(id));
        }
        for (id, routine) in &tree.routines {
            if matches!(routine.body, Body::Statements(_)) {
                whole.function_of(id);
            }
        }
        whole.main();
        while let Some(routine) = whole.pending.pop() {
            whole.routine(routine);
        }
        whole.program
    })
}

struct Whole<'a> {
    tree: &'a Tree,
    sources: &'a Sources,
    program: Program,
    functions: FxHashMap<Callee, FunctionId>,
    /// The routines that have a function but no code yet.
    pending: Vec<RoutineId>,
    /// The variables of each routine that the routines nested in it use.
    captured: SecondaryMap<RoutineId, Vec<VariableId>>,
}

/// Builds one function.
struct Builder<'a, 'b> {
    whole: &'b mut Whole<'a>,
    tree: &'a Tree,
    function: Function,
    block: Block,
    span: Span,
    exit: Block,
    /// Where `break` and `continue` lead.
    loops: Vec<(Block, Block)>,
    shared: FxHashMap<SharedId, Value>,
    aliases: FxHashMap<AliasId, Place>,
    /// The addresses of the enclosing routines' variables.
    outer: FxHashMap<VariableId, Value>,
}

/// The variables keep their numbers as objects.
fn object_of(variable: VariableId) -> ObjectId {
    ObjectId::new(variable.index())
}

fn scalar(tree: &Tree, ty: TypeId) -> Type {
    match tree.types.is_pointer(ty) {
        true => Type::Pointer,
        false => Type::Int { bytes: tree.types[ty].size as u8, signed: tree.types[ty].signed },
    }
}

/// What a variable's object holds, if that is a scalar.
fn held(tree: &Tree, variable: VariableId) -> Type {
    if tree.variables[variable].by_reference { Type::Pointer } else { scalar(tree, tree.variables[variable].ty) }
}

impl<'a> Whole<'a> {
    /// The variables of the enclosing routines whose addresses a nested routine receives, after its arguments.
    fn captures(&self, routine: RoutineId) -> Vec<VariableId> {
        let parent = |&routine: &RoutineId| self.tree.routines[routine].parent;
        let is_external = self.tree.routines[routine].directives.external.is_some();
        let ancestors = std::iter::successors(parent(&routine).filter(|_| !is_external), parent);
        ancestors.flat_map(|ancestor| self.captured[ancestor].iter().copied()).collect()
    }

    fn function_of(&mut self, id: RoutineId) -> FunctionId {
        if let Some(&known) = self.functions.get(&Callee::Routine(id)) {
            return known;
        }
        let (tree, routine) = (self.tree, &self.tree.routines[id]);
        let choice = matches!(routine.body, Body::Dispatch(_)).then_some(Type::BYTE);
        let inputs = choice.into_iter().chain(tree.inputs(id).map(|input| held(tree, input)));
        let params: Vec<_> = inputs.chain(self.captures(id).into_iter().map(|_| Type::Pointer)).collect();
        let result = routine.result.filter(|&result| !tree.variables[result].by_reference);
        let mut function = Function::new(&routine.name, routine.span, &params, result.map(|result| held(tree, result)));
        let tree::Directives { external, public, cdecl, inline, noinline, interrupt, .. } = routine.directives.clone();
        function.interrupt = interrupt;
        function.hot = routine.directives.hot;
        function.waits = if routine.directives.waits { Waits::OneFrame } else { Waits::Never };
        function.bank = routine.directives.bank;
        function.inlining = if inline {
            Inlining::Always
        } else if noinline {
            Inlining::Never
        } else {
            Inlining::Auto
        };
        self.pending.extend(external.is_none().then_some(id));
        function.linkage = match external {
            Some(symbol) => Linkage::External { symbol, cdecl },
            None if public.is_some() || routine.named_by_assembly => Linkage::Public { symbol: public, cdecl },
            None => Linkage::Private,
        };
        *self.functions.entry(Callee::Routine(id)).or_insert(self.program.functions.push(function))
    }

    /// `params` and `result` describe a routine of the runtime if that is missing.
    fn callee(&mut self, callee: Callee, params: &[Type], result: Option<Type>, span: Span) -> FunctionId {
        let name = match callee {
            Callee::Routine(routine) => return self.function_of(routine),
            Callee::Library(..) if let Some(routine) = self.tree.resolve(callee) => return self.function_of(routine),
            Callee::Library(_, name) => name,
        };
        *self.functions.entry(callee).or_insert_with(|| {
            let mut function = Function::new(name, span, params, result);
            function.linkage = Linkage::External { symbol: format!("nes_{name}"), cdecl: false };
            self.program.functions.push(function)
        })
    }

    fn builder<'b>(&'b mut self, mut function: Function) -> Builder<'a, 'b> {
        let (span, tree) = (function.span, self.tree);
        let exit = function.add_block(span);
        let (loops, shared, aliases, outer) = Default::default();
        Builder { whole: self, tree, function, block: Function::ENTRY, span, exit, loops, shared, aliases, outer }
    }

    fn main(&mut self) {
        let tree = self.tree;
        let Some(root) = tree.modules.last() else { return };
        let mut builder = self.builder(Function::new(&root.name, tree.routines[root.body].span, &[], None));
        tree.modules.iter().for_each(|module| builder.statements(&module.initial_values));
        for module in &tree.modules {
            if let Body::Module(statements) = &tree.routines[module.body].body
                && !statements.is_empty()
            {
                builder.statements(statements);
                builder.fall_into(builder.exit);
                builder.exit = builder.new_block();
            }
        }
        builder.fall_into(builder.exit);
        builder.function.linkage = if root.is_unit {
            builder.terminate(Terminator::Return(None));
            Linkage::Public { symbol: Some(format!("{}_init", root.name)), cdecl: false }
        } else {
            builder.call_runtime("main_loop", &[]);
            Linkage::Main { symbol: "nespc_main".to_owned() }
        };
        let function = builder.function;
        self.program.functions.push(function);
    }

    fn routine(&mut self, id: RoutineId) {
        let function = self.function_of(id);
        let mut builder = self.builder(self.program.functions[function].clone());
        match &builder.tree.routines[id].body {
            Body::Dispatch(targets) => builder.dispatch(targets),
            Body::Statements(body) => builder.routine(id, body),
            Body::Absent | Body::Module(_) => {}
        }
        self.program.functions[function] = builder.function;
    }
}

impl Builder<'_, '_> {
    fn routine(&mut self, id: RoutineId, body: &[tree::Statement]) {
        let (tree, routine) = (self.tree, &self.tree.routines[id]);
        let mut params = self.function.params().to_vec().into_iter();
        for (input, param) in tree.inputs(id).zip(params.by_ref()) {
            self.emit(Op::Store(held(tree, input), Place::object(object_of(input), 0), param));
        }
        self.outer = self.whole.captures(id).into_iter().zip(params).collect();
        if routine.checks_stack {
            let position = self.position();
            self.call_runtime("check_stack", &position);
        }
        for (.., copy) in routine.copies.iter().filter(|copy| tree.variables[copy.0].same_as.is_none()) {
            self.statements(std::slice::from_ref(copy));
        }
        self.statements(body);
        self.fall_into(self.exit);
        let result = routine.result.zip(self.function.result);
        let result = result.map(|(result, ty)| self.emit(Op::Load(ty, Place::object(object_of(result), 0))));
        self.terminate(Terminator::Return(result));
    }

    /// A call of `nil` does nothing, and gives zero.
    fn dispatch(&mut self, targets: &[RoutineId]) {
        let params = self.function.params().to_vec();
        let cases: Vec<_> =
            (1..=targets.len() as Int).map(|number| (Range::new(number, number), self.new_block())).collect();
        self.terminate(Terminator::Switch(params[0], cases.clone(), self.exit));
        for (&target, (_, block)) in targets.iter().zip(cases) {
            self.block = block;
            let callee = self.whole.function_of(target);
            let result = self.emit(Op::Call(callee, params[1..].into()));
            self.terminate(Terminator::Return(self.function.result.and(Some(result))));
        }
        self.block = self.exit;
        let zero = self.function.result.map(|_| self.constant(0));
        self.terminate(Terminator::Return(zero));
    }

    fn emit(&mut self, op: Op) -> Value {
        self.function.append(self.block, op, self.span)
    }

    fn constant(&mut self, number: impl Into<Int>) -> Value {
        self.function.constant(number.into())
    }

    fn new_block(&mut self) -> Block {
        self.function.add_block(self.span)
    }

    fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function.blocks[self.block];
        (block.terminator, block.span) = (terminator, self.span);
    }

    fn jump(&mut self, target: Block) {
        self.terminate(Terminator::Jump(target, Vec::new()));
    }

    /// Jumps to a block, and goes on there.
    fn fall_into(&mut self, target: Block) {
        self.jump(target);
        self.block = target;
    }

    /// Goes on if a value is not zero, and else leaves for `otherwise`.
    fn proceed_if(&mut self, condition: Value, otherwise: Block) {
        let next = self.new_block();
        self.terminate(Terminator::Branch(condition, next, otherwise));
        self.block = next;
    }

    fn temporary(&mut self, name: &str, ty: Type) -> Place {
        let mut object = Object::new(name, self.span, ty.bytes(), Storage::Local);
        object.fields.push(Field { name: String::new(), offset: 0, size: ty.bytes() });
        Place::object(self.whole.program.objects.push(object), 0)
    }

    /// The file's number and the line, as the runtime takes them.
    fn position(&self) -> [(Type, Int); 2] {
        let line = self.whole.sources[self.span.file].line_at(self.span.start);
        [(Type::BYTE, self.span.file.index().min(0xFF) as Int), (Type::WORD, line.min(0xFFFF) as Int)]
    }

    fn call_runtime(&mut self, name: &'static str, arguments: &[(Type, Int)]) {
        let params: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let callee = self.whole.callee(Callee::Library(Library::Runtime, name), &params, None, self.span);
        let arguments = arguments.iter().map(|argument| self.constant(argument.1)).collect();
        self.emit(Op::Call(callee, arguments));
    }

    /// A block that reports a failed check.
    fn failure(&mut self, failure: tree::Failure) -> Block {
        let (current, block, [file, line]) = (self.block, self.new_block(), self.position());
        self.block = block;
        self.call_runtime("check_failed", &[(Type::BYTE, failure as Int), file, line]);
        self.block = current;
        block
    }
}
