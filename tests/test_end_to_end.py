"""The shipped configs and models, as a user runs them."""

import socket

import numpy as np
import pytest

import bnspkid

EVERYONE = ["Helen Marsh", "Daniel Foster", "Laura Bennett"]


@pytest.fixture
def campplus(shared, monkeypatch):
    """Let `auto` stand for the local copy of the hub's CAM++."""
    monkeypatch.setenv("BNSPKID_VOICE_MODEL", str(shared / "models/campplus.onnx"))


def verdicts(show):
    return [(speaker.label, speaker.confidence, speaker.heard) for speaker in show.speakers]


@pytest.mark.parametrize("model", ["builtin", "campplus"])
def test_the_example_is_named_from_its_audio_alone_and_then_with_no_network(
    examples, cli, monkeypatch, request, model
):
    if model == "campplus":
        request.getfixturevalue("campplus")
    else:
        monkeypatch.setenv("BNSPKID_VOICE_MODEL", model)
    assert cli("fetch")[0] == 0
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("opened a connection"))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("looked up a host"))
    show = bnspkid.identify(examples / "newscast.opus")
    assert (show.names, show.notes) == (EVERYONE, ())
    assert show.result.provenance["voice_model"] == model
    assert bnspkid.evaluate(examples / "newscast.rttm", show).total.naming.rate < 0.05


def test_a_name_that_only_whisper_spelt_stays_marked_and_as_sure_as_it_was(examples, tmp_path):
    audio, given = examples / "newscast.opus", {"voice_model": "builtin"}
    show = bnspkid.identify(audio, voices=examples / "voices", **given)
    assert [speaker.heard for speaker in show.speakers] == [False, False, True]
    show.save(tmp_path / "show.json")
    assert verdicts(bnspkid.name(tmp_path / "show.json")) == verdicts(show)
    typed = bnspkid.identify(audio, transcript=examples / "newscast.json", **given)
    assert not any(speaker.heard for speaker in typed.speakers)


@pytest.mark.parametrize("clip", ["townhall-abc1", "npr-sponsor", "song"])
def test_later_steps_repeat_the_result_of_real_air(shared, campplus, tmp_path, clip):
    audio, saved = shared / f"data/air/{clip}.opus", tmp_path / "show.json"
    show = bnspkid.identify(audio)
    show.save(saved)
    assert bool(show.words) == (clip != "song")
    assert verdicts(bnspkid.name(saved)) == verdicts(show)
    assert verdicts(bnspkid.identify(audio, turns=saved, transcript=saved)) == verdicts(show)


def test_classic_fuses_voice_and_words(examples):
    audio, given = (
        examples / "newscast.opus",
        {"config": "classic", "names": examples / "names.txt"},
    )
    voice = bnspkid.identify(audio, voices=examples / "voices", **given)
    assert voice.names == EVERYONE[:2]
    assert "give --transcript" in voice.notes[0]
    both = bnspkid.identify(
        audio, voices=examples / "voices", transcript=examples / "newscast.json", **given
    )
    assert both.names == EVERYONE
    assert {e.source for e in both.result.evidence if e.name == e.speaker == EVERYONE[0]} == {
        "voice",
        "words",
    }


@pytest.mark.parametrize("config", ["classic", "default"])
def test_silence_music_and_a_blip_give_an_empty_result(examples, config):
    newscast = bnspkid.read_audio(examples / "newscast.opus")
    jingle = bnspkid.Audio(np.tile(newscast.crop(0, 2.8).samples, 4))
    for sound in (bnspkid.Audio(np.zeros(80_000)), jingle, newscast.crop(5, 5.2)):
        show = bnspkid.identify(
            sound, voices=examples / "voices", config=config, voice_model="builtin"
        )
        assert (show.turns, show.words, show.speakers) == ((), (), [])


def test_any_number_of_threads_gives_the_same_result(examples, shared, cli):
    given = {
        "voices": examples / "voices",
        "voice_model": shared / "models/campplus.onnx",
        "text": False,
    }
    one = bnspkid.identify(examples / "newscast.opus", threads=1, **given)
    cli("clear-cache")
    assert bnspkid.identify(examples / "newscast.opus", threads=3, **given) == one
    assert one.names == EVERYONE[:2]


def test_real_air_is_named_from_its_transcriber_file(shared):
    clip = shared / "data/formats/trs/frint980428"
    show = bnspkid.name(clip.with_suffix(".trs"))
    assert show.turns[-1].speaker == "Simon Tivolle"
    heard = bnspkid.identify(
        clip.with_suffix(".wav"), transcript=clip.with_suffix(".trs"), config="classic"
    )
    assert (heard.names, len(heard.speakers)) == (["Simon Tivolle"], 2)
