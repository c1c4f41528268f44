"""Timing-only runs against full ones."""

import numpy as np
from ratios import best_of, finish, ratio

import ascsim

SIDE = 8192


def timing_only() -> None:
    a, b = np.ones((2, SIDE, SIDE), np.float16)
    times = set()

    def product(skipping: bool) -> float:
        return best_of(
            1, lambda: times.add(ascsim.ops.matmul(a, b, timing_only=skipping)[1].task_us)
        )

    ratio("8192^3 matmul, timing-only / full", product(True), product(False), 1 / 5)
    assert len(times) == 1


if __name__ == "__main__":
    timing_only()
    finish()
