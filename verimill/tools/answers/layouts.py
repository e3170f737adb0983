"""Finds the options that are written inside a question."""

import re
import unicodedata

from verimill.tools.answers.notation import CJK

MAX_QUESTION = 20_000
_LETTER = "[A-Za-zＡ-Ｚ]"
_LABEL = re.compile(
    rf"(?:(?<![A-Za-z\\_^'])[(（\[] ?(?P<enclosed>{_LETTER}) ?[)）\]][.:：]?"
    rf"|(?:(?<![^\s,;:?，；：。？、)）{CJK}])|(?<=\d)(?=[B-H][.．、]))(?P<bare>{_LETTER})(?P<mark>[.．、:：)）]))"
)
_HEADING = re.compile(
    r"(?i)(?:\b(?:answer |possible |the )?(?:choices?|options?)(?: are)? ?[:：]"
    r"|(?<=[\n?.])[ ]?(?:choices|options)|选项(?:如下|为|是)?[:：]?)$"
)
_TASK = re.compile(
    r"(?i)(?:find|what|how|why|which|calculate|compute|determine|show|prove|explain|write|solve|evaluate"
    r"|sketch|draw|state|give|describe|estimate|identify|hence|simplify|express) .* |求|证明|计算|写出|.*[?？]$"
)
_INSTRUCTION = re.compile(r"(?i)\n\s*\n|\n(?=[^\W\d]|<image)|(?<=\s)(?:please |answer with|answer:|hint:|请)")


def split_options(question: str) -> tuple[str, list[str]]:
    """The stem of a question and the option texts written inside it; `(question, [])` if there are none."""
    if len(question) <= MAX_QUESTION:
        # LaTeX sets labels as `\textbf{(A) }`, with `\qquad` between the options.
        text = re.sub(
            r"\\(?:textbf|text|mathrm) ?\{ ?(\([A-E]\)) ?\\? ?\}(?:\\ )?|\*\*(\(?[A-H][.)])\*\*",
            r" \1\2 ",
            question,
        )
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
            runs.append(current.setdefault(style, []) if not run else [])
            current[style] = run = runs[-1]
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
    texts = [text[a.end() : b.start()] for a, b in zip(labels, labels[1:], strict=False)]
    texts.append(_INSTRUCTION.split(text[labels[-1].end() :].strip(), maxsplit=1)[0])
    options = [re.sub(r"(?:\\q?quad|,? or|\n *[*-]|[,;，；、。])$", "", x.strip()).strip() for x in texts]
    if not all(options) or any(x in ("and", "和", "与") for x in options):
        return None
    if heading := _HEADING.search(stem[-40:]):
        return stem[: -len(heading[0])].rstrip(), options
    if any(_TASK.match(option) for option in options):
        return None
    on_lines = all(map(_starts_line, labels[1:]))
    asked = re.search(r"(?:[?？:：。=_>]|[(（]\s*[)）])[\s.$]*$", stem[-40:]) is not None
    if not labels[0][0].isupper():
        # Lower-case labels more often number the parts of a question.
        asked = asked and stem[-1] in "?？" or on_lines and "?" in stem
        return (stem, options) if asked else None
    lengths = [len(option) for option in options]
    runs_on = lengths[-1] > 3 * max(lengths[:-1]) + 20
    if on_lines:
        follows = text[labels[-1].end() :].strip()[len(texts[-1]) :]
        is_data = re.search("[?？]", follows) and not asked or re.search("[?？]", follows) and "?" not in stem
        return None if is_data else (stem, options)
    in_prose = labels[0]["mark"] in ("、", ".", ")", ":") and len(labels) < 3
    return (stem, options) if not runs_on and (asked or (len(labels) > 2 and not in_prose)) else None
