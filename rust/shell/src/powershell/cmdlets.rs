//! What the common cmdlets do to files.

use super::parameters::{Argument, Bound};
use super::{PowerShell, Values, as_path, lines};
use crate::options::listed;
use crate::word::TEMPORARY;
use crate::{Effect, Result, code, path};

/// Aliases that are also the names of POSIX programs.
const AMBIGUOUS: &str = "rm cp mv cat ls tee rmdir";

/// A cmdlet's full name, and the parameters that it takes by position.
fn signature(name: &str) -> Option<(&'static str, &'static str)> {
    const ALL: [(&str, &str); 27] = [
        ("set-content sc", "path value"),
        ("add-content ac", "path value"),
        ("out-file", "path encoding"),
        ("tee-object tee", "path"),
        ("clear-content clc export-csv epcsv export-clixml start-transcript", "path"),
        ("new-item ni", "path"),
        ("remove-item rm del erase rd rmdir ri", "path"),
        ("move-item mv move mi", "path destination"),
        ("copy-item cp copy cpi", "path destination"),
        ("rename-item ren rni", "path newname"),
        ("invoke-webrequest iwr invoke-restmethod irm", "uri"),
        ("expand-archive", "path destination"),
        ("compress-archive", "path destination"),
        ("get-content gc cat type import-csv import-clixml get-filehash", "path"),
        ("select-string sls", "pattern path"),
        ("get-childitem gci ls dir", "path filter"),
        ("get-item gi resolve-path convert-path", "path"),
        ("join-path", "path childpath more further"),
        ("split-path", "path"),
        ("set-location cd chdir sl push-location pushd", "path"),
        ("pop-location popd", ""),
        ("get-location pwd gl", ""),
        ("write-output echo write", "path"),
        ("where-object where ? select-object select sort-object sort", ""),
        ("new-temporaryfile", ""),
        ("new-object", "typename argumentlist"),
        ("start-process start saps", "path argumentlist"),
    ];
    let (names, positions) = ALL.into_iter().find(|(names, _)| listed(names, name))?;
    Some((names.split(' ').next()?, positions))
}

/// As in `Env:NAME` or `HKCU:\Software`.
fn is_provider(path: &str) -> bool {
    path.split_once(':')
        .is_some_and(|(drive, _)| drive.len() > 1 && drive.chars().all(char::is_alphabetic))
}

impl PowerShell<'_, '_, '_> {
    /// The cmdlet's output, or `None` if `name` is no cmdlet that is known.
    pub(super) fn cmdlet(
        &mut self,
        name: &str,
        arguments: &[Argument],
        input: Option<&[String]>,
    ) -> Result<Option<Values>> {
        // Windows PowerShell has these as aliases, but they are more often the programs.
        let downloads = listed("curl wget", name)
            && arguments
                .iter()
                .any(|it| matches!(it, Argument::Name(name, _) if name == "outfile"));
        let Some((cmdlet, positions)) = signature(if downloads { "iwr" } else { name }) else {
            return Ok(None);
        };
        self.shell.spend(256 * arguments.len())?;
        let bound = Bound::new(arguments, positions);
        if bound.is_foreign && listed(AMBIGUOUS, name) {
            return Ok(None);
        } else if bound.has("whatif") {
            return Ok(Some(Vec::new()));
        }
        let mut paths = bound.paths("path").unwrap_or_default();
        let takes_text =
            listed("set-content add-content out-file tee-object new-item select-string", cmdlet);
        if bound.get("path").is_none() && !takes_text {
            paths.extend(input.unwrap_or_default().iter().map(|text| as_path(text)));
        }
        paths.retain(|path| !is_provider(path) && !path.eq_ignore_ascii_case("nul"));
        if let Some(output) = self.inform(cmdlet, &bound, &paths, input)? {
            return Ok(Some(output));
        }
        self.change(cmdlet, &bound, &paths, input)?;
        Ok(Some(if cmdlet == "tee-object" {
            input.unwrap_or_default().to_vec()
        } else {
            Vec::new()
        }))
    }

    fn change(
        &mut self,
        cmdlet: &str,
        bound: &Bound,
        paths: &[String],
        input: Option<&[String]>,
    ) -> Result<()> {
        let destination = bound.path("destination").unwrap_or_else(|| ".".into());
        let content = bound.get("value").or(bound.get("inputobject")).map(Vec::as_slice).or(input);
        let exact = bound.has("nonewline") || cmdlet == "new-item";
        let text = content.map(|values| if exact { values.concat() } else { lines(values) });
        match cmdlet {
            "new-item"
                if bound.path("itemtype").is_some_and(|kind| kind.starts_with(['d', 'D'])) => {}
            "set-content" | "add-content" | "out-file" | "tee-object" | "new-item" => {
                let name = bound.paths("name").filter(|_| cmdlet == "new-item");
                let files = match name {
                    Some(name) if paths.is_empty() => name,
                    Some(name) => self.shell.combine(paths, &name, code::join)?,
                    None => paths.to_vec(),
                };
                for file in files {
                    self.shell.spend(text.as_ref().map_or(0, String::len))?;
                    self.shell.write(
                        &file,
                        text.as_deref(),
                        cmdlet == "add-content" || bound.has("append"),
                    )?;
                }
            }
            "clear-content" => paths
                .iter()
                .try_for_each(|file| self.shell.write(file, None, bound.has("append")))?,
            "remove-item" => {
                let narrowed = bound.has("include") || bound.has("filter");
                let files = if narrowed { self.matches(bound, paths)? } else { paths.to_vec() };
                self.shell.scope.filtered |= bound.has("exclude");
                for file in files {
                    let whole = bound.has("exclude") && !file.contains('*');
                    let file = if whole { code::join(&file, "*") } else { file };
                    self.shell.touch(
                        &file,
                        Effect::Delete,
                        bound.has("recurse") && path::may_be_folder(&file),
                    )?;
                }
            }
            "move-item" | "copy-item" if !paths.is_empty() => {
                let command = if cmdlet == "move-item" {
                    "mv"
                } else if bound.has("recurse") {
                    "cp -r"
                } else {
                    "cp"
                };
                let files: Vec<_> =
                    paths.iter().chain([&destination]).map(String::as_str).collect();
                self.shell.act_like(command, &files)?;
            }
            "rename-item" => {
                let Some(name) = bound.path("newname") else { return Ok(()) };
                for from in paths {
                    let to = code::join(&code::parent(from), code::base_name(&name));
                    self.shell.act_like("mv -T", &[from, &to])?;
                }
            }
            "invoke-webrequest" => {
                bound
                    .path("infile")
                    .map_or(Ok(()), |own| self.shell.touch(&own, Effect::Read, false))?;
                bound.path("outfile").map_or(Ok(()), |file| self.shell.write(&file, None, false))?
            }
            "expand-archive" => {
                paths.iter().try_for_each(|file| self.shell.touch(file, Effect::Read, false))?;
                self.unpack(&destination)?;
            }
            "compress-archive" => {
                for file in paths {
                    self.shell.touch(file, Effect::Read, path::may_be_folder(file))?;
                }
                self.shell.write(&destination, None, false)?
            }
            "set-location" => {
                paths.first().map_or(Ok(()), |to| self.shell.change_folder(&code::file(to)))?
            }
            "pop-location" => self.shell.scope.cwd = self.shell.scope.previous.take(),
            "start-process" => {
                for file in ["redirectstandardoutput", "redirectstandarderror"]
                    .into_iter()
                    .filter_map(|name| bound.path(name))
                {
                    self.shell.write(&file, None, false)?;
                }
                // The arguments are joined and split again, as a command line is.
                let line = format!(
                    "\"{}\" {}",
                    paths.concat(),
                    bound.get("argumentlist").map(|all| all.join(" ")).unwrap_or_default()
                );
                self.shell.subshell(|shell| {
                    bound
                        .path("workingdirectory")
                        .map(|to| shell.change_folder(&code::file(&to)))
                        .transpose()?;
                    shell.run_code(crate::scripts::Language::Batch, &line, &[])
                })?;
            }
            _ => {}
        }
        Ok(())
    }

    /// The output of a cmdlet that is run for its output.
    fn inform(
        &mut self,
        cmdlet: &str,
        bound: &Bound,
        paths: &[String],
        input: Option<&[String]>,
    ) -> Result<Option<Values>> {
        Ok(Some(match cmdlet {
            "get-content" | "select-string" => {
                paths.iter().try_for_each(|file| self.shell.touch(file, Effect::Read, false))?;
                code::unknown()
            }
            "get-childitem" => {
                self.shell.scope.filtered |= bound.has("exclude") || bound.has("directory");
                let here = [".".to_owned()];
                self.matches(bound, if paths.is_empty() { &here } else { paths })?
            }
            "get-item" => paths.to_vec(),
            "join-path" => {
                let mut all = paths.to_vec();
                for part in ["childpath", "more", "further"]
                    .into_iter()
                    .filter_map(|name| bound.paths(name))
                {
                    all = self
                        .shell
                        .combine(&all, &part, |a, b| code::join(a, b.trim_start_matches('/')))?;
                }
                all
            }
            "split-path" if bound.has("leaf") => {
                paths.iter().map(|path| code::base_name(path).into()).collect()
            }
            "split-path" => paths.iter().map(|path| code::parent(path)).collect(),
            "get-location" => vec![self.shell.folder_text()],
            "write-output" => {
                bound.get("path").map(Vec::as_slice).or(input).unwrap_or_default().to_vec()
            }
            "where-object" => {
                // Only a pattern of files is still itself when some of it is left out.
                let patterns = input.filter(|all| all.iter().all(|text| text.contains('*')));
                self.shell.scope.filtered |= patterns.is_some();
                patterns.map_or_else(code::unknown, <[String]>::to_vec)
            }
            "new-temporaryfile" => vec![TEMPORARY.into()],
            "new-object" => {
                let class = bound.get("typename").map(|name| name.concat()).unwrap_or_default();
                let args: Vec<_> = bound
                    .get("argumentlist")
                    .into_iter()
                    .flatten()
                    .map(|arg| vec![arg.clone()])
                    .collect();
                self.static_call(&format!("[{class}]::new"), &args)?
            }
            _ => return Ok(None),
        }))
    }

    /// Patterns for the files that `-Filter`, `-Include` and `-Recurse` pick in these places.
    fn matches(&mut self, bound: &Bound, places: &[String]) -> Result<Values> {
        let names = bound.paths("filter").or(bound.paths("include"));
        let between = if bound.has("recurse") { "**/" } else { "" };
        self.shell.combine(places, names.as_deref().unwrap_or(&["*".into()]), |place, name| {
            match code::base_name(place) {
                own if own != "*" && (own.contains('*') || !path::may_be_folder(own)) => {
                    code::join(&code::parent(place), &format!("{between}{own}"))
                }
                "*" => code::join(&code::parent(place), &format!("{between}{name}")),
                _ => code::join(place, &format!("{between}{name}")),
            }
        })
    }
}
