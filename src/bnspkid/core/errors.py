"""The errors that a user can act on. A message is one line: what is wrong, and what to do."""

from importlib import import_module
from typing import Any


class BnspkidError(Exception):
    """The root of every error that bnspkid raises on purpose.

    >>> import bnspkid
    >>> try:
    ...     bnspkid.identify("nowhere.mp3")
    ... except bnspkid.BnspkidError as error:
    ...     print(error)
    nowhere.mp3: no such file; check the path
    """


class InputError(BnspkidError):
    """A file, option or value can't be used as given.

    >>> import bnspkid
    >>> bnspkid.diarize("nowhere.mp3")
    Traceback (most recent call last):
    bnspkid.core.errors.InputError: nowhere.mp3: no such file; check the path
    """


class ModelError(BnspkidError):
    """A model or plug-in can't be had, lacks its calibration, or misbehaves.

    >>> import bnspkid
    >>> try:
    ...     bnspkid.diarize("examples/newscast.opus", voice_model="./absent.onnx")
    ... except bnspkid.ModelError as error:
    ...     print("no such voice model" in str(error))
    True
    """


def import_extra(module: str, *, extra: str) -> Any:
    """Import an optional library, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ModelError(
            f"{module} can't be imported ({error}): "
            f"run `pip install '.[{extra}]'` in bnspkid's source folder"
        ) from error
