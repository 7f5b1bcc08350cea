//! How a call ended. A command that fails has the status `success` too.

use super::wording::*;
use crate::harness::{meaning, number_after};
use crate::io::json::Value;
use crate::model::{Kind, Reason, Verdict};

/// The last line that the screen showed of a command's output, which has no notes after it.
fn last_shown(display: Value) -> String {
    let row = |cells: Value| cells.items().map(|cell| cell.get("text").text()).collect::<String>();
    let rows: Vec<_> = display.items().map(row).collect();
    let text = display.str().unwrap_or_else(|| rows.join("\n").into());
    text.trim_end().lines().last().unwrap_or_default().trim().to_owned()
}

/// What the tool returned, without what was put around it later.
fn unwrapped(output: &str) -> &str {
    match output.rsplit_once(UNTRUSTED[1]) {
        Some((inner, _)) => inner.strip_prefix(UNTRUSTED[0]).unwrap_or(inner),
        None => HOOK_NOTES.iter().fold(output, |text, note| {
            let before = text.rsplit_once(note).map(|(before, _)| before);
            let is_end = |own: &&str| own.lines().last().is_some_and(is_note);
            before.filter(is_end).unwrap_or(text)
        }),
    }
}

fn is_note(line: &str) -> bool {
    line.starts_with(LAST_LINES[1]) || line.ends_with(REWRITTEN)
}

fn of_command(call: Value, output: &str) -> Verdict {
    let text = unwrapped(output);
    match meaning(UNFINISHED, text) {
        // Starting it was all that this call was asked to do.
        Some(Verdict::RUNNING) if call.get("args").get("is_background").is_true() => {
            return Verdict::OK;
        }
        Some(verdict) => return Verdict { is_final: true, ..verdict },
        None => {}
    }
    let mut lines = text.lines().rev().peekable();
    let [group, _, signal, exit] = [LAST_LINES[1], LAST_LINES[0], SIGNAL, EXIT]
        .map(|name| lines.next_if(|line| line.starts_with(name)));
    // A command that works gets no such line in newer versions, but can print one itself.
    let above = lines.next().map(|line| line.trim_start_matches(OUTPUT));
    let exit = exit.filter(|&line| {
        text.starts_with(COMMAND)
            || above == Some(line)
            || last_shown(call.get("resultDisplay")) != line
    });
    let is_killed = signal.is_some_and(|line| !matches!(&line[SIGNAL.len()..], "(none)" | "0"));
    match exit.map(|line| number_after(line, EXIT)) {
        Some(Some(code)) if code != 0 || !is_killed => Verdict::of_exit(code),
        _ if is_killed => Verdict::of(Reason::Killed),
        None if group.is_some() || text.starts_with(OUTPUT) => Verdict::OK,
        _ => Verdict::UNRECOGNISED,
    }
}

fn of_agent(display: Value, output: &str) -> Verdict {
    let second = output.lines().nth(1).and_then(|line| line.strip_prefix(TERMINATION));
    let reason = display.get("terminateReason").str().or(second.map(Into::into));
    let ending = reason.and_then(|reason| meaning(TERMINATIONS, &reason));
    ending.or(meaning(AGENT_FAILED, output)).unwrap_or(Verdict::UNRECOGNISED)
}

/// None while the call has not ended. `response` is its own among its results.
pub fn of_call(call: Value, response: Value, kind: Kind) -> Option<Verdict> {
    let [status, display] = call.pick(["status", "resultDisplay"]);
    let [output, error] = response.pick(["output", "error"]);
    Some(match &*status.word() {
        b"success" if error.exists() => Verdict::ERROR,
        b"success" if kind == Kind::Shell => of_command(call, &output.text()),
        b"success" if kind == Kind::Spawn => of_agent(display, &output.text()),
        b"success" => Verdict::OK,
        b"error" if display.text().starts_with(RESULT_BLOCKED) => Verdict::UNRECOGNISED,
        b"error" => meaning(REFUSALS, &error.or(display).text()).unwrap_or(Verdict::ERROR),
        b"cancelled" => {
            let error = error.text();
            let reason = error.strip_prefix(CANCELLED).and_then(|own| meaning(CANCELLATIONS, own));
            reason.unwrap_or(Verdict::UNRECOGNISED)
        }
        _ if response.exists() => Verdict::UNRECOGNISED,
        _ => return None,
    })
}
