"""Why a run ended. A cause is named only when a file records it."""

import os
import re
from typing import Any

from agentspoor._model.times import rfc3339
from agentspoor.runs._folder import EVENTS, STATE, Folder
from agentspoor.runs._records import Cause, Evidence, Failure, Termination
from agentspoor.runs._values import mapping, moment, seconds, text

LIVE = ("running", "active")

ENDINGS = {
    "daemon_done": "done",
    "daemon_error": "failed",
    "daemon_cancelled": "cancelled",
    "daemon_timeout": "timeout",
}
_COMPLETION = "daemon_completion.json"
_GAVE_UP = ("failed", "incomplete")
# These match only at the start of an error message, which LingTai writes. The rest quotes the CLI
# or the agent, and could say anything.
_EXIT = re.compile(r"[\w .-]{0,40}exited with code (-?\d{1,10})\b")
_CONTRACT = re.compile(r"daemon completion MCP contract[^:]*: (?:finish status was '(\w+)')?")


class Ending:
    """Weighs a run's state file, log, verdict and receipts. The log is read only if needed."""

    def __init__(self, folder: Folder, state: dict[str, Any]) -> None:
        self._folder = folder
        self._state = state
        self._evidence: list[Evidence] = []
        self._marks: dict[str, tuple[int, dict[str, Any]]] | None = None
        error = state.get("error")
        self.error = Failure(
            type=text(mapping(error).get("type")),
            message=text(mapping(error).get("message", error)),
        )
        self.logged: dict[str, Any] = {}
        self.state = text(state.get("state")) or "unknown"
        if self.state != "unknown":
            self._cite(STATE, f"the state is {self.state}")
        elif ending := self._first("ending"):
            line, self.logged = ending
            self.state = ENDINGS[self.logged["event"]]
            self._cite(EVENTS, f"the log ends the run with {self.logged['event']}", line)
            if self.state == "failed":
                self.error = Failure(
                    type=text(self.logged.get("exception")),
                    message=text(self.logged.get("message")),
                )

    def termination(self) -> Termination | None:
        if self.state in LIVE:
            return None
        if "migration" in self._state:
            self._cite(STATE, "LingTai rebuilt this file afterwards, so its values may be guesses")
        cause, summary = self._judge()
        return Termination(cause=cause, summary=summary, evidence=tuple(self._evidence))

    def _judge(self) -> tuple[Cause, str]:
        match self.state:
            case "done":
                return self._done()
            case "failed":
                return self._failed()
            case "timeout":
                self._deadline()
                self._signal()
                return "timeout", "It reached its time limit."
            case "cancelled":
                reclaimed = self._reclaim()
                if self._signal() or reclaimed:
                    return "cancelled", "It was cancelled on request."
                return "cancelled", "It was cancelled. No receipt says at whose request."
            case "unknown":
                self._cite(STATE, "no state is recorded, here or in the log")
                return "unknown", "No ending is recorded. It may still be running."
        return "unknown", "The recorded state is not one that this release knows."

    def _done(self) -> tuple[Cause, str]:
        verdict = self._verdict()
        # When LingTai rebuilds a state file (and marks it with `migration`), it writes `done` for
        # any run that has a result.txt. Failed runs have one too, so that needs confirming.
        if "migration" in self._state and verdict != "done" and not self._first("daemon_done"):
            if verdict in _GAVE_UP:
                return "reported-failure", f"The agent itself finished with the status {verdict}."
            return "unknown", "The state was rebuilt afterwards and nothing confirms it."
        return "completed", "It finished its task."

    def _failed(self) -> tuple[Cause, str]:
        kind, message = self.error.type, self.error.message or ""
        if kind == "DaemonOrphaned":
            self._cite_error("the error is DaemonOrphaned")
            return "orphaned", "Its owner had died. The finish time is when that was noticed."
        if reason := self._signal():
            return "terminated", f"LingTai signalled the CLI (reason: {reason})."
        verdict = self._verdict()
        self._reclaim()
        if (exited := _EXIT.match(message)) and _like_a_signal(int(exited[1])):
            self._cite_error(f"the CLI exited with code {exited[1]}")
            self._cite(STATE, "there is no cli_termination receipt, here or in the log")
            return "unknown", (
                f"Without a receipt, exit code {exited[1]} shows neither who sent a signal "
                "nor that one was sent."
            )
        contract = _CONTRACT.match(message)
        if refusal := self._first("daemon_completion_contract_failed"):
            line, event = refusal
            # Prefer the logged verdict: a later follow-up task can overwrite the verdict file.
            verdict = text(event.get("status")) or verdict
            self._cite(EVENTS, f"LingTai refused success; verdict: {verdict or 'none'}", line)
        elif contract:
            verdict = contract[1] or verdict
            self._cite_error(f"LingTai refused success; verdict: {verdict or 'none'}")
        elif kind or message:
            self._cite_error(f"the error is {kind or 'of no named type'}")
        if verdict in _GAVE_UP:
            return "reported-failure", f"The agent itself finished with the status {verdict}."
        if refusal or contract:
            return "unknown", "The agent stopped without a valid verdict, so LingTai failed it."
        if kind or message:
            return "unknown", "It stopped on the recorded error. Nothing records more than that."
        return "unknown", "It failed, and no error is recorded."

    def _deadline(self) -> None:
        ran, limit = seconds(self._state.get("elapsed_s")), seconds(self._state.get("timeout_s"))
        if ran is not None and limit is not None:
            self._cite(STATE, f"it ran for {ran:g} s of the {limit:g} s allowed")

    def _signal(self) -> str | None:
        """The reason on LingTai's own receipt for a signal, if there is a receipt."""
        name, line, receipt = STATE, None, mapping(self._state.get("cli_termination"))
        if not receipt and (event := self._first("daemon_cli_terminate")):
            name, (line, receipt) = EVENTS, event
        if not receipt:
            return None
        facts = (f"{key} {receipt.get(key)}" for key in ("reason", "signal", "returncode"))
        self._cite(name, f"cli_termination receipt: {', '.join(facts)}", line)
        return text(receipt.get("reason")) or "not recorded"

    def _verdict(self) -> str | None:
        """The status that the agent gave through its finish tool."""
        verdict = self._folder.read_object(_COMPLETION) if self._folder.has(_COMPLETION) else None
        if not verdict or not (status := text(verdict.get("status"))):
            return None
        owner = verdict.get("run_id")
        if owner not in (None, self._state.get("run_id"), self._folder.path.name):
            self._folder.note(_COMPLETION, f"the verdict is for another run, {owner}")
            return None
        why = text(verdict.get("reason")) or text(verdict.get("summary"))
        self._cite(_COMPLETION, f"the agent's verdict is {status}" + (f": {why}" if why else ""))
        return status

    def _reclaim(self) -> bool:
        """Whether the supervisor accepted a request to stop the run."""
        try:
            names = os.listdir(self._folder.path / "control") if self._folder.has("control") else []
        except OSError as error:
            self._folder.note("control", error)
            return False
        accepted = False
        requests = (re.fullmatch(r"(reclaim-[^.]+)(\.done)?\.json", name) for name in names)
        for stem in sorted({f"control/{request[1]}" for request in requests if request}):
            sent = moment((self._folder.read_object(f"{stem}.json") or {}).get("submitted_at"))
            request = "a reclaim request" + (f" of {rfc3339(sent)}" if sent else "")
            if not self._folder.has(f"{stem}.done.json"):
                self._cite(f"{stem}.json", f"{request} has no receipt")
            elif receipt := self._folder.read_object(f"{stem}.done.json"):
                self._cite(f"{stem}.done.json", f"{request} was answered: {receipt.get('status')}")
                accepted |= receipt.get("status") == "accepted"
        return accepted

    def _first(self, name: str) -> tuple[int, dict[str, Any]] | None:
        """The first event of this name, or the first `ending`, which is the one that counts."""
        if self._marks is None:
            self._marks = {}
            for line, event in self._folder.records(EVENTS, containing="daemon_"):
                kind = text(event.get("event")) or ""
                self._marks.setdefault(kind, (line, event))
                if kind in ENDINGS:
                    self._marks.setdefault("ending", (line, event))
        return self._marks.get(name)

    def _cite(self, name: str, fact: str, line: int | None = None) -> None:
        self._evidence.append(Evidence(text=fact, path=self._folder.path / name, line=line))

    def _cite_error(self, fact: str) -> None:
        logged = self._first("ending") if self.logged else None
        self._cite(EVENTS if logged else STATE, fact, logged[0] if logged else None)


def _like_a_signal(code: int) -> bool:
    return code < 0 or 128 < code <= 192
