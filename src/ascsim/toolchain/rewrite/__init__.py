"""Turns preprocessed Ascend C into C++.

Working after the preprocessor reaches included files and kernels that macros make. No edit adds
or removes a newline, so the line markers stay true.
"""

import re
from collections.abc import Iterable

from ascsim.chips import DAV_3510
from ascsim.toolchain.options import Options
from ascsim.toolchain.rewrite.arrays import place_arrays
from ascsim.toolchain.rewrite.functions import guard_functions
from ascsim.toolchain.rewrite.kernels import Kernel, find_kernels, wrap_kernel
from ascsim.toolchain.rewrite.launches import rewrite_launches
from ascsim.toolchain.rewrite.loops import pass_loop_indices
from ascsim.toolchain.rewrite.simt import prepare_threads
from ascsim.toolchain.rewrite.source import Source

__all__ = ["MARK_FLAG", "Kernel", "rewrite"]

# Makes the preprocessor leave a word where a qualifier such as __ubuf__ stood (prelude.h).
MARK_FLAG = "-DASCSIM_MARK(name)=__ascsim_##name"
_MARK = re.compile(r"__ascsim_\w+")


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
    rewrite_launches(source, options.only_simt)
    if options.arch is DAV_3510:
        prepare_threads(source, kernels, options.only_simt)
    guard_functions(source)
    pass_loop_indices(source)
    place_arrays(source)
    return _MARK.sub("", source.edited()), kernels
