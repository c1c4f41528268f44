"""The headers that users include and the library that they link, built on first use."""

import functools
import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ascsim.isa.generate import generated_headers
from ascsim.toolchain.cache import cached, digest
from ascsim.toolchain.compiler import Compiler, find_compiler
from ascsim.toolchain.diagnostics import raise_if_failed

NATIVE = Path(__file__).parents[1] / "native"

# Device arithmetic wraps and does not fuse, and kernels cast pointers freely.
SEMANTIC_FLAGS = (
    "-fwrapv",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
)
_FLAGS = ("-std=c++17", "-O3", "-fPIC", "-fvisibility=hidden", *SEMANTIC_FLAGS)
_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
# Headers that include every header of a folder, after those that are named.
_UMBRELLAS = {
    "kernel_operator.h": ("ascsim/api", "ascsim/prelude.h"),
    "c_api/asc_simd.h": ("ascsim/c_api", "ascsim/prelude.h"),
    "tiling/tiling_api.h": (
        "ascsim/tiling",
        "tiling/platform/platform_ascendc.h",
        "register/tilingdata_base.h",
    ),
}


@dataclass(frozen=True)
class Runtime:
    include: Path
    library: Path
    worker: Path

    @property
    def link_flags(self) -> tuple[str, ...]:
        return (str(self.library), "-Xlinker", "-rpath", "-Xlinker", str(self.library.parent))


def _texts(folder: Path, pattern: str) -> dict[str, str]:
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in sorted(folder.rglob(pattern))
    }


@functools.cache
def _headers() -> dict[str, str]:
    headers = _texts(NATIVE / "include", "*.h") | generated_headers()
    for umbrella, (folder, *first) in _UMBRELLAS.items():
        listed = sorted(name for name in headers if re.fullmatch(rf"{folder}/\w+\.h", name))
        includes = [f'#include "{name}"\n' for name in (*first, *listed)]
        headers[umbrella] = "#pragma once\n" + "".join(includes)
    return headers


@functools.cache
def include_folder() -> Path:
    """All headers, written and generated, in one folder."""

    def write(folder: Path) -> None:
        for name, text in _headers().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")

    return cached("include", digest(_headers()), write)


def _closure(text: str, headers: dict[str, str]) -> list[str]:
    """`text`, and every one of our headers that it includes."""
    texts, seen = [text], set()
    for source in texts:
        for name in _INCLUDE.findall(source):
            if name not in seen:
                seen.add(name)
                texts.append(headers.get(name, ""))
    return texts


def _object(compiler: Compiler, name: str, key: str) -> Path:
    def make(folder: Path) -> None:
        search = (f"-I{include_folder()}", f"-I{NATIVE / 'runtime'}")
        source, target = NATIVE / "runtime" / name, folder / "unit.o"
        raise_if_failed(
            compiler.run(*_FLAGS, *compiler.target_flags, *search, "-c", source, "-o", target)
        )

    return cached("objects", key, make) / "unit.o"


@functools.cache
def build_runtime() -> Runtime:
    compiler = find_compiler()
    headers = _headers() | _texts(NATIVE / "runtime", "*.h")
    keys = {
        name: digest(compiler.identity, _FLAGS, *_closure(text, headers))
        for name, text in _texts(NATIVE / "runtime", "*.cpp").items()
    }

    def link(folder: Path) -> None:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(functools.partial(_object, compiler), keys, keys.values()))
        library = folder / "libascsim.so"
        flags = ("-shared", "-pthread", "-ldl", "-Wl,-soname,libascsim.so")
        raise_if_failed(compiler.run(*objects, *flags, "-o", library))
        main = NATIVE / "worker" / "main.cpp"
        raise_if_failed(compiler.run(main, library, "-Wl,-rpath,$ORIGIN", "-o", folder / "worker"))

    folder = cached("runtime", digest(*keys.values()), link)
    return Runtime(include_folder(), folder / "libascsim.so", folder / "worker")
