//! Follows Python code through every branch, knowing only the values that it spells out.

mod call;
mod expression;
mod library;
mod methods;
mod parse;
mod statement;
mod strings;
mod value;

use crate::shell::Shell;
use crate::{Result, code};
use std::collections::{HashMap, HashSet};
use tree_sitter::Node;
use value::Value;

struct Python<'p, 's, 't> {
    shell: &'p mut Shell<'s>,
    source: &'t str,
    /// The variables of the module, then those of each call in progress.
    frames: Vec<HashMap<&'t str, Value<'t>>>,
    /// The names that some function declares `global`.
    globals: HashSet<&'t str>,
    /// The attributes and methods of all objects together.
    members: HashMap<String, Value<'t>>,
    /// The functions being followed, so that recursion stops.
    calls: Vec<usize>,
    /// What the current function has returned or yielded so far.
    returned: Option<Value<'t>>,
    /// How many positional arguments `argparse` has handed out.
    positionals: usize,
}

pub fn run(shell: &mut Shell, source: &str) -> Result<()> {
    shell.spend(source.len().saturating_mul(4))?;
    let source = code::hide_marks(source);
    let tree = parse::parse(&source, &mut shell.fuel)?;
    let mut python = Python {
        shell,
        source: &source,
        frames: vec![HashMap::new()],
        globals: HashSet::new(),
        members: HashMap::new(),
        calls: Vec::new(),
        returned: None,
        positionals: 0,
    };
    python.evaluate(tree.root_node()).map(drop)
}

impl<'t> Python<'_, '_, 't> {
    fn evaluate(&mut self, node: Node<'t>) -> Result<Value<'t>> {
        self.shell.spend(8 * node.child_count() as usize)?;
        self.shell.descend()?;
        let value = self.statement(node);
        self.shell.ascend();
        value
    }

    fn field(&mut self, node: Node<'t>, name: &str) -> Result<Value<'t>> {
        node.child_by_field_name(name).map_or(Ok(Value::Unknown), |child| self.evaluate(child))
    }

    fn text(&self, node: Node) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn field_text(&self, node: Node, name: &str) -> &'t str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    fn set(&mut self, name: &'t str, value: Value<'t>) {
        if let Some(frame) = self.frames.last_mut() {
            frame.insert(name, value);
        }
    }

    /// Replaces a variable in the frame that holds it.
    fn update(&mut self, name: &str, value: Value<'t>) {
        if let Some(old) = self.frames.iter_mut().rev().find_map(|frame| frame.get_mut(name)) {
            *old = value;
        }
    }

    fn variable(&self, name: &str) -> Option<Value<'t>> {
        self.frames.iter().rev().find_map(|frame| frame.get(name)).cloned()
    }
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}
