"""Features of a speaker alone, of a candidate alone, and of the whole show."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.people import Directory
from bnspkid.text import languages
from bnspkid.text.context.cast import Candidate
from bnspkid.text.context.lexicon import FOREIGN, Mark, Reading
from bnspkid.text.context.links import FORMS, Columns, Links
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.talk import NOBODY, ROLES, Talk
from bnspkid.text.first_names import first_names

_EDGE = 3  # tokens by which a change of speaker is often misplaced


def speaker_columns(talk: Talk, links: Links) -> Columns:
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


def manner_columns(talk: Talk, reading: Reading, language: str) -> Columns:
    """Tell a narrator from a clip, and a speaker who may be only the rest of somebody's turn."""
    words = languages.language(language)
    starts, lengths = talk.edges[:-1], np.diff(talk.edges)

    def rate(flags: NDArray) -> NDArray:
        own = np.bincount(talk.speakers, np.add.reduceat(flags, starts, dtype=int))
        return own / (np.bincount(talk.speakers, lengths) + 10)

    ends = np.r_[0, np.cumsum(reading.marks >= Mark.STOP)]
    broken = ends[(starts + _EDGE).clip(max=len(ends) - 1)] == ends[(starts - _EDGE - 1).clip(0)]
    broken[0] = False
    return {
        "debut_mid_sentence": broken[talk.debuts],
        "share_mid_sentence": np.bincount(talk.speakers, broken) / np.bincount(talk.speakers),
        "first_person": rate(np.array([key in words.first_person for key in talk.tokens.keys])),
        "questions": rate(reading.marks == Mark.QUESTION),
    }


def candidate_columns(
    links: Links,
    reading: Reading,
    mentions: Sequence[Mention],
    cast: Sequence[Candidate],
    directory: Directory,
) -> Columns:
    own = [mentions[at] for at in links.mention.tolist()]
    namehood, slip, stop = np.array([(m.namehood, m.slip, m.stop) for m in own]).T
    last = stop.astype(int) - 1
    columns = {}
    for name, form in FORMS.items():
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


def renown_columns(
    talk: Talk,
    links: Links,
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


def show_columns(talk: Talk, reading: Reading, directory: Directory) -> Columns:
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
