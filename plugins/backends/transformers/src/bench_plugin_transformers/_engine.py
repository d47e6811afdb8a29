"""A loaded model: routing requests to it, in batches that fit in memory."""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import torch

from bench.plugin import Request, Response, SampleError
from bench_plugin_transformers._generation import Generator
from bench_plugin_transformers._likelihood import Weigher
from bench_plugin_transformers._loading import (
    commit_of,
    is_out_of_memory,
    load_model,
    load_tokenizer,
)
from bench_plugin_transformers._model import Model
from bench_plugin_transformers._prompts import Prompter

if TYPE_CHECKING:
    from bench_plugin_transformers._backend import HuggingFace

Replies = list[Response | SampleError]


class Engine:
    """All of it runs in one thread."""

    def __init__(self, options: HuggingFace) -> None:
        tokenizer = load_tokenizer(options)
        self._model = Model(load_model(options), commit_of(options))
        prompter = Prompter(tokenizer, use_template=options.chat_template)
        self._generate = Generator(self._model, tokenizer, prompter).generate
        self._weigh = Weigher(self._model, tokenizer).weigh
        self._batch_size = options.batch_size

    def answer(self, requests: Sequence[Request], abandoned: threading.Event) -> Replies:
        """Answer in order. Once `abandoned` is set, give up before the model's next layer."""
        self._model.abandoned = abandoned
        groups: dict[str, list[int]] = {}
        for index, request in enumerate(requests):
            settings = "" if request.continuations else repr((request.params, request.extra_body))
            groups.setdefault(settings, []).append(index)
        replies: dict[int, Response | SampleError] = {}
        with torch.inference_mode():
            for settings, indices in groups.items():
                work = self._generate if settings else self._weigh
                answers = self._within_memory(work, [requests[index] for index in indices])
                replies.update(zip(indices, answers, strict=True))
        return [replies[index] for index in range(len(requests))]

    def close(self) -> None:
        self._model.unload()
        _release_memory()

    def _within_memory(
        self, work: Callable[[Sequence[Request]], Replies], requests: Sequence[Request]
    ) -> Replies:
        replies: Replies = []
        size_before = self._batch_size
        while batch := requests[len(replies) : len(replies) + self._batch_size]:
            try:
                replies += work(batch)
                continue
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            # Outside the handler, whose traceback would keep the tensors alive.
            self._model.forget()
            _release_memory()
            if len(batch) > 1:
                self._batch_size = len(batch) // 2
            else:
                remedy = "Lower --max-input-tokens or --max-tokens, or use dtype=bfloat16."
                replies.append(SampleError(f"The model ran out of memory on this prompt. {remedy}"))
                # The prompt was at fault, not the batch.
                self._batch_size = size_before
        return replies


def _release_memory() -> None:
    if torch.cuda.is_initialized():  # type: ignore[no-untyped-call]
        gc.collect()
        torch.cuda.empty_cache()
