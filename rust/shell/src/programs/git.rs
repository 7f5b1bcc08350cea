//! git commands that name the files that they change in the work tree.

use super::{Call, Use, copy, patch};
use crate::options::Options;
use crate::path::may_be_folder;
use crate::word::Arg;
use crate::{Effect, Result};

pub fn git(call: &mut Call) -> Result<()> {
    let options = Options::leading(call.args, "C c git-dir work-tree namespace");
    let Some((command, args)) = options.operands.split_first() else {
        return Ok(());
    };
    let stdin = call.stdin;
    call.shell.subshell(|shell| {
        options.values("C").try_for_each(|folder| shell.change_folder(folder))?;
        subcommand(&command.text, &mut Call { args, stdin, output: None, shell })
    })
}

fn subcommand(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options(match name {
        "restore" => "s source",
        "checkout" => "b B orphan",
        "clean" => "e exclude",
        _ => "",
    });
    let operands = options.operands.as_slice();
    let after_dashes = options.dashes.map(|at| &operands[at..]);
    match name {
        "rm" | "mv" | "clean" if options.has("n dry-run cached") => Ok(()),
        "rm" => pathspecs(call, operands, Effect::Delete, options.has("r")),
        "clean" => pathspecs(call, operands, Effect::Delete, true),
        "mv" => copy::local(name, call),
        "restore" if options.has("S staged") && !options.has("W worktree") => Ok(()),
        "restore" => pathspecs(call, operands, Effect::Write, true),
        "checkout" if options.has("b B orphan") => Ok(()),
        "checkout" => {
            // Without `--`, the first operand is a branch unless it looks like a path.
            let branch = operands.first().is_some_and(|first| !looks_like_path(&first.text));
            let files = after_dashes.unwrap_or(&operands[usize::from(branch)..]);
            pathspecs(call, files, Effect::Write, true)
        }
        "apply" if options.has("check stat numstat cached") => call.reads(operands),
        "apply" => call.reads(operands).and_then(|()| patch::unified(call, Some(1))),
        "diff" | "log" | "show" | "blame" => {
            pathspecs(call, after_dashes.unwrap_or_default(), Effect::Read, true)
        }
        _ => Ok(()),
    }
}

fn looks_like_path(text: &str) -> bool {
    let extension = text.rsplit_once('.').map(|(_, end)| end);
    text.starts_with('.')
        || text.ends_with('/')
        || extension.is_some_and(|end| end != "x" && end.chars().all(|c| c.is_ascii_alphabetic()))
}

/// git expands wildcards itself, so quoted ones count too.
fn pathspecs(call: &mut Call, specs: &[Arg], effect: Effect, recursive: bool) -> Result<()> {
    specs.iter().filter(|spec| !spec.text.starts_with(':')).try_for_each(|spec| {
        let file = Arg { text: spec.text.clone(), glob: spec.glob || spec.text.contains('*') };
        call.shell.record(Use::new(&file, effect).tree(recursive && may_be_folder(&spec.text)))
    })
}
