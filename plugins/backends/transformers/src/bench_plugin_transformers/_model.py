"""Forward passes that compute each shared prefix once."""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import Any, cast

import torch
from transformers import DynamicCache

Tokens = list[int]

# In these, a token sees others only through the attention mask and its position id, so sequences
# can be packed as a tree. That is untrue of recurrent layers and ALiBi, and would go wrong without
# a sign, so a type is listed only once the tests show that it equals plain passes.
SHARING_TYPES = frozenset(
    {
        *("cohere", "gemma", "gemma2", "gemma3_text", "gpt2", "gpt_neox", "granite", "llama"),
        *("mistral", "mixtral", "olmo", "olmo2", "olmo3", "phi", "phi3", "qwen2", "qwen3"),
        *("qwen3_moe", "smollm3", "stablelm", "starcoder2"),
    }
)
# A tree's mask grows with the square of its length.
_LONGEST_TREE = 8192
_WINDOW_NAMES = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length")


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    differing = (i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


class Model:
    """A network, with the keys and values of the last sequence that it read."""

    def __init__(self, network: Any, commit: str | None) -> None:
        self.network, self.device = network, network.device
        self.abandoned = threading.Event()
        self.settings = {
            "device": self.device.type,
            "dtype": str(network.dtype).removeprefix("torch."),
        }
        if commit:
            self.settings["revision"] = commit
        config = network.config.get_text_config()
        windows = (getattr(config, name, None) for name in _WINDOW_NAMES)
        self.window: int = next((size for size in windows if size and size > 0), sys.maxsize)
        self.reach = _reach(network.config)
        """The longest sequence whose passes may be shared."""
        self._layer_types = getattr(config, "layer_types", None)
        slides = not self._layer_types or "sliding_attention" in self._layer_types
        self.sliding_window: int | None = (
            getattr(config, "sliding_window", None) if slides else None
        )
        accepted = inspect.signature(network.forward).parameters
        self.cache_name = "cache" if "cache" in accepted else "past_key_values"
        self._picks_logits = "logits_to_keep" in accepted
        self.forget()
        for module in network.modules():
            if any(weights.dim() > 1 for weights in module.parameters(recurse=False)):
                module.register_forward_pre_hook(self._give_up_if_abandoned)

    def _give_up_if_abandoned(self, *_: object) -> None:
        if self.abandoned.is_set():
            raise CancelledError

    def forget(self) -> None:
        self.held: Tokens = []
        self._states: list[tuple[torch.Tensor, torch.Tensor]] = []

    def unload(self) -> None:
        self.forget()
        del self.network

    def tensor(self, values: Sequence[Any]) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)

    def cache_of(self, prefix: Tokens, rows: int) -> Any:
        """Return a cache in which each of so many rows has read `prefix`."""
        if shared_length(self.held, prefix) < len(prefix):
            self.tree_logits([prefix], [len(prefix) - 1])
        return self._cache(len(prefix), rows)

    def _cache(self, length: int, rows: int = 1) -> Any:
        cache = DynamicCache()
        for layer, states in enumerate(self._states if length else ()):
            keys, values = (state[:, :, :length].expand(rows, -1, -1, -1) for state in states)
            cache.update(keys, values, layer)
        return cache

    def tree_logits(
        self, sequences: Sequence[Tokens], starts: Sequence[int]
    ) -> tuple[torch.Tensor, list[list[int]]]:
        """Read sorted sequences in one pass, each distinct prefix once, and hold on to the last.

        Return logits, and for each sequence the rows that are its positions from its start on.
        """
        reused = shared_length(self.held, sequences[0])
        for sequence, start in zip(sequences, starts, strict=True):
            if start < reused and shared_length(self.held, sequence) > start:
                reused = start
        # A node is a token's place in the cache followed by the new input.
        tokens: Tokens = []
        positions = list(range(reused))
        paths, previous, path = [], self.held[:reused], list(range(reused))
        for sequence in sequences:
            common = shared_length(previous, sequence)
            fresh = range(len(positions), len(positions) + len(sequence) - common)
            previous, path = sequence, [*path[:common], *fresh]
            tokens += sequence[common:]
            positions += range(common, len(sequence))
            paths.append((path, common))
        wanted = [path[start:] for (path, _), start in zip(paths, starts, strict=True)]
        rows = {node: row for row, node in enumerate(sorted(set().union(*wanted)))}

        sees = torch.zeros(len(tokens), len(positions), dtype=torch.bool)
        for nodes, common in paths:
            if common < len(nodes):
                sees[nodes[common] - reused : nodes[-1] - reused + 1, nodes] = True
        cache = self._cache(reused)
        logits = self.logits(
            [node - reused for node in rows],
            input_ids=self.tensor([tokens]),
            position_ids=self.tensor([positions[reused:]]),
            attention_mask=self._masks(sees.tril_(reused).to(self.device), self.tensor(positions)),
            use_cache=True,
            **{self.cache_name: cache},
        )
        self._states = [
            (layer.keys[:, :, path], layer.values[:, :, path]) for layer in cache.layers
        ]
        self.held = previous
        return logits[0], [[rows[node] for node in nodes] for nodes in wanted]

    def logits(self, columns: Sequence[int], **inputs: Any) -> torch.Tensor:
        """Run the network, and return the logits of only these columns of the input."""
        picked = self.tensor(columns)
        if self._picks_logits:
            return cast("torch.Tensor", self.network(**inputs, logits_to_keep=picked).logits)
        return cast("torch.Tensor", self.network(**inputs).logits[:, picked])

    def _masks(self, sees: torch.Tensor, positions: torch.Tensor) -> Any:
        def additive(allowed: torch.Tensor) -> torch.Tensor:
            mask = torch.zeros(allowed.shape, dtype=self.network.dtype, device=self.device)
            return mask.masked_fill_(~allowed, torch.finfo(mask.dtype).min)[None, None]

        if not self.sliding_window:
            return additive(sees)
        near = positions[-len(sees) :, None] - positions[None, :] < self.sliding_window
        if not self._layer_types:
            return additive(sees & near)
        return {"full_attention": additive(sees), "sliding_attention": additive(sees & near)}


def _reach(config: Any) -> int:
    plain_attention = config._attn_implementation in ("sdpa", "eager")
    if config.model_type not in SHARING_TYPES or not plain_attention:
        return 0
    # Past this length every position is encoded differently, the prefix's too.
    return min(_LONGEST_TREE, rescaled_after(config))


def rescaled_after(config: Any) -> int:
    rope = getattr(config, "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        return int(rope["original_max_position_embeddings"])
    return sys.maxsize
