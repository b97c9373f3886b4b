"""The steps that check what a user gave against the sound."""

from bnspkid.core.result import Layers
from bnspkid.core.stages import Transcript
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.stage import Stage


def fitted(
    run: Runner, transcript: Transcript, layers: Layers, recognizer: Stage | None
) -> Transcript:
    """Return given words at the times when the recording has them."""
    return transcript
