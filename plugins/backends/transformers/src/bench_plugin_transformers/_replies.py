"""From generated tokens to text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from bench.plugin import Response, ToolCall
from bench_plugin_transformers._model import Tokens
from bench_plugin_transformers._prompts import Prompt

_THINK = re.compile(r"</?think>", re.IGNORECASE)
_CONTEXT_TOKENS = 5


class Reader:
    def __init__(self, tokenizer: Any, ends: set[int]) -> None:
        self._tokenizer = tokenizer
        added = tokenizer.added_tokens_decoder.items()
        # Some tokenizers count the reasoning tags as special, and the runner needs to see those.
        self._hidden = {i for i, t in added if t.special and not _THINK.fullmatch(t.content)}
        self._hidden |= ends

    def _text(self, prompt: Prompt, tokens: Tokens) -> str:
        if prompt.is_chat:
            return "<think>" * prompt.opens_reasoning + self._decode(tokens)
        # Decoded alone, a continuation may lose its first space, which may be an indent.
        context = prompt.tokens[-_CONTEXT_TOKENS:]
        before, whole = self._decode(context), self._decode(context + tokens)
        return whole[len(before) :] if whole.startswith(before) else self._decode(tokens)

    def has_stopped(self, prompt: Prompt, tokens: Tokens, stops: Sequence[str]) -> bool:
        """Whether the latest token completes a stop sequence in the answer, not in reasoning."""
        stops = [stop for stop in (*stops, prompt.next_turn) if stop]
        if not stops:
            return False
        # A token is at least a byte.
        tail = self._decode(tokens[-max(len(stop.encode()) for stop in stops) - 2 :])
        if not any(stop in tail for stop in stops):
            return False
        answer = self._read(prompt, tokens).text
        if tags := list(_THINK.finditer(answer)):
            answer = answer[tags[-1].end() :].lstrip() if "/" in tags[-1][0] else ""
        return any(stop in answer for stop in stops)

    def reply(self, prompt: Prompt, tokens: Tokens, tools: Sequence[Any]) -> Response:
        reply = self._read(prompt, tokens, tools)
        if prompt.next_turn and prompt.next_turn in reply.text:
            return Response(reply.text.partition(prompt.next_turn)[0].rstrip())
        return reply

    def _read(self, prompt: Prompt, tokens: Tokens, tools: Sequence[Any] = ()) -> Response:
        text = self._text(prompt, tokens)
        if prompt.is_chat and getattr(self._tokenizer, "response_template", None):
            # A reply that breaks the model's own format is still its reply.
            with suppress(ValueError, LookupError, TypeError):
                parsed = self._parsed(prompt, tokens, tools)
                # Parsing trims the text, and an indent may matter.
                if parsed.text != text.strip():
                    return parsed
        return Response(text)

    def _parsed(self, prompt: Prompt, tokens: Tokens, tools: Sequence[Any]) -> Response:
        offered = [{"type": "function", "function": dict(tool)} for tool in tools]
        message = self._tokenizer.parse_response(
            tokens, prefix=prompt.tokens, tools=offered or None
        )
        functions = [call.get("function", call) for call in message.get("tool_calls") or ()]
        return Response(
            message.get("content") or "",
            message.get("thinking") or message.get("reasoning_content") or "",
            tuple(ToolCall(f["name"], f.get("arguments", {})) for f in functions),
        )

    def _decode(self, tokens: Tokens) -> str:
        shown = [token for token in tokens if token not in self._hidden]
        text: str = self._tokenizer.decode(shown, clean_up_tokenization_spaces=False)
        return text
