//! Follows PowerShell through every branch. A value is a list of strings.

mod cmdlets;
mod command;
mod detect;
mod dotnet;
mod launch;
mod parameters;
mod parse;
mod words;

pub use detect::is_plain;
pub use launch::launch;

use crate::options::listed;
use crate::shell::Shell;
use crate::{Result, code};
use parse::{Block, Item, Part, Statement};
use std::collections::HashMap;
use std::ops::Range;

type Values = Vec<String>;

const KEYWORDS: &str =
    "if elseif else while do until for switch try catch finally begin process end";

struct PowerShell<'p, 's, 't> {
    shell: &'p mut Shell<'s>,
    /// The entry `key` of the table `$name` is `name.key`.
    variables: HashMap<String, Values>,
    /// Each function's parameters, if they follow its name, and its body.
    functions: HashMap<String, (Option<&'t Block>, &'t Block)>,
    /// The functions being followed, so that recursion stops.
    calls: Vec<String>,
    /// The arguments that `param` hands out, if they are known.
    arguments: Option<Vec<parameters::Argument>>,
    /// The commands of the latest assignment that ran any.
    assigned: Range<usize>,
}

pub fn run(shell: &mut Shell, source: &str) -> Result<()> {
    shell.spend(source.len().saturating_mul(8))?;
    let block = parse::parse(source)?;
    let given =
        shell.look_up("@")?.map(|args| args.into_iter().map(|arg| arg.text).collect::<Values>());
    let arguments =
        given.as_ref().map(|all| all.iter().map(|text| parameters::Argument::of(text)).collect());
    let variables = given.map(|all| ("args".to_owned(), all)).into_iter().collect();
    let (functions, calls, assigned) = Default::default();
    // Most of its errors neither stop it nor show in its status.
    shell.checked_if(false, |shell| {
        let mut powershell = PowerShell { shell, variables, functions, calls, arguments, assigned };
        powershell.block(&block).map(drop)
    })
}

/// The text of an item that is one bare word.
fn bare(item: &Item) -> Option<&str> {
    match item {
        Item::Word(parts) => match parts.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        },
        _ => None,
    }
}

fn only_part(item: &Item) -> Option<&Part> {
    match item {
        Item::Word(parts) if parts.len() == 1 => parts.first(),
        _ => None,
    }
}

/// The text that these values make in a file.
fn lines(values: &[String]) -> String {
    values.iter().flat_map(|line| [line, "\n"]).collect()
}

fn size(values: &[String]) -> usize {
    values.iter().map(|text| 32 + text.len()).sum()
}

fn as_path(text: &str) -> String {
    code::expand_home(&text.replace('\\', "/"))
}

impl<'t> PowerShell<'_, '_, 't> {
    fn block(&mut self, block: &'t Block) -> Result<Values> {
        self.shell.descend()?;
        let mut output = Vec::new();
        let result = block
            .iter()
            .try_for_each(|statement| self.statement(statement).map(|more| output.extend(more)));
        self.shell.ascend();
        result.map(|()| output)
    }

    fn statement(&mut self, statement: &'t Statement) -> Result<Values> {
        if let (Some((name, _)), [items]) = (&statement.target, statement.pipeline.as_slice())
            && let [item] = items.as_slice()
            && let Some(Part::Table(entries)) = only_part(item)
        {
            for entry in entries {
                let values = self.pipeline(&entry.pipeline)?;
                let key = entry.target.as_ref().map_or("", |(key, _)| key);
                self.set(&format!("{name}.{key}"), values)?;
            }
            return self.set(name, code::unknown()).map(|()| Vec::new());
        }
        let (filtered, first) = (self.shell.scope.filtered, self.shell.noted());
        let mut values = self.pipeline(&statement.pipeline)?;
        let Some((name, adds)) = &statement.target else {
            // A choice among files outlives its pipeline only in a variable.
            self.shell.scope.filtered &= filtered || !values.is_empty();
            return Ok(values);
        };
        if self.shell.noted() > first {
            self.assigned = first..self.shell.noted();
        }
        if *adds {
            // One string is extended, but a list is added to.
            let old = self.variable(name)?;
            values = if old.len() == 1 {
                self.concatenate(&old, &values)?
            } else {
                [old, values].concat()
            };
        }
        self.set(name, values).map(|()| Vec::new())
    }

    fn set(&mut self, name: &str, values: Values) -> Result<()> {
        self.shell.spend(name.len() + size(&values))?;
        match name.strip_prefix("env:") {
            Some(name) => {
                let (name, value) = (name.to_uppercase(), values.join(" "));
                self.shell.note_variable(&name, &value)?;
                self.shell.note_assignment()?;
                self.shell.set(&name, vec![code::file(&value)])?
            }
            None => drop(self.variables.insert(name.into(), values)),
        }
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &'t [Vec<Item>]) -> Result<Values> {
        let (mut stream, first) = (None, self.shell.noted());
        let outer = self.shell.scope.upstream.clone();
        for items in pipeline {
            self.shell.scope.upstream = first..self.shell.noted();
            stream = Some(self.redirected(items, stream)?);
        }
        self.shell.scope.upstream = outer;
        Ok(stream.unwrap_or_default())
    }

    fn redirected(&mut self, all: &'t [Item], input: Option<Values>) -> Result<Values> {
        self.shell.spend(64 + 8 * all.len() + input.as_deref().map_or(0, size))?;
        let (mut items, mut files, mut rest) = (Vec::new(), Vec::new(), all.iter());
        while let Some(item) = rest.next() {
            match item {
                Item::Redirect { appends, main } => {
                    if let Some(file) = rest.next() {
                        files.push((self.item(file, false)?, *appends, *main));
                    }
                }
                _ => items.push(item),
            }
        }
        let mut output = self.element(&items, input)?;
        for (names, appends, main) in files {
            let text = main.then(|| lines(&std::mem::take(&mut output)));
            if let Some(name) = names.first().filter(|name| !name.eq_ignore_ascii_case("nul")) {
                self.shell.write(&as_path(name), text.as_deref(), appends)?;
            }
        }
        Ok(output)
    }

    fn element(&mut self, mut items: &[&'t Item], input: Option<Values>) -> Result<Values> {
        let mut output = Vec::new();
        // A statement may follow the block of a keyword without a separator.
        while let [first, rest @ ..] = items {
            let word = bare(first).unwrap_or_default().to_ascii_lowercase();
            let body =
                rest.iter().position(|item| matches!(only_part(item), Some(Part::Braces(_))));
            let Some(at) = body.filter(|_| input.is_none()) else { break };
            let Some(Part::Braces(body)) = only_part(rest[at]) else { break };
            let header = &rest[..at];
            match word.as_str() {
                "foreach" => output.extend(self.for_each(header, body)?),
                "function" | "filter" => self.define(header, body),
                _ if listed(KEYWORDS, &word) => {
                    self.expression(header)?;
                    self.shell.scope.filtered |= word == "if"
                        && self.variables.get("_").is_some_and(|it| it.concat().contains('*'));
                    output.extend(self.block(body)?);
                }
                _ => break,
            }
            items = &rest[at + 1..];
        }
        output.extend(self.command(items, input)?);
        Ok(output)
    }

    fn for_each(&mut self, header: &[&'t Item], body: &'t Block) -> Result<Values> {
        if let Some(Part::Group(header)) = header.first().and_then(|item| only_part(item))
            && let [Statement { pipeline, .. }] = header.as_slice()
            && let [first, later @ ..] = pipeline.as_slice()
            && let [variable, _in, source @ ..] = first.as_slice()
            && let Some(Part::Variable(name)) = only_part(variable)
        {
            let mut values = self.redirected(source, None)?;
            for items in later {
                values = self.redirected(items, Some(values))?;
            }
            return self.each(name, values, body);
        }
        self.block(body)
    }

    fn each(&mut self, name: &str, values: Values, body: &'t Block) -> Result<Values> {
        let outer = self.variables.remove("_");
        let mut output = Vec::new();
        for value in if values.is_empty() { code::unknown() } else { values } {
            self.set("_", vec![value.clone()])?;
            self.set(name, vec![value])?;
            output.extend(self.block(body)?);
        }
        self.variables.insert("_".into(), outer.unwrap_or_else(code::unknown));
        Ok(output)
    }

    fn define(&mut self, header: &[&'t Item], body: &'t Block) {
        let parts: Vec<_> = header
            .iter()
            .flat_map(|item| if let Item::Word(parts) = item { parts.as_slice() } else { &[] })
            .collect();
        let (name, parameters) = match parts[..] {
            [Part::Bare(name), Part::Group(parameters)] => (name, Some(parameters)),
            [Part::Bare(name)] => (name, None),
            _ => return,
        };
        self.functions.insert(name.to_ascii_lowercase(), (parameters, body));
    }
}
