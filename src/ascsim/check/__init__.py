"""Trace -> findings. Each module holds one family of rules."""

from ascsim.check import memory, parameters, sync
from ascsim.findings import Finding, merge
from ascsim.launch.trace import Trace

_CHECKS = (memory.alignment, memory.capacity, parameters.types, sync.deadlocks)


def check(trace: Trace) -> list[Finding]:
    return merge([*trace.faults, *(found for rules in _CHECKS for found in rules(trace))])
