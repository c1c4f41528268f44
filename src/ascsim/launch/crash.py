"""Explains a process that a signal ended, at the user's line."""

import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ascsim.findings import Finding, Location
from ascsim.launch.log import Death
from ascsim.rules import finding
from ascsim.toolchain.diagnostics import is_users

_POINTERS = "Check raw pointers and array indices: only API calls are checked before they execute."
_ADVICE = {
    signal.SIGSEGV: _POINTERS,
    signal.SIGBUS: _POINTERS,
    signal.SIGFPE: "Look for an integer division by zero.",
    signal.SIGABRT: "Look for a failed assertion or an uncaught exception in its output.",
    signal.SIGILL: "Look for a function that ends without returning its value.",
    signal.SIGKILL: "The machine may have run out of memory.",
}


def _rows(dwarf: Any) -> Iterator[tuple[Any, str]]:
    for unit in dwarf.iter_CUs():
        program = dwarf.line_program_for_CU(unit)
        first = 0 if program["version"] >= 5 else 1
        folders = [b""] * first + list(program["include_directory"])
        files = [
            str(
                Path(
                    folders[entry.dir_index].decode() if entry.dir_index else "",
                    entry.name.decode(),
                )
            )
            for entry in program["file_entry"]
        ]
        for entry in program.get_entries():
            if entry.state:
                yield entry.state, files[entry.state.file - first]


def _line_at(module: str, address: int) -> Location | None:
    """The user's line at an address, or the last one before it if that is inlined library code."""
    from elftools.elf.elffile import ELFFile

    with Path(module).open("rb") as stream:
        elf = ELFFile(stream)
        if not elf.get_section_by_name(".debug_line"):
            return None
        found, previous = None, None
        for row, file in _rows(elf.get_dwarf_info()):
            if previous is not None and previous <= address < row.address:
                return found
            if row.end_sequence:
                found = previous = None
                continue
            previous = row.address
            if row.line and is_users(file):
                found = Location(file, row.line)
    return None


def _locate(death: Death | None) -> list[Location]:
    if death is None:
        return []
    for module, address in death.frames:
        try:
            if location := _line_at(module, address):
                return [location]
        except (OSError, UnicodeDecodeError):
            continue
    return [death.last_call]


def crashed(number: int, death: Death | None) -> Finding:
    has_address = death and number in (signal.SIGSEGV, signal.SIGBUS)
    return finding(
        "crash/signal",
        _locate(death),
        where=death.where if death else "the program",
        signal=signal.strsignal(number),
        address=f" at address {death.address:#x}" if death and has_address else "",
        advice=_ADVICE.get(signal.Signals(number), "") if number < signal.SIGRTMIN else "",
    )


def timed_out(seconds: float, death: Death | None) -> Finding:
    where = death.where if death else "the program"
    return finding("timeout/run", _locate(death), where=where, seconds=seconds)
