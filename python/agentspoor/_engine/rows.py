"""What the core answers. rust/core/src/wire.rs describes each member.

Times are microseconds since 1970.
"""

from typing import Any, Literal, NotRequired, Protocol, TypedDict

from agentspoor._model.records import (
    Authority,
    Effect,
    EventType,
    Kind,
    Level,
    Outcome,
    Reason,
    Role,
    Side,
    TriggerKind,
)

FileKind = Literal[
    "transcript", "database", "converted", "spill", "session_metadata", "job", "other"
]
Standing = Literal["primary", "shelved", "secondary", "supplement"]
Origin = Literal["own", "doubtful", "mirror", "foreign", "echo", "rewritten", "forked", "inherited"]


class Chunk(Protocol):
    """Output about one file. `json` is the body that the job gives."""

    @property
    def path(self) -> str: ...
    @property
    def transcript(self) -> str | None:
        """For a spill file or another side file, the transcript that it goes with."""

    @property
    def parents(self) -> list[str]:
        """The files likeliest to hold the call that spawned the transcript's agent."""

    @property
    def json(self) -> bytes: ...


class About(TypedDict):
    harness: str | None
    kind: FileKind
    standing: Standing


class Identity(TypedDict):
    session_id: str | None
    agent_id: str | None
    agent_type: str | None
    parent_id: str | None
    aliases: NotRequired[list[str]]
    app_id: str | None
    cwd: str | None
    started: int | None
    updated: int | None
    version: str | None
    title: str | None
    first_prompt: str | None
    model: str | None
    permission_mode: str | None
    branch: str | None
    forked_from: str | None
    turn_id: str | None
    permission_modes: NotRequired[list[str]]
    bypassed: bool


class PromptRow(TypedDict):
    text: str
    time: int | None
    line: int | None
    path: NotRequired[str]
    question: NotRequired[str]


class PromptTable(TypedDict):
    distinct: list[PromptRow]
    of_rows: list[int | None]


class TriggerRow(TypedDict):
    kind: TriggerKind
    text: str
    time: int | None
    line: int | None


class Whose(TypedDict):
    session_id: str | None
    agent_id: str | None
    agent_type: str | None
    cwd: str | None


class MannerRow(TypedDict):
    role: Role
    type: EventType
    field: str | None
    tool: str | None
    canonical_tool: str | None
    kind: Kind | None
    outcome: Outcome | None
    outcome_reason: Reason | None
    exit_code: int | None
    allowed_by: Authority | None
    permission_mode: str | None
    model: str | None
    time_estimated: bool


class Row(Whose, MannerRow):
    time: int | None
    line: int | None
    call_id: str | None
    ran_instead: str | None
    result_line: int | None
    origin: Origin
    record_id: str | None
    part: int


class Worded(Row):
    event_id: str
    text: str
    target: str | None
    command: str | None


class EventRow(Worded):
    input: Any
    diff: str | None
    headline: NotRequired[str]


class Lines(TypedDict):
    added: int
    removed: int
    is_exact: bool


class Written(TypedDict):
    # None if the file is new.
    lines: Lines | None


class Made(TypedDict):
    hash: str
    subject: str


class NamedHost(TypedDict):
    name: str
    unchecked: bool


class Committing(TypedDict):
    verb: str
    unchecked: bool
    is_last: bool
    is_muffled: bool


class DeedRow(Worded):
    error: str | None
    matters: bool
    hosts: list[NamedHost]
    git: list[Committing]
    made: list[Made]
    logged: list[Made]
    merges: int
    made_nothing: bool
    written: Written | None
    mark: Literal["mode", "bypass", "copied", "ending"] | None


class Blamed(TypedDict):
    effect: Effect
    inferred: bool
    possible: bool
    unchecked: bool
    diff: str | None
    in_home: bool
    lines: Lines | None


class Tie(TypedDict):
    """What a match adds to one sequence."""

    sequence: int
    group: int
    value: int


class Raised(TypedDict):
    # False if the filters turn it down, so that it can only be an earlier step of a sequence.
    admitted: bool
    order: int
    digest: int
    ties: list[Tie]


class AboutRule(TypedDict):
    rule: str
    title: str
    level: Level
    category: str | None
    description: str | None
    look_alikes: list[str]
    file: str | None
    # False if it is not selected, or is only a step of a sequence.
    alerts: bool
    shipped: bool


class Completed(TypedDict):
    """A sequence that holds. Steps are given by their places in the list."""

    sequence: int
    step: int
    related: list[int]


class ChangeClue(TypedDict):
    path: str
    # The file that was moved here.
    original: str | None
    removes: bool
    is_whole: bool
    # It edits in place some of the files in or below `path`, which may be a pattern.
    sweeps: bool
    # Each text, with the one that it replaces before it.
    edits: list[list[str]]
    # Only if it is not known what the command wrote.
    command: str | None


class Clue(TypedDict, total=False):
    """It has one of these. Its texts are unmasked, because they are compared and never shown."""

    change: ChangeClue
    # The command of a call that makes a commit.
    commit: str
    # The hashes that git announced in a result. Empty if it says that it made no commit.
    made: list[str]
    # What a file held before a write, as the result shows.
    before: str


class HitRow(Row):
    snippet: str
    span: list[int] | None
    target: str | None
    change: Side | None
    error: str | None
    # Put in from the chunk's `PromptTable`.
    prompt: NotRequired[PromptRow | None]
    trigger: TriggerRow | None
    blamed: Blamed | None
    raised: Raised | None
    clue: Clue | None
    value: int | None
    before: NotRequired[list[EventRow]]
    after: NotRequired[list[EventRow]]


class EventRows(About):
    identity: Identity
    rows: list[EventRow]


class DeedRows(About):
    identity: Identity
    rows: list[DeedRow]


class OwnerRow(Whose):
    number: int
    is_mirror: bool
    has_calls: bool
    has_words: bool


class Owners(About):
    identity: Identity
    owners: list[OwnerRow]


class Manners(TypedDict):
    manners: list[MannerRow]


class Column(Protocol):
    def __len__(self) -> int: ...
    def values(self) -> list[Any]: ...
    def buffers(self) -> list[bytes]:
        """Those of an Arrow array of 64-bit numbers, or of large strings."""


# Events by column. `owner` and `manner` hold numbers of those, and `input` holds JSON.
Batch = dict[str, Column]


class HitRows(About):
    identity: Identity
    rows: list[HitRow]
    prompts: PromptTable


class Heads(About):
    identities: list[Identity]


class Unopened(TypedDict):
    subagent_of: str


class Spawn(TypedDict):
    call_id: str
    session_id: str | None
    agent_id: str | None
    tool: str
    time: int | None
    line: int | None
    origin: Origin
    outcome: Outcome
    ran: bool
    spawns: bool
    is_batch: bool
    description: str | None
    agent_type: str | None
    alias: str | None
    brief: int | None
    message: str | None
    permission_mode: str | None
    # Put in from the outline's `PromptTable`.
    prompt: NotRequired[PromptRow | None]
    trigger: TriggerRow | None


class LinkRow(TypedDict):
    call_id: str
    name: str
    rule: str


class PromisedSpill(TypedDict):
    name: str
    line: int | None


class OutlineBody(About):
    identities: list[Identity]
    spawns: list[Spawn]
    prompts: PromptTable
    links: list[LinkRow]
    turns: dict[str, PromptRow]
    briefs: dict[str, int | None]
    mirrored: list[str]
    described_as: str | None
    spills: list[PromisedSpill]
    size: int
    modified: int
    records: int
    unknown: dict[str, int]
    damaged: int


class Cost(TypedDict):
    usd: float
    line: int | None


class Tally(TypedDict):
    session_id: str | None
    agent_id: str | None
    prompts: int
    events: dict[EventType, int]
    tools: dict[str, int]
    failed: int
    denied: int
    # By the names of the fields of `Tokens`.
    tokens: dict[str, int | None]
    tokens_by_model: dict[str, dict[str, int | None]]
    cost: Cost | None
    bypassed: bool | None
    models: list[str]
    started: int | None
    ended: int | None
    final_answer: str | None


class Tallies(About):
    tallies: list[Tally]


class IndexSummary(TypedDict):
    error: str | None
    read: int
    files: int
    bytes: int
    indexed_files: int
    damaged_segments: int


class ProblemRow(TypedDict):
    path: str
    offset: int | None
    reason: str
    searched: bool


class ListedRow(TypedDict):
    path: str
    status: Literal["read", "filtered", "skipped", "failed"]
    reason: str | None


class Handoff(TypedDict):
    """A file in which a harness says that it had another one do some work."""

    harness: str
    path: str


class ScanAccount(TypedDict):
    files: int
    bytes: int
    indexed: int
    filtered: int
    too_old: int
    unclaimed: int
    failed: int
    transcripts: int
    matched: int
    admitted: int
    hints: list[str]
    skipped: dict[str, int]
    errors: list[ProblemRow]
    errors_omitted: int
    listing: list[ListedRow]
    handoffs: list[Handoff]
    notes: list[str]
    complete: bool


class HomeRoots(TypedDict):
    found: list[str]
    absent: list[str]
    # Each root that cannot be read, with the reason.
    refused: dict[str, str]


class SkipNote(TypedDict):
    reason: str
    note: str


class Description(TypedDict):
    """The fixed facts about a harness. rust/core/src/harness/description.rs describes each."""

    name: str
    title: str
    variables: list[str]
    store: str | None
    nests_stores: bool
    minor_roots: list[str]
    writes_as: str | None
    precedence: int | None
    retention_days: int | None
    skip_notes: list[SkipNote]
    agents_are_threads: bool
    locates_one_thread: bool
    agent_ids: Literal["within_session", "everywhere", "unstable"]
    stable_call_ids: bool
    stable_record_ids: bool
    twins: Literal["none", "all", "same_name", "same_name_and_start"]
    links_prove_agents: bool
    agents_have_files: bool
    agents_move: bool
    agents_log_above: bool
    shares_companions: bool
    hands_off: bool
    inherited_modes: list[str]
