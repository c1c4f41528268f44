import pytest

from support import cli


def test_shapes_give_fields_a_picture_source_and_a_cost():
    result = cli("nddma", "--shape", "2,8", "--pad", "1,1,3,5", "--api", "c", "--model", "1d")
    assert result.status == 0
    assert result.report["descriptor"]["dst_stride"] == [1, 16]
    assert result.report["fallback_reason"] == "no_registered_model"
    assert "16 |  p  p  p  0  1  2  3  4  5  6  7  p  p  p  p  p" in result.out
    assert "asc_set_ndim_loop1_stride(16, 8);" in result.out


def test_names_give_an_expression():
    result = cli("nddma", "--size", "n", "--block-dim", "cores", "--model", "1d")
    assert "cores <= 2" in result.report["cycles"]


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--size", "8,0"], 1, "size[1] is 0, outside 1 to 1048575"),
        (["--size", "8", "--shape", "8"], 2, "either --size"),
        (["--size", "8", "--soc", "910B4"], 2, "only dav-3510"),
    ],
)
def test_errors_are_printed_and_written(words, status, message):
    result = cli("nddma", *words)
    assert result.status == status
    assert message in result.err
    assert message in result.report["error"]
