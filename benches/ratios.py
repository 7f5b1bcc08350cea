"""Times work in turn with its baseline, and judges only the ratio between them."""

import statistics
import time
from dataclasses import dataclass

# On a small store start-up counts for more, and CI machines are noisy. A ratio this many times
# its target is a fault in the code rather than either of those.
GROSS = 3.0
MARGIN = 1.5
# Work that computes, against a baseline that mostly copies, differs this much between processors.
PROCESSORS = 1.5


@dataclass(frozen=True)
class Usual:
    """A ratio as it was measured on the generated store."""

    value: float
    computes: bool = False

    @property
    def limit(self):
        return self.value * MARGIN * (PROCESSORS if self.computes else 1)


@dataclass(frozen=True)
class Ratio:
    name: str
    seconds: float
    baseline: str
    baseline_seconds: float
    target: float | None

    @property
    def value(self):
        return self.seconds / self.baseline_seconds

    def guard(self, limit, again):
        """`again` measures once more, since a busy moment seldom lasts but a slow change does."""
        if self.value > limit and (second := again()) > limit:
            raise AssertionError(
                f"{self.name}: {self.value:.2f} and then {second:.2f} x {self.baseline}, "
                f"over its limit of {limit:.2f}"
            )


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(benchmark, name, work, baseline, run_baseline, target, rounds, prepare=lambda: None):
    """Alternates the two, so that a busy moment slows both. Returns the ratio and work's result.

    `prepare` runs before each, and is not timed.
    """
    theirs, ours = [], []
    results = [work()]
    run_baseline()

    def baseline_turn():
        prepare()
        theirs.append(seconds(run_baseline))
        prepare()

    def timed():
        ours.append(seconds(lambda: results.__setitem__(0, work())))

    benchmark.pedantic(timed, setup=baseline_turn, rounds=rounds)
    ratio = Ratio(name, statistics.median(ours), baseline, statistics.median(theirs), target)
    benchmark.extra_info.update(
        baseline=baseline, baseline_seconds=ratio.baseline_seconds, ratio=ratio.value, target=target
    )
    return ratio, results[0]


def quotient(work, run_baseline, rounds, prepare=lambda: None):
    """The same ratio, without a record of it."""
    turns = [
        [(prepare(), seconds(each))[1] for each in (work, run_baseline)] for _ in range(rounds)
    ]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    return ours / theirs


def table(ratios):
    yield f"{'work':44} {'ms':>8} {'baseline':26} {'ms':>8} {'ratio':>7} {'target':>7}"
    for each in ratios:
        target = "" if each.target is None else f"{each.target:.2f}"
        over = "  over" if each.target is not None and each.value > each.target else ""
        yield (
            f"{each.name:44} {each.seconds * 1000:8.1f} {each.baseline:26} "
            f"{each.baseline_seconds * 1000:8.1f} {each.value:7.2f} {target:>7}{over}"
        )
