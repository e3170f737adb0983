"""Arithmetic on boxes. Where a function takes an axis, 0 is x and 1 is y."""

from collections.abc import Callable, Iterable

from verimill.tools.pictures import Box


def size(box: Box, axis: int) -> int:
    return box[axis + 2] - box[axis]


def middle(box: Box, axis: int) -> float:
    return (box[axis] + box[axis + 2]) / 2


def gap(first: Box, second: Box, axis: int) -> int:
    """The space between two boxes along an axis; negative where they overlap."""
    return max(first[axis], second[axis]) - min(first[axis + 2], second[axis + 2])


def overlap(first: Box, second: Box) -> bool:
    return gap(first, second, 0) < 0 and gap(first, second, 1) < 0


def holds(outer: Box, inner: Box) -> bool:
    """Whether the centre of `inner` lies in `outer`."""
    return all(outer[axis] <= middle(inner, axis) <= outer[axis + 2] for axis in (0, 1))


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def grow(box: Box, x: float, y: float) -> Box:
    return round(box[0] - x), round(box[1] - y), round(box[2] + x), round(box[3] + y)


def shift(box: Box, x: int, y: int) -> Box:
    return box[0] + x, box[1] + y, box[2] + x, box[3] + y


def scaled(box: Box, factor: float) -> Box:
    left, top, right, bottom = (round(side * factor) for side in box)
    return left, top, right, bottom


def chains[T](items: Iterable[T], box: Callable[[T], Box], axis: int, max_gap: float) -> list[list[T]]:
    """Items in order along an axis, grouped wherever the space between them is at most `max_gap`."""
    groups: list[list[T]] = []
    end = 0
    for item in sorted(items, key=lambda item: box(item)[axis]):
        if not groups or box(item)[axis] - end > max_gap:
            groups.append([])
            end = box(item)[axis + 2]
        groups[-1].append(item)
        end = max(end, box(item)[axis + 2])
    return groups
