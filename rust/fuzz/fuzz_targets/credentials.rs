//! Masking slices text by these ranges, so they must be in order and on character boundaries.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut reached = 0;
    for found in agentspoor_credentials::find(text) {
        assert!(found.range.start >= reached && text.get(found.range.clone()).is_some());
        reached = found.range.end;
    }
});
