"""Gemini CLI's settings."""

import os
import re
from contextlib import suppress

from agentspoor._engine.files import read_object
from agentspoor._harness.base import Harness

_STORE = f"{os.sep}.gemini{os.sep}"
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


class GeminiCli(Harness):
    def retention_days(self, transcript: str) -> int | None:
        settings = f"{transcript.rpartition(_STORE)[0]}{_STORE}settings.json"
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            retention = read_object(settings)["general"]["sessionRetention"]
            if retention.get("enabled") is False:
                return None
            if age := re.fullmatch(r"([0-9]{1,6})([hdwm])", retention["maxAge"]):
                return int(int(age[1]) * _DAYS[age[2]])
        return super().retention_days(transcript)
