"""What each reason for rejecting a row means."""

from verimill.nodes.caption import reasons as caption
from verimill.nodes.curate import reasons as curate
from verimill.tools.video import reasons as video

INPUT_FAULTS = video.REASONS | {
    "bad_line": "the line is not a JSON object",
    "bad_record": "a field is missing, too long or of the wrong type",
    "image_missing": "there is no such image file",
    "image_corrupt": "the file is not a whole image",
    "image_too_large": "the image is over the size limit",
    "image_aspect": "the image is far longer than it is wide",
}
LINK_FAULTS = {
    "unlicensed": "the image is on the web and has no known licence",
    "opted_out": "its server asks that the image is not indexed or used for AI",
    "unsafe_url": "the link is not http(s), holds credentials or leads to a private address",
    "dead_link": "the link does not lead to an image",
    "unreachable": "its host has failed pass after pass, while other links work",
    "bad_certificate": "the server's TLS certificate is not valid",
    "download_timeout": "the download did not end in time",
}
_GENERAL = {
    "contaminated": "it is a near-duplicate of an excluded benchmark item",
    "prompt_too_long": "the request does not fit the model's context",
    "request_refused": "the server refused this request",
    "truncated": "a reply was cut off twice",
    "bad_reply": "a reply could not be read, twice",
    "no_consensus": "the solvers disagreed",
    "ungradable": "the answer is not one definite short answer",
    "low_confidence": "the small model was unsure",
    "no_visual_support": "nothing in the image was shown to support the answer",
    "visual_conflict": "OCR, pixels or a channel of yours contradict the answer",
    "refuted": "the refuter did not approve the answer",
    "assertion_failed": "an assertion does not hold for the answer",
    "no_assertion": "no assertion tested the answer",
    "no_facts": "no table or chart could be read and confirmed",
    "no_candidates": "no operator gave a harder question",
    "not_grounded": "the question asks about something that is not in the image",
    "inconsistent": "the question contradicts the image, or has no single answer",
    "wrong_language": "the question is not in its seed's language",
    "answerable_blind": "a model answered it without the image",
    "not_harder": "the question is no harder than its seed",
    "duplicate": "the same question was already asked, or as good a copy of the image is accepted",
    "cannot_draw": "the Generator has no text or font for this topic",
    "trained_on": "a model under evaluation was trained on it",
    "marked_wrong": "a person marked it wrong",
    "contradicted": "the input gave another answer, and nobody has marked this one right",
    "below_precision": "the audit's stricter gate holds it back",
}
REASONS = caption.REASONS | curate.REASONS | LINK_FAULTS | INPUT_FAULTS | _GENERAL


def explain(reason: str) -> str:
    return REASONS.get(reason, "")
