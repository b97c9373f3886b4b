"""The command line: parsing and printing only. Commands import what they need when they run."""

import gc
import glob
import io
import os
import sys
from collections.abc import Sequence


def main() -> None:
    # Before numpy loads: idle BLAS threads spin, and the stages have threads of their own.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Redirected output on Windows would be in a code page, which lacks most of the world's names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    # Imports and long shows make many objects and next to no garbage, so it is sought less often.
    gc.set_threshold(50_000)
    from bnspkid.cli.app import run

    code = run(expanded(sys.argv[1:]) if os.name == "nt" else sys.argv[1:])
    gc.freeze()  # or Python would sift every object again as it exits, a fifth of a short command
    sys.exit(code)


def expanded(arguments: Sequence[str]) -> list[str]:
    """Expand `*` and `?` in file names, which Windows' shells leave to the program."""
    return [name for argument in arguments for name in _matches(argument) or [argument]]


def _matches(argument: str) -> list[str]:
    if argument.startswith("-") or not {"*", "?"} & set(argument):
        return []
    return sorted(glob.glob(argument.replace("[", "[[]")))  # noqa: PTH207
