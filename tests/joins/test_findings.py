"""Roles, outcomes, prompts and copies in Claude Code's records."""

import pytest

import agentspoor
from agentspoor._joins import spool
from claude_store import line


def roles(text, store):
    return [finding.role for finding in agentspoor.who(text, store.home)]


def test_did_comes_first_and_then_time_order(store):
    main = store.session("Mind the needle.")
    main.say("About the needle.")
    main.bash("cat x", "a needle")
    main.spawn("a1", "Find the needle.").bash("rm needle")
    main.raw({"type": "call-started", "input": {"command": "rm needle"}})
    assert roles("needle", store) == ["did", "asked", "said", "saw", "said", "said", "context"]


@pytest.mark.parametrize(
    ("content", "fields", "outcome"),
    [
        ("Exit code 1", {}, "failed"),
        ("The user doesn't want to proceed with this tool use.", {}, "denied"),
        ("Claude requested permissions to write", {}, "denied"),
        ("ls in '/x' was blocked. For security, Claude Code may only list", {}, "denied"),
        ("Anything", {"toolDenialKind": "user-rejected"}, "denied"),
        (None, {}, "unknown"),
    ],
)
def test_outcomes(store, did, content, fields, outcome):
    main = store.session("Go.")
    call = main.call("Bash", command="make deploy")
    if content:
        main.result(call, content, error=True, **fields)
    assert did("make deploy").outcome == outcome


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("Skill text.", {"isMeta": True}),
        ("A summary.", {"isCompactSummary": True}),
        ("Wake up.", {"promptSource": "system"}),
        ("Done.", {"origin": {"kind": "task-notification"}}),
        ("<task-notification>x</task-notification>", {}),
        ("<local-command-stdout>x</local-command-stdout>", {}),
        ("<bash-input>ls</bash-input>", {}),
        ([{"type": "text", "text": "[Request interrupted by user]"}], {}),
        ([{"type": "text", "text": "<ide_opened_file>x</ide_opened_file>"}], {}),
    ],
)
def test_what_is_not_a_prompt(store, did, content, fields):
    main = store.session("The real prompt.")
    main.user(content, **fields)
    main.bash("make deploy")
    assert did("make deploy").prompt.text == "The real prompt."


@pytest.mark.parametrize(
    ("write", "text"),
    [
        (lambda main: main.user("Headless.", promptSource="sdk"), "Headless."),
        (
            lambda main: main.user(
                "<command-name>/ship</command-name><command-args>now</command-args>"
            ),
            "/ship now",
        ),
        (lambda main: main.user("<ide_selection>x</ide_selection>\nFix this."), "Fix this."),
        (
            lambda main: main.add(
                "attachment", attachment={"type": "queued_command", "prompt": "Also."}
            ),
            "Also.",
        ),
    ],
)
def test_what_is_a_prompt(store, did, write, text):
    main = store.session("An earlier prompt.")
    write(main)
    main.bash("make deploy")
    assert did("make deploy").prompt.text == text


def test_a_result_that_is_written_before_its_call(store, did):
    main = store.session("Go.")
    main.bash("make deploy", "Exit code 1", error=True)
    prompt, call, result = main.records
    main.path.write_text("".join(map(line, (prompt, result, call))))
    assert (did("make deploy").outcome, did("make deploy").result.line) == ("failed", 2)


def test_a_persons_own_command_is_asked(store):
    store.session("Go.").user("<bash-input>make deploy</bash-input>")
    assert roles("make deploy", store) == ["asked"]


def fork_of(store, source, *, bookkeeping):
    """A fork whose file name sorts before its source's, so that names cannot decide."""
    fork = store.session(slug="-a-fork" if not bookkeeping else "-work-app")
    if bookkeeping:
        fork.raw({"type": "queue-operation", "timestamp": store.tick(), "sessionId": fork.session})
    for record in source.records:
        fork.raw(record | {"sessionId": fork.session})
    return fork


def test_a_forks_history_is_a_copy(store, did):
    main = store.session("Go.")
    main.bash("make deploy")
    fork = fork_of(store, main, bookkeeping=True)
    fork.user("Try again.")
    fork.bash("make other")

    for paths in (store.home, fork.path):
        finding = did("make deploy", paths)
        assert (finding.path, finding.session_id, finding.uncertain) == (
            main.path,
            main.session,
            False,
        )
        assert [(copy.path, copy.line) for copy in finding.copies] == [(fork.path, 3)]
    assert (did("make other").path, did("make other").prompt.text) == (fork.path, "Try again.")
    assert not list(agentspoor.who("make deploy", store.home, session_id=fork.session))
    main.path.unlink()
    assert did("make deploy").uncertain


def test_without_evidence_the_original_is_uncertain(store, did):
    main = store.session("Go.")
    main.bash("make deploy")
    fork_of(store, main, bookkeeping=False)
    finding = did("make deploy")
    assert (finding.uncertain, len(finding.copies)) == (True, 1)


def test_the_session_that_owns_the_agents_is_the_original(store, did):
    main = store.session("Go.")
    main.bash("make deploy")
    main.spawn("a1")
    fork_of(store, main, bookkeeping=False)
    finding = did("make deploy")
    assert (finding.path, finding.uncertain) == (main.path, False)


def test_a_progress_record_is_the_childs(store, did):
    main = store.session("Go.")
    agent = main.spawn("a1")
    agent.bash("make deploy")
    data = {"type": "agent_progress", "agentId": "a1", "message": agent.records[1]}
    main.add("progress", parentToolUseID=agent.spawned_by, data=data)
    assert (did("make deploy").path, did("make deploy").copies[0].path) == (agent.path, main.path)
    agent.path.unlink()
    finding = did("make deploy")
    assert (finding.agent_id, finding.chain[0].call_id) == ("a1", agent.spawned_by)


def test_a_short_id_that_recurs_is_no_copy(store):
    main = store.session("Go.")
    block = {
        "type": "tool_use",
        "id": "call_0",
        "name": "Bash",
        "input": {"command": "make deploy"},
    }
    for failed in (True, False):
        main.add("assistant", message={"content": [block]})
        main.result("call_0", error=failed)
    assert [finding.outcome for finding in agentspoor.who("make deploy", store.home)] == [
        "failed",
        "ok",
    ]


def test_spilled_output_belongs_to_its_call(store):
    main = store.session("Go.")
    agent = main.spawn("a1")
    call = agent.bash("make log", "Full output saved to: /another/machine/tool-results/b7x.txt")
    main.bash("ls", "b7x.txt")
    spill = main.path.with_suffix("") / "tool-results" / "b7x.txt"
    spill.parent.mkdir()
    spill.write_text("filler\n" * 900_000 + 'the "needle"\nis here\n')

    (finding,) = agentspoor.who('"needle"\nis', store.home)

    assert (finding.role, finding.call_id, finding.agent_id) == ("saw", call, "a1")
    assert (finding.path, finding.line, finding.prompt.text) == (spill, 900_001, "Go.")


def test_unknown_records_are_searched_and_counted(store):
    store.session("Go.").raw({"type": "hologram", "deep": [{"note": "a needle"}]})
    (finding,) = agentspoor.who("needle", store.home)
    assert (finding.role, finding.field) == ("context", "deep[0].note")
    assert agentspoor.doctor(store.home)[0].unknown_record_types == {"claude-code: hologram": 1}


def test_findings_that_spill_to_disk_are_the_same(store, monkeypatch):
    main = store.session("Go.")
    for n in range(300):
        (main.spawn(f"a{n}") if n % 10 == 0 else main).bash(f"make part{n}", "make it so")
    in_memory = list(agentspoor.who("make", store.home))
    monkeypatch.setattr(spool, "MEMORY", 50_000)
    assert list(agentspoor.who("make", store.home)) == in_memory
    assert len(in_memory) == 600


def test_endless_copies_are_counted(store, did, monkeypatch):
    monkeypatch.setattr("agentspoor._joins.copies._AT_ONCE", 10)
    main = store.session("Go.")
    main.bash("make deploy")
    main.path.write_bytes(main.path.read_bytes() * 50)
    finding = did("make deploy")
    assert (finding.line, len(finding.copies), finding.copies_omitted) == (2, 10, 39)


def test_outcomes_are_right_behind_a_call_that_never_ends(store):
    main = store.session("Go.")
    main.call("Bash", command="make hang")
    late = main.call("Bash", command="make late")
    main.bash("make filler")
    call, result = (line(record) for record in main.records[-2:])
    name = main.records[-1]["message"]["content"][0]["tool_use_id"]
    with main.path.open("a") as file:
        for n in range(12_000):
            file.write(
                (call + result).replace(name, f"toolu_{n:030}").replace('"uuid":"', f'"uuid":"{n}')
            )
    main.result(late, "Exit code 1", error=True)
    outcomes = [hit.outcome for hit in agentspoor.grep("make ", store.home)]
    assert outcomes == ["unknown", "failed", *["ok"] * 12_001]


def test_a_note_after_a_persons_words_is_context(store):
    store.session("Mend the gate.\n<system-reminder>Mind the pelican.</system-reminder>")
    assert [found.role for found in agentspoor.who("pelican", store.home)] == ["context"]
    assert [found.role for found in agentspoor.who("gate", store.home)] == ["asked"]


@pytest.mark.parametrize(("name", "sidecar"), [("acompact-1f", None), ("a1", {"isFork": True})])
def test_lines_that_an_agent_replays_are_not_its_own(store, did, name, sidecar):
    main = store.session("Go.")
    main.bash("rm notes.md")
    agent = main.child(name, "Carry on.", sidecar=sidecar)
    own = agent.records
    agent.path.write_text("")
    for record in [*main.records, *own]:
        agent.raw(record | agent.stamp)
    agent.bash("rm other.md")

    assert (did("rm notes.md").agent_id, did("rm other.md").agent_id) == (None, name)
    assert not list(agentspoor.blame("notes.md", store.home, subagents_only=True))
    assert agentspoor.stats(main.session, store.home, include_subagents=True).tool_calls == 2
