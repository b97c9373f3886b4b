"""LIUM's .seg: `show channel start length gender band environment label`, in 10 ms frames."""

from collections.abc import Iterator

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn
from bnspkid.formats.plain import Edit, Rename, expect, lasting, records, renamed_field
from bnspkid.formats.segments import by_show

FRAMES_PER_SECOND = 100


def parse(text: str, stem: str) -> list[Result]:
    return by_show(records(text, _row), stem)


def _row(fields: list[str]) -> tuple[str, Turn]:
    expect(fields, "show channel start length gender band environment label")
    start, end = lasting(*fields[2:4])
    if start % 1 or end % 1:
        raise InputError("times must be whole numbers of 10 ms frames; multiply seconds by 100")
    label = " ".join(fields[7:]).split(" [")[0]
    return fields[0], Turn(start / FRAMES_PER_SECOND, end / FRAMES_PER_SECOND, label)


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_field(text, rename, show=0, label=7)
