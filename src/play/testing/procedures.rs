//! Tests written in Pascal. One ROM holds them all, and its main block calls the one that a variable selects.

use super::gate::Gated;
use crate::diag::{Diagnostic, Span};
use crate::driver::Game;
use crate::play::{Emulation, FAILED_TEST, Session};
use crate::sema::Tree;
use crate::sema::tree::{
    Body, Call, Callee, Case, Expr, ExprKind, Place, Role, Root, StatementKind, Storage, Variable,
};
use crate::sema::types::TypeId;
use crate::target::Target;

/// Holds a test's number, from 1, until that test returns.
const SELECTOR: &str = "nespc_test";
/// A minute of the console's time.
const LONGEST_TEST_FRAMES: u32 = 3600;

pub struct Procedure {
    pub name: String,
    pub span: Span,
}

/// Makes the program into its own test runner, and lists its tests in the order of their numbers.
pub fn install(tree: &mut Tree) -> Vec<Procedure> {
    let tests: Vec<_> = tree.routines.iter().filter(|(_, routine)| routine.directives.test).map(|it| it.0).collect();
    let root = tree.modules.last_mut().expect("there is a root");
    let (main, span) = (root.body, tree.routines[root.body].span);
    let variable = Variable::new(SELECTOR, span, TypeId::WORD, Role::Declared, Storage::Global);
    let variable = tree.variables.push(Variable { volatile: true, export: Some(SELECTOR.into()), ..variable });
    let selector = Place::new(Root::Variable(variable), TypeId::WORD, span);

    let expression = |kind, ty| Expr { kind, ty, range: tree.types.storage(TypeId::WORD), ..Expr::number(0, span) };
    let call = |&test| {
        let call = Call { callee: Callee::Routine(test), arguments: Vec::new(), handle_last: false };
        vec![StatementKind::Evaluate(expression(ExprKind::Call(call.into()), TypeId::VOID)).at(span)]
    };
    let case = Case {
        selector: expression(ExprKind::Load(selector.clone().into()), TypeId::WORD),
        labels: (1..).zip(0..tests.len()).map(|(number, arm)| (number, number, arm)).collect(),
        arms: tests.iter().map(call).collect(),
        otherwise: Vec::new(),
        exhaustive: false,
    };
    if let Body::Module(statements) = &mut tree.routines[main].body {
        // A unit keeps its initialization, and becomes a program.
        if !std::mem::take(&mut root.is_unit) {
            statements.clear();
        }
        statements.push(StatementKind::Case(case.into()).at(span));
        statements.push(StatementKind::Assign(selector, Expr::number(0, span)).at(span));
    }
    tests
        .iter()
        .map(|&test| Procedure { name: tree.routines[test].name.clone(), span: tree.routines[test].span })
        .collect()
}

pub fn run(game: &Game, index: usize, emulation: &Emulation) -> Result<(), Diagnostic> {
    let number = (index as u16 + 1).to_le_bytes();
    let endless =
        Diagnostic::error(FAILED_TEST, format!("the test is still running after {LONGEST_TEST_FRAMES} frames"))
            .hint("look for a loop that never ends, or split the test");
    if game.target == Target::Snes {
        let mut snes = Gated::new(game, emulation)?.opened();
        snes.write(SELECTOR, &number);
        return snes
            .run_until(LONGEST_TEST_FRAMES, [0; 2], |snes| snes.read(SELECTOR) == [0; 2])?
            .then_some(())
            .ok_or(endless);
    }
    let mut session = Session::new(game)?;
    super::run_to_main(&mut session)?;
    let selector = game.map.symbol(SELECTOR).expect("it is public");
    (selector..).zip(number).for_each(|(address, byte)| session.console.poke(address, byte));
    let has_ended =
        session.run_until(LONGEST_TEST_FRAMES, |console| console.peek(selector) | console.peek(selector + 1) == 0)?;
    has_ended.then_some(()).ok_or_else(|| session.here(endless))
}
