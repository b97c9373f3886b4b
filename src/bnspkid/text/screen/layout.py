"""Read each line on screen with its neighbours, and judge by their places if it labels a speaker.

What name captions share on every channel is that they lie low in the picture, hold a name that is
no smaller than its role, and stand apart from running text. The author of a post or a quotation
is written next to a paragraph, and credits come one after another in one place.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bnspkid.core.timeline import Caption
from bnspkid.text.screen.fields import is_credit, with_separators
from bnspkid.text.screen.reading import NEVER, Label, read_labels
from bnspkid.text.screen.terms import is_job
from bnspkid.text.tokens import name_tokens

_LOW, _FOOT = 0.55, 0.92  # down the picture: where captions begin, and where only tickers lie
_SAFE = 0.02  # the margin at each side, where only cut-off scenery has words
_CORNER = 0.75  # beyond this across and down, a name is a programme's title
_BANNERS = 0.66  # running text below this is a headline or a subtitle, and no card
_LARGER = 1.2  # the ratio of heights from which a neighbour is another piece of text
_EARLIER = 3.0  # seconds by which a role may come up before its name
_SENTENCE, _PARAGRAPH = 7, 12  # words
_CROWD = 60  # lines on screen at once, at most
_CREDITS = 20.0  # seconds between credits
_CLEAR, _UNLIKE = 4.0, -2.0  # log odds
# What is added to a label's log odds for its place, and for each point of confidence below 0.9.
_BARE, _HIGH, _HIGH_WITH_ROLE, _AT_EDGE, _UNCLEAR = -1.0, -6.0, -2.5, -7.0, -25.0
_WITH_CARD, _ON_CARD = -3.0, -9.0  # a paragraph is up too; it also comes and goes with the name
_STYLE = (-1.5, 4.0)  # the least and the most that the other captions in a place add to the odds
_QUOTES = ('"', "“", "«", "„", "‘")


@dataclass(frozen=True)
class Sighted:
    """A label in its caption."""

    caption: Caption
    label: Label
    text: str  # the caption with its role, on one line
    placing: float  # the log odds that its place adds to the label's


class _Line(NamedTuple):
    caption: Caption
    left: float
    top: float
    right: float
    bottom: float

    @property
    def text(self) -> str:
        return self.caption.text

    @property
    def height(self) -> float:
        return (self.bottom - self.top) / len(self.text.splitlines())

    def is_over(self, other: "_Line", lines: float = 0.6) -> bool:
        """Tell whether the other comes next below, within a gap of so many lines."""
        gap, height = other.top - self.bottom, min(self.height, other.height)
        across = min(self.right, other.right) - max(self.left, other.left)
        shorter = min(self.right - self.left, other.right - other.left)
        return -0.6 * height < gap < lines * height and across > shorter / 2

    def is_before(self, other: "_Line") -> bool:
        """Tell whether the other comes next on the same row."""
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        near = -self.height / 2 < other.left - self.right < self.height
        return near and other.left > self.left and down > 0.6 * max(self.height, other.height)


@lru_cache(maxsize=1)  # a source is asked three times about one show
def sightings(shown: tuple[Caption, ...]) -> list[Sighted]:
    """Return what may be names in lines that have a box, and in captions that have none."""
    captions = sorted(c for c in shown if c.duration > 0 and c.text.strip())
    read = {text: read_labels(text) for text in {c.text for c in captions if not c.box}}
    plain = [
        Sighted(caption, label, _one_line(caption.text), 0.0)
        for caption in captions
        if not caption.box
        for label in read[caption.text]
    ]
    best = [max((label.odds for label in labels), default=NEVER) for labels in read.values()]
    clear, unlike = sum(odds >= _CLEAR for odds in best), sum(odds < _UNLIKE for odds in best)
    plain = [_styled(s, clear - (s.label.odds >= _CLEAR), unlike) for s in plain]
    return plain + _placed([_Line(c, *c.box) for c in captions if c.box])


def _placed(lines: Sequence[_Line]) -> list[Sighted]:
    company = _company(lines)
    found = [list(_read(line, others)) for line, others in zip(lines, company, strict=True)]
    credits = [line for line in lines if is_credit(line.text) and len(line.text.split()) < 4]
    places = _Places(lines, [max((s.label.odds for s in own), default=NEVER) for own in found])
    sighted = []
    for line, others, own in zip(lines, company, found, strict=True):
        if own and not _is_credited(line, others, credits, any(s.label.described for s in own)):
            doubtful = any(abs(s.label.odds) < 2 * _CLEAR for s in own)
            fellows = places.fellows(line) if doubtful else (0, 0)
            sighted += [_styled(s, *fellows) for s in own]
    return sighted


class _Places:
    """Where on the screen a show has clear names, and where it has other text."""

    def __init__(self, lines: Sequence[_Line], odds: Sequence[float]) -> None:
        texts = {line.text: (*line[1:], best) for line, best in zip(lines, odds, strict=True)}
        self._rows = {text: row for row, text in enumerate(texts)}
        table = np.array(list(texts.values())).reshape(-1, 5)
        self._boxes, self._odds = table[:, :4], table[:, 4]

    def fellows(self, line: _Line) -> tuple[int, int]:
        """Count the other texts of a line's size and place that are names, and that are not."""
        left, top, right, bottom = (self._boxes - line[1:]).T
        slack = (line.bottom - line.top) / 4
        alike = np.minimum.reduce([np.abs(left), np.abs(right), np.abs(left + right) / 2]) < slack
        alike &= np.abs(bottom - top) < slack
        alike[self._rows[line.text]] = False
        near, level = np.abs(top) < 5 * slack, np.abs(top) < slack  # a long role lifts its name
        clear, unlike = near & (self._odds >= _CLEAR), level & (self._odds < _UNLIKE)
        return int(np.sum(alike & clear)), int(np.sum(alike & unlike))


def _is_credited(
    line: _Line, others: Sequence[_Line], credits: Sequence[_Line], described: bool
) -> bool:
    """Tell a name that follows a craft, or a bare one where other credits come and go."""
    start = line.caption.start
    first, last = (
        bisect_left(credits, start + step, key=lambda credit: credit.caption.start)
        for step in (-_CREDITS, _CREDITS)
    )
    near = credits[first:last]
    if any(_leads_to(credit, line) and credit in others for credit in near):
        return True
    return not described and len({credit.text for credit in near if credit.is_over(line)}) > 1


def _leads_to(credit: _Line, line: _Line) -> bool:
    """Tell whether words such as "Camera" or "with" stand above a line or to its left."""
    level = line.top < (credit.top + credit.bottom) / 2 < line.bottom
    return credit.is_over(line) or (level and abs(line.left - credit.right) < line.height)


def _styled(sighted: Sighted, clear: int, unlike: int) -> Sighted:
    """A channel puts its names in one place, so the other texts there tell what this one is."""
    odds = sighted.label.odds + float(
        np.clip(np.log((max(clear, 0) + 0.5) / (unlike + 0.5)), *_STYLE)
    )
    return replace(sighted, label=replace(sighted.label, odds=odds))


def _company(lines: Sequence[_Line]) -> list[list[_Line]]:
    """Return for each line those that share the screen with it. They are sorted by start."""
    company: list[list[_Line]] = [[] for _ in lines]
    up: list[int] = []
    for at, line in enumerate(lines):
        up = [other for other in up[-_CROWD:] if lines[other].caption.end > line.caption.start]
        for other in up:
            ours, theirs = line.caption, lines[other].caption
            if min(ours.end, theirs.end) - ours.start >= min(ours.duration, theirs.duration) / 2:
                company[at].append(lines[other])
                company[other].append(line)
        up.append(at)
    return company


def _read(line: _Line, others: Sequence[_Line]) -> Iterator[Sighted]:
    row = _row(line, others)
    if not read_labels(row):
        return
    above = [o for o in others if o.is_over(line) and _heads(o, line)][:1]
    on_row = any(label.role for label in read_labels(row))
    below = [o for o in _below(line, others) if not on_row or o.height * _LARGER < line.height]
    text = "\n".join([*(o.text for o in above), row, *(o.text for o in below)])
    rows = range(len(above), len(above) + len(line.text.splitlines()))
    labels = [label for label in read_labels(text) if label.row in rows]
    if row != line.text:  # a name further along the row is read from its own line
        labels = [label for label in labels if label.opens]
    if not labels or _follows_a_name(line, others):
        return
    role = [o for o in below if is_job(name_tokens(below[0].text))]
    cards = _paragraphs([other for other in others if other not in role])
    cards = [card for card in cards if card[0].top < _BANNERS]
    if not _is_author(line, others, cards):
        quote = _one_line("\n".join(map(with_separators, [row, *(o.text for o in below)])))
        yield from (Sighted(line.caption, one, quote, _placing(line, one, cards)) for one in labels)


def _placing(line: _Line, label: Label, cards: Sequence[list[_Line]]) -> float:
    """Return what a label's place and company add to its log odds."""
    odds = _UNCLEAR * max(0.9 - line.caption.confidence, 0)
    odds += _BARE * (not label.role and not label.described)
    if line.bottom < _LOW:
        odds += _HIGH_WITH_ROLE if label.described else _HIGH
    elif not label.described:
        edge = line.top > _FOOT or line.left < _SAFE or line.right > 1 - _SAFE
        odds += _AT_EDGE * (edge or min(line.left, line.top) > _CORNER)
    shown = [card[0].caption for card in cards if len(_words(card)) >= _PARAGRAPH]
    if any(
        abs(card.start - line.caption.start) + abs(card.end - line.caption.end) < _EARLIER
        for card in shown
    ):
        return odds + _ON_CARD
    return odds + _WITH_CARD * bool(shown)


def _row(line: _Line, others: Sequence[_Line]) -> str:
    """Return a line with what goes on from it: its surname in another type, or its role."""
    text = line.text
    for _ in range(2):
        after = next((o for o in others if line.is_before(o) and _belongs(o, line)), None)
        if after is None:
            break
        text += (" | " if " " in text + re.split(r" ?[|,(]", after.text)[0] else " ") + after.text
        line = after
    return text


def _below(line: _Line, others: Sequence[_Line]) -> list[_Line]:
    below: list[_Line] = []
    for other in sorted(others, key=lambda other: other.top):
        last = below[-1] if below else line
        smaller = other.height < _LARGER**2 * last.height
        if len(below) < 3 and last.is_over(other) and smaller and _belongs(other, line):
            below.append(other)
    return below


def _belongs(other: _Line, line: _Line) -> bool:
    """Tell a part of this caption from a headline or a logo that happens to lie beside it."""
    new = other.caption.start > line.caption.start - _EARLIER
    return other.height <= _LARGER * line.height and (new or is_job(name_tokens(other.text)))


def _heads(other: _Line, line: _Line) -> bool:
    """Tell whether the line above is a job, or a name of which this line may be the role."""
    small = other.height * _LARGER < line.height
    return is_job(name_tokens(other.text)[-1:]) if small else not is_credit(other.text)


def _follows_a_name(line: _Line, others: Sequence[_Line]) -> bool:
    """Tell an employer, which may be named after somebody, on the row of a name or under a role."""
    ahead = [o for o in others if o.is_before(line) and _belongs(line, o)]
    ahead += [o for o in others if line in _below(o, [*others, line])[1:]]
    return any(label.odds >= _CLEAR for o in ahead for label in read_labels(o.text))


def _is_author(line: _Line, others: Sequence[_Line], cards: Sequence[list[_Line]]) -> bool:
    """Tell the name on a post or under a quotation, whose words somebody else reads out."""
    if re.match(r"[-–—~]", line.text):
        return True
    handle = "@" in line.text or any(
        other.text.startswith("@")
        and (line.is_over(other) or line.is_before(other) or other.is_over(line, 3))
        for other in others
    )
    twice = any(other.text == line.text and other.bottom < _LOW for other in others)
    if (handle and line.top < _LOW) or (
        (handle or twice) and any(len(_words(card)) > 4 for card in cards)
    ):
        return True
    for card in cards:
        quoted = card[0].text.startswith(_QUOTES) and len(_words(card)) > 4
        if quoted or len(_words(card)) >= (_SENTENCE if len(card) > 1 else _PARAGRAPH):
            left, right = min(o.left for o in card), max(o.right for o in card)
            gap = max(card[0].top - line.bottom, line.top - card[-1].bottom)
            beside = min(right, line.right) > max(left, line.left)
            if beside and gap < 3 * max(card[0].height, line.height):
                return True
    return False


def _paragraphs(lines: Sequence[_Line]) -> list[list[_Line]]:
    """Group the lines of running text, which are of one size and one under another."""
    paragraphs: list[list[_Line]] = []
    for line in sorted(lines, key=lambda line: line.top):
        for paragraph in paragraphs:
            last = paragraph[-1]
            if last.is_over(line, 1) and 1 / 1.4 < last.height / line.height < 1.4:
                paragraph.append(line)
                break
        else:
            if len(line.text.split()) > 2 or line.text.startswith(_QUOTES):
                paragraphs.append([line])
    return paragraphs


def _words(lines: Sequence[_Line]) -> list[str]:
    return [word for line in lines for word in line.text.split()]


def _one_line(text: str) -> str:
    return " / ".join(filter(None, map(str.strip, text.splitlines())))
