"""Makes a file, a commit or a diff into the lines to trace."""

from __future__ import annotations

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from agentspoor._model.errors import MissingPathError, UsageError
from agentspoor._tracing.diffs import read_diff
from agentspoor._tracing.git import Blamed, Repository
from agentspoor._tracing.lines import Code, Subject, bare, decode, is_binary, kept_lines, split

# As compilers, editors and code hosts name a place in a file. A column says nothing here.
_PLACE = re.compile(
    r"(.+?)(?::(N)(?:[-,](N)|:N)?:?|#L(N)(?:-L?(N))?)".replace("N", r"\d{1,18}"), re.DOTALL
)


def _folder(repo: str | None) -> str:
    folder = os.path.expanduser(repo) if repo is not None else os.curdir
    if not os.path.isdir(folder):
        raise MissingPathError(f"--repo: no such folder: {repo}")
    return folder


def _repository(repo: str | None) -> Repository:
    if found := Repository.around(_folder(repo)):
        return found
    hint = "" if repo else "; name one with --repo"
    raise UsageError(f"{os.path.abspath(repo or os.curdir)} is not in a git repository{hint}")


def _read(path: str, what: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        raise MissingPathError(f"no such file: {what}") from None
    except OSError as error:
        raise UsageError(f"cannot read {what}: {error.strerror}") from None


def _add_history(git: Repository, blamed: list[tuple[Subject, dict[int, Blamed]]]) -> None:
    """Gives lines their commits, and each file the names and lines that it had before those."""
    every = {own for _, lines in blamed for own in lines.values()}
    commits = git.commits({own.commit for own in every})
    versions = git.blobs(sorted({own.previous for own in every if own.previous}))
    for subject, lines in blamed:
        subject.asked |= {number: commits[own.commit] for number, own in lines.items()}
        for own in set(lines.values()):
            subject.former_names.add(own.name)
            if own.previous in versions:
                subject.former_names.add(own.previous.partition(":")[2])
                subject.earlier.update(map(bare, split(decode(versions[own.previous]))))


def _note_shallow(git: Repository, code: Code) -> None:
    if git.is_shallow():
        code.notes.append("the clone is shallow, so its oldest commit seems to add all that it has")


def _place(given: str, base: str) -> tuple[str, tuple[int, int] | None]:
    path = os.path.join(base, os.path.expanduser(given))
    if os.path.lexists(path) or not (place := _PLACE.fullmatch(given)):
        return given, None
    first, *last = (int(number) for number in place.groups()[1:] if number)
    return place[1], (first, last[0] if last else first)


def _numbers(name: str, count: int, wanted: tuple[int, int] | None) -> range:
    first, last = wanted or (1, count)
    if wanted and (first < 1 or last < first):
        raise UsageError(f"{name}: lines count from 1, and a range ends after it starts")
    if last > count:
        raise UsageError(f"{name} has {count:,} line{'s' * (count != 1)}, so no line {last:,}")
    return range(first, last + 1)


def of_file(given: str, repo: str | None) -> Code:
    """The file as it is now. Lines that differ from HEAD's are uncommitted."""
    base = _folder(repo)
    typed, wanted = _place(given, base)
    path = os.path.realpath(os.path.join(base, os.path.expanduser(typed)))
    git = _repository(repo) if repo else None
    if os.path.exists(path) and not os.path.isfile(path):
        raise UsageError(f"{typed} is no file; trace takes a file, --commit or --diff")
    if is_binary(content := _read(path, typed)):
        raise UsageError(f"{typed} is a binary or UTF-16 file, which has no lines to trace")
    lines = split(decode(content))
    numbers = _numbers(typed, len(lines), wanted)
    # The file may lie in a submodule, or outside --repo.
    git = Repository.around(os.path.dirname(path))
    folder = git.folder if git else os.path.dirname(path)
    name = os.path.relpath(path, folder).replace(os.sep, "/")
    subject = Subject(name, dict(enumerate(lines, 1)), dict.fromkeys(numbers))
    code = Code([subject] if numbers else [], folder)
    if not git or not (head := git.resolve("HEAD")):
        return code
    code.files, code.versions = git.files(head), partial(git.versions, head)
    code.after = git.commits([head])[head].authored
    if (blob := git.blobs([f"{head}:{name}"]).get(f"{head}:{name}")) is not None:
        committed = split(decode(blob))
        subject.earlier.update(map(bare, committed))
        at_head = {new + 1: old + 1 for new, old in kept_lines(committed, lines).items()}
        if asked := {number: at_head[number] for number in numbers if number in at_head}:
            blamed = git.blame(head, name, (min(asked.values()), max(asked.values())))
            _add_history(git, [(subject, {new: blamed[old] for new, old in asked.items()})])
            _note_shallow(git, code)
    return code


def _ends(git: Repository, revisions: str) -> tuple[str | None, str, bool]:
    """The commit to start from, the last one, and whether others may lie between them."""

    def commit(name: str) -> str:
        if found := git.resolve(name or "HEAD"):
            return found
        raise UsageError(f"--commit: {name or 'HEAD'} is no commit in {git.folder}")

    if not revisions.strip():
        raise UsageError("--commit needs a revision or a range")
    ends = re.split(r"\.\.\.?", revisions.strip(), maxsplit=1)
    if len(ends) == 2 and not git.resolve(revisions):
        start, last = map(commit, ends)
        return git.merge_base(start, last), last, True
    last = commit(revisions.strip())
    parents = git.parents(last)
    return parents[0] if parents else None, last, len(parents) > 1


def of_commits(revisions: str, repo: str | None) -> Code:
    """The lines that a commit, a merge or a range adds, as its last commit has them."""
    git = _repository(repo)
    base, last, is_range = _ends(git, revisions)
    code = read_diff(git.diff(base, last).decode(errors="replace"))
    code.folder, code.files, code.versions = (
        git.folder,
        git.files(last),
        partial(git.versions, last),
    )
    blobs = git.blobs([f"{last}:{subject.name}" for subject in code.subjects])
    for subject in list(code.subjects):
        if is_binary(blob := blobs.get(f"{last}:{subject.name}", b"")):
            code.subjects.remove(subject)
            code.notes.append(f"{subject.name} is binary, and was not traced")
        else:
            subject.lines |= dict(enumerate(split(decode(blob)), 1))

    def blame(subject: Subject) -> dict[int, Blamed]:
        if not is_range:
            return dict.fromkeys(subject.asked, Blamed(last, subject.name, None))
        blamed = git.blame(last, subject.name, (min(subject.asked), max(subject.asked)))
        return {number: blamed[number] for number in subject.asked}

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        _add_history(git, list(zip(code.subjects, pool.map(blame, code.subjects), strict=True)))
    if base is None:
        _note_shallow(git, code)
    return code


def of_diff(file: str, repo: str | None) -> Code:
    content = sys.stdin.buffer.read() if file == "-" else _read(os.path.expanduser(file), file)
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UsageError("--diff: the diff is in UTF-16; save it as UTF-8, or use git's --output")
    code = read_diff(decode(content))
    git = _repository(repo) if repo else Repository.around(os.curdir)
    if git:
        head = git.resolve("HEAD")
        code.folder, code.files = git.folder, git.files(head) if head else frozenset()
        here = os.path.relpath(os.path.realpath(_folder(repo)), git.folder).replace(os.sep, "/")
        for subject in code.subjects:
            # As `git diff --relative` names a file.
            if subject.name not in code.files and f"{here}/{subject.name}" in code.files:
                subject.name, subject.former_names = f"{here}/{subject.name}", set()
    return code
