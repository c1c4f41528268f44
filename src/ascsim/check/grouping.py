"""One finding per cause, however many records show it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ascsim.findings import Finding
from ascsim.launch.trace import Trace
from ascsim.rules import finding


def by_site(trace: Trace, records: NDArray[np.intp]) -> Iterator[tuple[int, int]]:
    """For each site among `records`: the position of its first one, and how many it has."""
    _, firsts, counts = np.unique(
        trace.records["site"][records], return_index=True, return_counts=True
    )
    return iter(sorted(zip(firsts.tolist(), counts.tolist(), strict=True)))


def finding_at(trace: Trace, record: int, rule: str, count: int, **facts: object) -> Finding:
    site = trace.site(record)
    return finding(rule, [site.location], count, api=site.api, core=trace.core(record), **facts)
