"""What the camera does, measured in pixels. Models see still frames, and guess that they pan and zoom."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from verimill.nodes.caption.vocabulary import NEGATION, terms

if TYPE_CHECKING:
    from verimill.tools.video.sampling import Frame

SIDE = 400
FIXED = 0.006  # A point that shifts by less than this share of the frame has stayed in place.
MOVED = 0.03
MATCHES = 12
SPREAD = 0.3  # The share of the frame that points must span to be the scene, and not one thing in it.

# The camera as the subject: not "faces the camera and turns".
_SUBJECT = (
    r"(?:^|^the |\b(?:as|and|while|but|then|with) the |\ba )(?:camera|shot|view|angle|perspective)(?:'s)? "
)
_AIDS = r"(?:(?:is|remains|stays|does|not|never|then|also|to|appears|seems|angle|position|held|\w+ly) )*"
_STAYS = "static|stationary|fixed|steady|motionless|still"
_STILL = re.compile(
    rf"(?i){_SUBJECT}{_AIDS}(?:{_STAYS}|unchanged|in (?:one |the same )?(?:place|position))\b"
    rf"|\b(?:{_STAYS}),? (?:[\w-]+ )?(?:camera|shot|view|angle|perspective)\b"
)
_MOVING = re.compile(
    rf"(?i){_SUBJECT}{_AIDS}(?:mov|pans?\b|pann|tilts|tilting|follow|track|shift|rotat|circl|sweep|pull|push|shak|turn)"
    r"|\bzoom(?:s|ing)? (?:in|out)\b|\bcamera (?:movement|motion)|\b(?:panning|zooming)\b(?! (?:past|by|for))"
    r"|\b(?:tracking|dolly|moving|handheld) (?:shot|camera)"
)
_CUT = re.compile(
    r"(?i)\b(?:scene|video|camera|shot|view|it) (?:then )?(?:transitions|cuts|switches|shifts|changes) to\b"
)
_WAYS = {
    "left": r"to the left|leftwards?|pan\w* left",
    "right": r"to the right|rightwards?|pan\w* right",
    "up": r"upwards?|(?:tilt|pan|mov)\w* up",
    "down": r"downwards?|(?:tilt|pan|mov)\w* down",
    "in": r"zoom\w* in|closer",
    "out": r"zoom\w* out|pull\w* (?:back|away)",
}
_OWN_TERMS = terms(
    "camera shot static stationary fixed steady motionless stays held move movement motion pan panning zoom tilt "
    "left right upward down downward slowly quickly gradually completely position angle single"
)
_SAID = {
    "left": "pans to the left",
    "right": "pans to the right",
    "up": "tilts up",
    "down": "tilts down",
    "in": "zooms in",
    "out": "zooms out",
}


def movements(frames: Sequence[Frame]) -> list[str]:
    """From each frame to the next in its shot: `still`, a key of `_WAYS`, or `unknown`. Blocks."""
    seen = [(frame.shot, _features(frame)) for frame in sorted(frames, key=lambda frame: frame.time)]
    return [_movement(one, other) for (shot, one), (same, other) in pairwise(seen) if shot == same]


def _features(frame: Frame) -> tuple[np.ndarray, np.ndarray, Any]:
    import cv2

    image = frame.picture.image.convert("L")
    image.thumbnail((SIDE, SIDE))
    grey = np.asarray(image)
    points, descriptors = cv2.ORB.create(800, edgeThreshold=16, fastThreshold=8).detectAndCompute(grey, None)
    return grey, np.array([point.pt for point in points], np.float32), descriptors


def _movement(one: tuple[np.ndarray, np.ndarray, Any], other: tuple[np.ndarray, np.ndarray, Any]) -> str:
    import cv2

    grey, size = one[0], np.array(one[0].shape[::-1])
    if min(len(one[1]), len(other[1])) >= MATCHES:
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(one[2], other[2])
        before, after = one[1][[m.queryIdx for m in matches]], other[1][[m.trainIdx for m in matches]]
        if _is_scene(before[np.linalg.norm(after - before, axis=1) < FIXED * size.max()], size):
            return "still"
        if len(matches) >= MATCHES:
            fit, agree = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=4)
            if fit is not None and _is_scene(before[agree[:, 0] > 0], size):
                across, down = (fit @ [*size / 2, 1] - size / 2) / size
                zoom = np.log(np.hypot(*fit[0, :2]))
                ways = {"left": across, "right": -across, "up": down, "down": -down, "in": zoom, "out": -zoom}
                way = max(ways, key=ways.__getitem__)
                if ways[way] > MOVED:
                    return way
    change = grey.astype(int) - other[0]
    unchanged = np.mean(abs(change - np.median(change)) < 12)  # The exposure may have changed.
    return "still" if unchanged > 0.75 else "unknown"


def _is_scene(points: np.ndarray, size: np.ndarray) -> bool:
    return (
        len(points) >= MATCHES
        and np.prod(np.ptp(np.percentile(points, [5, 95], axis=0), axis=0) / size) > SPREAD
    )


def _is_still(moves: Sequence[str]) -> bool:
    """Something large that moves before a fixed camera leaves a few steps unknown."""
    return set(moves) <= {"still", "unknown"} and moves.count("still") > 2 * moves.count("unknown")


def in_words(moves: Sequence[str]) -> str:
    """A sentence, or nothing where the pixels do not tell."""
    if _is_still(moves):
        return "The camera does not move."
    ways = [_SAID[way] for way in _SAID if moves.count(way) >= max(2, len(moves) / 4)]
    return f"The camera {' and '.join(ways)}." if ways else ""


def is_about(claim: str) -> bool:
    """Whether it says that the camera moves, stays or cuts."""
    return any(pattern.search(claim) for pattern in (_STILL, _MOVING, _CUT))


def is_all_about(claim: str) -> bool:
    """Whether such a claim says nothing else, so that the pixels settle it."""
    return terms(claim) <= _OWN_TERMS


def agrees(claim: str, moves: Sequence[str], cuts: int) -> bool | None:
    """Whether the pixels bear out such a claim. None where they do not tell."""
    still, moved = _is_still(moves), set(moves) - {"still", "unknown"}
    moving = _MOVING.search(claim)
    if not moving and _CUT.search(claim):
        return True if cuts else False if still else None
    denied = bool(NEGATION.search(claim[: moving.end()] if moving else claim))
    if bool(moving) == denied:
        one_way = moving and "mov" not in moving[0]  # A camera that "does not zoom" may well pan.
        return True if still else False if moved and "still" not in moves and not one_way else None
    if still:
        return False
    said = {way for way, pattern in _WAYS.items() if re.search(rf"(?i)\b(?:{pattern})\b", claim)}
    kinds = [
        ways for word, ways in (("zoom", {"in", "out"}), ("pan", {"left", "right"})) if word in claim.lower()
    ]
    return True if moved and said <= moved and all(moved & ways for ways in kinds) else None
