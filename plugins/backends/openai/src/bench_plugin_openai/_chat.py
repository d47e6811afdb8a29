"""The shapes of `/chat/completions`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from bench.plugin import Message, Request, Response, ToolCall, TransientError, as_text
from bench_plugin_http import Reply, ToolNames, parsed_arguments

_NO_ROOM = "Some replies reached the output limit before any answer. Raise --max-tokens."
_SHORTENED = (
    "The server counted far fewer input tokens than were sent. Unless it is meant to compress "
    "prompts, it is cutting them to fit its context window (for Ollama, raise "
    "OLLAMA_CONTEXT_LENGTH)."
)


def chat_prompt(model: str, request: Request, names: ToolNames) -> dict[str, Any]:
    messages = [_with_calls(m, names) if m.get("tool_calls") else m for m in request.messages]
    prompt: dict[str, Any] = {"model": model, "messages": messages}
    if request.tools:
        prompt["tools"] = [
            {"type": "function", "function": {**tool, "name": names.out(tool["name"])}}
            for tool in request.tools
        ]
    return prompt


def _with_calls(message: Message, names: ToolNames) -> Message:
    calls = []
    for index, call in enumerate(message["tool_calls"]):
        given = call.get("function", call)
        function = {
            "name": names.out(given.get("name", "")),
            "arguments": as_text(given.get("arguments", {})),
        }
        calls.append(
            {"id": call.get("id", f"call_{index}"), "type": "function", "function": function}
        )
    return {**message, "tool_calls": calls}


def read_chat(reply: Reply, request: Request, names: ToolNames) -> Response:
    choice = reply.data["choices"][0]
    finish = choice.get("finish_reason")
    if finish == "error":
        raise TransientError("The provider failed part way through the reply.")
    message = choice.get("message") or {}
    content = message.get("content")
    text, reasoning = _text(content), _reasoning(message)
    refusal = _text(message.get("refusal"), "refusal") or _text(_blocks(content), "refusal")
    if finish == "content_filter":
        refusal = refusal or "The provider's content filter stopped the reply."
    calls = _calls(message, names)
    truncated = finish in ("length", "max_tokens", "model_length")
    warnings = reply.warnings
    if not (text or calls or refusal):
        if truncated:
            warnings += (_NO_ROOM,)
        elif not reasoning:
            raise TransientError(
                "The reply is empty and gives no reason. Some servers answer so to a prompt that "
                "is too long (see --max-input-tokens)."
            )
    input_tokens, output_tokens = read_usage(reply.data)
    if input_tokens and _seems_cut(request.messages, input_tokens):
        warnings += (_SHORTENED,)
    return Response(
        text=names.back_in_text(text),
        reasoning=reasoning,
        tool_calls=calls,
        truncated=truncated,
        refusal=refusal,
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        sent=reply.sent,
        warnings=warnings,
    )


def _blocks(content: Any) -> list[Any] | None:
    return content if isinstance(content, list) else None


def _text(content: Any, kind: str = "text") -> str:
    """Return text, or join the blocks of one kind."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise TypeError(f"{kind} is a {type(content).__name__}")
    return "".join(_text(block.get(kind)) for block in content if block.get("type", kind) == kind)


def _reasoning(message: Mapping[str, Any]) -> str:
    for key in ("reasoning", "reasoning_content"):
        if (text := message.get(key)) and isinstance(text, str):
            return text
    if details := message.get("reasoning_details"):
        return "\n".join(filter(None, (_text(d.get("text") or d.get("summary")) for d in details)))
    return _text(_blocks(message.get("content")), "thinking")


def _calls(message: Mapping[str, Any], names: ToolNames) -> tuple[ToolCall, ...]:
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    if not functions and message.get("function_call"):
        functions = [message["function_call"]]
    return tuple(
        ToolCall(names.back(_text(f["name"])), parsed_arguments(f.get("arguments")))
        for f in functions
    )


def read_usage(data: Mapping[str, Any]) -> tuple[int | None, int | None]:
    usage = data.get("usage")
    if not isinstance(usage, dict):
        return None, None
    asked, answered, total = (
        count if type(count := usage.get(key)) is int and count >= 0 else None
        for key in ("prompt_tokens", "completion_tokens", "total_tokens")
    )
    if not asked:
        # No prompt is empty: zeros are what proxies report when they do not count.
        return None, answered or None
    if total and total - asked > (answered or 0):
        # Gemini counts thinking only in the total.
        return asked, total - asked
    return asked, answered


def _seems_cut(messages: Sequence[Message], counted: int) -> bool:
    texts = [text for message in messages if isinstance(text := message.get("content"), str)]
    # No window is small enough to cut a short prompt, and few tokenizers average five characters.
    length = sum(map(len, texts))
    if length < 4000 or counted > length / 5:
        return False
    words = [word for text in texts for word in text.split()]
    return counted < max(0.8 * len(words), sum(map(len, words)) / 10)
