"""The core's answers have exactly the members and types that `_engine.rows` declares."""

import json

import msgspec
import pytest

from agentspoor import _core
from agentspoor._api.hunt import load_rules
from agentspoor._engine import rows
from agentspoor._engine.plan import Plan
from agentspoor._engine.questions import search_job, text_question
from agentspoor._engine.scanner import Scanner

BLAME = {"kind": "blame", "paths": ["settings.json"], "reads": True, "possible": False}
TRACED = {"names": ["settings.json"], "lines": ['"Bash(curl:*)"'], "samples": []}
TRACE = {"kind": "trace", "files": [TRACED], "commits": [], "until": None}
RULES = load_rules(None, default_rules=True, level="low", category=None, protect=None)


def conforms(value, declared):
    """Converting checks the types, and drops any member that is not declared."""
    return msgspec.convert(value, declared) == value


@pytest.mark.parametrize(
    ("job", "declared"),
    [
        (search_job(text_question("curl")[0], "findings"), rows.HitRows),
        (search_job(text_question("curl")[0], "hits", context=1), rows.HitRows),
        (search_job(BLAME, "findings"), rows.HitRows),
        (search_job(TRACE, "findings"), rows.HitRows),
        (RULES.job, rows.HitRows),
        ({"name": "events", "bookkeeping": True, "headlines": True}, rows.EventRows),
        ({"name": "deeds"}, rows.DeedRows),
        ({"name": "heads", "everything": True}, rows.Heads),
        ({"name": "outline"}, rows.OutlineBody),
        ({"name": "stats", "answers": True}, rows.Tallies),
        ({"name": "index", "dry_run": True}, rows.IndexSummary),
    ],
)
def test_bodies(job, declared):
    scanner = Scanner(Plan(None, {"demo": True, "listing": True}), job)
    bodies = [json.loads(chunk.json) for chunk in scanner]
    assert bodies
    assert all(conforms(body, declared) for body in bodies)
    assert conforms(scanner.plain_account(), rows.ScanAccount)


def test_the_bodies_of_a_timeline():
    scanner = Scanner(Plan(None, {"demo": True}), {"name": "timeline"}, spool=_core.Spool(1 << 20))
    *owners, manners = [json.loads(chunk.json) for chunk in scanner]
    assert owners
    assert conforms(owners, list[rows.Owners])
    assert conforms(manners, rows.Manners)


def test_answers_that_need_no_scan(tmp_path):
    assert conforms([*_core.HARNESSES, _core.UNRECOGNISED], list[rows.Description])
    assert conforms(RULES.about, list[rows.AboutRule])
    assert conforms(_core.about(tmp_path / "a.jsonl"), rows.About)
    assert conforms(_core.home_roots(tmp_path, {}), rows.HomeRoots)


def test_an_undeclared_member_is_noticed():
    assert not conforms({"subagent_of": "s", "more": 1}, rows.Unopened)
