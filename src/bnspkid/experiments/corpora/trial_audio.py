"""The sound behind the names of a trial list: files below a folder, or a Kaldi data folder's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from bnspkid.core.errors import InputError
from bnspkid.experiments.corpora.files import recordings_below, require
from bnspkid.experiments.corpora.kaldi import read_pairs, read_recordings
from bnspkid.formats.plain import between, expect, located
from bnspkid.formats.trials import Trials

_WHOLE = (0.0, 1e9)


@dataclass(frozen=True)
class Clip:
    path: Path
    span: tuple[float, float] = _WHOLE


def folder_trials(folder: Path) -> Trials:
    """Pair all the recordings in `speaker/clip.wav`, or in `speaker/session/clip.wav`."""
    files = sorted(file.relative_to(folder) for file in recordings_below(folder))
    files = [file for file in files if len(file.parts) > 1]
    if len(files) < 2:
        raise InputError(
            f"{folder}: is a folder with no recordings to pair; give a trial list, "
            "or put each speaker's recordings in a folder of their own"
        )
    speakers, sessions = ([f.parts[at] for f in files] for at in (0, 1))
    return Trials.all_pairs([file.as_posix() for file in files], speakers, sessions)


def find_clips(names: Sequence[str], folders: Sequence[Path]) -> list[list[Clip]]:
    """Return the clips of each name, from the first folder that has it."""
    require(*folders)
    found: dict[str, list[Clip]] = {}
    for look in (_kaldi_clips, _named_files, _similar_files):
        for folder in folders:
            if lacking := {name for name in names if name not in found}:
                found |= {name: clips for name, clips in look(folder, lacking) if name in lacking}
    if unknown := [name for name in names if name not in found]:
        raise InputError(
            f"{len(unknown)} of the trials' recordings, such as {unknown[0]}, are not in "
            f"{' or '.join(map(str, folders))}; give their folder, or Kaldi's data folder, "
            "as --audio"
        )
    return [found[name] for name in names]


def _named_files(folder: Path, names: set[str]) -> Iterator[tuple[str, list[Clip]]]:
    for name in names:
        with suppress(OSError):  # no file has a name that long
            paths = filter(Path.is_file, (folder / name.replace("\\", "/"), Path(name)))
            yield from ((name, [Clip(path)]) for path in islice(paths, 1))


def _similar_files(folder: Path, names: set[str]) -> Iterator[tuple[str, list[Clip]]]:
    """Match whatever the extension, and by the ids that Kaldi's recipes make of paths."""
    spelt: defaultdict[str, dict[Path, Path]] = defaultdict(dict)
    for file in recordings_below(folder):
        parts = file.relative_to(folder).with_suffix("").parts
        for spelling in {joint.join(parts[at:]) for joint in "/-" for at in range(len(parts))}:
            spelt[spelling].setdefault(file.with_suffix(""), file)
    for name in names:
        files = spelt.get(name) or spelt.get(name.removesuffix(PurePosixPath(name).suffix), {})
        if len(files) > 1:
            first, second, *_ = files.values()
            raise InputError(f"{name} may be {first} or {second}; give a narrower --audio")
        yield from ((name, [Clip(file)]) for file in files.values())


def _kaldi_clips(folder: Path, _: set[str]) -> Iterator[tuple[str, list[Clip]]]:
    """Yield each utterance, and each speaker with all of theirs."""
    if not (folder / "wav.scp").is_file():
        return
    recordings = read_recordings(folder)
    utterances = {key: Clip(path) for key, path in recordings.items()}
    for key, value in read_pairs(folder / "segments").items():
        with located(f"{folder / 'segments'}: utterance {key}"):
            expect([key, *value.split()], "utterance recording start end")
            uri, start, end = value.split()[:3]
            if uri not in recordings:
                raise InputError(f"wav.scp does not list {uri}")
            span = between(start, 1e8 if end in ("-1", "-1.0") else end)
            utterances[key] = Clip(recordings[uri], span)
    speakers = {name: keys.split() for name, keys in read_pairs(folder / "spk2utt").items()}
    if not speakers:
        for key, name in read_pairs(folder / "utt2spk").items():
            speakers.setdefault(name, []).append(key)
    for name, keys in speakers.items():
        if all(key in utterances for key in keys):
            yield name, [utterances[key] for key in keys]
    yield from ((key, [clip]) for key, clip in utterances.items())
