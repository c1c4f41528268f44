"""Replays a trace on in-order pipes that wait for each other's flags and share GM bandwidth."""

import numpy as np
from numpy.typing import NDArray

from ascsim.accelerate import Loop
from ascsim.chips import Memory
from ascsim.isa.records import PIPES, Kind, Pipe
from ascsim.launch.trace import Trace
from ascsim.timing.timeline import Timeline

_LAUNCH_US, _LAUNCH_US_PER_CORE = 1.0, 0.07
_CALL_CYCLES, _SCALAR_ACCESS_CYCLES, _COPY_CYCLES, _VECTOR_CYCLES = 10, 11, 200, 20
_RELEASE, _ACQUIRE, _ALL = int(Kind.RELEASE), int(Kind.ACQUIRE), int(Pipe.ALL)


@Loop
def _replay(
    records: NDArray[np.int64], issue: NDArray[np.float64], cost: NDArray[np.float64], cores: int
) -> NDArray[np.float64]:
    free = np.zeros((cores, PIPES))
    released, ends = np.zeros(len(records) + 1), np.zeros(len(records))
    for index in range(len(records)):
        kind, core, pipe, token = records[index]
        free[core, 0] += issue[index]
        if pipe == _ALL:
            free[core, :] = ends[index] = free[core].max()
            continue
        time = max(free[core, pipe], free[core, 0])
        if kind == _RELEASE:
            released[token] = max(released[token], time)
        elif kind == _ACQUIRE:
            time = max(time, released[token])
        free[core, pipe] = ends[index] = time + cost[index]
    return ends


def _costs(trace: Trace) -> NDArray[np.float64]:
    records, accesses, chip = trace.records, trace.accesses, trace.chip
    sizes = accesses["run"] * accesses["extent"].prod(axis=1) * (accesses["memory"] == Memory.GM)
    moved = np.bincount(trace.owners, sizes, len(records))
    rate = min(chip.l2_rate, chip.l2_rate * chip.cube_cores / len(trace.cores))
    work = records["work"].astype(np.float64)
    cycles = np.select(
        [records["kind"] != Kind.WORK, records["pipe"] == Pipe.S, moved > 0],
        [0, work * _SCALAR_ACCESS_CYCLES, _COPY_CYCLES + moved / rate],
        _VECTOR_CYCLES + work,
    )
    return np.asarray(cycles / chip.mhz, np.float64)


def predict(trace: Trace) -> Timeline:
    records, cores = trace.records, len(trace.cores)
    cost, issue = _costs(trace), records["calls"] * (_CALL_CYCLES / trace.chip.mhz)
    columns = np.stack([records[name] for name in ("kind", "core", "pipe", "work")], axis=1)
    end = _replay.sized(len(records))(columns.astype(np.int64), issue, cost, cores)
    end += _LAUNCH_US + _LAUNCH_US_PER_CORE * cores
    busy = np.zeros((cores, PIPES))
    np.add.at(busy, (records["core"], records["pipe"] % PIPES), cost)
    busy[:, Pipe.S] += np.bincount(records["core"], issue, cores)
    return Timeline(trace, end - cost, end, busy, float(end.max()))
