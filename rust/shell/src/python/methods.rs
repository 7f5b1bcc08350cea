//! Methods of paths, files and containers, and those that libraries name alike.

use super::value::{Arguments, Value};
use super::{Python, strings};
use crate::options::listed;
use crate::programs::Use;
use crate::word::UNKNOWN;
use crate::{Effect, Result, code};

/// These write the file that they are given first, whatever they are called on.
const SAVERS: &str = "to_csv to_json to_excel to_parquet to_pickle to_html to_markdown to_feather \
    to_hdf to_netcdf to_file write_csv write_parquet write_json write_html write_image savefig \
    savetxt savez savez_compressed imwrite imsave set_key unset_key";
/// These take the file first or second, or do something else.
const MAYBE_SAVERS: &str = "save dump write_table export screenshot";
const LOADERS: &str = "read_csv read_json read_excel read_parquet read_pickle read_table loadtxt \
    load_workbook imread load parse open read load_dotenv";
const FILE: &str = "path path_or_buf fname filename file fp f";

impl<'t> Python<'_, '_, 't> {
    pub(super) fn method(
        &mut self,
        object: &Value<'t>,
        name: &str,
        args: &Arguments<'t>,
    ) -> Result<Value<'t>> {
        let is_mode =
            |mode: &Value| mode.as_str().is_some_and(|m| m.chars().all(|c| "rwxabt+".contains(c)));
        Ok(match (object, name) {
            (Value::Text(text), _) => strings::method(self.shell, text, name, args)?,
            (Value::Path(path), _) => self.path_method(path, name, args)?,
            (Value::File(..), "write") => {
                self.write_to(object, &args.spelled(0, ""))?;
                Value::Unknown
            }
            (Value::File(..) | Value::Scratch, _) => Value::Unknown,
            (Value::Dict(pairs, _), "items") => Value::list(pairs.iter().cloned()),
            (Value::Dict(pairs, _), "values") => Value::list(pairs.iter().map(|pair| pair.at(1))),
            (Value::Dict(..), "keys") => Value::list(object.items()),
            (Value::Dict(..), "get") => object.get(&args.first()),
            (_, "add_argument") => self.add_argument(args)?,
            (_, "parse_args") => Value::Object,
            // Only a path has these.
            (
                _,
                "write_text" | "write_bytes" | "unlink" | "joinpath" | "with_suffix" | "with_name"
                | "rglob",
            ) => self.path_method(UNKNOWN, name, args)?,
            (_, "open") if args.get(0, "mode").is_some_and(is_mode) => {
                self.path_method(UNKNOWN, name, args)?
            }
            // `str.replace` takes two arguments.
            (_, "replace" | "rename") if matches!(args.positional[..], [Value::Path(_)]) => {
                self.path_method(UNKNOWN, name, args)?
            }
            _ => self.by_convention(name, args)?,
        })
    }

    fn path_method(&mut self, path: &str, name: &str, args: &Arguments<'t>) -> Result<Value<'t>> {
        let first = args.spelled(0, "data target pattern");
        match name {
            "write_text" | "write_bytes" => self.shell.write(path, Some(&first), false)?,
            "read_text" | "read_bytes" => self.shell.touch(path, Effect::Read, false)?,
            "open" => return self.open(path, args.get(0, "mode")),
            "unlink" | "rmdir" => self.shell.touch(path, Effect::Delete, false)?,
            "touch" | "chmod" | "symlink_to" | "hardlink_to" => {
                self.shell.touch(path, Effect::Write, false)?
            }
            "rename" | "replace" => {
                self.shell.act_like("mv -T", &[path, &first])?;
                return Ok(Value::path(first));
            }
            _ => return Ok(self.derived_path(path, name, &first, args)),
        }
        Ok(Value::Unknown)
    }

    fn derived_path(&self, path: &str, name: &str, first: &str, args: &Arguments<'t>) -> Value<'t> {
        let (stem, extension) = code::split_extension(path);
        let below = |pattern: &str| Value::list([Value::path(code::join(path, pattern))]);
        match name {
            "resolve" | "absolute" => Value::path(self.shell.absolute(path)),
            "expanduser" => Value::path(code::expand_home(path)),
            "as_posix" | "__str__" => Value::text(path),
            "joinpath" => {
                let parts = args.positional.iter();
                Value::path(
                    parts.fold(path.to_owned(), |all, part| code::join(&all, &part.spelled())),
                )
            }
            "with_suffix" => Value::path(format!("{stem}{first}")),
            "with_name" => Value::path(code::join(&code::parent(path), first)),
            "with_stem" => Value::path(code::join(&code::parent(path), first) + extension),
            "glob" => below(first),
            "rglob" => below(&format!("**/{first}")),
            "iterdir" => below("*"),
            _ => Value::Unknown,
        }
    }

    pub(super) fn write_to(&mut self, file: &Value, text: &str) -> Result<()> {
        match (file, code::shown(text)) {
            (Value::File(path, appends), Some(text)) => {
                self.shell.fill_further(&code::file(path), text, *appends)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn unpack(&mut self, folder: Option<&Value>) -> Result<()> {
        let folder = code::file(&folder.map_or(".".into(), Value::spelled));
        self.shell.record(Use::new(&folder, Effect::Write).tree(true).possible())
    }

    /// A function or method of a library that is not known, judged by its name.
    pub(super) fn by_convention(&mut self, name: &str, args: &Arguments<'t>) -> Result<Value<'t>> {
        let path_like = |value: &&Value| match value {
            Value::Text(text) => code::looks_like_path(&text.replace([' ', '*'], "_")),
            other => matches!(other, Value::Path(_)),
        };
        let first = args.get(0, FILE);
        let (file, effect) = match name {
            "extractall" => return self.unpack(args.get(0, "path")).map(|()| Value::Unknown),
            // An XML tree writes to the file that it is given, but a file writes the text itself.
            "write"
                if args.keyword("encoding xml_declaration").is_some() || self.source_uses_xml() =>
            {
                (first.filter(path_like), Effect::Write)
            }
            "dump" => (args.get(1, FILE).filter(path_like), Effect::Write),
            _ if listed(SAVERS, name) => (first, Effect::Write),
            _ if listed(MAYBE_SAVERS, name) => {
                (first.into_iter().chain(args.positional.get(1)).find(path_like), Effect::Write)
            }
            _ if listed(LOADERS, name) => (first.filter(path_like), Effect::Read),
            _ => (None, Effect::Read),
        };
        if let Some(path) = file.and_then(Value::as_str) {
            self.shell.touch(path, effect, false)?;
        }
        self.callbacks(args)
    }

    fn source_uses_xml(&self) -> bool {
        let is_xml = |value: &Value| matches!(value, Value::Name(name) if name.contains("etree"));
        ["ET", "et", "etree", "ElementTree"]
            .iter()
            .filter_map(|name| self.variable(name))
            .any(|v| is_xml(&v))
    }

    /// Gives an `argparse` argument the value that the command line has for it.
    fn add_argument(&mut self, args: &Arguments<'t>) -> Result<Value<'t>> {
        let flags: Vec<_> = args.positional.iter().filter_map(Value::as_str).collect();
        let (Some(last), Some(given)) = (flags.last(), self.shell.look_up("@")?) else {
            return Ok(Value::Unknown);
        };
        self.shell.spend(given.len() * flags.len())?;
        let given: Vec<_> = given.iter().map(|arg| arg.text.as_str()).collect();
        let wrap = |text: &&str| match args.keyword("type") {
            Some(Value::Name(kind)) if kind.ends_with("Path") => Value::path(*text),
            _ => Value::text(*text),
        };
        let many = args.keyword("nargs").is_some_and(|count| count.spelled() != "?");
        // Past the first option, an operand cannot be told from that option's value.
        let operands =
            given.iter().take_while(|text| !text.starts_with('-')).skip(self.positionals);
        let default = args.keyword("default").cloned();
        let value = if !last.starts_with('-') {
            self.positionals += 1;
            let mut operands = operands.map(wrap);
            if many {
                Some(Value::list(operands))
            } else {
                operands.next().or(default.filter(|_| given.is_empty()))
            }
        } else {
            match given
                .iter()
                .position(|text| text.split('=').next().is_some_and(|f| flags.contains(&f)))
            {
                Some(_) if many || args.keyword("action").is_some() => None,
                Some(at) => given[at]
                    .split_once('=')
                    .map(|(_, v)| v)
                    .as_ref()
                    .or(given.get(at + 1))
                    .map(wrap),
                None => default,
            }
        };
        let name = args
            .keyword("dest")
            .map_or(last.trim_start_matches('-').replace('-', "_"), Value::spelled);
        self.members.insert(name, value.unwrap_or_default());
        Ok(Value::Unknown)
    }
}
