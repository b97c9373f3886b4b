"""The shipped model, on short shows written for these tests."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from bnspkid.core.errors import ModelError
from bnspkid.core.names import Person
from bnspkid.core.result import Result
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Turn, Word
from bnspkid.fusion.decision import Fusion
from bnspkid.text.context.model import shipped_model
from bnspkid.text.context.source import ContextSource

SOURCE = ContextSource()

BULLETIN = """
A: Good evening, I'm Irene Kowalczyk. The harbour strike has entered its second week, and the
 transport minister, Alan Prescott, has refused to comment. Tomas Okafor has been at the docks.
B: The cranes have not moved since Monday and the lorries are queuing for miles. Greta Lindqvist
 runs a small haulage firm. She says time is running out.
C: We can hold on for another week, and after that I will have to send my drivers home.
B: Talks resume in the morning. Tomas Okafor, Coast Radio, Dover.
A: Thanks, Tomas. And now the weather, which stays dry until the weekend.
"""
PEOPLE = {"A": "Irene Kowalczyk", "B": "Tomas Okafor", "C": "Greta Lindqvist"}
FILLER = "The figures are worse than last year and nobody expects them to improve before spring."
FRENCH = "La situation reste tendue et les négociations doivent reprendre demain matin."


def case(script, language="en", **options):
    turns, words = [], []
    for speaker, text in re.findall(r"^([A-Z]): (.*?)(?=^[A-Z]:|\Z)", script, re.M | re.S):
        first = len(words)
        words += [Word(n / 3, (n + 1) / 3, w, speaker) for n, w in enumerate(text.split(), first)]
        turns.append(Turn(first / 3, len(words) / 3, speaker))
    return Case(tuple(turns), tuple(words), language, **options)


def beliefs(script, language="en", **options):
    combined = Fusion().beliefs(SOURCE.evidence(case(script, language, **options)))
    return {speaker: belief.shares for speaker, belief in combined.items()}


def names(script, language="en", **options):
    given = case(script, language, **options)
    result = Fusion().decide(Result("show", given.turns, evidence=tuple(SOURCE.evidence(given))))
    labels = dict.fromkeys(turn.speaker for turn in given.turns)
    return {label: s.name for label, s in zip(labels, result.speakers, strict=True) if s.name}


def restyled(script, style):
    return re.sub(r"(?m)(?<=^[A-Z]:).*|^ .*", lambda line: style(line[0]), script)


@pytest.mark.parametrize(
    "style",
    [
        str,
        str.lower,
        lambda text: re.sub("[.,]", "", text),
        lambda text: re.sub("[.,]", "", text).upper(),
        lambda text: re.sub("[.,']", "", text).lower(),
    ],
)
def test_a_bulletin_is_named_whatever_its_case_and_punctuation(style):
    assert names(restyled(BULLETIN, style)) == PEOPLE


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (f"A: {FILLER}\nB: {FILLER} Nadia Petrescu, BBC News, Bucharest.", {"B": "Nadia Petrescu"}),
        (f"A: {FILLER}\nB: {FILLER} For NPR News, I'm Owen Vance.\nA: So.", {"B": "Owen Vance"}),
        (f"A: {FILLER}\nB: {FILLER}\nA: That was Senator Ruth Calloway.", {"B": "Ruth Calloway"}),
        (
            f"A: Joining me now is Dr. Ludwig van der Berg. Welcome.\nB: Thank you. {FILLER}",
            {"B": "Ludwig van der Berg"},
        ),
        (f"A: Hello, my name is Siobhán O'Malley-Reyes. {FILLER}", {"A": "Siobhán O'Malley-Reyes"}),
        (
            f"A: Our guest is Professor J. K. Whitlock. Good morning.\nB: Good morning. {FILLER}",
            {"B": "J. K. Whitlock"},
        ),
        (
            f"A: Here is Mary Ellen Dunphy with the sport.\nB: Thanks. {FILLER}",
            {"B": "Mary Ellen Dunphy"},
        ),
        (f"A: The novelist Edgar Whitcombe died yesterday. {FILLER} {FILLER}\nB: {FILLER}", {}),
        (f"A: I'm sorry, this is New York. {FILLER}\nB: I'm American. {FILLER}", {}),
    ],
)
def test_habits_of_english_air(script, expected):
    assert names(script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "A: d'accord , Sophie . il est 8 heures .\nB: le journal , Marc Delavigne :\n"
            f"A: bonjour ! {FRENCH}",
            {"A": "Marc Delavigne"},
        ),
        (
            f"A: {FRENCH} Le reportage d'Hélène Le Guennec.\nB: {FRENCH} {FRENCH}",
            {"B": "Hélène Le Guennec"},
        ),
        (
            f"A: {FRENCH}\nB: {FRENCH}\nA: Merci Jean-Noël de Varenne. {FRENCH}",
            {"B": "Jean-Noël de Varenne"},
        ),
        (
            f"A: Bonsoir, je suis Claire Vasseur. {FRENCH} "
            f"Écoutez le maire, Yann Kervella.\nB: {FRENCH}",
            {"A": "Claire Vasseur", "B": "Yann Kervella"},
        ),
        (f"A: L'écrivain Paul Delorme est mort hier. {FRENCH} {FRENCH}\nB: {FRENCH}", {}),
    ],
)
def test_habits_of_french_air(script, expected):
    assert names(script, "fr") == expected


def test_a_first_name_that_is_a_word_in_lower_case():
    script = restyled(BULLETIN.replace("Greta", "Grace"), str.lower)
    assert names(script).get("C") == "Grace Lindqvist"


def test_a_compound_first_name_or_a_name_and_a_verb_is_no_full_name():
    script = f"""
A: With me tonight is Marie-Claire Novak. {FILLER} Marie-Claire, is that fair?
B: {FILLER}
A: Thanks, Marie-Claire. Laura runs the depot. Laura rescinded the order. Laura, why?
C: {FILLER}
A: Thanks, Laura.
"""
    assert names(script) == {"B": "Marie-Claire Novak"}


def test_first_names_and_titles_lead_to_the_full_name():
    script = f"""
A: With me tonight are Maria Castellan and Viktor Novak. {FILLER} Mr Novak, is that fair?
B: {FILLER}
A: Maria, what do you say to that?
C: {FILLER}
A: Thanks, Maria. Mr Novak?
B: {FILLER}
"""
    assert names(script) == {"B": "Viktor Novak", "C": "Maria Castellan"}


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
    ("language", "script", "expected"),
    [
        (
            "de",
            "A: Guten Abend, mein Name ist Katrin Vollmer. Der Minister Jens Harbach ist heute "
            "zurückgetreten. Aus Kiel berichtet Stefan Lüders.\nB: Die Lage im Hafen bleibt "
            "angespannt, und die Gespräche gehen morgen weiter.\nA: Danke, Stefan.",
            {"A": "Katrin Vollmer", "B": "Stefan Lüders"},
        ),
        (
            "es",
            "A: Buenas noches, soy Lucía Ferrer. El ministro Andrés Molina ha dimitido hoy. Nos "
            "acompaña el doctor Pablo Quintana Ruiz. Doctor Quintana, ¿qué ha pasado?\nB: La "
            "situación es muy difícil y no sabemos cuándo va a terminar.\nA: Muchas gracias.",
            {"A": "Lucía Ferrer", "B": "Pablo Quintana Ruiz"},
        ),
    ],
)
def test_german_and_spanish_are_read(language, script, expected):
    assert SOURCE.reads(language)
    assert names(script, language) == names(script, None) == expected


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


def test_a_job_stands_for_the_name_that_it_was_tied_to():
    script = f"""
A: Prime Minister Ruth Calloway is under pressure over the harbour strike. {FILLER} Unions want
 more money.
B: Our members have waited long enough for a fair deal.
A: {FILLER} But this morning the Prime Minister was standing firm.
C: I will not be bullied, and my government will see this through.
A: {FILLER} Tomas Okafor, Seven News.
"""
    assert names(script) == {"A": "Tomas Okafor", "C": "Ruth Calloway"}


def test_who_gathered_the_words_is_not_who_says_them():
    script = f"A: {FRENCH}\nB: On n'en peut plus, nous.\nA: Propos recueillis par Marc Delavigne."
    assert names(script, "fr") == {}


@pytest.mark.parametrize("sponsor", ["Victoria College", "the Walter Hensley Foundation"])
def test_an_organisation_is_nobody(sponsor):
    assert beliefs(f"A: {FILLER} And now a word from {sponsor}.\nB: {FILLER}") == {}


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

    assert belief(0.9) == pytest.approx(beliefs(BULLETIN)["A"]["Irene Kowalczyk"], abs=0.005)
    assert belief(0.1) < 0.65 < 0.9 < belief(0.9)
    assert belief(0.1, known=("Irene Kowalczyk",)) > 0.9


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        ("The late news, with me, Helen Marsh.", {"A": "Helen Marsh"}),
        ("And with me, Helen Marsh, professor of economics. Welcome.", {"B": "Helen Marsh"}),
        ("Iowa Congresswoman Helen Marsh.", {"B": "Helen Marsh"}),
        ("Police say Helen Marsh died at the scene. Her neighbours are in shock.", {}),
    ],
)
def test_the_same_place_in_a_turn_points_to_whom_its_words_say(lead, expected):
    answer = "Thanks. " * lead.endswith("Welcome.") + FILLER
    assert (
        names(f"A: {lead} {FILLER * lead.startswith('The')}\nB: {answer}\nA: {FILLER}") == expected
    )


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
