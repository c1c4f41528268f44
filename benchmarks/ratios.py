"""Every target is a ratio to something measured in the same run, so it holds on any machine."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

ADD = Path(__file__).parents[1] / "examples" / "add.asc"
_missed: list[str] = []


def best_of(runs: int, work: Callable[[], object]) -> float:
    """The shortest time in seconds, after one run that warms the caches."""
    work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def _judge(met: bool, name: str, figures: str) -> None:
    print(f"{'ok' if met else 'MISSED':7}{name}: {figures}")
    if not met:
        _missed.append(name)


def at_most(name: str, value: float, limit: float, detail: str = "") -> None:
    _judge(value <= limit, name, f"{value:.2f}, at most {limit:g}  {detail}")


def at_least(name: str, value: float, limit: float) -> None:
    _judge(value >= limit, name, f"{value:.2f}, at least {limit:g}")


def ratio(name: str, ours: float, baseline: float, limit: float) -> None:
    at_most(name, ours / baseline, limit, f"({ours * 1e3:.1f} ms / {baseline * 1e3:.1f} ms)")


def finish() -> None:
    sys.exit(bool(_missed))
