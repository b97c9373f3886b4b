import json

import pytest
import toys

from bnspkid import InputError, ModelError
from bnspkid.evaluation import read_trials
from bnspkid.experiments.verification import verify
from bnspkid.formats.audio import write_flac
from bnspkid.pipeline.embedding import embed

PEOPLE = list(toys.PITCH)[:4]
VOICES = {"voice_model": {"use": "toys.embed"}}


@pytest.fixture
def folder(tmp_path):
    """Three clips of four people, with a list of all their pairs as VoxCeleb writes it."""
    clips = [(at, f"id{at}/video{n}/0.wav") for at in range(4) for n in range(3)]
    for seed, (at, name) in enumerate(clips):
        write_flac(toys.voice(PEOPLE[at], 2, seed), (tmp_path / "vox" / name).with_suffix(".flac"))
    lines = (f"{i == j:d} {a} {b}\n" for i, a in clips for j, b in clips if a < b)
    (tmp_path / "vox/list.txt").write_text("".join(lines))
    return tmp_path / "vox"


@pytest.mark.parametrize("scorer", ["cosine", "toys.Scorer"])
def test_any_scorer_is_measured_with_no_calibration_and_hears_nothing_twice(folder, calls, scorer):
    config = {**VOICES, "scorer": scorer}
    found = verify(folder / "list.txt", config=config, threads=2)
    assert (len(found.trials), found.same.sum(), found.measures()["eer"]) == (66, 12, 0)
    assert found.measures()["cllr"] < 0.4
    assert 0 < calls()["embed"] < 2 * 66
    assert verify(folder, config=config, threads=1).scores.tolist() == found.scores.tolist()
    assert not calls()


def test_a_scorer_is_matched_in_blocks_as_it_scores_one_by_one(examples):
    from bnspkid.embedding.ivector import IVectorEmbedder
    from bnspkid.voice import CosineScorer

    class OneByOne:
        scorer = CosineScorer(embedder=IVectorEmbedder())
        enroll, score = scorer.enroll, scorer.score

    trials = examples / "trials/trials"
    blocks = verify(trials, voice_model="builtin", threads=1)
    alone = verify(trials, config={"scorer": OneByOne()}, threads=1)
    assert blocks.scores == pytest.approx(alone.scores, abs=1e-5)
    assert blocks.measures()["eer"] < 10


def test_kaldis_speakers_are_enrolled_from_their_own_data_folder(folder, tmp_path):
    for part, videos in (("enrol", [0, 1]), ("test", [2])):
        keys = [(at, n) for at in range(4) for n in videos]
        (tmp_path / part).mkdir()
        scp = "".join(f"u{at}{n} {folder}/id{at}/video{n}/0.flac\n" for at, n in keys)
        (tmp_path / part / "wav.scp").write_text(scp)
        (tmp_path / part / "utt2spk").write_text("".join(f"u{a}{n} s{a}\n" for a, n in keys))
    lines = (f"s{a} u{b}2 {'non' * (a != b)}target\n" for a in range(4) for b in range(4))
    (trials := tmp_path / "test/trials").write_text("".join(lines))
    found = verify(trials, audio=[tmp_path / "enrol", tmp_path / "test"], config=VOICES)
    assert found.measures()["min_dcf"] == 0
    with pytest.raises(InputError, match=r"4 of the trials' recordings, such as u02.*--audio"):
        verify(trials, audio=tmp_path / "enrol", config=VOICES)


def test_a_trial_with_no_speech_is_rejected_aloud(folder, caplog):
    write_flac(toys.Audio([0.0] * 16_000), folder / "id0/video0/0.flac")
    found = verify(folder, config=VOICES)
    assert "11 trials, such as id0/video0/0.flac" in caplog.text
    assert set(found.scores[:11]) == {found.scores.min()}
    with pytest.raises(ModelError, match="declined every recording"):
        verify(folder, config={**VOICES, "scorer": {"use": "wccn", "least_seconds": 30}})


def test_the_command_measures_draws_and_reads_its_own_scores(folder, tmp_path, cli):
    (config := tmp_path / "toy.yaml").write_text(json.dumps({"extends": "default", **VOICES}))
    trials, scores, det = folder / "list.txt", tmp_path / "scores", tmp_path / "det.pdf"
    code, out, _ = cli("verify", trials, "--config", config, "-o", scores, "--det", det, "--json")
    assert (code, json.loads(out)["targets"], json.loads(out)["eer"]) == (0, 12, 0)
    assert det.read_bytes().startswith(b"%PDF")
    again = json.loads(cli("verify", trials, "--scores", scores, "--json")[1])
    assert again == pytest.approx(json.loads(out), abs=1e-4)
    assert "EER (%)  minDCF  actDCF" in cli("verify", trials, "--scores", scores, "--llr")[1]
    code, _, complaint = cli("verify", trials, "--scores", scores, "-o", trials)
    assert (code, len(read_trials(trials))) == (2, 66)
    assert "is also an input" in complaint


def test_embed_takes_one_recording_or_many_and_remembers(folder, calls):
    paths, tasks = sorted(folder.glob("*/*/*.flac")), []
    vectors = embed(paths, config=VOICES, progress=lambda task, *_: tasks.append(task))
    assert ((vectors @ vectors[0]).argsort()[-3:] < 3).all()
    assert (calls().total(), set(tasks)) == (12, {"Embedding"})
    assert embed(paths[4], config=VOICES).tolist() == vectors[4].tolist()
    assert not calls()
    assert not embed(([0.0] * 8000, 8000), config=VOICES).any()
