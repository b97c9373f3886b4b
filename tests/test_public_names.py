"""What a researcher imports is lazy, and comes with an example, which pytest runs as a doctest."""

import inspect
import os
import re
import subprocess
import sys
from importlib import import_module

import pytest

import bnspkid

PACKAGES = ["features", "modeling", "diarization", "voice", "fusion", "evaluation", "report"]
MODULES = ["bnspkid", *(f"bnspkid.{package}" for package in PACKAGES)]


@pytest.mark.parametrize("module", MODULES)
def test_every_public_name_has_an_example_and_a_place_in_the_reference(module, examples):
    package = import_module(module)
    named = {name: getattr(package, name) for name in package.__all__}
    bare = [
        n for n, v in named.items() if not inspect.ismodule(v) and ">>>" not in (v.__doc__ or "")
    ]
    assert named
    assert not bare
    assert f"automodule:: {module}\n" in (examples.parent / "docs/reference.rst").read_text("utf-8")


def test_the_packages_load_nothing_until_a_name_is_used():
    touched = "; ".join(f"bnspkid.{package}" for package in PACKAGES)
    code = f"import sys, bnspkid; {touched}; print('numpy' in sys.modules); bnspkid.features.mfcc"
    code += "; print(*(name in sys.modules for name in ('numpy', 'pandas', 'matplotlib')))"
    done = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[:0] = {sys.path!r}; {code}"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.split() == ["False", "True", "False", "False"]


@pytest.mark.parametrize(
    "job", ["identify", "diarize", "name", "embed", "verify", "calibrate", "evaluate", "run_recipe"]
)
def test_every_job_takes_threads_and_progress(job):
    assert {"threads", "progress"} <= set(inspect.signature(getattr(bnspkid, job)).parameters)


def test_the_manual_builds_with_the_guide_the_notebooks_and_the_reference(examples, tmp_path):
    pytest.importorskip("myst_nb")
    root, quick = examples.parent, ["-q", "-D", "nb_execution_mode=off"]
    command = [sys.executable, "-m", "sphinx", *quick, "-c", root / "docs", root, tmp_path / "html"]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    reference = (tmp_path / "html/docs/reference.html").read_text("utf-8")
    for module in MODULES:
        package = import_module(module)
        listed = set(re.findall(rf'id="{module}\.(\w+)"', reference))
        assert {n for n in package.__all__ if not inspect.ismodule(getattr(package, n))} <= listed
    assert len(list((tmp_path / "html/examples/notebooks").glob("*.html"))) == 4
