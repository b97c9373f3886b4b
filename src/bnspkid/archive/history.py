"""The archive's record of corrections. One that conflicts is kept too, but not applied."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from bnspkid.archive.index import Index, as_json
from bnspkid.core.corrections import Correction, in_force, signature
from bnspkid.core.names import name_key
from bnspkid.core.timeline import Span, clock, common
from bnspkid.storage.digests import digest

_TOUCH = 0.05  # seconds that two spans may share and still be about different words


@dataclass(frozen=True)
class Conflict:
    correction: Correction
    reason: str


@dataclass(frozen=True)
class Taken:
    """What became of the corrections that were new to the archive."""

    taken: list[Correction] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def applied(index: Index, recording: int) -> tuple[Correction, ...]:
    query = "SELECT correction FROM corrections WHERE recording = ? AND conflict IS NULL"
    return tuple(map(decoded, index.column(f"{query} ORDER BY number", recording)))


def record(index: Index, recording: int, correction: Correction, **marks: Any) -> None:
    text = encoded(correction)
    index.insert("corrections", recording=recording, id=correction.id, correction=text, **marks)


def take(index: Index, recording: int, offered: Sequence[Correction]) -> Taken:
    """Record the corrections that are new. The others tell what their maker had seen."""
    offered = [each if each.id else replace(each, id=digest(each)[:16]) for each in offered]
    rows = index.rows("SELECT id, conflict FROM corrections WHERE recording = ?", recording)
    known: dict[str, str | None] = {row["id"]: row["conflict"] for row in rows}
    seen, standing = {each.id for each in offered}, {each.id for each in in_force(offered)}
    history, outcome = list(applied(index, recording)), Taken()
    for correction in offered:
        counts = correction.id in standing or correction.kind == "undo"
        if correction.id not in known:
            signed = signature()
            correction = replace(
                correction, by=correction.by or signed["by"], at=correction.at or signed["at"]
            )
            known[correction.id] = reason = objection(correction, history, seen) if counts else None
            record(index, recording, correction, conflict=reason)
            if reason is None:
                history.append(correction)
                outcome.taken.append(correction)
        if counts and (reason := known[correction.id]):
            outcome.conflicts.append(Conflict(correction, reason))
    return outcome


def described(correction: Correction) -> str:
    """Say in a few words what a correction does.

    >>> described(Correction(kind="name", speaker=(Span(65, 70),), text="Ann Lee"))
    'naming the speaker at 1:05 Ann Lee'
    """
    at, text = clock(start_of(correction) or 0), correction.text
    return {
        "name": f"naming the speaker at {at} {text}",
        "clear": f"leaving the speaker at {at} unnamed",
        "merge": f"merging the speaker at {at} with another",
        "move": f"giving the speech at {at} to {text or 'another speaker'}",
        "words": f'writing "{text}" at {at}',
        "undo": f"undoing {text}",
    }[correction.kind]


def start_of(correction: Correction) -> float | None:
    spans = [correction.span] if correction.span else correction.speaker
    return min((span.start for span in spans), default=None)


def encoded(correction: Correction) -> str:
    return as_json(asdict(correction))


def decoded(text: str) -> Correction:
    parts = json.loads(text)
    parts |= {key: tuple(Span(**span) for span in parts[key]) for key in ("speaker", "to")}
    return Correction(**parts | {"span": parts["span"] and Span(**parts["span"])})


def objection(new: Correction, history: Sequence[Correction], seen: set[str]) -> str | None:
    """Find a correction in force that the maker of a new one had not seen, and would overrule."""
    before = {each.id: each for each in in_force(history)}
    for act in (each for each in in_force([*history, new]) if each.id not in before):
        for rival in reversed(before.values()):
            if rival.id not in seen and _about_the_same(act, rival) and not _agree(act, rival):
                who = ", ".join(filter(None, [rival.by, rival.at])) or "an earlier version"
                return (
                    f"{described(act)} was not applied, as it conflicts with {described(rival)} "
                    f"({who}); to overrule that, open the show again and correct it there"
                )
    return None


def _about_the_same(one: Correction, other: Correction) -> bool:
    if (one.kind == "words") != (other.kind == "words"):
        return False
    shared = _seconds(common(_speech(one), _speech(other)))
    wholes = [_seconds(each.to) for each in (one, other) if each.kind == "name" and each.to]
    wholes += [_seconds(each.speaker) for each in (one, other) if each.span is None]
    return shared > (min(wholes) / 2 if wholes else _TOUCH)


def _agree(one: Correction, other: Correction) -> bool:
    if one.kind != other.kind:
        return False
    if one.kind == "words":
        return (one.span, one.text) == (other.span, other.text)
    if one.kind in ("merge", "move") and (one.to or other.to):
        return _seconds(common(one.to, other.to)) > _seconds(one.to) / 2
    return one.kind == "clear" or name_key(one.text) == name_key(other.text)


def _speech(correction: Correction) -> Sequence[Span]:
    """Return the speech whose speaker or words a correction decides."""
    if correction.span:
        return [correction.span]
    return [*correction.speaker, *(correction.to if correction.kind == "name" else ())]


def _seconds(spans: Sequence[Span]) -> float:
    return sum(span.duration for span in spans)
