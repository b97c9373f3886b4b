"""Describe how the names on screen sit on each piece of a speaker's speech.

A diarizer's speaker may be two people, so a name says most of the speech right under it, less of
the rest of that turn, and least of turns far away. Each piece is therefore judged on its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Span, Turn, Word
from bnspkid.text.screen.showings import Showing, speakers_under
from bnspkid.text.tokens import name_tokens, tokenize

FEATURES = (
    "bias",
    "speaking_time",  # log seconds, as all times here
    "shown_most",  # no speaker has this name over them more
    "share_of_name",  # of its showings, that lies on this speaker
    "shown_once",
    "rivals",  # other names that lie mostly on this speaker
    "spoken_before",  # by the speaker before the name is first shown
    "onsets",  # showings that start early in one of the speaker's turns
    "said_by_speaker",  # people seldom say their own surname
    "turn_length",
    "under_name",  # the share of the piece
    "opens_turn",
    "rival_in_turn",
    "distance",  # from the piece to the nearest showing
    "distance_if_shown_once",
    "distance_with_rivals",  # a far turn of a speaker with two names may be either's
)

_PAUSE = 3.0  # seconds of silence that end a turn
_MARGIN = 0.75  # seconds by which speech outlasts its caption
_SHORTEST_PIECE = 1.0
_OPENING, _EARLY = 3.0, 10.0  # seconds into a turn
_ALONE = 1.2  # names on screen, on average
_BANNER = 45.0  # seconds; a name that stays longer over several speakers is the topic
_MOST = 0.75
_SLIVER, _SMALL_SHARE = 1.5, 0.34  # less of a name than both only spills over from another's turn

Columns = dict[str, NDArray | float]  # by feature: a value for each piece, or one for all


@dataclass(frozen=True)
class Placement:
    """One speaker's speech, and the names that are shown over any of it."""

    pieces: list[Turn]
    names: list[list[Showing]]  # each name's showings, the longest over the speaker first
    features: NDArray  # (pieces, names, FEATURES)

    def column(self, feature: str) -> NDArray:
        """Return one feature: (pieces, names)."""
        return self.features[:, :, FEATURES.index(feature)]

    def probabilities(self, weights: NDArray) -> NDArray:
        """Return the chance of each name for each piece; the rest is for none of them."""
        odds = np.exp(self.features @ weights)
        namehoods = [max(showing.namehood for showing in name) for name in self.names]
        return odds / (1 + odds.sum(axis=1, keepdims=True)) * namehoods


@dataclass(frozen=True)
class _Sighting:
    """A showing as it bears on one speaker."""

    showing: Showing
    seconds: float
    share: float  # of the speech under the showing
    crowd: float  # the names on screen meanwhile, itself included


def placements(
    showings: Sequence[Showing], turns: Sequence[Turn], words: Sequence[Word]
) -> Iterator[Placement]:
    """Yield a placement for each speaker who talks under a name."""
    sightings, runs = _sightings(showings, turns), _runs(turns)
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for speaker, seen in sightings.items():
        for sighting in seen:
            votes[sighting.showing.name].update({speaker: sighting.share / sighting.crowd})
    tokens = tokenize(word.text for word in words)
    said = Counter(zip((words[at].speaker for at in tokens.words), tokens.keys, strict=True))
    show = _Show(votes, Counter(showing.name for showing in showings), said)
    for speaker, seen in sightings.items():
        speech, by_name = _Speech(runs[speaker], seen), defaultdict(list)
        for at in sorted(range(len(seen)), key=lambda at: -seen[at].seconds):
            by_name[seen[at].showing.name].append(at)
        standings = show.standings(speaker, list(by_name))
        features = [_table(speech.columns(own) | standings[name]) for name, own in by_name.items()]
        names = [[seen[at].showing for at in own] for own in by_name.values()]
        yield Placement(speech.pieces, names, np.stack(features, axis=1))


def _table(columns: Columns) -> NDArray:
    columns = columns | {
        "bias": 1,
        "distance_if_shown_once": columns["distance"] * columns["shown_once"],
        "distance_with_rivals": columns["distance"] * np.minimum(columns["rivals"], 1),
    }
    return np.column_stack(np.broadcast_arrays(*(columns[name] for name in FEATURES)))


@dataclass(frozen=True)
class _Show:
    votes: Mapping[str, Counter[str]]  # each name's showings, shared out among the speakers
    repeats: Counter[str]  # each name's showings
    said: Counter[tuple[str | None, str]]  # each speaker's tokens

    def standings(self, speaker: str, names: Sequence[str]) -> dict[str, Columns]:
        """Describe each name over a speaker by its place in the whole show."""
        shares = {name: self.votes[name][speaker] / self.votes[name].total() for name in names}
        claims = {name: self.votes[name][speaker] * shares[name] ** 2 for name in names}
        return {
            name: {
                "shown_most": self.votes[name][speaker] == max(self.votes[name].values()),
                "share_of_name": shares[name],
                "shown_once": self.repeats[name] == 1,
                "rivals": np.log1p(sum(claims.values()) - claims[name]),
                "said_by_speaker": min(self.said[speaker, name_tokens(name)[-1]], 2),
            }
            for name in names
        }


def _sightings(showings: Sequence[Showing], turns: Sequence[Turn]) -> dict[str, list[_Sighting]]:
    named = [Turn(showing.start, showing.end, showing.name) for showing in showings]
    under = zip(speakers_under(showings, turns), speakers_under(showings, named), strict=True)
    sightings = defaultdict(list)
    for showing, (speakers, names) in zip(showings, under, strict=True):
        total, crowd = sum(speakers.values()), sum(names.values()) / showing.duration
        if total > _BANNER and max(speakers.values()) < _MOST * total:
            continue
        for speaker, seconds in speakers.items():
            if seconds >= min(_SLIVER, _SMALL_SHARE * showing.duration):
                sightings[speaker].append(_Sighting(showing, seconds, seconds / total, crowd))
    return sightings


def _runs(turns: Sequence[Turn]) -> dict[str, list[list[Turn]]]:
    """Group each speaker's segments into turns, which end at a pause or another's segment."""
    runs: defaultdict[str, list[list[Turn]]] = defaultdict(list)
    last = None
    for turn in sorted(turn for turn in turns if turn.duration > 0):
        if last is None or last.speaker != turn.speaker or turn.start - last.end >= _PAUSE:
            runs[turn.speaker].append([])
        runs[turn.speaker][-1].append(last := turn)
    return runs


class _Speech:
    """One speaker's pieces against the showings over them; arrays are (pieces, showings)."""

    def __init__(self, runs: Sequence[Sequence[Turn]], seen: Sequence[_Sighting]) -> None:
        self.seen = seen
        shown = _edges([sighting.showing for sighting in seen])
        padded = shown + np.array([-_MARGIN, _MARGIN])
        crowds = np.array([sighting.crowd for sighting in seen])
        cuts = np.sort(padded[crowds < _ALONE].ravel())
        cut = [[piece for turn in run for piece in _cut(turn, cuts)] for run in runs]
        self.pieces = [piece for run in cut for piece in run]
        self.spans = _edges(self.pieces)

        turns = _edges([Span(run[0].start, max(turn.end for turn in run)) for run in runs])
        covered, lags = _overlaps(turns, shown), shown[:, 0] - turns[:, :1]
        early = covered / covered.sum(axis=0) * (lags > -1) * (lags < _EARLY)
        self.onsets = early.sum(axis=0) / crowds * [sighting.share for sighting in seen]
        in_turn = covered / np.minimum(np.diff(turns), np.diff(shown).T) / crowds**2
        of_piece = np.repeat(np.arange(len(runs)), [len(run) for run in cut])
        self.turn_lengths, self.in_turn = np.diff(turns)[of_piece, 0], in_turn[of_piece]
        self.opens = (in_turn * (lags < _OPENING))[of_piece]
        self.under = _overlaps(self.spans, padded) / np.diff(self.spans) * self.in_turn
        gaps = np.maximum(shown[:, 0] - self.spans[:, 1:], self.spans[:, :1] - shown[:, 1])
        self.gaps = gaps.clip(0)

        _, names = np.unique([sighting.showing.name for sighting in seen], return_inverse=True)
        self.leader, self.leading = self.in_turn.argmax(axis=1), self.in_turn.max(axis=1)
        self.runner_up = (self.in_turn * (names != names[self.leader, None])).max(axis=1)

    def columns(self, own: list[int]) -> Columns:
        """Describe one name, given the indices of its showings."""
        seen, lengths = [self.seen[at] for at in own], np.diff(self.spans)[:, 0]
        clearest = max(sighting.share for sighting in seen)
        first = min(sighting.showing.start for sighting in seen if sighting.share >= clearest / 2)
        return {
            "speaking_time": np.log1p(lengths.sum()),
            "spoken_before": np.log1p(np.clip(first - self.spans[:, 0], 0, lengths).sum()),
            "onsets": np.log1p(self.onsets[own].sum()),
            "turn_length": np.log1p(self.turn_lengths),
            "under_name": self.under[:, own].sum(axis=1).clip(max=1),
            "opens_turn": self.opens[:, own].max(axis=1),
            "rival_in_turn": np.where(np.isin(self.leader, own), self.runner_up, self.leading),
            "distance": np.log1p(self.gaps[:, own].min(axis=1) / _EARLY),
        }


def _cut(turn: Turn, cuts: NDArray) -> Iterator[Turn]:
    start = turn.start
    for cut in cuts[(cuts > start) & (cuts < turn.end - _SHORTEST_PIECE)].tolist():
        if cut - start > _SHORTEST_PIECE:
            yield Turn(start, cut, turn.speaker)
            start = cut
    yield Turn(start, turn.end, turn.speaker)


def _edges(spans: Sequence[Span]) -> NDArray:
    return np.array([(span.start, span.end) for span in spans], float)


def _overlaps(rows: NDArray, columns: NDArray) -> NDArray:
    return (np.minimum(rows[:, 1:], columns[:, 1]) - np.maximum(rows[:, :1], columns[:, 0])).clip(0)
