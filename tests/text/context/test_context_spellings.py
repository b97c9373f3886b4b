"""The shipped model with lists, hints and names that are spelt in several ways."""

import re
from dataclasses import replace

import pytest
from bulletins import BULLETIN, FILLER, PEOPLE, SOURCE, beliefs, case, names

from bnspkid.core.names import Person
from bnspkid.fusion.decision import Fusion


def test_two_spellings_are_one_person_with_the_commoner_one():
    script = BULLETIN.replace("Tomas Okafor has", "Tomas Okafour has") + "A: That was Tomas Okafor."
    assert list(beliefs(script)["B"]).count("Tomas Okafour") == 0
    assert names(script) == PEOPLE


@pytest.mark.parametrize("heard", ["Greta Linkvist", "Greta Lind Quist"])
@pytest.mark.parametrize("trust", ["people", "known"])
def test_a_misheard_name_takes_the_trusted_spelling(heard, trust):
    trusted = tuple(map(Person if trust == "people" else str, PEOPLE.values()))
    assert names(BULLETIN.replace("Greta Lindqvist", heard), **{trust: trusted}) == PEOPLE


def test_a_closed_list_finds_a_name_that_became_common_words():
    script = BULLETIN.replace("Lindqvist", "lend quest")
    assert names(script, people=tuple(map(Person, PEOPLE.values()))) == PEOPLE


@pytest.mark.parametrize(
    "options",
    [{}, {"known": ("Anna Berg",)}, {"people": (Person("Anna Berg"), Person("Anna Borg"))}],
)
def test_two_people_with_similar_names_stay_apart(options):
    script = f"A: Hello, I'm Anna Berg. {FILLER}\nB: And I'm Anna Borg. {FILLER}\nA: {FILLER}"
    assert names(script, **options) == {"A": "Anna Berg", "B": "Anna Borg"}


def test_a_closed_list_gives_only_its_people():
    people = (Person("Irene Kowalczyk"), Person("Alan Prescott"), Person("Greta Holloway"))
    assert names(BULLETIN, people=people) == {"A": "Irene Kowalczyk"}
    assert names(BULLETIN, people=()) == {}


def test_an_alias_gives_the_listed_name():
    people = (Person("Irena Kowalczyk-Bright", ("Irene Kowalczyk",)),)
    assert names(BULLETIN, people=people) == {"A": "Irena Kowalczyk-Bright"}


def test_a_first_name_is_enough_if_one_listed_person_has_it():
    script = f"A: {FILLER} Priya, what do you think?\nB: {FILLER}\nA: Thanks, Priya. {FILLER}"
    people = (Person("Priya Raman"), Person("Owen Vance"))
    assert names(script, people=people) == {"B": "Priya Raman"}
    assert names(script, people=(*people, Person("Priya Shah"))) == {}
    assert names(script) == {}
    aliased = (Person("Priya Raman"), Person("Priya Shah", ("Priya",)))
    assert names(script, people=aliased) == {"B": "Priya Shah"}


ITALIAN = """
A: Buonasera, sono Chiara Bellandi. Il ministro Paolo Ventresca si è dimesso questa mattina e il
 governo è in crisi. Ci colleghiamo con il nostro inviato Marco Tessari. Marco, che succede?
B: Sì, Chiara, la situazione resta molto tesa e le trattative riprenderanno domani mattina.
A: Grazie, Marco. E ora passiamo alle previsioni del tempo.
"""


@pytest.mark.parametrize("given", ["people", "hints"])
def test_another_language_places_only_listed_or_hinted_names(given):
    people = tuple(map(Person, ["Chiara Bellandi", "Marco Tessari", "Paolo Ventresca"]))
    assert not SOURCE.reads("it")
    assert names(ITALIAN, "it", **{given: people}) == {"A": "Chiara Bellandi", "B": "Marco Tessari"}
    assert names(ITALIAN, "it", **{given: people[1:]}) == {"B": "Marco Tessari"}
    assert names(ITALIAN, "it") == {}


def test_another_language_is_trusted_less_without_its_sentences():
    people = (Person("Marco Tessari"),)
    bare = re.sub("[.,?]", "", ITALIAN)
    sure, unsure = (beliefs(s, "it", people=people)["B"]["Marco Tessari"] for s in (ITALIAN, bare))
    assert unsure < 0.9 < sure


def test_a_hint_lends_its_spelling_and_a_prior_and_shuts_nobody_out():
    hints = (Person("Greta Lindqvist"),)
    assert names(BULLETIN.replace("Lindqvist", "Linkvist"), hints=hints) == PEOPLE
    plain, hinted = (beliefs(BULLETIN, hints=h)["C"]["Greta Lindqvist"] for h in ((), hints))
    assert 1.2 < hinted / (1 - hinted) / (plain / (1 - plain)) < 2


def test_a_hinted_first_name_is_enough():
    script = f"A: {FILLER} Priya, what do you think?\nB: {FILLER}\nA: Thanks, Priya. {FILLER}"
    assert names(script, hints=(Person("Priya Raman"),)) == {"B": "Priya Raman"}
    assert names(script, known=("Priya Raman",)) == {}


BYSTANDER = f"""
A: {FILLER} Voters in the town have had enough of Alan Prescott.
B: I think he has had his chance, and he ought to go now.
A: {FILLER}
"""


def test_a_bystander_is_not_who_they_speak_of_and_a_list_does_not_make_them_so():
    people = (Person("Alan Prescott"),)
    assert names(BYSTANDER) == names(BYSTANDER, people=people) == {}
    plain, listed = (beliefs(BULLETIN, people=p) for p in (None, (*people, Person(PEOPLE["C"]))))
    assert listed["C"][PEOPLE["C"]] == pytest.approx(plain["C"][PEOPLE["C"]], abs=0.02)


def test_a_first_name_heard_two_ways_is_one_person():
    script = BULLETIN.replace("Tomas Okafor has", "Kirsten Okafor has").replace(
        "Tomas", "Christine"
    )
    assert names(script, recognised=True)["B"] in ("Kirsten Okafor", "Christine Okafor")
    assert len([name for name in beliefs(script)["B"] if "Okafor" in name]) == 1


def test_a_name_spelt_by_ear_is_less_sure_only_if_it_was_hardly_heard_and_is_not_attested():
    def belief(confidence, **options):
        given = case(BULLETIN, recognised=True, **options)
        words = tuple(replace(word, confidence=confidence) for word in given.words)
        evidence = SOURCE.evidence(replace(given, words=words))
        return Fusion().beliefs(evidence)["A"].shares["Irene Kowalczyk"]

    assert belief(0.9) == pytest.approx(belief(None), abs=0.005)
    assert belief(0.1) < 0.65 < 0.9 < belief(0.9)
    assert belief(0.1, known=("Irene Kowalczyk",)) > 0.9


def test_a_familiar_form_is_no_rival_to_the_name_that_it_comes_from():
    script = f"""
A: {FILLER} Robin?
B: Thanks. {FILLER}
A: Thank you, Robin. {FILLER} Good night, Robin.
B: Good night. That's our programme. I'm Robert Whitlock. Good night.
"""
    assert names(script) == {"B": "Robert Whitlock"}


@pytest.mark.parametrize(("given", "expected"), [("hints", {"B": "John Chen"}), ("people", {})])
def test_a_near_name_does_not_overwrite_another_surname_in_a_given_transcript(given, expected):
    script = f"A: Joining me now is John Chen, who runs a school. What is going on?\nB: {FILLER}"
    near = {given: (Person("John Chin"),)}
    assert names(script, **near) == expected
    assert names(script, recognised=True, **near) == {"B": "John Chin"}


def test_a_first_name_that_the_recogniser_spelt_otherwise_is_the_same_person():
    script = f"""
A: {FILLER} More now from our correspondent Catherine Whitlock. Hi, Katherine.
B: Well, thanks. {FILLER}
"""
    alike = beliefs(script.replace("Katherine", "Catherine"), recognised=True)["B"]
    assert beliefs(script, recognised=True)["B"] == pytest.approx(alike, abs=0.05)
