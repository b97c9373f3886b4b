"""Who says what in cues: voices, labels before the words, and marks of a change of speaker.

A change to a speaker whom the file does not identify starts a new speaker, `unknown#N`, so that
nobody is given another's words.
"""

import html
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption, Word
from bnspkid.formats import labels
from bnspkid.formats.changes import (
    JOINER,
    Change,
    changes_in,
    label_places,
    labels_hold,
    labels_lapse,
)
from bnspkid.formats.cues import Cue, unrolled
from bnspkid.formats.markup import without_directions
from bnspkid.formats.plain import Edit, Rename, edited
from bnspkid.formats.segments import Segment, assemble, spread

Seen = dict[str, str | None]  # the speakers of one cue, by label

_SPLIT = re.compile(r"#\d+$")
_LAPSE = 2.0  # seconds of silence


def from_captions(uri: str, captions: Sequence[Caption], language: str | None = None) -> Result:
    """Read the words and speakers of subtitles whose markup is gone."""
    return from_cues(uri, [Cue(c.start, c.end, c.text) for c in captions], language=language)


def from_cues(
    uri: str, cues: Sequence[Cue], *, language: str | None = None, prose: bool = False
) -> Result:
    """Read words and speakers. In `prose`, nothing rolls, and a label always holds to the next."""
    segments = [segment for said, _ in _segments(cues, prose) for segment in said]
    spoken = [segment for segment in segments if segment.text]
    if not segments and any(cue.text.strip() for cue in cues):
        raise InputError("holds marks or stage directions but no words; is it the right file?")
    return assemble(uri, spoken or segments, language=language)


def renamed_cues(
    text: str,
    cues: Sequence[Cue],
    rename: Rename,
    *,
    escape: Callable[[str], str] = str,
    prose: bool = False,
) -> Iterator[Edit]:
    """Put names in the place of voices and labels, also where rolling lines repeat them."""
    current: dict[str, str] = {}  # the speaker that a label stands for at this point
    for cue, (_, seen) in zip(cues, _segments(cues, prose), strict=True):
        current |= {" ".join(label.split()).casefold(): who for label, who in seen.items() if who}
        places = [voice.place for voice in cue.voices if voice.place]
        for start, end in [*places, *label_places(text, cue)]:
            label = " ".join(html.unescape(text[start:end]).split()).casefold()
            if label in current and (name := rename(current[label])):
                yield start, end, escape(name)


def _segments(cues: Sequence[Cue], prose: bool) -> Iterator[tuple[list[Segment], Seen]]:
    """Yield the segments of each cue, and the speakers of its labels."""
    cues = cues if prose else unrolled(cues)
    changes = changes_in(cues)
    holds = prose or labels_hold(changes)
    lapses = holds and not prose and labels_lapse(changes)
    speakers, silent_from = _Speakers(), 0.0
    if any(change.mark == "chevron" for found in changes for change in found):
        speakers.change()
    for cue, found in zip(cues, changes, strict=True):
        if lapses and speakers.current and cue.start - silent_from > _LAPSE:
            speakers.change()
        blanks = ((c.start, c.end, " " * (c.end - c.start)) for c in found)
        text = without_directions(edited(cue.text, blanks))
        parts = [(0, speakers.current if holds else None, False)]
        seen: Seen = {}
        for change in found:
            if text[parts[-1][0] : change.start].strip():
                speakers.spoken.add(parts[-1][1])
            parts.append((change.start, speakers.after(change, seen), change.label is not None))
        said = list(_shared(cue, text, parts))
        speakers.spoken |= {segment.speaker for segment in said}
        silent_from = cue.end if said else silent_from
        yield said, seen


class _Speakers:
    """Follows the changes of speaker through a file."""

    def __init__(self) -> None:
        self.current: str | None = None
        self._spellings: dict[str, str] = {}
        self._times: Counter[str] = Counter()
        self.spoken: set[str | None] = set()
        self._unknown = 1

    def change(self) -> None:
        """Pass to a speaker whom the file does not identify."""
        self._unknown += f"unknown#{self._unknown}" in self.spoken
        self.current = f"unknown#{self._unknown}"

    def after(self, change: Change, seen: Seen) -> str | None:
        """Return the speaker after a change; `seen` has those of the same cue, by label."""
        if change.label is not None:
            if change.label not in seen:
                seen[change.label] = self._labelled(change)
            self.current = seen[change.label]
        elif change.kind == "voice":
            self.current = None
        elif change.kind != "same":
            self.change()
        return self.current

    def _introduce(self, label: str) -> None:
        """After `JANE DOE, HOST:`, let `DOE:` be the same speaker, unless there are two Does."""
        name, comma, _ = label.partition(",")
        words = re.sub(r"\(.*", "", name).casefold().split()
        if comma and len(words) > 1 and words[-1].isalpha() and not labels.is_role(words[-1]):
            first = self._spellings.setdefault(words[-1], label) == label
            self._spellings[words[-1]] = label if first else words[-1].upper()

    def _labelled(self, change: Change) -> str | None:
        label = " ".join((change.label or "").split())
        if not label or labels.is_nobody(label):
            return None
        if change.kind == "bare":
            label = self._spellings.setdefault(label.casefold(), label)
            self._introduce(label)
        same = _SPLIT.sub("", self.current or "") == label and not change.mark
        if not labels.is_anybody(label) or (label.lower() == "reporter" and not change.mark):
            return label
        self._times[label] += not same
        return label if self._times[label] < 2 else f"{label}#{self._times[label]}"


def _shared(cue: Cue, text: str, parts: list[tuple[int, str | None, bool]]) -> Iterator[Segment]:
    """Share a cue's time among its speakers, by the times in it and the length of what is said."""
    if len(parts) == 2 and not cue.times and not text[: parts[1][0]].strip():
        parts = parts[1:]
    if len(parts) == 1 and not cue.times:
        if (said := _said(text)) or (parts[0][2] and parts[0][1]):
            yield Segment(cue.start, cue.end, parts[0][1], said)
        return
    time = _clock(cue, text)
    ends = [start for start, _, _ in parts[1:]] + [len(text)]
    for (start, speaker, labelled), end in zip(parts, ends, strict=True):
        if said := _said(text[start:end]):
            words = _timed_words(text, start, end, speaker, cue, time) if cue.times else ()
            yield Segment(time(start), time(end), speaker, said, tuple(words))
        elif labelled and speaker and not text.strip():
            yield Segment(cue.start, cue.end, speaker)


def _said(text: str) -> str:
    return " ".join(text.replace(JOINER, "").split()) if text.strip(" \n.,:-–—") else ""


def _clock(cue: Cue, text: str) -> Callable[[int], float]:
    """Return the time of each character, between those whose time is known."""
    lengths = [len(word) + 1 for word in text.split()]
    starts = [word.start() for word in re.finditer(r"\S+", text)]
    sums = list(accumulate(lengths, initial=0))

    def said_before(at: int) -> int:
        return sums[bisect_right(starts, at - 1)]

    known = {0: cue.start} | {said_before(at): time for at, time in cue.times}
    known.setdefault(sums[-1], cue.end)
    places = sorted(known)
    times = list(accumulate((min(max(known[p], cue.start), cue.end) for p in places), max))

    def time(at: int) -> float:
        said = said_before(at)
        left = bisect_right(places, said) - 1
        if places[left] == said:
            return times[left]
        share = (said - places[left]) / (places[left + 1] - places[left])
        return min(times[left] + share * (times[left + 1] - times[left]), times[left + 1])

    return time


def _timed_words(
    text: str, start: int, end: int, speaker: str | None, cue: Cue, time: Callable[[int], float]
) -> Iterator[Word]:
    spaced = (at for at, _ in cue.times if text[at - 1 : at + 1].split() != [text[at - 1 : at + 1]])
    edges = sorted({start, end, *(at for at in spaced if start < at < end)})
    for first, last in pairwise(edges):
        yield from spread(_said(text[first:last]), time(first), time(last), speaker)
