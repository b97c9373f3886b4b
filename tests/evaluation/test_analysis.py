from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from bnspkid.core.errors import InputError
from bnspkid.core.timeline import Span, Turn
from bnspkid.evaluation.analysis import Enrolment, SystemOutput, analyse
from bnspkid.evaluation.characteristics import speech_characteristics
from bnspkid.evaluation.prediction import predict_recognition
from bnspkid.report import analysis as figures

PLOTS = (
    figures.plot_fm_distribution,
    figures.plot_diarization_effect,
    figures.plot_importances,
    figures.plot_decision_tree,
)
TRUTH = {
    "monday": [Turn(0, 20, "Ann_LEE"), Turn(20, 25, "Bo Ek"), Turn(25, 40, "Cy Roth")],
    "tuesday": [Turn(0, 30, "Ann Lee"), Turn(30, 40, "Di Ng"), Turn(40, 50, "speaker#1")],
}
FIRST = SystemOutput(
    {"monday": [Turn(0, 10, "Ann Lee")], "tuesday": [Turn(40, 50, "Bo Ek")]},
    {"Ann Lee": Enrolment(60, 2), "Bo Ek": Enrolment(30, 1)},
    {"monday": [Turn(0, 20, "Ann Lee")], "tuesday": [Turn(0, 30, "Ann Lee")]},
)
SECOND = SystemOutput(
    {"monday": [Turn(0, 20, "Ann Lee"), Turn(25, 40, "Cy Roth")]},
    {"ann lee": Enrolment(100, 3, outside_seconds=40), "Cy Roth": Enrolment(45, 1)},
)


@pytest.fixture(scope="module")
def small():
    return analyse(TRUTH, {"first": FIRST, "second": SECOND})


def test_table_2_and_the_oracle(small):
    table = small.performance.set_index("system")
    assert table.loc["first"].tolist() == pytest.approx([200 / 15, 200 / 9, 2, 3, 2, 200 / 3])
    assert table.loc["second"].tolist() == pytest.approx([40, 200 / 3, 2, 3, 1, 100])
    assert table.loc["oracle"].tolist() == pytest.approx([40, 50, 1, 4, 2, 100])


def test_single_and_recurrent_speakers(small):
    counts = small.recurrence[["speakers", "speaker-shows", "Fm = 0"]].to_numpy().tolist()
    assert counts == [[2, 2, 1], [1, 2, 1], [1, 2, 1], [0, 0, 0]]


def test_failures_that_vanish_on_reference_turns(small):
    assert small.diarization.set_index("system").loc["first"].tolist()[:4] == [2, 1, 1, 1]
    assert "second" not in small.diarization["system"].tolist()


def test_training_is_that_of_the_best_system(small):
    ann = small.characteristics.set_index(["show", "speaker"]).loc["monday", "Ann Lee"]
    assert ann.filter(like="training").tolist() == [100, 60, 40, 3]


def test_characteristics_of_the_turns():
    turns = [Turn(1, 4, "Ann Lee"), Turn(4, 7, "Ann_Lee"), Turn(6, 9, "speaker#1")]
    turns += [Turn(11, 30, "Ann Lee"), Turn(12, 13, "speaker#1"), Turn(40, 50, "Bo Ek")]
    assert speech_characteristics(turns, [Span(0, 21)]) == {
        "ann lee": {
            "turns": 2,
            "speech (s)": 16,
            "mean turn (s)": 8,
            "longest turn (s)": 10,
            "overlaps": 2,
            "overlapped (s)": 2,
            "pause before (s)": 1.5,
            "pause after (s)": 0,
        }
    }


def test_leave_one_out_agrees_with_scikit_learns_classifier():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"speech": random.uniform(0, 60, 50)})
    recognised = table["speech"] + random.normal(0, 15, 50) > 20
    guesses = cross_val_predict(DecisionTreeClassifier(), table, recognised, cv=LeaveOneOut())
    theirs = precision_recall_fscore_support(recognised, guesses, labels=[True, False])
    ours = predict_recognition(table, recognised).table.iloc[:2]
    assert (
        pytest.approx(100 * np.array(theirs[:3]))
        == ours[["precision", "recall", "F-measure"]].to_numpy().T
    )


def test_elimination_keeps_the_causes_and_drops_the_noise():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(0, 60, (80, 4)), columns=["a", "speech", "b", "training"])
    found = predict_recognition(table, (table["speech"] > 20) & (table["training"] > 10))
    assert found.selected == ("speech", "training")
    assert found.importances.shape == (80, 2)
    assert found.importances.sum(axis=1).to_numpy() == pytest.approx(1)
    assert found.table["F-measure"].min() > 85


def test_on_pure_noise_only_the_papers_protocol_seems_to_predict():
    scores = []
    for seed in range(3):
        random = np.random.default_rng(seed)
        found = predict_recognition(pd.DataFrame(random.random((30, 5))), np.arange(30) % 2)
        scores.append(found.table.groupby("protocol")["F-measure"].mean())
    means = pd.DataFrame(scores).mean()
    assert means["optimal subset"] > means["nested selection"] + 8
    assert means["nested selection"] < 58


@pytest.mark.parametrize(
    "system",
    [
        SystemOutput(TRUTH, FIRST.dictionary),
        SystemOutput({}, FIRST.dictionary),
        SystemOutput(TRUTH, {}),
    ],
    ids=["no failure", "no success", "no dictionary"],
)
def test_one_outcome_gives_tables_and_says_why_it_predicts_nothing(system):
    analysis = analyse(TRUTH, {"only": system})
    assert analysis.prediction is None
    assert analysis.notes[0].startswith("No prediction")
    assert len(analysis.speaker_shows) == 10
    assert all(plot(analysis).texts for plot in PLOTS[1:])
    figures.plot_fm_distribution(analysis).savefig(BytesIO())


def test_figures_show_the_tables_counts(small):
    assert "few cases" in small.notes[0]
    bars = figures.plot_fm_distribution(small).axes[0].containers[0].datavalues
    assert bars.tolist() == [2, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]
    bars = figures.plot_diarization_effect(small).axes[0].containers[1].datavalues
    assert (bars[0], bars[-1]) == (1, 2)
    boxes = [text.get_text().split() for text in figures.plot_decision_tree(small).axes[0].texts]
    assert sum(int(box[1]) for box in boxes if box[0] == "✓") == 2
    ticks = figures.plot_importances(small).axes[0].get_yticklabels()
    assert {tick.get_text() for tick in ticks} == set(small.prediction.selected)


@pytest.mark.parametrize(
    ("references", "systems", "message"),
    [
        (TRUTH, {}, "at least one"),
        (TRUTH, {"oracle": FIRST}, "oracle"),
        (TRUTH, {"first": replace(FIRST, turns={"mondai": []})}, "did you mean monday"),
        ({"monday": [Turn(0, 1, "speaker#1")]}, {"first": FIRST}, "no named speaker"),
    ],
)
def test_bad_input_is_refused(references, systems, message):
    with pytest.raises(InputError, match=message):
        analyse(references, systems)


def test_many_speaker_shows_get_ten_folds():
    table = pd.DataFrame({"speech": np.random.default_rng(0).uniform(0, 60, 700)})
    found = predict_recognition(table, table["speech"] > 20)
    assert (found.importances.shape, found.table["F-measure"].min() > 99) == ((10, 1), True)
