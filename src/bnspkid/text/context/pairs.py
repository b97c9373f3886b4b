"""Describe each pair of a speaker and a candidate over the whole show, as a row of numbers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.people import Directory
from bnspkid.text import languages
from bnspkid.text.context.cast import Candidate
from bnspkid.text.context.lexicon import FOREIGN, Kind, Reading
from bnspkid.text.context.linear import sigmoid
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.talk import NOBODY, ROLES, Talk
from bnspkid.text.first_names import first_names

_LEAST_SUPPORT = 0.02  # pairs with less are not scored
_FAR = 1e5  # stands for a distance to something that isn't there
_STEM, _OPENING, _BESIDE = 6, 100, 16  # letters; tokens of a turn; tokens on each side of a name
_FORMS = {"full": Form.FULL, "first": Form.FIRST, "last": Form.LAST}

Columns = dict[str, Any]  # by the feature's name

# With these, a list would make every name that it holds surer, the wrong ones too.
OF_THE_LIST = ("list_size", "nameable", "listed")


@dataclass(frozen=True)
class Pairs:
    speakers: NDArray  # (pairs,)
    candidates: NDArray  # (pairs,)
    features: NDArray  # (pairs, features)
    names: tuple[str, ...]  # of the features

    def only(self, names: Sequence[str]) -> "Pairs":
        columns = [self.names.index(name) for name in names]
        return replace(self, features=self.features[:, columns], names=tuple(names))


def pointing(talk: Talk, starts: NDArray, cues: NDArray) -> NDArray:
    """Return how likely each mention is to name each speaker; shape (mentions, speakers)."""
    chances = np.zeros((len(starts), len(talk.labels) + 1), np.float32)  # the last is NOBODY's
    rows = np.arange(len(starts))
    for speakers, chance in zip(talk.roles[talk.turn_at(starts)].T, cues.T[:-1], strict=True):
        chances[rows, speakers] = np.maximum(chances[rows, speakers], chance)
    return chances[:, :-1]


def describe_pairs(
    talk: Talk,
    reading: Reading,
    mentions: Sequence[Mention],
    cues: NDArray,
    cast: Sequence[Candidate],
    directory: Directory,
    language: str,
) -> Pairs:
    """Describe the pairs that any cue supports. A new feature goes last: old files count them."""
    links = _Links(talk, mentions, cues, cast)
    support = links.total(links.chances)
    order = np.arange(len(talk.labels)) - links.heard_before[:, None]
    likely = ((order >= -1) & (order <= 3)) | (talk.shares > 0.1)
    presence = links.best(links.present * links.full)[:, None]
    candidates, speakers = np.nonzero(support + 0.05 * presence * likely >= _LEAST_SUPPORT)
    pair, everywhere = (candidates, speakers), np.zeros(len(speakers), int)
    gender = _gender_agreement(talk, cast, language)
    groups: list[tuple[Columns, Any]] = [
        ({"order": order, "gender_agreement": gender}, pair),
        (_support_tables(links) | _role_tables(talk, links) | _distance_tables(talk, links), pair),
        (_speaker_columns(talk, links), speakers),
        (_candidate_columns(links, reading, mentions, cast, directory), candidates),
        (_show_columns(talk, reading, directory), everywhere),
        (_turn_tables(talk, links), pair),
        (_renown_columns(talk, links, mentions, cast, language), candidates),
        (_queue_tables(links, order) | _topic_tables(talk, reading, links), pair),
    ]
    columns = {name: np.asarray(own)[at] for group, at in groups for name, own in group.items()}
    features = np.column_stack(list(columns.values())).astype(np.float32)
    return Pairs(speakers, candidates, features, tuple(columns))


class _Links:
    """One row for each mention of each candidate, sorted by candidate and then by place."""

    def __init__(
        self, talk: Talk, mentions: Sequence[Mention], cues: NDArray, cast: Sequence[Candidate]
    ) -> None:
        self.mention = np.concatenate([candidate.mentions for candidate in cast])
        self.counts = np.array([len(candidate.mentions) for candidate in cast])
        self.candidate = np.repeat(np.arange(len(cast)), self.counts)
        self.firsts = np.cumsum(self.counts) - self.counts
        self.start, self.form = np.array([(m.start, m.form) for m in mentions])[self.mention].T
        self.full = self.form == Form.FULL
        self.turn = talk.turn_at(self.start)
        self.roles = talk.roles[self.turn]
        self.rivals = np.bincount(self.mention)[self.mention] - 1
        self.cues = cues[self.mention] * self._weights(len(mentions))[:, None]
        self.present = self.cues[:, -1]
        self.chances = pointing(talk, self.start, self.cues)
        first_full = self.least(np.where(self.full, self.turn, _FAR))
        self.introduced = np.where(first_full < _FAR, first_full, self.turn[self.firsts])
        self.heard_before = np.searchsorted(talk.debuts, self.introduced, side="right")

    def total(self, values: NDArray) -> NDArray:
        return np.add.reduceat(values, self.firsts, dtype=np.float32)

    def best(self, values: NDArray) -> NDArray:
        return np.maximum.reduceat(values, self.firsts)

    def least(self, values: NDArray) -> NDArray:
        return np.minimum.reduceat(values, self.firsts)

    def _weights(self, mentions: int) -> NDArray:
        """Give a part that several people share mostly to the one last named in full."""
        rows = np.arange(len(self.start))
        latest = np.maximum.accumulate(np.where(self.full, rows, 0))
        named = self.full[latest] & (self.candidate[latest] == self.candidate)
        recency = np.where(named, self.start[latest], -1)
        most_recent = np.full(mentions, -1)
        np.maximum.at(most_recent, self.mention, recency)
        return np.where(recency == most_recent[self.mention], 1.0, 0.5).astype(np.float32)


def _support_tables(links: _Links) -> Columns:
    """Pool the cues; every table here and below has the shape (candidates, speakers)."""
    chances = links.chances
    tables = {}
    for name, form in _FORMS.items():
        own = chances * (links.form == form)[:, None]
        tables |= {f"best_{name}": links.best(own), f"total_{name}": links.total(own)}
    total, sharp = links.total(chances), links.total(chances**2)
    present = links.present[:, None]
    fit = np.log((chances + 0.02) / (present / chances.shape[1] + 0.02)) * present
    for name, table in {"total": total, "sharp": sharp, "fit": links.total(fit)}.items():
        tables[name] = table
        tables[f"{name}_over_speakers"] = table - _best_other(table)
        tables[f"{name}_over_names"] = table - _best_other(table.T).T
    return tables | {
        "total_share_of_speaker": total / (total.sum(axis=0) + 0.01),
        "total_share_of_presence": total / (links.total(present) + 0.01),
        "sharp_share_of_speaker": sharp / (sharp.sum(axis=0) + 0.01),
        "sharp_share_of_name": sharp / (sharp.sum(axis=1, keepdims=True) + 0.01),
    }


def _role_tables(talk: Talk, links: _Links) -> Columns:
    everyone = np.arange(len(talk.labels))
    tables = {}
    for role, name in enumerate(ROLES):
        holds = links.roles[:, role, None] == everyone
        cue = holds * links.cues[:, role, None]
        tables[f"{name}_in_full"] = links.best(cue * links.full[:, None])
        tables[f"{name}_in_part"] = links.best(cue * ~links.full[:, None])
        if role < 3:
            tables[f"{name}_total"] = links.total(cue)
            tables[f"{name}_share"] = links.total(holds) / links.counts[:, None]
    # People seldom say their own name but to introduce themselves.
    about_another = (links.roles[:, 0, None] == everyone) * (1 - links.cues[:, :1])
    for name, form in _FORMS.items():
        tables[f"speaks_of_{name}"] = links.total(about_another * (links.form == form)[:, None])
    return tables | {"speaks_of_present": links.total(about_another * links.present[:, None])}


def _distance_tables(talk: Talk, links: _Links) -> Columns:
    debut = talk.edges[talk.debuts]
    last_turn = np.zeros(len(talk.labels), int)
    np.maximum.at(last_turn, talk.speakers, np.arange(len(talk.speakers)))
    full, start, turn = links.full[:, None], links.start[:, None], links.turn[:, None]
    ahead = start < debut
    lead = links.least(np.where(ahead & full, debut - start, _FAR))
    during = (turn >= talk.debuts - 1) & (turn <= last_turn + 1)
    return {
        "lead": lead,
        "lag": links.least(np.where(~ahead & full, start - debut, _FAR)),
        "any_lead": links.least(np.where(ahead, debut - start, _FAR)),
        "lead_rank": lead.argsort(0, stable=True).argsort(0) + _FAR * (lead == _FAR),
        "any_lag": links.least(np.where(~ahead, start - debut, _FAR)),
        "turns_to_debut": talk.debuts - links.introduced[:, None],
        "first_to_debut": debut - start[links.firsts],
        "exit_to_last": links.best(start) - talk.edges[last_turn + 1],
        "share_during": links.total(during) / links.counts[:, None],
        "present_outside": links.total(~during * links.present[:, None]),
        "mentions_ahead": links.total(ahead),
        "turns_until": links.least(np.where(full, _turns_until(talk, links.turn), _FAR)),
    }


def _turn_tables(talk: Talk, links: _Links) -> Columns:
    """Ask of each turn how well the mentions at its two ends and inside it name its speaker."""
    named = np.zeros((len(links.counts), len(talk.speakers) + 2), np.float32)
    for role, shift in (("self", 0), ("next", 1), ("previous", -1)):
        at = links.candidate, links.turn + shift + 1
        np.maximum.at(named, at, links.cues[:, ROLES.index(role)])
    named = named[:, 1:-1]
    own = (talk.speakers[:, None] == np.arange(len(talk.labels))).astype(np.float32)
    total = named @ own
    rivals = _best_other(named.T).T
    by_role = links.chances * (links.form == Form.ROLE)[:, None]
    speaks = links.roles[:, 0, None] == np.arange(len(talk.labels))
    return {
        "turns_named": total,
        "share_of_turns_named": total / own.sum(axis=0),
        "debut_named": named[:, talk.debuts],
        "debut_named_otherwise": rivals[:, talk.debuts],
        "turns_named_otherwise": rivals @ own / own.sum(axis=0),
        "others_turns_named": total.sum(axis=1, keepdims=True) - total,
        "best_role": links.best(by_role),
        "speaks_of_role": links.total(speaks * (links.form == Form.ROLE)[:, None]),
        "best": links.best(links.chances),
    }


def _queue_tables(links: _Links, order: NDArray) -> Columns:
    """People who are announced together tend to speak in that order."""
    first = links.least(np.where(links.full, links.start, _FAR * 100))
    awaited = links.best(links.present * links.full * (links.start == first[links.candidate]))
    together = (links.introduced[:, None] == links.introduced) * awaited
    before = (together * (first < first[:, None])).sum(axis=1, keepdims=True)
    after = (together * (first > first[:, None])).sum(axis=1, keepdims=True)
    return {
        "announced_before": np.broadcast_to(before, order.shape),
        "announced_after": np.broadcast_to(after, order.shape),
        "order_in_queue": order - before,
    }


def _topic_tables(talk: Talk, reading: Reading, links: _Links) -> Columns:
    """Compare the rare words beside a full name with those that open each speaker's turns."""
    keys, edges = talk.tokens.keys, talk.edges.tolist()
    telling = (reading.kinds < Kind.FUNCTION).tolist()

    def stems(start: int, stop: int) -> set[str]:
        return {keys[at][:_STEM] for at in range(start, stop) if telling[at]}

    users = defaultdict(list)
    spoken: list[set[str]] = [set() for _ in talk.labels]
    for speaker, start, stop in zip(talk.speakers.tolist(), edges, edges[1:], strict=False):
        spoken[speaker] |= stems(start, min(stop, start + _OPENING))
    for speaker, own in enumerate(spoken):
        for stem in own:
            users[stem].append(speaker)
    shared = np.zeros((len(links.start), len(talk.labels)), np.float32)
    for row in np.flatnonzero(links.full).tolist():
        start, turn, speaker = links.start[row], links.turn[row], links.roles[row, 0]
        around = stems(max(start - _BESIDE, edges[turn]), start)
        around |= stems(start + 2, min(start + 2 + _BESIDE, edges[turn + 1]))
        for stem in sorted(around):
            others = [other for other in users.get(stem, ()) if other != speaker]
            shared[row, others] += 1 / max(len(others), 1)
    topic = links.best(shared) / np.sqrt([len(own) + 20 for own in spoken])
    return {
        "topic": topic,
        "topic_over_speakers": topic - _best_other(topic),
        "topic_over_names": topic - _best_other(topic.T).T,
    }


def _renown_columns(
    talk: Talk,
    links: _Links,
    mentions: Sequence[Mention],
    cast: Sequence[Candidate],
    language: str,
) -> Columns:
    """Tell a person whom everyone talks about, and how much a list had to guess."""
    speaks = links.roles[:, 0, None] == np.arange(len(talk.labels))
    heard = [any(mentions[at].form == Form.FULL for at in c.mentions) for c in cast]
    guessed = [
        c.trusted and (not full or c.slip > 0 or language == FOREIGN)
        for c, full in zip(cast, heard, strict=True)
    ]
    surnames = first_names().surnames
    return {
        "spoken_of_by": links.best(speaks).sum(axis=1),
        "mentions_per_token": links.counts / len(talk.tokens),
        "roles": links.total(links.form == Form.ROLE),
        "guesses": np.multiply(guessed, sum(guessed)),
        "listed_beside_guess": np.multiply(guessed, 1 + sum(c.trusted for c in cast)),
        "known_surname": [c.name.rpartition(" ")[2].lower() in surnames for c in cast],
        "foreign": [language == FOREIGN] * len(cast),
    }


def _turns_until(talk: Talk, turns: NDArray) -> NDArray:
    """Count the turns from each of these to each speaker's next; shape (turns, speakers)."""
    numbers = np.arange(len(talk.speakers) + 1)[:, None]
    own = np.append(talk.speakers, NOBODY)[:, None] == np.arange(len(talk.labels))
    upcoming = np.minimum.accumulate(np.where(own, numbers, _FAR)[::-1])[::-1]
    return upcoming[turns + 1] - turns[:, None]


def _gender_agreement(talk: Talk, cast: Sequence[Candidate], language: str) -> NDArray:
    """Compare first names with the pronouns and titles that others say next to a speaker."""
    keys, words = talk.tokens.keys, languages.language(language)
    feminine = dict.fromkeys(words.feminine, 1) | dict.fromkeys(words.masculine, -1)
    signs = np.fromiter(map(feminine.get, keys, repeat(0)), int, len(keys))
    so_far = np.r_[0, np.cumsum(signs)]
    starts, stops = talk.edges[:-1], talk.edges[1:]
    closing = so_far[stops] - so_far[np.maximum(stops - 12, starts)]
    opening = so_far[np.minimum(starts + 6, stops)] - so_far[starts]
    votes = np.sign(np.r_[0, closing[:-1]] + np.r_[opening[1:], 0])
    spoken_of = np.bincount(talk.speakers, votes) / np.sqrt(
        np.bincount(talk.speakers, votes**2) + 1
    )
    shares = [first_names().female_share(c.name or " ".join(c.part), language) for c in cast]
    return np.outer([0 if share is None else 2 * share - 1 for share in shares], spoken_of)


def _speaker_columns(talk: Talk, links: _Links) -> Columns:
    shares = talk.shares
    count = len(talk.labels)
    turns = np.bincount(talk.speakers)
    words = shares * len(talk.tokens)
    addressing = np.bincount(links.roles[:, 0], links.present * (1 - links.cues[:, 0]), count)
    introducing = np.bincount(links.roles[:, 0], links.cues[:, ROLES.index("newcomer")], count)
    met = {tuple(pair) for pair in talk.roles[:, :2].tolist() if NOBODY not in pair}
    partners = np.bincount([speaker for speaker, _ in met], minlength=count)
    return {
        "speaker_share": shares,
        "speaker_tokens": words,
        "speaker_turns": turns,
        "speaker_turn_length": words / turns,
        "speaker_rank": np.arange(count),
        "debut_length": np.diff(talk.edges)[talk.debuts],
        "debut_place": talk.edges[talk.debuts] / len(talk.tokens),
        "addressing": addressing / (words + 20),
        "introducing": introducing,
        "partners": partners / count,
    }


def _candidate_columns(
    links: _Links,
    reading: Reading,
    mentions: Sequence[Mention],
    cast: Sequence[Candidate],
    directory: Directory,
) -> Columns:
    own = [mentions[at] for at in links.mention.tolist()]
    namehood, slip, stop = np.array([(m.namehood, m.slip, m.stop) for m in own]).T
    last = stop.astype(int) - 1
    columns = {}
    for name, form in _FORMS.items():
        said = links.form == form
        columns[f"times_{name}"] = count = links.total(said)
        columns[f"best_present_{name}"] = links.best(links.present * said)
        columns[f"mean_present_{name}"] = links.total(links.present * said) / (count + 0.01)
    early = links.turn < links.introduced[links.candidate]
    return columns | {
        "namehood": links.best(namehood),
        "first_name_spread": links.best(links.full * reading.spread[links.start]),
        "surname_shape": links.best(links.full * reading.shapes[last]),
        "surname_kind": links.best(links.full * reading.kinds[last]),
        "first_name_kind": links.best(links.full * reading.kinds[links.start]),
        "best_cue": links.best(links.cues[:, :-1].max(axis=1) * links.full),
        "least_slip": links.least(np.where(links.full, slip, 1)),
        "share_misspelt": links.total(slip > 0) / links.counts,
        "present_early": links.total(early * links.present),
        "namesakes": links.total(links.rivals) / links.counts,
        "first_place": links.start[links.firsts],
        "has_name": [bool(c.name) for c in cast],
        "nameable": [c.nameable for c in cast],
        "listed": [c.trusted and directory.closed for c in cast],
    }


def _show_columns(talk: Talk, reading: Reading, directory: Directory) -> Columns:
    return {
        "speakers": [len(talk.labels)],
        "tokens": [len(talk.tokens)],
        "cased": [reading.cased],
        "punctuated": [reading.punctuated],
        "crowding": [talk.crowding],
        "turn_length": [len(talk.tokens) / len(talk.speakers)],
        "greatest_share": [talk.shares.max()],
        "share_heard_once": [np.mean(np.bincount(talk.speakers) == 1)],
        "list_size": [len(directory.listed or ())],
    }


def _best_other(table: NDArray) -> NDArray:
    """Return for each cell the greatest other value in its row, or 0 if it is alone."""
    if table.shape[1] < 2:
        return np.zeros_like(table)
    second, first = np.partition(table, -2, axis=1)[:, -2:].T
    return np.where(table == first[:, None], second[:, None], first[:, None])


def with_rivalry(pairs: Pairs, logits: NDArray) -> NDArray:
    """Add to the features what a first round of scores says of each pair's rivals."""
    at = pairs.candidates, pairs.speakers
    chances = np.zeros((pairs.candidates.max(initial=0) + 1, pairs.speakers.max(initial=0) + 1))
    chances[at] = sigmoid(logits).clip(max=0.999)
    matched = matching_marginals(chances / (1 - chances))
    tables = [
        chances,
        matched,
        *(_best_other(table) for table in (chances, matched)),
        *(_best_other(table.T).T for table in (chances, matched)),
        chances / (chances.sum(axis=0) + 0.01),
        chances / (chances.sum(axis=1, keepdims=True) + 0.01),
        matched / (1.001 - (matched.sum(axis=0) - matched)),
        np.broadcast_to((1 - matched.sum(axis=0)).sum(), chances.shape),
    ]
    return np.column_stack([pairs.features, *(table[at] for table in tables)]).astype(np.float32)


def matching_marginals(odds: NDArray) -> NDArray:
    """Return each pair's probability when rows and columns are used at most once.

    It is estimated by loopy belief propagation, which is exact when the pairs form a tree.
    """
    from_rows = np.ones_like(odds)
    for _ in range(12):
        weighed = odds * from_rows
        from_columns = 1 / (1 + weighed.sum(axis=0) - weighed)
        weighed = odds * from_columns
        from_rows = 1 / (1 + weighed.sum(axis=1, keepdims=True) - weighed)
    weighed = odds * from_rows
    return weighed / (1 + weighed.sum(axis=0))
