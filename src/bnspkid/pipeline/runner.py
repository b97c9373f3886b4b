"""The one runner of steps: it knows what a step's result depends on, and keeps that result."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from numpy.typing import NDArray

from bnspkid.core.audio import Recording
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import runtime
from bnspkid.pipeline.code import code_key
from bnspkid.pipeline.material import Material
from bnspkid.pipeline.stage import Stage
from bnspkid.storage.cache import cached_arrays, cached_json, recording_group
from bnspkid.storage.digests import digest

T = TypeVar("T")


def step_key(work: Callable[..., Any], *inputs: object) -> str:
    """Digest a function's own code with its inputs. The pipeline around it does not count."""
    return digest(code_key(work.__module__, leaving="bnspkid.pipeline"), work.__qualname__, inputs)


class Runner:
    """The run of the pipeline on one show.

    A step's key covers the sound, the step's other inputs, its own code, and its stage's options,
    models and code. Nothing is kept for a live object, or for sound that has no digest.
    """

    def __init__(self, material: Material) -> None:
        self.material = material
        self.notes: list[str] = []  # what the user should know

    @property
    def recording(self) -> Recording:
        if self.material.recording is None:
            raise InputError(f"{self.material.uri}: this step needs the recording")
        return self.material.recording

    def json(self, stage: Stage | None, work: Callable[[], Any], *inputs: object) -> Any:
        """Return what `work` makes of this recording and the `inputs`, as JSON gives it back."""
        return cached_json(self._key(stage, work, inputs), work, group=self._group)

    def arrays(
        self, stage: Stage | None, work: Callable[[], Mapping[str, NDArray]], *inputs: object
    ) -> Mapping[str, NDArray]:
        """Do as `json` does, for named arrays."""
        return cached_arrays(self._key(stage, work, inputs), work, group=self._group)

    @property
    def _group(self) -> str:
        return recording_group(self.material.sound_key or "")

    def _key(self, stage: Stage | None, work: Callable[[], Any], inputs: object) -> str | None:
        if self.material.sound_key is None or (stage and stage.key is None):
            return None
        sound = self.material.sound_key, code_key("bnspkid.formats.audio")
        return step_key(work, stage and stage.key, sound, runtime().device, inputs)


def only(kind: type[T], values: Any, stage: Stage) -> list[T]:
    """Hold what a stage gave to the type that it should have."""
    values = [None] if values is None else list(values)
    for value in values:
        if not isinstance(value, kind):
            raise ModelError(
                f"{stage.name} gave {type(value).__name__}: give bnspkid.{kind.__name__} values"
            )
    return values
