"""Which language is spoken when.

Whisper names one language for a whole window, and a short clip in another can sway it. So it is
asked about each few seconds alone, by hiding the rest of the window from its decoder. That
fails with the models above `small`, which keep the language in a few frames anywhere in the window:
they are asked about the whole, and if it seems mixed, hear each turn alone.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio
from bnspkid.core.timeline import Span, Word
from bnspkid.text.whisper.network import CONTEXT, SMALL, Encoded, Network

_LONGEST = 4.0  # seconds in a part
_SHORTEST = 0.5
_TELLING = 1.5  # seconds; less speech shows no language
_SURE = 0.8  # music passes for English with a probability of up to 0.7, and speech has 0.9
_SURPRISE = 0.9  # the probability from which a language that nobody expected is believed
_UNMIXED = 0.98
_ALL = Span(0.0, CONTEXT)
_CERTAINTY_POWER = 4
_UNLIKELY = 0.1
_RUN, _GARBLED, _LEAST_CONFIDENCE = 5, 0.8, 0.1  # words, and their mean cost in nats
_SURE_WORD, _FLUENT = 0.7, 2.0  # a confidence, and such words a second; French gives up to 1.2
_CONTRADICTION = 3.0, 0.03  # the seconds, and the share of the speech, that are worth a note


class Part(NamedTuple):
    span: Span  # in its window's time
    rated: dict[str, float]  # the probability of each language

    @property
    def language(self) -> str | None:
        """The language, if it is beyond doubt."""
        best = max(self.rated, key=self.rated.__getitem__)
        return best if self.rated[best] >= _SURE and self.span.duration >= _TELLING else None


def rate_parts(
    network: Network, encoded: Encoded, audio: Audio, changes: Sequence[float]
) -> list[Part]:
    """Cut a window at the changes of speaker (sorted times) and into short parts, and rate each."""
    whole = Span(0.0, encoded.duration)
    if not network.tokenizer.multilingual:
        return [Part(whole, {"en": 1.0})]
    edges = [0.0]
    for change in changes:
        if edges[-1] + _SHORTEST <= change <= whole.end - _SHORTEST:
            edges.append(change)
    turns = [Span(*pair) for pair in pairwise([*edges, whole.end])]
    if encoded.width <= SMALL:
        cuts = (np.linspace(t.start, t.end, ceil(t.duration / _LONGEST) + 1) for t in turns)
        spans = [Span(*pair) for own in cuts for pair in pairwise(own.tolist())]
        return _parts(network, spans, network.languages(encoded, spans))
    rows = network.languages(encoded, [_ALL])
    if rows.max() >= _UNMIXED or len(turns) == 1:
        return _parts(network, [whole], rows)
    alone = (network.encode(audio.crop(turn.start, turn.end)) for turn in turns)
    return _parts(network, turns, np.vstack([network.languages(own, [_ALL]) for own in alone]))


def _parts(network: Network, spans: Sequence[Span], rows: NDArray) -> list[Part]:
    rated = (dict(zip(network.tokenizer.languages, row, strict=True)) for row in rows.tolist())
    return list(map(Part, spans, rated))


def elect(parts: Iterable[Part]) -> str:
    """Let parts vote for a show's language, by their length and their certainty."""
    votes: Counter[str] = Counter()
    for span, rated in parts:
        votes.update({code: span.duration * p**_CERTAINTY_POWER for code, p in rated.items()})
    return votes.most_common(1)[0][0]


def label(parts: Sequence[Part], expected: Collection[str]) -> list[str]:
    """Give each part a language. One in doubt takes an expected one or its neighbours'."""
    believed = {*expected, *seconds_of(parts)}
    sure = [part.language if part.language in believed else None for part in parts]
    labels = []
    for at, part in enumerate(parts):
        before = [language for language in sure[:at] if language][-1:]
        after = [language for language in sure[at:] if language][:1]
        choices = before if before and before == after else sorted({*expected, *before, *after})
        labels.append(sure[at] or max(choices, key=lambda code: part.rated.get(code, 0.0)))
    return labels


def is_garbled(words: Sequence[Word]) -> bool:
    """Tell a reading with a run of unsure words, as one of another language may be."""
    costs = -np.log([max(word.confidence or 0.0, _LEAST_CONFIDENCE) for word in words])
    return len(words) < _RUN or bool(np.convolve(costs, np.ones(_RUN)).max() > _RUN * _GARBLED)


def is_fluent(words: Sequence[Word], spans: Sequence[Span]) -> bool:
    """Tell speech in which a model for English alone finds too many sure words to be foreign."""
    sure = [word.middle for word in words if (word.confidence or 0.0) >= _SURE_WORD]
    count = sum(span.start <= time < span.end for span in spans for time in sure)
    return count > _FLUENT * sum(span.duration for span in spans)


def may_differ(parts: Iterable[Part], language: str) -> bool:
    """Tell whether some part is worth a larger model's opinion."""
    return any(p.span.duration >= _TELLING and p.rated.get(language, 0) < _UNLIKELY for p in parts)


def seconds_of(parts: Iterable[Part]) -> Counter[str]:
    """Sum the time of each language where there is no doubt of it."""
    seconds: Counter[str] = Counter()
    for part in parts:
        if (code := part.language) and part.rated[code] >= _SURPRISE:
            seconds.update({code: part.span.duration})
    return seconds


def contradiction(given: str, seconds: Counter[str], speech: float) -> list[str]:
    """Return a note if much of so many seconds of speech is surely not in the given language."""
    least = max(_CONTRADICTION[0], _CONTRADICTION[1] * speech)
    return [
        f"the language was given as {given}, but at least {heard:.0f} s of {speech:.0f} s sound "
        f"like {code}; without --language, each part is transcribed in its own"
        for code, heard in seconds.most_common()
        if code != given and heard >= least
    ][:1]
