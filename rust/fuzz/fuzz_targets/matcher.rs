//! The prefilter against the matcher. Input: a byte of flags, a pattern, a line break, records.
#![no_main]

use agentspoor_core::invariants;
use agentspoor_core::search::query::Patterns;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&flags, rest)) = bytes.split_first() else { return };
    let Some(end @ 1..40) = rest.iter().position(|&byte| byte == b'\n') else { return };
    let texts = vec![String::from_utf8_lossy(&rest[..end]).into_owned()];
    let patterns = Patterns { texts, regex: flags & 1 != 0, ignore_case: flags & 2 != 0 };
    invariants::prefilter_loses_nothing(usize::from(flags >> 2), &patterns, &rest[end..]);
});
