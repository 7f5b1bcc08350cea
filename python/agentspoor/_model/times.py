"""Times as users type them, as the core counts them, and as JSON shows them."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

from agentspoor._model.errors import UsageError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

When = str | datetime | date | timedelta


def parse_when(value: When, option: str, *, end_of_day: bool = False) -> datetime:
    """Read an age (`2d`), a date or an RFC 3339 time. Without a zone it is UTC."""
    try:
        if isinstance(value, str):
            value = _from_text(value.strip())
        if isinstance(value, timedelta):
            return datetime.now(UTC) - value
        if isinstance(value, datetime):
            return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
        clock = datetime.max.time() if end_of_day else datetime.min.time()
        return datetime.combine(value, clock, UTC)
    except (ValueError, OverflowError, TypeError):
        raise UsageError(
            f"{option}: cannot read {value!r} as a time; "
            "use an age such as 2d, a date such as 2026-03-01, or RFC 3339"
        ) from None


def _from_text(text: str) -> datetime | date | timedelta:
    if age := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhdw])", text):
        return timedelta(**{_UNITS[age[2]]: float(age[1])})
    return date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text.upper())


def from_micros(micros: int | None) -> datetime | None:
    return None if micros is None else _EPOCH + timedelta(0, 0, micros)


def to_micros(time: datetime) -> int:
    return (time - _EPOCH) // _MICROSECOND


def recorded_micros(value: Any) -> int | None:
    """A JSON field's time, if it is RFC 3339 with a zone."""
    try:
        return to_micros(datetime.fromisoformat(value))
    except (TypeError, ValueError):
        return None


def rfc3339(time: datetime) -> str:
    digits = "microseconds" if time.microsecond % 1000 else "milliseconds"
    return time.astimezone(UTC).isoformat(timespec=digits)[:-6] + "Z"
