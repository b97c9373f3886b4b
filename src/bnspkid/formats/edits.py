"""Take what somebody changed by hand in a saved result as corrections, beside its earlier ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from hashlib import sha256

from rapidfuzz.distance import Levenshtein

from bnspkid.core.anchoring import spans_of
from bnspkid.core.correcting import corrected
from bnspkid.core.corrections import Correction, in_force
from bnspkid.core.names import is_anonymous
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import Result
from bnspkid.core.timeline import Span, join_turns, speaking_time


def with_listed_names(saved: Result, edited: Result) -> Result:
    """Carry a label that was changed in the list of speakers to that speaker's turns and words."""
    former = {speaker.ids: speaker.label for speaker in saved.speakers if speaker.ids}
    labels = ((former.get(s.ids, s.label), s.label) for s in edited.speakers if s.label.strip())
    changed = {old: new for old, new in labels if old != new}
    return edited.relabel(changed) if changed else edited


def with_edits(saved: Result, edited: Result) -> Result:
    """Return the show as it was edited, with the corrections that would make it so again.

    New layers start from what the file shows, since an edit may be one that no correction can
    make, such as a turn that was deleted. An earlier correction stays unless an edit overrules it.
    """
    old, bare = layers_of(saved), replace(edited, layers=None)
    made = [*_renamings(saved, edited), *_rewordings(saved, edited)]
    made = [replace(each, id=sha256(repr(each).encode()).hexdigest()[:16]) for each in made]
    history = (*old.corrections, *made)
    overruled = {c.id: c for c in in_force(history) if _gist(corrected(bare, c)) != _gist(bare)}
    kept = [each for each in history if each.id not in overruled]
    new, names = layers_of(bare), {each.text for each in overruled.values()}
    kept += [each for each in new.corrections if each.text in names]  # of the turns that are left
    return presented(
        bare, replace(new, captions=old.captions, directory=old.directory, corrections=tuple(kept))
    )


def _gist(show: Result) -> object:
    return join_turns(show.turns), [word.text for word in show.words]


def _renamings(saved: Result, edited: Result) -> Iterator[Correction]:
    """Yield a move for each turn that has another speaker, and what each new label means."""
    before, kept = speaking_time(saved.turns), set(saved.turns)
    former = {(turn.start, turn.end): turn.speaker for turn in kept - set(edited.turns)}

    @cache
    def renamed(old: str, new: str) -> bool:
        """All of a speaker's turns under a new label are a new name, and no move."""
        return new not in before and spans_of(saved.turns, old) == spans_of(edited.turns, new)

    for turn in edited.turns:
        giver = None if turn in kept else former.get((turn.start, turn.end))
        if giver and not renamed(giver, turn.speaker):
            yield Correction(
                kind="move",
                speaker=spans_of(saved.turns, giver),
                to=spans_of(edited.turns, turn.speaker),
                span=Span(turn.start, turn.end),
                until=edited.duration,
            )
    for label in speaking_time(edited.turns):
        if label in before:
            continue
        turns = spans_of(edited.turns, label)
        if not is_anonymous(label):
            yield Correction(kind="name", speaker=turns, text=label, until=edited.duration)
        elif old := next((o for o in before if not is_anonymous(o) and renamed(o, label)), None):
            yield Correction(kind="clear", speaker=turns, text=old, until=edited.duration)


def _rewordings(saved: Result, edited: Result) -> Iterator[Correction]:
    old, new = ([(word.start, word.text) for word in show.words] for show in (saved, edited))
    for step in Levenshtein.opcodes(old, new):
        if step.tag != "equal":
            touched = (
                saved.words[step.src_start : step.src_end]
                + edited.words[step.dest_start : step.dest_end]
            )
            span = Span(min(word.start for word in touched), max(word.end for word in touched))
            text = " ".join(w.text for w in edited.words if span.start <= w.middle <= span.end)
            yield Correction(kind="words", span=span, text=text)
