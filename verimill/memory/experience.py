"""The experience library: prompts, queries and advice, each with how well it did and how long ago."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypedDict

from rapidfuzz import fuzz, process, utils

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore

KEY = "experience"
ENTRIES_A_SCOPE = 40
DECAY = 0.98  # What is left of a lesson's weight after one more lesson in its scope.
ALIKE = 92  # Texts that are this alike, of 100, are one entry.
DOUBT = 1.0  # The weight of an imagined failure, which an entry's own lessons must outweigh.


class Lesson(TypedDict):
    scope: str
    text: str
    outcome: float
    """From 0, useless, to 1."""


class Entry(TypedDict):
    text: str
    reward: float
    """The sum of its lessons' outcomes, each times its weight."""
    weight: float


Entries = dict[str, list[Entry]]


class Library:
    def __init__(self, entries: Entries | None = None) -> None:
        self.entries: Entries = {scope: [e.copy() for e in kept] for scope, kept in (entries or {}).items()}
        """Plain JSON, by scope, the best first."""

    def best(self, scope: str, count: int) -> list[str]:
        """The texts that did best, recent lessons counting most. One that never did well is left out."""
        return [entry["text"] for entry in self.entries.get(scope, [])[:count] if entry["reward"] > 0]

    def learn(self, lessons: Iterable[Lesson]) -> None:
        for lesson in lessons:
            kept = self.entries.setdefault(lesson["scope"], [])
            for entry in kept:
                entry["reward"] *= DECAY
                entry["weight"] *= DECAY
            if (found := _alike(lesson["text"], kept)) is None:
                kept.append(found := Entry(text=lesson["text"], reward=0, weight=0))
            found["reward"] += lesson["outcome"]
            found["weight"] += 1
            _rank(kept)

    @classmethod
    def load(cls, store: BaseStore, graph: str) -> Library:
        """From a LangGraph store. Blocks."""
        item = store.get(("verimill", graph), KEY)
        return cls(item.value if item else None)

    def save(self, store: BaseStore, graph: str) -> None:
        """Over the stored entries that it also has, beside the others. So saving twice counts nothing twice."""
        merged = Library(self.entries).entries
        for scope, stored in Library.load(store, graph).entries.items():
            kept = merged.setdefault(scope, [])
            kept += [entry for entry in stored if _alike(entry["text"], kept) is None]
            _rank(kept)
        store.put(("verimill", graph), KEY, merged, index=False)


def _alike(text: str, entries: list[Entry]) -> Entry | None:
    texts = [entry["text"] for entry in entries]
    found = process.extractOne(
        text, texts, scorer=fuzz.token_sort_ratio, processor=utils.default_process, score_cutoff=ALIKE
    )
    return entries[found[2]] if found else None


def _rank(entries: list[Entry]) -> None:
    entries.sort(key=lambda entry: -entry["reward"] / (entry["weight"] + DOUBT))
    del entries[ENTRIES_A_SCOPE:]
