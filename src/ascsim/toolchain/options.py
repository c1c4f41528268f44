"""What a build is asked for, and the vendor compiler's ways of saying it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from ascsim.chips import DAV_2201, DAV_3510, Architecture, find_chip

_VENDOR_ONLY = ("--cce-", "--npu-", "--asc-", "--sanitizer", "--run-mode", "-dc")


@dataclass(frozen=True)
class Options:
    arch: Architecture = DAV_2201
    auto_sync: bool = True
    reserves_ub: bool = True
    reserves_stack: bool = True  # for register code, on dav-3510
    check_pointers: bool = False
    only_simt: bool = False
    flags: tuple[str, ...] = ()  # for the host's compiler, such as -D and -I

    @property
    def released_ub_bytes(self) -> int:
        """UB above the architecture's capacity that these options give to the kernel."""
        released = 2048 * (not self.reserves_ub) + 6144 * (not self.reserves_stack)
        return released if self.arch is DAV_3510 else 0

    def with_flags(self, flags: Iterable[str]) -> "Options":
        """Adds flags as `bisheng` takes them."""
        options = self
        for flag in flags:
            name, _, value = flag.partition("=")
            if name in ("--npu-arch", "--npu-soc"):
                options = replace(options, arch=find_chip(value).arch)
            elif name == "--cce-auto-sync":
                options = replace(options, auto_sync=value not in ("off", "false"))
            elif name == "--cce-disable-asc-reserved-ubuf":
                options = replace(options, reserves_ub=False)
            elif name == "--cce-disable-vf-stack-reserved-ubuf":
                options = replace(options, reserves_stack=False)
            elif name == "--enable-simt":
                options = replace(options, only_simt=True)
            elif name == "--check-pointers":
                options = replace(options, check_pointers=True)
            elif not flag.startswith(_VENDOR_ONLY):
                options = replace(options, flags=(*options.flags, flag))
        return options


def define_flags(
    defines: Mapping[str, object], include_dirs: Iterable[str | Path] = ()
) -> list[str]:
    """-D and -I flags. A value of None defines the bare name."""
    flags = [f"-I{folder}" for folder in include_dirs]
    for name, value in defines.items():
        if not isinstance(name, str) or not name.isidentifier():
            raise ValueError(f"defines: {name!r} is not a macro name")
        text = int(value) if isinstance(value, bool) else value
        flags.append(f"-D{name}" if value is None else f"-D{name}={text}")
    return flags
