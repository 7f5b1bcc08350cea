//! The harnesses: one folder for each, and the list. docs/adding-a-harness.md shows how to add one.

mod antigravity;
mod claude_code;
mod claude_desktop;
mod codex;
mod copilot;
mod cowork;
mod cursor;
mod gemini_cli;
mod lingtai;
mod openclaw;
mod opencode;
mod pi;

mod context;
mod contract;
mod description;
mod detect;
mod document;
mod extract;
pub mod home;
pub mod source;
pub mod spill;
mod unrecognised;
mod wording;

pub use context::{Context, Marks, Memo, Table};
pub use contract::{BriefText, Extent, Feed, Harness, Reader, Standing};
pub use description::{AgentIds, Description, SkipNote, Twins};
pub use detect::detect;
use document::each_at_its_line;
pub use extract::extract;
pub use home::Home;
pub use source::{Class, PathParts, Source, with_parts};
use unrecognised::{LogReader, Unrecognised};
use wording::{Phrase, first_tagged, leading_id, meaning, number_after, starts_with_any, tagged};

/// In the order in which they are asked: Cowork's files lie in a Claude Code layout, and
/// OpenClaw's records are Pi's.
pub static ALL: &[&dyn Harness] = &[
    &cowork::Cowork,
    &claude_desktop::Desktop,
    &cursor::Cursor,
    &copilot::Copilot,
    &codex::Codex,
    &antigravity::Antigravity,
    &lingtai::LingTai,
    &gemini_cli::GeminiCli,
    &opencode::OpenCode,
    &openclaw::OpenClaw,
    &pi::Pi,
    &claude_code::ClaudeCode,
];
