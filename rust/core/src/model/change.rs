//! What a call does to files, by its own arguments or through the commands that it runs.

use std::rc::Rc;

use agentspoor_shell::{Setting, Touch, resolve, touches_in};

use super::{Edit, Effect, Input, Step, WorkingFolder};

/// Stands for a folder that is not known. No real path lies below it.
const NOWHERE: &str = "/\0";

#[derive(Clone)]
pub struct Change {
    pub touch: Touch,
    /// Read from a command rather than recorded.
    pub inferred: bool,
    pub edits: Vec<Edit>,
    pub field: String,
    /// The text that shows it: a path as it was written, or a command.
    pub evidence: Rc<str>,
}

/// How to read a call's commands.
pub struct Reading<'a> {
    /// The agent's current folder.
    pub cwd: Option<&'a str>,
    /// Parsing a command costs far more than a look at its text.
    pub is_worth_parsing: &'a dyn Fn(&str) -> bool,
    /// The text of a script that was written earlier, by its path.
    pub script: &'a dyn Fn(&str) -> Option<String>,
}

/// The folder in which a call's relative paths start.
pub fn working_folder(input: &Input, cwd: Option<&str>) -> Option<String> {
    match &input.folder {
        WorkingFolder::Current => cwd.map(|cwd| resolve(None, cwd)),
        WorkingFolder::Named(folder) => Some(resolve(cwd, folder)),
        WorkingFolder::Several => Some(NOWHERE.to_owned()),
    }
}

/// The changes that `input` asks for, in order.
pub fn of_input(input: &Input, reading: &Reading) -> Vec<Change> {
    let cwd = working_folder(input, reading.cwd);
    let setting = Setting { cwd: cwd.as_deref(), dialect: input.dialect, script: reading.script };
    let mut changes = Vec::new();
    for step in &input.steps {
        match step {
            Step::File(file) => changes.push(Change {
                touch: Touch {
                    // As in a command, what lies in the home is known only by the end of its path.
                    path: match input.below_home(file) {
                        Some(rest) => resolve(None, rest),
                        None => resolve(setting.cwd, &file.path),
                    },
                    effect: file.effect,
                    ..Touch::default()
                },
                inferred: false,
                edits: file.edits.clone(),
                field: file.field.clone(),
                evidence: file.path.as_str().into(),
            }),
            Step::Run { command, field } if (reading.is_worth_parsing)(command) => {
                changes.extend(of_command(command, field, &setting));
            }
            Step::Run { .. } => {}
        }
    }
    changes.iter_mut().for_each(|change| change.touch.unchecked |= input.only_starts);
    changes
}

fn of_command(command: &str, field: &str, setting: &Setting) -> Vec<Change> {
    let (touched, field) = match touches_in(command, setting) {
        Ok(touched) => (touched, field.to_owned()),
        Err(_) => (guesses(command, setting.cwd), format!("{field} (unparsed)")),
    };
    let evidence: Rc<str> = command.into();
    let change = |mut touch: Touch| {
        let written = touch.text.take().map(|new| Edit::Replace { old: String::new(), new });
        let field = match &touch.script {
            Some(script) => format!("{field} (runs {script})"),
            None => field.clone(),
        };
        let edits = written.into_iter().collect();
        Change { touch, inferred: true, edits, field, evidence: evidence.clone() }
    };
    touched.into_iter().map(change).collect()
}

/// In a command that does not parse a redirection is still plain to see, and any other word may
/// name a file that it changed.
fn guesses(command: &str, cwd: Option<&str>) -> Vec<Touch> {
    const MOST: usize = 4096;
    let redirected = command.split('>').skip(1).filter_map(|rest| rest.split_whitespace().next());
    let redirected = redirected.map(|word| (word.trim_matches(['"', '\'', ';']), false));
    let words = command.split(|c: char| c.is_whitespace() || "\"'`;,()<>|=".contains(c));
    let named = words.filter(|word| word.contains(['.', '/', '\\'])).map(|word| (word, true));
    let written = |(path, possible)| Touch {
        path: resolve(cwd, path),
        effect: Effect::Write,
        possible,
        unchecked: true,
        ..Touch::default()
    };
    redirected.chain(named).filter(|(path, _)| !path.is_empty()).take(MOST).map(written).collect()
}
