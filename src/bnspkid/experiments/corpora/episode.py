"""An episode is one item of a corpus. Every corpus reader returns a list of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bnspkid.core.audio import Audio, Utterance
from bnspkid.core.names import is_anonymous, name_key
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption, Span, Turn, Word, solo_turns
from bnspkid.formats.audio import AudioFile


@dataclass(frozen=True)
class Episode:
    """A show with its truth. Anonymous labels in `reference` are local to it."""

    reference: Result  # named turns, and the words if the corpus has them
    audio: Path | None = None
    scored: tuple[Span, ...] | None = None  # the annotated regions (UEM); None for all of it
    genders: Mapping[str, str] = field(default_factory=dict)
    captions: tuple[Caption, ...] = ()
    automatic_turns: tuple[Turn, ...] = ()  # other systems' outputs that came with the corpus
    automatic_words: tuple[Word, ...] = ()
    video: Path | None = None  # the picture, if it lies in another file than the sound

    @property
    def uri(self) -> str:
        return self.reference.uri


def utterances(episodes: Iterable[Episode]) -> Iterator[Utterance]:
    """Yield each speaker's unshared speech in each episode, decoding one episode at a time."""
    for episode in episodes:
        if episode.audio is None:
            continue
        recording = AudioFile(episode.audio)
        speech: defaultdict[str, list[Audio]] = defaultdict(list)
        for turn in solo_turns(episode.reference.turns):
            speech[turn.speaker].append(recording.crop(turn.start, turn.end))
        for label, pieces in speech.items():
            person = f"{episode.uri}/{label}" if is_anonymous(label) else name_key(label)
            yield Utterance(person, episode.uri, pieces, episode.genders.get(label))
