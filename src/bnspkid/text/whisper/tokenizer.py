"""Whisper's tokens: text, and the special ones that tell the decoder its task."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import tokenizers

from bnspkid.core.errors import InputError

_MULTILINGUAL_END = 50257  # the English-only vocabulary is one token shorter
# Signs that open what nobody says, such as "[applause]" or "♪" (Radford et al. 2022).
_UNSPOKEN = re.compile(r""" ?(["#()*+/:;<=>@\[\\\]^_`{|}~「」『』♩♪♫♬♭♮♯]+|--+|\(['"])| [-']""")


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self._vocabulary = tokenizers.Tokenizer.from_file(str(path))
        self.end = self._special("endoftext")
        self.start = self._special("startoftranscript")
        self.no_times = self._special("notimestamps")
        self.no_speech = self.no_times - 1  # its name differs from model to model
        self.multilingual = self.end >= _MULTILINGUAL_END
        codes = range(self.start + 1, self._special("translate"))
        self.languages = {self.name(token)[2:-2]: token for token in codes}

    def name(self, token: int) -> str:
        return str(self._vocabulary.id_to_token(token))

    def encode(self, text: str) -> list[int]:
        tokens = self._vocabulary.encode(text, add_special_tokens=False).ids
        return [token for token in tokens if token < self.end]

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._vocabulary.decode(list(tokens)))

    def opening(self, language: str, prompt: str = "") -> list[int]:
        """Return the tokens before a window's text, as if `prompt` had been said before it."""
        if not self.multilingual and language != "en":
            raise InputError(f"this Whisper model knows only English, not {language!r}")
        if language not in self.languages:
            raise InputError(f"Whisper knows no language {language!r}; give a code such as en")
        before = [self._special("startofprev"), *self.encode(f" {prompt}")] if prompt else []
        task = [self.languages[language], self._special("transcribe")] if self.multilingual else []
        return [*before, self.start, *task, self.no_times]

    def characters(self, tokens: Sequence[int]) -> Iterator[tuple[str, range]]:
        """Yield pieces of whole characters with their tokens' places: a token may hold half one."""
        first = 0
        for stop in range(1, len(tokens) + 1):
            text = self.decode(tokens[first:stop])
            if not text.endswith("\N{REPLACEMENT CHARACTER}") or stop in (first + 4, len(tokens)):
                yield text.replace("\N{REPLACEMENT CHARACTER}", ""), range(first, stop)
                first = stop

    def unspoken(self) -> list[int]:
        """Return the text tokens that a transcript of speech must not hold."""
        texts = self._vocabulary.decode_batch([[token] for token in range(self.end)])
        signs = {token for token, text in enumerate(texts) if _UNSPOKEN.fullmatch(text)}
        return sorted(signs | {self.encode(note)[0] for note in ("♪", " ♪", "♫", " ♫")})

    @cached_property
    def blank(self) -> list[int]:
        """The tokens that a text must not begin with."""
        return [*self.encode(" "), self.end]

    def _special(self, name: str) -> int:
        token = self._vocabulary.token_to_id(f"<|{name}|>")
        if token is None:
            raise ValueError(f"its tokenizer lacks <|{name}|>")
        return int(token)
