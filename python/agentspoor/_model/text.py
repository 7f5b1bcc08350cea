"""Transcript text as it may be shown: inert, and cut to size."""

import re

# C1 controls, line separators and the marks that reorder text.
_ACTIVE = "\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
# Left for `re` to compile when they are needed: it takes 2 ms, and most runs never do.
UNSAFE_IN_JSON = f"[{_ACTIVE}]"
_UNSAFE = f"[\x00-\x1f{_ACTIVE}\ud800-\udfff]"
_UNSAFE_IN_ASCII = "[\x00-\x1f\x7f]"
_NAMED = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # A byte of a file name that is not UTF-8.
        code -= 0xDC00
    return _NAMED.get(match[0]) or (f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}")


def inert(text: object) -> str:
    """One line in which every control character is spelled out."""
    text = str(text)
    if text.isprintable():
        return text
    return re.sub(_UNSAFE_IN_ASCII if text.isascii() else _UNSAFE, _escape, text)


def inert_lines(text: str) -> list[str]:
    """The lines of a text, each inert."""
    return [inert(line.removesuffix("\r").expandtabs(4)) for line in text.split("\n")]


def brief(text: str, width: int) -> str:
    """One inert line of at most `width` characters, ending in an ellipsis if it was cut."""
    line = inert(" ".join(text[: width * 4].split()))
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"


def one_line(command: str, width: int) -> str:
    """Like `brief`, but with the spacing kept, so that it can be searched for."""
    start = command.strip()[: width + 1]
    if len(line := inert(start)) <= width:
        return line
    while len(line := inert(start)) >= width:
        start = start[: width - 1] if len(start) >= width else start[:-1]
    # Half of a mask's label would stand for nothing.
    label = line.rfind("[")
    is_cut = label >= 0 and "]" not in line[label:] and "[masked:".startswith(line[label:][:8])
    return f"{line[:label] if is_cut else line}…"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if count < 1000:
            return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"
        count /= 1000
    return f"{count:.1f} TB"
