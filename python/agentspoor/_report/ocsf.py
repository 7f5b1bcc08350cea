"""An alert as a Detection Finding of the Open Cybersecurity Schema Framework."""

from datetime import UTC, datetime
from pathlib import PureWindowsPath
from typing import Any

from agentspoor._model.records import Alert, Finding
from agentspoor._model.times import to_micros

SCHEMA_VERSION = "1.8.0"

_CLASS = 2004
_SEVERITIES = {"low": 2, "medium": 3, "high": 4, "critical": 5}
_ACTIONS = {"Unknown": 0, "Allowed": 1, "Denied": 2, "Modified": 4}
_DISPOSITIONS = {"Unknown": 0, "Allowed": 1, "Blocked": 2, "Dropped": 6, "Custom Action": 7}
# These always have a place of their own. The other fields go under `unmapped` as in `--json`.
_MAPPED = frozenset({"alert_id", "rule", "title", "level", "category", "update"})


def _known(**fields: Any) -> dict[str, Any]:
    """OCSF has no null: what is not known is left out."""
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def _millis(time: datetime | None) -> int | None:
    return None if time is None else to_micros(time) // 1000


def _control(alert: Alert) -> dict[str, Any]:
    """What the harness did about the call. A prompt or a message met no control."""
    if alert.outcome is None:
        return {}
    if alert.outcome == "denied":
        action = "Denied"
        disposition = "Dropped" if alert.outcome_reason == "cancelled" else "Blocked"
    elif alert.ran_instead is not None:
        action, disposition = "Modified", "Custom Action"
    elif alert.outcome != "unknown" or alert.outcome_reason == "running":
        action = disposition = "Allowed"
    else:
        action = disposition = "Unknown"
    return {
        "action_id": _ACTIONS[action],
        "action": action,
        "disposition_id": _DISPOSITIONS[disposition],
        "disposition": disposition,
    }


def _uid(step: Finding) -> str:
    # Not `step.path`, which may hold bytes that JSON cannot.
    return step.call_id or ":".join(map(str, filter(None, (step.to_dict()["path"], step.line))))


def _actor(step: Finding) -> dict[str, Any]:
    return _known(app_name=step.harness, session=_known(uid=step.session_id))


def _evidence(step: Finding) -> dict[str, Any]:
    evidence = _known(uid=_uid(step), name=step.tool or step.type, actor=_actor(step))
    if step.target:
        # This kind of path splits at either slash. A transcript does not say what is a folder.
        name = PureWindowsPath(step.target).name or step.target
        evidence["file"] = {"name": name, "path": step.target, "type_id": 0}
    if step.kind == "shell" and step.type == "call" and step.snippet != step.target:
        # No pid is recorded, and a process must have some id.
        evidence["process"] = {"uid": evidence["uid"], "cmd_line": step.snippet}
    elif not step.target or step.snippet != step.target:
        evidence["data"] = {"snippet": step.snippet}
    return evidence


def _related_event(step: Finding) -> dict[str, Any]:
    return _known(
        uid=_uid(step),
        type=step.type,
        title=step.tool,
        desc=step.snippet,
        status=step.outcome,
        created_time=_millis(step.time),
    )


def detection_finding(alert: Alert, version: str) -> dict[str, Any]:
    """The alert as JSON values. `version` is agentspoor's own."""
    activity_id, activity = (2, "Update") if alert.update else (1, "Create")
    times = [step.time for step in (*alert.related, alert) if step.time]
    analytic = _known(uid=alert.rule, name=alert.title, category=alert.category)
    return _known(
        category_uid=2,
        category_name="Findings",
        class_uid=_CLASS,
        class_name="Detection Finding",
        activity_id=activity_id,
        activity_name=activity,
        type_uid=_CLASS * 100 + activity_id,
        type_name=f"Detection Finding: {activity}",
        # The schema needs a time, and allows that of the finding's creation.
        time=_millis(alert.time or datetime.now(UTC)),
        start_time=_millis(min(times, default=None)),
        end_time=_millis(alert.time),
        severity_id=_SEVERITIES[alert.level],
        severity=alert.level.capitalize(),
        is_alert=True,
        message=alert.title,
        **_control(alert),
        metadata={
            "version": SCHEMA_VERSION,
            "profiles": ["host", "security_control"],
            "product": {"name": "agentspoor", "vendor_name": "agentspoor", "version": version},
        },
        finding_info=_known(
            uid=alert.alert_id,
            title=alert.title,
            types=[alert.category] if alert.category else None,
            analytic=analytic | {"type_id": 1, "type": "Rule"},
            related_events=[_related_event(step) for step in alert.related],
        ),
        actor=_actor(alert),
        # Not `hostname`: on a fleet a worker's name may be part of it.
        device={"name": alert.host, "type_id": 0} if alert.host else None,
        evidences=[_evidence(step) for step in (alert, *alert.related)],
        unmapped={name: value for name, value in alert.to_dict().items() if name not in _MAPPED},
    )
