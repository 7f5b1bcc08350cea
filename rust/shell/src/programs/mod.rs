//! What well-known programs do with their arguments. Any other program touches nothing.

mod copy;
mod edit;
mod fetch;
mod files;
mod find;
mod git;
mod patch;
mod read;

use crate::options::Options;
use crate::shell::{Shell, Stream};
use crate::word::Arg;
use crate::{Effect, Result};

/// An effect on a file that is not yet resolved.
pub struct Use {
    pub file: Arg,
    pub effect: Effect,
    pub tree: bool,
    pub text: Stream,
    pub original: Option<Arg>,
}

impl Use {
    pub fn new(file: &Arg, effect: Effect) -> Use {
        Use { file: file.clone(), effect, tree: false, text: None, original: None }
    }

    pub fn tree(self, tree: bool) -> Use {
        Use { tree, ..self }
    }

    pub fn text(self, text: Stream) -> Use {
        Use { text, ..self }
    }
}

/// One run of a program.
pub struct Call<'a> {
    pub args: &'a [Arg],
    pub stdin: Option<&'a str>,
    pub output: Stream,
    pub shell: &'a mut Shell,
}

impl Call<'_> {
    fn options(&self, valued: &str) -> Options {
        Options::parse(self.args, valued)
    }

    /// Records `effect` on each file but `-`, which is a standard stream.
    fn each<'f>(
        &mut self,
        files: impl IntoIterator<Item = &'f Arg>,
        effect: Effect,
        tree: bool,
    ) -> Result<()> {
        let mut files = files.into_iter().filter(|file| file.text != "-");
        files.try_for_each(|file| self.shell.record(Use::new(file, effect).tree(tree)))
    }

    fn reads<'f>(&mut self, files: impl IntoIterator<Item = &'f Arg>) -> Result<()> {
        self.each(files, Effect::Read, false)
    }

    fn writes<'f>(&mut self, files: impl IntoIterator<Item = &'f Arg>) -> Result<()> {
        self.each(files, Effect::Write, false)
    }
}

pub fn run(name: &str, call: &mut Call) -> Result<()> {
    if matches!(call.args, [only] if only.text == "--help" || only.text == "--version") {
        return Ok(());
    }
    match name {
        "mv" | "cp" | "install" | "ln" => copy::local(name, call),
        "rsync" | "scp" => copy::remote(name, call),
        "rm" | "unlink" | "rmdir" | "shred" | "trash" => files::remove(name, call),
        "touch" => files::write_operands(call, "d t r A date reference"),
        "truncate" => files::write_operands(call, "s r size reference"),
        "chmod" | "chown" | "chgrp" => files::change_mode(call),
        "tee" | "sponge" => files::tee(name, call),
        "dd" => files::dd(call),
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" => files::compress(name, call),
        "sed" | "gsed" => edit::sed(call),
        "perl" | "ruby" => edit::perl(call),
        "awk" | "gawk" | "mawk" => edit::awk(call),
        "sort" => edit::sort(call),
        "uniq" => edit::uniq(call),
        "curl" => fetch::curl(call),
        "wget" => fetch::wget(call),
        "find" => find::find(call),
        "git" => git::git(call),
        "patch" => patch::patch(call),
        "apply_patch" | "applypatch" => patch::apply_patch(call),
        _ => read::read(name, call),
    }
}
