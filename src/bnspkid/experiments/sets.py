"""A named set of a recipe's corpus."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bnspkid.core.audio import Utterance
from bnspkid.core.errors import InputError
from bnspkid.experiments.calls import Call
from bnspkid.experiments.corpora.episode import Episode, utterances
from bnspkid.pipeline.inputs import show_key
from bnspkid.storage.cache import cached_json, remembered_digest
from bnspkid.storage.digests import digest, file_digest


@dataclass(frozen=True)
class CorpusSet:
    name: str
    readers: tuple[Call, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return CorpusSet, (self.name, self.readers)  # a worker reads it faster than it is sent

    @cached_property
    def episodes(self) -> list[Episode]:
        episodes = [episode for read in self.readers for episode in read()]
        if not episodes:
            raise InputError(f"the set {self.name} holds no shows; check its paths")
        return episodes

    def speech(self) -> Iterator[Utterance]:
        return utterances(self.episodes)

    @cached_property
    def contents(self) -> list[list[Any]]:
        """Each episode's name, the digest of its audio, and the digest of all of it."""
        key = None
        if all(read.name == "scripts" for read in self.readers):  # slow, and all in their files
            key = digest([read.content(file_digest) for read in self.readers])
        return cached_json(key, lambda: list(map(_content, self.episodes)))

    @property
    def key(self) -> str:
        return digest(self.contents)

    def marks(self) -> dict[str, str]:
        """Map what identifies a show, its name and its sound, to its name."""
        return {
            mark: uri for uri, audio, _ in self.contents for mark in (show_key(uri), audio) if mark
        }


def _content(episode: Episode) -> list[Any]:
    audio = episode.audio and remembered_digest(episode.audio)
    placeless = replace(
        episode, audio=None, video=None, reference=replace(episode.reference, audio=None)
    )
    return [episode.uri, audio, digest(audio, placeless)]
