def locate(dft_config: bytes, root: bytes, /) -> str: ...
def check(
    dft_config: bytes,
    root: bytes,
    languages: list[str],
    cc: bytes,
    cxx: bytes,
    launcher: bytes,
    require: list[str],
    timeout: float,
    /,
) -> str: ...
