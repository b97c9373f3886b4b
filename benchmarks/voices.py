"""How well a gallery names people by voice alone, on true and on automatic turns.

    voices.py SHOWS GALLERY --voice-model M [--calibrations FOLDER] [--people NAME...]

SHOWS is a folder of recordings, each with a named reference of the same stem. With `--people`,
only their speech is scored: give those whom the calibration never heard.
"""

import argparse
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from bnspkid.core.names import is_anonymous, name_key
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn
from bnspkid.evaluation.errors import COLLAR
from bnspkid.evaluation.tally import shared_time
from bnspkid.experiments.corpora.folder import read_folder
from bnspkid.formats.audio import AudioFile
from bnspkid.pipeline.api import computing
from bnspkid.pipeline.config import load_config
from bnspkid.pipeline.material import Material
from bnspkid.pipeline.pipeline import Pipeline

SURE = 0.9


def count(
    truth: Sequence[Turn], show: Result, enrolled: Collection[str], people: Collection[str] = ()
) -> Counter[str]:
    """Count seconds of speech named rightly and wrongly, sure names, and people merged away."""
    counts: Counter[str] = Counter()
    speech: dict[str, Counter[str]] = {speaker.label: Counter() for speaker in show.speakers}
    for (speaking, answered), seconds in shared_time(
        truth, show.turns, collar=COLLAR, scored=None
    ).items():
        true = {name_key(label) for label in speaking}
        given = {name_key(label) for label in answered if not is_anonymous(label)}
        for label in answered:
            speech[label].update(dict.fromkeys(true, seconds))
        for person in true:
            if not people or person in people:
                counts["speech"] += seconds
                counts["enrolled"] += seconds * (person in enrolled)
                counts["named"] += seconds * (person in given)
                counts["wrong"] += seconds * (person not in given and bool(given - true))
    for speaker in show.speakers:
        for person, _ in speech[speaker.label].most_common(1):
            if not people or person in people:
                sure = (speaker.confidence or 0) >= SURE
                counts["sure"] += sure
                counts["sure and right"] += sure and name_key(speaker.label) == person
                counts["speakers"] += len(speaker.ids)
                counts["merged"] += len(speaker.ids) - 1
    return counts


def measure(
    shows: Path,
    gallery: Path,
    people: Collection[str] = (),
    conditions: Sequence[str] = ("true", "automatic"),
    **settings: object,
) -> dict[str, Counter[str]]:
    pipeline = Pipeline(load_config(**settings), voices=gallery, text=False, screen=False)
    enrolled, people = {name_key(m.name) for m in pipeline.gallery}, set(map(name_key, people))
    totals: dict[str, Counter[str]] = {condition: Counter() for condition in conditions}
    with computing(1):
        for episode in read_folder(path=shows):
            truth, recording = episode.reference.turns, AudioFile(episode.audio)
            for condition, total in totals.items():
                given = truth if condition == "true" else None
                show = pipeline.run(Material(episode.uri, recording, given))
                total.update(count(truth, show, enrolled, people))
    return totals


def report(totals: dict[str, Counter[str]]) -> None:
    for condition, n in totals.items():
        print(
            f"{condition} turns: {n['named'] / n['enrolled']:.1%} of enrolled people's speech is "
            f"named, and {n['wrong'] / n['speech']:.1%} of all speech wrongly; "
            f"{n['sure and right']} of {n['sure']} names at {SURE} or more are right; "
            f"{n['merged']} of {n['speakers']} speakers are merged away"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shows", type=Path)
    parser.add_argument("gallery", type=Path)
    parser.add_argument("--voice-model", required=True)
    parser.add_argument("--calibrations", type=Path, help="in place of the shipped ones")
    parser.add_argument("--people", nargs="+", default=())
    report(measure(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
