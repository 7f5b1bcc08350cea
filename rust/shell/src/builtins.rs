//! Runs one expanded command: a function, a builtin, a wrapper or a program.

use crate::expand::folder;
use crate::options::Options;
use crate::programs::{self, Call};
use crate::shell::{SILENT, Shell, Stream};
use crate::word::{Arg, HOME_MARK, TEMPORARY, UNKNOWN, is_listing, is_name};
use crate::{Result, print};
use std::rc::Rc;

impl Shell<'_> {
    pub fn run(&mut self, command: &[Arg], stdin: Option<&str>) -> Result<Stream> {
        let Some((program, args)) = command.split_first() else {
            return Ok(SILENT);
        };
        let size: usize = command.iter().map(|arg| 16 + arg.text.len()).sum();
        self.spend(size + stdin.map_or(0, str::len))?;
        let name = &program.text;
        let Some(body) = self.functions.get(name).filter(|_| !self.calls.contains(name)).cloned()
        else {
            self.runs_text(name);
            return self.as_command(name, args, stdin, |shell| shell.start(program, args, stdin));
        };
        let outer = self.scope.arguments.replace(args.into());
        self.calls.push(name.clone());
        let output = self.redirected_compound(&body.0, &body.1, stdin);
        self.calls.pop();
        self.scope.arguments = outer;
        output
    }

    fn start(&mut self, program: &Arg, args: &[Arg], stdin: Option<&str>) -> Result<Stream> {
        self.runs_text(&program.text);
        if self.run_by_path(program, args, stdin)? {
            return Ok(None);
        }
        let name = self.program_name(&program.text)?;
        let output = self.builtin(&name, args, stdin)?;
        self.spend(output.as_ref().map_or(0, String::len))?;
        Ok(output)
    }

    fn builtin(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<Stream> {
        match name {
            "echo" => return Ok(print::echo(args)),
            "printf" if args.first().is_some_and(|arg| arg.text == "-v") => {
                self.forget(args.get(1..2).unwrap_or_default())?
            }
            "printf" => return Ok(print::printf(args)),
            "pwd" => return Ok(self.working_folder().map(|cwd| cwd.text + "\n")),
            "dirname" | "basename" => return Ok(print::path_part(name, args)),
            "cd" => self.cd(args)?,
            "pushd" | "popd" => return self.folder_stack(name, args).map(|()| None),
            "mktemp" => return Ok(Some(format!("{TEMPORARY}\n"))),
            "source" | "." => return self.source_file(args, stdin).map(|()| None),
            "read" if stdin.is_some_and(is_listing) => {
                let first = stdin.and_then(|listing| listing.lines().next());
                // Several patterns do not fit in one variable.
                let only = first.filter(|_| stdin.is_some_and(|all| all.lines().count() == 1));
                if let Some(name) = args.last() {
                    self.set(&name.text, vec![Arg::new(only.unwrap_or(UNKNOWN))])?;
                }
            }
            "read" | "unset" | "mapfile" | "readarray" | "getopts" => self.forget(args)?,
            "shift" => {
                let rest = self.look_up("@")?.filter(|_| args.is_empty());
                self.scope.arguments = rest.map(|all| all.into_iter().skip(1).collect());
            }
            "exit" | "return" => self.note_exit(args),
            "set" => {
                self.scope.strictness.set(args);
                if let Some(at) = args.iter().position(|arg| arg.text == "--") {
                    self.scope.arguments = Some(args[at + 1..].into());
                }
            }
            ":" | "true" | "false" | "export" | "local" | "mkdir" | "sleep" | "test" | "[" => {}
            _ => return self.nested(|shell| shell.external(name, args, stdin)),
        }
        Ok(SILENT)
    }

    pub fn external(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<Stream> {
        if let Some(output) = self.wrapper(name, args, stdin)? {
            return Ok(output);
        }
        if self.interpreter(name, args, stdin)?
            || self.launcher(name, args, stdin)?
            || self.elsewhere(name, args, stdin)?
        {
            return Ok(None);
        }
        let mut call = Call { args, stdin, output: None, shell: self };
        programs::run(name, &mut call)?;
        Ok(call.output)
    }

    fn forget(&mut self, names: &[Arg]) -> Result<()> {
        let mut names = names.iter().filter(|name| is_name(&name.text));
        names.try_for_each(|name| self.set(&name.text, vec![Arg::new(UNKNOWN)]))
    }

    fn cd(&mut self, args: &[Arg]) -> Result<()> {
        let target = match Options::parse(args, "").operands.into_iter().next() {
            Some(arg) if arg.text == "-" => self.scope.previous.as_deref().map(folder),
            Some(arg) if arg.text.is_empty() => return Ok(()),
            None => Some(Arg::new(HOME_MARK)),
            other => other,
        };
        self.change_folder(&target.unwrap_or_else(|| Arg::new(UNKNOWN)))
    }

    fn folder_stack(&mut self, name: &str, args: &[Arg]) -> Result<()> {
        self.spend(8 * self.scope.pushed.len())?;
        let cwd = self.scope.cwd.clone();
        let pushed = Rc::make_mut(&mut self.scope.pushed);
        let top = if args.is_empty() { pushed.pop().flatten() } else { None };
        if name == "pushd" {
            pushed.push(cwd);
        }
        match args {
            [target] if name == "pushd" && !target.text.starts_with(['+', '-']) => self.cd(args),
            _ => self.change_folder(&top.as_deref().map_or_else(|| Arg::new(UNKNOWN), folder)),
        }
    }
}
