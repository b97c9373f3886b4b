"""A Kaldi data folder: wav.scp and utt2spk, with segments, text and spk2gender if it has them."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from bnspkid.core.errors import InputError
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.corpora.files import refuse_missing, require
from bnspkid.formats.audio import AudioFile
from bnspkid.formats.plain import between, expect, located, reading
from bnspkid.formats.segments import Segment, by_show

_GENDERS = {"f": "female", "m": "male"}


def read_kaldi(*, path: Path, audio: bool = True) -> list[Episode]:
    """Read one episode per recording. `audio=False` takes turns and words without wav.scp."""
    require(path / "utt2spk", path / "wav.scp" if audio else None)
    recordings = read_recordings(path) if audio else {}
    speakers, texts = read_pairs(path / "utt2spk"), read_pairs(path / "text")
    spans = list(_spans(path, speakers, recordings))
    refuse_missing(
        [f"{key} in {path / 'utt2spk'}" for key, *_ in spans if not speakers.get(key)]
        + [
            f"{uri} in {path / 'wav.scp'}"
            for _, uri, *_ in spans
            if audio and uri not in recordings
        ]
    )
    if not spans:
        raise InputError(f"{path}: lists no utterances")
    rows = ((uri, Segment(a, b, speakers[key], texts.get(key, ""))) for key, uri, a, b in spans)
    genders = {
        who: _GENDERS.get(sex.lower()) for who, sex in read_pairs(path / "spk2gender").items()
    }
    return [
        Episode(
            show,
            audio=recordings.get(show.uri),
            genders={t.speaker: sex for t in show.turns if (sex := genders.get(t.speaker))},
        )
        for show in by_show(rows, path.name)
    ]


def read_pairs(path: Path) -> dict[str, str]:
    """Read `key value` lines, where the value may hold spaces. A missing file has none."""
    if not path.exists():
        return {}
    with reading(path) as text:
        lines = (line.strip().split(maxsplit=1) for line in text.split("\n"))
        return {line[0]: "".join(line[1:]) for line in lines if line}


def read_recordings(folder: Path) -> dict[str, Path]:
    """Find each file. A relative path starts at the recipe's folder, somewhere above this one."""
    entries = read_pairs(folder / "wav.scp")
    commands = [key for key, entry in entries.items() if entry.endswith("|")]
    if commands:
        raise InputError(
            f"{folder / 'wav.scp'}: {commands[0]} is a command, and commands are never run; "
            "write the sound to files and list their paths, or set `audio: false`"
        )
    bases = [folder.absolute(), *folder.absolute().parents, Path.cwd()]
    found = {
        key: next((base / entry for base in bases if (base / entry).is_file()), Path(entry))
        for key, entry in entries.items()
    }
    refuse_missing(file for file in found.values() if not file.is_file())
    return found


def _spans(
    folder: Path, speakers: Mapping[str, str], recordings: Mapping[str, Path]
) -> Iterator[tuple[str, str, float, float]]:
    """Yield each utterance with its recording, start and end. An end of -1 is the recording's."""
    segments = read_pairs(folder / "segments") or {key: f"{key} 0 -1" for key in speakers}
    lengths = {**read_pairs(folder / "utt2dur"), **read_pairs(folder / "reco2dur")}
    for key, value in segments.items():
        with located(f"{folder}: utterance {key}"):
            expect([key, *value.split()], "utterance recording start end")
            uri, start, end = value.split()[:3]
            if end in ("-1", "-1.0"):
                if uri not in lengths and uri not in recordings:
                    raise InputError("has no length; list it in segments, utt2dur or wav.scp")
                end = lengths.get(uri) or str(AudioFile(recordings[uri]).duration)
            yield key, uri, *between(start, end)
