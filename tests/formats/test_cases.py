"""One show as many tools write it: each file reads the same, and takes names in place."""

import re
from collections import Counter
from pathlib import Path

import pytest

from bnspkid.formats import table
from bnspkid.formats.renaming import with_names
from bnspkid.formats.timing import UNTIMED

CASES = Path(__file__).with_name("cases")
TIMED = """
    amazon.json assemblyai.json bare-seconds.vtt clean.vtt deepgram.json dependent-tiers.TextGrid
    directions.srt elan.eaf elevenlabs.json elevenlabs.srt highlighted.srt noscribe.vtt podcast.json
    speechmatics.json subtitles.ttml teams.vtt whispercpp.csv whispercpp.srt zoom.vtt
""".split()  # noqa: SIM905
WITHOUT_TIMES = ["untimed.txt", "untimed.csv", "whisperx.txt"]
NAMES = ["Nora Whitlock", "Owen O'Pardée", "Tessa Brandvold"]


def read(name):
    (show,) = table.read(CASES / name)
    return show


def script(show):
    """Return each word with the rank at which its speaker first speaks."""
    order = list(dict.fromkeys(word.speaker for word in show.words))
    return [(order.index(word.speaker), word.text) for word in show.words]


def test_the_clean_file():
    assert Counter(rank for rank, _ in script(read("clean.vtt"))) == {0: 42, 1: 15, 2: 19}


@pytest.mark.parametrize("name", TIMED)
def test_timed_files_read_as_the_clean_one(name):
    show = read(name)
    assert script(show) == script(read("clean.vtt"))
    assert (show.turns[0].start, show.turns[-1].end) == pytest.approx((1, 34), abs=0.03)
    assert {turn.speaker for turn in show.turns} == {word.speaker for word in show.words}


@pytest.mark.parametrize("name", WITHOUT_TIMES)
def test_files_without_times_say_so(name):
    assert (script(read(name)), read(name).notes) == (script(read("clean.vtt")), (UNTIMED,))


@pytest.mark.parametrize("name", ["rolling.vtt", "tinydiarize.srt", "chevrons.srt"])
def test_nobody_gets_the_words_of_an_unidentified_speaker(name):
    found, true = script(read(name)), script(read("clean.vtt"))
    assert [text.upper() for _, text in found] == [text.upper() for _, text in true]
    pairs = {(ours, theirs) for (ours, _), (theirs, _) in zip(found, true, strict=True)}
    assert len(pairs) == len(dict(pairs)) == (4 if name == "chevrons.srt" else 5)


@pytest.mark.parametrize("name", ["rolling.vtt", "highlighted.srt"])
def test_times_inside_cues_are_the_words_own(name):
    true = [word.start for word in read("assemblyai.json").words]
    assert [word.start for word in read(name).words] == pytest.approx(true, abs=0.002)


def test_the_odd_ones():
    assert [(t.start, t.speaker) for t in read("audacity.txt").turns][:2] == [
        (1, "Nora Whitlock"),
        (9.5, "Owen Pardee"),
    ]
    assert not read("audacity.txt").words
    assert script(read("backwards-cue.srt")) == [
        (0, "And"),
        (0, "finally."),
        *script(read("clean.vtt")),
    ]
    assert {turn.speaker for turn in read("colon-in-speech.srt").turns} == {"Nora", "Owen"}
    assert [word.text for word in read("stray-byte.vtt").words][7:9] == ["Hélène", "Whitlock."]
    assert [turn.end for turn in read("seconds.tsv").turns] == [9, 16, 22]
    assert read("assemblyai.json").words[0].confidence == 0.9


@pytest.mark.parametrize("name", [*TIMED, *WITHOUT_TIMES, "stray-byte.vtt", "seconds.tsv"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_names_take_the_place_of_labels_and_all_else_stays(name, end):
    content, path = (CASES / name).read_bytes().replace(b"\r", b"").replace(b"\n", end), Path(name)
    (show,) = table.parse(content, path)
    names = dict(zip(dict.fromkeys(w.speaker for w in show.words), NAMES, strict=True))
    named = with_names(content, path, {show.uri: names})
    (back,) = table.parse(named, path)
    if name == "subtitles.ttml":  # an agent's id can hold no space
        names = {label: re.sub(r"\W", "_", name) for label, name in names.items()}
    assert [(w.speaker, w.text) for w in back.words] == [
        (names[w.speaker], w.text) for w in show.words
    ]
    assert name in WITHOUT_TIMES or back.turns == show.relabel(names).turns
    labels = "|".join(re.escape(label) for label in names)
    kept = re.split(f'"?(?:{"|".join(names.values())})"?'.encode(), named)
    pattern = f'"?(?:{labels}|{"|".join(NAMES)})"?'.encode().join(map(re.escape, kept))
    assert re.fullmatch(pattern, content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_names_are_written_in_the_file_s_encoding(encoding):
    def saved(text):
        return (b"\xfe\xff" if encoding.endswith("be") else b"") + text.encode(encoding)

    text = "{}: Déjà là.\r\n\n{}: Oui.\r"
    named = with_names(saved(text.format("S1", "S2")), Path("a.txt"), {"a": {"S1": "Zoé"}})
    assert named == saved(text.format("Zoé", "S2"))


def test_real_files(shared):
    """The counts of words are those of each vendor's own list, without its punctuation marks."""
    expected = {
        "vendors/amazon.json": (725, 2, 301.36),
        "vendors/deepgram.json": (226, 3, 163.1),
        "vendors/podcast-spec.json": (5, 2, 3),
        "vendors/podcast.json": (2442, 2, 710.6),
        "vendors/speechmatics-v1.json": (1791, 3, 705.92),
        "captions/608.scc": (20, 2, 11.11),
        "captions/bare-seconds.vtt": (2121, 4, 855.04),
        "captions/ccextractor.srt": (7, 2, 7.47),
        "captions/youtube.sbv": (22, 0, 18.55),
    }
    folder = shared / "data" / "formats"
    for name, (words, speakers, end) in expected.items():
        (show,) = table.read(folder / name)
        assert (len(show.words), len({t.speaker for t in show.turns})) == (words, speakers), name
        assert show.words[-1].end == pytest.approx(end, abs=0.01), name
    (council,) = table.read(folder / "captions/council.vtt")
    changes = (folder / "captions/council.vtt").read_text().count(">>")
    assert len({turn.speaker for turn in council.turns}) == changes + 1
    (srt,), (ttml,) = (table.read(folder / "captions" / n) for n in ("film.srt", "film.dfxp.xml"))
    assert srt.words == ttml.words
    assert not any(set(word.text) & set("()") for word in srt.words)
    assert {"LITHGOW", "MEITNER", "MAN", "MAN#2", "MAN 2"} < {t.speaker for t in srt.turns}
