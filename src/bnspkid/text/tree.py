"""The ESTER paper's evidence from the words (El Khoury et al. 2012, section 2)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bnspkid.core.errors import InputError
from bnspkid.core.result import Evidence
from bnspkid.core.stages import Case
from bnspkid.storage.models import SHIPPED, load_model
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.model import shipped_model
from bnspkid.text.context.talk import Talk
from bnspkid.text.first_names import first_names
from bnspkid.text.language import guess_language, language_code
from bnspkid.text.occurrences import is_punctuated, occurrences
from bnspkid.text.semantic_tree import LEGEND, Node
from bnspkid.text.spelling import Match, Spellings
from bnspkid.text.tokens import Tokens, name_tokens, tokenize

KIND = "semantic-trees"
PUNCTUATED, BARE = "punctuated", "unpunctuated"


@dataclass(frozen=True, kw_only=True)
class TreeSource:
    """Tell from the words around each full name if it is the previous, current or next speaker's.

    Attributes:
        model: the trees, two for each language: for text with and without punctuation.
        min_mass: a smaller probability is no evidence. Mentions of one name are not independent,
            so many weak ones would otherwise name the anchor after whoever is in the news.
    """

    model: Path = SHIPPED / "tree.safetensors"
    min_mass: float = 0.1

    def __post_init__(self) -> None:
        if not 0 <= self.min_mass <= 1:
            raise InputError(f"min_mass is {self.min_mass}: give a number from 0 to 1")

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self._trees)

    def evidence(self, case: Case) -> Iterator[Evidence]:
        """Yield the belief functions of eq. 1, unless the name's gender is not the speaker's."""
        language = language_code(case.language) if case.language else guess_language(case.words)
        if language is None or language not in self._trees:
            return
        tokens = tokenize(word.text for word in case.words)
        punctuated = is_punctuated(tokens)
        tree = self._trees[language][PUNCTUATED if punctuated else BARE]
        matches = _full_names(case, tokens, language)
        for found in occurrences(case.words, case.turns, tokens, matches):
            gender = first_names().gender(found.name, language)
            masses = tree.classify(found if punctuated else found.unpunctuated())
            for speaker, mass in zip(found.speakers, masses[:-1], strict=True):
                if speaker is None or mass < self.min_mass:
                    continue
                if gender is None or case.genders.get(speaker, gender) == gender:
                    yield Evidence(speaker, found.name, mass, "words", found.time, found.quote)

    def rules(self) -> str:
        """Write out every tree."""
        sections = [
            "\n".join([f"# {language}, {style}", *tree.lines()])
            for language, trees in self._trees.items()
            for style, tree in trees.items()
        ]
        return "\n\n".join([LEGEND, *sections])

    @cached_property
    def _trees(self) -> Mapping[str, Mapping[str, Node]]:
        _, stored = load_model(Path(self.model), KIND)
        return {
            language: {style: Node.from_json(tree) for style, tree in trees.items()}
            for language, trees in stored.items()
        }


def _full_names(case: Case, tokens: Tokens, language: str) -> list[Match]:
    """Find the listed names. With no list, find the known ones and any others that are said."""
    spellings = Spellings(case.directory)
    if case.directory.closed or not len(tokens) or language not in shipped_model().lexicons:
        return spellings.find(tokens)
    talk = Talk.of([word.text for word in case.words], [word.speaker or "" for word in case.words])
    _, mentions = shipped_model().mentions(talk, language, spellings)
    return [
        Match(mention.start, mention.stop, mention.name)
        for mention in mentions
        if mention.form == Form.FULL and (mention.trusted or _is_surely_a_person(mention))
    ]


def _is_surely_a_person(mention: Mention) -> bool:
    """The tree takes every name for a person's, so "France-Inter" must not get that far."""
    first, *rest = mention.name.split()
    return mention.namehood >= 0.5 and bool(rest) and name_tokens(first)[0] in first_names()
