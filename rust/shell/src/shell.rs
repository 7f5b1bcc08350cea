//! The state of the imagined shell, and the touches that it has seen.

use crate::activity::HOME;
use crate::scripts::Written;
use crate::status::Strictness;
use crate::trail::Trail;
use crate::word::{Arg, Piece, SPENT, below_home, segments};
use crate::{Result, Setting, Touch, Unparsed, lift};
use brush_parser::ast::FunctionBody;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// Bounds time and memory. A unit is about one byte read or produced.
const FUEL: usize = 32 << 20;
const DEEPEST: usize = 64;
/// Code in other languages nests more, in smaller frames.
const DEEPEST_CODE: usize = 160;
/// No file system takes a longer path.
pub const LONGEST_PATH: usize = 4096;

/// What flows through a pipe, if that is known.
pub type Stream = Option<String>;
pub const SILENT: Stream = Some(String::new());

/// What a subshell copies. Shared until it changes, because every pipeline makes copies.
#[derive(Clone, Default)]
pub struct Scope {
    pub cwd: Option<Rc<str>>,
    pub previous: Option<Rc<str>>,
    pub pushed: Rc<Vec<Option<Rc<str>>>>,
    pub variables: Rc<HashMap<Rc<str>, Rc<[Arg]>>>,
    /// `$1` onwards, if known.
    pub arguments: Option<Rc<[Arg]>>,
    /// The path of the script that is running.
    pub script: Option<Rc<str>>,
    /// The file that standard input is redirected from.
    pub input: Option<Rc<Arg>>,
    /// Code has picked among the files that a wildcard matched, so not all of them are touched.
    pub filtered: bool,
    pub strictness: Strictness,
    /// For a trail: the commands that feed standard input, the exported variables, and the host.
    pub upstream: Range<usize>,
    pub environment: Rc<Vec<String>>,
    pub host: Option<Rc<str>>,
}

pub struct Shell<'s> {
    pub scope: Scope,
    /// The folder in which the command started.
    pub start: Option<&'s str>,
    pub pieces: Vec<Rc<Piece>>,
    pub functions: HashMap<String, Rc<FunctionBody>>,
    /// The functions being followed, so that recursion stops.
    pub calls: Vec<String>,
    /// The scripts being followed, likewise.
    pub running: Vec<String>,
    /// What this command has put in files, in case it runs them.
    pub written: HashMap<String, Written>,
    pub earlier: &'s dyn Fn(&str) -> Option<String>,
    /// The script from `earlier` that is being followed.
    pub shown_by: Option<String>,
    pub touches: Vec<Touch>,
    pub trail: Option<Trail<'s>>,
    pub fuel: usize,
    /// See `status`.
    pub unchecked: bool,
    pub may_have_left: bool,
    depth: usize,
    code_depth: usize,
}

impl<'s> Shell<'s> {
    pub fn new(setting: &Setting<'s>) -> Self {
        Shell {
            scope: Scope { cwd: setting.cwd.map(Rc::from), ..Scope::default() },
            start: setting.cwd,
            pieces: Vec::new(),
            functions: HashMap::new(),
            calls: Vec::new(),
            running: Vec::new(),
            written: HashMap::new(),
            earlier: setting.script,
            shown_by: None,
            touches: Vec::new(),
            trail: None,
            fuel: FUEL,
            unchecked: false,
            may_have_left: false,
            depth: 0,
            code_depth: 0,
        }
    }

    pub fn into_touches(self) -> Vec<Touch> {
        let (mut places, mut once) = (HashMap::new(), Vec::new());
        for touch in self.touches {
            let same = Touch { unchecked: false, ..touch.clone() };
            let place = *places.entry(same).or_insert(once.len());
            match once.get_mut(place) {
                Some(Touch { unchecked, .. }) => *unchecked &= touch.unchecked,
                None => once.push(touch),
            }
        }
        once
    }

    /// Parses and follows a script in the current scope.
    pub fn source(&mut self, script: &str, stdin: Option<&str>) -> Result<Stream> {
        self.spend(script.len().saturating_mul(4))?;
        let program = lift::program(script, &mut self.pieces, &mut self.fuel)?;
        self.program(&program, stdin)
    }

    pub fn spend(&mut self, fuel: usize) -> Result<()> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(Unparsed)?;
        Ok(())
    }

    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Shell) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            return Err(Unparsed);
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    /// Goes one level deeper into code in another language. `ascend` undoes it.
    pub fn descend(&mut self) -> Result<()> {
        self.spend(32)?;
        if self.code_depth == DEEPEST_CODE {
            return Err(Unparsed);
        }
        self.code_depth += 1;
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.code_depth -= 1;
    }

    pub fn subshell<T>(&mut self, run: impl FnOnce(&mut Shell) -> Result<T>) -> Result<T> {
        let outer = self.scope.clone();
        let result = run(self);
        self.scope = outer;
        result
    }

    pub fn set(&mut self, name: &str, values: Vec<Arg>) -> Result<()> {
        self.spend(64 + 8 * self.scope.variables.len())?;
        Rc::make_mut(&mut self.scope.variables).insert(name.into(), values.into());
        Ok(())
    }

    /// For a trail, the same path with the home folder filled in.
    pub fn at_home(&self, arg: &Arg) -> Option<Arg> {
        let rest = below_home(&arg.text).filter(|_| self.trail.is_some())?;
        Some(arg.with_text(format!("{HOME}{}", rest.replace('\\', "/"))))
    }

    pub fn path(&mut self, arg: &Arg) -> Result<Option<String>> {
        self.spend(64 + arg.text.len() + self.scope.cwd.as_deref().map_or(0, str::len))?;
        let at_home = self.at_home(arg);
        let arg = at_home.as_ref().unwrap_or(arg);
        Ok(arg.path(self.scope.cwd.as_deref()).filter(|path| path.len() <= LONGEST_PATH))
    }

    pub fn change_folder(&mut self, to: &Arg) -> Result<()> {
        let cwd = self.path(to)?.filter(|_| !to.glob).map(Rc::from);
        self.scope.previous = std::mem::replace(&mut self.scope.cwd, cwd);
        Ok(())
    }

    /// Whether the shell is working in or below this path, which proves it a folder.
    pub fn is_inside(&mut self, folder: &Arg) -> Result<bool> {
        let (folder, cwd) = (self.path(folder)?, self.scope.cwd.as_deref());
        let below = folder.zip(cwd).and_then(|(folder, cwd)| cwd.strip_prefix(&folder));
        Ok(below.is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
    }

    /// `text` with each unknown value spelled as the command spelled it.
    pub fn spell(&mut self, text: &str) -> Result<String> {
        let mut out = String::new();
        for (plain, mark) in segments(text) {
            let before = out.len();
            out += plain;
            if let Some(mark) = mark {
                match self.piece(mark.trim_start_matches(SPENT)).as_deref() {
                    Some(Piece::Expansion { source, .. }) => out += source,
                    _ if self.trail.is_some() && mark.ends_with('h') => out += "~",
                    _ => out += "…",
                }
            }
            self.spend(out.len() - before)?;
        }
        Ok(out)
    }

    pub fn piece(&self, mark: &str) -> Option<Rc<Piece>> {
        self.pieces.get(mark.parse::<usize>().ok()?).cloned()
    }
}
