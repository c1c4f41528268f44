"""Instructions and types that the architecture lacks, from the instruction table."""

from collections.abc import Iterator

import numpy as np

from ascsim.check.grouping import finding_at
from ascsim.findings import Finding
from ascsim.isa.records import DType
from ascsim.launch.trace import Trace


def types(trace: Trace) -> Iterator[Finding]:
    arch, records = trace.chip.arch, trace.records
    uses = records["site"].astype(np.int64) * len(DType) + records["dtype"]
    counts = np.bincount(uses)
    for use in np.flatnonzero(counts).tolist():
        row, dtype = trace.instructions[use // len(DType)], DType(use % len(DType))
        if row is None or dtype in (allowed := row.types(arch.number)):
            continue
        yield finding_at(
            trace,
            int(np.argmax(uses == use)),
            "parameter/type" if allowed else "unsupported/architecture",
            counts[use],
            arch=arch.name,
            instruction=row.name,
            dtype=dtype.name,
            types=", ".join(each.name for each in sorted(allowed)),
        )
