//! Groups pointers and objects into classes, so that each pointer leads only to the objects of its class.

use super::calls::CallGraph;
use super::edit::instructions;
use crate::ir::{
    AsmPiece, Base, BinOp, Function, FunctionId, Linkage, Object, ObjectId, Op, Place, Program, Storage, Terminator,
    Type, Value,
};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    /// Whatever assembly or a cast can reach.
    Exposed,
    Object(ObjectId),
    Value(FunctionId, Value),
    Result(FunctionId),
}

pub type Class = usize;

#[derive(Default)]
pub struct PointsTo {
    nodes: FxHashMap<Node, Class>,
    parent: Vec<Class>,
    /// The class of the pointers that a class's objects hold.
    contents: Vec<Option<Class>>,
}

impl PointsTo {
    pub fn of(program: &Program, graph: &CallGraph) -> Self {
        Self::exposing(program, graph, |object| object.volatile)
    }

    /// For where addresses go, whatever the layout: being volatile exposes nothing.
    pub fn of_flows(program: &Program, graph: &CallGraph) -> Self {
        Self::exposing(program, graph, |object| matches!(object.storage, Storage::Absolute(_) | Storage::External(_)))
    }

    fn exposing(program: &Program, graph: &CallGraph, is_exposed: fn(&Object) -> bool) -> Self {
        let mut classes = Self::default();
        let exposed = classes.class(Node::Exposed);
        classes.contents[exposed] = Some(exposed);
        for (id, object) in &program.objects {
            if is_exposed(object) || object.export.is_some() {
                classes.unite(Node::Object(id), exposed);
            }
            for pointer in object.rom().iter().flat_map(|data| &data.pointers) {
                let held = classes.contents_of(Node::Object(id));
                classes.unite(Node::Object(pointer.target), held);
            }
        }
        graph.bottom_up().for_each(|id| classes.add_function(program, id));
        classes
    }

    /// The class of something that is a pointer or that a pointer can reach.
    pub fn find(&self, node: Node) -> Option<Class> {
        let mut class = *self.nodes.get(&node)?;
        while self.parent[class] != class {
            class = self.parent[class];
        }
        Some(class)
    }

    /// The class of the pointers that are held in an object, or in whatever a pointer leads to.
    pub fn held_in(&mut self, node: Node) -> Class {
        let held = self.contents_of(node);
        self.root(held)
    }

    fn add_function(&mut self, program: &Program, id: FunctionId) {
        let function = &program.functions[id];
        let node = |value| Node::Value(id, value);
        let base = |place: &Place| match place.base {
            Base::Object(object) | Base::Within(object, _) => Node::Object(object),
            Base::Pointer(pointer) => node(pointer),
        };
        let is_pointer = |function: &Function, value| match function[value] {
            Op::Param(ty, _) | Op::Load(ty, _) => ty == Type::Pointer,
            Op::Call(callee, _) => program.functions[callee].result == Some(Type::Pointer),
            Op::Address(_) | Op::Expose(_) => true,
            _ => false,
        };
        let flow = |classes: &mut Self, value: Value, into: Class| match function[value] {
            Op::Const(0) => {}
            _ if is_pointer(function, value) => classes.unite(node(value), into),
            _ => classes.unite(Node::Exposed, into),
        };
        let exposed = self.class(Node::Exposed);
        if function.linkage != Linkage::Private {
            self.unite(Node::Result(id), exposed);
            function.params().iter().for_each(|&param| self.unite(node(param), exposed));
        }
        for (value, op) in instructions(function) {
            if let Some(Place { base: Base::Pointer(pointer), .. }) = op.place() {
                let class = self.class(node(*pointer));
                flow(self, *pointer, class);
            }
            match op {
                Op::Address(place) => {
                    let class = self.class(base(place));
                    self.unite(node(value), class);
                }
                Op::Load(Type::Pointer, place) => {
                    let held = self.contents_of(base(place));
                    self.unite(node(value), held);
                }
                Op::Store(Type::Pointer, place, stored) => {
                    let held = self.contents_of(base(place));
                    flow(self, *stored, held);
                }
                Op::Expose(inner) => [value, *inner].into_iter().for_each(|end| self.unite(node(end), exposed)),
                Op::Binary(BinOp::Eq | BinOp::Ne, left, right)
                    if is_pointer(function, *left) || is_pointer(function, *right) =>
                {
                    let class = self.class(node(if is_pointer(function, *left) { *left } else { *right }));
                    [*left, *right].into_iter().for_each(|side| flow(self, side, class));
                }
                Op::Call(callee, arguments) => {
                    let called = &program.functions[*callee];
                    for (&param, &argument) in
                        called.params().iter().zip(arguments).filter(|pair| is_pointer(called, *pair.0))
                    {
                        let class = self.class(Node::Value(*callee, param));
                        flow(self, argument, class);
                    }
                    if is_pointer(function, value) {
                        let class = self.class(Node::Result(*callee));
                        self.unite(node(value), class);
                    }
                }
                Op::Asm(pieces) => {
                    for piece in pieces {
                        if let AsmPiece::Object(object) = piece {
                            self.unite(Node::Object(*object), exposed);
                        }
                    }
                }
                _ => {}
            }
        }
        for data in function.blocks.values() {
            match &data.terminator {
                Terminator::Jump(next, arguments) => {
                    for (&param, &argument) in function.blocks[*next].params.iter().zip(arguments) {
                        if is_pointer(function, param) {
                            let class = self.class(node(param));
                            flow(self, argument, class);
                        } else if is_pointer(function, argument) {
                            self.unite(node(argument), exposed);
                        }
                    }
                }
                Terminator::Return(Some(value)) if function.result == Some(Type::Pointer) => {
                    let class = self.class(Node::Result(id));
                    flow(self, *value, class);
                }
                _ => {}
            }
        }
    }

    fn fresh(&mut self) -> Class {
        self.parent.push(self.parent.len());
        self.contents.push(None);
        self.parent.len() - 1
    }

    fn class(&mut self, node: Node) -> Class {
        let class = self.nodes.get(&node).copied().unwrap_or_else(|| self.fresh());
        self.nodes.insert(node, class);
        self.root(class)
    }

    fn root(&mut self, mut class: Class) -> Class {
        while self.parent[class] != class {
            self.parent[class] = self.parent[self.parent[class]];
            class = self.parent[class];
        }
        class
    }

    fn contents_of(&mut self, node: Node) -> Class {
        let class = self.class(node);
        let held = self.contents[class].unwrap_or_else(|| self.fresh());
        *self.contents[class].insert(held)
    }

    fn unite(&mut self, node: Node, other: Class) {
        let mut pair = Some((self.class(node), other));
        while let Some((one, other)) = pair.take() {
            let (one, other) = (self.root(one), self.root(other));
            if one != other {
                let (kept, merged) = (one.min(other), one.max(other));
                self.parent[merged] = kept;
                pair = self.contents[kept].zip(self.contents[merged]);
                self.contents[kept] = self.contents[kept].or(self.contents[merged]);
            }
        }
    }
}
