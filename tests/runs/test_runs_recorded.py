"""Runs that LingTai itself wrote."""

import pytest

from agentspoor import runs

EXPECTED = {
    "em-9cec": ("lingtai", "done", "completed"),
    "em-2913": ("lingtai", "failed", "reported-failure"),
    "em-b659": ("lingtai", "timeout", "timeout"),
    "em-ec61": ("lingtai", "cancelled", "cancelled"),
    "em-7e9b": ("lingtai", "running", None),
    "em-1c42": ("claude-p", "done", "completed"),
    "em-da1f": ("claude-p", "failed", "unknown"),
    "em-4b10": ("claude-p", "timeout", "timeout"),
    "em-645c": ("codex", "done", "completed"),
    "em-1-20261225-051959-c59f01": ("lingtai", "done", "completed"),
    "em-1-20261225-052000-8c0897": ("claude-p", "failed", "terminated"),
}


@pytest.fixture
def reports(shared):
    found = runs.list(shared / "recorded" / "lingtai")
    return {run.run_id: runs.check(run.path, ledger=True) for run in found}


def test_every_state_and_cause(reports):
    assert {
        name: (report.backend, report.state, report.termination and report.termination.cause)
        for name, report in reports.items()
    } == EXPECTED
    assert [error for report in reports.values() for error in report.errors] == []


def test_runs_dispatched_together_share_their_call(reports):
    calls = {name: report.spawn.call_id for name, report in reports.items() if report.spawn}
    assert (calls["em-9cec"], calls["em-1c42"]) == (calls["em-2913"], calls["em-da1f"])
    assert (len(calls), len(set(calls.values()))) == (9, 7)


def test_tokens_equal_the_ledger_and_exclude_the_cli(reports):
    for report in reports.values():
        assert report.tokens.input == sum(call["input"] for call in report.ledger)
    assert reports["em-645c"].cli_tokens.input == 4200
    assert reports["em-4b10"].cli_tokens is None
