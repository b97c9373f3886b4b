"""What users stored with release 0.1 opens whole. make.py made the files."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest
import toys

import bnspkid
from bnspkid import Show

STORED = Path(__file__).parent / "version-1"
CALIBRATED = {"calibrations": STORED / "calibrations"}


@pytest.mark.parametrize("name", ["heard.json", "corrected.json"])
def test_a_result_opens_whole_and_survives_being_saved_again(name, tmp_path):
    Show.load(STORED / name).save(tmp_path / name)
    stored, now = json.loads((STORED / name).read_text()), asdict(Show.load(tmp_path / name).result)
    for part in ("turns", "words", "speakers", "evidence"):
        assert len(stored[part]) == len(now[part]) > 0
        assert all(
            old.items() <= new.items() for old, new in zip(stored[part], now[part], strict=True)
        )
    for part in ("uri", "language", "duration", "audio", "provenance"):
        assert stored[part] == now[part]


def test_a_name_that_only_whisper_spelt_is_known_as_heard():
    for show in (Show.load(STORED / "heard.json"), bnspkid.name(STORED / "heard.json")):
        assert [s.name for s in show.speakers if s.heard] == ["Laura Bennett"]
        assert "voice" in {piece.source for piece in show.result.evidence}


@pytest.mark.parametrize("keep_names", [False, True])
def test_a_results_corrections_outlive_a_new_reading(keep_names):
    show = bnspkid.name(STORED / "corrected.json", keep_names=keep_names)
    assert show.names == ["Helena Marsh", "Laura Bennett"]
    assert [correction.kind for correction in show.corrections] == ["name", "clear"]


def test_a_gallery_names_its_person(examples):
    given = {"turns": examples / "newscast.rttm", "text": False, "voice_model": "builtin"}
    show = bnspkid.identify(examples / "newscast.opus", voices=STORED / "voices", **given)
    assert show.names == ["Helen Marsh"]


def test_a_labs_calibration_is_still_found(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(STORED.parent)
    audio = toys.write_show(tmp_path / "news", [("Bob Ray", ""), ("Ann Lee", "")])
    voices = toys.write_gallery(tmp_path / "voices", ["Bob Ray", "Di Wu"])
    config = {"scorer": {"use": "lab_scorer.Spectrum", "bands": 20}, **CALIBRATED}
    turns = audio.with_suffix(".rttm")
    show = bnspkid.identify(audio, voices=voices, turns=turns, text=False, config=config)
    assert show.names == ["Bob Ray"]


@pytest.mark.parametrize(
    "config",
    [
        {"extends": "classic", "scorer": {"model": STORED / "ubm.safetensors"}},
        {"voice_model": "builtin"},
    ],
    ids=["a trained model", "the built-in model"],
)
def test_a_users_model_and_thresholds_still_name_the_gallery(examples, config):
    show = bnspkid.identify(
        examples / "newscast.opus",
        voices=examples / "voices",
        text=False,
        config=config | CALIBRATED,
    )
    assert (show.names, len(show.speakers)) == (["Helen Marsh", "Daniel Foster"], 3)
