"""Find the class behind a stage's name: ours, an installed plug-in's, or a dotted path."""

import inspect
import pkgutil
from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from bnspkid.core.names import nearest
from bnspkid.pipeline.settings import Keys, SettingError

ENTRY_POINTS = "bnspkid.stages"

METHODS = {
    "diarizer": ("diarize",),
    "gender detector": ("genders",),
    "front end": ("extract",),
    "embedder": ("embed",),
    "scorer": ("enroll", "score"),
    "recognizer": ("transcribe",),
    "screen reader": ("read_screen",),
    "source": ("evidence",),
}

BUILT_IN = {
    "cepstra": "bnspkid.features.frontend:Cepstra",
    "librosa": "bnspkid.features.frontend:LibrosaCepstra",
    "onnx": "bnspkid.embedding.onnx:OnnxEmbedder",
    "ivector": "bnspkid.embedding.ivector:IVectorEmbedder",
    "speechbrain": "bnspkid.embedding.speechbrain:SpeechBrainEmbedder",
    "neural": "bnspkid.diarization.neural:NeuralDiarizer",
    "bic": "bnspkid.diarization.classic:BicDiarizer",
    "ilp": "bnspkid.diarization.ilp:IlpDiarizer",
    "pyannote": "bnspkid.diarization.pyannote:PyannoteDiarizer",
    "gmm": "bnspkid.diarization.gender:GmmGenderDetector",
    "cosine": "bnspkid.voice.cosine:CosineScorer",
    "gmm-ubm": "bnspkid.voice.gmm_ubm:GmmUbmScorer",
    "wccn": "bnspkid.voice.ivector:WccnScorer",
    "plda": "bnspkid.voice.ivector:PldaScorer",
    "whisper": "bnspkid.text.whisper.recognizer:Whisper",
    "ocr": "bnspkid.video.reader:ScreenReader",
    "tree": "bnspkid.text.tree:TreeSource",
    "context": "bnspkid.text.context.source:ContextSource",
    "captions": "bnspkid.text.captions:CaptionSource",
}


def find(name: str, keys: Keys) -> Any:
    """Import what a name stands for."""
    installed = (
        {} if name in BUILT_IN else {e.name: e.value for e in entry_points(group=ENTRY_POINTS)}
    )
    path = {**installed, **BUILT_IN}.get(name, name)
    if "." not in path and ":" not in path:
        hint = nearest(name, [*BUILT_IN, *installed])
        raise SettingError(keys, f"no stage is called {name}{hint}")
    try:
        return pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingError(
            keys, f"{name} can't be imported ({error}); install it, or put its folder on PYTHONPATH"
        ) from error


def check_kind(stage: Any, kind: str | None, keys: Keys) -> None:
    """Refuse what is not a stage before anything calls it, so that a config runs no other code."""
    for methods in [METHODS[kind]] if kind else METHODS.values():
        if all(callable(getattr(stage, method, None)) for method in methods):
            return
    name = getattr(stage, "__qualname__", type(stage).__qualname__)
    needs = f"it needs the methods {' and '.join(METHODS[kind])}" if kind else "see the manual"
    raise SettingError(keys, f"{name} is no {kind or 'stage'}: {needs}")


def parameters(factory: Any) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(factory).parameters


def checked_options(
    factory: Any, options: Mapping[str, Any], keys: Keys, *, supplied: Any = ()
) -> dict[str, Any]:
    """Hold plain options to a class's or function's signature, and convert them to its types.

    `supplied` names the parameters that the caller fills itself.
    """
    known = parameters(factory)
    named = {n: p for n, p in known.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = any(p.kind == p.VAR_KEYWORD for p in known.values())
    for name in [*options, *supplied]:
        if name not in named and not takes_any:
            raise SettingError((*keys, name), f"no such option{nearest(str(name), named)}")
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in options and name not in supplied:
            raise SettingError(keys, f"the option `{name}` is needed")
    hints = _hints(factory) if options else {}
    return {n: _converted(value, hints.get(n, Any), (*keys, n)) for n, value in options.items()}


def _hints(factory: Any) -> dict[str, Any]:
    try:
        return get_type_hints(factory.__init__ if inspect.isclass(factory) else factory)
    except NameError:  # annotations that only a type checker can resolve
        return {}


def _converted(value: Any, hint: Any, keys: Keys) -> Any:
    try:
        adapter = TypeAdapter(tuple[hint], config=ConfigDict(arbitrary_types_allowed=True))
        return adapter.validate_python((value,))[0]
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise SettingError(keys, f"{problem[0].lower()}{problem[1:]}, not {value!r}") from None
