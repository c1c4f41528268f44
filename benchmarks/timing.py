"""Timing-only runs against full ones, and what the prediction adds to a launch."""

import numpy as np
from ratios import ADD, best_of, finish, ratio

import ascsim
from ascsim.timing import predict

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


def prediction() -> None:
    x, y, z = np.ones((3, 1 << 24), np.float32)
    add = ascsim.load(ADD).add[40]
    timeline = add(x, y, z, x.size, 4096)._timeline
    assert timeline
    whole = best_of(5, lambda: add(x, y, z, x.size, 4096))
    ratio("2^24 add, prediction / launch", best_of(5, lambda: predict(timeline.trace)), whole, 0.25)


if __name__ == "__main__":
    prediction()
    timing_only()
    finish()
