"""Where the agents that we do not read keep their sessions, so that a miss can name them.

As with roots, every system's places are tried on every system. No file is opened.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

# A place starts with `~`, a `$VARIABLE` or one of these names, which stands for all of its places.
_FOLDERS = {
    "APP": (
        "~/.config",
        "$XDG_CONFIG_HOME",
        "~/Library/Application Support",
        "~/AppData/Roaming",
        "$APPDATA",
    ),
    "DATA": ("~/.local/share", "$XDG_DATA_HOME"),
    "LOCAL": ("~/AppData/Local", "$LOCALAPPDATA"),
    "CODE": (
        "APP/Code/User",
        "APP/Code - Insiders/User",
        "APP/VSCodium/User",
        "~/.vscode-server/data/User",
    ),
    # VS Code's extensions also run in its forks.
    "EDITOR": ("CODE", "APP/Cursor/User", "APP/Windsurf/User"),
    "CLINE": ("~/.cline/data", "$CLINE_DIR/data", "$CLINE_DATA_DIR"),
    "CONTINUE": ("~/.continue", "$CONTINUE_GLOBAL_DIR"),
    "GOOSE": ("DATA/goose", "APP/Block/goose/data", "$GOOSE_PATH_ROOT/data"),
    "HERMES": ("~/.hermes", "LOCAL/hermes", "$HERMES_HOME"),
    "KIMI": ("~/.kimi", "$KIMI_SHARE_DIR"),
    "OPENCLAW": (
        "~/.openclaw",
        "~/.openclaw-*",
        "~/.clawdbot",
        "~/.moltbot",
        "$OPENCLAW_HOME/.openclaw",
        "$OPENCLAW_STATE_DIR",
    ),
    "QWEN": ("~/.qwen", "$QWEN_HOME", "$QWEN_RUNTIME_DIR"),
    "VIBE": ("~/.vibe", "$VIBE_HOME"),
    "ZED": ("DATA/zed", "~/Library/Application Support/Zed", "LOCAL/Zed"),
}

# For each kind of store, its places and the globs of which one matches there once it has been used.
_STORES: dict[str, dict[str, tuple[str, ...]]] = {
    "VS Code's Copilot Chat sessions": {
        "CODE/workspaceStorage": ("*/chatSessions/*", "*/GitHub.copilot-chat/transcripts/*"),
        "CODE/globalStorage/emptyWindowChatSessions": ("*",),
    },
    "Cline's sessions": {
        "EDITOR/globalStorage/saoudrizwan.claude-dev": ("tasks/*",),
        "CLINE": ("tasks/*", "sessions/*"),
    },
    "Roo Code's sessions": {"EDITOR/globalStorage/rooveterinaryinc.roo-cline": ("tasks/*",)},
    "Kilo Code's sessions": {
        "EDITOR/globalStorage/kilocode.kilo-code": ("tasks/*",),
        "DATA/kilo": ("kilo*.db",),
    },
    "Continue's sessions": {"CONTINUE": ("sessions/*-*.json",)},
    "Factory Droid's sessions": {"~/.factory": ("sessions/*",)},
    "Goose's sessions": {"GOOSE": ("sessions/*",)},
    "Hermes's sessions": {"HERMES": ("state.db", "sessions/*", "profiles/*/state.db")},
    "Kimi CLI's sessions": {"KIMI": ("sessions/*",)},
    "Mistral Vibe's sessions": {"VIBE": ("logs/session/*",)},
    "OpenClaw's database": {"OPENCLAW": ("agents/*/agent/openclaw-agent.sqlite",)},
    "Qwen Code's sessions": {"QWEN": ("projects/*/chats/*",)},
    "Zed's agent threads": {"ZED": ("threads/*",)},
}

VARIABLES = tuple(
    place[1:].partition("/")[0]
    for places in _FOLDERS.values()
    for place in places
    if place.startswith("$")
)
_NAMED = 3


class Store(NamedTuple):
    title: str
    folder: str


def _named(folder: str, name: str) -> list[str]:
    from glob import glob

    names = sorted(glob(name, root_dir=folder)) if "*" in name else [name]
    return [os.path.join(folder, own) for own in names]


class _Home:
    def __init__(self, path: str, variables: Mapping[str, str]) -> None:
        self._known = {f"${name}": [own] for name, own in variables.items() if os.path.isdir(own)}
        self._known["~"] = [path]

    def folders(self, place: str) -> list[str]:
        """Those that exist. Each step is remembered, so an absent one rules out all below it."""
        if place not in self._known:
            above, _, name = place.rpartition("/")
            if above:
                paths = (path for folder in self.folders(above) for path in _named(folder, name))
                self._known[place] = list(filter(os.path.isdir, paths))
            else:
                each = _FOLDERS.get(place, ())
                self._known[place] = [folder for own in each for folder in self.folders(own)]
        return self._known[place]


def _is_used(folder: str, globs: Iterable[str]) -> bool:
    """A folder that we may not look into cannot be shown to be empty."""
    from glob import iglob

    is_closed = not os.access(folder, os.R_OK | os.X_OK)
    return is_closed or any(any(iglob(each, root_dir=folder)) for each in globs)


def stores_in(path: str, variables: Mapping[str, str]) -> Iterator[Store]:
    """`variables` are those of `VARIABLES` that are set for this home."""
    home = _Home(path, variables)
    for title, places in _STORES.items():
        for place, globs in places.items():
            for folder in dict.fromkeys(home.folders(place)):
                if _is_used(folder, globs):
                    yield Store(title, folder)


def stores_at(path: str) -> Iterator[Store]:
    """Those that a folder within a home holds or lies in, as `~/.cline` does."""
    below, inside = path, os.path.join(path, "")
    while (home := os.path.dirname(below)) != below:
        name, below = os.path.basename(below), home
        for store in stores_in(home, {}) if name.startswith((".", "Library", "AppData")) else ():
            if inside.startswith(os.path.join(store.folder, "")) or store.folder.startswith(inside):
                yield store


def remarks(stores: Iterable[Store], *, most: int | None = _NAMED) -> Iterator[str]:
    """One for each kind of store, naming at `most` so many of its folders."""
    folders: dict[str, list[str]] = {}
    for store in stores:
        folders.setdefault(store.title, []).append(store.folder)
    for title, own in folders.items():
        named = own[:most]
        more = f" and {len(own) - len(named):,} more" * (len(own) > len(named))
        yield f"agentspoor cannot read {title} in {', '.join(named)}{more}"
