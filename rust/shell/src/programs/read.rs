//! Programs that only read the files that they are given.

use super::{Call, Use, find};
use crate::path::may_be_folder;
use crate::scripts::LONGEST_PASSED_ON;
use crate::shell::Stream;
use crate::word::Arg;
use crate::{Effect, Result};

pub fn read(name: &str, call: &mut Call) -> Result<()> {
    let valued = match name {
        "cat" => return cat(call),
        "grep" | "egrep" | "fgrep" | "zgrep" | "rg" => return grep(name, call),
        "jq" | "yq" => return query(call),
        "head" | "tail" => "n c lines bytes",
        "cut" => "d f c b delimiter fields characters bytes",
        "diff" => "U C x I L exclude label",
        "nl" => "b n s v w i",
        "od" | "hexdump" => "A t j N n s e",
        "paste" | "column" => "d s",
        "strings" | "shasum" => "n a",
        "base64" | "base32" | "fold" => "w",
        "xxd" if call.args.iter().all(|arg| arg.text != "-r") => "c g l s",
        "gpg" | "age" if call.options("").has("c e d symmetric encrypt decrypt") => {
            "o r output recipient passphrase cipher-algo"
        }
        "openssl" => {
            let named = call.args.windows(2).filter(|pair| pair[0].text == "-in");
            return call.reads(named.map(|pair| &pair[1]));
        }
        "wc" | "less" | "more" | "tac" | "rev" | "bat" | "cmp" | "comm" | "file" | "zcat"
        | "md5sum" | "sha1sum" | "sha256sum" | "sha512sum" | "cksum" => "",
        _ => return Ok(()),
    };
    call.reads(&call.options(valued).operands)
}

/// The files' text, if all of it is known.
fn print(call: &mut Call, files: &[Arg]) -> Result<Stream> {
    let mut texts = Vec::new();
    for file in files {
        call.shell.prints_file(file)?;
        texts.push(call.shell.passed_on(file)?);
    }
    let text: Stream = texts.into_iter().collect();
    Ok(text.filter(|text| text.len() <= LONGEST_PASSED_ON))
}

fn cat(call: &mut Call) -> Result<()> {
    let files = call.options("").operands;
    if call.args.is_empty() || matches!(call.args, [only] if only.text == "-") {
        let input = call.shell.scope.input.as_deref().cloned();
        let printed = input.map(|file| print(call, &[file])).transpose()?.flatten();
        call.output = call.stdin.map(String::from).or(printed);
    } else if files.len() == call.args.len() {
        call.output = print(call, &files)?;
    }
    call.reads(&files)
}

fn grep(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options(match name {
        "rg" => {
            "e f m A B C g t T r j M d regexp file max-count glob iglob type type-not replace \
                 context after-context before-context max-depth color sort"
        }
        _ => "e f m A B C d D regexp file max-count include exclude exclude-dir context",
    });
    if options.has("files") {
        return Ok(());
    }
    call.reads(options.values("f file"))?;
    let recursive = name == "rg" || options.has("r R recursive");
    if recursive && options.has("l L files-with-matches") {
        let names: Vec<_> = options.values("include").map(|name| name.text.as_str()).collect();
        call.output = find::listing(options.operands_after("e f regexp file"), &names);
    }
    let mut files =
        options.operands_after("e f regexp file").iter().filter(|file| file.text != "-");
    files.try_for_each(|file| {
        call.shell.record(Use::new(file, Effect::Read).tree(recursive && may_be_folder(&file.text)))
    })
}

/// `yq -i` is the one way in which these write.
fn query(call: &mut Call) -> Result<()> {
    let options = call.options("f o p from-file indent arg argjson slurpfile rawfile");
    // Each of these takes a second value, which lands among the operands.
    let seconds = options.values("arg argjson slurpfile rawfile").count();
    let verb =
        options.operands.first().is_some_and(|arg| matches!(arg.text.as_str(), "e" | "eval"));
    let files = options.operands_after("f from-file").iter().skip(seconds + usize::from(verb));
    if options.has("i inplace in-place") { call.writes(files) } else { call.reads(files) }
}
