import os
from functools import partial

import pytest

from bnspkid import InputError
from bnspkid.core.runtime import running
from bnspkid.pipeline import workers


def mortal_work():
    """Return a function that travels by value. It dies as often as its task says."""

    def work(folder, deaths):
        with (folder / str(deaths)).open("a") as tries:
            if tries.tell() < deaths:
                print(end="x", file=tries, flush=True)
                os.kill(os.getpid(), 9)
        return deaths

    return work


def test_a_task_whose_worker_dies_is_tried_again_alone_and_then_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "free_memory", lambda: 1e11)
    work = partial(mortal_work(), tmp_path)
    with running(threads=2):
        assert sorted(workers.run_tasks(work, [9, 1, 0], lost=lambda task: -task)) == [-9, 0, 1]
        assert (tmp_path / "9").read_text("utf-8") == "xx"
        with pytest.raises(InputError, match="its worker died"):
            list(workers.run_tasks(work, [0, 9]))


def test_so_is_one_on_a_cluster(tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"allowed_failures": 0},
    ) as cluster:
        work, address = partial(mortal_work(), tmp_path), cluster.scheduler_address
        answers = workers.run_tasks(work, [9, 0], scheduler=address, lost=lambda task: -task)
        assert sorted(answers) == [-9, 0]


def test_no_more_workers_start_than_memory_allows(monkeypatch):
    monkeypatch.setattr(workers, "free_memory", lambda: 1.5e9)
    with running(threads=4):
        assert len(set(workers.run_tasks(lambda _: os.getpid(), range(4)))) == 1
