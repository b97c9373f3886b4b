"""One show on its own: all that the archive keeps of its sound. This runs on the workers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError
from bnspkid.core.names import anonymous
from bnspkid.core.result import Result
from bnspkid.core.stages import Transcript
from bnspkid.formats.audio import AudioFile
from bnspkid.pipeline.config import Config, load_config
from bnspkid.pipeline.inputs import read_words
from bnspkid.pipeline.material import Material, people_from
from bnspkid.pipeline.pipeline import Pipeline
from bnspkid.pipeline.workers import Remote
from bnspkid.voice.calibration import Scores
from bnspkid.voice.scoring import enroll
from bnspkid.voice.speech import crops, speaker_spans

# Every speaker is judged as if heard this long. The allowance that a calibration makes for short
# speech would let a stray fragment take a voice's place before the real speaker of its show.
_AMPLE = 60.0


@dataclass(frozen=True)
class Arrival:
    """A recording to analyse, under its name in the archive."""

    name: str
    audio: Path
    transcript: Path | None = None
    earlier: Result | None = None  # of the same sound: its turns and words still hold


@dataclass(frozen=True)
class Voiceprint:
    vector: NDArray
    slope: float  # with the offset, from a cosine with this vector to a log-likelihood ratio
    offset: float


@dataclass(frozen=True)
class Analysis:
    result: Result  # anonymous, with the show's own evidence
    prints: Mapping[str, Voiceprint]


class Analyser:
    def __init__(
        self,
        config: Config,
        voices: Path | None,
        names: Path | None,
        language: str | None,
        text: bool,
    ) -> None:
        self.pipeline = Pipeline(
            config, voices=voices, people=people_from(names), language=language, text=text
        )
        self.linker = Pipeline(load_config(config, scorer="cosine"))

    def analyse(self, arrival: Arrival) -> Analysis:
        recording, earlier = AudioFile(arrival.audio), arrival.earlier
        transcript = (
            Transcript(earlier.words, earlier.language) if earlier and earlier.words else None
        )
        if arrival.transcript:
            given = read_words(arrival.transcript, arrival.audio.stem)
            transcript = Transcript(given.words, given.language)
        named = self.pipeline.run(
            Material(arrival.name, recording, earlier.turns if earlier else None, transcript)
        )
        labels = {speaker.label: anonymous(n) for n, speaker in enumerate(named.speakers, 1)}
        result = replace(named.relabel(labels), speakers=())
        voices, prints = self.linker.voices, {}
        for speaker, spans in speaker_spans(result.turns).items():
            if model := enroll(voices.scorer.instance, crops(recording, spans)):
                vector, calibration = model["vector"], voices.calibration
                cohort = np.array([other["vector"] @ vector for other in calibration.cohort])
                ends = Scores(np.array([0.0, 1.0]), cohort, _AMPLE)
                low, high = calibration.log_likelihood_ratios(ends).tolist()
                prints[speaker] = Voiceprint(vector, high - low, low)
        return Analysis(result, prints)


def analyse(analyser: Remote[Analyser], arrival: Arrival) -> tuple[str, Analysis | InputError]:
    """A bad recording or transcript is an answer, so that it stops no other show."""
    try:
        return arrival.name, analyser.value.analyse(arrival)
    except InputError as error:
        return arrival.name, error
