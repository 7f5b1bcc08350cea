//! git commands that change files in the work tree.

use super::{Call, Use, copy, patch};
use crate::options::{Options, listed};
use crate::path::{file_name, may_be_folder};
use crate::word::{Arg, UNKNOWN};
use crate::{Effect, Result, expand};

/// The options before the verb that take a value.
pub const GIT_VALUED: &str = "C c git-dir work-tree namespace";

pub fn git(call: &mut Call) -> Result<()> {
    let options = Options::leading(call.args, GIT_VALUED);
    let Some((command, args)) = options.operands.split_first() else {
        return Ok(());
    };
    let stdin = call.stdin;
    call.shell.subshell(|shell| {
        options.values("C").try_for_each(|folder| shell.change_folder(folder))?;
        subcommand(&command.text, &mut Call { args, stdin, output: None, shell })
    })
}

/// `gh` runs git for these.
pub fn gh(call: &mut Call) -> Result<()> {
    match call.args {
        [noun, verb, ..] if noun.text == "pr" && verb.text == "checkout" => work_tree(call),
        [noun, verb, rest @ ..] if noun.text == "repo" && verb.text == "clone" => {
            let options = Options::parse(rest, "u");
            clone(call, &options.operands[..options.dashes.unwrap_or(options.operands.len())])
        }
        _ => Ok(()),
    }
}

fn subcommand(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options(match name {
        "restore" => "s source",
        "checkout" | "worktree" => "b B orphan",
        "switch" => "c C create force-create",
        "clean" => "e exclude",
        "stash" => "m message",
        "apply" => "p C directory exclude include",
        "config" => "f file type default",
        "clone" => "b o c j branch origin config depth filter reference jobs",
        _ => "",
    });
    let operands = options.operands.as_slice();
    let after_dashes = options.dashes.map(|at| &operands[at..]);
    let verb = operands.first().filter(|_| options.dashes != Some(0)).map_or("", |arg| &arg.text);
    match name {
        _ if options.has("h help") => Ok(()),
        "rm" | "mv" | "clean" if options.has("n dry-run cached") => Ok(()),
        "rm" => pathspecs(call, operands, Effect::Delete, options.has("r")),
        "clean" if operands.is_empty() => some_of(call, &[Arg::new(".")], Effect::Delete),
        "clean" => some_of(call, operands, Effect::Delete),
        "mv" => copy::local(name, call),
        "restore" if options.has("S staged") && !options.has("W worktree") => Ok(()),
        "restore" => some_of(call, operands, Effect::Write),
        // A new branch that starts here leaves the files as they are.
        "checkout" | "switch" if operands.is_empty() && !options.has("f force") => Ok(()),
        "checkout" if !options.has("b B orphan") => {
            // Without `--`, the first operand is a branch unless it looks like a path.
            let branch = operands.first().is_some_and(|first| !looks_like_path(&first.text));
            match after_dashes.unwrap_or(&operands[usize::from(branch)..]) {
                [] => work_tree(call),
                files => some_of(call, files, Effect::Write),
            }
        }
        "checkout" | "switch" | "merge" | "pull" | "rebase" | "cherry-pick" | "revert" | "am"
        | "filter-branch" | "filter-repo" | "checkout-index" => work_tree(call),
        "reset" if options.has("hard merge keep") => work_tree(call),
        "stash" => match (verb, after_dashes.unwrap_or(operands.get(1..).unwrap_or_default())) {
            ("list" | "show" | "drop" | "clear" | "create" | "store", _) => Ok(()),
            ("push" | "", files @ [_, ..]) => some_of(call, files, Effect::Write),
            _ => work_tree(call),
        },
        "submodule" if listed("update deinit", verb) && operands.len() > 1 => {
            operands[1..].iter().try_for_each(|folder| call.may_write_below(folder))
        }
        "bisect" | "submodule" | "sparse-checkout"
            if !listed("log status list summary sync init", verb) && !verb.is_empty() =>
        {
            work_tree(call)
        }
        "worktree" if matches!(verb, "add" | "remove") => {
            let effect = if verb == "add" { Effect::Write } else { Effect::Delete };
            let folder = operands.get(1).map(|folder| Use::new(folder, effect).tree(true));
            folder.into_iter().try_for_each(|used| call.shell.record(used.possible()))
        }
        "clone" => clone(call, operands),
        "config" => config(call, &options),
        "remote" if listed("add remove rm rename set-url", verb) => {
            call.writes([&Arg::new(".git/config")])
        }
        "apply" if options.has("check stat numstat summary cached") && !options.has("apply") => {
            call.reads(operands)
        }
        "apply" => {
            call.reads(operands)?;
            let strip = options.value("p").and_then(|n| n.text.parse().ok()).or(Some(1));
            patch::unified(call, operands.first(), strip)?;
            operands.iter().skip(1).try_for_each(|file| patch::unified(call, Some(file), strip))
        }
        "diff" | "log" | "show" | "blame" => {
            pathspecs(call, after_dashes.unwrap_or_default(), Effect::Read, true)
        }
        "archive" => call.writes(call.options("o output").value("o output")),
        _ => Ok(()),
    }
}

/// Where the work tree starts is not known, so the working folder stands for it. If the command
/// went down into that, the folder where it began does.
fn work_tree(call: &mut Call) -> Result<()> {
    let here = call.shell.scope.cwd.as_deref().unwrap_or_default();
    let is_above =
        |start: &&str| here.strip_prefix(start).is_some_and(|rest| rest.starts_with('/'));
    let top = call.shell.start.filter(is_above);
    call.may_write_below(&top.map_or(Arg::new("."), expand::folder))
}

fn clone(call: &mut Call, operands: &[Arg]) -> Result<()> {
    match operands {
        [url] => {
            let name = file_name(&url.text).rsplit(':').next().unwrap_or_default();
            call.may_write_below(&Arg::new(name.trim_end_matches(".git")))
        }
        [_, folder, ..] => call.may_write_below(folder),
        [] => Ok(()),
    }
}

fn config(call: &mut Call, options: &Options) -> Result<()> {
    let verb = options.operands.first().map_or("", |arg| &arg.text);
    let gets = options.has("get get-all get-regexp get-urlmatch l list") || verb == "get";
    let sets = options.operands.len() > 1 || options.has("unset unset-all remove-section");
    let file = match options.value("f file") {
        Some(file) => file.clone(),
        None if options.has("global") => Arg::new(format!("{UNKNOWN}/.gitconfig")),
        None if options.has("system") => Arg::new("/etc/gitconfig"),
        None => Arg::new(".git/config"),
    };
    call.writes((sets && !gets).then_some(&file))
}

/// A named file is touched. Of a folder or a pattern, only the files that differ are.
fn some_of(call: &mut Call, specs: &[Arg], effect: Effect) -> Result<()> {
    for spec in specs.iter().filter(|spec| !spec.text.starts_with(':') || spec.text == ":/") {
        let file = if spec.text == ":/" { Arg::new(".") } else { spec.clone() };
        if file.text.contains('*') {
            // In a pattern that git expands, `*` crosses folders.
            let deep = !file.glob && file.text.starts_with('*');
            let text = format!("{}{}", if deep { "**/" } else { "" }, file.text);
            let tree = may_be_folder(&text);
            call.shell.record(Use::new(&Arg { text, glob: true }, effect).tree(tree).possible())?;
        } else {
            call.shell
                .record_somewhere_in(Use::new(&file, effect).tree(may_be_folder(&file.text)))?;
        }
    }
    Ok(())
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
