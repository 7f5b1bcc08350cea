//! All that a command does: each simple command that it runs, and each file that those touch.

use crate::command::Command;
use crate::shell::Shell;
use crate::trail::Trail;
use crate::word::{CLOSE, OPEN};
use crate::{Setting, Touch, follow};

/// Stands for the home folder, which a command does not show.
pub const HOME: &str = "/home/~";

/// A touch, with the index of the command that made it.
#[derive(Clone, Debug)]
pub struct Touched {
    pub touch: Touch,
    pub command: Option<usize>,
    pub host: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Activity {
    /// In order, each wrapper before what it runs.
    pub commands: Vec<Command>,
    pub touches: Vec<Touched>,
    /// Each file that was written, with the programs whose output went into it.
    pub made: Vec<(String, Vec<String>)>,
    /// Some of the text could not be parsed whole, and was taken piece by piece.
    pub unparsed: bool,
}

/// Unlike [`touches_in`](crate::touches_in), this follows commands onto other hosts, takes the home
/// folder for [`HOME`], and does what it can with text that does not parse.
///
/// `made_by` gives what an earlier activity's `made` said of a path.
pub fn activity(
    command: &str,
    setting: &Setting,
    made_by: &dyn Fn(&str) -> Vec<String>,
) -> Activity {
    let command = command.replace([OPEN, CLOSE], "\u{fffd}");
    let fresh = || {
        let mut shell = Shell::new(setting);
        shell.trail = Some(Trail::new(made_by));
        shell
    };
    let shell = follow(&command, setting, fresh).unwrap_or_else(|_| {
        let mut shell = fresh();
        shell.piece_by_piece(&command);
        shell
    });
    shell.trail.map(|trail| trail.into_activity(shell.touches)).unwrap_or_default()
}
