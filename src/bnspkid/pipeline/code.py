"""Digests of code, so that a cached result or a calibration never outlives what made it."""

import inspect
import re
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from bnspkid.storage.digests import digest, file_digest
from bnspkid.storage.models import SHIPPED

PACKAGE = Path(__file__).parents[1]

_LIBRARIES = tuple({sysconfig.get_path(part) for part in ("stdlib", "purelib", "platlib")})
_IMPORT = re.compile(r"^ *(?:from|import) (bnspkid[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)
_MODEL = re.compile(r'"([\w./-]+\.(?:safetensors|onnx))"')


def code_key(*modules: str, leaving: str | None = None) -> str:
    """Digest our modules of these names, all of ours that they import, and the data of those.

    The data are the shipped models that a module names, and the files in its package that are
    not Python. Imports from the package `leaving` are not followed.
    """
    files = {file for module in modules for file in _files_of(module)}
    waiting = list(files)
    while waiting:
        for name in _imports(waiting.pop()):
            new = set() if leaving and name.startswith(leaving) else {*_files_of(name)} - files
            files |= new
            waiting += new
    files |= {data for file in files for data in _data_of(file)}
    return digest(sorted(map(file_digest, files)))


def is_ours(maker: type) -> bool:
    return maker.__module__.startswith("bnspkid.")


def plugin_files(plugin: Any) -> set[Path]:
    """Return the files of a plug-in's package, and of the user's own modules that it imports."""
    files: set[Path] = set()
    for part in inspect.getmro(plugin) if inspect.isclass(plugin) else [plugin]:
        _gather(inspect.getmodule(part), files)
    return files


def modules_used(plugin: Any) -> list[str]:
    """Name the module of a stage of ours, or the modules of ours that a plug-in imports."""
    used = (name for file in plugin_files(plugin) for name in _imports(file))
    return [getattr(plugin, "__module__", ""), *used]


def object_key(stage: Any) -> Any:
    """Describe a live object by its methods' source, its options and its `fitted_` values."""
    if isinstance(stage, np.ndarray):
        return digest(stage.tobytes())
    if inspect.isfunction(stage):
        with suppress(OSError):  # a prompt keeps no source
            return inspect.getsource(stage)
        return stage.__qualname__
    if not hasattr(stage, "__dict__"):
        return stage
    options = inspect.signature(type(stage)).parameters
    state = [(k, v) for k, v in vars(stage).items() if k in options or re.match(r"[^_].*_$", k)]
    methods = inspect.getmembers(type(stage), inspect.isfunction)
    return {name: object_key(value) for name, value in (*methods, *state)}


@cache
def _files_of(module: str) -> tuple[Path, ...]:
    top, *parts = module.split(".")
    path = PACKAGE.joinpath(*parts)
    choices = (path / "__init__.py", path / "__init__.pyi", path.with_suffix(".py"))
    return tuple(file for file in choices if top == "bnspkid" and parts and file.is_file())


def _imports(file: Path) -> Iterator[str]:
    text = _text(file)
    if file.suffix == ".pyi":  # a lazy package lists its names there, by relative imports
        package = ".".join(file.parent.relative_to(PACKAGE.parent).parts)
        text = re.sub(r"from \.(?=\w)", f"from {package}.", text)
    for module, names in _IMPORT.findall(text):
        yield module
        if _is_package(module):
            yield from (f"{module}.{name}" for name in re.findall(r"\w+", names))


def _is_package(module: str) -> bool:
    return module == "bnspkid" or any(file.stem == "__init__" for file in _files_of(module))


def _data_of(file: Path) -> list[Path]:
    models = (SHIPPED / name for name in _MODEL.findall(_text(file)))
    return [*filter(Path.is_file, models), *_data_in(file.parent)]


@cache
def _data_in(package: Path) -> tuple[Path, ...]:
    """A folder without Python in it, such as a language's, is data as a whole."""
    entries = (e for e in package.iterdir() if not e.name.startswith((".", "__")))
    return tuple(e for e in entries if e.suffix != ".py" and not any(e.glob("[!_]*.py")))


@cache
def _text(file: Path) -> str:
    return file.read_text("utf-8", errors="replace")


def _gather(module: ModuleType | None, files: set[Path]) -> None:
    file = getattr(module, "__file__", None)
    if module is None or file is None or Path(file) in files or Path(file).is_relative_to(PACKAGE):
        return
    files.add(Path(file))
    package = sys.modules.get(module.__name__.partition(".")[0])
    for folder in getattr(package, "__path__", ()):
        files.update(Path(folder).rglob("*.py"))
    for used in map(inspect.getmodule, list(vars(module).values())):
        if not (getattr(used, "__file__", None) or "").startswith(_LIBRARIES):
            _gather(used, files)
