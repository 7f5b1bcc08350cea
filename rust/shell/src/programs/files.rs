//! Programs that create, overwrite or remove the files that they are given.

use super::Call;
use crate::shell::SILENT;
use crate::{Effect, Result};

pub fn remove(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options(if name == "shred" { "n s iterations size" } else { "" });
    let effect =
        if name == "shred" && !options.has("u remove") { Effect::Write } else { Effect::Delete };
    call.each(
        &options.operands,
        effect,
        matches!(name, "trash" | "rimraf") || options.has("r R recursive"),
    )
}

pub fn write_operands(call: &mut Call, valued: &str) -> Result<()> {
    call.writes(&call.options(valued).operands)
}

pub fn change_mode(call: &mut Call) -> Result<()> {
    let options = call.options("reference from");
    // A mode such as `-x` looks like an option.
    let files = options.operands_after("reference r w x X s t");
    call.each(files, Effect::Write, options.has("R recursive"))
}

pub fn tee(name: &str, call: &mut Call) -> Result<()> {
    let text = call.stdin.map(String::from);
    let options = call.options("");
    for file in &options.operands {
        call.shell.spend(text.as_ref().map_or(0, String::len))?;
        call.shell.fill(file, text.clone(), options.has("a append"))?;
    }
    call.output = if name == "tee" { text } else { SILENT };
    Ok(())
}

pub fn dd(call: &mut Call) -> Result<()> {
    for arg in call.args {
        match arg.text.split_once('=') {
            Some(("if", file)) => call.reads([&arg.with_text(file)])?,
            Some(("of", file)) => call.writes([&arg.with_text(file)])?,
            _ => {}
        }
    }
    Ok(())
}

/// These replace each file with one that has, or lacks, their suffix.
pub fn compress(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options("S T suffix threads");
    if options.has("c t l stdout test list") {
        return call.reads(&options.operands);
    }
    let suffix = match name {
        "gzip" | "gunzip" => ".gz",
        "xz" | "unxz" => ".xz",
        _ => ".bz2",
    };
    let unpack = name.contains("un") || options.has("d decompress");
    let effect = if options.has("k keep") { Effect::Read } else { Effect::Move };
    let files = options.operands.iter().filter(|file| file.text != "-");
    for file in files {
        let result = if unpack {
            file.text.strip_suffix(suffix).map(String::from)
        } else {
            Some(format!("{}{suffix}", file.text))
        };
        call.each([file], effect, false)?;
        call.writes(&result.map(|text| file.with_text(text)))?;
    }
    Ok(())
}
