"""When each record of a trace is predicted to run."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ascsim.isa.records import PIPES, Pipe
from ascsim.launch.trace import Trace

# As the vendor's profiler calls them.
PIPE_NAMES = {
    Pipe.S: "scalar",
    Pipe.V: "vec",
    Pipe.MTE1: "mte1",
    Pipe.MTE2: "mte2",
    Pipe.MTE3: "mte3",
    Pipe.M: "mac",
    Pipe.FIX: "fixpipe",
}


@dataclass(eq=False)
class Timeline:
    """All times are microseconds from the start of the task."""

    trace: Trace
    start: NDArray[np.float64]  # of each record, on its pipe
    end: NDArray[np.float64]
    busy: NDArray[np.float64]  # [core, pipe]
    task_us: float

    @functools.cached_property
    def pipe_us(self) -> dict[str, float]:
        """Each pipe's mean busy time, over the cores of the kind that it keeps busiest."""
        is_cube = np.array([core.is_cube for core in self.trace.cores], dtype=bool)
        kinds = [self.busy[cores].mean(axis=0) for cores in (is_cube, ~is_cube) if cores.any()]
        means = np.max([np.zeros(PIPES), *kinds], axis=0)
        return {name: float(means[pipe]) for pipe, name in PIPE_NAMES.items()}

    @property
    def bound_by(self) -> str:
        return max(self.pipe_us, key=self.pipe_us.__getitem__)
