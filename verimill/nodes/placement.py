"""Work says where on a cluster it should run. In one process this changes nothing."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from verimill.settings import Settings


class Place(Enum):
    ANY_WORKER = auto()
    """The default, for work that waits on models: it starts at once."""
    FREE_WORKER = auto()
    """For work that only computes: it waits for a core, so that no worker idles while another has a queue."""
    DRIVER = auto()


def runs_on[W](place: Place | Callable[[Settings], Place]) -> Callable[[W], W]:
    def mark(work: W) -> W:
        vars(work)["place"] = place
        return work

    return mark


def place_of(work: Any, settings: Settings) -> Place:
    place = getattr(work, "place", Place.ANY_WORKER)
    return place if isinstance(place, Place) else place(settings)
