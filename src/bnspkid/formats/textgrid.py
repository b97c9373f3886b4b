"""Praat's TextGrid. We write a tier for each speaker, and `<speaker> - words` beside it."""

import re
from collections import defaultdict
from collections.abc import Iterator

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption
from bnspkid.formats.plain import Edit, Rename, between, located, shown
from bnspkid.formats.segments import segments_of
from bnspkid.formats.tiers import PAUSES, from_tiers, owner_of, role_of

Value = re.Match[str]

# Praat reads strings and free-standing numbers, and takes all else for comments. That covers the
# long and the short layout, which praatio misreads if a label holds `item [` or a time an exponent.
_VALUE = re.compile(r'"((?:[^"]|"")*+)"|(?<![^\s=])(-?\.?\d[\d.,]*(?:[eE][-+]?\d+)?)(?!\S)|!.*')


def parse(text: str, stem: str) -> list[Result]:
    tiers = []
    for name, intervals in _tiers(text):
        with located(f"tier {shown(_string(name))}"):
            spoken = [
                Caption(*between(start[0], end[0]), _string(label))
                for start, end, label in intervals
                if _string(label) not in PAUSES
            ]
        tiers.append((_string(name) or "unknown", spoken))
    return [from_tiers(stem, tiers)]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    """Rename speakers' tiers, those that depend on them, and the labels of a tier of speakers."""
    for tier, intervals in _tiers(text):
        title = _string(tier)
        owner = (owner_of(title) or (title,))[0]
        if name := rename(owner):
            at = title.rindex(owner) if title.endswith(f"@{owner}") else 0
            yield *tier.span(1), (title[:at] + name + title[at + len(owner) :]).replace('"', '""')
        for *_, label in intervals:
            speaker = role_of(title) == "speakers" or _string(label) == title
            if speaker and (name := rename(_string(label))):
                yield *label.span(1), name.replace('"', '""')


def _tiers(text: str) -> Iterator[tuple[Value, list[list[Value]]]]:
    """Yield the name and the intervals of each interval tier."""
    values = [value for value in _VALUE.finditer(text) if value.lastindex]
    if len(values) < 4 or values[1][1] != "TextGrid":
        raise InputError("is not a whole TextGrid; save it from Praat as a text file")
    at = 5
    for _ in range(_count(values, 4) if values[4:] else 0):
        count = _count(values, at + 4)
        size = 3 if values[at][1] == "IntervalTier" else 2
        end = at + 5 + size * count
        if end > len(values):
            raise InputError("has fewer intervals than it declares; it may be cut short")
        if size == 3:
            yield values[at + 1], [values[first : first + 3] for first in range(at + 5, end, 3)]
        at = end


def _count(values: list[Value], at: int) -> int:
    if at >= len(values) or not re.fullmatch(r"[0-9]{1,9}", values[at][0]):
        raise InputError("is not a whole TextGrid; save it from Praat as a text file")
    return int(values[at][0])


def _string(value: Value) -> str:
    if value[1] is None:
        raise InputError(f"has {shown(value[0])} where a label should be; save it from Praat")
    return value[1].replace('""', '"').strip()


def render(result: Result) -> str:
    """Label a turn with its words, or with the speaker's name if it has none."""
    from praatio.utilities import textgrid_io

    tiers: defaultdict[str, list[Caption]] = defaultdict(list)
    for segment in segments_of(result):
        speaker = " ".join((segment.speaker or "").split())
        tiers[speaker or "text"].append(
            Caption(segment.start, segment.end, segment.text or speaker)
        )
        if result.words:
            words = [Caption(word.start, word.end, word.text) for word in segment.words]
            tiers[f"{speaker} - words" if speaker else "words"] += words
    entries = {name: _intervals(items) for name, items in (tiers or {"speaker": []}).items()}
    end = max(float(result.duration or 0.001), *(e[-1][1] if e else 0 for e in entries.values()))
    grid = [
        {"class": "IntervalTier", "name": name, "xmin": 0, "xmax": end, "entries": intervals}
        for name, intervals in entries.items()
    ]
    return textgrid_io.getTextgridAsStr(
        {"xmin": 0, "xmax": end, "tiers": grid}, "long_textgrid", includeBlankSpaces=True
    )


def _intervals(items: list[Caption]) -> list[tuple[float, float, str]]:
    """Fit items to a tier, where nothing overlaps and nothing lasts no time."""
    fitted: list[tuple[float, float, list[str]]] = []
    for item in items:
        start = max(round(float(item.start), 3), fitted[-1][1] if fitted else 0.0)
        end = round(float(item.end), 3)
        if end > start or not fitted or start > fitted[-1][1]:
            fitted.append((start, max(end, round(start + 0.001, 3)), [item.text]))
        elif item.text not in fitted[-1][2][:1] or item.start == item.end:
            fitted[-1][2].append(item.text)
    return [(start, end, " ".join(texts)) for start, end, texts in fitted]
