import resource

import numpy as np
import pytest

import ascsim
from support import A2, A5, ROOT

ADD = ROOT / "examples/add.asc"
X, HALVES = np.ones(4096, np.float32), np.ones((16, 16), np.float16)
ARGS = {"x": X, "y": X, "z": np.zeros_like(X), "length": X.size, "block_dim": 1}


def tune(params=None, **options):
    given = {"kernel": "add", "args": ARGS, "expect": {"z": X + X}, **options}
    return ascsim.tune(ADD, params or {"tile": [64]}, **given)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("flags", lambda: ascsim.load(ADD, flags=[1])),
        ("include_dirs", lambda: ascsim.load(ADD, include_dirs=3)),
        ("timing_only", lambda: ascsim.load(ADD, timing_only="no")),
        ("soc", lambda: ascsim.load(ADD, soc=A2, flags="-DA --npu-arch=dav-3510")),
        ("not a template", lambda: ascsim.load(ADD)["add<int>"]),
        ("struct", lambda: ascsim.load(ADD).pack("NoSuchStruct", {})),
        ("tile", lambda: ascsim.ops.add(X, X, tile="8")),
        ("out_dtype", lambda: ascsim.ops.matmul(HALVES, HALVES, out_dtype="flaot")),
        ("indices", lambda: ascsim.ops.gather(X, [[1], [1, 2]])),
        ("shape", lambda: ascsim.plan.plan_copy(4)),
        ("params", lambda: tune([64])),
        ("where", lambda: tune(where="tile > 1")),
        ("executor", lambda: tune(executor=4)),
        ("timeout", lambda: tune(timeout=-1)),
        ("expect", lambda: ascsim.tune(ADD, {"TILE": [64]}, expect="(")),
    ],
)
def test_the_error_names_the_argument(name, call):
    with pytest.raises((TypeError, ValueError), match=name):
        call()


def test_a_dtype_as_a_macro_no_timeout_and_silenced_advice():
    def advice(**options):
        program = ascsim.load(ADD, defines={"ELEM": np.float32}, timeout=float("inf"), **options)
        return program.add[1](X, X, np.zeros_like(X), X.size, 64).findings

    assert advice()
    assert advice(ignore="performance") == []


def test_a_full_disk_leaves_the_earlier_profile_whole(tmp_path):
    launch = ascsim.load(ADD).add[1](X, X, np.zeros_like(X), X.size, 64)
    launch.save_profile(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(OSError, match=tmp_path.name):
            launch.save_profile(tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_tuner_reports_the_chip_that_the_flags_choose():
    assert tune(flags=["--npu-arch=dav-3510"]).soc == A5


def test_a_state_file_survives_an_editor(tmp_path):
    state, params = tmp_path / "state.jsonl", {"tile": [64, 128]}
    first = tune(params, state=state, jobs=1)
    header, kept, _ = state.read_text().splitlines()
    kept = kept.replace('"tile": 64', '"tile": 64.0')
    damaged = '{"params": {"tile": 128}, "task_us": null, "rejected": null}'
    state.write_text("\r\n".join([header, kept, "{}", damaged, ""]), encoding="utf-8-sig")
    assert repr(tune(params, state=state).trials) == repr(first.trials)
    state.write_text(header.replace('"version": 1', '"version": 2'))
    with pytest.raises(ValueError, match="has version 2"):
        tune(params, state=state)
