"""Describe the words around each mention, to learn whom it points to."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bnspkid.text import languages
from bnspkid.text.context.lexicon import Kind, Mark, Reading
from bnspkid.text.context.linear import hashed
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.talk import NOBODY, ROLES, Talk
from bnspkid.text.first_names import first_names
from bnspkid.text.spelling import name_parts
from bnspkid.text.tokens import name_tokens

OUTPUTS = (*ROLES, "present")  # the last: the person speaks somewhere in the show

_EDGE, _NAME = 100, 101  # in place of a word's hash; a name adds its form

Templates = list[tuple[NDArray, ...]]


def cue_features(
    talk: Talk, reading: Reading, mentions: Sequence[Mention], language: str
) -> NDArray:
    """Return hashed features of shape (mentions, features). Names themselves are masked.

    A new template goes last: a model reads only as many columns as it was trained on.
    """
    places = _Places(talk, reading, mentions)
    return hashed([
        *_words_around(places, reading),
        *_turn_edges(places, reading),
        *_sentences(places, reading),
        *_turn_taking(places, talk),
        *_subjects(places, talk, reading, mentions, language),
    ])  # fmt: skip


class _Places:
    """Where the mentions are, as columns with one entry per mention."""

    def __init__(self, talk: Talk, reading: Reading, mentions: Sequence[Mention]) -> None:
        self.start, self.stop, form = np.array([(m.start, m.stop, m.form) for m in mentions]).T
        self.words = reading.words.copy()
        for mention in mentions:
            self.words[mention.start : mention.stop] = _NAME + mention.form
        self.turn = talk.turn_at(self.start)
        self.earlier, self.begin, self.end, self.later = (  # the edges of three turns
            talk.edges.take(self.turn + shift, mode="clip") for shift in (-1, 0, 1, 2)
        )
        self.sort = reading.sorts[self.start]
        self.title = self._take_in_titles(reading)
        self.full = form == Form.FULL
        self.form = form + 3 * (self.title != _EDGE)
        self.namehood = np.digitize([m.namehood for m in mentions], [0.05, 0.15, 0.4, 0.7])
        self.repeats = repeats(mentions)
        self.before = np.where(self.start > self.begin, reading.marks[self.start - 1], _EDGE)
        self.after = reading.marks[self.stop - 1] + _EDGE * (self.stop >= self.end)
        self.since, self.until = steps(self.start - self.begin), steps(self.end - self.stop)
        self.near = np.digitize(self.until, [4, 7])
        self.style = np.full(len(mentions), np.digitize(talk.crowding, [1, 2, 4, 10]))

    def ahead(self, first: NDArray, limit: NDArray, count: int) -> NDArray:
        at = first[:, None] + np.arange(count)
        return np.where(at < limit[:, None], self.words.take(at, mode="clip"), _EDGE)

    def behind(self, first: NDArray, limit: NDArray, count: int) -> NDArray:
        at = first[:, None] - 1 - np.arange(count)
        return np.where(at >= limit[:, None], self.words.take(at, mode="clip"), _EDGE)

    def names_between(self, first: NDArray, last: NDArray) -> NDArray:
        """Count the full names that start in each range of tokens, up to 3."""
        starts = self.start[self.full]
        return (np.searchsorted(starts, last) - np.searchsorted(starts, first)).clip(0, 3)

    def _take_in_titles(self, reading: Reading) -> NDArray:
        """Start at the title, so that "thanks, Dr Li" reads like "thanks, Ann". Return it."""
        titles = (reading.kinds == Kind.TITLE) & reading.joined
        titled = titles[self.start - 1] & (self.start > self.begin)
        title = np.where(titled, self.words[self.start - 1], _EDGE)
        self.start = self.start - titled
        self.start -= titles[self.start - 1] & (self.start > self.begin)  # Vice President
        return title


def _words_around(at: _Places, reading: Reading) -> Templates:
    left, right = at.behind(at.start, at.begin, 14), at.ahead(at.stop, at.end, 14)
    l1, l2, l3, l4 = left.T[:4]
    r1, r2, r3 = right.T[:3]
    form, full, near, before, after = at.form, at.full, at.near, at.before, at.after
    return [
        (form, at.title), (form, at.sort), (form, at.namehood), (form, at.repeats),
        (form, before, after), (form, reading.sorts[at.start - 1]),
        (form, reading.sorts.take(at.stop, mode="clip")),
        (l1,), (l2,), (l3,), (l2, l1), (l3, l2), (l3, l2, l1), (l4, l3, l2, l1),
        (r1,), (r2,), (r3,), (r1, r2), (r2, r3), (r1, r2, r3), (l1, r1),
        (form, l1), (form, l2, l1), (form, r1), (form, r1, r2),
        (before, l1, after), (before, after, r1), (near, l1), (near, r1), (near, full, l2, l1),
        (left[:, :5],), (left[:, 5:],), (right[:, :5],), (right[:, 5:],),
        (left[:, 1:9], left[:, 2:10]), (right[:, 1:9], right[:, 2:10]),
        (at.style, full, l1), (at.style, full, r1), (at.style, full, before, after),
    ]  # fmt: skip


def _turn_edges(at: _Places, reading: Reading) -> Templates:
    answer, closing = at.ahead(at.end, at.later, 6), at.behind(at.end, at.begin, 4)
    opening, question = at.ahead(at.begin, at.end, 2), at.behind(at.begin, at.earlier, 3)
    form, full, near, since, until = at.form, at.full, at.near, at.since, at.until
    return [
        (near, answer[:, 0]), (near, answer[:, 0], answer[:, 1]), (near, answer),
        (near, closing[:, 0], reading.marks[at.end - 1]), (near, closing[:, 1], closing[:, 0]),
        (near, closing), (since < 4, opening[:, 0], opening[:, 1]), (since < 4, question),
        (form, since), (form, until), (full, since, until), (at.style, form, since),
        (full, since, at.before, at.after), (full, until, at.before, at.after),
        (full, near, steps(at.later - at.end)), (full, since < 4, steps(at.begin - at.earlier)),
    ]  # fmt: skip


def _sentences(at: _Places, reading: Reading) -> Templates:
    """Look at how sentences open: "She says" carries a name on to the end of the turn."""
    stops = (reading.marks == Mark.STOP) | (reading.marks == Mark.QUESTION)
    starts = np.r_[0, np.flatnonzero(stops) + 1, len(stops)]
    own, last = (np.searchsorted(starts, x, side="right") - 1 for x in (at.stop - 1, at.end - 1))
    left = (last - own).clip(0, 5)
    opening = at.ahead(np.maximum(starts[own], at.begin), at.stop, 2)
    following = at.ahead(starts[own + 1], at.later, 2)
    final = at.ahead(np.maximum(starts[last], at.stop), at.end, 3)
    return [
        (at.form, left, reading.marks[at.end - 1]), (at.full, reading.marks[starts[own + 1] - 1]),
        (at.full, *opening.T), (at.full, following[:, 0]), (at.full, *following.T),
        (left > 1, final[:, 0]), (left > 1, *final.T[:2]), (left > 1, *final.T[1:]),
    ]  # fmt: skip


def _turn_taking(at: _Places, talk: Talk) -> Templates:
    roles = talk.roles[at.turn]
    _, following, previous, *_, newcomer, last_newcomer = roles.T
    debut = np.zeros(len(talk.speakers) + 1, bool)
    debut[talk.debuts] = True
    new, next_is_new, previous_is_new = debut[at.turn], debut[at.turn + 1], debut[at.turn - 1]
    entrances = talk.edges[talk.debuts]
    coming = np.where(newcomer == NOBODY, 1 << 30, entrances[newcomer])
    came = np.where(last_newcomer == NOBODY, -1 << 30, talk.edges[talk.debuts + 1][last_newcomer])
    sizes = np.append(np.digitize(talk.shares, [0.03, 0.1, 0.2]), 4)[roles]
    form, full, near, since, until = at.form, at.full, at.near, at.since, at.until
    return [
        (form, until, next_is_new, at.repeats), (form, since, previous_is_new, at.repeats),
        (form, since, new), (at.style, form, at.repeats), (at.style, form, until, next_is_new),
        (full, near, new, next_is_new, previous_is_new, following == previous),
        (full, near, at.names_between(at.stop, at.end), next_is_new),
        (full, at.repeats, steps(coming - at.stop), at.names_between(at.stop, coming)),
        (full, at.repeats, steps(at.start - came), at.names_between(came, at.start)),
        (form, near, sizes[:, 0], sizes[:, 1]), (form, since < 4, sizes[:, 0], sizes[:, 2]),
        (full, sizes[:, 1], sizes[:, 3], steps(at.later - at.stop)),
        (full, sizes[:, 2], sizes[:, 4], steps(at.start - at.earlier)),
        (form, at.turn.clip(max=4), (len(talk.speakers) - at.turn).clip(max=3)),
        (roles == NOBODY, np.arange(len(ROLES))[None]),
    ]  # fmt: skip


def _subjects(
    at: _Places, talk: Talk, reading: Reading, mentions: Sequence[Mention], language: str
) -> Templates:
    """Ask whether the person is the subject as the turn ends, and who the next voice speaks of."""
    words, keys = languages.language(language), talk.tokens.keys
    stops = (reading.marks == Mark.STOP) | (reading.marks == Mark.QUESTION)
    starts = np.r_[0, np.flatnonzero(stops) + 1]
    opening = np.maximum(starts[np.searchsorted(starts, at.start, side="right") - 1], at.begin)
    closes = np.searchsorted(starts, at.end - 1, side="right") - np.searchsorted(
        starts, at.stop - 1, side="right"
    )

    def count(kind: frozenset[str], first: NDArray, last: NDArray) -> NDArray:
        so_far = np.r_[0, np.cumsum(np.fromiter(map(kind.__contains__, keys), bool, len(keys)))]
        return (so_far[last.clip(0, len(keys))] - so_far[first.clip(0, len(keys))]).clip(0, 2)

    people, gender = people_of(mentions)
    places = np.array([mention.start for mention in mentions])

    credible = places[~at.full | (at.namehood > 2)]

    def named(first: NDArray, last: NDArray) -> tuple[NDArray, NDArray]:
        """Count the mentions in each range, up to 2: of the same person, and of others."""
        own, offsets = np.sort(people * len(keys) + places), people * len(keys)
        same = np.searchsorted(own, offsets + last) - np.searchsorted(own, offsets + first)
        everybody = np.searchsorted(credible, last) - np.searchsorted(credible, first)
        return same.clip(0, 2), (everybody - same).clip(0, 2)

    def pronouns(first: NDArray, last: NDArray) -> NDArray:
        """Return 0 for none, 1 if they suit the name, 2 if they don't and 3 if that is unknown."""
        sign = np.sign(count(words.feminine, first, last) - count(words.masculine, first, last))
        return np.where(sign == 0, 0, np.where(gender == 0, 3, 1 + (sign != gender)))

    reply = np.minimum(at.end + 30, at.later)
    again, others = named(at.stop, at.end)
    rivals = named(np.maximum(opening, at.start - 12), at.start)[1]
    echoed, recalled = named(at.end, at.later)[0], named(at.earlier, at.begin)[0]
    job = count(words.jobs, np.maximum(at.start - 4, at.begin), places) > 0
    job = job + 2 * (count(words.jobs, at.stop, np.minimum(at.stop + 5, at.end)) > 0)
    personal = count(words.first_person, at.end, reply)
    carried = pronouns(np.maximum(at.stop, at.end - 20), at.end)
    new = np.isin(at.turn + 1, talk.debuts)
    left, right = at.behind(at.start, at.begin, 1), at.ahead(at.stop, at.end, 4)
    kinds = reading.kinds.take(at.stop, mode="clip")
    form, full, near, until = at.form, at.full, at.near, at.until
    subject, closes = (
        steps(at.start - opening).clip(max=5),
        closes.clip(0, 4) + 5 * (not stops.any()),
    )
    last = (others == 0) & (until < 9)
    return [
        (form, subject, closes), (full, subject, closes, rivals, others), (until, others, again),
        (last, full, job, at.repeats), (last, job, until), (last, subject, rivals, personal),
        (form, near, echoed), (form, at.since < 4, recalled), (last, carried, closes),
        (near, pronouns(at.end, reply)), (at.since < 4, pronouns(at.earlier, at.begin)),
        (full, at.since < 6, count(words.first_person, at.earlier, at.begin), job),
        (last, left), (last, right[:, 0]), (last, right), (last, kinds, subject, at.after),
        (last, full, new, at.repeats, steps(at.later - at.end) // 2),
        (last, new, job, closes), (form, np.bincount(people)[people].clip(max=12), last),
        (last, at.behind(at.end, at.stop, 10)), (last, full, at.ahead(at.end, at.later, 2)),
    ]  # fmt: skip


def people_of(mentions: Sequence[Mention]) -> tuple[NDArray, NDArray]:
    """Number the people, taking a part of a name for the last full name that has it.

    Also return 1 for a woman's first name, -1 for a man's, and else 0.
    """
    full = [mention.name for mention in mentions if mention.form == Form.FULL]
    owners = {part: name for name in reversed(full) for part in name_parts(name_tokens(name))}
    people: dict[object, int] = {}
    numbers, genders = [], []
    for mention in mentions:
        if mention.form == Form.FULL:
            owners |= dict.fromkeys(name_parts(name_tokens(mention.name)), mention.name)
        said = mention.said[0]
        name = said if isinstance(said, str) else owners.get(said, "")
        numbers.append(people.setdefault(name or said, len(people)))
        gender = first_names().gender(name or (said[0] if mention.form == Form.FIRST else ""))
        genders.append((gender == "female") - (gender == "male"))
    return np.array(numbers), np.array(genders)


def steps(tokens: NDArray) -> NDArray:
    """Put counts of tokens on a scale from 0 to 12, which is finest near zero."""
    return np.digitize(tokens, [1, 2, 3, 5, 8, 13, 21, 34, 55, 100, 200, 1 << 20])


def repeats(mentions: Sequence[Mention]) -> NDArray:
    """Count the earlier mentions in the same words, up to 2."""
    seen: dict[object, int] = {}
    counts = []
    for mention in mentions:
        said = mention.said[0]
        counts.append(seen.get(said, 0))
        seen[said] = min(counts[-1] + 1, 2)
    return np.array(counts)
