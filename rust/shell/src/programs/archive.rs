//! Programs that pack and unpack archives. What an archive holds is not known.

use super::{Call, Use};
use crate::options::Options;
use crate::path::may_be_folder;
use crate::word::Arg;
use crate::{Effect, Result};

pub fn tar(call: &mut Call) -> Result<()> {
    let mut args = call.args.to_vec();
    // In the old style, `tar xfC A DIR`, the values follow all the letters.
    if args.first().is_some_and(|first| first.text.chars().all(|c| c.is_ascii_alphabetic())) {
        let mut rest = args.split_off(1).into_iter();
        for letter in args.remove(0).text.chars().take(64) {
            args.push(Arg::new(format!("-{letter}")));
            args.extend(rest.by_ref().take(usize::from("fCTX".contains(letter))));
        }
        args.extend(rest);
    }
    let valued = "f C T X I file directory files-from exclude exclude-from strip-components";
    let options = Options::parse(&args, valued);
    let archive = options.value("f file");
    if options.has("c r u create append update delete") {
        let folder = options.value("C directory").cloned().unwrap_or_else(|| Arg::new("."));
        let packed = options.operands.iter().filter(|_| !options.has("delete"));
        call.reads_below(&packed.map(|file| folder.join(file)).collect::<Vec<_>>())?;
        return call.writes(archive);
    }
    call.reads(archive)?;
    if !options.has("x extract get") || options.has("O to-stdout") {
        return Ok(());
    }
    let members = if options.has("strip-components") { &[] } else { options.operands.as_slice() };
    unpack(call, options.value("C directory"), members)
}

pub fn zip(call: &mut Call) -> Result<()> {
    let options = call.options("x i P b n t");
    let named = |file: &Arg| match may_be_folder(&file.text) && file.text != "-" {
        true => file.with_text(format!("{}.zip", file.text)),
        false => file.clone(),
    };
    if !options.has("d delete") {
        // All that follows either is a pattern.
        let end = call.args.iter().position(|arg| matches!(&*arg.text, "-x" | "-i"));
        let named = Options::parse(&call.args[..end.unwrap_or(call.args.len())], "P b n t");
        call.reads_below(named.operands.iter().skip(1))?;
    }
    call.writes(&options.operands.first().map(named))
}

pub fn unzip(call: &mut Call) -> Result<()> {
    let options = call.options("d P");
    let Some((archive, members)) = options.operands.split_first() else { return Ok(()) };
    call.reads([archive])?;
    if options.has("l t p c v z Z") {
        return Ok(());
    }
    unpack(call, options.value("d"), if options.has("j x") { &[] } else { members })
}

pub fn seven_zip(call: &mut Call) -> Result<()> {
    let options = call.options("o? p? t? m? x? i?");
    match options.operands.as_slice() {
        [verb, archive, packed @ ..] if matches!(verb.text.as_str(), "a" | "u" | "d") => {
            call.reads_below(packed.iter().filter(|_| verb.text != "d"))?;
            call.writes([archive])
        }
        [verb, archive, ..] if matches!(verb.text.as_str(), "x" | "e") => {
            call.reads([archive])?;
            unpack(call, options.value("o"), &[])
        }
        _ => Ok(()),
    }
}

fn unpack(call: &mut Call, folder: Option<&Arg>, members: &[Arg]) -> Result<()> {
    let folder = folder.cloned().unwrap_or_else(|| Arg::new("."));
    if members.is_empty() || members.iter().any(|member| member.text.contains('*')) {
        return call.may_write_below(&folder);
    }
    members.iter().try_for_each(|member| {
        let used = Use::new(&folder.join(member), Effect::Write);
        call.shell.record_somewhere_in(used.tree(may_be_folder(&member.text)))
    })
}
