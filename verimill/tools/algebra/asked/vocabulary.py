"""The words that a question may use besides the figure's own, each with its tags."""

import re

from verimill.tools.algebra.lexicon import wordset

FIGURE = r"(?:(?:bar|pie|column|data|whole|entire) )?(?:table|chart|graph|plot|heat ?map|figure|diagram|image|picture)"
BARE_HEADER = re.compile(r"|values?|number|count|amount|quantity|frequency", re.IGNORECASE)

# The empty tag is for function words, and `?` for phrases that only look like known ones.
_VOCABULARY = {
    "W": "what|find|calculate|compute|determine|work out|give|identify",
    "H": "which|who|which one|whose",
    "F": "following|following options|these",
    "K": "how many",
    "C": "how much|by how much",
    "+": "total|sum|combined|altogether|together|summed|in all|sum total|total sum|add up",
    "A": "average|mean|arithmetic mean",
    "D": "median",
    "M": "mode",
    "G": "range",
    "^": "highest|largest|greatest|biggest|maximum|max|most|peak",
    "_": "lowest|smallest|minimum|min|least|fewest",
    "^b": "tallest|tallest bar|longest bar|tallest bars|longest bars",
    "_b": "shortest|shortest bar|shortest bars",
    "2": "second|2nd|second -",
    "3": "third|3rd|third -",
    "-": "difference|gap",
    "|": "absolute|positive",
    "~": "minus",
    "p": "plus",
    "/": "ratio",
    "%": "divided by",
    "d": "change",
    "↑": "increase|rise",
    "↓": "decrease|drop|decline",
    ">": "greater|larger|bigger|higher|more|strictly greater|strictly more|strictly larger",
    "<": "less|smaller|lower|fewer|strictly less|strictly smaller",
    ">b": "taller|longer",
    "<b": "shorter",
    ">T": "above|exceed|exceeds|exceeded|exceeding|strictly above",
    "<T": "below|strictly below",
    "≥T": "at least|greater than or equal to|more than or equal to|no less than|no fewer than",
    "≤T": "at most|less than or equal to|no more than|no greater than",
    "=T": "equal to|equal|equals|exactly|same as|exactly equal to",
    "T": "than|compared to|compared with",
    "B": "between",
    "f": "from",
    "t": "to",
    "&": "and",
    "O": "or",
    "P": "per",
    "E": "each|every",
    "*": "all|over all",
    "v": "value|values|data|y value|y - value|numbers|data points|individual value|cell|cells",
    "b": "bar|bars|slice|slices|individual bar|sector|sectors|segment|segments|wedge|wedges",
    "?": "at all|different values|different numbers|different data",
    "": "the|a|an|of|for|in|on|at|by|with|is|are|was|were|has|have|had|do|does|did|there|across|among|during"
    "|shown|listed|recorded|displayed|represented|plotted|labeled|labelled"
    "|accounts for|account for|makes up|make up|having|that|different|number|amount|its|their"
    "|' s|,|\"|“|”|'|‘",
}
PHRASES = {tuple(phrase.split()): tags for tags, text in _VOCABULARY.items() for phrase in text.split("|")}
OPERATORS = {phrase[0] for phrase, tags in PHRASES.items() if tags.strip("vb") and len(phrase) == 1}

_CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve"
CARDINALS = {word: n for n, word in enumerate(_CARDINALS.split())}
NUMBER_WORDS = CARDINALS.keys() | wordset(
    """dozen twenty fifty hundred thousand million billion trillion half halve third quarter twice double triple
    time first second last percent percentage"""
)
QUALIFIERS = wordset(
    """not no never none nor neither without except excluding exclude excludes other if unless when whenever
    where while only but however although assume assuming suppose given provided before after since until
    per than vs versus t cannot would should must wrong incorrect incorrectly missing mistake error also plus
    minus remaining rest instead actually part partial which that whose who then forgot"""
)
COLOURS = wordset("red orange yellow green blue purple pink brown black white grey gray cyan magenta violet")
PLAIN_NOUNS = wordset("category item object label group type option")
"""They can stand for any label, as in "the item Lamp"."""
CHOOSING = wordset("prefer preferred like liked choose chose chosen pick picked popular favorite favourite")
SUPERLATIVES = {
    "highest price": "most expensive|dearest",
    "lowest price": "cheapest|least expensive",
    "highest temperature": "hottest|warmest",
    "lowest temperature": "coldest|coolest",
    "highest rainfall": "wettest|rainiest",
    "lowest rainfall": "driest",
    "highest weight": "heaviest",
    "highest accuracy": "most accurate",
    "lowest accuracy": "least accurate",
}
"""Each is understood only where the figure prints its quantity."""
_FORMS = {
    "people": "person",
    "sell": "sold",
    "scored": "score",
    "won": "win",
    "spent": "spend",
    "color": "colour",
}


def words(text: str) -> list[str]:
    return re.findall(r"(?<![\w)])-?\d+(?:,\d{3})*(?:\.\d+)?(?!\w)|\w+|\S", text.replace("’", "'"))


def stem(word: str) -> str:
    word = word.casefold()
    if len(word) > 3:
        word = re.sub(r"(?<=ch|sh|ss)es$|(?<!s)s$", "", re.sub("ies$", "y", word))
    return _FORMS.get(word, word)


def stems(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


def unbracketed(text: str) -> str:
    return re.sub(r"\s*[(\[][^()]*[)\]]$", "", text)
