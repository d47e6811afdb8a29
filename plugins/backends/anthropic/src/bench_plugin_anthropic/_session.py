"""An open connection to one model, and the reading of its replies."""

from __future__ import annotations

from typing import Any

from bench.plugin import BenchError, Request, Response, Session, ToolCall, TransientError
from bench_plugin_anthropic._prompt import messages_prompt
from bench_plugin_http import Client, Reply, ToolNames, parsed_arguments

VERSION = "2026-10-21"
# The current version refuses these for every model, so a request that has one uses the older.
_SAMPLING = ("temperature", "top_p", "top_k")
_SAMPLING_VERSION = {"anthropic-version": "2023-06-01"}
# The API demands a limit, and thinking counts towards it.
_DEFAULT_MAX_TOKENS = 8192
_CUT_OFF = ("max_tokens", "model_context_window_exceeded", "pause_turn")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_NO_ROOM = "Some replies reached the output limit before any answer. Raise --max-tokens."


class AnthropicSession(Session):
    def __init__(self, client: Client, model: str) -> None:
        self._client, self._model = client, model

    async def respond(self, request: Request) -> Response:
        if request.continuations:
            message = "Anthropic's API gives no log-probabilities."
            raise BenchError(message, remedy="Use --method generate.")
        # Stops are not sent, since they would also fire inside reasoning written as text.
        params = request.params
        parameters: dict[str, Any] = {"max_tokens": params.max_tokens or _DEFAULT_MAX_TOKENS}
        if params.temperature is not None:
            parameters["temperature"] = params.temperature
        if params.top_p is not None:
            parameters["top_p"] = params.top_p
        samples = any(name in parameters or name in request.extra_body for name in _SAMPLING)
        names = ToolNames(request)
        reply = await self._client.post(
            "/messages",
            messages_prompt(self._model, request, names),
            parameters,
            extra_body=request.extra_body,
            headers=_SAMPLING_VERSION if samples else None,
        )
        try:
            return _read(reply, names)
        except (LookupError, TypeError, AttributeError) as error:
            raise TransientError(f"The reply is not a message: {error!r}.") from error


def _read(reply: Reply, names: ToolNames) -> Response:
    data = reply.data
    blocks, reason = data["content"] or (), data.get("stop_reason")
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    reasoning = "\n".join(block["thinking"] for block in blocks if block["type"] == "thinking")
    calls = tuple(
        ToolCall(names.back(block["name"]), parsed_arguments(block.get("input")))
        for block in blocks
        if block["type"] == "tool_use"
    )
    refusal = ""
    if reason == "refusal":
        refusal = (data.get("stop_details") or {}).get("explanation") or "The model declined."
    truncated, warnings = reason in _CUT_OFF, reply.warnings
    if not (text or calls or refusal):
        if truncated:
            warnings += (_NO_ROOM,)
        elif not reasoning and reason != "stop_sequence":
            raise TransientError(f"The reply is empty (stop reason: {reason}).")
    usage = {k: v for k, v in (data.get("usage") or {}).items() if type(v) is int and v >= 0}
    return Response(
        text=names.back_in_text(text),
        reasoning=reasoning,
        tool_calls=calls,
        truncated=truncated,
        refusal=refusal,
        input_tokens=sum(usage.get(key, 0) for key in _INPUT_COUNTS) or None,
        output_tokens=usage.get("output_tokens"),
        sent=reply.sent,
        warnings=warnings,
    )
