"""Notice where a show leaves its main language, at little cost where it does not."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from bnspkid.core.timeline import Span, Turn
from bnspkid.text.whisper.languages import (
    Part,
    is_fluent,
    is_garbled,
    label,
    may_differ,
    seconds_of,
)
from bnspkid.text.whisper.listening import Listening, Reading
from bnspkid.text.whisper.models import Models
from bnspkid.text.whisper.weights import Origin
from bnspkid.text.whisper.windows import within

_VOICE = 2.0  # seconds of a turn that are enough to tell a new voice's language


class Watch:
    """Looks out for other languages as a show is read in its main one.

    A model for English alone can't tell languages, so the spotter is asked about the windows that
    it reads badly, or that bring a new voice which it does not read fluently. What looks foreign
    to both is settled by the largest model.
    """

    def __init__(
        self,
        listening: Callable[[Origin], Listening],
        models: Models,
        turns: Sequence[Turn],
        language: str,
    ) -> None:
        self._listening, self._spotter, self._language = listening, models.spotter, language
        self._reader, self._judge = models.choice(language).first, models.judge
        firsts = {
            turn.speaker: turn for turn in sorted(turns, reverse=True) if turn.duration >= _VOICE
        }
        self._entries = [Span(t.start, min(t.end, t.start + 2 * _VOICE)) for t in firsts.values()]
        self._alert = False  # the last window held another language
        self.put_off: defaultdict[str, list[Span]] = defaultdict(list)
        self.seconds: Counter[str] = Counter()  # of each language, in the windows that were judged

    def passes(self, reading: Reading, *, forced: bool) -> bool:
        """Tell whether a reading stands. If not, its parts are put off by their language."""
        parts = self._parts(reading)
        self.seconds += seconds_of(parts)
        labels = label(parts, {self._language, *self.seconds})
        self._alert = any(code != self._language for code in labels)
        if forced or not self._alert:
            return True
        for code, (span, _) in zip(labels, parts, strict=True):
            self.put_off[code] += reading.window.parts(span.start, span.end)
        return False

    def _parts(self, reading: Reading) -> list[Part]:
        window, reader = reading.window, self._listening(self._reader)
        first, last = window.pieces[0].start, window.pieces[-1].end
        entries = (entry for entry in self._entries if first <= entry.start + _VOICE / 2 < last)
        new_voice = not all(is_fluent(reading.words, within(window.pieces, e)) for e in entries)
        if reader.multilingual:
            parts = reader.parts(window, reading.encoded)
        elif self._spotter and (
            self._alert or new_voice or reading.gaps or is_garbled(reading.words)
        ):
            parts = self._listening(self._spotter).parts(window)
        else:
            return []
        unread = (
            part
            for part in parts
            if reader.multilingual  # which may translate
            or not is_fluent(reading.words, window.parts(part.span.start, part.span.end))
        )
        if not may_differ(unread, self._language):
            return []
        judge = self._listening(self._judge)
        return judge.parts(window) if judge is not reader and judge.multilingual else parts
