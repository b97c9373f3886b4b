"""`name` with the user's own files."""

import io
import json
import sys
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "formats" / "cases"
NAMES = ["Nora Whitlock", "Owen Pardee", "Tessa Brandvold"]


def test_json_maps_each_label_to_its_name(cli):
    code, out, _ = cli("name", CASES / "assemblyai.json", "--json")
    found = json.loads(out)
    assert (code, list(found), [each["name"] for each in found.values()]) == (0, list("ABC"), NAMES)
    assert all(0.6 < each["confidence"] < 1 for each in found.values())
    _, out, _ = cli("name", CASES / "zoom.vtt", CASES / "chevrons.srt", "--json")
    assert json.loads(out)["zoom"]["Pardee, Owen"]["name"] == "Owen Pardee"
    assert json.loads(out)["chevrons"]["NORA"]["name"] == "Nora Whitlock"


def test_standard_input_goes_to_standard_output(cli, monkeypatch):
    text = (CASES / "clean.vtt").read_text("utf-8")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    for number, name in enumerate(NAMES):
        text = text.replace(f"SPEAKER_0{number}", name)
    assert cli("name", "-", "--same-format")[:2] == (0, text)


def test_each_input_gets_its_copy_and_a_bad_one_stops_no_other(cli, tmp_path):
    files = [CASES / "deepgram.json", tmp_path / "none.json", CASES / "amazon.json"]
    code, out, err = cli("name", *files, "--same-format", "-o", tmp_path / "{stem}.named.json")
    assert (code, out, err.count("\n")) == (2, "", 1)
    old = json.loads(files[0].read_bytes())
    for word in old["results"]["channels"][0]["alternatives"][0]["words"]:
        word["speaker"] = NAMES[word["speaker"]]
    assert json.loads((tmp_path / "deepgram.named.json").read_bytes()) == old
    assert "spk_" not in (tmp_path / "amazon.named.json").read_text("utf-8")


def test_a_result_of_ours_stays_one(cli, tmp_path):
    cli("name", CASES / "clean.vtt", "-o", tmp_path / "a.json")
    _, out, _ = cli("name", tmp_path / "a.json", "--same-format")
    assert next(speaker["label"] for speaker in json.loads(out)["speakers"]) == NAMES[0]
    _, out, _ = cli("name", tmp_path / "a.json", "--json")
    assert sorted(each["name"] for each in json.loads(out).values()) == NAMES


def test_only_people_s_names_are_kept(cli):
    found = json.loads(cli("name", CASES / "teams.vtt", "--keep-names", "--json")[1])
    assert [each["name"] for each in found.values()] == NAMES
    assert found["Studio 2"]["confidence"] < found["Whitlock, Nora"]["confidence"] == 1


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--json"], "choose one"),
        (["-o", "a.srt"], "end the name in .vtt"),
        (["-o", CASES / "clean.vtt"], "also an input"),
        ([CASES / "zoom.vtt"], "{stem}"),
        ([CASES / "zoom.vtt", "-o", "a.vtt"], "{stem}"),
    ],
)
def test_a_copy_that_can_t_be_made_is_refused_first(cli, options, problem):
    code, out, err = cli("name", CASES / "clean.vtt", "--same-format", *options)
    assert (code, out, problem in err) == (2, "", True)
