"""From messages to tokens."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from jinja2 import TemplateError

from bench.plugin import Message, Request, SampleError, as_text

_NO_TEMPLATE = (
    "The model has no chat template, so prompts are sent as plain text. Such base models are "
    "better measured with --method loglikelihood."
)
_SYSTEM_MOVED = "The chat template takes no system message, so it opens the first user message."
_TOOLS_AS_TEXT = "The model has no template for tools, so the system message describes them."
_TOOLS_PROMPT = (
    'To call a tool, reply with only JSON: {"name": "<tool>", "arguments": {...}}. The tools are:'
)


class Prompt(NamedTuple):
    tokens: list[int]
    is_chat: bool
    opens_reasoning: bool = False
    """Whether the template has already written `<think>`."""
    next_turn: str = ""
    """Text with which a base model would go on to write the user's part."""
    warnings: tuple[str, ...] = ()


class Prompter:
    def __init__(self, tokenizer: Any, *, use_template: bool) -> None:
        self._tokenizer = tokenizer
        self._templated = use_template and bool(tokenizer.chat_template)
        self._plain_warnings: tuple[str, ...] = (_NO_TEMPLATE,) if use_template else ()

    def prompt(self, request: Request) -> Prompt:
        messages = [_normalised(message) for message in request.messages]
        try:
            prompt = (self._chat if self._templated else self._plain)(messages, request)
        except (TemplateError, TypeError, ValueError, IndexError) as error:
            raise SampleError(f"The model's chat template refused the messages: {error}") from error
        if not prompt.tokens:
            raise SampleError("The prompt is empty.")
        return prompt

    def _chat(self, messages: list[dict[str, Any]], request: Request) -> Prompt:
        tools = [{"type": "function", "function": dict(tool)} for tool in request.tools]
        variables = request.extra_body.get("chat_template_kwargs") or {}
        text, warnings = self._rendered(messages, tools, variables)
        if tools and text == self._rendered(messages, [], variables)[0]:
            text, warnings = self._rendered(_with_tools(messages, request.tools), [], variables)
            warnings += (_TOOLS_AS_TEXT,)
        # The template writes the start token itself.
        tokens = self._tokenizer.encode(text, add_special_tokens=False, verbose=False)
        return Prompt(tokens, True, text.rstrip().endswith("<think>"), warnings=warnings)

    def _rendered(
        self, messages: list[dict[str, Any]], tools: list[Any], variables: Mapping[str, Any]
    ) -> tuple[str, tuple[str, ...]]:
        def render(conversation: list[dict[str, Any]]) -> str:
            unfinished = conversation[-1]["role"] == "assistant"
            text: str = self._tokenizer.apply_chat_template(
                conversation,
                tools=tools or None,
                tokenize=False,
                add_generation_prompt=not unfinished,
                continue_final_message=unfinished,
                **variables,
            )
            return text

        system = [m["content"] for m in messages if m["role"] == "system"]
        if not system:
            return render(messages), ()
        with suppress(TemplateError):
            text = render(messages)
            # Some templates refuse the role, and some leave it out without a word.
            if text != render(
                [{**m, "content": "…"} if m["role"] == "system" else m for m in messages]
            ):
                return text, ()
        rest = [m for m in messages if m["role"] != "system"]
        opening = [rest.pop(0)["content"]] if rest and rest[0]["role"] == "user" else []
        merged = {"role": "user", "content": "\n\n".join(system + opening)}
        return render([merged, *rest]), (_SYSTEM_MOVED,)

    def _plain(self, messages: list[dict[str, Any]], request: Request) -> Prompt:
        warnings = self._plain_warnings
        if request.tools:
            messages, warnings = _with_tools(messages, request.tools), (*warnings, _TOOLS_AS_TEXT)
        parts = [m["content"] for m in messages if m["role"] == "system"]
        turns = [m for m in messages if m["role"] != "system"]
        if len(turns) <= 1:
            parts += (turn["content"] for turn in turns)
        else:
            parts += (f"{turn['role'].title()}: {_with_calls(turn)}" for turn in turns)
            parts += ["Assistant:"] if turns[-1]["role"] != "assistant" else []
        tokens = self._tokenizer.encode("\n\n".join(parts), verbose=False)
        return Prompt(tokens, False, next_turn="\nUser:" * (len(turns) > 1), warnings=warnings)


def _with_calls(message: Message) -> str:
    calls = (as_text(call["function"]) for call in message.get("tool_calls") or ())
    return "\n".join(filter(None, (message["content"], *calls)))


def _with_tools(
    messages: list[dict[str, Any]], tools: Sequence[Mapping[str, Any]]
) -> list[dict[str, Any]]:
    described = "\n".join((_TOOLS_PROMPT, *(as_text(dict(tool)) for tool in tools)))
    if messages[0]["role"] == "system":
        described, messages = f"{messages[0]['content']}\n\n{described}", messages[1:]
    return [{"role": "system", "content": described}, *messages]


def _normalised(message: Message) -> dict[str, Any]:
    """Return the message as templates expect it: text for content, and objects for arguments."""
    content = message.get("content")
    if isinstance(content, list):
        parts = [part.get("text") if isinstance(part, Mapping) else part for part in content]
        if None in parts:
            raise SampleError("A message has a part that is not text, which hf: cannot read.")
        content = "".join(map(as_text, parts))
    role = "system" if message["role"] == "developer" else message["role"]
    normal = {**message, "role": role, "content": "" if content is None else as_text(content)}
    if calls := normal.pop("tool_calls", None):
        normal["tool_calls"] = [_call(call) for call in calls]
    return normal


def _call(call: Mapping[str, Any]) -> dict[str, Any]:
    function = call.get("function", call)
    arguments = function.get("arguments", {})
    with suppress(ValueError, TypeError):
        arguments = json.loads(arguments)
    return {**call, "type": "function", "function": {**function, "arguments": arguments}}
