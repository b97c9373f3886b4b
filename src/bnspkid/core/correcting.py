"""What each kind of correction does to a result."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import chain, count

from bnspkid.core.anchoring import claims, covers
from bnspkid.core.corrections import Correction
from bnspkid.core.names import anonymous, is_anonymous, name_key
from bnspkid.core.result import GIVEN, Evidence, Result, Speaker
from bnspkid.core.timeline import Span, Turn, Word, common, join_turns, speaking_time, without

CLEARED = "the user took the name away"


def corrected(result: Result, correction: Correction) -> Result:
    """Apply one correction. One whose speech is no longer in the show changes nothing."""
    return _ACTS[correction.kind](result, correction)


def reworded(words: Sequence[Word], span: Span, text: str, of: Collection[str] = ()) -> list[Word]:
    """Put `text` in the place of the words in a span, or of those that the speakers `of` say."""

    def meant(word: Word) -> bool:
        return span.start <= word.middle <= span.end and (not of or word.speaker in of)

    old, new = [word for word in words if meant(word)], text.split()
    places: Sequence[Word] = old
    if len(old) != len(new):
        start, end = (old[0].start, old[-1].end) if old else (span.start, span.end)
        step, speaker = (end - start) / max(len(new), 1), old[0].speaker if old else None
        places = [
            Word(start + n * step, start + (n + 1) * step, "", speaker) for n in range(len(new))
        ]
    written = [
        Word(round(place.start, 3), round(place.end, 3), said, place.speaker)
        for place, said in zip(places, new, strict=True)
    ]
    at = next((n for n, word in enumerate(words) if meant(word) or word.start > span.end), None)
    kept = [word for word in words if not meant(word)]
    return [*kept, *written] if at is None else [*kept[:at], *written, *kept[at:]]


def _name(result: Result, correction: Correction) -> Result:
    result, labels = _isolated(result, correction.speaker, correction.until)
    if not labels:
        return result
    result, namesakes = _isolated(result, correction.to, correction.until)
    return _vouched(result, [*labels, *namesakes], correction.text)


def _clear(result: Result, correction: Correction) -> Result:
    result, labels = _isolated(result, correction.speaker, correction.until)
    if not labels:
        return result
    old = _speaker(result, labels[0])
    label = old.label if is_anonymous(old.label) else _free_label(result, *old.ids)
    result = _joined(_unvouched(result, labels), labels, Speaker(label, None, CLEARED, old.beliefs))
    denial = [Evidence(label, correction.text, 1.0, GIVEN, against=True)] if correction.text else []
    return replace(result, evidence=(*result.evidence, *denial))


def _merge(result: Result, correction: Correction) -> Result:
    result, first = _isolated(result, correction.to, correction.until)
    result, others = _isolated(result, correction.speaker, correction.until)
    speakers = [_speaker(result, label) for label in (*first, *others)]
    if not speakers:
        return result
    kept = min(speakers, key=lambda speaker: is_anonymous(speaker.label))
    return _joined(result, [*first, *others], kept)


def _move(result: Result, correction: Correction) -> Result:
    span = correction.span or Span(0.0, 0.0)
    givers = [claim.label for claim in claims(result.turns, correction.speaker, correction.until)]
    takers = [c.label for c in claims(result.turns, correction.to, correction.until) if c.most]
    taker = takers[0] if takers else _free_label(result)
    result = _handed(result, [span], givers, taker)
    if not common([t for t in result.turns if t.speaker == taker], [span]) and span.duration > 0:
        result = _with_turns(result, [*result.turns, Turn(span.start, span.end, taker)], taker)
    return _vouched(result, [taker], correction.text) if correction.text and not takers else result


def _words(result: Result, correction: Correction) -> Result:
    span = correction.span or Span(0.0, 0.0)
    of = [claim.label for claim in claims(result.turns, correction.speaker, correction.until)]

    def placed(word: Word) -> Word:
        if word.speaker is not None or not span.start <= word.middle <= span.end:
            return word
        turns = [turn for turn in result.turns if not of or turn.speaker in of]
        turn = min(
            turns, key=lambda t: max(t.start - word.middle, word.middle - t.end), default=None
        )
        return replace(word, speaker=turn.speaker if turn else None)

    return replace(
        result, words=tuple(map(placed, reworded(result.words, span, correction.text, of)))
    )


_ACTS: dict[str, Callable[[Result, Correction], Result]] = {
    "name": _name,
    "clear": _clear,
    "merge": _merge,
    "move": _move,
    "words": _words,
}


def _isolated(
    result: Result, meant: Sequence[Span], until: float | None
) -> tuple[Result, list[str]]:
    """Return the speakers who are the one meant, after parting any who is only partly that one."""
    labels = []
    for claim in claims(result.turns, meant, until):
        if claim.spans is None:
            labels.append(claim.label)
            continue
        labels.append(_free_label(result))
        result = _handed(result, claim.spans, [claim.label], labels[-1])
        if claim.most and not _is_vouched(result, claim.label):
            result = _unnamed(result, claim.label, "the user corrected most of this speaker")
    return result, labels


def _vouched(result: Result, labels: Sequence[str], name: str) -> Result:
    """Make the speakers one, under a name that the user gave. Nobody else keeps it by a guess."""
    labels = list(labels)
    known = [s for s in result.speakers if name_key(s.label) == name_key(name)]
    for namesake in known:
        if namesake.label in labels or _is_vouched(result, namesake.label):
            labels.append(namesake.label)
        else:
            result = _unnamed(result, namesake.label, f"the user gave {name} to another speaker")
    word = Evidence(name, name, 1.0, GIVEN)
    person = Speaker(name, 1.0, word.summary, {name: 1.0}, fields=known[0].fields if known else {})
    result = _joined(_unvouched(result, labels), labels, person)
    return replace(result, evidence=(*result.evidence, word))


def _is_vouched(result: Result, label: str) -> bool:
    return any(e.source == GIVEN and e.speaker == e.name == label for e in result.evidence)


def _unvouched(result: Result, labels: Collection[str]) -> Result:
    """Let the user's earlier word on these speakers lapse."""
    kept = (e for e in result.evidence if e.source != GIVEN or e.speaker not in labels)
    return replace(result, evidence=tuple(kept))


def _unnamed(result: Result, label: str, reason: str) -> Result:
    if is_anonymous(label) or label not in speaking_time(result.turns):
        return result
    old = _speaker(result, label)
    return _joined(
        result, [label], Speaker(_free_label(result, *old.ids), None, reason, old.beliefs)
    )


def _joined(result: Result, labels: Collection[str], new: Speaker) -> Result:
    """Put one speaker in the place of several."""
    ids = tuple(id_ for s in result.speakers if s.label in labels for id_ in s.ids)
    others = [speaker for speaker in result.speakers if speaker.label not in labels]
    result = result.relabel(dict.fromkeys(labels, new.label))
    return _with_speakers(result, [*others, replace(new, ids=ids)])


def _handed(result: Result, spans: Sequence[Span], givers: Collection[str], taker: str) -> Result:
    """Give to `taker` what the `givers` say in some sorted spans. No givers means anybody."""
    turns = []
    for turn in result.turns:
        near = [span for span in spans if span.start < turn.end and turn.start < span.end]
        if not near or (givers and turn.speaker not in givers):
            turns.append(turn)
            continue
        turns += [Turn(part.start, part.end, turn.speaker) for part in without([turn], near)]
        turns += [Turn(part.start, part.end, taker) for part in common([turn], near)]
    words = tuple(
        replace(word, speaker=taker)
        if (not givers or word.speaker in givers) and covers(spans, word.middle)
        else word
        for word in result.words
    )
    return _with_turns(replace(result, words=words), turns, taker)


def _with_turns(result: Result, turns: Sequence[Turn], taker: str) -> Result:
    """Set the turns. A speaker who is left with none is gone, and `taker` has their last words."""
    taken = join_turns(turn for turn in turns if turn.speaker == taker)
    turns = sorted([*taken, *(turn for turn in turns if turn.speaker != taker)])
    gone = speaking_time(result.turns).keys() - speaking_time(turns).keys()
    evidence = tuple(piece for piece in result.evidence if piece.speaker not in gone)
    result = replace(result, turns=tuple(turns), evidence=evidence)
    return _with_speakers(result.relabel(dict.fromkeys(gone, taker)), result.speakers)


def _with_speakers(result: Result, speakers: Sequence[Speaker]) -> Result:
    """List the speakers as they appear in the turns."""
    decided = {speaker.label: speaker for speaker in speakers}
    listed = (
        decided.get(label) or Speaker(label, None, "set apart by the user")
        for label in speaking_time(result.turns)
    )
    return replace(result, turns=tuple(sorted(result.turns)), speakers=tuple(listed))


def _speaker(result: Result, label: str) -> Speaker:
    return next((s for s in result.speakers if s.label == label), Speaker(label))


def _free_label(result: Result, *wanted: str) -> str:
    taken, numbered = speaking_time(result.turns), map(anonymous, count(result.first_free))
    return next(label for label in chain(wanted, numbered) if label not in taken)
