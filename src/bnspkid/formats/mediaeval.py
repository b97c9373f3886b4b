"""MediaEval Person Discovery's lists (.MESeg): `show start end na na id label na`."""

from collections.abc import Iterator

from bnspkid.core.names import tidy_name
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn
from bnspkid.formats.plain import Edit, Rename, between, expect, records, renamed_field
from bnspkid.formats.segments import by_show


def parse(text: str, stem: str) -> list[Result]:
    return by_show(records(text, _row), stem)


def _row(fields: list[str]) -> tuple[str, Turn]:
    expect(fields, "show start end na na id label")
    return fields[0], Turn(*between(*fields[1:3]), fields[6])


def written_name(label: str) -> str:
    """Write a label of these lists as a screen would show it.

    >>> written_name("olivier_truchot")
    'Olivier Truchot'
    """
    return tidy_name(label).title() if label.islower() else tidy_name(label)


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_field(text, rename, show=0, label=6)
