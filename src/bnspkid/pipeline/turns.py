"""The first step: who speaks when, under ids that tell nothing of any label."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.record import lasting_ids
from bnspkid.core.result import Layers
from bnspkid.core.timeline import Turn, clock, speaking_time
from bnspkid.core.vectors import VoiceVectors
from bnspkid.pipeline.runner import Runner, only
from bnspkid.pipeline.stage import Stage

_NOTED_SONG = 5.0  # seconds


def find_turns(run: Runner, diarizer: Stage, speakers: int | None) -> Layers:
    """Diarize the recording, and keep the voice vectors that this took.

    A brief reply can pass for the main voice. So if only one is found, but a user's transcript
    tells speakers apart, two are looked for.
    """
    layers, material = _diarized(run, diarizer, speakers), run.material
    words = material.transcript.words if material.transcript and not material.trusted else ()
    told_apart = len({word.speaker for word in words} - {None}) > 1
    if speakers is None and told_apart and len(speaking_time(layers.turns)) == 1:
        run.notes.append("one voice was found where the transcript has several, so two were sought")
        return _diarized(run, diarizer, 2)
    return layers


def _diarized(run: Runner, diarizer: Stage, speakers: int | None) -> Layers:
    options = {} if speakers is None else {"speakers": speakers}

    def work() -> dict[str, NDArray]:
        if hasattr(diarizer.maker, "listen"):
            found, vectors, *sung = diarizer.instance.listen(run.recording, **options)
        else:
            found, vectors, sung = diarizer.instance.diarize(run.recording, **options), None, []
        turns = [replace(turn, speaker=str(turn.speaker)) for turn in only(Turn, found, diarizer)]
        numbers = {label: number for number, label in enumerate(lasting_ids(turns))}
        rows = [(turn.start, turn.end, numbers[turn.speaker]) for turn in turns]
        return {
            "turns": np.array(rows, float).reshape(-1, 3),
            "sung": np.reshape([(span.start, span.end) for span in chain(*sung)], (-1, 2)),
            **(vars(vectors) if vectors else {}),
        }

    arrays = dict(run.arrays(diarizer, work, options))
    if (seconds := np.diff(sung := arrays.pop("sung")).sum()) >= _NOTED_SONG:
        run.notes.append(
            f"{seconds:.0f} s between {clock(sung.min())} and {clock(sung.max())} were taken for "
            "music or song, and given to nobody"
        )
    turns = [Turn(start, end, str(label)) for start, end, label in arrays.pop("turns").tolist()]
    vectors = VoiceVectors(**arrays) if arrays else None
    return replace(given_turns(turns), labels={}, vectors=vectors)


def given_turns(turns: Sequence[Turn]) -> Layers:
    """Take turns that came with the sound, and keep their labels aside."""
    ids = lasting_ids(turns)
    hidden = tuple(sorted(replace(turn, speaker=ids[turn.speaker]) for turn in turns))
    return Layers(hidden, {id_: label for label, id_ in ids.items()}, listened=True)
