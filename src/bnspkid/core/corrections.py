"""What a user said of a show. It is tied to times, so it outlives any new analysis."""

import getpass
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

from bnspkid.core.timeline import Span

Kind = Literal["name", "clear", "merge", "move", "words", "undo"]


@dataclass(frozen=True, kw_only=True)
class Correction:
    """One act of a user. A speaker is given as the turns that they had when it was made.

    - `name`: `speaker` is called `text`, and is one person with `to`, who bore that name.
    - `clear`: `speaker` stays unnamed, and `text` is the name that was taken away.
    - `merge`: `speaker` joins `to`.
    - `move`: the speech in `span` goes to `to`, or else to a new speaker, called `text` if any.
    - `words`: the words in `span` are `text`.
    - `undo`: the correction whose id is `text` no longer counts.

    With a `speaker`, `move` and `words` leave alone the others who talk during the span.

    >>> from bnspkid import Result, Show, Turn
    >>> show = Show(Result("news", (Turn(0, 9, "speaker#1"),))).rename("speaker#1", "Ann Lee")
    >>> [(each.kind, each.speaker, each.text) for each in show.corrections]
    [('name', (Span(start=0, end=9),), 'Ann Lee')]
    """

    kind: Kind
    speaker: tuple[Span, ...] = ()
    to: tuple[Span, ...] = ()
    span: Span | None = None
    text: str = ""
    until: float | None = None  # where the show ended then; a recording may grow afterwards
    only_here: bool = False  # in an archive, it says nothing of this voice in other shows
    id: str = field(default="", compare=False)
    by: str = field(default="", compare=False)  # who made it
    at: str = field(default="", compare=False)  # when, in ISO 8601


def signature(by: str | None = None) -> dict[str, str]:
    """Return the `id`, `by` and `at` of a correction that is made now."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return {"id": uuid4().hex[:16], "by": by or current_user(), "at": now}


def current_user() -> str:
    try:
        return os.environ.get("BNSPKID_USER") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


def in_force(corrections: Sequence[Correction]) -> list[Correction]:
    """Drop what was undone. To undo an undo is to redo."""
    undone: set[str] = set()
    kept = []
    for correction in reversed(corrections):
        if correction.id in undone:
            continue
        if correction.kind == "undo":
            undone.add(correction.text)
        else:
            kept.append(correction)
    return kept[::-1]


def united(*histories: Iterable[Correction]) -> tuple[Correction, ...]:
    """Put lists of corrections end to end, with each correction once."""
    return tuple({each.id or each: each for history in histories for each in history}.values())
