//! The same request has the same input, whichever harness recorded it.

use agentspoor_core::harness::ALL;
use agentspoor_core::model::{Edit, Effect, Input, Step, WorkingFolder};
use serde_json::{Value, json};

fn input(harness: &str, tool: &str, recorded: Value) -> Input {
    let mut descriptions = ALL.iter().map(|harness| harness.description());
    let tools = descriptions.find(|description| description.name == harness).unwrap().tools;
    tools.input(tools.call("id", tool), &recorded)
}

#[test]
fn a_command() {
    for (harness, tool, recorded) in [
        ("claude-code", "Bash", json!({"command": "make all", "cwd": "/w"})),
        ("claude-cowork", "mcp__workspace__bash", json!({"command": "make all", "cwd": "/w"})),
        ("codex", "shell", json!({"command": ["bash", "-lc", "make all"], "workdir": "/w"})),
        ("codex", "exec", json!("tools.exec_command({cmd: 'make all', workdir: '/w'})")),
        ("antigravity", "run_command", json!({"CommandLine": "make all", "Cwd": "file:///w"})),
        ("gemini-cli", "run_shell_command", json!({"command": "make all", "dir_path": "/w"})),
        ("openclaw", "exec", json!({"command": "make all", "workdir": "/w"})),
        ("opencode", "bash", json!({"command": "make all", "workdir": "/w"})),
        ("lingtai", "shell", json!({"input": {"command": "make all", "working_dir": "/w"}})),
    ] {
        let Input { steps, folder, .. } = input(harness, tool, recorded);
        assert!(
            matches!(&steps[..], [Step::Run { command, .. }] if command == "make all"),
            "{tool}"
        );
        assert_eq!(folder, WorkingFolder::Named("/w".into()), "{tool}");
    }
}

#[test]
fn an_edit() {
    for (harness, tool, recorded) in [
        ("claude-code", "Edit", json!({"file_path": "a", "old_string": "x", "new_string": "y"})),
        ("copilot", "edit", json!({"path": "a", "old_str": "x", "new_str": "y"})),
        ("cursor", "StrReplace", json!({"targetFile": "a", "oldString": "x", "newString": "y"})),
        (
            "antigravity",
            "replace_file_content",
            json!({"TargetFile": "a", "TargetContent": "x", "ReplacementContent": "y"}),
        ),
        (
            "codex",
            "mcp__files__edit_file",
            json!({"path": "a", "edits": [{"oldText": "x", "newText": "y"}]}),
        ),
    ] {
        let input = input(harness, tool, recorded);
        let files: Vec<_> =
            input.files().map(|file| (&*file.path, file.effect, &file.edits)).collect();
        let edits = vec![Edit::Replace { old: "x".into(), new: "y".into() }];
        assert_eq!(files, [("a", Effect::Write, &edits)], "{tool}");
    }
}

#[test]
fn a_url() {
    for (harness, tool, key) in
        [("copilot", "web_fetch", "url"), ("antigravity", "read_url_content", "Url")]
    {
        let url = input(harness, tool, json!({key: "https://a.example"})).url;
        assert_eq!(url.as_deref(), Some("https://a.example"));
    }
}
