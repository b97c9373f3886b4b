"""Train the context model on transcripts whose speakers are named.

Each part learns from what the part before says of shows that it never saw, as it will in use.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError, import_extra
from bnspkid.core.people import Directory
from bnspkid.core.runtime import track
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.training.boosting import as_forest, boost
from bnspkid.experiments.training.context_lessons import Heard, Lessons
from bnspkid.experiments.training.context_samples import (
    Sample,
    Show,
    folds_of,
    plain_names,
    samples,
    script_of,
    synthetic_shows,
)
from bnspkid.experiments.training.forking import forked_map
from bnspkid.experiments.training.lexicon import learn_lexicon
from bnspkid.experiments.training.patterns import Patterns
from bnspkid.experiments.training.sparse_logistic import FOLDS, Pace, fit_linear
from bnspkid.text.context.cast import Candidate, gather
from bnspkid.text.context.cues import cue_features
from bnspkid.text.context.finder import choose, proposals, span_features
from bnspkid.text.context.forest import Forest
from bnspkid.text.context.lexicon import Lexicon
from bnspkid.text.context.linear import Linear, sigmoid
from bnspkid.text.context.mentions import Mention, find_mentions
from bnspkid.text.context.model import CONTENDER, ContextModel
from bnspkid.text.context.pairs import OF_THE_LIST, Pairs, describe_pairs, with_rivalry
from bnspkid.text.context.roles import with_roles
from bnspkid.text.languages import FOLDER
from bnspkid.text.spelling import Spellings
from bnspkid.text.tokens import name_tokens

_FEWEST_SHOWS = 2 * FOLDS
_CLEAR_CUE, _UNLABELLED = 0.75, 0.25  # a probability, and the weight of a label that denies it
_SYNTHETIC_PAIR = 0.4  # the weight of a pair in a synthetic show, where cues are surer than on air


def train_context(
    data: Sequence[Episode],
    *,
    written: Sequence[Episode] = (),
    background: Sequence[Episode] = (),
    partly_named: Sequence[Episode] = (),
    excerpts: Sequence[Episode] = (),
    patterns: Sequence[Path] | None = None,
    readings: int = 3,
    synthetic: int = 1200,
    trees: int = 400,
    encoder: str | None = None,
    passages: int = 240_000,
    seed: int = 0,
    out: Path,
) -> None:
    """Train one model for all the languages of the episodes.

    Args:
        data: transcripts like those to be named. Each is read `readings` times, degraded anew.
        written: invented transcripts, of kinds that the real ones lack, read twice as often.
        background: more transcripts, each read once.
        partly_named: the same, read twice, whose words may name a speaker labelled anonymous.
        excerpts: shows with all their turns but only some recognised words, each read twice.
        patterns: files from each of which `synthetic` shows are drawn; by default, those in the
            folders of the episodes' languages.
        trees: boosted trees in each of the two rounds.
        encoder: a BERT, as a folder or a hub name, to fine-tune on `passages` English mentions.
    """
    shows = as_shows(data, readings) + as_shows(background, 1) + as_shows(excerpts, 2)
    shows += as_shows(partly_named, 2, partly_named=True) + as_shows(written, 2 * readings)
    if sum(bool(show.names) for show in shows) < _FEWEST_SHOWS:
        raise InputError(
            f"the context model needs at least {_FEWEST_SHOWS} transcripts with named speakers "
            "and a language: give more"
        )
    import_extra("lightgbm", extra="train")  # now, not minutes from now
    if encoder:
        import_extra("torch", extra="encoder")
    shows = with_synthetic(shows, patterns, synthetic, seed)
    fit_context(shows, trees=trees, encoder=encoder, passages=passages, seed=seed).save(out)


def as_shows(
    episodes: Sequence[Episode], readings: int, *, partly_named: bool = False
) -> list[Show]:
    shows = [
        Show(
            script_of(e), language, readings, e.reference.provenance.get("source", ""), partly_named
        )
        for e in episodes
        if (language := e.reference.language)
    ]
    return [show for show in shows if show.script]


def with_synthetic(
    shows: list[Show], patterns: Sequence[Path] | None, count: int, seed: int
) -> list[Show]:
    if patterns is None:
        spoken = {show.language for show in shows}
        patterns = sorted(p for p in FOLDER.glob("*/patterns.yaml") if p.parent.name in spoken)
    files = list(map(Patterns, patterns))
    drawn = forked_map(lambda file: synthetic_shows(file, shows, count, Random(seed)), files)
    return shows + [show for own in drawn for show in own]


def fit_context(
    shows: Sequence[Show], *, trees: int, encoder: str | None, passages: int, seed: int
) -> ContextModel:
    lexicons = learn_lexicons(shows)
    finder, heard = train_finder(samples(shows, fold_lexicons(shows, lexicons), seed), seed)
    lessons = Lessons.of(heard)
    cue_model, logits = train_cues(heard, lessons, seed)
    reader = None
    if encoder:
        from bnspkid.experiments.training.encoder import train_encoder

        reader, logits = train_encoder(encoder, heard, lessons, logits, passages, seed)
    cues = sigmoid(logits)
    labelled = labelled_pairs(heard, _split(cues, [item.mentions for item in heard]))
    rounds = train_rounds(labelled, trees, seed)
    return ContextModel(lexicons, finder, cue_model, *rounds, labelled[0].pairs.names, reader)


def learn_lexicons(shows: Sequence[Show]) -> dict[str, Lexicon]:
    def kinds(language: str) -> dict[int, int]:
        scripts = (show.script for show in shows if show.language == language)
        return dict(learn_lexicon(language, scripts).kinds)

    spoken = sorted({show.language for show in shows})
    learnt = zip(spoken, forked_map(kinds, spoken), strict=True)
    return {language: Lexicon(language, own) for language, own in learnt}


def fold_lexicons(shows: Sequence[Show], whole: dict[str, Lexicon]) -> list[dict[str, Lexicon]]:
    """Put back, for each fold, the words that were left out only for being its speakers' names.

    In a new show, a speaker's name may well be a word of the lexicon, as June and Cross are.
    """
    folds, lexicons = folds_of(shows), []
    for fold in range(FOLDS):
        others = whole | learn_lexicons([s for s, f in zip(shows, folds, strict=True) if f != fold])
        lexicons.append({k: Lexicon(k, {**others[k].kinds, **whole[k].kinds}) for k in whole})
    return lexicons


def train_finder(everything: Sequence[Sample], seed: int) -> tuple[Linear, list[Heard]]:
    """Learn what a full name looks like, from the speakers' and from others that are plain."""
    speakers = {name_tokens(name) for sample in everything for name in sample.truth if name}
    names = speakers | {keys[:-1] for keys in speakers if len(keys) > 2 and len(keys[-2]) > 3}
    names = names.union(*forked_map(lambda sample: set(plain_names(sample)), everything))

    def examples(sample: Sample) -> tuple[NDArray, NDArray, list[tuple[str, ...]], list[bool]]:
        spans = proposals(sample.talk, sample.reading)
        said = [sample.talk.tokens.keys[start:stop] for start, stop in spans.tolist()]
        right = [keys in names or keys in sample.misspelt for keys in said]
        return spans, span_features(sample.talk, sample.reading, spans), said, right

    spans, features, phrases, targets = zip(*forked_map(examples, everything), strict=True)
    counts = Counter(keys for own in phrases for keys in own)  # a name said all the time is one
    weights = [min(1, 30 / counts[keys]) ** 0.7 for own in phrases for keys in own]
    shows = np.repeat([sample.number for sample in everything], list(map(len, spans)))
    finder, logits = fit_linear(
        np.vstack(features), np.concatenate(targets).astype(np.float32)[:, None],
        np.array(weights, np.float32), shows, shows % FOLDS,
        pace=Pace(0.2, 2.0), least_shows=_least_shows(shows), seed=seed,
    )  # fmt: skip
    rated = list(zip(everything, spans, _split(logits[:, 0], spans), strict=True))
    found = zip(everything, forked_map(lambda item: _mentions(*item), rated), strict=True)
    heard = [Heard(sample, mentions) for sample, mentions in found if mentions]
    if not heard:
        raise InputError("no name is said in these transcripts: give some that name their speakers")
    return finder, heard


def train_cues(heard: Sequence[Heard], lessons: Lessons, seed: int) -> tuple[Linear, NDArray]:
    """Learn for each role whether a mention names the speaker who has it."""
    features = forked_map(
        lambda h: cue_features(h.sample.talk, h.sample.reading, h.mentions, h.sample.language),
        heard,
    )
    return fit_linear(
        np.vstack(features), lessons.targets, lessons.weights, lessons.shows, lessons.folds,
        pace=Pace(0.06, 50.0), least_shows=_least_shows(lessons.shows), seed=seed,
    )  # fmt: skip


@dataclass(frozen=True)
class Labelled:
    number: int  # of the show
    pairs: Pairs
    right: NDArray
    weights: NDArray


def labelled_pairs(heard: Sequence[Heard], cues: Sequence[NDArray]) -> list[Labelled]:
    return forked_map(lambda both: _labelled(*both), list(zip(heard, cues, strict=True)))


def train_rounds(labelled: Sequence[Labelled], trees: int, seed: int) -> tuple[Forest, Forest]:
    """Learn to score pairs alone, then again knowing their rivals' scores."""
    sizes = [item.right for item in labelled]
    rows = np.vstack([item.pairs.features for item in labelled])
    right, weights = np.concatenate(sizes), np.concatenate([item.weights for item in labelled])
    halves = np.repeat([item.number % 2 for item in labelled], list(map(len, sizes)))
    logits, forests = np.zeros(len(rows)), []
    for half in track((0, 1), "Growing trees"):
        seen = halves != half
        booster = boost(rows[seen], right[seen], weights[seen], trees=trees, seed=seed + half)
        logits[~seen] = booster.predict(rows[~seen], raw_score=True)
        forests.append(as_forest(booster))
    rivalries = zip(labelled, _split(logits, sizes), strict=True)
    rows = np.vstack([with_rivalry(item.pairs, own) for item, own in rivalries])
    kept = logits > CONTENDER
    booster = boost(rows[kept], right[kept], weights[kept], trees=trees, seed=seed)
    return Forest.mean(forests), as_forest(booster)


def _spellings(sample: Sample) -> Spellings:
    return Spellings(Directory() if sample.listed is None else sample.listed)


def _mentions(sample: Sample, spans: NDArray, logits: NDArray) -> list[Mention]:
    talk, reading, language = sample.talk, sample.reading, sample.language
    found = choose(talk, reading, spans, logits)
    mentions = find_mentions(talk, reading, found, _spellings(sample), language)
    return with_roles(talk, reading, mentions, language)


def _labelled(item: Heard, cues: NDArray) -> Labelled:
    sample, talk, spellings = item.sample, item.sample.talk, _spellings(item.sample)
    cast = gather(talk, item.mentions, cues, spellings, sample.language)
    pairs = describe_pairs(
        talk, sample.reading, item.mentions, cues, cast, spellings.directory, sample.language
    )
    pairs = pairs.only([name for name in pairs.names if name not in OF_THE_LIST])
    truth = np.array([_is_speaker(sample, candidate) for candidate in cast], float)
    weights = ((talk.shares * len(talk.tokens)).clip(50, 3000) / 200) ** 0.15
    weights *= sample.weight * (_SYNTHETIC_PAIR if sample.synthetic else 1)
    weights *= [bool(name) or not sample.partly_named for name in sample.truth]
    right = truth[pairs.candidates, pairs.speakers]
    doubted = _doubted(sample, pairs)
    return Labelled(sample.number, pairs, right, weights[pairs.speakers] * doubted)


def _doubted(sample: Sample, pairs: Pairs) -> NDArray:
    """Weigh less a clear cue to an anonymous speaker: most often the transcriber left it out."""
    anonymous = np.array([not name and not sample.synthetic for name in sample.truth])
    clear = pairs.features[:, pairs.names.index("best_full")] > _CLEAR_CUE
    return np.where(anonymous[pairs.speakers] & clear, _UNLABELLED, 1.0)


def _is_speaker(sample: Sample, candidate: Candidate) -> list[bool]:
    """Tell which speakers are this person. A listed name must be theirs exactly."""
    if candidate.trusted:
        return [name_tokens(name) == name_tokens(candidate.name) for name in sample.truth]
    return sample.bearers(candidate.name or candidate.part)


def _split(values: NDArray, like: Sequence[Sequence[object] | NDArray]) -> list[NDArray]:
    return np.split(values, np.cumsum(list(map(len, like)))[:-1])


def _least_shows(shows: NDArray) -> int:
    """A cue phrase must recur, so that the model keeps habits and not sentences."""
    return 5 if len(np.unique(shows)) > 500 else 3
