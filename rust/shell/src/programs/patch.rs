//! Programs that apply a patch, which names its own files.

use super::{Call, Use};
use crate::word::Arg;
use crate::{Effect, Result, path};

pub fn patch(call: &mut Call) -> Result<()> {
    let options = call.options("p i o d r B F z strip input output directory reject-file fuzz");
    let stdin = call.stdin;
    call.shell.subshell(|shell| {
        options.values("d directory").try_for_each(|folder| shell.change_folder(folder))?;
        let mut call = Call { args: &[], stdin, output: None, shell };
        call.reads(options.value("i input").or(options.operands.get(1)))?;
        match (options.value("o output"), options.operands.first()) {
            (_, file) if options.has("dry-run C check") => call.reads(file),
            (Some(output), file) => call.reads(file).and_then(|()| call.writes([output])),
            (None, Some(file)) => call.writes([file]),
            (None, None) => unified(
                &mut call,
                options.value("i input"),
                options.value("p strip").and_then(|n| n.text.parse().ok()),
            ),
        }
    })
}

/// The files of a unified diff in `file` or on standard input, less `strip` folders, or else
/// less all. A diff that is not shown may change anything.
pub fn unified(call: &mut Call, file: Option<&Arg>, strip: Option<usize>) -> Result<()> {
    let diff = match file.filter(|file| file.text != "-") {
        Some(file) => call.shell.written_here(file)?,
        None => call.stdin.map(String::from),
    };
    let Some(diff) = diff.filter(|diff| diff.contains("\n+++ ")) else {
        return call.may_write_below(&Arg::new("."));
    };
    let lines = diff.lines();
    for (old, new) in lines.clone().zip(lines.skip(1)) {
        let (Some(old), Some(new)) = (old.strip_prefix("--- "), new.strip_prefix("+++ ")) else {
            continue;
        };
        let (file, effect) =
            if new.starts_with("/dev/null") { (old, Effect::Delete) } else { (new, Effect::Write) };
        let file = file.split_once('\t').map_or(file, |(name, _time)| name);
        let file = match strip {
            Some(strip) => file.splitn(strip.saturating_add(1), '/').last().unwrap_or(file),
            None => path::file_name(file),
        };
        call.each([&Arg::new(file)], effect, false)?;
    }
    Ok(())
}

/// Codex's patch format, as an argument or on standard input.
pub fn apply_patch(call: &mut Call) -> Result<()> {
    let patch = call.args.first().map(|arg| arg.text.as_str()).or(call.stdin).unwrap_or_default();
    let mut uses: Vec<Use> = Vec::new();
    let written = |file: &str| Use::new(&Arg::new(file.trim()), Effect::Write);
    for line in patch.lines() {
        match line.strip_prefix("*** ").and_then(|header| header.split_once(": ")) {
            Some(("Add File" | "Update File", file)) => uses.push(written(file)),
            Some(("Delete File", file)) => {
                uses.push(Use { effect: Effect::Delete, ..written(file) })
            }
            Some(("Move to", file)) => {
                if let Some(source) = uses.last_mut() {
                    source.effect = Effect::Move;
                }
                uses.push(written(file));
            }
            _ => {
                if let (Some(added), Some(last)) = (line.strip_prefix('+'), uses.last_mut()) {
                    last.text.get_or_insert_default().extend([added, "\n"]);
                }
            }
        }
    }
    uses.into_iter().try_for_each(|used| call.shell.record(used))
}
