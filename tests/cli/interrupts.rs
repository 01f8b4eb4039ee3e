//! The NMI comes at random moments, in programs that share routines and variables with it.

use crate::support::{LEVELS, Processor, Project, repository};
use std::fs;

const TURN: u16 = 0x6000;
const ANSWER: u16 = 0x6002;
const NMI_TURN: u16 = 0x6004;
const NMI_ANSWER: u16 = 0x6006;
const INTERRUPTS: u32 = 3000;
const PATIENCE: u32 = 100_000;

/// The turn that has just ended, and its answer.
fn answered(processor: &Processor, turn: u16, answer: u16) -> (usize, u16) {
    (processor.peek(turn).wrapping_sub(1).into(), processor.peek_word(answer))
}

/// Both sides must get the answers that the main program gets when it is left alone.
fn shares_routines(work: &str) {
    let text = fs::read(repository("tests/interrupts").join(work)).unwrap();
    let project = Project::new().with_folder("tests/interrupts").with("work.inc", text);
    let (mut rng, mut by_level) = (fastrand::Rng::with_seed(1), Vec::new());
    for level in LEVELS {
        let (mut processor, mut answers) = (Processor::started(&project.build(&format!("main.pas {level}"))), [0; 256]);
        for _ in 0..answers.len() {
            assert!(processor.run_to_change(TURN, PATIENCE));
            let (turn, answer) = answered(&processor, TURN, ANSWER);
            answers[turn] = answer;
        }
        let mut finished = 0;
        for _ in 0..INTERRUPTS {
            let before = processor.peek(TURN);
            processor.run_to_change(TURN, rng.u32(..30));
            processor.interrupt();
            let (turn, answer) = answered(&processor, NMI_TURN, NMI_ANSWER);
            assert_eq!(answer, answers[turn], "{level}: the NMI's answer");
            if processor.peek(TURN) != before {
                let (turn, answer) = answered(&processor, TURN, ANSWER);
                assert_eq!(answer, answers[turn], "{level}: the main program's answer");
                finished += 1;
            }
        }
        assert!(finished > 5, "{level}: the main program is stuck");
        by_level.push(answers);
    }
    assert!(by_level.iter().all(|answers| *answers == by_level[0]), "the levels disagree");
}

#[test]
fn shares_multiply_and_divide() {
    shares_routines("arithmetic.inc");
}

#[test]
fn shares_routines_with_locals() {
    shares_routines("locals.inc");
}

#[test]
fn shares_routines_with_pointers() {
    shares_routines("pointers.inc");
}

#[test]
fn shares_jump_tables_and_recursion() {
    shares_routines("control.inc");
}

#[test]
fn shares_variables() {
    let (project, mut rng) = (Project::new().with_folder("tests/interrupts"), fastrand::Rng::with_seed(1));
    for level in LEVELS {
        let (mut processor, mut total) = (Processor::started(&project.build(&format!("mailbox.pas {level}"))), 0u16);
        for turn in 0..256 {
            let ended = (0..10_000).any(|_| {
                processor.run_to_change(TURN, rng.u32(..60));
                processor.interrupt();
                processor.peek(TURN) != turn as u8
            });
            assert!(ended, "{level}: turn {turn} does not end");
            total = total.wrapping_add((turn * (1..=20).sum::<u32>() + (turn + 1000) * turn) as u16);
            assert_eq!(processor.peek_word(ANSWER), total, "{level}: turn {turn}");
        }
    }
}
