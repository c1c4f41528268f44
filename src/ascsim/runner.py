"""Runs whole programs and commands under the simulator."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ascsim.analysis import Outcome, analyse
from ascsim.chips import find_chip
from ascsim.findings import BuildError, merge
from ascsim.launch.process import run_command
from ascsim.launch.session import Session, Settings
from ascsim.toolchain.build import build_program
from ascsim.toolchain.cann import cann_environment
from ascsim.toolchain.options import Options


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with what had been found by then."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def observe(
    command: Sequence[str],
    environment: Mapping[str, str],
    settings: Settings,
    output: int | None = None,
    folder: Path | None = None,
) -> Outcome:
    with Session(settings) as session:
        ending = run_command(
            command, {**environment, **session.environment}, settings.timeout, output, folder
        )
        code = ending.code if ending.code >= 0 else 128 - ending.code  # as a shell has it
        recording = session.read(ending)
    if recording.needs_data and not ending.interrupted:
        outcome = observe(
            command, environment, replace(settings, timing_only=False), output, folder
        )
        outcome.findings = merge(outcome.findings + recording.needs_data)
        return outcome
    outcome = analyse(recording, settings, find_chip(settings.chip), code)
    if ending.interrupted:
        raise Interrupted(outcome)
    return outcome


def run_program(
    sources: Sequence[Path],
    arguments: Sequence[str],
    flags: Sequence[str],
    settings: Settings,
    output: int | None = None,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> Outcome:
    """Builds a program that has a `main` and runs it. `flags` are as `bisheng` takes them."""
    options = Options(find_chip(settings.chip).arch).with_flags(flags)
    try:
        command = [str(build_program(sources, options)), *arguments]
        return observe(command, environment or {}, settings, output, folder)
    except BuildError as error:
        return Outcome(find_chip(settings.chip or options.arch.name), findings=error.findings)


def run_with_cann(command: Sequence[str], flags: Sequence[str], settings: Settings) -> Outcome:
    """Runs any command, with ascsim standing in for CANN. `flags` go to every build under it."""
    try:
        environment = cann_environment() | {"ASCSIM_FLAGS": json.dumps(flags)}
        return observe(command, environment, settings)
    except BuildError as error:
        return Outcome(find_chip(settings.chip), findings=error.findings)
