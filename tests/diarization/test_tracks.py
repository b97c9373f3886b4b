"""The neural chain's steps, on made-up network outputs and made-up voices."""

import numpy as np
import pytest
from scipy.stats import norm

from bnspkid.core.audio import RATE, Audio, Utterance
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import running
from bnspkid.core.timeline import Turn
from bnspkid.diarization.listening import Listener
from bnspkid.diarization.phrases import cut_phrases, join_phrases
from bnspkid.diarization.segmentation import FRAMES, NOBODY, OFFSET, STEP, stitch, window_starts
from bnspkid.diarization.similarity import VoiceScale, fit_scale
from bnspkid.diarization.speakers import find_speakers
from bnspkid.evaluation.errors import diarization_errors

CLASSES = [(), (0,), (1,), (2,), (0, 1), (0, 2), (1, 2)]
SCALE = VoiceScale(stranger=0, telephone_stranger=0, half_seconds=1, noise=0.15, threshold=0.5)
VOICES = np.random.default_rng(0).normal(size=(100, 192))
VOICES[99] = 0.62 * VOICES[1] + 0.78 * VOICES[99]  # a sibling of voice 1


class Script:
    """A recording whose samples are the number of who speaks, and an embedder that reads them."""

    def __init__(self, turns=()):
        self.turns = [Turn(start, end, str(voice)) for start, end, voice in turns]
        self.duration = max((turn.end for turn in self.turns), default=0) + 1
        self.heard = 0

    def crop(self, start, end):
        samples = np.zeros(round((end - start) * RATE))
        for turn in self.turns:
            first, last = (max(round((t - start) * RATE), 0) for t in (turn.start, turn.end))
            samples[first:last] = int(turn.speaker)
        return Audio(samples)

    def embed(self, speech):
        self.heard += sum(piece.duration for piece in speech)
        rng = np.random.default_rng(round(self.heard * RATE))
        voices = [
            VOICES.take(piece.samples[::160].astype(int), 0, mode="clip").mean(axis=0)
            for piece in speech
        ]
        noise = [rng.normal(size=192) / max(piece.duration - 0.25, 0.05) ** 0.5 for piece in speech]
        return np.add(voices, noise)

    def windows(self, starts, mistaken, sure):
        """Give each window's speakers shuffled places; `mistaken` voices pass for others."""
        rng = np.random.default_rng(1)
        for start in starts:
            times = OFFSET + STEP * (start + np.arange(FRAMES) + 0.5)
            places, free, active = {}, list(rng.permutation(3)), np.zeros((FRAMES, 3), bool)
            for turn in self.turns:
                if (frames := (times >= turn.start) & (times < turn.end)).any():
                    voice = mistaken.get(turn.speaker, turn.speaker)
                    if voice not in places:
                        places[voice] = free.pop()
                    active[frames, places[voice]] = True
            classes = np.stack([(active == np.isin(range(3), c)).all(axis=1) for c in CLASSES], 1)
            yield sure * classes + (1 - sure) * np.eye(7)[0]

    def tracks(self, mistaken=None, sure=1.0):
        starts = window_starts(self.duration)
        return stitch(starts, self.windows(starts, mistaken or {}, sure))

    def diarize(self, speakers=None, mistaken=None):
        tracks = self.tracks(mistaken)
        listener = Listener(self, cut_phrases(tracks, 1.5), self, SCALE)
        with running(threads=1):
            return join_phrases(listener.phrases, find_speakers(listener, speakers), tracks)

    def error(self, turns):
        return diarization_errors(self.turns, turns).rate


def count(turns):
    return len({turn.speaker for turn in turns})


def in_turn(voices, seconds=6):
    return Script([(at * seconds, (at + 1) * seconds - 0.3, v) for at, v in enumerate(voices)])


@pytest.mark.parametrize("seconds", [0.3, 10, 10.01, 19, 19.02, 3600])
def test_windows_cover_the_recording_and_overlap(seconds):
    starts = window_starts(seconds)
    assert starts[0] == 0
    assert all(0 < step < FRAMES - 50 for step in np.diff(starts))
    assert starts[-1] * STEP + 10 == pytest.approx(max(seconds, 10), abs=STEP)


def test_a_voice_is_one_track_across_windows_and_overlaps():
    phrases = cut_phrases(Script([(1, 40, 1), (8.5, 11, 2), (39, 60, 3)]).tracks(), 2)
    spans = [
        (min(p.start for p in own), max(p.end for p in own))
        for track in {phrase.track for phrase in phrases}
        for own in [[phrase for phrase in phrases if phrase.track == track]]
    ]
    assert np.ravel(sorted(spans)) == pytest.approx([1, 40, 8.5, 11, 39, 60], abs=STEP)
    assert [phrase.start for phrase in phrases if not phrase.alone] == [
        pytest.approx(8.5, abs=STEP)
    ]


def test_a_pause_is_bridged_but_a_reply_is_not():
    script = Script([(0, 5, 1), (5.8, 12, 1), (12.1, 12.8, 2), (12.9, 17, 1), (18, 22, 2)])
    turns = script.diarize()
    assert [turn.speaker[-1] for turn in turns] == list("1212")
    assert [turn.end for turn in turns] == pytest.approx([12, 12.8, 17, 22], abs=STEP)


def test_a_monologue_is_one_speaker_and_hardly_heard():
    script = Script([(0, 900, 1)])
    assert count(script.diarize()) == 1
    assert script.heard < 90


def test_a_change_that_the_network_missed_is_found_by_bisection():
    script = Script([(0, 307, 1), (307, 600, 2)])
    first, second = script.diarize(mistaken={"2": "1"})
    assert first.end == second.start == pytest.approx(307, abs=3)
    assert script.heard < 90


def test_sixty_speakers_are_found():
    script = in_turn([*range(1, 61), *np.random.default_rng(0).permutation(60) + 1])
    turns = script.diarize()
    assert (count(turns), script.error(turns)) == (60, 0)


def test_a_given_number_never_spoils_a_right_answer():
    script = in_turn([1, 2, 3] * 4)
    turns = script.diarize()
    assert script.error(turns) == 0
    assert script.diarize(speakers=3) == script.diarize(speakers=7) == turns


def test_a_lower_number_gives_up_the_least_speech():
    script = Script([(0, 30, 1), (31, 33, 3), (35, 60, 2), (61, 90, 1)])
    turns = script.diarize(speakers=2)
    assert (count(script.diarize()), count(turns)) == (3, 2)
    assert script.error(turns) < 0.03


def test_a_given_number_parts_like_voices_that_answer_each_other():
    script = in_turn([1, 99] * 8)
    assert script.error(script.diarize(speakers=2)) == 0


def test_a_varied_voice_in_two_rooms_is_one_speaker(monkeypatch):
    moods = np.sqrt(0.58) * VOICES[1] + np.sqrt(0.2) * VOICES[10:30]
    rooms = np.sqrt(0.22) * np.repeat(VOICES[3:5], 10, axis=0)
    monkeypatch.setitem(globals(), "VOICES", np.r_[VOICES[:10], moods + rooms])
    voices = [*range(10, 30), 2]
    turns = Script([(12 * at, 12 * at + 10, voice) for at, voice in enumerate(voices)]).diarize()
    assert [turn.speaker[-1] for turn in turns] == ["1"] * 20 + ["2"]


def test_the_ratio_is_that_of_two_normal_densities():
    likeness, seconds = np.array([-0.1, 0.3, 0.5, 0.9]), (1.75, 6.0)
    deviation = SCALE.noise * np.sqrt(SCALE.reliability(1.75) / SCALE.reliability(6.0))
    expected = norm.logpdf(likeness, 1, deviation) - norm.logpdf(likeness, 0, deviation)
    assert SCALE.log_ratio(likeness, *seconds) == pytest.approx(0.6 * expected)


def test_voices_that_all_sound_alike_raise_the_bar(monkeypatch):
    """Any two have a cosine of 0.3, and the last two of 0.58, which would elsewhere be one."""
    own = np.r_[VOICES[:8], [0.4 * VOICES[7] + 0.92 * VOICES[8]]]
    monkeypatch.setitem(globals(), "VOICES", np.sqrt(0.3) * VOICES[50] + np.sqrt(0.7) * own)

    def apart(voices):
        return Script([(23 * at, 23 * at + 20, voice) for at, voice in enumerate(voices)])

    assert count(apart([7, 8]).diarize()) == 1
    assert count(apart(range(1, 9)).diarize()) == 8


def test_a_voice_that_is_sung_is_nobody_and_takes_no_place_of_a_given_number():
    script = in_turn([1, 2, 3, 1, 2])
    listener = Listener(script, cut_phrases(script.tracks(), 1.5), script, SCALE)
    with running(threads=1):
        labels = find_speakers(listener, 2, lambda phrases: 11 < phrases[0].start < 13)
    singer = np.array([11 < phrase.start < 17.9 for phrase in listener.phrases])
    assert (labels[singer] == NOBODY).all()
    assert len(set(labels[~singer]) - {NOBODY}) == 2


def test_calibration_recovers_the_noise_of_an_embedder():
    speech = [Utterance(str(v), "a", [Audio(np.full(10 * RATE, float(v)))]) for v in range(30)]
    scale = VoiceScale.of(fit_scale(Script(), speech))
    assert scale.half_seconds == pytest.approx(1, abs=0.1)
    assert scale.stranger == pytest.approx(0, abs=0.02)
    for seconds in (0.75, 8):
        pieces = [Audio(np.full(int(seconds * RATE), float(v))) for v in [*range(30)] * 2]
        voices, _ = scale.describe(Script(), pieces)
        voices[:, -2:] = 0
        assert scale.likeness(voices[:30], voices[30:]).diagonal().mean() == pytest.approx(
            1, abs=0.1
        )


def test_calibration_refuses_too_few_people_and_a_deaf_model():
    same = [Utterance(str(v), "a", [Audio(np.ones(10 * RATE))]) for v in range(6)]
    with pytest.raises(InputError, match="found 3"):
        fit_scale(Script(), same[:3])
    with pytest.raises(ModelError, match="does not tell"):
        fit_scale(Script(), same)
    with pytest.raises(ModelError, match="bnspkid calibrate"):
        VoiceScale.of({"threshold": 0.4})
