"""A stage as a config describes it: checked at once, built when first used."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Utterance
from bnspkid.pipeline.code import code_key, is_ours, modules_used, object_key, plugin_files
from bnspkid.pipeline.registry import check_kind, checked_options, find, parameters
from bnspkid.pipeline.settings import Keys, SettingError
from bnspkid.storage.digests import digest, file_digest


@dataclass(frozen=True)
class TrainingSpeech:
    """What a plug-in's `fit` is given, and the digest of it."""

    key: str
    read: Callable[[], Iterable[Utterance]]


class EmbeddingFunction:
    """Make an embedder of a function from one `Audio` to one vector."""

    def __init__(self, function: Callable[[Audio], NDArray]) -> None:
        self.function = function
        self.name = function.__qualname__

    def embed(self, speech: Sequence[Audio]) -> Any:
        return [self.function(piece) for piece in speech]


@dataclass(frozen=True)
class Stage:
    name: str
    maker: Any  # a class or an embedding function; or, if `live`, the user's own object
    options: Mapping[str, Any] = field(default_factory=dict)  # nested stages are Stages
    live: bool = False
    training: TrainingSpeech | None = None

    @classmethod
    def parse(
        cls, spec: Any, kind: str | None, keys: Keys, *, supplied: Sequence[str] = ("embedder",)
    ) -> "Stage":
        """Check a name, a mapping of `use` and options, or an object; build nothing yet."""
        spec = dict(spec) if isinstance(spec, Mapping) else {"use": spec}
        if (use := spec.pop("use", None)) is None:
            raise SettingError(keys, "`use` must name the stage")
        maker = find(use, (*keys, "use")) if isinstance(use, str) else use
        name = use if isinstance(use, str) else getattr(use, "__name__", type(use).__name__)
        function = kind in ("embedder", None) and inspect.isfunction(maker)
        if not function:
            check_kind(maker, kind, (*keys, "use"))
        if not inspect.isclass(maker):
            if spec:
                raise SettingError(keys, f"{name} is not a class, so it takes no options")
            return cls(name, maker, live=not isinstance(use, str))
        nested = {
            option: cls.parse(value, None, (*keys, option))
            for option, value in spec.items()
            if isinstance(value, Mapping) and "use" in value
        }
        plain = {option: value for option, value in spec.items() if option not in nested}
        later = [option for option in supplied if option in parameters(maker)]
        options = checked_options(maker, plain, keys, supplied=[*nested, *later])
        return cls(name, maker, options | nested, live=not isinstance(use, str))

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel to a worker unbuilt."""
        return Stage, (self.name, self.maker, self.options, self.live, self.training)

    def lacks(self, option: str) -> bool:
        """Tell whether the class takes an option that the config left open."""
        takes = inspect.isclass(self.maker) and option in parameters(self.maker)
        return takes and self.options.get(option) is None

    def given(self, **options: Any) -> "Stage":
        return replace(self, options={**self.options, **options})

    def trained_on(self, training: TrainingSpeech | None) -> "Stage":
        """Have a class with a `fit` method fitted when it is built."""
        trainable = inspect.isclass(self.maker) and hasattr(self.maker, "fit")
        return replace(self, training=training) if trainable else self

    @cached_property
    def instance(self) -> Any:
        if inspect.isfunction(self.maker):
            return EmbeddingFunction(self.maker)
        if not inspect.isclass(self.maker):
            return self.maker
        stage: Any = self.maker(**self._options("instance"))
        if self.training:
            stage.fit(self.training.read())
        return stage

    def prepare(self) -> None:
        """Let the stage, and those inside it, download what they need."""
        for nested in self._nested:
            nested.prepare()
        if hasattr(self.maker, "prepare"):
            self.instance.prepare()

    @cached_property
    def key(self) -> str | None:
        """Digest all that the stage's output depends on. A live object's is never cached."""
        if self.live or any(stage.key is None for stage in self._nested):
            return None
        code = code_key(*modules_used(self.maker)), self._plugin_code
        return digest(self.identity, code, self._contents("key"))

    @cached_property
    def identity(self) -> str:
        """Name the model that a calibration belongs to; unlike `key`, it outlasts a release.

        A class may state it. Otherwise it follows the options and any code that is not ours; with
        no such code, a stage that is built around an embedder has the embedder's.
        """
        if hasattr(self.maker, "identity") and (stated := self.instance.identity):
            return stated
        if not self._plugin_code and "embedder" in self.options:
            return self.options["embedder"].identity
        training = self.training and self.training.key
        return digest(self.name, self._plugin_code, self._contents("identity"), training)[:16]

    @property
    def description(self) -> dict[str, Any]:
        """The stage as JSON, for a result's provenance."""
        return json.loads(
            json.dumps({"use": self.name} | self._options("description"), default=str)
        )

    @property
    def _nested(self) -> list["Stage"]:
        return [value for value in self.options.values() if isinstance(value, Stage)]

    @cached_property
    def _plugin_code(self) -> str:
        if self.live and not (inspect.isclass(self.maker) and is_ours(self.maker)):
            return digest(object_key(self.instance))
        files = sorted(map(file_digest, plugin_files(self.maker)))
        return digest(files) if files else ""

    def _options(self, attribute: str) -> dict[str, Any]:
        """Return the options, with that attribute of each nested stage in its place."""
        return {
            name: getattr(value, attribute) if isinstance(value, Stage) else value
            for name, value in self.options.items()
        }

    def _contents(self, attribute: str) -> dict[str, Any]:
        return {name: _content(value) for name, value in self._options(attribute).items()}


def _content(value: Any) -> Any:
    """Stand a file's content in for its path."""
    if isinstance(value, list | tuple):
        return [_content(item) for item in value]
    if isinstance(value, Path):
        value = str(value)
    named = isinstance(value, str) and 0 < len(value) < 256 and ("/" in value or "." in value)
    return file_digest(Path(value)) if named and Path(value).exists() else value
