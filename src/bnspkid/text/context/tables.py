"""Features of a candidate and a speaker together, as tables of shape (candidates, speakers)."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from bnspkid.text import languages
from bnspkid.text.context.cast import Candidate
from bnspkid.text.context.lexicon import Kind, Reading
from bnspkid.text.context.links import FAR, FORMS, Columns, Links, best_other
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.talk import NOBODY, ROLES, Talk
from bnspkid.text.first_names import first_names

_STEM, _OPENING, _BESIDE = 6, 100, 16  # letters; tokens of a turn; tokens on each side of a name


def support_tables(links: Links) -> Columns:
    """Pool the cues of all the mentions."""
    chances = links.chances
    tables: Columns = {}
    for name, form in FORMS.items():
        own = chances * (links.form == form)[:, None]
        tables |= {f"best_{name}": links.best(own), f"total_{name}": links.total(own)}
    total, sharp = links.total(chances), links.total(chances**2)
    present = links.present[:, None]
    fit = np.log((chances + 0.02) / (present / chances.shape[1] + 0.02)) * present
    for name, table in {"total": total, "sharp": sharp, "fit": links.total(fit)}.items():
        tables[name] = table
        tables[f"{name}_over_speakers"] = table - best_other(table)
        tables[f"{name}_over_names"] = table - best_other(table.T).T
    return tables | {
        "total_share_of_speaker": total / (total.sum(axis=0) + 0.01),
        "total_share_of_presence": total / (links.total(present) + 0.01),
        "sharp_share_of_speaker": sharp / (sharp.sum(axis=0) + 0.01),
        "sharp_share_of_name": sharp / (sharp.sum(axis=1, keepdims=True) + 0.01),
    }


def credible_tables(links: Links, mentions: Sequence[Mention]) -> Columns:
    """Pool the cues again, so that what is hardly a name is hardly a rival."""
    namehood = links.best(np.array([mention.namehood for mention in mentions])[links.mention])
    credit = np.where(links.best(links.full), (2 * namehood).clip(max=1), 0.5)[:, None]
    tables = {}
    for name, table in {
        "sharp": links.total(links.chances**2),
        "best": links.best(links.chances),
    }.items():
        tables[f"credible_{name}_over_names"] = table * credit - best_other((table * credit).T).T
    return tables


def role_tables(talk: Talk, links: Links) -> Columns:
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
    for name, form in FORMS.items():
        tables[f"speaks_of_{name}"] = links.total(about_another * (links.form == form)[:, None])
    return tables | {"speaks_of_present": links.total(about_another * links.present[:, None])}


def distance_tables(talk: Talk, links: Links) -> Columns:
    debut = talk.edges[talk.debuts]
    last_turn = np.zeros(len(talk.labels), int)
    np.maximum.at(last_turn, talk.speakers, np.arange(len(talk.speakers)))
    full, start, turn = links.full[:, None], links.start[:, None], links.turn[:, None]
    ahead = start < debut
    lead = links.least(np.where(ahead & full, debut - start, FAR))
    during = (turn >= talk.debuts - 1) & (turn <= last_turn + 1)
    return {
        "lead": lead,
        "lag": links.least(np.where(~ahead & full, start - debut, FAR)),
        "any_lead": links.least(np.where(ahead, debut - start, FAR)),
        "lead_rank": lead.argsort(0, stable=True).argsort(0) + FAR * (lead == FAR),
        "any_lag": links.least(np.where(~ahead, start - debut, FAR)),
        "turns_to_debut": talk.debuts - links.introduced[:, None],
        "first_to_debut": debut - start[links.firsts],
        "exit_to_last": links.best(start) - talk.edges[last_turn + 1],
        "share_during": links.total(during) / links.counts[:, None],
        "present_outside": links.total(~during * links.present[:, None]),
        "mentions_ahead": links.total(ahead),
        "turns_until": links.least(np.where(full, _turns_until(talk, links.turn), FAR)),
    }


def turn_tables(talk: Talk, links: Links) -> Columns:
    """Ask of each turn how well the mentions at its two ends and inside it name its speaker."""
    named = np.zeros((len(links.counts), len(talk.speakers) + 2), np.float32)
    for role, shift in (("self", 0), ("next", 1), ("previous", -1)):
        at = links.candidate, links.turn + shift + 1
        np.maximum.at(named, at, links.cues[:, ROLES.index(role)])
    named = named[:, 1:-1]
    own = (talk.speakers[:, None] == np.arange(len(talk.labels))).astype(np.float32)
    total = named @ own
    rivals = best_other(named.T).T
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


def queue_tables(links: Links, order: NDArray) -> Columns:
    """People who are announced together tend to speak in that order."""
    first = links.least(np.where(links.full, links.start, FAR * 100))
    awaited = links.best(links.present * links.full * (links.start == first[links.candidate]))
    together = (links.introduced[:, None] == links.introduced) * awaited
    before = (together * (first < first[:, None])).sum(axis=1, keepdims=True)
    after = (together * (first > first[:, None])).sum(axis=1, keepdims=True)
    return {
        "announced_before": np.broadcast_to(before, order.shape),
        "announced_after": np.broadcast_to(after, order.shape),
        "order_in_queue": order - before,
    }


def topic_tables(talk: Talk, reading: Reading, links: Links) -> Columns:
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
        "topic_over_speakers": topic - best_other(topic),
        "topic_over_names": topic - best_other(topic.T).T,
    }


def gender_agreement(talk: Talk, cast: Sequence[Candidate], language: str) -> NDArray:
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


def _turns_until(talk: Talk, turns: NDArray) -> NDArray:
    """Count the turns from each of these to each speaker's next; shape (turns, speakers)."""
    numbers = np.arange(len(talk.speakers) + 1)[:, None]
    own = np.append(talk.speakers, NOBODY)[:, None] == np.arange(len(talk.labels))
    upcoming = np.minimum.accumulate(np.where(own, numbers, FAR)[::-1])[::-1]
    return upcoming[turns + 1] - turns[:, None]
