"""What the checks cost: against NumPy, and as the data grows."""

import tracemalloc
from collections.abc import Callable

import numpy as np
from ratios import ADD, at_most, best_of, finish, ratio

import ascsim


def adder(length: int, tile: int) -> Callable[[], None]:
    x, y = np.random.default_rng(0).random((2, length), np.float32)
    z, add = np.zeros_like(x), ascsim.load(ADD).add

    def launch() -> None:
        z[0] = -1  # so that the result has to be copied back
        assert all(found.severity == "advice" for found in add[40](x, y, z, length, tile).findings)

    return launch


def peak_bytes(work: Callable[[], None]) -> int:
    """Of the analysis. The simulation's own memory is the arrays and the trace."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main() -> None:
    x, y, z = np.ones((3, 1 << 24), np.float32)
    numpy = best_of(5, lambda: np.add(x, y, out=z))
    ratio("2^24 add with all checks / np.add", best_of(5, adder(1 << 24, 4096)), numpy, 20)
    # Small tiles make the trace, not the arithmetic, the cost: the larger has a million records.
    for tile in (4096, 256):
        small, large = adder(1 << 21, tile), adder(10 << 21, tile)
        ratio(
            f"tiles of {tile}: time of 10 times the data", best_of(3, large), best_of(3, small), 13
        )
        at_most(f"tiles of {tile}: memory likewise", peak_bytes(large) / peak_bytes(small), 13)
    finish()


if __name__ == "__main__":
    main()
