//! The readers of commands and scripts that `blame` uses.
#![no_main]

use agentspoor_shell::{touches, touches_of_script};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = touches(text, Some("/work"));
    for name in ["a.py", "a.js", "a.pl", "a.rb", "a.php", "a.ps1", "a.bat"] {
        let _ = touches_of_script(name, text, Some("C:/work"));
    }
});
