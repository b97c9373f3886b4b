"""Time the linking of simulated speaker-shows, and count its errors.

python benchmarks/linking.py [SIZE...]
"""

import argparse
import resource
import time
from collections import Counter

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bnspkid.archive.linking import Voiceprints, link

DIMENSIONS, PER_SHOW = 192, 10
SLOPE, OFFSET = 22.9, -10.5  # as the shipped calibration of CAM++ gives them in a show


def simulate(shows: int, first: NDArray | None = None) -> tuple[NDArray, NDArray]:
    """Return each speaker's person and vector, show by show.

    People come with Zipf-like frequency, and a voice's cosine with itself is 0.8. The most frequent
    have the voices `first`.
    """
    rng = np.random.default_rng(0)
    odds = np.cumsum(1 / (np.arange(shows * PER_SHOW // 2) + 10))
    voices = rng.standard_normal((len(odds), DIMENSIONS), np.float32)
    voices += 0.33 * rng.standard_normal(DIMENSIONS, np.float32)  # strangers score 0.1, not 0
    if first is not None:
        voices[: len(first)] = first * np.linalg.norm(voices[0])
    drawn = np.searchsorted(odds, rng.random((shows, 4 * PER_SHOW)) * odds[-1]).tolist()
    people = np.concatenate([list(dict.fromkeys(row))[:PER_SHOW] for row in drawn])
    vectors = voices[people] + 0.53 * rng.standard_normal((len(people), DIMENSIONS), np.float32)
    return people, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def pairs(*labels: NDArray) -> int:
    groups = Counter(zip(*(each.tolist() for each in labels), strict=True))
    return sum(count * (count - 1) // 2 for count in groups.values())


def measure(size: int) -> None:
    people, vectors = simulate(size // PER_SHOW)
    lines = np.full(size, SLOPE), np.full(size, OFFSET)
    prints = Voiceprints(
        vectors, *lines, [str(at // PER_SHOW) for at in range(size)], [None] * size
    )
    start = time.process_time()
    groups, _ = link(prints, 1 << size.bit_length())
    seconds, right = time.process_time() - start, pairs(groups, people)
    often = np.bincount(people)[people] >= 50
    joined = np.bincount(groups)[groups] > 1
    print(
        f"{size} speaker-shows: linked in {seconds:.1f} CPU s, "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB; "
        f"{len(set(groups))} voices for {len(set(people))} people, "
        f"pair precision {right / pairs(groups):.2%}, recall {right / pairs(people):.2%}; "
        f"{joined[often].mean():.1%} of the shows of people heard 50 times are linked"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[25_000, 50_000, 100_000])
    with threadpool_limits(1):
        for each in parser.parse_args().sizes:
            measure(each)
