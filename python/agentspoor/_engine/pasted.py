"""Text as people paste it, made into a regex for the text as it was recorded."""

import re

# What our own output puts in place of a control character or a credential.
_PRINTED = r"\\[nrt]|\\x[0189][0-9a-f]|\\x7f|\\u20[26][0-9a-e]|\[masked:[\w-]+\]"
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
# No line that we cut is shorter.
_SHORTEST_CUT = 40
_HEADER = r"@@ |diff --git |index [0-9a-f]+\.\.|(?:\+\+\+|---) (?:[ab]/|/dev/null)|\\ No newline"
_SPACE = r"\s+"
# The recorded text can be a patch too, with a mark on each line.
_LINE_BREAK = r"\s+(?:[+-]\s*)*"


def _literal(text: str) -> str:
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def _uncut(text: str) -> str:
    return text.strip("…") if len(text) >= _SHORTEST_CUT and text.strip("…") else text


def _either(printed: str) -> str:
    """The printed form, or what it stands for."""
    if printed.startswith("["):
        return "(?s:.+?)"
    control = _CONTROLS.get(printed[1]) or chr(int(printed[2:], 16))
    return rf"(?:{_literal(printed)}|\x{{{ord(control):x}}})"


def may_be_printed(text: str) -> bool:
    # Looking for a mark first spares most searches the compiling of a regex.
    has_mark = "\\" in text or "[masked:" in text
    return _uncut(text) != text or (has_mark and _regex(text) != _literal(text))


def _regex(text: str) -> str:
    parts = re.split(f"({_PRINTED})", text)
    # A mask alone would match everything, so it is taken as it is.
    if not "".join(parts[::2]).strip():
        return _literal(text)
    return "".join(_either(p) if i % 2 else _literal(p) for i, p in enumerate(parts))


def as_printed(text: str) -> str:
    """Matches the text itself, and what we print as this text."""
    return _regex(_uncut(text))


def has_layout(text: str) -> bool:
    """Whether `loosely` can match more than the text itself."""
    return bool(text.strip()) and (text.split() != [text] or text[0] in "+-")


def _unmarked(line: str) -> str:
    line = line.strip()
    return line[1:] if line[:1] in "+-" and len(line) > 1 else line


def _version(lines: list[str]) -> str:
    words = ([_regex(word) for word in _unmarked(line).split()] for line in lines)
    return _LINE_BREAK.join(_SPACE.join(line) for line in words if line)


def loosely(text: str) -> str:
    """Matches the text with any spacing, and without its diff marks."""
    lines = [line for line in _uncut(text).splitlines() if line.strip() not in ("", "+", "-")]
    versions = [lines]
    # A piece of a diff holds two texts: the one before, and the one after.
    if len(lines) > 1:
        body = [line for line in lines if not re.match(_HEADER, line)]
        marks = {line.lstrip()[0] for line in body}
        versions.append(body)
        if marks >= {"+", "-"}:
            versions += ([line for line in body if line.lstrip()[0] != mark] for mark in "+-")
    return "|".join(dict.fromkeys(filter(None, map(_version, versions)))) or _literal(text)
