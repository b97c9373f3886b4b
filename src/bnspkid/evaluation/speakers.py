"""Measures of names speaker by speaker. They take no collar, so that short turns count."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from bnspkid.core.names import is_anonymous, name_key
from bnspkid.core.result import Result
from bnspkid.core.timeline import Span, Turn
from bnspkid.evaluation.errors import keep_names
from bnspkid.evaluation.tally import Tally, names_among, share, shared_time

_NEAR = 0.75


@dataclass(frozen=True)
class Retrieval(Tally):
    """What is right, what was given and what there was to find, in speakers or in seconds.

    >>> found = Retrieval(correct=3, given=4, expected=6)
    >>> found.precision, found.recall, found.f_measure
    (0.75, 0.5, 0.6)
    """

    correct: float = 0
    given: float = 0
    expected: float = 0

    @property
    def precision(self) -> float:
        return share(self.correct, self.given)

    @property
    def recall(self) -> float:
        return share(self.correct, self.expected)

    @property
    def f_measure(self) -> float:
        """The harmonic mean of precision and recall; zero when nothing is correct."""
        return share(2 * self.correct, self.given + self.expected)


@dataclass(frozen=True)
class GivenName:
    """A name that a system gave in one show, how sure it was, and whether it was right.

    >>> GivenName("Ann Lee", 0.9, right=True).confidence
    0.9
    """

    name: str
    confidence: float
    right: bool


def speaker_times(
    reference: Sequence[Turn], hypothesis: Sequence[Turn], *, scored: Sequence[Span] | None = None
) -> dict[str, Retrieval]:
    """Return the seconds of each name on either side, by `name_key`.

    A name with `expected` time is a SpkShow, and `f_measure` its Fm (Charlet et al., section 2.1).

    >>> speaker_times([Turn(0, 6, "Ann Lee")], [Turn(3, 9, "Ann Lee")])["ann lee"].f_measure
    0.5
    """
    seconds = shared_time(reference, hypothesis, collar=0, scored=scored)
    times: defaultdict[str, Retrieval] = defaultdict(Retrieval)
    for (speaking, answered), duration in seconds.items():
        true, given = names_among(speaking), names_among(answered)
        for name in sorted(true | given):
            parts = (name in true and name in given, name in given, name in true)
            times[name] += Retrieval(*(duration * part for part in parts))
    return dict(times)


def named_time(
    reference: Sequence[Turn], hypothesis: Sequence[Turn], *, scored: Sequence[Span] | None = None
) -> Retrieval:
    """Sum the seconds of all names, for precision, recall and F-measure by time.

    >>> named_time([Turn(0, 8, "Ann Lee")], [Turn(0, 6, "Ann Lee")]).recall
    0.75
    """
    return sum(speaker_times(reference, hypothesis, scored=scored).values(), Retrieval())


def same_person(given: str, true: str) -> bool:
    """Tell whether a name is another in a near spelling: their letters match by 0.75 or more.

    >>> same_person("Joe Biden", "Joseph Biden"), same_person("Ann Lee", "Bo Ek")
    (True, False)
    """
    return SequenceMatcher(None, name_key(given), name_key(true)).ratio() >= _NEAR


def name_verdicts(
    reference: Sequence[Turn],
    hypothesis: Sequence[Turn],
    *,
    scored: Sequence[Span] | None = None,
    exact: bool = True,
) -> dict[str, bool]:
    """Tell for each given name, by `name_key`, if its bearer is who speaks most under it.

    Unless `exact`, a near spelling that is nobody else's name is right too, once for each person.
    """
    seconds = shared_time(reference, hypothesis, collar=0, scored=scored)
    heard: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (speaking, answered), duration in seconds.items():
        people = {label if is_anonymous(label) else name_key(label) for label in speaking}
        for name in sorted(names_among(answered)):
            heard[name].update(dict.fromkeys(people, duration))
    verdicts = {
        name: name in times and times[name] == max(times.values()) for name, times in heard.items()
    }
    everybody = names_among(turn.speaker for turn in reference)
    free = set() if exact else {name for name in everybody if not verdicts.get(name)}
    for name in sorted(heard.keys() - everybody, key=lambda name: (-heard[name].total(), name)):
        for person, _ in heard[name].most_common(1):
            if person in free and same_person(name, person):
                verdicts[name] = True
                free.remove(person)
    return verdicts


def speaker_counts(
    reference: Sequence[Turn],
    hypothesis: Sequence[Turn],
    *,
    scored: Sequence[Span] | None = None,
    exact: bool = True,
) -> Retrieval:
    """Count one show's right names, names given, and named speakers.

    With `exact=False`, the right person in a near spelling counts as right.

    >>> truth = [Turn(0, 6, "Ann Lee"), Turn(6, 9, "Bo Ek")]
    >>> speaker_counts(truth, [Turn(0, 9, "Ann Lee")])
    Retrieval(correct=1, given=1, expected=2)
    """
    verdicts = name_verdicts(reference, hypothesis, scored=scored, exact=exact)
    expected = speaker_times(reference, (), scored=scored)
    return Retrieval(sum(verdicts.values()), len(verdicts), len(expected))


def given_names(
    reference: Sequence[Turn], result: Result, *, scored: Sequence[Span] | None = None
) -> list[GivenName]:
    """Judge each name of a result that has a confidence, which is in the person, not the spelling.

    >>> from bnspkid import Speaker
    >>> result = Result("news", (Turn(0, 9, "Bo Ek"),), speakers=(Speaker("Bo Ek", 0.7),))
    >>> given_names([Turn(0, 9, "Ann Lee")], result)
    [GivenName(name='Bo Ek', confidence=0.7, right=False)]
    """
    sure = {name_key(s.label): s for s in result.speakers if s.name}
    verdicts = name_verdicts(reference, result.turns, scored=scored, exact=False) if sure else {}
    return [
        GivenName(speaker.label, speaker.confidence or 0.0, verdicts[key])
        for key, speaker in sure.items()
        if key in verdicts
    ]


def confident_counts(
    reference: Sequence[Turn],
    result: Result,
    *,
    confidence: float = 0.9,
    scored: Sequence[Span] | None = None,
) -> Retrieval:
    """Count as `speaker_counts` does, over the names given with at least this confidence.

    >>> from bnspkid import Speaker
    >>> result = Result("news", (Turn(0, 9, "Ann Lee"),), speakers=(Speaker("Ann Lee", 0.7),))
    >>> confident_counts(result.turns, result)
    Retrieval(correct=0, given=0, expected=1)
    """
    sure = [s.label for s in result.speakers if s.name and (s.confidence or 0) >= confidence]
    return speaker_counts(reference, keep_names(result.turns, sure), scored=scored)
