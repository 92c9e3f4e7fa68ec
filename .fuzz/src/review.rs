//! Any body, through every webhook.

#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| cronwarden::fuzz::review(body));
