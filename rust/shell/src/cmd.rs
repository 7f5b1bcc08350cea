//! The commands of `cmd.exe` and of batch files.

use crate::options::listed;
use crate::scripts::Language;
use crate::shell::Shell;
use crate::word::{Arg, UNKNOWN, is_name};
use crate::{Effect, Result, code};

const BUILT_IN: &str = "echo echo. set cd chdir pushd popd del erase rd rmdir type more copy move \
    ren rename mklink xcopy robocopy find sort";

#[derive(Default)]
struct Command {
    words: Vec<String>,
    /// Each file that output goes to, and whether it is appended.
    outputs: Vec<(String, bool)>,
}

pub fn launch(shell: &mut Shell, args: &[Arg]) -> Result<()> {
    // Git Bash needs the slash doubled.
    let runs = |arg: &Arg| listed("/c //c /k //k", &arg.text.to_ascii_lowercase());
    let line = match args.iter().position(runs).map(|at| &args[at + 1..]) {
        None => return Ok(()),
        Some([line]) => line.text.clone(),
        Some(words) => {
            let quoted = |arg: &Arg| match arg.text.contains(' ') {
                true => format!("\"{}\"", arg.text),
                false => arg.text.clone(),
            };
            words.iter().map(quoted).collect::<Vec<_>>().join(" ")
        }
    };
    shell.checked_if(false, |shell| shell.run_code(Language::Batch, &line, &[]))
}

pub fn run(shell: &mut Shell, text: &str) -> Result<()> {
    shell.spend(text.len().saturating_mul(8))?;
    for command in text.lines().flat_map(split) {
        let words: Vec<_> =
            command.words.iter().map(|word| expand(shell, word)).collect::<Result<_>>()?;
        let printed = match without_prefixes(&words) {
            [name, args @ ..] => execute(shell, &name.to_ascii_lowercase(), args)?,
            [] => None,
        };
        for (file, appends) in command.outputs {
            let file = expand(shell, &file)?.replace('\\', "/");
            if !file.eq_ignore_ascii_case("nul") {
                shell.spend(printed.as_ref().map_or(0, String::len))?;
                shell.write(&file, printed.as_deref(), appends)?;
            }
        }
    }
    Ok(())
}

fn split(line: &str) -> Vec<Command> {
    let start = line.trim_start_matches([' ', '\t', '@']);
    if start.starts_with(':')
        || start.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("rem "))
    {
        return Vec::new();
    }
    let (mut done, mut command, mut word) = (Vec::new(), Command::default(), String::new());
    let (mut quoted, mut redirect) = (false, None);
    let mut characters = start.chars().chain(['\n']).peekable();
    while let Some(c) = characters.next() {
        match c {
            '"' => quoted = !quoted,
            '^' if !quoted => word.extend(characters.next_if(|c| *c != '\n')),
            _ if c == '\n' || !quoted && " \t&|()><".contains(c) => {
                let word = std::mem::take(&mut word);
                let is_descriptor = c == '>' && listed("1 2", &word);
                if !word.is_empty() && !is_descriptor {
                    match redirect.take() {
                        Some(appends) => command.outputs.push((word, appends)),
                        None => command.words.push(word),
                    }
                }
                if c == '>' && characters.next_if_eq(&'&').is_some() {
                    characters.next_if(char::is_ascii_digit);
                } else if c == '>' {
                    redirect = Some(characters.next_if_eq(&'>').is_some());
                } else if "\n&|()".contains(c) {
                    done.push(std::mem::take(&mut command));
                }
            }
            _ => word.push(c),
        }
    }
    done
}

fn expand(shell: &mut Shell, word: &str) -> Result<String> {
    let (mut out, mut rest) = (String::new(), word);
    while let Some((plain, after)) = rest.split_once('%') {
        out += plain;
        let (value, after) = match after.split_once('%').filter(|(name, _)| is_name(name)) {
            Some((name, after)) if name.eq_ignore_ascii_case("cd") => {
                (Some(shell.folder_text()), after)
            }
            Some((name, after)) => (shell.environment(&name.to_ascii_uppercase())?, after),
            None if after.starts_with("~dp0") => {
                (Some(code::parent(&shell.script_text()) + "/"), &after[4..])
            }
            // An argument, or the variable of a loop.
            None => {
                let name = after.trim_start_matches(['%', '~']);
                (None, name.strip_prefix(char::is_alphanumeric).unwrap_or(name))
            }
        };
        out += value.as_deref().unwrap_or(UNKNOWN);
        rest = after;
    }
    Ok(out + rest)
}

/// The command that `if exist FILE`, `call` and their like lead up to.
fn without_prefixes(mut words: &[String]) -> &[String] {
    while let Some(first) = words.first() {
        let length = match first.to_ascii_lowercase().as_str() {
            "if" | "not" | "call" | "do" | "else" => 1,
            "exist" | "defined" | "errorlevel" => 2,
            other if other.contains("==") => 1,
            _ => break,
        };
        words = words.get(length..).unwrap_or_default();
    }
    words
}

/// Returns what the command prints, if that is known.
fn execute(shell: &mut Shell, name: &str, args: &[String]) -> Result<Option<String>> {
    if !listed(BUILT_IN, name) {
        return shell.run_on_windows(name, args, None).map(|()| None);
    }
    let outer = shell.begin_command(name, args.iter().map(String::as_str), None)?;
    let printed = built_in(shell, name, args);
    shell.end_command(outer);
    printed
}

fn built_in(shell: &mut Shell, name: &str, args: &[String]) -> Result<Option<String>> {
    let is_switch = |arg: &&String| {
        let rest = arg.trim_start_matches('/');
        rest.len() < arg.len() && !rest.contains(['/', '\\', '.'])
    };
    let has = |letters| {
        args.iter()
            .filter(is_switch)
            .any(|arg| listed(letters, &arg.trim_start_matches('/').to_ascii_lowercase()))
    };
    let files: Vec<_> =
        args.iter().filter(|arg| !is_switch(arg)).map(|arg| arg.replace('\\', "/")).collect();
    match (name, files.as_slice()) {
        ("echo" | "echo.", _) => return Ok(Some(args.join(" ") + "\n")),
        ("set", _) => {
            if let Some((name, value)) = args.join(" ").split_once('=') {
                shell.set(&name.to_ascii_uppercase(), vec![Arg::new(value)])?;
            }
        }
        ("cd" | "chdir" | "pushd", [to]) => shell.change_folder(&code::file(to))?,
        ("cd" | "chdir" | "pushd", _) => shell.scope.cwd = None,
        ("popd", _) => shell.scope.cwd = shell.scope.previous.take(),
        ("del" | "erase", _) => {
            for file in &files {
                let below =
                    code::join(&code::parent(file), &format!("**/{}", code::base_name(file)));
                shell.touch(if has("s") { &below } else { file }, Effect::Delete, false)?;
            }
        }
        ("rd" | "rmdir", _) => {
            files.iter().try_for_each(|file| shell.touch(file, Effect::Delete, has("s")))?
        }
        ("type" | "more", _) => {
            files.iter().try_for_each(|file| shell.touch(file, Effect::Read, false))?
        }
        ("copy", [from, to]) if from.eq_ignore_ascii_case("nul") => shell.write(to, None, false)?,
        ("copy", [from]) => shell.act_like("cp", &[from, "."])?,
        ("copy", [from, .., to]) => shell.act_like("cp", &[from, to])?,
        ("move", [from, to]) => shell.act_like("mv", &[from, to])?,
        ("ren" | "rename", [from, to]) => {
            shell.act_like("mv -T", &[from, &code::join(&code::parent(from), to)])?
        }
        ("mklink", [link, _]) => shell.write(link, None, false)?,
        ("xcopy", [from, to]) if !crate::path::may_be_folder(from) => {
            shell.act_like("cp", &[from, to])?
        }
        ("xcopy" | "robocopy", [from, to, ..]) if !has("l") => {
            shell.act_like("cp -rT", &[from, &format!("{to}/")])?
        }
        _ => {}
    }
    Ok(None)
}

impl Shell<'_> {
    /// Runs a program whose arguments may spell paths with backslashes.
    pub fn run_on_windows(
        &mut self,
        program: &str,
        args: &[String],
        stdin: Option<&str>,
    ) -> Result<()> {
        let lower = program.to_ascii_lowercase();
        if listed("xcopy.exe robocopy.exe", &lower) {
            return execute(self, lower.trim_end_matches(".exe"), args).map(drop);
        }
        // Backslashes in code, such as that of `python -c`, must stay.
        let word = |text: &str| match text.contains(['\n', '(', '\'', '"']) {
            true => Arg::new(text),
            false => code::file(&code::expand_home(&text.replace('\\', "/"))),
        };
        let is_script = !program.contains(['/', '\\'])
            && Language::of_name(program).is_some()
            && !lower.ends_with(".cmd");
        let program = if is_script { format!("./{program}") } else { program.to_owned() };
        let words: Vec<_> = [&program].into_iter().chain(args).map(|text| word(text)).collect();
        let index = self.noted();
        self.subshell(|shell| shell.nested(|shell| shell.run(&words, stdin)))?;
        self.restore_words(index, args)
    }
}
