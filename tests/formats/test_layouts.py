"""A short exchange in the layouts that people type."""

import io
from pathlib import Path

import pytest
from docx import Document
from docx.oxml import OxmlElement
from exchange import SAID, check, cued, laid_out, read, runs

from bnspkid.core.timeline import Turn
from bnspkid.formats.renaming import with_names

OTTER = "Call\nMon, 5/4 10:30AM • 0:11\nSUMMARY KEYWORDS\nnews\nSPEAKERS\nJo King, Speaker 2\n\n"
TEAMS = (
    "Weekly-20240504-Meeting Recording\nMay 4, 2024, 3:00PM\n11s\nJo King started transcription\n"
)
PROSE = {
    "Otter": laid_out(
        "{who}  0:0{s}  \n{text}\n\n", head=OTTER, foot="Transcribed by https://otter.ai"
    ),
    "Teams": laid_out("\n{who}   0:0{s}\n{text}\n", head=TEAMS),
    "Teams in French": laid_out(
        "{who}   0:0{s}{text}\n",
        head="Réunion\n1 Min. 11 Sek.\nJo King a commencé la transcription\n",
        foot="Jo King a arrêté la transcription\n",
    ),
    "Teams as Markdown": laid_out("<!-- image -->\n\n**{who}** 0:0{s}  \n{text}\n\n", head=TEAMS),
    "Teams' window": laid_out(
        "JK  \n\n{who}\n0 minutes {s} seconds0:0{s}\n{who} 0 minutes {s} seconds  \n{text}\n",
        head="Transcript. Use arrow keys to navigate between transcript entries.\n\nSearch\n\n",
    ),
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


def test_words_that_were_moved_under_track_changes_count_once():
    document, saved = Document(), io.BytesIO()
    paragraph = document.add_paragraph("Ann: Hello. ")
    former = paragraph.add_run("Any news? ")._r
    former.addprevious(moved := OxmlElement("w:moveFrom"))
    moved.append(former)
    document.add_paragraph("Bo: Any news?")
    document.save(saved)
    assert runs(read("a.docx", saved.getvalue())) == [("Ann", "Hello."), ("Bo", "Any news?")]
