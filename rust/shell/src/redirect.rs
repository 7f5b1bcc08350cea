//! Redirections: which files they open, and what text flows through them.

use crate::programs::Use;
use crate::shell::{SILENT, Shell, Stream};
use crate::word::Arg;
use crate::{Effect, Result};
use brush_parser::ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect};
use std::rc::Rc;

#[derive(Default)]
struct Plumbing {
    /// Replaces standard input.
    input: Option<Stream>,
    input_file: Option<Rc<Arg>>,
    /// The index of the touch that reads that file.
    input_touch: Option<usize>,
    /// The files to write, and which of them, if any, ends up as standard output.
    files: Vec<Arg>,
    output: Option<usize>,
    diverted: bool,
    appends: bool,
}

impl Plumbing {
    fn write(&mut self, file: Option<Arg>, stdout: bool, appends: bool) {
        if stdout {
            self.diverted = true;
            self.appends = appends;
            self.output = file.as_ref().map(|_| self.files.len());
        }
        self.files.extend(file);
    }
}

impl Shell<'_> {
    pub fn redirected(
        &mut self,
        redirects: &[&IoRedirect],
        stdin: Option<&str>,
        run: impl FnOnce(&mut Shell, Option<&str>) -> Result<Stream>,
    ) -> Result<Stream> {
        let (mut plumbing, before) = (Plumbing::default(), self.noted());
        for redirect in redirects {
            self.connect(redirect, &mut plumbing)?;
        }
        // The files are opened before the command can change folder.
        let start = self.scope.cwd.clone();
        let stdin = plumbing.input.as_ref().map_or(stdin, Option::as_deref);
        let outer = std::mem::replace(&mut self.scope.input, plumbing.input_file.take());
        let (upstream, first) = (self.scope.upstream.clone(), self.noted());
        if plumbing.input.is_some() {
            self.scope.upstream = before..first;
        }
        let output = self.nested(|shell| run(shell, stdin));
        (self.scope.input, self.scope.upstream) = (outer, upstream);
        let mut output = output?;
        let end = std::mem::replace(&mut self.scope.cwd, start);
        let outer = self.resume_last(first);
        plumbing.input_touch.into_iter().for_each(|index| self.claim_touch(index));
        for (index, file) in plumbing.files.iter().enumerate() {
            let text = output.take_if(|_| plumbing.output == Some(index));
            self.note_output(file, plumbing.appends)?;
            self.fill(file, text, plumbing.appends)?;
        }
        self.end_command(outer);
        self.scope.cwd = end;
        Ok(if plumbing.diverted { SILENT } else { output })
    }

    fn connect(&mut self, redirect: &IoRedirect, plumbing: &mut Plumbing) -> Result<()> {
        self.spend(16)?;
        match redirect {
            // `lift` turns every here-document into a here-string.
            IoRedirect::HereDocument(..) => plumbing.input = Some(None),
            IoRedirect::HereString(fd, word) => {
                let mut text = self.string(&word.value)?.text;
                if !text.is_empty() && !text.ends_with('\n') {
                    text.push('\n');
                }
                if fd.unwrap_or(0) == 0 {
                    plumbing.input = Some(Some(text));
                }
            }
            IoRedirect::OutputAndError(word, appends) => {
                plumbing.write(Some(self.string(&word.value)?), true, *appends)
            }
            IoRedirect::File(fd, kind, target) => {
                let (file, text) = self.target(target)?;
                match kind {
                    Kind::Read | Kind::DuplicateInput => {
                        let mut text = text;
                        if let Some(file) = file {
                            let before = self.touches.len();
                            self.record(Use::new(&file, Effect::Read))?;
                            plumbing.input_touch = (before..self.touches.len()).next();
                            text = self.written_here(&file)?;
                            plumbing.input_file = Some(Rc::new(file));
                        }
                        if fd.unwrap_or(0) == 0 {
                            plumbing.input = Some(text);
                        }
                    }
                    Kind::ReadAndWrite => plumbing.write(file, *fd == Some(1), false),
                    _ => plumbing.write(file, fd.unwrap_or(1) == 1, matches!(kind, Kind::Append)),
                }
            }
        }
        Ok(())
    }

    /// The file that a redirection names, or else the text that it would yield.
    fn target(&mut self, target: &Target) -> Result<(Option<Arg>, Stream)> {
        Ok(match target {
            Target::Fd(_) => (None, None),
            Target::ProcessSubstitution(kind, inner) => {
                (None, self.process_substitution(kind, &inner.list)?)
            }
            Target::Filename(word) => (self.fields(&word.value)?.pop(), None),
            Target::Duplicate(word) => {
                let word = self.string(&word.value)?;
                let descriptor = word.text.bytes().all(|b| b.is_ascii_digit() || b == b'-');
                ((!descriptor && word.path(None).is_some()).then_some(word), None)
            }
        })
    }
}
