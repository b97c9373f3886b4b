"""The steps that check what a user gave against the sound."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from math import inf
from statistics import median
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.result import Layers
from bnspkid.core.stages import Case, Transcript
from bnspkid.core.timeline import Caption, Span, Turn, Word, clock
from bnspkid.formats.segments import text_of
from bnspkid.formats.timing import UNTIMED
from bnspkid.pipeline.coverage import missed_turns, spoken_and_not
from bnspkid.pipeline.recognition import recognise
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.stage import Stage
from bnspkid.text import anchoring
from bnspkid.text.screen.lag import find_lag
from bnspkid.text.screen.showings import find_showings
from bnspkid.text.synchrony import CLOSE, Synchrony, loudness

S = TypeVar("S", bound=Span)
Listen = Callable[[Sequence[Turn]], Sequence[Word] | None]

_SLACK = 1.0  # seconds by which given times may pass the end of the sound
_MOST_OUTSIDE = 0.2  # the share of given turns, captions or words that may be left out
_FEWEST = 20  # words that can be checked against the sound
_SAMPLE = 7.0  # seconds of each place that is recognised, to check times
_PLACES = (4, 16)  # that are tried at first, and before a transcript is refused
_RECOGNISED = 0.1  # the share of heard runs of words that a show's own transcript has at least
_UNCHECKED = "the transcript could not be confirmed against the sound, so its times are as given"
_ADVERT = 15  # seconds of a sudden shift, from which it is no change of lag


def within_recording(run: Runner, spans: Sequence[S], what: str) -> tuple[S, ...]:
    """Undo a time code's whole hours in given turns or captions, and refuse another show's."""
    if not spans or run.material.recording is None:
        return tuple(spans)
    duration = _duration(run)
    first, last = min(span.start for span in spans), max(span.end for span in spans)
    moved = _without_time_code(run, spans, what)
    inside = tuple(span for span in moved if span.start < duration + _SLACK)
    outside = len(spans) - len(inside)
    if outside > _MOST_OUTSIDE * len(spans):
        raise InputError(
            f"{run.material.uri}: the {what} run from {clock(first)} to {clock(last)}, but the "
            f"recording ends at {clock(duration)}; give this recording's, timed from its start"
        )
    if outside:
        run.notes.append(
            f"{outside} of the {what} start after the recording ends and were left out"
        )
    return inside


def _duration(run: Runner) -> float:
    return run.json(None, lambda: run.recording.duration)


def fitted(
    run: Runner, transcript: Transcript, layers: Layers, recognizer: Stage | None
) -> tuple[Transcript, tuple[Turn, ...]]:
    """Return given words at the times when the recording has them, with the turns that hold them.

    Pauses and changes of speaker are asked first, as they cost next to nothing. Where they leave a
    doubt, a few places are recognised, and the whole recording only if the words must move.
    Another show's words are refused.
    """
    words, turns = transcript.words, layers.turns
    if not words or not turns or any(word.recognised for word in words):
        return transcript, turns
    notes = tuple(note for note in transcript.notes if note != UNTIMED)
    if notes != transcript.notes:
        words = _aligned(run, words, _listener(run, recognizer, transcript)(turns), timed=False)
        turns = _with_missed(run, words, turns)
    else:
        words = tuple(_without_time_code(run, words, "words"))
        if len(words) >= _FEWEST:
            words = _checked(run, words, turns, _listener(run, recognizer, transcript))
        words = within_recording(run, words, "words")
        turns = _with_missed(run, words, turns)
        words = _in_speech(run, words, turns)
    return replace(transcript, words=words, notes=notes), turns


def fitted_captions(run: Runner, given: Sequence[Caption], layers: Layers) -> tuple[Caption, ...]:
    """Return given captions on the clock of the turns, if their names show it to be another."""
    captions, stored = within_recording(run, given, "captions"), run.material.stored
    if not captions or (stored and stored.layers and stored.layers.captions == captions):
        return captions
    showings = find_showings(Case(layers.turns, captions=captions))
    lag = find_lag([showing for showing in showings if showing.namehood >= 0.5], layers.turns)
    if not lag:
        return captions
    run.notes.append(f"the captions were about {_off(lag)}, and were moved to fit the turns")
    return tuple(_shifted(caption, -lag) for caption in captions if caption.end > lag)


def _levels(run: Runner) -> NDArray:
    return run.arrays(None, lambda: {"levels": loudness(run.recording)})["levels"]


def _without_time_code(run: Runner, spans: Sequence[S], what: str) -> Sequence[S]:
    """Take off the whole hours from which a broadcaster's clock counts, such as 10:00:00."""
    duration, starts = _duration(run), sorted(span.start for span in spans)
    first = starts[len(starts) // 50]  # a slate or a test line may come before the programme
    hours = (
        3600 * ((first + 120) // 3600) if starts[-1] > duration + 1800 or first > duration else 0
    )
    if not hours or first - hours > duration:
        return spans
    run.notes.append(f"the {what} follow a time code, so {clock(hours)} was taken off them")
    return [_shifted(span, -hours) for span in spans if span.end > hours]


def _shifted(span: S, seconds: float) -> S:
    start, end = (max(round(time + seconds, 3), 0.0) for time in (span.start, span.end))
    return replace(span, start=start, end=end)


def _moved(words: Sequence[Word], shifts: NDArray) -> tuple[Word, ...]:
    return tuple(_shifted(word, shift) for word, shift in zip(words, shifts.tolist(), strict=True))


def _listener(run: Runner, recognizer: Stage | None, transcript: Transcript) -> Listen:
    def listen(turns: Sequence[Turn]) -> Sequence[Word] | None:
        if recognizer is None:
            return None
        try:
            return recognise(run, recognizer, turns, transcript.language, ()).words
        except ModelError as error:
            run.notes.append(f"no speech was recognised to check the transcript: {error}")
            return None

    return listen


def _checked(
    run: Runner, words: tuple[Word, ...], turns: Sequence[Turn], listen: Listen
) -> tuple[Word, ...]:
    levels = _levels(run)
    if len(levels) < _FEWEST:
        return words
    synchrony = Synchrony(words, levels, turns)
    if synchrony.fits():
        return words
    shifts, moved = synchrony.shifts(), None
    if shifts is not None and np.abs(shifts).max() <= CLOSE:
        return words
    if shifts is not None:
        moved = _moved(words, shifts)
        moved = moved if Synchrony(moved, levels, turns).fits() else None
    # Pauses can't tell whether the sentence at a jump comes before the advert or after it.
    steady = shifts is not None and np.abs(np.diff(shifts)).max() <= CLOSE
    lags = [] if moved and steady else _lags(words, turns, listen, _PLACES[0])
    if _are_others(lags) and not moved and not synchrony.fits_on_the_whole():
        lags = _lags(words, turns, listen, _PLACES[1])
        if _are_others(lags):
            raise _of_another_show(run)
    if len(lags) >= _FEWEST and not _are_others(lags):
        found = [lag for lag in lags if lag is not None]
        on_time = abs(median(found)) <= CLOSE and np.quantile(np.abs(found), 0.9) <= 2 * _SLACK
        if on_time and not moved:
            return words
        shifts = anchoring.steady_shifts(words, listen(_places(words, turns, _PLACES[1])) or ())
        if shifts is None or (moved and not steady):
            return _aligned(run, words, listen(turns), timed=True)
        moved = _moved(words, shifts)
    run.notes.append(_account(words, moved) if moved else _UNCHECKED)
    return moved or words


def _lags(
    words: Sequence[Word], turns: Sequence[Turn], listen: Listen, places: int
) -> list[float | None]:
    return anchoring.lags(words, listen(_places(words, turns, places)) or ())


def _are_others(lags: Sequence[float | None]) -> bool:
    """Tell that enough words were heard, and that the transcript has next to none of them."""
    return len(lags) >= _FEWEST and lags.count(None) > (1 - _RECOGNISED) * len(lags)


def _places(words: Sequence[Word], turns: Sequence[Turn], count: int) -> list[Turn]:
    """Choose the stretches to recognise. The first few lie where the transcript has words.

    Speech after its last word is tried too, since adverts would have pushed the show there.
    """

    def between(start: float, end: float) -> list[Turn]:
        inside = (turn for turn in turns if turn.end > start and turn.start < end)
        return [Turn(max(turn.start, start), min(turn.end, end), turn.speaker) for turn in inside]

    if count > _PLACES[0]:
        return _spread(list(turns), count)
    covered, after = between(words[0].start, words[-1].end), between(words[-1].end, inf)
    return _spread(covered, count) + _spread(after, count - 1)


def _spread(speech: list[Turn], count: int) -> list[Turn]:
    ends = list(accumulate(turn.duration for turn in speech))
    if not speech or ends[-1] <= count * _SAMPLE:
        return speech
    places = []
    for start in np.linspace(0, ends[-1] - _SAMPLE, count).tolist():
        for at in range(
            bisect_right(ends, start), min(bisect_left(ends, start + _SAMPLE) + 1, len(ends))
        ):
            turn, origin = speech[at], speech[at].end - ends[at]
            span = max(turn.start, origin + start), min(turn.end, origin + start + _SAMPLE)
            places.append(Turn(*span, turn.speaker))
    return sorted(place for place in places if place.duration > 0.5)


def _aligned(
    run: Runner, words: Sequence[Word], heard: Sequence[Word] | None, *, timed: bool
) -> tuple[Word, ...]:
    if heard is None:
        raise InputError(
            f"{run.material.uri}: the transcript has no times that fit, and no recognizer is at "
            "hand to find them; use the default config, or `bnspkid name` without the sound"
        )
    pairs = anchoring.anchors(words, heard)
    if len(pairs) <= 2 * _RECOGNISED * min(len(words), len(heard)):
        raise _of_another_show(run)
    placed = anchoring.retimed(words, heard, pairs, _duration(run))
    kept = tuple(word for word in placed if word)
    if timed:
        run.notes.append(
            _account([words[at] for at in pairs], [heard[at] for at in pairs.values()])
        )
    else:
        run.notes.append("the transcript has no times, so its words were aligned with the sound")
    _note_left_out(
        run,
        [w for w, own in zip(words, placed, strict=True) if not own],
        "are not in the recording",
    )
    return kept


def _of_another_show(run: Runner) -> InputError:
    return InputError(
        f"{run.material.uri}: the transcript's words are not those of this recording; "
        "give this show's transcript, or none"
    )


def _account(given: Sequence[Word], moved: Sequence[Word]) -> str:
    """Say how the transcript's times were off: by a delay, a drift, or jumps."""
    lags = [old.start - new.start for old, new in zip(given, moved, strict=True)]
    steps = range(0, max(len(lags) - _FEWEST // 2, 1), _FEWEST // 2)
    course = [(moved[at].start, median(lags[at : at + _FEWEST])) for at in steps]
    jumps = [clock(time) for (_, a), (time, b) in pairwise(course) if abs(b - a) >= _ADVERT]
    first, last, usual = course[0][1], course[-1][1], median(lags)
    how = _off(usual) if abs(usual) > CLOSE else "off in places"
    if abs(last - first) > 2 * _SLACK:
        how = f"{_off(first)} at its start and {_off(last)} at its end"
    if jumps:
        how += f", with a break such as an advert near {', '.join(jumps[:6])}"
    return f"the transcript was {how}; its words were moved to fit the sound"


def _off(lag: float) -> str:
    return "on time" if abs(lag) <= CLOSE else f"{abs(lag):.1f} s {'late' if lag > 0 else 'early'}"


def _with_missed(run: Runner, words: Sequence[Word], turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Add the speech that our diarizer missed. A user's own turns are left as they are."""
    missed = missed_turns(words, turns, _levels(run)) if run.material.turns is None else []
    if missed:
        times = ", ".join(clock(turn.start) for turn in missed[:6])
        run.notes.append(
            f"the transcript has speech near {times} in which no voice could be made out, "
            "so it was given a speaker of its own"
        )
    return tuple(sorted([*turns, *missed]))


def _in_speech(run: Runner, words: Sequence[Word], turns: Sequence[Turn]) -> tuple[Word, ...]:
    kept, silent = spoken_and_not(words, turns)
    if not kept:
        raise _of_another_show(run)
    _note_left_out(run, silent, "lie where nobody speaks")
    return tuple(kept)


def _note_left_out(run: Runner, words: Sequence[Word], why: str) -> None:
    if words:
        quote = text_of(words[:8]) + " ..." * (len(words) > 8)
        run.notes.append(f'{len(words)} words of the transcript {why} and were left out: "{quote}"')
