//! `find` with `-delete` or `-exec`. Names narrow what it touches; other tests are ignored.

use super::{Call, Use};
use crate::path::may_be_folder;
use crate::shell::Stream;
use crate::word::{Arg, LISTED};
use crate::{Effect, Result};

const MOST_PATTERNS: usize = 64;

pub fn find(call: &mut Call) -> Result<()> {
    let is_option = |arg: &&Arg| matches!(arg.text.as_str(), "-H" | "-L" | "-P" | "-E");
    let args = &call.args[call.args.iter().take_while(is_option).count()..];
    let count = args.iter().take_while(|arg| !arg.text.starts_with(['-', '(', '!'])).count();
    let (roots, mut rest) = args.split_at(count);
    let here = [Arg::new(".")];
    let roots = if roots.is_empty() { &here } else { roots };
    let mut names = Vec::new();
    let (mut negated, mut shallow, mut only) = (false, false, "");
    while let [arg, after @ ..] = rest {
        rest = after;
        let value = after.first().map_or("", |value| value.text.as_str());
        match arg.text.as_str() {
            "-name" | "-iname" if !negated => names.push(value),
            "-path" | "-ipath" | "-wholename" if !negated => {
                names.push(value.strip_prefix("*/").or(value.strip_prefix("./")).unwrap_or(value));
            }
            "-prune" => names.clear(),
            "-maxdepth" => shallow = value == "1",
            "-type" => only = if negated { "" } else { value },
            "-o" | "-or" if only == "d" => only = "",
            "-fprint" | "-fprint0" | "-fprintf" | "-fls" => call.writes(after.first())?,
            // It removes only a folder that is empty.
            "-delete" if only == "d" => {}
            "-delete" if names.is_empty() && !shallow => call.each(roots, Effect::Delete, true)?,
            "-delete" => each_found(call, roots, &names, shallow, |call, found| {
                let below = only != "f" && found.text.ends_with("/*") && !shallow;
                call.shell.record(Use::new(found, Effect::Delete).tree(below))
            })?,
            "-exec" | "-execdir" | "-ok" => {
                let length =
                    after.iter().take_while(|arg| arg.text != ";" && arg.text != "+").count();
                let command;
                (command, rest) = after.split_at(length);
                each_found(call, roots, &names, shallow, |call, found| {
                    call.shell.run_with(command, "{}", found)
                })?;
            }
            _ => {}
        }
        negated = matches!(arg.text.as_str(), "!" | "-not");
    }
    call.output = listing(roots, &names);
    Ok(())
}

/// Stands for the list of some files with these names below these roots.
pub fn listing(roots: &[Arg], names: &[&str]) -> Stream {
    let here = [Arg::new(".")];
    let roots = if roots.is_empty() { &here } else { roots };
    let names = if names.is_empty() { &[LISTED] } else { names };
    let line = |root: &Arg, name| match may_be_folder(&root.text) {
        true => format!("{}/{LISTED}/{name}\n", root.text),
        false => format!("{}{LISTED}\n", root.text),
    };
    let lines = roots.iter().flat_map(|root| names.iter().map(move |name| line(root, name)));
    (roots.len() * names.len() <= MOST_PATTERNS).then(|| lines.collect())
}

fn each_found(
    call: &mut Call,
    roots: &[Arg],
    names: &[&str],
    shallow: bool,
    act: impl Fn(&mut Call, &Arg) -> Result<()>,
) -> Result<()> {
    let between = if shallow { "" } else { "**/" };
    for root in roots {
        for name in if names.is_empty() { &["*"] } else { names } {
            let found = Arg { text: format!("{}/{between}{name}", root.text), glob: true };
            call.shell.spend(64 + found.text.len())?;
            act(call, &found)?;
        }
    }
    Ok(())
}
