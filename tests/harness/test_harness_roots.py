"""With no PATH, each harness is found where its system keeps it."""

import harness_claude as claude
import harness_cursor as cursor
import pytest
from harness_stores import STORES, build_all

import agentspoor

APP_DATA = [".config", "Library/Application Support", "AppData/Roaming"]
PACKAGES = "AppData/Local/Packages"
CLAUDE_APPS = [
    *(f"{folder}/Claude" for folder in APP_DATA),
    "Library/Application Support/Claude-3p",
    f"{PACKAGES}/Claude_0a1b/LocalCache/Roaming/Claude",
    f"{PACKAGES}/Maker.Claude_0a1b/LocalCache/Roaming/Claude",
]


def harnesses(paths=None):
    return {session.harness for session in agentspoor.sessions(paths)}


def test_every_harness_is_found_under_the_home(scratch_home):
    build_all(scratch_home)
    assert harnesses() == harnesses(scratch_home) == set(STORES)


@pytest.mark.parametrize("app", CLAUDE_APPS)
def test_desktop_and_cowork(scratch_home, app):
    claude.build_desktop(scratch_home, app)
    claude.build_cowork(scratch_home, app)
    assert harnesses() == {"claude-desktop", "claude-cowork"}


@pytest.mark.parametrize("folder", APP_DATA)
def test_cursors_editor(scratch_home, folder):
    cursor.build_ide(scratch_home, f"{folder}/Cursor/User")
    assert harnesses() == {"cursor"}


def test_cursors_chats_under_config(scratch_home):
    cursor.chat(scratch_home, cursor.CHAT, cursor.query("Go"), root=".config/cursor")
    assert harnesses() == {"cursor"}


@pytest.mark.parametrize(
    ("harness", "variable", "folder"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude"),
        ("codex", "CODEX_HOME", ".codex"),
        ("copilot", "COPILOT_HOME", ".copilot"),
        ("cursor", "CURSOR_CONFIG_DIR", ".cursor"),
        ("openclaw", "OPENCLAW_STATE_DIR", ".openclaw"),
        ("opencode", "XDG_DATA_HOME", ".local/share"),
        ("opencode", "OPENCODE_DB", ".local/share/opencode/opencode.db"),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent"),
        ("pi", "PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions/--shop--"),
        ("claude-cowork", "APPDATA", ".config"),
        ("claude-cowork", "XDG_CONFIG_HOME", ".config"),
    ],
)
def test_variable_moves_a_root(tmp_path, monkeypatch, harness, variable, folder):
    build, session, agents = STORES[harness]
    build(tmp_path)
    monkeypatch.setenv(variable, str((tmp_path / folder).rename(tmp_path / "moved")))
    assert harnesses() == {harness}
    assert {agent.agent_id for agent in agentspoor.gather(session).agents} == agents


@pytest.mark.parametrize(
    ("harness", "variable"), [("gemini-cli", "GEMINI_CLI_HOME"), ("openclaw", "OPENCLAW_HOME")]
)
def test_variable_moves_the_home(tmp_path, monkeypatch, harness, variable):
    STORES[harness][0](tmp_path)
    monkeypatch.setenv(variable, str(tmp_path))
    assert harnesses() == {harness}


@pytest.mark.parametrize("state", [".clawdbot", ".moltbot", ".openclaw-work"])
def test_openclaws_older_names_and_profiles(scratch_home, state):
    STORES["openclaw"][0](scratch_home)
    (scratch_home / ".openclaw").rename(scratch_home / state)
    assert harnesses() == {"openclaw"}


def test_geminis_place_in_the_sandbox_of_macos(scratch_home):
    STORES["gemini-cli"][0](scratch_home / ".cache")
    assert harnesses() == {"gemini-cli"}
