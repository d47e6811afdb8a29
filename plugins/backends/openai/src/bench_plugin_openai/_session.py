"""An open connection to one model."""

from __future__ import annotations

from typing import Any

from bench.plugin import Request, Response, Session, TransientError
from bench_plugin_http import Client, ToolNames
from bench_plugin_openai._chat import chat_prompt, read_chat
from bench_plugin_openai._echo import weigh


class OpenAISession(Session):
    def __init__(self, client: Client, model: str, limit_name: str) -> None:
        self._client, self._model, self._limit_name = client, model, limit_name

    async def respond(self, request: Request) -> Response:
        if request.continuations:
            return await weigh(self._client, self._model, request)
        # Stops are not sent, since they would also fire inside reasoning.
        params = request.params
        parameters: dict[str, Any] = {"temperature": params.temperature or 0}
        if params.max_tokens is not None:
            parameters[self._limit_name] = params.max_tokens
        if params.top_p is not None:
            parameters["top_p"] = params.top_p
        names = ToolNames(request)
        reply = await self._client.post(
            "/chat/completions",
            chat_prompt(self._model, request, names),
            parameters,
            extra_body=request.extra_body,
            assumed=("temperature",) if params.temperature is None else (),
        )
        try:
            return read_chat(reply, request, names)
        except (LookupError, TypeError, AttributeError) as error:
            raise TransientError(f"The reply is not a chat completion: {error!r}.") from error
