"""What holds for a whole run and changes no result: threads, device and the progress hook."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")

Progress = Callable[[str, int, int | None], None]  # task, steps done, steps in all


def cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Runtime:
    threads: int = cores()
    device: str = "cpu"  # or "cuda"
    progress: Progress | None = None


_runtime: ContextVar[Runtime | None] = ContextVar("runtime", default=None)


def runtime() -> Runtime:
    return _runtime.get() or Runtime()


@contextmanager
def running(
    *, threads: int | None = None, device: str | None = None, progress: Progress | None = None
) -> Iterator[None]:
    """Run the stages inside the block with these settings; None keeps the one in force."""
    outer = runtime()
    token = _runtime.set(
        Runtime(threads or outer.threads, device or outer.device, progress or outer.progress)
    )
    try:
        yield
    finally:
        _runtime.reset(token)


def onnx_runtime() -> Any:
    """Import ONNX Runtime with its telemetry off.

    Our switch in the environment is not read by older builds for Windows, nor by a runtime that the
    user's program has already loaded.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def track(items: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and report each to the progress hook."""
    report = runtime().progress or (lambda *_: None)
    total = len(items) if isinstance(items, Sized) else total
    done = 0
    report(task, done, total)
    for done, item in enumerate(items, 1):
        yield item
        report(task, done, total)
    report(task, done, done)


def parallel_map(function: Callable[[T], U], items: Iterable[T]) -> Iterator[U]:
    """Map over the run's threads, in order and a few items ahead. Each call gets one thread."""
    outer = runtime()
    if outer.threads == 1:
        yield from map(function, items)
        return
    inner = replace(outer, threads=1)
    with ThreadPoolExecutor(outer.threads, initializer=_runtime.set, initargs=(inner,)) as pool:
        pending: deque[Future[U]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * outer.threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
