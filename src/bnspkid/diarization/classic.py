"""The classic diarizer: the chain of El Khoury et al. (2012, section 4.1) and its variants."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

from bnspkid.core.audio import Recording
from bnspkid.core.errors import InputError
from bnspkid.core.timeline import Span, Turn, join_turns
from bnspkid.diarization.bic import cluster_bic, segment_bic
from bnspkid.diarization.clr import Normalisation, cluster_clr, reduce_speakers
from bnspkid.diarization.frames import Frames, by_speaker, once, relabel, sections, stored_cepstra
from bnspkid.diarization.gender import GENDER, GmmGenderDetector
from bnspkid.diarization.overlap import (
    OVERLAP,
    add_second_speakers,
    detect_overlap,
    without_overlap,
)
from bnspkid.diarization.resegmentation import resegment
from bnspkid.diarization.sound import SOUND, detect_speech
from bnspkid.diarization.ubm import UBM, Background
from bnspkid.features.frontend import Cepstra

_PAUSE = 1.0  # seconds: a shorter pause does not end a turn


@dataclass(frozen=True, kw_only=True)
class BicDiarizer:
    """Speech detection, BIC segmentation and clustering, Viterbi decoding, then CLR clustering.

    Each of the `clr_rounds` clusters by CLR and decodes again. With none, the result is the BIC
    clusters: pure, but several to a person. With `overlap`, overlapped speech is kept out of the
    clustering and gets two speakers.

    >>> from bnspkid.core.audio import Audio
    >>> BicDiarizer().diarize(Audio([0.0] * 16_000))
    ()
    """

    segment_penalty: float = 1.5  # BIC's λ
    cluster_penalty: float = 2.2  # BIC's λ
    viterbi_penalty: float = 60.0  # log-likelihood paid for a change of speaker
    clr_threshold: float | None = None  # by default the one that suits the normalisation
    clr_rounds: int = 1
    clr_normalisation: Normalisation = "show"
    clr_by_gender: bool = False  # never join clusters of clearly different gender or band
    segmental_bic: bool = True  # each cluster pays by its own length, not by the pair's
    music_first: bool = True  # remove music and silence before BIC, not after Viterbi decoding
    overlap: bool = False
    features: Cepstra | None = None  # by default the UBM's own
    ubm: Path = UBM
    sound_model: Path = SOUND
    gender_model: Path = GENDER
    overlap_model: Path = OVERLAP

    def __post_init__(self) -> None:
        for option in ("segment_penalty", "cluster_penalty", "viterbi_penalty", "clr_rounds"):
            if not getattr(self, option) >= 0:
                raise InputError(f"bic: {option} must be zero or more")
        if self.clr_normalisation not in get_args(Normalisation):
            raise InputError("bic: clr_normalisation must be show, cmvn or warp")

    @cached_property
    def _background(self) -> Background:
        return Background.load(self.ubm, self.features)

    def diarize(self, recording: Recording, *, speakers: int | None = None) -> Sequence[Turn]:
        """Return turns; there are `speakers` speakers if the speech has that many segments."""
        if speakers is not None and speakers < 1:
            raise InputError(f"the number of speakers must be 1 or more, not {speakers}")
        speech = _detected(detect_speech, recording, self.sound_model)
        if not speech:
            return ()
        cepstra = self.cepstra(recording)
        overlaps = _detected(detect_overlap, recording, self.overlap_model) if self.overlap else []
        searched = speech if self.music_first else [Span(0, recording.duration)]
        segments = segment_bic(cepstra, searched, penalty=self.segment_penalty)
        turns = self._cluster(recording, cepstra, segments, speech, overlaps, 1)
        if speakers and _count(turns) < speakers:
            if _count(segments) < speakers:
                segments = segment_bic(cepstra, searched, penalty=0.0)
            turns = self._cluster(recording, cepstra, segments, speech, overlaps, speakers)
        if speakers and _count(turns) > speakers:
            turns = reduce_speakers(cepstra, turns, speakers, **self._clr)
            turns = self._decode(cepstra, turns, speech, speakers)
        numbers = {label: f"speaker#{n}" for n, label in enumerate(by_speaker(turns), 1)}
        return add_second_speakers(_bridge_pauses(relabel(turns, numbers)), overlaps)

    def cepstra(self, recording: Recording) -> Frames:
        """Return the frames that every step reads. They are computed once for an open file."""
        return stored_cepstra(recording, self._background.features)

    @property
    def _clr(self) -> dict[str, Any]:
        return {
            "background": self._background,
            "normalisation": self.clr_normalisation,
            "threshold": self.clr_threshold,
        }

    def _cluster(
        self,
        recording: Recording,
        cepstra: Frames,
        segments: Sequence[Turn],
        speech: Sequence[Span],
        overlaps: Sequence[Span],
        least: int,
    ) -> Sequence[Turn]:
        """Group the segments into no fewer than `least` speakers."""

        def alone(turns: Sequence[Turn]) -> Sequence[Turn]:
            return without_overlap(turns, overlaps) or turns

        turns: Sequence[Turn]
        turns = cluster_bic(
            cepstra,
            alone(segments),
            penalty=self.cluster_penalty,
            least=least,
            segmental=self.segmental_bic,
        )
        turns = self._decode(cepstra, turns, speech, least)
        for _ in range(self.clr_rounds):
            turns = self._join_by_clr(recording, cepstra, alone(turns), least)
            turns = self._decode(cepstra, turns, speech, least)
        return turns

    def _join_by_clr(
        self, recording: Recording, cepstra: Frames, turns: Sequence[Turn], least: int
    ) -> Sequence[Turn]:
        """Cluster each hour, then join it to those before, so that few clusters are held."""
        join: Callable[[Sequence[Turn]], Sequence[Turn]] = partial(
            cluster_clr,
            cepstra,
            **self._clr,
            strict=self.clr_by_gender,
            conditions=GmmGenderDetector(model=self.gender_model).conditions(recording, turns),
            least=least,
        )
        hours = (join(section) for section in sections(turns, 3600))
        return reduce(lambda before, hour: join([*before, *hour]), hours) if turns else turns

    def _decode(
        self, cepstra: Frames, turns: Sequence[Turn], speech: Sequence[Span], least: int
    ) -> Sequence[Turn]:
        """Resegment the speech, unless that leaves too few speakers."""
        decoded = resegment(cepstra, turns, speech=speech, penalty=self.viterbi_penalty)
        return decoded if _count(decoded) >= min(least, _count(turns)) else turns


def _detected(detect: Callable[..., list[Span]], recording: Recording, model: Path) -> list[Span]:
    return once(recording, (detect, model), lambda: detect(recording, model=model))


def _count(turns: Sequence[Turn]) -> int:
    return len({turn.speaker for turn in turns})


def _bridge_pauses(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """Join sorted turns across short pauses in which nobody else speaks."""
    bridges = [
        Turn(before.end, after.start, before.speaker)
        for before, after in pairwise(turns)
        if before.speaker == after.speaker and after.start - before.end < _PAUSE + 1e-6
    ]
    return join_turns([*turns, *bridges])
