import numpy as np
import pytest

from bnspkid.core.audio import RATE, Audio, Utterance
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.timeline import Turn, speaking_time
from bnspkid.diarization.ilp import IlpDiarizer
from bnspkid.embedding.ivector import IVectorEmbedder
from bnspkid.evaluation.errors import diarization_errors
from bnspkid.experiments.corpora.episode import utterances
from bnspkid.experiments.corpora.folder import read_folder
from bnspkid.formats.audio import read_audio


class Level:
    """Embeds a piece as the direction given by its mean level."""

    def embed(self, speech):
        angles = np.array([piece.samples.mean() for piece in speech])
        return np.column_stack([np.cos(angles), np.sin(angles)])


def steps(*levels, seconds=1):
    return Audio(np.repeat(np.array(levels, float), seconds * RATE))


@pytest.fixture(scope="module")
def episode(examples):
    return read_folder(path=examples / "newscast.opus")[0]


@pytest.fixture(scope="module")
def diarizer(episode):
    calibration = IlpDiarizer(embedder=IVectorEmbedder()).calibrate(list(utterances([episode])))
    return IlpDiarizer(embedder=IVectorEmbedder(), calibration=calibration)


def test_the_example_is_diarized(episode, diarizer):
    turns = diarizer.diarize(read_audio(episode.audio))
    assert len(speaking_time(turns)) == len(speaking_time(episode.reference.turns))
    assert diarization_errors(episode.reference.turns, turns).rate < 0.1


@pytest.mark.parametrize("speakers", [1, 2, 6])
def test_the_number_of_speakers_is_obeyed(episode, diarizer, speakers):
    turns = diarizer.diarize(read_audio(episode.audio).crop(0, 60), speakers=speakers)
    assert len(speaking_time(turns)) == speakers


@pytest.mark.parametrize("samples", [0, 1, 3 * RATE])
def test_silence_has_no_turns(diarizer, samples):
    assert diarizer.diarize(Audio(np.zeros(samples))) == ()


@pytest.mark.parametrize(("least", "labels"), [(1, "bbbd"), (3, None), (4, "abcd")])
def test_clusters_join_a_centre_within_the_threshold(least, labels):
    turns = [Turn(at, at + 0.9, label) for at, label in enumerate("abcd")]
    joined = IlpDiarizer(embedder=Level()).cluster(steps(0, 0.1, 0.25, 1), turns, 0.02, least=least)
    found = "".join(turn.speaker for turn in joined)
    assert found == labels if labels else found in ("aacd", "bbcd")


def test_the_threshold_falls_between_one_voice_and_two():
    speech = [Utterance(str(at), "", [steps(at, at + 0.1, seconds=3)]) for at in (0, 0.5, 1)]
    threshold = IlpDiarizer(embedder=Level()).calibrate(speech)["threshold"]
    assert threshold == pytest.approx(1 - (np.cos(0.1) + np.cos(0.4)) / 2, abs=0.01)
    with pytest.raises(InputError, match="two people"):
        IlpDiarizer(embedder=Level()).calibrate(speech[:1])


def test_a_missing_or_foreign_calibration_is_refused():
    with pytest.raises(ModelError, match="calibrate"):
        IlpDiarizer(embedder=Level()).diarize(steps(0.0))
    with pytest.raises(ModelError, match="calibrate"):
        IlpDiarizer(embedder=Level(), calibration={"cut": 1.0})
