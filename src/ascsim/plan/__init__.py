"""Tilings, as pure functions of a chip and a shape."""
