"""Runs a command so that nothing it starts outlives it."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence

from ascsim.findings import BuildError
from ascsim.launch.session import Ending
from ascsim.rules import finding

_GRACE_SECONDS = 1.0


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends a process group. SIGTERM comes first, for the runtime to log where it was."""
    try:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(_GRACE_SECONDS)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def run_command(
    command: Sequence[str],
    environment: Mapping[str, str],
    timeout: float,
    output: int | None = None,
) -> Ending:
    """Its output passes through, or goes to the descriptor `output`."""
    try:
        process = subprocess.Popen(
            command,
            env={**os.environ, **environment},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    except OSError as error:
        text = f"cannot start {command[0]}: {error.strerror}"
        raise BuildError([finding("build/start", text=text)]) from None
    timed_out = interrupted = False
    try:
        process.wait(timeout)
    except subprocess.TimeoutExpired:
        timed_out = True
    except KeyboardInterrupt:
        interrupted = True
    finally:
        stop(process)
    return Ending(process.returncode, timed_out, interrupted)
