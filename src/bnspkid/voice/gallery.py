"""A gallery is a folder of clips: `Jane Doe/*.flac`, or `Jane Doe.mp3`. The clips are the truth."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote, unquote

from bnspkid.core.audio import Audio
from bnspkid.core.errors import InputError
from bnspkid.core.names import is_anonymous, name_key, nearest, tidy_name
from bnspkid.core.stages import Model, Scorer
from bnspkid.formats.audio import AUDIO_EXTENSIONS, read_audio, write_flac
from bnspkid.storage.cache import cached_arrays, forget, groups_remembering, remembered_digest
from bnspkid.storage.digests import digest
from bnspkid.voice.scoring import enroll

log = logging.getLogger("bnspkid")

# What a path can't hold on some system, or would hide or escape with; written as %XX.
_UNSAFE = re.compile(r'[%/\\:*?"<>|\x00-\x1f]|^[.@]|\.$')
_LONGEST_NAME = 240  # bytes; file systems stop at 255


@dataclass(frozen=True)
class Member:
    """An enrolled person."""

    name: str
    clips: tuple[Path, ...]

    def content(self) -> str:
        """Digest the clips."""
        return digest(sorted(remembered_digest(c, group=_group(self.name)) for c in self.clips))

    def model(self, scorer: Scorer, scorer_key: str | None) -> Model:
        """Enrol the person, or take their model from the cache."""

        def enrolled() -> Model:
            speech = [own for clip in self.clips if (own := _own_voice(clip, scorer)) is not None]
            return enroll(scorer, speech) if speech else {}

        checked = sum(map(_is_checked, self.clips))
        key = scorer_key and digest("enroll", scorer_key, self.content(), checked)
        return cached_arrays(key, enrolled, group=_group(self.name))


def read_gallery(folder: Path) -> list[Member]:
    """List the people in order of name. Stray files are passed over.

    >>> [member.name for member in read_gallery(Path("examples/voices"))]
    ['Daniel Foster', 'Helen Marsh']
    """
    members, empty = [], []
    for entries in _entries(folder).values():
        if clips := tuple(clip for entry in entries for clip in _clips(entry)):
            members.append(Member(_name(entries[0]), clips))
        else:
            empty.append(_name(entries[0]))
    if empty:
        log.warning("%s: not enrolled, with no sound file: %s", folder, ", ".join(empty))
    return sorted(members, key=lambda member: name_key(member.name))


def add_clip(folder: Path, name: str, speech: Audio) -> Path:
    """Store speech as a new clip of a person, and return its path."""
    name = tidy_name(name)
    spelt = _UNSAFE.sub(lambda match: quote(match[0], safe="").replace(".", "%2E"), name)
    if not name_key(name) or is_anonymous(name) or len(spelt.encode()) > _LONGEST_NAME:
        raise InputError(f"{name[:60]!r} can't be enrolled: give the person's name")
    entries = _entries(folder).get(name_key(name), []) if folder.exists() else []
    home = next((entry for entry in entries if entry.is_dir()), folder / spelt)
    path = home / f"{sha256(speech.samples.tobytes()).hexdigest()[:12]}.flac"
    write_flac(speech, path)
    return path


def remove_person(folder: Path, name: str) -> list[Path]:
    """Delete a person's clips, and every model of their voice in the cache.

    Return the other files in their folder, such as a consent form, which are left where they are.
    """
    everybody = _entries(folder)
    if (entries := everybody.get(name_key(name))) is None:
        hint = nearest(name, [_name(paths[0]) for paths in everybody.values()])
        raise InputError(f"{folder}: nobody is called {name}{hint}")
    clips = [clip for entry in entries for clip in _clips(entry)]
    for group in {_group(name), *groups_remembering(filter(Path.exists, clips))} - {"shows"}:
        forget(group)  # their folder may once have had another name
    try:
        for entry in entries:
            _delete_clips(entry)
    except OSError as error:
        raise InputError(f"{error.filename}: can't be deleted ({error.strerror})") from error
    return sorted(path for entry in entries for path in entry.rglob("*") if not path.is_dir())


def _is_checked(clip: Path) -> bool:
    """Tell by its name if `add_clip` stored a clip, which then holds one voice."""
    return bool(re.fullmatch(r"[0-9a-f]{12}\.flac", clip.name))


def _own_voice(clip: Path, scorer: Scorer) -> Audio | None:
    """Read a clip. Of one that was copied in, a scorer that can tell keeps the main voice."""
    sound = read_audio(clip)
    if _is_checked(clip) or not hasattr(scorer, "main_voice"):
        return sound
    if (own := scorer.main_voice(sound)) is None:
        log.warning(
            "%s: not used, since it seems to hold several voices; "
            "enrol a part of it with `bnspkid voices add --start --end`",
            clip,
        )
    return own


def _delete_clips(entry: Path) -> None:
    """Delete a clip, or a folder's clips and what is empty then. A link goes, not its target."""
    if entry.is_dir() and not entry.is_symlink():
        for inner in entry.iterdir():
            if inner.is_dir() or _is_clip(inner):
                _delete_clips(inner)
        if not any(entry.iterdir()):
            entry.rmdir()
    else:
        entry.unlink()


def _entries(folder: Path) -> dict[str, list[Path]]:
    """Group the folders and clips at the top of a gallery by the person they name."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such gallery folder; make one with `bnspkid voices add`")
    entries: defaultdict[str, list[Path]] = defaultdict(list)
    for entry in sorted(folder.iterdir()):
        if _visible([entry.name]) and (entry.is_dir() or _is_clip(entry)):
            entries[name_key(_name(entry))].append(entry)
    return dict(entries)


def _clips(entry: Path) -> Iterator[Path]:
    for path in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
        if _is_clip(path) and _visible(path.parts[len(entry.parts) :]):
            yield path


def _is_clip(path: Path) -> bool:
    return path.suffix.lower() in AUDIO_EXTENSIONS and not path.is_dir()


def _visible(parts: Sequence[str]) -> bool:
    """Pass over what systems leave in folders: `._clip.wav`, `__MACOSX`, `@eaDir`."""
    return not any(part.startswith((".", "__", "@")) for part in parts)


def _name(entry: Path) -> str:
    return tidy_name(unquote(entry.name if entry.is_dir() else entry.stem))


def _group(name: str) -> str:
    return digest("person", name_key(name))[:24]
