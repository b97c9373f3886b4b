"""The shipped model on the habits of each language's air."""

import re

import pytest
from bulletins import BULLETIN, FILLER, FRENCH, PEOPLE, SOURCE, beliefs, names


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


def test_two_guests_who_are_introduced_together_need_a_cue_to_tell_them_apart():
    script = f"""
A: Joining me now are Maria Novak of the union and Susan Lund, who runs a school. Susan, you first.
B: {FILLER}
A: And do you agree with that?
C: {FILLER}
A: Thank you both.
"""
    assert names(script) == {"B": "Susan Lund", "C": "Maria Novak"}
    unsure = beliefs(script.replace("Susan, you first.", "Who wants to start?"))
    assert max(*unsure["B"].values(), *unsure["C"].values()) == pytest.approx(0.5)


def test_a_surname_with_a_particle_is_no_full_name():
    script = f"A: Bonsoir Odile Le Braz.\nB: {FRENCH}\n" + f"A: Madame Le Braz ?\nB: {FRENCH}\n" * 9
    assert names(script, "fr") == {"B": "Odile Le Braz"}


@pytest.mark.parametrize(
    ("language", "lead", "first", "surname", "answer"),
    [
        ("en", "Joining us now is", "Mary Ann", "Dunphy", f"Thank you. {FILLER}"),
        ("es", "Le damos la palabra a", "José Luis", "Ferrer", "Gracias. Todo va bien."),
    ],
)
def test_a_double_first_name_is_no_full_name(language, lead, first, surname, answer):
    assert names(f"A: {lead} {first}.\nB: {answer}", language) == {}
    whole = f"{first} {surname}"
    assert names(f"A: {lead} {whole}.\nB: {answer}", language) == {"B": whole}
