//! Tool names across harnesses.

use crate::event::Kind;

/// A tool's kind, and the name that Claude Code gives the same tool.
pub fn normalise(name: &str) -> (Kind, &str) {
    match name.strip_prefix("mcp__workspace__").unwrap_or(name) {
        "Bash"
        | "bash"
        | "Shell"
        | "shell"
        | "PowerShell"
        | "powershell"
        | "shell_command"
        | "exec_command"
        | "local_shell"
        | "container.exec"
        | "write_stdin"
        | "write_bash"
        | "run_command"
        | "run_terminal_cmd"
        | "run_terminal_command_v2" => (Kind::Shell, "Bash"),
        "Read" | "read" | "view" | "read_file" | "read_file_v2" | "ReadFile" | "view_file"
        | "view_image" | "NotebookRead" => (Kind::Read, "Read"),
        "Write" | "write" | "create" | "write_file" | "write_to_file" => (Kind::Write, "Write"),
        "Edit"
        | "edit"
        | "MultiEdit"
        | "NotebookEdit"
        | "StrReplace"
        | "ApplyPatch"
        | "apply_patch"
        | "edit_file"
        | "edit_file_v2"
        | "search_replace"
        | "str_replace"
        | "str_replace_editor"
        | "replace_file_content"
        | "multi_replace_file_content" => (Kind::Edit, "Edit"),
        "Delete" | "delete_file" => (Kind::Edit, "Delete"),
        "Grep" | "grep" | "rg" | "grep_search" | "ripgrep_raw_search" | "codebase_search"
        | "SemanticSearch" => (Kind::Search, "Grep"),
        "Glob" | "glob" | "LS" | "list_dir" | "list_dir_v2" | "find_by_name" | "file_search"
        | "glob_file_search" => (Kind::Search, "Glob"),
        "WebSearch" | "web_search" | "search_web" => (Kind::Search, "WebSearch"),
        "WebFetch" | "web_fetch" | "read_url_content" => (Kind::Fetch, "WebFetch"),
        "Agent"
        | "Task"
        | "task"
        | "task_v2"
        | "Subagent"
        | "spawn_agent"
        | "invoke_subagent"
        | "search_code_subagent" => (Kind::Spawn, "Agent"),
        "Workflow" => (Kind::Spawn, "Workflow"),
        "SendMessage" | "send_message" | "send_input" | "followup_task" | "write_agent" => {
            (Kind::Other, "SendMessage")
        }
        other => (Kind::Other, other),
    }
}
