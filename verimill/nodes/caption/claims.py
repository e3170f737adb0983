"""Cuts a reply into whole sentences, and a sentence into claims, so that one false part can fail alone."""

import re

from verimill.nodes.caption.vocabulary import NEGATION, terms, words

_END = r"[.!?。！？][\"'”’)]?"
_BETWEEN = re.compile(
    r"(?:(?<=[.!?])|(?<=[.!?][\"'”’)]))(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|Ms)\.)(?<!\bMrs\.)\s+(?![a-z])|(?<=[。！？])"
)
_MARKUP = re.compile(r"^\s*(?:#+ .*|[-*•] |\d+[.)] |(?:caption|description|answer):)|\*\*|`", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_ARTICLE = r"(?:an?|the|some|several|two|three|four|five|another|his|her|its|their)\b"
_VERB = (
    r"(?:is|are|was|were|has|have|can|appears?|seems?|stands?|sits?|holds?|wears?|walks?|moves?|remains?|looks?"
    r"|lies?|runs?|comes?|turns?|shows?|features?|captures?|depicts?|includes?|contains?)\b"
)
_JOINT = re.compile(
    rf"[;:，；]\s*|,\s+(?:(?:and|but|or)\s+)?|\s+(?:while|whereas|but|and then|as well as)\s+"
    rf"|\s+and\s+(?={_ARTICLE}|{_VERB})|\s+(?=(?:with|against)\s+{_ARTICLE}|(?:which|who)\s)"
)
_FRAME = re.compile(
    r"^(?:(?:the|this) (?:video|clip|scene|image|footage|frame)|it) (?:then |also )?"
    r"(?:features|shows|depicts|captures|showcases|presents|displays|includes|contains|is of"
    r"|(?:begins|starts|opens|ends|concludes) with|focuses on) "
    r"|^the background(?: of (?:the|this) (?:video|clip))? (?:features|shows|includes|contains|consists of) "
    r"|^the main (?:subject|object|focus)(?: (?:of|in) (?:the|this) (?:video|clip))? is "
    r"|^there (?:is|are) (?:also )?(?!no\b)",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"^(?:(?:with|against|while|as|then|and|including|featuring|showing|revealing|capturing|such as|followed by"
    r"|(?:possibly|likely|perhaps)(?= (?:an?|the|from) )|(?:which |that )?(?:appears?|seems?|appearing) to be)\s+)+",
    re.IGNORECASE,
)
_PREDICATE = re.compile(
    rf"(?:which|who|that)\s+|(?={_VERB}|(?!\w*thing)\w{{3,}}ing\b|\w+ed (?:in|on|by|with|at)\b)"
)
_SUBJECT = re.compile(rf".+?(?=\s+(?:{_VERB}|(?:in|on|with|of|at)\s|\w{{3,}}ing\b)|$)")
_SHOT = re.compile(r"(?i)^.*\b(?:shot|view|close-up|series|scene) of ")
_TAIL = re.compile(
    r",\s+(?=(?:with|while|which|possibly|likely|perhaps|as if|\w{3,}ing"
    r"|(?:and|but) (?:the|it|there|he|she|they) (?:\w+ ){0,2}(?:is|are|has|have))\s)[^,\"“”]*$"
)
_ASIDE = re.compile(rf", (?:possibly|likely|perhaps) [^,]+,(?=(?P<verb> {_VERB})?)")
_MOODS = "(?:serene|tranquil|peaceful|whimsical)"
_MOOD = re.compile(
    rf"\b(?:(?P<an>[Aa]) )?(?:{_MOODS}(?:,| and)? )+"
    r"(?!atmosphere|mood|and )(?=(?P<next>\w))"
)
_OPENER = re.compile(r"(?i)(?:in|on|at|as|when|while|after|before|throughout|behind|to)\b[^,]*$")
_LIST_END = re.compile(
    r"(?:\w+,? ){0,4}n?or\b"
)  # As in "no panning, tilting or zooming", which is one denial.


def sentences(reply: str, *, cut_off: bool = False) -> list[str]:
    """The whole sentences, as plain text. The last one of a reply that was `cut_off` is left out."""
    lines = [" ".join(_MARKUP.sub("", line).split()) for line in reply.splitlines()]
    found = [part.strip() for line in lines for part in _BETWEEN.split(line) if words(part)]
    whole = [
        text[0].upper() + text[1:] for text in (found[:-1] if cut_off else found) if not text.endswith(":")
    ]
    return [text if re.search(rf"{_END}$", text) else f"{text}." for text in whole]


def spans(sentence: str) -> list[str]:
    """A sentence's clauses, and its phrases that name something said to be in view, word for word."""
    text = _FRAME.sub("", sentence.strip().rstrip(".!。！"))
    masked = _QUOTED.sub(lambda quote: "_" * len(quote[0]), text)
    pieces, start = [], 0
    for joint in _JOINT.finditer(masked):
        piece = text[start : joint.start()]
        rest = text[joint.end() :]
        denied = joint[0].strip() == "," and NEGATION.search(piece) and _LIST_END.match(rest)
        if not (denied or _runs_on(piece, joint[0], rest)):
            pieces.append(piece)
            start = joint.end()
    return [piece for piece in (*pieces, text[start:]) if terms(piece)] or [text or sentence]


def parts(sentence: str) -> list[str]:
    """Its `spans`, reworded to stand alone, for a judge that cannot read one in the light of its sentence."""
    pieces = spans(sentence)
    found, subject = [], ""
    for piece in pieces:
        phrase, piece = piece.startswith(("with ", "against ")), _FRAME.sub("", _LINK.sub("", piece))
        if not terms(piece):
            continue
        if subject and (predicate := _PREDICATE.match(piece)):
            piece = f"{subject} {piece[predicate.end() :]}"
        elif (not subject or (is_clause(piece) and not phrase)) and not _OPENER.match(piece):
            subject = named[0] if (named := _SUBJECT.match(_SHOT.sub("", piece))) else ""
        found.append(piece)
    # "The woman, dressed in white, is walking": the bare subject is part of the other two.
    bare = {piece for piece in found if any(other.startswith(f"{piece} ") for other in found)}
    # "Capturing the dog" only points back to a dog; the sentence as a whole is checked too.
    bare |= {piece for piece in found[1:] if re.fullmatch(r"(?:the|his|her|its|their) \w+", piece)}
    return [piece for piece in dict.fromkeys(found) if piece not in bare] or pieces


def is_clause(text: str) -> bool:
    return bool(re.search(rf"\s{_VERB}", text))


def _runs_on(piece: str, joint: str, rest: str) -> bool:
    """A comma between adjectives ("a plain, pale wall") or before a lone word ("red, blue") ends nothing."""
    if joint.startswith(", ") and re.match(r"[\w-]+(?:$|,| and | or )", rest) and not _PREDICATE.match(rest):
        return True
    adjective = re.search(rf"(?i)\b(?:{_ARTICLE}|with|of|is|are|by) (?:[\w-]+, )*[\w-]+$", piece)
    new = re.match(rf"{_ARTICLE}|{_VERB}|(?:with|in|on|it|there|he|she|they)\b", rest) or _PREDICATE.match(
        rest
    )
    hedged = rest.startswith(("possibly ", "likely ", "perhaps "))
    return joint == ", " and bool(adjective) and not (new or hedged or _LINK.match(rest))


def plainer(sentence: str) -> str:
    """The sentence without its adjectives of mood and its hedged asides."""
    text = _ASIDE.sub(lambda aside: "" if aside["verb"] else ",", sentence)
    text = re.sub(rf", {_MOODS},?(?= and )", "", text)
    return _MOOD.sub(
        lambda mood: f"{mood['an'] + 'n' * (mood['next'] in 'aeiou')} " if mood["an"] else "", text
    )


def shorter(sentence: str) -> str | None:
    """The sentence without its last clause, if a whole sentence is left."""
    if not (tail := _TAIL.search(sentence)):
        return None
    head = sentence[: tail.start()]
    has_verb = is_clause(head) or not is_clause(tail[0])
    return f"{head}." if has_verb and len(words(head)) >= 4 and not _OPENER.match(head) else None
