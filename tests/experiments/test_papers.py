"""The shipped configs decide as their papers do."""

import pytest

import bnspkid
from bnspkid import Evidence, Result, Turn
from bnspkid.pipeline.stages import Stages

TABLE_1 = [
    {"Jacques Derrida": 0.79, "Nicolas Demorand": 0.11},
    {"Jacques Derrida": 0.51, "Alexandre Adler": 0.25},
    {"Jacques Derrida": 0.98, "Olivier Duhamel": 0.001},
    {"Olivier Duhamel": 0.78, "Jacques Derrida": 0.08, "Alexandre Adler": 0.02},
    {"Marc Kravetz": 0.84, "Jacques Derrida": 0.02},
]


def decided(config, table):
    """Give each cluster the evidence that combines into its row, and let the config decide."""
    turns = tuple(Turn(60 * at, 60 * at + 60, f"c{at}") for at in range(len(table)))
    evidence = tuple(
        Evidence(f"c{at}", name, mass / (mass + 1 - sum(row.values())), "voice")
        for at, row in enumerate(table)
        for name, mass in row.items()
    )
    fusion = Stages(bnspkid.load_config(config)).fusion
    return fusion.decide(Result("show", turns, evidence=evidence))


def test_classic_gives_the_names_and_beliefs_of_esters_table_1():
    speakers = decided("classic", TABLE_1).speakers
    surnames = [speaker.label.split()[-1] for speaker in speakers]
    assert surnames == ["Demorand", "Adler", "Derrida", "Duhamel", "Kravetz"]
    assert [s.confidence for s in speakers] == pytest.approx([0.11, 0.25, 0.98, 0.78, 0.84])


@pytest.mark.parametrize("config", ["percol", "qcompere", "soda"])
def test_in_the_repere_systems_a_split_person_keeps_both_clusters(config):
    table = [{"Ann Lee": 0.9}, {"Ann Lee": 0.6, "Bo Ek": 0.3}, {"Bo Ek": 0.1}]
    labels = [
        turn.speaker
        for turn in decided(config, table).turns
        for _ in range(int(turn.duration / 60))
    ]
    assert labels == ["Ann Lee", "Ann Lee", "speaker#1"]
