"""Turns and words from tiers of labelled intervals, as Praat and ELAN hold them."""

import re
from collections import defaultdict
from collections.abc import Sequence

from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption, Turn
from bnspkid.formats.markup import without_directions
from bnspkid.formats.segments import Segment, in_order, with_speakers, words_of

Tier = tuple[str, list[Caption]]  # a name, and the labelled intervals

PAUSES = {"", "_", "#", "sil", "sp", "<p:>", "<sil>", "<eps>"}

_ROLES = {
    "speakers": "speakers?|spk|spkr|locuteurs?|loc|turns?|diarization",
    "words": "words?|mots?|tokens?|tokensalign|ort|ort-mau|wd",
    "text": "ortho|text|texte|phrases?|sentences?|utterances?|transcript|transcription|segments?"
    "|tx|txt|trs|speech|default",
    "other": "phon(es?|o|emes?|align)?|syll?(ables?|abes?)?|mau|kan-mau|pitch|tones?|pos|gloss(es)?"
    "|comments?|notes?|noises?|events?|music|silences?|translation|traduction|gestures?|gaze"
    "|ft|ref|ipa|morph(emes?)?",
}
_OWNED = re.compile(r"(?P<owner>.+?)(?: - |[_-])(?P<kind>[^\W_]+)")  # as forced aligners name them
_DEPENDENT = re.compile(r"(?P<kind>[^@]+)@(?P<owner>[^@.]+)")  # as ELAN does


def role_of(name: str) -> str | None:
    """Tell what a tier holds, if its name says: "speakers", "words", "text" or "other"."""
    key = name.strip('"').lower()
    return next((role for role, names in _ROLES.items() if re.fullmatch(names, key)), None)


def owner_of(name: str) -> tuple[str, str] | None:
    """Return the speaker and the role of a tier such as `Ann - words` or `translation@Ann`."""
    if dependent := _DEPENDENT.fullmatch(name):
        return dependent["owner"], role_of(dependent["kind"]) or "other"
    owned = _OWNED.fullmatch(name)
    role = owned and role_of(owned["kind"])
    return (owned["owner"], role) if owned and role and role != "speakers" else None


def from_tiers(uri: str, tiers: Sequence[Tier]) -> Result:
    """Read speakers from the labels of a tier such as `speaker`, else from the tiers' names."""
    roles: defaultdict[str, list[Caption]] = defaultdict(list)
    owners = {owned[0] for name, _ in tiers if (owned := owner_of(name))}
    own: defaultdict[tuple[str, str], list[Caption]] = defaultdict(list)
    for name, intervals in tiers:
        if owned := owner_of(name):
            own[owned] += intervals
        elif name not in owners and (role := role_of(name)):
            roles[role] += intervals
        else:
            own[name, "turns"] += intervals
    turns = sorted(Turn(c.start, c.end, " ".join(c.text.split())) for c in roles["speakers"])
    segments = [_segment(c, None) for c in roles["words"] or roles["text"]]
    if turns and segments:
        own.clear()  # beside speakers and words, other tiers are other kinds of annotation
    for name in dict.fromkeys(name for name, _ in list(own)):
        turns += [Turn(c.start, c.end, name) for c in own[name, "turns"] or own[name, "text"]]
        said = own[name, "words"] or own[name, "text"]
        said = said or [c for c in own[name, "turns"] if c.text != name]
        segments += [_segment(c, name) for c in said]
    words = with_speakers(words_of(segments), sorted(turns))
    return in_order(Result(uri, tuple(turns), tuple(words)))


def _segment(interval: Caption, speaker: str | None) -> Segment:
    return Segment(interval.start, interval.end, speaker, without_directions(interval.text))
