"""The real network at its smallest size."""

import socket
from dataclasses import replace
from difflib import SequenceMatcher

import ctranslate2
import numpy as np
import pytest

from bnspkid.core.audio import RATE, Audio, join
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.names import name_key
from bnspkid.core.runtime import running
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Turn
from bnspkid.formats import table
from bnspkid.formats.audio import read_audio
from bnspkid.text.whisper import introductions, languages
from bnspkid.text.whisper.on_onnx import OnnxNetwork
from bnspkid.text.whisper.recognizer import Whisper


@pytest.fixture(scope="module")
def whisper(tiny_folder):
    return Whisper(model="tiny", second_model=None)


def misheard(decoded, tokens):
    return replace(decoded, tokens=tokens, aligned=None)


def swap_in_decoding(monkeypatch, right, wrong):
    decode = OnnxNetwork.decode

    def mishear(network, windows, opening, beam):
        (decoded,), tokenizer = decode(network, windows, opening, beam), network.tokenizer
        said = tokenizer.decode(decoded.tokens)
        assert right in said
        return [misheard(decoded, tokenizer.encode(said.replace(right, wrong)))]

    monkeypatch.setattr(OnnxNetwork, "decode", mishear)


def text(transcript):
    return " ".join(word.text for word in transcript.words)


def test_the_example_is_heard_with_each_word_in_its_turn(whisper, audio, turns, examples):
    truth = table.read(examples / "newscast.json")[0].words
    steps = []
    with running(progress=lambda *step: steps.append(step)):
        transcript = whisper.transcribe(audio, turns)
    keys = [[name_key(word.text) for word in words] for words in (truth, transcript.words)]
    pairs = [
        (truth[one + at], transcript.words[other + at])
        for one, other, size in SequenceMatcher(None, *keys, False).get_matching_blocks()
        for at in range(size)
    ]
    assert transcript.language == "en"
    assert len(pairs) > 0.85 * max(map(len, keys))
    assert np.percentile([abs(true.end - word.end) for true, word in pairs], 90) < 0.3
    for true, word in pairs:
        (turn,) = (turn for turn in turns if turn.start <= true.start < turn.end)
        assert turn.start - 0.01 <= word.start <= word.end <= turn.end + 0.01
    assert any(task == "Recognising words" and done == total > 3 for task, done, total in steps)
    assert all(word.recognised and 0 <= word.confidence <= 1 for word in transcript.words)


def test_threads_change_no_word_and_a_cached_model_needs_no_network(
    whisper, audio, turns, monkeypatch
):
    first = whisper.transcribe(audio, turns[4:6], language="en")
    monkeypatch.delattr(socket.socket, "__init__")
    monkeypatch.delattr(socket, "getaddrinfo")
    with running(threads=2):
        assert (
            Whisper(model="tiny", second_model=None).transcribe(audio, turns[4:6], language="en")
            == first
        )
    assert "spring" in text(first)


@pytest.mark.parametrize("others", [0, 100_000])
def test_a_listed_name_gets_its_spelling(whisper, audio, others, monkeypatch):
    letters = np.random.default_rng(0).choice(list("aeioulnrstmbdhk"), (others, 2, 6))
    names = [" ".join(name).title() for name in letters.view("U6")[..., 0].tolist()]
    speech = [Turn(3, 7.5, "a")]
    swap_in_decoding(monkeypatch, "Helen Marsh", "hell in Marge")
    if not others:
        assert "hell in Marge" in text(whisper.transcribe(audio, speech, language="en"))
    said = whisper.transcribe(audio, speech, language="en", names=[*names, "Helen_Marsh"])
    assert text(said).endswith("I'm Helen Marsh.")
    assert said.words[-1].end == pytest.approx(7.3, abs=0.3)


@pytest.mark.parametrize("wrong", ["And Helen Marsh", "I melon Marsh", "A hell in Marsh"])
def test_a_misheard_introduction_is_restored(whisper, audio, wrong, monkeypatch):
    swap_in_decoding(monkeypatch, "I'm Helen Marsh", wrong)
    said = whisper.transcribe(audio, [Turn(3, 7.5, "a")], language="en")
    assert text(said).endswith("I'm Helen Marsh.")


@pytest.mark.parametrize(("allowed", "count"), [(introductions._ALLOWED, 1), (99, 2)])
def test_only_the_sound_keeps_a_false_introduction_out(whisper, audio, monkeypatch, allowed, count):
    swap_in_decoding(monkeypatch, "old har", "Old Har")
    monkeypatch.setattr(introductions, "_cues", lambda _: {"the": "I'm"})
    monkeypatch.setattr(introductions, "_ALLOWED", allowed)
    said = whisper.transcribe(audio, [Turn(3, 12, "a")], language="en")
    assert text(said).count("I'm") == count


def test_names_that_were_not_said_stay_out(whisper, audio, turns):
    near = ["Ellen March", "Alan Marks", "Helen Marshall", "David Forrester", "Harper Bridges"]
    plain = whisper.transcribe(audio, turns[:1], language="en")
    assert whisper.transcribe(audio, turns[:1], language="en", names=near) == plain
    assert "Foster" in text(plain)


def test_a_jingle_and_silence_taken_for_speech_give_no_words(whisper, audio):
    sound = join([audio.crop(0, 2.8), Audio(np.zeros(5 * RATE))])
    names = ["Helen Marsh"]
    assert whisper.transcribe(sound, [Turn(0, 8, "a")], language="en", names=names).words == ()


@pytest.mark.parametrize("fault", [lambda tokens: tokens[:16], lambda t: t[:12] + t[12:16] * 50])
def test_speech_lost_to_an_early_end_or_a_loop_is_heard_again(
    whisper, audio, turns, monkeypatch, fault
):
    decode = OnnxNetwork.decode

    def fail_once(*given):
        monkeypatch.setattr(OnnxNetwork, "decode", decode)
        return [misheard(decoded, fault(decoded.tokens)) for decoded in decode(*given)]

    monkeypatch.setattr(OnnxNetwork, "decode", fail_once)
    said = text(whisper.transcribe(audio, turns[:1], language="en")).lower()
    assert [said.count(word) for word in ("evening", "helen", "spring", "river")] == [1, 1, 1, 1]


def test_hearing_changes_leaves_out_the_middle_of_a_long_turn(tiny_folder, audio):
    report = audio.crop(19, 45)
    long = join([report] * 8)
    said = Whisper(model="tiny", second_model=None, hear="changes").transcribe(
        long, [Turn(0, long.duration, "a")], language="en"
    )
    middle = [word for word in said.words if 95 < word.start < long.duration - 45]
    assert said.words[0].start < 1 and said.words[-1].end > long.duration - 2 and not middle


def test_french_after_an_opening_of_music(whisper, shared):
    music = read_audio(shared / "data/sounds/music/hungarian-dance.opus").crop(0, 29)
    sound = join([music, read_audio(shared / "data/formats/trs/frint980428.wav").crop(9.6, 20)])
    said = whisper.transcribe(sound, [Turn(0, sound.duration, "a")])
    assert said.language == "fr"
    assert "consultation nationale" in text(said)
    assert said.words[0].start > 28


@pytest.mark.parametrize("piece", ["hungarian-dance", "vibe-ace"])
def test_music_does_not_outvote_a_third_as_much_speech(tiny_folder, shared, piece):
    music = read_audio(shared / f"data/sounds/music/{piece}.opus").crop(0, 29)
    sound = join([music, read_audio(shared / "data/formats/trs/frint980428.wav").crop(9.6, 20)])
    assert Whisper().transcribe(sound, [Turn(0, sound.duration, "a")]).language == "fr"


def test_french_is_heard_by_a_model_that_can_read_it(tiny_folder, shared):
    clip = read_audio(shared / "data/formats/trs/frint980428.wav")
    turns = [Turn(0.022, 5.085, "a"), Turn(9.489, 10.772, "b"), Turn(11.16, 19.969, "a")]
    said = text(Whisper().transcribe(clip, turns)).replace(",", "")
    assert "journal Simon Tivol" in said and "programmes des lycées" in said


def test_no_speech_needs_no_model(audio):
    absent = Whisper(model="nobody/nothing", hear="changes")
    assert absent.transcribe(audio, []) == Transcript((), None)
    assert absent.transcribe(audio, [Turn(500, 510, "a")], language="fr") == Transcript((), "fr")


def test_a_blink_of_sound_is_no_trouble(whisper, audio):
    assert len(whisper.transcribe(audio.crop(3.1, 3.105), [Turn(0, 1, "a")]).words) <= 1


def test_an_unknown_language_is_refused(whisper, audio, turns):
    with pytest.raises(InputError, match="no language 'xx'"):
        whisper.transcribe(audio, turns, language="xx")


@pytest.fixture(scope="module")
def bilingual(audio, shared):
    french = read_audio(shared / "data/formats/trs/frint980428.wav").crop(11.2, 20)
    sound = join([audio.crop(19, 35), french, audio.crop(3, 7.5)])
    return sound, [Turn(0, 16, "a"), Turn(16, 24.8, "b"), Turn(24.8, 29.3, "c")]


def test_each_part_of_a_show_is_heard_in_its_own_language(tiny_folder, bilingual):
    said = Whisper().transcribe(*bilingual)
    assert said.language == "en" and "some as fr" in said.notes[0]
    assert "consultation nationale" in text(said) and text(said).endswith("Helen Marsh.")
    assert [word.start for word in said.words] == sorted(word.start for word in said.words)


def test_a_language_that_the_speech_contradicts_gets_a_note(whisper, bilingual):
    sound, turns = bilingual
    (note,) = whisper.transcribe(sound, turns[1:2], language="en").notes
    assert "given as en" in note and "like fr" in note
    assert whisper.transcribe(sound, turns[1:2], language="fr").notes == ()


def test_a_large_model_is_asked_about_whole_turns(tiny_folder, bilingual, monkeypatch):
    monkeypatch.setattr(languages, "SMALL", 0)
    monkeypatch.setattr(languages, "_UNMIXED", 1.1)
    network, sound = Whisper()._models.network("openai/whisper-tiny"), bilingual[0].crop(8, 24.8)
    parts = languages.rate_parts(network, network.encode(sound), sound, [8.0])
    assert [(part.span.start, part.language) for part in parts] == [(0, "en"), (8, "fr")]


def test_a_larger_model_mends_a_misheard_name(tiny_folder, audio, monkeypatch):
    decode, heard = OnnxNetwork.decode, []

    def mishear_once(network, windows, opening, beam):
        heard.extend(window.duration for window in windows)
        monkeypatch.setattr(OnnxNetwork, "decode", count)
        tokenizer, decodings = network.tokenizer, decode(network, windows, opening, beam)
        wrong = (tokenizer.decode(d.tokens).replace("Marsh", "Mosh") for d in decodings)
        return [misheard(d, tokenizer.encode(w)) for d, w in zip(decodings, wrong, strict=True)]

    def count(network, windows, opening, beam):
        heard.extend(window.duration for window in windows)
        return decode(network, windows, opening, beam)

    for second, name in ((None, "Helen Mosh"), ("base.en", "Helen Marsh")):
        monkeypatch.setattr(OnnxNetwork, "decode", mishear_once)
        whisper = Whisper(model="tiny", second_model=second)
        assert name in text(whisper.transcribe(audio, [Turn(3, 18, "a")], language="en"))
    assert heard[-1] < 10


def test_a_missing_gpu_is_an_error_before_any_sound_is_heard(tiny_folder, monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 0)
    with running(device="cuda"), pytest.raises(ModelError, match="CUDA"):
        Whisper(model="tiny", second_model=None).prepare()


def test_a_failure_of_the_runtime_is_one_line(whisper, audio, turns, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("out of memory\nat line 12")

    monkeypatch.setattr(OnnxNetwork, "encode", fail)
    with pytest.raises(ModelError, match=r"^Whisper failed \(out of memory\)\. Without"):
        whisper.transcribe(audio, turns)
