"""The user's source, for quoting."""

from pathlib import Path


def source_lines(file: str) -> list[str]:
    """The lines of a file in UTF-8 or GBK, or none if it cannot be read."""
    try:
        data = Path(file).read_bytes()
    except OSError:
        return []
    # Bytes split only where the compiler does; text would also split at a form feed.
    lines = data.removeprefix(b"\xef\xbb\xbf").splitlines()
    try:
        return [line.decode("utf-8") for line in lines]
    except UnicodeDecodeError:
        return [line.decode("gb18030", errors="replace") for line in lines]
