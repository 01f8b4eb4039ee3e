//! Tests that run the real command, and its ROMs on real emulators. They share one binary, so that it links once.

mod support;
