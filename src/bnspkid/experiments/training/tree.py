"""Train the ESTER paper's semantic classification trees from transcripts with named speakers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from string import ascii_lowercase

from bnspkid.core.errors import InputError
from bnspkid.core.names import Person, is_anonymous, name_key, tidy_name
from bnspkid.core.result import Result
from bnspkid.core.runtime import track
from bnspkid.core.timeline import Turn
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.corpora.scripts import WORDS_PER_SECOND
from bnspkid.experiments.training.patterns import Patterns
from bnspkid.experiments.training.tree_growth import Example, Growth, grow_tree
from bnspkid.formats.segments import spread
from bnspkid.storage.models import save_model
from bnspkid.text.alignment import lay_words
from bnspkid.text.language import guess_language, language_code
from bnspkid.text.occurrences import Occurrence, occurrences
from bnspkid.text.spelling import Spellings
from bnspkid.text.tokens import name_tokens, tokenize
from bnspkid.text.tree import BARE, KIND, PUNCTUATED

Show = Sequence[Example]

_EVERYDAY = 20
_SAMPLED_WORDS = 1000  # of each transcript
_SENTENCE_END = re.compile(r"(?<=[.?!]) ")


def train_tree(
    data: Sequence[Episode],
    *,
    patterns: Sequence[Path] = (),
    synthetic: int = 200,
    min_gain: float = 5.0,
    min_examples: int = 5,
    min_shows: int = 5,
    prior: float = 2.0,
    seed: int = 0,
    out: Path,
) -> None:
    """Grow each language's trees. The closed list is every full name in the references.

    From each file of `patterns`, `synthetic` made-up shows are added, for habits of the air that
    the transcripts lack. A question must gain `min_gain` nats and leave `min_examples` in each
    branch. Its words are found near names in `min_shows` shows, and are nobody's first or last
    name. `prior` is the weight, in examples, that draws a leaf's probabilities to its parent's.
    """
    if min(min_gain, min_examples, min_shows, prior) <= 0:
        raise InputError("min_gain, min_examples, min_shows and prior must be above zero")
    names = full_names(data)
    shows = labelled_shows(data, names)
    if not shows:
        raise InputError(
            "no speaker's full name is spoken in the training transcripts: the tree needs words "
            "in a stated language, and turns labelled with first and last names"
        )
    for path in patterns:
        for language, more in _synthetic_shows(Patterns(path), data, synthetic, seed).items():
            shows[language] += more
    growth = Growth(min_gain=min_gain, min_examples=min_examples, prior=prior)
    trees = {}
    for language in track(sorted(shows), "Growing trees"):
        vocabulary = cue_words(shows[language], names, min(min_shows, len(shows[language])))
        examples = [example for show in shows[language] for example in show]
        bare = [replace(e, occurrence=e.occurrence.unpunctuated()) for e in examples]
        trees[language] = {
            PUNCTUATED: grow_tree(examples, vocabulary, growth).to_json(),
            BARE: grow_tree(bare, vocabulary, growth).to_json(),
        }
    save_model(out, KIND, {}, trees)


def full_names(data: Iterable[Episode]) -> list[str]:
    labels = {turn.speaker for episode in data for turn in episode.reference.turns}
    names = {tidy_name(label) for label in labels if not is_anonymous(label)}
    return sorted(name for name in names if len(name_tokens(name)) > 1)


def labelled_shows(data: Sequence[Episode], names: Iterable[str]) -> dict[str, list[Show]]:
    """Return by language the examples of each show that has any."""
    listed = Spellings(map(Person, names))
    shows = defaultdict(list)
    for episode in track(data, "Finding names"):
        reference = episode.reference
        words = reference.words or episode.automatic_words
        if (scored := episode.scored) is not None:
            words = tuple(w for w in words if any(s.start <= w.start < s.end for s in scored))
        if any(word.speaker is None for word in words):
            words = lay_words(words, reference.turns)
        language = reference.language or guess_language(words)
        tokens = tokenize(word.text for word in words)
        found = list(occurrences(words, reference.turns, tokens, listed.find(tokens)))
        if found and language:
            shows[language_code(language)].append(_examples(found))
    return shows


def _synthetic_shows(
    patterns: Patterns, data: Sequence[Episode], count: int, seed: int
) -> dict[str, list[Show]]:
    """Fill the patterns with the corpus's sentences, and with names that are no words."""
    own = (e.reference.words for e in data if e.reference.language == patterns.language)
    texts = (" ".join(word.text for word in words[:_SAMPLED_WORDS]) for words in own)
    plain = (s for text in texts for s in _SENTENCE_END.split(text) if s[1:].islower())
    sentences = [sentence for sentence in plain if sentence.endswith(".") and len(sentence) < 160]
    if not sentences:
        raise InputError(f"{patterns.path}: needs punctuated transcripts in {patterns.language}")
    cast, random = [f"Xx{letter} Yy{letter}" for letter in ascii_lowercase], Random(seed)
    episodes = []
    for _ in range(count):
        turns, words, start = [], [], 0.0
        for speaker, text in patterns.show(cast, sentences, random):
            end = start + len(text.split()) / WORDS_PER_SECOND
            turns.append(Turn(start, end, speaker))
            words += spread(text, start, end, speaker)
            start = end
        episodes.append(Episode(Result("", tuple(turns), tuple(words), language=patterns.language)))
    names = [f"Xx{first} Yy{last}" for first, last in product(ascii_lowercase, repeat=2)]
    return labelled_shows(episodes, names)


def cue_words(shows: Sequence[Show], names: Iterable[str], min_shows: int) -> list[str]:
    """List the words that patterns may use.

    A first or last name is left out, unless it is an everyday word ("will", "I'm") that stands
    near names in far more shows than its bearers are in.
    """
    spread: Counter[str] = Counter()
    borne = Counter(_ends(names))
    for show in shows:
        found = [example.occurrence for example in show]
        spread.update({symbol for o in found for symbol in o.left + o.right})
        borne.update(_ends({name for o in found for name in (o.name, *o.speakers) if name}))
    return sorted(w for w, count in spread.items() if count >= max(min_shows, _EVERYDAY * borne[w]))


def _ends(names: Iterable[str]) -> set[str]:
    spoken = [name_tokens(name) for name in names if not is_anonymous(name)]
    return {token for tokens in spoken for token in tokens[:1] + tokens[-1:]}


def _examples(found: Sequence[Occurrence]) -> Show:
    """Label the occurrences. A name that the show keeps repeating weighs less each time."""
    repeats = Counter(occurrence.name for occurrence in found)
    return [Example(o, _role(o), repeats[o.name] ** -0.5) for o in found]


def _role(occurrence: Occurrence) -> str:
    """Tell whose name it is. In a dialogue it is both neighbours': the nearer edge decides."""
    previous, current, following = (
        speaker is not None and name_key(speaker) == name_key(occurrence.name)
        for speaker in occurrence.speakers
    )
    if current:
        return "current"
    if following and (not previous or occurrence.until_end <= occurrence.since_start):
        return "next"
    return "previous" if previous else "other"
