//! Mutated sources, configs and objects must give a result or a refusal, and never a panic.
//! Each test makes a fixed number of tries, or goes on for `FUZZ_SECONDS`.

use crate::ca65::{CONFIG, assemble, case_names, link};
use crate::support::repository;
use annotate_snippets::Renderer;
use fastrand::Rng;
use nespc::object::{Library, Member, Message, Object};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

const TRIES: u64 = 1500;

/// The files of the cases whose names end so.
fn corpus(ending: &str) -> Vec<Vec<u8>> {
    let files = case_names().into_iter().flat_map(|case| repository("tests/ca65/cases").join(case).read_dir().unwrap());
    let mut paths: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.to_str().unwrap().ends_with(ending)).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

fn mutate(rng: &mut Rng, corpus: &[Vec<u8>]) -> Vec<u8> {
    const EXTREMES: [&[u8]; 10] =
        [b"$FFFFFFFF", b"-1", b"0", b"65536", b"(1<<63)", b"\n", b"\xFF\xFF\xFF\xFF\x0F", b"\0", b"{", b"\""];
    let mut bytes = rng.choice(corpus).unwrap().clone();
    for _ in 0..rng.usize(1..5) {
        let (at, other) = (rng.usize(..=bytes.len()), rng.choice(corpus).unwrap());
        let borrowed = &other[rng.usize(..other.len())..];
        let (removed, inserted) = match rng.u8(..6) {
            0 => (1, vec![rng.u8(..)]),
            1 => (1, vec![bytes.get(at).map_or(0, |byte| byte ^ 1 << rng.u8(..8))]),
            2 => (rng.usize(..20), Vec::new()),
            3 => (rng.usize(..6), rng.choice(EXTREMES).unwrap().to_vec()),
            _ => (0, borrowed[..rng.usize(..60).min(borrowed.len())].to_vec()),
        };
        bytes.splice(at..bytes.len().min(at + removed), inserted);
    }
    bytes
}

/// Runs with the stack of a main thread, as the commands do: a test's own is too small for an unoptimised build.
fn fuzz(corpus: &[Vec<u8>], check: impl Fn(&[u8]) + Send) {
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    std::thread::scope(|scope| {
        thread.spawn_scoped(scope, move || try_mutations(corpus, check)).unwrap().join().unwrap()
    });
}

fn try_mutations(corpus: &[Vec<u8>], check: impl Fn(&[u8])) {
    let (start, seconds) =
        (Instant::now(), std::env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap()));
    let (mut tries, mut slowest) = (0, Default::default());
    while tries < TRIES || start.elapsed().as_secs() < seconds {
        let (input, began) = (mutate(&mut Rng::with_seed(tries), corpus), Instant::now());
        assert!(catch_unwind(AssertUnwindSafe(|| check(&input))).is_ok(), "try {tries}: {}", input.escape_ascii());
        slowest = (began.elapsed(), tries).max(slowest);
        tries += 1;
    }
    println!("{tries} tries; the slowest, with its number: {slowest:?}");
}

fn assert_explained(messages: &[Message]) {
    assert!(messages.iter().any(|message| message.render(&Renderer::plain()).starts_with("error")));
}

fn link_and_report(config: &[u8], object: Object) {
    match link(config, object) {
        Ok(program) => drop((program.verbose_map(), program.labels(), program.debug_file(), program.elf())),
        Err(failure) => assert_explained(&failure.messages()),
    }
}

#[test]
fn the_assembler_survives_mutated_sources() {
    let sources = [corpus(".s"), (0..30).map(|seed| crate::ca65_generated::program(seed).into()).collect()].concat();
    fuzz(&sources, |source| {
        let assembly = assemble(source);
        match assembly.object {
            Some(object) => link_and_report(CONFIG.as_bytes(), Object::from_bytes(&object.to_bytes()).unwrap()),
            None => assert_explained(&assembly.messages),
        }
    });
}

#[test]
fn the_linker_survives_mutated_configs() {
    let object =
        assemble(b".constructor start\nstart: jmp start\n.align 4\n.byte <.bank(start)\n.data\n.res 3").object.unwrap();
    let empty = assemble(b"").object.unwrap();
    fuzz(&corpus(".cfg"), |config| {
        [&object, &empty].into_iter().for_each(|object| link_and_report(config, object.clone()))
    });
}

#[test]
fn the_linker_survives_mutated_objects_and_libraries() {
    let mut files: Vec<_> =
        corpus(".s").iter().filter_map(|source| Some(assemble(source).object?.to_bytes())).collect();
    let members = files[..2].iter().map(|bytes| Member { name: "member.o".into(), modified: 0, bytes }).collect();
    files.push(Library { members }.to_bytes());
    fuzz(&files, |file| {
        let members = Library::from_bytes(file)
            .map_or(vec![file], |library| library.members.iter().map(|member| member.bytes).collect());
        for bytes in members {
            if let Ok(object) = Object::exported_names(bytes).and(Object::from_bytes(bytes)) {
                link_and_report(CONFIG.as_bytes(), object);
            }
        }
    });
}
