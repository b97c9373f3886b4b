"""Strike removed people's names from text. The archive knows those names only by their digests."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from itertools import pairwise

from bnspkid.core.names import name_key

REMOVED = "[removed]"
# Thai, Lao, Burmese, Khmer, kana, Han, and Hangul, in which particles join the name.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
)

_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff"  # are part of a word
_TOKEN = re.compile(rf"([{UNSPACED}])|(?:[^\W_{UNSPACED}]|[{_MARKS}])+")
_STOP = re.compile(r"[.,;?!] ")
_ELIDED = {*"cdjlmnst", "qu"}
_PARTICLES = {
    *("le", "la", "de", "du", "des", "van", "von", "der", "den", "di", "da", "del", "el", "al"),
    *("bin", "ben", "the", "of", "jr", "sr", "dr", "mr", "mrs", "ms", "sir"),
}
_MOST_WORDS, _MOST_CHARACTERS = 8, 32  # in a name; the second, where each character is a token


@dataclass(frozen=True)
class _Hit:
    start: int
    end: int
    phrase: str
    whole: bool


def digests_of(names: Iterable[str]) -> dict[str, bool]:
    """Return the digest of each form of some names, and whether it is a whole name."""
    forms = {form: False for name in names for part in parts_of(name) for form in _forms(part)}
    forms |= {form: True for name in names for form in _forms(name)}
    forms |= {
        f"{form}s": whole for form, whole in forms.items() if len(form) > 3 and form.isascii()
    }
    return {_digest(form): whole for form, whole in forms.items() if form}


def parts_of(name: str) -> list[str]:
    """Return the first names and surnames that may be said alone.

    >>> parts_of("Jean-Luc de la Tour"), parts_of("王小明")
    (['Jean-Luc', 'Tour'], ['小明'])
    """
    if re.fullmatch(f"[{UNSPACED}]{{3,4}}", name):
        return [name[-2:], name[:2]][: len(name) - 2]
    words = re.split(r"[\s_·・,]+", name)
    return [w for w in words if len(phrase_of(w)) > 1 and phrase_of(w) not in _PARTICLES]


def phrase_of(name: str) -> str:
    """Return what the ways to write a name share. Stored digests rest on it: never change it."""
    tokens = list(_TOKEN.finditer(name))
    return "".join(_steps(name, tokens))


def may_hold(text: str, names: Iterable[str]) -> bool:
    """Rule out, at a glance, a text that has no word of the names."""
    plain = name_key.__wrapped__(text)
    return any(name_key(token[0]) in plain for name in names for token in _TOKEN.finditer(name))


class Striker:
    """Strikes names from the texts of one show.

    A whole name always goes. A first name or a surname alone goes too, unless it is part of
    somebody else's name or an ordinary word in lower case. In a show that has nothing else of the
    person, it also stays where it may well mean somebody or something else.
    """

    def __init__(
        self,
        removed: Mapping[str, bool],
        texts: Sequence[str] = (),
        others: Iterable[str] = (),
        *,
        present: bool = False,
    ) -> None:
        self.removed = removed
        others = [name for name in others if not self.is_name(name)]
        self._others = {phrase_of(name) for name in others} - {""}
        self._shared = {phrase_of(part) for name in others for part in parts_of(name)}
        wholes = [text[h.start : h.end] for text in texts for h in self._hits(text) if h.whole]
        self._present = present or bool(wholes)
        self._caseless = any(map(str.islower, wholes)) or (bool(texts) and texts[0].islower())
        tokens = (token[0] for text in texts for token in _TOKEN.finditer(text))
        self._ordinary = {_key(token) for token in tokens if token.islower()}

    def is_name(self, name: str) -> bool:
        return self.removed.get(_digest(phrase_of(name)), False)

    def text(self, text: str) -> str:
        for start, end in reversed(self._spans(text)):
            text = f"{text[:start]}{REMOVED}{text[end:]}"
        return text

    def path(self, text: str, mark: str = "removed") -> str:
        """Strike whole names only, from a file's name or the like."""
        for start, end in reversed(_united(hit for hit in self._hits(text) if hit.whole)):
            text = f"{text[:start]}{mark}{text[end:]}"
        return text

    def words(self, words: Sequence[str]) -> list[str]:
        """Strike names that may run over several words, and keep the number of words."""
        spans, struck, start = self._spans(" ".join(words)), [], 0
        for word in words:
            end = start + len(word)
            for first, last in reversed(spans):
                if first < end and start < last:
                    word = f"{word[: max(first - start, 0)]}{REMOVED}{word[last - start :]}"
            struck.append(word)
            start = end + 1
        return struck

    def _spans(self, text: str) -> list[tuple[int, int]]:
        if not (hits := self._hits(text)):
            return []
        others = [(a, b) for a, b, phrase in _phrases(text) if phrase in self._others]
        return _united(hit for hit in hits if self._is_meant(text, hit, others))

    def _is_meant(self, text: str, hit: _Hit, others: Sequence[tuple[int, int]]) -> bool:
        written = text[hit.start : hit.end]
        if hit.whole and " " in hit.phrase:
            return True
        if any(a <= hit.start and hit.end <= b and b - a > len(written) for a, b in others):
            return False
        if written.islower() and not self._caseless:
            return False
        follows = re.match(r" (\w)\w", text[hit.end : hit.end + 3])
        doubtful = hit.phrase in self._shared or hit.phrase in self._ordinary
        return hit.whole or self._present or not (doubtful or (follows and follows[1].isupper()))

    def _hits(self, text: str) -> Sequence[_Hit]:
        return [
            _Hit(start, end, phrase, self.removed[key])
            for start, end, phrase in (_phrases(text) if self.removed else ())
            if (key := _digest(phrase)) in self.removed and text[start - 1 : end + 1] != REMOVED
        ]


def _united(hits: Iterable[_Hit]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for hit in hits:
        if spans and hit.start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(spans[-1][1], hit.end)
        else:
            spans.append((hit.start, hit.end))
    return spans


def _phrases(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield each run of tokens that is short enough to be a name, with its place."""
    tokens = list(_TOKEN.finditer(text))
    steps = list(_steps(text, tokens))
    stops = {  # a name does not run over a comma or a full stop, but for that of an initial
        at
        for at, (before, token) in enumerate(pairwise(tokens), 1)
        if len(before[0]) > 3 and _STOP.match(text, before.end(), token.start())
    }
    for first, token in enumerate(tokens):
        phrase = _key(token[0])
        yield token.start(), token.end(), phrase
        most = _MOST_CHARACTERS if token[1] else _MOST_WORDS
        for at in range(first + 1, min(first + most, len(tokens))):
            if at in stops:
                break
            phrase += steps[at]
            yield token.start(), tokens[at].end(), phrase


def _steps(text: str, tokens: Sequence[re.Match[str]]) -> Iterator[str]:
    """Yield each token's key, after what joins it to the token before."""
    for before, token in zip([None, *tokens], tokens, strict=False):
        if before is None or (before[1] and token[1]):
            joint = ""
        elif text[before.end() : token.start()] in ("'", "’", "`"):
            joint = "' " if _key(before[0]) in _ELIDED else "" if token[0] != "s" else " '"
        else:
            joint = " "
        yield joint + _key(token[0])


@lru_cache(maxsize=1 << 16)
def _key(token: str) -> str:
    return re.sub("[\u0300-\u036fʼ]", "", unicodedata.normalize("NFKD", token.casefold()))


def _forms(name: str) -> set[str]:
    """A name may be written without its strokes, or as one word, as in a file's name."""
    forms = {phrase_of(name), phrase_of(name_key(name))}
    return forms | {form.replace(" ", "") for form in forms if len(form) > 6}


def _digest(phrase: str) -> str:
    return sha256(phrase.encode(errors="replace")).hexdigest()
