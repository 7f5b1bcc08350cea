//! Which commands an exit status of 0 speaks for.
//!
//! In `a | b; c || d && e` that is only `e`: any other may have failed, or never run.

use crate::Result;
use crate::shell::Shell;
use crate::word::Arg;

/// The options of `set` under which more commands' failures show.
#[derive(Clone, Copy, Default)]
pub struct Strictness {
    pub errexit: bool,
    pub pipefail: bool,
}

impl Strictness {
    pub fn set(&mut self, args: &[Arg]) {
        let mut is_on = true;
        for word in args.iter().map(|arg| &*arg.text).take_while(|word| *word != "--") {
            let is_flags = word.starts_with(['-', '+']);
            is_on = if is_flags { word.starts_with('-') } else { is_on };
            if word == "errexit" || is_flags && word.contains('e') {
                self.errexit = is_on;
            } else if word == "pipefail" {
                self.pipefail = is_on;
            }
        }
    }
}

impl Shell<'_> {
    pub fn is_unchecked(&self) -> bool {
        self.unchecked || self.may_have_left
    }

    /// Follows commands whose failure, unless they are `checked`, would not show.
    pub fn checked_if<T>(
        &mut self,
        checked: bool,
        run: impl FnOnce(&mut Shell) -> Result<T>,
    ) -> Result<T> {
        let outer = self.unchecked;
        self.unchecked |= !checked;
        let result = run(self);
        self.unchecked = outer;
        result
    }

    /// After an `exit` that may give 0, nothing is known to have run.
    pub fn note_exit(&mut self, args: &[Arg]) {
        let code = args.first().and_then(|arg| arg.text.parse::<u8>().ok());
        self.may_have_left |= code.is_none_or(|code| code == 0);
    }
}
