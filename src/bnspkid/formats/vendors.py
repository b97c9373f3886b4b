"""The JSON of speech recognition services, each rewritten as segments and words in seconds."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.formats.plain import lasting, shown
from bnspkid.formats.whisper import Entry, entries, text_in

_SPECIAL_TOKEN = re.compile(r"\[_\w+\]|<\|.*\|>")
_OPENING = '¿¡“(«"'
_ASSEMBLED = ("words", "utterances", "sentences", "paragraphs")  # by AssemblyAI's endpoints


def in_common_layout(content: Any) -> Any:
    """Rewrite a vendor's document. Any other is returned as it is."""
    if not isinstance(content, dict):
        return content
    for vendor, (recognises, rewrite) in _VENDORS.items():
        try:
            if recognises(content):
                return rewrite(content)
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError) as error:
            lack = f": it lacks {shown(error.args[0])}" if isinstance(error, KeyError) else ""
            raise InputError(
                f"is not laid out as {vendor} writes it{lack}; download it again"
            ) from error
    return content


def on_channel(channel: object, speaker: object) -> str:
    """Label one of Deepgram's speakers, who are numbered from 0 on each channel."""
    if isinstance(speaker, str):  # a name has been put in
        return speaker
    return f"channel {channel}" if speaker is None else f"channel {channel} speaker#{speaker}"


def _attached(items: Iterable[tuple[str, Entry]]) -> list[Entry]:
    """Join each punctuation mark to the "previous" or the "next" word, or to "both"."""
    words: list[Entry] = []
    opening, glued = "", False
    for side, item in items:
        if side == "next" or (side and not words):
            opening += item["word"]
        elif side or glued:
            words[-1]["word"] += item["word"]
            words[-1]["end"] = words[-1].get("end") if side else item.get("end")
        else:
            words.append({**item, "word": opening + item["word"]})
            opening = ""
        glued = side == "both" and bool(words)
    return words


def _thousandths(entry: Entry) -> Entry:
    times = {key: entry[key] / 1000 for key in ("start", "end") if entry.get(key) is not None}
    return {**entry, **times, "words": [_thousandths(word) for word in entries(entry, "words")]}


def _is_assemblyai(top: Entry) -> bool:
    own = {"audio_url", "acoustic_model", "speech_model", "speaker_labels", "audio_duration"}
    times = (entry.get("start") for key in _ASSEMBLED for entry in entries(top, key))
    return bool(own & top.keys() and _ASSEMBLED & top.keys()) and not any(
        isinstance(time, str) or (time or 0) % 1 for time in times
    )


def _assemblyai(top: Entry) -> Entry:
    if top.get("status") in ("queued", "processing", "error"):
        raise InputError(f"holds no transcript, as its status is {shown(top['status'])}")
    lines = (entries(top, key) for key in _ASSEMBLED[1:])
    return {
        "language": top.get("language_code"),
        "text": top.get("text"),
        "segments": [_thousandths(entry) for entry in next(filter(None, lines), [])],
        "words": [_thousandths(entry) for entry in entries(top, "words")],
    }


def _deepgram(top: Entry) -> Entry:
    channels = top["results"]["channels"]
    words = []
    for number, channel in enumerate(channels):
        for word in entries(channel["alternatives"][0], "words") if channel["alternatives"] else ():
            apart = {"speaker": on_channel(number, word.get("speaker"))} if channels[1:] else {}
            words.append(word | apart)
    first = channels[0] if channels else {}
    text = next((best.get("transcript") for best in entries(first, "alternatives")), "")
    return {"language": first.get("detected_language"), "words": words, "text": text}


def _amazon(top: Entry) -> Entry:
    results = top["results"]
    labels = results.get("speaker_labels") or []
    parts = labels if isinstance(labels, list) else [labels]
    spans = [span for part in parts for span in part.get("segments", [part])]
    speakers = {
        item["start_time"]: item.get("speaker_label") or span.get("speaker_label")
        for span in spans
        for item in entries(span, "items")
    }

    def item(entry: Entry, channel: str | None) -> tuple[str, Entry]:
        best = entry["alternatives"][0]
        speaker = entry.get("speaker_label") or speakers.get(entry.get("start_time")) or channel
        word = {"word": best["content"], "speaker": speaker, "confidence": best.get("confidence")}
        times = {"start": entry.get("start_time"), "end": entry.get("end_time")}
        side = "next" if best["content"] in ("¿", "¡") else "previous"
        return side if entry.get("type") == "punctuation" else "", word | times

    channels = entries(results.get("channel_labels") or {}, "channels") or [results]
    return {
        "language": results.get("language_code"),
        "text": " ".join(map(text_in, entries(results, "transcripts"))),
        "words": [
            word
            for channel in channels
            for word in _attached(
                item(e, channel.get("channel_label")) for e in entries(channel, "items")
            )
        ],
    }


def _call_analytics(top: Entry) -> Entry:
    def timed(entry: Entry) -> Entry:
        times = (entry.get(f"{edge}OffsetMillis") for edge in ("Begin", "End"))
        return _thousandths(dict(zip(("start", "end"), times, strict=True)))

    def words(turn: Entry) -> list[Entry]:
        return _attached(
            (
                "previous" if item.get("Type") == "punctuation" else "",
                {**timed(item), "word": item["Content"], "confidence": item.get("Confidence")},
            )
            for item in entries(turn, "Items")
        )

    segments = [
        {**timed(t), "text": t["Content"], "speaker": t.get("ParticipantRole"), "words": words(t)}
        for t in entries(top, "Transcript")
    ]
    return {"language": top.get("LanguageCode"), "segments": segments}


def _is_speechmatics(top: Entry) -> bool:
    results = top.get("results")
    return isinstance(results, list) and (
        "start_time" in results[0] if results else "metadata" in top
    )


def _speechmatics(top: Entry) -> Entry:
    def items(results: list[Entry]) -> Iterator[tuple[str, Entry]]:
        for entry in results:
            for best in entries(entry, "alternatives")[:1]:
                speaker = best.get("speaker")
                side = entry.get("attaches_to", "previous").replace("none", "previous")
                yield (
                    side if entry.get("type") == "punctuation" else "",
                    {
                        "word": best["content"],
                        "start": entry["start_time"],
                        "end": entry["end_time"],
                        "speaker": entry.get("channel") if speaker in (None, "UU") else speaker,
                        "confidence": best.get("confidence"),
                    },
                )

    results = entries(top, "results")
    language = top.get("metadata", {}).get("transcription_config", {}).get("language")
    spoken = (best.get("language") for r in results[:1] for best in entries(r, "alternatives"))
    channels = dict.fromkeys(entry.get("channel") for entry in results)
    own = ([entry for entry in results if entry.get("channel") == name] for name in channels)
    words = [word for part in own for word in _attached(items(part))]
    return {"language": next(spoken, None) or language, "words": words}


def _speechmatics_1(top: Entry) -> Entry:
    def timed(entry: Entry) -> Entry:
        return dict(zip(("start", "end"), lasting(entry["time"], entry["duration"]), strict=True))

    items = (
        (
            "" if any(map(str.isalnum, entry["name"])) else "previous",
            {**timed(entry), "word": entry["name"], "confidence": entry.get("confidence")},
        )
        for entry in entries(top, "words")
    )
    turns = [{**timed(entry), "speaker": entry["name"]} for entry in entries(top, "speakers")]
    return {"language": top["job"].get("lang"), "segments": turns, "words": _attached(items)}


def _rev(top: Entry) -> Entry:
    """Read Rev AI's layout, and that of Rev's human transcripts, whose times are clocks."""

    def items(monologue: Entry) -> Iterator[tuple[str, Entry]]:
        spaced, said = True, False
        for element in entries(monologue, "elements"):
            value = element.get("value") or ""
            start = element.get("ts", element.get("timestamp"))
            end = element.get("end_ts", element.get("end_timestamp"))
            word = {"word": value.strip(), "start": start, "end": end}
            if element.get("type") in ("unknown", "tag") or re.fullmatch("<.*>", value):
                continue
            if any(map(str.isalnum, value)) or value == "&":
                said = True
                yield "", {**word, "confidence": element.get("confidence")}
            elif value.strip() and (said or value.strip() in _OPENING):
                yield "next" if spaced and value.strip() in _OPENING else "previous", word
            spaced = value[-1:].isspace()

    segments = []
    for monologue in entries(top, "monologues"):
        name = monologue.get("speaker_name") or (monologue.get("speaker_info") or {}).get(
            "display_name"
        )
        speaker = name or monologue.get("speaker")
        segments += [word | {"speaker": speaker} for word in _attached(items(monologue))]
    ended = all(segment["end"] is not None for segment in segments)  # people time only some starts
    return {"words" if ended else "segments": segments}


def _is_elevenlabs(top: Entry) -> bool:
    channels = top.get("transcripts")
    if isinstance(channels, list) and channels:
        return "words" in channels[0]
    lists = [top.get("words"), *(s.get("words") for s in entries(top, "segments")[:1])]
    return any(isinstance(w, list) and w and "type" in w[0] for w in lists) or (
        isinstance(top.get("segments"), list) and "language_code" in top
    )


def _elevenlabs(top: Entry) -> Entry:
    def spoken(parent: Entry) -> list[Entry]:
        return [
            word | ({"confidence": math.exp(word["logprob"])} if word.get("logprob") else {})
            for word in entries(parent, "words")
            if word.get("type") not in ("spacing", "audio_event")
        ]

    def segment(entry: Entry) -> Entry:
        speaker = entry.get("speaker")
        if isinstance(speaker, dict):
            speaker = speaker.get("name") or speaker.get("id")
        return {**entry, "speaker": speaker, "words": spoken(entry)}

    channels = entries(top, "transcripts") or [top]
    return {
        "language": channels[0].get("language_code"),
        "segments": [segment(entry) for entry in entries(top, "segments")],
        "words": [word for channel in channels for word in spoken(channel)],
    }


def _glued(pieces: list[Entry], key: str = "text") -> list[Entry]:
    """Join Whisper's tokens into words: only the first of each starts with a space."""
    whole: list[Entry] = []
    for piece in pieces:
        if whole and piece[key][:1].strip():
            whole[-1] = whole[-1] | {key: whole[-1][key] + piece[key], "end": piece.get("end")}
        else:
            whole.append(piece)
    return whole


def _is_whisper_server(top: Entry) -> bool:
    return any("t_dtw" in w for s in entries(top, "segments")[:3] for w in entries(s, "words"))


def _whisper_server(top: Entry) -> Entry:
    """whisper.cpp's server answers as OpenAI's does, but its `words` are tokens."""
    segments = [s | {"words": _glued(entries(s, "words"), "word")} for s in top["segments"]]
    return top | {"segments": segments}


def _is_pyannote(top: Entry) -> bool:
    return "wordLevelTranscription" in top or {"jobId", "output"} <= top.keys()


def _pyannote(top: Entry) -> Entry:
    output = top.get("output", top)
    spoken = output.get("turnLevelTranscription") or output.get("diarization")
    return {"segments": spoken, "words": output.get("wordLevelTranscription")}


def _whisper_cpp(top: Entry) -> Entry:
    def timed(entry: Entry) -> Entry:
        offsets = entry["offsets"]
        return {"start": offsets["from"] / 1000, "end": offsets["to"] / 1000}

    def segment(entry: Entry) -> Entry:
        tokens = [t for t in entries(entry, "tokens") if not _SPECIAL_TOKEN.match(t["text"])]
        words = []
        if all("offsets" in token for token in tokens):
            words = _glued([{**timed(t), "text": t["text"], "score": t.get("p")} for t in tokens])
        texts = entry["text"].split()  # a token may end inside a character, and the text does not
        whole = [w | {"text": t} for w, t in zip(words, texts, strict=False)]
        turn = " [SPEAKER_TURN]" if entry.get("speaker_turn_next") else ""
        return {
            **timed(entry),
            "text": entry["text"] + turn,
            "speaker": entry.get("speaker"),
            "words": whole if len(words) == len(texts) else [],
        }

    segments = [segment(entry) for entry in entries(top, "transcription")]
    spaced = sum(s["text"].startswith(" ") for s in segments) > len(segments) / 3
    if spaced and all(len(s["text"].split()) < 2 for s in segments):  # made with --max-len 1
        segments = _glued([s | {"words": []} for s in segments])
    return {"language": top.get("result", {}).get("language"), "segments": segments}


def _podcast(top: Entry) -> Entry:
    """Carry a speaker forward, since many files give one only at each change."""
    segments, speaker = [], None
    for entry in entries(top, "segments"):
        speaker = entry.get("speaker") or speaker
        segments.append({**entry, "speaker": speaker})
    return {"segments": segments}


def _results_have(top: Entry, *keys: str) -> bool:
    return isinstance(top.get("results"), dict) and any(key in top["results"] for key in keys)


_VENDORS: dict[str, tuple[Any, Any]] = {
    "whisper.cpp": (lambda top: isinstance(top.get("transcription"), list), _whisper_cpp),
    "whisper.cpp's server": (_is_whisper_server, _whisper_server),
    "pyannoteAI": (_is_pyannote, _pyannote),
    "Deepgram": (lambda top: _results_have(top, "channels"), _deepgram),
    "Amazon Transcribe": (lambda top: _results_have(top, "items", "transcripts"), _amazon),
    "Amazon's Call Analytics": (lambda top: "Transcript" in top, _call_analytics),
    "Speechmatics": (_is_speechmatics, _speechmatics),
    "Speechmatics' first version": (lambda top: {"job", "words"} <= top.keys(), _speechmatics_1),
    "Rev": (lambda top: "monologues" in top, _rev),
    "AssemblyAI": (_is_assemblyai, _assemblyai),
    "ElevenLabs": (_is_elevenlabs, _elevenlabs),
    "Podcasting 2.0": (lambda top: any("body" in s for s in entries(top, "segments")), _podcast),
}
