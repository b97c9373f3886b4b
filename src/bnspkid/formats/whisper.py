"""JSON of segments and words: Whisper and its kin, Podcasting 2.0, and others laid out alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption, Word, join_turns
from bnspkid.formats import json, timing
from bnspkid.formats.dialogue import from_captions
from bnspkid.formats.labels import is_nobody
from bnspkid.formats.markup import without_directions
from bnspkid.formats.plain import lasting, located, seconds
from bnspkid.formats.segments import (
    PAUSE,
    Segment,
    assemble,
    in_order,
    language_code,
    lines_of,
    spread,
    with_speakers,
)

Entry = dict[str, Any]

SPEAKER_KEYS = ("speaker", "speaker_id", "speakerId", "speaker_label", "speaker_name")

_SEGMENTS = ("segments", "utterances", "speakers", "chunks", "sentences", "diarization")
_START = ("start", "start_time", "startTime", "begin")
_END = ("end", "end_time", "endTime", "stop")
_TEXT = ("punctuated_word", "word", "text", "body", "transcript", "content")
_CONFIDENCE = ("confidence", "probability", "score")
_LANGUAGE = ("language", "language_code", "languageCode")
_TURN_MARK = "[SPEAKER_TURN]"


def from_transcript(content: Any, uri: str) -> Result:
    """Read segments, with their words' times and speakers where they have any."""
    top = content if isinstance(content, dict) else {"segments": content}
    key = next((key for key in _SEGMENTS if _holds_speech(top.get(key))), "segments")
    lines, listed = entries(top, key), entries(top, "words") or entries(top, "word_segments")
    if not (lines or listed) and isinstance(top.get("text"), str):
        lines = [{"text": top["text"]}] if top["text"].strip() else []
    elif not (lines or listed or {"segments", "words"} & top.keys()):
        raise InputError(
            "is neither a bnspkid result nor a transcript with timed `segments` or `words`; "
            "give the JSON that the recogniser returned"
        )
    segments, scale, notes = _segments(lines, listed)
    language = language_code(_first(top, _LANGUAGE))
    result = replace(assemble(uri, segments, language=language), notes=notes)
    told = any(s.speaker and s.text for s in segments) and not any(map(_speaker, listed))
    if listed and not told and not any(segment.words for segment in segments):
        whole = Segment(0, max((segment.end for segment in segments), default=0))
        words = with_speakers(_words(listed, whole, scale), result.turns)
        return in_order(replace(result, words=tuple(words), notes=_but_untimed(notes)))
    if not result.turns and any(_TURN_MARK in text_in(line) for line in lines):
        marked = [Caption(s.start, s.end, text_in(e)) for s, e in zip(segments, lines, strict=True)]
        return replace(from_captions(uri, marked, language), notes=notes)
    if not result.words and any(map(_holds_other_text, lines)):
        raise InputError(f"`{key}` hold text under a key that is not known; call it `text`")
    if len(result.turns) <= len(result.words) < 1.2 * len(result.turns):
        return replace(result, turns=join_turns(result.turns, gap=PAUSE))  # a word a segment
    return result


def entries(parent: Entry, key: str) -> list[Entry]:
    found = [] if parent.get(key) is None else parent[key]
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise InputError(f"`{key}` must be a list of objects with start, end and text")
    return found


def text_in(entry: Entry) -> str:
    text = _first(entry, _TEXT)
    if isinstance(text, dict | list):
        raise InputError("a `text` or `word` must be a string")
    return "" if text is None else str(text)


def label_in(value: object) -> str:
    """Write a speaker's label, which may be a number."""
    return f"{value:g}" if isinstance(value, float) else "" if value is None else str(value).strip()


def _first(entry: Entry, keys: Sequence[str]) -> Any:
    for key in keys:
        if (value := entry.get(key)) is not None:
            return value
    return None


def _holds_speech(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and _first(first, (*_START, *_TEXT, "timestamp")) is not None


def _holds_other_text(entry: Entry) -> bool:
    others = (value for key, value in entry.items() if key not in (*_TEXT, *SPEAKER_KEYS))
    return any(isinstance(value, str) and len(value.split()) > 2 for value in others)


def _but_untimed(notes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(note for note in notes if note != timing.UNTIMED)


def _segments(
    lines: list[Entry], listed: list[Entry]
) -> tuple[list[Segment], float, tuple[str, ...]]:
    """Return the segments, the seconds in the file's unit of time, and notes on its times."""
    times, texts = [], []
    for number, entry in enumerate(lines or listed, 1):
        with located(f"{'segment' if lines else 'word'} {number}"):
            times.append(_times(entry))
            texts.append(text_in(entry))
    if listed and not lines and timing.notes_on(times):
        raise InputError("its `words` have no `start` and `end`; have the recogniser write times")
    scale, notes = 1.0, timing.notes_on(times)
    if timing.are_milliseconds(times, texts):
        times, scale, notes = timing.in_seconds(times), 0.001, (timing.IN_MILLISECONDS,)
    segments = []
    for number, (entry, span) in enumerate(
        zip(lines, timing.completed(times, texts), strict=False), 1
    ):
        with located(f"segment {number}"):
            segments.append(_segment(entry, *span, scale))
    return segments, scale, notes


def _times(entry: Entry) -> timing.Times:
    start, end = _first(entry, _START), _first(entry, _END)
    pair = entry.get("timestamp")
    if start is None and isinstance(pair, list | tuple) and len(pair) == 2:
        start, end = pair
    if start is None or start != start:  # WhisperX also writes NaN
        return None, None
    if end is None and entry.get("duration") is not None:
        return lasting(start, entry["duration"])
    return seconds(start), None if end is None or end != end else seconds(end)


def _segment(entry: Entry, start: float, end: float, scale: float) -> Segment:
    segment = Segment(start, end, _speaker(entry), without_directions(text_in(entry)).strip())
    words = list(_words(entries(entry, "words"), segment, scale))
    speaker = segment.speaker or next((word.speaker for word in words if word.speaker), None)
    for at, word in enumerate(words):  # WhisperX gives no speaker to a word that it can't align
        speaker = word.speaker or speaker
        if speaker != word.speaker:
            words[at] = replace(word, speaker=speaker)
    if words and _first(entry, _START) is None:
        segment = replace(segment, start=words[0].start, end=max(words[0].start, words[-1].end))
    silent = text_in(entry).strip() and not segment.text  # [BLANK_AUDIO] is nobody's turn
    return replace(segment, speaker=None if silent else segment.speaker, words=tuple(words))


def _words(listed: list[Entry], segment: Segment, scale: float) -> Iterator[Word]:
    """Yield the words; those without times share the gap between their neighbours."""
    texts = [" ".join(text_in(entry).split()) for entry in listed]
    said, offset, spoken = without_directions(" ".join(texts)), 0, []
    for entry, text in zip(listed, texts, strict=True):
        start, end = (time and round(time * scale, 6) for time in _times(entry))
        spoken.append((start, end, said[offset : offset + len(text)], entry))
        offset += len(text) + 1
    runs = [list(run) for _, run in groupby(spoken, lambda word: word[0] is None)]
    reached = segment.start
    for run, following in zip(runs, [*runs[1:], None], strict=False):
        if run[0][0] is None:
            until = (following[0][0] or 0.0) if following else max(segment.end, reached)
            text = " ".join(text for _, _, text, _ in run)
            yield from spread(text, min(reached, until), until, _speaker(run[0][3]))
        for start, end, text, entry in run:
            if start is not None:
                reached = max(start, end or 0)
                yield from spread(text, start, reached, _speaker(entry), _confidence(entry))


def _speaker(entry: Entry) -> str | None:
    speaker = _first(entry, SPEAKER_KEYS)
    if isinstance(speaker, dict | list):
        raise InputError("a `speaker` must be a string")
    label = label_in(speaker)
    return None if not label or is_nobody(label) else label


def _confidence(entry: Entry) -> float | None:
    try:
        confidence = float(_first(entry, _CONFIDENCE))
    except (TypeError, ValueError, OverflowError):
        return None
    return confidence if 0 <= confidence <= 1 else None


def render(result: Result) -> str:
    """Write WhisperX's layout: sentences with their words, then all the words again."""
    lines = lines_of(result, characters=200, seconds=30)
    segments = [{**_entry(s, "text"), "words": [_entry(w, "word") for w in s.words]} for s in lines]
    words = [_entry(word, "word") for word in result.words]
    return json.dump({"segments": segments, "word_segments": words, "language": result.language})


def _entry(item: Segment | Word, key: str) -> Entry:
    entry = {key: item.text, "start": round(float(item.start), 3), "end": round(float(item.end), 3)}
    if isinstance(item, Word) and item.confidence is not None:
        entry["score"] = round(item.confidence, 3)
    return {**entry, "speaker": item.speaker} if item.speaker else entry
