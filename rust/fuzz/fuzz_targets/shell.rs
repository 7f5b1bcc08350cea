//! The readers of commands and scripts that `blame` and `hunt` use.
#![no_main]

use agentspoor_shell::{Dialect, Setting, activity, touches, touches_of_script};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = touches(text, Some("/work"));
    let setting = Setting { cwd: Some("/work"), dialect: Dialect::Posix, script: &|_| None };
    let _ = activity(text, &setting, &|_| Vec::new());
    for name in ["a.py", "a.js", "a.pl", "a.rb", "a.php", "a.ps1", "a.bat"] {
        let _ = touches_of_script(name, text, Some("C:/work"));
    }
});
