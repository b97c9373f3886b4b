"""Who says what in cues: voices, labels before the words, and marks of a change of speaker.

A change to a speaker whom the file does not identify starts a new speaker, `unknown#N`, so that
nobody is given another's words.
"""

import html
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption, Word
from bnspkid.formats import labels
from bnspkid.formats.cues import Cue, unrolled
from bnspkid.formats.markup import SOUND, evenly_spaced, without_directions
from bnspkid.formats.plain import Edit, Rename, edited
from bnspkid.formats.segments import Segment, assemble, spread

Seen = dict[str, str | None]

JOINER = "\u2060"  # invisible; written before words that would be taken for a label or a mark

_ASIDE = r"(?:[ \t]*[(\[][^()\[\]\n]{0,60}[)\]]){0,2}"
_PARTY = r"\([A-Z][\w-]{0,6}\),"  # JOHN DOE (R), OHIO:
_NAME = rf"""\w(?:(?:[^\n:!?()\[\]<>"“«=;{JOINER}]|{_PARTY}){{0,120}}?[^\s:!()\[\]<>"*,=;：])??"""
_OPENING = re.compile(
    rf"""(?mx)
    (?: (?P<chevron> >{{2,3}} | \[SPEAKER_TURN\] ) | ^[ \t]*+ (?P<dash> [-–—](?![-\d]|[ ]*$) )? )
    [ \t]*+
    (?: \[ (?P<boxed> [^\[\]\n]{{1,200}} ) \] : (?=\s|$)
      | \*{{0,2}} (?P<bare> {_NAME} ) {_ASIDE} \*{{0,2}} [ \xa0]?
        (?: :\*{{0,2}} (?=[^\d/:]|$) | ： )
      | [(\[] (?P<aside> {_NAME} ) [)\]] (?=[ \t]*\S|\n.)
    )?"""
)
_ENDS_SENTENCE = re.compile(r"""(?:^|[.!?…)\]♪-]["”»']?)\s*$""")
_SPLIT = re.compile(r"#\d+$")
_MOSTLY = 0.8
_LAPSE = 2.0  # seconds of silence


@dataclass(frozen=True, slots=True)
class _Change:
    start: int  # the characters of a cue's text that mark it
    end: int
    label: str | None = None
    kind: str = "voice"  # or the group of `_OPENING` that holds the label
    mark: str | None = None  # "chevron" or "dash"
    mark_end: int = 0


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


def starts_with_label(text: str) -> bool:
    """Tell whether a line, taken alone, seems to start with a speaker."""
    first = next(_marked(text[:200]), None)
    label = first and not first.start and first.label
    if not first or not label:
        return bool(first and first.mark == "chevron")
    if first.kind == "boxed" or labels.is_placeholder(label) or labels.is_role(label):
        return True
    return (first.kind == "bare" or _is_named_aside(label)) and not labels.is_prose(label)


def as_speech(text: str) -> str:
    """Keep the words of a cue that we write from being read as labels, marks or directions."""
    for change in reversed(list(_marked(text))):
        prose = change.kind == "bare" and not change.mark and labels.is_prose(change.label or "")
        if not prose or (change.label or "").isupper() or labels.is_role(change.label or ""):
            at = change.start + (change.mark == "chevron")
            text = text[:at] + JOINER + text[at:]
    return text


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
        for start, end in [*places, *_label_places(text, cue)]:
            label = " ".join(html.unescape(text[start:end]).split()).casefold()
            if label in current and (name := rename(current[label])):
                yield start, end, escape(name)


def _label_places(text: str, cue: Cue) -> Iterator[tuple[int, int]]:
    """Find the labels of a cue in the file, where they lie among markup."""
    written = {change.label for change in _marked(cue.text) if change.label}
    for label in written | {html.escape(label, quote=False) for label in written}:
        pattern = re.compile(
            rf"(?m)(?:^|[>}}]|&gt;|(?<!\S)[-–—])[ \t*]*+[(\[]?({re.escape(label)})"
            rf"(?:[)\]]|(?:</?\w[^<>]*>)*{_ASIDE}(?:</?\w[^<>]*>|\*)*[ \xa0]?[:：])"
        )
        for found in pattern.finditer(evenly_spaced(text[slice(*cue.place)])):
            yield cue.place[0] + found.start(1), cue.place[0] + found.end(1)


def _segments(cues: Sequence[Cue], prose: bool) -> Iterator[tuple[list[Segment], Seen]]:
    """Yield the segments of each cue, and the speakers of its labels."""
    cues = cues if prose else unrolled(cues)
    changes = _voiced(cues) if any(v.label for c in cues for v in c.voices) else _labelled(cues)
    holds = prose or _labels_hold(changes)
    lapses = holds and not prose and _labels_lapse(changes)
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


def _marked(text: str) -> Iterator[_Change]:
    """Yield every mark of a change in a text, and whatever may be a label."""
    for found in _OPENING.finditer(evenly_spaced(text)):
        mark = "chevron" if found["chevron"] else "dash" if found["dash"] else None
        kind = next((kind for kind in ("boxed", "bare", "aside") if found[kind]), "")
        if kind or mark:
            label = found[kind].strip() or None if kind else None
            yield _Change(*found.span(), label, kind, mark, found.end(mark or 0))


def _voiced(cues: Sequence[Cue]) -> list[list[_Change]]:
    """Take the format's voices. A label that says the voice again is no speech."""
    changes = []
    for cue in cues:
        found = list(dict.fromkeys(_Change(v.at, v.at, v.label) for v in cue.voices))
        own = {voice.label for voice in cue.voices}
        for change in _marked(cue.text):
            opens = any(not cue.text[v.at : change.start].strip() for v in cue.voices if v.label)
            if change.label and change.label in own:
                found.append(replace(change, kind="voice"))
            elif change.mark and opens:
                found.append(replace(_bare_mark(change), kind="same"))
            elif change.mark == "chevron":
                found.append(_bare_mark(change))
        changes.append(sorted(found, key=lambda change: change.start))
    return changes


def _labelled(cues: Sequence[Cue]) -> list[list[_Change]]:
    """Take labels and marks from the text. A dash counts only where speakers are told apart."""
    marked = [list(_marked(cue.text)) for cue in cues]
    accepted = _accepted(cues, marked)
    told = bool(accepted) or any(c.mark == "chevron" for found in marked for c in found)
    changes = []
    for found in marked:
        kept = [
            change if change.label and change.label.casefold() in accepted else mark
            for change in found
            if (mark := _bare_mark(change)).mark or (change.label or "").casefold() in accepted
        ]
        changes.append(kept if told else [replace(change, kind="same") for change in kept])
    return changes


def _bare_mark(change: _Change) -> _Change:
    return _Change(change.start, change.mark_end, None, "mark", change.mark)


def _accepted(cues: Sequence[Cue], marked: Sequence[Sequence[_Change]]) -> set[str]:
    """Tell speakers' labels from speech before a colon, by the habits of the whole file."""
    sure: set[str] = set()
    places: list[tuple[int, str, _Change]] = []
    for at, (cue, found) in enumerate(zip(cues, marked, strict=True)):
        for change in found:
            label = change.label or ""
            if change.kind == "boxed" or (label[2:] and _is_numbered(label)):
                sure.add(label.casefold())
            elif label and _may_open(cue.text, change, found[0]):
                places.append((at, label, change))
    places = [p for p in places if p[2].kind == "bare" or _is_named_aside(p[1])]
    times = Counter(label.casefold() for _, label, _ in places)
    filled = sum(bool(cue.text.strip()) for cue in cues)
    everywhere = len({at for at, _, _ in places}) >= max(_MOSTLY * filled, 3)
    firm = [label for _, label, _ in places if times[label.casefold()] > 1]
    capitals = len(firm) >= 10 and sum(map(str.isupper, firm)) >= 0.95 * len(firm)

    shouted = sum(cue.text.isupper() for cue in cues) > filled / 2

    def is_label(label: str, change: _Change) -> bool:
        again = times[label.casefold()]
        if labels.is_role(label) or labels.is_placeholder(label):
            return True
        if label.isupper() and not shouted and label[3:] and change.kind == "bare":
            return len(label.split()) > 1 or not labels.is_prose(label)
        if labels.is_prose(label):
            return again >= 3 and everywhere
        label = labels.without_post(label)
        if labels.is_capitalised(label):
            return bool(again > 1 or change.mark or label.isupper() or not capitals)
        return everywhere or (len(label.split()) < 4 and (again > 2 or change.mark == "chevron"))

    likely = [(at, label, c) for at, label, c in places if is_label(label, c)]
    chevrons = any(change.mark == "chevron" for found in marked for change in found)
    habit = sure or chevrons or _is_a_habit([at for at, _, _ in likely], len(cues))
    return sure | {label.casefold() for _, label, _ in likely if habit}


def _may_open(text: str, change: _Change, first: _Change) -> bool:
    """Tell whether a speaker can take over here, rather than a sentence run on from above."""
    if change.mark or _ENDS_SENTENCE.search(text[max(change.start - 40, 0) : change.start]):
        return True
    label = change.label or ""
    return (label.isupper() and not text.isupper()) or (not first.start and label.istitle())


def _is_numbered(label: str) -> bool:
    return labels.is_placeholder(label) and not label.isdigit()


def _is_named_aside(label: str) -> bool:
    """Tell `[Jane] Hello` from `[door slams] Hello`."""
    return label.istitle() and not (SOUND.search(label) or re.search(r"(ing|s)$", label))


def _is_a_habit(named: list[int], count: int) -> bool:
    """Tell speakers' names from a stray "Recipe: ": they open the file, or recur."""
    if len(named) < 2:
        return named == [0]
    return named[0] < 3 or len(named) >= count / 100


def _labels_hold(changes: Sequence[Sequence[_Change]]) -> bool:
    """Tell a file that names the speaker at each change from one that does so on every cue."""
    firsts = [found[0] if found else None for found in changes]
    unlabelled = firsts.count(None)
    again = sum(bool(a and b and a.label and a.label == b.label) for a, b in pairwise(firsts))
    given = [change for change in firsts if change and change.label]
    if given and all(c.kind == "boxed" and _is_numbered(c.label or "") for c in given):
        return False  # WhisperX leaves the label off where it found no speaker
    if any(change.kind == "voice" for change in given):
        return unlabelled > max(2 * again, 2)
    return unlabelled >= again / 3


def _labels_lapse(changes: Sequence[Sequence[_Change]]) -> bool:
    """Tell subtitles that name only those who are out of the picture, and so miss changes.

    They name a speaker again who, by their own marks, never stopped.
    """
    marks = [(at, change) for at, found in enumerate(changes) for change in found]
    again = sum(
        a.kind == "bare" and a.label == b.label and later - at > 1
        for (at, a), (later, b) in pairwise(marks)
    )
    return again >= 3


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

    def after(self, change: _Change, seen: Seen) -> str | None:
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

    def _labelled(self, change: _Change) -> str | None:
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
