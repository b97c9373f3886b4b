"""The step that asks the sources of evidence. They are peers, and none sees another's answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bnspkid.core.correcting import reworded
from bnspkid.core.corrections import in_force
from bnspkid.core.errors import ModelError
from bnspkid.core.names import anonymous, name_key
from bnspkid.core.result import GIVEN, Evidence, Layers
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Word, speaking_time
from bnspkid.formats.labels import name_in
from bnspkid.pipeline.runner import Runner, only
from bnspkid.pipeline.stage import Stage
from bnspkid.storage.digests import digest
from bnspkid.text.alignment import lay_words

UNUSED = "words were not used"


def recut(sources: Sequence[Stage], case: Case) -> Case:
    """Let the sources part a speaker whom they know to be two people. A new part gets a new id."""
    known = speaking_time(case.turns)
    for stage in sorted(sources, key=lambda stage: stage.name):
        if hasattr(stage.maker, "recut"):
            case = stage.instance.recut(case)
    new = [label for label in speaking_time(case.turns) if label not in known]
    free = (id_ for n in range(1, len(known) + len(new) + 1) if (id_ := anonymous(n)) not in known)
    ids = dict(zip(new, free, strict=False))
    turns = (replace(t, speaker=ids[t.speaker]) if t.speaker in ids else t for t in case.turns)
    words = (replace(w, speaker=ids[w.speaker]) if w.speaker in ids else w for w in case.words)
    return replace(case, turns=tuple(sorted(turns)), words=tuple(words))


def reading_key(sources: Sequence[Stage], case: Case) -> str | None:
    """Digest the sources and what they read, but for a closed list. With no list there is none."""
    if case.people is None or not all(keys := [stage.key for stage in sources]):
        return None
    turns = [(float(turn.start), float(turn.end), turn.speaker) for turn in case.turns]
    words = [(float(word.start), word.text, word.speaker, word.recognised) for word in case.words]
    shown = [(float(caption.start), caption.text) for caption in case.captions]
    return digest(sorted(map(str, keys)), turns, words, shown, case.language, case.hints)


def attested(sources: Sequence[Stage], case: Case) -> Case:
    """Add to the case the spellings that the sources attest, such as those on screen."""
    attesting = [stage.instance for stage in sources if hasattr(stage.maker, "spellings")]
    names = sorted({name for source in attesting for name in source.spellings(case)})
    return replace(case, known=tuple(dict.fromkeys([*case.known, *names])))


def ask(run: Runner, sources: Sequence[Stage], case: Case) -> Iterator[Evidence]:
    """Yield each source's evidence, or note why it was not asked."""
    for stage in sources if case.turns else ():
        if hasattr(stage.maker, "languages") and not case.words:
            continue  # before its model is loaded
        languages = getattr(stage.instance, "languages", None)
        if languages is not None and case.language not in languages:
            choices = f"--language takes {', '.join(sorted(languages))}"
            run.notes += [f"{UNUSED}: {_no_model(case.language)} ({choices})"] if case.words else []
            continue
        if case.words and hasattr(stage.maker, "reads") and not stage.instance.reads(case.language):
            run.notes.append(
                f"{UNUSED}, but to place listed and hinted names: {_no_model(case.language)}"
            )
        for piece in _checked(stage, case):
            by_ear = piece.source == "words" and case.recognised
            yield (
                replace(piece, heard=True)
                if by_ear and not _typed(piece.name, case.words)
                else piece
            )


def edited_words(layers: Layers) -> tuple[Word, ...]:
    """Return the words as the user edited them, for the sources to read."""
    words = layers.words
    for correction in in_force(layers.corrections):
        if correction.kind == "words" and correction.span:
            words = tuple(reworded(words, correction.span, correction.text))
    return words if all(word.speaker for word in words) else lay_words(words, layers.turns)


def contested(evidence: Iterable[Evidence]) -> bool:
    """Tell whether one name has support for two speakers, who might then be one voice."""
    claims = {(name_key(piece.name), piece.speaker) for piece in evidence if not piece.against}
    return len(claims) > len({name for name, _ in claims})


def sifted(layers: Layers) -> Layers:
    """Keep the evidence that can count, and the part of the directory that this show needs.

    A denial counts only against a name that is supported or said: few of a large gallery's are.
    """
    directory, texts = layers.directory, {word.text for word in edited_words(layers)}
    allowed = [e for e in layers.evidence if e.source == GIVEN or directory.allows(e.name)]
    supported = {(e.speaker, directory.find(e.name)) for e in allowed if not e.against}
    said = {key for text in texts for key in name_key(text).split()}

    def counts(piece: Evidence) -> bool:
        surname = name_key(piece.name).rpartition(" ")[2]
        return (piece.speaker, directory.find(piece.name)) in supported or surname in said

    evidence = tuple(filter(counts, allowed))
    texts |= {caption.text for caption in layers.captions} | {piece.name for piece in evidence}
    return replace(layers, evidence=evidence, directory=directory.about(texts))


def with_kept_names(layers: Layers, earlier: Layers) -> Layers:
    """Take the real names among an input's labels as certain.

    The speakers whom a stored show named keep the evidence that named them, and so their
    confidences: keeping a guess does not make it certain.
    """
    given = [
        Evidence(id_, name, 1.0, GIVEN)
        for id_, label in layers.labels.items()
        if (name := name_in(label))
    ]
    named = {id_ for speaker in earlier.decision if speaker.name for id_ in speaker.ids}
    kept = [piece for piece in earlier.evidence if piece.speaker in named]
    kept += [piece for piece in layers.evidence if piece.speaker not in named]
    return replace(layers, evidence=(*kept, *(piece for piece in given if piece not in kept)))


def _checked(stage: Stage, case: Case) -> Iterator[Evidence]:
    speakers = speaking_time(case.turns)
    for piece in only(Evidence, stage.instance.evidence(case), stage):
        if piece.speaker not in speakers or not 0 <= piece.mass <= 1:
            raise ModelError(
                f"{stage.name} gave mass {piece.mass} on {piece.speaker!r}: "
                "evidence needs a speaker of the case's turns and a mass from 0 to 1"
            )
        yield replace(piece, mass=float(piece.mass))


def _typed(name: str, words: Sequence[Word]) -> bool:
    """Tell whether a user wrote a whole name among words that were otherwise recognised."""
    typed = " ".join(word.text.strip('?!:;"()') for word in words if not word.recognised)
    return f" {name_key(name)} " in f" {name_key(typed)} "


def _no_model(language: str | None) -> str:
    return f"there is no text model for {language}" if language else "their language is unknown"
