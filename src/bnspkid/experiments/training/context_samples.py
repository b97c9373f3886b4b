"""Turn named transcripts into what the context model meets in use, with the truth beside it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from random import Random

import numpy as np
from rapidfuzz.fuzz import ratio

from bnspkid.core.names import is_anonymous, tidy_name
from bnspkid.core.timeline import Word
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.training.forking import forked_map
from bnspkid.experiments.training.patterns import Patterns
from bnspkid.experiments.training.renaming import Renaming
from bnspkid.experiments.training.sparse_logistic import FOLDS
from bnspkid.experiments.training.text_degradations import Script, degrade, garbled
from bnspkid.text import languages
from bnspkid.text.alignment import lay_words
from bnspkid.text.context.lexicon import FOREIGN, Kind, Lexicon, Mark, Reading, Shape
from bnspkid.text.context.talk import Talk, with_blanks
from bnspkid.text.first_names import first_names
from bnspkid.text.spelling import Keys, name_distance, name_parts
from bnspkid.text.tokens import name_tokens

SYNTHETIC = "synthetic"

_SENTENCE = re.compile(r"(?<=[.?] )[^\W\d_][^.?!]{25,160}\.")
_TWO_CAPITALS = re.compile(r"(?<![.?!] )\b([A-ZÀ-Ý][a-zà-ÿ]+) [A-ZÀ-Ý][a-zà-ÿ]+\b")
_MISHEARD = 0.22  # the distance within which a name as heard counts as the speaker's
_RECOGNISABLE = 75  # percent of the letters that a name must keep to be the right person's
_LISTED = {False: 0.2, True: 0.55}  # the share of the readings with a list, if names are misheard
_BALANCE = 0.33  # 1 would give all the languages the same weight in all, and 0 each word
_RENAMED = 0.25  # the share in which the speakers get other names
_FOREIGN = 0.08  # the share that is read with no lexicon, and with a list


@dataclass(frozen=True)
class Show:
    """A named script. It is read `readings` times, degraded in another way each time."""

    script: Script
    language: str
    readings: int = 1
    source: str = ""
    partly_named: bool = False  # the words may well name a speaker who is labelled anonymous

    @property
    def names(self) -> list[str]:
        labels = dict.fromkeys(speaker for speaker, _ in self.script)
        return [label for label in labels if not is_anonymous(label)]


@dataclass(frozen=True)
class Sample:
    number: int  # of the show
    fold: int
    language: str
    talk: Talk
    reading: Reading
    truth: list[str]  # each speaker's name; empty if anonymous
    listed: list[str] | None
    misspelt: dict[Keys, str]  # the speakers' full names as they may now be written
    source: str
    partly_named: bool
    weight: float  # greater in a language with few shows

    @property
    def synthetic(self) -> bool:
        return self.source == SYNTHETIC

    def bearers(self, said: str | Keys) -> list[bool]:
        """Tell which speakers a full name, or a part of one, fits."""
        if isinstance(said, str):
            meant = self.misspelt.get(name_tokens(said), "")
            said = meant if ratio(said, meant) >= _RECOGNISABLE else said
            return [bool(name) and _misheard(said, name, self.language) for name in self.truth]
        return [said in name_parts(name_tokens(name)) for name in self.truth]


def script_of(episode: Episode) -> Script:
    """Take the reference's words, or else recognised ones laid on the reference's turns."""
    reference = episode.reference
    words: Sequence[Word] = reference.words or episode.automatic_words
    if episode.scored is not None:
        words = [w for w in words if any(s.start <= w.start < s.end for s in episode.scored)]
    if any(word.speaker is None for word in words):
        words = lay_words(words, reference.turns)
    if not words:
        return []
    turns = groupby(with_blanks(words, reference.turns), key=lambda word: word.speaker)
    return [(_tidy(who or ""), " ".join(word.text for word in turn)) for who, turn in turns]


def synthetic_shows(
    patterns: Patterns, real: Sequence[Show], count: int, random: Random
) -> list[Show]:
    """Draw shows from patterns, with names and ordinary sentences from real ones."""
    language = patterns.language
    real = [show for show in real if show.language == language]
    full = {name.title() for show in real for name in show.names if " " in name}
    names = sorted(
        " ".join(name.split()[:2]) if random.random() < 0.5 else name for name in sorted(full)
    )
    sentences = [
        sentence
        for show in real
        for _, text in random.sample(show.script, min(len(show.script), 20))
        for sentence in _SENTENCE.findall(text)[:5]
        if not _may_hold_a_name(sentence)
    ]
    if not names or not sentences:
        return []
    kinds, first_person = defaultdict(list), languages.language(language).first_person
    for sentence in sentences:
        kinds["fact" if first_person.isdisjoint(name_tokens(sentence)) else "view"].append(sentence)
    scripts = (patterns.show(names, sentences, random, kinds) for _ in range(count))
    return [Show(script, language, source=SYNTHETIC) for script in scripts]


def samples(
    shows: Sequence[Show], lexicons: Sequence[Mapping[str, Lexicon]], seed: int
) -> list[Sample]:
    """Read each show whole, and a long one in short excerpts too, with its fold's lexicons."""
    names, folds = [show.names for show in shows], folds_of(shows)
    words: Counter[str] = Counter()
    for show in shows:
        words[show.language] += show.readings * sum(text.count(" ") + 1 for _, text in show.script)
    others = forked_map(_spoken_of, shows)

    def read(number: int) -> list[Sample]:
        show, random = shows[number], Random(f"{seed} {number}")
        known, own = lexicons[folds[number]][show.language], []
        for script in _scripts(show, random):
            foreign = random.random() < _FOREIGN
            swap = Renaming(show.names if random.random() < _RENAMED else (), show.language, random)
            degraded = degrade([(swap(who), swap(text)) for who, text in script], random)
            wants_list = foreign or random.random() < _LISTED[degraded.misheard]
            listed = [*map(swap, _list(names, others, number, random))] if wants_list else None
            script = garbled(degraded.script) if foreign and number % 2 else degraded.script
            talk = _talk(script, recognised=degraded.misheard)
            if not talk.labels:
                continue
            lexicon = Lexicon.from_text(talk.tokens) if foreign else known
            people = [degraded.people[label] for label in talk.labels]
            own.append(
                Sample(
                    number,
                    folds[number],
                    FOREIGN if foreign else show.language,
                    talk,
                    lexicon.read(talk.tokens, talk.edges[:-1]),
                    ["" if is_anonymous(person) else person for person in people],
                    listed,
                    {name_tokens(form): name for form, name in degraded.spellings.items()},
                    show.source,
                    show.partly_named,
                    (max(words.values()) / words[show.language]) ** _BALANCE,
                )
            )
        return own

    return [sample for own in forked_map(read, range(len(shows))) for sample in own]


def plain_names(sample: Sample) -> Iterator[Keys]:
    """Yield each first name and surname that stand capitalised between other words.

    One of the two may be a word too, as in Grace Novak or Maria Baker.
    """
    reading, keys = sample.reading, sample.talk.tokens.keys
    if sample.language == FOREIGN:
        return
    capital, kinds = reading.shapes >= Shape.OPENING, reading.kinds
    unknown = capital & (kinds == Kind.UNKNOWN)
    word = (kinds >= Kind.EITHER) & (kinds <= Kind.FREQUENT)
    word &= (reading.shapes == Shape.CAPITAL) | (capital & (kinds != Kind.FREQUENT))
    joined = reading.marks <= Mark.HYPHEN
    opens = (reading.spread > 1) & (reading.marks == Mark.NONE) & ~np.roll(unknown & joined, 1)
    closes = ~(joined & np.roll(capital | (kinds == Kind.PARTICLE), -1))
    plain = (unknown | word)[:-1] & unknown[1:]
    plain |= (unknown & (reading.spread > 2))[:-1] & word[1:]
    for at in np.flatnonzero(plain & opens[:-1] & closes[1:]).tolist():
        yield keys[at : at + 2]


def _scripts(show: Show, random: Random) -> Iterator[Script]:
    for _ in range(show.readings):
        yield show.script
        if len(show.script) > 30 and show.source != SYNTHETIC:
            start = random.choice([0, *random.choices(range(len(show.script) - 3), k=2)])
            yield show.script[start : start + random.randint(3, 20)]


def _talk(script: Script, *, recognised: bool) -> Talk:
    turns = [(label, text.split()) for label, text in script]
    words = [word for _, own in turns for word in own]
    return Talk.of(words, [label for label, own in turns for _ in own], recognised=recognised)


def folds_of(shows: Sequence[Show]) -> list[int]:
    """Hold whole sources out where a language has enough of them, and else whole shows."""
    sources = defaultdict(set)
    for show in shows:
        sources[show.language].add(show.source)
    ranks = {
        (language, source): rank
        for language, own in sources.items()
        if len(own - {SYNTHETIC}) >= 2 * FOLDS
        for rank, source in enumerate(sorted(own - {SYNTHETIC}))
    }
    return [ranks.get((s.language, s.source), number) % FOLDS for number, s in enumerate(shows)]


def _list(
    names: Sequence[list[str]], others: Sequence[list[str]], number: int, random: Random
) -> list[str]:
    """List the speakers of the shows around, perhaps not all, and some who are only spoken of."""
    reach = random.choice([0, 0, 1, 4, 20, 60, 120])
    around = range(max(number - reach, 0), min(number + reach + 1, len(names)))
    missing, silent = (
        random.choice([0, 0, 0.3, 0.5]),
        random.choice([0, 0.1, 0.5]) / (1 + reach / 9),
    )
    speakers = sorted({name for at in around for name in names[at]})
    spoken_of = sorted({name for at in around for name in others[at]} - {*speakers})
    listed = [name for name in speakers if random.random() >= missing]
    return listed + [name for name in spoken_of if random.random() < silent]


def _spoken_of(show: Show) -> list[str]:
    found = (match for _, text in show.script for match in _TWO_CAPITALS.finditer(text))
    named = {match[0] for match in found if first_names().spread(match[1].lower()) > 2}
    speakers = show.names
    return sorted(n for n in named if not any(_misheard(n, s, show.language) for s in speakers))


def _may_hold_a_name(sentence: str) -> bool:
    capitals = [word for word in sentence.split() if word[0].isupper()]
    known = any(first_names().spread(key) for word in capitals for key in name_tokens(word))
    return known or bool(_TWO_CAPITALS.search(sentence))


@lru_cache(maxsize=1 << 16)
def _misheard(said: str, name: str, language: str) -> bool:
    near = ratio(said.lower(), name.lower()) > 50
    return near and name_distance(said, name, language) <= _MISHEARD


def _tidy(label: str) -> str:
    return label if is_anonymous(label) else tidy_name(label)
