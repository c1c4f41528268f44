"""Every way of being stopped acts as Ctrl-C in a terminal does, so that it cleans up."""

import contextlib
import os
import signal
from pathlib import Path


def _descendants(pid: int) -> list[int]:
    found = [pid]
    for parent in found:
        with contextlib.suppress(OSError):
            for listing in Path(f"/proc/{parent}/task").glob("*/children"):
                found += map(int, listing.read_text().split())
    return found[1:]


def _interrupt(*_: object) -> None:
    # These are compilers. Programs have groups of their own, and whoever started one stops it.
    for pid in _descendants(os.getpid()):
        with contextlib.suppress(OSError):
            if os.getpgid(pid) == os.getpgrp():
                os.kill(pid, signal.SIGTERM)
    raise KeyboardInterrupt


def handle_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
