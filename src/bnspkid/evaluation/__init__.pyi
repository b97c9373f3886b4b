from .analysis import Enrolment, SystemOutput, analyse
from .bootstrap import bootstrap_interval, paired_bootstrap
from .detection import actual_dcf, cllr, det_curve, eer, min_cllr, min_dcf
from .errors import DiarizationErrors, NamingErrors, diarization_errors, keep_names, naming_errors
from .speakers import (
    GivenName,
    Retrieval,
    confident_counts,
    given_names,
    named_time,
    same_person,
    speaker_counts,
    speaker_times,
)
from .verification import (
    Trials,
    Verification,
    read_scores,
    read_trials,
    score_trials,
    verification_table,
    write_scores,
)

__all__ = [
    "DiarizationErrors",
    "Enrolment",
    "GivenName",
    "NamingErrors",
    "Retrieval",
    "SystemOutput",
    "Trials",
    "Verification",
    "actual_dcf",
    "analyse",
    "bootstrap_interval",
    "cllr",
    "confident_counts",
    "det_curve",
    "diarization_errors",
    "eer",
    "given_names",
    "keep_names",
    "min_cllr",
    "min_dcf",
    "named_time",
    "naming_errors",
    "paired_bootstrap",
    "read_scores",
    "read_trials",
    "same_person",
    "score_trials",
    "speaker_counts",
    "speaker_times",
    "verification_table",
    "write_scores",
]
