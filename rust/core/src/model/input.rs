//! A call's input, in one form for every harness. `Tools::input` makes it.

use std::borrow::Cow;

use agentspoor_shell::{HOME, resolve};

use super::{Dialect, Effect};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub folder: WorkingFolder,
    /// The language of its commands.
    pub dialect: Dialect,
    /// The commands that it runs and the files that it touches, in order.
    pub steps: Vec<Step>,
    /// The file that an argument names, as it was written.
    pub target: Option<String>,
    pub url: Option<String>,
    /// What it tells other agents: one for each agent that it starts or writes to.
    pub briefs: Vec<Brief>,
    /// The tool takes a list of briefs, however many this call has.
    pub is_batch: bool,
    pub expands_home: bool,
    /// The call succeeds once its commands have started, however they end.
    pub only_starts: bool,
}

/// The steps of a simple input, read straight from its record.
pub enum Glance<'a> {
    Nothing,
    /// A POSIX command, in the agent's current folder.
    Run(Cow<'a, str>),
    /// `is_whole` is false if only a part of the file is replaced.
    File {
        path: Cow<'a, str>,
        effect: Effect,
        is_whole: bool,
    },
}

/// Where relative paths start.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum WorkingFolder {
    /// The agent's current folder.
    #[default]
    Current,
    Named(String),
    /// The steps run in different folders, and the input does not show which in which.
    Several,
}

/// `field` is the step's place in the recorded input, such as `input.command`.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Run { command: String, field: String },
    File(FileStep),
}

impl Step {
    pub fn run(command: &str, field: &str) -> Self {
        Self::Run { command: command.to_owned(), field: field.to_owned() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileStep {
    /// As it was written.
    pub path: String,
    pub effect: Effect,
    pub edits: Vec<Edit>,
    pub field: String,
    /// It is part of a patch, which can name any number of files.
    pub in_patch: bool,
}

impl FileStep {
    pub fn in_patch(path: &str, effect: Effect, field: &str) -> Self {
        let (path, field) = (path.to_owned(), field.to_owned());
        Self { path, effect, edits: Vec::new(), field, in_patch: true }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// `old` is empty when a whole file is written.
    Replace { old: String, new: String },
    /// Lines that are marked as in a unified diff.
    Hunks(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Brief {
    pub words: Option<String>,
    pub description: Option<String>,
    pub agent_type: Option<String>,
    /// A name by which the new agent will know itself.
    pub alias: Option<String>,
    /// The existing agent that it is for.
    pub recipient: Option<String>,
    /// A spawning tool is used to carry an existing agent on.
    pub resumes: bool,
}

impl Input {
    /// The rest of a file's path, if its tool takes the start for the home folder.
    pub fn below_home<'a>(&self, file: &'a FileStep) -> Option<&'a str> {
        file.path.strip_prefix("~/").filter(|_| self.expands_home && !file.in_patch)
    }

    /// As an `activity` would spell it.
    pub fn path_of(&self, file: &FileStep, cwd: Option<&str>) -> String {
        match self.below_home(file) {
            Some(rest) => resolve(Some(HOME), rest),
            None => resolve(cwd, &file.path),
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match step {
            Step::Run { command, .. } => Some(&**command),
            Step::File(_) => None,
        })
    }

    pub fn files(&self) -> impl Iterator<Item = &FileStep> {
        self.steps.iter().filter_map(|step| match step {
            Step::File(file) => Some(file),
            Step::Run { .. } => None,
        })
    }
}
