"""A show in the index: its own layers, and what it and its corrections say of each voice."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from itertools import product
from typing import Any

from pydantic import TypeAdapter

from bnspkid.archive import history
from bnspkid.archive.index import Index, as_json
from bnspkid.core.anchoring import claims
from bnspkid.core.correcting import CLEARED
from bnspkid.core.corrections import Correction, in_force
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import GIVEN, Evidence, Layers, Result, Speaker
from bnspkid.core.timeline import Turn, speaking_time
from bnspkid.evaluation.errors import best_mapping
from bnspkid.evaluation.tally import shared_time
from bnspkid.formats.document import to_document
from bnspkid.fusion.decision import Fusion

_MOSTLY = 0.75  # of a voice's speech: what was said of that much was said of the voice


def parsed(text: str) -> Result:
    return _reader().validate_json(text)


@cache
def _reader() -> TypeAdapter[Result]:
    return TypeAdapter(Result)


def fusion_of(index: Index) -> Fusion:
    return Fusion(**index.setting("fusion"))


def load(index: Index, name: str) -> Result:
    """Return a show with its corrections, as it was decided on its own evidence."""
    row = index.show(name)
    show = parsed(index.value("SELECT result FROM analyses WHERE show = ?", name))
    layers = replace(layers_of(show), corrections=history.applied(index, row["recording"]))
    return replace(show, uri=name, audio=row["audio"], layers=layers)


def save(index: Index, show: Result) -> None:
    """Decide a show on its own evidence, which is its vote in the archive, and store that."""
    layers = fusion_of(index).decided(layers_of(show))
    kept = replace(show, uri="", audio=None, layers=replace(layers, corrections=()))
    index.run("INSERT OR REPLACE INTO analyses VALUES (?, ?)", show.uri, as_json(to_document(kept)))
    appraise(index, replace(show, layers=layers))


def renew_voices(index: Index, show: Result, prints: Mapping[str, Any]) -> None:
    """Store the speakers of a new analysis before it is saved. Each takes its forerunner's id."""
    name, turns = show.uri, layers_of(show).turns
    people = _forerunners(index, name, turns)
    index.run("DELETE FROM voices WHERE show = ?", name)
    for speaker in speaking_time(turns):
        vector, slope, offset = prints.get(speaker, (None, 0.0, 0.0))
        index.insert(
            "voices",
            show=name,
            speaker=speaker,
            person=people.get(speaker),
            vector=None if vector is None else vector.astype("<f4").tobytes(),
            slope=float(slope),
            offset=float(offset),
        )


def appraise(index: Index, show: Result) -> None:
    """Note what a show, as `load` gives it, says of its voices to the other shows."""
    layers = layers_of(show)
    own = presented(show, layers)
    guesses = {id_: speaker.name for speaker in layers.decision for id_ in speaker.ids}
    owners, apart = owners_of(own), _apart(layers)
    for speaker, row in index.voices_of(show.uri).items():
        claim, given = _word_on(own, owners[speaker]) if speaker in owners else (None, None)
        said = guesses[speaker], claim and as_json(asdict(claim)), given, speaker in apart
        if said != (row["guess"], row["claim"], row["given"], row["apart"]):
            index.run(
                "UPDATE voices SET guess = ?, claim = ?, given = ?, apart = ?, linked = 0 "
                "WHERE show = ? AND speaker = ?",
                *said,
                show.uri,
                speaker,
            )
    index.update_show(show.uri, published=0)


def owners_of(result: Result) -> dict[str, Speaker]:
    """Map each id of the layers to the speaker who has its speech once the corrections are made."""
    layers = layers_of(result)
    owners = {id_: speaker for speaker in result.speakers for id_ in speaker.ids}
    if not layers.corrections:
        return owners
    shared = together(layers.turns, result.turns)
    found: dict[str, Speaker] = {}
    for id_, seconds in speaking_time(layers.turns).items():
        choices = [owners[id_]] if id_ in owners else []
        for speaker in [*choices, *result.speakers]:
            if shared[id_, speaker.label] >= _MOSTLY * seconds:
                found.setdefault(id_, speaker)
    return found


def together(turns: Sequence[Turn], others: Sequence[Turn]) -> defaultdict[tuple[str, str], float]:
    """Sum the seconds that each speaker of one analysis shares with each of another."""
    seconds: defaultdict[tuple[str, str], float] = defaultdict(float)
    for speaking, duration in shared_time(turns, others, collar=0, scored=None).items():
        for pair in product(*speaking):
            seconds[pair] += duration
    return seconds


def paired(turns: Sequence[Turn], others: Sequence[Turn]) -> list[tuple[str, str]]:
    """Pair the speakers of two analyses so that they share the most time."""
    mapping = best_mapping(shared_time(turns, others, collar=0, scored=None))
    return [(one, other) for other, one in mapping.items()]


def meant_by(correction: Correction, turns: Sequence[Turn]) -> list[str]:
    """Return the speakers of whom a correction speaks for the most part."""
    return [c.label for c in claims(turns, correction.speaker, correction.until) if c.most]


def _apart(layers: Layers) -> set[str]:
    """Return the speakers whom a user called somebody else, or whose speech they gave away."""
    said, turns = in_force(layers.corrections), layers.turns
    latest = {
        speaker: correction.only_here
        for correction in said
        if correction.kind in ("name", "clear", "merge")
        for speaker in meant_by(correction, turns)
    }
    moved = [Turn(c.span.start, c.span.end, "") for c in said if c.kind == "move" and c.span]
    given_away = together(turns, moved) if moved else defaultdict(float)
    return {
        speaker
        for speaker, seconds in speaking_time(turns).items()
        if latest.get(speaker) or given_away[speaker, ""] > seconds / 2
    }


def _word_on(own: Result, speaker: Speaker) -> tuple[Evidence | None, str | None]:
    """Return the show's vote for a speaker's name, with its confidence, and the user's name."""
    if speaker.confidence is None:
        return None, "" if speaker.reason == CLEARED else None
    support = [e for e in own.evidence if e.speaker == e.name == speaker.label and not e.against]
    main = max(support, key=lambda piece: (piece.source == GIVEN, piece.mass))
    first = next(turn.start for turn in own.turns if turn.speaker == speaker.label)
    vote = Evidence(
        "",
        speaker.label,
        speaker.confidence,
        main.source,
        first if main.time is None else main.time,
        main.summary,
        heard=speaker.heard,
        role=speaker.fields.get("role", ""),
    )
    return vote, speaker.label if main.source == GIVEN else None


def _forerunners(index: Index, name: str, turns: Sequence[Turn]) -> dict[str, int]:
    rows = index.voices_of(name)
    if not rows:
        return {}
    pairs = paired(layers_of(load(index, name)).turns, turns)
    return {new: rows[old]["person"] for old, new in pairs}
