"""A folder that stands in for a CANN installation, and the environment that points at it."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from ascsim.toolchain.cache import cached, digest
from ascsim.toolchain.runtime import build_runtime

_CMAKE = Path(__file__).with_name("cmake")
# Projects link these by name. Each is a linker script that brings in our one library.
_LIBRARIES = (
    "acl_rt",
    "ascendalog",
    "ascendcl",
    "graph_base",
    "nnopbase",
    "platform",
    "register",
    "runtime",
    "tiling_api",
    "unified_dlog",
)


def cann_home() -> Path:
    runtime = build_runtime()
    package = shlex.quote(str(Path(__file__).parents[2]))
    driver = (
        f'#!/bin/sh\nPYTHONPATH={package}"${{PYTHONPATH:+:$PYTHONPATH}}" '
        f'exec {shlex.quote(sys.executable)} -P -m ascsim.toolchain.bisheng "$@"\n'
    )

    def make(home: Path) -> None:
        shutil.copytree(_CMAKE, home / "lib64" / "cmake" / "ASC")
        (home / "include").symlink_to(runtime.include)
        (home / "bin").mkdir()
        (home / "bin" / "bisheng").write_text(driver)
        (home / "bin" / "bisheng").chmod(0o755)
        for name in _LIBRARIES:
            (home / "lib64" / f"lib{name}.so").write_text(f'INPUT("{runtime.library}")\n')

    scripts = [path.read_bytes() for path in sorted(_CMAKE.iterdir())]
    return cached("cann", digest(runtime, driver, _LIBRARIES, *scripts), make)


def cann_environment() -> dict[str, str]:
    """The variables that the vendor's set_env.sh would set."""
    home = cann_home()
    paths = {
        "PATH": home / "bin",
        "CMAKE_PREFIX_PATH": home / "lib64" / "cmake",
        "LIBRARY_PATH": home / "lib64",
        "LD_LIBRARY_PATH": build_runtime().library.parent,
    }
    return {"ASCEND_HOME_PATH": str(home), "ASCEND_TOOLKIT_HOME": str(home)} | {
        name: os.pathsep.join(filter(None, (str(path), os.environ.get(name))))
        for name, path in paths.items()
    }
