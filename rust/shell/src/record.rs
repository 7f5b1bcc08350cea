//! Turns the use of a file into a touch.

use crate::programs::Use;
use crate::scripts::Written;
use crate::shell::{LONGEST_PATH, Shell, Stream};
use crate::word::{Arg, Expansion, Piece, SPENT, TEMPORARY, has_wildcard, is_listing, segments};
use crate::{Effect, Result, Touch, path, vague};

const TEMPORARY_FOLDERS: [&str; 4] = ["TMPDIR", "TMP", "TEMP", "RUNNER_TEMP"];

impl Shell<'_> {
    pub fn record(&mut self, used: Use) -> Result<()> {
        let Use { file, effect, tree, possible, runs, appends, .. } = used;
        let file = self.at_home(&file).unwrap_or(file);
        let unchecked = self.is_unchecked();
        let mut touch = Touch { effect, tree, possible, runs, unchecked, ..Touch::default() };
        match self.path(&file)? {
            Some(path) => (touch.glob, touch.path) = (file.glob && has_wildcard(&path), path),
            None if effect == Effect::Read || file.is_known() || self.is_temporary(&file) => {
                return Ok(());
            }
            None => {
                let (path, below) = vague::scope(&file.text, self.scope.cwd.as_deref());
                (touch.glob, touch.path) = (path.contains('*'), path);
                // As with `find -delete`, all that the pattern fits is taken to go.
                let is_found =
                    effect == Effect::Delete && is_listing(&file.text) && self.has_run_find();
                (touch.tree, touch.possible) = (tree || below, !is_found);
            }
        }
        if let Some(rest) = touch.path.strip_prefix(TEMPORARY) {
            let Some((_, inside)) = rest.split_once('/') else { return Ok(()) };
            (touch.glob, touch.path) = (true, format!("/tmp/tmp*/{inside}"));
        }
        let is_kept = self.trail.is_some() && path::is_disk_or_socket(&touch.path);
        if path::is_device(&touch.path) && !is_kept || touch.path.len() > LONGEST_PATH {
            return Ok(());
        }
        touch.possible |= self.scope.filtered && touch.glob && effect != Effect::Read;
        touch.text = used.text.map(|text| self.spell(&text)).transpose()?;
        touch.appends = appends && touch.text.is_some();
        touch.original = used.original.map(|file| self.path(&file)).transpose()?.flatten();
        self.spend(self.shown_by.as_ref().map_or(0, String::len))?;
        touch.script = self.shown_by.clone();
        self.note_touch(&touch);
        self.touches.push(touch);
        Ok(())
    }

    /// The path is touched if it is a file. If it is a folder, some of what it holds may be.
    pub fn record_somewhere_in(&mut self, used: Use) -> Result<()> {
        let below = used.tree.then(|| Use::new(&used.file, used.effect).tree(true).possible());
        if !used.tree || !path::is_folder(&used.file.text) {
            self.record(used.tree(false))?;
        }
        below.map_or(Ok(()), |below| self.record(below))
    }

    /// Records that `text` replaces or extends the file, and keeps it in case the file is run.
    pub fn fill(&mut self, file: &Arg, text: Stream, appends: bool) -> Result<()> {
        let text = text.filter(|text| !is_listing(text));
        self.remember(file, text.as_deref(), appends)?;
        let text = text.filter(|text| !text.is_empty());
        self.record(Use { text, appends, ..Use::new(file, Effect::Write) })
    }

    /// Adds to the text of the last write to a file that code holds open.
    pub fn fill_further(&mut self, file: &Arg, text: &str, appends: bool) -> Result<()> {
        self.remember(file, Some(text), true)?;
        let (path, text) = (self.path(file)?, self.spell(text)?);
        self.spend(self.touches.len())?;
        let opened = |touch: &&mut Touch| {
            touch.effect == Effect::Write && Some(&touch.path) == path.as_ref()
        };
        if let Some(touch) = self.touches.iter_mut().rfind(opened) {
            *touch.text.get_or_insert_default() += &text;
            touch.appends = appends;
        }
        Ok(())
    }

    pub fn remember(&mut self, file: &Arg, text: Option<&str>, appends: bool) -> Result<()> {
        let Some(path) = self.path(file)?.filter(|path| !path::is_device(path)) else {
            return Ok(());
        };
        let written = self.written.entry(path).or_default();
        if !appends {
            *written = Written { whole: true, ..Written::default() };
        }
        written.text += text.unwrap_or_default();
        written.has_gaps |= text.is_none();
        Ok(())
    }

    /// Whether the path starts with a variable such as `$TMPDIR`.
    fn is_temporary(&self, file: &Arg) -> bool {
        let Some(("", Some(mark))) = segments(&file.text).next() else { return false };
        matches!(
            self.piece(mark.trim_start_matches(SPENT)).as_deref(),
            Some(Piece::Expansion { kind: Expansion::Parameter { name, .. }, .. })
                if TEMPORARY_FOLDERS.contains(&name.as_str())
        )
    }
}
