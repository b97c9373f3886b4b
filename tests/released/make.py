"""Make the files in version-1/, as a user of release 0.1 would have stored them.

Run it from the repository's root with that release (commit 57ca1f1) installed, and with
tests/support and this folder on PYTHONPATH. $BNSPKID_REPLAY is the replay corpus.
"""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import toys

import bnspkid
from bnspkid.experiments.corpora.folder import read_folder
from bnspkid.experiments.training.ubm import train_ubm

OUT = Path(__file__).parent / "version-1"


def main():
    assert not hasattr(bnspkid, "Correction"), "this is not release 0.1"
    voices = OUT / "voices"
    bnspkid.Gallery(voices, voice_model="builtin").add(
        "Helen Marsh", "examples/newscast.opus", start=3, end=12
    )
    show = bnspkid.identify(
        "examples/newscast.opus", voices="examples/voices", voice_model="builtin"
    )
    result = replace(show.result, audio="newscast.opus")
    bnspkid.Show(result).save(OUT / "heard.json")
    corrected = (
        bnspkid.Show(result).rename("Helen Marsh", "Helena Marsh").rename("Daniel Foster", None)
    )
    corrected.save(OUT / "corrected.json")

    thresholds = OUT / "calibrations"
    with tempfile.TemporaryDirectory() as folder:
        lab = {"diarizer": None, "scorer": {"use": "lab_scorer.Spectrum", "bands": 20}}
        bnspkid.calibrate(toys.write_gallery(Path(folder), toys.PITCH), config=lab, out=thresholds)
    train_ubm(read_folder(path=Path("examples/dev")), components=4, out=OUT / "ubm.safetensors")
    own = {"extends": "classic", "scorer": {"model": OUT / "ubm.safetensors"}}
    bnspkid.calibrate("examples/voices", shows="examples/dev", config=own, out=thresholds)
    readers = Path(os.environ["BNSPKID_REPLAY"], "voices")
    bnspkid.calibrate(readers, voice_model="builtin", out=thresholds)


if __name__ == "__main__":
    main()
