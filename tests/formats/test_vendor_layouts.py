"""A short exchange in the JSON that each vendor documents."""

import json
from itertools import groupby

import numpy as np
import pytest
from exchange import SAID, check, read, runs

from bnspkid.core.timeline import Turn
from bnspkid.formats.dialects import from_value


def words(a, b):
    """Yield each word's text, its final mark, its start, its end and its speaker."""
    for turn, (speaker, text) in enumerate(zip((a, b, a), SAID, strict=True)):
        for at, word in enumerate(text.split()):
            bare = word.rstrip(",.?")
            yield bare, word[len(bare) :], 4 * turn + at, 4 * turn + at + 0.5, speaker


def turns(a, b):
    return [(who, list(own)) for who, own in groupby(words(a, b), lambda word: word[4])]


def speechmatics(**who):
    for text, mark, start, end, speaker in words(*who.get("speakers", ("UU", "UU"))):
        best = {"content": text, "confidence": 0.9, "language": "en", "speaker": speaker}
        yield {"type": "word", "start_time": start, "end_time": end, "alternatives": [best]}
        if mark:
            times = {"start_time": end, "end_time": end, "attaches_to": "previous"}
            yield {"type": "punctuation", **times, "alternatives": [best | {"content": mark}]}


def amazon(own):
    for text, mark, start, end, _ in own:
        times = {"start_time": str(start), "end_time": str(end)}
        yield {"type": "pronunciation", **times, "alternatives": [{"content": text}]}
        if mark:
            yield {"type": "punctuation", "alternatives": [{"content": mark}]}


def rev(own, clocks=False):
    for text, mark, start, end, _ in own:
        times = {"ts": start, "end_ts": end}
        if clocks:
            times = {"timestamp": f"00:00:{start:02},000", "end_timestamp": f"00:00:{start:02},500"}
        yield {"type": "text", "value": text, **times}
        yield from ({"type": "punct", "value": value} for value in (mark, " ") if value)
    yield {"type": "unknown", "value": "<inaudible>"}


def cpp_tokens(own):
    yield {"text": "[_BEG_]", "offsets": {"from": 0, "to": 0}, "p": 1}
    for text, mark, start, end, _ in own:
        for piece in filter(None, (f" {text[:2]}", text[2:], mark)):
            yield {"text": piece, "offsets": {"from": start * 1000, "to": end * 1000}, "p": 0.5}


def served(own):
    return [
        {"word": token["text"], "start": start / 1000, "end": end / 1000, "t_dtw": -1}
        for token in list(cpp_tokens(own))[1:]
        for start, end in [token["offsets"].values()]
    ]


def flat(a, b, key="speaker", **more):
    return [
        {"text": text + mark, "start": start, "end": end, key: who, **more}
        for text, mark, start, end, who in words(a, b)
    ]


def text_of(own):
    return " ".join(text + mark for text, mark, *_ in own)


EVENT = {"text": "(laughter)", "type": "audio_event", "start": 3, "end": 3.5, "speaker_id": "x"}
DOCUMENTS = {
    "Speechmatics": (
        ("S1", "S2"),
        {"format": "2.9", "metadata": {}, "results": list(speechmatics(speakers=("S1", "S2")))},
    ),
    "Amazon by channel": (
        ("ch_0", "ch_1"),
        {
            "results": {
                "transcripts": [{"transcript": "..."}],
                "channel_labels": {
                    "channels": [
                        {
                            "channel_label": name,
                            "items": list(amazon(w for w in words("ch_0", "ch_1") if w[4] == name)),
                        }
                        for name in ("ch_0", "ch_1")
                    ]
                },
            }
        },
    ),
    "Amazon's Call Analytics": (
        ("AGENT", "CUSTOMER"),
        {
            "Transcript": [
                {
                    "ParticipantRole": who,
                    "Content": text_of(own),
                    "BeginOffsetMillis": own[0][2] * 1000,
                    "EndOffsetMillis": own[-1][3] * 1000,
                }
                for who, own in turns("AGENT", "CUSTOMER")
            ]
        },
    ),
    "Deepgram by channel": (
        ("channel 0 speaker#0", "channel 1 speaker#0"),
        {
            "results": {
                "channels": [
                    {
                        "alternatives": [
                            {"words": [w for w in flat(0, 1, "c", speaker=0) if w["c"] == c]}
                        ]
                    }
                    for c in (0, 1)
                ]
            }
        },
    ),
    "Rev AI": (
        ("0", "1"),
        {"monologues": [{"speaker": who, "elements": list(rev(own))} for who, own in turns(0, 1)]},
    ),
    "Rev": (
        ("Speaker 1", "Speaker 2"),
        {
            "speakers": [{"id": 1, "name": "Speaker 1"}, {"id": 2, "name": "Speaker 2"}],
            "monologues": [
                {"speaker": n, "speaker_name": f"Speaker {n}", "elements": list(rev(own, True))}
                for n, own in turns(1, 2)
            ],
        },
    ),
    "ElevenLabs": (
        ("speaker_0", "speaker_1"),
        {"words": [*flat("speaker_0", "speaker_1", "speaker_id", type="word", logprob=-1), EVENT]},
    ),
    "ElevenLabs' export": (
        ("Speaker 0", "Speaker 1"),
        {
            "language_code": "eng",
            "segments": [
                {
                    "text": text_of(own),
                    "start_time": own[0][2],
                    "end_time": own[-1][3],
                    "speaker": {"id": f"speaker_{n}", "name": f"Speaker {n}"},
                    "words": [
                        {"text": t + m, "start_time": s, "end_time": e} for t, m, s, e, _ in own
                    ],
                }
                for n, own in turns(0, 1)
            ],
        },
    ),
    "AssemblyAI's utterances alone": (
        ("A", "B"),
        [
            {
                "speaker": who,
                "text": text_of(own),
                "start": own[0][2] * 1000,
                "end": own[-1][3] * 1000,
            }
            for who, own in turns("A", "B")
        ],
    ),
    "whisper.cpp in full": (
        ("0", "1"),
        {
            "transcription": [
                {
                    "offsets": {"from": own[0][2] * 1000, "to": own[-1][3] * 1000},
                    "text": f" {text_of(own)}",
                    "tokens": list(cpp_tokens(own)),
                    "speaker": who,
                }
                for who, own in turns("0", "1")
            ]
            + [{"offsets": {"from": 12000, "to": 15000}, "text": " [BLANK_AUDIO]", "speaker": "?"}]
        },
    ),
    "whisper.cpp's server": (
        ("0", "1"),
        {
            "segments": [
                {"start": own[0][2], "end": own[-1][3], "speaker": who, "words": served(own)}
                for who, own in turns("0", "1")
            ]
        },
    ),
    "pyannoteAI": (
        ("A", "B"),
        {
            "jobId": "1",
            "output": {
                "diarization": [
                    {"start": own[0][2], "end": own[-1][3], "speaker": who}
                    for who, own in turns("A", "B")
                ],
                "wordLevelTranscription": flat("A", "B"),
            },
        },
    ),
    "AssemblyAI's paragraphs": (
        ("A", "B"),
        {
            "audio_duration": 11,
            "paragraphs": [
                {"start": own[0][2] * 1000, "end": own[-1][3] * 1000, "speaker": who}
                | {"text": text_of(own)}
                for who, own in turns("A", "B")
            ],
        },
    ),
    "Podcasting 2.0 without ends": (
        ("Ann", "Bo"),
        {
            "version": "1.0.0",
            "segments": [
                {"startTime": start, "body": text + mark} | ({} if start % 4 else {"speaker": who})
                for text, mark, start, _, who in words("Ann", "Bo")
            ],
        },
    ),
}


@pytest.mark.parametrize("vendor", DOCUMENTS)
def test_json(vendor):
    labels, document = DOCUMENTS[vendor]
    check("a.json", json.dumps(document), labels, 4)
    assert from_value(document, "a") == [read("a.json", json.dumps(document))]


def test_words_that_a_vendor_gave_to_nobody_have_no_speaker():
    show = read("a.json", json.dumps({"results": list(speechmatics())}))
    assert (runs(show), show.turns, show.language) == ([(None, " ".join(SAID))], (), "en")
    csv = 'start,end,speaker,text\n0,900,0," a \\"b\\", c"\n900,1900,?," d"\n'
    csv += '1900,2900,1," [BLANK_AUDIO]"'
    assert runs(read("a.csv", csv)) == [("0", 'a "b", c'), (None, "d")]


def test_a_client_s_own_values_are_taken():
    class Response:
        def to_dict(self):
            word = {"word": "Hi", "start": np.float32(1), "end": np.float64(2), "score": 0.5}
            return {"segments": [{"start": 1, "end": 2, "speaker": "A", "words": [word]}]}

    (show,) = from_value(Response(), "a")
    assert (show.turns, show.words[0].confidence) == ((Turn(1, 2, "A"),), 0.5)


def test_rev_s_tags_leave_no_stray_marks_and_its_sentences_take_time():
    def said(speaker, start, *values):
        first, *rest = ({"type": "text", "value": value} for value in values)
        return {"speaker": speaker, "elements": [first | {"timestamp": start}, *rest]}

    first, second = said(1, "0:01", "Hello to you"), said(2, "0:05", "<laugh>", ".", "A", "&", "B")
    (show,) = from_value({"monologues": [first, second]}, "a")
    assert runs(show) == [("1", "Hello to you"), ("2", "A & B")]
    assert show.words[0].start == 1 < show.words[1].start < show.words[2].start


def test_a_line_may_give_its_duration():
    (show,) = from_value([{"text": "Hi", "start": 1, "duration": 2.5, "speaker": "A"}], "a")
    assert show.turns == (Turn(1, 3.5, "A"),)
