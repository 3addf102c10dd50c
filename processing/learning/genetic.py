"""Genetic search over strings of bits: tournaments, uniform crossover, mutation, and an elite."""

from collections.abc import Callable

import numpy as np

from study.signals import Mask

POPULATION, GENERATIONS = 30, 12


def search(
    error_of: Callable[[Mask], float],
    length: int,
    share_on: float,
    generations: int = GENERATIONS,
    population: int = POPULATION,
) -> Mask:
    """Every string that was met, the best first. Each has at least one bit on."""
    chance, known = np.random.default_rng(0), dict[bytes, float]()
    strings = chance.random((population, length)) < share_on
    for generation in range(1, generations + 1):
        empty = np.flatnonzero(~strings.any(axis=1))
        strings[empty, chance.integers(length, size=len(empty))] = True
        for string in strings:
            if string.tobytes() not in known:
                known[string.tobytes()] = error_of(string)
        strings = strings[np.argsort([known[s.tobytes()] for s in strings], kind="stable")]
        if generation < generations:
            mothers, fathers = strings[chance.integers(population, size=(3, 2, population)).min(0)]
            children = np.where(chance.random(strings.shape) < 0.5, mothers, fathers)
            # As many bits go off as on, so that a sparse string stays sparse.
            odds = np.where(children, 1 / share_on, 1 / (1 - share_on + 1e-9)).clip(max=length / 2)
            strings[2:] = (children ^ (chance.random(strings.shape) < odds / length / 2))[2:]
    return np.array(
        [np.frombuffer(string, bool) for string in sorted(known, key=known.__getitem__)]
    )
