"""What the core is asked. These are the types of the same names in rust/core/src/wire.rs."""

from typing import Literal, NotRequired, TypedDict

from agentspoor._engine.rows import Tie
from agentspoor._model.records import Level


class Patterns(TypedDict):
    texts: list[str]
    regex: bool
    ignore_case: bool


class TextQuestion(Patterns):
    # "raw" matches the bytes, as grep does.
    kind: Literal["text", "raw"]


class NearQuestion(TypedDict):
    """A search for `exact`, whose miss says whether `loose` would have matched."""

    kind: Literal["near"]
    exact: Patterns
    loose: Patterns


class BlameQuestion(TypedDict):
    kind: Literal["blame"]
    paths: list[str]
    reads: bool
    possible: bool
    counts: NotRequired[bool]


class TracedFile(TypedDict):
    names: list[str]
    lines: list[str]
    samples: list[str]


class TracedCommit(TypedDict):
    hash: str
    subject: str


class TraceQuestion(TypedDict):
    kind: Literal["trace"]
    files: list[TracedFile]
    commits: list[TracedCommit]
    until: int | None


class ValuesQuestion(TypedDict):
    """Where the credentials that an earlier pass found occur."""

    kind: Literal["values"]
    values: list[str]


Question = TextQuestion | NearQuestion | BlameQuestion | TraceQuestion | ValuesQuestion
Output = Literal["files", "counts", "hits", "findings"]


class SearchJob(TypedDict):
    name: Literal["search"]
    question: Question
    output: Output
    max_count: NotRequired[int | None]
    context: NotRequired[int]
    naive: NotRequired[bool]


class RuleFile(TypedDict):
    name: str
    text: str
    shipped: bool


class Selection(TypedDict):
    """The rules to read, and which of them raise alerts."""

    files: list[RuleFile]
    level: Level
    categories: list[str]
    protect: list[str]


class HuntJob(TypedDict):
    name: Literal["hunt"]
    selection: Selection
    # The versions of files that need not be read.
    known: NotRequired[list[int]]
    naive: NotRequired[bool]


class Step(TypedDict):
    rule: int
    time: int
    rank: int
    ties: list[Tie]
    happened: bool


class EventsJob(TypedDict):
    name: Literal["events"]
    bookkeeping: NotRequired[bool]
    full_output: NotRequired[bool]
    headlines: NotRequired[bool]


class HeadsJob(TypedDict):
    name: Literal["heads"]
    everything: NotRequired[bool]
    by_place: NotRequired[bool]
    loose: NotRequired[bool]


class StatsJob(TypedDict):
    name: Literal["stats"]
    answers: bool


class IndexJob(TypedDict):
    name: Literal["index"]
    dry_run: bool


class PlainJob(TypedDict):
    name: Literal["deeds", "outline", "timeline", "values"]


Job = SearchJob | HuntJob | EventsJob | HeadsJob | StatsJob | IndexJob | PlainJob


class Filter(TypedDict, total=False):
    """A filter that is not set is absent. Times are microseconds since 1970."""

    harness: list[str]
    include: list[str]
    session_id: str
    # Open no file whose place names another session.
    by_name: bool
    cwd: str
    since: int
    until: int
    tool: list[str]
    role: list[str]
    outcome: list[str]
    subagents_only: bool


class Masking(TypedDict):
    reveal: bool
    # Masked even when `reveal` is set.
    secret: Patterns | None


class Shard(TypedDict):
    index: int
    count: int


class Settings(TypedDict):
    filter: Filter
    masking: Masking
    threads: int | None
    listing: bool
    shard: Shard | None


class Request(TypedDict):
    job: Job
    settings: Settings
