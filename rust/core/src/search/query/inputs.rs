//! What a call's input holds besides its strings: keys, numbers and flags.

use crate::io::json::{self, Value};
use crate::model::{Body, Call};

/// A key or a number, within the member as it is shown.
pub struct Member<'a> {
    /// The text to match.
    pub word: &'a str,
    /// What stands before and after it.
    pub around: &'a dyn Fn() -> [String; 2],
    pub field: &'a dyn Fn() -> String,
}

/// Returns true to stop.
type Visit<'a> = dyn FnMut(&Member) -> bool + 'a;

/// MCP tools are named after their servers.
fn is_built_in(call: Call) -> bool {
    call.tools.named(call.tool).is_some()
        || !call.tool.starts_with("mcp") && !call.tool.contains(['-', '.', '/', ':'])
}

fn is_number(value: Value) -> bool {
    value.float().is_some()
}

struct Walk<'a> {
    root: Value<'a>,
    label: &'a str,
    wrapper: Option<&'a str>,
}

impl Walk<'_> {
    /// `is_schema` if this object's keys are a built-in tool's own, which every call of it has.
    fn visit(&self, value: Value, is_schema: bool, visit: &mut Visit) -> bool {
        let offer = |word: &str, at: Value, around: &dyn Fn() -> [String; 2], visit: &mut Visit| {
            let field = &|| {
                let mut path = self.label.to_owned();
                self.root.write_path(at, &mut path);
                path
            };
            visit(&Member { word, around, field })
        };
        value.items().any(|item| {
            is_number(item) && offer(&json::lossy(item.raw()), item, &Default::default, visit)
                || self.visit(item, is_schema, visit)
        }) || value.members().any(|(key, member)| {
            let (name, raw) = (key.text(), json::lossy(member.raw()));
            let is_wrapper = is_schema && self.wrapper == Some(&*name);
            let is_set = member.is_true() || is_number(member) || member.is_object();
            let after = || match member.is_string() {
                true => [String::new(), format!(": \"{raw}\"")],
                false => [String::new(), format!(": {raw}")],
            };
            (!is_schema || is_set && !is_wrapper) && offer(&name, member, &after, visit)
                || is_number(member)
                    && offer(&raw, member, &|| [format!("{name}: "), String::new()], visit)
                || self.visit(member, is_wrapper || is_schema && member.is_array(), visit)
        })
    }
}

/// Visits the keys, numbers and set flags of a call's input, but not the names of a built-in
/// tool's own text parameters.
pub fn of_call(call: Call, body: Body, visit: &mut Visit) -> bool {
    let Some(root) = body.value() else { return false };
    let label = body.label();
    if is_number(root) {
        let (around, field) = (&Default::default, &|| label.to_owned());
        return visit(&Member { word: &json::lossy(root.raw()), around, field });
    }
    let is_schema = is_built_in(call) && label == "input";
    Walk { root, label, wrapper: call.tools.wrapper }.visit(root, is_schema, visit)
}
