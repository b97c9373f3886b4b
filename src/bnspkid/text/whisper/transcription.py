"""One recording from speech to transcript: each language by its own model, then the names again."""

from collections.abc import Callable, Sequence
from functools import partial

from bnspkid.core.audio import Recording
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Span, Turn, Word, without
from bnspkid.text.whisper.biasing import Expected
from bnspkid.text.whisper.changes import cut_at_pauses
from bnspkid.text.whisper.doubts import doubts, excerpts
from bnspkid.text.whisper.languages import contradiction
from bnspkid.text.whisper.listening import Listening, Reading
from bnspkid.text.whisper.models import Models
from bnspkid.text.whisper.pooling import pooled, settled
from bnspkid.text.whisper.splicing import spliced
from bnspkid.text.whisper.watch import Watch
from bnspkid.text.whisper.weights import Origin
from bnspkid.text.whisper.windows import unite, within

_SEAM = 0.01  # seconds between two parts that touch


class Transcription:
    def __init__(
        self,
        models: Models,
        recording: Recording,
        turns: Sequence[Turn],
        names: Sequence[str],
        *,
        hasty: bool = False,
    ) -> None:
        self._models, self._recording, self._turns = models, recording, turns
        self._expected, self._hasty = Expected(names), hasty
        self._listenings: dict[Origin, Listening] = {}

    def of(self, speech: Sequence[Span], language: str | None) -> Transcript:
        """Transcribe sorted, disjoint spans: all in `language`, or else each in its own."""
        main = language or self._main_language(speech)
        watch = Watch(self._listening, self._models, self._turns, main)
        heard = {main: self._hear(speech, main, partial(watch.passes, forced=bool(language)))}
        spoken = {
            code: cut_at_pauses(self._recording, unite(parts, gap=_SEAM), speech)
            for code, parts in watch.put_off.items()
        }
        for code, spans in spoken.items():
            heard[code] = sorted([*heard.get(code, []), *self._hear(spans, code)], key=_start)
        foreign = [span for code, spans in spoken.items() if code != main for span in spans]
        spoken[main] = without(speech, foreign) if foreign else list(speech)
        words = [w for code in heard for w in self._with_names(heard[code], spoken[code], code)]
        main = max(heard, key=lambda code: sum(word.duration for word in heard[code]))
        notes = []
        if language:
            notes = contradiction(language, watch.seconds, sum(span.duration for span in speech))
        elif others := sorted(code for code in heard if heard[code] and code != main):
            notes = [f"most speech was transcribed as {main}, and some as {', '.join(others)}"]
        return Transcript(tuple(sorted(words, key=_start)), main, tuple(notes))

    def _main_language(self, speech: Sequence[Span]) -> str:
        voter = self._models.spotter or self._models.choice("en").first
        main = self._listening(voter).language(speech)
        if main != "en" and self._models.spotter:  # which mixes up near languages
            return self._listening(self._models.choice(main).first).language(speech)
        return main

    def _hear(
        self, spans: Sequence[Span], language: str, wanted: Callable[[Reading], bool] | None = None
    ) -> list[Word]:
        listening = self._listening(self._models.choice(language).first)
        windows = listening.windows(spans)
        readings = listening.read(windows, language, "Recognising words", hasty=self._hasty)
        return listening.completed(filter(wanted, readings), language)

    def _with_names(self, words: list[Word], speech: Sequence[Span], language: str) -> list[Word]:
        """Listen again to the names that matter, and pool the hearings of each."""
        better, second = words, self._models.choice(language).second
        doubtful = doubts(words, self._turns, language, self._expected) if words and second else []
        chosen, cores = excerpts(doubtful, words)
        if second and chosen and (language == "en" or self._listening(second).multilingual):
            larger = self._listening(second)
            windows = [w for span in chosen for w in larger.windows(within(speech, span))]
            windows.sort(key=lambda window: window.duration)  # those of a size are decoded together
            task = "Listening again to names"
            readings = larger.read(windows, language, task, beam=False, hasty=True)
            again = [word for reading in readings for word in reading.words]
            better = spliced(words, again, chosen, cores, unite(settled(words, self._expected)))
        return pooled(better, words, language, self._expected)

    def _listening(self, origin: Origin) -> Listening:
        if origin not in self._listenings:
            network = self._models.network(origin)
            self._listenings[origin] = Listening(
                network, self._recording, self._turns, self._expected
            )
        return self._listenings[origin]


def _start(word: Word) -> float:
    return word.start
