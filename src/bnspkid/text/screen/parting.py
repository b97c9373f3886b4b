"""Part a diarizer's speaker whom the names on screen show to be several people."""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Span, Turn, Word, join_turns
from bnspkid.text.screen.placement import Placement
from bnspkid.text.tokens import name_tokens, tokenize

Likeness = Callable[[Sequence[Span], Sequence[Span]], float]

_LEAD = 2.0  # seconds from saying a name to showing it
_APART = 0.1  # the feature `distance` of a piece that lies a second from the name
_NOBODY = -1
_LEAST_HEARD, _MOST_HEARD = 1.0, 12.0  # seconds of a voice that is compared
# The probability of one voice below which two captioned voices are two people. A name that opens
# a turn is seldom that of somebody who is only talked about, so less doubt is enough.
_OPENING, _ELSEWHERE = 0.5, 0.1


def by_captions(placement: Placement, chances: NDArray, words: Sequence[Word]) -> list[list[Turn]]:
    """Set apart the pieces that are more likely than not somebody other than the speaker."""
    pieces = placement.pieces
    overall = np.average(chances, axis=0, weights=[piece.duration for piece in pieces])
    usual = int(overall.argmax()) if overall.max() >= 0.5 else _NOBODY
    chances = chances * ~_talked_about(placement, words)
    names = np.where(chances.max(axis=1) >= 0.5, chances.argmax(axis=1), usual)
    return _groups(pieces, names)


def by_voices(placement: Placement, words: Sequence[Word], likeness: Likeness) -> list[list[Turn]]:
    """Compare the voices under different names. If they differ, share the turns out among them.

    A lone name that comes up late is checked too, against the voice that was heard before it.
    """
    pieces = placement.pieces
    under = (placement.column("under_name") >= 0.5) & ~_talked_about(placement, words)
    under &= [max(showing.namehood for showing in name) >= 0.5 for name in placement.names]
    under &= under.sum(axis=1, keepdims=True) == 1
    opens = (under & (placement.column("opens_turn") >= 0.5)).any(axis=0)
    own = under | (opens & (placement.column("opens_turn") >= 0.5) & ~_rivalled(placement))
    if own.any(axis=0).sum() == 1:
        before = np.cumsum(own.any(axis=1)) == 0
        seconds = np.array([piece.duration for piece in pieces])
        late = seconds[before].sum() > max(seconds[own.any(axis=1)].sum(), _MOST_HEARD / 2)
        earlier = before & late & (placement.column("distance")[:, own.any(axis=0)][:, 0] > _APART)
        own, opens = np.column_stack([own, earlier]), np.append(opens, False)
    samples = [_sample(list(compress(pieces, column))) for column in own.T]
    voices: list[int] = []
    for at in np.argsort(~opens, kind="stable").tolist():
        if sum(span.duration for span in samples[at]) >= _LEAST_HEARD and all(
            likeness(samples[at], samples[other]) < (_OPENING if opens[at] else _ELSEWHERE)
            for other in voices
        ):
            voices.append(at)
    if len(voices) < 2:
        return [pieces]
    names = np.full(len(pieces), _NOBODY)
    for at in voices:
        names[own[:, at]] = at
    for turn in join_turns(compress(pieces, names == _NOBODY)):
        inside = [turn.start <= piece.start < turn.end for piece in pieces]
        names[inside] = max(voices, key=lambda at: likeness(_sample([turn]), samples[at]))
    return _groups(pieces, names)


def _rivalled(placement: Placement) -> NDArray:
    return placement.column("rival_in_turn") > 0.25


def _sample(spans: Sequence[Span]) -> list[Span]:
    """Return the first seconds of some speech."""
    sample, left = [], _MOST_HEARD
    for span in join_turns(Turn(span.start, span.end, "") for span in spans):
        if left > 0:
            sample.append(Span(span.start, min(span.end, span.start + left)))
        left -= span.duration
    return sample


def _groups(pieces: Sequence[Turn], names: NDArray) -> list[list[Turn]]:
    """Group the pieces by name, the longest group first."""
    groups = [list(compress(pieces, names == name)) for name in dict.fromkeys(names.tolist())]
    return sorted(groups, key=lambda group: -sum(piece.duration for piece in group))


def _talked_about(placement: Placement, words: Sequence[Word]) -> NDArray:
    """Mark the surnames that the speaker says in each piece or just before: (pieces, names)."""
    own = [word for word in words if word.speaker == placement.pieces[0].speaker]
    tokens = tokenize(word.text for word in own)
    starts, ends = np.array([(piece.start - _LEAD, piece.end) for piece in placement.pieces]).T
    surnames = np.array([name_tokens(name[0].name)[-1] for name in placement.names])
    said, wanted = np.zeros((len(starts), len(surnames)), bool), set(surnames.tolist())
    for key, at in zip(tokens.keys, tokens.words, strict=True):
        if key in wanted:
            said |= np.outer((starts <= own[at].start) & (own[at].start < ends), surnames == key)
    return said
