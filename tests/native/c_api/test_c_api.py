"""The C API against NumPy, and against the checks and times of its C++ counterparts."""

import numpy as np
import pytest
from c_api_cases import CASES, kernels
from cube_support import both_chips, raw, whole

import ascsim
from support import A2, A5, faults, quoted, rules, source_file


def values(name, seed):
    """1 KiB of numbers whose sums and products are exact. Floats are distinct."""
    dtype = np.dtype({"half": "float16", "float": "float32"}.get(name, name.removesuffix("_t")))
    count, random = 1024 // dtype.itemsize, np.random.default_rng(seed)
    if dtype.kind == "f":
        return ((random.permutation(count) - count // 2) / 32).astype(dtype)
    return random.integers(-100, 100, count).astype(dtype)


@pytest.mark.parametrize(
    ("soc", "index"),
    [
        pytest.param(soc, index, id=f"{soc}-{index}")
        for soc, cases in CASES.items()
        for index in range(len(cases))
    ],
)
def test_a_call_agrees_with_numpy(soc, index):
    case = CASES[soc][index]
    a, b, d = values(case.source, 1), values(case.source, 2), values(case.result or case.source, 3)
    expected = np.array(case.expected(a, b, d)).astype(d.dtype)
    assert faults(kernels(soc).compute[1], index, raw(a), raw(b), raw(d)) == []
    np.testing.assert_allclose(d[: len(expected)], expected, rtol=case.rtol, err_msg=case.code)


def test_scalar_calls():
    z = np.zeros(8, np.int64)
    kernels(A5).scalars[1](z)
    assert z.tolist() == [43, 3, 3, 5, 17, 5, 3, 2]


@both_chips
def test_a_matrix_product(soc):
    a, b = whole((32, 64), np.float16), whole((16, 64), np.float16, 1)
    expected = np.maximum(a.astype(np.float32) @ b.T, 0)
    for transposes in (False, True)[: 1 + (soc == A5)]:
        c = np.zeros((16, 32) if transposes else (32, 16), np.float32)
        assert faults(kernels(soc).product[1], a, b, c, transposes) == []
        np.testing.assert_array_equal(c.T if transposes else c, expected)


@pytest.mark.parametrize(("typed", "fractals"), [(True, [1, 3]), (False, [0, 3])])
def test_typed_pointers_copy_fractals_to_l1_and_void_ones_bursts(typed, fractals):
    x, z = np.arange(1024, dtype=np.float16).reshape(4, 256), np.zeros((2, 256), np.float16)
    assert faults(kernels(A2).to_l1[1], x, z, typed) == []
    np.testing.assert_array_equal(z, x[fractals])


@pytest.mark.parametrize("constant", [True, False])
def test_bursts_are_padded_with_a_constant_or_their_first_element(constant):
    x, z = np.arange(1, 91, dtype=np.float16).reshape(3, 30), np.zeros((3, 32), np.float16)
    assert faults(kernels(A5).pitched[1], x, z, 60, 64, constant) == []
    expected = np.full_like(z, 9 if constant else x[:, :1])
    expected[:, 2:22] = x[:, :20]
    np.testing.assert_array_equal(z, expected)


@pytest.mark.parametrize(
    ("stride", "rule"), [(0, "parameter/overlapping-rows"), (72, "parameter/multiple")]
)
def test_a_gap_given_for_a_pitch_is_reported(stride, rule):
    x, z = np.zeros(90, np.float16), np.zeros(96, np.float16)
    assert set(rules(kernels(A5).pitched[1], x, z, 60, stride, True)) == {rule}


def test_loop_registers_repeat_a_copy():
    x, z = np.arange(48, dtype=np.float32), np.zeros((3, 2, 8), np.float32)
    assert faults(kernels(A5).looped[1], x, z) == []
    np.testing.assert_array_equal(z, x.reshape(2, 3, 8).transpose(1, 0, 2))


def test_scalar_atomics_need_no_threads():
    counts = np.zeros(3, np.uint32)
    assert faults(kernels(A5).tally[8], counts) == []
    assert counts.tolist() == [sum(range(8)), 255, 8 % 3]


@pytest.mark.parametrize(
    ("count", "offset", "waits", "category"),
    [
        (2048, 0, False, "race"),
        (2048, 8, True, "out-of-bounds"),
        (2040, 4, True, "misaligned"),
    ],
)
def test_a_defect_is_reported_at_its_line(count, offset, waits, category):
    x = np.ones(2048, np.float32)
    found = faults(kernels(A2).add[1], x, x.copy(), count, offset, waits)
    (finding,) = (each for each in found if each.category == category)
    assert quoted(finding.locations[0]) == "asc_add(d + offset, a, a, count);"


def test_a_kernel_takes_as_long_as_its_twin_in_cpp():
    x, program = np.ones(2048, np.float32), kernels(A2)
    ours, twin = program.add[1](x, x.copy(), 2048, 0, True), program.add_tensors[1](x, x.copy())
    for pipe in ("vec", "mte2", "mte3"):
        assert ours.pipe_us[pipe] == pytest.approx(twin.pipe_us[pipe])
        assert ours.pipe_us[pipe] > 0


def test_a_missing_call_is_named():
    with pytest.raises(ascsim.BuildError) as error:
        ascsim.load(source_file("__global__ __vector__ void k() { asc_get_status(); }"))
    (finding,) = error.value.findings
    assert (finding.category, "asc_get_status" in finding.message) == ("unsupported", True)
