//! What a call does to files, by its own arguments or through the commands that it runs.

use agentspoor_shell::{Touch, resolve, touches};

use super::{Effect, Input, Step, WorkingFolder, diff};

/// Stands for a folder that is not known. No real path lies below it.
const NOWHERE: &str = "/\0";

#[derive(Clone)]
pub struct Change {
    pub path: String,
    pub effect: Effect,
    /// Everything below the path is affected too.
    pub tree: bool,
    /// The path holds wildcards.
    pub glob: bool,
    /// The file that this is a copy of.
    pub original: Option<String>,
    /// Read from a shell command rather than recorded.
    pub inferred: bool,
    pub diff: Option<String>,
    pub field: String,
    /// The text that shows it.
    pub evidence: String,
}

/// The changes that `input` asks for, if its agent is in `cwd`.
///
/// Commands that are not `worth_parsing` are passed over. In one that does not parse, only a
/// redirection to a file called `name` is seen.
pub fn of_input(
    input: &Input,
    cwd: Option<&str>,
    worth_parsing: &dyn Fn(&str) -> bool,
    name: &str,
) -> Vec<Change> {
    let cwd = match &input.folder {
        WorkingFolder::Current => cwd.map(str::to_owned),
        WorkingFolder::Named(folder) => Some(resolve(cwd, folder)),
        WorkingFolder::Several => Some(NOWHERE.to_owned()),
    };
    let mut changes = Vec::new();
    for step in &input.steps {
        match step {
            Step::File(file) => changes.push(Change {
                path: resolve(cwd.as_deref(), &file.path),
                effect: file.effect,
                tree: false,
                glob: false,
                original: None,
                inferred: false,
                diff: diff::of_file(file),
                field: file.field.clone(),
                evidence: file.path.clone(),
            }),
            Step::Run { command, field } if worth_parsing(command) => {
                changes.extend(of_command(command, field, cwd.as_deref(), name));
            }
            Step::Run { .. } => {}
        }
    }
    changes
}

fn of_command(command: &str, field: &str, cwd: Option<&str>, name: &str) -> Vec<Change> {
    let (touched, field) = match touches(command, cwd) {
        Ok(touched) => (touched, field.to_owned()),
        Err(_) => (redirections(command, cwd, name), format!("{field} (unparsed)")),
    };
    let change = |Touch { path, effect, tree, glob, text, original }| Change {
        path,
        effect,
        tree,
        glob,
        original,
        inferred: true,
        diff: text.as_deref().map(diff::added).filter(|diff| !diff.is_empty()),
        field: field.clone(),
        evidence: command.to_owned(),
    };
    touched.into_iter().map(change).collect()
}

/// In PowerShell, or in a command that was cut, a redirection is still plain to see.
fn redirections(command: &str, cwd: Option<&str>, name: &str) -> Vec<Touch> {
    let words = command.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next());
    let paths = words.map(|word| word.trim_matches(['"', '\'', ';']));
    let written = |path| Touch {
        path: resolve(cwd, path),
        effect: Effect::Write,
        tree: false,
        glob: false,
        text: None,
        original: None,
    };
    paths.filter(|path| path.ends_with(name)).map(written).collect()
}
