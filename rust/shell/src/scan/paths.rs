//! Built-in names and functions that give a path.

use super::{Scanner, Value};
use crate::scripts::Language;
use crate::word::{TEMPORARY, UNKNOWN};
use crate::{Result, code};

/// Longer than the name of anything known.
const LONGEST_NAME: usize = 100;

impl<'t> Scanner<'_, '_, 't> {
    pub(super) fn named(&mut self, name: &str) -> Result<Value<'t>> {
        let one = |text| Ok(Value::of(vec![text]));
        match name {
            "__filename" | "__FILE__" | "import.meta.url" | "import.meta.filename" => {
                one(self.shell.script_text())
            }
            "__dirname" | "__dir__" | "__DIR__" | "import.meta.dirname" | "import.meta.dir" => {
                one(code::parent(&self.shell.script_text()))
            }
            "Dir.pwd" => one(self.shell.folder_text()),
            "Dir.mktmpdir" => one(TEMPORARY.into()),
            "ARGV" | "argv" | "process.argv" | "Bun.argv" | "Deno.args" => {
                let Some(args) = self.shell.look_up("@")? else { return Ok(Value::default()) };
                // Inline code has no script to come before its arguments.
                let before = match name {
                    "ARGV" | "Deno.args" => 0,
                    "argv" => 1,
                    _ => 1 + usize::from(self.shell.scope.script.is_some()),
                };
                let before = std::iter::repeat_n(UNKNOWN.into(), before);
                Ok(Value::of(before.chain(args.into_iter().map(|arg| arg.text)).collect()))
            }
            "shift" if self.language == Language::Perl => Ok(Value::default()),
            _ if name.len() > LONGEST_NAME => Ok(Value::default()),
            _ => Ok(match name.strip_prefix("process.env.") {
                Some(variable) => {
                    Value::of(self.shell.environment(variable)?.into_iter().collect())
                }
                None => Value { name: name.into(), ..Value::default() },
            }),
        }
    }

    pub(super) fn path_function(
        &mut self,
        name: &str,
        args: &[Value<'t>],
    ) -> Result<Option<Value<'t>>> {
        let first = args.first().map_or_else(code::unknown, Value::strings);
        let each =
            |change: &dyn Fn(&str) -> String| first.iter().map(|text| change(text)).collect();
        let name = name.strip_prefix("path.").or(name.strip_prefix("File.")).unwrap_or(name);
        Ok(Some(Value::of(match name {
            "require" | "import" if self.language == Language::JavaScript => {
                if first[0].ends_with(".json") {
                    self.shell.touch(&first[0], crate::Effect::Read, false)?;
                }
                return self
                    .named(&first[0].trim_start_matches("node:").replace('/', "."))
                    .map(Some);
            }
            "join" if self.dots_join() => return Ok(None),
            "join" | "resolve" | "Spec.catfile" => {
                let restarts = name == "resolve";
                let mut all = first.clone();
                for part in args.iter().skip(1) {
                    all = self.shell.combine(&all, &part.strings(), |folder, part| {
                        code::join(
                            folder,
                            if restarts { part } else { part.trim_start_matches('/') },
                        )
                    })?;
                }
                all
            }
            "URL" if args.len() == 2 => {
                self.shell.combine(&args[1].strings(), &first, |base, to| {
                    code::join(&code::parent(base), to)
                })?
            }
            "expand_path" if args.len() == 2 => {
                self.shell.combine(&args[1].strings(), &first, code::join)?
            }
            "expand_path" | "glob" | "globSync" | "Dir.glob" | "fs.globSync" | "glob.sync" => {
                each(&code::expand_home)
            }
            "Pathname" | "Pathname.new" | "normalize" | "fileURLToPath" | "url.fileURLToPath"
            | "String" | "Bun.file" => first.clone(),
            "dirname" => each(&code::parent),
            "basename" if args.len() == 1 => each(&|path| code::base_name(path).into()),
            "process.cwd" | "Deno.cwd" | "getcwd" => vec![self.shell.folder_text()],
            "os.homedir" | "homedir" | "Dir.home" => vec![code::expand_home("~")],
            "os.tmpdir" | "tmpdir" => vec!["/tmp".into()],
            _ if name.contains("mkdtemp") || name.contains("makeTemp") => vec![TEMPORARY.into()],
            _ => return Ok(None),
        })))
    }
}
