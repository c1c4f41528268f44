"""Runs one C++ statement at a time on four tensors in UB, so that many tests share one build."""

import ml_dtypes
import numpy as np

from support import A2, A5, build, faults

BYTES = 16384  # of each tensor
CHIPS = (A2, A5)
TYPES = {
    **{
        f"{sign}int{bits}_t": np.dtype(f"{sign}int{bits}")
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    },
    "half": np.dtype("float16"),
    "float": np.dtype("float32"),
    "double": np.dtype("float64"),
    "complex64": np.dtype("complex64"),
    "bfloat16_t": np.dtype(ml_dtypes.bfloat16),
    "fp8_e4m3fn_t": np.dtype(ml_dtypes.float8_e4m3fn),
    "fp8_e5m2_t": np.dtype(ml_dtypes.float8_e5m2),
}

# A tensor is initialised as far as `given` says, and read back as far as `taken` says.
_KERNEL = """
#define D(T) t[0].ReinterpretCast<T>()
#define A(T) t[1].ReinterpretCast<T>()
#define B(T) t[2].ReinterpretCast<T>()
#define C(T) t[3].ReinterpretCast<T>()
#define BITS reinterpret_cast<uint64_t*>(p + 14)
__global__ __vector__ void run(uint8_t* image, int32_t which, int64_t* p,
                               uint32_t* given, uint32_t taken) {
    Ub ub;
    LocalTensor<uint8_t> t[4];
    for (int i = 0; i < 4; ++i) {
        t[i] = ub.Alloc<uint8_t>(%(bytes)d);
        if (given[i]) DataCopy(t[i], Gm(image + i * %(bytes)d), given[i]);
    }
    PipeBarrier<PIPE_ALL>();
    [[maybe_unused]] uint64_t& out = *reinterpret_cast<uint64_t*>(p + 13);
    switch (which) {
%(cases)s
    }
    ub.Store(image, t[0], taken);
}
"""


class Machine:
    """Statements use tensors D(T), A(T), B(T) and C(T), numbers p[i], a mask BITS and `out`."""

    def __init__(self):
        self._statements = []

    def add(self, statement):
        """Gives a function that runs the statement. All are added before the first is run."""
        self._statements.append(statement)
        return _Statement(self, len(self._statements) - 1)

    def kernel(self, soc):
        cases = "\n".join(
            f"case {i}: {{ {text}; }} break;" for i, text in enumerate(self._statements)
        )
        return build(_KERNEL % {"bytes": BYTES, "cases": cases}, soc).run[1]


class _Statement:
    def __init__(self, machine, index):
        self._machine, self._index = machine, index

    def rules(
        self, soc=A2, d=(), a=(), b=(), c=(), *, p=(), bits=(0, 0), given=(BYTES,) * 4, taken=BYTES
    ):
        self._image = np.zeros((4, BYTES), np.uint8)
        for row, array in zip(self._image, (d, a, b, c), strict=True):
            data = np.ascontiguousarray(array).ravel().view(np.uint8)
            row[: data.size] = data
        numbers = np.zeros(16, np.int64)
        numbers[: len(p)] = p
        numbers[14:].view(np.uint64)[:] = bits
        found = faults(
            self._machine.kernel(soc),
            self._image,
            self._index,
            numbers,
            np.array(given, np.uint32),
            taken,
        )
        self.out = int(numbers[13])
        return [finding.rule for finding in found]

    def __call__(self, soc, dtype, *arrays, **options):
        """All of D afterwards. There must be no finding."""
        assert self.rules(soc, *arrays, **options) == []
        return self._image[0].view(dtype)


def sample(rng, dtype, low=-100, high=100):
    """A whole tensor of random values."""
    dtype = np.dtype(dtype)
    values = rng.uniform(0 if dtype.kind == "u" else low, high, BYTES // dtype.itemsize)
    return values.astype(dtype)


def places(lanes, size, repeats, block, repeat):
    """The index of each [repeat, lane] of an operand whose elements have `size` bytes."""
    lane, each = np.arange(lanes), 32 // size
    return (np.arange(repeats)[:, None] * repeat + lane // each * block) * each + lane % each


def random_mask(rng, lanes, density=0.6):
    """Which lanes take part, and the two words that say so."""
    chosen = np.zeros(128, bool)
    chosen[:lanes] = rng.random(lanes) < density
    chosen[rng.integers(lanes)] = True
    return chosen[:lanes], np.packbits(chosen, bitorder="little").view(np.uint64)


def assert_same(actual, expected):
    expected = np.ravel(expected)
    actual = actual[: expected.size]
    if expected.dtype.kind == "V" or "float8" in expected.dtype.name:
        actual, expected = actual.astype(np.float32), expected.astype(np.float32)
    np.testing.assert_array_equal(actual, expected)
