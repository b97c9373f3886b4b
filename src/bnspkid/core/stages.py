"""What the pipeline asks of each kind of stage. Any class with the right methods is one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Protocol

from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Recording
from bnspkid.core.names import Person
from bnspkid.core.people import Directory
from bnspkid.core.result import Evidence
from bnspkid.core.timeline import Caption, Span, Turn, Word

Model = Mapping[str, NDArray]


@dataclass(frozen=True)
class Transcript:
    """The words of a show, and their language.

    >>> Transcript((Word(0, 0.5, "Hello"),), "en").language
    'en'
    """

    words: tuple[Word, ...]
    language: str | None
    notes: tuple[str, ...] = ()  # what the user should know of how it was made


@dataclass(frozen=True)
class Screen:
    """What was read off a video's picture."""

    captions: tuple[Caption, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Case:
    """All that a source of evidence may look at. Speaker labels are anonymous.

    >>> [turn.speaker for turn in Case((Turn(0, 9, "speaker#1"),), language="en").turns]
    ['speaker#1']
    """

    turns: tuple[Turn, ...]
    words: tuple[Word, ...] = ()  # in spoken order, each with its speaker
    language: str | None = None  # ISO 639-1
    people: tuple[Person, ...] | None = None  # the closed list, if there is one
    known: tuple[str, ...] = ()  # attested spellings: the gallery's and the screen's
    captions: tuple[Caption, ...] = ()
    genders: Mapping[str, str] = field(default_factory=dict)  # label to "female" or "male"
    recording: Recording | None = None
    recognised: bool = False  # the words are our recognizer's, so their spelling is a guess
    hints: tuple[Person, ...] = ()  # people who are likely to speak; they shut nobody out
    listened: bool = False  # the turns came with their sound, even if it is not at hand now
    # With the sound at hand: the probability that two lists of spans hold one voice.
    same_voice: Callable[[Sequence[Span], Sequence[Span]], float] | None = None

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.people, self.hints, self.known)


class Diarizer(Protocol):
    """A diarizer that embeds speech may also have `listen`, which takes the same arguments and
    returns its `VoiceVectors` after the turns, so that nothing is embedded twice.
    """

    def diarize(self, recording: Recording, *, speakers: int | None = None) -> Sequence[Turn]:
        """Return turns with any labels; `speakers` is their number if the user knows it."""


class GenderDetector(Protocol):
    def genders(self, recording: Recording, turns: Sequence[Turn]) -> Mapping[str, str]:
        """Return "female" or "male" for each speaker whose voice is clear on it."""


class Embedder(Protocol):
    def embed(self, speech: Sequence[Audio]) -> NDArray:
        """Return one row per piece, to be compared by cosine."""


class Scorer(Protocol):
    def enroll(self, speech: Sequence[Audio]) -> Model:
        """Model one person from pieces of their speech. An empty model declines to."""

    def score(self, speech: Sequence[Audio], models: Sequence[Model]) -> NDArray:
        """Score one speaker's pieces against each model; higher is likelier."""


class Recognizer(Protocol):
    def transcribe(
        self,
        recording: Recording,
        speech: Sequence[Turn],
        *,
        language: str | None,
        names: Sequence[str],
    ) -> Transcript:
        """Recognise the words inside the turns; `names` are likely to be said."""


class ScreenReader(Protocol):
    def read_screen(self, path: Path, turns: Sequence[Turn]) -> Screen:
        """Return the text that a file's picture shows; nothing, if it has no moving picture."""


class Source(Protocol):
    """Sources are peers: none sees another's evidence, so their order does not matter.

    A source may also have `languages`, the only ones whose words it can read;
    `reads(language)`, if it is asked in every language but has a model for only some;
    `spellings(case)`, the names whose spelling it attests; and `recut(case) -> Case`, to part a
    speaker whom it knows to be two people. The last two are called before any source is asked.
    """

    def evidence(self, case: Case) -> Iterable[Evidence]:
        """Yield support for names of the case's speakers."""
