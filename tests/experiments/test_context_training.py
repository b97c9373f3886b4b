from random import Random

import numpy as np
import pytest

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.runtime import running
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Turn, Word
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.training.boosting import as_forest, boost
from bnspkid.experiments.training.context import train_context
from bnspkid.experiments.training.patterns import Patterns
from bnspkid.experiments.training.sparse_logistic import Pace, fit_linear
from bnspkid.experiments.training.text_degradations import degrade, shift_edges
from bnspkid.fusion.decision import Fusion
from bnspkid.text.context.forest import Forest
from bnspkid.text.context.linear import hashed, sigmoid
from bnspkid.text.context.model import ContextModel
from bnspkid.text.context.source import ContextSource
from bnspkid.text.languages import FOLDER, LANGUAGES

GERMAN = """
language: de
rules:
  show: ["@anchor Guten Abend, ich bin {anchor}. {talk} <item> <item>"]
  item:
    - "@new @anchor {talk} Ein Bericht von {reporter}. @reporter {talk} {talk}"
    - "@new @anchor {talk} Gestern starb {someone}. @passer {talk} {talk}"
"""
SENTENCES = ["Es bleibt heute kalt.", "Das ist noch nicht sicher.", "Wir wissen es nicht genau."]


def german_episodes(tmp_path, count, seed):
    (tmp_path / "de.yaml").write_text(GERMAN)
    patterns, random = Patterns(tmp_path / "de.yaml"), Random(seed)
    names = [
        f"{first} {''.join(random.sample(['bra', 'ko', 'lin', 'dorf', 'stu', 'mer', 'zel'], 3))}"
        for first in ("Anna", "Peter", "Ursula", "Stefan", "Monika", "Jan") * 40
    ]
    for number in range(count):
        turns, words = [], []
        for who, text in patterns.show([name.title() for name in names], SENTENCES, random):
            first = len(words)
            words += [Word(n, n + 1, word, who) for n, word in enumerate(text.split(), first)]
            turns.append(Turn(first, len(words), who))
        yield Episode(Result(str(number), tuple(turns), tuple(words), language="de"))


def test_a_lab_trains_its_own_language(tmp_path):
    pytest.importorskip("lightgbm")
    data = list(german_episodes(tmp_path, 60, seed=0))
    for name, threads in (("first", 1), ("second", 3)):  # three make it fork
        with running(threads=threads):
            train_context(data, readings=2, trees=60, patterns=[], out=tmp_path / name)
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()

    source = ContextSource(model=tmp_path / "first")
    assert source.reads("de")
    assert not source.reads("en")
    for episode in german_episodes(tmp_path, 5, seed=1):
        show = episode.reference
        beliefs = Fusion().beliefs(source.evidence(Case(show.turns, show.words, "de")))
        said = " ".join(word.text for word in show.words)
        assert {(s, n) for s, b in beliefs.items() for n, p in b.shares.items() if p > 0.5} == {
            (turn.speaker, turn.speaker) for turn in show.turns if turn.speaker in said
        }


def test_a_lab_s_model_takes_its_language_s_patterns_by_default(tmp_path):
    pytest.importorskip("lightgbm")
    data = list(german_episodes(tmp_path, 24, seed=0))
    train_context(data, readings=2, synthetic=12, trees=60, out=tmp_path / "model")
    model = ContextModel.load(tmp_path / "model")
    assert "listed" not in model.features

    show = next(german_episodes(tmp_path, 1, seed=1)).reference
    evidence = ContextSource(model=tmp_path / "model").evidence(Case(show.turns, show.words, "de"))
    anchor = show.turns[0].speaker
    assert next(iter(Fusion().beliefs(evidence)[anchor].shares)) == anchor


def test_a_role_keeps_its_job_and_its_gender(tmp_path):
    (tmp_path / "en.yaml").write_text(
        "language: en\nrules:\n  job: [judge, mayor, nurse]\n"
        "  show: ['@a {b.first} {b.job} {b:he/she} {b.job} {view} {fact}']"
    )
    patterns, kinds = Patterns(tmp_path / "en.yaml"), {"view": ["we"]}
    shows = [patterns.show(["Mary Ek", "John Li"], ["it"], Random(n), kinds) for n in range(40)]
    assert {show[0][1] for show in shows} == {
        f"{name} {job} {pronoun} {job} we it"
        for name, pronoun in (("Mary", "she"), ("John", "he"))
        for job in ("judge", "mayor", "nurse")
    }


def test_too_few_transcripts_are_refused(tmp_path):
    with pytest.raises(InputError, match="at least 6 transcripts"):
        train_context(list(german_episodes(tmp_path, 2, seed=0)), out=tmp_path / "model")


def test_exported_trees_agree_with_lightgbm():
    pytest.importorskip("lightgbm")
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(1500, 6)).round(1).astype(np.float32)
    targets = (rows[:, 0] * rows[:, 1] + rows[:, 2] > 0).astype(float)
    boosters = [boost(rows, targets, np.ones(1500), trees=15, seed=seed) for seed in (0, 1)]
    expected = np.mean([booster.predict(rows, raw_score=True) for booster in boosters], axis=0)
    forest = Forest.mean([as_forest(booster) for booster in boosters])
    np.testing.assert_allclose(forest.logits(rows), expected, atol=1e-5)


def test_the_linear_model_recovers_known_rates_and_holds_shows_out():
    rng = np.random.default_rng(0)
    kind, shows = rng.integers(3, size=9000), np.arange(9000) // 100
    rates = np.array([0.1, 0.5, 0.8])
    targets = (rng.random(9000) < rates[kind]).astype(np.float32)[:, None]
    leak = shows * 2 + targets[:, 0].astype(int)  # tells the answer, within one show only
    model, held_out = fit_linear(
        hashed([(kind,), (leak,)]), targets, np.ones(9000, np.float32), shows, shows % 3,
        pace=Pace(0.5, 1.0), least_shows=2, seed=0,
    )  # fmt: skip
    np.testing.assert_allclose(sigmoid(held_out[:, 0]), rates[kind], atol=0.04)
    fresh = hashed([(np.arange(3),), (np.full(3, 999),)])
    np.testing.assert_allclose(sigmoid(model.logits(fresh)[:, 0]), rates, atol=0.03)


def test_shifted_edges_keep_every_word_in_order():
    script = [("AB"[n % 2], f"one{n} two{n} three{n} four{n}") for n in range(60)]
    shifted = shift_edges(script, Random(0))
    assert shifted != script
    assert " ".join(t for _, t in shifted).split() == " ".join(t for _, t in script).split()


def test_degrading_gives_every_fault_and_keeps_the_truth():
    script = [("Ann Whitlock", "Hello, I'm Ann Whitlock. Over to you."), ("Bo Ek", "Yes.")] * 10
    results = [degrade(script, Random(seed)) for seed in range(60)]
    texts = [" ".join(text for _, text in result.script) for result in results]
    assert any(result.script == script for result in results)
    assert any(text.islower() and "." not in text for text in texts)
    assert any(text.count("Hello") > text.count("Whitlock") for text in texts)
    assert any(len(result.script) < len(script) for result in results)
    assert any(len({label for label, _ in result.script}) > 2 for result in results)
    for result in results:
        assert {result.people[label] for label, _ in result.script} <= {"Ann Whitlock", "Bo Ek"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_shipped_patterns_expand_fully(language):
    patterns, random = Patterns(FOLDER / language / "patterns.yaml"), Random(0)
    for _ in range(300):
        script = patterns.show(["Ann Lee", "Bo van Ek"], ["It rains."], random)
        assert script
        assert not set("".join(text for _, text in script)) & set("<>[]{}|@")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- a list", "not a YAML file with"),
        ("language: en\nrules: {show: ['<greeting>']}", "`greeting`"),
        ("language: en\nrules: {show: ['a <show>']}", "without end"),
    ],
)
def test_a_faulty_pattern_file_is_explained(tmp_path, text, message):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        Patterns(tmp_path / "bad.yaml").show(["Ann Lee"], ["It rains."], Random(0))
