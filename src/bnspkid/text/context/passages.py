"""Write what surrounds a mention as the encoder reads it: one row of `COLUMNS` for each symbol.

A symbol is a word, a punctuation mark, a change of speaker, or a stand-in for a name. A passage
runs from shortly before the mention into the next turn, and leaves out the middle of a long one.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bnspkid.text.context.cues import people_of, repeats, steps
from bnspkid.text.context.lexicon import Kind, Mark, Reading, Shape
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.talk import ROLES, Talk

# The first symbols of every vocabulary, written as the words whose vectors they start from.
STAND_INS = ("john", "alex", "mary", "smith")  # a man's, anybody's, a woman's, a surname
OTHERS = ("david", "chris", "susan", "brown")  # the same for everybody else who is mentioned
MARKS = {Mark.HYPHEN: "-", Mark.COMMA: ",", Mark.STOP: ".", Mark.QUESTION: "?"}
SPECIAL = (*STAND_INS, *OTHERS, *MARKS.values(), "[SEP]", "[MASK]", *["[UNK]"] * len(Kind))
COLUMNS = ("symbol", "place", "sort", "turn", "role", "share", "size", "repeats", "namehood")
VALUES = 16  # in each column after the place
CENTRE, PLACES = 48, 144  # the mention's own place, and how many there are

_SURNAME, _FIRST_MARK = 3, SPECIAL.index("-")
_CHANGE, _GAP, _UNKNOWN = (SPECIAL.index(word) for word in ("[SEP]", "[MASK]", "[UNK]"))
# Sorts. A turn has four, and a gap six.
_CAPITAL, _SOMEBODY, _SAME, _MENTION, _TURN, _LEFT_OUT = 1, 2, 3, 4, 5, 9

# Lengths in symbols.
_BEFORE, _QUESTION = 26, 12  # before the mention, and of the turn before if that is near
_AFTER, _CLOSING, _ANSWER = 26, 14, 24  # after it, at the end of its turn, and from there on
_NEAR, _REACH = 30, 160  # how far the start of its turn, and the end, may be and still be read


class Passages:
    """`words` holds the vocabulary's values of `Reading.words`, sorted; they follow `SPECIAL`."""

    def __init__(
        self, talk: Talk, reading: Reading, mentions: Sequence[Mention], words: NDArray
    ) -> None:
        symbols, owners = _tokens(reading, mentions, words)
        people, genders = people_of(mentions)
        person = np.append(people, -1)[owners]
        named = symbols < len(STAND_INS)
        symbols = np.where(
            named & (symbols >= 0) & (symbols != _SURNAME), 1 + genders[owners], symbols
        )
        marks = np.where(np.isin(reading.marks, list(MARKS)), _FIRST_MARK + reading.marks - 1, -1)
        marks[:-1][named[:-1] & (owners[:-1] == owners[1:])] = -1
        changes = np.full(len(symbols), -1)
        changes[talk.edges[:-1]] = _CHANGE
        stream = np.column_stack([changes, symbols, marks])
        token, slot = np.nonzero(stream >= 0)
        self._talk, self._symbols, self._turn = talk, stream[token, slot], talk.turn_at(token)
        self._owner = np.where(slot == 1, owners[token], -1)
        self._person = np.where(slot == 1, person[token], -1)
        self._edges = np.r_[np.flatnonzero(slot == 0), len(token)]
        self._centres = np.searchsorted(3 * token + slot, [3 * m.start + 1 for m in mentions])
        capital = (slot == 1) & (reading.shapes[token] >= Shape.CAPITAL)
        self._sort = np.where(self._person >= 0, _SOMEBODY, capital * _CAPITAL)
        self._sort[slot == 0] = _TURN + _entrances(talk)
        namehood = np.digitize([mention.namehood for mention in mentions], [0.01, 0.1, 0.4])
        self._fixed = np.column_stack([
            np.digitize(talk.shares, [0.01, 0.03, 0.1, 0.2, 0.4])[talk.speakers[self._turn]],
            steps(np.diff(talk.edges) // 2)[self._turn],
            np.append(1 + 3 * repeats(mentions) + genders + 1, 0)[self._owner],
            np.append(1 + namehood, 0)[self._owner] + 8 * reading.punctuated,
        ])  # fmt: skip

    def __getitem__(self, mention: int) -> NDArray:
        """Return a passage, of shape (symbols, columns), with the mention's own row first."""
        centre = self._centres[mention]
        turn = self._turn[centre]
        rows, gaps = self._extent(centre, *self._edges[turn : turn + 2])
        same = self._person[rows] == self._person[centre]
        symbols = self._symbols[rows]
        symbols = symbols + len(STAND_INS) * ((symbols < len(STAND_INS)) & ~same)
        sort = np.where(self._owner[rows] == mention, _MENTION, self._sort[rows] + same)
        symbols[gaps], sort[gaps] = _GAP, [self._left_out(centre, rows[gap]) for gap in gaps]
        own = self._turn[rows]
        holds = self._talk.speakers[own, None] == self._talk.roles[turn]
        role = np.where(holds.any(axis=1), holds.argmax(axis=1), len(ROLES))
        role += (len(ROLES) + 1) * holds[:, ROLES.index("newcomer")]
        first = int(np.searchsorted(rows, centre))
        places = np.arange(len(rows)) - first + CENTRE
        offsets = (own - turn).clip(-3, 4) + 3 + (rows >= centre)
        passage = np.column_stack([symbols, places, sort, offsets, role, self._fixed[rows]])
        return np.roll(passage, -first, axis=0).astype(np.int16)

    def _left_out(self, centre: int, first: int) -> int:
        """Return a gap's sort: whether the person is named again in it, and up to two others."""
        people = set(self._person[first : self._edges[self._turn[centre] + 1] - _CLOSING].tolist())
        others = len(people - {-1, self._person[centre]})
        return _LEFT_OUT + 3 * (self._person[centre] in people) + min(others, 2)

    def _extent(self, centre: int, begin: int, end: int) -> tuple[NDArray, list[int]]:
        """Return the rows to be read, and those among them that stand for a gap."""
        first = max(begin - _QUESTION, 0) if centre - begin <= _NEAR else centre - _BEFORE
        last = min(end + _ANSWER, len(self._symbols))
        if end - centre <= _AFTER + _CLOSING + 1:
            return np.arange(first, last), []
        head = np.arange(first, centre + _AFTER + 1)
        tail = np.arange(end - _CLOSING, last if end - centre <= _REACH else 0)
        return np.r_[head, tail], [len(head) - 1]


def _tokens(
    reading: Reading, mentions: Sequence[Mention], words: NDArray
) -> tuple[NDArray, NDArray]:
    """Return each token's symbol, or -1 inside a name, and the mention that it is in, or -1."""
    at = np.searchsorted(words, reading.words).clip(max=len(words) - 1)
    symbols = np.where(words[at] == reading.words, len(SPECIAL) + at, _UNKNOWN + reading.kinds)
    owners = np.full(len(symbols), -1)
    for number, mention in enumerate(mentions):
        owners[mention.start : mention.stop] = number
        if mention.form != Form.ROLE:
            symbols[mention.start : mention.stop] = -1
            symbols[mention.stop - 1] = _SURNAME if mention.form == Form.FULL else -1
            symbols[mention.start] = _SURNAME if mention.form == Form.LAST else 0
    return symbols, owners


def _entrances(talk: Talk) -> NDArray:
    """Return for each turn 1 if it is its speaker's first, plus 2 if it is their last."""
    kinds = np.zeros(len(talk.speakers), int)
    kinds[talk.debuts] += 1
    kinds[-1 - np.unique(talk.speakers[::-1], return_index=True)[1]] += 2
    return kinds
