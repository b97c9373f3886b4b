import tomllib
from dataclasses import fields

import pytest

from bnspkid.core.timeline import Word
from bnspkid.text.finding import full_names, people_in
from bnspkid.text.language import guess_language
from bnspkid.text.languages import FOLDER, LANGUAGES, Language, language
from bnspkid.text.spelling import SAME_PERSON, Spellings, name_distance
from bnspkid.text.tokens import name_tokens


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_folder_holds_known_fields_whose_words_are_token_keys(code):
    stated = tomllib.loads((FOLDER / code / "words.toml").read_text("utf-8"))
    known = {field.name for field in fields(Language)} | {"titles_of_men", "titles_of_women"}
    assert stated.keys() <= known
    for field in stated.keys() - {"names", "two_surnames"}:
        assert [(word,) for word in stated[field].split()] == list(
            map(name_tokens, stated[field].split())
        )


def test_titles_belong_to_their_language():
    assert "herr" in language("de").titles
    assert "herr" not in language("en").titles
    assert {"herr", "mrs", "madame"} <= language("it").titles.keys()


@pytest.mark.parametrize(
    ("code", "heard", "meant"),
    [("de", "Anna Maier", "Anna Meyer"), ("es", "Ana Basques", "Ana Vázquez")],
)
def test_a_language_s_sounds_join_its_spellings(code, heard, meant):
    assert name_distance(heard, meant, code) < name_distance(heard, meant, "en")
    assert name_distance(heard, meant, code) < SAME_PERSON


def test_a_spanish_name_is_said_without_its_second_surname():
    listed = Spellings(["Pablo Quintana Ruiz"])
    assert listed.best("Pablo Quintana", "es") == "Pablo Quintana Ruiz"
    assert listed.best("Pablo Quintana", "en") is None


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("pl", "Dobry wieczór, to są wiadomości. Rząd przyjął dziś nowy budżet."),
        ("cs", "Dobrý večer, tady jsou zprávy. Vláda dnes schválila nový rozpočet."),
        ("no", "God kveld, dette er nyhetene. Regjeringen la i dag fram et nytt budsjett."),
        ("en", "GOOD EVENING THE GOVERNMENT PASSED ITS BUDGET TODAY"),
        ("fr", "Bonsoir à tous, le gouvernement a présenté son budget."),
        (None, "12 ... 7"),
    ],
)
def test_the_language_is_identified(code, text):
    assert guess_language([Word(0, 1, word) for word in text.split()]) == code


def test_people_are_found_in_show_notes():
    notes = "Guests\nMaria Novak\nTomas Okafor\n\nWith Maria Novak, of George Mason University."
    assert people_in(notes, "en") == ["Maria Novak", "Tomas Okafor"]
    assert people_in("") == []


def test_a_found_name_gives_its_words():
    words = ["Merci", "à", "Jean-Luc", "Delorme,", "et", "bonsoir."]
    (found,) = full_names(words, "fr")
    assert (words[found.start : found.stop], found.name) == (words[2:4], "Jean-Luc Delorme")
