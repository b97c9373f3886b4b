"""The functions that a recipe may name: corpus readers, trainers and reports."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_type_hints

from bnspkid.core.names import nearest
from bnspkid.pipeline.registry import checked_options, parameters
from bnspkid.pipeline.runner import step_key
from bnspkid.pipeline.settings import Keys, SettingError
from bnspkid.pipeline.stage import Stage

READERS = {
    "folder": "corpora.folder:read_folder",
    "clips": "corpora.clips:read_clips",
    "scripts": "corpora.scripts:read_scripts",
    "ester": "corpora.elra:read_ester",
    "repere": "corpora.elra:read_repere",
    "mediaeval": "corpora.mediaeval:read_mediaeval",
    "mdtm": "corpora.mdtm:read_mdtm",
    "pyannote": "corpora.pyannote:read_pyannote",
    "kaldi": "corpora.kaldi:read_kaldi",
}
TRAINERS = {
    "ubm": "training.ubm:train_ubm",
    "gender": "training.ubm:train_gender",
    "sound": "training.sound:train_sound",
    "overlap": "training.overlap:train_overlap",
    "ivector": "training.ivector:train_ivector",
    "plda": "training.ivector:train_plda",
    "first-names": "training.first_names:train_first_names",
    "tree": "training.tree:train_tree",
    "captions": "training.captions:train_captions",
    "caption-names": "training.caption_names:train_caption_names",
    "context": "training.context:train_context",
    "calibration": "training.calibration:train_calibration",
}
REPORTS = {
    "corpus": "reports:describe_corpus",
    "errors": "reports:errors",
    "speakers": "reports:speakers",
    "comparison": "comparisons:comparison",
    "verification": "comparisons:verification",
    "choices": "comparisons:choices",
    "recognizability": "recognizability:recognizability",
}

_SUPPLIED = ("out", "seed", "experiment")


@dataclass(frozen=True)
class Call:
    """A function with checked options."""

    name: str
    function: Callable[..., Any]
    options: Mapping[str, Any]  # a nested stage is a Stage
    sets: Mapping[str, str] = field(default_factory=dict)  # the options that name a corpus set

    @classmethod
    def parse(cls, spec: Mapping[str, Any], table: Mapping[str, str], keys: Keys) -> "Call":
        name, options = spec.get("use"), {k: v for k, v in spec.items() if k != "use"}
        if not isinstance(name, str) or name not in table:
            problem = f"nothing here is called {name}" if name else "`use` is needed"
            raise SettingError((*keys, "use"), problem + nearest(str(name), table))
        function = _function(table[name])
        takes_sets = [
            n
            for n, hint in get_type_hints(function).items()
            if n != "return" and "Episode" in str(hint)
        ]
        sets = {option: str(options.pop(option)) for option in takes_sets if option in options}
        stages = {
            option: Stage.parse(value, None, (*keys, option), supplied=())
            for option, value in options.items()
            if isinstance(value, Mapping) and "use" in value
        }
        plain = {option: value for option, value in options.items() if option not in stages}
        supplied = [*sets, *stages, *(n for n in _SUPPLIED if n in parameters(function))]
        checked = checked_options(function, plain, keys, supplied=supplied)
        return cls(name, function, {k: _absolute(v) for k, v in checked.items()} | stages, sets)

    def __call__(self, **supplied: Any) -> Any:
        """Call the function, with those of the `supplied` arguments that it takes."""
        options = {k: v.instance if isinstance(v, Stage) else v for k, v in self.options.items()}
        taken = {k: v for k, v in supplied.items() if k in parameters(self.function)}
        return self.function(**{**taken, **options})

    def paths(self) -> Iterator[Path]:
        return paths_in(self.options)

    def content(self, of_path: Callable[[Path], str]) -> Any:
        """Return the call as plain values, with digests in the place of its code and its files."""

        def plain(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return list(map(plain, value))
            if isinstance(value, Mapping):
                return {key: plain(item) for key, item in value.items()}
            if isinstance(value, Stage):
                return value.key
            return of_path(value) if isinstance(value, Path) else value

        return step_key(self.function), {
            option: plain(value) for option, value in self.options.items()
        }


def paths_in(value: Any) -> Iterator[Path]:
    """Yield the files that options name, at any depth."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, Stage):
        yield from paths_in(value.options)
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from paths_in(item)


def schema_of(table: Mapping[str, str]) -> dict[str, Any]:
    """Return the JSON Schema of a call of one of the table's functions."""
    choices = []
    for name, path in table.items():
        function = _function(path)
        options: dict[str, Any] = {
            option: {} for option in parameters(function) if option not in ("out", "experiment")
        }
        choices.append(
            {
                "description": (function.__doc__ or "").partition("\n")[0],
                "type": "object",
                "properties": {"use": {"const": name}, **options},
                "additionalProperties": False,
            }
        )
    return {"anyOf": choices}


def _function(path: str) -> Callable[..., Any]:
    return pkgutil.resolve_name(f"bnspkid.experiments.{path}")


def _absolute(value: Any) -> Any:
    """Workers may start in another folder."""
    if isinstance(value, list | tuple):
        return type(value)(map(_absolute, value))
    return value.absolute() if isinstance(value, Path) else value
