"""Finished trials on disk, so that an interrupted search loses none.

The file is JSON Lines: a header with the format's version and a fingerprint of the search, then
one trial per line.
"""

import json
from dataclasses import asdict
from pathlib import Path

from ascsim.toolchain.cache import cache_root
from ascsim.tuning.results import Trial

VERSION = 1


class Journal:
    def __init__(self, fingerprint: str, path: Path | None) -> None:
        """Without a `path` it lives in the cache, and only until the search has ended."""
        self._keep = path is not None
        self._path = path or cache_root() / "tuning" / f"{fingerprint}.jsonl"
        self._header = {"version": VERSION, "search": fingerprint}

    def read(self) -> list[Trial]:
        if not self._path.exists() or not self._path.stat().st_size:
            return []
        header, *lines = self._path.read_text(encoding="utf-8", errors="replace").splitlines()
        if _parsed(header) != self._header:
            raise ValueError(
                f"state: {self._path} is not the state of this search: the source, the data or "
                "the settings differ. Name another file, or delete this one."
            )
        # A line may have been cut short by a kill or a full disk.
        return [Trial(**fields) for fields in map(_parsed, lines) if isinstance(fields, dict)]

    def append(self, trial: Trial) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("a", encoding="utf-8") as file:
            header = "" if file.tell() else json.dumps(self._header)
            file.write(f"{header}\n{json.dumps(asdict(trial))}")

    def finish(self) -> None:
        if not self._keep:
            self._path.unlink(missing_ok=True)


def _parsed(line: str) -> object:
    try:
        return json.loads(line)
    except json.JSONDecodeError:
        return None
