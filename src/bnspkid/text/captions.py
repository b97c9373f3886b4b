"""The `captions` stage: evidence on who is speaking, from the names on screen."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import ModelError
from bnspkid.core.names import anonymous
from bnspkid.core.result import Evidence, mass_for
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Turn, Word, join_turns
from bnspkid.storage.models import SHIPPED, load_model
from bnspkid.text.alignment import lay_words
from bnspkid.text.screen.parting import by_captions, by_voices
from bnspkid.text.screen.placement import FEATURES, Placement, placements
from bnspkid.text.screen.showings import ATTESTED, Showing, find_showings

KIND = "captions"

_LEAST_BELIEF = 0.02
# However clear its captions, one name in twenty is wrong on the automatic turns of REPERE's dev2
# and test1, and hardly any on reference turns. Turns that come without audio may be as rough.
_SUREST_UNHEARD, _SUREST_HEARD = 0.95, 0.97


@dataclass(frozen=True, kw_only=True)
class CaptionSource:
    """Weigh each name on screen by how it sits on the turns.

    Combined by Dempster's rule, a speaker's pieces give each name the share of their speech that
    is expected to be that person's.

    >>> from bnspkid.core.timeline import Caption
    >>> shown = Caption(1, 5, "MARIA NOVAK\\nEconomics editor"), Caption(9, 14, "STORM HITS COAST")
    >>> case = Case((Turn(0, 20, "A"),), captions=shown)
    >>> [(piece.name, piece.role) for piece in CaptionSource().evidence(case)]
    [('Maria Novak', 'Economics editor')]
    """

    model: Path = SHIPPED / "captions.safetensors"

    def evidence(self, case: Case) -> Iterator[Evidence]:
        """Yield one piece for each likely name of each speaker, at its clearest showing."""
        surest = _SUREST_HEARD if case.listened else _SUREST_UNHEARD
        for placement, chances in self._judged(case):
            seconds = [piece.duration for piece in placement.pieces]
            beliefs = np.average(chances, axis=0, weights=seconds)
            beliefs = np.interp(beliefs, (0, 0.5, 1), (0, 0.5, surest))
            beliefs *= beliefs >= _LEAST_BELIEF
            for at in np.flatnonzero(beliefs):
                mass = mass_for(float(beliefs[at]), float(1 - beliefs.sum()))
                yield _piece(placement.pieces[0].speaker, mass, placement.names[at])

    def spellings(self, case: Case) -> list[str]:
        """Return the names that are clearly on screen, which correct those that are only heard."""
        showings = find_showings(case) if case.captions else []
        return sorted({s.name for s in showings if s.namehood >= ATTESTED and " " in s.name})

    def recut(self, case: Case) -> Case:
        """Part a speaker whom the captions show to be several people. New parts get new ids.

        With the sound at hand, the voices under the names decide. Turns that never had their
        sound are parted by the captions alone.
        """
        if case.same_voice is None and (case.listened or case.recording is not None):
            return case
        taken = {turn.speaker for turn in case.turns}
        fresh = (id_ for id_ in map(anonymous, count(1)) if id_ not in taken)
        parted = {}
        for placement, chances in self._judged(case):
            kept, *others = (
                by_captions(placement, chances, case.words)
                if case.same_voice is None
                else by_voices(placement, case.words, case.same_voice)
            )
            new = [
                replace(t, speaker=id_)
                for own, id_ in zip(others, fresh, strict=False)
                for t in own
            ]
            if new:
                parted[kept[0].speaker] = join_turns(kept + new)
        if not parted:
            return case
        whole = [turn for turn in case.turns if turn.speaker not in parted]
        turns = sorted(whole + [turn for parts in parted.values() for turn in parts])
        return replace(case, turns=tuple(turns), words=_relaid(case.words, parted))

    def _judged(self, case: Case) -> Iterator[tuple[Placement, NDArray]]:
        """Yield each speaker who talks under a name, with the chances (pieces, names)."""
        if not case.captions:
            return
        for placement in placements(find_showings(case), case.turns, case.words):
            allowed = [case.people is None or name[0].trusted for name in placement.names]
            yield placement, placement.probabilities(self._weights) * allowed

    @cached_property
    def _weights(self) -> NDArray:
        arrays, metadata = load_model(Path(self.model), KIND)
        if tuple(metadata["features"]) != FEATURES:
            raise ModelError(f"{self.model}: made by another version of bnspkid; train it again")
        return arrays["weights"]


def _piece(speaker: str, mass: float, showings: Sequence[Showing]) -> Evidence:
    shown = showings[0]
    role = next((showing.role for showing in showings if showing.role), "")
    return Evidence(
        speaker, shown.name, mass, KIND, shown.start, shown.text, role=role, picture=shown.picture
    )


def _relaid(words: Sequence[Word], parted: Mapping[str, Sequence[Turn]]) -> tuple[Word, ...]:
    """Share out each parted speaker's words among the parts."""
    spoken = defaultdict(list)
    for word in words:
        spoken[word.speaker].append(word)
    laid = {speaker: iter(lay_words(spoken[speaker], parts)) for speaker, parts in parted.items()}
    return tuple(next(laid[word.speaker]) if word.speaker in laid else word for word in words)
