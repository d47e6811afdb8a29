"""Generating replies in batches, from which rows leave as they finish."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import attrs
import torch
from transformers import GenerationConfig, StoppingCriteriaList

from bench.plugin import BenchError, Request, Response, SampleError
from bench_plugin_transformers._model import Model, Tokens, rescaled_after, shared_length
from bench_plugin_transformers._prompts import Prompt, Prompter
from bench_plugin_transformers._replies import Reader

DEFAULT_MAX_TOKENS = 512
# A shorter prefix saves less than its own pass costs.
_SHORTEST_PREFIX = 8
# Prompt tokens in a batch. Out of main memory, a process is often killed and not told.
_HOST_TOKENS = 8192


@attrs.define(eq=False)
class _Row:
    request: Request
    prompt: Prompt
    limit: int
    tokens: Tokens = attrs.Factory(list)
    ending: Tokens = attrs.Factory(list)
    stopped: bool = False

    @property
    def finished(self) -> bool:
        return self.stopped or len(self.tokens) >= self.limit


class Generator:
    def __init__(self, model: Model, tokenizer: Any, prompter: Prompter) -> None:
        ends = model.network.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id}
        self._model, self._prompter = model, prompter
        self._reader = Reader(tokenizer, self._ends)
        # A checkpoint's own sampling settings would otherwise fill in whatever is not set here.
        model.network.generation_config = GenerationConfig()  # type: ignore[no-untyped-call]
        self._rescaled_after = rescaled_after(model.network.config)

    def generate(self, requests: Sequence[Request]) -> list[Response | SampleError]:
        """Answer requests that all have the same parameters."""
        sampling = _sampling(requests[0])
        limit = requests[0].params.max_tokens or DEFAULT_MAX_TOKENS
        rows = [self._row(request, limit) for request in requests]
        batches: dict[int, list[_Row]] = {}
        for row in rows:
            if isinstance(row, _Row):
                # Beside a longer row, one near a limit of the model's would be taken past it.
                length = len(row.prompt.tokens)
                roomy = length + limit <= self._model.window
                long = length > self._rescaled_after
                fits = roomy and (long or length + limit <= self._rescaled_after)
                batches.setdefault(-long if fits else length, []).append(row)
        for batch in batches.values():
            for part in self._affordable(batch):
                self._complete(part, sampling)
        sent = {**self._model.settings, "temperature": 0, "max_tokens": limit, **sampling}
        sent.update(requests[0].extra_body)
        return [self._reply(row, sent) if isinstance(row, _Row) else row for row in rows]

    def _affordable(self, rows: list[_Row]) -> Iterator[list[_Row]]:
        rows = sorted(rows, key=lambda row: len(row.prompt.tokens), reverse=True)
        on_cuda = self._model.device.type == "cuda"
        while rows:
            count = len(rows) if on_cuda else max(1, _HOST_TOKENS // len(rows[0].prompt.tokens))
            yield rows[:count]
            rows = rows[count:]

    def _row(self, request: Request, limit: int) -> _Row | SampleError:
        try:
            prompt = self._prompter.prompt(request)
        except SampleError as error:
            return error
        room = self._model.window - len(prompt.tokens)
        if room < 1:
            return SampleError(
                f"The prompt is too long for the model's context: {len(prompt.tokens):,} tokens, "
                f"of {self._model.window:,}. Shorten it with --max-input-tokens."
            )
        return _Row(request, prompt, min(limit, room))

    def _reply(self, row: _Row, sent: dict[str, Any]) -> Response:
        return attrs.evolve(
            self._reader.reply(row.prompt, row.tokens + row.ending, row.request.tools),
            truncated=not row.stopped,
            input_tokens=len(row.prompt.tokens),
            output_tokens=len(row.tokens) + len(row.ending),
            sent=sent,
            warnings=row.prompt.warnings,
        )

    def _complete(self, rows: list[_Row], sampling: dict[str, Any]) -> None:
        model = self._model
        tokens, mask, cache = self._inputs(rows)
        while True:
            config = GenerationConfig(  # type: ignore[no-untyped-call]
                max_new_tokens=rows[0].limit - len(rows[0].tokens),
                do_sample="temperature" in sampling,
                return_dict_in_generate=True,
                use_cache=True,
                **sampling,
            )
            output = model.network.generate(
                input_ids=tokens,
                attention_mask=mask,
                generation_config=config,
                stopping_criteria=StoppingCriteriaList([self._watcher(rows)]),
                **({} if cache is None else {model.cache_name: cache}),
            )
            going = [index for index, row in enumerate(rows) if not row.finished]
            if not going:
                return
            rows, cache = [rows[index] for index in going], output[model.cache_name]
            cache.reorder_cache(model.tensor(going))
            tokens = output.sequences[going]
            mask = torch.nn.functional.pad(
                mask[going], (0, tokens.shape[1] - mask.shape[1]), value=1
            )

    def _inputs(self, rows: list[_Row]) -> tuple[torch.Tensor, torch.Tensor, Any]:
        """Lay each row out as shared prefix, padding, and the rest. Only the prefix is cached."""
        model, prompts = self._model, [row.prompt.tokens for row in rows]
        width, shared = max(map(len, prompts)), 0
        # A sliding window would count the padding as distance.
        if width + rows[0].limit <= min(model.reach, model.sliding_window or model.reach):
            other = max(prompts) if len(prompts) > 1 else model.held or prompts[0]
            shared = min(shared_length(min(prompts), other), min(map(len, prompts)) - 1)
        shared = shared if shared >= _SHORTEST_PREFIX else 0
        # Padding repeats a token of the row's own, so that a repetition penalty does not notice it.
        tokens = [p[:shared] + p[:1] * (width - len(p)) + p[shared:] for p in prompts]
        mask = [[1] * shared + [0] * (width - len(p)) + [1] * (len(p) - shared) for p in prompts]
        cache = model.cache_of(prompts[0][:shared], len(rows)) if shared else None
        return model.tensor(tokens), model.tensor(mask), cache

    def _watcher(self, rows: list[_Row]) -> Callable[..., torch.Tensor]:
        """Return a criterion that records each token, and pauses once enough rows can leave."""
        # Leaving copies the cache, and only a cache of plain keys and values surely allows it.
        enough = max(1, len(rows) // 8) if self._model.reach else len(rows)

        def watch(sequences: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            for row, token in zip(rows, sequences[:, -1].tolist(), strict=True):
                if row.finished:
                    continue
                if token in self._ends:
                    row.ending, row.stopped = [token], True
                else:
                    row.tokens.append(token)
                    stops = row.request.params.stop
                    row.stopped = self._reader.has_stopped(row.prompt, row.tokens, stops)
            pause = sum(row.finished for row in rows) >= enough
            return torch.full((len(rows),), pause, device=sequences.device)

        return watch


def _sampling(request: Request) -> dict[str, Any]:
    """Return the settings for transformers, in which no temperature means greedy."""
    extra = request.extra_body
    for name, value in extra.items():
        if not _is_valid(name, value):
            raise BenchError(
                f"hf: cannot use {name}={value!r} from --extra-body.",
                remedy="It takes top_k (a whole number), min_p (0 to 1), repetition_penalty "
                "(above 0) and chat_template_kwargs (an object).",
            )
    settings: dict[str, Any] = {}
    if "repetition_penalty" in extra:
        settings["repetition_penalty"] = float(extra["repetition_penalty"])
    if temperature := request.params.temperature:
        top_p = request.params.top_p
        settings["temperature"] = float(temperature)
        settings["top_p"] = 1.0 if top_p is None else top_p
        settings["top_k"] = extra.get("top_k", 0)
        if "min_p" in extra:
            settings["min_p"] = extra["min_p"]
    return settings


def _is_valid(name: str, value: Any) -> bool:
    match name, value:
        case "top_k", int():
            return value >= 0
        case "min_p", int() | float():
            return 0 <= value <= 1
        case "repetition_penalty", int() | float():
            return value > 0
    return name == "chat_template_kwargs" and isinstance(value, dict)
