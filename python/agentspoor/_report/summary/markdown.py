"""A summary as Markdown. Recorded text is only ever in a code span, where nothing is a link."""

import re
from collections.abc import Iterator

from agentspoor._model.summary import Summary
from agentspoor._model.text import brief, inert
from agentspoor._report.parts import when
from agentspoor._report.summary import sources
from agentspoor._report.summary.sections import Section, caveats, heading


def _code(text: object) -> str:
    line = inert(text).strip()
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    space = " " * (len(fence) > 1)
    return f"{fence}{space}{line}{space}{fence}" if line else ""


def _words(text: str) -> str:
    return re.sub(r"[\\`*_~$<\[\]|]", r"\\\g<0>", text)


def _facts(summary: Summary, filters: str) -> Iterator[str]:
    session = summary.session
    recorded = {
        "Title": brief(session.title or "", 160),
        "Harness": f"{session.harness} {session.version or ''}",
        "Host": session.host,
        "Folder": session.cwd,
        "Branch": session.branch,
        "Forked from": session.forked_from,
        "Only events that fit": filters,
    }
    yield from (f"- {name}: {_code(text)}" for name, text in recorded.items() if text)
    if session.started:
        yield f"- From {when(session.started)} to {when(session.updated or session.started)}"
    if session.bypassed:
        yield "- **Permissions were bypassed in this session.**"


def markdown_lines(summary: Summary, sections: list[Section], filters: str) -> Iterator[str]:
    names = sources.names(sections)
    yield from (f"# Session {_code(summary.session.session_id)}", "", *_facts(summary, filters))
    yield from ("", _words(" ".join(caveats(summary, sections))))
    for section in (own for own in sections if own.items):
        yield from ("", f"## {heading(section)}", "")
        for item in section.items:
            label = item.label and f"**{_words(item.label)}**"
            cite = (_code(sources.cited(names[at.path], at)) for at in item.locations[:1])
            said = [": ".join(filter(None, (_code(item.text), _words(item.note)))), *cite]
            yield " ".join(filter(None, ("-", label, " — ".join(filter(None, said)))))
            if item.detail:
                yield f"  - {_code(item.detail)}"
        if section.omitted:
            yield f"- and {section.omitted:,} more; `--full` lists them"
    yield from ("", "## Sources", "")
    yield from (f"- {_code(path)}" for path in names or [summary.session.path])
