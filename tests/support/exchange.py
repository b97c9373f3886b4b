"""One short exchange, and the check that a file of any layout gives it."""

from itertools import groupby
from pathlib import Path

import pytest

from bnspkid.formats import table
from bnspkid.formats.renaming import with_names

SAID = ["Hello there, Bo.", "Thank you, Ann.", "Any news?"]


def read(name, content):
    content = content if isinstance(content, bytes) else content.encode()
    (show,) = table.parse(content, Path(name))
    return show


def runs(show):
    groups = groupby(show.words, lambda word: word.speaker)
    return [(speaker, " ".join(word.text for word in words)) for speaker, words in groups]


def check(name, content, labels, second=None, named=("Ann Lee", "Bo Ray")):
    """The exchange is read, and read again with names put in."""
    content = content if isinstance(content, bytes) else content.encode()
    show = read(name, content)
    assert runs(show) == list(zip([*labels, labels[0]], SAID, strict=True))
    if second is not None:
        assert show.words[3].start == pytest.approx(second, abs=0.02)
    if named:
        names = {show.uri: dict(zip(labels, named, strict=True))}
        back = read(name, with_names(content, Path(name), names))
        assert runs(back) == list(zip([*named, named[0]], SAID, strict=True))


def laid_out(pattern, labels=("Jo King", "Speaker 2"), head="", foot=""):
    turns = zip([*labels, labels[0]], SAID, (0, 4, 8), strict=True)
    body = (pattern.format(who=who, text=text, s=s, e=s + 3) for who, text, s in turns)
    return head + "".join(body) + foot


def cued(*texts, step=2):
    times = [f"00:{step * n // 60:02}:{step * n % 60:02}.000" for n in range(len(texts) + 1)]
    return "".join(f"{times[n]} --> {times[n + 1]}\n{text}\n\n" for n, text in enumerate(texts))
