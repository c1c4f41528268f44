"""Stands in for the vendor's compiler driver: `python -m ascsim.toolchain.bisheng ARGUMENTS`."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ascsim.chips import find_chip
from ascsim.findings import BuildError
from ascsim.toolchain.build import compile_text, preprocess
from ascsim.toolchain.compiler import find_compiler
from ascsim.toolchain.diagnostics import raise_if_failed
from ascsim.toolchain.options import Options
from ascsim.toolchain.runtime import build_runtime

_SOURCES = (".asc", ".cce", ".cpp", ".cc", ".cxx", ".c")
_TAKES_VALUE = {"-o", "-x", "-D", "-U", "-I", "-L", "-l", "-MF", "-MT", "-isystem", "-include"}
_FOR_LINKER = ("-l", "-L", "-Wl,", "-shared", "-rdynamic", "-static")
# Vectorised loops need -O2, and our stand-ins for vendor types raise warnings of their own.
_IGNORED = ("-x", "-O", "-Werror", "-mllvm")


@dataclass
class _Command:
    sources: list[Path] = field(default_factory=list)
    compile_flags: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)
    output: Path | None = None
    compile_only: bool = False


def _words(arguments: list[str]) -> Iterator[str]:
    """The arguments with response files read, and each option joined to its value."""
    remaining = iter(arguments)
    for word in remaining:
        if word.startswith("@"):
            yield from _words(shlex.split(Path(word[1:]).read_text()))
        elif word in _TAKES_VALUE or word == "-mllvm":
            yield word + next(remaining, "")
        elif word in ("--npu-arch", "--npu-soc"):
            yield f"{word}={next(remaining, '')}"
        else:
            yield word


def _parse(arguments: list[str]) -> _Command:
    command = _Command()
    for word in _words(arguments):
        if word == "-c":
            command.compile_only = True
        elif word.startswith("-o"):
            command.output = Path(word[2:])
        elif not word.startswith("-") and word.endswith(_SOURCES):
            command.sources.append(Path(word))
        elif not word.startswith("-") or word.startswith(_FOR_LINKER):
            command.link_flags.append(word)
        elif not word.startswith(_IGNORED):
            command.compile_flags.append(word)
    return command


def _build(command: _Command) -> None:
    chosen = Options(find_chip(os.environ.get("ASCSIM_SOC") or None).arch)
    extra = json.loads(os.environ.get("ASCSIM_FLAGS", "[]"))
    options = chosen.with_flags([*command.compile_flags, *extra])
    units = [compile_text(preprocess(source, options), options) for source in command.sources]
    if command.compile_only:
        for source, unit in zip(command.sources, units, strict=True):
            shutil.copyfile(unit.object, command.output or source.with_suffix(".o").name)
        return
    raise_if_failed(
        find_compiler().run(
            *(unit.object for unit in units),
            *command.link_flags,
            *build_runtime().link_flags,
            *("-pthread", "-ldl", "-o", command.output or "a.out"),
        )
    )


def main(arguments: list[str]) -> int:
    if "--version" in arguments:
        print("bisheng, as simulated by ascsim")
        return 0
    try:
        _build(_parse(arguments))
    except BuildError as error:
        print(error, file=sys.stderr)
        if session := os.environ.get("ASCSIM_SESSION"):
            found = [finding.to_json() for finding in error.findings]
            Path(session, f"{os.getpid()}.build").write_text(json.dumps(found))
        return 1
    except (OSError, ValueError) as error:
        print(f"bisheng: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
