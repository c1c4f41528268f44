"""Waits that can never end."""

from collections.abc import Iterator

import numpy as np

from ascsim.check.grouping import by_site, finding_at
from ascsim.findings import Finding
from ascsim.isa.records import Kind, Pipe
from ascsim.launch.trace import Trace


def deadlocks(trace: Trace) -> Iterator[Finding]:
    if not trace.completed:
        return
    records = trace.records
    waits = trace.where("WaitFlag")
    released = records["work"][records["kind"] == Kind.RELEASE]
    stuck = waits[~np.isin(records["work"][waits], released)]
    for position, count in by_site(trace, stuck):
        source, target, event, _ = records["args"][stuck[position]]
        reason = f"nothing sets {Pipe(source).name}_{Pipe(target).name} with id {event}"
        yield finding_at(trace, stuck[position], "deadlock/flag", count, reason=reason)
