//! String literals, formatting and the methods of `str`.

use super::value::{Arguments, Value};
use super::{Python, children};
use crate::shell::Shell;
use crate::word::{CLOSE, UNKNOWN};
use crate::{Result, code, print};
use tree_sitter::Node;

impl<'t> Python<'_, '_, 't> {
    pub(super) fn string(&mut self, node: Node<'t>) -> Result<Value<'t>> {
        let (mut out, mut prefix) = (String::new(), String::new());
        for part in children(node) {
            let text = match part.kind() {
                "string_start" => {
                    prefix = self.text(part).to_ascii_lowercase();
                    continue;
                }
                "string_content" => {
                    let mut text = self.text(part).to_owned();
                    if !prefix.contains('r') {
                        text = print::unescape(&text.replace("\\\n", ""));
                    }
                    if prefix.contains('f') {
                        text = text.replace("{{", "{").replace("}}", "}");
                    }
                    code::show_marks(&text)
                }
                "interpolation" => {
                    let text = self.field(part, "expression")?.spelled();
                    if part.named_child_count() == 1 { text } else { UNKNOWN.into() }
                }
                _ => continue,
            };
            self.shell.spend(text.len())?;
            out += &text;
        }
        Ok(Value::text(out))
    }
}

/// `format % values`.
pub fn percent<'t>(shell: &mut Shell, format: &str, values: &Value<'t>) -> Result<Value<'t>> {
    let mut items = match values {
        Value::List(..) => values.items(),
        one => vec![one.clone()],
    }
    .into_iter();
    let (mut out, mut rest) = (String::new(), format);
    while let Some((plain, after)) = rest.split_once('%') {
        let keyed = after.strip_prefix('(').and_then(|inner| inner.split_once(')'));
        let after = keyed.map_or(after, |(_, after)| after);
        let Some(end) = after.find(|c: char| c.is_ascii_alphabetic() || c == '%') else {
            return Ok(Value::Unknown);
        };
        let value = match keyed {
            _ if &after[..=end] == "%" => Value::text("%"),
            Some((key, _)) => values.get(&Value::text(key)),
            None => items.next().unwrap_or_default(),
        };
        shell.spend(value.size() + values.size() / 64)?;
        out += plain;
        out += &if matches!(&after[..=end], "s" | "d" | "%") {
            value.spelled()
        } else {
            UNKNOWN.into()
        };
        rest = &after[end + 1..];
    }
    Ok(Value::text(out + rest))
}

fn format<'t>(shell: &mut Shell, format: &str, args: &Arguments<'t>) -> Result<Value<'t>> {
    let (mut out, mut rest, mut next) = (String::new(), format, 0);
    while let Some((plain, after)) = rest.split_once('{') {
        out += &plain.replace("}}", "}");
        if let Some(after) = after.strip_prefix('{') {
            out.push('{');
            rest = after;
            continue;
        }
        let Some((key, after)) = after.split_once('}') else { return Ok(Value::Unknown) };
        let index = if key.is_empty() { next } else { key.parse().unwrap_or(usize::MAX) };
        let text = args.spelled(index, key);
        shell.spend(text.len() + args.named.len())?;
        out += &text;
        (rest, next) = (after, next + 1);
    }
    Ok(Value::text(out + &rest.replace("}}", "}")))
}

pub fn method<'t>(
    shell: &mut Shell,
    text: &str,
    name: &str,
    args: &Arguments<'t>,
) -> Result<Value<'t>> {
    let (first, second) = (args.spelled(0, ""), args.spelled(1, ""));
    let known = !text.contains(CLOSE) && !first.contains(CLOSE);
    Ok(match (name, args.positional.len()) {
        ("format", _) => format(shell, text, args)?,
        ("encode" | "decode", _) => Value::text(text),
        ("strip", 0) => Value::text(text.trim()),
        ("lstrip", 0) => Value::text(text.trim_start()),
        ("rstrip", 0) => Value::text(text.trim_end()),
        ("lower", 0) => Value::text(text.to_lowercase()),
        ("removesuffix", 1) if known => Value::text(text.strip_suffix(&first).unwrap_or(text)),
        ("replace", 2) if known && !first.is_empty() => {
            shell.spend(text.matches(&first).count().saturating_mul(second.len()))?;
            Value::text(text.replace(&first, &second))
        }
        ("split", 0) => Value::list(text.split_whitespace().map(Value::text)),
        ("split", 1) if known && !first.is_empty() => {
            Value::list(text.split(&first).map(Value::text))
        }
        ("splitlines", 0) => Value::list(text.lines().map(Value::text)),
        ("join", 1) => {
            let items = args.first().items();
            shell.spend(items.iter().map(|item| item.size() + text.len()).sum())?;
            Value::text(items.iter().map(Value::spelled).collect::<Vec<_>>().join(text))
        }
        _ => Value::Unknown,
    })
}
