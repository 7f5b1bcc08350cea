"""A stand-in for `claude` that reads its arguments by the same rules and logs each call."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(sys.argv[0]).parent
CONFIG = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def parse(args):
    options, operands = {}, []
    while args:
        arg = args.pop(0)
        if arg == "--":
            return options, operands + args
        if arg == "--add-dir":
            while args and not args[0].startswith("-"):
                options.setdefault(arg, []).append(args.pop(0))
        elif arg in ("--model", "--agent", "--permission-mode"):
            options[arg] = args.pop(0)
        elif arg in ("--bg", "--json", "--all"):
            options[arg] = True
        elif arg.startswith("-"):
            sys.exit(f"error: unknown option '{arg}'")
        else:
            operands.append(arg)
    return options, operands


def sessions():
    for path in CONFIG.glob("sessions/*.json"):
        entry = json.loads(path.read_text())
        if entry["kind"] == "bg":
            entry |= {"kind": "background", "id": entry["sessionId"][:8]}
        state = subprocess.run(["ps", "-o", "stat=", "-p", path.stem], capture_output=True).stdout
        if state.strip()[:1] not in (b"", b"Z"):
            yield entry


def stop(job_id):
    entry = next((entry for entry in sessions() if entry.get("id") == job_id), None)
    if entry is None:
        sys.exit(f"No job matching '{job_id}'")
    os.kill(entry["pid"], signal.SIGTERM)
    state = CONFIG / "jobs" / job_id / "state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"state": "stopped"}))
    with (CONFIG / "daemon.log").open("a") as log:
        log.write(f"[2026-01-01T00:00:00.000Z] [bg] bg settled {job_id} (killed)\n")


def main():
    options, operands = parse(sys.argv[1:])
    command = operands.pop(0) if operands[0] in ("agents", "stop", "daemon", "update") else "bg"
    call = {
        "command": command,
        "options": options,
        "operands": operands,
        "cwd": os.getcwd(),
        "config": os.environ.get("CLAUDE_CONFIG_DIR"),
    }
    with (HERE / "calls.jsonl").open("a") as log:
        log.write(json.dumps(call) + "\n")
    if scripted := json.loads((HERE / "script.json").read_text()).get(command):
        sys.stdout.write(scripted.get("out", ""))
        sys.stderr.write(scripted.get("err", ""))
        sys.exit(scripted.get("status", 0))
    if command == "agents":
        print(json.dumps(list(sessions()), indent=2))
    elif command == "stop":
        stop(*operands)
    elif command == "bg":
        print("Starting background service…", file=sys.stderr)
        print("backgrounded · \x1b[36m5eed0001\x1b[39m\n  claude stop 5eed0001")


if __name__ == "__main__":
    main()
