import pytest

from support import A2, A5, ROOT, cli

PAIRS = [*sorted((ROOT / "examples/copies").glob("*.asc")), ROOT / "examples/rms_norm.asc"]


@pytest.mark.parametrize("soc", [A2, pytest.param(A5, marks=pytest.mark.slow)])
@pytest.mark.parametrize("source", PAIRS, ids=lambda path: path.stem)
def test_the_optimised_twin_is_right_and_faster(source, soc):
    result = cli("run", source, "--soc", soc)
    assert (result.status, result.faults) == (0, []), result.out + result.err
    *naive, optimised = (launch["task_us"] for launch in result.report["launches"])
    print(source.stem, soc, f"{sum(naive):.1f} {optimised:.1f}")
    assert optimised < sum(naive)
