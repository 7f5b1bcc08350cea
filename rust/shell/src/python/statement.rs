//! Statements, and the loops of comprehensions.

use super::value::Value;
use super::{Python, children};
use crate::Result;
use std::collections::HashMap;
use tree_sitter::Node;

impl<'t> Python<'_, '_, 't> {
    pub(super) fn statement(&mut self, node: Node<'t>) -> Result<Value<'t>> {
        match node.kind() {
            "import_statement" | "import_from_statement" => self.import(node),
            "assignment" if node.child_by_field_name("right").is_none() => {}
            "assignment" => return self.assignment(node, "left", "right"),
            "named_expression" => return self.assignment(node, "name", "value"),
            "augmented_assignment" => {
                let value = self.binary(node)?;
                self.bind_field(node, "left", value)?;
            }
            "as_pattern" => {
                let value = children(node).first().map(|&it| self.evaluate(it)).transpose()?;
                self.bind_field(node, "alias", value.unwrap_or_default())?;
            }
            "function_definition" => self.set(self.field_text(node, "name"), Value::Function(node)),
            "class_definition" => {
                self.frames.push(Default::default());
                self.field(node, "body")?;
                let members = self.frames.pop().into_iter().flatten();
                self.members.extend(members.map(|(name, value)| (name.to_owned(), value)));
                self.set(self.field_text(node, "name"), Value::Object);
            }
            "if_statement" => self.branches(node)?,
            "global_statement" | "nonlocal_statement" => {
                let names = children(node).into_iter().map(|name| self.text(name));
                self.globals.extend(names.collect::<Vec<_>>());
            }
            "for_statement" => self.for_loop(node)?,
            "return_statement" => {
                let value = children(node).first().map(|&it| self.evaluate(it)).transpose()?;
                self.returned = self.returned.take().or(value.filter(Value::is_known));
            }
            "yield" => {
                let value = children(node).first().map(|&it| self.evaluate(it)).transpose()?;
                let earlier = self.returned.take();
                self.shell.spend(earlier.as_ref().map_or(0, Value::size))?;
                self.returned =
                    Some(Value::list(earlier.iter().flat_map(Value::items).chain(value)));
            }
            "list_comprehension"
            | "set_comprehension"
            | "generator_expression"
            | "dictionary_comprehension" => {
                let mut items = Vec::new();
                self.comprehension(node, children(node).get(1..).unwrap_or_default(), &mut items)?;
                let is_dict = node.kind() == "dictionary_comprehension";
                return Ok(if is_dict { Value::dict(items) } else { Value::list(items) });
            }
            _ => return self.expression(node),
        }
        Ok(Value::Unknown)
    }

    fn import(&mut self, node: Node<'t>) {
        let module = self.field_text(node, "module_name");
        for name in node.children_by_field_name("name", &mut node.walk()) {
            let (full, alias) = match name.kind() {
                "aliased_import" => (self.field_text(name, "name"), self.field_text(name, "alias")),
                _ => (self.text(name), self.text(name)),
            };
            let full =
                if module.is_empty() { full.into() } else { format!("{module:.200}.{full}") };
            self.set(alias, Value::Name(full.into()));
        }
    }

    fn assignment(&mut self, node: Node<'t>, target: &str, value: &str) -> Result<Value<'t>> {
        let value = self.field(node, value)?;
        self.bind_field(node, target, value.clone())?;
        Ok(value)
    }

    fn bind_field(&mut self, node: Node<'t>, field: &str, value: Value<'t>) -> Result<()> {
        node.child_by_field_name(field).map_or(Ok(()), |target| self.bind(target, value))
    }

    fn bind(&mut self, target: Node<'t>, value: Value<'t>) -> Result<()> {
        self.shell.descend()?;
        let result = self.bind_within(target, value);
        self.shell.ascend();
        result
    }

    fn bind_within(&mut self, target: Node<'t>, value: Value<'t>) -> Result<()> {
        match (target.kind(), children(target).as_slice()) {
            ("identifier", _) if self.globals.contains(self.text(target)) => {
                let name = self.text(target);
                self.frames[0].entry(name).or_default();
                self.update(name, value);
            }
            ("identifier", _) | ("as_pattern_target", []) => self.set(self.text(target), value),
            ("as_pattern_target", [inner]) => self.bind(*inner, value)?,
            ("attribute", _) => {
                self.members.insert(self.field_text(target, "attribute").into(), value);
            }
            ("subscript", _) => {
                match (self.field(target, "value")?, self.field(target, "subscript")?) {
                    (Value::Dict(pairs, _), key) => {
                        self.shell.spend(64 * pairs.len())?;
                        let pairs = pairs.iter().cloned().chain([Value::list([key, value])]);
                        self.update(self.field_text(target, "value"), Value::dict(pairs));
                    }
                    (Value::Name(name), key) if &*name == "os.environ" => {
                        self.shell
                            .set(&key.spelled(), vec![crate::code::file(&value.spelled())])?;
                    }
                    _ => {}
                }
            }
            (_, parts) => {
                // After `*rest`, positions no longer line up.
                let mut aligned = true;
                for (index, part) in (0..).zip(parts) {
                    aligned &= !part.kind().starts_with("list_splat");
                    self.bind(*part, if aligned { value.at(index) } else { Value::Unknown })?;
                }
            }
        }
        Ok(())
    }

    /// Follows each branch from the same variables. A path that they leave apart may be either.
    fn branches(&mut self, node: Node<'t>) -> Result<()> {
        self.field(node, "condition")?;
        let branches: Vec<_> = children(node).into_iter().skip(1).collect();
        let exhaustive = branches.last().is_some_and(|last| last.kind() == "else_clause");
        let is_path = |value: &Value| value.as_str().is_some() || matches!(value, Value::Either(_));
        let paths = |python: &Self| -> HashMap<_, _> {
            let all = python.frames.last().into_iter().flatten();
            all.filter(|(_, value)| is_path(value))
                .map(|(name, value)| (*name, value.clone()))
                .collect()
        };
        let start = paths(self);
        let mut ends = if exhaustive { HashMap::new() } else { start.clone() };
        for branch in branches {
            start.iter().for_each(|(name, value)| self.set(name, value.clone()));
            self.evaluate(branch)?;
            self.shell.spend(self.frames.last().map_or(0, HashMap::len) * 16)?;
            for (name, value) in paths(self) {
                self.shell.spend(value.size() / 64)?;
                let both = Value::either(ends.remove(name).into_iter().chain([value]));
                ends.insert(name, both);
            }
        }
        // What the last branch left that is no path stays.
        let kept = paths(self);
        ends.into_iter()
            .filter(|(name, _)| kept.contains_key(name))
            .for_each(|(name, value)| self.set(name, value));
        Ok(())
    }

    fn for_loop(&mut self, node: Node<'t>) -> Result<()> {
        let all = self.field(node, "right")?;
        let body = self.field_text(node, "body");
        self.shell.spend(all.size() + body.len() / 8)?;
        let picks = body.lines().any(|line| line.trim_start().starts_with("if "));
        self.shell.scope.filtered |= picks && all.has_wildcard();
        for item in all.items() {
            self.bind_field(node, "left", item)?;
            self.field(node, "body")?;
        }
        self.field(node, "alternative").map(drop)
    }

    fn comprehension(
        &mut self,
        node: Node<'t>,
        clauses: &[Node<'t>],
        items: &mut Vec<Value<'t>>,
    ) -> Result<()> {
        let Some((&clause, rest)) = clauses.split_first() else {
            items.push(self.field(node, "body")?);
            return Ok(());
        };
        let loops = clause.kind() == "for_in_clause";
        let all = if loops { self.field(clause, "right")? } else { self.evaluate(clause)? };
        self.shell.spend(all.size() + 8 * rest.len())?;
        let picks = rest.iter().any(|clause| clause.kind() == "if_clause");
        self.shell.scope.filtered |= picks && all.has_wildcard();
        self.shell.descend()?;
        let turns = if loops { all.items() } else { vec![Value::Unknown] };
        let result = turns.into_iter().try_for_each(|item| {
            self.bind_field(clause, "left", item)?;
            self.comprehension(node, rest, items)
        });
        self.shell.ascend();
        result
    }
}
