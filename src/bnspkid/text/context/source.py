"""The `context` stage: evidence on who is speaking, from the names that are said."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from math import prod
from pathlib import Path

import numpy as np

from bnspkid.core.people import Directory
from bnspkid.core.result import Evidence, mass_for
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Word
from bnspkid.embedding.network import load_once
from bnspkid.storage.models import SHIPPED
from bnspkid.text.context.guesses import Guess
from bnspkid.text.context.lexicon import FOREIGN
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.model import ContextModel
from bnspkid.text.context.talk import BLANK, Talk, with_blanks
from bnspkid.text.first_names import first_names
from bnspkid.text.language import guess_language
from bnspkid.text.occurrences import is_punctuated
from bnspkid.text.spelling import Spellings

_SUREST = 0.995
_LEAST_BELIEF = 0.01
_SMALL_SLIP = 0.05  # beyond it, a name that is only near a trusted one may be somebody else's
# From the logarithm of the recogniser's confidence in a name to the share that are recognisable.
_LEGIBLE = (-2, -1.25, -0.75, -0.3), (0.6, 0.8, 0.88, 1)
_OTHER_GENDER = 0.25  # the factor on the odds of a first name that doesn't suit the voice
_HINTED = 1.5  # the factor on the odds of a hinted person; notes also name those only talked about
_UNREAD = {True: 0.6, False: 0.1}  # and in a language with no lexicon, if it has sentences or not
_LEAST_COVERAGE = 0.2  # odds shrink with the share of the speech that has words, down to this
_PIECES = 3  # mentions quoted for one speaker and name
_QUOTED_WORDS = 7  # on each side of the name


class ContextSource:
    """Score each pair of a speaker and a name over the whole show, with a trained model.

    Combined by Dempster's rule, a speaker's pieces give each name the model's probability.

    >>> from bnspkid.core.timeline import Turn
    >>> said = "Good evening, I'm Maria Novak and this is the news.".split()
    >>> words = tuple(Word(at, at + 1, text, "A") for at, text in enumerate(said))
    >>> [piece.name for piece in ContextSource().evidence(Case((Turn(0, 10, "A"),), words, "en"))]
    ['Maria Novak']
    """

    def __init__(self, *, model: Path = SHIPPED / "context.safetensors") -> None:
        self.model = model

    @cached_property
    def _model(self) -> ContextModel:
        return load_once(ContextModel.load, Path(self.model))

    def reads(self, language: str | None) -> bool:
        """Tell whether the model was trained on a language. In others it needs a list or hints."""
        return language in self._model.lexicons

    def evidence(self, case: Case) -> Iterator[Evidence]:
        """Yield the most telling mentions for each likely name of each speaker."""
        spoken = [word for word in case.words if word.speaker is not None]
        if not spoken:
            return
        words = with_blanks(spoken, case.turns)
        recognised = case.recognised or any(word.recognised for word in spoken)
        labels = [word.speaker or "" for word in words]
        talk = Talk.of([word.text for word in words], labels, recognised=recognised)
        language = case.language or guess_language(spoken) or FOREIGN
        directory, fluent = case.directory, self.reads(language)
        spellings = _spellings(Directory(directory.listed) if directory.closed else directory)
        if not talk.labels or not (fluent or spellings.forms):
            return
        coverage = max(len(spoken) / len(words), _LEAST_COVERAGE)
        trust = coverage * (1 if fluent else _UNREAD[is_punctuated(talk.tokens)])
        by_speaker = defaultdict(list)
        for guess in self._model.guesses(talk, language, spellings):
            by_speaker[guess.speaker].append(guess)
        for speaker, guesses in by_speaker.items():
            spelt = [_spelt_well(guess, words, talk) for guess in guesses]
            gender = case.genders.get(speaker)
            for guess, odds in _odds(guesses, spelt, gender, language, fluent=fluent):
                name = guess.candidate.name
                prior = _HINTED if case.hints and directory.is_hinted(name) else 1
                for mention, mass in _shared_out(odds * trust * prior, guess.mentions):
                    yield Evidence(speaker, name, mass, "words", *_quote(words, talk, mention))


@lru_cache(maxsize=2)
def _spellings(directory: Directory) -> Spellings:
    """Index a long list once for all the shows."""
    return Spellings(directory)


def _spelt_well(guess: Guess, words: Sequence[Word], talk: Talk) -> float:
    """Return the probability that the name, as it would be written, is the one that was said."""
    if guess.candidate.trusted:
        return 1 - max(guess.candidate.slip - _SMALL_SLIP, 0)
    hearings = (
        {*talk.tokens.words[mention.start : mention.stop]}
        for _, mention in guess.mentions
        if mention.form == Form.FULL
    )
    confidences = ([words[at].confidence for at in own] for own in hearings)
    best = max((prod(c for c in own if c is not None) for own in confidences), default=1)
    return float(np.interp(np.log10(best + 1e-4), *_LEGIBLE))


def _odds(
    guesses: Sequence[Guess],
    spelt: Sequence[float],
    gender: str | None,
    language: str,
    *,
    fluent: bool,
) -> Iterator[tuple[Guess, float]]:
    """Turn one speaker's probabilities into odds against having none of the names."""
    # Pairs are scored one by one, so their sum may pass 1. Rival names must leave some doubt.
    doubt = max(prod(1 - guess.probability for guess in guesses) / 4, 1 - _SUREST)
    scale = min(1.0, (1 - doubt) / sum(guess.probability for guess in guesses))
    beliefs = [
        (guess, guess.probability * scale * own)
        for guess, own in zip(guesses, spelt, strict=True)
        if guess.candidate.nameable and (fluent or guess.candidate.trusted)
    ]
    beliefs = [(guess, belief) for guess, belief in beliefs if belief >= _LEAST_BELIEF]
    undecided = 1 - sum(belief for _, belief in beliefs)
    for guess, belief in sorted(beliefs, key=lambda pair: -pair[1]):
        usual = first_names().gender(guess.candidate.name, language)
        unsuited = {gender, usual} == {"female", "male"}
        yield guess, belief / undecided * (_OTHER_GENDER if unsuited else 1)


def _shared_out(
    odds: float, mentions: Sequence[tuple[float, Mention]]
) -> Iterator[tuple[Mention, float]]:
    """Give the most telling mentions masses that combine to these odds."""
    telling = sorted(mentions, key=lambda pair: -pair[0])[:_PIECES]
    telling = [pair for pair in telling if pair[0] >= telling[0][0] / 4]
    total = sum(chance for chance, _ in telling)
    for chance, mention in telling:
        yield mention, 1 - (1 - mass_for(odds, doubt=1)) ** (chance / total)


def _quote(words: Sequence[Word], talk: Talk, mention: Mention) -> tuple[float, str]:
    """Return the time of a mention, and the words around it in the same turn."""
    first, last = talk.tokens.words[mention.start], talk.tokens.words[mention.stop - 1]
    start, stop = first, last + 1

    def belongs(at: int, anchor: int) -> bool:
        near = 0 <= at < len(words) and abs(at - anchor) <= _QUOTED_WORDS
        return near and words[at].speaker == words[anchor].speaker and words[at].text != BLANK

    while belongs(start - 1, first):
        start -= 1
    while belongs(stop, last):
        stop += 1
    return words[first].start, " ".join(word.text for word in words[start:stop])
