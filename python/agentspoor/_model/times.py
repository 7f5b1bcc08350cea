"""Times as users type them, as the core counts them, and as JSON shows them."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any

from agentspoor._model.errors import UsageError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_AGE = r"(\d+(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)( ago)?"
_DAYS_AGO = {"today": 0, "yesterday": 1}
# `fromisoformat` takes any character for the T, and would read a date's offset as its time.
_DATE = r"\d{4}-\d\d-\d\d|\d{8}|\d{4}-?W\d\d(?:-?\d)?"
_CLOCK = r"\d\d(?::?\d\d){0,2}(?:[.,]\d+)?"
_ZONE = r"Z|UTC|GMT|(?:UTC|GMT)?[+-](?:\d\d?(?::\d\d){0,2}|\d{4})"

When = str | datetime | date | timedelta


def parse_when(value: When, option: str, *, end_of_day: bool = False) -> datetime:
    """Read an age (`2d`), a date or a time. Without a zone it is UTC."""
    try:
        read = _from_text(value.strip(), end_of_day) if isinstance(value, str) else value
        if isinstance(read, timedelta):
            return datetime.now(UTC) - read
        if isinstance(read, datetime):
            return read.astimezone(UTC) if read.tzinfo else read.replace(tzinfo=UTC)
        clock = datetime.max.time() if end_of_day else datetime.min.time()
        return datetime.combine(read, clock, UTC)
    except (ValueError, OverflowError, TypeError):
        is_number = str(value).strip().replace(".", "", 1).isdigit()
        raise UsageError(
            f"{option}: cannot read {value!r} as a time; "
            + "give a number its unit, put @ before seconds since 1970, or " * is_number
            + "use an age such as 2d, a date such as 2026-03-01, or RFC 3339"
        ) from None


def _zone(text: str) -> timezone:
    offset = text.lstrip("ZUTCGM")
    if ":" not in offset and len(offset) == 5:
        offset = f"{offset[:3]}:{offset[3:]}"
    hours, minutes, seconds = map(int, f"{offset[1:] or 0}:0:0".split(":")[:3])
    if max(minutes, seconds) > 59:
        raise ValueError(text)
    size = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return timezone(-size if offset.startswith("-") else size)


def _from_text(text: str, is_end: bool) -> datetime | date | timedelta:
    # "1M" may mean a month.
    if age := re.fullmatch(_AGE, text if text.endswith("M") else text.lower()):
        return timedelta(**{_UNITS[age[2][0]]: float(age[1])})
    if text.lower() == "now":
        return timedelta()
    if text.lower() in _DAYS_AGO:
        return datetime.now(UTC).date() - timedelta(_DAYS_AGO[text.lower()])
    if re.fullmatch(r"@\d+(\.\d+)?", text):
        return _EPOCH + timedelta(seconds=float(text[1:]))
    # An estimated time is printed with a tilde.
    text = text.upper().removeprefix("~")
    if day := re.match(r"(\d{4})([/.-])(\d\d?)\2(\d\d?)(?!\d)", text):
        text = f"{day[1]}-{day[3]:0>2}-{day[4]:0>2}{text[day.end() :]}"
    text = re.sub(r"(?<=\d[T ])(?=\d:)", "0", text, count=1)
    parts = re.fullmatch(rf"({_DATE})(?:(?:[T_]| +)({_CLOCK}))? *({_ZONE})?", text)
    # Eight digits can be a count of seconds too, but then no date of these centuries.
    if not parts or (text.isdigit() and not text.startswith(("19", "20"))):
        raise ValueError(text)
    clock, zone = parts[2], parts[3] or "Z"
    whole_day = datetime.max.time() if is_end else datetime.min.time()
    start = time.fromisoformat(clock) if clock else whole_day
    # A time as we print it is cut, so as an end it takes in all that it may stand for.
    if is_end and clock and zone == "UTC" and re.fullmatch(r"\d\d(:\d\d){1,2}", clock):
        start = start.replace(second=start.second if len(clock) > 5 else 59, microsecond=999_999)
    return datetime.combine(date.fromisoformat(parts[1]), start, _zone(zone))


def from_micros(micros: int | None) -> datetime | None:
    return None if micros is None else _EPOCH + _MICROSECOND * micros


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def recorded_micros(value: Any) -> int | None:
    """A JSON field's time, if it is RFC 3339 with a zone."""
    try:
        return to_micros(datetime.fromisoformat(value))
    except (TypeError, ValueError):
        return None


def rfc3339(moment: datetime) -> str:
    digits = "microseconds" if moment.microsecond % 1000 else "milliseconds"
    return moment.astimezone(UTC).isoformat(timespec=digits)[:-6] + "Z"
