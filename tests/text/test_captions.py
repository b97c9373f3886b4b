from dataclasses import replace

import numpy as np
import pytest

from bnspkid.core.audio import Audio
from bnspkid.core.errors import InputError
from bnspkid.core.names import Person
from bnspkid.core.result import Result
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Caption, Turn, Word, speaking_time
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.training.captions import train_captions
from bnspkid.fusion.decision import Fusion
from bnspkid.text.captions import CaptionSource
from bnspkid.text.screen.showings import find_showings

TALK = tuple(Turn(20 * at, 20 * at + 19, "ABAB"[at % 4]) for at in range(8))


def read(text, **rest):
    return [s.name for s in find_showings(Case(TALK, captions=(Caption(1, 5, text),), **rest))]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("MARIA NOVAK\nEconomics editor", "Maria Novak"),
        ("BREAKING NEWS\nMaria Novak, White House correspondent", "Maria Novak"),
        ("Chief economist\nMaria Novak", "Maria Novak"),
        ("Maria Novak Senior Political Editor", "Maria Novak"),
        ("MARIA NOVAK CNN CORRESPONDENT", "Maria Novak"),
        ("SEN. JOHN MCALLISTER (R) - ARIZONA", "John McAllister"),
        ("Former Prime Minister Peter Lund", "Peter Lund"),
        ("VOICE OF DR. SEAN O'BRIEN", "Sean O'Brien"),
        ("On the phone: Maria Novak", "Maria Novak"),
        ('Robert "Bob" Lund, Jr.', "Robert Lund Jr"),
        ("Sarah Price | Mayor", "Sarah Price"),
        ("Maria Novak\nMorgan Stanley", "Maria Novak"),
        ("Maria Novak\nAnalyst, Morgan Stanley", "Maria Novak"),
        ("Jean-Luc DE LA TOUR\nDéputé PS de Paris", "Jean-Luc de La Tour"),
        ("Me Hélène Roux\nAvocate de Pierre Durand", "Hélène Roux"),
        ("Oluwaseun Adeyinkah\nCorrespondent", "Oluwaseun Adeyinkah"),
        ("Pierre LE MAIRE\nMinistre", "Pierre Le Maire"),
        ("J.D. Lund, Author", "J.D. Lund"),
        ("MARlA N0VAK", "Maria Novak"),
        ("olivier_marchal", "Olivier Marchal"),
        ("Archbishop Peter Lund\nOslo Archdiocese", "Peter Lund"),
        ("PETER (PETE) LUND", "Peter Lund"),
        ("MAJOR PETER LUND\nPeace Corps", "Peter Lund"),
        ("Major Lund\nCorrespondent", "Major Lund"),
        ("MARIA NOVAK-\nHALVORSEN\nCity council", "Maria Novak-Halvorsen"),
        ("SENATOR MARIA\nHALVORSEN", "Maria Halvorsen"),
        ("MARIA NOVAK\nSANTA FE", "Maria Novak"),
        ("MARIANOVAK\nECONOMIST", "Maria Novak"),
        ("MARIA NOVAK I FINANCE DESK", "Maria Novak"),
        ("Maria Novak DEPT. OF ANTHROPOLOGY", "Maria Novak"),
        ("Irene BoWie", "Irene Bowie"),
        ("Ann DeSantis", "Ann DeSantis"),
        ("JT LUND", "JT Lund"),
        ("Katrin Vogel, MdB\nGrüne", "Katrin Vogel"),
    ],
)
def test_a_name_is_read_among_titles(text, name):
    assert read(text) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "BREAKING NEWS",
        "White House",
        "Senior Political Editor",
        "BILL PASSES SENATE",
        "MARIA NOVAK RESIGNS",
        "Maria Novak under fire",
        "Storm hits coast as Maria Novak visits",
        "POLICE QUESTION MARIA NOVAK",
        "PRESIDENT MEETS MARIA NOVAK",
        "Maria Novak meets president",
        "Maria Novak: we will not give in",
        "MARIA NOVAK ELECTED MAYOR",
        "POLICE QUESTION MAYOR MARIA NOVAK",
        "Kuala Lumpur",
        "Victoria Station",
        "Virginia Beach",
        "Images : Maria Novak",
        "Porte-parole de Maria Novak",
        "ÉDITION SPÉCIALE",
        "20:45",
        "Peace Corps",
        "BATON ROUGE",
        "PRODUCER\nMaria Novak",
        "Maria Novak\nCamera",
        "Maria Novak\n1931-2020",
        "MARIA NOVAK VIA STORYFUL",
        "THE EVENING WITH MARIA NOVAK",
        "",
    ],
)
@pytest.mark.parametrize("people", [None, (Person("Maria Novak"),)])
def test_headlines_places_and_credits_name_nobody(text, people):
    assert read(text, people=people) == []


def test_two_guests_on_one_line():
    assert read("Maria Novak and Peter Lund") == ["Maria Novak", "Peter Lund"]


def test_the_trusted_spelling_is_given():
    people = (Person("Hélène Béranger"), Person("Charb"), Person("Eric Novak"))
    assert read("HELENE BERANGER", people=people) == ["Hélène Béranger"]
    assert read("HELENE BERANQER", known=("Hélène Béranger",)) == ["Hélène Béranger"]
    assert read("CHARB\nDessinateur", people=people) == ["Charb"]
    assert read("ERICA NOVAK", people=people) == ["Erica Novak"]


def decide(case, source=None):
    source = source or CaptionSource()
    case = source.recut(case)
    result = Result("show", case.turns, case.words, evidence=tuple(source.evidence(case)))
    return Fusion(merge_on=["captions"]).decide(result)


def labels(*captions, turns=TALK, **rest):
    return [speaker.label for speaker in decide(Case(turns, captions=captions, **rest)).speakers]


def test_a_caption_names_all_of_a_speakers_turns_and_is_quoted():
    result = decide(Case(TALK, captions=(Caption(21, 25, "MARIA NOVAK\nEditor"),)))
    assert [turn.speaker for turn in result.turns] == ["speaker#1", "Maria Novak"] * 4
    (piece,) = result.evidence
    assert (piece.source, piece.time, piece.quote) == ("captions", 21, "MARIA NOVAK / Editor")


def test_a_listener_on_screen_does_not_take_the_speakers_name():
    shown = [(1, "Peter Lund"), (21, "Maria Novak"), (50, "Maria Novak"), (61, "Maria Novak")]
    assert labels(*(Caption(at, at + 4, name) for at, name in shown)) == [
        "Peter Lund",
        "Maria Novak",
    ]


def test_two_names_that_always_show_together_decide_nothing():
    both = [Caption(at, at + 6, "Peter Lund | Maria Novak") for at in (5, 25, 45, 65)]
    assert labels(*both) == ["speaker#1", "speaker#2"]


def test_a_name_that_stays_over_everybody_is_the_topic():
    assert labels(Caption(0, 150, "Maria Novak")) == ["speaker#1", "speaker#2"]


def test_a_closed_list_is_obeyed():
    shown = Caption(1, 5, "Peter Lund"), Caption(21, 25, "Maria Novak")
    assert labels(*shown, people=(Person("Maria Novak"),)) == ["speaker#1", "Maria Novak"]


def test_a_caption_read_frame_by_frame_counts_once():
    def mass(*captions):
        (piece,) = CaptionSource().evidence(Case(TALK, captions=captions))
        return piece.mass

    frames = [Caption(1 + at / 2, 1.5 + at / 2, "Nicole Ameline") for at in range(8)]
    frames[3] = replace(frames[3], text="Nicole Ahejine")
    assert mass(*frames) == pytest.approx(mass(Caption(1, 5, "Nicole Ameline")), abs=0.01)


def test_similar_names_over_two_speakers_are_two_people():
    shown = Caption(1, 5, "Anna Meyer"), Caption(21, 25, "Anna Mayer")
    assert labels(*shown) == ["Anna Meyer", "Anna Mayer"]


def test_a_person_split_by_the_diarizer_keeps_the_name():
    turns = (Turn(0, 20, "A"), Turn(20, 40, "B"), Turn(40, 60, "C"))
    shown = Caption(1, 5, "Maria Novak"), Caption(41, 45, "Maria Novak")
    assert labels(*shown, turns=turns) == ["Maria Novak", "speaker#1"]


MERGED = Case(
    (Turn(0, 20, "A"), Turn(20, 40, "B"), Turn(40, 60, "A")),
    (Word(2, 3, "Hello.", "A"), Word(22, 23, "Hm.", "B"), Word(42, 43, "Yes.", "A")),
    captions=(Caption(1, 5, "Maria Novak"), Caption(41, 45, "Peter Lund")),
)


def test_two_people_merged_by_the_diarizer_are_parted_with_their_words():
    result = decide(MERGED)
    assert [turn.speaker for turn in result.turns] == ["Maria Novak", "speaker#1", "Peter Lund"]
    assert [word.speaker for word in result.words] == ["Maria Novak", "speaker#1", "Peter Lund"]


def test_somebody_who_is_talked_about_under_their_caption_is_not_parted():
    talk = replace(MERGED, words=(Word(41, 42, "Peter", "A"), Word(42, 43, "Lund", "A")))
    assert "Peter Lund" not in [speaker.label for speaker in decide(talk).speakers]


def test_parts_get_plain_ids_and_their_evidence_needs_no_history():
    parted = CaptionSource().recut(MERGED)
    assert {turn.speaker for turn in parted.turns} == {"A", "B", "speaker#1"}
    ids = {"A": "x", "B": "y", "speaker#1": "z"}
    stored = Case(
        tuple(replace(turn, speaker=ids[turn.speaker]) for turn in parted.turns),
        captions=MERGED.captions,
    )
    found, again = (list(CaptionSource().evidence(case)) for case in (parted, stored))
    assert len(found) == 2 and [replace(e, speaker=ids[e.speaker]) for e in found] == again


def test_turns_that_were_heard_are_not_recut_without_listening_again():
    for heard in replace(MERGED, recording=Audio(np.zeros(16))), replace(MERGED, listened=True):
        assert CaptionSource().recut(heard) is heard


def listening(case, *voices):
    """Give a case ears, for which each 20 s has the next of these voices."""

    def same_voice(spans, others):
        return float(voices[int(spans[0].start // 20)] == voices[int(others[0].start // 20)])

    return replace(case, same_voice=same_voice, listened=True)


def test_two_captions_over_one_speaker_part_them_if_the_voices_differ():
    case = Case(TALK, captions=MERGED.captions)
    turns = decide(listening(case, *"mbpbpbmb")).turns
    assert [turn.speaker[0] for turn in turns] == list("MsPsPsMs")
    same = listening(case, *"mbmbmbmb")
    assert CaptionSource().recut(same) is same


def test_a_guest_whom_the_diarizer_took_for_the_narrator_keeps_their_name_to_themselves():
    case = listening(Case(TALK, captions=(Caption(81, 85, "Peter Lund"),)), *"nbnbpbnb")
    assert [turn.start for turn in decide(case).turns if turn.speaker == "Peter Lund"] == [80]


def test_a_caption_that_spills_into_the_next_turn_is_not_that_speakers():
    case = Case(TALK, captions=(Caption(15, 20.4, "Peter Lund"),))
    assert {piece.speaker for piece in CaptionSource().evidence(case)} == {"A"}


def test_the_screen_spells_a_name_that_was_only_heard(examples):
    import bnspkid
    from bnspkid.core.stages import Transcript

    said = "Good evening and welcome to the news. I'm Helen Marsch. The bridge is closed."
    words = [
        Word(3 + at / 2, 3.5 + at / 2, word, None, True) for at, word in enumerate(said.split())
    ]
    show = bnspkid.identify(
        examples / "newscast.opus",
        turns=[Turn(3, 18, "A")],
        transcript=Transcript(tuple(words), "en"),
        captions=[Caption(4, 8, "HELEN MARSH\nPresenter")],
        voice_model="builtin",
    )
    assert {(e.source, e.name) for e in show.result.evidence} == {
        ("captions", "Helen Marsh"),
        ("words", "Helen Marsh"),
    }
    assert not show.speakers[0].heard


@pytest.mark.parametrize("seed", range(10))
def test_any_layout_gives_masses_and_keeps_the_speech(seed):
    random = np.random.default_rng(seed)
    edges = np.sort(random.uniform(0, 300, 2 * seed)).round(1).reshape(-1, 2).tolist()
    turns = tuple(Turn(start, end, f"s{random.integers(3)}") for start, end in edges)
    names = random.choice(["Maria Novak", "Peter Lund", "Anna Meyer"], 12).tolist()
    starts, lengths = random.uniform(0, 300, 12), random.choice([0, 0.04, 4, 30], 12)
    captions = tuple(map(Caption, starts, starts + lengths, names))
    case = CaptionSource().recut(Case(turns, captions=captions))
    assert sum(speaking_time(case.turns).values()) == pytest.approx(sum(t.duration for t in turns))
    for piece in CaptionSource().evidence(case):
        assert 0 < piece.mass < 1 and piece.speaker in speaking_time(case.turns)


def test_training_learns_a_channels_habit(tmp_path):
    """This channel shows the listener's name as a turn starts, and the speaker's later."""
    people = {"A": "Peter Lund", "B": "Maria Novak"}
    listener = {"A": "Maria Novak", "B": "Peter Lund"}
    captions = [Caption(t.start + 1, t.start + 4, listener[t.speaker]) for t in TALK]
    captions += [Caption(t.start + 13, t.start + 16, people[t.speaker]) for t in TALK]
    named = tuple(replace(turn, speaker=people[turn.speaker]) for turn in TALK)
    episode = Episode(Result("show", named), captions=tuple(captions))
    train_captions([episode] * 10, out=tmp_path / "own.safetensors")
    case = Case(TALK, captions=tuple(captions))
    assert decide(case, CaptionSource(model=tmp_path / "own.safetensors")).turns == named
    assert decide(case).turns != named
    with pytest.raises(InputError, match="captions"):
        train_captions([replace(episode, captions=())], out=tmp_path / "none.safetensors")
