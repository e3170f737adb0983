"""Finds the options that are written inside a question."""

import re
import unicodedata
from itertools import pairwise

from verimill.tools.answers.notation import CJK

MAX_QUESTION = 20_000
_LETTER = "[A-Za-zＡ-Ｚ]"
_LABEL = re.compile(
    rf"(?:(?<![A-Za-z\\_^'])[(（\[] ?(?P<enclosed>{_LETTER}) ?[)）\]][.:：]?"
    rf"|(?:(?<![^\s,;:?，；：。？、)）{CJK}])|(?<=[\d°])(?=[B-H][.．、]))"
    rf"(?P<bare>{_LETTER})(?P<mark>[.．、:：)）]))"
)
_HEADING = re.compile(
    r"(?i)(?:\b(?:answer |possible |the )?(?:choices?|options?)(?: are)? ?[:：]"
    r"|(?<=[\n?.])[ ]?(?:choices|options)|选项(?:如下|为|是)?[:：]?)$"
)
_TASK = re.compile(
    r"(?i)(?:find|what|how|why|which|calculate|compute|determine|show|prove|explain|write|solve|evaluate"
    r"|sketch|draw|state|give|describe|estimate|identify|hence|simplify|express) .* |求|证明"
    r"|计算|写出|.*[?？]$"
)
_SEPARATOR = re.compile(r"(?:\\q?quad|,? or|\n ?[*-]|[,;，；、。])$")
_STYLED = re.compile(r"\\(?:textbf|text|mathrm) ?\{ ?(\([A-E]\)) ?\\? ?\}(?:\\ )?|\*\*(\(?[A-H][.)])\*\*")
_INSTRUCTION = re.compile(r"(?i)\n\s*\n|\n(?=[^\W\d]|<image)|(?<=\s)(?:please |answer with|answer:|hint:|请)")


def split_options(question: str) -> tuple[str, list[str]]:
    """The stem of a question and the option texts written inside it; `(question, [])` if there are none."""
    if len(question) <= MAX_QUESTION:
        # LaTeX sets labels as `\textbf{(A) }`, with `\qquad` between the options.
        text = _STYLED.sub(r" \1\2 ", question)
        for labels in reversed(_runs(text)):
            if found := _options(text, labels):
                return found
    return question, []


def _runs(text: str) -> list[list[re.Match[str]]]:
    """Each series of labels in one style that counts up from A, in order of their ends."""
    runs: list[list[re.Match[str]]] = []
    current: dict[tuple[str, bool], list[re.Match[str]]] = {}
    for label in _LABEL.finditer(text):
        letter = unicodedata.normalize("NFKC", label["enclosed"] or label["bare"])
        style = unicodedata.normalize("NFKC", label["mark"] or ""), letter.isupper()
        position = ord(letter.upper()) - ord("A")
        run = current.get(style, [])
        if run and position < len(run) and _starts_line(run[-1]) and not _starts_line(label):
            continue
        if position == 0:
            run = current[style] = []
            runs.append(run)
        if position == len(run) and (not run or _starts_line(label) or not _one_per_line(run, label)):
            run.append(label)
    return sorted((run for run in runs if len(run) > 1), key=lambda run: run[-1].end())[-8:]


def _starts_line(label: re.Match[str]) -> bool:
    return re.search(r"\n[ \t*-]*$", label.string[max(label.start() - 8, 0) : label.start()]) is not None


def _one_per_line(run: list[re.Match[str]], label: re.Match[str]) -> bool:
    """Whether the real label comes on the next line, so that this one is part of an option's text."""
    upcoming = label.string[label.end() : label.end() + 300]
    return _starts_line(run[-1]) and re.search(rf"\n *{re.escape(label[0])}", upcoming) is not None


def _options(text: str, labels: list[re.Match[str]]) -> tuple[str, list[str]] | None:
    stem = text[: labels[0].start()].rstrip(" \t\r\n*-")
    last, *after = _INSTRUCTION.split(text[labels[-1].end() :].strip(), maxsplit=1)
    texts = [*(text[a.end() : b.start()] for a, b in pairwise(labels)), last]
    options = [_SEPARATOR.sub("", x.strip()).strip() for x in texts]
    if not all(options) or any(x in ("and", "和", "与") or x.startswith("= ") for x in options):
        return None
    if heading := _HEADING.search(stem[-40:]):
        return stem[: -len(heading[0])].rstrip(), options
    # Labels also number the parts of a question, or name the data that it then asks about.
    is_data = not re.search("[?？]", stem) and any(_TASK.match(x.strip()) for x in after)
    if is_data or any(_TASK.match(option) for option in options):
        return None
    on_lines = all(map(_starts_line, labels[1:]))
    if not labels[0][0].isupper():
        return (stem, options) if stem.endswith(("?", "？")) or (on_lines and "?" in stem) else None
    asked = re.search(r"(?:[?？:：。=_>]|[(（]\s*[)）])[\s.$]*$", stem[-40:]) is not None
    runs_on = len(last) > 3 * max(map(len, options[:-1])) + 20
    return (stem, options) if on_lines or (not runs_on and (asked or len(labels) > 2)) else None
