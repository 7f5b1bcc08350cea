//! Programs that copy, move or link sources to a destination.

use super::{Call, Use};
use crate::path::{file_name, has_drive, is_folder, may_be_folder};
use crate::word::{Arg, UNKNOWN};
use crate::{Effect, Result};

struct Transfer {
    /// What happens to each source.
    source: Option<Effect>,
    recursive: bool,
    /// `source/` means its contents, as in rsync.
    slash_means_contents: bool,
}

pub fn local(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options(match name {
        "install" => "t S m o g target-directory suffix mode owner group",
        _ => "t S target-directory suffix",
    });
    if name == "install" && options.has("d directory") {
        return Ok(());
    }
    let source = match name {
        "mv" => Some(Effect::Move),
        "ln" => None,
        _ => Some(Effect::Read),
    };
    let recursive = name == "mv" || (name == "cp" && options.has("r R a recursive archive"));
    let transfer = Transfer { source, recursive, slash_means_contents: false };
    match (options.value("t target-directory"), options.operands.as_slice()) {
        (Some(folder), sources) => transfer.run(call, sources, folder, Some(true)),
        (None, [_]) if name == "ln" => {
            transfer.run(call, &options.operands, &Arg::new("."), Some(true))
        }
        (None, [sources @ .., to]) => {
            transfer.run(call, sources, to, options.has("T no-target-directory").then_some(false))
        }
        (None, []) => Ok(()),
    }
}

pub fn remote(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options(match name {
        "scp" => "P i o F J l c S",
        _ => {
            "e f B T rsh filter exclude include exclude-from include-from files-from chmod chown \
              port bwlimit timeout link-dest backup-dir log-file rsync-path max-size min-size"
        }
    });
    if options.has("n dry-run list-only") {
        return Ok(());
    }
    let source = if options.has("remove-source-files") { Effect::Move } else { Effect::Read };
    let transfer = Transfer {
        source: Some(source),
        recursive: options.has("r a recursive archive"),
        slash_means_contents: name == "rsync",
    };
    match options.operands.as_slice() {
        [sources @ .., to] => transfer.run(call, sources, to, None),
        [] => Ok(()),
    }
}

fn is_remote(file: &Arg) -> bool {
    !has_drive(&file.text) && file.text.split_once(':').is_some_and(|(host, _)| !host.contains('/'))
}

impl Transfer {
    /// `folder` says whether `to` is a folder to put the sources in, if an option settles that.
    fn run(&self, call: &mut Call, sources: &[Arg], to: &Arg, folder: Option<bool>) -> Result<()> {
        let many = sources.len() > 1 || sources.iter().any(|source| source.glob);
        let known = is_folder(&to.text) || call.shell.is_inside(to)?;
        let surely = folder.unwrap_or(known || (many && may_be_folder(&to.text)));
        let maybe = folder.unwrap_or(known || many || may_be_folder(&to.text));
        for source in sources {
            let tree = self.recursive && may_be_folder(&source.text);
            let mut text = None;
            if let Some(effect) = self.source.filter(|_| !is_remote(source)) {
                text = call.shell.passed_on(source)?;
                call.shell.record(Use::new(source, effect).tree(tree))?;
            }
            if is_remote(to) {
                continue;
            }
            let name = file_name(&source.text);
            let name =
                if is_remote(source) { name.rsplit(':').next().unwrap_or(name) } else { name };
            let contents = name == "." || (self.slash_means_contents && source.text.ends_with('/'));
            if contents || !surely {
                // An unknown source is more often a file put into `to` than all that `to` holds.
                let whole = tree && (contents || source.with_text(name).is_known());
                let copy = Use::new(to, Effect::Write).tree(whole);
                self.arrive(call, Use { text: text.clone(), ..copy })?;
            }
            if maybe && !contents {
                let name = if name == ".." { UNKNOWN } else { name };
                let copy = Use::new(&to.join(&source.with_text(name)), Effect::Write).tree(tree);
                self.arrive(call, Use { text, original: Some(source.clone()), ..copy })?;
            }
        }
        Ok(())
    }

    /// A copied folder is merged with what is there, so it need not change a given file below.
    fn arrive(&self, call: &mut Call, used: Use) -> Result<()> {
        call.shell.remember(&used.file, used.text.as_deref(), false)?;
        if used.file.glob && used.original.is_some() {
            // The pattern matched sources, not what the destination holds.
            return call.shell.record(used.possible());
        } else if !used.tree || self.source == Some(Effect::Move) {
            return call.shell.record(used);
        }
        call.shell.record_somewhere_in(used)
    }
}
