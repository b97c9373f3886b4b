"""Find the one voice that a clip is of: a clip copied into a gallery may hold an interviewer."""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, join
from bnspkid.core.stages import Embedder
from bnspkid.core.timeline import Span
from bnspkid.diarization.sound import is_music
from bnspkid.features.channel import level
from bnspkid.modeling.scatter import normalise_length
from bnspkid.voice.scoring import embed
from bnspkid.voice.speech import crops, split, spread

_PIECE = 2.0  # seconds: few pieces this short hold a change of speaker
_FEWEST = 5  # pieces that can show two voices
_FAINT = 0.03  # of the level of the loudest piece, under which a piece is a pause
_TWO_VOICES = 0.55  # the cosine across two groups of pieces, as a share of that within them
_MAIN = 2 / 3  # the share of the speech that makes a voice the clip's own


def main_voice(embedder: Embedder, clip: Audio, seconds: float) -> Audio | None:
    """Return a clip of one voice whole, else its main voice alone, or None if it has none.

    About so many `seconds` are heard. The test compares the clip with itself, so it needs no
    calibration.
    """
    spans = split(Span(0, clip.duration), _PIECE)
    levels = np.array([level(clip.crop(span.start, span.end).samples) for span in spans])
    spans = spread(list(compress(spans, levels > _FAINT * levels.max())), seconds)
    if len(spans) < _FEWEST:
        return clip
    vectors = normalise_length(embed(embedder, crops(clip, spans)))
    groups = _voices(vectors, np.flatnonzero(vectors.any(axis=1)))
    if len(groups) == 1:
        return clip
    voices = [own for rows in groups if not is_music(clip, own := [spans[row] for row in rows])]
    main = max(voices, key=len, default=[])
    return join(crops(clip, main)) if main and len(main) >= _MAIN * sum(map(len, voices)) else None


def _voices(vectors: NDArray, rows: NDArray) -> list[NDArray]:
    """Halve the rows along their principal axis for as long as the halves are two voices."""
    if len(rows) < _FEWEST:
        return [rows]
    cosines, others = vectors[rows] @ vectors[rows].T, ~np.eye(len(rows), dtype=bool)
    centred = (cosines - cosines[others].mean()) * others
    centred -= centred.mean(axis=0) + centred.mean(axis=1, keepdims=True) - centred.mean()
    side = np.linalg.eigh(centred)[1][:, -1] > 0
    same = side[:, None] == side
    across, within = cosines[~same], cosines[same & others]
    # The margin is a standard error: a few noisy vectors fall into two groups by chance.
    margin = np.hypot(across.std(), within.std()) / np.sqrt(len(rows)) if len(across) else 0
    if not len(across) or across.mean() + margin >= _TWO_VOICES * within.mean():
        return [rows]
    return _voices(vectors, rows[side]) + _voices(vectors, rows[~side])
