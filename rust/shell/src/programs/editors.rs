//! Editors that are driven by a script.

use super::{Call, Use};
use crate::{Effect, Result};

/// `ed`, `ex` and `vim` write only if one of their commands says so.
pub fn editor(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options(if name == "ed" { "p" } else { "c S u i cmd" });
    let (plus, files): (Vec<_>, Vec<_>) =
        options.operands.iter().partition(|arg| arg.text.starts_with('+'));
    let given = options.values("c cmd").chain(plus).map(|arg| arg.text.as_str());
    let mut commands = given.chain(call.stdin).flat_map(|text| text.split(['\n', '|']));
    let saves = commands.any(|command| {
        let command = command.trim_matches(['+', ':', ' ', '!']);
        matches!(command, "w" | "wq" | "x" | "wa" | "wqa" | "xa" | "write" | "update" | "ZZ")
    });
    if saves {
        return call.writes(files);
    }
    call.reads(files.iter().copied())?;
    if call.stdin.is_none() && !options.has("R") {
        // Its commands come from a file or from a person.
        for file in files {
            call.shell.record(Use::new(file, Effect::Write).possible())?;
        }
    }
    Ok(())
}

/// Its statements are not read, so any use of a database may change it.
pub fn sqlite(call: &mut Call) -> Result<()> {
    let only_reads = call.args.iter().any(|arg| arg.text.trim_start_matches('-') == "readonly");
    let Some(file) = call.args.iter().find(|arg| !arg.text.starts_with(['-', ':'])) else {
        return Ok(());
    };
    call.reads([file])?;
    if only_reads { Ok(()) } else { call.shell.record(Use::new(file, Effect::Write).possible()) }
}

pub fn sd(call: &mut Call) -> Result<()> {
    let options = call.options("f n flags max-replacements");
    let files = options.operands.iter().skip(2);
    if options.has("p preview") { call.reads(files) } else { call.writes(files) }
}
