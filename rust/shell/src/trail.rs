//! Notes each simple command as the shell comes to it, and whose output it is given.
//!
//! Nothing here has any effect unless the shell has a trail.

use crate::activity::{Activity, Touched};
use crate::command::Command;
use crate::options::listed;
use crate::shell::Shell;
use crate::word::{Arg, HOME_MARK, SPENT, segments};
use crate::{Effect, Result, Touch, code};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

/// The most programs that are named as the source of one stream or file.
const MOST_SOURCES: usize = 32;

pub struct Trail<'s> {
    commands: Vec<Command>,
    /// The command that is running.
    current: Option<usize>,
    /// For each of the shell's touches, its command and its host.
    touched: Vec<(Option<usize>, Option<Rc<str>>)>,
    /// By its mark, the programs behind a substitution whose value is not known.
    outputs: HashMap<String, Vec<String>>,
    /// By command, the programs behind the files that it prints.
    printed: HashMap<usize, Vec<String>>,
    made: BTreeMap<String, Vec<String>>,
    made_earlier: &'s dyn Fn(&str) -> Vec<String>,
    unparsed: bool,
}

fn add_new(known: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for name in more {
        if known.len() < MOST_SOURCES && !known.contains(&name) {
            known.push(name);
        }
    }
}

impl<'s> Trail<'s> {
    pub fn new(made_earlier: &'s dyn Fn(&str) -> Vec<String>) -> Self {
        let (commands, current, touched, outputs, printed, made, unparsed) = Default::default();
        Self { commands, current, touched, outputs, printed, made, made_earlier, unparsed }
    }

    pub fn into_activity(mut self, touches: Vec<Touch>) -> Activity {
        for parent in self.commands.iter().filter_map(|own| own.parent).collect::<Vec<_>>() {
            self.commands[parent].runs_others = true;
        }
        self.commands.iter_mut().for_each(Command::drop_prose);
        let touched = |(touch, (command, host)): (_, (_, Option<Rc<str>>))| Touched {
            touch,
            command,
            host: host.as_deref().map(String::from),
        };
        Activity {
            commands: self.commands,
            touches: touches.into_iter().zip(self.touched).map(touched).collect(),
            made: self.made.into_iter().collect(),
            unparsed: self.unparsed,
        }
    }

    fn programs(&self, range: Range<usize>) -> Vec<String> {
        let mut names = Vec::new();
        for index in range.rev().take(256) {
            add_new(&mut names, [self.commands[index].program.clone()]);
            add_new(&mut names, self.printed.get(&index).into_iter().flatten().cloned());
        }
        names
    }

    fn makers(&self, path: &str) -> Vec<String> {
        self.made.get(path).cloned().unwrap_or_else(|| (self.made_earlier)(path))
    }

    fn runs_output_of(&mut self, programs: Vec<String>) {
        if let Some(current) = self.current {
            add_new(&mut self.commands[current].code_from, programs);
        }
    }
}

/// What `end_command` needs to go back to the command before.
pub struct Outer(Option<usize>);

impl Shell<'_> {
    /// How many commands have been noted.
    pub fn noted(&self) -> usize {
        self.trail.as_ref().map_or(0, |trail| trail.commands.len())
    }

    pub fn begin_command<'w>(
        &mut self,
        program: &str,
        args: impl IntoIterator<Item = &'w str>,
        stdin: Option<&str>,
    ) -> Result<Outer> {
        let Some(trail) = &self.trail else { return Ok(Outer(None)) };
        let stdin_from = trail.programs(self.scope.upstream.clone());
        let typed = self.spell(program)?;
        let name = code::base_name(&typed).to_lowercase();
        let shared: usize = self.scope.environment.iter().chain(&stdin_from).map(String::len).sum();
        self.spend(512 + shared)?;
        let input = self.scope.input.clone();
        let command = Command {
            program: name.strip_suffix(".exe").unwrap_or(&name).to_owned(),
            typed,
            args: args.into_iter().map(|arg| self.spell(arg)).collect::<Result<_>>()?,
            cwd: self.scope.cwd.as_deref().map(String::from),
            parent: self.trail.as_ref().and_then(|trail| trail.current),
            environment: self.scope.environment.to_vec(),
            code: None,
            stdin: stdin.and_then(code::shown).map(|text| self.spell(text)).transpose()?,
            stdin_file: input.map(|file| self.spell(&file.text)).transpose()?,
            stdin_from,
            outputs: Vec::new(),
            code_from: Vec::new(),
            host: self.scope.host.as_deref().map(String::from),
            script: self.shown_by.clone(),
            unchecked: self.is_unchecked(),
            runs_others: false,
        };
        Ok(Outer(self.trail.as_mut().and_then(|trail| {
            trail.commands.push(command);
            trail.current.replace(trail.commands.len() - 1)
        })))
    }

    pub fn end_command(&mut self, Outer(outer): Outer) {
        if let Some(trail) = &mut self.trail {
            trail.current = outer;
        }
    }

    /// Takes back the latest command, which has done nothing yet and will be noted again.
    pub fn retract_command(&mut self, outer: Outer) {
        self.trail.as_mut().map(|trail| trail.commands.pop());
        self.end_command(outer);
    }

    pub fn as_command<T>(
        &mut self,
        program: &str,
        args: &[Arg],
        stdin: Option<&str>,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = self.begin_command(program, args.iter().map(|arg| &*arg.text), stdin)?;
        let result = run(self);
        self.end_command(outer);
        result
    }

    /// Redirections belong to the last command of those from `first` on, though it is not running.
    pub fn resume_last(&mut self, first: usize) -> Outer {
        let Some(trail) = &mut self.trail else { return Outer(None) };
        let host = self.scope.host.as_deref();
        let is_here = |index: &usize| trail.commands[*index].host.as_deref() == host;
        let (outer, last) = (trail.current, (first..trail.commands.len()).rfind(is_here));
        trail.current = last.or(outer);
        Outer(outer)
    }

    pub fn note_output(&mut self, file: &Arg, appends: bool) -> Result<()> {
        let file = self.trail.is_some().then(|| self.spell(&file.text)).transpose()?;
        if let Some(Trail { commands, current: Some(current), .. }) = &mut self.trail {
            let sign = if appends { ">>" } else { ">" };
            commands[*current].outputs.extend(file.map(|file| format!("{sign} {file}")));
        }
        Ok(())
    }

    /// Gives an earlier touch to the command that is running.
    pub fn claim_touch(&mut self, index: usize) {
        if let Some(trail) = &mut self.trail {
            trail.touched[index].0 = trail.current;
        }
    }

    pub fn note_touch(&mut self, touch: &Touch) {
        let Some(trail) = &mut self.trail else { return };
        let is_same_command = trail.touched.last().is_some_and(|last| last.0 == trail.current);
        trail.touched.push((trail.current, self.scope.host.clone()));
        if touch.effect != Effect::Write || touch.possible || self.scope.host.is_some() {
            return;
        }
        let writer = trail.current.map(|current| &trail.commands[current]);
        let copies = writer.is_some_and(|own| listed("cp mv install", &own.program));
        let source = self.touches.last().filter(|_| copies && is_same_command);
        let source = touch.original.as_ref().or(source.map(|source| &source.path));
        let mut makers = source.map(|path| trail.makers(path)).unwrap_or_default();
        match writer {
            // These leave a file's content as it is.
            Some(own) if matches!(&*own.program, "chmod" | "chown" | "chgrp" | "touch") => return,
            Some(own) => add_new(&mut makers, own.stdin_from.iter().chain([&own.program]).cloned()),
            None => {}
        }
        let printed = trail.current.and_then(|current| trail.printed.get(&current));
        add_new(&mut makers, printed.into_iter().flatten().cloned());
        trail.made.insert(touch.path.clone(), makers);
    }

    pub fn note_code(&mut self, code: &str) -> Result<()> {
        let code = self.trail.is_some().then(|| self.spell(code)).transpose()?;
        if let Some(Trail { commands, current: Some(current), .. }) = &mut self.trail {
            // What that code hands to `exec` comes later.
            commands[*current].code = commands[*current].code.take().or(code);
        }
        Ok(())
    }

    /// Gives a command its words back as they were typed.
    pub fn restore_words(&mut self, index: usize, words: &[String]) -> Result<()> {
        if index < self.noted() {
            let words = words.iter().map(|word| self.spell(word)).collect::<Result<_>>()?;
            if let Some(trail) = &mut self.trail {
                trail.commands[index].args = words;
            }
        }
        Ok(())
    }

    /// These commands feed the one that is running, though by no pipe.
    pub fn takes_output_of(&mut self, commands: Range<usize>) {
        if let Some(trail) = &mut self.trail
            && let Some(current) = trail.current
        {
            let programs = trail.programs(commands);
            add_new(&mut trail.commands[current].stdin_from, programs);
        }
    }

    /// An assignment on its own is noted as an `export`, which it is if the variable was exported.
    pub fn note_assignment(&mut self) -> Result<()> {
        self.as_command("export", &[], None, |_| Ok(()))
    }

    /// Whether `find` made the list of files that is being worked through.
    pub fn has_run_find(&self) -> bool {
        let mut latest = self.trail.iter().flat_map(|trail| trail.commands.iter().rev().take(16));
        latest.any(|command| command.program == "find")
    }

    pub fn note_variable(&mut self, name: &str, value: &str) -> Result<()> {
        if self.trail.is_some() {
            let setting = format!("{name}={}", self.spell(value)?);
            self.spend(self.scope.environment.iter().map(String::len).sum())?;
            Rc::make_mut(&mut self.scope.environment).push(setting);
        }
        Ok(())
    }

    /// The commands from `first` on gave the substitution with this mark its value.
    pub fn note_substitution(&mut self, mark: &str, first: usize) {
        if let Some(trail) = self.trail.as_mut().filter(|trail| trail.commands.len() > first) {
            trail.outputs.insert(mark.to_owned(), trail.programs(first..trail.commands.len()));
        }
    }

    /// The commands from `first` on feed this device.
    pub fn note_pipe(&mut self, device: &str, first: usize) {
        if let Some(trail) = &mut self.trail {
            trail.made.insert(device.to_owned(), trail.programs(first..trail.commands.len()));
        }
    }

    pub fn runs_output_of(&mut self, commands: Range<usize>) {
        if let Some(trail) = &mut self.trail {
            trail.runs_output_of(trail.programs(commands));
        }
    }

    pub fn runs_its_input(&mut self) {
        self.runs_output_of(self.scope.upstream.clone());
    }

    pub fn runs_file(&mut self, path: &str) {
        if let Some(trail) = self.trail.as_mut().filter(|_| self.scope.host.is_none()) {
            trail.runs_output_of(trail.makers(path));
        }
    }

    /// The running command prints this file, and so passes on the output of what made it.
    pub fn prints_file(&mut self, file: &Arg) -> Result<()> {
        if self.trail.is_some()
            && self.scope.host.is_none()
            && let Some(path) = self.path(file)?
            && let Some(trail) = &mut self.trail
            && let Some(current) = trail.current
        {
            let makers = trail.makers(&path);
            add_new(trail.printed.entry(current).or_default(), makers);
        }
        Ok(())
    }

    /// Code that starts with a substitution is that substitution's output.
    pub fn runs_text(&mut self, code: &str) {
        if let Some(trail) = &mut self.trail
            && let Some(("", Some(mark))) = segments(code.trim_start()).next()
            && let Some(programs) = trail.outputs.get(mark.trim_start_matches(SPENT))
        {
            trail.runs_output_of(programs.clone());
        }
    }

    /// What a variable holds on nearly every machine.
    pub fn usual_value(&self, name: &str) -> Option<Arg> {
        self.trail.as_ref()?;
        let below_home = match name {
            "HOME" | "USERPROFILE" => "",
            "XDG_CONFIG_HOME" => "/.config",
            "HISTFILE" => "/.bash_history",
            "APPDATA" => "/AppData/Roaming",
            "LOCALAPPDATA" => "/AppData/Local",
            "PROFILE" => "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1",
            "SYSTEMROOT" | "WINDIR" => return Some(Arg::new("C:/Windows")),
            _ => return None,
        };
        Some(Arg::new(format!("{HOME_MARK}{below_home}")))
    }

    /// Follows what it can of text that does not parse: lines, their parts, or bare words.
    pub fn piece_by_piece(&mut self, text: &str) {
        let Some(trail) = &mut self.trail else { return };
        (trail.unparsed, self.unchecked) = (true, true);
        for line in text.lines() {
            if self.source(line, None).is_ok() {
                continue;
            }
            for part in line.split([';', '&', '(', ')', '{', '}']) {
                if self.source(part, None).is_err() {
                    let words = part.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
                    _ = self.run(&words.map(Arg::new).collect::<Vec<_>>(), None);
                }
            }
        }
    }
}
