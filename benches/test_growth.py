"""Ten times as much along any one axis may take about ten times as long, and little memory."""

import json
import random
import signal
import string
import subprocess
import sys
import time

import pytest

import agentspoor
import shapes
from agentspoor._web.catalog import Catalog
from agentspoor._web.searches import Searches
from claude_store import Store
from peaks import capped

SMALL = 40
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads figures from /proc")


def every_command(home, session):
    """What `who`, `blame`, `secrets`, `show`, `doctor` and `replay` do."""
    assert list(agentspoor.who(shapes.MARK, home))
    assert list(agentspoor.blame(shapes.FILE, home))
    assert list(agentspoor.secrets(home))
    assert list(agentspoor.events(agentspoor.gather(session, home)))
    assert agentspoor.doctor(home)
    agentspoor.replay(session, home, out=home / "replay.html")


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_ten_times_the_size(compare, tmp_path, shape):
    small, large = ((home := tmp_path / str(n), shape(home, n)) for n in (SMALL, 10 * SMALL))
    compare(
        f"six commands, {shape.__name__}",
        lambda: every_command(*large),
        baseline=("a tenth of it", lambda: every_command(*small)),
        target=12,
        rounds=1,
    )


def check_peak(benchmark, capsys, name, most, *arguments):
    output, peak = benchmark.pedantic(capped, (*arguments, "--threads", 2), rounds=1)
    benchmark.extra_info["peak_mb"] = peak
    with capsys.disabled():
        print(f"\n{name}: peak memory {peak:.0f} MB")
    assert peak < most
    return output


@linux
def test_memory_under_a_long_prompt(benchmark, capsys, tmp_path):
    shapes.long_prompt(tmp_path, 2000)
    output = check_peak(benchmark, capsys, "who, long prompt", 150, "who", shapes.MARK, tmp_path)
    assert output.count(shapes.FILE) == 2000


@linux
def test_memory_for_many_credentials(benchmark, capsys, tmp_path):
    main = Store(tmp_path).session("Go")
    for first in range(1, 20_001, 4):
        main.call("Bash", command=" ".join(map(shapes.token, range(first, first + 4))))
    output = check_peak(benchmark, capsys, "20,000 secrets", 200, "secrets", tmp_path, "--json")
    assert output.count("\n") == 20_000


@linux
def test_memory_of_doctor(benchmark, capsys, store):
    """It tells most with `--store` on one of many small files."""
    output = check_peak(benchmark, capsys, "doctor", 150, "doctor", store.projects, "--json")
    assert json.loads(output)["transcripts"] == len(store.transcripts)


@pytest.fixture(scope="module")
def indicators():
    rng = random.Random(1)
    names = ("".join(rng.choices(string.ascii_lowercase, k=12)) for _ in range(10_000))
    return [f"{name}.example" for name in names]


def test_many_indicators_in_any_case(compare, store, indicators):
    texts = [*indicators, store.planted["text"]]
    files = compare(
        "grep_files -i, 10,000 texts",
        lambda: agentspoor.grep_files(map(str.upper, texts), store.path, ignore_case=True),
        baseline=("the same with case", lambda: agentspoor.grep_files(texts, store.path)),
        target=3,
        rounds=3,
    )
    assert len(files) == 1


def test_interrupt_among_many_indicators(benchmark, store, indicators):
    program = (
        "import sys, agentspoor; texts = sys.stdin.read().split(); print(flush=True)\n"
        "while True: agentspoor.grep_files(texts, sys.argv[1], ignore_case=True)"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program, store.path], **pipes) as child:
        try:
            child.stdin.write("\n".join(indicators).encode())
            child.stdin.close()
            child.stdout.readline()
            time.sleep(0.1)
            child.send_signal(signal.SIGINT)
            # The target is one second. As with the ratios, only a gross miss fails.
            benchmark.pedantic(child.wait, (3,), rounds=1)
        finally:
            child.kill()
        assert b"KeyboardInterrupt" in child.stderr.read()


def test_first_findings_of_a_common_text(compare, tmp_path):
    shapes.long_prompt(tmp_path, 3000)
    searches = Searches(Catalog(tmp_path, {}))
    answer = compare(
        "dashboard, 10 of 3,000 findings",
        lambda: searches.answer(shapes.MARK, 10, {}, lambda: False),
        baseline=("who", lambda: list(agentspoor.who(shapes.MARK, tmp_path))),
        target=0.3,
        rounds=2,
    )
    assert len(json.loads(answer)["findings"]) == 10
