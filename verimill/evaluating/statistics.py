"""Intervals for a ratio of sums, and for the paired difference of two, by resampling whole clusters of rows.

The resampling is a Bayesian bootstrap with one cluster added: the worst possible for the lower limit, and the
best possible for the upper (Gaffke's bound). So a few rows, or rows that are all right, never give a narrow
interval. For independent yes-or-no rows it is the Clopper-Pearson interval, and a difference excludes 0 just
when McNemar's exact test rejects.
"""

from collections.abc import Sequence

import numpy as np

from verimill.auditing.statistics import ALPHA
from verimill.exporting.splits import leaders

DRAWS = 20_000
_WEIGHTS_AT_ONCE = 2_000_000


def clusters(units: Sequence[Sequence[str]]) -> list[int]:
    """A number from 0 up for each row. Rows that share a unit, even through other rows, get the same."""
    leader, numbers = leaders(lambda: units), dict[str, int]()
    return [numbers.setdefault(leader(row[0]), len(numbers)) for row in units]


def estimate(tallies: np.ndarray, cluster: Sequence[int]) -> dict[str, float]:
    """`tallies[row, model]` is a part and its whole. Of one model the ratio; of two, the first less the second."""
    models = tallies.shape[1]
    sums = np.zeros((max(cluster) + 1, models, 2))
    np.add.at(sums, np.asarray(cluster), tallies)
    signs, usual = np.array([1, -1])[:models], np.maximum(sums[..., 1].mean(axis=0), 1)
    resampled, added = _resample(sums)

    def limit(best: np.ndarray, quantile: float) -> float:
        extreme = np.stack([usual * best, usual], axis=-1)
        return float(np.quantile(_ratio(resampled + added * extreme) @ signs, quantile))

    value = float(_ratio(sums.sum(axis=0)) @ signs)
    low, high = limit(signs < 0, ALPHA / 2), limit(signs > 0, 1 - ALPHA / 2)
    return {"value": value, "low": min(low, value), "high": max(high, value)}


def _resample(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each draw's weighted totals, and the added cluster's weight. Equal clusters share one gamma weight."""
    kinds, counts = np.unique(sums.reshape(len(sums), -1), axis=0, return_counts=True)
    random, step = np.random.default_rng(0), max(1, _WEIGHTS_AT_ONCE // len(kinds))
    totals = [
        random.standard_gamma(counts, (min(step, DRAWS - done), len(kinds))) @ kinds
        for done in range(0, DRAWS, step)
    ]
    return np.concatenate(totals).reshape(DRAWS, -1, 2), random.standard_exponential((DRAWS, 1, 1))


def _ratio(totals: np.ndarray) -> np.ndarray:
    part, whole = totals[..., 0], totals[..., 1]
    return np.divide(part, whole, out=np.zeros_like(part), where=whole > 0)
