import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from bnspkid import Evidence
from bnspkid.archive.linking import Voiceprints, link, stable_ids
from bnspkid.archive.pooling import Appearance, lessons
from bnspkid.fusion.belief import combine


def voiceprints(people, shows=None, given=None, line=(200.0, -100.0)):
    """Voices whose cosine is about 0.75 with themselves, linked above about 0.5."""
    rng, size = np.random.default_rng(0), len(people)
    vectors = rng.normal(size=(max(people) + 1, 128))[people] + rng.normal(0, 0.57, (size, 128))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    lines = (np.full(size, value) for value in line)
    return Voiceprints(
        vectors.astype(np.float32), *lines, shows or range(size), given or [None] * size
    )


def test_links_are_those_of_exact_average_linkage():
    prints = voiceprints(np.random.default_rng(1).integers(60, size=300))
    exact = fcluster(linkage(prints.vectors, "average", "cosine"), 0.5, "distance")
    groups, belonging = link(prints, 300)
    assert adjusted_rand_score(exact, groups) == 1
    assert belonging.min() > 0.9


def test_the_approximate_search_finds_rare_and_frequent_voices():
    people = np.concatenate([np.arange(6000) // 2 + 1, np.zeros(1000, int)])
    groups, _ = link(voiceprints(people), 7000)
    assert len(set(zip(people, groups, strict=True))) == len(set(groups))  # no group is mixed
    assert len(set(groups)) <= 1.005 * 3001


def test_a_frequent_voice_is_linked_where_no_pair_would_be():
    """A cosine of 0.75 is worth 8 nats here, against prior odds of -11 for one pair."""
    people = np.concatenate([np.zeros(200, int), np.arange(400) // 2 + 1])
    groups, belonging = link(voiceprints(people, line=(23.0, -9.3)), 60_000)
    assert groups.tolist() == [0] * 200 + list(range(200, 600))
    assert belonging[:200].min() > 0.5


def test_a_match_counts_for_more_with_a_voice_that_is_often_heard():
    def joins(shows):
        known = voiceprints([0] * (shows + 1), line=(23.0, -12.0))
        groups, _ = link(known, 1000, np.array([-1] * shows + [shows]))
        return groups[-1] == groups[0]

    assert not joins(2)
    assert joins(60)


def test_speakers_of_one_show_or_with_two_given_names_stay_apart():
    groups, _ = link(voiceprints([0] * 4, shows=["a", "a", "b", "c"]), 4)
    assert groups[0] != groups[1]
    assert len(set(groups)) == 2
    groups, _ = link(voiceprints([0] * 3, given=["ann", None, "bob"]), 3)
    assert groups[0] != groups[2]


def test_ids_follow_most_of_a_group():
    assert stable_ids([0, 0, 0, 3, 4, 4], [7, 7, 2, 7, None, None], 9) == [7, 7, 7, 9, 10, 10]


def beliefs(*claims):
    """Pool one voice's shows, each with the name that it gives alone, or None."""
    own = [[Evidence("s", name, 0.95, "words", 1.0)] if name else [] for name in claims]
    shows = [Appearance(f"show{at}", 1.0, *pieces) for at, pieces in enumerate(own)]
    return [
        combine([*a, *b.evidence("s")]).shares for a, b in zip(own, lessons(shows), strict=True)
    ]


def test_a_name_heard_once_is_inherited_but_never_comes_back_as_support():
    source, *heirs = beliefs("Ann", None, None, None)
    assert source["Ann"] == pytest.approx(0.95)
    assert all(0.85 < heir["Ann"] < 0.95 for heir in heirs)


def test_one_wrong_name_does_not_spread():
    right, _, silent = beliefs("Ann", "Eve", None)
    assert 0.5 < right["Ann"] < 0.95
    assert max(silent.values()) < 0.5
    *_, contested = beliefs("Ann", "Ann", "Eve", None)
    *_, agreed = beliefs("Ann", "Ann", None)
    assert 0.5 < contested["Ann"] < agreed["Ann"]


def test_spellings_by_ear_vote_together_and_yield_to_an_attested_one():
    def taught(*claims):
        votes = [Evidence("", name, 0.9, "words", heard=heard) for name, heard in claims]
        shows = [Appearance(f"show{at}", 1.0, vote) for at, vote in enumerate([*votes, None])]
        return [(s.name, s.heard, s.mass > 0.9) for s in list(lessons(shows))[-1].supports]

    assert taught(("Simon Tivol", True), ("Simon Tivolle", False)) == [
        ("Simon Tivolle", False, True)
    ]
    assert taught(("Simon Tivol", True), ("Simon Tivole", True)) == [("Simon Tivol", True, True)]
    assert len(taught(("Simon Tivol", False), ("Simon Tivolle", False))) == 2


def test_a_held_group_stays_whole_and_takes_in_its_like():
    groups, _ = link(voiceprints([0] * 9 + [1, 0, 2]), 12, np.array([-1] * 10 + [10, 11]))
    assert groups.tolist() == [0] * 11 + [11]
