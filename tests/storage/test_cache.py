import os
from pathlib import Path

import numpy as np
import pytest

from bnspkid import InputError, ModelError
from bnspkid.storage import cache
from bnspkid.storage.atomic import replacing
from bnspkid.storage.cache import cached_json, forget, remembered_digest
from bnspkid.storage.folders import cache_folder, owned_folder
from bnspkid.storage.models import load_model, save_model


def test_a_value_is_computed_once_and_again_if_damaged_or_cleared():
    values = iter(range(9))
    assert [cached_json("key", values.__next__) for _ in range(2)] == [0, 0]
    (cache_folder("results") / "shows/key").write_text("{")
    assert cached_json("key", values.__next__) == 1
    forget()
    assert cached_json("key", values.__next__) == 2


def test_only_its_owner_can_open_the_cache():
    assert cache_folder("results").stat().st_mode & 0o077 == 0


def test_the_cache_keeps_to_its_limit(monkeypatch):
    monkeypatch.setenv("BNSPKID_CACHE_MB", "0.1")
    for number in range(100):
        cached_json(str(number), lambda: "x" * 5000)
    kept = list(cache_folder("results").glob("*/*"))
    assert 50_000 < sum(path.stat().st_size for path in kept) <= 100_000
    assert "99" in {path.name for path in kept}


def test_the_cache_is_listed_only_when_it_has_grown_or_its_limit_has_changed(monkeypatch):
    listings = []
    monkeypatch.setattr(cache, "_trim", lambda _, limit: listings.append(limit))
    for megabytes, count in (("1", 9), ("1", 11), ("1", 2), ("2", 1)):
        monkeypatch.setenv("BNSPKID_CACHE_MB", megabytes)
        for number in range(count):
            cached_json(f"{count}-{number}", lambda: "x" * 5000)
    assert listings == [1e6, 1e6, 2e6]


def test_a_file_changed_under_its_old_size_and_date_gets_a_new_digest(tmp_path):
    path = tmp_path / "clip"
    path.write_text("one")
    before, status = remembered_digest(path), path.stat()
    while path.stat().st_ctime_ns == status.st_ctime_ns:
        path.write_text("two")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert remembered_digest(path) != before


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "result.json"
    path.write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(path) as scratch:
        scratch.write_text("half")
        raise ZeroDivisionError
    assert [file.read_text("utf-8") for file in tmp_path.iterdir()] == ["old"]


def test_models_are_refused_by_kind_and_when_damaged(tmp_path):
    path = tmp_path / "model.safetensors"
    save_model(path, "ubm", {"means": np.eye(2, dtype=np.float16).T}, {"size": 2})
    arrays, metadata = load_model(path, "ubm")
    assert (arrays["means"].dtype, metadata) == (np.float32, {"size": 2})
    with pytest.raises(ModelError, match="of kind ubm"):
        load_model(path, "tree")
    with pytest.raises(ModelError, match="not a bnspkid model"):
        load_model(Path(__file__), "ubm")


def test_a_folder_has_one_writer_and_is_never_someone_elses(tmp_path):
    first, second = (owned_folder(tmp_path / "out", ".ours", "tests") for _ in range(2))
    with first, pytest.raises(InputError, match="another run"):
        second.__enter__()
    with pytest.raises(InputError, match="holds other files"):
        owned_folder(tmp_path, ".ours", "tests").__enter__()


def test_a_deflated_model_is_smaller_opens_the_same_and_is_refused_when_damaged(tmp_path):
    path, weights = tmp_path / "model", np.random.default_rng(0).integers(3, size=(999, 8))
    save_model(path, "ubm", {"weights": weights}, deflate=True)
    assert path.stat().st_size < weights.nbytes / 8
    np.testing.assert_array_equal(load_model(path, "ubm")[0]["weights"], weights)
    path.write_bytes(path.read_bytes()[:-9] + bytes(9))
    with pytest.raises(ModelError, match="damaged"):
        load_model(path, "ubm")
