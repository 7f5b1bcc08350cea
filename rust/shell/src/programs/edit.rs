//! Filters that read their files, unless an option has them write.

use super::Call;
use crate::Result;
use crate::options::Options;
use crate::word::{Arg, UNKNOWN, is_name};

pub fn sed(call: &mut Call) -> Result<()> {
    let mut args = call.args.to_vec();
    // BSD's `-i` takes its suffix as the next argument, where GNU's has the script.
    let is_suffix = |text: &str| {
        text.is_empty() || text == "~" || (text.starts_with('.') && !text.contains('/'))
    };
    let detached = args.windows(2).position(|pair| {
        let flag = pair[0].text.strip_prefix('-').and_then(|flag| flag.strip_suffix(['i', 'I']));
        flag.is_some_and(|others| others.chars().all(|c| "Enrsuz".contains(c)))
            && is_suffix(&pair[1].text)
    });
    // In `sed -e SCRIPT -i .env`, the last argument is the file.
    if let Some(at) = detached.filter(|at| at + 2 < args.len()) {
        let suffix = args.remove(at + 1);
        args[at].text += &suffix.text;
    }
    let options = Options::parse(&args, "e f l i? I? expression file line-length");
    call.reads(options.values("f file"))?;
    let files = options.operands_after("e f expression file");
    edit(call, files, options.has("i I in-place"), options.value("i I in-place"))
}

pub fn awk(call: &mut Call) -> Result<()> {
    let options =
        Options::leading(call.args, "F v f e i l file source include assign field-separator");
    call.reads(options.values("f file"))?;
    let is_file = |arg: &&Arg| !arg.text.split_once('=').is_some_and(|(name, _)| is_name(name));
    let files: Vec<_> =
        options.operands_after("f e file source").iter().filter(is_file).cloned().collect();
    let in_place = options.values("i include").any(|library| library.text.starts_with("inplace"));
    if let Some(program) = options.operands.first().filter(|_| !options.has("f file")) {
        printed_to(call, &program.text)?;
    }
    edit(call, &files, in_place, None)
}

/// The files in awk's `print ... > "file"`.
fn printed_to(call: &mut Call, program: &str) -> Result<()> {
    let (mut printing, mut parts) = (false, program.split('"'));
    while let (Some(code), Some(string)) = (parts.next(), parts.next()) {
        let statement = code.rsplit([';', '{', '}', '\n']).next().unwrap_or(code);
        printing = statement.contains("print") || printing && statement.len() == code.len();
        let compares = statement.matches('(').count() > statement.matches(')').count();
        if printing && !compares && statement.trim_end().ends_with('>') {
            let next = parts.clone().next().unwrap_or_default().trim_start_matches(' ');
            let whole = next.is_empty() || next.starts_with([';', '}', '\n']);
            call.writes([&Arg::new(format!("{string}{}", if whole { "" } else { UNKNOWN }))])?;
        }
    }
    Ok(())
}

pub fn edit(call: &mut Call, files: &[Arg], in_place: bool, backup: Option<&Arg>) -> Result<()> {
    if !in_place {
        return call.reads(files);
    }
    for file in files {
        call.writes([file])?;
        let backup = backup.filter(|suffix| !suffix.text.is_empty());
        call.writes(&backup.map(|suffix| file.with_text(format!("{}{}", file.text, suffix.text))))?;
    }
    Ok(())
}

pub fn sort(call: &mut Call) -> Result<()> {
    let options = call.options("o k t S T output key field-separator buffer-size parallel");
    call.reads(&options.operands)?;
    call.writes(options.value("o output"))
}

pub fn uniq(call: &mut Call) -> Result<()> {
    let options = call.options("f s w skip-fields skip-chars check-chars");
    call.reads(options.operands.first())?;
    call.writes(options.operands.get(1))
}
