"""From messages in OpenAI's shape to Anthropic's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bench.plugin import Message, Request, SampleError, as_text
from bench_plugin_http import ToolNames, parsed_arguments


def messages_prompt(model: str, request: Request, names: ToolNames) -> dict[str, Any]:
    system: list[str] = []
    messages: list[dict[str, Any]] = []
    for message in request.messages:
        if message["role"] in ("system", "developer"):
            system += (block.get("text", "") for block in _blocks(message.get("content")))
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        content = _content(message, names)
        if role == "assistant" and not content:
            # The API refuses an empty turn, which an earlier reply of the model's may be.
            continue
        if messages and messages[-1]["role"] == role:
            # The results of parallel calls must share one message.
            messages[-1]["content"] = _blocks(messages[-1]["content"]) + _blocks(content)
        else:
            messages.append({"role": role, "content": content})
    prompt: dict[str, Any] = {"model": model, "messages": messages}
    if any(system):
        prompt["system"] = "\n\n".join(system)
    if request.tools:
        prompt["tools"] = [_tool(tool, names) for tool in request.tools]
    return prompt


def _tool(tool: Mapping[str, Any], names: ToolNames) -> dict[str, Any]:
    schema = {"type": "object", **(tool.get("parameters") or {})}
    described = {"description": tool["description"]} if tool.get("description") else {}
    return {"name": names.out(tool["name"]), **described, "input_schema": schema}


def _content(message: Message, names: ToolNames) -> str | list[Any]:
    content = message.get("content")
    if message["role"] == "tool":
        result = content if isinstance(content, list) else as_text(content)
        call = message.get("tool_call_id", "call_0")
        return [{"type": "tool_result", "tool_use_id": call, "content": result}]
    if calls := message.get("tool_calls"):
        return _blocks(content) + [_use(call, index, names) for index, call in enumerate(calls)]
    return content if isinstance(content, str) else _blocks(content)


def _use(call: Mapping[str, Any], index: int, names: ToolNames) -> dict[str, Any]:
    function = call.get("function", call)
    name, arguments = function.get("name", ""), parsed_arguments(function.get("arguments"))
    if not isinstance(arguments, dict):
        raise SampleError(f"The earlier call of {name!r} has arguments that are not a JSON object.")
    identifier = call.get("id", f"call_{index}")
    return {"type": "tool_use", "id": identifier, "name": names.out(name), "input": arguments}


def _blocks(content: Any) -> list[Any]:
    if isinstance(content, list):
        return [_block(part) for part in content]
    return [] if content in (None, "") else [{"type": "text", "text": as_text(content)}]


def _block(part: Any) -> Any:
    if not isinstance(part, Mapping):
        return {"type": "text", "text": as_text(part)}
    if part.get("type") != "image_url":
        return part
    image = part.get("image_url")
    url = str(image.get("url") if isinstance(image, Mapping) else image)
    media_type, inline, data = url.removeprefix("data:").partition(";base64,")
    source = {"type": "base64", "media_type": media_type, "data": data}
    return {"type": "image", "source": source if inline else {"type": "url", "url": url}}
