"""Cut a show into subtitles fit for air: two short lines, one cue at a time."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter

from bnspkid.core.result import Result
from bnspkid.core.timeline import Span
from bnspkid.formats.segments import Segment, ends_sentence, joined, segments_of

WIDTH = 42  # characters of a line
SECONDS = 7


@dataclass(frozen=True, slots=True)
class Subtitle(Span):
    speaker: str | None
    lines: tuple[str, ...]


def subtitles(
    result: Result, announce: Callable[[str | None], str] = lambda _: ""
) -> list[Subtitle]:
    """Return the cues. `announce` gives what to write before a speaker who takes over.

    A show with no words gets a cue for each turn, which may overlap another's.
    """
    segments = segments_of(result)
    if not result.words:
        return [Subtitle(s.start, s.end, s.speaker, ()) for s in segments]
    cues: list[Subtitle] = []
    pieces = sorted(_between_changes([s for s in segments if s.words]), key=attrgetter("start"))
    for speaker, run in groupby(pieces, attrgetter("speaker")):
        opening = announce(speaker) if result.turns or speaker else ""
        for piece in _whole_sentences(list(run)):
            cues += _cut(piece, opening)
            opening = ""
    return _one_at_a_time(cues)


def timing(cue: Span, decimal: str) -> str:
    """Write a cue's times; it lasts a millisecond at least, as players require."""
    start = round(cue.start * 1000)
    times = (
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}{decimal}{ms % 1000:03}"
        for ms in (start, max(round(cue.end * 1000), start + 1))
    )
    return " --> ".join(times)


def _between_changes(segments: Sequence[Segment]) -> Iterator[Segment]:
    """Cut a turn where another starts inside it, so that an interjection keeps its place."""
    starts = [segment.start for segment in segments]
    for segment in segments:
        begun = groupby(joined(segment.words), lambda word: bisect_right(starts, word.start))
        runs = [list(run) for _, run in begun]
        for run in runs:
            start = segment.start if run is runs[0] else run[0].start
            end = segment.end if run is runs[-1] else run[-1].end
            yield Segment(start, max(start, end), segment.speaker, "", tuple(run))


def _whole_sentences(pieces: Sequence[Segment]) -> Iterator[Segment]:
    """Join one speaker's turns where a sentence runs on from one to the next."""
    cuts = [
        at
        for at, (a, b) in enumerate(pairwise(pieces), 1)
        if ends_sentence(a.words[-1].text) or not 0 <= b.start - a.end < 0.5
    ]
    for first, last in pairwise([0, *cuts, len(pieces)]):
        words = tuple(word for piece in pieces[first:last] for word in piece.words)
        yield replace(pieces[first], end=pieces[last - 1].end, words=words)


def _cut(piece: Segment, opening: str) -> Iterator[Subtitle]:
    start, texts, count = max(piece.start, piece.words[0].start - 1), [opening], 0
    for at, word in enumerate(piece.words):
        ended = len(" ".join(texts)) > WIDTH / 2 and ends_sentence(texts[-1])
        full = not _lines([*texts, word.text]) or word.end - start > SECONDS
        if count and (full or ended):
            end = min(word.start, piece.words[at - 1].end + 1)
            yield Subtitle(start, max(start, end), piece.speaker, _shown(texts))
            start, texts, count = max(start, word.start), [], 0
        texts.append(word.text)
        count += 1
    end = min(piece.end, piece.words[-1].end + 1)
    yield Subtitle(start, max(start, end), piece.speaker, _shown(texts))


def _shown(texts: list[str]) -> tuple[str, ...]:
    """Break the lines; a name or a word that is longer than a line stays whole."""
    return _lines(texts) or tuple(filter(None, (texts[0], " ".join(texts[1:]))))


def _lines(texts: list[str]) -> tuple[str, ...]:
    """Return one line, or the two most even ones, or none if they would be too long."""
    texts = list(filter(None, texts))
    whole = " ".join(texts)
    if len(whole) <= WIDTH:
        return (whole,)
    if len(whole) > 2 * WIDTH + 1:
        return ()
    pairs = ((" ".join(texts[:at]), " ".join(texts[at:])) for at in range(1, len(texts)))
    best = min(pairs, key=lambda pair: max(map(len, pair)), default=(whole,))
    return best if max(map(len, best)) <= WIDTH else ()


def _one_at_a_time(cues: list[Subtitle]) -> list[Subtitle]:
    """Let cues that overlap share their time by length, to the millisecond."""
    groups: list[list[Subtitle]] = []
    reached = -1.0
    for cue in cues:
        if cue.start >= reached - 1e-6:
            groups.append([])
        groups[-1].append(cue)
        reached = max(reached, cue.end)
    shown: list[Subtitle] = []
    for group in groups:
        start, end = group[0].start, max(cue.end for cue in group)
        total, done = sum(len("".join(cue.lines)) + 1 for cue in group), 0
        for cue in group:
            since = round(
                max(start + (end - start) * done / total, *(c.end for c in shown[-1:]), 0), 3
            )
            done += len("".join(cue.lines)) + 1
            until = round(max(start + (end - start) * done / total, since + 0.001), 3)
            shown.append(replace(cue, start=since, end=until))
    return shown
