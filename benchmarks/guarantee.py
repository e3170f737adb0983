"""Simulates `audit --target-precision`, to show how often the chosen gate misses its target.

    python -m benchmarks.guarantee [--trials N]

Each scenario is a run of 20,000 rows whose gates have a known precision. A trial draws a random sample
and chooses a gate as the audit does. "Missed" is the share of trials in which the chosen gate's true
precision is below the target: it must stay within 5%. "Outside" is the share in which a gate was chosen and its
stated interval missed the truth: likewise. "Naive" chooses the loosest gate whose sample reaches the target.
"""

import argparse
from dataclasses import dataclass

import numpy as np

from verimill.auditing.statistics import ALPHA, Tally, interval, passing

ROWS = 20_000
TARGET = 0.9
JUST_BELOW = 0.899

# For each gate, from strict to loose: the share of the rows that it adds, and their precision.
SCENARIOS = {
    "falling": [(0.2, 0.99), (0.2, 0.97), (0.2, 0.9), (0.2, 0.72), (0.2, 0.6)],
    "all just below": [(0.1, JUST_BELOW)] * 10,
    "good, then just below": [(0.3, 1.0), (0.1, 0.596)] + [(0.1, JUST_BELOW)] * 6,
    "dip and recovery": [(0.25, 0.98), (0.15, 0.764), (0.3, 0.99), (0.3, 0.775)],
    "rising": [(0.3, JUST_BELOW), (0.3, 0.97), (0.4, 0.99)],
    "saw-tooth": [(0.1, 0.99), (0.1, 0.808)] * 5,
    "tiny first gate": [(0.01, 1.0), (0.59, 0.98), (0.4, 0.7)],
    "all good": [(0.2, 0.97)] * 5,
}


@dataclass
class Outcome:
    missed: float = 0.0
    outside: float = 0.0
    chosen: float = 0.0
    kept: float = 0.0
    naive_missed: float = 0.0


def simulate(steps: list[tuple[float, float]], labels: int, trials: int, seed: int = 0) -> Outcome:
    sizes = np.array([round(share * ROWS) for share, _ in steps])
    right = np.rint(sizes * [precision for _, precision in steps]).astype(int)
    rows, truth = sizes.cumsum(), right.cumsum() / sizes.cumsum()
    draws = np.random.default_rng(seed).multivariate_hypergeometric(
        [*right, *(sizes - right)], labels, trials
    )
    outcome = Outcome()
    for good, bad in draws.reshape(trials, 2, -1).cumsum(axis=2).tolist():
        ladder = [Tally(int(size), g + b, g) for size, g, b in zip(rows, good, bad, strict=True)]
        if naive := [place for place, gate in enumerate(ladder) if gate.right >= TARGET * gate.labels > 0]:
            outcome.naive_missed += (truth[naive[-1]] < TARGET) / trials
        if passed := passing(ladder, TARGET):
            gate, precision = ladder[passed[-1]], truth[passed[-1]]
            low, high = interval(gate.right, gate.labels, ALPHA / len(ladder))
            outcome.chosen += 1 / trials
            outcome.kept += gate.rows / ROWS / trials
            outcome.missed += (precision < TARGET) / trials
            outcome.outside += (not low <= precision <= high) / trials
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=20_000)
    trials = parser.parse_args().trials
    print(f"{'scenario':<22} labels  missed outside  chosen    kept   naive missed")
    for name, steps in SCENARIOS.items():
        for labels in (50, 200, 1000):
            shares = " ".join(f"{share:7.1%}" for share in vars(simulate(steps, labels, trials)).values())
            print(f"{name:<22} {labels:>6} {shares}")


if __name__ == "__main__":
    main()
