"""Separating a model's reasoning from its answer."""

from __future__ import annotations

import re
from collections.abc import Sequence

import attrs

from bench._contract.models import Response

_TAG = re.compile(r"<(/?)think>", re.IGNORECASE)
# These may be ordinary text further on, so they count only where they open the reply.
_OPENING_BLOCK = re.compile(
    r"\s*(?:<thinking>(.*?)(?:</thinking>|\Z)|\[THINK\](.*?)(?:\[/THINK\]|\Z)"
    r"|<\|channel\|>analysis<\|message\|>(.*?)"
    r"(?:<\|end\|>(?:<\|start\|>assistant)?(?:<\|channel\|>final<\|message\|>)?|\Z))",
    re.DOTALL,
)


def split_reasoning(text: str) -> tuple[str, str]:
    """Return `(answer, reasoning)`.

    A block that never closes leaves no answer. All that comes before a lone closing tag is
    reasoning, because the chat template opened the block.
    """
    if block := _OPENING_BLOCK.match(text):
        return _without_blank_lines(text[block.end() :]), block[block.lastindex or 0].strip()
    answer: list[str] = []
    reasoning: list[str] = []
    inside, start = False, 0
    for tag in _TAG.finditer(text):
        piece, start = text[start : tag.start()], tag.end()
        closes = bool(tag[1])
        if closes and not inside:
            reasoning += answer
            answer = []
        (reasoning if inside or closes else answer).append(piece)
        inside = not closes
    if not start:
        return text, ""
    if inside:
        reasoning, answer = [*answer, *reasoning, text[start:]], []
    else:
        answer.append(text[start:])
    visible = _without_blank_lines("".join(answer))
    return visible, "\n".join(filter(None, map(str.strip, reasoning)))


def _without_blank_lines(answer: str) -> str:
    """The indent of the first line stays: it may be code."""
    return re.sub(r"\A\s*\n", "", answer)


def visible_reply(response: Response, stop: Sequence[str] = ()) -> Response:
    """Move reasoning out of the text, and then cut the text at the first stop sequence."""
    if not stop and "<" not in response.text and "[THINK]" not in response.text:
        return response
    text, reasoning = split_reasoning(response.text)
    truncated = response.truncated
    stops = [at for sequence in stop if sequence and (at := text.find(sequence)) >= 0]
    if stops:
        text, truncated = text[: min(stops)], False
    if text is response.text:
        return response
    reasoning = "\n".join(filter(None, (response.reasoning, reasoning)))
    return attrs.evolve(response, text=text, reasoning=reasoning, truncated=truncated)
