"""Spoil a clean transcript in the ways that recognition and diarization do."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise, product
from random import Random

from rapidfuzz import fuzz, process

Script = list[tuple[str, str]]  # each turn's speaker and text

_PUNCTUATION = re.compile(r"[^\w\s'’-]|(?<!\w)-|-(?!\w)")
_SLIPS = [
    pair.split(">")
    for pair in re.split(
        r"\s+",
        "a>e a>o e>a e>i i>e i>y y>i o>a o>ou u>o u>oo ee>ea er>a er>ar c>k k>c k>g ck>k s>z z>s "
        "s>ce t>d d>t b>p b>v p>b v>b v>f f>ph m>n n>m g>k j>g ch>sh l>ll ll>l tt>t nn>n r> h> "
        "t> n>nd au>o ai>e é>er et>é an>en on>an w>v",
    )
]
_LOWER_WORD = re.compile(r"\b[a-zà-ÿ]{2,}")
_SHORT_WORD = re.compile(r"(?<!\S)(?:I'm|[a-z]{1,3})(?= )")
_PAUSE = re.compile(r"(?<=[a-zé]{3})[,.?] (\w+)")
_BEFORE_A_NAME = re.compile(r"\b[a-zé]{4,}(?= [A-Z]\w+ [A-Z])")
_LIKE_A_WORD = 66  # percent of the letters
_SHORT_TURN = 4  # words


@dataclass(frozen=True)
class Degraded:
    script: Script  # labelled by cluster
    people: dict[str, str]  # who each cluster mostly is
    spellings: dict[str, str]  # every way that a speaker's name may now be written, to the name
    misheard: bool  # some of those ways are wrong


def degrade(script: Script, random: Random) -> Degraded:
    """Apply each fault with its own probability, so that some scripts stay clean.

    Recognised words come with automatic turns, so the faults of turns are commoner with them.
    """
    names = sorted({speaker for speaker, _ in script})
    wrong = wrong_spellings(names, script, random) if random.random() < 0.3 else {}
    script = respell(script, wrong, random)
    if wrong:
        script = [(speaker, blurred(text, random)) for speaker, text in script]
    faults = 1.8 if wrong else 0.8
    if random.random() < 0.25 * faults:
        script = lose_short_turns(script, random)
    if random.random() < 0.25 * faults:
        script = shift_edges(script, random)
    people = {name: name for name in names}
    if random.random() < (0.6 if wrong else 0.15):
        for name in dict.fromkeys([random.choice(script)[0], *random.choices(names, k=2)]):
            people[f"{name}/2"] = name
            script = split_speaker(script, name, f"{name}/2", random)
    if random.random() < 0.15 * faults:
        at = random.choices(range(len(script)), [len(text) + 1 for _, text in script])[0]
        people[f"{script[at][0]}/3"] = people[script[at][0]]
        script = cut_turn(script, at, f"{script[at][0]}/3", random)
    if random.random() < 0.12 * faults:
        script = confuse_turns(script, random)
    style = random.random()
    if style < 0.33:
        script = [(speaker, text.lower()) for speaker, text in script]
    if 0.03 < style < 0.37:
        dropped = random.choice(["", "-", "-'’"])
        commas = random.choice([0, 0, 0.4])
        script = [(who, unpunctuated_but(text, commas, dropped, random)) for who, text in script]
    written = {
        " ".join(words): name
        for name in names
        for words in product(*(wrong.get(word, [word]) for word in name.split()))
    }
    return Degraded(script, people, written, bool(wrong))


def unpunctuated(text: str, also: str = "") -> str:
    """Remove punctuation; hyphens and apostrophes inside words go only if they are in `also`.

    >>> unpunctuated("Well, it's Jean-Luc - no?", also="-").split()
    ['Well', "it's", 'Jean', 'Luc', 'no']
    """
    text = _PUNCTUATION.sub("", text)
    for sign in also:
        text = text.replace(sign, " " if sign == "-" else "")
    return text


def unpunctuated_but(text: str, commas: float, also: str, random: Random) -> str:
    """Remove all punctuation but this share of the commas, as a hurried typist does."""
    clauses = (unpunctuated(clause, also) for clause in text.split(", "))
    return "".join(clause + (", " if random.random() < commas else " ") for clause in clauses)


def garbled(script: Script) -> Script:
    """Write the words in lower case backwards, to stand for a language that no model knows."""
    return [(who, _LOWER_WORD.sub(lambda word: word[0][::-1], text)) for who, text in script]


def wrong_spellings(names: Iterable[str], script: Script, random: Random) -> dict[str, list[str]]:
    """Give some of the words of these names, surnames mostly, two more spellings.

    One of them may be a like word of the script, as "Road" is for "Rohde".
    """
    words = sorted({word.title() for _, text in script for word in _LOWER_WORD.findall(text)})

    def as_a_word(name: str) -> str | None:
        like = process.extractOne(name, words, scorer=fuzz.ratio, score_cutoff=_LIKE_A_WORD)
        return like[0] if like else None

    return {
        word: [word, misspelt(word, random), as_a_word(word) or misspelt(word, random)]
        for name in names
        for place, word in enumerate(name.split())
        if len(word) > 3 and random.random() < (0.6 if place else 0.25)
    }


def respell(script: Script, spellings: Mapping[str, list[str]], random: Random) -> Script:
    """Write each of these words in any of its spellings, each time that it is said."""
    if not spellings:
        return script
    said = re.compile("(?:" + "|".join(map(re.escape, spellings)) + r")\b")
    return [(who, said.sub(lambda m: random.choice(spellings[m[0]]), text)) for who, text in script]


def misspelt(word: str, random: Random) -> str:
    """Change a sound or two, and now and then cut the word in two or drop its capital."""
    word = word.lower()
    for _ in range(random.choice([1, 1, 2])):
        old, new = random.choice([slip for slip in _SLIPS if slip[0] in word] or [["", "e"]])
        word = word.replace(old, new, 1)
    if len(word) > 6 and random.random() < 0.2:
        cut = random.randrange(3, len(word) - 2)
        word = f"{word[:cut]} {word[cut:]}"
    return random.choices([word.title(), word.capitalize(), word], [16, 2, 1])[0]


def blurred(text: str, random: Random) -> str:
    """Mishear a few short words, swap or lose some marks, and punctuate or capitalise a role."""

    def paused(found: re.Match[str]) -> str:
        mark, word = random.choice(["", "", ",", ",", ".", "."]), found[1]
        word = word.capitalize() if mark == "." else word.lower() if len(word) < 4 else word
        return f"{mark} {word}" if random.random() < 0.25 else found[0]

    def before_a_name(found: re.Match[str]) -> str:
        return random.choices([found[0], f"{found[0]},", found[0].title()], [12, 1, 1])[0]

    short = _SHORT_WORD.findall(text)
    text = _SHORT_WORD.sub(lambda m: random.choice(short) if random.random() < 0.04 else m[0], text)
    return _BEFORE_A_NAME.sub(before_a_name, _PAUSE.sub(paused, text))


def lose_short_turns(script: Script, random: Random) -> Script:
    """Drop some short turns, and give the words of others to the speaker before."""
    kept = script[:1]
    for speaker, text in script[1:]:
        fate = random.random() if text.count(" ") < _SHORT_TURN else 1
        if fate > 0.25:
            kept.append((speaker if fate > 0.6 else kept[-1][0], text))
    return kept


def shift_edges(script: Script, random: Random) -> Script:
    """Move some changes of speaker by up to three words."""
    turns = [text.split() for _, text in script]
    for before, after in pairwise(turns):
        if random.random() < 0.15:
            shift = random.choice([-3, -2, -1, -1, 1, 1, 2, 3])
            joined, cut = before + after, max(len(before) + shift, 0)
            before[:], after[:] = joined[:cut], joined[cut:]
    return [(speaker, " ".join(words)) for (speaker, _), words in zip(script, turns, strict=True)]


def split_speaker(script: Script, speaker: str, other: str, random: Random) -> Script:
    """Give another label to a speaker's turns within one stretch, as a change of room does."""
    start = random.choice([at for at, (who, _) in enumerate(script) if who == speaker][1:] or [0])
    stretch = range(start, start + random.randint(1, len(script)))
    return [
        (other if who == speaker and at in stretch else who, text)
        for at, (who, text) in enumerate(script)
    ]


def cut_turn(script: Script, at: int, other: str, random: Random) -> Script:
    """Give another label to the rest of a turn, from any word, and perhaps to all that follows."""
    (speaker, text), lasting = script[at], random.random() < 0.5
    words = text.split()
    cut = random.randint(0, len(words))
    halves = [(speaker, " ".join(words[:cut])), (other, " ".join(words[cut:]))]
    rest = [(other if lasting and who == speaker else who, said) for who, said in script[at + 1 :]]
    return script[:at] + halves + rest


def confuse_turns(script: Script, random: Random) -> Script:
    """Put a few of the shorter turns in the wrong cluster."""
    return [
        (random.choice(script)[0] if len(text) < 120 and random.random() < 0.08 else who, text)
        for who, text in script
    ]
