"""The JSON of each API. A token is a word with the space before it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from bench.testing._server.replies import FakeReply, text_of

_TOKEN = re.compile(r"\s*\S+|\s+")
_STOP_REASONS = {
    "stop": "end_turn",
    "length": "max_tokens",
    "tool_calls": "tool_use",
    "content_filter": "refusal",
}
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def _tokens(body: dict[str, Any], reply: FakeReply) -> tuple[int, int]:
    contents = [body.get("system"), *(message.get("content") for message in body["messages"])]
    asked = sum(len(text_of(content).split()) for content in contents)
    return asked, len((reply.text or "").split()) + len(reply.reasoning.split())


def _usage(asked: int, answered: int) -> dict[str, int]:
    return {"prompt_tokens": asked, "completion_tokens": answered, "total_tokens": asked + answered}


def _finish_reason(reply: FakeReply) -> str:
    return reply.finish_reason or ("tool_calls" if reply.tool_calls else "stop")


def chat_completion(body: dict[str, Any], reply: FakeReply) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": reply.text}
    if reply.reasoning:
        message["reasoning"] = reply.reasoning
    if reply.refusal:
        message["refusal"] = reply.refusal
    for index, call in enumerate(reply.tool_calls):
        text = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
        function = {"name": call.name, "arguments": text}
        message.setdefault("tool_calls", []).append(
            {"id": f"call_{index}", "type": "function", "function": function}
        )
    return {
        "id": "chatcmpl-fake",
        "object": "chat.completion",
        "created": 0,
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": _finish_reason(reply)}],
        "usage": _usage(*_tokens(body, reply)),
    }


def anthropic_message(body: dict[str, Any], reply: FakeReply) -> dict[str, Any]:
    content: list[dict[str, Any]] = []
    if reply.reasoning:
        content.append({"type": "thinking", "thinking": reply.reasoning, "signature": "fake"})
    if (text := reply.refusal or reply.text) is not None:
        content.append({"type": "text", "text": text})
    content += (
        {"type": "tool_use", "id": f"toolu_{index}", "name": call.name, "input": call.arguments}
        for index, call in enumerate(reply.tool_calls)
    )
    finish = "content_filter" if reply.refusal else _finish_reason(reply)
    asked, answered = _tokens(body, reply)
    return {
        "id": "msg_fake",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": content,
        "stop_reason": _STOP_REASONS.get(finish, finish),
        "stop_sequence": None,
        "usage": {"input_tokens": asked, "output_tokens": answered},
    }


def text_completion(
    body: dict[str, Any], reply: FakeReply, logprob: Callable[[str, str], float], *, echo: bool
) -> dict[str, Any]:
    prompts = body["prompt"] if isinstance(body["prompt"], list) else [body["prompt"]]
    generated = _TOKEN.findall(reply.text or "")[: body.get("max_tokens", 16)]
    choices, asked = [], 0
    for index, prompt in enumerate(prompts):
        tokens = _TOKEN.findall(prompt)
        asked += len(tokens)
        text, offsets, logprobs = "", [], []
        for token in tokens + generated:
            offsets.append(len(text))
            logprobs.append(logprob(text, token) if text else None)
            text += token
        first = 0 if echo and body.get("echo") else len(tokens)
        shown = (tokens + generated)[first:]
        table = {
            "tokens": shown,
            "token_logprobs": logprobs[first:],
            "text_offset": offsets[first:],
        }
        choices.append(
            {
                "index": index,
                "text": "".join(shown),
                "finish_reason": _finish_reason(reply),
                "logprobs": None if body.get("logprobs") is None else table,
            }
        )
    return {
        "id": "cmpl-fake",
        "object": "text_completion",
        "created": 0,
        "model": body["model"],
        "choices": choices,
        "usage": _usage(asked, len(generated) * len(prompts)),
    }


def model_list(names: Sequence[str]) -> dict[str, Any]:
    models = [{"id": name, "object": "model", "created": 0, "owned_by": "fake"} for name in names]
    return {"object": "list", "data": models}


def error(status: int, message: str) -> dict[str, Any]:
    """Return a body that both vendors' clients read."""
    detail = {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}
    return {"type": "error", "error": detail}
