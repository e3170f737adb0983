"""Finds the one final answer of a response. It may know the kind of answer wanted, never its value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from verimill.tools.answers import claims, options, prose, words
from verimill.tools.answers.claims import Claim
from verimill.tools.answers.compare import Comparison
from verimill.tools.answers.notation import MAX_LENGTH, SIGNS, tidy, trim
from verimill.tools.answers.prose import HEDGE
from verimill.tools.answers.reading import read
from verimill.tools.answers.surroundings import completed
from verimill.tools.answers.values import Group, Relation, Scalar, Text, Value, is_bound

Kind = Literal["value", "verdict", "name", "any"]

MAX_SENTENCES = 12
MAX_SPELLINGS = 5
_CONCLUSION = re.compile(
    r"(?i)^\W*(?:so|thus|therefore|hence|finally|in (?:conclusion|summary|total))\b|所以|因此|故|综上"
)
_COURTESY = re.compile(
    r"(?i)\b(?:hope (?:this|that|it)|let me know|anything else|feel free|happy to help)|^sure\b[^\d]*$|希望"
)
_OPTION_LINE = re.compile(r"(?m)^[-* ]*(?:Option )?\(?([A-Za-z])[).:].*$")
# After the options were gone through, a last line that a colon leads to is the pick.
_ANNOUNCED = re.compile(r"[:：]\s*\n[-* ]*(\(?[A-Za-z][).:][^\n]*)\s*\Z")
_TICK = re.compile(r"(?i)(?:[-:(]|is|✓) ?correct\W*$|[✓✔✅]\W*$|[，,：:（]正确\W*$")
_SECOND_THOUGHT = re.compile(r"(?i)^\W*(?:or\b|或)")
_RETRACTION = re.compile(
    r"(?i)^\W*(?:but |no, )?(?:that|this|which|it)(?: answer)?(?: is|'s| was) "
    r"(?:wrong|incorrect|not (?:right|correct))$|just kidding"
)
_PLAN = re.compile(r"(?i)(?:to|find|calculate|compute|determine|let|first|we (?:need|are|want|must))\b")
_STEP_NUMBER = re.compile(r"(?m)^\d\d?[.)] ")
_LISTS = re.compile(r".*\b[Tt]here (?:are|is) .*:$")
_LABEL = re.compile(r"(?:.* is )?((?!Step|About|Only|Just|Around|Approx)[A-Z][a-z]{2,} \d+)")
_JSON_FIELD = re.compile(r"""["'](\w+)["'] ?: ?("[^"]*"|'[^']*'|\[[^{}:]*\]|[^,{}\n]+)""")


@dataclass(frozen=True)
class Extractor:
    """Each method returns an answer, None where it finds nothing, or `HEDGE` where the search must end."""

    choices: Sequence[str] = ()
    question: str = ""
    kind: Kind = "any"

    def answer(self, response: str) -> str | None:
        text = claims.visible(response)
        if tags := claims.tagged(text):
            return self._agreed([self._find(tag) for tag in tags[-claims.MAX_CLAIMS :]])
        return self._find(text)

    def _find(self, text: str) -> str | None:
        if re.fullmatch(r"-?\d{1,99}(?:\.\d{1,99})?", text) and not self.choices:
            return text
        if re.match(r"""\{\s*["']""", text) and not re.search(r"""(?i)answer["']""", text):
            fields = _JSON_FIELD.findall(text[:MAX_LENGTH])
            text = ", ".join(f"{name} = {trim(value)}" for name, value in fields)
        if self.question and len(self.question) > 15:
            text = text.replace(self.question, "")
        boxes, phrases = claims.boxes(text), claims.phrases(text)
        if boxes and (found := self._from_boxes(text, boxes, phrases)) is not None:
            return found
        stated = {claim: found for claim in phrases if (found := self._claimed(claim.text)) is not None}
        if self.kind == "any" and any(x and not isinstance(read(x), Text) for x in stated.values()):
            # Beside "the answer is 5", "the answer is an integer" is a remark.
            stated = {claim: x for claim, x in stated.items() if not re.match("an? |the |in ", x)}
        if stated:
            last = claims.standing(text, list(stated))
            found = self._agreed([stated[claim] for claim in last if stated[claim] or claim == last[-1]])
            if found and self._heads_list(text, last[-1]):
                return HEDGE
            return found and self._unless_doubted(found, text[last[-1].end :])
        return self._from_prose(text)

    def _from_boxes(self, text: str, boxes: list[Claim], phrases: list[Claim]) -> str | None:
        boxes = claims.standing(text, boxes)
        last = boxes[-1]
        before, after = map(tidy, claims.sentence_around(text, last.start, last.end))
        if prose.DENIED.search(before[-80:]) or prose.REJECTED.match(after) or not last.text:
            return HEDGE
        answers = [self._boxed(box.text) for box in boxes]
        if self.choices:
            # One box that names no option may hold a step on the way, before the box that does.
            answers = answers[1:] if len(answers) == 2 and answers[0] is None else answers
        found = self._agreed(answers) if answers[-1] is not None else None
        if found == HEDGE and all(answers) and not self.choices:
            return _as_parts([x for x in answers if x])
        later = [claim for claim in phrases if claim.start >= last.end][-1:]
        restated = self._claimed(later[0].text) if later else None
        if restated and (self.choices or not isinstance(read(restated), Text)):
            if found is None or claims.standing(text, [last, *later]) == later:
                return self._unless_doubted(restated, text[later[0].end :])
            found = self._agreed([found, restated])
        if found and (rival := re.search(r"([^ ]+?),? ?(?:\bor|或者?)$", before[-80:])):
            found = self._agreed([found, self._short(trim(rival[1])) or found])
        if found and self.choices:
            line = text[last.end : last.end + MAX_LENGTH].partition("\n")[0]
            found = self._agreed([found, self._short(trim(tidy(line))) or found])
        elif found:
            found = completed(found, text, last, self.question)
        return self._unless_doubted(found, text[last.end :]) if found else HEDGE

    def _heads_list(self, text: str, claim: Claim) -> bool:
        """Whether the claim is only the first line of several, as in a copy of the options."""
        if "\n" not in text[claim.start : claim.end - 1] or text[claim.end - 1] != "\n":
            return False
        following = trim(tidy(text[claim.end : claim.end + MAX_LENGTH].partition("\n")[0]))
        rival = self._bare(following) if self.kind != "name" else None
        return bool(rival) and not self._agreed([self._claimed(claim.text), rival])

    def _boxed(self, content: str) -> str | None:
        text = trim(tidy(content))
        if self.choices:
            named = self._short(text)
            is_step = (
                isinstance(read(text), Scalar) and re.search(r"\d", text) and not re.search("[A-H]", text)
            )
            return named if named is not None or is_step else self._claimed(content)
        if words.refuses(text):
            return HEDGE
        is_prose = isinstance(read(text), Text) and self.kind in ("value", "verdict") and "\\" not in text
        return self._claimed(content) or text if is_prose else text

    def _claimed(self, claim: str) -> str | None:
        """The answer in the words that follow a cue."""
        text = trim(tidy(claim))
        if len(claim) > MAX_LENGTH or text.endswith("?"):
            return HEDGE
        text = re.sub(r'",? ?"\w+" ?:.*|, ?"\w+" ?:.*', "", text)
        text = re.sub(r"(?i)^(?:therefore|thus|clearly|indeed|simply|probably|(?:most )?likely),? ", "", text)
        found = self._short(text)
        if found is None and not prose.DOUBT.search(text):
            found = self._short(trim(prose.main_clause(text)))
        if found is None:
            found = self._sentence(text, claimed=True)
        return found

    def _short(self, text: str) -> str | None:
        """The text itself, if all of it is an answer."""
        if self.choices:
            return options.named_option(text, self.choices)
        value = read(text)
        if prose.PREAMBLE.match(text):
            return None
        if isinstance(value, Text):
            is_code = self.kind != "verdict" and re.fullmatch(
                r"[A-Z]{2,9}|[A-Z]\w*\d\w*|\d+[-/]\d+[-/]\d+", text
            )
            return text if is_code or text in SIGNS or words.truth(text) is not None else None
        return text if self.kind != "verdict" and _is_mathematics(value) else None

    def _sentence(self, text: str, claimed: bool = False) -> str | None:
        clause = prose.main_clause(text)
        if re.search(r"(?i)\b(?:wrong|incorrect|mistake) to (?:say|think|conclude)", clause):
            return HEDGE
        if prose.DOUBT.search(clause) or (not self.choices and words.refuses(clause)):
            return HEDGE
        if self.choices:
            letter = options.stated_letter(text, self.choices)
            return options.stated_text(text, self.choices, self.question) if letter is None else letter
        found = prose.stated_verdict(text) if self.kind in ("verdict", "any") else None
        if found is None and self.kind == "any" and (label := _LABEL.fullmatch(clause)):
            found = label[1]
        if found is None and self.kind in ("value", "any"):
            found = prose.stated_value(f"is {text}" if claimed else text, self.question)
        if found is None and self.kind in ("name", "any"):
            is_phrase = claimed and len(clause.split()) <= 8 and not re.search(r"\b(?:is|are)\b", clause)
            found = trim(clause) or None if is_phrase else prose.stated_name(text, self.question)
        doubt = prose.DOUBT.search(text)
        return self._unless_doubted(found, text[doubt.start() :]) if found and doubt else found

    def _from_prose(self, text: str) -> str | None:
        """The answer of a response that marks none: a line of its own, or its conclusion, or its opening."""
        if (
            len(text) <= MAX_LENGTH
            and "\n" not in text
            and (found := self._short(trim(tidy(text)))) is not None
        ):
            return found
        if self.choices and len(set(_OPTION_LINE.findall(text))) > 1:
            ticked = [line[1].upper() for line in _OPTION_LINE.finditer(text) if _TICK.search(line[0])]
            announced = _ANNOUNCED.findall(text[-MAX_LENGTH:])
            text = "\n".join([_OPTION_LINE.sub("", text), *ticked, *announced])
        text = _STEP_NUMBER.sub("", text) if len(_STEP_NUMBER.findall(text)) > 1 else text
        raw = [x for x in claims.sentences(text) if len(x) <= MAX_LENGTH and not _COURTESY.search(x)]
        raw = [x for x in raw if not x.rstrip('*"').endswith(("?", "？"))]
        if len(raw) > MAX_SENTENCES:
            raw = raw[:2] + raw[2 - MAX_SENTENCES :]
        lines = [trim(tidy(re.sub(r"^[-*•] ", "", x) if len(raw) > 1 else x)) for x in raw]
        if not lines:
            return None
        bare = [self._bare(line) for line in lines]
        if len(lines) > 1 and bare[-1] and bare[-2]:
            return self._agreed([x for x in bare if x])
        verdicts = {words.truth(prose.stated_verdict(line) or "") for line in (lines[0], lines[-1])}
        if verdicts == {True, False} and _CONCLUSION.search(lines[-1]):
            return HEDGE
        for index in self._by_promise(raw, lines, bare):
            found = bare[index] if bare[index] is not None else self._emphasised(raw[index], lines[index])
            if found is not None:
                return found and self._unless_doubted(found, "\n".join(lines[index + 1 :]))
        implied = {prose.implied_verdict(line, self.question) for line in lines} - {None}
        verdict = implied.pop() if len(implied) == 1 else None
        return verdict and self._short(verdict)

    def _bare(self, line: str) -> str | None:
        """The line, if it is an answer and nothing else."""
        line = re.sub(r"^It(?: is|'s) ", "", line)
        if self.kind == "name" and line.isalpha() and line.isascii():
            return line
        return None if re.search("[=≈]", line) else self._short(line)

    def _by_promise(self, raw: list[str], lines: list[str], bare: list[str | None]) -> list[int]:
        """The sentences that may hold the answer, the likeliest first."""
        last = len(lines) - 1
        asked = set(words.keywords(self.question[-300:]))
        shared = [len(asked & set(words.keywords(line))) / max(len(asked), 1) for line in lines]
        concluding = [i for i in range(last, max(last - 3, -1), -1) if _CONCLUSION.search(lines[i])]
        opening = [i for i in range(min(2, last)) if "**" in raw[i] and not raw[i].rstrip("*").endswith(":")]
        order = [last] if bare[last] is not None else []
        if bare[0] is not None or prose.stated_verdict(lines[0]) is not None:
            order.append(0)
        listing = [
            i for i in range(last) if _LISTS.match(raw[i]) and all(x[0] in "-*•" for x in raw[i + 1 :])
        ]
        restates = shared[0] > max(shared[last], 0.4) and not _PLAN.match(lines[0])
        order += concluding[:1] + listing + opening + ([0] if restates else [])
        return list(dict.fromkeys([*order, last, *concluding, max(last - 1, 0), 0]))

    def _emphasised(self, raw: str, line: str) -> str | None:
        """A sentence's answer. Bold type settles which of several values it is."""
        if words.opposes(prose.main_clause(line), self.question):
            return None
        found = self._sentence(line)
        bold = re.findall(r"\*\*([^*]+)\*\*", raw)
        if found != HEDGE and len(bold) == 1 and not re.search(rf"\bor\b|或|{words.NEGATION}", line):
            marked = trim(tidy(bold[0]))
            return self._short(marked) or (marked if self.kind == "name" else found)
        return found

    def _unless_doubted(self, found: str, afterwards: str) -> str:
        """The answer, unless the next sentences take it back or offer another."""
        for sentence in claims.sentences(afterwards[:MAX_LENGTH])[:3]:
            text = trim(tidy(sentence))
            if _RETRACTION.search(text):
                return HEDGE
            doubt = _SECOND_THOUGHT.search(text) or prose.DOUBT.search(text)
            if words.truth(found) is not None:
                doubt = doubt or re.match(r"(?i)but|however", text)
            if doubt and len(rest := doubt.string[doubt.end() :]) < 40:
                rest = trim(prose.DOUBT.sub("", rest).strip(" )?"))
                rival = self._short(rest) or self._sentence(rest if self.kind != "any" else f"is {rest}")
                if rival and not self._agreed([found, rival]):
                    return HEDGE
        return found

    def _agreed(self, answers: Sequence[str | None]) -> str | None:
        """The answer that all of these give."""
        if not answers:
            return None
        first, *rest = dict.fromkeys(answers)
        if not first or not all(rest) or len(rest) >= MAX_SPELLINGS:
            return HEDGE
        if self.choices:
            return first if not rest else HEDGE
        values = [read(x) for x in (first, *rest) if x]
        lenient = Comparison(self.question, grading=True)
        agree = all(lenient.equal(values[0], x) or lenient.equal(x, values[0]) for x in values[1:])
        return first if agree else HEDGE


def _as_parts(answers: list[str]) -> str:
    """Different boxes are alternatives, which match only a gold answer that lists just those."""
    return (", " if all("=" in x for x in answers) else " or ").join(dict.fromkeys(answers))


def _is_mathematics(value: Value) -> bool:
    """Whether a value is more than prose that happens to hold commas or an equals sign."""
    match value:
        case Relation(left, _, right) if is_bound(value):
            return _is_mathematics(left) or _is_mathematics(right)
        case Group(kind="list" | "or" | "chain"):
            return all(map(_is_mathematics, value.items))
        case Relation(left=Text(text)):
            return bool(value.name) and text.count(" ") < 3 and _is_mathematics(value.right)
        case Relation():
            return _is_mathematics(value.right)
    return not isinstance(value, Text)
