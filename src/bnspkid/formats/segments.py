"""Between a result's turns and words, and the timed lines of text that transcripts hold."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from operator import attrgetter

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Span, Turn, Word, join_turns

PAUSE = 1.0  # seconds without a word that end a turn made of words
_CLOSING = ".,;:!?…»”)%。、，？！،؟"
_OPENING = "«“(¿¡"
_SENTENCE_END = re.compile(r"[.!?…。？！][\"»”)]?$")
_WORD_PIECE = re.compile(r"-\w|[.,]\d|\.\w\.|['’](s|t|d|m|re|ve|ll)\b")
_LANGUAGES = {
    "en": ("english", "eng"),
    "fr": ("french", "fra", "fre"),
    "de": ("german", "deu", "ger"),
    "es": ("spanish", "spa"),
    "it": ("italian", "ita"),
    "": ("auto", "multi", "und"),
}
_ELIDED = re.compile(r"(?i)\W*([cdjlmnost]|\w*qu|aujourd)")


@dataclass(frozen=True, slots=True)
class Segment(Span):
    """A stretch of one speaker's talk. `words` is empty where a file does not time them."""

    speaker: str | None = None
    text: str = ""
    words: tuple[Word, ...] = ()


def tokens(text: str) -> list[str]:
    """Split text into words, joining detached punctuation to the word that it belongs to.

    >>> tokens("le journal , « Simon Tivolle » :")
    ['le', 'journal,', '«Simon', 'Tivolle»:']
    """
    pieces = unicodedata.normalize("NFC", text).split()
    if len(pieces) < 2:
        return pieces
    words: list[list[str]] = []
    opened = False
    for piece in pieces:
        if words and (opened or not piece.strip(_CLOSING)):
            words[-1].append(piece)
        else:
            words.append([piece])
        opened = not piece.strip(_OPENING)
    return ["".join(word) for word in words]


def spread(
    text: str, start: float, end: float, speaker: str | None, confidence: float | None = None
) -> list[Word]:
    """Estimate word times: each word takes a share of the span by its length."""
    words = tokens(text)
    if len(words) == 1:
        return [Word(start, end, words[0], speaker, confidence=confidence)]
    sums = list(accumulate((len(word) + 1 for word in words), initial=0))
    edges = [
        min(max(round(start + (end - start) * s / (sums[-1] or 1), 3), start), end) for s in sums
    ]
    return [
        Word(edges[at], edges[at + 1], word, speaker, confidence=confidence)
        for at, word in enumerate(words)
    ]


def text_of(words: Iterable[Word]) -> str:
    """Join words with spaces, except the pieces that Whisper cuts at hyphens and apostrophes."""
    return " ".join(word.text for word in joined(words))


def joined(words: Iterable[Word]) -> list[Word]:
    """Make one word of the pieces that Whisper cuts at hyphens and apostrophes."""
    whole: list[Word] = []
    before = ""
    for word in words:
        if whole and _continues(before, word.text):
            whole[-1] = replace(whole[-1], end=word.end, text=whole[-1].text + word.text)
        else:
            whole.append(word)
        before = word.text
    return whole


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text))


def _continues(before: str, text: str) -> bool:
    if _WORD_PIECE.match(text):
        return before[-1:].isalnum()
    return text.startswith(("'", "’")) and bool(_ELIDED.fullmatch(before))


def words_of(segments: Iterable[Segment]) -> list[Word]:
    """Return all the words, estimating missing times without mixing one speaker's lines."""
    lines: list[Sequence[Word]] = []
    next_start: dict[str | None, float] = {}
    for segment in sorted(segments, key=attrgetter("start"))[::-1]:
        following = next_start.get(segment.speaker, segment.end)
        end = min(segment.end, following) if following > segment.start else segment.end
        lines.append(segment.words or spread(segment.text, segment.start, end, segment.speaker))
        next_start[segment.speaker] = segment.start
    return [word for line in reversed(lines) for word in line]


def assemble(uri: str, segments: Sequence[Segment], *, language: str | None = None) -> Result:
    """Make a result with one turn for each segment that has a speaker."""
    turns = [turn for segment in segments for turn in _turns(segment)]
    return in_order(Result(uri, tuple(turns), tuple(words_of(segments)), language=language))


def _turns(segment: Segment) -> Iterator[Turn]:
    """Yield the segment's turn, or several if its words change speaker."""
    runs = [list(run) for _, run in groupby(segment.words, attrgetter("speaker"))]
    if not runs and segment.speaker:
        yield Turn(segment.start, segment.end, segment.speaker)
    for run in runs:
        start = segment.start if run is runs[0] else run[0].start
        end = segment.end if run is runs[-1] else run[-1].end
        if run[0].speaker:
            yield Turn(start, max(start, end), run[0].speaker)


def in_order(result: Result) -> Result:
    """Sort turns and words. Where only the words have speakers, make turns of them."""
    turns = result.turns or join_turns(
        (Turn(w.start, w.end, w.speaker) for w in result.words if w.speaker), gap=PAUSE
    )
    return replace(
        result,
        turns=tuple(sorted(turns, key=attrgetter("start", "end", "speaker"))),
        words=tuple(sorted(result.words, key=attrgetter("start"))),
    )


def with_speakers(words: Iterable[Word], turns: Sequence[Turn]) -> Iterator[Word]:
    """Give a word that has no speaker that of the turn in which it lies; `turns` are sorted."""
    for word in words:
        middle = (word.start + word.end) / 2
        at = bisect_right(turns, middle, key=attrgetter("start")) - 1
        inside = word.speaker is None and at >= 0 and middle <= turns[at].end + 1e-6
        yield replace(word, speaker=turns[at].speaker) if inside else word


def with_even_labels(result: Result) -> Result:
    """Make one speaker of labels that look the same, whatever their spaces and Unicode form."""
    labels = {turn.speaker for turn in result.turns}
    even = {label: " ".join(unicodedata.normalize("NFC", label).split()) for label in labels}
    if result.speakers or all(old == new for old, new in even.items()):
        return result
    return in_order(result.relabel(even))


def by_show(rows: Iterable[tuple[str, Turn | Word | Segment]], stem: str) -> list[Result]:
    """Gather rows into one result per show. No rows at all are one empty show."""
    shows: defaultdict[str, list[Turn | Word | Segment]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for uri, item in rows:
        shows[spellings.setdefault(unicodedata.normalize("NFC", uri), uri)].append(item)
    results = []
    for uri, items in shows.items():
        told = assemble(uri, [item for item in items if isinstance(item, Segment)])
        turns = told.turns + tuple(item for item in items if isinstance(item, Turn))
        words = told.words + tuple(item for item in items if isinstance(item, Word))
        results.append(in_order(Result(uri, turns, words)))
    return results or [Result(stem)]


def turns_only(result: Result) -> tuple[Turn, ...]:
    """Return the turns for a format that holds nothing else, if that leaves something."""
    turns = in_order(result).turns
    if result.words and not turns:
        raise InputError(
            f"this format holds speaker turns, and {result.uri!r} has words but no speakers; "
            "write .json, .vtt or .txt"
        )
    return turns


def deal(words: Iterable[Word], turns: Sequence[Turn]) -> list[list[Word]]:
    """Give each word to the nearest turn of its speaker ("" for none); `turns` are sorted."""
    own: defaultdict[str, list[int]] = defaultdict(list)
    for at, turn in enumerate(turns):
        own[turn.speaker].append(at)
    dealt: list[list[Word]] = [[] for _ in turns]
    latest: dict[str, int] = {}
    for word in words:
        speaker, middle = word.speaker or "", (word.start + word.end) / 2
        after = bisect_right(own[speaker], middle, key=lambda at: turns[at].start)
        near = own[speaker][max(after - 1, 0) : after + 1]
        _, nearest = min((max(turns[at].start - middle, middle - turns[at].end), at) for at in near)
        latest[speaker] = max(nearest, latest.get(speaker, 0))  # words keep their order
        dealt[latest[speaker]].append(word)
    return dealt


def segments_of(result: Result) -> list[Segment]:
    """Return each turn with its words. Words that no turn can take get segments of their own."""
    result = in_order(result)
    speakers = {turn.speaker for turn in result.turns}
    strays = (w for w in result.words if w.speaker not in speakers)
    extra = join_turns((Turn(w.start, w.end, w.speaker or "") for w in strays), gap=PAUSE)
    turns = sorted(result.turns + extra)
    return [
        Segment(turn.start, turn.end, turn.speaker or None, text_of(words), tuple(words))
        for turn, words in zip(turns, deal(result.words, turns), strict=True)
    ]


def lines_of(result: Result, *, characters: int, seconds: float) -> list[Segment]:
    """Cut the segments into lines of about this size at most, which still cover every turn."""
    lines = (line for s in segments_of(result) for line in _cut(s, characters, seconds))
    return sorted(lines, key=attrgetter("start"))


def _cut(segment: Segment, characters: int, seconds: float) -> Iterator[Segment]:
    start, length = segment.start, 0
    line: list[Word] = []
    for word in segment.words:
        full = length + len(word.text) > characters or word.end - start > seconds
        ended = length > characters / 4 and ends_sentence(line[-1].text)
        inside = start + 0.01 < word.start < segment.end - 0.01
        if line and (full or ended) and inside and not _continues(line[-1].text, word.text):
            yield Segment(start, word.start, segment.speaker, text_of(line), tuple(line))
            start, length, line = word.start, 0, []
        line.append(word)
        length += len(word.text) + 1
    yield Segment(start, segment.end, segment.speaker, text_of(line), tuple(line))


def language_code(value: object) -> str | None:
    """Return the ISO 639 code of a tag such as fr-FR, or of a name as Whisper's API writes it."""
    code = re.split("[-_]", value.strip().lower())[0] if isinstance(value, str) else ""
    return next((own for own, names in _LANGUAGES.items() if code in names), code) or None
