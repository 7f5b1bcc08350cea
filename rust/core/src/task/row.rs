//! Makes an event, or a hit in one, into a row.

use crate::harness::Source;
use crate::model::{Edit, Event, EventType, Input, Kind, Verdict, diff, gist, known};
use crate::search::mask::Masker;
use crate::search::query::{Clue, Detail};
use crate::wire::{self, Content, Row};

pub fn owned(text: &str) -> Option<String> {
    known(text).map(str::to_owned)
}

fn row(event: &Event, field: Option<String>, content: Content) -> Row {
    let stamp = event.stamp;
    let call = event.call.filter(|call| !call.tool.is_empty());
    let by_model =
        matches!(event.r#type, EventType::Call | EventType::Message | EventType::Thinking);
    let mut row = Row {
        role: event.role(),
        r#type: event.r#type,
        session_id: owned(&stamp.session),
        agent_id: owned(&stamp.agent),
        agent_type: owned(&stamp.agent_type),
        cwd: owned(&stamp.cwd),
        time: stamp.time,
        time_estimated: stamp.time_estimated && stamp.time.is_some(),
        line: event.at.line,
        field,
        call_id: event.call.and_then(|call| owned(call.id)),
        tool: call.map(|call| call.tool.to_owned()),
        canonical_tool: call.map(|call| call.canonical().to_owned()),
        kind: call.map(|call| call.kind),
        outcome: None,
        outcome_reason: None,
        exit_code: None,
        allowed_by: None,
        permission_mode: owned(&stamp.permission_mode),
        model: by_model.then(|| owned(&stamp.model)).flatten(),
        ran_instead: None,
        result_line: None,
        origin: stamp.origin,
        record_id: owned(&stamp.id),
        part: event.part,
        content,
    };
    let unanswered = (event.r#type == EventType::Call).then_some(Verdict::NO_RESULT);
    if let Some(verdict) = event.verdict.or(unanswered) {
        row.set_verdict(verdict);
    }
    row
}

fn names_file(event: &Event) -> bool {
    event.r#type == EventType::Call
        && event.call.is_some_and(|call| matches!(call.kind, Kind::Edit | Kind::Write | Kind::Read))
}

/// The file that an argument names, or the first of a patch.
pub fn target(input: &Input) -> Option<String> {
    input.target.clone().or_else(|| Some(input.files().next()?.path.clone()))
}

/// A script that runs several commands has one on each line.
fn command(input: &Input) -> Option<String> {
    Some(input.commands().collect::<Vec<_>>().join("\n")).filter(|command| !command.is_empty())
}

/// `complete` adds what the event alone does not give.
pub fn of_hit(
    event: &Event,
    detail: Detail,
    masker: &Masker,
    complete: impl FnOnce(&mut wire::Hit),
) -> Row {
    let Detail { field, snippet, span, change, blamed, clue, value, .. } = detail;
    let named = || {
        let path = names_file(event).then(|| event.input().target)??;
        Some(masker.mask(&path).into_owned())
    };
    let mut hit = wire::Hit {
        snippet,
        span,
        target: blamed.as_ref().map(|blamed| blamed.path.clone()).or_else(named),
        change,
        error: None,
        prompt: None,
        trigger: None,
        blamed: blamed.map(|own| wire::Blamed {
            effect: own.effect,
            inferred: own.inferred,
            possible: own.possible,
            unchecked: own.unchecked,
            in_home: own.in_home,
            diff: own.diff,
            lines: own.lines,
        }),
        value,
        raised: None,
        clue: clue.map(Box::new),
        before: Vec::new(),
        after: Vec::new(),
    };
    complete(&mut hit);
    row(event, field, Content::Hit(hit))
}

/// Whether each side of the input's diff is one of its strings, so that it has nothing more to mask.
fn only_replaces(input: &Input) -> bool {
    let mut edits = input.files().flat_map(|file| &file.edits);
    matches!((edits.next(), edits.next()), (Some(Edit::Replace { .. }), None))
        && !input.files().any(|file| file.in_patch)
}

/// The text, input and diff of an event, masked.
pub fn content(event: &Event, masker: &Masker, with_headline: bool) -> wire::Event {
    let Some(call) = event.call.filter(|_| event.r#type == EventType::Call) else {
        let mut text = event.text();
        masker.mask_in_place(&mut text, "");
        let typed = (event.r#type == EventType::Command).then(|| command(&event.input())).flatten();
        let command = typed.map(|command| masker.mask(&command).into_owned());
        return wire::Event { text, command, ..wire::Event::default() };
    };
    let mut recorded = event.recorded_input();
    let input = call.tools.input(call, &recorded);
    // Made from masked texts, the diff would not show that a password was changed.
    let diff = diff::of_input(&input);
    let is_changed = masker.mask_json(&mut recorded, "");
    let is_clean = !is_changed && !masker.has_secret() && only_replaces(&input);
    let diff = diff.map(|diff| if is_clean { diff } else { masker.mask_diff(&diff) });
    let input = if is_changed { call.tools.input(call, &recorded) } else { input };
    let text = gist::text(call, &recorded, &input);
    // A command that was put together from words, or lifted from a script, may show more.
    let masked = |own: String| if own == text { own } else { masker.mask(&own).into_owned() };
    let has_file = names_file(event) || input.files().any(|file| file.in_patch);
    wire::Event {
        event_id: String::new(),
        target: has_file.then(|| target(&input)).flatten().map(masked),
        command: command(&input).map(masked),
        text,
        headline: with_headline.then(|| gist::headline(call, &recorded, &input)).flatten(),
        input: Some(recorded),
        diff,
    }
}

pub fn of_deed(event: &Event, source: &Source, deed: wire::Deed) -> Row {
    row(event, None, Content::Deed(wire::Deed { event_id: event.id(&source.path), ..deed }))
}

pub fn of_event(event: &Event, source: &Source, mut content: wire::Event) -> Row {
    content.event_id = event.id(&source.path);
    let field = event.bodies.first().and_then(|body| owned(body.label()));
    row(event, field, Content::Event(content))
}

/// About how much memory a row holds.
pub fn weight(row: &Row) -> usize {
    1024 + match &row.content {
        Content::Event(event) => {
            2 * (event.text.len() + event.diff.as_ref().map_or(0, String::len))
        }
        Content::Deed(deed) => 2 * deed.text.len(),
        Content::Hit(hit) => {
            hit.prompt.as_ref().map_or(0, |prompt| prompt.text.len())
                + hit.clue.as_deref().map_or(0, Clue::size)
                + hit.before.iter().map(weight).sum::<usize>()
        }
    }
}
