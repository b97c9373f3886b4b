"""One network over the windows of one recording, a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from bnspkid.core.audio import Recording
from bnspkid.core.runtime import track
from bnspkid.core.timeline import Span, Turn, Word
from bnspkid.text.whisper.biasing import Bias, Expected
from bnspkid.text.whisper.changes import change_times
from bnspkid.text.whisper.faults import (
    before_loop,
    is_invented,
    merge_hearings,
    skipped,
    without_overrun,
    without_stranded,
    without_strays,
)
from bnspkid.text.whisper.introductions import with_introductions
from bnspkid.text.whisper.languages import Part, elect, rate_parts, seconds_of
from bnspkid.text.whisper.network import Aligned, Decoded, Encoded, Network
from bnspkid.text.whisper.windows import Window, pack, unite
from bnspkid.text.whisper.words import Heard, place, timed_words

_VOTERS = (0.5, 0.1, 0.9, 0.3, 0.7)  # places in the speech of the windows that elect its language
_LEAD = 10.0  # seconds of speech in one language beyond doubt, less those in any other
_BEAM = 5
_HARD = -0.35  # log probability per token, under which a greedy reading often loses names


class Reading(NamedTuple):
    window: Window
    encoded: Encoded
    words: list[Word]
    gaps: list[Span]  # sound that was left without words


class Listening:
    """Only a batch of windows is in memory at once."""

    def __init__(
        self, network: Network, recording: Recording, turns: Sequence[Turn], names: Expected
    ) -> None:
        self._network, self._recording, self._names = network, recording, names
        self._turns, self._speech, self._changes = turns, unite(turns), change_times(turns)
        self._kept: dict[Window, Encoded] = {}  # for the vote, and not yet decoded
        self.multilingual = network.tokenizer.multilingual

    def language(self, speech: Sequence[Span]) -> str:
        """Let windows from all over the speech vote, until one language has a clear lead."""
        windows, parts = self.windows(speech), list[Part]()
        for window in dict.fromkeys(windows[int(at * len(windows))] for at in _VOTERS):
            self._kept[window] = self._encode(window)
            parts += self.parts(window)
            seconds = seconds_of(parts)
            if 2 * seconds[elect(parts)] - seconds.total() >= _LEAD:
                break
        return elect(parts)

    def parts(self, window: Window, encoded: Encoded | None = None) -> list[Part]:
        encoded = encoded or self._kept.get(window) or self._encode(window)
        changes = window.own_times(self._changes)
        return rate_parts(self._network, encoded, window.audio(self._recording), changes)

    def windows(self, spans: Sequence[Span], share: float = 1.0) -> list[Window]:
        return pack(self._recording, spans, self._turns, share * self._network.window)

    def read(
        self,
        windows: Sequence[Window],
        language: str,
        task: str,
        *,
        beam: bool = True,
        hasty: bool = False,
    ) -> Iterator[Reading]:
        """Hear each window, and with `beam` the hard ones once more."""
        bias = Bias(self._names, self._network, language)
        decodings = self._decode(windows, self._network.tokenizer.opening(language), beam, hasty)
        for window, encoded, decoded in track(decodings, task, len(windows)) if windows else ():
            audio = window.audio(self._recording)
            changes = window.own_times(self._changes)
            plain = self._introduced(encoded, self._timed(encoded, decoded, language), language)
            if (heard := bias.respell(plain, encoded, changes)) != plain:
                heard = self._introduced(encoded, heard, language)  # before a name that is new
            heard = without_strays(without_stranded(heard, audio), audio)
            gaps = [
                part for gap in skipped(heard, audio) for part in window.parts(gap.start, gap.end)
            ]
            yield Reading(window, encoded, [place(w, window, self._speech) for w in heard], gaps)

    def completed(self, readings: Iterable[Reading], language: str) -> list[Word]:
        """Return the readings' words, with those of their gaps, which a new cut may bring out."""
        words: list[Word] = []
        gaps: list[Span] = []
        for reading in readings:
            words += reading.words
            if reading.words or reading.window.duration > self._network.window / 2:
                gaps += reading.gaps  # or else it would be cut and heard just the same
        again = self.read(self.windows(unite(gaps), 0.5), language, "Hearing gaps again")
        return merge_hearings(words, [word for reading in again for word in reading.words])

    def _decode(
        self, windows: Sequence[Window], opening: list[int], beam: bool, hasty: bool
    ) -> Iterator[tuple[Window, Encoded, Decoded]]:
        count = ceil(len(windows) / self._network.batch)  # of batches, all of about one size
        for first, stop in pairwise(np.linspace(0, len(windows), count + 1).astype(int)):
            batch = {window: self._encode(window, hasty) for window in windows[first:stop]}
            decodings = self._network.decode(list(batch.values()), opening, 1)
            if beam:
                self._mend(list(batch.values()), opening, decodings)
            for window, decoded in zip(list(batch), decodings, strict=True):
                yield window, batch.pop(window), decoded

    def _encode(self, window: Window, hasty: bool = False) -> Encoded:
        kept = self._kept.pop(window, None)
        return kept or self._network.encode(window.audio(self._recording), hasty=hasty)

    def _mend(self, batch: list[Encoded], opening: list[int], decodings: list[Decoded]) -> None:
        """Replace the greedy readings of hard speech by a beam's."""
        hard = [
            at
            for at, decoded in enumerate(decodings)
            if decoded.log_probability < _HARD and not is_invented(decoded, batch[at].duration)
        ]
        if hard:
            again = self._network.decode([batch[at] for at in hard], opening, _BEAM)
            for at, decoded in zip(hard, again, strict=True):
                decodings[at] = decoded

    def _timed(self, encoded: Encoded, decoded: Decoded, language: str) -> list[Heard]:
        tokens = before_loop(decoded.tokens)
        if not tokens or is_invented(decoded, encoded.duration):
            return []
        aligned = decoded.aligned if tokens == decoded.tokens else None
        return self._words(encoded, tokens, aligned, language)

    def _introduced(self, encoded: Encoded, words: list[Heard], language: str) -> list[Heard]:
        restored = with_introductions(self._network, encoded, words, language)
        return self._words(encoded, restored, None, language) if restored else words

    def _words(
        self, encoded: Encoded, tokens: list[int], aligned: Aligned | None, language: str
    ) -> list[Heard]:
        tokenizer = self._network.tokenizer
        aligned = aligned or self._network.align(encoded, tokenizer.opening(language), tokens)
        return without_overrun(timed_words(tokens, aligned, tokenizer, language))
