"""Continuous batching: every step is one forward pass over all the requests under way."""

from collections import OrderedDict

import torch

from verimill.errors import Rejection
from verimill.models.backend import Reply, Request
from verimill.models.embedded.decoding import Weighing, Writing
from verimill.models.embedded.network import Network
from verimill.models.embedded.tree import Tree

Images = tuple[str, ...]

STEP_TOKENS = 1024  # No further request is taken into a step that already has this many new tokens.
TREE_TOKENS = 160  # Attention costs the square of a tree's size, so a fuller one gets a sibling.
MAX_ACTIVE = 64
PREFIX_BYTES = 512 * 2**20


class Engine[Ticket]:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._active: dict[Ticket, Writing | Weighing] = {}
        self._new: dict[Images, Tree] = {}
        self._prefixes: OrderedDict[Images, tuple[list[int], torch.Tensor]] = OrderedDict()

    @property
    def busy(self) -> bool:
        return bool(self._active)

    @property
    def has_room(self) -> bool:
        waiting = sum(tree.waiting for tree in self._trees())
        return len(self._active) < MAX_ACTIVE and waiting < STEP_TOKENS

    @torch.inference_mode()
    def add(self, request: Request, ticket: Ticket) -> None:
        """Requests on the same images that are added before the same step share a tree."""
        images = tuple(picture.digest for picture in request.images)
        tree = self._new.get(images)
        if tree is None or len(tree.tokens) - tree.trunk > TREE_TOKENS:
            tree = self._plant(images, request)
        suffix = self.network.suffix(len(images), request.prompt)
        if (length := tree.trunk + len(suffix)) >= self.network.context:
            limit = self.network.context
            raise Rejection("prompt_too_long", f"The prompt has {length} tokens; the model takes {limit}.")
        self._new[images] = tree
        work = Weighing if request.options else Writing
        self._active[ticket] = work(self.network, request, tree, tree.extend(tree.trunk - 1, suffix))

    def _trees(self) -> list[Tree]:
        return list(dict.fromkeys(work.tree for work in self._active.values()))

    def _plant(self, images: Images, request: Request) -> Tree:
        if images in self._prefixes:
            self._prefixes.move_to_end(images)
            return Tree(*self._prefixes[images], features=None)
        if sibling := self._new.get(images):
            return Tree(sibling.tokens[: sibling.trunk], None, sibling.features)
        tokens, features = self.network.prefix(request.images)
        return Tree(tokens, None, features)

    @torch.inference_mode()
    def step(self) -> list[tuple[Ticket, Reply]]:
        """Advance all requests, and return those that finished."""
        if not self._active:
            self._new.clear()
            return []
        if waiting := [tree for tree in self._trees() if tree.waiting]:
            self.network.forward(waiting)
        self._remember_prefixes()
        states = [work.tree.hidden[node] for work in self._active.values() for node in work.nodes]
        sizes = [len(work.nodes) for work in self._active.values()]
        parts = self.network.log_probabilities(states).split(sizes)
        replies = [
            (t, work.advance(part)) for (t, work), part in zip(self._active.items(), parts, strict=True)
        ]
        finished = [(ticket, reply) for ticket, reply in replies if reply]
        for ticket, _ in finished:
            del self._active[ticket]
        return finished

    def _remember_prefixes(self) -> None:
        for images, tree in self._new.items():
            if images not in self._prefixes and tree.cache is not None:
                self._prefixes[images] = (
                    tree.tokens[: tree.trunk],
                    tree.cache[:, :, :, : tree.trunk].clone(),
                )
        self._new.clear()
        while sum(cache.nbytes for _, cache in self._prefixes.values()) > PREFIX_BYTES:
            self._prefixes.popitem(last=False)

    def abandon(self) -> list[Ticket]:
        """Drop all work, after a step that failed."""
        tickets = list(self._active)
        self._active.clear()
        self._new.clear()
        return tickets
