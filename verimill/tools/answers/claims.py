"""Finds the places where a response says that something is its answer: tags, boxes and phrases."""

import re
from dataclasses import dataclass, replace
from itertools import zip_longest

from verimill.tools.answers.notation import MAX_LENGTH, closing

MAX_RESPONSE = 1_000_000
MAX_READ = 30_000
MAX_CLAIMS = 32

_BOX = re.compile(r"\\(?:boxed|fbox)(?: ?(?=\{)| ([^\s$]+))|<\|begin_of_box\|>([^<]*)<\|end_of_box\|>")
_CUE = re.compile(
    r"(?i)(?:\b|(?<=_))(?:answer|ans(?=:)|(?:correct|right|best|closest|final|reasonable|appropriate) "
    r"(?:option|choice|match|response)(?: letter)?)s?"
    r"(?: (?:to|for) (?:the|this|your|our) (?:\w+ )?(?:question|problem|puzzle))?(?: here"
    r"| \([^()\n]{1,30}\))?"
    r"[*\"']{0,3}(?:,? (?:therefore|thus|then),?)?"
    r"(?: (?:is|are|(?:would|should|must|will) be)\b| ?[:：=]| [-–—] "
    r"|(?<=final answer)[*}]{0,2} ?(?=\n))"
    r"|\bI(?: would| will|'d|'ll)? (?:choose|select|pick|go with)\b|(?m:^####(?= ?-?\$?[\d,./]+ ?$))"
    r"|(?:答案|正确的?选项|最终结果)(?:应该?|就)?(?:[是为选]|[*]{0,2}[:：】])|答[:：]"
    r"|(?:故|所以|因此|应该?|本题)[,，]?选(?!项)择?"
)
_GAP = re.compile(r"(?:\*\*(?=[\s:]))?[\s:：]*(?:\*\*(?=\s)\s*)?")
_AFTERTHOUGHT = re.compile(r"(?i)\s*(?:(?:no|wait|actually|oops|sorry)[,.!]? )+it(?: is|'s| should be) ")
# "Answer:" may head the whole solution, not its result.
_HEADS_SOLUTION = re.compile(r"(?i:answer)\W*:\W*(?!Yes|No\b|True|False|Option)[A-Z][a-z]+,?(?: \S+){4}")
_TRAILING_CUE = re.compile(
    r"(?i) (?:is|would be) (?:the|my|our) (?:(?:correct|right|best|final) (?:answer|option"
    r"|choice)|answer)\b(?! ?:)"
    r"|(?:(?<=\b[A-H])|(?<=\b[A-H]\)))(?: is (?:also )?(?:correct|right)\b(?! (?:of|angle"
    r"|triangle|next|at))| ?(?:选项|项)?是?正确)"
)
_SUPPOSED = re.compile(
    r"(?i)\b(?:if|whether|suppose|assume|assuming|wrong|incorrect|format|e\.g\.)"
    r"[^.,:\n]{0,30}$|(?:not|n't) (?:think|believe|say)[^.,:\n]{0,12}$|如果.{0,4}$"
)
_REVISION = re.compile(
    r"(?i)\b(?:wait|actually|oops|mistakes?|error|correction|corrected|wrong|incorrect|re-?check\w*"
    r"|re-?calculat\w+|re-?examin\w+|reconsider\w*|re-?evaluat\w+|closest|however"
    r"|no(?=[,.]))\b|等等|更正|不对|重新"
)
_FINAL = re.compile(r"(?i)final answer|最终答案")
_SENTENCE_END = re.compile(
    r"(?=[.!?。！？\n])(?:(?<!\b[A-Za-z])(?<!approx)(?<!\bsq)(?<!\bvs)[.!?][*\"]{0,3}(?= )"
    r"|(?<=\b[A-Za-z])\.(?= [A-Z][a-z]*(?:,| \S+ \S+ \S))|(?<= [A-Za-z])\.(?= [A-Z])|[。！？\n])|(?=【解析)"
)
_DISPLAY = re.compile(
    r"\$\$[^$]{1,600}\$\$|\\\[(?:(?!\\\[).){1,600}?\\\]|\\begin\{(\w+)\}(?:(?!\\begin).){1,600}?\\end\{\1\}",
    re.S,
)
_CONTROLS = {"\x08oxed": "\\boxed", "\x0crac": "\\frac", "\times": "\\times", "\text{": "\\text{"}


@dataclass(frozen=True)
class Claim:
    """A stated answer, where it starts and ends, and whether it stood in a box."""

    text: str
    start: int
    end: int
    boxed: bool = False


def visible(response: str) -> str:
    """The part of a response that may hold its answer: no thinking, and only what answer tags enclose."""
    if len(response) > MAX_RESPONSE:
        return ""
    text = re.split(r"</think(?:ing)?>", response)[-1]
    text = re.split(r"<think(?:ing)?>", text)[0][-MAX_READ:]
    for damaged, whole in _CONTROLS.items():
        text = text.replace(damaged, whole)
    text = re.sub(r"<\|(?:im_end|eot_id|endoftext)\|>|</s>|<end_of_utterance>|```\w*", "", text)
    text = re.sub(r"(?i)[<\[](/?)(?:(?:final[_ ])?answer|conclusion)[>\]]", r"<\1answer>", text)
    text = re.sub(r" ?\n\s*", "\n", re.sub(r"[^\S\n]+", " ", text))
    # A model that fails to stop invents the next question.
    text = re.split(r"\n(?:Question|Human|User|问题) ?[:：]", text)[0] if _answers_early(text) else text
    return _DISPLAY.sub(lambda m: m[0].replace("\n", " "), text).strip()


def _answers_early(text: str) -> bool:
    return "\n" in text and not re.match(r"(?i)\W*(?:hint|question|human|user|问题)", text)


def tagged(text: str) -> list[str]:
    return [
        x.strip()
        for x in re.findall(r"(?s)<answer>((?:(?!</?answer>).)*)(?:</answer>|$)", text)
        if x.strip(" .")
    ]


def sentences(text: str) -> list[str]:
    parts, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        parts.append(text[start : end.end()].strip())
        start = end.end()
    return [part for part in (*parts, text[start:].strip()) if re.search(r"\w", part)]


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What the sentence says before and after a stretch of text."""
    before = _SENTENCE_END.split(text[max(start - MAX_LENGTH, 0) : start])[-1]
    after = text[end : end + MAX_LENGTH + 1]
    stop = _SENTENCE_END.search(after)
    return before, after[: stop.end()] if stop else after


def _is_supposed(text: str, position: int) -> bool:
    """Whether what comes at this position is only supposed, or quoted in order to be denied."""
    return _SUPPOSED.search(text[max(position - 60, 0) : position]) is not None


def boxes(text: str) -> list[Claim]:
    """The boxes that hold something. One that never closes is cut off, and holds no answer."""
    found: list[Claim] = []
    for box in list(_BOX.finditer(text))[-MAX_CLAIMS:]:
        if found and box.start() < found[-1].end:
            continue
        content, end = box[1] or box[2] or "", box.end()
        if box.lastindex is None:
            rest = re.sub(r"\\[{}]", "  ", text[end : end + MAX_LENGTH])
            length = closing(rest, 0, "{", "}")
            if length is None:
                return [Claim("", box.start(), len(text), boxed=True)]
            content, end = text[end + 1 : end + length], end + length + 1
        if content.strip():
            found.append(Claim(content.strip(), box.start(), end, boxed=True))
    return found


def phrases(text: str) -> list[Claim]:
    """What follows "the answer is" and its kin, or comes before "is the correct answer"."""
    found = []
    cues = list(_CUE.finditer(text))[-MAX_CLAIMS:]
    for cue, following in zip_longest(cues, cues[1:]):
        claim = _after(text, cue)
        # "Final answer: the answer is 5" is one claim.
        repeated = following and following.start() < claim.end
        if repeated:
            own = text[claim.end - len(claim.text) : following.start()]
            if not re.search(r"\d|\b[A-H]\b", own):
                continue
            own = re.sub(r"(?i)[ ,;]*(?:\b(?:so|and|but|the|final|my) +)*$", "", own)
            claim = Claim(own, claim.start, claim.end - len(claim.text) + len(own))
        is_heading = _HEADS_SOLUTION.match(text, cue.start()) and claim.end < len(text)
        if claim.text and not is_heading and not _is_supposed(text, cue.start()):
            found.append(claim)
            if afterthought := _AFTERTHOUGHT.match(text, claim.end):
                found.append(replace(_after(text, afterthought), start=afterthought.end()))
    for cue in list(_TRAILING_CUE.finditer(text))[-MAX_CLAIMS:]:
        before, _ = sentence_around(text, cue.start(), cue.end())
        if not _is_supposed(text, cue.start()):
            subject = before.rsplit("，", 1)[-1].strip()
            found.append(Claim(subject, cue.start() - len(before), cue.end()))
    return sorted(found, key=lambda claim: claim.start)


def _after(text: str, cue: re.Match[str]) -> Claim:
    gap = _GAP.match(text, cue.end())
    start = gap.end() if gap else cue.end()
    _, rest = sentence_around(text, start, start)
    return Claim(rest.strip(), cue.start(), start + len(rest))


def standing(text: str, claims: list[Claim]) -> list[Claim]:
    """The claims that were not withdrawn by a correction, or superseded by a more emphatic one."""
    first, end, strongest = 0, 0, 0
    for index, claim in enumerate(claims):
        lead = text[max(claim.start - 60, end) : claim.start + 8]
        strength = 2 if _FINAL.search(lead) else int(not claim.boxed or _CUE.search(lead) is not None)
        outranks = strength > strongest and (strength == 2 or claim.boxed)
        if outranks or _REVISION.search(text, end, claim.start):
            first = index
        end, strongest = claim.end, max(strongest, strength)
    return claims[first:]
