"""Seeded random shows survive each format, and seeded damage never gives a traceback."""

import random
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest

from bnspkid.core.errors import InputError
from bnspkid.core.names import is_anonymous
from bnspkid.core.timeline import Turn, join_turns
from bnspkid.formats import table
from bnspkid.formats.captions import read_captions
from bnspkid.formats.people import read_people
from bnspkid.formats.segments import Segment, assemble
from bnspkid.formats.uem import read_uem
from bnspkid.formats.yaml import read_yaml

NAMES = [
    "NA",
    "001",
    "Zoé O'Neill",
    "speaker#1",
    "=1+1",
    "<script>",
    "../x",
    'a "b"',
    "李 明",
    "words",
    "A & B",
]
WORDS = ["Well,", "Note:", "=2", "Q&A", "a<b", '"so"', "l'été.", "12", "NOTE", "-->", "中文", "x;y"]
NOISE = [
    "",
    "\n",
    '"',
    "-1",
    "nan",
    "1e999",
    "null",
    "[]",
    "{}",
    "<",
    ",",
    ":",
    " ",
    "9" * 5000,
    "²",
    "*a",
]
CASES = {p.name: p for p in sorted(Path(__file__).with_name("cases").glob("[!n]*"))}
READ_ONLY = {
    ".sbv": "0:00:01.000,0:00:02.000\n>> ANN: a[br]b\n",
    ".scc": "Scenarist_SCC V1.0\n\n00:00:01:00\t9420 94d0 c8e9 942f\n\n00:00:02:00\t942c\n",
    ".html": "<cite>Ann:</cite><time>0:01</time><p>a b</p>",
    ".stm": "a 1 s 0 1 <o> [pers.hum A B ] { a / b }\n",
    ".ctm": "a A 0 1 w 0.5\na B 1 1 x\n",
    ".seg": "a 1 0 10 M S U S0\n",
    ".meseg": "a 0 1 na na 0 b_c na\n",
}


def random_show(rng):
    segments, free = [], dict.fromkeys(rng.sample(NAMES, 3), 0)
    for _ in range(rng.randint(1, 8)):
        speaker = rng.choice(list(free))
        start = free[speaker] + rng.choice([0, rng.randint(1, 20_000)])
        free[speaker] = start + rng.randint(2_000, 20_000)
        text = " ".join(rng.choices(WORDS, k=rng.choice([0, 1, 5, 40])))
        segments.append(Segment(start / 1000, free[speaker] / 1000, speaker, text))
    return assemble("show", segments)


def speech(show):
    return sorted(show.words, key=lambda word: word.speaker)


@pytest.mark.parametrize("extension", sorted(table.WRITABLE - {".srt", ".vtt", ".txt"}))
def test_shows_read_back(tmp_path, extension):
    path = tmp_path / f"show{extension}"
    for seed in range(40):
        show = random_show(random.Random(seed))
        table.write([show], path)
        (back,) = table.read(path)
        if extension in (".rttm", ".mdtm"):
            spaceless = (Turn(t.start, t.end, t.speaker.replace(" ", "_")) for t in show.turns)
            assert back.turns == tuple(sorted(spaceless)), seed
            continue
        assert join_turns(back.turns) == join_turns(show.turns), seed
        assert [(w.speaker, w.text) for w in speech(back)] == [
            (w.speaker, w.text) for w in speech(show)
        ], seed
        if extension in (".json", ".whisperx.json", ".textgrid"):
            assert speech(back) == speech(show), seed


@pytest.mark.parametrize("extension", [".srt", ".vtt"])
def test_subtitles_are_fit_for_air_and_read_back(tmp_path, extension):
    path = tmp_path / f"show{extension}"
    for seed in range(150):
        show = random_show(random.Random(seed))
        if not show.words:
            continue
        table.write([show], path)
        cues = read_captions(path)[None]
        assert all(a.end <= b.start for a, b in pairwise(cues)), seed
        for cue in cues:
            lines = cue.text.replace("\u2060", "").split("\n")
            assert len(lines) <= 2 and max(map(len, lines)) <= 42, seed
            assert "speaker#" not in cue.text
        (back,) = table.read(path)
        assert by_name(back) == by_name(show), seed


def by_name(show):
    named = (("" if is_anonymous(w.speaker or "1") else w.speaker, w.text) for w in show.words)
    return sorted(named)


def damaged(text, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(NOISE) + text[at + rng.choice([0, 1, 4, 30, len(text)]) :]
    return text


@pytest.mark.parametrize("name", [*sorted(table.WRITABLE), *READ_ONLY, *CASES])
def test_damage_gives_a_sound_result_or_one_line(tmp_path, name):
    path, rng, read = tmp_path / f"a{name}", random.Random(0), 0
    if name in table.WRITABLE:
        table.write([random_show(random.Random(2))], path)
    text = READ_ONLY.get(name) or CASES.get(name, path).read_text("utf-8", "replace")
    for _ in range(40):
        path.write_text(damaged(text, rng), encoding="utf-8")
        try:
            shows = table.read(path)
        except InputError as error:
            assert "\n" not in str(error)
            continue
        read += 1
        for show in shows:
            assert all(0 <= span.start <= span.end < 1e9 for span in show.turns + show.words)
            assert all(word.text.split() == [word.text] for word in show.words)
    assert read


@pytest.mark.parametrize(
    ("reader", "name", "text"),
    [
        (read_people, "a.txt", "Doe, Jane | J\nRobert (Bob) Smith\nA B, A. B\n"),
        (read_people, "a.csv", 'first,last,aliases\nJane,Doe,"J, JD"\n'),
        (read_captions, "a.csv", "start,end,text\n0,1.5,Jane\n"),
        (read_uem, "a.uem", "a 1 0 1\n"),
        (read_yaml, "a.yaml", "a: &a {b: [1, 2.5]}\nc:\n  <<: *a\n  d: !!int 3\n"),
    ],
)
def test_damaged_lists_raise_only_our_error(tmp_path, reader, name, text):
    rng, read = random.Random(0), 0
    for _ in range(200):
        (tmp_path / name).write_text(damaged(text, rng), encoding="utf-8")
        with suppress(InputError):
            reader(tmp_path / name)
            read += 1
    assert 0 < read < 200
