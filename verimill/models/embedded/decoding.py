"""The two kinds of work on a tree: writing a reply token by token, and weighing given options."""

import math

import torch
from llguidance import LLMatcher

from verimill.errors import UsageError
from verimill.models.backend import Reply, Request
from verimill.models.embedded.network import Network
from verimill.models.embedded.tree import Tree


class Writing:
    def __init__(self, network: Network, request: Request, tree: Tree, node: int) -> None:
        self.network, self.request, self.tree = network, request, tree
        self.nodes = [node]
        """The nodes whose next-token distribution `advance` needs."""
        self.prompt_tokens = tree.positions[node] + 1
        self.limit = min(request.max_tokens, network.context - self.prompt_tokens)
        self.tokens: list[int] = []
        self.log_probability = 0.0
        self.random = torch.Generator().manual_seed(request.seed)
        self.matcher = None
        if request.schema is not None:
            # Free white space would let a small model trail off until the token limit.
            layout = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
            grammar = LLMatcher.grammar_from_json_schema(request.schema, overrides=layout)  # type: ignore[arg-type]
            self.matcher = LLMatcher(network.grammar_tokenizer, grammar, log_level=0)
            if self.matcher.is_error():
                raise UsageError(f"This schema cannot be enforced: {self.matcher.get_error()}")

    def advance(self, distributions: torch.Tensor) -> Reply | None:
        token = self._sample(distributions[0])
        self.log_probability += float(distributions[0, token])
        if token == self.network.stop:
            return self._reply(truncated=False)
        added = [token]
        if self.matcher:
            self.matcher.consume_token(token)
            forced = self.matcher.compute_ff_tokens()  # Keys and punctuation need no step of their own.
            self.matcher.consume_tokens(forced)
            added += forced
        self.tokens += added
        if self.matcher and self.matcher.is_stopped():
            return self._reply(truncated=False)
        if len(self.tokens) >= self.limit:
            return self._reply(truncated=True)
        self.nodes = [self.tree.extend(self.nodes[0], added)]
        return None

    def _sample(self, scores: torch.Tensor) -> int:
        if self.matcher:
            allowed = torch.frombuffer(bytearray(self.matcher.compute_logit_bias()), dtype=torch.uint8)
            scores = scores.masked_fill(allowed[: len(scores)] == 0, -torch.inf)
        if self.request.temperature == 0:
            return int(scores.argmax())
        weights = (scores / self.request.temperature).softmax(-1)
        return int(torch.multinomial(weights, 1, generator=self.random))

    def _reply(self, *, truncated: bool) -> Reply:
        return Reply(
            self.network.tokenizer.decode(self.tokens, skip_special_tokens=True).strip(),
            truncated,
            self.prompt_tokens,
            len(self.tokens),
            probability=math.exp(self.log_probability) if self.request.scored else None,
        )


class Weighing:
    """Each option is a branch below the prompt, so one pass gives the probability of them all."""

    def __init__(self, network: Network, request: Request, tree: Tree, node: int) -> None:
        self.request, self.tree = request, tree
        self.prompt_tokens = tree.positions[node] + 1
        # The model's replies start with a space.
        spellings = [network.encode(" " + option) for option in request.options]
        self.paths = [
            [(tree.extend(node, tokens[:i]), token) for i, token in enumerate(tokens)] for tokens in spellings
        ]
        self.nodes = sorted({node for path in self.paths for node, _ in path})

    def advance(self, distributions: torch.Tensor) -> Reply | None:
        after = dict(zip(self.nodes, distributions, strict=True))
        weights = tuple(math.exp(sum(float(after[n][token]) for n, token in path)) for path in self.paths)
        best = self.request.options[weights.index(max(weights))]
        return Reply(best, False, self.prompt_tokens, 1, probabilities=weights)
