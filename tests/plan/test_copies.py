import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

from ascsim.plan import Method, plan_copy
from support import A2, A5, build, cli, faults

# Shape, strides, options, and the methods on dav-2201 and dav-3510.
CASES = [
    ((4, 64), None, {}, "DataCopy", "DataCopy"),
    ((3, 7), None, {}, "DataCopyPad", "DataCopyPad"),
    ((3, 7), None, {"reduction": "max"}, "strided", "strided"),
    ((9, 16), (40, 1), {}, "strided", "strided"),
    ((5000, 5), (9, 1), {}, "strided", "strided"),
    ((2, 8), (600_000, 1), {}, "strided", "strided"),
    ((3, 4, 10), (100, 20, 1), {"reduction": "min"}, "strided", "NDDMA"),
    ((6, 5), (1, 6), {}, "strided", "NDDMA"),
    ((4, 9), (0, 1), {}, "DataCopyPad", "NDDMA"),
    ((2,) * 6, (700, 200, 70, 20, 7, 2), {}, "strided", "NDDMA"),
    ((2, 3, 11), (100, 13, 1), {"route": "out"}, "strided", "strided"),
    ((4100, 8), (16, 1), {"route": "out"}, "strided", "strided"),
]

KERNEL = """
__global__ __vector__ void copy{index}(float* strided, float* flat) {{
    Ub ub;
    const LocalTensor<float> local = ub.Load(flat, {count});
    const auto dst = {dst};
    const auto src = {src};
    {source}
    ub.Store(flat, local, {count});
}}
"""


def planned(case, soc):
    return plan_copy(case[0], case[1], dtype="float32", soc=soc, **case[2])


def program(soc):
    kernels = []
    for index, case in enumerate(CASES):
        plan, ends = planned(case, soc), ["local", "Gm(strided)"]
        dst, src = ends[::-1] if "route" in case[2] else ends
        count = plan.local_bytes // 4
        kernels.append(
            KERNEL.format(index=index, count=count, dst=dst, src=src, source=plan.source)
        )
    return build("".join(kernels), soc)


@pytest.mark.parametrize("soc", [A2, A5])
def test_the_printed_calls_do_what_numpy_does(soc):
    built = program(soc)
    for index, case in enumerate(CASES):
        shape, strides, options, *methods = case
        plan = planned(case, soc)
        assert plan.method == methods[soc == A5]
        strides = strides or np.array(np.empty(shape, np.uint8).strides)
        strided = np.arange(1 + np.dot(np.subtract(shape, 1), strides), dtype=np.float32)
        flat = -1 - np.arange(plan.local_bytes // 4, dtype=np.float32)
        assert faults(built[f"copy{index}"][1], strided, flat) == []
        local = as_strided(flat, shape, np.multiply(plan.local_strides, 4))
        np.testing.assert_array_equal(local, as_strided(strided, shape, np.multiply(strides, 4)))
        if reduction := options.get("reduction"):
            rows = flat.reshape(*shape[:-1], -1)
            reduce = getattr(np, reduction)
            np.testing.assert_array_equal(reduce(rows, -1), reduce(local, -1))


def test_units_differ_by_instruction_and_by_side():
    (blocks,) = plan_copy((9, 32), (80, 1)).calls
    assert blocks.parameters == {"blockCount": 9, "blockLen": 2, "srcStride": 3, "dstStride": 0}
    (ragged,) = plan_copy((9, 30), (80, 1), route="out").calls
    assert [*ragged.parameters.values()] == [9, 60, 0, 100, 0]


def test_calls_split_at_the_field_limits():
    assert [call.parameters["blockCount"] for call in plan_copy((5000, 5), (9, 1)).calls] == [
        4095,
        905,
    ]
    far = (3, 16), (2**32, 1)
    assert [plan_copy(*far, soc=soc).instructions for soc in (A2, A5)] == [3, 1]
    huge = plan_copy((3_000_001,))
    whole, tail = huge.calls
    assert whole.count * whole.loops[0].src_stride == tail.src_offset
    assert 2 * tail.src_offset + tail.parameters["blockLen"] == 6_000_002
    assert "tile it" in huge.warnings[-1]


def test_nd_to_nz():
    plan = plan_copy((2, 40, 70), (10_000, 100, 1), route="nz")
    assert plan.method is Method.ND2NZ
    assert [*plan.calls[0].parameters.values()] == [2, 40, 70, 10_000, 100, 48, 1, 48 * 80]
    wide = (16, 16), (70_000, 1)
    assert [plan_copy(*wide, route="nz", soc=soc).instructions for soc in (A2, A5)] == [16, 1]


@pytest.mark.parametrize(
    ("dtype", "reduction", "words"),
    [("fp16", "max", "pads with -inf"), ("int32", "prod", "pads with 1"), ("int64", "min", "mask")],
)
def test_padding_that_would_spoil_a_reduction(dtype, reduction, words):
    assert words in plan_copy((4, 1001), dtype=dtype, reduction=reduction).warnings[0]
    assert plan_copy((4, 1001), dtype=dtype, reduction="sum").warnings == ()
    assert plan_copy((4, 1024), dtype=dtype, reduction=reduction).warnings == ()


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (((4, 0),), {}),
        (((4, 4), (1,)), {}),
        (((4, 4), (-4, 1)), {}),
        (((4, 4), (2, 1)), {"route": "out"}),
        (((4,),), {"route": "nz"}),
        (((4096, 4096),), {"route": "nz"}),
        (((4,),), {"reduction": "mean"}),
    ],
)
def test_bad_input(arguments, options):
    with pytest.raises(ValueError, match=r"shape|strides|reduction"):
        plan_copy(*arguments, **options)


def test_the_command_prints_the_call():
    result = cli("plan", "copy", "--shape", "64,100", "--strides", "128,1", "--dtype", "fp32")
    assert "DataCopyExtParams(64, 400, 112, 0, 0)" in result.out
    assert result.report["method"] == "strided"
