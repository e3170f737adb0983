"""An index of questions that finds copies of specific ones, and lets stock questions pass."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from verimill.tools.duplicates.wording import weight, wording

SIMILAR = 0.7  # The share of two questions' weight that they have in common.
SPECIFIC = 5.0  # The weight of a question that is one problem, whatever figure it is asked of.
PER_FIGURE = 3.0  # Each further figure that the index has it for raises that weight by this much.
_SHORTLIST = 24
_MAX_FIGURES = 12  # A question asked of this many figures is stock, however long.

Figure = tuple[Path, ...]


@dataclass(slots=True)
class _Asked:
    name: str
    question: str
    figures: list[Figure]


class QuestionIndex:
    """Add every question first; after that, `find` is safe in threads."""

    def __init__(self, same_image: Callable[[Path, Path], bool]) -> None:
        self._same_image = lru_cache(4096)(same_image)
        self._asked: list[_Asked] = []
        self._by_terms: dict[str, _Asked] = {}
        self._weights = array("d")
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("i"))

    def add(self, name: str, question: str, images: Sequence[Path] = ()) -> None:
        terms = wording(question).terms
        key = " ".join(terms)
        if key not in self._by_terms:
            for term in set(terms):
                self._postings[term].append(len(self._asked))
            self._weights.append(sum(map(weight, sorted(set(terms)))))
            self._by_terms[key] = _Asked(name, question, [])
            self._asked.append(self._by_terms[key])
        figures = self._by_terms[key].figures
        if images and len(figures) < 2 * _MAX_FIGURES and tuple(images) not in figures:
            figures.append(tuple(images))

    def find(self, question: str) -> str | None:
        """The name of a specific question of which this one is a near-duplicate."""
        said = wording(question)
        similar = self._similar(sorted(set(said.terms)))
        if all(self._weights[number] < SPECIFIC for number in similar):
            return None
        copies = [n for n in similar if not said.differs_in_particulars(wording(self._asked[n].question))]
        best = next((number for number in copies if self._weights[number] >= SPECIFIC), None)
        if best is None:
            return None
        allowed = min(1 + int((self._weights[best] - SPECIFIC) / PER_FIGURE), _MAX_FIGURES - 1)
        figures = [figure for number in copies for figure in self._asked[number].figures]
        return None if self._more_than(allowed, figures) else self._asked[best].name

    def _similar(self, terms: list[str]) -> list[int]:
        """The questions that share most of their weight with these terms, the closest first."""
        known = [term for term in terms if term in self._postings]
        if not known:
            return []
        shared = np.zeros(len(self._asked))
        for term in known:
            shared[np.frombuffer(self._postings[term], np.intc)] += weight(term)
        scores = 2 * shared / (np.frombuffer(self._weights) + sum(map(weight, terms)))
        close = np.flatnonzero(scores >= SIMILAR)
        return close[np.argsort(-scores[close], kind="stable")[:_SHORTLIST]].tolist()

    def _more_than(self, allowed: int, figures: list[Figure]) -> bool:
        """Copies of one figure count once: two benchmarks that share a problem do not make it stock."""
        if len(figures) <= allowed:
            return False
        distinct: list[Figure] = []
        for figure in figures:
            if not any(all(map(self._same_image, figure, other, strict=False)) for other in distinct):
                distinct.append(figure)
            if len(distinct) > allowed:
                return True
        return False
