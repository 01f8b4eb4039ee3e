//! Tests that run the real command, and its ROMs on real emulators. They share one binary, so that it links once.

mod art;
mod banks;
mod benchmarks;
mod ca65;
mod ca65_errors;
mod ca65_fuzz;
mod ca65_generated;
mod cartridges;
mod cases;
mod editors;
mod files;
mod frames;
mod front_end;
#[cfg(target_os = "linux")]
mod hardships;
mod interrupts;
mod lowering;
mod manual;
mod metasprites;
mod mixing;
mod operators;
mod optimiser;
mod platformer;
mod pools;
mod profile;
mod projects;
mod random;
mod run;
mod saves;
mod shooter;
mod snes;
mod sound;
mod standard_units;
mod support;
mod testing;
mod w65816;
