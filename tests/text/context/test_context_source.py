"""The context source's evidence, its trust in a transcript, and its model files."""

from dataclasses import replace
from pathlib import Path

import pytest
from bulletins import BULLETIN, FILLER, PEOPLE, SOURCE, beliefs, case, names

from bnspkid.core.errors import ModelError
from bnspkid.core.names import Person
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Turn, Word
from bnspkid.fusion.decision import Fusion
from bnspkid.text.context.model import shipped_model
from bnspkid.text.context.source import ContextSource


def test_a_person_in_two_clusters_has_support_in_both():
    script = BULLETIN.replace("B: Talks resume", "D: Talks resume")
    found = beliefs(script)
    assert [next(iter(found[label])) for label in "BD"] == ["Tomas Okafor"] * 2


def test_gender_weakens_a_name_and_is_never_printed():
    plain = beliefs(BULLETIN)["C"]["Greta Lindqvist"]
    assert beliefs(BULLETIN, genders={"C": "female"})["C"]["Greta Lindqvist"] >= plain
    assert 0.1 < beliefs(BULLETIN, genders={"C": "male"})["C"]["Greta Lindqvist"] < plain
    assert "male" not in repr(list(SOURCE.evidence(case(BULLETIN, genders={"C": "male"}))))


def test_evidence_quotes_the_words_at_their_time():
    given = case(BULLETIN)
    pieces = [piece for piece in SOURCE.evidence(given) if piece.speaker == "B"]
    assert len([piece for piece in pieces if piece.name == "Tomas Okafor"]) > 1
    for piece in pieces:
        said = next(word.text for word in given.words if word.start == piece.time)
        assert said.strip(".,") in piece.name
        assert said in piece.quote
        assert piece.quote in " ".join(BULLETIN.split())
        assert piece.source == "words"
        assert 0 < piece.mass < 1


def test_a_name_is_not_carried_over_untranscribed_speech():
    said = case("A: Here with the details is Tomas Okafor.")
    late = tuple(Word(300 + n, 301 + n, w, "C") for n, w in enumerate(FILLER.split()))
    turns = (*said.turns, Turn(3, 300, "B"), Turn(300, 320, "C"))
    pieces = list(SOURCE.evidence(Case(turns, said.words + late, "en")))
    best = max(pieces, key=lambda piece: piece.mass)
    assert (best.speaker, best.quote) == ("B", "Here with the details is Tomas Okafor.")


def test_a_transcript_with_holes_is_trusted_less():
    whole = case(BULLETIN)
    holed = replace(whole, turns=(*whole.turns, Turn(100, 400, "A")))
    sure, unsure = (Fusion().beliefs(SOURCE.evidence(c))["C"].shares for c in (whole, holed))
    assert 1 - unsure["Greta Lindqvist"] > 4 * (1 - sure["Greta Lindqvist"])


def test_the_language_is_guessed():
    assert names(BULLETIN, None) == PEOPLE


@pytest.mark.parametrize(
    "script", ["", "A: ...", "A: Hello", "A: Maria", "A: - -\nB: 12 Jr", "A: de"]
)
@pytest.mark.parametrize("people", [None, (Person("Owen Vance"), Person("-"))])
def test_tiny_input_names_nobody(script, people):
    assert names(script, people=people) == {}


def test_a_model_that_release_0_1_trained_gives_what_it_gave_then():
    script = """
A: Guten Abend, ich bin Anna Brakolin. Es bleibt heute kalt. Ein Bericht von Peter Stumerzel.
B: Das ist noch nicht sicher. Es bleibt heute kalt.
A: Wir wissen es nicht genau. Gestern starb Jan Dorfkomer.
C: Das ist noch nicht sicher.
"""
    source = ContextSource(model=Path(__file__).with_name("release-0.1.safetensors"))
    found = Fusion().beliefs(source.evidence(case(script, "de")))
    assert found["A"].shares["Anna Brakolin"] == pytest.approx(0.831624, abs=1e-5)
    assert found["B"].shares["Peter Stumerzel"] == pytest.approx(0.831624, abs=1e-5)
    assert found["C"].shares["Anna Brakolin"] == pytest.approx(0.072448, abs=1e-5)


def test_a_model_with_an_unknown_feature_is_refused(tmp_path):
    model = shipped_model()
    replace(model, features=(*model.features, "future")).save(tmp_path / "newer")
    with pytest.raises(ModelError, match="needs the feature future"):
        list(ContextSource(model=tmp_path / "newer").evidence(case(BULLETIN)))


def test_a_missing_model_is_reported(tmp_path):
    with pytest.raises(ModelError, match="no such model"):
        list(ContextSource(model=tmp_path / "none").evidence(case(BULLETIN)))
