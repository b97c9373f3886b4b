"""Enrol the people whom an archive has named in a gallery."""

import logging
from collections import Counter, defaultdict
from pathlib import Path

from bnspkid.archive import files
from bnspkid.archive.index import Index
from bnspkid.core.audio import join
from bnspkid.core.errors import InputError
from bnspkid.core.runtime import track
from bnspkid.core.timeline import Turn
from bnspkid.formats.audio import AudioFile
from bnspkid.pipeline.enrolment import LEAST_SECONDS
from bnspkid.storage.digests import file_digest
from bnspkid.voice.gallery import add_clip
from bnspkid.voice.speech import crops, speaker_spans, spread

log = logging.getLogger("bnspkid")

_SHOWS, _SECONDS = 3, 60.0  # for each person, and from each show


def export_gallery(index: Index, gallery: Path, min_confidence: float) -> list[str]:
    """Cut clips from each person's best shows, among those whose recordings are still there."""
    if not 0 <= min_confidence <= 1:
        raise InputError(f"the least confidence is {min_confidence}: give a number from 0 to 1")
    rows = index.rows(
        "SELECT * FROM speakers WHERE confidence >= ? AND seconds >= ? "
        "ORDER BY MIN(seconds, ?) * confidence DESC, show",
        *(min_confidence, LEAST_SECONDS, _SECONDS),
    )
    chosen: defaultdict[str, dict[str, str]] = defaultdict(dict)
    counts: Counter[str] = Counter()
    for row in rows:
        if not row["heard"] and counts[row["label_key"]] < _SHOWS and _is_there(index, row["show"]):
            chosen[row["show"]][row["speaker"]] = row["label"]
            counts[row["label_key"]] += 1
    enrolled = set()
    for show in track(sorted(chosen), "Cutting clips"):
        query = 'SELECT start, "end", speaker FROM turns WHERE show = ? ORDER BY start'
        spans = speaker_spans([Turn(*turn) for turn in index.rows(query, show)])
        recording = AudioFile(index.show(show)["audio"])
        for speaker, name in chosen[show].items():
            if own := spread(spans.get(speaker, []), _SECONDS):
                add_clip(gallery, name, join(crops(recording, own)))
                enrolled.add(name)
    left = [row for row in rows if not counts[row["label_key"]]]
    gone = {row["label"] for row in left if not row["heard"]}
    for names, why in (
        (gone, "their recordings are gone or changed; run `bnspkid archive` where they now are"),
        ({row["label"] for row in left} - gone, "their names were only heard; confirm them first"),
    ):
        if names:
            log.warning("not enrolled, as %s: %s", why, ", ".join(sorted(names)))
    return sorted(enrolled)


def _is_there(index: Index, name: str) -> bool:
    """Another recording may have taken the file's place since the last run."""
    show = index.show(name)
    if (state := files.state_of(show["audio"])) is None:
        return False
    return bool(state == show["audio_state"] or file_digest(Path(show["audio"])) == show["digest"])
