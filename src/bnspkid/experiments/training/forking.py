"""Share pure Python work out over processes that inherit its inputs, so none is copied."""

import multiprocessing
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from bnspkid.core.runtime import runtime

T = TypeVar("T")
U = TypeVar("U")

_inherited: list[Callable[[int], Any]] = []


def forked_map(function: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """Map over as many processes as the run has threads, where forking is safe and possible."""
    workers = min(runtime().threads, len(items))
    if workers <= 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        return [function(item) for item in items]
    _inherited.append(lambda at: function(items[at]))
    try:
        with multiprocessing.get_context("fork").Pool(workers) as pool:
            return pool.map(_call, range(len(items)), max(len(items) // (32 * workers), 1))
    finally:
        _inherited.pop()


def _call(at: int) -> Any:
    return _inherited[-1](at)
