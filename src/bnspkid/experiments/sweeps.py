"""A list of values where a setting takes one: each value makes a variant."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from bnspkid.pipeline.settings import Keys, SettingError, merged

T = TypeVar("T")

Point = dict[str, Any]  # each swept setting by its dotted key, with its value as a table shows it

_MOST = 500  # variants of one system or model


def variants(settings: Any, build: Callable[[Any], T], keys: Keys) -> list[tuple[Point, T]]:
    """Build each combination of the swept values. `keys` lead to `settings` in the recipe.

    A list is a sweep if `build` refuses it but takes its first value, or if it is written as
    `{sweep: [...]}`.

    >>> variants({"size": {"sweep": [1, 2]}}, dict, ())
    [({'size': 1}, {'size': 1}), ({'size': 2}, {'size': 2})]
    """
    places = (place for place, value in _walk(settings) if _is_marked(value))
    if (place := next(places, None)) is None:
        try:
            return [({}, build(settings))]
        except SettingError as error:
            if (place := _refused_list(settings, build, error, keys)) is None:
                raise
    written = dict(_walk(settings))[place]
    inherited = dict(written) if _is_marked(written) else {"sweep": written}
    values = inherited.pop("sweep")
    if not (isinstance(values, list) and values):
        raise SettingError((*keys, *place), "a sweep needs a list of values")
    found: list[tuple[Point, T]] = []
    for label, value in zip(_labels(values), values, strict=True):
        own = {".".join(map(str, place)): label}
        filled = _with(settings, place, merged({"": inherited}, {"": value})[""])
        found += [(own | point, built) for point, built in variants(filled, build, keys)]
        if len(found) > _MOST:
            raise SettingError(keys, f"sweeps over {_MOST} combinations; list fewer values")
    return found


def with_swept_files(
    settings: Any, swept: Mapping[str, Sequence[tuple[Point, str]]]
) -> list[tuple[Point, Any]]:
    """Put each variant of a swept model in the place of its file, in all consistent ways."""
    found: list[tuple[Point, Any]] = [({}, settings)]
    for place, value in _walk(settings):
        if isinstance(value, str) and value in swept:
            found = [
                (point | own, _with(filled, place, file))
                for point, filled in found
                for own, file in swept[value]
                if all(point.get(key, label) == label for key, label in own.items())
            ]
    return found


def variant_name(name: str, point: Point) -> str:
    """Name a row, and its files.

    >>> variant_name("bic", {"diarizer.cluster_penalty": 2.5})
    'bic (cluster_penalty=2.5)'
    """
    values = (f"{key.rpartition('.')[2]}={label}" for key, label in point.items())
    return f"{name} ({', '.join(values)})" if point else name


def _refused_list(
    settings: Any, build: Callable[[Any], Any], error: SettingError, keys: Keys
) -> Keys | None:
    """Find the list, on the way to the faulty setting or below it, whose first value mends it."""
    fault = error.keys[len(keys) :]
    for place, value in sorted(_walk(settings), key=lambda found: -min(len(found[0]), len(fault))):
        if isinstance(value, list) and value and fault[: len(place)] == place[: len(fault)]:
            try:
                build(_with(settings, place, value[0]))
            except SettingError as other:
                if other.args == error.args or other.keys[len(keys) :][: len(place)] == place:
                    continue
            return place
    return None


def _is_marked(value: Any) -> bool:
    return isinstance(value, dict) and "sweep" in value


def _walk(value: Any, place: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    yield place, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _walk(item, (*place, key))


def _with(settings: Any, place: Keys, value: Any) -> Any:
    if not place:
        return value
    copy = settings.copy()
    copy[place[0]] = _with(settings[place[0]], place[1:], value)
    return copy


def _labels(values: Sequence[Any]) -> list[Any]:
    """Keep numbers, and shorten the rest to text that can be part of a file's name."""
    labels = [value if type(value) in (int, float) else _short(value) for value in values]
    if len({str(label).casefold() for label in labels}) < len(labels):
        return [f"{number}-{label}" for number, label in enumerate(labels, 1)]
    return labels


def _short(value: Any) -> str:
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return "+".join(map(_short, parts))[:40] or "none"
    text = Path(value).name if isinstance(value, str) else str(value).lower()
    return re.sub(r"[^\w.+-]+", "_", text)[:40]
