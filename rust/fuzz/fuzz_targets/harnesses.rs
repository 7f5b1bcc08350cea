//! Each harness's reader. The first byte chooses the harness.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&harness, records)) = bytes.split_first() {
        agentspoor_core::invariants::harness_survives(harness.into(), records);
    }
});
