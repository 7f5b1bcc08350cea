//! Runs one command of a pipeline: a function, a cmdlet, a script or a program.

use super::parameters::{Argument, Bound};
use super::parse::{Block, Item, Part};
use super::{PowerShell, Values, as_path, bare, lines, only_part, size};
use crate::options::listed;
use crate::scripts::Language;
use crate::{Result, code};
use std::ops::Range;

/// Bounds the search for each parameter of a function.
const MOST_PARAMETERS: usize = 64;

impl<'t> PowerShell<'_, '_, 't> {
    pub(super) fn command(&mut self, items: &[&'t Item], input: Option<Values>) -> Result<Values> {
        let [first @ Item::Word(parts), rest @ ..] = items else { return self.expression(items) };
        let (name, rest) = match (bare(first), parts.first(), rest) {
            (Some("&" | "."), _, [program, rest @ ..]) => {
                if let Some(Part::Braces(block)) = only_part(program) {
                    return self.block(block);
                }
                (self.item(program, false)?.concat(), rest)
            }
            (_, Some(Part::Bare(text)), _)
                if !text.starts_with(['[', '-', '!']) && text.parse::<i64>().is_err() =>
            {
                (self.item(first, false)?.concat(), rest)
            }
            _ => return self.expression(items),
        };
        let lower = name.to_ascii_lowercase();
        match (lower.as_str(), rest.last().and_then(|item| only_part(item))) {
            ("foreach-object" | "foreach" | "%", Some(Part::Braces(body))) => {
                return self.each("_", input.unwrap_or_default(), body);
            }
            ("param", Some(Part::Group(parameters))) => {
                return self.bind(parameters).map(|()| Vec::new());
            }
            ("return", _) => return self.expression(rest),
            _ => {}
        }
        let first = self.shell.noted();
        let (arguments, words) = self.arguments(rest)?;
        if let Some(&(parameters, body)) =
            self.functions.get(&lower).filter(|_| !self.calls.contains(&lower))
        {
            let outer = self.arguments.replace(arguments);
            parameters.map(|parameters| self.bind(parameters)).transpose()?;
            self.calls.push(lower);
            let output = self.block(body);
            self.calls.pop();
            self.arguments = outer;
            return output;
        }
        let (within, piped) = (first..self.shell.noted(), input.as_deref().map(lines));
        let outer =
            self.shell.begin_command(&name, words.iter().map(String::as_str), piped.as_deref())?;
        if words.iter().any(|word| code::shown(word).is_none()) {
            let source = if within.is_empty() { &self.assigned } else { &within };
            self.shell.takes_output_of(source.clone());
        }
        let output = if listed("iex invoke-expression", &lower) {
            self.invoke(&piped.clone().or(words.last().cloned()).unwrap_or_default(), within)?;
            Some(code::unknown())
        } else {
            self.cmdlet(&lower, &arguments, input.as_deref())?
        };
        if let Some(output) = output {
            self.shell.end_command(outer);
            return Ok(output);
        }
        self.shell.retract_command(outer);
        let program = match lower.as_str() {
            _ if listed("xcopy robocopy", &lower) => lower + ".exe",
            _ if name.contains(['/', '\\', '.']) => as_path(&name),
            _ => lower,
        };
        self.shell.run_on_windows(&program, &words, piped.as_deref())?;
        Ok(code::unknown())
    }

    /// Runs text as code. `within` are the commands that its own arguments ran.
    pub(super) fn invoke(&mut self, code: &str, within: Range<usize>) -> Result<()> {
        let sources = [within, self.shell.scope.upstream.clone(), self.assigned.clone()];
        if let Some(source) = sources.into_iter().find(|commands| !commands.is_empty())
            && code::shown(code).is_none_or(|text| text.trim().is_empty())
        {
            self.shell.runs_output_of(source);
        }
        self.shell.interpret(Language::PowerShell, code, None)
    }

    /// The arguments as a cmdlet sees them, and as a program does.
    fn arguments(&mut self, items: &[&'t Item]) -> Result<(Vec<Argument>, Values)> {
        let (mut arguments, mut words, mut continues) = (Vec::new(), Vec::new(), false);
        for item in items {
            let Item::Word(parts) = item else {
                continues = true;
                continue;
            };
            if let Some(table) = bare(item).and_then(|word| word.strip_prefix('@')) {
                arguments.extend(self.splat(table)?);
            }
            let values = self.item(item, false)?;
            self.shell.spend(size(&values))?;
            words.extend(values.iter().cloned());
            let is_name = matches!(parts.first(), Some(Part::Bare(text)) if matches!(Argument::of(text), Argument::Name(..)));
            match (std::mem::take(&mut continues), arguments.last_mut()) {
                (true, Some(Argument::Value(list))) => list.extend(values),
                _ if bare(item).is_some_and(|word| word.starts_with('@')) => {}
                _ if is_name => {
                    let text = values.concat();
                    let (name, value) = text
                        .split_once(':')
                        .map_or((&*text, None), |(n, v)| (n, Some(vec![v.into()])));
                    arguments.push(Argument::Name(
                        name.trim_start_matches('-').to_ascii_lowercase(),
                        value,
                    ));
                }
                _ => arguments.push(Argument::Value(values)),
            }
        }
        Ok((arguments, words))
    }

    /// The entries of a table, as named arguments.
    fn splat(&mut self, table: &str) -> Result<Vec<Argument>> {
        let prefix = format!("{}.", table.to_lowercase());
        self.shell.spend(self.variables.values().map(|values| 8 + size(values)).sum())?;
        let entry = |(name, values): (&String, &Values)| {
            Some(Argument::Name(name.strip_prefix(&prefix)?.into(), Some(values.clone())))
        };
        Ok(self.variables.iter().filter_map(entry).collect())
    }

    /// Gives each variable that `parameters` declares its argument, or else its default.
    fn bind(&mut self, parameters: &'t Block) -> Result<()> {
        let mut declared: Vec<(&str, Option<&'t Item>)> = Vec::new();
        for statement in parameters {
            let mut wants_default = statement.target.is_some();
            declared.extend(statement.target.iter().map(|(name, _)| (name.as_str(), None)));
            for item in statement.pipeline.iter().flatten() {
                match (item, declared.last_mut()) {
                    (_, Some(last)) if wants_default => last.1 = Some(item),
                    (Item::Word(parts), _) => {
                        declared.extend(parts.iter().find_map(|part| match part {
                            Part::Variable(name) => Some((name.as_str(), None)),
                            _ => None,
                        }))
                    }
                    _ => {}
                }
                wants_default = bare(item) == Some("=");
            }
        }
        self.shell.spend(64 * (declared.len() + self.arguments.as_ref().map_or(0, Vec::len)))?;
        declared.truncate(MOST_PARAMETERS);
        let names: Vec<_> = declared.iter().map(|(name, _)| *name).collect();
        let bound =
            self.arguments.as_ref().map(|arguments| Bound::new(arguments, &names.join(" ")));
        for (name, default) in declared {
            let key = if listed("filepath literalpath", name) { "path" } else { name };
            let values =
                match (bound.as_ref().map(|bound| bound.get(name).or(bound.get(key))), default) {
                    (Some(Some(values)), _) => values.clone(),
                    (Some(None), Some(default)) => self.item(default, true)?,
                    _ => code::unknown(),
                };
            self.set(name, values)?;
        }
        Ok(())
    }
}
