"""Find where the speaker changes in cues, and tell a label from speech before a colon."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from bnspkid.core.errors import InputError
from bnspkid.formats import labels
from bnspkid.formats.cues import Cue
from bnspkid.formats.markup import SOUND, evenly_spaced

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
_FILLED = re.compile(r"\S")
_MOST = 500  # labels in one cue
_MOSTLY = 0.8


@dataclass(frozen=True, slots=True)
class Change:
    start: int  # the characters of a cue's text that mark it
    end: int
    label: str | None = None
    kind: str = "voice"  # or the group of `_OPENING` that holds the label
    mark: str | None = None  # "chevron" or "dash"
    mark_end: int = 0


def changes_in(cues: Sequence[Cue]) -> list[list[Change]]:
    """Return each cue's changes of speaker: the format's voices if it has any, else the text's."""
    for cue in cues:
        labels_in = (change for change in _marked(cue.text) if change.label)
        if len(cue.text) > _MOST and len(cue.voices) + sum(1 for _ in labels_in) > _MOST:
            raise InputError(f"a cue has over the limit of {_MOST} speakers' labels; split it")
    return _voiced(cues) if any(v.label for c in cues for v in c.voices) else _labelled(cues)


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


def label_places(text: str, cue: Cue) -> Iterator[tuple[int, int]]:
    """Find the labels of a cue in the file, where they lie among markup."""
    written = {change.label for change in _marked(cue.text) if change.label}
    for label in written | {html.escape(label, quote=False) for label in written}:
        pattern = re.compile(
            rf"(?m)(?:^|[>}}]|&gt;|(?<!\S)[-–—])[ \t*]*+[(\[]?({re.escape(label)})"
            rf"(?:[)\]]|(?:</?\w[^<>]*>)*{_ASIDE}(?:</?\w[^<>]*>|\*)*[ \xa0]?[:：])"
        )
        for found in pattern.finditer(evenly_spaced(text[slice(*cue.place)])):
            yield cue.place[0] + found.start(1), cue.place[0] + found.end(1)


def _marked(text: str) -> Iterator[Change]:
    """Yield every mark of a change in a text, and whatever may be a label."""
    for found in _OPENING.finditer(evenly_spaced(text)):
        mark = "chevron" if found["chevron"] else "dash" if found["dash"] else None
        kind = next((kind for kind in ("boxed", "bare", "aside") if found[kind]), "")
        if kind or mark:
            label = found[kind].strip() or None if kind else None
            yield Change(*found.span(), label, kind, mark, found.end(mark or 0))


def _voiced(cues: Sequence[Cue]) -> list[list[Change]]:
    """Take the format's voices. A label that says the voice again is no speech."""
    changes = []
    for cue in cues:
        found = list(dict.fromkeys(Change(v.at, v.at, v.label) for v in cue.voices))
        own = {voice.label for voice in cue.voices}
        for change in _marked(cue.text):
            since = max((v.at for v in cue.voices if v.label and v.at <= change.end), default=None)
            opens = since is not None and not _FILLED.search(cue.text, since, change.start)
            if change.label and change.label in own:
                found.append(replace(change, kind="voice"))
            elif change.mark and opens:
                found.append(replace(_bare_mark(change), kind="same"))
            elif change.mark == "chevron":
                found.append(_bare_mark(change))
        changes.append(sorted(found, key=lambda change: change.start))
    return changes


def _labelled(cues: Sequence[Cue]) -> list[list[Change]]:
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


def _bare_mark(change: Change) -> Change:
    return Change(change.start, change.mark_end, None, "mark", change.mark)


def _accepted(cues: Sequence[Cue], marked: Sequence[Sequence[Change]]) -> set[str]:
    """Tell speakers' labels from speech before a colon, by the habits of the whole file."""
    sure: set[str] = set()
    places: list[tuple[int, str, Change]] = []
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

    def is_label(label: str, change: Change) -> bool:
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


def _may_open(text: str, change: Change, first: Change) -> bool:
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


def labels_hold(changes: Sequence[Sequence[Change]]) -> bool:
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


def labels_lapse(changes: Sequence[Sequence[Change]]) -> bool:
    """Tell subtitles that name only those who are out of the picture, and so miss changes.

    They name a speaker again who, by their own marks, never stopped.
    """
    marks = [(at, change) for at, found in enumerate(changes) for change in found]
    again = sum(
        a.kind == "bare" and a.label == b.label and later - at > 1
        for (at, a), (later, b) in pairwise(marks)
    )
    return again >= 3
