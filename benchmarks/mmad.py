"""A 2048-cubed fp16 product through the basic cube API, with checks and timing on."""

from pathlib import Path

import numpy as np
from ratios import best_of, finish, ratio

import ascsim

SIDE = 2048


def main() -> None:
    a, b = np.random.default_rng(0).random((2, SIDE, SIDE), np.float32).astype(np.float16)
    wide_a, wide_b, c = a.astype(np.float32), b.astype(np.float32), np.zeros(a.shape, np.float32)
    product = ascsim.load(Path(__file__).with_suffix(".asc")).product
    ours = best_of(3, lambda: product[20](a, b, c, SIDE))
    np.testing.assert_allclose(c, wide_a @ wide_b, rtol=1e-5)
    ratio("2048^3 fp16 Mmad / NumPy fp32", ours, best_of(3, lambda: wide_a @ wide_b), 5)
    finish()


if __name__ == "__main__":
    main()
