//! The command lines of interpreters: where each finds its code and that code's arguments.

use crate::options::{Options, listed};
use crate::programs::{self, Call};
use crate::scripts::Language;
use crate::shell::Shell;
use crate::word::{Arg, CLOSE};
use crate::{Result, cmd, code, powershell};
use std::borrow::Cow;

pub fn is_stdin(file: &Arg) -> bool {
    matches!(file.text.as_str(), "-" | "/dev/stdin")
}

impl Shell<'_> {
    /// The name by which a program is known, without its folder or its Windows extension.
    pub fn program_name<'a>(&mut self, program: &'a str) -> Result<Cow<'a, str>> {
        let name = code::base_name(program);
        if name.contains(CLOSE) && self.spell(name)?.to_ascii_lowercase().contains("python") {
            return Ok("python".into());
        }
        Ok(match code::split_extension(name) {
            (stem, ".exe" | ".EXE" | ".cmd") => stem.to_ascii_lowercase().into(),
            _ if name.eq_ignore_ascii_case("powershell") => "powershell".into(),
            _ => name.into(),
        })
    }

    /// Says whether `name` is an interpreter. POSIX shells are among the wrappers.
    pub fn interpreter(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<bool> {
        let Some(language) = Language::of_interpreter(name) else { return Ok(false) };
        match language {
            Language::Shell => return Ok(false),
            Language::Python => self.python(args, stdin)?,
            Language::JavaScript => return self.javascript(name, args, stdin),
            Language::Perl | Language::Ruby => self.perl_or_ruby(language, args, stdin)?,
            Language::Php => {
                let options = Options::leading(args, "r d c S t");
                if !options.has("l S v") {
                    self.code_or_file(language, options.value("r"), &options.operands, stdin)?;
                }
            }
            Language::PowerShell => powershell::launch(self, args, stdin)?,
            Language::Batch => cmd::launch(self, args)?,
        }
        Ok(true)
    }

    fn code_or_file(
        &mut self,
        language: Language,
        code: Option<&Arg>,
        operands: &[Arg],
        stdin: Option<&str>,
    ) -> Result<()> {
        match (code, operands, stdin) {
            (Some(code), args, _) => self.run_code(language, &code.text, args),
            (None, [file, args @ ..], _) if !is_stdin(file) => {
                self.run_file(file, Some(language), args, stdin).map(drop)
            }
            (None, _, Some(code)) => {
                self.run_code(language, code, operands.get(1..).unwrap_or_default())
            }
            (None, _, None) => self.run_input(language, operands.get(1..).unwrap_or_default()),
        }
    }

    fn python(&mut self, args: &[Arg], stdin: Option<&str>) -> Result<()> {
        let options = Options::leading_until(args, "c m W X", "c m");
        let rest = &options.operands;
        match (options.value("c"), options.value("m")) {
            (Some(code), _) => self.run_code(Language::Python, &code.text, rest),
            (None, Some(module)) => self.module(&module.text, rest, stdin),
            _ => self.code_or_file(Language::Python, None, rest, stdin),
        }
    }

    /// `python -m` runs either a tool or a file of the project.
    fn module(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<()> {
        let file = Arg::new(format!("{}.py", name.replace('.', "/")));
        let path = self.path(&file)?.unwrap_or_default();
        if self.written.contains_key(&path) || (self.earlier)(&path).is_some() {
            return self.run_file(&file, Some(Language::Python), args, stdin).map(drop);
        }
        self.as_command(name, args, stdin, |shell| {
            shell.nested(|shell| shell.external(name, args, stdin)).map(drop)
        })
    }

    fn javascript(&mut self, name: &str, args: &[Arg], stdin: Option<&str>) -> Result<bool> {
        let valued = "e p r eval print require import loader input-type env-file config tsconfig";
        // `-pe CODE` is not `-p` with the code `e`.
        let plain = |arg: &Arg| if arg.text == "-pe" { Arg::new("-e") } else { arg.clone() };
        let mut options = Options::leading(&args.iter().map(plain).collect::<Vec<_>>(), valued);
        let mut code = options.value("e p eval print").cloned();
        if code.is_none() && matches!(name, "deno" | "bun") {
            match options.operands.split_first() {
                Some((verb, rest)) if verb.text == "eval" => {
                    options = Options::leading(rest, "");
                    code = (!options.operands.is_empty()).then(|| options.operands.remove(0));
                }
                Some((verb, rest)) if verb.text == "run" => {
                    options = Options::leading(rest, valued)
                }
                _ => {}
            }
            // Both are package managers too.
            let is_verb =
                |first: &Arg| !is_stdin(first) && Language::of_name(&first.text).is_none();
            if code.is_none() && options.operands.first().is_some_and(is_verb) {
                return Ok(false);
            }
        }
        let tool =
            options.operands.first().is_some_and(|first| listed("inspect watch", &first.text));
        if !options.has("c check v version") && !tool {
            self.code_or_file(Language::JavaScript, code.as_ref(), &options.operands, stdin)?;
        }
        Ok(true)
    }

    fn perl_or_ruby(
        &mut self,
        language: Language,
        args: &[Arg],
        stdin: Option<&str>,
    ) -> Result<()> {
        let options = Options::leading(args, "e E I r i? M? m? F? C? x?");
        let lines: Vec<_> = options.values("e E").map(|line| line.text.as_str()).collect();
        let code = (!lines.is_empty()).then(|| Arg::new(lines.join("\n")));
        if !options.has("c v") {
            self.code_or_file(language, code.as_ref(), &options.operands, stdin)?;
        }
        if options.has("i n p") {
            let mut call = Call { args, stdin, output: None, shell: self };
            let files = options.operands_after("e E");
            programs::edit(&mut call, files, options.has("i"), options.value("i"))?;
        }
        Ok(())
    }
}
