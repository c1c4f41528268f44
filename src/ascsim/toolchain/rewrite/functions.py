"""Puts a scope guard in each register function, to tell the runtime its start and end."""

from ascsim.toolchain.rewrite.source import Source


def guard_functions(source: Source) -> None:
    for marker in source.find("__ascsim_simd_vf"):
        if (brace := _body(source, marker)) is not None:
            source.insert_after(brace, f"{_guard(source, brace)};")
    for marker in source.find("__ascsim_vec_scope"):
        if (brace := _body(source, marker)) is not None:
            source.insert_before(marker, f"if ({_guard(source, brace)}; true) ")


def _body(source: Source, at: int) -> int | None:
    while source[at] not in ("", ";", "{"):
        at = (source.partner(at) if source[at] == "(" else at) + 1
    return at if source[at] == "{" else None


def _guard(source: Source, brace: int) -> str:
    lines = source.location(source.partner(brace)).line - source.location(brace).line
    return f"const ::ascsim::reg::Scope ascsimScope({max(lines, 0)})"
