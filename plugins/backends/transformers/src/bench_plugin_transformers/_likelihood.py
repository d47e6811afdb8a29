"""The log-probabilities of continuations."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch

from bench.plugin import Request, Response, SampleError
from bench_plugin_transformers._model import Model, Tokens, shared_length

# New tokens in one pass. A CPU gains nothing from more, and each attends over the whole pass.
_CPU_TOKENS = 384
_GPU_TOKENS = 2048


class _Pair(NamedTuple):
    read: Tokens
    """The context and the continuation, less the last token, which predicts nothing."""
    target: Tokens

    @property
    def start(self) -> int:
        """The position that predicts the first token of the continuation."""
        return len(self.read) - len(self.target)


class Weigher:
    def __init__(self, model: Model, tokenizer: Any) -> None:
        self._model, self._tokenizer = model, tokenizer
        self._budget = _CPU_TOKENS if model.device.type == "cpu" else _GPU_TOKENS
        begin = tokenizer.bos_token_id
        self._begin: int | None = tokenizer.eos_token_id if begin is None else begin

    def weigh(self, requests: Sequence[Request]) -> list[Response | SampleError]:
        encoded: list[list[_Pair] | SampleError] = []
        for request in requests:
            try:
                encoded.append(self._pairs(request))
            except SampleError as error:
                encoded.append(error)
        pairs = sorted(pair for item in encoded if isinstance(item, list) for pair in item)
        reach = self._model.reach
        totals = dict(self._as_trees([pair for pair in pairs if len(pair.read) <= reach]))
        totals.update(self._as_rows([pair for pair in pairs if len(pair.read) > reach]))
        return [self._reply(item, totals) if isinstance(item, list) else item for item in encoded]

    def _reply(self, pairs: list[_Pair], totals: dict[int, float]) -> Response | SampleError:
        logprobs = tuple(totals[id(pair)] for pair in pairs)
        if any(map(math.isnan, logprobs)):
            return SampleError("The model's output is not a number. Try dtype=float32.")
        return Response(
            logprobs=logprobs,
            input_tokens=max(len(pair.read) + 1 for pair in pairs),
            output_tokens=0,
            sent=self._model.settings,
        )

    def _pairs(self, request: Request) -> list[_Pair]:
        """Split as published figures do: the continuation is the whole text's tokens beyond as
        many as the context has alone, and the context's closing space belongs to it."""
        texts = [(context.rstrip(), context + rest) for context, rest in request.continuations]
        tokens = {text: self._encode(text) for text in {text for both in texts for text in both}}
        pairs = []
        for context, whole in texts:
            before, together = tokens[context], tokens[whole]
            if not context and self._begin is not None:
                before = [self._begin]
                together = self._tokenizer.encode(whole, add_special_tokens=False, verbose=False)
                together = together if together[:1] == before else before + together
            if len(together) <= len(before):
                # It merged into the context's last token, and must not come out as certain.
                before = together[:-1]
            if not before:
                raise SampleError(f"There is too little text to weigh in {whole!r}.")
            target = together[len(before) :]
            pairs.append(_Pair(before + target[:-1], target))
        if (length := max(len(pair.read) for pair in pairs)) > self._model.window:
            raise SampleError(
                f"The prompt is too long for the model's context: {length:,} tokens, of "
                f"{self._model.window:,}. Shorten it with --shots or --max-input-tokens."
            )
        return pairs

    def _encode(self, text: str) -> Tokens:
        begin = self._tokenizer.bos_token
        has_begin = bool(begin) and text.startswith(begin)
        tokens: Tokens = self._tokenizer.encode(
            text, add_special_tokens=not has_begin, verbose=False
        )
        return tokens

    def _as_trees(self, pairs: list[_Pair]) -> Iterator[tuple[int, float]]:
        for chunk in self._chunks(pairs):
            logits, rows = self._model.tree_logits(
                [p.read for p in chunk], [p.start for p in chunk]
            )
            logprobs = logits.float().log_softmax(-1)
            for pair, picked in zip(chunk, rows, strict=True):
                yield id(pair), logprobs[picked, pair.target].sum().item()

    def _chunks(self, pairs: list[_Pair]) -> Iterator[list[_Pair]]:
        chunk: list[_Pair] = []
        size, previous = 0, self._model.held
        for pair in pairs:
            common = shared_length(previous, pair.read)
            fresh, previous = len(pair.read) - common, pair.read
            if chunk and fresh and size + fresh > self._budget:
                yield chunk
                chunk, size = [], 0
            chunk.append(pair)
            size += fresh
        if chunk:
            yield chunk

    def _as_rows(self, pairs: list[_Pair]) -> Iterator[tuple[int, float]]:
        """Weigh on any model. Pairs that read the same tokens still share a row."""
        readers: dict[tuple[int, ...], list[_Pair]] = {}
        for pair in pairs:
            readers.setdefault(tuple(pair.read), []).append(pair)
        waiting = sorted(readers, key=len, reverse=True)
        while waiting:
            width = len(waiting[0])
            count = max(1, self._budget // width)
            batch, waiting = waiting[:count], waiting[count:]
            first = min(pair.start for read in batch for pair in readers[read])
            # Padding on the right needs no mask: nothing before it can see it.
            padded = self._model.tensor([read + read[-1:] * (width - len(read)) for read in batch])
            logits = self._model.logits(range(first, width), input_ids=padded, use_cache=False)
            for read, row in zip(batch, logits, strict=True):
                for pair in readers[read]:
                    logprobs = row[pair.start - first : len(read) - first].float().log_softmax(-1)
                    yield id(pair), logprobs[torch.arange(len(logprobs)), pair.target].sum().item()
