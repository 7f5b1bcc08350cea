"""JSON in and out, for files that may be damaged and text that may be ill-formed."""

import re
from typing import Any

import orjson

from agentspoor._model.text import UNSAFE_IN_JSON


def loads(data: bytes | str) -> Any:
    """Parse JSON, also with the lone surrogates and raw line breaks that orjson refuses."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        import json

        text = data if isinstance(data, str) else data.decode(errors="replace")
        try:
            return json.loads(text.strip("\0\ufeff"), strict=False)
        except RecursionError:
            raise ValueError("nested too deeply") from None


def dumps(value: Any) -> bytes:
    """One line of valid JSON that is also inert on a terminal."""
    try:
        data = orjson.dumps(value)
    except orjson.JSONEncodeError:
        import json

        data = json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    if data.isascii() and b"\x7f" not in data:
        return data
    return re.sub(UNSAFE_IN_JSON, lambda m: f"\\u{ord(m[0]):04x}", data.decode()).encode()
