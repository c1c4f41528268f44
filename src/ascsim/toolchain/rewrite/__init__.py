"""Turns preprocessed Ascend C into C++.

Working after the preprocessor reaches included files and kernels that macros make. No edit adds
or removes a newline, so the line markers stay true.
"""

from collections.abc import Iterable

from ascsim.toolchain.options import Options
from ascsim.toolchain.rewrite.kernels import Kernel, find_kernels, wrap_kernel
from ascsim.toolchain.rewrite.launches import rewrite_launches
from ascsim.toolchain.rewrite.source import Source

__all__ = ["Kernel", "rewrite"]


def rewrite(
    text: str, options: Options, exports: Iterable[str] | None = None
) -> tuple[str, list[Kernel]]:
    """The C++ for `text`, and its kernels.

    With `exports`, Python gets an entry point for every kernel that is no template, and for each
    instance that is named there.
    """
    source = Source(text)
    kernels = find_kernels(source)
    for kernel in kernels:
        wrap_kernel(source, kernel, options, exports)
    rewrite_launches(source)
    return source.edited(), kernels
