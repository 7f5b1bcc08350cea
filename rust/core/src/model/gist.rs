//! A call in few words. Both forms are made from an input that is already masked.

use serde_json::Value as Owned;

use super::{Call, Input};

fn words(value: &Owned) -> Option<String> {
    let joined =
        |items: &Vec<Owned>| items.iter().filter_map(Owned::as_str).collect::<Vec<_>>().join(" ");
    value.as_str().map(str::to_owned).or_else(|| value.as_array().map(joined))
}

fn plain_text(call: Call, recorded: &Owned, input: &Input) -> Option<String> {
    let arguments = call.tools.arguments(recorded);
    let named = call.tools.keys(|keys| keys.text).find_map(|key| words(&arguments[key]));
    let named = named.filter(|text| !text.is_empty());
    named.or_else(|| input.target.clone()).or_else(|| arguments.as_str().map(str::to_owned))
}

/// An event's `text`: the call's command, pattern, brief or file, or else its arguments as JSON.
pub fn text(call: Call, recorded: &Owned, input: &Input) -> String {
    plain_text(call, recorded, input).unwrap_or_else(|| match call.tools.arguments(recorded) {
        Owned::Null => String::new(),
        arguments => arguments.to_string(),
    })
}

/// Collects the texts that stand under `key` at any depth.
fn under<'a>(key: &str, value: &'a Owned, found: &mut Vec<&'a str>) {
    match value {
        Owned::Array(items) => items.iter().for_each(|item| under(key, item, found)),
        Owned::Object(members) => {
            for (name, member) in members {
                found.extend(member.as_str().filter(|text| name == key && !text.is_empty()));
                under(key, member, found);
            }
        }
        _ => {}
    }
}

/// What a page shows on a call's row: a patch by its files, and a brief by its description.
pub fn headline(call: Call, recorded: &Owned, input: &Input) -> Option<String> {
    let listed = |texts: Vec<&str>, gap| (!texts.is_empty()).then(|| texts.join(gap));
    let mut patched: Vec<_> = input.files().filter(|f| f.in_patch).map(|f| &*f.path).collect();
    patched.dedup();
    let described = input.briefs.iter().filter_map(|brief| brief.description.as_deref());
    let subject = |key| {
        let mut found = Vec::new();
        under(key, recorded, &mut found);
        listed(found, " · ")
    };
    listed(patched, ", ")
        .or_else(|| listed(described.collect(), " · "))
        .or_else(|| plain_text(call, recorded, input))
        .or_else(|| call.tools.keys(|keys| keys.subject).find_map(subject))
}
