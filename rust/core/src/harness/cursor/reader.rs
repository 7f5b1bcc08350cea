//! Cursor's transcript lines, and the rows that `database` makes.

use jiff::civil::DateTime;

use super::{TOOLS, verdict};
use crate::harness::{Reader, leading_id, starts_with_any, tagged};
use crate::io::json::{self, Value};
use crate::model::percent_decoded;
use crate::model::time::{self, Micros};
use crate::model::{Body, EventType, Identity, Origin, Verdict, assign, first};
use crate::read::Out;

#[derive(Default)]
pub struct CursorReader {
    /// A transcript's only times are in its prompts, to the minute.
    prompt_time: Option<Micros>,
    last_call: String,
}

/// Reads "Monday, Mar 2, 2026, 3:04 PM (UTC+9)".
fn spoken_time(text: &str) -> Option<Micros> {
    let (local, zone) = text.split_once(" (UTC")?;
    let local = local.split_once("day, ").map_or(local, |(_, rest)| rest);
    let formats = ["%b %d, %Y, %I:%M %p", "%B %d, %Y, %I:%M %p", "%b %d, %Y, %H:%M"];
    let local = formats.iter().find_map(|format| DateTime::strptime(format, local).ok())?;
    let zone = zone.trim_end_matches(')');
    let (hours, minutes) = zone.split_once(':').unwrap_or((zone, "0"));
    let seconds = i32::from(hours.parse::<i8>().unwrap_or(0)).abs() * 3600
        + i32::from(minutes.parse::<i8>().ok()?) * 60;
    time::from_civil(local, if zone.starts_with('-') { -seconds } else { seconds })
}

fn as_path(uri: Value) -> Option<String> {
    let text = uri.any(&["fsPath", "path"]).or(uri).string()?;
    let Some(path) = text.strip_prefix("file://").map(percent_decoded) else { return Some(text) };
    // A Windows folder is written file:///c%3A/...
    Some(path.strip_prefix('/').filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(&path).into())
}

fn notes(message: Value) -> Value {
    message.get("providerOptions").get("cursor")
}

impl CursorReader {
    fn session(record: Value, out: &mut Out) {
        let [id, about, header] = record.pick(["session", "about", "header"]);
        let info = about.get("subagentInfo");
        let parent = record.get("parent").or(info.get("parentAgentId")).string();
        let root = record.get("root").string().or(parent.clone());
        let workspace =
            header.get("workspaceIdentifier").or(about.get("workspaceIdentifier")).get("uri");
        out.next_identity(Identity {
            session_id: root.or(id.string()),
            agent_id: id.string().filter(|_| parent.is_some() || record.get("child").is_true()),
            agent_type: info.any(&["typeName", "subagentTypeName"]).string(),
            parent_id: parent,
            aliases: info
                .get("toolCallId")
                .string()
                .map(|call| format!("call:{call}"))
                .into_iter()
                .collect(),
            cwd: as_path(about.get("workspacePath").or(workspace).or(record.get("folder"))),
            started: time::read(about.get("createdAt")),
            updated: time::read(about.get("lastUpdatedAt").or(record.get("updated"))),
            title: record.get("title").or(about.get("name")).string(),
            model: about
                .get("lastUsedModel")
                .or(about.get("modelConfig").get("modelName"))
                .string(),
            branch: about.get("gitWorktree").get("branchName").string(),
            ..Identity::default()
        });
        out.state.stamp.cwd = out.state.identity.cwd.clone().unwrap_or_default();
        out.link(&info.get("toolCallId").text(), &id.text(), "metadata");
    }

    fn user(&mut self, value: Value, out: &mut Out) {
        let text = value.text();
        if let Some((_, rest)) =
            text.split_once("Workspace Path:").filter(|_| text.contains("<user_info>"))
        {
            rest.lines().next().unwrap_or_default().trim().clone_into(&mut out.state.stamp.cwd);
        }
        let is_exact = out.state.stamp.time.is_some() && !out.state.stamp.time_estimated;
        if let Some(time) = tagged(&text, "timestamp").and_then(spoken_time).filter(|_| !is_exact) {
            self.prompt_time = Some(time);
            out.state.stamp.time = Some(time);
            out.state.stamp.time_estimated = true;
        }
        let injected =
            ["<user_info>", "<rules>", "<system_reminder>", "<attached_files>", "<timestamp>"];
        let spoken_as =
            if out.state.stamp.agent.is_empty() { EventType::Prompt } else { EventType::Brief };
        match tagged(&text, "user_query") {
            Some(query) => out.say(spoken_as, &[Body::Text("text", query)]),
            None if starts_with_any(text.trim_start(), &injected) => {
                out.say(EventType::Context, &[Body::Json("text", value)]);
            }
            None => out.say(spoken_as, &[Body::Json("text", value)]),
        }
    }

    /// A call's id, or one made from its place.
    fn call_id(id: Value, position: usize, out: &Out) -> String {
        id.string().unwrap_or_else(|| {
            let stamp = &out.state.stamp;
            let owner = if stamp.agent.is_empty() { &stamp.session } else { &stamp.agent };
            format!("{owner}:{}:{position}", out.state.at.line.unwrap_or(out.state.records))
        })
    }

    /// `about` is what the command line's store adds to a message.
    fn message(&mut self, role: Value, content: Value, about: Value, out: &mut Out) {
        let whole = content.is_string().then_some(content);
        for (position, block) in content.items().chain(whole).enumerate() {
            let [kind, name, id] = [
                block.get("type"),
                block.any(&["name", "toolName"]),
                block.any(&["toolCallId", "id", "tool_use_id"]),
            ];
            let text = block.any(&["text", "thinking"]).or(block);
            match &*kind.word() {
                b"tool_use" | b"tool_call" | b"tool-call" => {
                    self.last_call = Self::call_id(id, position, out);
                    let input = Body::Json("input", block.any(&["input", "args"]));
                    let bodies = [input, Body::Json("input.text", block.get("as_written"))];
                    let count = 1 + usize::from(block.get("as_written").exists());
                    out.call(TOOLS.call(&self.last_call, &name.text()), &bodies[..count]);
                }
                b"tool_result" | b"tool-result" => {
                    let result = block.any(&["result", "content", "output"]);
                    let call = id.string().unwrap_or_else(|| self.last_call.clone());
                    let kind = out.called(&call).map(|(_, kind)| kind);
                    // A result with no id cannot be tied to its call with certainty.
                    let outcome = if id.exists() {
                        verdict::of_block(block, about.get("highLevelToolCallResult"), kind)
                    } else {
                        Verdict::UNRECOGNISED
                    };
                    out.result(&call, outcome, &[Body::Json("output", result)]);
                }
                b"thinking" | b"reasoning" => {
                    out.say(EventType::Thinking, &[Body::Json("thinking", text)])
                }
                _ if !text.is_string() => {}
                _ if role.is("user") && !about.get("isSummary").is_true() => self.user(text, out),
                _ if role.is("assistant") => {
                    out.say(EventType::Message, &[Body::Json("text", text)])
                }
                _ => out.say(EventType::Context, &[Body::Json("text", text)]),
            }
        }
    }

    fn bubble(&mut self, bubble: Value, out: &mut Out) {
        let [kind, text, tool, created] =
            bubble.pick(["type", "text", "toolFormerData", "createdAt"]);
        (out.state.stamp.time, out.state.stamp.time_estimated) = (time::read(created), false);
        let model = bubble.get("modelInfo").get("modelName");
        first(&mut out.state.identity.model, model);
        if model.exists() {
            assign(&mut out.state.stamp.model, model);
        }
        if kind.int() == Some(1) {
            return self.user(text, out);
        }
        out.say(EventType::Thinking, &[Body::Json("thinking", bubble.get("thinking").get("text"))]);
        out.say(EventType::Message, &[Body::Json("text", text)]);
        let [name, id, raw, params, result] =
            tool.pick(["name", "toolCallId", "rawArgs", "params", "result"]);
        let Some(name) = name.string() else { return };
        let id = Self::call_id(id, 0, out);
        let call = TOOLS.call(&id, &name);
        let filled =
            [raw, params].into_iter().filter(|v| v.exists() && !matches!(v.raw(), b"" | b"{}"));
        let input: Vec<_> = filled.map(|value| Body::Encoded("input", value)).collect();
        out.call(call, &input);
        if call.spawns {
            let child = json::with_parsed(result.text().as_bytes(), |r| r.get("agentId").string())
                .flatten();
            let child = child.or(result.get("agentId").string()).unwrap_or_default();
            out.link(&id, leading_id(&child), "result");
        }
        if let Some(verdict) = verdict::of_bubble(tool, call.kind) {
            out.result(&id, verdict, &[Body::Encoded("output", result)]);
        }
    }
}

impl Reader for CursorReader {
    fn record(&mut self, record: Value, out: &mut Out) {
        let [role, message, blob, bubble] = record.pick(["role", "message", "blob", "bubble"]);
        if out.state.at.line.is_some() {
            let stamp = &mut out.state.stamp;
            (stamp.origin, stamp.time) = (Origin::Mirror, self.prompt_time);
            match record.get("type").text() {
                _ if role.exists() => {
                    self.message(role, message.get("content").or(message), notes(record), out)
                }
                kind if kind == "turn_ended" => {}
                kind => out.unknown(&kind),
            }
        } else if record.get("session").exists() {
            self.prompt_time = None;
            Self::session(record, out);
        } else if record.get("lost").is_true() {
            out.lose_prompt();
        } else if bubble.exists() {
            // Such a bubble's place in the conversation is lost, and with it its prompt.
            if record.get("unlisted").is_true() {
                out.state.stamp.origin = Origin::Doubtful;
            }
            self.bubble(bubble, out);
        } else if blob.is_object() {
            out.state.stamp.time = self.prompt_time;
            let named =
                blob.get("content").items().chain([blob]).map(|own| notes(own).get("modelName"));
            let model = named.fold(blob.get(""), Value::or);
            first(&mut out.state.identity.model, model);
            assign(&mut out.state.stamp.model, model);
            self.message(blob.get("role"), blob.get("content"), notes(blob), out);
        }
    }
}
