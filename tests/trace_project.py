"""A real git repository, and agents who work in it, on one clock."""

import os
import subprocess
from datetime import timedelta

import agentspoor
from claude_store import Store

HEAD = "def total_price(basket):\n"
SUM = "    amount = sum(item.price for item in basket)\n"
TAX = "    amount += amount * TAX_RATE_OF_REGION\n"
TAIL = "    return round(amount, CURRENCY_DIGITS)\n"
BEFORE, AFTER = HEAD + SUM + TAIL, HEAD + SUM + TAX + TAIL
REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class TimedStore(Store):
    def wait(self, **duration):
        self._time += timedelta(**duration)


def per_line(spans):
    """For each line: its call, the set of its candidates, or None."""
    return [
        span.finding.call_id if span.finding else {own.call_id for own in span.candidates} or None
        for span in spans
        for _ in range(span.start, span.end + 1)
    ]


def bases(spans):
    return [span.basis for span in spans for _ in range(span.start, span.end + 1)]


class Project:
    """What is done here directly leaves no transcript, as if a person did it."""

    def __init__(self, folder, store):
        self.folder, self.store = folder, store
        folder.mkdir(parents=True, exist_ok=True)

    def git(self, *arguments):
        now = self.store.tick()
        own = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        own["GIT_CONFIG_NOSYSTEM"] = "1"
        for role in ("AUTHOR", "COMMITTER"):
            about = {"NAME": "Pat", "EMAIL": "pat@example.com", "DATE": now}
            own |= {f"GIT_{role}_{name}": value for name, value in about.items()}
        command = ["git", "-c", "maintenance.auto=false", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=own, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def init(self):
        self.git("init", "--quiet", "--initial-branch=main", "--template=")
        return self

    def clone(self, folder, *options):
        self.git("clone", "--quiet", *options, self.folder.as_uri(), folder)
        return Project(folder, self.store)

    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    def commit(self, subject="Carry on", files=None):
        """Returns the hash. An hour passes after it, so that what follows is plainly later."""
        for name, text in (files or {}).items():
            self.save(name, text)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", subject)
        self.store.wait(hours=1)
        return self.head()

    def agent(self, prompt="Add the tax."):
        return Agent(self, self.store.session(prompt, cwd=str(self.folder)))

    def trace(self, file=None, **options):
        return list(agentspoor.trace(file, self.store.home, repo=self.folder, **options))

    def writers(self, file=None, **options):
        return per_line(self.trace(file, **options))


class Agent:
    """Records a call and makes its change. Commands are only recorded, and never run."""

    def __init__(self, project, thread):
        self.project, self.thread = project, thread

    def write(self, name, text):
        path = self.project.save(name, text)
        return self.thread.tool("Write", file_path=str(path), content=text)

    def edit(self, name, old, new, **more):
        path = self.project.folder / name
        assert old in path.read_text()
        self.project.save(name, path.read_text().replace(old, new))
        return self.thread.tool("Edit", file_path=str(path), old_string=old, new_string=new, **more)

    def commit(self, subject, command=None, quiet=False):
        """The call, and the hash of its commit."""
        call = self.thread.call("Bash", command=command or f'git commit -am "{subject}"')
        self.project.git("add", "--all")
        self.project.git("commit", "--quiet", "--message", subject)
        made = self.project.head()
        self.thread.result(call, "" if quiet else f"[main {made[:7]}] {subject}\n 1 file changed")
        self.project.store.wait(hours=1)
        return call, made

    def spawn(self, name):
        return Agent(self.project, self.thread.spawn(name))
