"""What is known of one show: its layers, and the result that users read from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from bnspkid.core.corrections import Correction
from bnspkid.core.people import Directory
from bnspkid.core.timeline import Caption, Turn, Word

GIVEN = "given"  # the source of a name that the user vouches for


@dataclass(frozen=True, slots=True)
class Evidence:
    """One source's support for one name of one speaker: a simple belief function.

    `mass` goes to the name (to every other answer if `against`), and the rest stays undecided.

    >>> Evidence("speaker#1", "Ann Lee", 0.8, "words", quote="I am Ann Lee").summary
    'words: I am Ann Lee'
    """

    speaker: str
    name: str
    mass: float
    source: str  # "voice", "words", "captions", "archive", "given", or a plug-in's own
    time: float | None = None  # the moment to play
    quote: str = ""  # the words heard or shown, or a short account of the match
    against: bool = False
    show: str | None = None  # set when `time` is in another show
    heard: bool = False  # only a recognizer spelt the name
    role: str = ""  # what the person was said or shown to be
    picture: str = ""  # the caption as it looked, as a JPEG in base64

    @property
    def summary(self) -> str:
        if self.source == GIVEN:
            return "given by the user"
        return f"{self.source}: {self.quote}" if self.quote else self.source


def mass_for(probability: float, doubt: float | None = None) -> float:
    """Return the mass that Dempster's rule turns back into a name's probability.

    `doubt` is the probability that the speaker has none of the names that the source supports.
    Only the ratio of the two counts, so odds are converted with a doubt of 1.

    >>> mass_for(0.6), mass_for(0.6, doubt=0.2)
    (0.6, 0.75)
    """
    return probability if doubt is None else round(probability / (probability + doubt), 12)


@dataclass(frozen=True, slots=True)
class Speaker:
    """The decision on one speaker.

    >>> Speaker("Ann Lee", 0.9).name, Speaker("speaker#2").name
    ('Ann Lee', None)
    """

    label: str  # the name, or speaker#N
    confidence: float | None = None  # that this is the person; None when no name was given
    reason: str = ""  # the main evidence, or why no name was given
    beliefs: Mapping[str, float] = field(default_factory=dict)  # the likeliest names, best first
    heard: bool = False  # nothing attests the name's spelling
    fields: Mapping[str, str] = field(default_factory=dict)  # such as the role and the party
    ids: tuple[str, ...] = field(default=(), compare=False)  # in the layers; several, if merged

    @property
    def name(self) -> str | None:
        return None if self.confidence is None else self.label


@dataclass(frozen=True)
class Layers:
    """The record of a show. A step reads some layers and adds one, and a name is never an id.

    Turns, words and evidence speak of speakers by a lasting id. `decision` is a function of the
    layers above it, and `corrections` are laid over the decision.
    """

    turns: tuple[Turn, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict, compare=False)  # as a file gave them
    listened: bool = False  # the turns came with their sound
    vectors: Any = field(default=None, compare=False, repr=False)  # VoiceVectors; never saved
    same_voice: tuple[tuple[str, str, float], ...] = ()  # two ids, and how likely they are one
    genders: Mapping[str, str] = field(default_factory=dict, compare=False)  # never saved
    words: tuple[Word, ...] = ()
    captions: tuple[Caption, ...] = ()
    directory: Directory = field(default_factory=Directory)  # the part that bears on this show
    evidence: tuple[Evidence, ...] = ()
    read_as: str | None = None  # with a closed list, a digest of the sources and what they read
    decision: tuple[Speaker, ...] = ()
    corrections: tuple[Correction, ...] = ()


@dataclass(frozen=True)
class Result:
    """A show's turns and words under the speakers' names, and why each speaker has their label.

    Every reader returns one and every writer takes one. A file that holds only turns or only
    words leaves the rest empty. A result of ours also keeps the `layers` that it was read from.

    >>> Result("news", (Turn(0, 9, "A"),)).relabel({"A": "Ann Lee"}).turns[0].speaker
    'Ann Lee'
    """

    uri: str
    turns: tuple[Turn, ...] = ()
    words: tuple[Word, ...] = ()
    speakers: tuple[Speaker, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    language: str | None = None
    duration: float | None = None
    audio: str | None = None  # the recording's path
    notes: tuple[str, ...] = ()  # what the user should know, such as a source that was not used
    provenance: Mapping[str, Any] = field(default_factory=dict)  # version, config and models
    first_free: int = 1  # from which corrections number new speakers; an archive has lower ones
    layers: Layers | None = field(default=None, repr=False)

    def relabel(self, labels: Mapping[str, str]) -> "Result":
        """Change labels in the turns, words and evidence. `speakers` is the caller's to renew."""

        def moved(items: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(
                replace(item, speaker=new[item.speaker]) if item.speaker in new else item
                for item in items
            )

        new = {old: label for old, label in labels.items() if old != label}
        words = tuple(w.said_by(new[w.speaker]) if w.speaker in new else w for w in self.words)
        turns, evidence = moved(self.turns), moved(self.evidence)
        return replace(self, turns=turns, words=words, evidence=evidence, layers=None)
