"""Runs a command so that nothing it starts outlives it."""

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

from ascsim.findings import BuildError
from ascsim.launch.session import Ending
from ascsim.rules import finding

_GRACE_SECONDS = 1.0
_children: dict[int, subprocess.Popen[bytes]] = {}  # by the thread that waits for each
_guards: dict[int, subprocess.Popen[bytes]] = {}  # by the group that each would end


def start(command: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
    """Starts a process group, which ends by `stop`, or with this process even if that is killed."""
    process = subprocess.Popen(command, start_new_session=True, **options)
    _guards[process.pid] = subprocess.Popen(
        ["/bin/sh", "-c", f"read _; kill -9 -{process.pid}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    return process


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends a process group. SIGTERM comes first, for the runtime to log where it was."""
    try:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_GRACE_SECONDS)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        if guard := _guards.pop(process.pid, None):
            with guard:
                guard.kill()
        process.wait()


@contextlib.contextmanager
def waiting_for(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """Lets `stop_children_of` find a process. Ctrl-C reaches only the main thread."""
    _children[threading.get_ident()] = process
    try:
        yield
    finally:
        abandoned = _children.pop(threading.get_ident(), None) is None
    if abandoned:
        raise CancelledError  # nobody is left to read what it found


def stop_children_of(threads: Iterable[int]) -> None:
    for thread in threads:
        if process := _children.pop(thread, None):
            stop(process)


def run_command(
    command: Sequence[str],
    environment: Mapping[str, str],
    timeout: float,
    output: int | None = None,
    folder: Path | None = None,
) -> Ending:
    """Its output passes through, or goes to the descriptor `output`."""
    try:
        process = start(
            command,
            env={**os.environ, **environment},
            cwd=folder,
            stdout=output,
            stderr=output,
        )
    except OSError as error:
        text = f"cannot start {command[0]}: {error.strerror}"
        raise BuildError([finding("build/start", text=text)]) from None
    timed_out = interrupted = False
    try:
        with waiting_for(process):
            process.wait(timeout)
    except subprocess.TimeoutExpired:
        timed_out = True
    except KeyboardInterrupt:
        interrupted = True
    finally:
        stop(process)
    return Ending(process.returncode, timed_out, interrupted)
