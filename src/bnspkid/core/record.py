"""From a show's layers to the result that users read, and back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from hashlib import sha256

from bnspkid.core.anchoring import spans_of
from bnspkid.core.correcting import corrected
from bnspkid.core.corrections import Correction, in_force, united
from bnspkid.core.names import anonymous
from bnspkid.core.people import Directory
from bnspkid.core.result import GIVEN, Evidence, Layers, Result, Speaker
from bnspkid.core.timeline import Turn


def presented(show: Result, layers: Layers) -> Result:
    """Return a show as its layers have it: under the decided names, with the corrections made."""
    result = replace(
        show,
        turns=layers.turns,
        words=layers.words,
        speakers=layers.decision,
        evidence=layers.evidence,
    ).relabel({id_: speaker.label for speaker in layers.decision for id_ in speaker.ids})
    result = replace(result, turns=tuple(sorted(result.turns)))
    for correction in in_force(layers.corrections):
        result = corrected(result, correction)
    return replace(result, layers=layers)


def with_corrections(result: Result, corrections: Iterable[Correction]) -> Result:
    """Add corrections to a result. One that it already has is not made twice."""
    layers = layers_of(result)
    new = united(layers.corrections, corrections)[len(layers.corrections) :]
    layers = replace(layers, corrections=(*layers.corrections, *new))
    if result.layers is None or any(correction.kind == "undo" for correction in new):
        return presented(result, layers)
    for correction in new:
        result = corrected(result, correction)
    return replace(result, layers=layers)


def lasting_ids(turns: Iterable[Turn]) -> dict[str, str]:
    """Number the speakers by when they speak, so that an id tells nothing of a label."""
    own: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for turn in sorted(turns):
        own[turn.speaker].append((turn.start, turn.end))
    return {label: anonymous(n) for n, label in enumerate(sorted(own, key=own.__getitem__), 1)}


def layers_of(result: Result) -> Layers:
    """Return a result's layers. For one that came without, make the layers that give it back."""
    if result.layers is not None:
        return result.layers
    ids = lasting_ids(result.turns)
    decided = {speaker.label: speaker for speaker in result.speakers}
    found = [piece for piece in result.evidence if piece.speaker in ids and not _is_word(piece)]
    hidden = replace(result, evidence=tuple(found)).relabel(ids)
    attested = [piece.name for piece in found if not piece.heard and not piece.against]
    return Layers(
        turns=tuple(sorted(hidden.turns)),
        labels={id_: label for label, id_ in ids.items() if label not in decided},
        listened=result.audio is not None,
        words=hidden.words,
        directory=Directory(known=tuple(dict.fromkeys(attested))),
        evidence=hidden.evidence,
        decision=tuple(
            replace(decided.get(label) or Speaker(label), ids=(id_,)) for label, id_ in ids.items()
        ),
        corrections=tuple(_corrections_in(result)),
    )


def _is_word(piece: Evidence) -> bool:
    """Tell the user's own word on a speaker."""
    return (
        piece.source == GIVEN and piece.mass == 1 and (piece.against or piece.name == piece.speaker)
    )


def _corrections_in(result: Result) -> Iterator[Correction]:
    named = {piece.speaker for piece in result.evidence if _is_word(piece) and not piece.against}
    for piece in filter(_is_word, result.evidence):
        spans = spans_of(result.turns, piece.speaker)
        if spans and not (piece.against and piece.speaker in named):
            yield Correction(
                kind="clear" if piece.against else "name",
                speaker=spans,
                text=piece.name,
                until=result.duration,
                id=sha256(repr((spans, piece.name, piece.against)).encode()).hexdigest()[:16],
            )
