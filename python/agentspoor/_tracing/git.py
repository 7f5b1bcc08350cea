"""Asks the `git` program about a repository, which is evidence: nothing in it is changed or run.

Only commands that read objects are used. Those that look at the work tree or the index would run
the repository's filters and monitor.
"""

from __future__ import annotations

import os
import subprocess
from bisect import bisect_right
from collections.abc import Iterable
from operator import itemgetter
from typing import NamedTuple

from agentspoor._model.errors import UsageError
from agentspoor._tracing.diffs import unquoted
from agentspoor._tracing.lines import Commit, decode

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=true",
    "log.showSignature=false",
    "i18n.logOutputEncoding=UTF-8",
    # A partial clone would otherwise fetch what it lacks, through a program of its own choice.
    "protocol.allow=never",
    # An investigator seldom owns the repository. git's caution is about running things from it.
    "safe.directory=*",
)
_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


class GitError(UsageError):
    pass


class Blamed(NamedTuple):
    commit: str
    # The file's path in that commit, and `COMMIT:PATH` of its version before.
    name: str
    previous: str | None


def _run(folder: str, arguments: Iterable[str], given: bytes = b"") -> bytes:
    # In a hook, git's variables name another repository.
    own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    command = ["git", "--no-pager", "-C", folder, *settings, *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=own | _VARIABLES)
    except FileNotFoundError:
        raise UsageError("trace needs the git program, which is not on the PATH") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or ["it failed"]
        cause = said[-1].removeprefix("fatal: ")
        lacks = "; trace fetches nothing that a partial clone lacks" * (
            b"lazy fetch" in done.stderr
        )
        raise GitError(f"git: {cause}{lacks}")
    return done.stdout


class Repository:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    @classmethod
    def around(cls, folder: str) -> Repository | None:
        try:
            said = _run(folder, ["rev-parse", "--is-inside-work-tree", "--show-cdup"])
        except GitError as error:
            if "not a git repository" in str(error):
                return None
            raise
        is_inside, _, up = os.fsdecode(said).partition("\n")
        real = os.path.realpath(folder)
        return cls(
            os.path.normpath(os.path.join(real, up.strip())) if is_inside == "true" else real
        )

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        return _run(self.folder, arguments, given)

    def resolve(self, revision: str) -> str | None:
        try:
            name = self._git("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
            if name.startswith(b"^"):
                return None
            peeled = f"{name.decode().strip()}^{{commit}}"
            return (
                self._git("rev-parse", "--verify", "--quiet", "--end-of-options", peeled)
                .decode()
                .strip()
            )
        except (GitError, ValueError):
            return None

    def parents(self, commit: str) -> list[str]:
        return self._git("rev-list", "--parents", "-1", commit, "--").decode().split()[1:]

    def is_shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository").strip() == b"true"

    def merge_base(self, one: str, other: str) -> str:
        try:
            return self._git("merge-base", one, other).decode().strip()
        except GitError:
            raise UsageError("--commit: the two ends of the range share no history") from None

    def files(self, commit: str) -> frozenset[str]:
        listed = self._git("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)
        return frozenset(os.fsdecode(listed).split("\0")[:-1])

    def blobs(self, names: list[str]) -> dict[str, bytes]:
        """By `COMMIT:PATH`. One that is missing, or is no file, is left out."""
        names = [name for name in names if "\n" not in name]
        asked = b"".join(os.fsencode(name) + b"\n" for name in names)
        output, at, found = self._git("cat-file", "--batch", given=asked) if names else b"", 0, {}
        for name in names:
            end = output.index(b"\n", at)
            *_, kind, size = output[at:end].split(b" ")
            at = end + 1
            if size.isdigit():
                if kind == b"blob":
                    found[name] = output[at : at + int(size)]
                at += int(size) + 1
        return found

    def versions(self, tip: str, asked: list[tuple[float, list[str]]]) -> list[str]:
        """For each time, the file of one of these names as last committed; empty if it was not."""
        earliest = max(1, int(min((time for time, _ in asked), default=1)))
        listed = b"".join(
            self._git("rev-list", "--timestamp", *limit, tip, "--")
            for limit in ([f"--max-age={earliest}"], ["-1", f"--min-age={earliest}"])
            if asked
        )
        rows = map(str.split, listed.decode().splitlines())
        commits = sorted(
            ((int(time), name) for time, name in reversed(list(rows))), key=itemgetter(0)
        )
        names = []
        for time, paths in asked:
            count = bisect_right(commits, time, key=itemgetter(0))
            names.append([f"{commits[count - 1][1]}:{path}" for path in paths if count])
        blobs = self.blobs(sorted({name for own in names for name in own}))
        texts = {name: decode(blob) for name, blob in blobs.items()}
        return [next((texts[name] for name in own if name in texts), "") for own in names]

    def diff(self, base: str | None, commit: str) -> bytes:
        ends = [base, commit] if base else ["--root", commit]
        # Without --text, an attribute could hide a file's lines.
        plain = (
            "--text",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules",
            "--no-commit-id",
        )
        return self._git("diff-tree", "-p", "-U0", "-M", *plain, *ends, "--")

    def blame(self, revisions: str, name: str, lines: tuple[int, int] | None) -> dict[int, Blamed]:
        plain = ("--incremental", "--no-textconv", "--no-ignore-revs-file")
        limit = [f"-L{lines[0]},{lines[1]}"] if lines else []
        output = os.fsdecode(self._git("blame", *plain, *limit, revisions, "--", name))
        blamed: dict[int, Blamed] = {}
        header, previous = None, None
        for line in output.split("\n"):
            word, _, rest = line.partition(" ")
            if header is None:
                header, previous = line.split(), None
            elif word == "previous":
                commit, _, path = rest.partition(" ")
                previous = f"{commit}:{unquoted(path)}"
            elif word == "filename":
                numbers = range(int(header[2]), int(header[2]) + int(header[3]))
                blamed |= dict.fromkeys(numbers, Blamed(header[0], unquoted(rest), previous))
                header = None
        return blamed

    def _describe(self, hashes: Iterable[str], fields: str) -> list[list[str]]:
        if not (asked := "".join(f"{own}\n" for own in hashes).encode()):
            return []
        output = self._git("rev-list", "--no-walk", "--stdin", f"--format={fields}", given=asked)
        # Each commit has a line of git's own, and then ours.
        return [line.split("\0") for line in output.decode(errors="replace").split("\n")[1::2]]

    def commits(self, hashes: Iterable[str]) -> dict[str, Commit]:
        rows = self._describe(hashes, "%H%x00%at%x00%ct%x00%P%x00%s")
        first = {own: parents.partition(" ")[0] for own, _, _, parents, *_ in rows}
        described = self._describe(filter(None, first.values()), "%H%x00%at")
        authored = {own: int(time or 0) for own, time in described}
        found = {}
        for own, at, ct, _, subject, *_ in rows:
            before = authored.get(first[own])
            # After a rebase, the parent may be the younger one.
            after = before if before and before <= int(at or 0) else None
            found[own] = Commit(own, subject, int(at or 0), int(ct or 0), after)
        return found
