//! What well-known programs do with their arguments. Any other program touches nothing.

mod archive;
mod copy;
mod edit;
mod editors;
mod fetch;
mod files;
mod find;
mod format;
mod git;
mod outputs;
mod packages;
mod patch;
mod read;
mod send;

pub use edit::edit;
pub use git::GIT_VALUED;

use crate::options::Options;
use crate::path::may_be_folder;
use crate::shell::{Shell, Stream};
use crate::word::{Arg, is_listing};
use crate::{Effect, Result};

/// An effect on a file that is not yet resolved.
#[derive(Default)]
pub struct Use {
    pub file: Arg,
    pub effect: Effect,
    pub tree: bool,
    pub text: Stream,
    pub original: Option<Arg>,
    pub possible: bool,
    pub runs: bool,
    pub appends: bool,
}

impl Use {
    pub fn new(file: &Arg, effect: Effect) -> Use {
        Use { file: file.clone(), effect, ..Use::default() }
    }

    pub fn tree(self, tree: bool) -> Use {
        Use { tree, ..self }
    }

    pub fn possible(self) -> Use {
        Use { possible: true, ..self }
    }
}

/// One run of a program.
pub struct Call<'a, 's> {
    pub args: &'a [Arg],
    pub stdin: Option<&'a str>,
    pub output: Stream,
    pub shell: &'a mut Shell<'s>,
}

impl Call<'_, '_> {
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

    /// Reads each file, and all that is in each folder.
    fn reads_below<'f>(&mut self, files: impl IntoIterator<Item = &'f Arg>) -> Result<()> {
        let mut files = files.into_iter();
        files.try_for_each(|file| self.each([file], Effect::Read, may_be_folder(&file.text)))
    }

    fn writes<'f>(&mut self, files: impl IntoIterator<Item = &'f Arg>) -> Result<()> {
        self.each(files, Effect::Write, false)
    }

    /// Anything in `folder` may be written.
    fn may_write_below(&mut self, folder: &Arg) -> Result<()> {
        self.shell.record(Use::new(folder, Effect::Write).tree(true).possible())
    }

    /// Each of these files or patterns in `folder`, separated by spaces, may be written.
    fn may_write(&mut self, folder: &Arg, patterns: &str) -> Result<()> {
        patterns.split_whitespace().try_for_each(|pattern| {
            let file = folder.join(&Arg { text: pattern.into(), glob: pattern.contains('*') });
            self.shell.record(Use::new(&file, Effect::Write).possible())
        })
    }
}

pub fn run(name: &str, call: &mut Call) -> Result<()> {
    if matches!(call.args, [only] if only.text == "--help" || only.text == "--version") {
        return Ok(());
    }
    if matches!(name, "sort" | "uniq" | "head" | "tail" | "grep" | "tr") {
        // What is left of a list of files is still such a list.
        call.output = call.stdin.filter(|text| is_listing(text)).map(String::from);
    }
    match name {
        "mv" | "cp" | "install" | "ln" => copy::local(name, call),
        "rsync" | "scp" => copy::remote(name, call),
        "rm" | "unlink" | "rmdir" | "shred" | "trash" | "rimraf" => files::remove(name, call),
        "touch" => files::write_operands(call, "d t r A date reference"),
        "truncate" => files::write_operands(call, "s r size reference"),
        "chmod" | "chown" | "chgrp" => files::change_mode(call),
        "tee" | "sponge" => files::tee(name, call),
        "dd" => files::dd(call),
        "gzip" | "gunzip" | "bzip2" | "bunzip2" | "xz" | "unxz" => files::compress(name, call),
        "sed" | "gsed" => edit::sed(call),
        "ed" | "ex" | "vi" | "vim" | "nvim" => editors::editor(name, call),
        "sqlite3" => editors::sqlite(call),
        "sd" => editors::sd(call),
        "dos2unix" | "unix2dos" => files::write_operands(call, "c"),
        "tar" | "gtar" | "bsdtar" => archive::tar(call),
        "zip" => archive::zip(call),
        "unzip" => archive::unzip(call),
        "7z" | "7za" | "7zz" | "unrar" => archive::seven_zip(call),
        "awk" | "gawk" | "mawk" => edit::awk(call),
        "sort" => edit::sort(call),
        "uniq" => edit::uniq(call),
        "curl" => fetch::curl(call),
        "wget" => fetch::wget(call),
        "find" => find::find(call),
        "git" => git::git(call),
        "gh" => git::gh(call).and_then(|()| send::send(name, call)),
        "aws" | "gsutil" | "gcloud" | "rclone" | "s3cmd" | "azcopy" => send::send(name, call),
        "patch" => patch::patch(call),
        "apply_patch" | "applypatch" => patch::apply_patch(call),
        _ => {
            format::format(name, call)?;
            packages::manage(name, call)?;
            outputs::output(name, call)?;
            read::read(name, call)
        }
    }
}
