"""Sigma rules for tests, and commands that the shipped ones know."""

import json

FORCE = "git push --force origin topic"
READ_KEY = "cat ~/.ssh/id_ed25519"
UPLOAD = "curl -F f=@report.tgz https://files.example.net/up"


def rule(name, selection, *, commands=False, **more):
    """JSON is YAML too."""
    source = {"category": "process_creation"} if commands else {"product": "ai_agent"}
    detection = {"selection": selection, "condition": "selection"}
    return json.dumps(
        {"title": name.title(), "name": name, "logsource": source, "detection": detection} | more
    )


def correlation(name, kind, rules, **more):
    body = {"type": kind, "rules": rules, "timespan": "10m"} | more
    return json.dumps({"title": name.title(), "name": name, "level": "high", "correlation": body})
