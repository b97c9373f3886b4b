"""Mentions by a job alone, as in "the Prime Minister" or "Mr President", once it has a holder."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from bnspkid.text import languages
from bnspkid.text.context.lexicon import Kind, Reading, Shape
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.talk import Talk
from bnspkid.text.spelling import Keys

_APPOSITION = 4  # tokens after a name, as in "Ann Lee, the shadow health minister"
_PORTFOLIO = 6  # tokens between a job and the name, as in "ministre de la Justice, Anne Roy"
_QUALIFIERS = 2  # tokens between the article and the job
_HOLDERS = 3  # those who are given the job most often


def with_roles(
    talk: Talk, reading: Reading, mentions: Sequence[Mention], language: str
) -> list[Mention]:
    """Add each job that stands for somebody, with the people whom the show gives that job."""
    keys, words = talk.tokens.keys, languages.language(language)
    taken = {at for mention in mentions for at in range(mention.start, mention.stop)}
    holders: defaultdict[Keys, Counter[str | Keys]] = defaultdict(Counter)
    for at, said in _ties(talk, reading, mentions, words):
        taken.add(at)
        phrase = keys[max(at - 1, 0) : at + 1]
        holders[phrase][said] += 1
        holders[phrase[-1:]][said] += phrase[0] not in words.titles  # a Vice President is not one
    starts = {mention.start for mention in mentions}
    roles = []
    for at in (at for at, key in enumerate(keys) if (key,) in holders and at not in taken):
        start, job = _opening(talk, reading, at, words)
        if start is None or (at + 1 in starts and reading.joined[at]):
            continue
        if (own := +holders.get(job, Counter())) and taken.isdisjoint(range(start, at)):
            likeliest = tuple(said for said, _ in own.most_common(_HOLDERS))
            roles.append(Mention(start, at + 1, Form.ROLE, holders=likeliest))
            taken.add(at)
    return sorted([*mentions, *roles], key=lambda mention: mention.start)


def _ties(
    talk: Talk, reading: Reading, mentions: Sequence[Mention], words: languages.Language
) -> Iterator[tuple[int, str | Keys]]:
    """Yield the place of each job that stands just before or after a name, and the name."""
    keys, marks = talk.tokens.keys, talk.tokens.marks
    for mention in mentions:
        before, after, full = mention.start - 1, mention.stop, mention.form == Form.FULL
        if before >= 0 and keys[before] in words.jobs and marks[before] in ("", "," * full):
            yield before, mention.name or mention.part
        elif full and (job := _job_before(talk, reading, before, words)) is not None:
            yield job, mention.name
        elif full and marks[after - 1] == ",":
            for at in range(after, min(after + _APPOSITION, len(keys))):
                if keys[at] in words.jobs:
                    yield at, mention.name
                if keys[at] in words.jobs or not reading.joined[at]:
                    break


def _job_before(talk: Talk, reading: Reading, last: int, words: languages.Language) -> int | None:
    """Find the job in "Secretary of State, Ann Lee": only particles and capitals lie between."""
    keys, marks = talk.tokens.keys, talk.tokens.marks
    for at in range(last, max(last - _PORTFOLIO, 0), -1):
        particle = keys[at] in words.portfolio
        inside = particle or reading.shapes[at] >= Shape.CAPITAL
        if not inside or marks[at] not in ("", "," * (at == last)):
            break
        if particle and at < last and keys[at - 1] in words.jobs and reading.joined[at - 1]:
            return at - 1
    return None


def _opening(
    talk: Talk, reading: Reading, job: int, words: languages.Language
) -> tuple[int | None, Keys]:
    """Return where the phrase starts, and the job with its qualifier.

    It starts at an article or a form of address, or the job is called out alone.
    """
    keys = talk.tokens.keys
    for at in range(job - 1, max(job - 2 - _QUALIFIERS, -1), -1):
        if not reading.joined[at]:
            called = not reading.joined[job] and keys[job] in words.titles
            return at + 1 if called else None, keys[max(job - 1, at + 1) : job + 1]
        if keys[at] in words.articles or words.titles.get(keys[at]):
            return at, keys[max(job - 1, at + 1) : job + 1]
        if reading.kinds[at] == Kind.FUNCTION and keys[at] not in words.titles:
            break
    return None, ()
