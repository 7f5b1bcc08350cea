"""`agentspoor trace`."""

import sys
from typing import Any

import click

from agentspoor._api.trace import traced_files
from agentspoor._cli import account, options, pages, streams
from agentspoor._cli.output import write_json, write_lines
from agentspoor._engine import mask
from agentspoor._model.text import plural
from agentspoor._report.spans import share, trace_lines
from agentspoor._report.style import Style


@click.command(cls=options.Command)
@click.argument("words", nargs=-1, type=options.ANY_PATH, metavar="[FILE[:LINE[-LINE]]] [PATH]...")
@click.option("--commit", metavar="REV", help="The lines that this commit or range adds.")
@click.option("--diff", type=options.ANY_PATH, metavar="FILE", help="Those of a diff; - is stdin.")
@click.option("--repo", type=options.ANY_PATH, metavar="DIR", help="Default: the current folder.")
@options.html_option
@options.index_option
@options.store_options
@options.event_filters
@options.output_options
def trace(words: tuple[str, ...], **given: Any) -> int:
    """Say which agent wrote each line of a file, a commit or a diff, and on whose prompt.

    Nothing has to be installed beforehand, and the repository is only read.

    \b
    Examples:
      agentspoor trace src/app.py:40-60
      agentspoor trace --commit main..topic --html topic.html
      git diff | agentspoor trace --diff -
    """
    commit, diff = given["commit"], given["diff"]
    has_file = bool(words) and commit is None and diff is None
    file, paths = (words[0], words[1:]) if has_file else (None, words)
    chosen = options.library_options(given)
    traced, whole = traced_files(file, commit, diff, given["repo"], paths or None, chosen)
    files = list(traced)
    if given["html"]:
        from agentspoor._web.traces import write_trace

        query = file or (f"--commit {commit}" if commit else f"--diff {diff}")
        write_trace(given["html"], query=mask(query), files=files, account=whole, options=given)
    spans = [span for own in files for span in own.spans]
    found = any(span.basis != "none" for span in spans)
    # It prints code even when it has found nothing, and then owes its status.
    streams.stop_with_reader(stops=found)
    style = Style(sys.stdout, given["color"])
    if given["as_json"]:
        for span in spans:
            write_json(span.to_dict())
    elif not pages.is_only_counted(given):
        write_lines(trace_lines(files, style))
    elif files:
        write_lines(style.wrap("", share(files)))
    if given["html"]:
        pages.announce(given, plural(len(files), "file"))
    return account.report(whole, given, found=found, is_about_text=False)
