import math

import numpy as np
import pytest
from scipy.stats import bootstrap

from bnspkid.core.result import Result, Speaker
from bnspkid.core.timeline import Span, Turn
from bnspkid.evaluation.bootstrap import bootstrap_interval
from bnspkid.evaluation.errors import NamingErrors
from bnspkid.evaluation.speakers import (
    Retrieval,
    confident_counts,
    name_verdicts,
    named_time,
    speaker_counts,
    speaker_times,
)

TRUTH = (Turn(0, 10, "Ann_LEE"), Turn(10, 14, "Bo Ek"), Turn(14, 20, "speaker#1"))
OUTPUT = (Turn(2, 12, "Ann Lee"), Turn(12, 20, "Bo Ek"), Turn(20, 21, "Cy Twomb"))


def test_fm_follows_the_papers_definition():
    bo = speaker_times(TRUTH, OUTPUT)["bo ek"]
    assert (bo.precision, bo.recall) == (2 / 8, 2 / 4)
    assert bo.f_measure == pytest.approx(2 * bo.precision * bo.recall / (bo.precision + bo.recall))
    assert speaker_times(TRUTH, ())["bo ek"].f_measure == 0


def test_time_sums_over_names():
    assert named_time(TRUTH, OUTPUT) == Retrieval(correct=10, given=19, expected=14)


def test_a_name_is_right_when_its_bearer_speaks_most_under_it():
    assert name_verdicts(TRUTH, OUTPUT) == {"ann lee": True, "bo ek": False, "cy twomb": False}
    assert speaker_counts(TRUTH, OUTPUT) == Retrieval(1, 3, 2)


def test_speakers_outside_the_scored_regions_do_not_count():
    assert speaker_counts(TRUTH, OUTPUT, scored=[Span(0, 10)]) == Retrieval(1, 1, 1)


def test_only_confident_names_count():
    speakers = (Speaker("Ann Lee", 0.95), Speaker("Bo Ek", 0.9), Speaker("Cy Twomb", 0.6))
    result = Result("show", OUTPUT, speakers=speakers)
    assert confident_counts(TRUTH, result).precision == 0.5
    assert math.isnan(confident_counts(TRUTH, result, confidence=0.99).precision)


def test_the_interval_is_scipys_and_is_seeded():
    random = np.random.default_rng(1)
    totals = random.uniform(100, 900, 30)
    wrong = totals * random.beta(1, 8, 30)
    shows = [NamingErrors(w, total=t) for w, t in zip(wrong, totals, strict=True)]
    theirs = bootstrap(
        (wrong, totals),
        lambda w, t, axis: w.sum(axis) / t.sum(axis),
        paired=True,
        method="percentile",
        random_state=0,
    )
    ours = bootstrap_interval(shows, lambda errors: errors.rate, draws=9999)
    assert ours == pytest.approx(tuple(theirs.confidence_interval), abs=0.002)
    assert ours == bootstrap_interval(shows, lambda errors: errors.rate, draws=9999)


def test_one_show_has_no_interval():
    assert np.isnan(bootstrap_interval([NamingErrors(1, total=2)], lambda e: e.rate)).all()


def test_a_near_spelling_is_the_right_person_once_unless_it_is_anothers_name():
    truth = Turn(0, 9, "Jon Tivolle"), Turn(9, 12, "Ann Lee"), Turn(12, 15, "Ann Lea")
    output = Turn(0, 6, "Jon Tivol"), Turn(6, 9, "John Tivolle"), Turn(9, 12, "Ann Lea")
    assert not any(name_verdicts(truth, output).values())
    verdicts = name_verdicts(truth, output, exact=False)
    assert verdicts == {"jon tivol": True, "john tivolle": False, "ann lea": False}
