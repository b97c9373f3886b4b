import pytest

from bnspkid.core.names import Person
from bnspkid.text.spelling import Spellings
from bnspkid.text.tokens import name_tokens, tokenize


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("qu’Éric l'a dit aujourd'hui", "qu' eric l' a dit aujourdhui"),
        ("la mort d' Édouard", "la mort d' edouard"),
        ("I'm O'Neill's (boss)", "im oneill 's boss"),
        ("« ZOÉ » -- Zoe\u0308", "zoe zoe"),
        ("Jean -Luc A.J. 7h30", "jean luc a j 7h30"),
    ],
)
def test_keys_ignore_case_accents_and_punctuation(text, keys):
    assert tokenize(text.split()).keys == tuple(keys.split())


def test_marks_and_word_indices():
    tokens = tokenize(["Dr.", "Jean", "-Luc", "Roy", "?", "Oui,", "lui."])
    assert tokens.marks == ("", "-", "", "?", ",", ".")
    assert tokens.words == (0, 1, 2, 3, 5, 6)
    assert tokens.texts[:3] == ("Dr", "Jean", "Luc")


def test_nothing_but_punctuation_has_no_tokens():
    assert len(tokenize(["...", "", "–"])) == 0


@pytest.mark.parametrize("name", ["Ann Lee", "Valéry Giscard d'Estaing", "J. R. O’Hara-Smith"])
def test_a_name_has_the_keys_that_it_has_in_speech(name):
    assert name_tokens(name.replace(" ", "_")) == tokenize(name.upper().split()).keys


def found(people, text):
    return [(m.start, m.stop, m.name) for m in Spellings(people).find(tokenize(text.split()))]


def test_the_longest_listed_name_wins():
    people = [Person("Ann Lee"), Person("Ann Lee Roy"), Person("Lee Roy")]
    assert found(people, "so ann lee roy, Ann Lee's") == [(1, 4, "Ann Lee Roy"), (4, 6, "Ann Lee")]


def test_a_name_does_not_cross_punctuation():
    assert found([Person("Ann Lee")], "Thanks, Ann. Lee is next") == []


def test_a_shared_alias_finds_nobody():
    people = [Person("Ann Lee", ("the Chief", "Annie")), Person("Bo Ek", ("the chief",))]
    assert found(people, "the chief and Annie") == [(3, 4, "Ann Lee")]
