"""Finds the one final answer of a response. It may know the kind of answer wanted, never its value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from verimill.tools.answers import claims, options, prose, words
from verimill.tools.answers.claims import Claim
from verimill.tools.answers.compare import Comparison
from verimill.tools.answers.notation import tidy, trim
from verimill.tools.answers.prose import HEDGE
from verimill.tools.answers.values import MAX_LENGTH, Group, Relation, Scalar, Text, Value, read

Kind = Literal["value", "verdict", "name", "any"]

MAX_SENTENCES = 12
_CONCLUSION = re.compile(
    r"(?i)^\W*(?:so|thus|therefore|hence|finally|in (?:conclusion|summary|total))\b|所以|因此|故|综上"
)
_COURTESY = re.compile(
    r"(?i)\b(?:hope (?:this|that|it)|let me know|anything else|feel free|happy to help)|^sure\b[^\d]*$|希望"
)
_OPTION_LINE = re.compile(r"(?m)^[-* ]*(?:Option )?\(?([A-Za-z])[).:].*$")
_SECOND_THOUGHT = re.compile(r"(?i)^\W*(?:or\b|或)")
_RETRACTION = re.compile(
    r"(?i)\b(?:that|this|which|it)(?: answer)?(?: is|'s| was) (?:wrong|incorrect|not (?:right|correct))\W*$|just kidding"
)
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
            return self._agreed([self._find(tag) for tag in tags[-claims.MAX_CLAIMS :]]) or None
        return self._find(text) or None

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
        if stated:
            last = claims.standing(text, list(stated))
            found = self._agreed([stated[claim] for claim in last if stated[claim] or claim == last[-1]])
            return found and self._unless_doubted(found, text[last[-1].end :])
        return self._from_prose(text)

    def _from_boxes(self, text: str, boxes: list[Claim], phrases: list[Claim]) -> str | None:
        boxes = claims.standing(text, boxes)
        last = boxes[-1]
        before, after = map(tidy, claims.sentence_around(text, last.start, last.end))
        if prose.DENIED.search(before) or prose.REJECTED.match(after) or not last.text:
            return HEDGE
        contents = [self._boxed(box.text) for box in boxes]
        later = [self._claimed(claim.text) for claim in phrases if claim.start >= last.end]
        if self.choices:
            found = self._agreed([x for x in contents + later if x is not None])
            if found is None:
                return HEDGE
        elif (found := self._agreed(contents)) == HEDGE and all(contents):
            # Different boxes are the parts of one answer, so they match only a gold answer with those parts.
            joint = " or " if self.kind == "any" and not all("=" in x for x in contents if x) else ", "
            return joint.join(dict.fromkeys(filter(None, contents)))
        elif found and later and later[-1] and not isinstance(read(later[-1]), Text):
            revised = claims.standing(text, [last, phrases[-1]])[0] != last
            found = later[-1] if revised else self._agreed([found, later[-1]])
        if found and (rival := re.search(r"(?:\bor|或者?)[ (]*([^ ]+) ?$", before)):
            found = self._agreed([found, self._short(trim(rival[1])) or found])
        if found and (rival := re.search(r"([^ ]+),? ?(?:\bor|或者?)$", before)):
            found = self._agreed([found, self._short(trim(rival[1])) or found])
        if found and not self.choices and (unit := re.match(r"[%°]|[a-zA-Z]{1,3}(?:\^\S+)?(?=\.?$)", after)):
            value = read(f"{found} {unit[0]}")
            found = f"{found} {unit[0]}" if isinstance(value, Scalar) and value.unit else found
        return found and self._unless_doubted(found, text[last.end :])

    def _boxed(self, content: str) -> str | None:
        text = trim(tidy(content))
        if self.choices:
            return self._claimed(content)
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
        if isinstance(value, Text):
            return text if words.truth(text) is not None else None
        return text if self.kind != "verdict" and _is_mathematics(value) else None

    def _sentence(self, text: str, claimed: bool = False) -> str | None:
        if (
            words.refuses(prose.main_clause(text))
            and not self.choices
            or prose.DOUBT.search(prose.main_clause(text))
        ):
            return HEDGE
        if self.choices:
            letter = options.stated_letter(text, self.choices)
            return options.stated_text(text, self.choices, self.question) if letter is None else letter
        found = None
        if self.kind in ("verdict", "any"):
            found = prose.stated_verdict(text)
        if self.kind == "any" and found is None and re.fullmatch(r"[A-Z][a-z]+ \d+", text):
            return text
        if found is None and self.kind in ("value", "any"):
            found = prose.stated_value(text, self.question)
        if found is None and self.kind in ("name", "any"):
            if claimed and len(text.split()) <= 8 and not re.search(r"\b(?:is|are)\b", text):
                return trim(prose.main_clause(text)) or None
            found = prose.stated_name(text, self.question)
        if found and prose.DOUBT.search(text):
            return self._unless_doubted(found, text[prose.DOUBT.search(text).start() :])  # type: ignore[union-attr]
        return found

    def _from_prose(self, text: str) -> str | None:
        """The answer of a response that marks none: a line of its own, or its conclusion, or its opening."""
        if (
            len(text) <= MAX_LENGTH
            and "\n" not in text
            and (found := self._short(trim(tidy(text)))) is not None
        ):
            return found
        if self.choices and len(set(_OPTION_LINE.findall(text))) > 1:
            text = _OPTION_LINE.sub("", text)
        raw = [x for x in claims.sentences(text) if len(x) <= MAX_LENGTH and not _COURTESY.search(x)]
        raw = [x for x in raw if not x.rstrip('*"').endswith(("?", "？"))]
        if len(raw) > MAX_SENTENCES:
            raw = raw[:2] + raw[2 - MAX_SENTENCES :]
        lines = [
            trim(tidy(re.sub(r"^(?:[-*•] |\d\d?[.)] (?=\D))", "", x) if len(raw) > 1 else x)) for x in raw
        ]
        if not lines:
            return None
        bare = [self._short(line) if not re.search("[=≈]", line) else None for line in lines]
        if len(lines) > 1 and bare[-1] and bare[-2]:
            return self._agreed([x for x in bare if x])
        for index in self._by_promise(raw, lines, bare):
            found = bare[index] if bare[index] is not None else self._emphasised(raw[index], lines[index])
            if found is not None:
                return found and self._unless_doubted(found, "\n".join(lines[index + 1 :]))
        verdicts = {prose.implied_verdict(line, self.question) for line in lines} - {None}
        verdict = verdicts.pop() if len(verdicts) == 1 else None
        return verdict and self._short(verdict)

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
        order += concluding[:1] + opening + ([0] if shared[0] > max(shared[last], 0.4) else [])
        return list(dict.fromkeys([*order, last, *concluding, max(last - 1, 0), 0]))

    def _emphasised(self, raw: str, line: str) -> str | None:
        """A sentence's answer. Bold type settles which of several values it is."""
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
            doubt = _SECOND_THOUGHT.search(text.lstrip("(, ")) or prose.DOUBT.search(text)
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
        if not first or not all(rest):
            return HEDGE
        if self.choices:
            return first if not rest else HEDGE
        values = [read(x) for x in (first, *rest) if x]
        lenient = Comparison(self.question, grading=True)
        agree = all(lenient.equal(values[0], x) or lenient.equal(x, values[0]) for x in values[1:])
        return first if agree else HEDGE


def _is_mathematics(value: Value) -> bool:
    """Whether a value is more than prose that happens to hold commas or an equals sign."""
    match value:
        case Group(kind="list" | "or"):
            return all(map(_is_mathematics, value.items))
        case Relation(left=Text(text)):
            return text.count(" ") < 3 and _is_mathematics(value.right)
    return not isinstance(value, Text)
