"""The step that reads a video's picture."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bnspkid.core.timeline import Caption, Turn
from bnspkid.formats.audio import AudioFile
from bnspkid.pipeline.runner import Runner, only
from bnspkid.pipeline.stage import Stage
from bnspkid.storage.cache import remembered_digest


def read_screen(run: Runner, stage: Stage, turns: Sequence[Turn]) -> tuple[Caption, ...]:
    """Return the text on screen, if the show has a file with a moving picture."""
    recording, video = run.material.recording, run.material.video
    path = video or (recording.path if isinstance(recording, AudioFile) else None)
    if path is None or not turns:
        return ()

    def work() -> list[Any]:
        screen = stage.instance.read_screen(path, turns)
        return [list(map(asdict, only(Caption, screen.captions, stage))), screen.notes]

    lines, notes = run.json(stage, work, turns, video and remembered_digest(video))
    run.notes += notes
    return tuple(Caption(**line | {"box": tuple(line["box"])}) for line in lines)
