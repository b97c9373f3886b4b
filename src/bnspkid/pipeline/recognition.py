"""The step that hears the words."""

from collections.abc import Sequence
from typing import Any

from bnspkid.core.names import Person
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Turn, Word
from bnspkid.pipeline.runner import Runner, only
from bnspkid.pipeline.stage import Stage


def recognise(
    run: Runner, stage: Stage, turns: Sequence[Turn], language: str | None, likely: Sequence[Person]
) -> Transcript:
    """Recognise the speech in the turns.

    The `likely` people are the listed and hinted ones. The gallery's stay out of this, so that
    another gallery repeats no recognition.
    """
    names = [name for person in likely for name in (person.name, *person.aliases)]

    def work() -> list[Any]:
        said = stage.instance.transcribe(run.recording, turns, language=language, names=names)
        words = only(Word, said.words, stage)
        rows = [(float(w.start), float(w.end), w.text, w.confidence) for w in words]
        return [rows, said.language, said.notes]

    rows, spoken, notes = run.json(stage, work, turns, language, names)
    words = (
        Word(start, end, text, None, True, confidence) for start, end, text, confidence in rows
    )
    return Transcript(tuple(words), spoken, tuple(notes))
