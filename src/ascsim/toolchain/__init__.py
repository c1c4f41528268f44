"""From Ascend C source to a native program."""
