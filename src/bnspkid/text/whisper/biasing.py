"""Let likely names replace the doubtful words that sound like them, where the audio agrees.

This does the work of the class language model in El Khoury et al. (2012). A list put in Whisper's
prompt would have to be short, and comes back out over music. So each name is tried alone, and only
where something like it was heard: the decoder is told the name, which removes the cost of a rare
spelling, and is then made to read it at that place. It reads a name that was said with near
certainty, and balks at one that is a sound away.
"""

import re
from collections.abc import Iterator, Sequence
from math import log10
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

from bnspkid.core.names import tidy_name
from bnspkid.core.timeline import Span, Word
from bnspkid.text.sounds import sound_distance
from bnspkid.text.tokens import name_tokens
from bnspkid.text.whisper.network import Encoded, Network
from bnspkid.text.whisper.words import Heard

# A longer list holds more names that fit by chance, so each must fit better. Costs are in nats.
_LIST_SIZES = (2, 5)  # log10
_DISTANCES = (0.42, 0.24)  # the greatest `sound_distance` that is tried
_COSTS = (4.0, 1.0)  # the greatest cost of reading a homophone; a third at the greatest distance

_GOING_ON = 6.0  # the greatest cost of what follows: "Smith" must not cut "Smithson" short
_COMMON = 2.5  # by which common words, as in "I know, King", may be cheaper than the true name
_LEAD = 0.7  # over another name that fits the same words
_DOUBT = 0.2  # the least cost of words that are worth doubting, if one has a capital
_PLAIN_DOUBT = 2.0, 0.8  # and if none has: anywhere, and at a hand-over
_HAND_OVER = 8.0, 3.0  # seconds before and after a change of speaker
_LONGEST = 5  # words that one name may have been heard as
_FEWEST_LETTERS = 6
_LIKE_LETTERS = 48  # percent; less is not compared by sound
_SHORTLIST = 10
_TRIES_PER_PLACE = 3
_AFFIXES = re.compile(r"(\W*(?:(?:[dl]|qu)['’])?)(.*?)((?:['’]s)?\W*)", re.DOTALL)

_Run = tuple[int, int]  # the first of some words, and the one after the last


class _Guess(NamedTuple):
    distance: float
    first: int  # the words that the name would replace
    stop: int
    name: str

    def overlaps(self, other: "_Guess") -> bool:
        return self.first < other.stop and other.first < self.stop


class Expected:
    """The names that are likely to be said."""

    def __init__(self, names: Sequence[str]) -> None:
        spellings = {name_tokens(name): tidy_name(name) for name in sorted(names)}
        self.keys = spellings
        long = {keys: name for keys, name in spellings.items() if _is_long(_letters(keys))}
        self.letters, self.names = [_letters(keys) for keys in long], list(long.values())

    def __contains__(self, name: str) -> bool:
        return name_tokens(name) in self.keys

    def said(self, words: Sequence[Word]) -> Iterator[Span]:
        """Yield the times at which the words spell one of the full names."""
        keys = [name_tokens(split_affixes(word.text)[1]) for word in words] if self.keys else []
        for first in range(len(keys)):
            for stop in range(first + 2, min(first + _LONGEST, len(keys)) + 1):
                if sum(keys[first:stop], ()) in self.keys:
                    yield Span(words[first].start, words[stop - 1].end)


class Bias:
    def __init__(self, expected: Expected, network: Network, language: str) -> None:
        self._network, self._tokenizer, self._language = network, network.tokenizer, language
        self._listed, self._letters, self._names = expected.keys, expected.letters, expected.names
        size = log10(len(self._names) + 1)
        self._distance = float(np.interp(size, _LIST_SIZES, _DISTANCES))
        self._cost = float(np.interp(size, _LIST_SIZES, _COSTS))

    def respell(self, words: list[Heard], window: Encoded, changes: Sequence[float]) -> list[Heard]:
        """Return one window's words with the listed names that it holds spelt as listed.

        Words that look like no name are doubted sooner around the `changes` of speaker.
        """
        if not self._names:
            return words
        runs = _runs(words)
        found = [
            _Guess(0.0, *run, self._listed[keys])
            for run, keys in runs.items()
            if len(keys) > 1 and keys in self._listed
        ]
        guesses = sorted(self._guess(self._doubtful(words, runs, found, changes)))
        accepted = [  # "autumn nash" lacks only its capitals
            guess
            for guess in found
            if all(word.text.islower() for word in words[guess.first : guess.stop])
            and sum(map(guess.overlaps, found)) == 1
        ]
        while guesses:
            rivals = [guess for guess in guesses if guess.overlaps(guesses[0])]
            winner = self._judge(rivals, words, window)
            if winner is not None:
                accepted.append(winner)
            guesses = [
                g for g in guesses if g not in rivals and not (winner and g.overlaps(winner))
            ]
        respelt = list(words)
        for guess in sorted(accepted, key=lambda guess: -guess.first):
            old = words[guess.first : guess.stop]
            respelt[guess.first : guess.stop] = self._rewrite(old, guess.name)
        return respelt

    def _guess(self, doubtful: dict[_Run, str]) -> Iterator[_Guess]:
        """Yield the listed names that sound like some doubtful words."""
        likeness = process.cdist(
            list(doubtful.values()),
            self._letters,
            scorer=fuzz.ratio,
            score_cutoff=_LIKE_LETTERS,
            dtype=np.uint8,
        )
        for (place, heard), row in zip(doubtful.items(), likeness, strict=True):
            like = np.flatnonzero(row)
            for at in like[np.argsort(100 - row[like], kind="stable")[:_SHORTLIST]]:
                distance = sound_distance(heard, self._letters[at], self._language)
                if distance <= self._distance:
                    yield _Guess(distance, *place, self._names[at])

    def _doubtful(
        self,
        words: list[Heard],
        runs: dict[_Run, tuple[str, ...]],
        found: Sequence[_Guess],
        changes: Sequence[float],
    ) -> dict[_Run, str]:
        """Return the letters of each run of unsure words that touches no listed name."""
        settled = {at for name in found for at in range(name.first, name.stop)}
        return {
            (first, stop): _letters(keys)
            for (first, stop), keys in runs.items()
            if keys not in self._listed
            and settled.isdisjoint(range(first, stop))
            and _is_long(_letters(keys))
            and _is_doubtful(words[first:stop], changes)
        }

    def _judge(self, rivals: list[_Guess], words: list[Heard], window: Encoded) -> _Guess | None:
        """Return the one name that the audio bears out, of those guessed for one place."""
        fitting: dict[str, tuple[float, _Guess]] = {}
        refused = set()
        for guess in rivals[:_TRIES_PER_PLACE]:
            if guess.name in fitting or (guess.name, guess.first) in refused:
                continue
            cost, going_on = self._read(guess, words, window)
            allowed = self._cost * (1 - (guess.distance / self._distance) ** 2 / 1.5)
            old = words[guess.first : guess.stop]
            if cost > min(allowed, _cost_as_heard(old) + (0.0 if _is_name(old) else _COMMON)):
                refused.add((guess.name, guess.first))
            elif going_on <= _GOING_ON:
                fitting[guess.name] = cost, guess
        ranked = sorted(fitting.values())
        if not ranked or (len(ranked) > 1 and ranked[1][0] - ranked[0][0] < _LEAD):
            return None
        return ranked[0][1]

    def _read(self, guess: _Guess, words: list[Heard], window: Encoded) -> tuple[float, float]:
        """Return the cost of reading the name in place of the words, and of going on after it."""
        head, _, tail = _split(words[guess.first : guess.stop])
        before = [token for word in words[: guess.first] for token in word.tokens]
        named = self._tokenizer.encode(head + guess.name)
        after = self._tokenizer.encode(tail) + [word.tokens[0] for word in words[guess.stop :][:1]]
        opening = self._tokenizer.opening(self._language, f"{guess.name}.")
        costs = -self._network.score(window, opening, before, named + after)
        return float(costs[: len(named)].sum()), float(costs[len(named) :].sum())

    def _rewrite(self, old: Sequence[Heard], name: str) -> list[Heard]:
        """Share the old words' time among the name's, and keep the punctuation around."""
        head, _, tail = _split(old)
        texts = [f" {text}" for text in ("".join(head.split()) + name + tail.strip()).split()]
        shares = np.cumsum([0, *map(len, texts)]) / sum(map(len, texts))
        edges = (old[0].start + shares * (old[-1].end - old[0].start)).tolist()
        return [
            Heard(text, tuple(self._tokenizer.encode(text)), start, end, 0.0)
            for text, start, end in zip(texts, edges, edges[1:], strict=False)
        ]


def _runs(words: Sequence[Heard]) -> dict[_Run, tuple[str, ...]]:
    return {
        (first, stop): name_tokens(_split(words[first:stop])[1])
        for first in range(len(words))
        for stop in range(first + 1, min(first + _LONGEST, len(words)) + 1)
    }


def split_affixes(text: str) -> tuple[str, ...]:
    """Return what comes before a would-be name (a space, "d'"), the name, and what follows."""
    match = _AFFIXES.fullmatch(text)
    assert match is not None  # every part is optional
    return match.groups()


def _split(words: Sequence[Heard]) -> tuple[str, ...]:
    """Do as `split_affixes` does, but a last initial keeps its full stop: "G." may be Gee."""
    head, name, tail = split_affixes("".join(word.text for word in words))
    initial = re.search(r"\s[A-Z]$", name) and tail.startswith(".")
    return (head, f"{name}.", tail[1:]) if initial else (head, name, tail)


def _letters(keys: Sequence[str]) -> str:
    return "".join(keys).replace("'", "")


def _is_long(letters: str) -> bool:
    return len(letters) >= _FEWEST_LETTERS


def _cost_as_heard(words: Sequence[Heard]) -> float:
    return -sum(word.log_probability for word in words)


def _is_name(words: Sequence[Heard]) -> bool:
    return not any(word.text.islower() for word in words)


def _is_doubtful(words: Sequence[Heard], changes: Sequence[float]) -> bool:
    capital = any(not word.text.islower() for word in words)
    hand_over = any(-_HAND_OVER[1] < change - words[-1].end < _HAND_OVER[0] for change in changes)
    return _cost_as_heard(words) >= (_DOUBT if capital else _PLAIN_DOUBT[hand_over])
