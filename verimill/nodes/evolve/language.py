"""Telling whether a question has left its seed's writing system."""

import unicodedata
from collections import Counter

# A Chinese or Japanese character says about as much as this many letters.
WEIGHTS = {"CJK": 4, "HIRAGANA": 4, "KATAKANA": 4, "HANGUL": 3}


def script(text: str) -> str:
    """`LATIN`, `CJK`, `CYRILLIC` and so on. Greek letters in a formula are outnumbered by the words."""
    counts: Counter[str] = Counter()
    for letter in filter(str.isalpha, text):
        name = unicodedata.name(letter, "LATIN").split()[0]
        counts[name] += WEIGHTS.get(name, 1)
    if counts["HIRAGANA"] or counts["KATAKANA"]:
        return "JAPANESE"
    return max(counts, key=counts.__getitem__, default="LATIN")
