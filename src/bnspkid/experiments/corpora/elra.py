"""ESTER and REPERE: ELRA's audio and Transcriber files, and the public speaker references."""

import re
from dataclasses import replace
from pathlib import Path

from bnspkid.core.errors import InputError
from bnspkid.core.names import is_anonymous, name_key
from bnspkid.core.timeline import Word, join_turns
from bnspkid.evaluation.errors import best_mapping
from bnspkid.evaluation.tally import shared_time
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.corpora.files import (
    ShowFiles,
    files_below,
    recordings_below,
    refuse_missing,
    require,
)
from bnspkid.experiments.corpora.mdtm import read_mdtm
from bnspkid.formats import table
from bnspkid.formats.plain import one_field, reading
from bnspkid.formats.transcriber import parse_transcription
from bnspkid.text.alignment import lay_words

_ROUNDING = 0.01  # seconds between rows of one turn, as REPERE's times have six digits


def read_ester(
    *, subset: str, root: Path | None = None, annotations: Path | None = None, audio: bool = True
) -> list[Episode]:
    """Read a part of ESTER from ELRA's `root`, from the public `annotations`, or from both.

    With `annotations`, `subset` is one of their lists, such as ester1.tst, and they give the
    turns. Without, it is the name of a folder under `root`. `audio=False` asks for no sound.
    """
    return _read(subset, root, annotations, audio)


def read_repere(
    *, subset: str, root: Path | None = None, annotations: Path | None = None, audio: bool = True
) -> list[Episode]:
    """Read a part of REPERE as `read_ester` does: phase2.tst, or the folder test2.

    One speaker's rows that follow each other are joined into one turn. A show gets its video if
    the release holds it.
    """
    episodes = _read(subset, root, annotations, audio)
    kinds = (".mpg", ".avi") if root and audio else ()
    videos = ShowFiles(file for kind in kinds for file in files_below(root or Path(), {kind}))
    return [
        replace(
            e,
            video=videos.find(e.uri),
            reference=replace(e.reference, turns=join_turns(e.reference.turns, gap=_ROUNDING)),
        )
        for e in episodes
    ]


def _read(subset: str, root: Path | None, annotations: Path | None, audio: bool) -> list[Episode]:
    require(root, annotations)
    if annotations:
        episodes = _listed(annotations, subset)
    elif root:
        episodes = [_transcribed(path) for path in _transcripts_in(root, subset)]
    else:
        raise InputError("give `root`, the folder from ELRA, or `annotations`, or both")
    if root is None:
        return episodes
    recordings = ShowFiles(recordings_below(root) if audio else ())
    transcripts = ShowFiles([*files_below(root, {".trs"}), *files_below(root, {".stm"})])
    refuse_missing(
        [f"{e.uri}.wav in {root}" for e in episodes if audio and not recordings.find(e.uri)]
        + [f"{e.uri}.trs in {root}" for e in episodes if not transcripts.find(e.uri)]
    )
    if annotations:
        episodes = [_with_words(e, path) for e in episodes if (path := transcripts.find(e.uri))]
    return [replace(episode, audio=recordings.find(episode.uri)) for episode in episodes]


def _listed(annotations: Path, subset: str) -> list[Episode]:
    turns, uem, shows = (annotations / f"{subset}.{kind}" for kind in ("mdtm", "uem", "lst"))
    subsets = sorted(path.stem for path in annotations.glob("*.mdtm"))
    if subsets and subset not in subsets:
        raise InputError(f"{annotations}: has no subset {subset}; use {', '.join(subsets)}")
    return [_with_plain_labels(episode) for episode in read_mdtm(path=turns, uem=uem, shows=shows)]


def _transcripts_in(root: Path, subset: str) -> list[Path]:
    folder = f"/{subset.strip('/')}/".casefold()
    found = {
        path.stem.casefold(): path
        for path in files_below(root, {".trs"})
        if folder in f"/{path.relative_to(root).as_posix()}".casefold()
    }
    if not found:
        raise InputError(f"{root}: no folder called {subset} holds .trs files; check `subset`")
    return [found[stem] for stem in sorted(found)]


def _transcribed(path: Path) -> Episode:
    """Read a show under its file's name, since `audio_filename` is often the annotator's own."""
    if path.suffix.lower() == ".stm":
        return _with_plain_labels(Episode(replace(table.read(path)[0], uri=path.stem)))
    with reading(path) as text:
        file = parse_transcription(text, path.stem)
    reference = replace(file.result, uri=path.stem)
    return _with_plain_labels(Episode(reference, scored=file.transcribed, genders=file.genders))


def _with_words(episode: Episode, path: Path) -> Episode:
    """Add the words of the scored regions, keeping their speaker if the reference has them too.

    The two files number their anonymous speakers apart, so those are paired by their time.
    """
    transcript, turns = _transcribed(path).reference, episode.reference.turns
    words = [word for word in transcript.words if _is_scored(word, episode)]
    ours, theirs = (
        [t for t in side if is_anonymous(t.speaker)] for side in (turns, transcript.turns)
    )
    together = shared_time(ours, theirs, collar=0, scored=None)
    met = {(label, own) for owns, labels in together for own in owns for label in labels}
    known = {name_key(old): new for old, new in best_mapping(together).items() if (old, new) in met}
    known |= {name_key(t.speaker): t.speaker for t in turns if not is_anonymous(t.speaker)}
    laid = (
        replace(guess, speaker=known.get(name_key(word.speaker or ""), guess.speaker))
        for word, guess in zip(words, lay_words(words, turns), strict=False)
    )
    return replace(episode, reference=replace(episode.reference, words=tuple(laid)))


def _is_scored(word: Word, episode: Episode) -> bool:
    middle = (word.start + word.end) / 2
    return any(span.start <= middle <= span.end for span in episode.scored or ())


def _with_plain_labels(episode: Episode) -> Episode:
    labels = {t.speaker: plain_label(t.speaker, episode.uri) for t in episode.reference.turns}
    reference = episode.reference.relabel(labels)
    return replace(
        episode,
        reference=replace(reference, turns=tuple(sorted(reference.turns)), language="fr"),
        genders={labels[old]: gender for old, gender in episode.genders.items() if old in labels},
    )


def plain_label(label: str, uri: str) -> str:
    """Remove the show's name from before a full name, and keep lesser labels local to the show.

    >>> [plain_label(label, "rfi") for label in ("rfi_Zoé_Berry", "rfi_spk3", "rfi_Zoé")]
    ['Zoé_Berry', 'spk3', 'Zoé_rfi']
    """
    label, prefix = one_field(label), f"{uri}_"
    own = label[len(prefix) :] if label.casefold().startswith(prefix.casefold()) else label
    if is_anonymous(own) or own.casefold().endswith(f"_{uri}".casefold()):
        return own
    if re.search(r"\d", own) and not re.search(r"\d{4}-\d\d-\d\d", own):
        return f"{own}_speaker#1"  # a numbered role, such as auditeur_2
    return f"{own}_{uri}" if own != label and "_" not in own else own
