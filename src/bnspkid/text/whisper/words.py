"""From one window's tokens to timed words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import exp

from bnspkid.core.timeline import Span, Word
from bnspkid.text.whisper.network import Aligned
from bnspkid.text.whisper.tokenizer import Tokenizer
from bnspkid.text.whisper.windows import Window, within

_UNSPACED = {"ja", "lo", "my", "th", "yue", "zh"}  # each character or so counts as a word
_OPENING = set("«“‘¿¡([-–—$£")
_LEAD = 0.08  # seconds by which Whisper's attention runs ahead of the sound


@dataclass(frozen=True)
class Heard:
    """A word in its window's time. `text` keeps Whisper's leading space."""

    text: str
    tokens: tuple[int, ...]
    start: float
    end: float
    log_probability: float  # of its letters


def timed_words(
    tokens: list[int], aligned: Aligned, tokenizer: Tokenizer, language: str
) -> list[Heard]:
    """Group tokens into words. Punctuation joins a word, but takes none of its time."""
    words = []
    for group in _groups(tokenizer.characters(tokens), language):
        spoken = [at for text, places in group if _is_spoken(text) for at in places]
        if spoken:
            text = "".join(text for text, _ in group)
            start, end = (aligned.edges[[spoken[0], spoken[-1] + 1]] + _LEAD).tolist()
            words.append(
                Heard(
                    text,
                    tuple(tokens[at] for _, places in group for at in places),
                    max(start, end - _longest(text)),  # a word is also given the pause before it
                    end,
                    float(aligned.log_probabilities[spoken].sum()),
                )
            )
    return words


def place(word: Heard, window: Window, speech: Sequence[Span]) -> Word:
    """Put a word in the recording's time, inside the one span of `speech` that it overlaps most."""
    parts = window.parts(word.start, word.end)
    inside = [piece for part in parts for piece in within(speech, part) if piece.duration > 0]
    span = max(inside or parts, key=lambda piece: piece.duration)
    text, confidence = "".join(word.text.split()), round(exp(word.log_probability), 3)
    return Word(round(span.start, 3), round(span.end, 3), text, None, True, confidence)


def _longest(text: str) -> float:
    """Return the seconds that a word may take when said slowly."""
    return 0.3 + sum(0.5 if sign.isdigit() else 0.08 * sign.isalpha() for sign in text)


def _groups(
    pieces: Iterable[tuple[str, range]], language: str
) -> Iterator[Sequence[tuple[str, range]]]:
    """Yield each word as pieces of whole characters, with the places of their tokens."""
    group: list[tuple[str, range]] = []
    for text, places in pieces:
        apart = text.startswith(" ") or language in _UNSPACED
        opens = _is_spoken(text) or text.strip() in _OPENING or text == " "
        if apart and opens and any(_is_spoken(piece) for piece, _ in group):
            yield group
            group = []
        group.append((text, places))
    yield group


def _is_spoken(text: str) -> bool:
    return any(character.isalnum() for character in text)
