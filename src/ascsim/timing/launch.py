"""What a launch costs before its first instruction and after its last."""

import numpy as np
from numpy.typing import NDArray

from ascsim.timing.parameters import Parameters


def dispatch_us(parameters: Parameters, blocks: NDArray[np.int64]) -> NDArray[np.float64]:
    """When each of the first blocks, by its index, reaches its cores."""
    turn = (blocks + 1.0) * parameters["launch.per_block_us"]
    return turn.clip(min=parameters["launch.first_us"])


def launch_us(parameters: Parameters, blocks: int, room: int | None = None) -> float:
    """The Task Duration of an empty kernel. `room` blocks run at once: one per vector core."""
    room = room or parameters.chip.vector_cores
    first = np.arange(min(blocks, room))
    restarts = (blocks - 1 - first) // room
    ends = dispatch_us(parameters, first) + restarts * parameters["launch.restart_us"]
    return float(ends.max()) + parameters["launch.startup_us"] + parameters["launch.completion_us"]
