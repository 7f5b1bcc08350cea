//! The shell parser that `blame` uses.
#![no_main]

libfuzzer_sys::fuzz_target!(|command: &str| {
    let _ = agentspoor_shell::touches(command, Some("/work"));
});
