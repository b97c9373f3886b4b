"""Files as people and other tools type and save them."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bnspkid.core.errors import InputError
from bnspkid.core.result import Evidence, Result, Speaker
from bnspkid.core.timeline import Caption, Span, Turn, Word
from bnspkid.formats import table
from bnspkid.formats.captions import read_captions
from bnspkid.formats.document import from_document, to_document
from bnspkid.formats.plain import reading
from bnspkid.formats.uem import read_uem

VERSION_1 = Path(__file__).with_name("version-1.json")


@pytest.fixture
def save(tmp_path):
    def saved(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return saved


def said(result):
    return [(word.speaker, word.text) for word in result.words]


def test_version_1_stays_readable(tmp_path):
    name = "Zoé Lefèvre"
    expected = Result(
        "news",
        (Turn(0.5, 3, name), Turn(2.75, 4, "speaker#1")),
        (Word(0.5, 1.25, "Bonsoir,", name), Word(3.5, 4, "merci.")),
        (Speaker(name, 0.95, "voice", {name: 0.95}), Speaker("speaker#1", None, "no evidence")),
        (Evidence(name, name, 0.95, "voice", 0.5, "as enrolled"),),
        "fr",
        4.5,
        "news.flac",
        ("No captions were given.",),
        {"version": "0.1.0", "config": {"sources": ["voice"]}},
    )
    assert table.read(VERSION_1) == [expected]
    both = [expected, replace(expected, uri="other")]
    table.write(both, tmp_path / "both.json")
    assert table.read(tmp_path / "both.json") == both


def test_a_document_holds_only_json_values():
    turn = Turn(np.float32(0.5), np.float64(1), np.str_("a"))
    document = to_document(Result("x", (turn,), provenance={"model": Path("m")}))
    assert from_document(json.loads(json.dumps(document))).turns == (Turn(0.5, 1, "a"),)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "newer bnspkid"),
        ({"format": "", "version": None}, "not a version"),
        ({"words": [{"start": 0, "end": 1, "text": ""}]}, "blank"),
        ({"version": "one"}, "not a version"),
        ({"turns": [{"start": 0, "end": 1}]}, "turns.0.speaker"),
        ({"turns": [{"start": 2, "end": 1, "speaker": "a"}]}, "before the start"),
        ({"turns": [{"start": 0, "end": 1, "speaker": " "}]}, "blank"),
        ({"duration": float("nan")}, "duration"),
        ({"speakers": [{"label": "a", "confidence": 95}]}, "between 0 and 1"),
    ],
)
def test_a_bad_document_is_refused(save, change, message):
    document = {**json.loads(VERSION_1.read_bytes()), **change}
    with pytest.raises(InputError, match=message):
        table.read(save("a.json", json.dumps(document)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["Zoé", "Œuvré_D’Aÿ", "É"])
def test_encodings_and_line_ends(save, encoding, end, name):
    text = f";; comment{end}{end}SPEAKER a 1 0 1 <NA> <NA> {name} <NA> <NA>{end}"
    assert table.read(save("a.RTTM", text, encoding))[0].turns == (Turn(0, 1, name),)


@pytest.mark.parametrize(
    ("line", "uri", "speaker"),
    [
        ("SPEAKER NA 1 1.5 2 <NA> <NA> NA <NA> <NA>", "NA", "NA"),
        ("SPEAKER 001 1 1.5 2 <NA> <NA> 001 <NA>", "001", "001"),
        ("speaker\ta\t1\t1,5\t2,0\t<NA>\t<NA>\tJane Doe\t0.9\t<NA>", "a", "Jane Doe"),
        ("SPEAKER my show 2 1 1.5 2 <NA> <NA> Speaker 1 <NA> <NA>", "my show 2", "Speaker 1"),
        ("SPEAKER a 1 1.5 2 <NA> <NA> Zoe\u0301 <NA> <NA> ;; checked", "a", "Zoé"),
    ],
)
def test_rttm_lines(save, line, uri, speaker):
    assert table.read(save("x.rttm", line)) == [Result(uri, (Turn(1.5, 3.5, speaker),))]


def test_several_shows_are_apart_and_sorted(save):
    rows = ["a 1 5 1 speaker NA male X", "b 1 -0.04 1 speaker NA 0 Y", "a 1 0 1 speaker NA 1 Z z"]
    a, b = table.read(save("x.mdtm", "\n".join(rows)))
    assert (a.turns, b.turns) == ((Turn(0, 1, "Z z"), Turn(5, 6, "X")), (Turn(0, 0.96, "Y"),))
    assert read_uem(save("x.uem", "NA 1 5 6\nNA 1 0 1,5")) == {"NA": (Span(0, 1.5), Span(5, 6))}


@pytest.mark.parametrize(
    "text",
    [
        "start,end,speaker\n1234.5,1300,NA\n",
        'Export of May\n\nSpeaker;Start (s);END\n;;\nNA;"1 234,5";1300\nTotal;1234,5;1300\n',
        "sep=;\nDébut;Durée;Locuteur\n1.234,5;65,5;NA\n",
        'start,end,speaker,,\n# checked\n"1,234.50","1,300",NA,,\n',
        "start_time\tend_time\tname\n00:20:34.500\t21:40\t NA \n",
    ],
)
def test_tables_as_spreadsheets_save_them(save, text):
    assert table.read(save("x.csv", text)) == [Result("x", (Turn(1234.5, 1300, "NA"),))]


def test_whispers_tsv_is_in_milliseconds(save):
    (show,) = table.read(save("x.tsv", 'start\tend\ttext\n0\t1500\t"Hello\n1500\t2000\tyou\n'))
    assert [word.end for word in show.words] == [1.5, 2]


def test_whisperx_words_without_times_and_a_change_of_speaker(save):
    words = [
        {"word": "In", "start": 0, "end": 1, "speaker": "A"},
        {"word": "2012"},
        {"word": "yes", "start": 3, "end": 4, "speaker": "B"},
        {"word": "20", "start": float("nan"), "end": float("nan")},
    ]
    segment = {"start": 0, "end": 5, "text": "In 2012 yes 20", "speaker": "A", "words": words}
    (show,) = table.read(save("x.whisperx.json", json.dumps({"segments": [segment]})))
    assert (show.uri, show.turns) == ("x", (Turn(0, 3, "A"), Turn(3, 5, "B")))
    assert show.words[1::2] == (Word(1, 3, "2012", "A"), Word(4, 5, "20", "B"))


@pytest.mark.parametrize(
    "content",
    [
        {"language": "french", "words": [{"word": "oui", "start": 1, "end": 2}]},
        {"language": "fr-FR", "segments": [{"text": " oui", "start": "1", "end": 2}]},
        {
            "result": {"language": "fr"},
            "transcription": [{"text": " oui", "offsets": {"from": 1000, "to": 2000}}],
        },
    ],
)
def test_whispers_kin(save, content):
    expected = Result("x", words=(Word(1, 2, "oui"),), language="fr")
    assert table.read(save("x.json", json.dumps(content))) == [expected]


def cues(*texts):
    blocks = (f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{t}\n" for n, t in enumerate(texts))
    return "\n".join(blocks)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Ann: a", "b", "Bo Li: <i>c</i>"], [("Ann", "a"), ("Ann", "b"), ("Bo Li", "c")]),
        (["[SPEAKER_00]: a", "b"], [("SPEAKER_00", "a"), (None, "b")]),
        (["- Ann: a\n- Bo: b", "Ann: c"], [("Ann", "a"), ("Bo", "b"), ("Ann", "c")]),
        (["Warning: a", "1984", "b"], [(None, text) for text in ("Warning:", "a", "1984", "b")]),
    ],
)
@pytest.mark.parametrize("name", ["x.srt", "x.vtt"])
def test_speakers_before_subtitles(save, name, texts, expected):
    assert said(table.read(save(name, cues(*texts)))[0]) == expected


def test_webvtt_names_notes_and_two_voices(save):
    text = (
        "WEBVTT\nLanguage: en\n\nintro\n00:01.000 --> 00:03.000 align:left\n"
        "<v A &amp; B>a<00:01.500></v>\n<v.loud C>b\n\nNOTE 1:00 is\nlate\n\n"
        "end\n00:04.000 --> 00:05.000\n&lt;c&gt;\n"
    )
    (show,) = table.read(save("x.vtt", text))
    assert (show.language, said(show)) == ("en", [("A & B", "a"), ("C", "b"), (None, "<c>")])
    assert show.turns == (Turn(1, 1.5, "A & B"), Turn(1.5, 3, "C"))


def test_rolling_subtitles_keep_their_words_in_order(save):
    text = "00:00.000 --> 00:09.000\na b c\n\n00:01.000 --> 00:04.000\nd e\n"
    assert [word.text for word in table.read(save("x.vtt", text))[0].words] == list("abcde")


def test_entity_tags_are_not_words(save):
    text = "[r] ici [pers.hum ^^Anne Roy ] , et <pers=Luc_PETIT> Luc </pers> !"
    trs = '<Trans><Turn speaker="s" startTime="0" endTime="5">{}</Turn></Trans>'
    escaped = text.replace("<", "&lt;").replace(">", "&gt;")
    files = {
        "a.stm": f"a 1 s 0 5 <o,f0> {text}",
        "b.trs": trs.format(escaped),
        "c.trs": trs.format(text),
    }
    for name, content in files.items():
        words = table.read(save(name, content))[0].words
        assert [word.text for word in words] == ["ici", "Anne", "Roy,", "et", "Luc!"]


def test_captions(save):
    two_lines = Caption(0, 1, "Jane Doe\nSenator")
    assert read_captions(save("a.srt", cues("<b>Jane Doe</b>\nSenator"))) == {None: (two_lines,)}
    text = 'file;start;end;caption\n001;0;1;"Jane Doe\nSenator"\n001;2;3;\n'
    assert read_captions(save("a.CSV", text)) == {"001": (two_lines,)}
    listed = save("a.MESeg", "a 0001.5 2 na na 0 jane_doe na")
    assert read_captions(listed) == {"a": (Caption(1.5, 2, "Jane Doe"),)}
    assert table.read(listed)[0].turns == (Turn(1.5, 2, "jane_doe"),)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.rttm", "\nSPEAKER a 1 nan 1 <NA> <NA> x", "line 2: 'nan' is not a time"),
        ("a.rttm", "SPEAKER a 1 0 -0.1 <NA> <NA> x", "negative"),
        ("a.rttm", "SPEAKER a 1 0 1", "line 1: expected"),
        ("a.rttm", "a 1 0 1 speaker NA male x", "such as SPEAKER"),
        ("a.rttm", "RIFF\0\0", "not text"),
        ("a.seg", "a 1 0.5 1.5 M S U x", "10 ms frames"),
        ("a.csv", "0,1,x", "no header"),
        ("a.csv", "start,end,speaker\n#N/A,1,x", "line 2: '#N/A'"),
        ("a.csv", "start,end,speaker\n0,5,1,5,x", "line 2: has more cells"),
        ("a.csv", 'start,end,speaker\n0,1,"x\n1,2,y\n', "unclosed quote"),
        ("a.srt", cues("a") + "\n2\n00:00:05,000 -->\nb", "line 6"),
        ("a.srt", "Just prose.", "no subtitles"),
        ("a.vtt", "", "is empty"),
        ("a.json", '{"title": "no speech"}', "timed `segments`"),
        ("a.json", '{"segments": [{"start": 0, "end": 1, "said": "a b c"}]}', "not known"),
        ("a.json", '{"results": {"channels": [{}]}}', "as Deepgram writes it"),
        ("a.json", '{"audio_url": "a", "status": "error", "words": null}', "status is 'error'"),
        ("a.srt", cues("[music]", "(applause)"), "no words"),
        ("a.srt", "1\n01:00:00,000 --> 00:00:01,000\na", "line 2: the end"),
        ("a.txt", "0\t1\tAnn\n1 2 Bo", "line 2: expected a start"),
        ("a.srt", cues("Al: a\n" * 501), "limit of 500"),
        ("a.xml", "<rss/>", "starts with 'rss'"),
        ("a.stl", "solid cube", "not an EBU-STL"),
        ("a.scc", "hello", "Scenarist_SCC"),
        ("a.docx", "", "not a whole Word"),
        ("a.json", "[" * 70 + "]" * 70, "limit of 64"),
        ("a.json", "[" * 100_000, "limit of 64"),
        ("a.trs", '<!DOCTYPE T [<!ENTITY a "b">]><Trans>&a;</Trans>', "entities"),
        ("a.trs", f"<Trans>{'<a>' * 70}{'</a>' * 70}</Trans>", "limit of 64"),
        ("a.TextGrid", "xmin = 0", "not a whole TextGrid"),
        ("a.pdf", "", "use .csv"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_files_get_one_line_with_the_cause(save, name, text, message):
    with pytest.raises(InputError, match=message) as caught:
        table.read(save(name, text))
    assert name in str(caught.value)
    assert "\n" not in str(caught.value)


def test_missing_and_oversized_files(save, tmp_path):
    with pytest.raises(InputError, match="can't be read"):
        table.read(tmp_path / "none.rttm")
    big = save("big.rttm", " " * (2**20 + 1))
    with pytest.raises(InputError, match="limit of 1 MB"), reading(big, limit=2**20):
        pass
