//! Built-in functions and those of the standard library.

use super::Python;
use super::value::{Arguments, Value};
use crate::scripts::Language;
use crate::word::{TEMPORARY, UNKNOWN};
use crate::{Effect, Result, code};

/// The names under which functions take the file that they work on.
const FILE: &str = "file path filename name src source";
const DESTINATION: &str = "dst destination filename";
const LONGEST_RANGE: i64 = 32;

impl<'t> Python<'_, '_, 't> {
    pub(super) fn library(&mut self, name: &str, args: &Arguments<'t>) -> Result<Value<'t>> {
        let name = name.strip_prefix("builtins.").unwrap_or(name);
        if let Some(value) = self.path_function(name, args)? {
            return Ok(value);
        }
        if let Some(value) = self.sequence_function(name, args)? {
            return Ok(value);
        }
        let (first, second) = (args.spelled(0, FILE), args.spelled(1, DESTINATION));
        match name {
            "open" | "io.open" | "codecs.open" | "gzip.open" | "bz2.open" | "lzma.open"
            | "aiofiles.open" | "tarfile.open" | "zipfile.ZipFile" | "h5py.File" => {
                let Some(path) = args.get(0, FILE).and_then(Value::file) else {
                    return Ok(Value::Unknown);
                };
                let opened = self.open(path, args.get(1, "mode"))?;
                return Ok(if name.contains("file.") { Value::Unknown } else { opened });
            }
            "sqlite3.connect" if !first.contains(':') || crate::path::has_drive(&first) => {
                self.shell.open(&first, UNKNOWN)?;
            }
            "os.open" => self.descriptor(&first, args)?,
            "os.remove" | "os.unlink" | "os.rmdir" => {
                self.shell.touch(&first, Effect::Delete, false)?
            }
            "shutil.rmtree" => self.shell.touch(&first, Effect::Delete, true)?,
            "os.chmod" | "os.chown" | "os.truncate" | "os.utime" => {
                self.shell.touch(&first, Effect::Write, false)?
            }
            "os.symlink" | "os.link" | "urllib.request.urlretrieve" if args.all().count() > 1 => {
                self.shell.touch(&second, Effect::Write, false)?
            }
            "os.rename" | "os.replace" | "os.renames" => {
                self.shell.act_like("mv -T", &[&first, &second])?
            }
            "shutil.move" => self.shell.act_like("mv", &[&first, &second])?,
            "shutil.copy" | "shutil.copy2" => self.shell.act_like("cp", &[&first, &second])?,
            "shutil.copyfile" => self.shell.act_like("cp -T", &[&first, &second])?,
            "shutil.copytree" => self.shell.act_like("cp -rT", &[&first, &second])?,
            "shutil.unpack_archive" => self.unpack(args.get(1, "extract_dir"))?,
            "os.chdir" => self.shell.change_folder(&code::file(&first))?,
            "fileinput.input" | "fileinput.FileInput" => self.file_input(args)?,
            "os.system"
            | "os.popen"
            | "subprocess.run"
            | "subprocess.call"
            | "subprocess.Popen"
            | "subprocess.check_call"
            | "subprocess.check_output"
            | "subprocess.getoutput" => {
                let words: Vec<_> = match args.get(0, "args") {
                    Some(list @ Value::List(..)) => {
                        list.items().iter().map(Value::spelled).collect()
                    }
                    line => line.iter().map(|line| line.spelled()).collect(),
                };
                let folder = args.keyword("cwd").map(Value::spelled);
                self.shell.spawn(&words, folder.as_deref())?;
            }
            "exec" => self.shell.interpret(Language::Python, &first, None)?,
            "runpy.run_path" => {
                self.shell.follow(&code::file(&first), Some(Language::Python), None)?;
            }
            "print" => {
                if let (Some(file), [text]) = (args.keyword("file"), args.positional.as_slice()) {
                    self.write_to(file, &(text.spelled() + "\n"))?;
                }
            }
            "__import__" => return Ok(Value::Name(first.into())),
            "io.BytesIO" | "io.StringIO" => return Ok(Value::Scratch),
            _ if name.starts_with("tempfile.") => {
                return Ok(match &name["tempfile.".len()..] {
                    "gettempdir" => Value::text("/tmp"),
                    "mkstemp" => Value::list([Value::Scratch, Value::text(TEMPORARY)]),
                    "mkdtemp" | "mktemp" | "TemporaryDirectory" => Value::text(TEMPORARY),
                    _ => Value::Scratch,
                });
            }
            _ => return self.by_convention(name.rsplit('.').next().unwrap_or(name), args),
        }
        Ok(Value::Unknown)
    }

    pub(super) fn open(&mut self, path: &str, mode: Option<&Value>) -> Result<Value<'t>> {
        let modes = mode.map(Value::alternatives).unwrap_or_default();
        let mode: String = modes.iter().map(Value::spelled).collect();
        let writes = self.shell.open(path, &mode)?;
        Ok(if writes { Value::File(path.into(), mode.contains('a')) } else { Value::Unknown })
    }

    fn descriptor(&mut self, path: &str, args: &Arguments) -> Result<()> {
        let mode = match args.get(1, "flags") {
            Some(Value::Name(flags)) if flags.contains("WRONLY") || flags.contains("RDWR") => "a",
            Some(Value::Name(flags)) if flags.contains("RDONLY") => "r",
            _ => UNKNOWN,
        };
        self.shell.open(path, mode).map(drop)
    }

    fn file_input(&mut self, args: &Arguments<'t>) -> Result<()> {
        let in_place = args.get(1, "inplace").is_some_and(Value::is_known);
        let files = match args.get(0, "files") {
            Some(list @ Value::List(..)) => list.items(),
            Some(one) => vec![one.clone()],
            None => self.named("sys.argv")?.items().split_off(1),
        };
        let effect = if in_place { Effect::Write } else { Effect::Read };
        files.iter().try_for_each(|file| self.shell.touch(&file.spelled(), effect, false))
    }

    fn path_function(&mut self, name: &str, args: &Arguments<'t>) -> Result<Option<Value<'t>>> {
        let first = args.spelled(0, "path pathname top");
        let joined = || {
            args.positional
                .iter()
                .fold(String::new(), |all, part| code::join(&all, &part.spelled()))
        };
        let name = name.strip_prefix("pathlib.").unwrap_or(name);
        Ok(Some(match name {
            "Path" | "PurePath" | "PosixPath" | "WindowsPath" if args.positional.is_empty() => {
                Value::path(".")
            }
            "Path" | "PurePath" | "PosixPath" | "WindowsPath" => Value::path(joined()),
            "Path.home" => Value::path(code::expand_home("~")),
            "Path.cwd" => Value::path(self.shell.folder_text()),
            "os.getcwd" => Value::text(self.shell.folder_text()),
            "str" | "os.fspath" | "os.path.normpath" | "textwrap.dedent" | "shlex.quote" => {
                Value::text(first)
            }
            "os.path.join" => Value::text(joined()),
            "os.path.expanduser" => Value::text(code::expand_home(&first)),
            "os.path.expandvars" => match first.split_once(['/', '\\']) {
                Some((head, rest)) if head.starts_with(['$', '%']) => {
                    let head = self.shell.environment(head.trim_matches(['$', '%', '{', '}']))?;
                    Value::text(code::join(head.as_deref().unwrap_or(UNKNOWN), rest))
                }
                _ => Value::text(first),
            },
            "os.path.abspath" | "os.path.realpath" => Value::text(self.shell.absolute(&first)),
            "os.path.dirname" => Value::text(code::parent(&first)),
            "os.path.basename" => Value::text(code::base_name(&first)),
            "os.path.splitext" => {
                Value::list(<[&str; 2]>::from(code::split_extension(&first)).map(Value::text))
            }
            "os.getenv" | "os.environ.get" => match self.shell.environment(&first)? {
                Some(value) => Value::text(value),
                None if first == "HOME" => Value::Unknown,
                None => args.get(1, "default").cloned().unwrap_or_default(),
            },
            "glob.glob" | "glob.iglob" => {
                let root = args.keyword("root_dir").map(Value::spelled).unwrap_or_default();
                Value::list([Value::text(code::join(&root, &first))])
            }
            "os.listdir" => Value::list([Value::text("*")]),
            "os.walk" => {
                let names = Value::list([Value::text("*")]);
                Value::list([Value::list([
                    Value::text(code::join(&first, "**")),
                    names.clone(),
                    names,
                ])])
            }
            _ => return Ok(None),
        }))
    }

    fn sequence_function(&mut self, name: &str, args: &Arguments<'t>) -> Result<Option<Value<'t>>> {
        Ok(Some(match (name, args.positional.as_slice()) {
            ("sorted" | "list" | "tuple" | "set" | "reversed" | "tqdm.tqdm", [all, ..]) => {
                Value::list(all.items())
            }
            ("dict", []) => Value::dict(
                args.named
                    .iter()
                    .map(|(key, value)| Value::list([Value::text(*key), value.clone()])),
            ),
            ("list" | "set", []) => Value::list([]),
            ("shlex.split", [Value::Text(line)]) => Value::list([Value::Text(line.clone())]),
            ("enumerate", [all, ..]) => {
                Value::list(all.items().into_iter().map(|item| Value::list([Value::Unknown, item])))
            }
            ("zip", [a @ Value::List(..), b] | [a, b @ Value::List(..)]) => {
                let length = a.items().len().max(b.items().len()) as i64;
                Value::list((0..length).map(|at| Value::list([a.at(at), b.at(at)])))
            }
            ("range", [Value::Number(end)]) if *end <= LONGEST_RANGE => {
                Value::list((0..*end).map(Value::Number))
            }
            ("range", [Value::Number(start), Value::Number(end)])
                if end - start <= LONGEST_RANGE =>
            {
                Value::list((*start..*end).map(Value::Number))
            }
            ("map", [function, all]) => {
                let mut results = Vec::new();
                for item in all.items() {
                    self.shell.spend(64 + item.size())?;
                    self.shell.descend()?;
                    let result =
                        self.apply(function, Arguments { positional: vec![item], named: vec![] });
                    self.shell.ascend();
                    results.push(result?);
                }
                Value::list(results)
            }
            _ => return Ok(None),
        }))
    }
}
