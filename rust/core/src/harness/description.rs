//! The fixed facts about a harness. Python's joins read them too, and so need no harness's name.

use serde::Serialize;

use crate::model::Tools;

type Names = &'static [&'static str];

/// A harness sets what differs from `Description::USUAL`.
#[derive(Serialize)]
pub struct Description {
    /// The value of `--harness` and of a record's `harness`.
    pub name: &'static str,
    /// Its name in a sentence.
    pub title: &'static str,

    /// The environment variables that `roots` reads.
    pub variables: Names,
    /// The name of the folder that holds its sessions whole. Nothing in there is a transcript
    /// unless its place says so.
    pub store: Option<&'static str>,
    /// Other harnesses' stores lie within this one, and count as part of it.
    pub nests_stores: bool,
    /// Folders whose presence in a root shows that it holds sessions, and not just settings.
    #[serde(skip)]
    pub session_folders: Names,
    /// Roots with a folder of such a name are too rare to list when no transcript is found.
    pub minor_roots: Names,
    /// Files that hold its credentials. They are never opened, wherever they lie.
    #[serde(skip)]
    pub key_files: Names,
    /// If its database also holds credentials: the tables that may be read. An archive gets an
    /// extract of these, and never the file.
    #[serde(skip)]
    pub open_tables: Names,
    /// The harness that writes its transcripts, if this one keeps only metadata about them.
    pub writes_as: Option<&'static str>,
    /// Harnesses that have one can hold the same session. It is listed under the lowest.
    pub precedence: Option<u8>,
    /// The days after which it deletes a transcript, unless it is set otherwise.
    pub retention_days: Option<u32>,
    /// For `doctor`: a reason for skipping files, and what to say after their number.
    pub skip_notes: &'static [SkipNote],

    /// An agent's id is accepted where a session's id is asked for.
    pub agents_are_threads: bool,
    /// `locate` gives the one thread asked for, because finding the rest means reading the store.
    pub locates_one_thread: bool,
    pub agent_ids: AgentIds,
    /// A call has the same id in each of the harness's stores.
    pub stable_call_ids: bool,
    /// So has a record.
    pub stable_record_ids: bool,
    pub twins: Twins,
    /// A link names an agent by its real id, so it proves an agent that left no record.
    pub links_prove_agents: bool,
    /// Each agent has a file of its own, so one that only its parent's file knows has lost it.
    pub agents_have_files: bool,
    /// An agent that moves to another folder goes on in a second file of the same name.
    pub agents_move: bool,
    /// An agent that has files of its own can have calls in the main agent's too.
    pub agents_log_above: bool,
    /// A transcript's `companions` serve other sessions too, so no filter would choose them.
    pub shares_companions: bool,
    /// It starts sessions of other harnesses. See `Harness::is_handoff`.
    pub hands_off: bool,

    #[serde(skip)]
    pub tools: &'static Tools,
    /// A command can be stored as separate words, so that a phrase is not in the bytes.
    #[serde(skip)]
    pub splits_words: bool,
    /// Records may say that text was left out, which only parsing them reveals.
    #[serde(skip)]
    pub cuts_text: bool,
    /// Bytes that each record of a title holds, if titles come late in a file and not in its header.
    #[serde(skip)]
    pub title_mark: Option<&'static str>,
    /// Each record with a call holds one of these, and says where the call ran. Empty if not.
    #[serde(skip)]
    pub call_marks: Names,
    /// The permission modes that a subagent is sure to have if its spawning call had.
    pub inherited_modes: Names,
}

#[derive(Serialize)]
pub struct SkipNote {
    pub reason: &'static str,
    pub note: &'static str,
}

/// How far an agent's id can be trusted to name it.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentIds {
    WithinSession,
    /// Wherever its records lie, even in a store that takes it for a session of its own.
    Everywhere,
    /// The harness's stores name one agent differently.
    Unstable,
}

/// Which files of one agent hold the same records, so that only one of them counts.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Twins {
    None,
    All,
    SameName,
    /// Files that have one name but start at different times are pieces, and all count.
    SameNameAndStart,
}

impl Description {
    pub const USUAL: Self = Self {
        name: "",
        title: "",
        variables: &[],
        store: None,
        nests_stores: false,
        session_folders: &[],
        minor_roots: &[],
        key_files: &[],
        open_tables: &[],
        writes_as: None,
        precedence: None,
        retention_days: None,
        skip_notes: &[],
        agents_are_threads: false,
        locates_one_thread: false,
        agent_ids: AgentIds::WithinSession,
        stable_call_ids: true,
        stable_record_ids: true,
        twins: Twins::None,
        links_prove_agents: false,
        agents_have_files: false,
        agents_move: false,
        agents_log_above: false,
        shares_companions: false,
        hands_off: false,
        tools: &Tools::SHARED,
        splits_words: false,
        cuts_text: false,
        title_mark: None,
        call_marks: &[],
        inherited_modes: &[],
    };
}
