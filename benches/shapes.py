"""Stores that are large along one axis.

Each function writes one under `home` and returns the id of its session. Somewhere in it, agents
write `MARK` and a credential to `FILE`.
"""

from collections.abc import Callable
from pathlib import Path

import harness_antigravity as antigravity
import harness_codex as codex
import harness_copilot as copilot
import harness_cursor as cursor
import harness_lingtai as lingtai
from harness_files import uuid, write_text

from claude_store import Store, Thread

MARK, FILE = "tidemark", "tide.txt"
LONG_PROMPT = "a line of a log that someone pasted\n" * 6000


def token(number: int) -> str:
    return f"ghp_{number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 16**28:028x}Zq7LmX2w"


COMMAND = f"echo {MARK} {token(1)} > {FILE}"


def _spawn(parent: Thread, agent: str, *, linked: bool = True) -> Thread:
    """The sidecar names the call, but not the agent that made it."""
    brief = f"The part of {agent}"
    call = parent.call("Agent", description="A part", prompt=brief)
    parent.result(call, **({"toolUseResult": {"agentId": agent}} if linked else {}))
    return parent.child(agent, brief, sidecar={"toolUseId": call} if linked else None)


def spills(home: Path, n: int) -> str:
    """Each subagent has a spill file."""
    main = Store(home).session("Go")
    for i in range(n):
        file = main.path.with_suffix("") / "tool-results" / f"b{i:06}.txt"
        write_text(file, f"{MARK} {token(1)}")
        saved = f"<persisted-output>\nFull output saved to: {file}\n</persisted-output>"
        _spawn(main, f"a{i}").bash(f"make > {FILE}", saved)
    return main.session


def nested(home: Path, n: int) -> str:
    main = Store(home).session("Go")
    for i in range(n // 2):
        _spawn(_spawn(main, f"a{i}"), f"b{i}").bash(COMMAND)
    return main.session


def unlinked(home: Path, n: int) -> str:
    """Only its brief ties a subagent to its call."""
    main = Store(home).session("Go")
    for i in range(n):
        _spawn(main, f"a{i}", linked=False).bash(COMMAND)
    return main.session


def unanswered(home: Path, n: int) -> str:
    """Each subagent ends on a call whose result could be in another piece of its transcript."""
    main = Store(home).session("Go")
    for i in range(n):
        _spawn(main, f"a{i}").call("Bash", command=COMMAND)
    return main.session


def deep(home: Path, n: int) -> str:
    agent = Store(home).session("Go")
    for i in range(n):
        agent = _spawn(agent, f"a{i}")
    agent.bash(COMMAND)
    return agent.session


def long_prompt(home: Path, n: int) -> str:
    main = Store(home).session(LONG_PROMPT)
    for _ in range(n):
        main.bash(COMMAND)
    return main.session


def lost_spawns(home: Path, n: int) -> str:
    main = Store(home).session("Go")
    for i in range(n):
        call = main.call("Agent", description="A part", prompt=f"Part {i}")
        main.result(call, toolUseResult={"agentId": f"a{i}"})
    main.bash(COMMAND)
    return main.session


def many_values(home: Path, n: int) -> str:
    """`n` different credentials."""
    main = Store(home).session("Go")
    main.bash(COMMAND)
    for i in range(2, n + 1):
        main.bash("env", f"GITHUB_TOKEN={token(i)}")
    return main.session


def codex_nested(home: Path, n: int) -> str:
    root = [codex.header(codex.ROOT), *codex.turn("turn", "Go")]
    for i in range(n // 2):
        child, leaf = uuid(0x1000 + 2 * i), uuid(0x1001 + 2 * i)
        # The result that would name the child is lost.
        root.append(codex.call(f"call_a{i}", "spawn_agent", message=f"Part {i}"))
        for thread, parent, brief, work in (
            (child, codex.ROOT, f"Part {i}", codex.spawn(f"call_b{i}", leaf)),
            (leaf, child, "Look into it", codex.shell(f"call_c{i}", COMMAND)),
        ):
            opening = [codex.header(thread, parent), *codex.turn(f"turn-{thread}", brief)]
            codex.rollout(home, thread, [*opening, *work], at=n)
    codex.rollout(home, codex.ROOT, root)
    return codex.ROOT


def codex_deep(home: Path, n: int) -> str:
    """Each header names only the parent, and not the root."""
    threads = [codex.ROOT, *(uuid(0x1000 + i) for i in range(n))]
    for i, thread in enumerate(threads):
        header = codex.header(thread, threads[i - 1] if i else None)
        work = codex.spawn(f"call_{i}", threads[i + 1]) if i < n else codex.shell("call", COMMAND)
        codex.rollout(home, thread, [header, *codex.turn(f"turn-{i}", "Go"), *work], at=10 * i)
    return codex.ROOT


def cursor_wide(home: Path, n: int) -> str:
    """All the agents are in one database."""
    children = [uuid(0x1000 + i) for i in range(n)]
    bubbles, rows = [cursor.typed("Go")], []
    for i, child in enumerate(children):
        bubbles.append(
            cursor.ran(f"a{i}", "task_v2", {"description": "A part"}, {"agentId": child})
        )
        work = cursor.ran(f"b{i}", "run_terminal_cmd", {"command": COMMAND}, {"exitCode": 0})
        rows += cursor.composer(child, cursor.typed("A part"), work)
    rows += cursor.composer(cursor.COMPOSER, *bubbles, subagentComposerIds=children)
    cursor.ide(home, rows)
    return cursor.COMPOSER


def copilot_wide(home: Path, n: int) -> str:
    """All the agents are in one file."""
    lines = []
    for i in range(n):
        lines += copilot.task(f"call_a{i}", f"a{i}")
        lines += copilot.request(f"call_b{i}", "bash", {"command": COMMAND}, f"a{i}")
        lines += [copilot.complete(f"call_b{i}", f"a{i}"), copilot.complete(f"call_a{i}")]
    copilot.session(home, *lines)
    return copilot.SESSION


def _invoke(child: str, brief: str) -> list[dict[str, object]]:
    asked = antigravity.response(("invoke_subagent", {"Subagents": [{"Prompt": brief}]}))
    return [asked, antigravity.result(antigravity.created(child))]


_WORK = [antigravity.response(antigravity.command(COMMAND)), antigravity.result()]


def antigravity_wide(home: Path, n: int) -> str:
    steps = [antigravity.prompt("Go")]
    for i in range(n):
        steps += _invoke(child := uuid(0x1000 + i), f"Part {i}")
        antigravity.conversation(home, child, antigravity.prompt(f"Part {i}"), *_WORK)
    antigravity.conversation(home, antigravity.PARENT, *steps)
    return antigravity.PARENT


def antigravity_deep(home: Path, n: int) -> str:
    names = [antigravity.PARENT, *(uuid(0x1000 + i) for i in range(n))]
    for i, name in enumerate(names):
        steps = _invoke(names[i + 1], "Go") if i < n else _WORK
        antigravity.conversation(home, name, antigravity.prompt("Go"), *steps)
    return antigravity.PARENT


def lingtai_wide(home: Path, n: int) -> str:
    folder, lines = home / lingtai.FOLDER, []
    for i in range(n):
        lines += lingtai.dispatch(f"call_a{i}", [f"em-{i:04x}"], 10 * i)
        work = lingtai.native(f"call_b{i}", "shell", "run", {"command": COMMAND})
        lingtai.daemon(folder, f"em-{i:04x}", *work, at=10 * i + 2)
    lingtai.lead(folder, *lines)
    return lingtai.AGENT


SHAPES: list[Callable[[Path, int], str]] = [
    spills,
    nested,
    unlinked,
    unanswered,
    deep,
    long_prompt,
    lost_spawns,
    many_values,
    codex_nested,
    codex_deep,
    cursor_wide,
    copilot_wide,
    antigravity_wide,
    antigravity_deep,
    lingtai_wide,
]
