"""A toy world in which each person's voice is a tone, and plug-ins that understand it."""

import json
import os
import time
from pathlib import Path

import numpy as np

import bnspkid
from bnspkid import Audio, Evidence, Transcript, Turn, Word
from bnspkid.core.timeline import join_turns
from bnspkid.formats.audio import write_flac

PITCH = {"Ann Lee": 300, "Bob Ray": 700, "Cy Dunn": 1100, "Di Wu": 1500, "Ed Fox": 1900}
CONFIG = {
    "voice_model": {"use": "toys.embed"},
    "diarizer": "toys.Diarizer",
    "recognizer": None,
    "sources": ["toys.SelfIntroductions"],
}


def count(event):
    """Log a call to $TOYS_LOG, where tests in any process can count it."""
    if log := os.environ.get("TOYS_LOG"):
        with Path(log).open("a") as file:
            file.write(f"{event}\n")
    time.sleep(float(os.environ.get("TOYS_PAUSE", "0")) if event == "diarize" else 0)


def voice(person, seconds, seed=0):
    times = np.arange(int(seconds * 16_000)) / 16_000
    noise = np.random.default_rng(seed).normal(0, 0.01, len(times))
    return Audio(0.3 * np.sin(2 * np.pi * PITCH[person] * times) + noise)


def embed(audio):
    count("embed")
    middle = audio.samples[max(len(audio.samples) // 2 - 2000, 0) :][:4000]
    return np.abs(np.fft.rfft(middle, 4000))[:2000].reshape(40, 50).max(axis=1)


class Diarizer:
    def diarize(self, recording, *, speakers=None):
        count("diarize")
        pieces = [(s, recording.crop(s, s + 1).samples) for s in range(int(recording.duration))]
        return join_turns(
            Turn(s, s + 1, str(np.abs(np.fft.rfft(samples)).argmax()))
            for s, samples in pieces
            if samples.any()
        )


class Recognizer:
    def transcribe(self, recording, speech, *, language, names):
        count("transcribe")
        return Transcript(tuple(words("I'm Ed Fox", speech[0].start)), "en")


class SelfIntroductions:
    languages = ("en",)

    def __init__(self, mass: float = 0.95):
        self.mass = mass

    def evidence(self, case):
        for cue, first, last in zip(case.words, case.words[1:], case.words[2:], strict=False):
            if cue.text == "I'm":
                name = f"{first.text} {last.text}"
                yield Evidence(cue.speaker, name, self.mass, "words", cue.start, f"I'm {name}")


class ListReader:
    """Believes the first listed name less, the longer the list is."""

    def evidence(self, case):
        yield Evidence(
            case.turns[0].speaker, case.people[0].name, 1 - len(case.people) / 10, "words"
        )


class Scorer:
    def enroll(self, speech):
        vector = embed(speech[0])
        return {"vector": vector / np.linalg.norm(vector)}

    def score(self, speech, models):
        count("score")
        return np.array([model["vector"] @ self.enroll(speech)["vector"] for model in models])


class FittedScorer(Scorer):
    def fit(self, utterances):
        self.floor = np.min([embed(each.speech[0]) for each in utterances], axis=0)

    def enroll(self, speech):
        vector = embed(speech[0]) - self.floor
        return {"vector": vector / np.linalg.norm(vector)}


def words(text, start):
    return [Word(start + at / 2, start + at / 2 + 0.4, w) for at, w in enumerate(text.split(), 1)]


def write_show(stem, script, seed=0):
    """Write audio, reference and transcript from (person, what they say) pairs, 8 s each."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    pieces = [voice(person, 8, [seed, at]).samples for at, (person, _) in enumerate(script)]
    write_flac(Audio(np.concatenate(pieces)), stem.with_suffix(".flac"))
    turns = tuple(Turn(8 * at, 8 * at + 8, person) for at, (person, _) in enumerate(script))
    bnspkid.Show(bnspkid.Result(stem.name, turns)).save(stem.with_suffix(".rttm"))
    said = [w for at, (_, text) in enumerate(script) for w in words(text or "hello", 8 * at)]
    listed = [{"word": f" {w.text}", "start": w.start, "end": w.end} for w in said]
    segment = {"start": 0, "end": 8 * len(script), "text": "", "words": listed}
    stem.with_suffix(".json").write_text(json.dumps({"language": "en", "segments": [segment]}))
    return stem.with_suffix(".flac")


def write_gallery(folder, people):
    for person in people:
        write_flac(voice(person, 20, 99), folder / person / "clip.flac")
    return folder
