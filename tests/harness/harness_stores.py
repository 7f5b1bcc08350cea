"""Each harness's fixture, with the session that has a subagent."""

import harness_antigravity as antigravity
import harness_claude as claude
import harness_codex as codex
import harness_copilot as copilot
import harness_cursor as cursor
import harness_gemini as gemini
import harness_lingtai as lingtai
import harness_openclaw as openclaw
import harness_opencode as opencode
import harness_pi as pi

# The builder, a session that it writes, and that session's subagents.
STORES = {
    "antigravity": (antigravity.build, antigravity.PARENT, {antigravity.OLDER, antigravity.NEWER}),
    "claude-code": (claude.build_code, claude.CODE, {"a1"}),
    "claude-cowork": (claude.build_cowork, claude.COWORK, {"a2"}),
    "claude-desktop": (claude.build_desktop, claude.DESKTOP, set()),
    "codex": (codex.build, codex.ROOT, {codex.CHILD, codex.LEAF}),
    "copilot": (copilot.build, copilot.SESSION, {"north", "south", "deep"}),
    "cursor": (cursor.build, cursor.CHAT, {cursor.HELPER}),
    "gemini-cli": (gemini.build, gemini.SESSION, {gemini.CHILD, gemini.LEAF}),
    "lingtai": (lingtai.build, lingtai.AGENT, {"em-0a0a", "em-0b0b"}),
    "openclaw": (openclaw.build, openclaw.SESSION, {openclaw.CHILD, openclaw.LEAF}),
    "opencode": (opencode.build, opencode.SESSION, {opencode.CHILD, opencode.LEAF}),
    "pi": (pi.build, pi.SESSION, {pi.HELPER}),
}


def build_all(home):
    for build, _, _ in STORES.values():
        build(home)
    return home
