"""Architectures and chips, as frozen data."""

from ascsim.chips.architectures import ARCHITECTURES, DAV_2201, DAV_3510, Architecture, Memory
from ascsim.chips.socs import CHIPS, Chip, find_chip

__all__ = [
    "ARCHITECTURES",
    "CHIPS",
    "DAV_2201",
    "DAV_3510",
    "Architecture",
    "Chip",
    "Memory",
    "find_chip",
]
