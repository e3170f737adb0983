"""The order of `sft`'s rows: shuffled anew in each epoch, with rows on the same images side by side."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import batched

from torch.utils.data import Sampler

from verimill.training.rows import Row


class ByImage(Sampler[int]):
    """Gives bundles of `size` rows. Those that fill no bundle of their own images are pooled."""

    def __init__(self, rows: list[Row], size: int, seed: int, epoch: Callable[[], int]) -> None:
        """It asks for the epoch: `set_epoch` would not reach it when several processes resume."""
        self._rows, self._size, self._seed, self._epoch = rows, size, seed, epoch

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[int]:
        rng, size = random.Random(f"{self._seed}/{self._epoch()}"), self._size
        groups = defaultdict(list)
        for number in rng.sample(range(len(self)), len(self)):
            groups[tuple(self._rows[number]["images"])].append(number)
        whole = [number for group in groups.values() for number in group[len(group) % size :]]
        pooled = [number for group in groups.values() for number in group[: len(group) % size]]
        order = whole + pooled
        *bundles, last = batched(order, size, strict=False)
        rng.shuffle(bundles)  # The last can be short, and anywhere else it would shift the others.
        return (number for bundle in (*bundles, last) for number in bundle)
