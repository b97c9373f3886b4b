"""Run many tasks at once: in processes on this machine, or on a Dask cluster."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from threading import Lock
from typing import Any, Generic, Protocol, TypeVar
from uuid import uuid4

from bnspkid.core.errors import InputError, import_extra
from bnspkid.core.runtime import runtime
from bnspkid.pipeline.api import computing

T = TypeVar("T")
U = TypeVar("U")
T_co = TypeVar("T_co", covariant=True)

KILLED = "its worker died, also when it ran alone, most likely for lack of memory; free some"

_PATIENCE = 10  # seconds for a scheduler to answer
_KEPT = 2  # objects a process keeps built; tasks that share one come together
_WORKER_BYTES = 1.2e9  # the peak of a worker that recognises speech
_IDLE = 60  # seconds after which a worker whose driver was killed ends
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

_built: dict[str, Any] = {}
_building = Lock()


class Remote(Generic[T]):
    """A dear object, such as a pipeline, that each process builds once for all its tasks."""

    def __init__(self, make: Callable[[], T], token: str | None = None) -> None:
        self._make, self._token = make, token or uuid4().hex

    def __reduce__(self) -> tuple[Any, ...]:
        return Remote, (self._make, self._token)

    @cached_property
    def value(self) -> T:
        with _building:
            _built[self._token] = _built.pop(self._token, None) or self._make()
            for token in list(_built)[:-_KEPT]:
                del _built[token]
            return _built[self._token]


class Tasks(Protocol[T_co]):
    """A list, or anything that makes each task only when a worker is free for it."""

    def __len__(self) -> int: ...

    def __getitem__(self, at: int, /) -> T_co: ...


def run_tasks(
    function: Callable[[T], U],
    tasks: Tasks[T],
    *,
    scheduler: str | None = None,
    lost: Callable[[T], U] | None = None,
    isolated: bool = False,
) -> Iterator[U]:
    """Yield each task's result as it ends. On a cluster, paths must mean the same everywhere.

    A task whose worker dies is tried again alone, after the others. If that fails too, `lost` gives
    its result, or else the run ends with an error. `isolated` tasks have a worker even on one
    thread, so that one which takes all the memory does not end the rest.
    """
    settings, waiting = runtime(), (tasks[at] for at in range(len(tasks)))
    if not scheduler and (len(tasks) <= 1 or (_most_workers() == 1 and not isolated)):
        yield from map(function, waiting)
    elif len(tasks):
        pool = _Cluster(scheduler) if scheduler else _Processes(len(tasks))
        work, died = partial(_one, function, pool.threads, settings.device), list[T]()
        try:
            yield from _run(pool, work, waiting, died)
            for task in died:
                pool.make_room()
                yield from _run(pool, work, [task], again := list[T]())
                if again and lost is None:
                    raise InputError(f"a task could not be done: {KILLED}")
                yield from map(lost, again) if lost else ()
        finally:
            pool.close()


def _most_workers() -> int:
    return runtime().threads if runtime().device == "cpu" else 1  # one process feeds a GPU


def free_memory() -> float:
    """Return the bytes that may still be taken, within a container's limit if there is one."""
    import psutil

    free = float(psutil.virtual_memory().available)
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):  # no such limit, or "max"
            free = min(free, int(Path("/sys/fs/cgroup", limit).read_bytes()))
    return free


def _one(function: Callable[[T], U], threads: int, device: str, task: T) -> U:
    with computing(threads, device):
        return function(task)


def _run(
    pool: "_Processes | _Cluster", work: Callable[[T], U], tasks: Iterable[T], died: list[T]
) -> Iterator[U]:
    """Keep the workers busy, and put the tasks whose workers died in `died`."""
    running: dict[Any, T] = {}

    def ended() -> Iterator[U]:
        for future in pool.first_of(running):
            task = running.pop(future)
            try:
                result = future.result()
            except (pool.death, MemoryError):
                died.append(task)
            else:
                yield result

    for task in tasks:
        # Wrapped, so that Dask takes no tuple or text inside a task for one of its own keys.
        running[pool.submit(partial(work, task))] = task
        while len(running) >= pool.room:
            yield from ended()
    while running:
        yield from ended()


class _Processes:
    """Each worker is a pool of one, so that its death takes no other's task with it."""

    death = BrokenExecutor

    def __init__(self, tasks: int) -> None:
        self.room = max(min(_most_workers(), tasks, int(free_memory() / _WORKER_BYTES)), 1)
        self.threads = runtime().threads // self.room
        self._idle: deque[Any] = deque()
        self._busy: dict[Any, Any] = {}
        # A worker that has loaded models looks to joblib as if it leaked, and is safely replaced.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)

    def submit(self, call: Callable[[], Any]) -> Any:
        from joblib.externals.loky import ProcessPoolExecutor

        while self._idle:
            with suppress(BrokenExecutor):  # it died
                return self._handed(self._idle.pop(), call)
        return self._handed(ProcessPoolExecutor(1, timeout=_IDLE, env=_ONE_THREAD), call)

    def _handed(self, worker: Any, call: Callable[[], Any]) -> Any:
        self._busy[future := worker.submit(call)] = worker
        return future

    def first_of(self, futures: Iterable[Any]) -> set[Any]:
        done = wait(futures, return_when=FIRST_COMPLETED).done
        self._idle += [self._busy.pop(future) for future in done]
        return done

    def make_room(self) -> None:
        while self._idle:
            self._idle.pop().shutdown(kill_workers=True)

    def close(self) -> None:
        self._idle += self._busy.values()
        self.make_room()


class _Cluster:
    threads = 1

    def __init__(self, address: str) -> None:
        self._dask = import_extra("distributed", extra="cluster")
        self.death = self._dask.KilledWorker
        try:
            self._client = self._dask.Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{address}: no Dask scheduler answers there; check the address"
            ) from error
        self._ended = self._dask.as_completed(loop=self._client.loop)

    @property
    def room(self) -> int:
        """Tasks must be waiting for an adaptive cluster to grow."""
        return 64 + 2 * int(sum(self._client.nthreads().values()))

    def submit(self, call: Callable[[], Any]) -> Any:
        self._ended.add(future := self._client.submit(call, pure=False))
        return future

    def first_of(self, futures: Iterable[Any]) -> set[Any]:
        return {next(self._ended)}

    def make_room(self) -> None:
        """The workers are not ours to end."""

    def close(self) -> None:
        self._client.close()
