"""NIST's STM, one segment a line: `show channel speaker start end [<labels>] words`."""

import re
from collections.abc import Iterator

from bnspkid.core.result import Result
from bnspkid.formats.markup import spoken
from bnspkid.formats.plain import Edit, Rename, between, expect, records, renamed_field
from bnspkid.formats.segments import Segment, by_show

_NOBODY = ("inter_segment_gap", "excluded_region")
_ALTERNATIVES = re.compile(r"\{([^{}/]*)/[^{}]*\}")
_IGNORED = "ignore_time_segment_in_scoring"


def parse(text: str, stem: str) -> list[Result]:
    """Read the segments, without those that stand for gaps or are not to be scored."""
    rows = records(text, parse_line)
    return by_show((row for row in rows if not _is_gap(row[1])), stem)


def parse_line(fields: list[str]) -> tuple[str, Segment]:
    """Read one line. Of alternatives such as `{ um / uh }`, the first is taken."""
    expect(fields, "show channel speaker start end")
    words = fields[5:]
    if words and re.fullmatch(r"<[^=]*>", words[0]):
        words = words[1:]
    words = spoken(_ALTERNATIVES.sub(r"\1", " ".join(words))).split()
    text = " ".join(word for word in words if word != "@")
    return fields[0], Segment(*between(*fields[3:5]), fields[2], text)


def _is_gap(segment: Segment) -> bool:
    return (segment.speaker or "").lower().endswith(_NOBODY) or segment.text.lower() == _IGNORED


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_field(text, rename, show=0, label=2)
