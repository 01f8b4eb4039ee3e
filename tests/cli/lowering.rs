//! What programs mean, by running their IR.

use crate::support::front_end::{check, run};
use nespc::ir::{Interpreter, Stop};
use std::fs;

#[test]
fn kernels_give_their_checksums() {
    let table = fs::read_to_string("bench/kernels/peers.tsv").unwrap();
    for row in table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()) {
        let text = fs::read_to_string(format!("bench/kernels/{}/main.nsp", row[0])).unwrap();
        let program = check(&[("main.nsp", &text)], false).lower();
        let mut interpreter = Interpreter::new(&program, 50_000_000);
        interpreter.absolute[0x6002..0x6004].copy_from_slice(&row[1].parse::<u16>().unwrap().to_le_bytes());
        assert_eq!(run(&mut interpreter).0, Stop::Halted, "{row:?}");
        assert_eq!(interpreter.absolute[0x6004..0x6006], row[2].parse::<u16>().unwrap().to_le_bytes(), "{row:?}");
    }
}
