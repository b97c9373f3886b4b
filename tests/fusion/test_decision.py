import itertools
import random
from dataclasses import replace

import pytest

from bnspkid import Evidence, InputError, Result, Turn
from bnspkid.core.record import layers_of, presented
from bnspkid.fusion.assignment import assign
from bnspkid.fusion.decision import Fusion


def test_the_assignment_of_the_papers_table_1():
    table = {
        "c1": {"Derrida": 0.79, "Demorand": 0.11},
        "c2": {"Derrida": 0.51, "Adler": 0.25},
        "c3": {"Derrida": 0.98, "Duhamel": 0.001},
        "c4": {"Duhamel": 0.78, "Derrida": 0.08, "Adler": 0.02},
        "c5": {"Kravetz": 0.84, "Derrida": 0.02},
    }
    names = ["Demorand", "Adler", "Derrida", "Duhamel", "Kravetz"]
    assert assign(table) == dict(zip(table, names, strict=True))


@pytest.mark.parametrize("seed", range(20))
def test_the_assignment_is_the_best_of_all(seed):
    rng = random.Random(seed)
    table = {s: {n: rng.random() for n in "abc" if rng.random() < 0.6} for s in "wxyz"}
    best = max(
        sum(table[s].get(n, 0) for s, n in zip(table, names, strict=True))
        for names in itertools.permutations("abc----", 4)
    )
    chosen = assign(table)
    assert len(set(chosen.values())) == len(chosen)
    assert sum(table[s][n] for s, n in chosen.items()) == pytest.approx(best)


def decide(*evidence, same_voice=(), **options):
    turns = tuple(Turn(at, at + 1, label) for at, label in enumerate("xyz"))
    result = Result("show", turns, evidence=tuple(Evidence(*piece) for piece in evidence))
    layers = replace(layers_of(result), same_voice=same_voice)
    return presented(result, Fusion(**options).decided(layers))


def labels(result):
    return [turn.speaker for turn in result.turns]


def test_a_speaker_stays_unnamed_and_is_told_why():
    result = decide(
        ("x", "Ann", 0.9, "words"), ("y", "Ann", 0.7, "words"), ("z", "Bob", 0.3, "words")
    )
    assert labels(result) == ["Ann", "speaker#1", "speaker#2"]
    assert [s.confidence for s in result.speakers] == [0.9, None, None]
    assert "fits another speaker better" in result.speakers[1].reason
    assert "Bob, has 0.30 where 0.50 is needed" in result.speakers[2].reason


def test_spellings_of_one_name_pool_their_evidence():
    result = decide(("x", "Zoé Roy", 0.4, "voice"), ("x", "ZOE_ROY", 0.4, "words"))
    assert (result.speakers[0].name, result.speakers[0].confidence) == ("Zoé Roy", 0.64)


def test_two_clusters_of_one_enrolled_voice_both_get_the_name_unless_as_in_the_paper():
    evidence = ("x", "Ann", 0.99, "voice"), ("z", "Ann", 0.9, "voice")
    assert labels(decide(*evidence, merge_on=["voice"])) == ["Ann", "speaker#1", "Ann"]
    assert labels(decide(*evidence)) == ["Ann", "speaker#1", "speaker#2"]


@pytest.mark.parametrize("alike", [True, False])
def test_words_merge_two_clusters_only_if_the_voices_agree(alike):
    evidence = ("x", "Ann", 0.9, "words"), ("y", "Ann", 0.8, "words")
    result = decide(
        *evidence,
        merge_on=["voice"],
        same_voice=[("speaker#1", "speaker#2", 0.9 if alike else 0.3)],
    )
    assert labels(result)[1] == ("Ann" if alike else "speaker#1")


@pytest.mark.parametrize(("alike", "confidence"), [(0.1, 0.7), (0.9, 0.92)])
def test_merged_speakers_confirm_each_other_only_if_they_are_one_voice(alike, confidence):
    result = decide(
        ("x", "Ann", 0.8, "captions"),
        ("y", "Ann", 0.6, "captions"),
        merge_on=["captions"],
        same_voice=[("speaker#1", "speaker#2", alike)],
    )
    assert labels(result)[:2] == ["Ann", "Ann"]
    assert result.speakers[0].confidence == pytest.approx(confidence)


def test_a_users_word_stays_certain_through_a_merge():
    result = decide(("x", "Ann", 1.0, "given"), ("y", "Ann", 0.6, "voice"), merge_on=["voice"])
    assert (labels(result)[:2], result.speakers[0].confidence) == (["Ann", "Ann"], 1)


def test_a_users_word_beats_any_other_evidence():
    result = decide(("x", "Ann", 1.0, "given"), ("x", "Bob", 1.0, "voice"), min_confidence=1)
    assert (result.speakers[0].name, result.speakers[0].confidence) == ("Ann", 1)


@pytest.mark.parametrize(("second", "named"), [(0, False), (0.001, False), (0.2, True)])
def test_a_source_that_stands_alone_needs_more_until_another_really_supports_it(second, named):
    evidence = ("x", "Ann", 0.55, "words"), ("x", "Ann", second, "voice")
    speaker = decide(*evidence, min_alone={"words": 0.6}).speakers[0]
    assert (speaker.name == "Ann") == named
    assert named or "0.55 where 0.60 is needed" in speaker.reason


def test_speakers_whom_a_file_told_apart_merge_only_on_strong_evidence():
    turns = Turn(0, 1, "A"), Turn(1, 2, "B")
    evidence = tuple(Evidence(label, "Ann", 0.99, "voice") for label in "AB")
    layers = layers_of(Result("show", turns, evidence=evidence, audio="show.wav"))
    for alike, speakers in ((0.8, 2), (0.99, 1)):
        compared = replace(layers, same_voice=(("speaker#1", "speaker#2", alike),))
        assert len(Fusion(merge_on=["voice"]).decided(compared).decision) == speakers


def test_without_exclusion_two_clusters_share_a_name():
    evidence = ("x", "Ann", 0.7, "voice"), ("z", "Ann", 0.9, "voice")
    result = decide(*evidence, exclusive=False)
    assert labels(result) == ["Ann", "speaker#1", "Ann"]
    assert [speaker.confidence for speaker in result.speakers] == [0.9, None]


def test_a_fragment_need_not_take_the_name_from_the_rest_of_its_voice():
    evidence = Evidence("all", "Ann", 0.6, "voice"), Evidence("bit", "Ann", 0.7, "voice")
    result = Result("show", (Turn(0, 600, "all"), Turn(600, 605, "bit")), evidence=evidence)
    assert labels(Fusion().decide(result)) == ["speaker#1", "Ann"]
    assert labels(Fusion(full_claim_seconds=20).decide(result)) == ["Ann", "speaker#1"]


def test_a_discount_weakens_its_source():
    assert decide(("x", "Ann", 0.9, "words"), discounts={"words": 0.5}).speakers[0].name is None
    with pytest.raises(InputError, match="from 0 to 1"):
        Fusion(min_confidence=50)


def test_conflict_does_not_cost_a_name_under_the_unnormalised_rule():
    crowd = [("x", f"name {n}", 0.5, "words") for n in range(200)]
    rival = ("y", "Bob", 0.9, "words"), ("z", "Bob", 0.8, "words")
    result = decide(*crowd, *[("x", "Ann", 0.9, "words")] * 5, *rival, rule="conjunctive")
    assert labels(result)[:2] == ["Ann", "Bob"]
