import os
import time

import agentspoor


def test_each_kind_of_gap_is_reported(store, run):
    main = store.session("Go.")
    main.spawn("a1")
    bare = main.spawn("a2", "Another brief.")
    bare.sidecar.unlink()
    lost = main.tool("Agent", prompt="Never recorded.")
    main.tool("Agent", "The user doesn't want to proceed.", True, prompt="Never ran.")
    gone = store.session("Old.")
    orphan = gone.spawn("a3")
    gone.path.unlink()
    empty = store.session()
    with main.path.open("a") as file:
        file.write('{"type":"assis')
    os.utime(orphan.path, (0, time.time() - 25 * 86400))
    (store.home / ".claude/tasks/t").mkdir(parents=True)
    (store.home / ".claude/tasks/t/b.output").touch()

    (health,) = agentspoor.doctor(store.home)

    assert (health.sessions, health.transcripts, health.subagent_transcripts) == (3, 5, 3)
    assert (health.empty, health.orphans, health.missing_sidecars) == (
        (empty.path,),
        (orphan.path,),
        (bare.path,),
    )
    assert [link.call_id for link in health.spawns_without_transcript] == [lost]
    assert [(problem.path, problem.searched) for problem in health.damage] == [(main.path, True)]
    assert (health.smallest_bytes, health.largest_bytes) == (0, main.path.stat().st_size)
    assert health.versions == {"claude-code": {"2.1.177": 4}}
    assert (health.retention_days, health.expiring) == (30, (orphan.path,))
    done = run("doctor", store.home)
    assert (done.returncode, "drained" in done.stdout, lost in done.stdout) == (0, True, True)

    (store.home / ".claude/settings.json").write_text('{"cleanupPeriodDays": 365}')
    assert agentspoor.doctor(store.home)[0].expiring == ()


def test_a_result_whose_spill_file_is_gone(store, run):
    main = store.session("Go.")
    agent = main.spawn("a1")
    for name in ("kept", "gone"):
        said = f"Output too large. Full output saved to: /x/tool-results/{name}.txt"
        agent.bash("env", f"<persisted-output>\n{said}\n</persisted-output>")
    spill = main.path.with_suffix("") / "tool-results/kept.txt"
    spill.parent.mkdir()
    spill.write_text("A=1\n")

    (health,) = agentspoor.doctor(store.home)

    assert [(at.path, at.line) for at in health.missing_spills] == [(agent.path, 5)]
    assert "missing spill files" in run("doctor", store.home).stdout
