//! Methods and properties of .NET that touch files or give paths.

use super::{PowerShell, Values, as_path, lines, size};
use crate::programs::Use;
use crate::word::{CLOSE, TEMPORARY, UNKNOWN};
use crate::{Effect, Result, code};

fn text_of(args: &[Values], at: usize) -> String {
    args.get(at).map_or(UNKNOWN.into(), |values| values.join(" "))
}

impl PowerShell<'_, '_, '_> {
    /// `spelled` is as in `[System.IO.File]::Delete`.
    pub(super) fn static_call(&mut self, spelled: &str, args: &[Values]) -> Result<Values> {
        let spelled = spelled.to_ascii_lowercase();
        let (class, method) = spelled.split_once("]::").unwrap_or_default();
        let class = class.rsplit(['.', '[']).next().unwrap_or(class);
        let (first, second) = (as_path(&text_of(args, 0)), as_path(&text_of(args, 1)));
        let appends = method.starts_with("append");
        match (class, method) {
            ("file", "writealltext" | "appendalltext") => {
                self.shell.write(&first, Some(&text_of(args, 1)), appends)?
            }
            ("file", "writealllines" | "appendalllines") => {
                self.shell.write(&first, args.get(1).map(|all| lines(all)).as_deref(), appends)?
            }
            ("file", "writeallbytes" | "create" | "createtext" | "openwrite" | "appendtext")
            | ("streamwriter", "new") => self.shell.write(&first, None, appends)?,
            ("file", "open") | ("filestream", "new") => drop(self.shell.open(&first, UNKNOWN)?),
            (
                "file",
                "readalltext" | "readalllines" | "readallbytes" | "readlines" | "openread"
                | "opentext",
            )
            | ("streamreader", "new") => self.shell.touch(&first, Effect::Read, false)?,
            ("file" | "directory", "delete") => {
                self.shell.touch(&first, Effect::Delete, class == "directory")?
            }
            ("file" | "directory", "move" | "replace") => {
                self.shell.act_like("mv -T", &[&first, &second])?
            }
            ("file", "copy") => self.shell.act_like("cp -T", &[&first, &second])?,
            ("zipfile", "createfromdirectory") => self.shell.write(&second, None, false)?,
            ("zipfile", "extracttodirectory") => self.unpack(&second)?,
            ("path", "combine" | "join") => {
                let join = |all: String, part: &Values| code::join(&all, &as_path(&part.join(" ")));
                return Ok(vec![args.iter().fold(String::new(), join)]);
            }
            ("path", "getfullpath") => return Ok(vec![self.shell.absolute(&first)]),
            ("path", "getdirectoryname") => return Ok(vec![code::parent(&first)]),
            ("path", "gettempfilename") => return Ok(vec![TEMPORARY.into()]),
            ("path", "gettemppath") => return self.variable("env:temp"),
            _ => {}
        }
        Ok(code::unknown())
    }

    pub(super) fn unpack(&mut self, folder: &str) -> Result<()> {
        self.shell.record(Use::new(&code::file(folder), Effect::Write).tree(true).possible())
    }

    /// A string stands for a file's object too.
    pub(super) fn member(
        &mut self,
        values: &[String],
        name: &str,
        args: &[Values],
    ) -> Result<Values> {
        self.shell.spend(size(values) + args.iter().map(|arg| size(arg)).sum::<usize>())?;
        let each =
            |change: &dyn Fn(&str) -> String| Ok(values.iter().map(|text| change(text)).collect());
        let (first, second) = (text_of(args, 0), text_of(args, 1));
        match (name, args.len()) {
            ("fullname" | "path" | "providerpath" | "tostring", _) => return Ok(values.to_vec()),
            ("trim", 0) => return each(&|text| text.trim().into()),
            ("name", _) => return each(&|path| code::base_name(path).into()),
            ("basename", _) => {
                return each(&|path| code::split_extension(code::base_name(path)).0.into());
            }
            ("directoryname" | "directory" | "parent", _) => return each(&code::parent),
            ("replace", 2)
                if !first.is_empty() && !values.iter().any(|text| text.contains(CLOSE)) =>
            {
                let count: usize = values.iter().map(|text| text.matches(&first).count()).sum();
                self.shell.spend(count.saturating_mul(second.len()))?;
                return each(&|text| text.replace(&first, &second));
            }
            ("delete", _) => {
                for path in values.iter().filter(|text| code::shown(text).is_some()) {
                    self.shell.touch(&as_path(path), Effect::Delete, false)?;
                }
            }
            ("save" | "saveas", 1..) => self.shell.write(&as_path(&first), None, false)?,
            _ if name.starts_with("download") || name.starts_with("upload") => {
                let words = args.iter().flatten().map(String::as_str);
                let outer = self.shell.begin_command(name, words, None)?;
                if (name, args.len()) == ("downloadfile", 2) {
                    self.shell.write(&as_path(&second), None, false)?;
                }
                self.shell.end_command(outer);
            }
            _ => {}
        }
        Ok(code::unknown())
    }
}
