//! Messages in the user's role. Only some of them are a person's words.

use std::borrow::Cow;

use super::tools::TOOLS;
use super::wording::{
    ATTACHED, CONTINUE, FOLDERS, INJECTED, OWN_COMMAND, SESSION_CONTEXT, STEERING, SUMMARY,
};
use crate::harness::{starts_with_any, tagged};
use crate::io::json::Value;
use crate::model::{Body, EventType};
use crate::read::Out;

/// The texts of a message's content, which is a string, a part or a list of either.
pub fn texts(content: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let parts = content.items().chain((!content.is_array()).then_some(content));
    parts.map(|part| part.get("text").or(part)).filter(|text| text.is_string())
}

/// The folder that the session's opening message names, if this is that message.
pub fn opening(content: Value) -> Option<Option<String>> {
    let text = texts(content).next()?.text();
    let folder = text.split_once(FOLDERS).and_then(|(_, rest)| rest.lines().nth(1));
    let folder = folder.and_then(|line| line.trim().strip_prefix("- "));
    starts_with_any(&text, SESSION_CONTEXT).then(|| folder.map(str::to_owned))
}

fn is_injected(text: &str) -> bool {
    let end = text.trim_end_matches(|c: char| c.is_whitespace() || c == '`');
    starts_with_any(text, INJECTED) || text == CONTINUE || end.ends_with(SUMMARY)
}

/// The person's part of these texts.
fn words(content: Value, has_results: bool) -> String {
    let mut own = Vec::<Cow<str>>::new();
    for text in texts(content).map(Value::text) {
        let start = text.trim_start();
        if starts_with_any(start, STEERING) {
            own.extend(tagged(start, "user_input").map(|hint| hint.to_owned().into()));
        } else if !has_results && !is_injected(start) {
            let Some(end) = ATTACHED.iter().filter_map(|mark| text.find(mark)).min() else {
                own.push(text);
                continue;
            };
            own.push(text[..end].to_owned().into());
            break;
        }
    }
    own.join("\n").trim_end().to_owned()
}

/// A `!` command, with the escapes that the harness put in taken out again.
fn own_command(text: &str) -> Option<String> {
    let command = text.strip_prefix(OWN_COMMAND[0])?.split_once(OWN_COMMAND[1])?.0;
    Some(command.replace("\\`", "`").replace("\\\\", "\\"))
}

/// A message that `is_copy` is history which the harness wrote again, and starts nothing.
pub fn read(message: Value, is_copy: bool, out: &mut Out) {
    let [content, shown] = message.pick(["content", "displayContent"]);
    let has_results = content.items().any(|part| part.get("functionResponse").exists());
    let typed = words(shown.or(content), has_results);
    let recorded: Vec<_> = texts(content).map(|text| Body::Json("text", text)).collect();
    let spoken_as = match out.state.stamp.agent.is_empty() {
        _ if is_copy || typed.is_empty() => EventType::Context,
        true => EventType::Prompt,
        false => EventType::Brief,
    };
    match (own_command(&typed), &recorded[..]) {
        (Some(command), _) if !is_copy => {
            out.command(
                TOOLS.call("", "run_shell_command"),
                &[Body::Text("input.command", &command)],
            );
            out.say(EventType::Context, &recorded);
        }
        (Some(command), _) => out.say(EventType::Context, &[Body::Text("text", &command)]),
        (_, [only]) if only.text().trim_end() == typed => out.say(spoken_as, &recorded),
        _ if typed.is_empty() => out.say(spoken_as, &recorded),
        // What was attached to the words is searched as the rest of the record.
        _ => out.say(spoken_as, &[Body::Text("text", &typed)]),
    }
}
