"""Restore the word by which speakers give their own name, where it was heard as another.

"I'm" is short and unstressed, so "I'm Zoe Chace" may come out as "And Zoe Chace", and "I'm Noel
King" as "I know King". The decoder is made to say the cue there, and to go on. If it goes on with
a name and returns to the words that it first wrote, the likelihoods of the two texts decide.
"""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache

from bnspkid.core.names import name_key
from bnspkid.text.languages import FOLDER, LANGUAGES
from bnspkid.text.whisper.biasing import split_affixes
from bnspkid.text.whisper.network import Encoded, Network
from bnspkid.text.whisper.words import Heard

_REACH = 3  # words after the cue in which a name ends
_TOKENS = 8  # in a name
_GUESS = 0.7  # the cost of a word that is as likely wrong as right
_UNSURE = 2.0  # the cost from which words in lower case may hide a name
_ALLOWED = 4.0  # nats that the cue may cost; where "And Jane Doe" was really said, it costs over 6


def with_introductions(
    network: Network, window: Encoded, words: Sequence[Heard], language: str
) -> list[int] | None:
    """Return the tokens of a window's words with their cues restored, or None if none was lost."""
    cues, opening = _cues(language), network.tokenizer.opening(language)
    tokens: list[int] = []
    at, restored = 0, False
    while at < len(words):
        new, count = _tokens(words[at : at + 1]), 1
        if (cue := cues.get(name_key(words[at].text))) and _may_introduce(words, at, cue):
            readings = _readings(network, window, opening, tokens, cue, words[at:])
            if (best := min(readings, default=None)) and best[0] <= _ALLOWED:
                (_, new, count), restored = best, True
        tokens, at = tokens + new, at + count
    return tokens if restored else None


@cache
def _cues(language: str) -> dict[str, str]:
    """Map each word that a cue may be taken for to the cue."""
    path = FOLDER / language / "misheard.toml"
    table = (
        tomllib.loads(path.read_text("utf-8")) if language in LANGUAGES and path.is_file() else {}
    )
    return {word: cue for cue, words in table.items() for word in words.split()}


def _may_introduce(words: Sequence[Heard], at: int, cue: str) -> bool:
    """Tell a word that opens a clause or is a guess, before what may be a name."""
    opens = at == 0 or not words[at - 1].text[-1].isalnum() or name_key(words[at - 1].text) == "and"
    after = words[at + 1 : at + _REACH]
    unsure = -sum(word.log_probability for word in words[at : at + _REACH]) >= _UNSURE
    if (
        not (opens or words[at].log_probability < -_GUESS)
        or len(after) < 2
        or after[0].text.strip() == cue
    ):
        return False
    return _is_capital(after[-1].text) or unsure


def _readings(
    network: Network,
    window: Encoded,
    opening: list[int],
    before: list[int],
    cue: str,
    words: Sequence[Heard],
) -> Iterator[tuple[float, list[int], int]]:
    """Yield ways to read the first words as a cue and a name: extra cost, tokens, words taken."""
    tokenizer = network.tokenizer
    lead = tokenizer.encode(f" {cue}")
    went_on = tokenizer.decode(network.go_on(window, opening, before + lead, _TOKENS))
    for said in dict.fromkeys([went_on, "".join(word.text for word in words[1 : _REACH + 1])]):
        if found := _name(said.split(), words):
            name, count = found
            new = lead + tokenizer.encode(f" {name}{split_affixes(words[count - 1].text)[2]}")
            after = _tokens(words[count : count + 2])
            restored, as_heard = (
                -network.score(window, opening, before, own + after).sum()
                for own in (new, _tokens(words[:count]))
            )
            yield float(restored - as_heard), new, count


def _name(said: Sequence[str], words: Sequence[Heard]) -> tuple[str, int] | None:
    """Return the full name that `said` opens with, and how many of the words reach to its end."""
    keys = [name_key(split_affixes(word.text)[1]) for word in words[: _REACH + 1]]
    for length in range(2, min(_REACH, len(said)) + 1):
        *first, last = said[:length]
        surname = split_affixes(last)[1]
        if not all(map(_is_capital, said[:length])) or not first[-1][-1].isalpha():
            return None
        if name_key(surname) in keys[1:]:
            return " ".join([*first, surname]), keys.index(name_key(surname), 1) + 1
    return None


def _is_capital(text: str) -> bool:
    return text.strip()[:2].istitle() and text.strip()[1:2].islower()


def _tokens(words: Sequence[Heard]) -> list[int]:
    return [token for word in words for token in word.tokens]
