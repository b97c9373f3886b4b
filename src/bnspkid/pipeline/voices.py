"""The voice branch of the pipeline: a scorer, its calibration and the gallery."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Recording
from bnspkid.core.names import name_key
from bnspkid.core.result import Evidence
from bnspkid.core.runtime import parallel_map, track
from bnspkid.core.stages import Model
from bnspkid.core.timeline import Span, Turn, solo_turns, without
from bnspkid.core.vectors import NO_VECTORS, VoiceVectors
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.stage import Stage
from bnspkid.pipeline.stages import Stages
from bnspkid.storage.digests import digest, file_digest
from bnspkid.voice.calibration import Calibration, Scores
from bnspkid.voice.cosine import CosineScorer
from bnspkid.voice.evidence import (
    SOURCE,
    cdf_evidence,
    log_prior_odds,
    posterior_evidence,
    same_voice_chances,
)
from bnspkid.voice.gallery import Member
from bnspkid.voice.scoring import enroll, model_norms, score
from bnspkid.voice.speech import crops, speaker_spans

log = logging.getLogger("bnspkid")

_LEAST_CHANCE = 0.05  # of being one voice, for which a pair of speakers is recorded
# An archive judges every speaker as if heard this long. The allowance that a calibration makes for
# short speech would let a stray fragment take a voice's place before the real speaker of its show.
_LINKED_SECONDS = 60.0

Voiceprint = tuple[NDArray, float, float]  # a unit vector; a cosine with it has the LLR a * cos + b


class Voices:
    """Compares a show's speakers with the gallery and with one another.

    The `cosine` scorer works from the show's `VoiceVectors`. Any other is given the sound.
    """

    def __init__(self, stages: Stages, scorer: Stage, gallery: Sequence[Member]) -> None:
        self.scorer, self.gallery = scorer, gallery
        self.belief = stages.config.voice_belief
        self._stages = stages
        self._calibration_file = stages.calibration_of(scorer)

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.load(self._calibration_file)

    @cached_property
    def key(self) -> str:
        """Digest the gallery and the calibration."""
        contents = [member.content() for member in self.gallery]
        return digest(file_digest(self._calibration_file), contents)

    @cached_property
    def models(self) -> dict[str, Model]:
        """The model of each person whom the scorer accepts."""
        scorer, key = self.scorer.instance, self.scorer.key
        made = parallel_map(lambda member: member.model(scorer, key), self.gallery)
        names = [member.name for member in self.gallery]
        models = dict(zip(names, track(made, "Enrolling", len(names)), strict=True))
        if declined := [name for name in names if not models[name]]:
            log.warning(
                "not enrolled, with too little speech of one voice for this scorer: %s",
                ", ".join(declined),
            )
        return {name: model for name, model in models.items() if model}

    def vectors(
        self, run: Runner, turns: Sequence[Turn], found: VoiceVectors | None
    ) -> VoiceVectors | None:
        """Return the diarizer's vectors, with more for any speaker who lacks enough."""
        if not self._by_vectors:
            return found
        diarizer, scorer = self._stages.bare_diarizer, self.scorer.instance
        embedder = diarizer and diarizer.options.get("embedder")
        known = found if found and embedder == self.scorer.options["embedder"] else NO_VECTORS
        wanted = []
        for own in _solo_spans(turns).values():
            heard, spoken = known.inside(own), sum(span.duration for span in own)
            # What a diarizer leaves of a short turn is mostly its pauses.
            if heard.seconds.sum() < min(scorer.ample_seconds / 3, spoken / 3):
                rest = without(own, (Span(*span) for span in heard.spans.tolist()))
                wanted.append((rest, float(scorer.ample_seconds - heard.seconds.sum())))

        def listen() -> Mapping[str, NDArray]:
            made = parallel_map(lambda each: scorer.listen(run.recording, *each), wanted)
            return vars(sum(track(made, "Listening to voices", len(wanted)), NO_VECTORS))

        return known + VoiceVectors(**run.arrays(self.scorer, listen, wanted)) if wanted else known

    def evidence(
        self, run: Runner, turns: Sequence[Turn], vectors: VoiceVectors | None
    ) -> Iterator[Evidence]:
        """Yield evidence for and against each enrolled name of each speaker."""
        if not (names := list(self.models)):
            return
        spans, models = speaker_spans(turns), list(self.models.values())
        if self._by_vectors:
            heard = self._matched(self._probes(turns, vectors), models)
        else:
            table = run.arrays(
                self.scorer, lambda: self._scored(run.recording, spans, models), self.key, spans
            )
            heard = _unpacked(table, len(names))
        everybody = set(map(name_key, names))
        adapted = self.calibration.adapted(
            [heard[speaker] for speaker in spans if speaker in heard]
        )
        for speaker, scores in zip((s for s in spans if s in heard), adapted, strict=True):
            scores = replace(scores, model_norms=self._norms)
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
        if self._by_vectors:
            probes = self._probes(turns, vectors)
            pairs = self._pairs(self._matched(probes, [model for model, _ in probes.values()]))
        else:
            spans, calibration = speaker_spans(turns), file_digest(self._calibration_file)
            pairs = run.json(
                self.scorer, lambda: self._heard_pairs(run.recording, spans), calibration, spans
            )
        return tuple((a, b, round(chance, 6)) for a, b, chance in pairs if chance > _LEAST_CHANCE)

    def likeness(
        self, run: Runner, found: VoiceVectors | None, spans: Sequence[Span], others: Sequence[Span]
    ) -> float:
        """Return the probability that two lists of spans of a recording hold one voice.

        Only speech that the `found` vectors leave too little known is embedded.
        """
        sides = {"one": spans, "other": others}
        if self._by_vectors:
            probes: dict[str, tuple[Model, float]] = {}
            for side, own in sides.items():  # apart, so that each is cached whatever the other is
                turns = [Turn(span.start, span.end, side) for span in own]
                probes |= self._probes(turns, self.vectors(run, turns, found))
            pairs = self._pairs(self._matched(probes, [model for model, _ in probes.values()]))
        else:
            pairs = self._heard_pairs(run.recording, sides)
        return pairs[0][2] if pairs else 0.0

    def voiceprints(
        self, run: Runner, turns: Sequence[Turn], vectors: VoiceVectors | None
    ) -> dict[str, Voiceprint]:
        """Return what links each speaker to other shows'. This needs the `cosine` scorer."""
        probes = self._probes(turns, self.vectors(run, turns, vectors))
        heard = self._matched(probes, [model for model, _ in probes.values()])
        adapted = self.calibration.adapted(list(heard.values()), square=True)
        # A model that finds more lookalikes is trusted less between shows, as with a gallery.
        doubt = float(log_prior_odds(1, self.calibration.other_voices) - log_prior_odds(1))
        prints = {}
        for at, (speaker, scores) in enumerate(zip(heard, adapted, strict=True)):
            company = None if scores.company is None else scores.company[[at, at]]
            ends = Scores(np.array([0.0, 1.0]), scores.cohort, _LINKED_SECONDS, company=company)
            low, high = self.calibration.log_likelihood_ratios(ends).tolist()
            prints[speaker] = probes[speaker][0]["vector"], high - low, low + doubt
        return prints

    @property
    def _by_vectors(self) -> bool:
        return self.scorer.maker is CosineScorer

    @cached_property
    def _norms(self) -> NDArray | None:
        cohort = self.calibration.cohort
        return model_norms(self.scorer.instance, list(self.models.values()), cohort)

    def _probes(
        self, turns: Sequence[Turn], vectors: VoiceVectors | None
    ) -> dict[str, tuple[Model, float]]:
        """Return each speaker's mean voice, and the seconds that it rests on."""
        pool, probes = self.scorer.instance.pool, {}
        for speaker, own in _solo_spans(turns).items():
            if probe := pool(heard := (vectors or NO_VECTORS).inside(own)):
                probes[speaker] = probe, float(heard.seconds.sum())
        return probes

    def _matched(
        self, probes: Mapping[str, tuple[Model, float]], models: Sequence[Model]
    ) -> dict[str, Scores]:
        tested = [probe for probe, _ in probes.values()]
        rows = self.scorer.instance.match([*models, *self.calibration.cohort], tested).T
        return {
            speaker: Scores(row[: len(models)], row[len(models) :], seconds)
            for (speaker, (_, seconds)), row in zip(probes.items(), rows, strict=True)
        }

    def _scored(
        self, recording: Recording, spans: Mapping[str, Sequence[Span]], models: Sequence[Model]
    ) -> dict[str, NDArray]:
        """Return for each speaker the seconds heard, the models' scores and the cohort's."""
        scorer, cohort = self.scorer.instance, self.calibration.cohort

        def row(speaker: str) -> tuple[str, NDArray | None]:
            speech = [piece for piece in crops(recording, spans[speaker]) if piece.samples.any()]
            if not speech:
                return speaker, None
            scores = score(scorer, speech, models, cohort)
            return speaker, np.concatenate([[scores.seconds], scores.raw, scores.cohort])

        rows = track(parallel_map(row, spans), "Comparing voices", len(spans))
        return {speaker: values for speaker, values in rows if values is not None}

    def _heard_pairs(
        self, recording: Recording, spans: Mapping[str, Sequence[Span]]
    ) -> list[tuple[str, str, float]]:
        """Compare speakers from their sound."""
        scorer = self.scorer.instance
        speech = {speaker: crops(recording, own) for speaker, own in spans.items()}
        audible = (s for s, own in speech.items() if any(piece.samples.any() for piece in own))
        models = {s: model for s in audible if (model := enroll(scorer, speech[s]))}
        table = self._scored(recording, {s: spans[s] for s in models}, list(models.values()))
        return self._pairs(_unpacked(table, len(models)))

    def _pairs(self, heard: Mapping[str, Scores]) -> list[tuple[str, str, float]]:
        chances = same_voice_chances(list(heard.values()), self.calibration)
        pairs = combinations(enumerate(heard), 2)
        return [(one, other, float(chances[a, b])) for (a, one), (b, other) in pairs]


def _solo_spans(turns: Sequence[Turn]) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for turn in solo_turns(turns):
        spans.setdefault(turn.speaker, []).append(Span(turn.start, turn.end))
    return spans


def _unpacked(table: Mapping[str, NDArray], models: int) -> dict[str, Scores]:
    return {s: Scores(row[1:][:models], row[1:][models:], row[0]) for s, row in table.items()}
