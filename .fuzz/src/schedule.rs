//! Any text as a schedule, searched from any time.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: (u32, &str)| cronwarden::fuzz::schedule(input.1, input.0));
