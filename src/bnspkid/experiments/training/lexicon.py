"""Learn from cased transcripts which words are common, and which are proper nouns."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from bnspkid.core.names import is_anonymous
from bnspkid.experiments.training.text_degradations import Script
from bnspkid.text import languages
from bnspkid.text.context.lexicon import Kind, Lexicon, Shape, shape_of, word_hash
from bnspkid.text.first_names import first_names
from bnspkid.text.languages import PARTICLES
from bnspkid.text.tokens import SENTENCE_ENDS, name_tokens, tokenize

_LEAST_SHOWS = 3
_WORD_TOO = 0.45  # the share in lower case at which a name, such as Young, stays as a word
_CONTRACTIONS = ("hes", "shes", "thats", "heres", "theres", "whats", "whos")
_RANKS = {Kind.FUNCTION: 150, Kind.FREQUENT: 800, Kind.ORDINARY: 4000}  # among lower-case words


@dataclass
class _Usage:
    """Counts, by token key."""

    titles: Container[str]
    shows: Counter[str] = field(default_factory=Counter)
    lower: Counter[str] = field(default_factory=Counter)
    capital: Counter[str] = field(default_factory=Counter)  # inside a sentence
    after_first_name: Counter[tuple[str, str]] = field(default_factory=Counter)
    speakers: set[str] = field(default_factory=set)

    def add(self, script: Script) -> None:
        names = [name_tokens(speaker) for speaker in dict(script) if not is_anonymous(speaker)]
        own = {key for keys in names for key in (*keys[:1], *keys[-1:])} - PARTICLES
        self.speakers |= own
        tokens = tokenize(" . ".join(text for _, text in script).split())
        self.shows.update(set(tokens.keys))
        spread, first_name, mark, name_next = first_names().spread, "", ".", False
        for key, text, after in zip(tokens.keys, tokens.texts, tokens.marks, strict=True):
            if shape_of(text) == Shape.LOWER:
                # Some scripts leave names in lower case.
                self.lower[key] += key not in own and not name_next
                first_name = ""
            else:
                self.capital[key] += mark not in SENTENCE_ENDS
                if first_name:
                    self.after_first_name[first_name, key] += 1
                first_name = key if not after and spread(key) else ""
            mark, name_next = after, not after and (key in self.titles or spread(key) > 4)

    def people(self) -> set[str]:
        """Return the speakers' names, and the words that often stand in a full name."""
        in_names: Counter[str] = Counter()
        for pair, count in self.after_first_name.items():
            if all(self.lower[key] < self.capital[key] for key in pair):
                sure = first_names().spread(pair[0]) > 1  # else the second may be a place
                in_names.update(dict.fromkeys(pair if sure else pair[:1], count))
        return self.speakers | {key for key, n in in_names.items() if n > 0.1 * self.capital[key]}


def learn_lexicon(language: str, scripts: Iterable[Script]) -> Lexicon:
    """Keep the words that several shows use, but for those that are mostly people's names."""
    usage = _Usage(languages.language(language).titles)
    for script in scripts:
        usage.add(script)
    people, lower = usage.people(), usage.lower
    common = (key for key, count in usage.shows.items() if count >= _LEAST_SHOWS)
    kinds = {}
    for rank, key in enumerate(sorted(common, key=lambda key: (-lower[key], key))):
        uses = lower[key] + usage.capital[key]
        share = lower[key] / uses if uses else 1
        if key not in people or (share > _WORD_TOO and lower[key] >= _LEAST_SHOWS):
            kinds[word_hash(key)] = _kind(rank, share)
    if language == "en":  # for text that has lost its apostrophes
        kinds |= {word_hash(word): Kind.FREQUENT for word in _CONTRACTIONS}
    return Lexicon(language, kinds)


def _kind(rank: int, lower_share: float) -> Kind:
    if lower_share < 0.15:
        return Kind.PROPER
    if lower_share < 0.75 and rank >= _RANKS[Kind.FUNCTION]:
        return Kind.EITHER
    return next((kind for kind, last in _RANKS.items() if rank < last), Kind.RARE)
