import re
from dataclasses import replace

import numpy as np
import pytest

from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.names import Person
from bnspkid.core.result import Result
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Turn, Word
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.training.tree import train_tree
from bnspkid.experiments.training.tree_growth import Example, Growth, grow_tree
from bnspkid.text.first_names import first_names
from bnspkid.text.occurrences import ROLES, Occurrence, occurrences
from bnspkid.text.semantic_tree import GAP, fits
from bnspkid.text.spelling import Spellings
from bnspkid.text.tokens import tokenize
from bnspkid.text.tree import TreeSource

PEOPLE = (Person("Maria Novak"), Person("Peter Lund", ("Pete Lund",)), Person("Hélène Roux"))
TALK = "The prices went up again this year and nobody in town can say when that will stop."
PROPOS = "Les prix ont encore monté cette année et personne ici ne sait quand cela va finir."


def case(*script, language="en", people=PEOPLE, **rest):
    turns, words = [], []
    for speaker, text in script:
        start = len(words)
        words += [
            Word(at / 3, (at + 1) / 3, w, speaker) for at, w in enumerate(text.split(), start)
        ]
        turns.append(Turn(start / 3, len(words) / 3, speaker))
    return Case(tuple(turns), tuple(words), language, people, **rest)


def best(shown, source=None):
    piece = max((source or TreeSource()).evidence(shown), key=lambda piece: piece.mass)
    return piece.speaker, piece.name


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize(
    ("language", "said", "speaker"),
    [
        ("en", f"Hello and welcome. I'm Maria Novak. {TALK}", "B"),
        ("en", f"Maria Novak, thank you very much. {TALK}", "A"),
        ("en", f"{TALK} Joining me now is Maria Novak.", "C"),
        ("fr", f"Bonjour, je suis Maria Novak. {PROPOS}", "B"),
        ("fr", f"Merci Maria Novak. {PROPOS}", "A"),
        ("fr", f"{PROPOS} Le journal de Maria Novak.", "C"),
        ("fr", "La parole est à Mme Maria Novak.", "C"),
    ],
)
def test_the_shipped_trees_know_the_usual_cues(language, said, speaker, bare):
    script = [("A", TALK), ("B", said), ("C", TALK)]
    if bare:
        script = [(label, re.sub("[.,]", "", text.lower())) for label, text in script]
    assert best(case(*script, language=language)) == (speaker, "Maria Novak")


def test_a_person_who_is_talked_about_gives_no_evidence():
    said = f"{TALK} {TALK} But what Peter Lund said was not true at all. {TALK} {TALK}"
    assert not list(TreeSource().evidence(case(("A", TALK), ("B", said), ("C", TALK))))


def test_evidence_has_the_listed_name_its_time_and_a_quote():
    (piece,) = TreeSource().evidence(case(("A", "Hello. I'm Pete Lund."), ("B", TALK)))
    assert (piece.name, piece.source, piece.time) == ("Peter Lund", "words", 2 / 3)
    assert piece.quote == "Hello. I'm Pete Lund."


def test_a_name_of_the_other_gender_is_ignored():
    shown = case(("A", f"Hello. I'm Maria Novak. {TALK}"))
    assert best(replace(shown, genders={"A": "female"})) == ("A", "Maria Novak")
    assert not list(TreeSource().evidence(replace(shown, genders={"A": "male"})))


def test_a_closed_list_is_obeyed_and_known_names_serve_without_one():
    script = ("A", f"Hello. I'm Ines Okafor. {TALK}")
    assert not list(TreeSource().evidence(case(script, known=("Inès Okafor",))))
    assert best(case(script, people=None, known=("Inès Okafor",))) == ("A", "Inès Okafor")
    assert best(case(script, people=None)) == ("A", "Ines Okafor")


def test_nothing_comes_of_an_empty_case_or_an_unknown_language():
    assert TreeSource().languages == ("en", "fr")
    assert not list(TreeSource().evidence(Case((), language="en")))
    assert not list(TreeSource().evidence(case(("A", "I'm Maria Novak."), language="de")))


def test_bad_options_are_refused(tmp_path):
    with pytest.raises(InputError, match="min_mass"):
        TreeSource(min_mass=2)
    with pytest.raises(ModelError, match="no such model"):
        TreeSource(model=tmp_path / "none.safetensors").rules()


def found_in(shown):
    tokens = tokenize(word.text for word in shown.words)
    return list(occurrences(shown.words, shown.turns, tokens, Spellings(PEOPLE).find(tokens)))


def test_an_occurrence_sees_its_own_turn_with_other_names_masked():
    first, _ = found_in(case(("A", TALK), ("B", "Well, Maria Novak and Peter Lund?"), ("C", TALK)))
    assert (first.left, first.right) == ((",", "well", "|"), ("and", "PERSON", "?", "|"))
    assert first.speakers == ("A", "B", "C")


def test_a_murmur_inside_a_turn_is_not_the_next_turn():
    shown = case(("A", f"{TALK} Here is Maria Novak."), ("C", TALK))
    (found,) = found_in(replace(shown, turns=(*shown.turns, Turn(1, 1.5, "B"))))
    assert found.speakers == (None, "A", "C")


def test_patterns_match_as_regular_expressions_do():
    random = np.random.default_rng(0)
    for _ in range(2000):
        pattern = (*random.choice(["a", "b", GAP], random.integers(5)), GAP)
        symbols = "".join(random.choice(["a", "b", "c"], random.integers(7)))
        expected = re.fullmatch("".join(pattern).replace(GAP, ".*"), symbols) is not None
        assert fits(pattern, symbols) == expected


def test_growth_finds_a_planted_pattern_and_its_leaves_hold_what_they_count():
    random = np.random.default_rng(0)
    examples = []
    for _ in range(1500):
        left, right = ("".join(random.choice(list("abcdef"), 6)) for _ in range(2))
        until_end = random.uniform(0, 12)
        role = "next" if re.match(".*ab", left) else "other"
        role = "current" if right[0] == "c" and until_end <= 6 else role
        found = Occurrence("N", 0, "", (None, "A", None), tuple(left), tuple(right), 0, until_end)
        examples.append(Example(found, role, 1))
    tree = grow_tree(examples, list("abcdef"), Growth(min_gain=5, min_examples=3, prior=0.1))
    guesses = [ROLES[np.argmax(tree.classify(example.occurrence))] for example in examples]
    assert np.mean([g == e.role for g, e in zip(guesses, examples, strict=True)]) > 0.99

    def check(node, rows):
        for child in node.children:
            check(child, [row for row in rows if child.question.fits(row)])
            rows = [row for row in rows if not child.question.fits(row)]
        assert len(rows) == node.examples

    check(tree, [example.occurrence for example in examples])


def german_show(number):
    host, guest = "Uwe Kranz", f"Gast{'abcdefghijkl'[number]} Berg"
    filler = "das wetter war heute wieder sehr schlecht und das bleibt auch morgen so"
    shown = case(
        (host, f"{filler} {filler} ich bin {host} {filler} {filler} wir begrüßen {guest} {filler}"),
        (guest, f"{filler} {filler} gestern sagte Eva Stein {filler} {filler}"),
        ("speaker#1", filler),
        ("Eva Stein", filler),
    )
    return Episode(Result(f"show{number}", shown.turns, shown.words, language="de"))


def test_a_lab_trains_its_own_language_and_no_name_is_in_the_rules(tmp_path):
    train_tree([german_show(number) for number in range(12)], out=tmp_path / "de.safetensors")
    source = TreeSource(model=tmp_path / "de.safetensors")
    assert source.languages == ("de",)
    assert not re.search("uwe|kranz|berg|eva|stein", source.rules())
    said = german_show(0).reference
    shown = Case(said.turns, said.words, "de", (Person("Uwe Kranz"), Person("Eva Stein")))
    assert [(e.speaker, e.name) for e in source.evidence(shown)] == [("Uwe Kranz", "Uwe Kranz")]


def test_written_patterns_teach_what_the_transcripts_lack(tmp_path):
    (tmp_path / "de.yaml").write_text(
        "language: de\nrules:\n"
        "  show: ['@anchor {talk} {talk} @guest {talk} @anchor Danke {guest}. {talk} {talk}']"
    )
    talk = "Das ist wieder sehr schlecht und das bleibt auch morgen so."
    said = case(("Uwe Kranz", f"{talk} Ich bin Uwe Kranz. {talk}"))
    data = [Episode(Result("show", said.turns, said.words, language="de"))] * 10
    train_tree(data, patterns=[tmp_path / "de.yaml"], synthetic=20, out=tmp_path / "de.st")
    shown = case(("A", talk), ("B", f"Danke Maria Novak. {talk} {talk}"), language="de")
    assert best(shown, TreeSource(model=tmp_path / "de.st")) == ("A", "Maria Novak")


def test_the_shipped_rules_hold_no_common_first_name():
    words = set(re.findall(r"[a-z]+", TreeSource().rules().split("\n#", 1)[1]))
    assert {"joining", "parole"} <= words
    assert not {word for word in words if first_names().spread(word) > 4}


def test_a_corpus_without_spoken_names_is_refused(tmp_path):
    shown = case(("Maria Novak", TALK))
    with pytest.raises(InputError, match="full name"):
        train_tree([Episode(Result("u", shown.turns, shown.words))], out=tmp_path / "t")
