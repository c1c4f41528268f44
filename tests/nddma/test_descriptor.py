import numpy as np
import pytest

from ascsim.nddma import Descriptor, Layout, draw, split, to_cpp

X = np.arange(4 * 6 * 8, dtype=np.float32).reshape(4, 6, 8)


def test_the_manuals_padding_example():
    copy = Descriptor((8, 2), (1, 8), (1, 16), left_pad=(3, 1), right_pad=(5, 1))
    expected = np.zeros((4, 16), int)
    expected[1:3, 3:11] = np.arange(1, 17).reshape(2, 8)
    np.testing.assert_array_equal(copy.apply(np.arange(1, 17)), expected.ravel())


@pytest.mark.parametrize(
    "view", [X, X.T, X[1:, ::2, 3:7], X[2, :, None], np.broadcast_to(X[0, 1], (3, 8)), X[1, 2, 3:4]]
)
def test_a_view_gives_the_copy_that_packs_it(view):
    source = X.ravel()[int(view.flat[0]) :]
    np.testing.assert_array_equal(Descriptor.from_view(view).apply(source), view.ravel())
    edged = Descriptor.from_view(view, pad=(1, 2), nearest=True)
    np.testing.assert_array_equal(edged.apply(source), np.pad(view, (1, 2), "edge").ravel())


def test_shapes_are_transposed_then_broadcast_or_cut():
    copy = Descriptor.from_shapes((6, 1, 8), (2, 5, 3, 6), axes=(2, 1, 0))
    expected = np.broadcast_to(X[0].reshape(6, 1, 8).T[:5], (2, 5, 3, 6))
    np.testing.assert_array_equal(copy.apply(X), expected.ravel())


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: Descriptor((4, 0), (1, 4), (1, 4)), r"size\[1\] is 0, outside 1 to 1048575"),
        (lambda: Descriptor((1,), (2**40,), (1,)), r"src_stride\[0\] is 1099511627776, outside"),
        (lambda: Descriptor((4,), (1,), (1,), (256,)), r"left_pad\[0\] is 256, outside 0 to 255"),
        (lambda: Descriptor((4, 4), (1,), (1, 4)), "src_stride has 1 entries, and size has 2"),
        (lambda: Descriptor.from_shapes((2,) * 6), "size has 6 dimensions, outside 1 to 5"),
        (lambda: Descriptor((8, 2), (1, 8), (1, 8), (1, 0)), r"dst_stride\[1\] is 8, below the 9"),
        (lambda: Descriptor((2,), (2**39,), (1,)).validate("float"), "src_stride .* above"),
        (lambda: Descriptor((2,), (1,), (1,), nearest=True).validate("int64"), "nearest is True"),
        (lambda: Descriptor((2,), (1,), (1,), pad_value=1).validate("double"), "pad_value is 1"),
        (lambda: Descriptor((2.5,), (1,), (1,)), r"size\[0\] is 2.5"),
        (lambda: Descriptor.from_view(X[::-1]), "view has the strides"),
        (lambda: Descriptor.from_shapes((4, 4), (4, 5)), r"target\[1\] is 5, above the source's 4"),
        (lambda: Descriptor.from_view(X).apply(X[0]), "source has 48 elements, and needs 192"),
        (lambda: to_cpp(Descriptor.from_view(X, pad=1, pad_value=300), "int8"), "pad_value is 300"),
        (lambda: to_cpp(Descriptor.from_view(X), "int64", "c"), "dtype is int64_t"),
        (lambda: split(Layout.from_shapes((4,) * 6, (3,) * 6), "half"), r"dst_stride\[0\] is 1"),
    ],
)
def test_errors_name_the_field_its_value_and_its_limit(action, message):
    with pytest.raises((TypeError, ValueError), match=message):
        action()


def test_the_picture_shows_sources_padding_and_gaps():
    assert draw(Descriptor((2, 2), (5, 1), (1, 4), (1, 0))).splitlines() == [
        "0 | p 0 5 .",
        "4 | p 1 6 .",
    ]
    assert draw(Descriptor((100,), (1,), (1,)), columns=6) == "0 |  0  1  2  ~ 98 99"


@pytest.mark.parametrize(
    ("layout", "calls"),
    [
        (Layout.from_shapes((4, 6)), 1),
        (Layout.from_shapes((2,) * 7), 1),
        (Layout.from_shapes((2, 3, 4, 5, 3, 3, 8), axes=(5, 4, 3, 2, 1, 0, 6)), 6),
        (Layout.from_shapes((3,) * 5 + (9,), (2,) * 5 + (6,), pad=[(0, 0)] * 5 + [(1, 1)]), 2),
        (Layout((2**21 + 5,), (1,), (1,)), 3),
        (Layout((2**21,), (1,), (1,), (3,), (2,), nearest=True), 3),
        (Layout((8, 2), (1, 8), (1, 2**20)), 2),
    ],
)
def test_split_copies_do_the_same_from_aligned_starts(layout, calls):
    source = np.arange(1, layout.src_length + 1, dtype=np.float32)
    result, nests = np.zeros(layout.dst_length, np.float32), split(layout, "float32")
    for nest in nests:
        piece = nest.copy
        for src, dst in nest.offsets():
            assert dst % 8 == 0
            result[dst : dst + piece.dst_length] += piece.apply(source[src:])
    np.testing.assert_array_equal(result, layout.apply(source))
    assert sum(nest.calls for nest in nests) == calls
