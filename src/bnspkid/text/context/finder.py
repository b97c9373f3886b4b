"""Find full names with no list: propose short spans of tokens, and describe them for rating."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.text.context.lexicon import Kind, Mark, Reading, Shape
from bnspkid.text.context.linear import hashed, sigmoid
from bnspkid.text.context.talk import Talk
from bnspkid.text.first_names import first_names
from bnspkid.text.languages import PARTICLES, language
from bnspkid.text.tokens import Tokens

LONGEST = 5  # tokens

_HOPELESS = -7.0  # a logit
_LOWER_PARTICLES = language().lower_particles


@dataclass(frozen=True, slots=True)
class Found:
    start: int
    stop: int
    namehood: float  # the probability that these tokens are somebody's full name


def unbroken_spans(talk: Talk, reading: Reading, first: NDArray, last: NDArray) -> NDArray:
    """Return the spans from a token flagged in `first` to one in `last`; shape (spans, 2).

    None crosses punctuation, or cuts a compound. One may cross a turn's edge, which is inexact.
    """
    breaks = ~reading.joined & ((reading.kinds != Kind.LETTER) | (reading.marks != Mark.STOP))
    if "jr" in talk.tokens.keys:
        breaks[:-1] &= np.array([key != "jr" for key in talk.tokens.keys[1:]], bool)
    hyphen = reading.marks == Mark.HYPHEN
    starts = np.flatnonzero(first & ~np.roll(hyphen, 1))
    spans = []
    for length in range(2, LONGEST + 1):
        starts = starts[starts + length <= len(first)]
        starts = starts[~breaks[starts + length - 2]]
        whole = starts[last[starts + length - 1] & ~hyphen[starts + length - 1]]
        spans.append(np.column_stack([whole, whole + length]))
    return np.vstack(spans)


def proposals(talk: Talk, reading: Reading) -> NDArray:
    """Return the spans that could be a full name at all; shape (spans, 2)."""
    kinds, first_name = reading.kinds, reading.first_name
    unknown, title = kinds == Kind.UNKNOWN, kinds == Kind.TITLE  # King and Pope are surnames too
    if reading.cased:
        capital = reading.shapes >= Shape.OPENING
        first = (capital & (kinds < Kind.FREQUENT)) | (first_name & (capital | unknown))
        first |= (reading.shapes == Shape.CAPITAL) & (kinds == Kind.LETTER)
        last = (capital & ((kinds <= Kind.FUNCTION) | title)) | unknown
        inner = capital | unknown | (kinds == Kind.PARTICLE)
    else:
        first = unknown | first_name
        last = (kinds <= Kind.FREQUENT) | title
        inner = (kinds <= Kind.RARE) | first_name | (reading.marks == Mark.HYPHEN)
        inner |= (kinds == Kind.PARTICLE) | (kinds == Kind.LETTER)
    first &= ~title & ((kinds != Kind.PARTICLE) | (reading.spread > 1))
    spans = unbroken_spans(talk, reading, first, last)
    head, tail = spans[:, 0], spans[:, 1] - 1
    outsiders = np.cumsum(~inner)
    # Some transcripts leave whole names in lower case, but "Maria wonders" is none.
    uneven = (reading.shapes[tail] == Shape.LOWER) & (reading.marks[tail - 1] != Mark.HYPHEN)
    uneven &= reading.shapes[head] != Shape.LOWER
    spaces = np.cumsum(np.roll(reading.marks != Mark.HYPHEN, 1))  # "Anne-Marie" is one word
    return spans[(outsiders[tail - 1] == outsiders[head]) & ~uneven & (spaces[tail] > spaces[head])]


def span_features(talk: Talk, reading: Reading, spans: NDArray) -> NDArray:
    """Describe each span by the sorts of its tokens and the words around; never by a name."""
    start, stop = spans.T
    length = stop - start
    words, sorts, marks, endings = (
        np.pad(column, 3)
        for column in (reading.words, reading.sorts, reading.marks, reading.endings)
    )
    first, last = start + 3, stop + 2
    second, penult = np.where(length > 2, first + 1, 0), np.where(length > 3, last - 1, 0)
    before, after = marks[first - 1], marks[last]
    hyphens = marks[first] == Mark.HYPHEN, marks[last - 1] == Mark.HYPHEN
    cased = np.full(len(spans), reading.cased)
    repeats, first_alone, last_alone = _repeats(talk.tokens, spans)
    keys, surnames = talk.tokens.keys, first_names().surnames
    surname = np.array([keys[at - 1] in surnames for at in stop.tolist()], bool)
    by_ear = np.full(len(spans), talk.recognised)
    jobs = language().jobs
    titled = np.array([keys[at - 1] in jobs for at in start.tolist()], bool) & (before != Mark.STOP)
    return hashed([
        (length, *hyphens, cased),
        (sorts[first],), (sorts[last],), (length, sorts[second]), (sorts[penult],),
        (sorts[first], sorts[last], length > 2),
        (sorts[first], sorts[second], sorts[penult], sorts[last], *hyphens),
        (sorts[first - 1], before), (sorts[first - 1], before, sorts[first]),
        (sorts[last + 1], after), (sorts[last + 1], after, sorts[last], length > 2),
        (words[first],), (words[second],), (words[penult],), (words[last],), (words[last], cased),
        (endings[first],), (endings[last],),
        (words[first - 1],), (words[first - 1], cased), (words[first - 2],),
        (words[first - 2], words[first - 1]),
        (words[first - 3], words[first - 2], words[first - 1]),
        (words[last + 1],), (words[last + 1], cased), (words[last + 2],),
        (words[last + 1], words[last + 2]),
        (before, after), (repeats, cased), (first_alone, sorts[first]), (last_alone, sorts[last]),
        (surname, sorts[last]), (surname, sorts[first], length > 2),
        (surname, first_alone, last_alone, cased),
        (by_ear, surname, sorts[last]), (by_ear, surname, sorts[first], last_alone > 0),
        (titled, cased, sorts[first]), (titled, surname, sorts[last], length > 2),
    ])  # fmt: skip


def choose(talk: Talk, reading: Reading, spans: NDArray, logits: NDArray) -> list[Found]:
    """Rate each span by all the places where its tokens occur, likeliest first."""
    places = defaultdict(list)
    hopeful = logits > _HOPELESS
    for (start, stop), logit in zip(spans[hopeful].tolist(), logits[hopeful].tolist(), strict=True):
        places[talk.tokens.keys[start:stop]].append((logit, start, stop))
    rated = []
    for group in places.values():
        best = max(group)[0]
        rated += [((2 * best + logit) / 3, start, stop) for logit, start, stop in group]
    rated.sort(reverse=True)
    namehoods = sigmoid(np.array([logit for logit, _, _ in rated])).tolist()
    onward, given = _goes_on(talk, reading), _given_names(talk, reading)
    return [
        Found(*_whole(reading, onward, given, start, stop), namehood)
        for (_, start, stop), namehood in zip(rated, namehoods, strict=True)
    ]


def _goes_on(talk: Talk, reading: Reading) -> NDArray:
    """Flag each token that makes one run of capitals with the next, where that can be trusted."""
    onward = (reading.marks <= Mark.HYPHEN) & (reading.shapes >= Shape.OPENING)
    onward &= np.roll(reading.shapes == Shape.CAPITAL, -1)
    onward[talk.edges[1:] - 1] = False
    return onward


def _given_names(talk: Talk, reading: Reading) -> NDArray:
    """Flag first names, and unknown words that are called out alone as first names are."""
    unknown = (reading.kinds == Kind.UNKNOWN) & (reading.shapes >= Shape.OPENING)
    alone = unknown & ~reading.joined & np.roll(reading.shapes < Shape.OPENING, 1)
    called = {talk.tokens.keys[at] for at in np.flatnonzero(alone).tolist()}
    given = unknown & reading.first_name
    given[[at for at in np.flatnonzero(unknown).tolist() if talk.tokens.keys[at] in called]] = True
    return given


def _whole(
    reading: Reading, onward: NDArray, given: NDArray, start: int, stop: int
) -> tuple[int, int]:
    """Add the third word to two words of a name: the classifier sees few such long names."""
    if stop - start > 2:
        return start, stop
    kinds = reading.kinds
    if onward[stop - 1] and (
        kinds[stop] == Kind.UNKNOWN
        or (Kind.EITHER <= kinds[stop] <= Kind.ORDINARY and reading.first_name[stop - 1])
    ):
        stop += 1
        while reading.marks[stop - 1] == Mark.HYPHEN and onward[stop - 1]:
            stop += 1
    elif onward[start - 1] and given[start - 1] and reading.marks[start - 2] != Mark.HYPHEN:
        start -= 1
    return start, stop


def written(tokens: Tokens, start: int, stop: int, *, cased: bool) -> str:
    """Write tokens as a name, and give it capitals if the text has none to trust."""
    name = ""
    for at in range(start, stop):
        key, text = tokens.keys[at], tokens.texts[at]
        if at > start and key in _LOWER_PARTICLES and (text.islower() or not cased):
            text = text.lower()
        elif (
            not cased
            or (text.islower() and key not in PARTICLES)
            or (text.isupper() and len(text) > 3)
        ):
            text = "Mc" + text[2:].title() if key.startswith("mc") else text.title()
        joined = key.endswith("'") or (at + 1 < stop and tokens.words[at + 1] == tokens.words[at])
        name += text + "." * (len(key) == 1)
        name += "-" if tokens.marks[at] == "-" else "" if joined else " "
    return name.rstrip(" -")


def _repeats(tokens: Tokens, spans: NDArray) -> NDArray:
    """Count, up to 3, the span's other occurrences and those of its ends without it."""
    phrases = [tokens.keys[start:stop] for start, stop in spans.tolist()]
    together, alone = Counter(phrases), Counter(tokens.keys)
    counts = [
        (together[p] - 1, alone[p[0]] - together[p], alone[p[-1]] - together[p]) for p in phrases
    ]
    return np.array(counts, int).reshape(-1, 3).clip(0, 3).T
