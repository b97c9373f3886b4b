"""identify and diarize."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from bnspkid.cli import options as o


def identify(
    audio: o.Recordings,
    voices: o.Voices = None,
    transcript: Annotated[
        Path | None, Option(metavar="FILE", help="The words, in place of speech recognition.")
    ] = None,
    captions: o.Captions = None,
    names: o.Names = None,
    hints: o.Hints = None,
    turns: Annotated[
        Path | None, Option(metavar="FILE", help="Who speaks when, in place of diarization.")
    ] = None,
    no_text: Annotated[bool, Option("--no-text", help="Leave the words out.")] = False,
    no_screen: o.NoScreen = False,
    names_only: o.NamesOnly = False,
    language: o.Language = None,
    speakers: o.Speakers = None,
    keep_names: o.KeepNames = False,
    min_confidence: o.MinConfidence = None,
    config: o.Config = "default",
    voice_model: o.VoiceModel = None,
    speech_model: o.SpeechModel = None,
    threads: o.Threads = None,
    device: o.Device = "cpu",
    explain: o.Explain = False,
    output: o.Outputs = None,
    save_screen: Annotated[
        Path | None, Option(metavar="FILE", help="Write the text read on screen to this CSV file.")
    ] = None,
) -> None:
    """Say who speaks when in recordings, by name.

    With several recordings, {stem} in the path of any other input stands for each one's name.
    """
    from bnspkid.cli.batch import run_batch
    from bnspkid.pipeline.api import computing, configured
    from bnspkid.pipeline.inputs import for_stem
    from bnspkid.pipeline.material import people_from, read_material
    from bnspkid.pipeline.pipeline import Pipeline
    from bnspkid.pipeline.show import Show

    each_its_own = "{stem}" in str(names)
    pipeline = Pipeline(
        configured(config, voice_model, min_confidence, speech_model, names_only),
        voices=voices,
        people=None if each_its_own else people_from(names),
        text=not no_text,
        screen=not no_screen,
        language=language,
        speakers=speakers,
        keep_names=keep_names,
    )

    def work(path: Path) -> Show:
        material = read_material(
            path,
            turns=turns,
            transcript=transcript,
            captions=captions,
            names=names if each_its_own else None,
            hints=hints,
            alone=len(audio) == 1,
        )
        show = Show(pipeline.run(material), material.recording)
        if save_screen:
            show.save_screen(for_stem(save_screen, path.stem))
        return show

    inputs = [*audio, transcript, captions, names, hints, turns]
    jobs = [(path.stem, partial(work, path)) for path in audio]
    with computing(threads, device):
        run_batch(jobs, output or [], inputs, explain=explain, screen=save_screen)


def diarize(
    audio: o.Recordings,
    speakers: o.Speakers = None,
    config: o.Config = "default",
    voice_model: o.VoiceModel = None,
    threads: o.Threads = None,
    device: o.Device = "cpu",
    output: o.Outputs = None,
) -> None:
    """Say who speaks when in recordings, without names."""
    from bnspkid.cli.batch import run_batch
    from bnspkid.pipeline.api import computing, configured
    from bnspkid.pipeline.material import read_material
    from bnspkid.pipeline.pipeline import Pipeline
    from bnspkid.pipeline.show import Show

    pipeline = Pipeline(configured(config, voice_model), speakers=speakers)

    def work(path: Path) -> Show:
        material = read_material(path)
        return Show(pipeline.diarize(material), material.recording)

    with computing(threads, device):
        run_batch([(path.stem, partial(work, path)) for path in audio], output or [], audio)
