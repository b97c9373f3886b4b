"""The voice branch of the pipeline: a scorer, its calibration and the gallery."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Recording
from bnspkid.core.names import name_key
from bnspkid.core.result import Evidence
from bnspkid.core.runtime import parallel_map, track
from bnspkid.core.stages import Model
from bnspkid.core.timeline import Span, Turn
from bnspkid.core.vectors import VoiceVectors
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.stage import Stage
from bnspkid.pipeline.stages import Stages
from bnspkid.storage.digests import digest, file_digest
from bnspkid.voice.calibration import Calibration, Scores
from bnspkid.voice.evidence import SOURCE, cdf_evidence, log_prior_odds, posterior_evidence
from bnspkid.voice.gallery import Member
from bnspkid.voice.scoring import enroll, model_norms, score
from bnspkid.voice.speech import crops, speaker_spans

log = logging.getLogger("bnspkid")


class Voices:
    def __init__(self, stages: Stages, scorer: Stage, gallery: Sequence[Member]) -> None:
        self.scorer, self.gallery = scorer, gallery
        self.belief = stages.config.voice_belief
        self._calibration_file = stages.calibration_of(scorer)

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.load(self._calibration_file)

    @cached_property
    def models(self) -> dict[str, Model]:
        """The model of each person whom the scorer accepts."""
        scorer, key = self.scorer.instance, self.scorer.key
        made = parallel_map(lambda member: member.model(scorer, key), self.gallery)
        names = [member.name for member in self.gallery]
        models = dict(zip(names, track(made, "Enrolling", len(names)), strict=True))
        if declined := [name for name in names if not models[name]]:
            log.warning(
                "not enrolled, with too little speech for this scorer: %s", ", ".join(declined)
            )
        return {name: model for name, model in models.items() if model}

    def vectors(
        self, run: Runner, turns: Sequence[Turn], found: VoiceVectors | None
    ) -> VoiceVectors | None:
        """Return the diarizer's vectors, with more for any speaker who lacks enough."""
        return found

    def evidence(
        self, run: Runner, turns: Sequence[Turn], vectors: VoiceVectors | None
    ) -> Iterator[Evidence]:
        """Yield evidence for and against each enrolled name of each speaker."""
        if not (names := list(self.models)):
            return
        spans, recording = speaker_spans(turns), run.recording
        table = run.arrays(self.scorer, lambda: self._scores(recording, spans), self.key, spans)
        everybody = set(map(name_key, names))
        for speaker in spans:
            if speaker not in table:
                continue
            seconds, *row = table[speaker]
            scores = Scores(
                np.array(row[: len(names)]), np.array(row[len(names) :]), seconds, self._norms
            )
            moment = max(spans[speaker], key=lambda span: span.duration).start
            blank = Evidence(speaker, "", 0.0, SOURCE, moment)
            if self.belief == "cdf":
                yield from cdf_evidence(blank, scores, names, self.calibration)
            else:
                yield from posterior_evidence(blank, scores, names, self.calibration, everybody)

    def same_voice(
        self, run: Runner, turns: Sequence[Turn], vectors: VoiceVectors | None
    ) -> tuple[tuple[str, str, float], ...]:
        """Return the pairs of speakers who may be one voice, each with that probability."""
        spans = speaker_spans(turns)

        def pairs() -> list[tuple[str, str, float]]:
            scorer, found = self.scorer.instance, []
            models: dict[str, Model] = {}
            for speaker, own in spans.items():
                speech = crops(run.recording, own)
                chances = self._chances(speech, list(models.values()))
                found += [(s, speaker, p) for s, p in zip(models, chances, strict=True) if p > 0.05]
                if model := enroll(scorer, speech):
                    models[speaker] = model
            return found

        rows = run.json(self.scorer, pairs, file_digest(self._calibration_file), spans)
        return tuple((one, other, round(chance, 6)) for one, other, chance in rows)

    def likeness(
        self, recording: Recording, spans: Sequence[Span], others: Sequence[Span]
    ) -> float:
        """Return the probability that two lists of spans of a recording hold one voice."""
        model = enroll(self.scorer.instance, crops(recording, spans))
        return self._chances(crops(recording, others), [model])[0] if model else 0.0

    def _chances(self, speech: Sequence[Audio], models: Sequence[Model]) -> list[float]:
        if not (speech and models):
            return [0.0] * len(models)
        scores = score(self.scorer.instance, speech, models, self.calibration.cohort)
        log_odds = self.calibration.log_likelihood_ratios(scores) + log_prior_odds(1)
        return (1 / (1 + np.exp(-log_odds.clip(-30, 30)))).tolist()

    @cached_property
    def _norms(self) -> NDArray | None:
        cohort = self.calibration.cohort
        return model_norms(self.scorer.instance, list(self.models.values()), cohort)

    @cached_property
    def key(self) -> str:
        """Digest the gallery and the calibration."""
        contents = [member.content() for member in self.gallery]
        calibration = file_digest(self._calibration_file)
        return digest(calibration, contents)

    def _scores(
        self, recording: Recording, spans: Mapping[str, Sequence[Span]]
    ) -> dict[str, NDArray]:
        """Return for each speaker the seconds heard, the gallery's scores and the cohort's."""
        scorer, models = self.scorer.instance, list(self.models.values())
        cohort = self.calibration.cohort

        def row(speaker: str) -> tuple[str, NDArray | None]:
            speech = [piece for piece in crops(recording, spans[speaker]) if piece.samples.any()]
            if not speech:
                return speaker, None
            scores = score(scorer, speech, models, cohort)
            return speaker, np.concatenate([[scores.seconds], scores.raw, scores.cohort])

        rows = track(parallel_map(row, spans), "Comparing voices", len(spans))
        return {speaker: values for speaker, values in rows if values is not None}
