"""`agentspoor hunt`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

import click

from agentspoor._api.hunt import Hunt, load_rules
from agentspoor._cli import account, options, streams
from agentspoor._cli.options import Given
from agentspoor._cli.output import note, write_json, write_lines
from agentspoor._cli.pages import through_page
from agentspoor._engine import __version__
from agentspoor._engine.rules import Rules
from agentspoor._model.account import Account
from agentspoor._model.errors import UsageError
from agentspoor._model.options import LEVELS
from agentspoor._model.records import Alert
from agentspoor._model.results import Results
from agentspoor._model.text import plural
from agentspoor._report.alerts import alert_lines, hunt_lines, rule_lines
from agentspoor._report.style import Style

_LEVEL = click.Choice(LEVELS, case_sensitive=False)


def _rules(given: Given) -> Rules:
    level = given["level"] or ("low" if given["list_rules"] else "medium")
    return load_rules(
        given["rules"],
        default_rules=not given["no_default_rules"],
        # A gate must see all that would fail it.
        level=min(level, given["fail_on"] or level, key=LEVELS.index),
        category=given["category"],
        protect=given["protect"],
    )


def _list(rules: Rules, given: Given) -> None:
    chosen = [about for about in rules.about if about["alerts"]]
    chosen.sort(key=lambda own: (own["category"] or "~", -LEVELS.index(own["level"])))
    if given["as_json"]:
        for about in chosen:
            write_json({name: value for name, value in about.items() if name != "alerts"})
    else:
        write_lines(rule_lines(chosen, Style(sys.stdout, given["color"])))


def _print(alerts: Iterable[Alert], given: Given) -> None:
    style = Style(sys.stdout, given["color"])
    if given["format"] == "ocsf":
        from agentspoor._report.ocsf import detection_finding

        for alert in alerts:
            write_json(detection_finding(alert, __version__))
    elif given["as_json"]:
        for alert in alerts:
            write_json(alert.to_dict())
    elif given["follow"]:
        write_lines(line for alert in alerts for line in alert_lines(alert, style))
    else:
        write_lines(hunt_lines(alerts, style))
    sys.stdout.flush()


def _answer(results: Results[Alert], given: Given) -> int:
    counts = dict.fromkeys(LEVELS, 0)

    def counted() -> Iterator[Alert]:
        for alert in results:
            counts[alert.level] += 1
            yield alert

    _print(through_page(counted(), results, "hunt", "", given), given)
    status = account.report(results.account, given, found=any(counts.values()), is_about_text=False)
    if not (gate := given["fail_on"]):
        return status
    failing = sum(counts[level] for level in LEVELS[LEVELS.index(gate) :])
    if failing and not given["as_json"]:
        note(f"--fail-on {gate}: {plural(failing, 'alert')} at that level or above")
    elif not results.account.complete and not given["as_json"]:
        note(f"--fail-on {gate}: the search was not complete")
    elif given["state"] and not given["as_json"]:
        note(f"--fail-on {gate}: with --state, alerts that an earlier run reported do not count")
    return 1 if failing else 0 if results.account.complete else 3


def _follow(rounds: Iterator[Results[Alert]], given: Given) -> None:
    """The account is given at the start, and again when something new cannot be read."""
    said: set[object] | None = None
    for results in rounds:
        _print(results, given)
        whole: Account = results.account
        unread = {(own.path, own.offset, own.reason) for own in whole.errors if not own.searched}
        if said is None or unread - said:
            account.report(whole, given)
        if said is None and not given["as_json"]:
            note("following; Ctrl-C stops")
        said = (said or set()) | unread


@click.command(cls=options.Command)
@options.paths_argument
@click.option("--level", type=_LEVEL, help="The lowest level to report. Default: medium.")
@click.option("--category", multiple=True, metavar="NAME", help="Only rules of this category.")
@click.option("--rules", multiple=True, type=options.ANY_PATH, help="Add a Sigma file or folder.")
@click.option("--no-default-rules", is_flag=True, help="Leave the shipped rules out.")
@click.option("--protect", multiple=True, metavar="GLOB", help="Raise high if such a path changes.")
@click.option("--fail-on", type=_LEVEL, help="Exit 1 at this level, 3 if incomplete, else 0.")
@click.option("--state", type=options.ANY_PATH, metavar="FILE", help="Report each alert only once.")
@click.option("--follow", is_flag=True, help="Keep going, and report alerts as they happen.")
@click.option("--format", type=click.Choice(["text", "jsonl", "ocsf"]), help="--json is jsonl.")
@click.option("--list-rules", is_flag=True, help="List the rules, and search nothing.")
@options.html_option
@options.store_options
@options.event_filters
@options.output_options
@options.fleet_options
def hunt(paths: tuple[str, ...], **given: Any) -> int:
    """Find the risky things that agents did, without knowing what to search for.

    Exits 0 if it finds any, unless --fail-on is given.

    \b
    Examples:
      agentspoor hunt --demo
      agentspoor hunt --all-users --since 7d --html week.html
      agentspoor hunt --fail-on high --protect .github/workflows/
      agentspoor hunt --follow --state hunt.db --format ocsf
    """
    if given["as_json"] and given["format"] == "text":
        raise UsageError("--json cannot go with --format text")
    given["as_json"] |= given["format"] in ("jsonl", "ocsf")
    for flag, name in (("--fail-on", "fail_on"), ("--html", "html")):
        if given["follow"] and given[name]:
            raise UsageError(f"--follow never ends, so it cannot go with {flag}")
    if given["fail_on"] and not given["state"]:
        # A gate owes its status even if nobody reads the report.
        streams.stop_with_reader(stops=False)
    if given["follow"] or given["state"]:
        # With --state an alert comes only once, and quitting a pager would lose the rest.
        streams.stop_paging()
    rules = _rules(given)
    if given["list_rules"]:
        _list(rules, given)
        return 0
    chosen = options.search_options({**given, "quiet": given["follow"]})
    status = 0
    started = Hunt(paths or None, rules, chosen, given["state"], follow=given["follow"])
    try:
        with closing(started.rounds()) as rounds:
            if given["follow"]:
                _follow(rounds, given)
            for results in rounds:
                status = _answer(results, given)
    except streams.ReaderGone:
        # Nothing was noted in the state file, so the alerts will come again.
        if not given["fail_on"]:
            raise
        return 3
    return status
