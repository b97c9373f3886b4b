"""The `whisper` stage."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from bnspkid.core.audio import Recording
from bnspkid.core.errors import InputError
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Turn
from bnspkid.text.whisper.changes import around_changes, cut_at_pauses
from bnspkid.text.whisper.models import Choice, Models, advising
from bnspkid.text.whisper.weights import identity_of, origin_of
from bnspkid.text.whisper.windows import with_margins

_ENGLISH, _OTHER = "base.en", "small"  # the smallest models whose text is fit to read
_SPOTTER = "tiny"
_NEXT_SIZE = {"tiny": "base", "tiny.en": "base.en", "base": "small", "base.en": "small"}


class Whisper:
    """Recognise the words inside the turns, with their times and language.

    Args:
        model: a size, a hub name, or a folder in transformers' or CTranslate2's format. `auto` is
            `base.en` for English and `small` for any other language.
        second_model: the model that listens again to names and unsure hand-overs, or None. `auto`
            is the next size after `tiny` or `base`, and none after another model or when only the
            changes are heard.
        hear: `changes` hears only the speech around changes of speaker, where names are said.
        precision: of the arithmetic on a CPU.
    """

    def __init__(
        self,
        *,
        model: str = "auto",
        second_model: str | None = "auto",
        hear: Literal["all", "changes"] = "all",
        precision: Literal["int8", "float32"] = "int8",
    ) -> None:
        if hear not in ("all", "changes"):
            raise InputError(f"whisper: hear must be all or changes, not {hear!r}")
        if precision not in ("int8", "float32"):
            raise InputError(f"whisper: precision must be int8 or float32, not {precision!r}")
        self.model, self.second_model = model, second_model
        self.hear, self.precision = hear, precision
        names = (_ENGLISH, _OTHER) if model == "auto" else (str(model),) * 2
        second = None if (second_model, hear) == ("auto", "changes") else second_model
        english, other = (_choice(name, second) for name in names)
        spotter = origin_of(_SPOTTER) if model == "auto" else None
        self._models = Models(english, other, spotter, precision=precision)

    @property
    def identity(self) -> str:
        """What tells these weights from others, for caches and provenance."""
        return " + ".join(map(identity_of, self._models.origins))

    def prepare(self) -> Path:
        """Download and convert the models for the run's device, and return the first's folder."""
        with advising():
            return next(iter([self._models.prepare(origin) for origin in self._models.origins]))

    def transcribe(
        self,
        recording: Recording,
        speech: Sequence[Turn],
        *,
        language: str | None = None,
        names: Sequence[str] = (),
    ) -> Transcript:
        """Recognise the words inside the turns; `names` are likely to be said."""
        spans = with_margins(speech, recording.duration)
        if self.hear == "changes":
            spans = cut_at_pauses(recording, around_changes(speech, spans), spans)
        if not spans:
            return Transcript((), language)
        from bnspkid.text.whisper.transcription import Transcription

        with advising():
            hasty = self.hear == "changes"
            work = Transcription(self._models, recording, speech, names, hasty=hasty)
            return work.of(spans, language)


def _choice(first: str, second: str | None) -> Choice:
    again = _NEXT_SIZE.get(first) if second == "auto" else second
    return Choice(origin_of(first), origin_of(str(again)) if again and again != first else None)
