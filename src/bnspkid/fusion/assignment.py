"""Give each name to one speaker at most (El Khoury et al. 2012, eq. 5)."""

from collections.abc import Mapping

import numpy as np


def favourites(masses: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    """Give each speaker their own best name, whoever else has it."""
    return {speaker: max(row, key=row.__getitem__) for speaker, row in masses.items() if row}


def assign(masses: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    """Choose the names whose masses have the greatest sum, by the Hungarian method.

    `masses` lists the names that each speaker may take. A speaker left without is not returned.

    >>> assign({"c1": {"Ann": 0.7, "Bob": 0.2}, "c2": {"Ann": 0.9}, "c3": {"Ann": 0.1}})
    {'c1': 'Bob', 'c2': 'Ann'}
    """
    speakers = [speaker for speaker, row in masses.items() if row]
    best = favourites(masses)
    if len(set(best.values())) == len(speakers):  # spares the import, half of a short run
        return best
    from scipy.optimize import linear_sum_assignment

    names = sorted({name for row in masses.values() for name in row})
    # The small bonus keeps a name that conflict has left almost no mass ahead of no name.
    gains = np.array([[masses[s].get(name, -1e-9) + 1e-9 for name in names] for s in speakers])
    pairs = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
    return {speakers[s]: names[n] for s, n in pairs if names[n] in masses[speakers[s]]}
