"""One case for each stage of a search, with ripgrep beside it."""

import io

import agentspoor
import corpus
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job, text_question
from agentspoor._engine.scanner import Scanner
from agentspoor._joins.findings import attribute, collect
from agentspoor._report.findings import who_lines
from agentspoor._report.style import Style


def test_walk(compare, store, ripgrep):
    files = compare(
        "stage: walk",
        lambda: agentspoor.grep_files("anything", store.path, include="no-such-name"),
        baseline=("rg --files", lambda: ripgrep(store.projects, "--files")),
    )
    assert files.account.filtered == len(store.transcripts)


def test_grep(compare, store):
    hits = compare("stage: grep", lambda: list(agentspoor.grep(store.planted["text"], store.path)))
    assert [hit.call_id for hit in hits] == [store.planted["call_id"]]


def test_identity(compare, store):
    found = compare("stage: identity (sessions)", lambda: list(agentspoor.sessions(store.path)))
    assert sum(1 + len(session.subagent_paths) for session in found) == len(store.transcripts)


def test_join(compare, store):
    plan, question = Plan(store.path, {}), text_question(corpus.DELEGATION)[0]
    chunks = list(Scanner(plan, search_job(question, "findings")))
    findings = compare(
        "stage: join (two hits for each agent)",
        lambda: list(attribute(plan, question, collect(chunks), [])),
        rounds=3,
    )
    assert findings
    assert all(finding.prompt for finding in findings)


def test_report(compare, store):
    findings = list(agentspoor.who(corpus.DELEGATION, store.path))
    style = Style(io.StringIO(), "always")
    lines = compare("stage: report (the same)", lambda: list(who_lines(findings, style)), rounds=3)
    assert len(lines) > len(findings)
