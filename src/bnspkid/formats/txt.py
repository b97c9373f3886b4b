"""Transcripts to read, with speakers and few or no times. We write a time and a name per change."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter

from bnspkid.core.result import Result
from bnspkid.formats.dialogue import renamed_cues
from bnspkid.formats.plain import Edit, Rename
from bnspkid.formats.prose import from_prose, lines
from bnspkid.formats.segments import segments_of

WIDTH = 88

_TITLE = re.compile(r"(?m)^(.+)\n(=+)$")


def parse(text: str, stem: str) -> list[Result]:
    return [from_prose(uri or stem, body) for uri, _, body in _shows(text)]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    for uri, offset, body in _shows(text):
        edits = renamed_cues(body, lines(body)[0], partial(rename, show=uri), prose=True)
        yield from ((offset + start, offset + end, name) for start, end, name in edits)


def _shows(text: str) -> list[tuple[str | None, int, str]]:
    """Cut a text that starts with an underlined title, as ours do, into its shows."""
    titles = [title for title in _TITLE.finditer(text) if len(title[1]) == len(title[2])]
    if not titles or text[: titles[0].start()].strip():
        return [(None, 0, text)]
    ends = [title.start() for title in titles[1:]] + [len(text)]
    return [(t[1], t.end(), text[t.end() : end]) for t, end in zip(titles, ends, strict=True)]


def render(results: Sequence[Result]) -> str:
    return "\n".join(f"{block}\n" for result in results for block in _blocks(result))


def _blocks(result: Result) -> Iterator[str]:
    yield f"{result.uri}\n{'=' * len(result.uri)}"
    segments = [s for s in segments_of(result) if s.text or not result.words]
    for speaker, group in groupby(segments, attrgetter("speaker")):
        run = list(group)
        for part in [run] if speaker else [[segment] for segment in run]:
            minutes, seconds = divmod(int(part[0].start), 60)
            head = f"[{minutes // 60}:{minutes % 60:02}:{seconds:02}] {speaker or ''}".rstrip()
            text = " ".join(segment.text for segment in part)
            lines = textwrap.wrap(text, WIDTH, break_long_words=False, break_on_hyphens=False)
            yield "\n".join([head, *lines])
