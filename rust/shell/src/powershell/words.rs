//! The values of words and expressions.

use super::parse::{Block, Item, Part};
use super::{PowerShell, Values, bare, size};
use crate::word::UNKNOWN;
use crate::{Result, code};

impl<'t> PowerShell<'_, '_, 't> {
    pub(super) fn variable(&mut self, name: &str) -> Result<Values> {
        let values = match name {
            "null" => Vec::new(),
            "true" | "false" => vec![name.into()],
            "pwd" => vec![self.shell.folder_text()],
            "psscriptroot" => vec![code::parent(&self.shell.script_text())],
            _ => match name.strip_prefix("env:") {
                Some(name) => {
                    let temporary =
                        matches!(name, "temp" | "tmp").then(|| format!("{UNKNOWN}/Temp"));
                    let value = self.shell.environment(&name.to_uppercase())?.or(temporary);
                    value.map_or_else(code::unknown, |value| vec![value])
                }
                None => {
                    let name = if name == "psitem" { "_" } else { name };
                    let is_preset = matches!(name, "home" | "profile");
                    let preset = is_preset.then(|| self.shell.usual_value(&name.to_uppercase()));
                    let preset = preset.flatten().map(|value| vec![value.text]);
                    self.variables.get(name).cloned().or(preset).unwrap_or_else(code::unknown)
                }
            },
        };
        self.shell.spend(size(&values))?;
        Ok(values)
    }

    pub(super) fn concatenate(&mut self, left: &[String], right: &[String]) -> Result<Values> {
        self.shell.combine(left, &[right.join(" ")], |a, b| [a, b].concat())
    }

    /// Operands joined by `+` and commas. Any other operator makes the value unknown.
    pub(super) fn expression(&mut self, items: &[&'t Item]) -> Result<Values> {
        let (mut values, mut known, mut joint) = (Vec::new(), true, ",");
        for item in items {
            match (item, bare(item)) {
                (Item::Comma, _) => joint = ",",
                (_, Some("+")) => joint = "+",
                _ => {
                    let more = self.item(item, true)?;
                    match std::mem::take(&mut joint) {
                        "+" if values.len() == 1 => values = self.concatenate(&values, &more)?,
                        "" => known = false,
                        _ => values.extend(more),
                    }
                }
            }
        }
        Ok(if known { values } else { code::unknown() })
    }

    /// The values of the arguments of a method.
    pub(super) fn method_arguments(&mut self, block: &'t Block) -> Result<Vec<Values>> {
        let mut all = Vec::new();
        for items in block.iter().flat_map(|statement| &statement.pipeline) {
            for argument in items.split(|item| matches!(item, Item::Comma)) {
                self.shell.descend()?;
                let values = self.expression(&argument.iter().collect::<Vec<_>>());
                self.shell.ascend();
                all.push(values?);
            }
        }
        Ok(all)
    }

    /// In an expression a bare word is an operator or a type, but in a command it is text.
    pub(super) fn item(&mut self, item: &'t Item, in_expression: bool) -> Result<Values> {
        let Item::Word(parts) = item else { return Ok(Vec::new()) };
        let (mut values, mut rest) = match parts.as_slice() {
            [Part::Bare(name), Part::Group(args), rest @ ..] if name.contains("]::") => {
                let first = self.shell.noted();
                let args = self.method_arguments(args)?;
                if name.to_ascii_lowercase().ends_with("scriptblock]::create") {
                    let within = first..self.shell.noted();
                    let outer = self.shell.begin_command(name, [], None)?;
                    self.invoke(&args.concat().concat(), within)?;
                    self.shell.end_command(outer);
                }
                (self.static_call(name, &args)?, rest)
            }
            [Part::Bare(cast), first, rest @ ..] if in_expression && cast.starts_with('[') => {
                (self.part(first)?, rest)
            }
            [Part::Bare(text), ..] if in_expression && text.parse::<i64>().is_err() => {
                (code::unknown(), &parts[1..])
            }
            [Part::Variable(table), Part::Bare(key), rest @ ..]
                if self.variables.contains_key(&format!("{table}{}", key.to_lowercase()))
                    && key.starts_with('.') =>
            {
                (self.variable(&format!("{table}{}", key.to_lowercase()))?, rest)
            }
            [first, rest @ ..] => (self.part(first)?, rest),
            [] => return Ok(Vec::new()),
        };
        let has_members = in_expression || matches!(parts[0], Part::Variable(_) | Part::Group(_));
        while let Some(part) = rest.split_off_first() {
            self.shell.spend(size(&values))?;
            values = match part {
                Part::Bare(sign) if in_expression && sign == "+" => continue,
                Part::Bare(members) if has_members && members.starts_with('.') => {
                    let args = match rest {
                        [Part::Group(args), after @ ..] => {
                            rest = after;
                            self.method_arguments(args)?
                        }
                        _ => Vec::new(),
                    };
                    let (members, tail) =
                        members.split_at(members.find(['\\', '/', '+']).unwrap_or(members.len()));
                    for member in members.split('.').skip(1) {
                        values = self.member(&values, &member.to_ascii_lowercase(), &args)?;
                    }
                    self.concatenate(&values, &[tail.trim_start_matches('+').into()])?
                }
                Part::Bare(index) if has_members && index.starts_with('[') => {
                    let at = index.trim_matches(['[', ']']).parse().ok();
                    at.and_then(|at: usize| values.get(at))
                        .map_or_else(code::unknown, |it| vec![it.clone()])
                }
                _ => {
                    let more = self.part(part)?;
                    self.concatenate(&values, &more)?
                }
            };
        }
        Ok(values)
    }

    fn part(&mut self, part: &'t Part) -> Result<Values> {
        Ok(match part {
            Part::Bare(text) | Part::Literal(text) => {
                self.shell.spend(text.len())?;
                vec![text.clone()]
            }
            Part::Variable(name) => self.variable(name)?,
            Part::Quoted(parts) => {
                let texts = parts.iter().map(|part| Ok(self.part(part)?.join(" ")));
                vec![texts.collect::<Result<String>>()?]
            }
            Part::Group(block) => self.block(block)?,
            // A block that is handed to a command is taken to be run.
            Part::Braces(block) => self.block(block).map(|_| code::unknown())?,
            Part::Table(entries) => {
                self.shell.descend()?;
                let result =
                    entries.iter().try_for_each(|entry| self.pipeline(&entry.pipeline).map(drop));
                self.shell.ascend();
                result.map(|()| code::unknown())?
            }
        })
    }
}
