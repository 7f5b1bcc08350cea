//! Programs that run another command.

use crate::interpreters::is_stdin;
use crate::options::{Options, listed};
use crate::programs::Use;
use crate::scripts::Language;
use crate::shell::{Shell, Stream};
use crate::status::Strictness;
use crate::word::{Arg, UNKNOWN, is_listing, is_name};
use crate::{Effect, Result};

const SPLIT: &str = "S split-string";

/// A wrapper's options that take a value, and how many operands come before the command.
fn syntax(name: &str) -> Option<(&'static str, usize)> {
    Some(match name {
        "sudo" | "doas" => ("u g h p C D r t T U user group chdir", 0),
        "env" => ("u C S unset chdir split-string", 0),
        "timeout" | "gtimeout" => ("s k signal kill-after", 1),
        "time" => ("o f output format", 0),
        "nice" | "ionice" => ("n c adjustment", 0),
        "stdbuf" => ("i o e", 0),
        "flock" => ("w E timeout", 1),
        "exec" => ("a", 0),
        "strace" | "ltrace" => ("e o p s u E P", 0),
        "taskset" => ("", 1),
        "xvfb-run" => ("e f n p s w", 0),
        "nohup" | "setsid" | "command" | "builtin" | "busybox" | "caffeinate" | "winpty" => ("", 0),
        _ => return None,
    })
}

impl Shell<'_> {
    /// The wrapped command's output, or `None` if `name` is no wrapper.
    pub fn wrapper(
        &mut self,
        name: &str,
        args: &[Arg],
        stdin: Option<&str>,
    ) -> Result<Option<Stream>> {
        let output = match name {
            "eval" => {
                let words: Vec<_> = args.iter().map(|arg| arg.text.as_str()).collect();
                self.source(&words.join(" "), stdin)
            }
            "bash" | "sh" | "zsh" | "dash" | "ksh" | "ash" => {
                self.subshell(|shell| shell.child_shell(args, stdin))
            }
            "xargs" => self.subshell(|shell| shell.xargs(args, stdin)),
            _ => {
                let Some((valued, skip)) = syntax(name) else {
                    return Ok(None);
                };
                let options = match name {
                    "env" => Options::leading_until(args, valued, SPLIT),
                    _ => Options::leading(args, valued),
                };
                let command = options.operands.get(skip..).unwrap_or_default();
                match name {
                    "command" if options.has("v V") => Ok(None),
                    "command" | "builtin" => self.run(command, stdin),
                    _ => self.subshell(|shell| shell.prefixed(name, &options, command, stdin)),
                }
            }
        };
        output.map(Some)
    }

    fn prefixed(
        &mut self,
        name: &str,
        options: &Options,
        mut command: &[Arg],
        stdin: Option<&str>,
    ) -> Result<Stream> {
        if let Some(folder) = options.value(if name == "env" { "C chdir" } else { "D chdir" }) {
            self.change_folder(folder)?;
        }
        if let Some(file) = options.value("o output").filter(|_| name == "time") {
            self.record(Use::new(file, Effect::Write))?;
        }
        match (name, command, options.value(SPLIT)) {
            ("flock", [option, script], _) if listed("-c --command", &option.text) => {
                return self.source(&script.text, stdin);
            }
            ("env", rest, Some(words)) => {
                self.scope.arguments = Some(rest.into());
                return self.source(&format!(r#"env {} "$@""#, words.text), stdin);
            }
            _ => {}
        }
        while let [first, rest @ ..] = command
            && let Some((variable, value)) =
                first.text.split_once('=').filter(|pair| is_name(pair.0))
        {
            self.set(variable, vec![Arg::new(value)])?;
            self.note_variable(variable, value)?;
            command = rest;
        }
        self.run(command, stdin)
    }

    fn child_shell(&mut self, args: &[Arg], stdin: Option<&str>) -> Result<Stream> {
        let options = Options::leading(args, "o O rcfile init-file");
        self.scope.strictness = Strictness { errexit: options.has("e"), pipefail: false };
        match (options.operands.as_slice(), stdin) {
            _ if options.has("n") => Ok(None),
            ([script, rest @ ..], _) if options.has("c") => {
                self.scope.arguments = Some(rest.get(1..).unwrap_or_default().into());
                self.source(&script.text, stdin)
            }
            ([file, rest @ ..], _) if !options.has("s") && !is_stdin(file) => {
                self.run_file(file, Some(Language::Shell), rest, stdin).map(|_| None)
            }
            (operands, Some(script)) => {
                self.scope.arguments = Some(operands.into());
                self.source(script, None)
            }
            (operands, None) => self.run_input(Language::Shell, operands).map(|()| None),
        }
    }

    fn xargs(&mut self, args: &[Arg], stdin: Option<&str>) -> Result<Stream> {
        self.scope.upstream = 0..0;
        let options =
            Options::leading(args, "I J n P L s d E a max-args max-procs delimiter arg-file");
        let input = stdin
            .filter(|text| is_listing(text) || !options.has("0 null d delimiter a arg-file"))
            .unwrap_or(UNKNOWN);
        let placeholder = options.value("I J").map(|arg| arg.text.as_str());
        if let Some(placeholder) = placeholder.or(options.has("i replace").then_some("{}")) {
            for line in input.lines() {
                self.run_with(&options.operands, placeholder, &Arg::new(line))?;
            }
        } else if !options.operands.is_empty() {
            let mut command = options.operands;
            command.extend(input.split_whitespace().map(Arg::new));
            self.run(&command, None)?;
        }
        Ok(None)
    }

    /// Runs `command` with `value` in place of each `placeholder`.
    pub fn run_with(&mut self, command: &[Arg], placeholder: &str, value: &Arg) -> Result<()> {
        let mut filled = Vec::new();
        for arg in command {
            let count = arg.text.matches(placeholder).count();
            self.spend(count.saturating_mul(value.text.len()))?;
            let text = arg.text.replace(placeholder, &value.text);
            filled.push(Arg { text, glob: arg.glob || (count > 0 && value.glob) });
        }
        self.subshell(|shell| shell.run(&filled, None)).map(drop)
    }
}
