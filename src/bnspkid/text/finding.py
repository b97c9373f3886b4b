"""Find people's full names in any text, with the shipped model and no list."""

from collections.abc import Sequence
from dataclasses import dataclass

from bnspkid.core.names import name_key
from bnspkid.core.timeline import Word
from bnspkid.text.context.lexicon import FOREIGN
from bnspkid.text.context.mentions import Form
from bnspkid.text.context.model import shipped_model
from bnspkid.text.context.talk import Talk
from bnspkid.text.language import guess_language
from bnspkid.text.spelling import Spellings


@dataclass(frozen=True, slots=True)
class Named:
    start: int  # the name is words[start:stop]
    stop: int
    name: str
    namehood: float  # the probability that this is a person's full name


def full_names(words: Sequence[str], language: str | None) -> list[Named]:
    """Return whatever may be a full name, in order. In a language with no model, capitals tell."""
    talk, model = Talk.of(words, [""] * len(words)), shipped_model()
    if not talk.labels:
        return []
    _, mentions = model.mentions(talk, language or FOREIGN, Spellings(()))
    at = talk.tokens.words
    return [
        Named(at[mention.start], at[mention.stop - 1] + 1, mention.name, mention.namehood)
        for mention in mentions
        if mention.form == Form.FULL
    ]


def people_in(prose: str, language: str | None = None) -> list[str]:
    """Return the people who are named in full in prose such as show notes, once each.

    >>> people_in("This week Maria Novak talks to Dr. Tomas Okafor of Sophia University.")
    ['Maria Novak', 'Tomas Okafor']
    """
    words = [word for line in prose.splitlines() for word in (*line.split(), ".")]
    language = language or guess_language([Word(0, 0, word) for word in words])
    likely = [found.name for found in full_names(words, language) if found.namehood >= 0.25]
    return list({name_key(name): name for name in likely}.values())
