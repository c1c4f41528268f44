"""What a thread's checked access costs, and what a wait does. Neither has a target."""

from pathlib import Path

import numpy as np
from ratios import best_of

import ascsim


def main() -> None:
    program = ascsim.load(Path(__file__).with_suffix(".asc"), soc="dav-3510")
    x, y, z = np.ones((3, 1 << 24), np.float32)
    numpy = best_of(5, lambda: np.add(x, y, out=z))
    ours = best_of(3, lambda: program.add[64, 1024](x, y, z, x.size))
    print(f"{'':7}2^24 add by threads, with all checks / np.add: {ours / numpy:.0f}")
    print(f"{'':7}an access: {ours / (3 * x.size) * 1e9:.1f} ns")
    rounds = 4096
    waits = best_of(3, lambda: program.meet[1, 1024](z[:1024], rounds))
    print(f"{'':7}a thread's wait: {waits / (2 * rounds * 1024) * 1e9:.1f} ns")


if __name__ == "__main__":
    main()
