//! The JSON parser and the recovering record reader.
#![no_main]

use agentspoor_core::invariants;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    invariants::parser_agrees_with_serde(bytes);
    invariants::reader_accounts_for_every_byte(bytes);
});
