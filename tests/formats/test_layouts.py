"""A short exchange in each layout that vendors document and people type."""

import io
import json
import struct
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from docx import Document

from bnspkid.core.errors import InputError
from bnspkid.core.timeline import Turn
from bnspkid.formats import table
from bnspkid.formats.dialects import from_value
from bnspkid.formats.labels import name_in
from bnspkid.formats.renaming import with_names

SAID = ["Hello there, Bo.", "Thank you, Ann.", "Any news?"]


def read(name, content):
    content = content if isinstance(content, bytes) else content.encode()
    (show,) = table.parse(content, Path(name))
    return show


def runs(show):
    groups = groupby(show.words, lambda word: word.speaker)
    return [(speaker, " ".join(word.text for word in words)) for speaker, words in groups]


def check(name, content, labels, second=None, named=("Ann Lee", "Bo Ray")):
    """The exchange is read, and read again with names put in."""
    content = content if isinstance(content, bytes) else content.encode()
    show = read(name, content)
    assert runs(show) == list(zip([*labels, labels[0]], SAID, strict=True))
    if second is not None:
        assert show.words[3].start == pytest.approx(second, abs=0.02)
    if named:
        names = {show.uri: dict(zip(labels, named, strict=True))}
        back = read(name, with_names(content, Path(name), names))
        assert runs(back) == list(zip([*named, named[0]], SAID, strict=True))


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


def laid_out(pattern, labels=("Jo King", "Speaker 2"), head="", foot=""):
    turns = zip([*labels, labels[0]], SAID, (0, 4, 8), strict=True)
    body = (pattern.format(who=who, text=text, s=s, e=s + 3) for who, text, s in turns)
    return head + "".join(body) + foot


OTTER = "Call\nMon, 5/4 10:30AM • 0:11\nSUMMARY KEYWORDS\nnews\nSPEAKERS\nJo King, Speaker 2\n\n"
TEAMS = (
    "Weekly-20240504-Meeting Recording\nMay 4, 2024, 3:00PM\n11s\nJo King started transcription\n"
)
PROSE = {
    "Otter": laid_out(
        "{who}  0:0{s}  \n{text}\n\n", head=OTTER, foot="Transcribed by https://otter.ai"
    ),
    "Teams": laid_out("\n{who}   0:0{s}\n{text}\n", head=TEAMS),
    "older Teams": laid_out("0:0:{s}.0 --> 0:0:{e}.0\n{who}\n{text}\n"),
    "Rev": laid_out("{who} (00:0{s}):\n{text}\n\n"),
    "Rev's blog": laid_out("{who}: (00:0{s})\n{text}\n\n"),
    "Rev AI": laid_out("{who}    00:00:0{s}    {text}  \n"),
    "ElevenLabs": laid_out("00:00:0{s},000 --> 00:00:{e:02},000 [{who}]\n{text}\n\n"),
    "Zoom": laid_out("[{who}] 00:00:0{s}\n{text}\n\n"),
    "Descript": laid_out("[00:00:0{s}] **{who}:** {text}\n\n", head="# Our call\n\n"),
    "time after the name": laid_out("{who} [00:00:0{s}]: {text}\n"),
    "time, then name": laid_out("00:00:0{s} {who}: {text}\n"),
    "Word's transcription": laid_out(
        "00:00:0{s} {who}\n{text}\n", head="Audio file\na.mp3\nTranscript\n"
    ),
    "name above the time": laid_out("{who}\n0:0{s}\n{text}\n\n"),
    "Whisper's console": laid_out("[00:0{s}.000 --> 00:{e:02}.000]  {who}: {text}\n"),
    "seconds": laid_out("[{s}.00s -> {e}.00s] {who}: {text}\n"),
    "ours": laid_out("[0:00:0{s}] {who}\n{text}\n\n", head="a\n=\n\n"),
    "Audacity": laid_out("{s}.000000\t{e}.000000\t{who}: {text}\n\\\t100.0\t200.0\n"),
    "SRT by another name": laid_out("1\n00:00:0{s},000 --> 00:00:{e:02},000\n{who}: {text}\n\n"),
    "Podcasting 2.0": laid_out("<cite>{who}:</cite>\n<time>0:0{s}</time>\n<p>{text}</p>\n"),
    "a table": laid_out("{who}\t{s}\t{text}\n", head="Speaker\tStart\tText\n"),
}


@pytest.mark.parametrize("layout", PROSE)
@pytest.mark.parametrize("name", ["a.txt", "-"])
def test_text_with_times(layout, name):
    check(name, PROSE[layout], ("Jo King", "Speaker 2"), 4)


@pytest.mark.parametrize(
    ("pattern", "labels"),
    [
        ("{who}: {text}\n", ("Q", "A")),
        ("{who}:\n{text}\n\n", ("Interviewer", "Dr. O'Neill")),
        ("{who}: {text}\n\n", ("JO KING, HOST", "AL DEE, HOST")),
        ("{who}\n{text}\n\n", ("Speaker 1", "Speaker 2")),
        ("{who}\n{text}\n\n", ("Jo King", "Al Dee")),
        ("SPEAKER: {who}\n{text}\n", ("S1", "S2")),
        ("({who}) {text}\n", ("speaker 0", "speaker 1")),
        ("{who} : {text} (rires)\n", ("Zoé", "Luc d'Arc")),
        ("{who}:\t{text}\n", ("jo", "al dee")),
    ],
)
@pytest.mark.parametrize("head", ["", "Our call\nDate: 4 May 2024\nParticipants: two\n\n"])
def test_text_without_times(pattern, labels, head):
    check("a.txt", laid_out(pattern, labels, head), labels)


def test_wrapped_text_and_text_with_no_speakers():
    text = "Ann: I have\nsaid this: no more.\nNote: none.\n\nAt 10:30\nBo: Fine.\nAnn: Good."
    said = "I have said this: no more. Note: none. At 10:30"
    assert runs(read("a.txt", text)) == [("Ann", said), ("Bo", "Fine."), ("Ann", "Good.")]
    assert runs(read("a.txt", "Good evening\nHere is the news")) == [
        (None, "Good evening Here is the news")
    ]


def test_a_broadcaster_s_transcript():
    first, guest = "JO KING, HOST", "SEN. AL DEE (R), CHAIR OF THE SENATE COMMITTEE ON THE BUDGET"
    text = (
        f"(BEGIN VIDEO CLIP)\n{first}: {SAID[0]}\n{guest} (voice-over): {SAID[1]}\nKING: {SAID[2]}"
    )
    check("a.txt", text, (first, guest))
    check("a.srt", cued(*text.replace(" ", "\xa0").split("\n")), (first, guest))


@pytest.mark.parametrize("row", ["1,5\t2,5\tAl", '"1.5";"2.5";"Al"', "1.500000,2.500000,Al"])
def test_audacity_s_labels_from_a_spreadsheet(row):
    assert read("a.txt", f"Labels\n{row}\n").turns == (Turn(1.5, 2.5, "Al"),)


@pytest.mark.parametrize("in_table", [False, True])
def test_word_documents_keep_their_styles(in_table):
    document, saved = Document(), io.BytesIO()
    document.add_heading("Our call")
    for who, text in zip("121", SAID, strict=True):
        cells = document.add_table(1, 2).rows[0].cells if in_table else None
        paragraph = cells[0].paragraphs[0] if in_table else document.add_paragraph()
        paragraph.add_run("Spea").bold = True
        paragraph.add_run(f"ker {who}: ")
        (cells[1].paragraphs[0] if in_table else paragraph).add_run(text)
    document.save(saved)
    check("a.docx", saved.getvalue(), ("Speaker 1", "Speaker 2"))
    named = Document(io.BytesIO(with_names(saved.getvalue(), Path("-"), {"": {"Speaker 1": "Al"}})))
    first = (named.tables[0].cell(0, 0) if in_table else named).paragraphs[not in_table].runs[0]
    assert (first.text, first.bold) == ("Al", True)


TT = '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:m="http://www.w3.org/ns/ttml#metadata" {}>'
AGENTS = "".join(f'<m:agent xml:id="{n[0]}"><m:name>{n}</m:name></m:agent>' for n in ("Jo", "Al"))


@pytest.mark.parametrize(
    ("pattern", "rates", "head"),
    [
        ('<p begin="{s}0t" end="{e}0t">{who}:<br/><span>{text}</span></p>', 'tickRate="10"', ""),
        ('<p begin="00:00:0{s}:00" dur="50f">[{who}] {text}</p>', 'frameRate="25"', ""),
        ('<div begin="{s}s"><p begin="0ms" m:agent="{who[0]}">{text}</p></div>', "", AGENTS),
    ],
)
def test_timed_text(pattern, rates, head):
    head = f"{TT.format(rates)}<head><metadata>{head}</metadata></head><body>"
    check("a.xml", laid_out(pattern, ("Jo", "Al"), head, "</body></tt>"), ("Jo", "Al"), 4)


def test_ebu_stl_counts_from_the_start_of_the_programme():
    header = b"850STL25.0110009".ljust(238) + b"0000300003001402311000000010000000"
    blocks = [
        struct.pack("<BH13B", 0, n, 255, 0, 10, 0, 4 * n, 0, 10, 0, 4 * n + 3, 0, 20, 2, 0)
        + f"{who}:\x8a{text}".encode("latin_1").ljust(112, b"\x8f")
        for n, (who, text) in enumerate(zip(("JO", "AL", "JO"), SAID, strict=True))
    ]
    content = header.ljust(1024) + b"".join(blocks)
    check("a.stl", content, ("JO", "AL"), 4, named=None)
    with pytest.raises(InputError, match="no room for names"):
        with_names(content, Path("a.stl"), {})


def test_scenarist_roll_up_counts_each_line_once():
    def coded(text):
        odd = bytes(c | (0 if c.bit_count() % 2 else 128) for c in text.encode().ljust(32, b"\0"))
        return odd.hex(" ", 2)

    lines = zip((0, 4, 8), (">> JO:", ">> AL:", ">> JO:"), SAID, strict=True)
    body = (f"00:00:0{s};00\t9426 94ad 9470 {coded(f'{who} {text}')}\n\n" for s, who, text in lines)
    check("a.scc", f"Scenarist_SCC V1.0\n\n{''.join(body)}", ("JO", "AL"), named=None)


def test_elan_s_participants_and_dependent_tiers():
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(12))

    def tiers(who, places):
        def annotations(tag, attributes, texts):
            return "".join(
                f"<ANNOTATION><{tag} {attributes.format(n=n, s=4 * n, e=4 * n + 3)}>"
                f"<ANNOTATION_VALUE>{texts[n]}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
                for n in places
            )

        timed = 'ANNOTATION_ID="a{n}" TIME_SLOT_REF1="t{s}" TIME_SLOT_REF2="t{e}"'
        yield f'<TIER TIER_ID="ref@{who[0]}" PARTICIPANT="{who}">'
        yield annotations("ALIGNABLE_ANNOTATION", timed, "123") + "</TIER>"
        for kind, texts in (("ft", ["Une bien longue traduction libre"] * 3), ("tx", SAID)):
            yield f'<TIER TIER_ID="{kind}@{who[0]}" PARENT_REF="ref@{who[0]}">'
            yield annotations("REF_ANNOTATION", 'ANNOTATION_REF="a{n}"', texts) + "</TIER>"

    body = "".join([*tiers("Jo", (0, 2)), *tiers("Al", (1,))])
    text = f"<ANNOTATION_DOCUMENT><TIME_ORDER>{slots}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"
    check("a.eaf", text, ("Jo", "Al"), 4)


def cued(*texts, step=2):
    times = [f"00:{step * n // 60:02}:{step * n % 60:02}.000" for n in range(len(texts) + 1)]
    return "".join(f"{times[n]} --> {times[n + 1]}\n{text}\n\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["ANN: a", "- b\n- c", "ANN: d"], [("ANN", "a"), ("?", "b"), ("?", "c"), ("ANN", "d")]),
        (["- a\n- b", "-5 degrees"], [(None, "a b -5 degrees")]),
        (["MAN: a", "ANN: b", "MAN: c"], [("MAN", "a"), ("ANN", "b"), ("MAN#2", "c")]),
        ([">> Ann: a >> b", ">>> c"], [("Ann", "a"), ("?", "b"), ("?", "c")]),
        ([">> HERE IS THE THING: NO", "YES"], [("?", "HERE IS THE THING: NO YES")]),
        (["<i>ANN (on phone):</i> a", "{\\an8}BO [sighs]: b"], [("ANN", "a"), ("BO", "b")]),
        (["♪ la ♪ [door\nslams]", "the UN (a body) *laughs*"], [(None, "la the UN (a body)")]),
        (["No.", "No.", "No.", "Yes."], [(None, "No. No. No. Yes.")]),
        (
            ["Good", "Good eve", "Good evening,\nall", "all\nof you"],
            [(None, "Good evening, all of you")],
        ),
    ],
)
def test_captions_as_they_are_broadcast(texts, expected):
    found = runs(read("a.srt", cued(*texts)))
    assert [("?" if "unknown" in str(who) else who, said) for who, said in found] == expected


def test_each_man_gets_his_own_name_and_repeated_lines_get_theirs():
    texts = ["MAN: a", "MAN: a\n<i>ANN</i>: b", "<i>ANN</i>: b\nMAN: c", "MAN: c\nd"]
    names = {"a": {"MAN#2": "Bo", "ANN": "Ann Lee"}}
    expected = ["MAN: a", "MAN: a\n<i>Ann Lee</i>: b", "<i>Ann Lee</i>: b\nBo: c", "Bo: c\nd"]
    assert with_names(cued(*texts).encode(), Path("a.srt"), names).decode() == cued(*expected)


def test_smaller_misreads(tmp_path):
    assert runs(read("a.vtt", cued("<v Ann>a</v> b"))) == [("Ann", "a"), (None, "b")]
    assert read("a.vtt", "00:03:59.000 --> 00:03:60.000\na").words[0].end == 240
    assert read("a.rttm", "SPEAKER a 1 1* 2* <NA> <NA> x <NA>").turns == (Turn(1, 3, "x"),)
    stm = read("a.stm", "a 1 x 0 1 <o> IGNORE_TIME_SEGMENT_IN_SCORING\na 1 y 1 2 b")
    assert stm.turns == (Turn(1, 2, "y"),)
    table.write(
        [read("a.csv", "start,end,speaker,text\n0.5,1,Ann,item [ 1")], tmp_path / "a.TextGrid"
    )
    grid = read("a.TextGrid", (tmp_path / "a.TextGrid").read_text().replace("0.5 ", "6.25e-05 "))
    assert (runs(grid), grid.turns[0].start) == ([("Ann", "item [ 1")], 6.25e-05)
    assert read("a.csv", "start_ms,end_ms,speaker\n500,900,x").turns == (Turn(0.5, 0.9, "x"),)


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Whitlock, Nora", "Nora Whitlock"),
        ("Le Pen, Marine", "Marine Le Pen"),
        ("Jane Doe, Senator", "Jane Doe"),
        ("Al Gore, Jr.", "Al Gore, Jr."),
        ("Owen Pardee (Guest)", "Owen Pardee"),
        ("Jean-Luc_Petit", "Jean-Luc Petit"),
        *((label, None) for label in ("Studio 2", "A", "F4", "ch_0", "MAN#2", "Reporter", "Host")),
    ],
)
def test_the_name_in_a_label(label, name):
    assert name_in(label) == name
