"""Trace -> findings. Each module holds one family of rules."""

from collections.abc import Iterator

from ascsim.check import conversions, memory, nddma, parameters, sync
from ascsim.check.races import races
from ascsim.check.replay import replay
from ascsim.check.stale import stale_loads
from ascsim.findings import Finding, merge
from ascsim.launch.trace import Trace


def _ordering(trace: Trace) -> Iterator[Finding]:
    if crowded := list(sync.oversubscription(trace)):
        yield from crowded
        return
    replayed = replay(trace)
    if len(replayed.stuck):  # whatever else is out of order may follow from this
        yield from sync.deadlocks(trace, replayed)
        return
    yield from sync.flags(trace, replayed)
    yield from sync.cross_core(trace)
    if trace.completed:
        yield from races(trace, replayed.order)
        yield from stale_loads(trace)


_CHECKS = (
    memory.alignment,
    memory.capacity,
    memory.reserve,
    nddma.cache,
    parameters.types,
    conversions.pairs,
    _ordering,
)


def check(trace: Trace) -> list[Finding]:
    return merge([*trace.faults, *(found for rules in _CHECKS for found in rules(trace))])
