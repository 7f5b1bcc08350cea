//! The user role, which holds a person's words, an agent's brief, tool results and harness text.

use super::TOOLS;
use crate::harness::{leading_id, starts_with_any, tagged};
use crate::io::json::Value;
use crate::model::{Body, EventType, Kind, Outcome};
use crate::read::Out;

const HARNESS_TEXT: &[&str] = &[
    "<task-notification>",
    "<local-command-",
    "<ide_",
    "<system-reminder>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<user-prompt-submit-hook>",
    "<session-start-hook>",
    "<post-tool-use-hook>",
    "<tick>",
    "[Request interrupted",
    "[SYSTEM NOTIFICATION",
    "Caveat: The messages below were generated",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
];

/// How the error of a call that never ran starts, in versions without `toolDenialKind`.
const REFUSALS: &[&str] = &[
    "The user doesn't want to",
    "Claude requested permissions",
    "Permission to use ",
    "Permission for this ",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "<tool_use_error>Blocked:",
];

/// The text after any notes that the harness put in front of it.
fn after_notes(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let is_note = starts_with_any(text, &["<ide_", "<system-reminder>"]);
        let closing = || format!("</{}>", leading_id(&text[1..]));
        match is_note.then(|| text.split_once(&closing())).flatten() {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

/// The text before any notes that the harness put after it.
fn before_notes(mut text: &str) -> &str {
    while let Some((inside, tag)) =
        text.trim_end().strip_suffix('>').and_then(|t| t.rsplit_once("</"))
        && (tag == "system-reminder" || tag.starts_with("ide_"))
        && let Some((before, _)) = inside.rsplit_once(&format!("<{tag}>"))
    {
        text = before.trim_end();
    }
    text
}

fn is_refusal(error: &str) -> bool {
    let first = error.lines().next().unwrap_or_default();
    starts_with_any(error, REFUSALS) || first.contains(" was blocked. For security, Claude Code ")
}

/// A background task's notice names the task and the call that started it.
pub fn notification(text: &str, out: &mut Out) {
    if text.starts_with("<task-notification>") {
        for notice in text.split("<task-notification>") {
            let field = |tag| notice.split_once(tag).map_or("", |(_, rest)| leading_id(rest));
            out.link(field("<tool-use-id>"), field("<task-id>"), "notification");
        }
    }
}

/// Sorts the text of one message. `by_harness` is what the record itself says of its author.
fn spoken(content: Value, by_harness: bool, out: &mut Out) {
    let blocks = content.items().map(|block| block.get("text"));
    let texts: Vec<_> = blocks.chain([content]).filter_map(|v| Some((v, v.str()?))).collect();
    let mut words = Vec::new();
    let mut spoken_as =
        if out.state.stamp.agent.is_empty() { EventType::Prompt } else { EventType::Brief };
    for (value, text) in &texts {
        let own = after_notes(text);
        notification(own, out);
        if own.starts_with("<teammate-message") {
            spoken_as = EventType::Brief;
        } else if by_harness || own.is_empty() || starts_with_any(own, HARNESS_TEXT) {
            out.say(EventType::Context, &[Body::Json("text", *value)]);
            continue;
        } else if let Some(command) =
            tagged(own, "bash-input").filter(|_| own.starts_with("<bash-"))
        {
            out.command(TOOLS.call("", "Bash"), &[Body::Text("text", command)]);
            continue;
        }
        let own = before_notes(own);
        let whole = own.len() == text.trim_start().len();
        words.push(if whole { Body::Json("text", *value) } else { Body::Text("text", own) });
    }
    let pictured = content.items().any(|block| block.get("type").is("image"));
    if words.is_empty() && pictured && !by_harness {
        // A prompt that is only a picture still replaces the one before it.
        words.push(Body::Json("text", content));
    }
    say_typed(spoken_as, &words, out);
}

/// A slash command as the person typed it, from the tags that it is stored in.
fn as_typed(text: &str) -> Option<String> {
    let name = tagged(text, "command-name").filter(|_| text.starts_with("<command-"))?;
    Some(format!("{name} {}", tagged(text, "command-args").unwrap_or_default()).trim().to_owned())
}

/// Says words that may be a slash command.
pub fn say_typed(r#type: EventType, words: &[Body], out: &mut Out) {
    let is_markup = |body: &&Body| match **body {
        Body::Text(_, text) => text.starts_with('<'),
        other => other.value().is_some_and(|value| matches!(value.raw(), [b'<' | b'\\', ..])),
    };
    let by_person = matches!(r#type, EventType::Prompt | EventType::Command);
    let markup = words.first().filter(|_| by_person).filter(is_markup);
    match markup.and_then(|body| as_typed(&body.text())) {
        Some(typed) => out.say_as(r#type, &typed, words),
        None => out.say(r#type, words),
    }
}

fn not_human(origin: Value) -> bool {
    origin.exists() && !origin.get("kind").or(origin).is("human")
}

pub fn message(record: Value, message: Value, out: &mut Out) {
    let content = message.get("content").or(record.get("content")).or(message);
    let mut answers = false;
    for block in content.items().filter(|block| block.get("type").is("tool_result")) {
        result(record, block, out);
        answers = true;
    }
    if answers && content.items().nth(1).is_none() {
        return;
    }
    let [meta, summary, synthetic, source, origin] =
        record.pick(["isMeta", "isCompactSummary", "isSynthetic", "promptSource", "origin"]);
    let flagged = meta.is_true() || summary.is_true() || synthetic.is_true() || source.is("system");
    let main = out.state.stamp.agent.is_empty();
    spoken(content, answers || flagged || main && not_human(origin), out);
}

pub fn attachment(attachment: Value, out: &mut Out) {
    if attachment.get("type").is("queued_command") {
        let [prompt, mode, origin, meta] =
            attachment.pick(["prompt", "commandMode", "origin", "isMeta"]);
        if mode.is("bash") {
            return out.command(TOOLS.call("", "Bash"), &[Body::Json("text", prompt)]);
        }
        let typed = !mode.exists() || mode.is("prompt");
        spoken(prompt, !typed || meta.is_true() || not_human(origin), out);
    }
}

pub fn result(record: Value, block: Value, out: &mut Out) {
    let [id, content, is_error] = block.pick(["tool_use_id", "content", "is_error"]);
    let [details, sdk_details, denial] =
        record.pick(["toolUseResult", "tool_use_result", "toolDenialKind"]);
    let (id, details, output) = (id.text(), details.or(sdk_details), Body::Json("output", content));
    let outcome = if !is_error.is_true() && !denial.exists() {
        if details.get("interrupted").is_true() { Outcome::Failed } else { Outcome::Ok }
    } else if denial.exists() || is_refusal(&output.text()) {
        Outcome::Denied
    } else {
        Outcome::Failed
    };
    let kind = out.called(&id).map(|(_, kind)| kind);
    if matches!(kind, Some(Kind::Spawn | Kind::Other) | None) {
        links(&id, details, kind != Some(Kind::Other), out);
    }
    if kind != Some(Kind::Spawn) {
        return out.result(&id, outcome, &[output, Body::Json("toolUseResult", details)]);
    }
    // The harness appends the id, so an earlier one is the agent quoting another's. So is any
    // that disagrees with the details.
    if !details.get("agentId").exists()
        && let Some((_, rest)) = output.text().rsplit_once("agentId: ")
    {
        out.link(&id, leading_id(rest), "result-text");
    }
    // A spawn's details repeat the brief, which the parent wrote rather than saw.
    out.result(&id, outcome, &[output]);
}

fn links(call: &str, details: Value, may_spawn: bool, out: &mut Out) {
    let [agent, resumed, run, status, teammate, name, team] = details.pick([
        "agentId",
        "resumedAgentId",
        "runId",
        "status",
        "agent_id",
        "name",
        "team_name",
    ]);
    out.link(call, &resumed.text(), "resume");
    if !may_spawn {
        return;
    }
    out.link(call, &agent.text(), "result");
    if let Some(run) = run.string() {
        out.link(call, &format!("workflow:{run}"), "workflow");
    }
    if status.is("teammate_spawned") {
        let named = name.string().zip(team.string()).map(|(name, team)| format!("{name}@{team}"));
        out.link(call, &named.or(teammate.string()).unwrap_or_default(), "teammate");
    }
}
