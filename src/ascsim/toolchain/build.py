"""Preprocess, rewrite, compile and link, with every product cached by its content."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ascsim.findings import BuildError
from ascsim.rules import finding
from ascsim.toolchain.cache import cached, digest
from ascsim.toolchain.compiler import find_compiler
from ascsim.toolchain.diagnostics import raise_if_failed
from ascsim.toolchain.encoding import named, without_false_splices
from ascsim.toolchain.headers import include_folder
from ascsim.toolchain.options import Options
from ascsim.toolchain.rewrite import MARK_FLAG, Kernel, rewrite
from ascsim.toolchain.rewrite.source import users_code_has, users_files
from ascsim.toolchain.runtime import SEMANTIC_FLAGS, build_runtime

_CCE_AICORE = {2201: 220, 3510: 310}
_FLAGS = ("-std=c++17", "-O2", "-g1", "-fPIC", "-w", "-Wno-narrowing", *SEMANTIC_FLAGS)
_GCC_FLAGS = ("-fvect-cost-model=dynamic", "-fpermissive", "-ftrack-macro-expansion=0")
_GCC_HOOK_FLAGS = ("--param=tsan-instrument-func-entry-exit=0",)
_CLANG_HOOK_FLAGS = ("-fno-sanitize-thread-func-entry-exit",)
# Threads have nothing but pointers. A spin-wait through one must be seen, or it would never let the
# other cores run.
_NEEDS_HOOKS = (r"volatile\b[\w\s:]*\*", r"threadIdx\s*\.", "__ascsim_simt_vf")
_PREPROCESSOR_ONLY = ("-D", "-U", "-I", "-M", "-i")


@dataclass(frozen=True)
class Unit:
    """One compiled source file."""

    object: Path
    kernels: list[Kernel]


def _flags(options: Options) -> list[str]:
    compiler = find_compiler()
    own = () if compiler.is_clang else _GCC_FLAGS
    return [*_FLAGS, *own, *compiler.target_flags, *options.flags]


def _preprocess(source: Path, options: Options, *search: str) -> str:
    arch = options.arch.number
    result = find_compiler().run(
        f"-D__NPU_ARCH__={arch}",
        MARK_FLAG,
        f"-D__CCE_AICORE__={_CCE_AICORE[arch]}",
        *["-DASCSIM_ONLY_SIMT"] * options.only_simt,
        *search,
        *_flags(options),
        f"-I{include_folder()}",
        *("-include", include_folder() / "ascsim" / "prelude.h"),
        *("-E", "-x", "c++", source),
    )
    raise_if_failed(result)
    return os.fsdecode(result.stdout)


def preprocess(source: Path, options: Options) -> str:
    try:
        source.open("rb").close()
    except OSError as error:
        text = f"cannot read {source}: {error.strerror}"
        raise BuildError([finding("build/start", text=text)]) from None
    text = _preprocess(source, options)
    files = [Path(name) for name in users_files(text) if Path(name).is_file()]
    mended = {path: data for path in files if (data := without_false_splices(path))}
    if not mended:
        return text
    with tempfile.TemporaryDirectory(prefix="ascsim-") as folder:
        # Again, on copies of the user's files that lie as the originals do.
        def copy_of(path: Path) -> Path:
            return Path(folder, *path.resolve().parts[1:])

        for path in files:
            copy_of(path).parent.mkdir(parents=True, exist_ok=True)
            copy_of(path).write_bytes(mended.get(path) or named(path, path.read_bytes()))
        folders = [Path(flag[2:]) for flag in options.flags if flag.startswith("-I")]
        search = [f"-I{copy_of(each)}" for each in folders] + [f"-iquote{source.parent}"]
        return _preprocess(copy_of(source), options, *search)


def compile_text(text: str, options: Options, exports: Iterable[str] | None = None) -> Unit:
    """Compiles preprocessed source. `exports` is as for `rewrite`."""
    compiler = find_compiler()
    code, kernels = rewrite(text, options, exports)
    flags = [flag for flag in _flags(options) if not flag.startswith(_PREPROCESSOR_ONLY)]
    if options.check_pointers or options.only_simt or users_code_has(text, _NEEDS_HOOKS):
        flags += ["-fsanitize=thread", "-fno-plt"]  # for its hooks alone: runtime/core/pointers.cpp
        flags += _CLANG_HOOK_FLAGS if compiler.is_clang else _GCC_HOOK_FLAGS

    def make(folder: Path) -> None:
        unit = folder / "unit.ii"
        unit.write_bytes(os.fsencode(code))
        raise_if_failed(compiler.run(*flags, "-c", unit, "-o", folder / "unit.o"))
        unit.unlink()

    return Unit(cached("units", digest(compiler.identity, flags, code), make) / "unit.o", kernels)


def link(units: Sequence[Unit], *flags: str) -> Path:
    """Links a program, or with `-shared` a library."""
    objects, runtime = [unit.object for unit in units], build_runtime()

    def make(folder: Path) -> None:
        arguments = (*map(str, objects), *flags, *runtime.link_flags, "-pthread", "-ldl")
        raise_if_failed(find_compiler().run(*arguments, "-o", folder / "program"))

    return cached("programs", digest(*objects, *flags, runtime.library), make) / "program"


def build_program(sources: Iterable[Path], options: Options) -> Path:
    return link([compile_text(preprocess(source, options), options) for source in sources])
