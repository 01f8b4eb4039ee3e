//! Tests that run the real command, and its ROMs on real emulators. They share one binary, so that it links once.

mod art;
mod benchmarks;
mod ca65;
mod ca65_errors;
mod ca65_fuzz;
mod ca65_generated;
mod cartridges;
mod cases;
mod files;
mod frames;
mod front_end;
mod interrupts;
mod lowering;
mod manual;
mod metasprites;
mod mixing;
mod operators;
mod optimiser;
mod profile;
mod projects;
mod random;
mod run;
mod standard_units;
mod support;
mod testing;
