"""A corpus of transcripts with no audio, where words stand for time."""

import gzip
import json
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn, Word
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.corpora.files import require

WORDS_PER_SECOND = 3


def read_scripts(*, files: list[Path]) -> list[Episode]:
    """Read gzipped JSON lines, each with `id`, `language` and `turns` of `speaker` and `text`."""
    require(*files)
    episodes = []
    for path in files:
        try:
            with gzip.open(path, "rt", encoding="utf-8") as file:
                episodes += [Episode(_timed(json.loads(row), path)) for row in file if row.strip()]
        except (OSError, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{path}: must be gzipped JSON lines with id, language and turns ({error!r})"
            ) from error
    return episodes


def _timed(document: dict[str, Any], path: Path) -> Result:
    turns: list[Turn] = []
    words: list[Word] = []
    for turn in document["turns"]:
        first, speaker = len(words), turn["speaker"]
        words += [
            Word(at / WORDS_PER_SECOND, (at + 1) / WORDS_PER_SECOND, text, speaker)
            for at, text in enumerate(turn["text"].split(), first)
        ]
        if len(words) > first:
            turns.append(Turn(words[first].start, words[-1].end, speaker))
    language, origin = document["language"], {"source": path.name}
    return Result(document["id"], tuple(turns), tuple(words), language=language, provenance=origin)
